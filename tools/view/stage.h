/* Draws the organ, what is inside it, and the hand. */
#ifndef VIEW_STAGE_H
#define VIEW_STAGE_H

#include "camera.h"
#include "hand.h"
#include "layer.h"

typedef struct table {
    GLuint buffer, texture;
} table;

typedef struct stage {
    bool shows_stress, shows_inside;
    double top_stress; /* The colour scale ends here. It grows to hold what it is shown, until it is set to 0. */

    GLuint program;
    const hssbem_mesh *uncut; /* The surface is made of this. */
    layer surface, tool;
    size_t inner_count;
    layer *inner; /* the inclusions, then the cavities; NULL until they are shown */

    hssbem_body *snapshot;
    size_t mode_count; /* The vertex shader adds this many modes. */

    hssbem_probe *probe; /* NULL until stress is shown */
    double *stresses, *von_mises;
    float *marks;
    table mode_table, mark_table;
} stage;

/* `surface` is the model's mesh, or one that lies near it, and must outlast the stage. */
stage create_stage(const specimen *organ, const hssbem_mesh *surface);
/* Call it when the organ has another model. It takes over a display for that, or makes one if that is NULL. */
void show_model(stage *set, const specimen *organ, hssbem_display *display);
void free_stage(stage *set);

void draw_stage(stage *set, const specimen *organ, const hand *mouse, const camera *lens, double aspect);

#endif
