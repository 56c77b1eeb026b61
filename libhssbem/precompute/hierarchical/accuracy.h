/* How finely the hierarchical route works to meet a tolerance. This is only a first guess, since the route measures its
 * error. It depends on the solid's softness: how far its softest point gives under a force, against how far a compact
 * solid's would. A liver has about 10, and a beam of 20 to 1 about 10,000. */
#ifndef HSB_PRECOMPUTE_HIERARCHICAL_ACCURACY_H
#define HSB_PRECOMPUTE_HIERARCHICAL_ACCURACY_H

#include "base/mixed_matrix.h"
#include "precompute/hierarchical/outline.h"
#include "precompute/route.h"

typedef struct route_accuracy {
    /* Couplings between unknowns of unit energy are dropped below these. */
    double thresholds[2]; /* for each kind of unknown */
    double anchor_threshold;
    far_medium medium;
    precision couplings; /* between clusters */
} route_accuracy;

/* Chooses thresholds that are expected to give errors of this share of the problem's tolerance. */
route_accuracy hsb_route_accuracy(const compliance_problem *problem, double share);

/* Returns what the threshold for one kind of unknown is multiplied by, in a cluster of this many vertices. */
double hsb_loosening(size_t kind, size_t vertex_count);

#endif
