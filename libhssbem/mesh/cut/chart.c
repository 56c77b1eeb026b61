/* Growing charts over a sheet. Lengths that have no unit here are in edges of the mesh. */
#include "mesh/cut/chart.h"

#include "base/disjoint_sets.h"
#include "base/status.h"
#include "mesh/cut/flat.h"
#include "mesh/queries.h"
#include "mesh/weld.h"

/* Vertices of the sheet in one cell of this size are welded, which closes a soup and stills a trembling blade. */
static const double WELD_CELL = 0.04;
/* A chart cuts up to slopes of 40 degrees. Those above 30 degrees are left to another chart as well. It has heights up
 * to 70 degrees, by which it knows the cuts of other charts. */
static const double CORE_COSINE = 0.87;
static const double MEMBER_COSINE = 0.77;
static const double HEIGHT_COSINE = 0.34;
/* A chart ends where two triangles that are wider than this meet at more than 25 degrees. */
static const double CREASE_WIDTH = 0.3;
static const double CREASE_COSINE = 0.9;
/* A steep patch that is narrower than this is noise, and does not end a chart. */
static const double NOISE_WIDTH = 0.12;
/* Layers of the sheet that lie closer than this count as one. */
static const double LAYER_GAP = 0.1;
/* The tangents at the outline are means over this distance. */
static const double TANGENT_REACH = 0.3;

hssbem_status hsb_start_atlas(const surface *sheet, box bounds, double size, arena *owner, atlas *started)
{
    vec3 *const cells = HSB_ALLOCATE(owner, sheet->vertex_count, vec3);
    triangle *const triangles = HSB_ALLOCATE(owner, sheet->triangle_count, triangle);
    *started = (atlas){.sheet = {sheet->vertex_count, 0, sheet->vertices, triangles},
                       .normals = HSB_ALLOCATE(owner, sheet->triangle_count, vec3),
                       .areas = HSB_ALLOCATE(owner, sheet->triangle_count, double),
                       .is_done = HSB_ALLOCATE(owner, sheet->triangle_count, bool),
                       .bounds = bounds,
                       .size = size};
    HSB_TRY(hsb_arena_status(owner));
    for (size_t v = 0; v < sheet->vertex_count; v++) {
        const vec3 at = vec3_scale(1 / (WELD_CELL * size), vec3_sub(sheet->vertices[v], bounds.low));
        cells[v] = (vec3){round(at.x), round(at.y), round(at.z)};
    }
    surface welded;
    HSB_TRY(hsb_weld(&(surface){sheet->vertex_count, sheet->triangle_count, cells, sheet->triangles}, owner, &welded,
                     NULL));
    welded.vertices = sheet->vertices;
    for (size_t t = 0; t < sheet->triangle_count; t++) {
        const vec3 normal = surface_area_normal(&welded, t);
        const double area = vec3_length(normal);
        if (area > 0 && area < HUGE_VAL && box_overlap(surface_triangle_box(&welded, t), box_widen(bounds, size))) {
            const size_t kept = started->sheet.triangle_count++;
            triangles[kept] = welded.triangles[t];
            started->normals[kept] = vec3_unit(normal);
            started->areas[kept] = area;
        }
    }
    return hsb_find_adjacency(&started->sheet, owner, &started->links);
}

static bool is_wide(const atlas *charts, uint32_t t)
{
    return 2 * charts->areas[t] > CREASE_WIDTH * charts->size * surface_longest_edge(&charts->sheet, t);
}

static bool meet_at_crease(const atlas *charts, uint32_t a, uint32_t b)
{
    return fabs(vec3_dot(charts->normals[a], charts->normals[b])) < CREASE_COSINE && is_wide(charts, a) &&
           is_wide(charts, b);
}

/* Moves from the seed's normal to the mean of those near it that are still to do, as long as the seed stays in. */
static vec3 choose_axis(const atlas *charts, uint32_t seed)
{
    vec3 axis = charts->normals[seed];
    for (unsigned round = 0; round < 3; round++) {
        vec3 sum = {0, 0, 0};
        for (uint32_t t = 0; t < charts->sheet.triangle_count; t++) {
            const double cosine = vec3_dot(charts->normals[t], axis);
            if (!charts->is_done[t] && fabs(cosine) > MEMBER_COSINE) {
                sum = vec3_add_scaled(sum, copysign(charts->areas[t], cosine), charts->normals[t]);
            }
        }
        sum = vec3_unit(sum);
        axis = fabs(vec3_dot(sum, charts->normals[seed])) > CORE_COSINE ? sum : axis;
    }
    return axis;
}

/* Marks the triangles that are steeper than a cosine, but for those in patches that are mere noise. */
static hssbem_status find_steep(const atlas *charts, vec3 axis, double cosine, arena *owner, bool **found)
{
    const surface *const sheet = &charts->sheet;
    bool *const is_steep = HSB_ALLOCATE(owner, sheet->triangle_count, bool);
    uint32_t *const patches = sets_allocate(owner, sheet->vertex_count);
    double *const areas = HSB_ALLOCATE(owner, sheet->vertex_count, double);
    box *const bounds = HSB_ALLOCATE(owner, sheet->vertex_count, box);
    HSB_TRY(hsb_arena_status(owner));
    for (size_t t = 0; t < sheet->triangle_count; t++) {
        is_steep[t] = fabs(vec3_dot(charts->normals[t], axis)) < cosine;
        for (size_t k = 1; k < 3 && is_steep[t]; k++) {
            sets_merge(patches, sheet->triangles[t].corners[0], sheet->triangles[t].corners[k]);
        }
    }
    for (size_t t = 0; t < sheet->triangle_count; t++) {
        if (is_steep[t]) {
            const uint32_t patch = sets_find(patches, sheet->triangles[t].corners[0]);
            bounds[patch] = box_join(areas[patch] > 0 ? bounds[patch] : box_empty(), surface_triangle_box(sheet, t));
            areas[patch] += charts->areas[t];
        }
    }
    for (size_t t = 0; t < sheet->triangle_count; t++) {
        const uint32_t patch = sets_find(patches, sheet->triangles[t].corners[0]);
        is_steep[t] = is_steep[t] && areas[patch] > NOISE_WIDTH * charts->size * vec3_length(box_size(bounds[patch]));
    }
    *found = is_steep;
    return HSSBEM_OK;
}

typedef struct layer_search {
    const chart *part;
    vec3 corners[3];
} layer_search;

/* Tells whether a member lies close to the triangle wherever their shadows overlap. */
static bool is_same_layer(void *context, uint32_t member)
{
    const layer_search *const search = context;
    if (!search->part->gives_height[member]) {
        return true;
    }
    const double gap = LAYER_GAP * search->part->source->size;
    vec3 other[3];
    chart_corners(search->part, member, other);
    if (box_size(box_join(box_of_points(3, other), box_of_points(3, search->corners))).z <= gap) {
        return true;
    }
    /* Each of three clips at most doubles the corners, whatever the rounding. */
    vec3 polygons[2][24] = {{search->corners[0], search->corners[1], search->corners[2]}};
    size_t count = 3;
    for (size_t k = 0; k < 3; k++) {
        const vec3 *const from = polygons[k % 2];
        vec3 *const to = polygons[(k + 1) % 2];
        size_t kept = 0;
        for (size_t i = 0; i < count; i++) {
            const double here = flat_turn(other[k], other[(k + 1) % 3], from[i]);
            const double next = flat_turn(other[k], other[(k + 1) % 3], from[(i + 1) % count]);
            if (here >= 0) {
                to[kept++] = from[i];
            }
            if ((here >= 0) != (next >= 0)) {
                to[kept++] = point_between(from[i], from[(i + 1) % count], here / (here - next));
            }
        }
        count = kept;
    }
    for (size_t i = 0; i < count; i++) {
        if (fabs(polygons[1][i].z - flat_interpolate(other, polygons[1][i])) > gap) {
            return false;
        }
    }
    return true;
}

static hssbem_status grow(chart *part, uint32_t seed, arena *owner)
{
    const atlas *const charts = part->source;
    const size_t count = charts->sheet.triangle_count;
    bool *const is_member = HSB_ALLOCATE(owner, count, bool);
    bool *const gives_height = HSB_ALLOCATE(owner, count, bool);
    uint32_t *const queue = HSB_ALLOCATE(owner, count, uint32_t);
    bool *is_barred;
    bool *is_steep;
    HSB_TRY(find_steep(charts, part->axes[2], HEIGHT_COSINE, owner, &is_barred));
    HSB_TRY(find_steep(charts, part->axes[2], MEMBER_COSINE, owner, &is_steep));
    part->is_member = is_member;
    part->gives_height = gives_height;
    part->bounds = box_empty();
    queue[0] = seed;
    is_barred[seed] = true;
    for (size_t i = 0, end = 1; i < end; i++) {
        const uint32_t t = queue[i];
        layer_search search = {.part = part};
        chart_corners(part, t, search.corners);
        if (!hsb_box_tree_visit_overlaps(&part->tree, surface_triangle_box(&part->shadow, t), is_same_layer, &search)) {
            continue;
        }
        is_member[t] = !is_steep[t];
        gives_height[t] = fabs(vec3_dot(charts->normals[t], part->axes[2])) >= HEIGHT_COSINE;
        part->bounds = is_member[t] ? box_join(part->bounds, box_of_points(3, search.corners)) : part->bounds;
        for (size_t k = 0; k < 3; k++) {
            const uint32_t v = charts->sheet.triangles[t].corners[k];
            for (size_t j = charts->links.first_leaving[v]; j < charts->links.first_leaving[v + 1]; j++) {
                const uint32_t other = charts->links.leaving[j] / 3;
                if (!is_barred[other] && !meet_at_crease(charts, t, other)) {
                    is_barred[other] = true;
                    queue[end++] = other;
                }
            }
        }
    }
    return HSSBEM_OK;
}

static hssbem_status lay_out(const atlas *charts, vec3 axis, arena *owner, chart *part)
{
    const surface *const sheet = &charts->sheet;
    vec3 *const vertices = HSB_ALLOCATE(owner, sheet->vertex_count, vec3);
    vec3 *const shadows = HSB_ALLOCATE(owner, sheet->vertex_count, vec3);
    HSB_TRY(hsb_arena_status(owner));
    const vec3 across = vec3_unit_across(axis);
    const double reach = vec3_length(box_size(charts->bounds)) / 2 + 2 * charts->size;
    *part = (chart){.source = charts,
                    .origin = box_centre(charts->bounds),
                    .axes = {across, vec3_cross(axis, across), axis},
                    .vertices = vertices,
                    .shadow = {sheet->vertex_count, sheet->triangle_count, shadows, sheet->triangles},
                    .window = {{-reach, -reach, -reach}, {reach, reach, reach}}};
    for (size_t v = 0; v < sheet->vertex_count; v++) {
        vertices[v] = chart_from_space(part, sheet->vertices[v]);
        shadows[v] = flat(vertices[v]);
    }
    return hsb_surface_tree_build(&part->shadow, owner, &part->tree);
}

hssbem_status hsb_next_chart(atlas *charts, arena *owner, chart *next, bool *found)
{
    /* The seed is the largest triangle, and the first of those that differ only by rounding. */
    uint32_t seed = HSB_NONE;
    for (uint32_t t = 0; t < charts->sheet.triangle_count; t++) {
        if (!charts->is_done[t] && (seed == HSB_NONE || charts->areas[t] > (1 + 1e-6) * charts->areas[seed])) {
            seed = t;
        }
    }
    *found = seed != HSB_NONE;
    if (!*found) {
        return HSSBEM_OK;
    }
    HSB_TRY(lay_out(charts, choose_axis(charts, seed), owner, next));
    HSB_TRY(grow(next, seed, owner));
    bool *is_rim;
    HSB_TRY(find_steep(charts, next->axes[2], CORE_COSINE, owner, &is_rim));
    for (size_t t = 0; t < charts->sheet.triangle_count; t++) {
        charts->is_done[t] = charts->is_done[t] || (next->is_member[t] && !is_rim[t]);
    }
    charts->is_done[seed] = true;
    return hsb_find_outline(next, owner);
}

static bool gives_height(const void *part, uint32_t t)
{
    return ((const chart *)part)->gives_height[t];
}

static vec3 upward_normal(const chart *part, uint32_t t)
{
    vec3 corners[3];
    chart_corners(part, t, corners);
    return vec3_unit(vec3_area_normal(corners[0], corners[1], corners[2]));
}

typedef struct tangent_search {
    const chart *part;
    vec3 point;
    double reach;
    vec3 normal;
} tangent_search;

static bool add_normal(void *context, uint32_t t)
{
    tangent_search *const search = context;
    const chart *const part = search->part;
    surface_point closest = surface_nowhere();
    if (part->gives_height[t]) {
        hsb_try_closest(&part->shadow, t, search->point, search->reach * search->reach, &closest);
    }
    if (closest.triangle != HSB_NONE) {
        const double width = 2 * part->source->areas[t] / surface_longest_edge(&part->source->sheet, t);
        search->normal = vec3_add_scaled(
            search->normal, lesser(width, search->reach) * (search->reach - closest.distance), upward_normal(part, t));
    }
    return true;
}

chart_height hsb_chart_height(const chart *part, vec3 point)
{
    const surface_point closest =
        hsb_closest_point_among(&part->shadow, &part->tree, flat(point), HUGE_VAL, gives_height, part);
    const uint32_t t = closest.triangle;
    chart_height found = {0, upward_normal(part, t), closest.distance};
    for (size_t k = 0; k < 3; k++) {
        found.height += closest.weights[k] * part->vertices[part->shadow.triangles[t].corners[k]].z;
    }
    if (closest.weights[0] == 0 || closest.weights[1] == 0 || closest.weights[2] == 0) {
        tangent_search search = {part, closest.position, TANGENT_REACH * part->source->size, {0, 0, 0}};
        hsb_box_tree_visit_overlaps(&part->tree, box_widen(box_of_points(1, &closest.position), search.reach),
                                    add_normal, &search);
        if (search.normal.z > 0) {
            found.height -= vec3_dot(search.normal, vec3_sub(flat(point), closest.position)) / search.normal.z;
            found.normal = vec3_unit(search.normal);
        }
    }
    return found;
}
