/* The unit in which steps of a scene are measured, so that their targets hold on any machine. */
#ifndef BENCH_HARNESS_BARE_FRAME_H
#define BENCH_HARNESS_BARE_FRAME_H

#include "harness/bench.h"
#include "harness/timing.h"

/* This is a sentence for reports. */
extern const char bare_frame_definition[];

/* Returns the median, in seconds. The model must have anchors, and be in metres. */
double time_bare_frame(const hssbem_model *model);

#endif
