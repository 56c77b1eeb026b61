/* A site is a place on the surface of a body of a scene. */
#ifndef HSB_SCENE_SITE_H
#define HSB_SCENE_SITE_H

#include <string.h>

#include "base/sizes.h"
#include "body/handover/transfer.h"
#include "mesh/queries.h"

/* A weighted mean of three points of one part of a body. The points are the model's, not its nodes. */
typedef struct surface_site {
    uint32_t body; /* Its slot, or HSB_NONE for the world, whose displacement is 0. */
    uint32_t points[3];
    double weights[3];
} surface_site;

static inline surface_site site_at_point(uint32_t body, uint32_t point)
{
    return (surface_site){body, {point, point, point}, {1, 0, 0}};
}

static inline surface_site site_at_foot(uint32_t body, const surface *rest, const surface_point *foot)
{
    const uint32_t *const corners = rest->triangles[foot->triangle].corners;
    return (surface_site){
        body, {corners[0], corners[1], corners[2]}, {foot->weights[0], foot->weights[1], foot->weights[2]}};
}

/* The mean, over a site's points, of a vector for each point of its body. */
static inline vec3 site_mean(const surface_site *end, const vec3 *values)
{
    const vec3 first = vec3_scale(end->weights[0], values[end->points[0]]);
    const vec3 two = vec3_add_scaled(first, end->weights[1], values[end->points[1]]);
    return vec3_add_scaled(two, end->weights[2], values[end->points[2]]);
}

/* Keeps a site at its place of the surface, if it is on the body in this slot, which has taken a cut model. */
static inline void site_take_cut(surface_site *site, uint32_t slot, const model_transfer *transfer)
{
    if (site->body == slot) {
        point_mean mean;
        memcpy(mean.points, site->points, sizeof mean.points);
        memcpy(mean.weights, site->weights, sizeof mean.weights);
        mean = hsb_transfer_mean(transfer, &mean);
        memcpy(site->points, mean.points, sizeof mean.points);
        memcpy(site->weights, mean.weights, sizeof mean.weights);
    }
}

#endif
