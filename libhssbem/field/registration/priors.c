/* Sparse Bayesian learning of the loads (Tipping, 2001). Each force has a Student prior, whose heavy tails let a few
 * patches bear most of the load. The constants were chosen on other seeds than those of the benchmark. */
#include "field/registration/registration.h"

/* These are the degrees of freedom of the priors. */
static const double FORCE_TAILS = 0.15;
static const double WEIGHT_TAILS = 0.3;
/* These variances are in units of that of a hidden patch. A tool is seldom where the camera sees tissue. */
static const double SEEN_VARIANCE = 0.15;
static const double WEIGHT_VARIANCE = 50;
/* A patch counts as seen whole once this share of it is. */
static const double SEEN_WHOLE = 0.77;
/* These are the deviations of a typical force, as shares of the size. The first keeps the body stiff while the matches
 * are poor. It then rises to the least, or else a strain that the softest shapes lack would never be found. */
static const double FIRST_DEVIATION = 2e-5;
static const double MIN_DEVIATION = 2e-4;
static const double MAX_DEVIATION = 3e-3;
/* Closest points understate the true gaps, so the scale is made to grow a little faster than the rule says. */
static const double GROWTH_BIAS = 1.1;
static const double MIN_GROWTH = 0.25;
static const double MAX_GROWTH = 3;

/* What the regression found of one force. */
typedef struct posterior {
    double square;
    double precision;  /* That of its prior. */
    double determined; /* How many of its three components the data fix. */
} posterior;

static posterior posterior_at(const hssbem_registration *registration, size_t column)
{
    const vec3 mean = vec3_load(registration->system.means + column);
    const double *const variances = registration->system.variances + column;
    const double precision = registration->precisions[column];
    return (posterior){vec3_dot(mean, mean), precision,
                       greater(3 - (variances[0] + variances[1] + variances[2]) * precision, 0)};
}

static double student_variance(posterior found, double typical, double tails)
{
    return (found.square + tails * typical) / (found.determined + tails);
}

static double typical_variance(const hssbem_registration *registration, const load_patch *patch)
{
    const double seen = patch->area > 0 ? lesser(1, patch->seen_area / (SEEN_WHOLE * patch->area)) : 0;
    return registration->scale * pow(SEEN_VARIANCE, seen);
}

void hsb_start_priors(hssbem_registration *registration)
{
    for (size_t p = 0; p < registration->patch_count; p++) {
        registration->patches[p].variance = 1;
    }
    registration->scale = pow(FIRST_DEVIATION * registration->size, 2);
    registration->weight_variance = WEIGHT_VARIANCE * registration->scale;
}

void hsb_set_load_precisions(const hssbem_registration *registration)
{
    for (size_t p = 0; p <= registration->patch_count; p++) {
        const load_patch *const patch = &registration->patches[p];
        const double variance = p < registration->patch_count ? patch->variance * typical_variance(registration, patch)
                                                              : registration->weight_variance;
        vec3_store((vec3){1 / variance, 1 / variance, 1 / variance}, registration->precisions + RIGID_COUNT + 3 * p);
    }
}

/* The common scale follows MacKay's rule: the sum of the squares over the count of the components determined. */
void hsb_learn_priors(hssbem_registration *registration)
{
    double squares = 0;
    double determined = 0;
    for (size_t p = 0; p < registration->patch_count; p++) {
        load_patch *const patch = &registration->patches[p];
        const posterior found = posterior_at(registration, RIGID_COUNT + 3 * p);
        const double typical = typical_variance(registration, patch);
        squares += found.square * found.precision;
        determined += found.determined;
        patch->variance = student_variance(found, typical, FORCE_TAILS) / typical;
    }
    const double growth = clamp(GROWTH_BIAS * squares / greater(determined, 1e-9), MIN_GROWTH, MAX_GROWTH);
    const double least = lesser(MAX_GROWTH * registration->scale, pow(MIN_DEVIATION * registration->size, 2));
    registration->scale = clamp(growth * registration->scale, least, pow(MAX_DEVIATION * registration->size, 2));
    registration->weight_variance = student_variance(posterior_at(registration, weight_column(registration)),
                                                     WEIGHT_VARIANCE * registration->scale, WEIGHT_TAILS);
}
