/* The calls that set something on a body as a whole, and read it back. */
#include "base/status.h"
#include "base/system/traps.h"
#include "body/body.h"
#include "body/joint.h"
#include "body/solve/pass.h"
#include "hssbem/motion.h"
#include "hssbem/vibration.h"
#include "model/hidden.h"
#include "model/vibration.h"

/* The lowest mode then swings a few times before it is still. Each of the two terms gives half of this ratio. */
static const double default_damping_ratio = 0.1;
/* At this, a stretch of 3% already makes a solid many times stiffer. */
static const double max_stiffening = 1000;

/* The other pieces of a body may stay linear. */
static bool has_turning_part(const hssbem_model *model)
{
    bool turns = false;
    for (size_t p = 0; model->settings.method == HSSBEM_METHOD_GALERKIN && p < model->part_count; p++) {
        turns |= part_has_finite_strain(&model->parts[p]);
    }
    return turns;
}

void hsb_default_settings(const hssbem_model *model, body_settings *settings)
{
    *settings = (body_settings){.young = model->settings.young,
                                .density = model->settings.density,
                                .placed = pose_identity(),
                                .has_large_rotation = has_turning_part(model)};
}

rayleigh_damping hsb_damping(const hssbem_model *model, const body_settings *settings)
{
    if (settings->has_damping || settings->relaxation.count > 0 || model->mode_count == 0) {
        return settings->damping;
    }
    const double lowest = angular_frequency(model, model->modes[0], settings->young);
    return (rayleigh_damping){default_damping_ratio * lowest, default_damping_ratio / lowest};
}

double hsb_body_young(const hssbem_body *body)
{
    return body->settings.young;
}

double hsb_body_stiffening(const hssbem_body *body)
{
    return body->settings.has_large_rotation ? body->settings.stiffening : 0;
}

double hsb_body_wave_speed(const hssbem_body *body)
{
    return body->settings.density > 0 ? sqrt(body_shear_modulus(body) / body->settings.density) : HUGE_VAL;
}

hssbem_status hssbem_body_set_young(hssbem_body *body, double young)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(body);
    HSB_TRY(hsb_check_young(young));
    body->settings.young = young;
    return body_changed(body);
}

hssbem_status hssbem_body_get_young(const hssbem_body *body, double *young)
{
    HSB_REQUIRE(body);
    HSB_REQUIRE(young);
    *young = body->settings.young;
    return HSSBEM_OK;
}

hssbem_status hssbem_body_set_budget(hssbem_body *body, double seconds, size_t iterations)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(body);
    if (!(seconds >= 0)) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the budget is %g seconds, and must be positive, or 0 for none",
                        seconds);
    }
    body->settings.budget_seconds = seconds;
    body->settings.budget_iterations = iterations;
    return HSSBEM_OK;
}

hssbem_status hssbem_body_get_budget(const hssbem_body *body, double *seconds, size_t *iterations)
{
    HSB_REQUIRE(body);
    if (seconds != NULL) {
        *seconds = body->settings.budget_seconds;
    }
    if (iterations != NULL) {
        *iterations = body->settings.budget_iterations;
    }
    return HSSBEM_OK;
}

hssbem_status hssbem_body_set_gravity(hssbem_body *body, const double change[3])
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(body);
    HSB_TRY(hsb_require_galerkin(body->model, "gravity"));
    HSB_TRY(hsb_check_load("gravity", 1, 3, change));
    if (body->settings.density == 0 && vec3_length(vec3_load(change)) > 0) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT,
                        "gravity needs a density: build the model with hssbem_builder_set_density");
    }
    body->settings.gravity = vec3_load(change);
    return body_changed(body);
}

hssbem_status hssbem_body_get_gravity(const hssbem_body *body, double change[3])
{
    HSB_REQUIRE(body);
    HSB_REQUIRE(change);
    vec3_store(body->settings.gravity, change);
    return HSSBEM_OK;
}

static hssbem_status find_pressure(const hssbem_body *body, size_t cavity, double **pressure)
{
    HSB_TRY(hsb_require_galerkin(body->model, "a cavity"));
    shell_place place;
    if (!hsb_find_shell(body->model, true, cavity, &place)) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT,
                        "the model has no cavity %zu: they are numbered as hssbem_builder_add_cavity added them",
                        cavity);
    }
    *pressure = &body->states[place.part].pressures[place.load_case - GRAVITY_CASE_COUNT];
    return HSSBEM_OK;
}

hssbem_status hssbem_body_set_cavity_pressure(hssbem_body *body, size_t cavity, double pressure)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(body);
    double *setting;
    HSB_TRY(find_pressure(body, cavity, &setting));
    HSB_TRY(hsb_check_load("pressure", 1, 1, &pressure));
    *setting = pressure;
    return body_changed(body);
}

hssbem_status hssbem_body_get_cavity_pressure(const hssbem_body *body, size_t cavity, double *pressure)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(body);
    HSB_REQUIRE(pressure);
    double *setting;
    HSB_TRY(find_pressure(body, cavity, &setting));
    *pressure = *setting;
    return HSSBEM_OK;
}

hssbem_status hssbem_body_set_free_motions_held(hssbem_body *body, int are_held)
{
    HSB_REQUIRE(body);
    HSB_TRY(hsb_require_galerkin(body->model, "holding free motions"));
    body->settings.holds_free_motions = are_held != 0;
    return body_changed(body);
}

hssbem_status hssbem_body_get_free_motions_held(const hssbem_body *body, int *are_held)
{
    HSB_REQUIRE(body);
    HSB_REQUIRE(are_held);
    *are_held = body->settings.holds_free_motions;
    return HSSBEM_OK;
}

hssbem_status hssbem_body_set_pose(hssbem_body *body, const double position[3], const double rotation_wxyz[4])
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(body);
    HSB_TRY(hsb_require_galerkin(body->model, "a pose"));
    pose *const placed = &body->settings.placed;
    const pose former = *placed;
    HSB_TRY(hsb_load_pose(position, rotation_wxyz, placed));
    body->settings.is_posed = vec3_length(placed->position) + vec3_length(placed->rotation.v) > 0;
    /* What has been cut off an organ no longer goes with its anchors. */
    const bool has_offcuts =
        body->model->mesh->twins != NULL && body->model->anchor_count > 0 && !body->solution.is_initial;
    for (size_t p = 0; p < body->model->part_count; p++) {
        const model_part *const part = &body->model->parts[p];
        const pose bases[2] = {pose_about(&former, part->centre), pose_about(placed, part->centre)};
        if (part_anchor_count(part) == 0 && has_offcuts) {
            hsb_support_rebase(&body->states[p].support, &bases[0], &bases[1]);
            body->galerkin[p].pass.base = bases[1];
        } else if (part_anchor_count(part) == 0) {
            hsb_support_rest(&body->states[p].support);
        }
    }
    return body_changed(body);
}

hssbem_status hssbem_body_get_pose(const hssbem_body *body, double position[3], double rotation_wxyz[4])
{
    HSB_REQUIRE(body);
    hsb_store_pose(&body->settings.placed, position, rotation_wxyz);
    return HSSBEM_OK;
}

static hssbem_status check_bone(const hssbem_model *model, size_t bone)
{
    HSB_TRY(hsb_require_galerkin(model, "a bone"));
    if (bone >= model->settings.bone_count) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "bone %zu is out of range: the model has %zu", bone,
                        hssbem_model_bone_count(model));
    }
    return HSSBEM_OK;
}

hssbem_status hssbem_body_set_bone(hssbem_body *body, size_t bone, const double position[3],
                                   const double rotation_wxyz[4])
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(body);
    HSB_TRY(check_bone(body->model, bone));
    HSB_TRY(hsb_load_pose(position, rotation_wxyz, &body->settings.bones[bone]));
    body->settings.bone_is_set[bone] = true;
    return body_changed(body);
}

hssbem_status hssbem_body_get_bone(const hssbem_body *body, size_t bone, double position[3], double rotation_wxyz[4])
{
    HSB_REQUIRE(body);
    HSB_TRY(check_bone(body->model, bone));
    const body_settings *const settings = &body->settings;
    hsb_store_pose(settings->bone_is_set[bone] ? &settings->bones[bone] : &settings->placed, position, rotation_wxyz);
    return HSSBEM_OK;
}

hssbem_status hssbem_body_set_large_rotation(hssbem_body *body, int is_on)
{
    HSB_REQUIRE(body);
    if (is_on && !has_turning_part(body->model)) {
        HSB_TRY(hsb_require_galerkin(body->model, "finite strain"));
        HSB_TRY(hsb_require_firm_anchors(body->model, 0, "finite strain"));
        return HSB_FAIL(HSSBEM_ERROR_UNSUPPORTED, "the model is of format 1, which lacks the cells of finite strain: "
                                                  "load and save it once with a library that can build models");
    }
    body->settings.has_large_rotation = is_on != 0;
    return body_changed(body);
}

hssbem_status hssbem_body_get_large_rotation(const hssbem_body *body, int *is_on)
{
    HSB_REQUIRE(body);
    HSB_REQUIRE(is_on);
    *is_on = body->settings.has_large_rotation;
    return HSSBEM_OK;
}

hssbem_status hssbem_body_set_stiffening(hssbem_body *body, double stiffening)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(body);
    HSB_TRY(hsb_require_galerkin(body->model, "stiffening"));
    if (!(stiffening >= 0 && stiffening <= max_stiffening)) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the stiffening is %g, and must be from 0 to %g", stiffening,
                        max_stiffening);
    }
    body->settings.stiffening = stiffening;
    return body_changed(body);
}

hssbem_status hssbem_body_get_stiffening(const hssbem_body *body, double *stiffening)
{
    HSB_REQUIRE(body);
    HSB_REQUIRE(stiffening);
    *stiffening = body->settings.stiffening;
    return HSSBEM_OK;
}

hssbem_status hssbem_body_set_damping(hssbem_body *body, double mass_factor, double stiffness_factor)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(body);
    HSB_TRY(hsb_require_galerkin(body->model, "vibration"));
    HSB_TRY(hsb_check_load("damping", 1, 2, (double[]){mass_factor, stiffness_factor}));
    if (mass_factor < 0 || stiffness_factor < 0) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the damping is %g and %g, and must not be negative", mass_factor,
                        stiffness_factor);
    }
    body->settings.damping = (rayleigh_damping){mass_factor, stiffness_factor};
    body->settings.has_damping = true;
    return HSSBEM_OK;
}

hssbem_status hssbem_body_get_damping(const hssbem_body *body, double *mass_factor, double *stiffness_factor)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(body);
    const rayleigh_damping damping = hsb_damping(body->model, &body->settings);
    if (mass_factor != NULL) {
        *mass_factor = damping.mass;
    }
    if (stiffness_factor != NULL) {
        *stiffness_factor = damping.stiffness;
    }
    return HSSBEM_OK;
}
