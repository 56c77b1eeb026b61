/* A shaded picture of a deformed organ. */
#ifndef TOOLS_PICTURE_H
#define TOOLS_PICTURE_H

#include "command.h"
#include "geometry.h"

typedef struct scene {
    const hssbem_mesh *mesh; /* as deformed */
    const double *values;    /* of its vertices, which colour it */
    const char *quantity;
    const char *unit;
    size_t anchor_count;
    const double *anchors; /* their positions, which are dotted */
    vector view;           /* the unit vector towards the eye, or zero to have one chosen */
    vector loaded_side;    /* the unit vector that the loaded surface faces, or zero */
} scene;

/* A framing is the camera and the colour scale that a series of pictures shares. It starts as zeros. */
typedef struct framing {
    vector view;
    bounds seen; /* along the camera's axes */
    double largest;
} framing;

/* Makes the framing hold this scene too. */
void widen_framing(framing *shared, const scene *shown);
void write_picture(const scene *shown, const framing *shared, const char *path);

/* Returns red, green and blue at a share of the scale, from 0 to 1. */
vector scale_colour(double share);

/* Returns the unit vector of --view, or zero if that option is missing. */
vector read_view(const arguments *given);

#endif
