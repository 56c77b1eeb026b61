/* replay FILE: presses a ball into the model of build_organ, lets the organ ring, and then feels it with a haptic
 * device. It prints each number after the name of its quantity, for comparing between machines. */
#include "require.h"

enum { STEPS = 12, TICKS_PER_STEP = 10, MODES = 8, POINTS = 3, MOST_NODES = 1000 };

static const double step_seconds = 0.01;
static const double touching_height = 0.05; /* of the centre of the ball */
static const double points[3 * POINTS] = {0.002, 0.001, 0.003, 0.004, 0, 0.02, 0.03, 0.01, 0};

static void print(const char *name, size_t count, const double *values)
{
    for (size_t i = 0; i < count; i++) {
        printf("%s %.17g\n", name, values[i]);
    }
}

static void print_fields(hssbem_body *body)
{
    static double values[3 * MOST_NODES];
    static float vertices[3 * MOST_NODES];
    const hssbem_model *const model = hssbem_body_model(body);
    const size_t node_count = hssbem_model_node_count(model);
    REQUIRE(node_count <= MOST_NODES);
    REQUIRE_OK(hssbem_body_get_displacements(body, node_count, values));
    print("displacement", 3 * node_count, values);

    hssbem_probe *probe = NULL;
    REQUIRE_OK(hssbem_probe_create(model, POINTS, points, &probe));
    REQUIRE_OK(hssbem_probe_get_stresses(probe, body, POINTS, values));
    print("stress", 6 * (size_t)POINTS, values);
    hssbem_probe_destroy(probe);

    const hssbem_mesh *const lump = hssbem_model_inclusion_mesh(model, 0);
    const size_t vertex_count = hssbem_mesh_vertex_count(lump);
    hssbem_display *display = NULL;
    REQUIRE(vertex_count <= MOST_NODES);
    REQUIRE_OK(hssbem_display_create_inside(model, lump, &display));
    REQUIRE_OK(hssbem_display_get_vertices(display, body, vertex_count, vertices, 0, NULL, 0));
    for (size_t i = 0; i < 3 * vertex_count; i++) {
        values[i] = (double)vertices[i] - hssbem_mesh_positions(lump)[i];
    }
    print("lump", 3 * vertex_count, values);
    hssbem_display_destroy(display);
}

static void press_and_let_go(hssbem_scene *scene, hssbem_body *body, hssbem_tool *ball)
{
    double values[MODES];
    for (int step = 0; step < STEPS; step++) {
        REQUIRE_OK(hssbem_tool_move(ball, (double[]){0.0003 * step, 0.001, touching_height - 0.0005 * step}, NULL));
        REQUIRE_OK(hssbem_scene_step(scene, step_seconds));
        REQUIRE_OK(hssbem_tool_get_force(ball, values, NULL));
        print("tool_force", 3, values);
    }
    REQUIRE(hssbem_scene_contact_count(scene) > 0);
    print_fields(body);
    REQUIRE_OK(hssbem_tool_teleport(ball, (double[]){0, 0.001, touching_height + 0.002}, NULL));
    for (int step = 0; step < STEPS; step++) {
        REQUIRE_OK(hssbem_scene_step(scene, step_seconds));
        REQUIRE_OK(hssbem_body_get_mode_amplitudes(body, MODES, values));
        print("mode_amplitude", MODES, values);
    }
}

static void feel(hssbem_scene *scene, hssbem_tool *ball)
{
    hssbem_haptics *haptics = NULL;
    REQUIRE_OK(hssbem_haptics_create(scene, ball, 10, 500, 0, 0, &haptics));
    for (int tick = 1; tick <= STEPS * TICKS_PER_STEP; tick++) {
        const double position[3] = {0, 0.001, touching_height + 0.002 - 0.00005 * tick};
        double force[3];
        REQUIRE_OK(hssbem_haptics_update(haptics, tick * step_seconds / TICKS_PER_STEP, position, NULL, force, NULL));
        print("haptic_force", 3, force);
        if (tick % TICKS_PER_STEP == 0) {
            REQUIRE_OK(hssbem_scene_step(scene, step_seconds));
        }
    }
    hssbem_haptics_destroy(haptics);
}

int main(int argc, char **argv)
{
    hssbem_model *model = NULL;
    hssbem_body *body = NULL;
    hssbem_tool *ball = NULL;
    hssbem_scene *scene = NULL;
    REQUIRE(argc == 2);
    REQUIRE_OK(hssbem_model_load(argv[1], &model));
    REQUIRE_OK(hssbem_body_create(model, &body));
    REQUIRE_OK(hssbem_tool_create_sphere(0.02, &ball));
    REQUIRE_OK(hssbem_tool_set_friction(ball, 0.2));
    REQUIRE_OK(hssbem_scene_create(&scene));
    REQUIRE_OK(hssbem_scene_add_body(scene, body));
    REQUIRE_OK(hssbem_scene_add_tool(scene, ball));
    press_and_let_go(scene, body, ball);
    feel(scene, ball);
    hssbem_scene_destroy(scene);
    hssbem_tool_destroy(ball);
    hssbem_body_destroy(body);
    hssbem_model_destroy(model);
    return 0;
}
