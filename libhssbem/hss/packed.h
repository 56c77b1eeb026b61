/* A matrix in the form of hss/separate.h, packed for frames: one array of blocks in single and half precision. */
#ifndef HSB_HSS_PACKED_H
#define HSB_HSS_PACKED_H

#include "base/block.h"
#include "hss/hss.h"

/* The tree and the next two structs say where everything lies in the array. */
typedef struct cluster_shape {
    uint16_t ranks[2]; /* for each space; multiples of RANK_STEP */
    uint16_t basis_floats[2];
    uint16_t transfer_floats[2];
} cluster_shape;

/* A far coupling keeps only the top left corner that matters. */
typedef struct coupling_shape {
    uint32_t clusters[2];
    uint16_t is_near;
    uint16_t panels;
    uint16_t columns;
    uint16_t float_columns;
} coupling_shape;

typedef struct packed_cluster {
    uint32_t first_row;         /* in a padded vector */
    uint32_t first_coefficient; /* in a vector that holds each cluster's ranks */
    uint32_t first_use;
    block bases[2];     /* only a leaf has them */
    block transfers[2]; /* the cluster's rows of its parent's bases */
} packed_cluster;

/* A coupling, as seen from a cluster whose part of x it multiplies. */
typedef struct coupling_use {
    uint32_t target; /* a cluster */
    bool is_near;
    bool is_transposed;
    block entries;
} coupling_use;

/* The vectors of a packed matrix are padded: each leaf starts on a new panel. */
typedef struct packed_hss {
    cluster_tree tree;
    bool symmetric;
    const cluster_shape *shapes;
    size_t coupling_count;
    const coupling_shape *couplings;
    void *data;
    size_t byte_count;

    block *coupling_blocks;
    packed_cluster *clusters; /* and one more, for the ends of the runs */
    coupling_use *uses;       /* cluster after cluster */
    uint32_t *point_rows;     /* the first of each point's rows in a padded vector */
    uint32_t *point_leaves;   /* the leaf of each point */
    size_t padded_rows;
    size_t coefficient_count;
} packed_hss;

/* Compresses a loose form as hsb_hss_compress does, separates it and packs it. `points` are those of the tree. The
 * result shares nothing. Errors: MEMORY, CANCELLED. */
hssbem_status hsb_hss_pack(const hss_matrix *loose, const cluster_tree *tree, const vec3 *points, double threshold,
                           const thread_pool *pool, arena *owner, packed_hss *packed);

/* Fills in the second group of members from the first, which may come from a file. If `data` is NULL, a zeroed array
 * is allocated. Errors: MEMORY, CORRUPT. */
hssbem_status hsb_packed_open(packed_hss *packed, arena *owner);

static inline size_t padded_leaf_rows(const cluster *leaf)
{
    return size_round_up(ROWS_PER_POINT * (size_t)leaf->count, PANEL_ROWS);
}

#endif
