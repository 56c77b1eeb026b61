/* A matrix from 3-vectors, its columns, to a field at many points, as a sparse set of tiles.
 *
 * A tile is what one column adds to the BATCH_POINTS functions that a cluster of the points keeps. It lies as high in
 * their tree as the column is smooth, and is left out where the column is negligible. A product also skips the tiles
 * that add too little for the vector at hand, so its cost follows the detail that the field has. */
#ifndef HSB_FIELD_TILES_H
#define HSB_FIELD_TILES_H

#include "field/wavelets.h"
#include "kernel/somigliana.h"

enum {
    COLUMN_FLOATS = 4, /* xyz, and then the sum of their sizes */
    ITEM_STEP = 8,
    SOURCE_KEPT = 4 /* linear functions */
};

typedef struct tile_label {
    uint32_t column;
    float norm; /* the norm of its entries, which count in steps of norm / INT16_MAX */
} tile_label;

/* The tiles of one cluster. Each has the layout of an influence for each component. */
typedef struct tile_row {
    size_t count;
    const tile_label *labels;
    const int16_t *entries;
} tile_row;

typedef struct tile_kernels {
    /* Transforms values to wavelets, in a basis that keeps SOURCE_KEPT. Each slot has `width` floats, a multiple of
     * ITEM_STEP. */
    void (*transform)(const wavelet_basis *basis, size_t width, float *items);
    /* y += x a, for `count` rows of BATCH_POINTS. `a` is a square quarter of a mix, or of its transpose. */
    void (*add_mixed)(size_t count, const float *x, const float *a, float *y);
    /* Adds to each component the products of the tiles that have at least this norm. */
    void (*add_tiles)(const tile_row *row, inner_field field, const float *columns, float min_norm, float *y);
} tile_kernels;

HSB_DECLARE_TARGETS(tile_kernels, hsb_tile_kernels);

typedef struct tile_matrix {
    inner_field field;
    const wavelet_basis *points; /* a basis that keeps BATCH_POINTS */
    const tile_row *rows;        /* for each cluster */
    float *results;              /* for each cluster, BATCH_POINTS for each component */
    const tile_kernels *kernels;
} tile_matrix;

typedef struct tile_source {
    size_t column_count;
    const float *negligible; /* for each column: a root mean square over the points that does not matter */
    /* Returns the influences of all columns on the points in the slots from `first_slot` on. They last until the next
     * call. */
    const influence *(*evaluate)(void *context, size_t first_slot);
    void *context;
} tile_source;

/* Errors: MEMORY. */
hssbem_status hsb_tiles_create(const wavelet_basis *points, inner_field field, const tile_source *source, arena *owner,
                               tile_matrix *made);

/* Leaves the field at the points of each leaf in its results. Tiles that add less than `negligible`, as a root mean
 * square, are skipped. Frame-safe. */
void hsb_tiles_multiply(const tile_matrix *a, const float *columns, float negligible);

static inline float *tile_results(const tile_matrix *a, size_t cluster_index)
{
    return a->results + cluster_index * a->field * BATCH_POINTS;
}

#endif
