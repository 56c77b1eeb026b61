/* What solve computes: one equilibrium, or a series of frames in time. */
#ifndef TOOLS_SIMULATION_H
#define TOOLS_SIMULATION_H

#include "loads.h"
#include "tools.h"

typedef struct frame {
    size_t number; /* or ONLY_FRAME */
    double seconds;
    bool is_last;
    bool is_summed_up; /* the one frame with all the loads at their fullest */
    bool has_converged;
    hssbem_body *body;
    load_list applied;
    size_t landmark_count;
    toolbox tools;
} frame;

typedef void (*frame_visitor)(void *context, const frame *now);

/* Hands each frame to `visit`. Every call with the same arguments gives the same frames. */
void simulate(const arguments *given, const hssbem_model *model, frame_visitor visit, void *context);

#endif
