/* A slightly tilted plane that comes down on a crescent, as in Figure 5 of the paper. It prints the force and the
 * contacts at each depth. With a folder as its argument, it also writes each shape there for ParaView. */
#include <stdio.h>

#include "crescent.h"

enum { FRAME_COUNT = 12 };

static const double descent = 0.001; /* in each frame */

int main(int argc, char **argv)
{
    hssbem_body *const organ = create_crescent();
    hssbem_scene *scene;
    hssbem_tool *plane;
    check(hssbem_scene_create(&scene));
    check(hssbem_tool_create_plane((double[]){0.08, 0.05, -1}, &plane));
    check(hssbem_tool_set_friction(plane, 0.2));
    check(hssbem_scene_add_body(scene, organ));
    check(hssbem_scene_add_tool(scene, plane));

    for (int frame = 0; frame < FRAME_COUNT; frame++) {
        const double height = CRESCENT_RADIUS + descent * (1 - frame);
        double force[3];
        check(hssbem_tool_move(plane, (double[]){0, 0, height}, NULL));
        check(hssbem_scene_step(scene, 0.01));
        check(hssbem_tool_get_force(plane, force, NULL));
        printf("height %4.1f mm: %5.3f N upwards, from %zu contacts\n", 1000 * height, force[2],
               hssbem_scene_contact_count(scene));
        write_frame(argc > 1 ? argv[1] : NULL, frame, scene, organ);
    }
    hssbem_scene_destroy(scene);
    hssbem_tool_destroy(plane);
    hssbem_body_destroy(organ);
    return 0;
}
