/* The slow side of the cutter: a cut of a model, on whichever thread the host lends. */
#include "base/system/traps.h"
#include "hssbem/cut.h"
#include "hssbem/inclusion.h"
#include "mesh/queries.h"
#include "scene/blades/cutter.h"

/* A sheet that was refused stops this share of an edge short of each inclusion. */
static const double inclusion_clearance = 0.6;

static hssbem_status cut_by_job(const cut_job *job, const hssbem_model *model, hssbem_model **cut)
{
    hssbem_mesh *sheet = NULL;
    HSB_TRY(hsb_sheet_of_corners(job->count, job->corners, &sheet));
    const hssbem_status status = hssbem_model_cut(model, sheet, cut);
    hssbem_mesh_destroy(sheet);
    return status;
}

/* The swept triangles are small, so their centres speak for them. The obstacle may be wound either way. */
static hssbem_status keep_clear_of(cut_job *job, const surface *obstacle)
{
    arena scratch = {0};
    box_tree tree;
    const hssbem_status status = hsb_surface_tree_build(obstacle, &scratch, &tree);
    size_t kept = 0;
    for (size_t i = 0; i < job->count && status == HSSBEM_OK; i++) {
        const vec3 *const corners = job->corners + 3 * i;
        const vec3 centre = vec3_scale(1.0 / 3, vec3_add(vec3_add(corners[0], corners[1]), corners[2]));
        double winding = 0;
        for (size_t t = 0; t < obstacle->triangle_count && box_squared_distance(tree.nodes->bounds, centre) == 0; t++) {
            winding += hsb_half_solid_angle(obstacle, t, centre);
        }
        if (fabs(winding) < M_PI &&
            hsb_closest_point(obstacle, &tree, centre, inclusion_clearance * job->span).triangle == HSB_NONE) {
            memmove(job->corners + 3 * kept++, corners, 3 * sizeof *corners);
        }
    }
    job->count = kept;
    hsb_arena_free(&scratch);
    return status;
}

static hssbem_status cut_round_inclusions(cut_job *job, const hssbem_model *model, hssbem_model **cut)
{
    for (size_t i = 0; i < hssbem_model_inclusion_count(model); i++) {
        HSB_TRY(keep_clear_of(job, &hssbem_model_inclusion_mesh(model, i)->surface));
    }
    for (size_t i = 0; i < hssbem_model_cavity_count(model); i++) {
        HSB_TRY(keep_clear_of(job, &hssbem_model_cavity_mesh(model, i)->surface));
    }
    return job->count > 0 ? cut_by_job(job, model, cut) : HSSBEM_OK;
}

static hssbem_status perform(cut_job *job, hssbem_scene *scene)
{
    const hssbem_model *const model = hssbem_body_model(job->body);
    hssbem_model *cut = NULL;
    hssbem_status status = cut_by_job(job, model, &cut);
    status = status == HSSBEM_ERROR_UNSUPPORTED ? cut_round_inclusions(job, model, &cut) : status;
    if (status == HSSBEM_OK && cut != NULL && cut->mesh != model->mesh) {
        status = hssbem_handover_create(scene, job->body, cut, &job->handover);
        job->model = status == HSSBEM_OK ? hssbem_model_share(cut) : NULL;
    }
    hssbem_model_destroy(cut);
    return status;
}

hssbem_status hssbem_cutter_run(hssbem_cutter *cutter, hssbem_body **body, const hssbem_model **cut)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(cutter);
    cut_job *const job = &cutter->job;
    if (!atomic_compare_exchange_strong(&job->stage, &(int){JOB_OWED}, JOB_RUNNING)) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "no run is owed: call it once each time hssbem_cutter_update has work");
    }
    hssbem_handover_destroy(job->handover);
    hssbem_model_destroy(job->model);
    job->handover = NULL;
    job->model = NULL;
    const hssbem_status status = job->status = job->body != NULL ? perform(job, cutter->member.scene) : HSSBEM_OK;
    if (body != NULL) {
        *body = job->model != NULL ? job->body : NULL;
    }
    if (cut != NULL) {
        *cut = job->model;
    }
    atomic_store_explicit(&job->stage, JOB_DONE, memory_order_release);
    return status;
}
