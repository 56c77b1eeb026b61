/* A fit: a rigid alignment the first time, and then elastic steps, each of which solves the body. */
#include "base/pose_fit.h"
#include "base/status.h"
#include "base/system/traps.h"
#include "field/registration/registration.h"
#include "hssbem/motion.h"

enum { MAX_RIGID_STEPS = 40, MAX_ELASTIC_STEPS = 20 };

/* A match is trusted out to this many median distances. A first fit starts from twice that, and narrows it. */
static const double REACH_IN_MEDIANS = 3;
static const double NARROWING = 0.9;
/* A later fit ends when its misfit is within this factor of the first fit's, or with a step so short that its
 * linearisation holds. */
static const double AS_GOOD = 1.25;
/* These are shares of the size. */
static const double RIGID_STEP_AT_REST = 1e-4;
static const double LINEAR_STEP = 0.01;
/* Springs draw the whole surface towards where a step expects it, so that an unbalanced load cannot spin the body.
 * Their stiffness is in units of the body's own, and what they bear is then added to the patches' forces. */
static const double GUIDE_STIFFNESS = 4;

static void place_at_rest(hssbem_registration *registration, const pose *placed)
{
    registration->placed = *placed;
    for (size_t node = 0; node < registration->model->node_count; node++) {
        registration->positions[node] = pose_apply(placed, registration->model->node_positions[node]);
    }
    for (size_t i = 0; i < registration->landmarks.count; i++) {
        registration->landmarks.moved[i] = pose_apply(placed, registration->landmarks.rest[i]);
    }
}

/* Returns the median distance of the cloud. */
static double match(hssbem_registration *registration, double least_reach)
{
    const double median = hsb_match_cloud(registration);
    hsb_weigh_matches(registration,
                      greater(least_reach, REACH_IN_MEDIANS * greater(median, 0.25 * cloud_scatter(registration))));
    return median;
}

/* Returns the median distance at the end. */
static double align(hssbem_registration *registration, const pose *start)
{
    place_at_rest(registration, start);
    double median = match(registration, 0);
    for (int step = 0; step < MAX_RIGID_STEPS; step++) {
        const double motion = hsb_step_rigidly(registration);
        median = match(registration, 0);
        if (motion < RIGID_STEP_AT_REST * registration->size) {
            break;
        }
    }
    return median;
}

static double distance_between_poses(const hssbem_registration *registration, const pose *a, const pose *b)
{
    return vec3_distance(pose_apply(a, registration->centre), pose_apply(b, registration->centre)) /
               registration->size +
           vec3_length(hsb_turn_between(a->rotation, b->rotation)) / 4;
}

/* RAS is LPS turned half way about z. A cloud is in the other space if it then starts nearer and fits better. */
static hssbem_status align_cloud(hssbem_registration *registration, const pose *start)
{
    const pose half_turn = {.rotation = {0, {0, 0, 1}}};
    const pose turned = pose_compose(&half_turn, start);
    const double turned_median = align(registration, &turned);
    const double turned_way = distance_between_poses(registration, &turned, &registration->placed);
    const double median = align(registration, start);
    const double way = distance_between_poses(registration, start, &registration->placed);
    if (turned_way < way && turned_median < 1.1 * median && (turned_way < way / 3 || turned_median < median / 1.5)) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT,
                        "the cloud fits far better with the signs of x and y changed, so it is in RAS and the mesh in "
                        "LPS, or the other way round: convert it, or say which space it is in");
    }
    return HSSBEM_OK;
}

static pose landmark_pose(const landmark_set *set, const pose *start)
{
    pose_fit fit = {0};
    for (size_t i = 0; i < set->count; i++) {
        pose_fit_add(&fit, pose_apply(start, set->rest[i]), set->seen[i]);
    }
    const pose correction = hsb_fitted_pose(&fit);
    return pose_compose(&correction, start);
}

static hssbem_status start_fit(hssbem_registration *registration, const pose *start)
{
    HSB_TRY(hsb_check_cloud_size(registration));
    if (registration->landmarks.count > 0 && !pose_is_fixed(registration)) {
        const pose guess = landmark_pose(&registration->landmarks, start);
        align(registration, &guess);
    } else {
        HSB_TRY(align_cloud(registration, start));
    }
    for (size_t p = 0; p < registration->patch_count; p++) {
        registration->patches[p].force = (vec3){0, 0, 0};
    }
    registration->weight = (vec3){0, 0, 0};
    hsb_start_priors(registration);
    hsb_judge_fit(registration, NULL, NULL);
    registration->figures.rigid_distance = registration->figures.mean_distance;
    return HSSBEM_OK;
}

static hssbem_status load_body(const hssbem_registration *registration, hssbem_body *body)
{
    const hssbem_model *const model = registration->model;
    double position[3];
    double rotation[4];
    double young = 0;
    hsb_store_pose(&registration->placed, position, rotation);
    HSB_TRY(hssbem_body_get_young(body, &young));
    HSB_TRY(hssbem_body_set_pose(body, position, rotation));
    for (size_t point = 0; point < model->point_count; point++) {
        const vec3 force = quaternion_rotate(registration->placed.rotation,
                                             registration->patches[registration->patch_of[point]].force);
        registration->vectors[point] = vec3_scale(young * registration->size * registration->shares[point], force);
    }
    hssbem_body_clear(body);
    HSB_TRY(hsb_add_weight(registration, registration->weight, body));
    for (size_t point = 0; point < model->point_count; point++) {
        const uint32_t node = model->point_nodes[point];
        const load_patch *const patch = &registration->patches[registration->patch_of[point]];
        const double k = GUIDE_STIFFNESS * young / registration->size * patch->area * registration->shares[point];
        double target[3];
        vec3_store(vec3_sub(registration->positions[node], model->node_positions[node]), target);
        HSB_TRY(hssbem_body_add_springs(body, 1, &node, (double[9]){k, 0, 0, 0, k, 0, 0, 0, k}, target));
    }
    HSB_TRY(
        hssbem_body_add_forces(body, model->point_count, model->point_nodes, (const double *)registration->vectors));
    for (size_t point = 0; point < model->point_count; point++) {
        registration->vectors[point] = registration->positions[model->point_nodes[point]];
    }
    return HSSBEM_OK;
}

static hssbem_status solve_body(hssbem_registration *registration, hssbem_body *body)
{
    const hssbem_model *const model = registration->model;
    const landmark_set *const set = &registration->landmarks;
    HSB_TRY(load_body(registration, body));
    HSB_TRY(hssbem_body_solve(body));
    HSB_TRY(hssbem_body_get_displacements(body, model->node_count, (double *)registration->positions));
    for (size_t node = 0; node < model->node_count; node++) {
        registration->positions[node] = vec3_add(registration->positions[node], model->node_positions[node]);
    }
    for (size_t point = 0; point < model->point_count; point++) {
        load_patch *const patch = &registration->patches[registration->patch_of[point]];
        const vec3 stretch = vec3_sub(registration->vectors[point], registration->positions[model->point_nodes[point]]);
        patch->force = vec3_add_scaled(patch->force,
                                       GUIDE_STIFFNESS * patch->area * registration->shares[point] / registration->area,
                                       quaternion_rotate(quaternion_inverse(registration->placed.rotation), stretch));
    }
    HSB_TRY(set->count > 0 ? hssbem_probe_get_displacements(set->probe, body, set->count, (double *)set->moved)
                           : HSSBEM_OK);
    for (size_t i = 0; i < set->count; i++) {
        set->moved[i] = vec3_add(set->moved[i], set->rest[i]);
    }
    return HSSBEM_OK;
}

static hssbem_status bend(hssbem_registration *registration, hssbem_body *body)
{
    double least_reach = registration->has_answer ? 0 : 2 * registration->reach;
    HSB_TRY(solve_body(registration, body));
    match(registration, least_reach);
    for (int step = 0; step < MAX_ELASTIC_STEPS; step++) {
        const double motion = hsb_step_elastically(registration, body);
        HSB_TRY(solve_body(registration, body));
        least_reach *= NARROWING;
        const double misfit = hypot(match(registration, least_reach), hsb_landmark_error(&registration->landmarks));
        if (!registration->has_answer) {
            registration->first_misfit = misfit;
        } else if (misfit < AS_GOOD * registration->first_misfit || motion < LINEAR_STEP * registration->size) {
            break;
        }
    }
    return HSSBEM_OK;
}

hssbem_status hssbem_registration_fit(hssbem_registration *registration, hssbem_body *body)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(registration);
    HSB_TRY(hsb_check_same_model(registration->model, body, "a registration"));
    if (registration->match_count + registration->landmarks.count == 0) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "there is nothing to fit: set a cloud, a surface or landmarks first");
    }
    double position[3];
    double rotation[4];
    pose start;
    HSB_TRY(hssbem_body_get_pose(body, position, rotation));
    HSB_TRY(hsb_load_pose(position, rotation, &start));
    const bool is_first = !registration->has_answer;
    HSB_TRY(is_first ? start_fit(registration, &start) : HSSBEM_OK);
    registration->placed = pose_is_fixed(registration) ? start : registration->placed;
    HSB_TRY(bend(registration, body));
    registration->has_answer = true;
    hsb_judge_fit(registration, body, is_first ? &start : NULL);
    return HSSBEM_OK;
}
