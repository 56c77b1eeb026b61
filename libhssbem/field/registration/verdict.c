/* How well a fit went, and whether its data can be believed. */
#include <stdio.h>
#include <string.h>

#include "base/status.h"
#include "field/registration/registration.h"

/* A cloud's radius over the organ's is about 0.3 when a twentieth of the surface is seen, and 1 when all is. A tenth of
 * that is a cloud in centimetres, and ten times it an organ in them. */
static const double MIN_RADIUS = 0.11;
static const double MAX_RADIUS = 3;
/* An inlier lies within this many times the scatter. */
static const double INLIER_REACH = 3;
static const double MIN_INLIER_SHARE = 0.7;
static const double MIN_SEEN_SHARE = 0.08;
static const double MAX_TURN_DEGREES = 45;

/* Returns the median distance of the cloud from its median, which outliers leave alone. */
static double cloud_radius(const hssbem_registration *registration)
{
    const size_t count = registration->match_count;
    double middle[3];
    for (size_t axis = 0; axis < 3; axis++) {
        for (size_t i = 0; i < count; i++) {
            registration->distances[i] = vec3_component(registration->matches[i].point, axis);
        }
        middle[axis] = hsb_median(count, registration->distances);
    }
    for (size_t i = 0; i < count; i++) {
        registration->distances[i] = vec3_distance(registration->matches[i].point, vec3_load(middle));
    }
    return hsb_median(count, registration->distances);
}

static hssbem_status check_landmark_size(const landmark_set *set)
{
    double spans[2] = {0, 0};
    for (size_t i = 1; i < set->count; i++) {
        spans[0] += vec3_distance(set->rest[i], set->rest[0]);
        spans[1] += vec3_distance(set->seen[i], set->seen[0]);
    }
    const double slack = INLIER_REACH * set->noise * (double)set->count;
    if (spans[1] > MAX_RADIUS * spans[0] + slack || spans[0] > MAX_RADIUS * (spans[1] + slack)) {
        return HSB_FAIL(
            HSSBEM_ERROR_ARGUMENT,
            "the landmarks were seen %.2g times as far apart as they are in the mesh: give both the same unit",
            spans[1] / greater(spans[0], slack));
    }
    return HSSBEM_OK;
}

hssbem_status hsb_check_cloud_size(hssbem_registration *registration)
{
    const hssbem_model *const model = registration->model;
    double square = 0;
    for (size_t node = 0; node < model->node_count; node++) {
        square += model->node_areas[node] * vec3_squared_distance(model->node_positions[node], registration->centre);
    }
    const double ratio = cloud_radius(registration) / sqrt(square / registration->area);
    if (registration->match_count > 0 &&
        (ratio > MAX_RADIUS || (ratio < MIN_RADIUS && registration->landmarks.count < 3))) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT,
                        "the cloud is %.2g times as wide as the organ, so it is in another unit or %s", ratio,
                        ratio > 1 ? "shows much else: scale it or crop it"
                                  : "too small to place: scale it, or add three landmarks");
    }
    return check_landmark_size(&registration->landmarks);
}

double hsb_landmark_error(const landmark_set *set)
{
    double square = 0;
    for (size_t i = 0; i < set->count; i++) {
        square += vec3_squared_distance(set->moved[i], set->seen[i]) / (double)set->count;
    }
    return sqrt(square);
}

static void measure(hssbem_registration *registration)
{
    fit_figures *const figures = &registration->figures;
    *figures = (fit_figures){.rigid_distance = figures->rigid_distance};
    for (const cloud_match *match = registration->matches; match < registration->matches + registration->match_count;
         match++) {
        const double share = 1 / (double)registration->match_count;
        figures->mean_distance += match->foot.triangle != HSB_NONE ? share * match->foot.distance : 0;
        figures->inlier_share += match->foot.distance < INLIER_REACH * cloud_scatter(registration) ? share : 0;
    }
    for (size_t p = 0; p < registration->patch_count; p++) {
        figures->seen_share += registration->patches[p].seen_area / registration->area;
    }
    figures->landmark_error = hsb_landmark_error(&registration->landmarks);
}

static void warn_if(bool holds, hssbem_registration *registration, const char *before, double figure, const char *after)
{
    const size_t length = strlen(registration->warnings);
    if (holds) {
        snprintf(registration->warnings + length, WARNINGS_SIZE - length, "%s%.3g%s\n", before, figure, after);
    }
}

void hsb_judge_fit(hssbem_registration *registration, const hssbem_body *body, const pose *start)
{
    measure(registration);
    const fit_figures *const figures = &registration->figures;
    const bool has_cloud = registration->match_count > 0;
    const bool has_landmarks = registration->landmarks.count > 0;
    registration->warnings[0] = '\0';
    warn_if(has_cloud && figures->inlier_share < MIN_INLIER_SHARE, registration, "Only ",
            round(100 * figures->inlier_share),
            "% of the cloud lies on the surface. Check its noise, its unit and its space, and that it starts near its "
            "place.");
    warn_if(has_cloud && !has_landmarks && figures->seen_share < MIN_SEEN_SHARE, registration, "The cloud covers only ",
            round(100 * figures->seen_share),
            "% of the surface, which says little of the rest. Add points or landmarks.");
    warn_if(has_landmarks && figures->landmark_error > INLIER_REACH * registration->landmarks.noise, registration,
            "The landmarks are left ", figures->landmark_error,
            " from their places. Check their order and their noise.");
    if (start != NULL && registration->landmarks.count < 3) {
        const double degrees =
            vec3_length(hsb_turn_between(start->rotation, registration->placed.rotation)) * 180 / HSB_PI;
        warn_if(degrees > MAX_TURN_DEGREES, registration, "The organ was turned by ", round(degrees),
                " degrees, and may be fitted to the wrong side. Start it nearer, or add three landmarks.");
    }
    if (body != NULL && !hssbem_body_has_converged(body)) {
        double error = 0;
        hssbem_body_get_convergence(body, NULL, &error);
        warn_if(true, registration, "The last solve did not converge: its error is about ", error, ".");
    }
}
