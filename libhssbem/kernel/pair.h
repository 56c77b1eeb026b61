/* Integrals over a pair of panels, by whichever quadrature their distance calls for. */
#ifndef HSB_KERNEL_PAIR_H
#define HSB_KERNEL_PAIR_H

#include <stdbool.h>

#include "kernel/pair_sums.h"

/* Beyond this many radii of the larger panel, the short rule is good to about 1e-8 of the single layer. */
#define NEAR_CLEARANCE 9.0

static inline bool panels_are_near(const panel *a, const panel *b)
{
    const double reach = NEAR_CLEARANCE * (a->radius > b->radius ? a->radius : b->radius);
    return vec3_squared_distance(a->centroid, b->centroid) < reach * reach;
}

/* Ties are broken, so that a pair is treated alike in either order. */
static inline bool panel_is_smaller(const panel *a, const panel *b)
{
    const size_t k = a->places[0] != b->places[0] ? 0 : 1;
    return a->radius != b->radius ? a->radius < b->radius : a->places[k] < b->places[k];
}

static inline pair_integrals pair_reversed(pair_integrals sum)
{
    for (size_t k = 0; k < 3; k++) {
        const double held = sum.layers[0][k];
        sum.layers[0][k] = sum.layers[1][k];
        sum.layers[1][k] = held;
    }
    return sum;
}

pair_integrals hsb_integrate_near_pair(const pair_kernels *kernels, const panel *one, const panel *other);

/* Puts a panel in a lane of a group. */
void hsb_group_panel(const panel *face, size_t lane, panel_group *group);

/* Pairs one panel with each of up to GROUP_SIZE others, which `group` holds too. They must not cross, and may touch
 * only where they share a vertex. The order of a pair changes its integrals only by rounding. */
void hsb_integrate_pairs(const pair_kernels *kernels, const panel *one, size_t count, const panel *others,
                         const panel_group *group, pair_integrals integrals[GROUP_SIZE]);

#endif
