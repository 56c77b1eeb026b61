/* Gives a body its settings and its landmarks. */
#include "settings.h"

#include <stdlib.h>

#include "console.h"
#include "tissue.h"
#include "values.h"

#define ABSURD_GRAVITY 100.0 /* in m/s2: ten times the Earth's, and a tenth of that in cm/s2 */
enum { LANDMARK_WIDTH = 6 }; /* a place and a displacement */

static void set_gravity(const given_option *option, hssbem_body *body)
{
    const hssbem_model *const model = hssbem_body_model(body);
    double change[3];
    parse_numbers(option, 3, change);
    if (hssbem_model_density(model) == 0) {
        fail(EXIT_USAGE, "--gravity needs a model that was built with --density");
    }
    if (hssbem_model_unit(model) > 0 && length_of(vector_at(change, 0)) > ABSURD_GRAVITY) {
        warn("--gravity is in m/s2 whatever the mesh's unit, and the Earth's is 9.81");
    }
    vector_put(change, 0, scaled(one_metre(hssbem_model_unit(model)), vector_at(change, 0)));
    check_option(option, hssbem_body_set_gravity(body, change));
}

static void set_cavity_pressure(const given_option *option, hssbem_body *body)
{
    const hssbem_model *const model = hssbem_body_model(body);
    given_option rest = *option;
    const size_t cavity = parse_index(&rest, hssbem_model_cavity_count(model), "cavity");
    if (rest.value == NULL) {
        refuse_value(option);
    }
    const double pressure = parse_pressure(&rest) * one_pascal(hssbem_model_unit(model));
    check_option(option, hssbem_body_set_cavity_pressure(body, cavity, pressure));
}

static void set_bone(const given_option *option, hssbem_body *body)
{
    given_option rest = *option;
    const size_t bone = parse_index(&rest, hssbem_model_bone_count(hssbem_body_model(body)), "bone");
    if (rest.value == NULL) {
        refuse_value(option);
    }
    const pose placed = parse_pose(&rest);
    check_option(option, hssbem_body_set_bone(body, bone, placed.position, placed.rotation_wxyz));
}

/* Each of Rayleigh's two terms gives the lowest mode half of the ratio. */
static void set_damping(const given_option *option, hssbem_body *body)
{
    const double ratio = parse_number(option);
    if (ratio < 0) {
        refuse_value(option);
    }
    double hertz = 0;
    check_option(option, hssbem_model_get_frequencies(hssbem_body_model(body), 1, &hertz));
    check_option(option, hssbem_body_set_damping(body, ratio * 2 * M_PI * hertz, ratio / (2 * M_PI * hertz)));
}

pose apply_settings(const arguments *given, hssbem_body *body)
{
    const given_option *const gravity = find_option(given, "gravity");
    const given_option *const damping = find_option(given, "damping");
    const given_option *const placement = find_option(given, "pose");
    pose placed = {.rotation_wxyz = {1}};
    if (count_options(given, "linear") > 0 && count_options(given, "large-rotation") > 0) {
        fail(EXIT_USAGE, "--linear turns finite strain off, so it does not go with --large-rotation");
    }
    apply_tissue(given, body);
    if (gravity != NULL) {
        set_gravity(gravity, body);
    }
    if (damping != NULL) {
        set_damping(damping, body);
    }
    if (placement != NULL) {
        placed = parse_pose(placement);
        check_option(placement, hssbem_body_set_pose(body, placed.position, placed.rotation_wxyz));
    }
    for (const given_option *option = given->options; option < given->options + given->count; option++) {
        if (is_named(option, "cavity-pressure")) {
            set_cavity_pressure(option, body);
        } else if (is_named(option, "bone-pose")) {
            set_bone(option, body);
        } else if (is_named(option, "large-rotation")) {
            check_option(option, hssbem_body_set_large_rotation(body, 1));
        } else if (is_named(option, "linear")) {
            check_option(option, hssbem_body_set_large_rotation(body, 0));
        } else if (is_named(option, "hold-free-motions")) {
            check_option(option, hssbem_body_set_free_motions_held(body, 1));
        }
    }
    return placed;
}

landmark_pairs gather_landmarks(const arguments *given, const given_option *targets)
{
    const given_option *const file =
        targets != NULL ? require_option(given, "landmark-file") : find_option(given, "landmark-file");
    landmark_pairs listed =
        file != NULL ? read_landmarks(file->value, targets != NULL ? targets->value : NULL) : (landmark_pairs){0};
    const size_t count = listed.count + count_options(given, "landmark");
    landmark_pairs all = {0, ALLOCATE(3 * count, double), ALLOCATE(3 * count, double)};
    for (; all.count < listed.count; all.count++) {
        vector_put(all.points, all.count, vector_at(listed.points, all.count));
        vector_put(all.targets, all.count, vector_at(listed.targets, all.count));
    }
    free_landmarks(&listed);
    for (const given_option *option = given->options; option < given->options + given->count; option++) {
        if (is_named(option, "landmark")) {
            double typed[LANDMARK_WIDTH];
            parse_numbers(option, LANDMARK_WIDTH, typed);
            vector_put(all.points, all.count, vector_at(typed, 0));
            vector_put(all.targets, all.count++, plus(vector_at(typed, 0), 1, vector_at(typed, 1)));
        }
    }
    return all;
}

size_t apply_landmarks(const arguments *given, hssbem_body *body)
{
    const given_option *const stiffness = find_option(given, "landmark-stiffness");
    landmark_pairs pairs = gather_landmarks(given, find_option(given, "landmark-targets"));
    const size_t count = pairs.count;
    if (count == 0) {
        if (stiffness != NULL) {
            require_option(given, "landmark");
        }
        free_landmarks(&pairs);
        return 0;
    }
    double *const displacements = ALLOCATE(3 * count, double);
    double *const compliances = ALLOCATE(count, double);
    for (size_t i = 0; i < count; i++) {
        vector_put(displacements, i, plus(vector_at(pairs.targets, i), -1, vector_at(pairs.points, i)));
        compliances[i] = stiffness != NULL ? 1 / parse_positive(stiffness) : 0;
    }
    hssbem_landmarks *landmarks = NULL;
    check(hssbem_landmarks_create(hssbem_body_model(body), count, pairs.points, &landmarks));
    check(hssbem_body_reserve_landmarks(body, landmarks, 0));
    check(hssbem_body_add_landmarks(body, landmarks, count, NULL, compliances, displacements));
    hssbem_landmarks_destroy(landmarks);
    free(displacements);
    free(compliances);
    free_landmarks(&pairs);
    return count;
}
