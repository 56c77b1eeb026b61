/* Instruments that are made of capsules. Each has its tip, or the hinge of scissors, at its origin, and its shaft along
 * its z axis. */
#ifndef EXAMPLES_SURGERY_INSTRUMENTS_H
#define EXAMPLES_SURGERY_INSTRUMENTS_H

#include <hssbem.h>

#include "tools/vector.h"

/* A row holds a capsule's radius, start and end. */
typedef struct instrument_shape {
    size_t count;
    double rows[3][7];
} instrument_shape;

/* The jaws of the grasper and of the scissors open along x. Those of the scissors turn about their own origins. */
enum { GRASPER_SHAFT, LEFT_JAW, RIGHT_JAW };
enum { HOOK_SHAFT, HOOK_TIP };
enum { SCALPEL_HANDLE, SCALPEL_BLADE };
extern const instrument_shape RETRACTOR, GRASPER, HOOK, SCALPEL, SCISSORS;

/* It starts switched off. */
hssbem_status add_instrument(hssbem_scene *scene, const instrument_shape *shape, hssbem_tool **tool);

/* Switches it on. The shaft points along the axis, with the instrument's x level until it is twisted. */
hssbem_status move_instrument(hssbem_tool *tool, vector tip, vector axis, double twist);
/* Puts each jaw of a grasper this far from the shaft's axis. */
hssbem_status open_grasper(hssbem_tool *grasper, double opening);

double force_on(const hssbem_tool *tool);

/* Takes a step, and makes in line any cut that is due. A host that must not wait gives the run to another thread. */
hssbem_status step_and_cut(hssbem_scene *scene, hssbem_cutter *cutter, double seconds);

#endif
