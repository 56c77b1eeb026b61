/* The form of an HSS matrix that frames use.
 *
 * Siblings touch, so their coupling has a rank that grows with the length of their border, and a contact on that
 * border pays for all of it. Here each coupling is split down the tree until its two clusters lie apart, or are leaves.
 * The bases then serve only clusters that lie apart, and their ranks are small at every level. (This is an H2 matrix.)
 */
#ifndef HSB_HSS_SEPARATE_H
#define HSB_HSS_SEPARATE_H

#include "hss/packed.h"

/* The block between two clusters. A near coupling is between leaves, in full. A far one is U entries V'. */
typedef struct hss_coupling {
    uint32_t clusters[2]; /* of its rows and of its columns */
    bool is_near;
    matrix entries;
} hss_coupling;

/* A symmetric matrix has a coupling for only one of two blocks that mirror each other. */
typedef struct separated_hss {
    hss_matrix bases; /* it holds only the bases and their weights */
    size_t coupling_count;
    hss_coupling *couplings;
} separated_hss;

/* Takes a result of hsb_hss_compress, and the points of its tree. The result shares the tree and the diagonal blocks,
 * and is otherwise in the arena. Errors: MEMORY, CANCELLED. */
hssbem_status hsb_hss_separate(const hss_matrix *a, const vec3 *points, double threshold, const thread_pool *pool,
                               arena *owner, separated_hss *separated);

/* Cuts its couplings down, and rounds it. The result shares nothing. Errors: MEMORY. */
hssbem_status hsb_separated_pack(separated_hss *a, double threshold, arena *owner, packed_hss *packed);

#endif
