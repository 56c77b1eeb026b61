/* The conditions on a body: its rows, and the loads on its nodes. Points are numbered as in the model. */
#ifndef HSB_BODY_CONDITIONS_H
#define HSB_BODY_CONDITIONS_H

#include "body/support.h"
#include "constraint/rows.h"

/* The given forces on one point. They do nothing while its displacement is given, or while it is an anchor. */
typedef struct nodal_load {
    uint32_t point;
    vec3 force;    /* This one keeps its direction in the world. */
    vec3 follower; /* This one is along the axes of the mesh, and turns with the material. */
    vec3 applied;  /* A solve sets this to what acted, in the world. */
} nodal_load;

/* One of the rows that the caller counts: the force of a stored row along a direction. */
typedef struct numbered_row {
    uint32_t row;
    vec3 direction;
} numbered_row;

/* A row on a material point. Each pass of a solve turns it with the material, and sets its targets. */
typedef struct embedded_row {
    uint32_t row;
    uint32_t nearest_point; /* This counts within the part, and the next is in the part's own coordinates. */
    vec3 position;
    vec3 target;
} embedded_row;

/* How many rows a body can hold besides one on each point. */
typedef struct condition_capacity {
    size_t rows;
    size_t more_terms; /* Each direction of a row counts its terms anew, and each row brings three. */
} condition_capacity;

typedef struct body_conditions {
    condition_capacity capacity;
    row_store rows;
    uint32_t *point_rows; /* For each point, the row of its springs or of its given displacement, or HSB_NONE. */
    bool has_unilateral;
    bool names_anchor; /* A displacement is given on one of the model's anchors. */

    size_t load_count;
    nodal_load *loads;
    uint32_t *point_loads; /* For each point, its place among the loads, or HSB_NONE. */
    bool has_pressures;
    size_t triangle_count;
    double *pressures; /* The loads have these, which are kept for each triangle in case it is cut. */

    size_t numbered_count;
    numbered_row *numbered;
    size_t numbered_term_count;

    size_t embedded_count;
    embedded_row *embedded;
    size_t case_count;  /* No part has more load cases. */
    vec3 *case_offsets; /* Each embedded row has that many. */
    size_t matrix_count;
    mat3 *matrices;
} body_conditions;

/* There are none at first. Errors: MEMORY. */
hssbem_status hsb_conditions_create(const hssbem_model *model, condition_capacity capacity, arena *owner,
                                    body_conditions *made);

/* These copy into conditions that are empty, and have no less capacity. The second leaves out all that is listed by
 * point or by triangle, and so serves for another model too. */
void hsb_conditions_copy(const hssbem_model *model, const body_conditions *from, body_conditions *to);
void hsb_conditions_copy_rows(const body_conditions *from, body_conditions *to);

/* Drops them all. The forces of the rows are remembered. */
void hsb_conditions_clear(body_conditions *conditions);

/* Fails with CAPACITY unless this many more numbered rows and terms fit. `cure` names the public call that helps. */
hssbem_status hsb_conditions_check_capacity(const body_conditions *conditions, size_t rows, size_t terms,
                                            const char *cure);

/* Adds a row whose directions the caller counts. They are x, y and z, unless there is one. `identity` tells it from
 * others that have had its number. */
constraint_row *hsb_conditions_add_numbered(body_conditions *conditions, uint32_t identity, uint32_t direction_count,
                                            const vec3 *directions, uint32_t term_count);

/* The key of a row on a point is that point, and those of numbered rows are above all of those. */
static inline bool key_is_point(uint64_t key)
{
    return key >> 32 == 0;
}

/* The row of a point's springs or of its given displacement, or NULL. */
static inline constraint_row *row_on_point(const body_conditions *conditions, size_t point)
{
    return conditions->point_rows[point] != HSB_NONE ? &conditions->rows.rows[conditions->point_rows[point]] : NULL;
}

static inline bool row_gives_displacement(const constraint_row *row)
{
    return row != NULL && row->law == ROW_NODAL && row->compliances[0] == 0;
}

/* Each of a body's own rows lies on one part. */
static inline bool part_has_point(const model_part *part, size_t point)
{
    return point - part->first_point < part->point_count;
}

/* The rigid motions that neither the anchors nor the bilateral rows stop, for a body that is turned so. */
rigid_modes hsb_loose_motions(const part_support *support, const body_conditions *conditions, quaternion rotation);

/* Fails with UNCONSTRAINED, and says how the part can move, if there are any. */
hssbem_status hsb_check_held(const hssbem_model *model, const part_support *support, const body_conditions *conditions,
                             quaternion rotation);

#endif
