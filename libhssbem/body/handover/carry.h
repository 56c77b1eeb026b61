/* Carrying a body over to a new one of the cut model. What needs only the two models is planned ahead. */
#ifndef HSB_BODY_HANDOVER_CARRY_H
#define HSB_BODY_HANDOVER_CARRY_H

#include "body/body.h"
#include "body/handover/transfer.h"
#include "model/cells.h"

/* How a part of the cut model stands to the one that it was of. */
typedef struct part_descent {
    const model_part *former;
    uint32_t former_number;
    bool is_whole;            /* Nothing has come off. */
    uint8_t cells[MAX_CELLS]; /* The former cell that each of its own is, or lies in. */
    double *overlaps;         /* For each former mode that vibrates, the amount of each of its own in it. */
} part_descent;

typedef struct carry_plan {
    model_transfer transfer;
    part_descent *parts;
    /* These are scratch. */
    vec3 *former_field;
    vec3 *field;
    uint32_t *nodes;
} carry_plan;

/* Errors: MEMORY. */
hssbem_status hsb_carry_plan(const hssbem_model *former, const hssbem_model *cut, arena *owner, carry_plan *plan);

/* Sets the amounts of a part's vibrating modes in some displacements of its points, less what its anchors account for.
 */
void hsb_find_mode_amounts(const model_part *part, const vec3 *displacements, double *amounts);

/* These are frame-safe, and come in this order. `to` is as it was made, and `from` has finished its solution. The first
 * takes all that the caller has set, and the second all that solves have left. */
void hsb_carry_conditions(const carry_plan *plan, const hssbem_body *from, hssbem_body *to);
void hsb_carry_state(const carry_plan *plan, const hssbem_body *from, hssbem_body *to);

/* The load case of the former model that one of a part's was. */
size_t hsb_former_case(const hssbem_model *former, const model_part *part, size_t load_case);

#endif
