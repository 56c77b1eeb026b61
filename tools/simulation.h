/* What solve computes: one equilibrium, a series of frames in time, or a frame for each fit of a registration. */
#ifndef TOOLS_SIMULATION_H
#define TOOLS_SIMULATION_H

#include "loads.h"
#include "tools.h"

typedef struct frame {
    size_t number; /* or ONLY_FRAME */
    double seconds;
    bool is_last;
    bool is_summed_up; /* This holds for a fit, and for the one frame with all the loads at their fullest. */
    bool has_converged;
    hssbem_body *body;
    load_list applied;
    size_t landmark_count;
    toolbox tools;
    hssbem_registration *fit; /* This is NULL unless the frame is a fit. */
} frame;

typedef void (*frame_visitor)(void *context, const frame *now);

/* Returns how many numbered frames there will be, which is 0 for a single result. */
size_t count_frames(const arguments *given, const hssbem_model *model);

/* Hands each frame to `visit`. Every call with the same arguments gives the same frames. */
void simulate(const arguments *given, const hssbem_model *model, frame_visitor visit, void *context);

#endif
