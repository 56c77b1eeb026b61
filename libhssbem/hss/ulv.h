/* The ULV factors of a coarse HSS form M of a stiffness matrix, and solves with M + K, where K is block diagonal,
 * positive semidefinite, and may change in every frame.
 *
 * A cluster has an unknown for each row of a leaf, or for each that its children keep. Two square transforms L and R
 * split these into a few that it keeps and a rest that nothing outside the cluster is coupled to:
 *
 *     L' (the cluster's diagonal block of M) R = diag(what its parent sees, I)
 *
 * At the root nothing is kept, and the last rows of I are zeros, one for each null vector. None of this depends on K.
 * An update carries only K up the tree: it adds L' K R to that I, eliminates the rest, and hands the parent a Schur
 * complement as its K. So K is never rounded against M, and a very soft one still holds a singular M in place.
 *
 * Vectors are padded: each leaf starts on a new panel. Only the calls that take an arena allocate. */
#ifndef HSB_HSS_ULV_H
#define HSB_HSS_ULV_H

#include "base/float_block.h"
#include "hss/hss.h"

/* Counts of unknowns are rounded up to whole panels. */
typedef struct ulv_cluster {
    size_t size;
    size_t kept;         /* they come first */
    size_t first_row;    /* of a leaf, in a padded vector */
    size_t first_place;  /* in a vector that holds each cluster's unknowns */
    size_t parent_place; /* where the kept ones lie in such a vector, among the parent's */
    block left;          /* L' */
    block right;         /* R */
} ulv_cluster;

typedef struct ulv_factors {
    cluster_tree tree;
    size_t nullity;
    float *data; /* all transforms */
    size_t float_count;
    ulv_cluster *clusters;
    uint32_t *point_leaves;
    size_t place_count;
} ulv_factors;

/* Coarsens a matrix whose symmetric part is about positive semidefinite, and factors the result, which shares the tree.
 * The first `nullity` columns of `shapes`, no more than ROWS_PER_POINT, span the null space of a, and M has the same.
 * The others are the softest left and right vectors of a, each divided by its singular value. Errors: MEMORY, BAD_MESH
 * (singular). */
hssbem_status hsb_ulv_factor(matrix a, const cluster_tree *tree, matrix shapes, size_t nullity, arena *owner,
                             ulv_factors *factors);

/* Factors whose data are zero, for a tree that may come from a file. Errors: MEMORY, CORRUPT. */
hssbem_status hsb_ulv_allocate(const cluster_tree *tree, size_t nullity, arena *owner, ulv_factors *factors);

typedef struct ulv_state {
    bool loaded; /* some K below the cluster is not zero */
    bool stale;
    block eliminated;
    uint8_t *order;
} ulv_state;

/* One thread's K, and the factors that depend on it. */
typedef struct ulv_solver {
    const ulv_factors *of;
    const block_kernels *products;
    const float_block_kernels *kernels;
    point_matrix *diagonal; /* K */
    ulv_state *states;
    float *plain;       /* each cluster's part of a vector */
    float *transformed; /* the same in the terms of L or R */
    float *scratch;
    size_t refactored_count; /* the clusters that the last update worked on */
} ulv_solver;

/* A solver with K = 0. Errors: MEMORY. */
hssbem_status hsb_ulv_solver_allocate(const ulv_factors *of, cpu_target target, arena *owner, ulv_solver *solver);

/* Replaces the block of K at a point. Setting it to what it was costs the update nothing. */
void hsb_ulv_set(ulv_solver *solver, size_t point, const point_matrix *k);

/* Refactors the clusters above the blocks that changed. Returns false if M + K is singular. */
bool hsb_ulv_update(ulv_solver *solver);

/* x = (M + K)^-1 b, after an update. */
void hsb_ulv_solve(const ulv_solver *solver, const float *b, float *x);

#endif
