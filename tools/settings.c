/* Gives a body its settings and its landmarks. */
#include "settings.h"

#include <stdlib.h>

#include "console.h"
#include "table.h"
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

size_t apply_landmarks(const arguments *given, hssbem_body *body)
{
    const given_option *const file = find_option(given, "landmark-file");
    const given_option *const stiffness = find_option(given, "landmark-stiffness");
    table rows = file != NULL ? read_table(file->value, LANDMARK_TABLE, 0) : (table){0};
    const size_t count = rows.row_count + count_options(given, "landmark");
    if (count == 0) {
        if (stiffness != NULL) {
            require_option(given, "landmark");
        }
        return 0;
    }
    double *const places = ALLOCATE(3 * count, double);
    double *const targets = ALLOCATE(3 * count, double);
    double *const compliances = ALLOCATE(count, double);
    const given_option *option = given->options;
    for (size_t i = 0; i < count; i++) {
        double typed[LANDMARK_WIDTH];
        if (i >= rows.row_count) {
            while (!is_named(option, "landmark")) {
                option++;
            }
            parse_numbers(option++, LANDMARK_WIDTH, typed);
        }
        const double *const numbers = i < rows.row_count ? &rows.values[i * LANDMARK_WIDTH] : typed;
        vector_put(places, i, vector_at(numbers, 0));
        vector_put(targets, i, vector_at(numbers, 1));
        compliances[i] = stiffness != NULL ? 1 / parse_positive(stiffness) : 0;
    }
    hssbem_landmarks *landmarks = NULL;
    check(hssbem_landmarks_create(hssbem_body_model(body), count, places, &landmarks));
    check(hssbem_body_reserve_landmarks(body, landmarks, 0));
    check(hssbem_body_add_landmarks(body, landmarks, count, NULL, compliances, targets));
    hssbem_landmarks_destroy(landmarks);
    free(places);
    free(targets);
    free(compliances);
    free_table(&rows);
    return count;
}
