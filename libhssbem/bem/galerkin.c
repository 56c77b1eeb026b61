/* Assembly of the Galerkin system from the integrals over pairs of panels: the dyads [W_ij], their trace W, and the
 * double layer L. With the mass matrix M, and Guenter's derivative G u = u x c, where c is a hat function's curl:
 *
 *     V = ((3 - 4 nu) W I + [W_ij]) / (4 (1 - nu))        H = 2 V - W I
 *     B = (M / 2 + L) I + H G
 *     D = W (2 (c_a . c_b) I - c_a c_b') - 2 G_a' H G_b    between vertices a and b */
#include "bem/galerkin.h"

#include <stdbool.h>
#include <string.h>

#include "base/sizes.h"

/* What one column panel has gathered from the panels around a row vertex. */
typedef struct vertex_sums {
    vec3 turned[3]; /* the columns of G' H */
    vec3 curl;      /* W c */
    double layer;   /* M / 2 + L */
} vertex_sums;

typedef struct assembly {
    double poisson;
    const patch *rows;
    const patch *columns;
    const galerkin_block *block;
    /* The next members describe the column panel at hand. */
    size_t column;
    size_t corner_count; /* those among the columns' vertices */
    size_t corners[3];
    size_t corner_vertices[3];
    vec3 corner_curls[3];
    vertex_sums sums[PATCH_MAX_VERTICES];
} assembly;

static inline vec3 *entries(matrix part, size_t row, size_t column)
{
    return (vec3 *)matrix_at(part, 3 * row, column);
}

/* The columns of a [W_ij] + b I. */
static inline void combine(double a, const double dyads[6], double b, vec3 columns[3])
{
    columns[0] = (vec3){a * dyads[0] + b, a * dyads[3], a * dyads[5]};
    columns[1] = (vec3){a * dyads[3], a * dyads[1] + b, a * dyads[4]};
    columns[2] = (vec3){a * dyads[5], a * dyads[4], a * dyads[2] + b};
}

/* Adds X G + b I to the 3x3 entries at a row and column of a part, for X given by its columns. */
static inline void add_derivative(const vec3 x[3], vec3 c, double b, matrix part, size_t row, size_t column)
{
    vec3 *const first = entries(part, row, 3 * column);
    vec3 *const second = entries(part, row, 3 * column + 1);
    vec3 *const third = entries(part, row, 3 * column + 2);
    *first = vec3_add_scaled(vec3_add_scaled(*first, c.y, x[2]), -c.z, x[1]);
    *second = vec3_add_scaled(vec3_add_scaled(*second, c.z, x[0]), -c.x, x[2]);
    *third = vec3_add_scaled(vec3_add_scaled(*third, c.x, x[1]), -c.y, x[0]);
    first->x += b;
    second->y += b;
    third->z += b;
}

/* The column panel is the first of the pair. */
static inline void add_pair(assembly *work, size_t row, const pair_integrals *pair)
{
    const panel *const face = &work->rows->panels[row];
    const bool same = memcmp(face->vertices, work->columns->panels[work->column].vertices, sizeof face->vertices) == 0;
    const double half_mass = same ? face->area / 6 : 0;
    const double w = pair->dyads[0] + pair->dyads[1] + pair->dyads[2];
    const double factor = 0.25 / (1 - work->poisson);
    const double diagonal = factor * (3 - 4 * work->poisson) * w;
    vec3 h[3];
    combine(2 * factor, pair->dyads, 2 * diagonal - w, h);

    if (row < work->rows->own_count) {
        if (work->column < work->columns->own_count) {
            vec3 v[3];
            combine(factor, pair->dyads, diagonal, v);
#pragma GCC unroll 3
            for (size_t j = 0; j < 3; j++) {
                *entries(work->block->parts[TRACTIONS][TRACTIONS], row, 3 * work->column + j) = v[j];
            }
        }
        for (size_t k = 0; k < work->corner_count; k++) {
            add_derivative(h, work->corner_curls[k], half_mass + pair->layers[0][work->corners[k]],
                           work->block->parts[TRACTIONS][DISPLACEMENTS], row, work->corner_vertices[k]);
        }
    }
#pragma GCC unroll 3
    for (size_t k = 0; k < 3; k++) {
        const size_t vertex = patch_vertex(work->rows, face, k);
        if (vertex < work->rows->vertex_count) {
            vertex_sums *const sums = &work->sums[vertex];
            const vec3 c = panel_curl(face, k);
#pragma GCC unroll 3
            for (size_t j = 0; j < 3; j++) {
                sums->turned[j] = vec3_add(sums->turned[j], vec3_cross(c, h[j]));
            }
            sums->curl = vec3_add_scaled(sums->curl, w, c);
            sums->layer += half_mass + pair->layers[1][k];
        }
    }
}

static inline void add_vertex_row(const assembly *work, size_t vertex)
{
    const vertex_sums *const sums = &work->sums[vertex];
    const matrix *const parts = work->block->parts[DISPLACEMENTS];
    if (work->column < work->columns->own_count) {
        for (size_t j = 0; j < 3; j++) {
            *entries(parts[TRACTIONS], vertex, 3 * work->column + j) = sums->turned[j];
            *matrix_at(parts[TRACTIONS], 3 * vertex + j, 3 * work->column + j) += sums->layer;
        }
    }
    for (size_t k = 0; k < work->corner_count; k++) {
        const vec3 c = work->corner_curls[k];
        const size_t column = work->corner_vertices[k];
        add_derivative(sums->turned, vec3_scale(2, c), -2 * vec3_dot(sums->curl, c), parts[DISPLACEMENTS], vertex,
                       column);
#pragma GCC unroll 3
        for (unsigned j = 0; j < 3; j++) {
            vec3 *const target = entries(parts[DISPLACEMENTS], vertex, 3 * column + j);
            *target = vec3_add_scaled(*target, vec3_component(c, j), sums->curl);
        }
    }
}

static void start_column(assembly *work, size_t column)
{
    const panel *const face = &work->columns->panels[column];
    work->column = column;
    work->corner_count = 0;
    for (size_t k = 0; k < 3; k++) {
        const size_t vertex = patch_vertex(work->columns, face, k);
        if (vertex < work->columns->vertex_count) {
            work->corners[work->corner_count] = k;
            work->corner_vertices[work->corner_count] = vertex;
            work->corner_curls[work->corner_count++] = panel_curl(face, k);
        }
    }
    memset(work->sums, 0, work->rows->vertex_count * sizeof(vertex_sums));
}

void hsb_galerkin_block(const pair_kernels *kernels, double poisson, const patch *rows, const patch *columns,
                        const galerkin_block *block)
{
    assembly work = {.poisson = poisson, .rows = rows, .columns = columns, .block = block};
    for (size_t column = 0; column < columns->panel_count; column++) {
        start_column(&work, column);
        for (size_t first = 0; first < rows->panel_count; first += GROUP_SIZE) {
            const size_t count = size_min(GROUP_SIZE, rows->panel_count - first);
            pair_integrals pairs[GROUP_SIZE];
            hsb_recall_pairs(&rows->near, kernels, &columns->panels[column], columns->triangles[column], count,
                             &rows->panels[first], &rows->triangles[first], &rows->groups[first / GROUP_SIZE], pairs);
            for (size_t i = 0; i < count; i++) {
                add_pair(&work, first + i, &pairs[i]);
            }
        }
        for (size_t vertex = 0; vertex < rows->vertex_count; vertex++) {
            add_vertex_row(&work, vertex);
        }
    }
}

void hsb_gather_tractions(const inner_loads *loads, const patch *piece, matrix gathered)
{
    for (size_t j = 0; j < gathered.columns; j++) {
        for (size_t i = 0; i < piece->own_count; i++) {
            *entries(gathered, i, j) = *entries(loads->tractions, piece->triangles[i], j);
        }
    }
}
