/* The grasp handle, from inside. */
#ifndef HSB_SCENE_TIES_GRASP_H
#define HSB_SCENE_TIES_GRASP_H

#include "hssbem/grasp.h"
#include "scene/attachment.h"
#include "scene/ties/grasp_points.h"

/* It holds points on up to three bodies. */
enum { MAX_HELD_POINTS = 3 * MAX_GRASP_POINTS };

typedef struct held_point {
    surface_site end;
    vec3 in_tool;

    uint32_t jaw;     /* the part that squeezes it, or HSB_NONE; the next three are used only then */
    vec3 in_jaw;      /* where it was, in that part's frame */
    vec3 inwards;     /* in the tool's frame */
    double clearance; /* how far the jaw travels before it squeezes */

    double compliance; /* It is for a modulus of 1. */
    vec3 position;     /* where the last solve held it */
    vec3 target;       /* The last solve wanted this displacement. */
    vec3 force;        /* on the tissue */
} held_point;

struct hssbem_grasp {
    attachment member;
    uint32_t jaws[2];
    double slip_force;

    hssbem_grasp_state state;
    uint64_t serial; /* it grows with each attach */
    pose tool_was;   /* at the last attach or step */
    size_t count;
    held_point points[MAX_HELD_POINTS];
    double radius; /* the root mean square distance of the points from their centre; never 0 */
    vec3 force;    /* on the tool */
    vec3 torque;

    bool is_sliding; /* The next solve lets the tissue slide. */
    bool has_slid;   /* The last solve did so, and the tissue did fall behind. */
    vec3 pull;       /* While it slides, the force on the tissue has this direction. */
};

/* The grasp of the tool in this slot, or NULL. */
const hssbem_grasp *hsb_find_grasp(const hssbem_scene *scene, uint32_t tool_slot);

#endif
