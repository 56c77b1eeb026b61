/* What the hierarchical route will cost. */
#ifndef HSB_PRECOMPUTE_HIERARCHICAL_FORECAST_H
#define HSB_PRECOMPUTE_HIERARCHICAL_FORECAST_H

#include "precompute/hierarchical/accuracy.h"

/* Predicts the cost for the top of the problem's tree that the route works on. It also fills in the share of the time
 * that goes to each cluster. Errors: MEMORY. */
hssbem_status hsb_forecast(const compliance_problem *problem, const cluster_tree *tree, const route_accuracy *accuracy,
                           double *shares, route_cost *cost);

#endif
