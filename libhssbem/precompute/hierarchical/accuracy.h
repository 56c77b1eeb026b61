/* How finely the hierarchical route must work to meet a tolerance. That depends on the solid's softness: how far its
 * softest point gives under a force, against how far a compact solid's would. A liver has about 10, and a beam of 20
 * to 1 about 10,000. */
#ifndef HSB_PRECOMPUTE_HIERARCHICAL_ACCURACY_H
#define HSB_PRECOMPUTE_HIERARCHICAL_ACCURACY_H

#include "precompute/hierarchical/outline.h"
#include "precompute/route.h"

typedef struct route_accuracy {
    /* Couplings between unknowns of unit energy are dropped below these. */
    double thresholds[2]; /* for each kind of unknown */
    double anchor_threshold;
    far_medium medium;
} route_accuracy;

route_accuracy hsb_route_accuracy(const compliance_problem *problem, double softness);

bool hsb_accuracy_suffices(const route_accuracy *used, const route_accuracy *needed);

/* Guesses the softness from the solid's size against its mean thickness. It misses thin necks and small anchors. */
double hsb_guess_softness(const compliance_problem *problem);

double hsb_measure_softness(const compliance_problem *problem, const hss_matrix *compliance);

/* Returns what the threshold for one kind of unknown is multiplied by, in a cluster of this many vertices. */
double hsb_loosening(size_t kind, size_t vertex_count);

#endif
