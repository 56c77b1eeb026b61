/* The integrals over the pairs of triangles that lie near each other. They cost ten to a hundred times as much as far
 * ones, and a build needs each about five times, so they are found once. */
#ifndef HSB_BEM_NEAR_PAIRS_H
#define HSB_BEM_NEAR_PAIRS_H

#include "base/thread_pool.h"
#include "kernel/pair.h"

/* A pair is in the row of its larger triangle. A row that would be very long lacks its last pairs. */
typedef struct near_pairs {
    size_t *starts;     /* of each triangle's row, and the end of the last; NULL if no pair is known */
    uint32_t *partners; /* rising in each row */
    pair_integrals *integrals;
} near_pairs;

/* The result is in the arena. Errors: MEMORY, CANCELLED. */
hssbem_status hsb_find_near_pairs(const surface *shape, const thread_pool *pool, arena *owner, near_pairs *found);
void hsb_drop_near_pairs(arena *owner, near_pairs *known);

/* Predicts how many pairs hsb_find_near_pairs keeps. */
double hsb_guess_near_pairs(size_t triangle_count);

/* Returns the integrals over two near panels, which are those of the triangles with these numbers. */
pair_integrals hsb_near_pair(const near_pairs *known, const pair_kernels *kernels, const panel *one, size_t number,
                             const panel *other, size_t other_number);

/* Does what hsb_integrate_pairs does, with the same bits. */
void hsb_recall_pairs(const near_pairs *known, const pair_kernels *kernels, const panel *one, size_t number,
                      size_t count, const panel *others, const uint32_t *numbers, const panel_group *group,
                      pair_integrals integrals[GROUP_SIZE]);

#endif
