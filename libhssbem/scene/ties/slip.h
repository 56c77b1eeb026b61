/* The law of a grasp's slip, which is that of perfect plasticity, solved by return mapping (Simo and Hughes,
 * "Computational Inelasticity"). A step first tries to hold. If that takes more than the slip force, it is solved again
 * with the slip force along the direction of the trial, and the tissue falls behind the jaws as far as it must. */
#ifndef HSB_SCENE_TIES_SLIP_H
#define HSB_SCENE_TIES_SLIP_H

#include "scene/ties/grasp.h"

/* Changes a row that holds a point into one that pulls it with its share of the slip force. */
void hsb_let_row_slide(const hssbem_grasp *grasp, const held_point *point, constraint_row *row);

/* After a solve, decides whether the next one holds or slides. Returns whether this one did the same. */
bool hsb_judge_slip(hssbem_grasp *grasp);

#endif
