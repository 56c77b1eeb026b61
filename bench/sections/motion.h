/* Frames with one feature of motion, in turn with bare ones. */
#ifndef BENCH_SECTIONS_MOTION_H
#define BENCH_SECTIONS_MOTION_H

#include "frames/script.h"
#include "harness/report.h"
#include "harness/timing.h"

typedef enum motion_feature {
    LARGE_ROTATION,
    VIBRATION,
    GRAVITY,
    MOVING_BONE,
    RELEASED_ANCHORS,
    FEATURE_COUNT
} motion_feature;

extern const char *const feature_names[FEATURE_COUNT];
extern const char feature_description[];

typedef struct motion_cost {
    timing bare_time;
    timing time;
    double iterations;   /* the mean */
    double largest_turn; /* of any node in the last frame, in radians */
} motion_cost;

/* Both models are of the script's organ, with a density and with its anchors as a bone. It checks the answers. */
motion_cost play_feature(motion_feature feature, const hssbem_model *bare_model, const hssbem_model *model,
                         const script *scene);

#endif
