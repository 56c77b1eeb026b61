/* The warp handle. It is a rigid motion plus cubic B-splines on finer and finer lattices, each fitted to what the
 * others left at some samples of the material: the multilevel approximation of Lee, Wolberg and Shin. The samples lie
 * where the material is now, so no map is inverted. */
#include "hssbem/warp.h"

#include <stddef.h>
#include <string.h>

#include "base/pose_fit.h"
#include "base/status.h"
#include "base/system/traps.h"
#include "field/media.h"
#include "hssbem/probe.h"
#include "mesh/queries.h"

enum { MAX_LEVELS = 8, FIRST_CELLS = 2, PASSES = 4, SUPPORT = 4, INNER_SAMPLES = 6000, MAX_CANDIDATES = 1000000 };

typedef struct lattice {
    vec3 origin;
    double spacing;
    size_t counts[3];
    vec3 *values; /* Those beyond the lattice are zero. */
} lattice;

struct hssbem_warp {
    pose back;
    size_t level_count;
    lattice levels[MAX_LEVELS];
    arena memory;
};

typedef struct samples {
    size_t count;
    double spacing;
    vec3 *rest;
    vec3 *now;
    vec3 *left; /* What the warp so far leaves of the way back. */
} samples;

/* Along each axis, these are the knots around a point that lie on the lattice, and their weights. */
typedef struct stencil {
    size_t firsts[3];
    size_t counts[3];
    double weights[3][SUPPORT];
} stencil;

static stencil find_stencil(const lattice *level, vec3 point)
{
    stencil found = {0};
    for (size_t axis = 0; axis < 3; axis++) {
        const double place = vec3_component(vec3_sub(point, level->origin), axis) / level->spacing;
        if (!(place > -2 && place < (double)level->counts[axis] + 1)) {
            return (stencil){0};
        }
        const ptrdiff_t cell = (ptrdiff_t)(place + 2) - 2;
        const double t = place - (double)cell;
        const double s = 1 - t;
        const double basis[SUPPORT] = {s * s * s, 4 - 3 * t * t * (1 + s), 4 - 3 * s * s * (1 + t), t * t * t};
        const size_t skipped = cell < 1 ? (size_t)(1 - cell) : 0;
        found.firsts[axis] = cell < 1 ? 0 : (size_t)(cell - 1);
        found.counts[axis] = size_min(SUPPORT - skipped, level->counts[axis] - found.firsts[axis]);
        for (size_t k = 0; k < found.counts[axis]; k++) {
            found.weights[axis][k] = basis[skipped + k] * (1.0 / 6);
        }
    }
    return found;
}

/* Returns the first knot of one of a stencil's lines along x. */
static size_t line_start(const lattice *level, const stencil *around, size_t j, size_t k)
{
    return ((around->firsts[2] + k) * level->counts[1] + around->firsts[1] + j) * level->counts[0] + around->firsts[0];
}

static vec3 interpolate(const lattice *level, const vec3 *values, vec3 point)
{
    const stencil around = find_stencil(level, point);
    vec3 sum = {0, 0, 0};
    for (size_t k = 0; k < around.counts[2]; k++) {
        for (size_t j = 0; j < around.counts[1]; j++) {
            const vec3 *const line = values + line_start(level, &around, j, k);
            vec3 along = {0, 0, 0};
            for (size_t i = 0; i < around.counts[0]; i++) {
                along = vec3_add_scaled(along, around.weights[0][i], line[i]);
            }
            sum = vec3_add_scaled(sum, around.weights[2][k] * around.weights[1][j], along);
        }
    }
    return sum;
}

static void spread(const lattice *level, vec3 point, vec3 value, vec3 *sums, double *totals)
{
    const stencil around = find_stencil(level, point);
    for (size_t k = 0; k < around.counts[2]; k++) {
        for (size_t j = 0; j < around.counts[1]; j++) {
            const size_t first = line_start(level, &around, j, k);
            for (size_t i = 0; i < around.counts[0]; i++) {
                const double weight = around.weights[2][k] * around.weights[1][j] * around.weights[0][i];
                sums[first + i] = vec3_add_scaled(sums[first + i], weight, value);
                totals[first + i] += weight;
            }
        }
    }
}

/* Each knot moves by the mean of what is left at the samples, weighted by its spline. That never overshoots. */
static void fit_pass(const samples *material, lattice *level, vec3 *changes, double *totals)
{
    const size_t knot_count = level->counts[0] * level->counts[1] * level->counts[2];
    memset(changes, 0, knot_count * sizeof *changes);
    memset(totals, 0, knot_count * sizeof *totals);
    for (size_t i = 0; i < material->count; i++) {
        spread(level, material->now[i], material->left[i], changes, totals);
    }
    for (size_t knot = 0; knot < knot_count; knot++) {
        changes[knot] = vec3_scale(totals[knot] > 0 ? 1 / totals[knot] : 0, changes[knot]);
        level->values[knot] = vec3_add(level->values[knot], changes[knot]);
    }
    for (size_t i = 0; i < material->count; i++) {
        material->left[i] = vec3_sub(material->left[i], interpolate(level, changes, material->now[i]));
    }
}

static hssbem_status add_level(const samples *material, box bounds, double spacing, hssbem_warp *made)
{
    lattice *const level = &made->levels[made->level_count++];
    *level = (lattice){.origin = box_widen(bounds, spacing).low, .spacing = spacing};
    for (size_t axis = 0; axis < 3; axis++) {
        level->counts[axis] = (size_t)(vec3_component(box_size(bounds), axis) / spacing) + 4;
    }
    const size_t knot_count = level->counts[0] * level->counts[1] * level->counts[2];
    level->values = HSB_ALLOCATE(&made->memory, knot_count, vec3);
    vec3 *const changes = HSB_ALLOCATE(&made->memory, knot_count, vec3);
    double *const totals = HSB_ALLOCATE(&made->memory, knot_count, double);
    HSB_TRY(hsb_arena_status(&made->memory));
    for (size_t pass = 0; pass < PASSES; pass++) {
        fit_pass(material, level, changes, totals);
    }
    hsb_arena_drop(&made->memory, changes);
    hsb_arena_drop(&made->memory, totals);
    return HSSBEM_OK;
}

/* Lists the points of a lattice that lie behind the nearest triangle, and not close under it. */
static hssbem_status sample_inside(const hssbem_model *model, arena *scratch, samples *material)
{
    const surface *const shape = &model->mesh->surface;
    box_tree tree;
    HSB_TRY(hsb_surface_tree_build(shape, scratch, &tree));
    const vec3 size = box_size(tree.nodes[0].bounds);
    double volume = 0;
    for (const model_part *part = model->parts; part < model->parts + model->part_count; part++) {
        volume += part->bulk.mass * pow(part->size, 3);
    }
    const double spacing = material->spacing =
        cbrt(greater(volume / INNER_SAMPLES, pow(vec3_largest(size), 3) / MAX_CANDIDATES));
    const size_t counts[3] = {(size_t)(size.x / spacing) + 1, (size_t)(size.y / spacing) + 1,
                              (size_t)(size.z / spacing) + 1};
    const size_t total = counts[0] * counts[1] * counts[2];
    material->rest = HSB_ALLOCATE(scratch, total + model->point_count + shape->triangle_count, vec3);
    HSB_TRY(hsb_arena_status(scratch));
    for (size_t i = 0; i < total; i++) {
        const size_t row = i / counts[0];
        const size_t slice = row / counts[1];
        const vec3 point = vec3_add_scaled(
            tree.nodes[0].bounds.low, spacing,
            (vec3){(double)(i % counts[0]) + 0.5, (double)(row % counts[1]) + 0.5, (double)slice + 0.5});
        const surface_point foot = hsb_closest_point(shape, &tree, point, HUGE_VAL);
        const double height =
            vec3_dot(vec3_sub(point, foot.position), vec3_unit(surface_area_normal(shape, foot.triangle)));
        material->rest[material->count] = point;
        material->count +=
            (model->faces_inwards[foot.triangle] ? height : -height) > greater(spacing / 4, foot.distance / 2);
    }
    return HSSBEM_OK;
}

static hssbem_status move_samples(hssbem_body *body, arena *scratch, samples *material)
{
    const hssbem_model *const model = hssbem_body_model(body);
    const surface *const shape = &model->mesh->surface;
    const size_t capacity = material->count + model->point_count + shape->triangle_count;
    vec3 *const moved = material->now = HSB_ALLOCATE(scratch, capacity, vec3);
    vec3 *const on_nodes = HSB_ALLOCATE(scratch, model->node_count, vec3);
    material->left = HSB_ALLOCATE(scratch, capacity, vec3);
    HSB_TRY(hsb_arena_status(scratch));
    HSB_TRY(hssbem_body_get_displacements(body, model->node_count, (double *)on_nodes));
    hssbem_probe *probe;
    HSB_TRY(hssbem_probe_create_for_displacements(model, material->count, (const double *)material->rest, &probe));
    const hssbem_status status = hssbem_probe_get_displacements(probe, body, material->count, (double *)moved);
    hssbem_probe_destroy(probe);
    for (size_t point = 0; point < model->point_count; point++, material->count++) {
        material->rest[material->count] = model->node_positions[model->point_nodes[point]];
        moved[material->count] = on_nodes[model->point_nodes[point]];
    }
    for (size_t t = 0; t < shape->triangle_count; t++, material->count++) {
        material->rest[material->count] = surface_centroid(shape, t);
        moved[material->count] = surface_centroid(&(surface){.vertices = on_nodes, .triangles = shape->triangles}, t);
    }
    for (size_t i = 0; i < material->count; i++) {
        material->now[i] = vec3_add(material->rest[i], moved[i]);
    }
    return status;
}

static hssbem_status fill_warp(hssbem_body *body, arena *scratch, hssbem_warp *made)
{
    samples material = {0};
    HSB_TRY(sample_inside(hssbem_body_model(body), scratch, &material));
    HSB_TRY(move_samples(body, scratch, &material));
    pose_fit fit = {0};
    for (size_t i = 0; i < material.count; i++) {
        pose_fit_add(&fit, material.now[i], material.rest[i]);
    }
    made->back = hsb_fitted_pose(&fit);
    for (size_t i = 0; i < material.count; i++) {
        material.left[i] = vec3_sub(material.rest[i], pose_apply(&made->back, material.now[i]));
    }
    const box bounds = box_of_points(material.count, material.now);
    double spacing = greater(vec3_largest(box_size(bounds)) / FIRST_CELLS, material.spacing);
    do {
        HSB_TRY(add_level(&material, bounds, spacing, made));
        spacing /= 2;
    } while (spacing > 0.6 * material.spacing && made->level_count < MAX_LEVELS - 1);
    return HSSBEM_OK;
}

hssbem_status hssbem_warp_create(hssbem_body *body, hssbem_warp **warp)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(body);
    HSB_REQUIRE(warp);
    HSB_TRY(hsb_require_galerkin(hssbem_body_model(body), "a warp"));
    arena memory = {0};
    hssbem_warp *const made = HSB_ALLOCATE(&memory, 1, hssbem_warp);
    HSB_TRY(hsb_arena_status(&memory));
    made->memory = memory;
    arena scratch = {0};
    const hssbem_status status = fill_warp(body, &scratch, made);
    hsb_arena_free(&scratch);
    if (status == HSSBEM_OK) {
        *warp = made;
    } else {
        hssbem_warp_destroy(made);
    }
    return status;
}

void hssbem_warp_destroy(hssbem_warp *warp)
{
    if (warp != NULL) {
        hsb_arena_free(&warp->memory);
    }
}

hssbem_status hssbem_warp_get_displacements(const hssbem_warp *warp, size_t count, const double *points, double *xyz)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(warp);
    HSB_TRY(hsb_check_load("point", count, 3, points));
    for (size_t i = 0; i < count; i++) {
        HSB_REQUIRE(xyz);
        const vec3 point = vec3_load(points + 3 * i);
        vec3 sum = vec3_sub(pose_apply(&warp->back, point), point);
        for (const lattice *level = warp->levels; level < warp->levels + warp->level_count; level++) {
            sum = vec3_add(sum, interpolate(level, level->values, point));
        }
        vec3_store(sum, xyz + 3 * i);
    }
    return HSSBEM_OK;
}
