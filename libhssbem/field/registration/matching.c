/* Matching each point of the cloud to the closest place on the side of the surface that is seen. */
#include <string.h>

#include "field/registration/registration.h"

/* A triangle whose normal leans farther than this against the mean normal of the cloud is on the far side. */
static const double FAR_SIDE = -0.05;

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

/* A lobe that has moved by half its thickness is nearer to its own back, which no camera sees. The mean normal is short
 * where the cloud goes round the organ, and then rules out nothing. */
static bool may_be_seen(const void *context, uint32_t t)
{
    const hssbem_registration *const registration = context;
    return vec3_dot(registration->normals[t], registration->sight) > FAR_SIDE;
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
    vec3 normals = {0, 0, 0};
    double total = 0;
    for (cloud_match *match = registration->matches; match < registration->matches + registration->match_count;
         match++) {
        const uint32_t t = match->foot.triangle;
        match->trust = t != HSB_NONE ? robust_weight(match->foot.distance / reach) : 0;
        if (match->trust > 0) {
            triangle_evidence *const sum = &registration->evidence[t];
            sum->trust += match->trust;
            sum->weights = vec3_add_scaled(sum->weights, match->trust, vec3_load(match->foot.weights));
            sum->gap += match->trust * vec3_dot(registration->normals[t], vec3_sub(match->point, match->foot.position));
            normals = vec3_add_scaled(normals, match->trust, registration->normals[t]);
            total += match->trust;
        }
    }
    registration->sight = vec3_scale(total > 0 ? 1 / total : 0, normals);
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
