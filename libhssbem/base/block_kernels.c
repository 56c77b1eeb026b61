/* The products of packed blocks. One loop serves them all: its options are constants wherever it is inlined. */
#include <stdbool.h>

#include "base/block.h"
#include "base/sizes.h"
#include "base/vector/vector.h"

enum {
    VECTORS_PER_PANEL = PANEL_ROWS / FLOAT_LANES,
    /* A strip spans a whole leaf where the registers allow, since a transposed product sums lanes once for each. */
    STRIP_VECTORS = VECTORS_PER_PANEL == 2 ? 6 : 4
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

/* Takes a step's strip that starts at a panel. */
VECTOR_INLINE void run_strip(options does, size_t vectors, const block_step *now, size_t panel, const float *x,
                             float *y)
{
    const block *const a = &now->entries;
    strip s = {.vector_count = vectors, .stride = block_stride(a)};
    s.sum_count = 8 * vectors <= VECTOR_REGISTERS ? 2 : 1;
    const size_t row = now->first_row + panel * PANEL_ROWS;
#pragma GCC unroll 6
    for (size_t k = 0; k < vectors; k++) {
        s.y[0][k] = does.accumulate ? vfloat_load(y + row + k * FLOAT_LANES) : s.y[0][k];
        s.v[k] = does.backward ? vfloat_load(x + row + k * FLOAT_LANES) : s.v[k];
    }
    const char *entries = (const char *)a->data + panel * s.stride;
    const size_t float_end = (size_t)now->first_column + a->float_columns;
    const size_t end = (size_t)now->first_column + a->columns;
    size_t j = now->first_column;
    for (; j < float_end; j += COLUMN_STEP, entries += sizeof(float) * COLUMN_STEP * PANEL_ROWS) {
        step(does, false, entries, does.forward ? x + j : NULL, does.backward ? y + j : NULL, &s);
    }
    for (; j < end; j += COLUMN_STEP, entries += sizeof(uint16_t) * COLUMN_STEP * PANEL_ROWS) {
        step(does, true, entries, does.forward ? x + j : NULL, does.backward ? y + j : NULL, &s);
    }
#pragma GCC unroll 6
    for (size_t k = 0; k < vectors; k++) {
        if (does.forward) {
            vfloat_store(s.sum_count > 1 ? s.y[0][k] + s.y[1][k] : s.y[0][k], y + row + k * FLOAT_LANES);
        }
    }
}

/* Each kind and length of strip has a function of its own, since only constants keep a strip in registers. */
typedef void strip_function(const block_step *now, size_t panel, const float *x, float *y);

#define DEFINE_STRIP(name, vectors, ...)                                                                               \
    static void name##_##vectors(const block_step *now, size_t panel, const float *x, float *y)                        \
    {                                                                                                                  \
        if ((vectors) <= STRIP_VECTORS) {                                                                              \
            run_strip((options){__VA_ARGS__}, vectors, now, panel, x, y);                                              \
        }                                                                                                              \
    }
#define DEFINE_STRIPS(name, ...)                                                                                       \
    DEFINE_STRIP(name, 1, __VA_ARGS__)                                                                                 \
    DEFINE_STRIP(name, 2, __VA_ARGS__)                                                                                 \
    DEFINE_STRIP(name, 3, __VA_ARGS__)                                                                                 \
    DEFINE_STRIP(name, 4, __VA_ARGS__)                                                                                 \
    DEFINE_STRIP(name, 5, __VA_ARGS__)                                                                                 \
    DEFINE_STRIP(name, 6, __VA_ARGS__)                                                                                 \
    static strip_function *const name[] = {name##_1, name##_2, name##_3, name##_4, name##_5, name##_6}

DEFINE_STRIPS(replacing, .forward = true);
DEFINE_STRIPS(as_is, .forward = true, .accumulate = true);
DEFINE_STRIPS(transposed, .backward = true);
DEFINE_STRIPS(both, .forward = true, .accumulate = true, .backward = true);

static void clear(size_t count, float *x)
{
    memset(x, 0, size_round_up(count, PANEL_ROWS) * sizeof(float));
}

static void run(size_t count, const block_step *steps, const float *x, float *y)
{
    static strip_function *const *const kinds[] = {
        [STEP_REPLACE] = replacing, [STEP_AS_IS] = as_is, [STEP_TRANSPOSED] = transposed, [STEP_BOTH] = both};
    for (const block_step *now = steps; now < steps + count; now++) {
        if (now->kind == STEP_ERASE) {
            clear(now->row_count, y + now->first_row);
            continue;
        }
        const size_t vectors = size_divide_up(now->row_count, FLOAT_LANES);
        for (size_t first = 0; first < vectors; first += STRIP_VECTORS) {
            kinds[now->kind][size_min(vectors - first, STRIP_VECTORS) - 1](now, first / VECTORS_PER_PANEL, x, y);
        }
    }
}

/* Takes one step on whole panels, from x to y. */
static void run_one(step_kind kind, const block *a, block_corner used, const float *x, float *y)
{
    const uint32_t rows = (uint32_t)size_round_up(used.rows, PANEL_ROWS);
    run(1, &(block_step){block_columns(*a, 0, used.columns), 0, 0, rows, kind}, x, y);
}

static void multiply(const block *a, block_corner used, const float *x, float *y)
{
    run_one(STEP_REPLACE, a, used, x, y);
}

static void add_product(const block *a, block_corner used, const float *x, float *y)
{
    run_one(STEP_AS_IS, a, used, x, y);
}

static void add_transposed(const block *a, block_corner used, const float *v, float *w)
{
    run_one(STEP_TRANSPOSED, a, used, v, w);
}

const block_kernels HSB_THIS_TARGET(hsb_block_kernels) = {multiply, add_product, add_transposed, clear, run};
