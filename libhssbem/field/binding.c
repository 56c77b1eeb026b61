/* Each vertex is tied to the closest point of the coarse surface that faces its own way. */
#include "field/binding.h"

#include "base/disjoint_sets.h"
#include "base/sizes.h"
#include "base/status.h"
#include "mesh/queries.h"
#include "mesh/weld.h"

/* Of the coarse surface's diagonal. No point inside it is this far from it. */
static const double FAR_AWAY = 1.0 / 3;
/* A cosine: 120 degrees. The steps of a voxel mesh stay well within that of the smooth surface. */
static const double FACING_AWAY = -0.5;
/* Of a coarse edge: as far as a coarse mesh can be from the surface that it stands for. */
static const double COARSE_ERROR = 0.5;

typedef struct binder {
    const survey *coarse;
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

/* Refuses a mesh most of which is far away. Vertices that no triangle uses may lie anywhere. */
static hssbem_status find_feet(binder *work)
{
    const survey *const coarse = work->coarse;
    const double far = FAR_AWAY * vec3_length(box_size(coarse->tree.nodes[0].bounds));
    size_t counted = 0;
    size_t far_count = 0;
    for (size_t v = 0; v < work->fine.vertex_count; v++) {
        if (work->first_copies[v] == v) {
            work->feet[v] = hsb_closest_point(&coarse->welded, &coarse->tree, work->fine.vertices[v], HUGE_VAL);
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

typedef struct facing {
    const vec3 *outwards;
    vec3 direction;
} facing;

static bool faces_along(const void *context, uint32_t t)
{
    const facing *const wanted = context;
    return vec3_dot(wanted->outwards[t], wanted->direction) > 0;
}

/* In a narrow gap a vertex can be closer to the far wall than to its own, which is told by the way it faces. Each piece
 * of the fine mesh may be wound either way, and votes on which. */
static hssbem_status cross_back_over_gaps(binder *work, arena *scratch)
{
    const surface *const fine = &work->fine;
    const survey *const coarse = work->coarse;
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
        const facing wanted = {work->outwards, vec3_scale(votes[sets_find(pieces, v)] < 0 ? -1 : 1, work->normals[v])};
        if (vec3_dot(wanted.direction, work->outwards[foot->triangle]) < FACING_AWAY) {
            const double within = COARSE_ERROR * surface_longest_edge(&coarse->welded, foot->triangle);
            const surface_point other = hsb_closest_point_among(&coarse->welded, &coarse->tree, fine->vertices[v],
                                                                within, faces_along, &wanted);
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
    skin_block *const block = &blocks[vertex / SKIN_BLOCK];
    const size_t lane = vertex % SKIN_BLOCK;
    for (size_t k = 0; k < 3; k++) {
        block->transforms[k][lane] = tie->transforms[k] * TRANSFORM_FLOATS;
    }
    set_lane(block->weights, lane, vec3_load(tie->weights));
    set_lane(block->levers, lane, vec3_add_scaled(vec3_sub(position, tie->foot), 0.5, vec3_sub(tie->foot, origin)));
}

static void fill_blocks(const binder *work, const vec3 *coarse_normals, vec3 origin, skin_block *blocks)
{
    for (size_t v = 0; v < work->fine.vertex_count; v++) {
        const uint32_t first = work->first_copies[v];
        const surface_point *const foot = &work->feet[first];
        skin_tie tie = {.foot = foot->position};
        vec3 coarse_normal = {0, 0, 0};
        for (size_t k = 0; k < 3; k++) {
            tie.transforms[k] = work->coarse->welded.triangles[foot->triangle].corners[k];
            tie.weights[k] = foot->weights[k];
            coarse_normal = vec3_add_scaled(coarse_normal, foot->weights[k], coarse_normals[tie.transforms[k]]);
        }
        hsb_bind_vertex(blocks, v, work->fine.vertices[first], &tie, origin);
        hsb_bind_normal(blocks, v, has_normal(work, first) ? work->normals[first] : coarse_normal);
    }
}

hssbem_status hsb_bind(const survey *coarse, vec3 origin, const surface *fine, arena *scratch, skin_block *blocks)
{
    binder work = {.coarse = coarse};
    HSB_TRY(hsb_weld(fine, scratch, &work.fine, &work.first_copies));
    work.outwards = HSB_ALLOCATE(scratch, coarse->welded.triangle_count, vec3);
    work.normals = HSB_ALLOCATE(scratch, fine->vertex_count, vec3);
    work.feet = HSB_ALLOCATE(scratch, fine->vertex_count, surface_point);
    vec3 *const coarse_normals = HSB_ALLOCATE(scratch, coarse->welded.vertex_count, vec3);
    HSB_TRY(hsb_arena_status(scratch));
    for (size_t t = 0; t < coarse->welded.triangle_count; t++) {
        work.outwards[t] = survey_outward_normal(coarse, t);
    }
    hsb_find_vertex_normals(&coarse->welded, work.outwards, coarse_normals);
    hsb_find_vertex_normals(&work.fine, NULL, work.normals);
    HSB_TRY(find_feet(&work));
    HSB_TRY(cross_back_over_gaps(&work, scratch));
    fill_blocks(&work, coarse_normals, origin, blocks);
    return HSSBEM_OK;
}
