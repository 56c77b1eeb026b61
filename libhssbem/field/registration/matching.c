/* Matching each point of the cloud to the closest place on the side of the surface that is seen. */
#include <string.h>

#include "field/registration/registration.h"

/* This many points of the cloud tell which way it faces. */
enum { SIGHT_SAMPLES = 128 };
/* The mean normal is at least this long if the cloud is on one side: that is its length over half a sphere. */
static const double ONE_SIDED = 0.5;
/* This cosine lets the near side of such a cloud reach a little past its horizon. */
static const double HORIZON = -0.07;

/* Hoare's selection. */
double hsb_median(size_t count, double *numbers)
{
    const ptrdiff_t middle = (ptrdiff_t)count / 2;
    for (ptrdiff_t low = 0, high = (ptrdiff_t)count - 1; low < high;) {
        const double pivot = numbers[middle];
        ptrdiff_t i = low;
        ptrdiff_t j = high;
        while (i <= j) {
            for (; numbers[i] < pivot; i++) {
            }
            for (; numbers[j] > pivot; j--) {
            }
            if (i <= j) {
                const double swapped = numbers[i];
                numbers[i++] = numbers[j];
                numbers[j--] = swapped;
            }
        }
        low = j < middle ? i : low;
        high = middle < i ? j : high;
    }
    return count > 0 ? numbers[middle] : 0;
}

/* A lobe that has moved by half its thickness is nearer to its own back, which no camera sees. */
static bool may_be_seen(const void *context, uint32_t t)
{
    const hssbem_registration *const registration = context;
    return vec3_dot(registration->normals[t], registration->sight) > registration->horizon;
}

/* The samples may match any side, or else a wrong guess would confirm itself. The horizon falls as the cloud goes
 * round the organ, and rules out nothing once the mean normal is half as long as that of one side. */
static void find_sight(hssbem_registration *registration)
{
    const size_t count = size_min(SIGHT_SAMPLES, registration->match_count);
    vec3 sum = {0, 0, 0};
    for (size_t i = 0; i < count; i++) {
        const vec3 point = registration->matches[i * registration->match_count / count].point;
        const uint32_t t = hsb_closest_point(&registration->moved, &registration->tree, point, HUGE_VAL).triangle;
        sum = t != HSB_NONE ? vec3_add(sum, registration->normals[t]) : sum;
    }
    registration->sight = vec3_unit(sum);
    registration->horizon = HORIZON - 2 * greater(0, 1 - vec3_length(sum) / (ONE_SIDED * (double)count));
}

static surface_point find_foot(const hssbem_registration *registration, const cloud_match *match)
{
    surface_point near = surface_nowhere();
    if (match->foot.triangle != HSB_NONE && may_be_seen(registration, match->foot.triangle)) {
        hsb_try_closest(&registration->moved, match->foot.triangle, match->point, HUGE_VAL, &near);
    }
    const surface_point nearer = hsb_closest_point_among(&registration->moved, &registration->tree, match->point,
                                                         near.distance, may_be_seen, registration);
    return nearer.triangle != HSB_NONE ? nearer : near;
}

double hsb_match_cloud(hssbem_registration *registration)
{
    if (registration->match_count == 0) {
        return 0;
    }
    hsb_surface_tree_refit(&registration->moved, &registration->tree);
    for (size_t t = 0; t < registration->moved.triangle_count; t++) {
        registration->normals[t] = vec3_unit(surface_area_normal(&registration->moved, t));
    }
    find_sight(registration);
    for (size_t i = 0; i < registration->match_count; i++) {
        cloud_match *const match = &registration->matches[i];
        match->foot = find_foot(registration, match);
        registration->distances[i] = match->foot.distance;
    }
    return hsb_median(registration->match_count, registration->distances);
}

/* This is close to Welsch's weight, exp(-x^2), but never falls to 0. */
static double robust_weight(double x)
{
    const double base = 1 + x * x / 8;
    const double fourth = (base * base) * (base * base);
    return 1 / (fourth * fourth);
}

void hsb_weigh_matches(hssbem_registration *registration, double reach)
{
    memset(registration->evidence, 0, registration->moved.triangle_count * sizeof *registration->evidence);
    for (cloud_match *match = registration->matches; match < registration->matches + registration->match_count;
         match++) {
        const uint32_t t = match->foot.triangle;
        match->trust = t != HSB_NONE ? robust_weight(match->foot.distance / reach) : 0;
        if (match->trust > 0) {
            triangle_evidence *const sum = &registration->evidence[t];
            sum->trust += match->trust;
            sum->weights = vec3_add_scaled(sum->weights, match->trust, vec3_load(match->foot.weights));
            sum->gap += match->trust * vec3_dot(registration->normals[t], vec3_sub(match->point, match->foot.position));
        }
    }
    registration->reach = reach;

    /* A point counts as seen if a triangle at it has a trusted match, which bridges the gaps in a sparse cloud. */
    const hssbem_model *const model = registration->model;
    bool *const is_seen = memset(registration->vectors, 0, model->point_count * sizeof(bool));
    for (size_t patch = 0; patch < registration->patch_count; patch++) {
        registration->patches[patch].seen_area = 0;
    }
    for (size_t t = 0; t < registration->moved.triangle_count; t++) {
        for (size_t k = 0; k < 3 && registration->evidence[t].trust > 0.5; k++) {
            const uint32_t point = model->node_points[registration->moved.triangles[t].corners[k]];
            load_patch *const patch = &registration->patches[registration->patch_of[point]];
            patch->seen_area += is_seen[point] ? 0 : patch->area * registration->shares[point];
            is_seen[point] = true;
        }
    }
}
