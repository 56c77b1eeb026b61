/* Large rotation, by regions. All is in a part's own coordinates.
 *
 * The linear answer u turns region k, whose centre is c, by w and moves it by t. The region takes that turn as a true
 * rotation R, and with it the strain that u gives it:
 *
 *     x = c + t + s + R (X - c + u - t - w x (X - c)).
 *
 * The shifts s make the regions meet at their seams, by least squares, and a point blends the regions near it. The
 * energy stays that of u, so forces act on the modes through the derivative of x. */
#ifndef HSB_BODY_COROTATION_REGIONS_H
#define HSB_BODY_COROTATION_REGIONS_H

#include "base/cpu.h"
#include "body/placement.h"

typedef struct region_motion {
    vec3 mean;  /* t */
    vec3 turn;  /* w */
    vec3 shift; /* s */
    mat3 rotation;
} region_motion;

/* x - X - u, in the caller's units, as a sum of columns times the coordinates of u, those of X, and 1. */
typedef struct region_map {
    float columns[8][4];
} region_map;

/* A vector's derivative by the amount of each mode. */
typedef struct mode_rate {
    float at[3][COROTATED_MODES];
} mode_rate;

typedef struct region_rates {
    mode_rate spin;      /* of its rotation */
    mode_rate shift;     /* s */
    mode_rate terms[4];  /* x - R u, as a sum of these times the coordinates of X and 1 */
    mode_rate imbalance; /* of its seams */
} region_rates;

typedef struct corotated_regions {
    const region_set *of;
    const struct region_kernels *kernels;
    double size; /* of the part */
    double *drivers;
    vec3 *group_shifts; /* where the centre of each group of anchors must go */

    region_motion *motions;
    region_map *maps;
    vec3 (*seam_arms)[2]; /* from each region's centre */
    region_rates *rates;

    /* Of the last forces, in the caller's units: their sum on each region, and their moments f (X - c)'. */
    vec3 *pulls;
    mat3 *moments;
    /* How they resist each region's turning, and what was added to that to make it semidefinite. */
    mat3 *stiffnesses;
    mat3 *drags;
    /* The modes that a solve sees are the derivatives times this, by rows. */
    float (*mixing)[COROTATED_MODES];

    float *narrow_drivers;
    float *readings;
} corotated_regions;

typedef struct region_kernels {
    void (*read_gauges)(const corotated_regions *regions);
    /* Fills the rates. `turn_rates` takes a change of each region's turn to the spin that it causes. */
    void (*differentiate)(const corotated_regions *regions, const mat3 *turn_rates);
    /* form += the sum of spin' stiffness spin, by rows. */
    void (*add_spin_form)(const corotated_regions *regions, float form[COROTATED_MODES][COROTATED_MODES]);
    /* Sets the first COROTATED_MODES numbers of three rows, which are `stride` apart, to those of `linear` plus
     * `scaling`' times the rest of the point's derivative, and mixes them. */
    void (*corotate_modes)(const corotated_regions *regions, const region_blend *blend, vec3 point, const mat3 *scaling,
                           size_t stride, const float *linear, float *rows);
    /* sum += the weighted sum of some rows. */
    void (*add_rows)(size_t count, const float *weights, const float (*rows)[COROTATED_MODES], float *sum);
    /* Turns linear displacements into x - X. */
    void (*apply)(const region_map *maps, const region_blend *blends, const vec3 *points, size_t count,
                  vec3 *displacements);
} region_kernels;

HSB_DECLARE_TARGETS(region_kernels, hsb_region_kernels);

/* Check the arena before using it. */
corotated_regions hsb_regions_allocate(const region_set *of, double size, cpu_target target, arena *owner);

/* The turn that the drivers give each region. It changes nothing that the others found. */
void hsb_regions_read_turns(const corotated_regions *regions, vec3 *turns);

/* Finds the regions' motions and maps from the drivers. */
void hsb_regions_evaluate(const corotated_regions *regions);

/* The same, after it has changed the linear shifts of the groups of anchors so that the seams bring each into place. */
void hsb_regions_close(const corotated_regions *regions);

void hsb_regions_differentiate(const corotated_regions *regions);

point_map hsb_regions_map_point(const region_map *maps, const region_blend *blend, vec3 point);

/* Tallies the forces of an answer. */
void hsb_regions_clear_forces(const corotated_regions *regions);
void hsb_regions_add_force(const corotated_regions *regions, const region_blend *blend, vec3 point, vec3 force);

/* Finds the stiffnesses that the last forces and the part's weight cause, in multiples of `force_unit`. */
void hsb_regions_stiffen(const corotated_regions *regions, vec3 weight, double force_unit, bool is_semidefinite);

/* Their sum, and the torque with which each mode resists a turn of the whole. */
mat3 hsb_regions_whole_stiffness(const corotated_regions *regions, vec3 *couplings);

/* Sets the mixing M so that M' (stiffness + form) M = I. Returns false if it had to take that for stiffer. */
bool hsb_regions_mix(const corotated_regions *regions, const double *stiffness,
                     float form[COROTATED_MODES][COROTATED_MODES]);

/* A force that helps turning would feed energy into a step of time, if it were taken at the step's end. This adds the
 * loads that take it at the start instead, for modes and a whole that have moved so since then, and returns their
 * torque. */
vec3 hsb_regions_add_drag(const corotated_regions *regions, const double *swings, vec3 turned, double *loads);

/* Adds the Newton residual: the loads that are left after a step with these spins, since the new forces are not those
 * that it expected. */
void hsb_regions_add_residual(const corotated_regions *regions, vec3 weight, double force_unit, bool has_drag,
                              const vec3 *spins, double *loads);

/* How forces with the moments S = f y' resist a turn of their arms y:  factor (trace(S) I - (S + S') / 2). */
mat3 hsb_turning_stiffness(const mat3 *moments, double factor);

/* Adds to a symmetric matrix the least that makes it semidefinite, and returns that. */
mat3 hsb_make_semidefinite(mat3 *stiffness);

vec3 hsb_rate_along(const mode_rate *of, const double *amounts);

/* Adds what the weight does to each mode beyond its linear load. */
void hsb_regions_add_weight(const corotated_regions *regions, vec3 weight, double *loads);

#endif
