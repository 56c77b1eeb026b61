/* Making scenes, moving their tools, and measuring their bodies. */
#include "scene/stage.h"

#include "mesh/queries.h"

stage make_stage(organ subject, hssbem_tool *tool)
{
    stage set = {.subject = subject, .tool = tool};
    ASSERT_OK(hssbem_scene_create(&set.scene));
    ASSERT_OK(hssbem_scene_add_body(set.scene, subject.body));
    if (tool != NULL) {
        ASSERT_OK(hssbem_scene_add_tool(set.scene, tool));
    }
    return set;
}

void destroy_stage(stage *set)
{
    destroy_organ(&set->subject); /* first, to show that the scene keeps its members alive */
    hssbem_tool_destroy(set->tool);
    hssbem_scene_destroy(set->scene);
}

void replace_tool(stage *set, hssbem_tool *tool, vec3 position)
{
    if (set->tool != NULL) {
        ASSERT_OK(hssbem_scene_remove_tool(set->scene, set->tool));
        hssbem_tool_destroy(set->tool);
    }
    hssbem_scene_reset(set->scene);
    set->tool = tool;
    ASSERT_OK(hssbem_scene_add_tool(set->scene, tool));
    ASSERT_OK(hssbem_tool_teleport(tool, XYZ(position), NULL));
}

organ make_anchored(hssbem_mesh *mesh, double anchored_below)
{
    return make_organ(mesh, (organ_recipe){.poisson = STAGE_POISSON, .anchored_below = anchored_below});
}

organ make_block(void)
{
    return make_anchored(box_mesh((vec3){1, 2, 2}, 3, 10, 10), -0.49);
}

organ make_ball(size_t triangle_count)
{
    return make_anchored(sphere_mesh(1, triangle_count), -0.3);
}

hssbem_mesh *shifted_mesh(hssbem_mesh *mesh, vec3 shift)
{
    hssbem_mesh *shifted;
    ASSERT_OK(hssbem_mesh_transform(mesh, (double[]){1, 0, 0, shift.x, 0, 1, 0, shift.y, 0, 0, 1, shift.z}, &shifted));
    hssbem_mesh_destroy(mesh);
    return shifted;
}

hssbem_tool *sphere_tool(double radius)
{
    hssbem_tool *tool;
    ASSERT_OK(hssbem_tool_create_sphere(radius, &tool));
    return tool;
}

hssbem_tool *capsule_tool(double radius, vec3 start, vec3 end)
{
    hssbem_tool *tool;
    ASSERT_OK(hssbem_tool_create_capsule(radius, XYZ(start), XYZ(end), &tool));
    return tool;
}

hssbem_tool *plane_tool(void)
{
    hssbem_tool *tool;
    ASSERT_OK(hssbem_tool_create_plane((double[]){-1, 0, 0}, &tool));
    return tool;
}

hssbem_tool *mesh_tool(hssbem_mesh *mesh, hssbem_mesh_role role)
{
    hssbem_tool *tool;
    ASSERT_OK(hssbem_tool_create_mesh(mesh, role, &tool));
    hssbem_mesh_destroy(mesh);
    return tool;
}

void read_organ(const organ *o)
{
    ASSERT_OK(hssbem_body_get_displacements(o->body, o->count, &o->displacements->x));
    ASSERT_OK(hssbem_body_get_forces(o->body, o->count, &o->forces->x));
}

void step_stage(const stage *set)
{
    ASSERT_OK(hssbem_scene_step(set->scene, STAGE_SECONDS));
    read_organ(&set->subject);
}

vec3 move_tool(const stage *set, vec3 position, size_t step_count)
{
    const vec3 way = vec3_sub(position, tool_position(set->tool));
    for (size_t left = step_count; left-- > 0;) {
        const vec3 next = vec3_add_scaled(position, -(double)left / (double)step_count, way);
        ASSERT_OK(hssbem_tool_move(set->tool, XYZ(next), NULL));
        step_stage(set);
    }
    return tool_force(set->tool);
}

vec3 tool_force(const hssbem_tool *tool)
{
    double force[3];
    ASSERT_OK(hssbem_tool_get_force(tool, force, NULL));
    return vec3_load(force);
}

vec3 tool_position(const hssbem_tool *tool)
{
    double position[3];
    ASSERT_OK(hssbem_tool_get_pose(tool, position, NULL));
    return vec3_load(position);
}

bool is_finished(const hssbem_scene *scene)
{
    int finished;
    ASSERT_OK(hssbem_scene_get_convergence(scene, NULL, NULL, &finished));
    return finished != 0;
}

void shift_anchors(const organ *o, vec3 shift)
{
    for (uint32_t node = 0; node < o->count; node++) {
        ASSERT_OK(hssbem_body_set_displacements(o->body, o->anchored[node], &node, XYZ(shift)));
    }
}

vec3 deformed_position(const organ *o, size_t node)
{
    return vec3_add(o->positions[node], o->displacements[node]);
}

vec3 anchor_force(const organ *o)
{
    vec3 sum = {0, 0, 0};
    for (size_t node = 0; node < o->count; node++) {
        sum = vec3_add_scaled(sum, o->anchored[node], o->forces[node]);
    }
    return sum;
}

double largest_displacement(const organ *o)
{
    double largest = 0;
    for (size_t node = 0; node < o->count; node++) {
        const double length = vec3_length(o->displacements[node]);
        largest = length <= largest ? largest : isnan(length) ? HUGE_VAL : length;
    }
    return largest;
}

double distance_to_organ(const organ *o, vec3 point)
{
    const surface *const shape = &hssbem_model_mesh(o->model)->surface;
    double least = HUGE_VAL;
    for (size_t t = 0; t < shape->triangle_count; t++) {
        const uint32_t *const corners = shape->triangles[t].corners;
        double weights[3];
        const vec3 closest =
            hsb_closest_on_triangle(point, deformed_position(o, corners[0]), deformed_position(o, corners[1]),
                                    deformed_position(o, corners[2]), weights);
        least = fmin(least, vec3_distance(closest, point));
    }
    return least;
}
