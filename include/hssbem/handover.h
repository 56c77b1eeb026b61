/* A handover takes a running body over to a model that was cut from its own. It is made while steps go on, and applied
 * between two of them. */
#ifndef HSSBEM_HANDOVER_H
#define HSSBEM_HANDOVER_H

#include "scene.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hssbem_handover hssbem_handover;

/* Allocates all that the body and its scene will need with `cut`, which hssbem_model_cut gave for the body's present
 * model. The scene is the one that the body is in, or NULL if it is in none.
 *
 * Any thread may call this while another makes frame-safe calls on the body, the scene and all that is in it, but for
 * hssbem_handover_apply and hssbem_snapshot_restore. No other call on them may run meanwhile.
 * Errors: ARGUMENT (the model was not cut from the body's, or the scene is not the body's), MEMORY, CAPACITY. */
hssbem_status hssbem_handover_create(hssbem_scene *scene, hssbem_body *body, const hssbem_model *cut,
                                     hssbem_handover **handover);

/* Gives the body the cut model, on the thread that steps it. Every handle stays valid, and the body keeps its settings,
 * its conditions, its motion and its answer, in which the new nodes follow the old. So do the scene's contacts, ties,
 * grasps and haptics. If the sheet cut nothing, nothing changes. Frame-safe.
 * Errors: ARGUMENT (it has been applied, or since it was made the body or the scene has changed its model, members or
 * capacities: make a new one). */
hssbem_status hssbem_handover_apply(hssbem_handover *handover);

/* Frees what the body and the scene no longer need or, if it was not applied, what they would have. Any thread may call
 * it, while steps go on. */
void hssbem_handover_destroy(hssbem_handover *handover);

#ifdef __cplusplus
}
#endif

#endif
