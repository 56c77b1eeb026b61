/* Making a hull, moving it, and its normals. */
#include "scene/hull.h"

#include <string.h>

#include "base/sizes.h"
#include "base/status.h"

enum {

    BLURRING_SWEEPS = 6 /* they blur over about three edges */
};

static hssbem_status find_rest_surface(const hssbem_model *model, arena *owner, surface *rest)
{
    const surface *const given = &model->mesh->surface;
    vec3 *const vertices = HSB_ALLOCATE(owner, model->point_count, vec3);
    triangle *const triangles = HSB_ALLOCATE(owner, given->triangle_count, triangle);
    HSB_TRY(hsb_arena_status(owner));
    for (size_t point = 0; point < model->point_count; point++) {
        vertices[point] = model->node_positions[model->point_nodes[point]];
    }
    for (size_t t = 0; t < given->triangle_count; t++) {
        for (size_t k = 0; k < 3; k++) {
            triangles[t].corners[k] = model->node_points[given->triangles[t].corners[k]];
        }
        if (model->faces_inwards[t]) {
            triangles[t] = triangle_turned(triangles[t]);
        }
    }
    *rest = (surface){model->point_count, given->triangle_count, vertices, triangles};
    return HSSBEM_OK;
}

static void measure_rest_surface(hull *shape)
{
    const surface *const rest = &shape->rest;
    for (uint32_t side = 0; side < 3 * rest->triangle_count; side++) {
        const uint32_t point = side_start(rest, side);
        const vec3 area_normal = surface_area_normal(rest, side / 3);
        shape->spans[point] =
            fmax(shape->spans[point], vec3_distance(rest->vertices[point], rest->vertices[side_end(rest, side)]));
        shape->areas[point] += vec3_length(area_normal) / 3;
        shape->spacings[point] +=
            vec3_distance(rest->vertices[side_end(rest, side)], rest->vertices[side_end(rest, side_next(side))]);
        shape->is_creased[point] |= hsb_hull_is_crease(shape, side);
        shape->smooth_around[side] = hsb_hull_smooth_around(shape, side);
    }
    for (uint32_t point = 0; point < rest->vertex_count; point++) {
        const uint32_t part = shape->model->point_parts[point];
        shape->spacings[point] = sqrt(shape->spacings[point] / 6 * sqrt(2 * shape->areas[point] / sqrt(3)));
        shape->rest_normals[point] = hsb_hull_point_normal(shape, point);
        shape->part_spans[part] += shape->spans[point] / (double)shape->model->parts[part].point_count;
        shape->mean_span += shape->spans[point] / (double)rest->vertex_count;
    }
}

static void blur_spacings(hull *shape)
{
    memcpy(shape->mean_spacings, shape->spacings, shape->rest.vertex_count * sizeof(double));
    for (size_t i = 0; i < BLURRING_SWEEPS * shape->rest.vertex_count; i++) {
        const size_t point = i % shape->rest.vertex_count;
        const uint32_t *const first = shape->links.first_leaving + point;
        double sum = shape->mean_spacings[point];
        for (uint32_t k = first[0]; k < first[1]; k++) {
            sum += shape->mean_spacings[side_end(&shape->rest, shape->links.leaving[k])];
        }
        shape->mean_spacings[point] = sum / (first[1] - first[0] + 1);
    }
}

static box box_of_patch(const void *context, uint32_t patch)
{
    const hull *const shape = context;
    box bounds = box_empty();
    for (uint32_t i = shape->first_points[patch]; i < shape->first_points[patch + 1]; i++) {
        bounds = box_include(bounds, shape->positions[shape->patch_points[i]]);
    }
    return bounds;
}

static hssbem_status cut_into_patches(hull *shape, arena *owner, arena *scratch)
{
    const size_t triangle_count = shape->rest.triangle_count;
    const size_t patch_count = size_divide_up(triangle_count, PATCH_TRIANGLES);
    uint32_t *const first = HSB_ALLOCATE(owner, patch_count + 1, uint32_t);
    uint32_t *const members = HSB_ALLOCATE(owner, 3 * triangle_count, uint32_t);
    shape->patch_triangles = HSB_ALLOCATE(owner, triangle_count, uint32_t);
    HSB_TRY(hsb_arena_status(owner));
    uint32_t *const listed_before =
        HSB_ALLOCATE(scratch, shape->rest.vertex_count, uint32_t); /* the patch after that */
    box_tree order;
    HSB_TRY(hsb_surface_tree_build(&shape->rest, scratch, &order));
    memcpy(shape->patch_triangles, order.items, triangle_count * sizeof(uint32_t));
    uint32_t count = 0;
    for (uint32_t i = 0; i < 3 * triangle_count; i++) {
        const uint32_t next_patch = i / 3 / PATCH_TRIANGLES + 1;
        const uint32_t point = shape->rest.triangles[order.items[i / 3]].corners[i % 3];
        if (listed_before[point] != next_patch) {
            listed_before[point] = next_patch;
            members[count++] = point;
        }
        first[next_patch] = count;
    }
    shape->first_points = first;
    shape->patch_points = members;
    return hsb_box_tree_build(patch_count, box_of_patch, shape, owner, &shape->patches);
}

static hssbem_status fill_hull(hull *shape, arena *owner, arena *scratch)
{
    HSB_TRY(find_rest_surface(shape->model, owner, &shape->rest));
    HSB_TRY(hsb_find_adjacency(&shape->rest, owner, &shape->links));
    const size_t count = shape->rest.vertex_count;
    shape->spans = HSB_ALLOCATE(owner, count, double);
    shape->areas = HSB_ALLOCATE(owner, count, double);
    shape->spacings = HSB_ALLOCATE(owner, count, double);
    shape->mean_spacings = HSB_ALLOCATE(owner, count, double);
    shape->rest_normals = HSB_ALLOCATE(owner, count, vec3);
    shape->is_creased = HSB_ALLOCATE(owner, count, bool);
    shape->visits = HSB_ALLOCATE(owner, count, uint64_t);
    shape->part_spans = HSB_ALLOCATE(owner, shape->model->part_count, double);
    shape->smooth_around = HSB_ALLOCATE(owner, 3 * shape->rest.triangle_count, uint32_t);
    for (size_t k = 0; k < 3; k++) {
        shape->buffers[k] = HSB_ALLOCATE(owner, count, vec3);
    }
    shape->positions = shape->previous = shape->start = shape->buffers[0];
    shape->travelled = HSB_ALLOCATE(owner, count, double);
    shape->normals = HSB_ALLOCATE(owner, shape->rest.triangle_count, cached_normal);
    shape->samples = HSB_ALLOCATE(owner, count, point_sample);
    shape->near_points = HSB_ALLOCATE(owner, count, uint32_t);
    HSB_TRY(hsb_arena_status(owner));
    shape->now = shape->rest;
    shape->now.vertices = memcpy(shape->positions, shape->rest.vertices, count * sizeof(vec3));
    measure_rest_surface(shape);
    blur_spacings(shape);
    return cut_into_patches(shape, owner, scratch);
}

hssbem_status hsb_hull_create(const hssbem_model *model, arena *owner, hull **made)
{
    hull *const shape = HSB_ALLOCATE(owner, 1, hull);
    HSB_TRY(hsb_arena_status(owner));
    *shape = (hull){.model = model, .version = 1};
    arena scratch = {0};
    const hssbem_status status = fill_hull(shape, owner, &scratch);
    hsb_arena_free(&scratch);
    *made = shape;
    return status;
}

void hsb_hull_update(hull *shape, const vec3 *displacements, bool begins_stride)
{
    shape->previous = shape->positions;
    if (begins_stride) {
        shape->start = shape->positions;
        shape->start_odometer = shape->odometer;
    }
    for (size_t k = 0; shape->positions == shape->previous || shape->positions == shape->start; k++) {
        shape->now.vertices = shape->positions = shape->buffers[k];
    }
    const vec3 *restrict const rest = shape->rest.vertices;
    const vec3 *restrict const previous = shape->previous;
    vec3 *restrict const positions = shape->positions;
    double *restrict const travelled = shape->travelled;
    double farthest = 0;
    for (size_t point = 0; point < shape->rest.vertex_count; point++) {
        positions[point] = vec3_add(rest[point], displacements[point]);
        const vec3 motion = vec3_sub(positions[point], previous[point]);
        const double length = fabs(motion.x) + fabs(motion.y) + fabs(motion.z);
        travelled[point] += length;
        farthest = length > farthest ? length : farthest;
    }

    shape->odometer += farthest;
    shape->version += farthest > 0;
}

void hsb_hull_restart(hull *shape, const vec3 *displacements)
{
    hsb_hull_update(shape, displacements, true);
    memset(shape->travelled, 0, shape->rest.vertex_count * sizeof(double));
    shape->odometer = shape->start_odometer = 0;
}

const box_tree *hsb_hull_patches(hull *shape)
{
    if (shape->fitted_version != shape->version) {
        hsb_box_tree_refit(&shape->patches, box_of_patch, shape);
        shape->fitted_version = shape->version;
    }
    return &shape->patches;
}
