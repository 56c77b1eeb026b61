/* Each vertex is tied to the closest point of the coarse surface that faces its own way. */
#include "field/binding.h"

#include "base/disjoint_sets.h"
#include "base/sizes.h"
#include "base/status.h"
#include "field/tears.h"

/* Of the coarse surface's diagonal. No point inside it is this far from it. */
static const double FAR_AWAY = 1.0 / 3;
/* A cosine: 120 degrees. The steps of a voxel mesh stay well within that of the smooth surface. */
static const double FACING_AWAY = -0.5;

typedef struct binder {
    const coarse_surface *coarse;
    box_tree tree;
    vec3 *outwards; /* for each coarse triangle */
    surface fine;   /* welded */
    const uint32_t *first_copies;
    vec3 *normals; /* zero where there is none */
    surface_point *feet;
} binder;

void hsb_find_vertex_normals(const surface *shape, const vec3 *triangle_normals, vec3 *normals)
{
    for (size_t t = 0; t < shape->triangle_count; t++) {
        const vec3 normal = triangle_normals != NULL ? triangle_normals[t] : vec3_unit(surface_area_normal(shape, t));
        for (size_t k = 0; k < 3; k++) {
            vec3 *const sum = &normals[shape->triangles[t].corners[k]];
            *sum = vec3_add_scaled(*sum, surface_angle(shape, t, k), normal);
        }
    }
    for (size_t v = 0; v < shape->vertex_count; v++) {
        normals[v] = vec3_unit(normals[v]);
    }
}

static bool has_normal(const binder *work, size_t vertex)
{
    return vec3_dot(work->normals[vertex], work->normals[vertex]) > 0;
}

typedef struct facing {
    const binder *work;
    vec3 direction;
} facing;

static bool is_skin(const void *coarse, uint32_t t)
{
    return !is_cut_face(coarse, t);
}

static bool faces_along(const void *context, uint32_t t)
{
    const facing *const wanted = context;
    return is_skin(wanted->work->coarse, t) && vec3_dot(wanted->work->outwards[t], wanted->direction) > 0;
}

/* Refuses a mesh most of which is far away. Vertices that no triangle uses may lie anywhere. */
static hssbem_status find_closest(binder *work)
{
    const coarse_surface *const coarse = work->coarse;
    const double far = FAR_AWAY * vec3_length(box_size(coarse->bounds));
    size_t counted = 0;
    size_t far_count = 0;
    for (size_t v = 0; v < work->fine.vertex_count; v++) {
        if (work->first_copies[v] == v) {
            work->feet[v] =
                hsb_closest_point_among(&coarse->shape, &work->tree, work->fine.vertices[v], HUGE_VAL, is_skin, coarse);
            if (work->feet[v].triangle == HSB_NONE) {
                return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "vertex %zu of the mesh is too far from the model", v);
            }
            const bool counts = has_normal(work, v) || work->fine.triangle_count == 0;
            counted += counts;
            far_count += counts && work->feet[v].distance > far;
        }
    }
    if (2 * far_count > counted) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT,
                        "most of the mesh is farther than %g from the model's surface: give both the same units and "
                        "place, with hssbem_mesh_scale or hssbem_mesh_transform",
                        far);
    }
    return HSSBEM_OK;
}

/* In a narrow gap a vertex can be closer to the far wall than to its own, which is told by the way it faces. Each piece
 * of the fine mesh may be wound either way, and votes on which. */
static hssbem_status cross_back_over_gaps(binder *work, arena *scratch)
{
    const surface *const fine = &work->fine;
    const coarse_surface *const coarse = work->coarse;
    uint32_t *const pieces = sets_allocate(scratch, fine->vertex_count);
    double *const votes = HSB_ALLOCATE(scratch, fine->vertex_count, double);
    HSB_TRY(hsb_arena_status(scratch));
    for (size_t t = 0; t < fine->triangle_count; t++) {
        sets_merge(pieces, fine->triangles[t].corners[0], fine->triangles[t].corners[1]);
        sets_merge(pieces, fine->triangles[t].corners[0], fine->triangles[t].corners[2]);
    }
    for (uint32_t v = 0; v < fine->vertex_count; v++) {
        votes[sets_find(pieces, v)] += vec3_dot(work->normals[v], work->outwards[work->feet[v].triangle]);
    }
    for (uint32_t v = 0; v < fine->vertex_count; v++) {
        surface_point *const foot = &work->feet[v];
        const facing wanted = {work, vec3_scale(votes[sets_find(pieces, v)] < 0 ? -1 : 1, work->normals[v])};
        if (vec3_dot(wanted.direction, work->outwards[foot->triangle]) < FACING_AWAY) {
            const double within = coarse_error(coarse, foot->triangle);
            const surface_point other =
                hsb_closest_point_among(&coarse->shape, &work->tree, fine->vertices[v], within, faces_along, &wanted);
            *foot = other.triangle != HSB_NONE ? other : *foot;
        }
    }
    return HSSBEM_OK;
}

static void set_lane(float rows[3][SKIN_BLOCK], size_t lane, vec3 value)
{
    for (unsigned k = 0; k < 3; k++) {
        rows[k][lane] = (float)vec3_component(value, k);
    }
}

void hsb_bind_normal(skin_block *blocks, size_t vertex, vec3 normal)
{
    set_lane(blocks[vertex / SKIN_BLOCK].normals, vertex % SKIN_BLOCK, vec3_unit(normal));
}

void hsb_bind_vertex(skin_block *blocks, size_t vertex, vec3 position, const skin_tie *tie, vec3 origin)
{
    skin_block *const own = &blocks[vertex / SKIN_BLOCK];
    const size_t lane = vertex % SKIN_BLOCK;
    for (size_t k = 0; k < 3; k++) {
        own->transforms[k][lane] = tie->transforms[k] * TRANSFORM_FLOATS;
    }
    set_lane(own->weights, lane, vec3_load(tie->weights));
    set_lane(own->levers, lane, vec3_add_scaled(vec3_sub(position, tie->foot), 0.5, vec3_sub(tie->foot, origin)));
}

vec3 hsb_bound_normal(const skin_block *blocks, size_t vertex)
{
    const skin_block *const own = &blocks[vertex / SKIN_BLOCK];
    const size_t lane = vertex % SKIN_BLOCK;
    return (vec3){(double)own->normals[0][lane], (double)own->normals[1][lane], (double)own->normals[2][lane]};
}

void hsb_bind_to_foot(const coarse_surface *coarse, display_foot foot, vec3 position, size_t vertex, skin_block *blocks)
{
    const uint32_t *const corners = coarse->shape.triangles[foot.triangle].corners;
    const vec3 *const nodes = coarse->shape.vertices;
    skin_tie tie = {.transforms = {corners[0], corners[1], corners[2]}, .foot = foot.position};
    hsb_closest_on_triangle(foot.position, nodes[corners[0]], nodes[corners[1]], nodes[corners[2]], tie.weights);
    hsb_bind_vertex(blocks, vertex, position, &tie, box_centre(coarse->bounds));
}

bool hsb_is_bound_to(const coarse_surface *coarse, uint32_t triangle_index, size_t vertex, const skin_block *blocks)
{
    bool is_bound = true;
    for (size_t k = 0; k < 3; k++) {
        is_bound = is_bound && blocks[vertex / SKIN_BLOCK].transforms[k][vertex % SKIN_BLOCK] ==
                                   coarse->shape.triangles[triangle_index].corners[k] * TRANSFORM_FLOATS;
    }
    return is_bound;
}

static void write_feet(const binder *work, const vec3 *coarse_normals, display_foot *feet, skin_block *blocks)
{
    for (size_t v = 0; v < work->fine.vertex_count; v++) {
        const uint32_t first = work->first_copies[v];
        const surface_point *const foot = &work->feet[first];
        vec3 blend = {0, 0, 0};
        for (size_t k = 0; k < 3; k++) {
            const uint32_t node = work->coarse->shape.triangles[foot->triangle].corners[k];
            blend = vec3_add_scaled(blend, foot->weights[k], coarse_normals[node]);
        }
        feet[v] = (display_foot){foot->triangle, foot->position};
        hsb_bind_normal(blocks, v, has_normal(work, first) ? work->normals[first] : blend);
    }
}

hssbem_status hsb_find_feet(const coarse_surface *coarse, const surface *fine, const uint32_t *first_copies,
                            arena *scratch, display_foot *feet, skin_block *blocks)
{
    binder work = {.coarse = coarse, .fine = *fine, .first_copies = first_copies};
    work.outwards = HSB_ALLOCATE(scratch, coarse->shape.triangle_count, vec3);
    work.normals = HSB_ALLOCATE(scratch, fine->vertex_count, vec3);
    work.feet = HSB_ALLOCATE(scratch, fine->vertex_count, surface_point);
    vec3 *const coarse_normals = HSB_ALLOCATE(scratch, coarse->shape.vertex_count, vec3);
    HSB_TRY(hsb_arena_status(scratch));
    HSB_TRY(hsb_surface_tree_build(&coarse->shape, scratch, &work.tree));
    for (size_t t = 0; t < coarse->shape.triangle_count; t++) {
        work.outwards[t] = is_cut_face(coarse, t) ? (vec3){0, 0, 0} : coarse_normal(coarse, t);
    }
    hsb_find_vertex_normals(&coarse->shape, work.outwards, coarse_normals);
    hsb_find_vertex_normals(fine, NULL, work.normals);
    HSB_TRY(find_closest(&work));
    HSB_TRY(cross_back_over_gaps(&work, scratch));
    HSB_TRY(hsb_mend_tears(coarse, fine, scratch, work.feet));
    write_feet(&work, coarse_normals, feet, blocks);
    return HSSBEM_OK;
}
