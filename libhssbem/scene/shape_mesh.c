/* A triangle mesh as a shape. The sign of a distance comes from the angle-weighted normal of the nearest face, edge or
 * vertex, which is right for any closed surface. */
#include "base/sizes.h"
#include "base/status.h"
#include "mesh/queries.h"
#include "mesh/survey.h"
#include "mesh/twins.h"
#include "scene/shape.h"

/* Nearer than this share of the reach, the direction to a point is lost in rounding. */
static const double ON_THE_SURFACE = 1e-12;

typedef struct mesh_shape {
    survey layout;
    vec3 *face_normals; /* towards the bodies; zero if the triangle has no area */
    vec3 *vertex_normals;
} mesh_shape;

static bool has_area(const void *context, uint32_t t)
{
    const mesh_shape *const mesh = context;
    return vec3_dot(mesh->face_normals[t], mesh->face_normals[t]) > 0;
}

static vec3 normal_at(const mesh_shape *mesh, const surface_point *at)
{
    const vec3 own = mesh->face_normals[at->triangle];
    for (uint32_t k = 0; k < 3; k++) {
        if (at->weights[k] == 1) {
            return mesh->vertex_normals[mesh->layout.welded.triangles[at->triangle].corners[k]];
        }
    }
    for (uint32_t k = 0; k < 3; k++) {
        if (at->weights[k] == 0) {
            const uint32_t across = mesh->layout.links.twins[3 * at->triangle + (k + 1) % 3] / 3;
            return vec3_add(own, mesh->face_normals[across]);
        }
    }
    return own;
}

static shape_distance measure_mesh(const tool_shape *shape, vec3 point)
{
    const mesh_shape *const mesh = shape->details;
    const surface_point nearest =
        hsb_closest_point_among(&mesh->layout.welded, &mesh->layout.tree, point, HUGE_VAL, has_area, mesh);
    if (nearest.triangle == HSB_NONE) {
        return (shape_distance){HUGE_VAL, {0, 0, 1}};
    }
    if (nearest.distance <= ON_THE_SURFACE * shape->reach) {
        return (shape_distance){0, mesh->face_normals[nearest.triangle]};
    }
    const vec3 away = vec3_sub(point, nearest.position);
    const bool is_inside = !shape->is_sheet && vec3_dot(away, normal_at(mesh, &nearest)) < 0;
    const double distance = is_inside ? -nearest.distance : nearest.distance;
    return (shape_distance){distance, vec3_scale(1 / distance, away)};
}

static hssbem_status check_closed(const survey *layout)
{
    for (size_t c = 0; c < layout->component_count; c++) {
        if (!component_is_shell(&layout->components[c])) {
            return HSB_FAIL(HSSBEM_ERROR_BAD_MESH,
                            "the piece of the tool's mesh with triangle %u is not closed: use HSSBEM_MESH_SHEET, or "
                            "repair it with hssbem_mesh_prepare",
                            layout->triangles_of.members[layout->triangles_of.first[c]]);
        }
    }
    return HSSBEM_OK;
}

/* False if no triangle has an area. */
static bool find_normals(mesh_shape *mesh, hssbem_mesh_role role)
{
    const surface *const shape = &mesh->layout.welded;
    bool any = false;
    for (uint32_t t = 0; t < shape->triangle_count; t++) {
        if (mesh->layout.component_of[t] == HSB_NONE) {
            continue;
        }
        mesh->face_normals[t] =
            vec3_scale(role == HSSBEM_MESH_HOLLOW ? -1 : 1, survey_outward_normal(&mesh->layout, t));
        for (size_t k = 0; k < 3; k++) {
            vec3 *const sum = &mesh->vertex_normals[shape->triangles[t].corners[k]];
            *sum = vec3_add_scaled(*sum, surface_angle(shape, t, k), mesh->face_normals[t]);
        }
        any = any || has_area(mesh, t);
    }
    return any;
}

/* Its angles add up to less than half a turn, and it sticks out. */
static bool is_spike(const mesh_shape *mesh, uint32_t vertex)
{
    const surface *const shape = &mesh->layout.welded;
    const adjacency *const links = &mesh->layout.links;
    double angle = 0;
    double rise = 0;
    for (uint32_t i = links->first_leaving[vertex]; i < links->first_leaving[vertex + 1]; i++) {
        const uint32_t side = links->leaving[i];
        angle += surface_angle(shape, side / 3, side % 3);
        rise += vec3_dot(mesh->vertex_normals[vertex],
                         vec3_unit(vec3_sub(shape->vertices[vertex], shape->vertices[side_end(shape, side)])));
    }
    return angle < HSB_PI && rise > 0;
}

/* Only the triangles with an area collide, and their vertices. */
static hssbem_status make_collision_mesh(const mesh_shape *mesh, tool_shape *shape)
{
    const surface *const welded = &mesh->layout.welded;
    vec3 *const vertices = HSB_ALLOCATE(&shape->memory, welded->vertex_count, vec3);
    triangle *const triangles = HSB_ALLOCATE(&shape->memory, welded->triangle_count, triangle);
    surface kept = {.vertices = vertices, .triangles = triangles};
    uint32_t *const counts = HSB_ALLOCATE(&shape->memory, welded->vertex_count, uint32_t); /* Up to each, or 0. */
    HSB_TRY(hsb_arena_status(&shape->memory));
    for (uint32_t t = 0; t < welded->triangle_count; t++) {
        for (size_t k = 0; k < 3 && has_area(mesh, t); k++) {
            const uint32_t vertex = welded->triangles[t].corners[k];
            if (counts[vertex] == 0) {
                vertices[kept.vertex_count++] = welded->vertices[vertex];
                counts[vertex] = (uint32_t)kept.vertex_count;
            }
            triangles[kept.triangle_count].corners[k] = counts[vertex] - 1;
        }
        kept.triangle_count += has_area(mesh, t);
    }
    return hsb_collision_mesh_create(&kept, &shape->memory, &shape->mesh);
}

static hssbem_status fill_shape(const surface *given, hssbem_mesh_role role, tool_shape *shape, mesh_shape *mesh)
{
    vec3 *const vertices = HSB_ALLOCATE(&shape->memory, given->vertex_count, vec3);
    mesh->face_normals = HSB_ALLOCATE(&shape->memory, given->triangle_count, vec3);
    mesh->vertex_normals = HSB_ALLOCATE(&shape->memory, given->vertex_count, vec3);
    HSB_TRY(hsb_arena_status(&shape->memory));
    for (size_t v = 0; v < given->vertex_count; v++) {
        vertices[v] = given->vertices[v];
        shape->reach = fmax(shape->reach, vec3_length(vertices[v]));
    }
    const surface copy = {given->vertex_count, given->triangle_count, vertices, given->triangles};
    HSB_TRY(hsb_survey(&copy, &shape->memory, &mesh->layout));
    shape->measure = measure_mesh;
    shape->is_sheet = role == HSSBEM_MESH_SHEET;
    if (!shape->is_sheet) {
        HSB_TRY(check_closed(&mesh->layout));
        HSB_TRY(hsb_find_cavities(&mesh->layout, &shape->memory));
    }
    if (!find_normals(mesh, role)) {
        return HSB_FAIL(HSSBEM_ERROR_BAD_MESH, "the tool's mesh has no triangle with an area");
    }
    shape->is_hollow = role == HSSBEM_MESH_HOLLOW;
    for (uint32_t v = 0; !shape->is_sheet && v < given->vertex_count; v++) {
        if (is_spike(mesh, v)) {
            hsb_shape_add_tip(shape, vertices[v]);
        }
    }
    shape->spike_count = shape->tip_count;
    /* A point of each piece tells whether that lies wholly inside a body. */
    for (size_t c = 0; c < mesh->layout.component_count; c++) {
        const groups *const pieces = &mesh->layout.triangles_of;
        hsb_shape_add_tip(shape, surface_corner(&mesh->layout.welded, pieces->members[pieces->first[c]], 0));
    }
    if (!shape->is_hollow) {
        hsb_shape_find_tips(shape);
    }
    return make_collision_mesh(mesh, shape);
}

hssbem_status hsb_shape_create_mesh(const hssbem_mesh *mesh, hssbem_mesh_role role, tool_shape **shape)
{
    HSB_REQUIRE(mesh);
    if (role != HSSBEM_MESH_SOLID && role != HSSBEM_MESH_HOLLOW && role != HSSBEM_MESH_SHEET) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "%d is not the role of a mesh", (int)role);
    }
    HSB_TRY(hsb_refuse_cut_mesh(mesh, "a tool"));
    tool_shape *made;
    void *details;
    HSB_TRY(hsb_shape_allocate(sizeof(mesh_shape), &made, &details));
    const hssbem_status status = fill_shape(&mesh->surface, role, made, details);
    if (status != HSSBEM_OK) {
        hsb_shape_release(made);
        return status;
    }
    *shape = made;
    return HSSBEM_OK;
}
