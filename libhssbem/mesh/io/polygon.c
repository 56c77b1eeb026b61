/* Splits polygons into triangles: a convex one stays a fan, and any other has its ears clipped. */
#include "base/status.h"
#include "mesh/io/draft.h"

/* Clipping takes time quadratic in the corners: a fraction of a second for this many. */
enum { MAX_CONCAVE_CORNERS = 10000 };
/* The sine of a turn that counts as going straight on, since files round their coordinates to six digits or so. */
#define STRAIGHT 1e-5

typedef struct corner {
    vec3 position; /* from the first corner */
    uint32_t vertex;
    uint32_t texel_index;
    uint32_t previous;
    uint32_t next;
    bool no_ear; /* known, until a neighbour is clipped */
} corner;

typedef struct ring {
    corner *corners;
    vec3 normal;
} ring;

/* 1 if c lies to the left of the line from a to b, -1 if to the right, and 0 if on it. */
static int turn_sign(const ring *polygon, vec3 a, vec3 b, vec3 c)
{
    const vec3 along = vec3_sub(b, a);
    const vec3 onward = vec3_sub(c, b);
    const double turn = vec3_dot(vec3_cross(along, onward), polygon->normal);
    if (turn * turn <= STRAIGHT * STRAIGHT * vec3_dot(along, along) * vec3_dot(onward, onward)) {
        return 0;
    }
    return turn > 0 ? 1 : -1;
}

static bool is_convex(const ring *polygon, const corner *tip)
{
    return turn_sign(polygon, polygon->corners[tip->previous].position, tip->position,
                     polygon->corners[tip->next].position) > 0;
}

static bool coincide(vec3 a, vec3 b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

/* A corner on an ear's edge blocks it, or a flat triangle would be left. One that repeats a corner of the ear does
 * not: that is how a polygon reaches round a hole. */
static bool is_ear(const ring *polygon, const corner *tip)
{
    if (!is_convex(polygon, tip)) {
        return false;
    }
    const corner *const corners = polygon->corners;
    const vec3 a = corners[tip->previous].position;
    const vec3 b = tip->position;
    const vec3 c = corners[tip->next].position;
    for (uint32_t k = corners[tip->next].next; k != tip->previous; k = corners[k].next) {
        const vec3 p = corners[k].position;
        if (turn_sign(polygon, c, a, p) >= 0 && turn_sign(polygon, a, b, p) >= 0 && turn_sign(polygon, b, c, p) >= 0 &&
            !coincide(p, a) && !coincide(p, b) && !coincide(p, c)) {
            return false;
        }
    }
    return true;
}

/* A polygon that crosses itself, or has no area, may have no ear. Then any corner keeps the surface closed. */
static corner *find_ear(const ring *polygon, corner *start)
{
    corner *tip = start;
    do {
        if (!tip->no_ear && is_ear(polygon, tip)) {
            return tip;
        }
        tip->no_ear = true;
        tip = &polygon->corners[tip->next];
    } while (tip != start);
    return start;
}

static void clip_ears(const ring *polygon, size_t count, triangle *triangles, triangle *textured)
{
    corner *start = &polygon->corners[1];
    for (size_t t = 0; t + 2 < count; t++) {
        const corner *const tip = find_ear(polygon, start);
        corner *const before = &polygon->corners[tip->previous];
        corner *const after = &polygon->corners[tip->next];
        triangles[t] = (triangle){{before->vertex, tip->vertex, after->vertex}};
        if (textured != NULL) {
            textured[t] = (triangle){{before->texel_index, tip->texel_index, after->texel_index}};
        }
        before->next = tip->next;
        after->previous = tip->previous;
        before->no_ear = after->no_ear = false;
        start = &polygon->corners[after->next]; /* going round, not fanning out, gives fewer slivers */
    }
}

static uint32_t fan_corner(const triangle *triangles, uint32_t k)
{
    return k < 2 ? triangles[0].corners[k] : triangles[k - 2].corners[2];
}

static void triangulate(draft *mesh, fan given, corner *workspace)
{
    const uint32_t count = given.corner_count;
    triangle *const triangles = (triangle *)mesh->triangles.items + given.first_triangle;
    triangle *const textured =
        given.first_triangle < mesh->textured.count ? (triangle *)mesh->textured.items + given.first_triangle : NULL;
    const vec3 *const vertices = mesh->vertices.items;
    ring polygon = {workspace, {0, 0, 0}};
    for (uint32_t k = 0; k < count; k++) {
        const uint32_t vertex = fan_corner(triangles, k);
        const vec3 position = vec3_sub(vertices[vertex], vertices[triangles[0].corners[0]]);
        polygon.corners[k] = (corner){.position = position,
                                      .vertex = vertex,
                                      .texel_index = textured != NULL ? fan_corner(textured, k) : 0,
                                      .previous = k > 0 ? k - 1 : count - 1,
                                      .next = k + 1 < count ? k + 1 : 0};
        if (k > 1) {
            polygon.normal = vec3_add(polygon.normal, vec3_cross(polygon.corners[k - 1].position, position));
        }
    }
    polygon.normal = vec3_unit(polygon.normal);

    bool convex = true;
    for (uint32_t k = 0; k < count && convex; k++) {
        convex = is_convex(&polygon, &polygon.corners[k]);
    }
    if (!convex && count > MAX_CONCAVE_CORNERS) {
        hsb_cursor_adopt(&mesh->in,
                         HSB_FAIL(HSSBEM_ERROR_CAPACITY,
                                  "a concave polygon of %u corners is past the limit of %d: export triangles", count,
                                  MAX_CONCAVE_CORNERS));
    } else if (!convex) {
        clip_ears(&polygon, count, triangles, textured);
    }
}

void hsb_triangulate_fans(draft *mesh)
{
    const fan *const fans = mesh->fans.items;
    list workspace = {0};
    for (size_t f = 0; f < mesh->fans.count && hsb_list_reserve(mesh, &workspace, fans[f].corner_count, sizeof(corner));
         f++) {
        triangulate(mesh, fans[f], workspace.items);
    }
}
