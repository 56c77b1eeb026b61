/* What forces do to the turning of regions. A chain under tension resists turning, and one under pressure helps it.
 * Newton's method needs that stiffness only roughly, so the strain's share of it is left out. */
#include <string.h>

#include "base/small_eigen.h"
#include "body/warp.h"

/* Under pressure, no mode is taken to be softer than this share of its own stiffness. */
static const double min_stiffness_share = 0.2;

void hsb_warp_clear_forces(const warp *w)
{
    memset(w->pulls, 0, w->of->counts.regions * sizeof(vec3));
    memset(w->moments, 0, w->of->counts.regions * sizeof(mat3));
}

void hsb_warp_add_force(const warp *w, const region_blend *blend, vec3 point, vec3 force)
{
    for (size_t j = 0; j < BLEND_SIZE; j++) {
        const size_t k = blend->regions[j];
        const vec3 share = vec3_scale((double)blend->weights[j], force);
        w->pulls[k] = vec3_add(w->pulls[k], share);
        mat3_add_dyad(&w->moments[k], share, vec3_sub(point, w->of->regions[k].centre));
    }
}

/* The moments f y' of all forces on each region, with those across its seams, about its turned arms y. */
static void find_moments(const warp *w, vec3 weight, mat3 *moments)
{
    const size_t count = w->of->counts.regions;
    vec3 pulls[MAX_REGIONS];
    vec3 potentials[MAX_REGIONS] = {0};
    for (size_t k = 0; k < count; k++) {
        pulls[k] = vec3_add_scaled(w->pulls[k], w->of->regions[k].mass_share, weight);
        moments[k] = (mat3){0};
        for (size_t axis = 0; axis < 3; axis++) {
            mat3_add_dyad(&moments[k], w->moments[k].columns[axis], w->motions[k].rotation.columns[axis]);
        }
    }
    for (size_t k = 0; k < count; k++) {
        for (size_t l = 0; l < count; l++) {
            potentials[k] = vec3_add_scaled(potentials[k], w->of->spreads[k * count + l], pulls[l]);
        }
    }
    for (size_t e = 0; e < w->of->counts.seams; e++) {
        const uint32_t *const sides = w->of->seams[e].regions;
        const vec3 force = vec3_scale(w->of->seams[e].weight, vec3_sub(potentials[sides[1]], potentials[sides[0]]));
        mat3_add_dyad(&moments[sides[0]], force, w->seam_arms[e][0]);
        mat3_add_dyad(&moments[sides[1]], vec3_scale(-1, force), w->seam_arms[e][1]);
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
bool hsb_warp_mix(const warp *w, const double *stiffness, float form[WARP_MODES][WARP_MODES])
{
    bool is_exact = true;
    double shapes[WARP_MODES][WARP_MODES] = {0};
    for (size_t i = 0; i < WARP_MODES; i++) {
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
        for (size_t k = 0; k < WARP_MODES; k++) {
            w->mixing[k][i] = (float)(shapes[i][k] *= scale);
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

void hsb_warp_stiffen(const warp *w, vec3 weight, double force_unit, bool is_semidefinite)
{
    find_moments(w, weight, w->stiffnesses);
    for (size_t k = 0; k < w->of->counts.regions; k++) {
        w->stiffnesses[k] = hsb_turning_stiffness(&w->stiffnesses[k], 1 / (force_unit * w->size));
        w->drags[k] = is_semidefinite ? hsb_make_semidefinite(&w->stiffnesses[k]) : (mat3){0};
    }
}

static vec3 rate_at(const mode_rate *of, size_t mode)
{
    return (vec3){(double)of->at[0][mode], (double)of->at[1][mode], (double)of->at[2][mode]};
}

vec3 hsb_rate_along(const mode_rate *of, const double *amounts)
{
    vec3 sum = {0, 0, 0};
    for (size_t m = 0; m < WARP_MODES; m++) {
        sum = vec3_add_scaled(sum, amounts[m], rate_at(of, m));
    }
    return sum;
}

static void add_work(const mode_rate *of, vec3 force, double *loads)
{
    for (size_t m = 0; m < WARP_MODES; m++) {
        loads[m] += vec3_dot(force, rate_at(of, m));
    }
}

mat3 hsb_warp_whole_stiffness(const warp *w, vec3 *couplings)
{
    mat3 sum = {0};
    memset(couplings, 0, WARP_MODES * sizeof(vec3));
    for (size_t k = 0; k < w->of->counts.regions; k++) {
        for (size_t axis = 0; axis < 3; axis++) {
            sum.columns[axis] = vec3_add(sum.columns[axis], w->stiffnesses[k].columns[axis]);
        }
        for (size_t m = 0; m < WARP_MODES; m++) {
            couplings[m] = vec3_add(couplings[m], mat3_apply(&w->stiffnesses[k], rate_at(&w->rates[k].spin, m)));
        }
    }
    return sum;
}

vec3 hsb_warp_add_drag(const warp *w, const double *swings, vec3 turned, double *loads)
{
    vec3 sum = {0, 0, 0};
    for (size_t k = 0; k < w->of->counts.regions; k++) {
        const vec3 spin = vec3_add(turned, hsb_rate_along(&w->rates[k].spin, swings));
        const vec3 torque = mat3_apply(&w->drags[k], vec3_scale(-1, spin));
        add_work(&w->rates[k].spin, torque, loads);
        sum = vec3_add(sum, torque);
    }
    return sum;
}

void hsb_warp_add_surprise(const warp *w, vec3 weight, double force_unit, bool has_drag, const vec3 *spins,
                           double *loads)
{
    mat3 moments[MAX_REGIONS];
    find_moments(w, weight, moments);
    for (size_t k = 0; k < w->of->counts.regions; k++) {
        const mat3 stiffness = hsb_turning_stiffness(&moments[k], 1 / (force_unit * w->size));
        const vec3 torque = vec3_sub(mat3_apply(&w->stiffnesses[k], spins[k]), mat3_apply(&stiffness, spins[k]));
        add_work(&w->rates[k].spin, vec3_add_scaled(torque, -(double)has_drag, mat3_apply(&w->drags[k], spins[k])),
                 loads);
    }
}

void hsb_warp_add_weight(const warp *w, vec3 weight, double *loads)
{
    for (size_t k = 0; k < w->of->counts.regions; k++) {
        add_work(&w->rates[k].shift, vec3_scale(w->of->regions[k].mass_share, weight), loads);
    }
}
