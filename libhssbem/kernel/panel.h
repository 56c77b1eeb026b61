/* A triangle with all that its integrals need. */
#ifndef HSB_KERNEL_PANEL_H
#define HSB_KERNEL_PANEL_H

#include "mesh/mesh.h"

/* Edge k runs from corner k to corner k + 1, and faces corner k + 2. */
typedef struct panel {
    vec3 corners[3];
    vec3 tangents[3];
    vec3 outwards[3]; /* in the plane, at right angles to each edge */
    double lengths[3];
    double slopes[3]; /* of the hat function that is 0 on each edge: one over the triangle's height there */
    vec3 normal;
    vec3 centroid;
    double radius; /* about the centroid */
    double area;
    double flatness; /* a point that is no higher than this lies in the plane, to rounding */
    uint32_t vertices[3];
    uint32_t places[3]; /* Panels touch where these agree. They are the vertices, unless a cut has doubled those. */
} panel;

panel hsb_panel(const surface *shape, size_t triangle_index);

/* The point with these values of the three hat functions. */
static inline vec3 panel_point(const panel *face, vec3 hats)
{
    const vec3 two = vec3_add_scaled(vec3_scale(hats.x, face->corners[0]), hats.y, face->corners[1]);
    return vec3_add_scaled(two, hats.z, face->corners[2]);
}

/* grad(phi) x n for the hat function of a corner. Guenter's derivative of phi u is u x this. */
static inline vec3 panel_curl(const panel *face, size_t corner)
{
    const size_t facing = (corner + 1) % 3;
    return vec3_scale(face->slopes[facing], face->tangents[facing]);
}

#endif
