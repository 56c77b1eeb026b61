/* A poke of constant depth and width that travels round a crescent, as in Figure 4 of the paper. It prints the force
 * at each angle, in newtons. With a folder as its argument, it also writes each shape there for ParaView. */
#include <math.h>
#include <stdio.h>

#include "crescent.h"

enum { FRAME_COUNT = 12, STEPS_PER_FRAME = 10 };

static const double poke_radius = 0.012;
static const double poke_depth = 0.006;

int main(int argc, char **argv)
{
    hssbem_body *const organ = create_crescent();
    hssbem_scene *scene;
    hssbem_tool *poke;
    check(hssbem_scene_create(&scene));
    check(hssbem_tool_create_sphere(poke_radius, &poke));
    check(hssbem_scene_add_body(scene, organ));
    check(hssbem_scene_add_tool(scene, poke));

    const double orbit = CRESCENT_RADIUS + poke_radius - poke_depth; /* about its middle, where it runs along x */
    for (int step = 0; step < FRAME_COUNT * STEPS_PER_FRAME; step++) {
        const double angle = 2 * M_PI * step / (FRAME_COUNT * STEPS_PER_FRAME);
        check(hssbem_tool_move(poke, (double[]){0, orbit * sin(angle), orbit * cos(angle)}, NULL));
        check(hssbem_scene_step(scene, 0.01));
        if (step % STEPS_PER_FRAME == 0) {
            double force[3];
            check(hssbem_tool_get_force(poke, force, NULL));
            printf("%3.0f degrees: %6.3f %6.3f %6.3f\n", angle * 180 / M_PI, force[0], force[1], force[2]);
            write_frame(argc > 1 ? argv[1] : NULL, step / STEPS_PER_FRAME, scene, organ);
        }
    }
    hssbem_scene_destroy(scene);
    hssbem_tool_destroy(poke);
    hssbem_body_destroy(organ);
    return 0;
}
