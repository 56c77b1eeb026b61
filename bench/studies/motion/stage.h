/* What the studies of motion share: measures of an answer, and a picture of several answers side by side. They draw,
 * and fail, as the hssbem command does. Units are metres, kilograms and seconds. */
#ifndef MOTION_STAGE_H
#define MOTION_STAGE_H

#include <stdio.h>

#include "tools/console.h"
#include "tools/geometry.h"

#define TISSUE_YOUNG 5000.0
#define TISSUE_POISSON 0.45
#define TISSUE_DENSITY 1060.0
#define DEGREE (M_PI / 180)

/* Returns the program's only argument, or the default if it has none. */
const char *picture_path(int argc, char **argv, const char *default_path);

/* Selects the vertices that lie at or beyond x, towards the sign of `side`. The caller destroys the selection. */
hssbem_selection *select_end(const hssbem_mesh *mesh, double x, double side);

/* Returns the displacements of the last answer. The caller frees them. */
double *displacements_of(hssbem_body *body);
vector mean_displacement(hssbem_body *body, const hssbem_selection *nodes);
/* Returns the percentage by which the volume of the material has grown. */
double swelling(hssbem_body *body);

/* A gallery gathers answers for one picture. It starts as zeros. */
typedef struct gallery {
    size_t cut_count; /* of the first triangles, those on the near side are left out, to show what is inside */
    size_t vertex_count, triangle_count, anchor_count;
    double *positions, *displacements, *anchors;
    uint32_t *triangles;
} gallery;

/* Adds the body's last answer, moved by an offset. */
void gallery_add(gallery *shown, hssbem_body *body, vector offset);
/* Draws the gallery from the side of -y, with z upwards, and frees it. */
void gallery_finish(gallery *shown, const char *path);

#endif
