/* The calls that set something on a body as a whole. */
#include "base/status.h"
#include "body/body.h"
#include "hssbem/motion.h"
#include "hssbem/vibration.h"
#include "model/hidden.h"
#include "model/vibration.h"

/* Of the lowest mode, which then swings a few times before it is still. Each of the two terms gives half of it. */
static const double default_damping_ratio = 0.1;

void hsb_default_settings(const hssbem_model *model, body_settings *settings)
{
    *settings =
        (body_settings){.young = model->settings.young, .density = model->settings.density, .placed = pose_identity()};
    if (model->mode_count > 0) {
        const double lowest = angular_frequency(model, model->modes[0], settings->young);
        settings->mass_damping = default_damping_ratio * lowest;
        settings->stiffness_damping = default_damping_ratio / lowest;
    }
}

static hssbem_status changed(hssbem_body *body)
{
    body->is_solved = false;
    return HSSBEM_OK;
}

hssbem_status hssbem_body_set_young(hssbem_body *body, double young)
{
    HSB_REQUIRE(body);
    HSB_TRY(hsb_check_young(young));
    body->settings.young = young;
    return changed(body);
}

hssbem_status hssbem_body_set_budget(hssbem_body *body, double seconds, size_t iterations)
{
    HSB_REQUIRE(body);
    if (!(seconds >= 0)) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the budget is %g seconds, and must be positive, or 0 for none",
                        seconds);
    }
    body->seconds = seconds;
    body->iterations = iterations;
    return HSSBEM_OK;
}

hssbem_status hssbem_body_set_gravity(hssbem_body *body, const double change[3])
{
    HSB_REQUIRE(body);
    HSB_TRY(hsb_body_require_rows(body, "gravity"));
    HSB_TRY(hsb_check_load("gravity", 1, 3, change));
    if (body->settings.density == 0 && vec3_length(vec3_load(change)) > 0) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT,
                        "gravity needs a density: build the model with hssbem_builder_set_density");
    }
    body->settings.gravity = vec3_load(change);
    return changed(body);
}

hssbem_status hssbem_body_set_cavity_pressure(hssbem_body *body, size_t cavity, double pressure)
{
    HSB_REQUIRE(body);
    HSB_TRY(hsb_body_require_rows(body, "a cavity"));
    HSB_TRY(hsb_check_load("pressure", 1, 1, &pressure));
    shell_place place;
    if (!hsb_find_shell(body->model, true, cavity, &place)) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT,
                        "the model has no cavity %zu: they are numbered as hssbem_builder_add_cavity added them",
                        cavity);
    }
    const galerkin_solver *const s = body->solvers[place.part];
    s->pressures[place.load_case - GRAVITY_CASE_COUNT] = pressure;
    return changed(body);
}

hssbem_status hssbem_body_set_free_motions_held(hssbem_body *body, int are_held)
{
    HSB_REQUIRE(body);
    HSB_TRY(hsb_body_require_rows(body, "holding free motions"));
    body->settings.holds_free_motions = are_held != 0;
    return changed(body);
}

hssbem_status hssbem_body_set_pose(hssbem_body *body, const double position[3], const double rotation_wxyz[4])
{
    HSB_REQUIRE(body);
    HSB_TRY(hsb_body_require_rows(body, "a pose"));
    pose *const placed = &body->settings.placed;
    HSB_TRY(hsb_load_pose(position, rotation_wxyz, placed));
    body->settings.is_posed = vec3_length(placed->position) + vec3_length(placed->rotation.v) > 0;
    for (size_t p = 0; p < body->model->part_count; p++) {
        if (body->model->parts[p].free_count == body->model->parts[p].point_count) {
            hsb_support_rest(&body->conditions[p].support);
        }
    }
    return changed(body);
}

hssbem_status hssbem_body_set_bone(hssbem_body *body, size_t bone, const double position[3],
                                   const double rotation_wxyz[4])
{
    HSB_REQUIRE(body);
    HSB_TRY(hsb_body_require_rows(body, "a bone"));
    if (bone >= body->model->settings.bone_count) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "bone %zu is out of range: the model has %zu", bone,
                        hssbem_model_bone_count(body->model));
    }
    HSB_TRY(hsb_load_pose(position, rotation_wxyz, &body->settings.bones[bone]));
    body->settings.bone_is_set[bone] = true;
    return changed(body);
}

hssbem_status hssbem_body_set_large_rotation(hssbem_body *body, int is_on)
{
    HSB_REQUIRE(body);
    HSB_TRY(hsb_body_require_rows(body, "large rotation"));
    for (size_t p = 0; is_on && p < body->model->part_count; p++) {
        HSB_TRY(hsb_require_firm_anchors(body->model, p, "large rotation"));
    }
    body->settings.rotates = is_on != 0;
    return changed(body);
}

hssbem_status hssbem_body_set_damping(hssbem_body *body, double mass_factor, double stiffness_factor)
{
    HSB_REQUIRE(body);
    HSB_TRY(hsb_body_require_rows(body, "vibration"));
    HSB_TRY(hsb_check_load("damping", 1, 2, (double[]){mass_factor, stiffness_factor}));
    if (mass_factor < 0 || stiffness_factor < 0) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the damping is %g and %g, and must not be negative", mass_factor,
                        stiffness_factor);
    }
    body->settings.mass_damping = mass_factor;
    body->settings.stiffness_damping = stiffness_factor;
    return HSSBEM_OK;
}
