/* Rows: the one kind of condition that a solve finds forces for, and the store that they last in.
 *
 * Springs, given displacements, landmarks, contacts, grasps and ties are all rows. A row has up to three directions,
 * and unless its law limits the force it meets, along each,
 *
 *     direction . (the weighted sum of the displacements of its points) = target - compliance * (direction . force).
 *
 * Each point receives its weight times the force. All is in the caller's units and along the world's axes. */
#ifndef HSB_CONSTRAINT_ROWS_H
#define HSB_CONSTRAINT_ROWS_H

#include <stdbool.h>

#include "base/key_table.h"
#include "base/mat3.h"

typedef struct row_term {
    uint32_t body; /* The owner of the store gives both numbers their meaning. */
    uint32_t point;
    double weight;
} row_term;

typedef enum row_law {
    ROW_BILATERAL, /* It bears any force. */
    ROW_NODAL,     /* The same, on one point, along x, y and z and with one compliance, so that any axes would do. */
    /* Signorini's condition: the force along the first direction is not negative, and is zero unless the row is met.
     * Coulomb's law limits that along the other two, which have one compliance, to the friction times it. */
    ROW_UNILATERAL
} row_law;

typedef struct constraint_row {
    uint64_t key; /* A row that is added under the key of one in the last solve starts from that one's force. */
    row_law law;
    uint32_t direction_count;
    uint32_t term_count;
    row_term *terms;
    /* Where it is not NULL, each term has a matrix in place of its weight, which acts along the row's own three
     * directions. */
    const mat3 *matrices;
    vec3 directions[3]; /* They are orthonormal. */
    double targets[3];
    double compliances[3];
    double friction;
    bool is_internal; /* Its two ends are at one place of one solid, so it cannot turn that. */

    /* Unless the first is HSB_NONE, the row is on a proxy too, and counts its points' displacement from that proxy's at
     * a position. That moves with the proxy's first joint and, if the second is not 0, with that one too. */
    uint32_t proxy;
    uint32_t joint;
    vec3 position;

    vec3 force; /* It is a guess until a solve makes it the answer. */
    bool slides;

    /* A solve notes here where the row's forces are among its unknowns, its cone, and the unit of those forces. */
    uint32_t first_unknown;
    uint32_t cone;
    double force_unit;
} constraint_row;

typedef struct row_store {
    size_t count;
    constraint_row *rows;
    size_t term_count;
    row_term *terms;

    bool is_solved;   /* The solver sets this, so that the next clear remembers the rows' forces. */
    vec3 *remembered; /* The forces of the last rows that were solved and cleared. */
    key_table table;
} row_store;

/* Check the arena before using it. */
row_store hsb_rows_allocate(size_t row_capacity, size_t term_capacity, arena *owner);

/* Copies the rows, and all that is remembered, into a store that is no smaller. */
void hsb_rows_copy(const row_store *from, row_store *to);

/* Drops the rows, and remembers their forces. */
void hsb_rows_clear(row_store *store);

/* Drops the rows and their forces. */
void hsb_rows_forget(row_store *store);

/* Appends a row with a force that is remembered, or zero. The caller fills in its terms and, for each direction, the
 * direction, the target and the compliance. The store must have the capacity. */
constraint_row *hsb_rows_add(row_store *store, uint64_t key, row_law law, uint32_t direction_count,
                             uint32_t term_count);

/* Gives a row the directions x, y and z, with one compliance. */
static inline void row_set_isotropic(constraint_row *row, vec3 target, double compliance)
{
    for (size_t k = 0; k < 3; k++) {
        row->directions[k] = mat3_identity().columns[k];
        row->compliances[k] = compliance;
    }
    vec3_store(target, row->targets);
}

/* The force on one term's point when the row has a unit force along one of its directions. */
static inline vec3 row_term_weight(const constraint_row *row, size_t term, size_t direction)
{
    if (row->matrices == NULL) {
        return vec3_scale(row->terms[term].weight, row->directions[direction]);
    }
    const mat3 axes = {{row->directions[0], row->directions[1], row->directions[2]}};
    return mat3_apply(&axes, row->matrices[term].columns[direction]);
}

/* The same under the row's own force. */
static inline vec3 row_term_force(const constraint_row *row, size_t term)
{
    if (row->matrices == NULL) {
        return vec3_scale(row->terms[term].weight, row->force);
    }
    const mat3 axes = {{row->directions[0], row->directions[1], row->directions[2]}};
    return mat3_apply(&axes, mat3_apply(&row->matrices[term], mat3_apply_transposed(&axes, row->force)));
}

#endif
