/* The conditions of a run of frames: patches that are pushed towards the middle of an organ while they move. */
#ifndef BENCH_FRAMES_SCRIPT_H
#define BENCH_FRAMES_SCRIPT_H

#include "frames/reference.h"

enum { MAX_PATCHES = 3 };

typedef struct contact {
    size_t node_count; /* in all patches together, the same in every frame */
    size_t patch_count;
    bool springs; /* or given displacements */
    bool jumps;   /* to a random place in each frame, or glides */
} contact;

/* A frame's conditions and its exact answer. */
typedef struct frame {
    uint32_t *nodes; /* in rising order */
    double *targets;
    float *displacements; /* of every node */
    float *force;         /* the sum of the forces on the touched nodes, and then the sum of their sizes */
} frame;

typedef struct script {
    reference *exact;
    contact touch;
    double spring_compliance; /* of every touched node; 0 for given displacements */
    size_t frame_count;
    frame *frames;
    arena memory;
} script;

script script_create(reference *exact, contact touch);
void script_destroy(script *scene);

/* The frame at any step of an endless run, in which a glide goes to and fro. */
const frame *script_frame(const script *scene, size_t step);

/* The total force of springs with this compliance on the touched nodes, given the displacements of all nodes. */
vec3 spring_force(const script *scene, const frame *now, double compliance, const double *displacements);

/* The nodes in this share of the surface, and at least one. */
size_t nodes_in_share(const reference *exact, double share);

/* For reports. */
extern const char script_description[];

#endif
