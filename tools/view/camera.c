/* Frames an organ, and moves round it. */
#include "camera.h"

#include <stdlib.h>

#include "tools/console.h"
#include "tools/picture.h"

#define FILLED_SHARE 0.72 /* of the window: leaves room for the text, and to pull */
#define ORBIT_RATE 2.0    /* in radians for each half height */
#define NEAREST 0.2       /* in sizes of the organ */
#define FARTHEST 20.0

static void square_up(camera *lens, vector back, vector up)
{
    lens->back = direction_of(back);
    lens->right = direction_of(cross(up, lens->back));
    lens->up = cross(lens->back, lens->right);
}

camera camera_on(const hssbem_mesh *mesh, vector back, double aspect)
{
    const size_t count = hssbem_mesh_vertex_count(mesh);
    double *const zeros = ALLOCATE(count, double);
    framing chosen = {0};
    widen_framing(&chosen, &(scene){.mesh = mesh, .values = zeros, .view = back});
    free(zeros);

    const bounds box = bounds_of(mesh);
    camera lens = {.centre = scaled(0.5, plus(box.low, 1, box.high)), .size = longest_side(box)};
    square_up(&lens, chosen.view, fabs(chosen.view.z) < 0.9 ? (vector){0, 0, 1} : (vector){0, 1, 0});
    for (size_t k = 0; k < 3 * hssbem_mesh_triangle_count(mesh); k++) {
        const vector p = plus(vector_at(hssbem_mesh_positions(mesh), hssbem_mesh_triangles(mesh)[k]), -1, lens.centre);
        const double reach = fmax(fabs(dot(p, lens.right)) / aspect, fabs(dot(p, lens.up)));
        lens.distance = fmax(lens.distance, dot(p, lens.back) + FOCAL_LENGTH * reach / FILLED_SHARE);
    }
    return lens;
}

vector eye_of(const camera *lens)
{
    return plus(lens->centre, lens->distance, lens->back);
}

static vector across(const camera *lens, vector shift)
{
    return plus(scaled(shift.x, lens->right), shift.y, lens->up);
}

vector ray_through(const camera *lens, vector place)
{
    return plus(scaled(-1, lens->back), 1 / FOCAL_LENGTH, across(lens, place));
}

void orbit(camera *lens, vector shift)
{
    const double yaw = ORBIT_RATE * shift.x;
    const double pitch = ORBIT_RATE * shift.y;
    const vector back = plus(scaled(cos(yaw), lens->back), -sin(yaw), lens->right);
    square_up(lens, plus(scaled(cos(pitch), back), -sin(pitch), lens->up),
              plus(scaled(cos(pitch), lens->up), sin(pitch), back));
}

void pan(camera *lens, vector shift)
{
    lens->centre = plus(lens->centre, -lens->distance / FOCAL_LENGTH, across(lens, shift));
}

void zoom(camera *lens, double factor)
{
    lens->distance = fmin(fmax(lens->distance / factor, NEAREST * lens->size), FARTHEST * lens->size);
}
