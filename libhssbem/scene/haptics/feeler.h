/* The scene's side of haptics: the local model of what a tool touches, holds or is about to touch. */
#ifndef HSB_SCENE_HAPTICS_FEELER_H
#define HSB_SCENE_HAPTICS_FEELER_H

#include "scene/haptics/give.h"
#include "scene/haptics/local_model.h"
#include "scene/haptics/touch.h"

/* What is known of one part of the tool against one body. */
typedef struct touch_history {
    approach search;
    tool_touch last;
    tissue_give give;
    tissue_give guess; /* that each touch starts from; its first_size is 0 until there is one */
    vec3 guessed_at;   /* on the body at rest */
} touch_history;

typedef struct grasp_history {
    uint64_t serial; /* of the grasp that it is about, or 0 */
    vec3 force;      /* on the tissue */
    vec3 couple;
    tissue_give give;
    tissue_give twist;
} grasp_history;

typedef struct tissue_feeler {
    coupling spring;
    pose tool_was;
    pose parts_were[HSSBEM_MOST_TOOL_PARTS];
    grasp_history held;
    touch_history *touches; /* for each slot of a body, one for each part */
    size_t part_count;
} tissue_feeler;

/* After a step, adds patches to a model that has none. */
void hsb_feel_tissue(tissue_feeler *feeler, hssbem_scene *scene, uint32_t tool_slot, local_model *model);

void hsb_feeler_forget(tissue_feeler *feeler);

#endif
