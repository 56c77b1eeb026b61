/* The scene's side of haptics: the local model of what a tool touches, holds or is about to touch. */
#ifndef HSB_SCENE_HAPTICS_MODEL_BUILDER_H
#define HSB_SCENE_HAPTICS_MODEL_BUILDER_H

#include "scene/haptics/local_model.h"
#include "scene/haptics/secant.h"
#include "scene/haptics/touch.h"

/* What is known of one part of the tool against one body. */
typedef struct touch_history {
    approach search;
    tool_touch last;
    tissue_compliance tissue;
    tissue_compliance guess; /* that each touch starts from; its first_size is 0 until there is one */
    vec3 guessed_at;         /* on the body at rest */
} touch_history;

typedef struct grasp_history {
    uint64_t serial; /* of the grasp that it is about, or 0 */
    vec3 force;      /* on the tissue */
    vec3 couple;
    tissue_compliance tissue;
    tissue_compliance twist;
} grasp_history;

typedef struct model_builder {
    coupling spring;
    pose tool_was;
    pose parts_were[HSSBEM_MOST_TOOL_PARTS];
    grasp_history held;
    touch_history *touches; /* for each slot of a body, one for each part */
    size_t part_count;
} model_builder;

/* After a step, adds patches to a model that has none. */
void hsb_build_local_model(model_builder *builder, hssbem_scene *scene, uint32_t tool_slot, local_model *model);

void hsb_model_builder_forget(model_builder *builder);

#endif
