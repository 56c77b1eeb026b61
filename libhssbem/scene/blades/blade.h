/* The blade handle, from inside. */
#ifndef HSB_SCENE_BLADES_BLADE_H
#define HSB_SCENE_BLADES_BLADE_H

#include "scene/blades/bite.h"
#include "scene/blades/sweep.h"

/* Scissors have two edges. A blade can be in three bodies at once, and is blunt to any more. */
enum { MAX_EDGES = 2, MAX_STROKES = 3 };

/* This is one edge in one body. */
typedef struct sunk_edge {
    cut_front front;
    vec3 ends[2];  /* The edge was here in the world after the last step, */
    uint32_t node; /* and this node near it */
    vec3 node_was; /* was here. */
    bool is_biting;
    bite grip;
    bool is_blocked;
    double idle_slip; /* The bite has slid this far without cutting anything. */
} sunk_edge;

/* A stroke lasts from when a blade cuts its way into a body until it is clear of that. */
typedef struct stroke {
    uint32_t body; /* It is HSB_NONE in a free place. */
    bool has_entered;
    bool has_snipped; /* Scissors have closed, and not opened since. */
    sunk_edge edges[MAX_EDGES];
} stroke;

struct hssbem_blade {
    attachment member;
    size_t edge_count;
    uint32_t parts[MAX_EDGES];
    vec3 ends[2]; /* These are in the frame of each part. */
    double cutting_force;
    bool is_switched_on;

    double opening;  /* The tips of scissors were sent this far apart in the last step, */
    bool is_closing; /* which was less than before. */
    vec3 force;
    stroke strokes[MAX_STROKES];
};

/* The bite that bears most, of all blades of the tool in this slot, or NULL. `total` gets the force of all. */
const bite *hsb_find_bite(const hssbem_scene *scene, uint32_t tool_slot, vec3 *total);

/* These are the stages of a stroke, in stroke.c. */

/* Begins one in each body that presses hard enough on the edges. */
void hsb_begin_strokes(hssbem_blade *blade);
/* Readies one for a step. */
void hsb_prepare_stroke(hssbem_blade *blade, stroke *one);
/* Follows one after a step, and ends it if the blade is out. */
void hsb_follow_stroke(hssbem_blade *blade, stroke *one);
/* Ends one wherever the blade is. */
void hsb_end_stroke(hssbem_blade *blade, stroke *one);

static inline const tool_part *blade_part(const hssbem_blade *blade, size_t edge)
{
    return &blade->member.scene->tools[blade->member.tool_slot]->parts[blade->parts[edge]];
}

static inline double blade_threshold(const hssbem_blade *blade)
{
    return blade->is_switched_on ? 0 : blade->cutting_force;
}

static inline double bite_limit(const hssbem_blade *blade, const sunk_edge *edge)
{
    return edge->is_blocked ? HUGE_VAL : blade_threshold(blade);
}

#endif
