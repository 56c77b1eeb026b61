/* The linear operator of a part's cells, as one body's anchors leave it. model/cells.h has its notation.
 *
 * A vector over the cells has `width` doubles, of which the last few are zero. It is in the part's own coordinates. */
#ifndef HSB_BODY_STRAIN_CELL_OPERATOR_H
#define HSB_BODY_STRAIN_CELL_OPERATOR_H

#include "base/mat3.h"
#include "body/strain/cell_kernels.h"
#include "body/strain/point_kernels.h"
#include "compliance/strip.h"

enum { MAX_CELL_WIDTH = CELL_ROWS * MAX_CELLS };

/* Vectors that live for one call are on the stack. */
typedef union cell_vector {
    _Alignas(64) double at[MAX_CELL_WIDTH];
    mat3 cells[MAX_CELLS];
} cell_vector;

/* Two such vectors in single precision, one after the other. */
typedef struct cell_pair {
    _Alignas(64) float at[2 * MAX_CELL_WIDTH];
} cell_pair;

typedef struct cell_operator {
    const galerkin_operator *data;
    const cell_kernels *kernels;
    const point_kernels *points;
    const strip_kernels *strips;
    size_t count; /* of cells */
    size_t width;

    const double *stiffness; /* K */
    const float *shapes;     /* Psi */
    float *factor;           /* of K */
    double *unturned;        /* K - L' L, in tiles, with the cells in the order of L. */
    double *case_loads;      /* A vector for each load case. */
    double *mode_loads;      /* A vector for each of the model's modes. */
    float *case_remainders;  /* Padded vectors: the answer to each load case while H is held at zero. */
    double *bank;            /* Anyone may use these MAX_MODES vectors for the length of a call. */
    double *tiles;           /* The same goes for these, */
    float *float_bank;       /* and for MAX_MODES vectors in single precision. */
} cell_operator;

/* Check the arena, and then take the model's operator. */
cell_operator hsb_cells_allocate(const model_part *part, arena *owner);
void hsb_cells_take_model(cell_operator *cells, const model_part *part);

/* Sets K, Psi and the cases' loads to the model's, and derives nothing from them. */
void hsb_cells_read_model(cell_operator *cells);
void hsb_cells_factor(const cell_operator *cells, float *factor);

/* Finds the tiles, the modes' loads and the cases' remainders, once the rest is set. `answers` are those of the packed
 * compliance. */
void hsb_cells_prepare(const cell_operator *cells, const model_part *part, const float *answers);

/* x = K^-1 x */
static inline void cells_solve(const cell_operator *cells, cell_vector *x)
{
    cells->kernels->solve(cells->width, cells->factor, x->at);
}

/* y = K x */
static inline void cells_multiply(const cell_operator *cells, const cell_vector *x, cell_vector *y)
{
    const size_t order = CELL_ROWS * cells->count;
    memset(y->at + order, 0, (cells->width - order) * sizeof(double));
    cells->kernels->multiply(order, order, cells->stiffness, x->at, y->at);
}

/* The largest norm of a cell's matrix, or NaN. */
static inline double cells_largest(const cell_operator *cells, const cell_vector *x)
{
    double square = 0;
    for (size_t c = 0; c < cells->count; c++) {
        const double own = mat3_dot(&x->cells[c], &x->cells[c]);
        square = own > square || isnan(own) ? own : square;
    }
    return sqrt(square);
}

static inline double cells_dot(const cell_operator *cells, const cell_vector *x, const cell_vector *y)
{
    double sum;
    cells->kernels->multiply(1, cells->width, x->at, y->at, &sum);
    return sum;
}

/* y += factor x */
static inline void cells_add(const cell_operator *cells, double factor, const cell_vector *x, cell_vector *y)
{
    cells->kernels->add_transposed(1, cells->width, x->at, 1, &factor, y->at);
}

static inline void cells_clear(const cell_operator *cells, cell_vector *x)
{
    memset(x, 0, cells->width * sizeof(double));
}

static inline void cells_copy(const cell_operator *cells, const cell_vector *x, cell_vector *y)
{
    memcpy(y, x, cells->width * sizeof(double));
}

/* These take a vector into the order of L, and back. */
static inline void cells_sort(const cell_operator *cells, const cell_vector *x, cell_vector *sorted)
{
    cells_clear(cells, sorted);
    for (size_t place = 0; place < cells->count; place++) {
        sorted->cells[place] = x->cells[cells->data->cells.order[place]];
    }
}

static inline void cells_unsort(const cell_operator *cells, const cell_vector *sorted, cell_vector *x)
{
    cells_clear(cells, x);
    for (size_t place = 0; place < cells->count; place++) {
        x->cells[cells->data->cells.order[place]] = sorted->cells[place];
    }
}

/* These convert one vector of a pair, and multiply it by a factor. */
static inline void cells_widen(const cell_operator *cells, double factor, const cell_pair *pair, size_t which,
                               cell_vector *x)
{
    for (size_t i = 0; i < cells->width; i++) {
        x->at[i] = factor * (double)pair->at[which * cells->width + i];
    }
}

static inline void cells_narrow(const cell_operator *cells, double factor, const cell_vector *x, size_t which,
                                cell_pair *pair)
{
    for (size_t i = 0; i < cells->width; i++) {
        pair->at[which * cells->width + i] = (float)(factor * x->at[i]);
    }
}

static inline void cells_clear_pair(const cell_operator *cells, cell_pair *pair)
{
    memset(pair, 0, 2 * cells->width * sizeof(float));
}

/* A point's three rows of Psi. */
static inline const float *cells_shapes(const cell_operator *cells, size_t point)
{
    return cells->shapes + cells->width * cells->data->compliance.point_rows[point];
}

/* Makes a vector one column of a strip that is ARRAY_STEP wide. */
static inline void cells_put_in_strip(const cell_operator *cells, const cell_vector *x, size_t column, float *entries)
{
    for (size_t i = 0; i < cells->width; i++) {
        entries[i * ARRAY_STEP + column] = (float)x->at[i];
    }
}

/* y += factor Psi x, on the panel that starts at a row. Both are strips that are ARRAY_STEP wide. */
static inline void cells_spread_strip(const cell_operator *cells, size_t row, float factor, const float *x, float *y)
{
    const float_matrix panel = {cells->shapes + row * cells->width, PANEL_ROWS, cells->width, cells->width, 1};
    cells->strips->add_product(factor, panel, x, (strip){y, ARRAY_STEP});
}

static inline void cells_gather(const cell_operator *cells, size_t point, const point_pair *loads, cell_pair *sums)
{
    cells->points->gather(cells->width, cells_shapes(cells, point), loads, sums->at);
}

static inline point_pair cells_spread(const cell_operator *cells, size_t point, const cell_pair *gradients)
{
    return cells->points->spread(cells->width, cells_shapes(cells, point), gradients->at);
}

static inline turned_points cells_turned_points(const cell_operator *cells, const quaternion *turns, size_t count,
                                                const uint32_t *list)
{
    return (turned_points){cells->data, cells->shapes, turns, count, list};
}

/* loads += the loads of a range of cases, for amounts in the caller's unit of length. */
static inline void cells_add_cases(const cell_operator *cells, size_t first, size_t end, const double *amounts,
                                   double size, cell_vector *loads)
{
    cells->kernels->add_transposed(end - first, cells->width, cells->case_loads + first * cells->width, 1 / size,
                                   amounts + first, loads->at);
}

/* loads += factor times the loads of some amounts of the first modes. */
static inline void cells_add_modes(const cell_operator *cells, size_t count, double factor, const double *amounts,
                                   cell_vector *loads)
{
    cells->kernels->add_transposed(count, cells->width, cells->mode_loads, factor, amounts, loads->at);
}

#endif
