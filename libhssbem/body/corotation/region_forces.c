/* What forces do to the turning of regions. A chain under tension resists turning, and one under pressure helps it.
 * Newton's method needs that stiffness only roughly, so the strain's share of it is left out. */
#include <string.h>

#include "base/small_eigen.h"
#include "body/corotation/regions.h"

/* Under pressure, no mode is taken to be softer than this share of its own stiffness. */
static const double min_stiffness_share = 0.2;

void hsb_regions_clear_forces(const corotated_regions *regions)
{
    memset(regions->pulls, 0, regions->of->counts.regions * sizeof(vec3));
    memset(regions->moments, 0, regions->of->counts.regions * sizeof(mat3));
}

void hsb_regions_add_force(const corotated_regions *regions, const region_blend *blend, vec3 point, vec3 force)
{
    for (size_t j = 0; j < BLEND_SIZE; j++) {
        const size_t k = blend->regions[j];
        const vec3 share = vec3_scale((double)blend->weights[j], force);
        regions->pulls[k] = vec3_add(regions->pulls[k], share);
        mat3_add_dyad(&regions->moments[k], share, vec3_sub(point, regions->of->regions[k].centre));
    }
}

/* The moments f y' of all forces on each region, with those across its seams, about its turned arms y. */
static void find_moments(const corotated_regions *regions, vec3 weight, mat3 *moments)
{
    const size_t count = regions->of->counts.regions;
    vec3 pulls[MAX_REGIONS];
    vec3 potentials[MAX_REGIONS] = {0};
    for (size_t k = 0; k < count; k++) {
        pulls[k] = vec3_add_scaled(regions->pulls[k], regions->of->regions[k].mass_share, weight);
        moments[k] = (mat3){0};
        for (size_t axis = 0; axis < 3; axis++) {
            mat3_add_dyad(&moments[k], regions->moments[k].columns[axis], regions->motions[k].rotation.columns[axis]);
        }
    }
    for (size_t k = 0; k < count; k++) {
        for (size_t l = 0; l < count; l++) {
            potentials[k] = vec3_add_scaled(potentials[k], regions->of->spreads[k * count + l], pulls[l]);
        }
    }
    for (size_t e = 0; e < regions->of->counts.seams; e++) {
        const uint32_t *const sides = regions->of->seams[e].regions;
        const vec3 force =
            vec3_scale(regions->of->seams[e].weight, vec3_sub(potentials[sides[1]], potentials[sides[0]]));
        mat3_add_dyad(&moments[sides[0]], force, regions->seam_arms[e][0]);
        mat3_add_dyad(&moments[sides[1]], vec3_scale(-1, force), regions->seam_arms[e][1]);
    }
}

mat3 hsb_turning_stiffness(const mat3 *moments, double factor)
{
    const double trace = moments->columns[0].x + moments->columns[1].y + moments->columns[2].z;
    mat3 stiffness = mat3_identity();
    for (size_t axis = 0; axis < 3; axis++) {
        const vec3 unit = stiffness.columns[axis];
        const vec3 twice = vec3_add(moments->columns[axis], mat3_apply_transposed(moments, unit));
        stiffness.columns[axis] = vec3_scale(factor, vec3_add_scaled(vec3_scale(trace, unit), -0.5, twice));
    }
    return stiffness;
}

/* Gram-Schmidt on the modes, in the inner product of the form. */
bool hsb_regions_mix(const corotated_regions *regions, const double *stiffness,
                     float form[COROTATED_MODES][COROTATED_MODES])
{
    bool is_exact = true;
    double shapes[COROTATED_MODES][COROTATED_MODES] = {0};
    for (size_t i = 0; i < COROTATED_MODES; i++) {
        double square = stiffness[i] + (double)form[i][i];
        shapes[i][i] = 1;
        for (size_t j = 0; j < i; j++) {
            double overlap = 0;
            for (size_t k = 0; k <= j; k++) {
                overlap += (double)form[i][k] * shapes[j][k];
            }
            square -= overlap * overlap;
            for (size_t k = 0; k <= j; k++) {
                shapes[i][k] -= overlap * shapes[j][k];
            }
        }
        if (!(square > min_stiffness_share * stiffness[i])) {
            is_exact = false;
            square = fmax(-square, min_stiffness_share * stiffness[i]);
        }
        const double scale = 1 / sqrt(square);
        for (size_t k = 0; k < COROTATED_MODES; k++) {
            regions->mixing[k][i] = (float)(shapes[i][k] *= scale);
        }
    }
    return is_exact;
}

mat3 hsb_make_semidefinite(mat3 *stiffness)
{
    mat3 form = *stiffness;
    mat3 vectors;
    double values[3];
    hsb_small_eigen(matrix_view((double *)&form, 3, 3), values, matrix_view((double *)&vectors, 3, 3));
    mat3 added = {0};
    for (size_t k = 0; k < 3 && values[k] < 0; k++) {
        mat3_add_dyad(&added, vec3_scale(-values[k], vectors.columns[k]), vectors.columns[k]);
        mat3_add_dyad(stiffness, vec3_scale(-values[k], vectors.columns[k]), vectors.columns[k]);
    }
    return added;
}

void hsb_regions_stiffen(const corotated_regions *regions, vec3 weight, double force_unit, bool is_semidefinite)
{
    find_moments(regions, weight, regions->stiffnesses);
    for (size_t k = 0; k < regions->of->counts.regions; k++) {
        regions->stiffnesses[k] = hsb_turning_stiffness(&regions->stiffnesses[k], 1 / (force_unit * regions->size));
        regions->drags[k] = is_semidefinite ? hsb_make_semidefinite(&regions->stiffnesses[k]) : (mat3){0};
    }
}

static vec3 rate_at(const mode_rate *of, size_t mode)
{
    return (vec3){(double)of->at[0][mode], (double)of->at[1][mode], (double)of->at[2][mode]};
}

vec3 hsb_rate_along(const mode_rate *of, const double *amounts)
{
    vec3 sum = {0, 0, 0};
    for (size_t m = 0; m < COROTATED_MODES; m++) {
        sum = vec3_add_scaled(sum, amounts[m], rate_at(of, m));
    }
    return sum;
}

static void add_work(const mode_rate *of, vec3 force, double *loads)
{
    for (size_t m = 0; m < COROTATED_MODES; m++) {
        loads[m] += vec3_dot(force, rate_at(of, m));
    }
}

mat3 hsb_regions_whole_stiffness(const corotated_regions *regions, vec3 *couplings)
{
    mat3 sum = {0};
    memset(couplings, 0, COROTATED_MODES * sizeof(vec3));
    for (size_t k = 0; k < regions->of->counts.regions; k++) {
        for (size_t axis = 0; axis < 3; axis++) {
            sum.columns[axis] = vec3_add(sum.columns[axis], regions->stiffnesses[k].columns[axis]);
        }
        for (size_t m = 0; m < COROTATED_MODES; m++) {
            couplings[m] =
                vec3_add(couplings[m], mat3_apply(&regions->stiffnesses[k], rate_at(&regions->rates[k].spin, m)));
        }
    }
    return sum;
}

vec3 hsb_regions_add_drag(const corotated_regions *regions, const double *swings, vec3 turned, double *loads)
{
    vec3 sum = {0, 0, 0};
    for (size_t k = 0; k < regions->of->counts.regions; k++) {
        const vec3 spin = vec3_add(turned, hsb_rate_along(&regions->rates[k].spin, swings));
        const vec3 torque = mat3_apply(&regions->drags[k], vec3_scale(-1, spin));
        add_work(&regions->rates[k].spin, torque, loads);
        sum = vec3_add(sum, torque);
    }
    return sum;
}

void hsb_regions_add_residual(const corotated_regions *regions, vec3 weight, double force_unit, bool has_drag,
                              const vec3 *spins, double *loads)
{
    mat3 moments[MAX_REGIONS];
    find_moments(regions, weight, moments);
    for (size_t k = 0; k < regions->of->counts.regions; k++) {
        const mat3 stiffness = hsb_turning_stiffness(&moments[k], 1 / (force_unit * regions->size));
        const vec3 torque = vec3_sub(mat3_apply(&regions->stiffnesses[k], spins[k]), mat3_apply(&stiffness, spins[k]));
        add_work(&regions->rates[k].spin,
                 vec3_add_scaled(torque, -(double)has_drag, mat3_apply(&regions->drags[k], spins[k])), loads);
    }
}

void hsb_regions_add_weight(const corotated_regions *regions, vec3 weight, double *loads)
{
    for (size_t k = 0; k < regions->of->counts.regions; k++) {
        add_work(&regions->rates[k].shift, vec3_scale(regions->of->regions[k].mass_share, weight), loads);
    }
}
