/* A body's share of a handover: it takes a cut model, or only more capacity for the rows of its scene. All is made
 * ahead, from what no frame-safe call changes, and changes places with what the body has. */
#ifndef HSB_BODY_HANDOVER_HANDOVER_H
#define HSB_BODY_HANDOVER_HANDOVER_H

#include "body/handover/transfer.h"
#include "hssbem/body.h"

typedef struct body_handover body_handover;

/* Refuses a model unless it is the body's or was cut from that, and a body unless it is in a scene or not, as is said.
 * Errors: ARGUMENT. */
hssbem_status hsb_body_check_handover(const hssbem_body *body, const hssbem_model *model, bool is_in_scene);

/* It keeps the body alive. The model has passed that check. Errors: MEMORY, CAPACITY. */
hssbem_status hsb_body_handover_create(hssbem_body *body, const hssbem_model *model, size_t shared_rows,
                                       body_handover **handover);
/* Accepts NULL. */
void hsb_body_handover_destroy(body_handover *handover);

/* The rest is frame-safe. This one tells whether the body's model and capacities are as they were. */
bool hsb_body_handover_fits(const body_handover *handover);
void hsb_body_handover_apply(body_handover *handover);

/* A body with the model and the capacities that this one will have, until the handover is applied. */
const hssbem_body *hsb_body_handover_preview(const body_handover *handover);
/* It is there only if the model changes. */
const model_transfer *hsb_body_handover_transfer(const body_handover *handover);

#endif
