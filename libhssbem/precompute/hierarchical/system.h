/* The Galerkin system while it is being reduced, cluster by cluster, from the leaves up.
 *
 * The active clusters cover the surface. Those near each other are coupled by an explicit block, and the blocks
 * between all others follow from their skeletons. A cluster's unknowns are those of positive energy, which are
 * tractions, and then those of negative energy, which are displacements with the tractions that they cause. */
#ifndef HSB_PRECOMPUTE_HIERARCHICAL_SYSTEM_H
#define HSB_PRECOMPUTE_HIERARCHICAL_SYSTEM_H

#include "bem/galerkin.h"
#include "bem/patch_fields.h"
#include "precompute/hierarchical/accuracy.h"
#include "precompute/hierarchical/skeleton.h"

/* Leaves are assembled in batches of about this size: 100 MB, and a tenth of a second for a core. */
enum { BATCH_ENTRIES = 12000000 };

typedef struct system_cluster {
    bool active;
    const patch *piece; /* only a leaf has one */
    outline shape;
    arena memory;     /* for all below, until the cluster is merged into its parent */
    size_t counts[2]; /* of unknowns of each kind */
    double *weights;  /* how large each unknown is when the body has about unit energy there */
    matrix soft_fields;
    matrix loads; /* the right-hand sides of the inner loads */
    /* These hold until the cluster is reduced. */
    matrix diagonal;
    force_set outer;
    matrix outer_columns;
    /* This holds once the cluster is reduced. Its diagonal block is then diag(I, -I). */
    skeleton far_field;
    /* This lasts until the compliance is unfolded: the displacements that decouple, along the columns of L^-T. */
    matrix answers;
    /* These last until the result is checked: the tractions' columns of L, and their Q. Single precision serves, since
     * the check corrects the tractions along with the displacements. */
    mixed_matrix traction_factor;
    mixed_matrix traction_range;
} system_cluster;

typedef struct reduced_system {
    const compliance_problem *problem;
    const thread_pool *pool;
    route_accuracy accuracy;
    cluster_tree tree;
    system_cluster *clusters;
    patch *patches;   /* of the leaves, in order */
    void **couplings; /* for each ordered pair of clusters, of which at most one order is not NULL */
    double *springs;  /* on each row of the compliance */
    arena memory;
    arena check_memory;
    arena *owner;
    loose_compliance *result;
} reduced_system;

static inline size_t unknown_count(const system_cluster *node)
{
    return node->counts[TRACTIONS] + node->counts[DISPLACEMENTS];
}

/* Returns the rows of one kind, of a matrix that has a row for each of a cluster's unknowns. */
static inline matrix rows_of_kind(const system_cluster *node, size_t kind, matrix all)
{
    return matrix_rows(all, kind * node->counts[TRACTIONS], node->counts[kind]);
}

/* Returns the rows and columns of one kind each, of a block between two clusters. */
static inline matrix part_of_block(const system_cluster *rows, size_t row_kind, const system_cluster *columns,
                                   size_t column_kind, matrix block)
{
    return matrix_columns(rows_of_kind(rows, row_kind, block), column_kind * columns->counts[TRACTIONS],
                          columns->counts[column_kind]);
}

/* Returns the coupling that is stored with the rows of one cluster. Its data is NULL if there is none. */
static inline mixed_matrix stored_coupling(const reduced_system *system, size_t rows, size_t columns)
{
    const size_t size = unknown_count(&system->clusters[rows]);
    return (mixed_matrix){system->couplings[rows * system->tree.cluster_count + columns], size,
                          unknown_count(&system->clusters[columns]), size, system->accuracy.couplings};
}

/* Allocates a block of zeros in the couplings' precision. Check the system's arena before using it. */
static inline mixed_matrix allocate_coupling(reduced_system *system, size_t rows, size_t columns)
{
    return mixed_allocate(&system->memory, rows, columns, system->accuracy.couplings);
}

static inline bool are_coupled(const reduced_system *system, size_t a, size_t b)
{
    return stored_coupling(system, a, b).data != NULL || stored_coupling(system, b, a).data != NULL;
}

/* Frees the coupling between two clusters, and puts another, which may be NULL, in its place. */
void hsb_replace_coupling(reduced_system *system, size_t rows, size_t columns, void *entries);

/* Stores the coupling between two clusters with the rows of the first. Errors: MEMORY. */
hssbem_status hsb_orient_coupling(reduced_system *system, size_t rows, size_t columns);

/* Gives a cluster whose couplings are all made its outer forces, and zeros for its diagonal block, its outer columns,
 * its soft fields and its loads. Errors: MEMORY. */
hssbem_status hsb_open_cluster(reduced_system *system, size_t index);

/* Assembles some more of the leaves, which are taken in order, and tells how many. Errors: MEMORY. */
hssbem_status hsb_assemble_leaves(reduced_system *system, size_t count, const uint32_t *leaves, size_t *assembled);

/* Replaces two reduced clusters by their parent. Errors: MEMORY. */
hssbem_status hsb_merge_children(reduced_system *system, size_t parent);

/* Eliminates what of an assembled or merged cluster does not act on the others. Its node of the result gets the
 * displacements' parts of L and Q, as its diagonal block and its basis. Errors: MEMORY, CANCELLED, BAD_MESH. */
hssbem_status hsb_reduce_cluster(reduced_system *system, size_t index, const thread_pool *pool);

/* Overwrites right-hand sides, which have a matrix for each kind of unknown, with their answers. The tractions are in
 * the order of the patches. All clusters must be reduced, and none unfolded. Errors: MEMORY. */
hssbem_status hsb_solve_reduced(const reduced_system *system, const matrix sides[2]);

/* Finds, at the same stage, the worst relative error under a few random loads. Errors: MEMORY, CANCELLED. */
hssbem_status hsb_measure_error(const reduced_system *system, const thread_pool *pool, double *error);

/* Turns the nodes of the result, once all clusters are reduced, into the compliance. Errors: MEMORY, CANCELLED. */
hssbem_status hsb_unfold_compliance(reduced_system *system, const thread_pool *pool);

#endif
