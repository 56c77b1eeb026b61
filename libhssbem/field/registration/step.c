/* One step of Gauss and Newton. The body's answer to a change of load is taken as the linear one, turned with the
 * material. */
#include "field/registration/registration.h"
#include "hssbem/motion.h"

/* While the matches are far off, their gaps are about as uncertain as this share of the reach. */
static const double GAP_SPREAD = 0.25;
static const double MIN_TRUST = 0.02;
/* These weigh the balance of forces and of torques against the prior of one force. */
static const double FORCE_BALANCE = 10;
static const double TORQUE_BALANCE = 50;
/* These are shares of the size: the prior's deviation on a step of the pose, and the longest step of any point. */
static const double POSE_FREEDOM = 0.03;
static const double MAX_STEP = 0.05;

static mat3 rotation_at(const hssbem_body *body, uint32_t node)
{
    mat3 transposed = mat3_identity();
    hssbem_body_get_rotations(body, 1, &node, (double *)&transposed);
    return mat3_transposed(&transposed);
}

static vec3 present_centre(const hssbem_registration *registration)
{
    return pose_apply(&registration->placed, registration->centre);
}

/* Starts the equation that a place must move by a gap along a direction. The direction is divided by the noise. */
static double *start_equation(hssbem_registration *registration, vec3 place, vec3 direction, double gap)
{
    double *const row = hsb_regression_add(&registration->system);
    const vec3 arm = vec3_scale(1 / registration->size, vec3_sub(place, present_centre(registration)));
    vec3_store(direction, row);
    vec3_store(vec3_cross(arm, direction), row + 3);
    row[registration->system.count] = gap * vec3_length(direction);
    return row;
}

static void add_shape(const regression *system, const float *shapes, size_t point, vec3 direction, double *row)
{
    system->kernels->add_three(size_round_up(system->count, REGRESSION_STEP), system->stride,
                               shapes + 3 * point * system->stride, (double[3]){direction.x, direction.y, direction.z},
                               row);
}

/* The unknowns are the new forces and not their changes, so the right side gains what the present ones do. */
static void end_equation(const regression *system, const double *amounts, double *row)
{
    double sums[3] = {0, 0, 0};
    for (size_t j = RIGID_COUNT; j < system->count; j += 3) {
        for (size_t k = 0; k < 3; k++) {
            sums[k] += row[j + k] * amounts[j + k];
        }
    }
    row[system->count] += sums[0] + sums[1] + sums[2];
}

/* The body is NULL in a rigid step. */
static void add_cloud(hssbem_registration *registration, const hssbem_body *body, const double *amounts)
{
    const double spread = greater(registration->noise, GAP_SPREAD * registration->reach);
    for (size_t t = 0; t < registration->moved.triangle_count; t++) {
        const triangle_evidence *const sum = &registration->evidence[t];
        if (registration->match_count == 0 || sum->trust < MIN_TRUST) {
            continue;
        }
        const uint32_t *const corners = registration->moved.triangles[t].corners;
        const vec3 weights = vec3_scale(1 / sum->trust, sum->weights);
        const double variance = spread * spread / sum->trust + registration->facet * registration->facet;
        const vec3 direction = vec3_scale(1 / sqrt(variance), registration->normals[t]);
        const mat3 places = {{registration->positions[corners[0]], registration->positions[corners[1]],
                              registration->positions[corners[2]]}};
        double *const row =
            start_equation(registration, mat3_apply(&places, weights), direction, sum->gap / sum->trust);
        if (body != NULL) {
            const mat3 rotation = rotation_at(body, corners[0]);
            const vec3 unturned = mat3_apply_transposed(&rotation, direction);
            for (size_t k = 0; k < 3; k++) {
                add_shape(&registration->system, registration->shapes, registration->model->node_points[corners[k]],
                          vec3_scale(vec3_component(weights, k), unturned), row);
            }
            end_equation(&registration->system, amounts, row);
        }
    }
}

static void add_landmarks(hssbem_registration *registration, const hssbem_body *body, const double *amounts)
{
    const landmark_set *const set = &registration->landmarks;
    const mat3 axes = mat3_identity();
    for (size_t i = 0; i < 3 * set->count; i++) {
        const vec3 gap = vec3_sub(set->seen[i / 3], set->moved[i / 3]);
        const vec3 direction = vec3_scale(1 / set->noise, axes.columns[i % 3]);
        double *const row = start_equation(registration, set->moved[i / 3], direction, vec3_component(gap, i % 3));
        if (body != NULL) {
            const mat3 rotation = rotation_at(body, set->nodes[i / 3]);
            add_shape(&registration->system, set->shapes, i / 3, mat3_apply_transposed(&rotation, direction), row);
            end_equation(&registration->system, amounts, row);
        }
    }
}

/* Without anchors, the forces and the weight must balance. */
static void add_balance(hssbem_registration *registration, const hssbem_body *body)
{
    const mat3 axes = mat3_identity();
    const double typical = sqrt(registration->scale);
    for (size_t k = 0; k < RIGID_COUNT; k++) {
        double *const row = hsb_regression_add(&registration->system);
        if (k < 3) {
            const vec3 along = vec3_scale(FORCE_BALANCE / typical, axes.columns[k]);
            vec3_store(quaternion_rotate(quaternion_inverse(registration->placed.rotation), along),
                       row + weight_column(registration));
        }
        for (size_t p = 0; p < registration->patch_count; p++) {
            const uint32_t node = registration->patches[p].node;
            const vec3 arm = vec3_sub(registration->positions[node], present_centre(registration));
            const vec3 along = k < 3 ? vec3_scale(FORCE_BALANCE / typical, axes.columns[k])
                                     : vec3_scale(TORQUE_BALANCE / (typical * registration->size),
                                                  vec3_cross(axes.columns[k - 3], arm));
            const mat3 rotation = rotation_at(body, node);
            vec3_store(mat3_apply_transposed(&rotation, along), row + RIGID_COUNT + 3 * p);
        }
    }
}

/* A motion that the data leave open, such as the spin of a ball, is held where it is. */
static void set_rigid_precisions(const hssbem_registration *registration)
{
    const double freedom = (pose_is_fixed(registration) ? 1e-9 : POSE_FREEDOM) * registration->size;
    for (size_t k = 0; k < RIGID_COUNT; k++) {
        registration->precisions[k] = 1 / (freedom * freedom);
    }
}

static pose rigid_step(const hssbem_registration *registration, double share)
{
    const double *const means = registration->system.means;
    const vec3 centre = present_centre(registration);
    const quaternion turn = quaternion_of_turn(vec3_scale(share / registration->size, vec3_load(means + 3)));
    const pose step = {vec3_sub(vec3_add_scaled(centre, share, vec3_load(means)), quaternion_rotate(turn, centre)),
                       turn};
    return pose_is_fixed(registration) ? pose_identity() : step;
}

static void move_pose(hssbem_registration *registration, const pose *step)
{
    registration->placed = pose_compose(step, &registration->placed);
    registration->placed.rotation = quaternion_unit(registration->placed.rotation);
}

double hsb_step_rigidly(hssbem_registration *registration)
{
    hsb_regression_start(&registration->system, RIGID_COUNT);
    add_cloud(registration, NULL, NULL);
    add_landmarks(registration, NULL, NULL);
    set_rigid_precisions(registration);
    if (!hsb_regression_solve(&registration->system, registration->precisions)) {
        return 0;
    }
    const pose step = rigid_step(registration, 1);
    move_pose(registration, &step);
    for (size_t node = 0; node < registration->moved.vertex_count; node++) {
        registration->positions[node] = pose_apply(&step, registration->positions[node]);
    }
    for (size_t i = 0; i < registration->landmarks.count; i++) {
        registration->landmarks.moved[i] = pose_apply(&step, registration->landmarks.moved[i]);
    }
    return vec3_length(vec3_load(registration->system.means)) +
           vec3_length(vec3_load(registration->system.means + 3)) / 4;
}

/* Finds how far the change of the forces would move each point. Returns the longest move, with the rigid motion. */
static double predict_motions(const hssbem_registration *registration, const hssbem_body *body, const double *amounts)
{
    const regression *const system = &registration->system;
    const hssbem_model *const model = registration->model;
    const size_t width = size_round_up(system->count, REGRESSION_STEP);
    for (size_t j = 0; j < width; j++) {
        registration->changes[j] = j >= RIGID_COUNT && j < system->count ? (float)(system->means[j] - amounts[j]) : 0;
    }
    const screw rigid = {
        {system->means[0], system->means[1], system->means[2], system->means[3], system->means[4], system->means[5]}};
    const vec3 centre = present_centre(registration);
    double longest = 0;
    for (size_t point = 0; point < model->point_count; point++) {
        double change[3];
        for (size_t k = 0; k < 3; k++) {
            change[k] = (double)registration->arrays->dot(
                width, registration->shapes + (3 * point + k) * system->stride, registration->changes);
        }
        const mat3 rotation = rotation_at(body, model->point_nodes[point]);
        const vec3 arm =
            vec3_scale(1 / registration->size, vec3_sub(registration->positions[model->point_nodes[point]], centre));
        registration->vectors[point] = mat3_apply(&rotation, vec3_load(change));
        longest =
            greater(longest, vec3_length(vec3_add(registration->vectors[point], screw_displacement(&rigid, arm))));
    }
    return longest;
}

double hsb_step_elastically(hssbem_registration *registration, const hssbem_body *body)
{
    regression *const system = &registration->system;
    double *const amounts = registration->precisions + system->stride;
    const quaternion axes = registration->placed.rotation;
    for (size_t p = 0; p < registration->patch_count; p++) {
        const load_patch *const patch = &registration->patches[p];
        const mat3 rotation = rotation_at(body, patch->node);
        vec3_store(mat3_apply_transposed(&rotation, quaternion_rotate(axes, patch->force)),
                   amounts + RIGID_COUNT + 3 * p);
    }
    const size_t last = weight_column(registration);
    vec3_store(registration->weight, amounts + last);
    hsb_set_load_precisions(registration);
    hsb_regression_start(system, last + 3);
    add_cloud(registration, body, amounts);
    add_landmarks(registration, body, amounts);
    if (registration->model->anchor_count == 0) {
        add_balance(registration, body);
    }
    set_rigid_precisions(registration);
    if (!hsb_regression_solve(system, registration->precisions)) {
        return 0;
    }
    const double longest = predict_motions(registration, body, amounts);
    const double share = MAX_STEP * registration->size / greater(longest, MAX_STEP * registration->size);
    hsb_learn_priors(registration);
    registration->weight =
        vec3_add_scaled(registration->weight, share, vec3_sub(vec3_load(system->means + last), registration->weight));
    for (size_t p = 0; p < registration->patch_count; p++) {
        load_patch *const patch = &registration->patches[p];
        const mat3 rotation = rotation_at(body, patch->node);
        const vec3 found = mat3_apply(&rotation, vec3_load(system->means + RIGID_COUNT + 3 * p));
        patch->force = vec3_add_scaled(patch->force, share,
                                       vec3_sub(quaternion_rotate(quaternion_inverse(axes), found), patch->force));
    }
    const pose step = rigid_step(registration, share);
    move_pose(registration, &step);
    for (size_t point = 0; point < registration->model->point_count; point++) {
        vec3 *const position = &registration->positions[registration->model->point_nodes[point]];
        *position = pose_apply(&step, vec3_add_scaled(*position, share, registration->vectors[point]));
    }
    return share * longest;
}
