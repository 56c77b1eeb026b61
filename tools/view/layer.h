/* A mesh on the graphics card, which may move with a body. */
#ifndef VIEW_LAYER_H
#define VIEW_LAYER_H

#include <stdbool.h>

#include "graphics.h"

typedef struct layer {
    hssbem_display *display; /* NULL for a rigid one */
    hssbem_mesh *sphere;     /* A rigid one is made of this. */
    float *vertices;         /* a position and a normal for each */
    GLuint array, buffer, corner_buffer, node_buffer;
    GLsizei corner_count;
    bool faces_in;
} layer;

/* Returns a layer on the model's surface. It takes over the display, which was made of the uncut mesh. Each vertex
 * knows the three nodes that are under it. */
layer outer_layer(const hssbem_model *model, hssbem_display *display, const hssbem_mesh *uncut);
layer inner_layer(const hssbem_model *model, const hssbem_mesh *mesh);
/* Returns a rigid layer, which shape_capsule fills in. */
layer capsule_layer(void);
/* Makes it all that is within a radius of the segment from the origin to a point, which for a ball is the origin. */
void shape_capsule(layer *drawn, double radius, vector end);
void free_layer(layer *drawn);

void move_layer(layer *drawn, hssbem_body *body);
/* A see-through layer is drawn without the side that is turned away. */
void draw_layer(const layer *drawn, GLuint program, vector tint, double opacity);

#endif
