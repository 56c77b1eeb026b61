/* The cells of a part, whose mean displacement gradients carry finite strain. Everything is in the part's own
 * coordinates, for a shear modulus of 1 in its main material.
 *
 * H holds each cell's mean gradient, as a matrix by columns: du_i/dx_j of cell c is at 9 c + 3 j + i. Its conjugate q
 * is a uniform first Piola stress in each cell, times the cell's volume, which acts on top of the linear stress. For
 * the load x and the answer y of the whole compliance C (compliance/compliance.h), and the load cases' amounts a,
 *
 *     K H = Psi' x + case_loads a - q            y = C x + the cases' answers - Psi K^-1 q
 *
 * So K is the part's stiffness condensed onto the cells, and a column of Psi is the answer to a unit entry of H. Unlike
 * the packed compliance and the cases' answers, they have no mode split off. Without anchors they are relieved like C:
 * a turn of the mean axes adds to H, and inertia meets the torque of q. */
#ifndef HSB_MODEL_CELLS_H
#define HSB_MODEL_CELLS_H

#include "base/array_kernels.h"
#include "mesh/partition_plan.h"
#include "model/model.h"

enum { MAX_CELLS = 64, CELL_ROWS = 9, CELL_BLEND_SIZE = 4 };

/* The linear energy of a cell is  H' D H / 2 = volume (shear_modulus |dev sym H|^2 + bulk_modulus (tr H)^2 / 2). */
typedef struct part_cell {
    vec3 centre;
    double volume;
    double shear_modulus;
    double bulk_modulus; /* finite, even at a Poisson ratio of 0.5 */
} part_cell;

/* The cells that a point moves with. The weights are not negative, add up to 1, and vary smoothly over the part. */
typedef struct cell_blend {
    uint8_t cells[CELL_BLEND_SIZE];
    float weights[CELL_BLEND_SIZE];
} cell_blend;

typedef struct cell_set {
    size_t count; /* at most MAX_CELLS; 0 only where hsb_add_missing_cells cannot find any */
    const part_cell *cells;
    const cell_blend *blends; /* for each point */

    /* K has 9 count rows and columns, with no padding. It is positive definite, and K - D is semidefinite. */
    const double *stiffness;
    /* Psi has cell_width numbers for each row of a padded vector in scaled coordinates. Its padding is zero. */
    const float *shapes;
    const double *case_loads; /* 9 count numbers for each load case */
    /* For each entry of q, a column of the hidden surfaces' state under its opposite. NULL if there are none. */
    const float *hidden_states;

    /* L' L is K - D of the same part without anchors, plus weak links between neighbours, and L is zero on any uniform
     * H. For each place p of `order` in turn, `variation` has nine rows of L, on the cells at the places 0 to p. Each
     * is padded with zeros to variation_width(p). Those of place 0 are zero. */
    const uint8_t *order;
    const double *variation;

    /* Only a cut reads the rest. */
    size_t main_count;   /* The cells of the main material come first. */
    partition_plan plan; /* It slices the main material into those. */
    /* For each row of the hidden vertices, this has a column of their state under a force there. */
    const float *shell_states;
} cell_set;

static inline size_t variation_width(size_t place)
{
    return size_round_up(CELL_ROWS * (place + 1), 8);
}

static inline size_t variation_size(size_t count)
{
    size_t size = 0;
    for (size_t place = 0; place < count; place++) {
        size += CELL_ROWS * variation_width(place);
    }
    return size;
}

static inline size_t cell_width(const cell_set *set)
{
    return size_round_up(CELL_ROWS * set->count, ARRAY_STEP);
}

/* Gives the cells with the largest scores their excess over the next one's, as weights. It spoils the scores. */
cell_blend hsb_blend_of_cell_scores(size_t count, double *scores);

/* Returns the blend of a point inside the part. It visits every point of the surface, but for any that are flagged. */
cell_blend hsb_cell_blend_inside(const model_part *part, const cell_set *set, vec3 position, const bool *is_left_out);

/* Saves or loads the cells of a part whose hidden surfaces are there. */
void hsb_archive_cells(archive *file, const model_part *part, size_t padded_rows, cell_set *set);

/* Finds the cells of the parts of a loaded model that have none, as in format 1. That takes about as long as a build,
 * so a library that only runs saved models leaves them without. Errors: MEMORY, CORRUPT. */
hssbem_status hsb_add_missing_cells(hssbem_model *model);

#endif
