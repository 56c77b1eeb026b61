/* The inner loops of field/tiles.h. A vector source. */
#include "base/vector/vector.h"
#include "field/tiles.h"

enum { BATCH_VECTORS = BATCH_POINTS / FLOAT_LANES, MIXED = 2 * SOURCE_KEPT };

static void transform(const wavelet_basis *basis, size_t width, float *items)
{
    typedef float item __attribute__((vector_size(VECTOR_BYTES < 32 ? VECTOR_BYTES : ITEM_STEP * sizeof(float))));
    for (size_t c = basis->tree.cluster_count; c-- > 0;) {
        const cluster *const node = &basis->tree.clusters[c];
        if (cluster_is_leaf(node)) {
            continue;
        }
        const float *const mix = basis->mixes + wavelet_mix_offset(basis, node);
        float *const halves[2] = {items + width * node->first, items + width * wavelet_first_slot(basis, node)};
        for (size_t at = 0; at < width; at += sizeof(item) / sizeof(float)) {
            item sums[MIXED] = {0};
#pragma GCC unroll 16
            for (size_t j = 0; j < MIXED; j++) {
                item value;
                memcpy(&value, halves[j / SOURCE_KEPT] + j % SOURCE_KEPT * width + at, sizeof value);
#pragma GCC unroll 16
                for (size_t i = 0; i < MIXED; i++) {
                    sums[i] += mix[i * MIXED + j] * value;
                }
            }
#pragma GCC unroll 16
            for (size_t i = 0; i < MIXED; i++) {
                const item sum = sums[i];
                memcpy(halves[i / SOURCE_KEPT] + i % SOURCE_KEPT * width + at, &sum, sizeof sum);
            }
        }
    }
}

/* The count is a multiple of 3. */
static void add_mixed(size_t count, const float *x, const float *a, float *y)
{
    for (size_t first = 0; first < count * BATCH_POINTS; first += (size_t)3 * BATCH_POINTS) {
        for (size_t lane = 0; lane < BATCH_POINTS; lane += FLOAT_LANES) {
            vfloat sums[3][2] = {0};
#pragma GCC unroll 16
            for (size_t j = 0; j < BATCH_POINTS; j++) {
#pragma GCC unroll 3
                for (size_t i = 0; i < 3; i++) {
                    sums[i][j % 2] += x[first + i * BATCH_POINTS + j] * vfloat_load(a + 2 * j * BATCH_POINTS + lane);
                }
            }
#pragma GCC unroll 3
            for (size_t i = 0; i < 3; i++) {
                float *const to = y + first + i * BATCH_POINTS + lane;
                vfloat_store(vfloat_load(to) + sums[i][0] + sums[i][1], to);
            }
        }
    }
}

VECTOR_INLINE void add_chosen(inner_field field, const tile_row *row, size_t count, const uint32_t *chosen,
                              const float *columns, float *y)
{
    const size_t vector_count = (size_t)field * BATCH_VECTORS;
    vfloat sums[INNER_STRESS * BATCH_VECTORS] = {0};
    for (size_t n = 0; n < count; n++) {
        const tile_label label = row->labels[chosen[n]];
        const int16_t *const entries = row->entries + (size_t)chosen[n] * 3 * field * BATCH_POINTS;
        const float *const x = columns + (size_t)COLUMN_FLOATS * label.column;
        const float scaled[3] = {label.norm * x[0], label.norm * x[1], label.norm * x[2]};
#pragma GCC unroll 24
        for (size_t i = 0; i < vector_count; i++) {
            const int16_t *const of = entries + i / BATCH_VECTORS * 3 * BATCH_POINTS + i % BATCH_VECTORS * FLOAT_LANES;
            sums[i] += scaled[0] * vfloat_load_shorts(of) + scaled[1] * vfloat_load_shorts(of + BATCH_POINTS) +
                       scaled[2] * vfloat_load_shorts(of + 2 * BATCH_POINTS);
        }
    }
#pragma GCC unroll 24
    for (size_t i = 0; i < vector_count; i++) {
        vfloat_store(vfloat_load(y + i * FLOAT_LANES) + sums[i] * (1.0F / INT16_MAX), y + i * FLOAT_LANES);
    }
}

/* The tiles are chosen first, without a branch, since no predictor could guess them. */
static void add_tiles(const tile_row *row, inner_field field, const float *columns, float min_norm, float *y)
{
    enum { RUN = 512 };
    for (size_t first = 0; first < row->count; first += RUN) {
        uint32_t chosen[RUN];
        size_t count = 0;
        const size_t end = size_min(first + RUN, row->count);
        for (size_t n = first; n < end; n++) {
            chosen[count] = (uint32_t)n;
            count += row->labels[n].norm * columns[(size_t)COLUMN_FLOATS * row->labels[n].column + 3] > min_norm;
        }
        if (field == INNER_STRESS) {
            add_chosen(INNER_STRESS, row, count, chosen, columns, y);
        } else {
            add_chosen(INNER_DISPLACEMENT, row, count, chosen, columns, y);
        }
    }
}

const tile_kernels HSB_THIS_TARGET(hsb_tile_kernels) = {transform, add_mixed, add_tiles};
