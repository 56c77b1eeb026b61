/* A perspective camera that orbits a point. Places and shifts on the screen are in half heights of the window, from its
 * middle, with y upwards. */
#ifndef VIEW_CAMERA_H
#define VIEW_CAMERA_H

#include "tools/geometry.h"

#define FOCAL_LENGTH 3.5 /* in half heights: a field of 32 degrees, which distorts little */

typedef struct camera {
    vector centre;
    vector right, up, back;
    double distance;
    double size; /* of the organ */
} camera;

/* Returns a camera that shows the whole mesh in a window of this width over height. If `back` is zero, it chooses a
 * side. */
camera camera_on(const hssbem_mesh *mesh, vector back, double aspect);

vector eye_of(const camera *lens);
/* Returns the ray from the eye through a place on the screen, with a length of 1 along the line of sight. */
vector ray_through(const camera *lens, vector place);

/* Orbits the camera so that the organ seems to follow the shift. */
void orbit(camera *lens, vector shift);
void pan(camera *lens, vector shift);
void zoom(camera *lens, double factor);

#endif
