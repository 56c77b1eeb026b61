/* Giving cells to a model that was saved without them. Each part is solved again as its build did, but all else that it
 * has is kept, so that its linear answers keep their bits. */
#include "base/lapack.h"
#include "base/status.h"
#include "precompute/cell_operator.h"
#include "precompute/machine.h"
#include "precompute/refinement/rounds.h"

/* The file may be damaged, and slicing relies on the scale. */
static bool is_normalized(size_t count, const vec3 *points)
{
    bool holds = true;
    for (size_t i = 0; i < count; i++) {
        holds &= vec3_length(points[i]) < 2;
    }
    return holds;
}

static hssbem_status find_boundary(const hssbem_model *model, const model_part *part, arena *owner, surface *boundary)
{
    const surface *const shape = &model->mesh->surface;
    triangle *const triangles = HSB_ALLOCATE(owner, shape->triangle_count, triangle);
    HSB_TRY(hsb_arena_status(owner));
    *boundary = (surface){part->point_count, 0, part->points, triangles};
    for (size_t t = 0; t < shape->triangle_count; t++) {
        triangle own;
        for (size_t k = 0; k < 3; k++) {
            own.corners[k] = model->node_points[shape->triangles[t].corners[k]] - (uint32_t)part->first_point;
        }
        if (own.corners[0] < part->point_count) {
            triangles[boundary->triangle_count++] = model->faces_inwards[t] ? triangle_turned(own) : own;
        }
    }
    return HSSBEM_OK;
}

static hssbem_status migrate(hssbem_model *model, model_part *part, arena *scratch)
{
    if (!is_normalized(part->point_count, part->points) ||
        (part->hidden != NULL && !is_normalized(part->hidden->shape.vertex_count, part->hidden->shape.vertices))) {
        return HSB_FAIL(HSSBEM_ERROR_BAD_MESH, "a part is larger than its size");
    }
    HSB_TRY(hsb_start_blas());
    part_job job = {.poisson = fmin(model->settings.poisson, LARGEST_POISSON),
                    .tolerance = model->settings.tolerance,
                    .settings = &model->settings,
                    .hidden = part->hidden,
                    .memory_limit = hsb_available_memory()};
    HSB_TRY(find_boundary(model, part, scratch, &job.boundary));
    HSB_TRY(hsb_cluster_tree_of_order(part->point_count, part->free_count, hsb_galerkin_build.leaf_size, scratch,
                                      &job.tree));
    route_cost cost;
    HSB_TRY(hsb_predict_response(&job, part, &cost));
    if (cost.peak_bytes > job.memory_limit) {
        return HSB_FAIL(HSSBEM_ERROR_MEMORY,
                        "it has no cells, finding them takes about %.3g GB of memory, and there is %.3g GB. Load and "
                        "save it once on a larger machine",
                        cost.peak_bytes / 1e9, job.memory_limit / 1e9);
    }
    galerkin_operator *const made = HSB_ALLOCATE(&model->memory, 1, galerkin_operator);
    HSB_TRY(hsb_arena_status(&model->memory));
    *made = *part->galerkin;
    part->galerkin = made;

    arena solved = {0}; /* refinement frees it between its rounds */
    solid_response response;
    matrix shapes;
    thread_pool pool = {0};
    model_part refined = *part;
    hssbem_status status = hsb_find_response(&job, part, &pool, &solved, &response);
    if (status == HSSBEM_OK && part->solved_triangle_count > job.boundary.triangle_count) {
        status = hsb_refine_response(&job, 0, &pool, &solved, &refined, &response);
    }
    if (status == HSSBEM_OK) {
        status = hsb_find_cells(&job.boundary, part, &response, scratch, &model->memory, &made->cells, &shapes);
    }
    hsb_arena_free(&solved);
    return status == HSSBEM_OK ? hsb_store_cell_shapes(part, shapes, &model->memory, made) : status;
}

hssbem_status hsb_add_missing_cells(hssbem_model *model)
{
    for (size_t p = 0; model->settings.method == HSSBEM_METHOD_GALERKIN && p < model->part_count; p++) {
        arena scratch = {0};
        model_part *const part = &model->parts[p];
        const hssbem_status status = part->galerkin->cells.count == 0 ? migrate(model, part, &scratch) : HSSBEM_OK;
        hsb_arena_free(&scratch);
        if (status == HSSBEM_ERROR_BAD_MESH) {
            return HSB_FAIL(HSSBEM_ERROR_CORRUPT, "the saved model is damaged: %s", hssbem_error_message());
        }
        HSB_TRY(status);
    }
    return HSSBEM_OK;
}
