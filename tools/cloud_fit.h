/* Fitting a body to a cloud of points on part of its surface, with no correspondences and in any unit. The cloud may
 * have outliers, and must start within some tens of degrees of its place.
 *
 * A failure is the library's, with its message; or it is MEMORY, or ARGUMENT for an empty cloud, with none. */
#ifndef TOOLS_CLOUD_FIT_H
#define TOOLS_CLOUD_FIT_H

#include <hssbem.h>

typedef struct point_cloud {
    size_t count;
    double *xyz;
    double noise; /* the standard deviation of a coordinate; positive */
} point_cloud;

/* Moves the cloud rigidly onto the model at rest. `motion` gets the three rows of the [R t] that did so. */
hssbem_status align_cloud(const hssbem_model *model, const point_cloud *cloud, double motion[12]);

/* Resets the body, holds its surface in the shape that fits an aligned cloud, and solves. The model needs no
 * anchors. */
hssbem_status bend_to_cloud(hssbem_body *body, const point_cloud *cloud);

#endif
