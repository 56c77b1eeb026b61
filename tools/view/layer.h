/* A mesh on the graphics card, which may move with a body. */
#ifndef VIEW_LAYER_H
#define VIEW_LAYER_H

#include <stdbool.h>

#include "graphics.h"

typedef struct layer {
    hssbem_display *display; /* NULL for a rigid one */
    float *vertices;         /* a position and a normal for each */
    GLuint array, buffer;
    GLsizei corner_count;
    bool faces_in;
} layer;

/* Returns a layer on the model's surface. Each vertex knows the three nodes that are under it. */
layer outer_layer(const hssbem_model *model, const hssbem_mesh *mesh);
layer inner_layer(const hssbem_model *model, const hssbem_mesh *mesh);
/* Returns a sphere about the origin. */
layer ball_layer(double radius);
void free_layer(layer *drawn);

void move_layer(layer *drawn, hssbem_body *body);
/* A see-through layer is drawn without the side that is turned away. */
void draw_layer(const layer *drawn, GLuint program, vector tint, double opacity);

#endif
