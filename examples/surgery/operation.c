/* The organs, the instruments and the surgeon's script. */
#include "operation.h"

#include <math.h>
#include <stdlib.h>

#include "try.h"

/* The liver is upside down, as when it is retracted. The gallbladder lies on it along x, with its neck towards -x. */
static const double LIVER_RADII[3] = {0.1, 0.07, 0.035};
static const double GALLBLADDER_RADII[3] = {0.04, 0.017, 0.02};
static const double FLATTENING = 0.15; /* of the gallbladder's underside */
static const double BED_GAP = 0.0005;  /* where it is least */
static const double BED_REACH = 0.003;

enum { GRASPER_SHAFT, LEFT_JAW, RIGHT_JAW };
enum { HOOK_SHAFT, HOOK_TIP };
static const double JAW_RADIUS = 0.002;
static const double GRIP_X = 0.03;
static const double CAUTERY_REACH = 0.005;

/* The script: the grasper closes until GRASPED, and the hook works from then until FREED. */
static const double GRASPED = 0.1;
static const double FREED = 0.9;
static const double LIFT_RADIANS = 1.2;
static const double SWEEP_COUNT = 7;

static double liver_height(double x, double y)
{
    return LIVER_RADII[2] * sqrt(1 - pow(x / LIVER_RADII[0], 2) - pow(y / LIVER_RADII[1], 2));
}

/* Makes a pear of an ellipsoid, flattens its underside, and lays it on the liver. */
static void shape_gallbladder(const double from[3], double to[3])
{
    const double girth = 1 + 0.35 * from[0] / GALLBLADDER_RADII[0];
    to[0] = from[0];
    to[1] = girth * from[1];
    to[2] = (from[2] > 0 ? girth : FLATTENING) * from[2] + FLATTENING * GALLBLADDER_RADII[2] + BED_GAP +
            liver_height(to[0], to[1]);
}

static hssbem_status create_gallbladder_mesh(size_t triangle_count, hssbem_mesh **mesh)
{
    hssbem_mesh *round = NULL;
    TRY(hssbem_mesh_create_ellipsoid(GALLBLADDER_RADII, triangle_count, &round));
    const size_t count = hssbem_mesh_vertex_count(round);
    double *const positions = malloc(3 * count * sizeof *positions);
    hssbem_status status = HSSBEM_ERROR_MEMORY;
    if (positions != NULL) {
        for (size_t i = 0; i < count; i++) {
            shape_gallbladder(hssbem_mesh_positions(round) + 3 * i, positions + 3 * i);
        }
        status =
            hssbem_mesh_create(count, positions, hssbem_mesh_triangle_count(round), hssbem_mesh_triangles(round), mesh);
    }
    free(positions);
    hssbem_mesh_destroy(round);
    return status;
}

/* It is anchored where it lies below the liver's middle, which the gallbladder nowhere does. Destroys the mesh. */
static hssbem_status add_organ(hssbem_scene *scene, hssbem_mesh *mesh, double young, hssbem_body **body)
{
    hssbem_selection *anchors = NULL;
    hssbem_builder *builder = NULL;
    hssbem_model *model = NULL;
    hssbem_status status;
    (void)((status = hssbem_selection_create(mesh, &anchors)) ||
           (status = hssbem_selection_add_half_space(anchors, (double[]){0, 0, -0.02}, (double[]){0, 0, -1})) ||
           (status = hssbem_builder_create(mesh, young, 0.45, &builder)) ||
           (status =
                hssbem_builder_fix(builder, hssbem_selection_count(anchors), hssbem_selection_vertices(anchors))) ||
           (status = hssbem_builder_set_refinement(builder, 0, 0)) || (status = hssbem_model_build(builder, &model)) ||
           (status = hssbem_body_create(model, body)) || (status = hssbem_scene_add_body(scene, *body)));
    hssbem_model_destroy(model);
    hssbem_builder_destroy(builder);
    hssbem_selection_destroy(anchors);
    hssbem_mesh_destroy(mesh);
    return status;
}

static uint32_t node_nearest(const hssbem_body *body, double x, double y, double z)
{
    const hssbem_model *const model = hssbem_body_model(body);
    const double *at = hssbem_model_node_positions(model);
    uint32_t nearest = 0;
    double least = HUGE_VAL;
    for (uint32_t node = 0; node < hssbem_model_node_count(model); node++, at += 3) {
        const double distance = hypot(at[0] - x, hypot(at[1] - y, at[2] - z));
        nearest = distance < least ? node : nearest;
        least = fmin(least, distance);
    }
    return nearest;
}

static hssbem_status add_organs(operation *op, size_t triangle_count)
{
    hssbem_mesh *mesh = NULL;
    TRY(hssbem_mesh_create_ellipsoid(LIVER_RADII, triangle_count, &mesh));
    TRY(add_organ(op->scene, mesh, 5000, &op->liver));
    TRY(create_gallbladder_mesh(triangle_count, &mesh));
    TRY(add_organ(op->scene, mesh, 3000, &op->gallbladder));
    TRY(hssbem_body_set_large_rotation(op->gallbladder, 1));
    TRY(hssbem_ties_create_adhesion(op->scene, op->gallbladder, op->liver, BED_REACH, 0, &op->bed));
    const uint32_t neck = node_nearest(op->gallbladder, -1, 0, 0);
    const uint32_t root = node_nearest(op->liver, -0.055, 0, liver_height(-0.055, 0));
    return hssbem_ties_create_ligaments(op->scene, op->gallbladder, op->liver, 1, &neck, &root, 1e5, 1e-5, &op->duct);
}

/* A capsule for each row: its radius, its start and its end. */
static hssbem_status add_instrument(hssbem_scene *scene, size_t count, const double (*rows)[7], hssbem_tool **tool)
{
    hssbem_tool *parts[HSSBEM_MOST_TOOL_PARTS] = {0};
    hssbem_status status = HSSBEM_OK;
    for (size_t k = 0; k < count && status == HSSBEM_OK; k++) {
        status = hssbem_tool_create_capsule(rows[k][0], rows[k] + 1, rows[k] + 4, &parts[k]);
    }
    if (status == HSSBEM_OK) {
        status = hssbem_tool_create_instrument(count, parts, tool);
    }
    for (size_t k = 0; k < count; k++) {
        hssbem_tool_destroy(parts[k]);
    }
    return status == HSSBEM_OK ? hssbem_scene_add_tool(scene, *tool) : status;
}

hssbem_status open_operation(operation *op, size_t triangle_count)
{
    const double grasper[][7] = {[GRASPER_SHAFT] = {0.0025, 0.012, 0, 0.014, 0.07, 0, 0.08},
                                 [LEFT_JAW] = {JAW_RADIUS, -0.004, 0, 0.002, 0.004, 0, -0.002},
                                 [RIGHT_JAW] = {JAW_RADIUS, -0.004, 0, 0.002, 0.004, 0, -0.002}};
    const double hook[][7] = {
        [HOOK_SHAFT] = {0.0015, 0.012, 0, 0.001, 0.12, 0, 0.012}, [HOOK_TIP] = {0.001, 0, 0, 0, 0.012, 0, 0.001}};
    TRY(hssbem_scene_create(&op->scene));
    TRY(add_organs(op, triangle_count));
    TRY(add_instrument(op->scene, 3, grasper, &op->grasper));
    TRY(add_instrument(op->scene, 2, hook, &op->hook));
    return hssbem_grasp_create(op->scene, op->grasper, LEFT_JAW, RIGHT_JAW, &op->grasp);
}

void close_operation(operation *op)
{
    hssbem_grasp_destroy(op->grasp);
    hssbem_ties_destroy(op->bed);
    hssbem_ties_destroy(op->duct);
    hssbem_tool_destroy(op->grasper);
    hssbem_tool_destroy(op->hook);
    hssbem_body_destroy(op->gallbladder);
    hssbem_body_destroy(op->liver);
    hssbem_scene_destroy(op->scene);
}

/* How much of the time from `start` to `end` has passed. */
static double share_of(double progress, double start, double end)
{
    return fmin(1, fmax(0, (progress - start) / (end - start)));
}

/* Where the hook has got to, from the fundus to the neck. */
static double front_x(double progress)
{
    return GALLBLADDER_RADII[0] * (1 - 2 * share_of(progress, GRASPED, FREED));
}

/* It comes down on the fundus and closes. Then it swings the part that is free about the hook, and pulls a little. */
static hssbem_status move_grasper(operation *op, double progress)
{
    const double top = GALLBLADDER_RADII[2] * sqrt(1 - pow(GRIP_X / GALLBLADDER_RADII[0], 2));
    double grip[3];
    shape_gallbladder((double[]){GRIP_X, 0, top}, grip);
    const double descent = share_of(progress, 0, GRASPED / 2);
    const double opening = JAW_RADIUS + 0.005 - 0.003 * share_of(progress, GRASPED / 2, GRASPED);
    TRY(hssbem_tool_move_part(op->grasper, LEFT_JAW, (double[]){0, opening, 0}, NULL));
    TRY(hssbem_tool_move_part(op->grasper, RIGHT_JAW, (double[]){0, -opening, 0}, NULL));

    const double lift = share_of(progress, GRASPED, 1);
    const double angle = LIFT_RADIANS * lift * lift;
    const double pivot[3] = {front_x(progress), 0, liver_height(front_x(progress), 0)};
    const double x = grip[0] - pivot[0];
    const double z = grip[2] - pivot[2];
    const double position[3] = {pivot[0] + x * cos(angle) - z * sin(angle), 0,
                                pivot[2] + x * sin(angle) + z * cos(angle) + 0.01 * (1 - descent) + 0.008 * sqrt(lift)};
    return hssbem_tool_move(op->grasper, position, (double[]){cos(angle / 2), 0, -sin(angle / 2), 0});
}

/* It sweeps from side to side through the bed, and tilts to keep its shaft off the liver. */
static hssbem_status move_hook(operation *op, double progress)
{
    const double x = front_x(progress) + 0.02 * (1 - share_of(progress, 0, GRASPED));
    const double y = GALLBLADDER_RADII[1] * sin(2 * M_PI * SWEEP_COUNT * share_of(progress, GRASPED, FREED));
    const double tilt = LIFT_RADIANS / 4 * pow(share_of(progress, GRASPED, FREED), 2);
    return hssbem_tool_move(op->hook, (double[]){x, y, liver_height(x, y) + BED_REACH / 3},
                            (double[]){cos(tilt / 2), 0, -sin(tilt / 2), 0});
}

hssbem_status step_operation(operation *op, double progress, double seconds)
{
    hssbem_grasp_state hold;
    TRY(hssbem_grasp_get_state(op->grasp, &hold));
    if (progress > GRASPED && hold == HSSBEM_GRASP_EMPTY) {
        TRY(hssbem_grasp_attach(op->grasp));
    }
    if (progress > GRASPED && progress <= FREED) {
        TRY(hssbem_ties_release_near(op->bed, op->hook, HOOK_TIP, CAUTERY_REACH, NULL));
    }
    TRY(move_grasper(op, progress));
    TRY(move_hook(op, progress));
    return hssbem_scene_step(op->scene, seconds);
}
