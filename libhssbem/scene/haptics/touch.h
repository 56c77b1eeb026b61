/* Where one part of a tool presses on one body, or would first touch it, summed up as one place. */
#ifndef HSB_SCENE_HAPTICS_TOUCH_H
#define HSB_SCENE_HAPTICS_TOUCH_H

#include "scene/scene.h"

typedef struct tool_touch {
    bool exists;
    surface_site end; /* of the body, there */
    vec3 position;
    vec3 normal; /* into the body */
    double gap;  /* 0 if it presses */
    vec3 force;  /* on the body */
    vec3 couple; /* the rest of the load, about the position */
    double friction;
    bool slides;
} tool_touch;

/* The last search for the point of a body that is nearest to a part. None is {0}. */
typedef struct approach {
    bool is_known;
    surface_site nearest;
    double gap;
    vec3 in_part;    /* where that point was, in the part's frame */
    size_t next_tip; /* of the part, to search from */
} approach;

/* From the last step's contacts or, where there are none, from the surface. */
tool_touch hsb_find_touch(hssbem_scene *scene, uint32_t tool_slot, uint32_t part, uint32_t body_slot, approach *last);

#endif
