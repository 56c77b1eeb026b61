/* The life of a model handle, and what it gives back. */
#include "model/model.h"

#include "base/status.h"
#include "hssbem/motion.h"
#include "model/galerkin.h"
#include "model/hidden.h"

/* Single precision cannot keep a tighter promise; past the other end, answers are of no use. */
static const double tightest_tolerance = 1e-6;
static const double loosest_tolerance = 0.5;

static const model_method *const methods[METHOD_COUNT] = {
    [HSSBEM_METHOD_GALERKIN] = &hsb_galerkin_method,
    [HSSBEM_METHOD_COLLOCATION] = &hsb_collocation_method,
};

const model_method *hsb_model_method(const model_settings *settings)
{
    return methods[settings->method];
}

hssbem_status hsb_require_galerkin(const hssbem_model *model, const char *feature)
{
    if (model->settings.method != HSSBEM_METHOD_GALERKIN) {
        return HSB_FAIL(HSSBEM_ERROR_UNSUPPORTED, "%s is unsupported with collocation: use HSSBEM_METHOD_GALERKIN",
                        feature);
    }
    return HSSBEM_OK;
}

hssbem_status hsb_check_node_count(const hssbem_model *model, size_t node_count)
{
    if (node_count != model->node_count) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the array is for %zu nodes, and the body has %zu", node_count,
                        model->node_count);
    }
    return HSSBEM_OK;
}

hssbem_status hsb_check_young(double young)
{
    if (!(young > 0 && isnormal(young))) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "Young's modulus is %g, and must be positive and finite", young);
    }
    return HSSBEM_OK;
}

hssbem_status hsb_check_settings(const model_settings *settings)
{
    HSB_TRY(hsb_check_young(settings->young));
    if (!(settings->poisson > -1 && settings->poisson <= 0.5)) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the Poisson ratio is %g, and must be above -1 and at most 0.5",
                        settings->poisson);
    }
    if (!(settings->tolerance >= tightest_tolerance && settings->tolerance <= loosest_tolerance)) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the tolerance is %g, and must be from %g to %g", settings->tolerance,
                        tightest_tolerance, loosest_tolerance);
    }
    if (!(settings->metres_per_unit >= 0 && isfinite(settings->metres_per_unit))) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the unit is %g metres, and must be positive, or 0 if it is not known",
                        settings->metres_per_unit);
    }
    if (settings->method >= METHOD_COUNT) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the method is neither HSSBEM_METHOD_GALERKIN nor _COLLOCATION");
    }
    if (settings->method == HSSBEM_METHOD_COLLOCATION && settings->inclusion_hash != 0) {
        return HSB_FAIL(HSSBEM_ERROR_UNSUPPORTED,
                        "collocation has no inclusions or hidden cavities: use HSSBEM_METHOD_GALERKIN");
    }
    if (!(settings->density == 0 || (settings->density > 0 && isnormal(settings->density)))) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the density is %g, and must be positive, or 0 if it is not known",
                        settings->density);
    }
    if (settings->mode_count > MAX_VIBRATION_MODES) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the count of modes is past the limit of %d", MAX_VIBRATION_MODES);
    }
    if (settings->bone_count > MAX_BONES) {
        return HSB_FAIL(HSSBEM_ERROR_CAPACITY, "the count of bones is past the limit of %d", MAX_BONES);
    }
    if (!(settings->error_goal >= 0 && settings->error_goal < 1)) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT,
                        "the error to refine to is %g, and must be a fraction under 1, or 0 for no refinement",
                        settings->error_goal);
    }
    return HSSBEM_OK;
}

hssbem_status hsb_require_firm_anchors(const hssbem_model *model, size_t part, const char *feature)
{
    const model_part *const own = &model->parts[part];
    if (part_is_hinged(own)) {
        return HSB_FAIL(
            HSSBEM_ERROR_UNSUPPORTED,
            "%s is unsupported where the anchors lie on a line, as those beside node %u do: anchor an area, "
            "or hold those nodes by displacements",
            feature, model->point_nodes[own->first_point + own->free_count]);
    }
    return HSSBEM_OK;
}

size_t hssbem_model_bone_count(const hssbem_model *model)
{
    return model != NULL ? model->settings.bone_count : 0;
}

hssbem_status hsb_model_allocate(hssbem_model **model)
{
    arena memory = {0};
    hssbem_model *const made = HSB_ALLOCATE(&memory, 1, hssbem_model);
    reference_count *const references = HSB_ALLOCATE(&memory, 1, reference_count);
    const hssbem_status status = hsb_arena_status(&memory);
    if (status != HSSBEM_OK) {
        hsb_arena_free(&memory);
        return status;
    }
    references->handle = made;
    *made = (hssbem_model){.references = references, .memory = memory};
    *model = made;
    return HSSBEM_OK;
}

hssbem_model *hssbem_model_share(const hssbem_model *model)
{
    return model == NULL ? NULL : hsb_reference_add(model->references);
}

void hssbem_model_destroy(hssbem_model *model)
{
    if (model != NULL && hsb_reference_remove(model->references)) {
        hssbem_mesh_destroy(model->mesh);
        hssbem_mesh_destroy(model->lineage.former_mesh);
        for (size_t p = 0; model->parts != NULL && p < model->part_count; p++) {
            hsb_release_hidden(model->parts[p].hidden);
        }
        hsb_arena_free(&model->memory);
    }
}

const hssbem_mesh *hssbem_model_mesh(const hssbem_model *model)
{
    return model != NULL ? model->mesh : NULL;
}

hssbem_method hssbem_model_method(const hssbem_model *model)
{
    return model != NULL ? (hssbem_method)model->settings.method : HSSBEM_METHOD_GALERKIN;
}

double hssbem_model_young(const hssbem_model *model)
{
    return model != NULL ? model->settings.young : 0;
}

double hssbem_model_poisson(const hssbem_model *model)
{
    return model != NULL ? model->settings.poisson : 0;
}

double hssbem_model_tolerance(const hssbem_model *model)
{
    return model != NULL ? model->settings.tolerance : 0;
}

double hssbem_model_unit(const hssbem_model *model)
{
    return model != NULL ? model->settings.metres_per_unit : 0;
}

double hssbem_model_density(const hssbem_model *model)
{
    return model != NULL ? model->settings.density : 0;
}

size_t hssbem_model_node_count(const hssbem_model *model)
{
    return model != NULL ? model->node_count : 0;
}

const double *hssbem_model_node_positions(const hssbem_model *model)
{
    return model != NULL ? (const double *)model->node_positions : NULL;
}

const double *hssbem_model_node_areas(const hssbem_model *model)
{
    return model != NULL ? model->node_areas : NULL;
}

size_t hssbem_model_anchor_count(const hssbem_model *model)
{
    return model != NULL ? model->anchor_count : 0;
}

const uint32_t *hssbem_model_anchors(const hssbem_model *model)
{
    return model != NULL ? model->anchors : NULL;
}

size_t hssbem_model_byte_count(const hssbem_model *model)
{
    return model != NULL ? model->memory.byte_count + model->mesh->memory.byte_count : 0;
}
