/* Triangulating a share of a triangle by clipping ears. The polygon may have slits of no width and corners that
 * coincide, and even one that crosses itself gets triangles whose border it is. */
#ifndef HSB_FIELD_EARS_H
#define HSB_FIELD_EARS_H

#include "mesh/mesh.h"

typedef struct polygon_corner {
    uint32_t vertex;
    double x, y; /* These are the weights of the triangle's second and third corners. */
} polygon_corner;

/* Takes the best ear off an anticlockwise polygon of three corners or more, which then has one fewer. */
triangle hsb_clip_ear(size_t count, polygon_corner *corners);

#endif
