/* The products of packed blocks. One loop serves them all: its options are constants wherever it is inlined. */
#include <stdbool.h>

#include "base/block.h"
#include "base/sizes.h"
#include "base/vector/vector.h"

enum {
    VECTORS_PER_PANEL = PANEL_ROWS / FLOAT_LANES,
    /* A strip spans a whole leaf where the registers allow, since a transposed product sums lanes once for each. */
    STRIP_VECTORS = VECTORS_PER_PANEL == 2 ? 6 : 4,
    STRIP_PANELS = STRIP_VECTORS / VECTORS_PER_PANEL
};

typedef struct options {
    bool forward;    /* y = a x */
    bool accumulate; /* y += a x */
    bool backward;   /* w += a' v */
} options;

/* A few panels, whose part of y and of v stays in registers. */
typedef struct strip {
    size_t vector_count;
    size_t sum_count; /* A second sum for each vector hides the latency of the multiply-adds, where there is room. */
    size_t stride;
    vfloat y[2][STRIP_VECTORS];
    vfloat v[STRIP_VECTORS];
} strip;

/* Takes COLUMN_STEP columns, which start at `entries` in the strip's first panel. */
VECTOR_INLINE void step(options does, bool halves, const char *entries, const float *x, float *w, strip *s)
{
    vfloat dots[COLUMN_STEP] = {0};
#pragma GCC unroll 4
    for (size_t j = 0; j < COLUMN_STEP; j++) {
#pragma GCC unroll 6
        for (size_t k = 0; k < s->vector_count; k++) {
            const void *const panel = entries + k / VECTORS_PER_PANEL * s->stride;
            const size_t at = j * PANEL_ROWS + k % VECTORS_PER_PANEL * FLOAT_LANES;
            const vfloat a =
                halves ? vfloat_load_halves((const uint16_t *)panel + at) : vfloat_load((const float *)panel + at);
            if (does.forward) {
                s->y[j % s->sum_count][k] += a * x[j];
            }
            if (does.backward) {
                dots[j] = k == 0 ? a * s->v[k] : dots[j] + a * s->v[k];
            }
        }
    }
    if (does.backward) {
        vfloat4 sums;
        memcpy(&sums, w, sizeof sums);
        sums += vfloat_sum4(dots[0], dots[1], dots[2], dots[3]);
        memcpy(w, &sums, sizeof sums);
    }
}

typedef struct operands {
    const float *x;
    float *y;
    const float *v;
    float *w;
} operands;

VECTOR_INLINE void run_strip(options does, const block *a, size_t first_panel, size_t vectors, size_t columns,
                             operands on)
{
    strip s = {.vector_count = vectors, .stride = block_stride(a)};
    s.sum_count = 8 * s.vector_count <= VECTOR_REGISTERS ? 2 : 1;
    const size_t first_row = first_panel * PANEL_ROWS;
#pragma GCC unroll 6
    for (size_t k = 0; k < s.vector_count; k++) {
        s.y[0][k] = does.accumulate ? vfloat_load(on.y + first_row + k * FLOAT_LANES) : s.y[0][k];
        s.v[k] = does.backward ? vfloat_load(on.v + first_row + k * FLOAT_LANES) : s.v[k];
    }
    const char *entries = (const char *)a->data + first_panel * s.stride;
    const size_t float_columns = size_min(columns, a->float_columns);
    size_t j = 0;
    for (; j < float_columns; j += COLUMN_STEP, entries += sizeof(float) * COLUMN_STEP * PANEL_ROWS) {
        step(does, false, entries, does.forward ? on.x + j : NULL, does.backward ? on.w + j : NULL, &s);
    }
    for (; j < columns; j += COLUMN_STEP, entries += sizeof(uint16_t) * COLUMN_STEP * PANEL_ROWS) {
        step(does, true, entries, does.forward ? on.x + j : NULL, does.backward ? on.w + j : NULL, &s);
    }
#pragma GCC unroll 6
    for (size_t k = 0; k < s.vector_count; k++) {
        if (does.forward) {
            vfloat_store(s.sum_count > 1 ? s.y[0][k] + s.y[1][k] : s.y[0][k], on.y + first_row + k * FLOAT_LANES);
        }
    }
}

VECTOR_INLINE void apply(options does, const block *a, block_corner used, operands on)
{
    size_t left = size_divide_up(used.rows, FLOAT_LANES);
    size_t panel = 0;
    for (; left >= STRIP_VECTORS; left -= STRIP_VECTORS, panel += STRIP_PANELS) {
        run_strip(does, a, panel, STRIP_VECTORS, used.columns, on);
    }
    /* Each count is spelled out, since only a constant one keeps the strip in registers. */
    if (left == 1) {
        run_strip(does, a, panel, 1, used.columns, on);
    } else if (left == 2) {
        run_strip(does, a, panel, 2, used.columns, on);
    } else if (left == 3) {
        run_strip(does, a, panel, 3, used.columns, on);
    } else if (left == 4) {
        run_strip(does, a, panel, 4, used.columns, on);
    } else if (left == 5) {
        run_strip(does, a, panel, size_min(5, STRIP_VECTORS), used.columns, on);
    }
}

static block_corner whole_panels(block_corner used)
{
    return (block_corner){size_round_up(used.rows, PANEL_ROWS), used.columns};
}

static void multiply(const block *a, block_corner used, const float *x, float *y)
{
    apply((options){.forward = true}, a, whole_panels(used), (operands){.x = x, .y = y});
}

static void add_product(const block *a, block_corner used, const float *x, float *y)
{
    apply((options){.forward = true, .accumulate = true}, a, whole_panels(used), (operands){.x = x, .y = y});
}

static void add_transposed(const block *a, block_corner used, const float *v, float *w)
{
    apply((options){.backward = true}, a, whole_panels(used), (operands){.v = v, .w = w});
}

static void clear(size_t count, float *x)
{
    memset(x, 0, size_round_up(count, PANEL_ROWS) * sizeof(float));
}

static void run(size_t count, const block_step *steps, const float *x, float *y)
{
    for (const block_step *now = steps; now < steps + count; now++) {
        const block *const a = &now->entries;
        const block_corner all = {now->row_count, a->columns};
        const size_t row = now->first_row;
        const size_t column = now->first_column;
        switch (now->kind) {
        case STEP_ERASE:
            clear(all.rows, y + row);
            break;
        case STEP_REPLACE:
            apply((options){.forward = true}, a, all, (operands){.x = x + column, .y = y + row});
            break;
        case STEP_AS_IS:
            apply((options){.forward = true, .accumulate = true}, a, all, (operands){.x = x + column, .y = y + row});
            break;
        case STEP_TRANSPOSED:
            apply((options){.backward = true}, a, all, (operands){.v = x + row, .w = y + column});
            break;
        case STEP_BOTH:
            apply((options){true, true, true}, a, all, (operands){x + column, y + row, x + row, y + column});
            break;
        }
    }
}

const block_kernels HSB_THIS_TARGET(hsb_block_kernels) = {multiply, add_product, add_transposed, clear, run};
