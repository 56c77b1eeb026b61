/* Draws the organ, what is inside it, and the hand. */
#ifndef VIEW_STAGE_H
#define VIEW_STAGE_H

#include "camera.h"
#include "hand.h"
#include "layer.h"

typedef struct stage {
    bool shows_stress, shows_inside;
    double top_stress; /* The colour scale ends here. It grows to hold what it is shown, until it is set to 0. */

    GLuint program;
    layer surface, ball;
    size_t inner_count;
    layer *inner; /* the inclusions, then the cavities; NULL until they are shown */

    hssbem_body *snapshot;
    size_t mode_count; /* The vertex shader adds this many modes. */

    hssbem_probe *probe; /* NULL until stress is shown */
    double *stresses, *von_mises;
    float *marks;
    GLuint mark_buffer;
} stage;

/* `surface` is the model's mesh, or one that lies near it. */
stage create_stage(const hssbem_model *model, const hssbem_mesh *surface, double ball_radius);
void free_stage(stage *set);

void draw_stage(stage *set, const specimen *organ, const hand *mouse, const camera *lens, double aspect);

#endif
