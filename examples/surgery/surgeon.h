/* The surgeon's script: a shaft lifts the lobe by 8 cm, jaws grasp the fundus, pull it by 4 cm and twist it by 90
 * degrees, and a hook frees the gallbladder from its bed. */
#ifndef EXAMPLES_SURGERY_SURGEON_H
#define EXAMPLES_SURGERY_SURGEON_H

#include "operation.h"

typedef enum phase { LIFTING, GRASPING, PULLING, TWISTING, DISSECTING, PHASE_COUNT } phase;

const char *phase_name(phase stage);
size_t phase_seconds(phase stage);

/* This is what the surgeon remembers between steps. It starts from {0}. */
typedef struct surgeon {
    vector under_lobe;
    vector grip;         /* The grasper's tip closes here. */
    vector grasper_axis; /* It points from the tip to the handle. */
    vector hook_tip;
    vector hook_axis; /* It lies along the bed, where the gallbladder was before it was pulled. */
} surgeon;

/* Moves the instruments for one step of a phase, and steps the scene. Phases and their steps are taken in order. */
hssbem_status operate(surgeon *hands, const operation *op, phase stage, size_t step, size_t step_count);

#endif
