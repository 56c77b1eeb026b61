/* A grasp lets two parts of an instrument hold tissue. The thread that steps the scene uses it. */
#ifndef HSSBEM_GRASP_H
#define HSSBEM_GRASP_H

#include <stddef.h>

#include "scene.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hssbem_grasp hssbem_grasp;

typedef enum hssbem_grasp_state {
    HSSBEM_GRASP_EMPTY = 0,
    HSSBEM_GRASP_HOLDING = 1,
    HSSBEM_GRASP_SLIPPED = 2 /* empty, since all the tissue has slid out */
} hssbem_grasp_state;

/* The jaws are parts of a tool in the scene, which can have one grasp. Giving one part twice makes it hold what it
 * touches, as a sucker or a mouse pointer does. The grasp keeps the scene alive. Errors: ARGUMENT, MEMORY, CAPACITY. */
hssbem_status hssbem_grasp_create(hssbem_scene *scene, hssbem_tool *tool, size_t jaw, size_t other_jaw,
                                  hssbem_grasp **grasp);
void hssbem_grasp_destroy(hssbem_grasp *grasp);

/* Every call below is frame-safe, and can fail with ARGUMENT. */

/* Attaches what now lies between the jaws or is pinched by them, which may be nothing, in place of what was held. It
 * then moves and turns with the tool, and its load counts in the tool's force and torque. */
hssbem_status hssbem_grasp_attach(hssbem_grasp *grasp);
/* Lets go. So does teleporting the tool, switching it off or resetting the scene. */
hssbem_status hssbem_grasp_release(hssbem_grasp *grasp);

/* Tissue that would pull harder than this slides through the jaws at about this force, until none is left between them.
 * At first it is INFINITY. */
hssbem_status hssbem_grasp_set_slip_force(hssbem_grasp *grasp, double force);
hssbem_status hssbem_grasp_get_slip_force(const hssbem_grasp *grasp, double *force);

hssbem_status hssbem_grasp_get_state(const hssbem_grasp *grasp, hssbem_grasp_state *state);
/* Whether it holds this body. It is 0 for NULL. */
int hssbem_grasp_holds(const hssbem_grasp *grasp, const hssbem_body *body);
/* The grasp's share of the tool's force and torque in the last step. Either output may be NULL. */
hssbem_status hssbem_grasp_get_force(const hssbem_grasp *grasp, double force[3], double torque[3]);

#ifdef __cplusplus
}
#endif

#endif
