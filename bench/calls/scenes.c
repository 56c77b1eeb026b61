/* The calls of a scene, with each kind of tool, a second organ, ties, a grasp and a device. */
#include "calls/calls.h"

static const double TOOL_RADIUS = 0.02;
static const double DEPTH = 0.004;

typedef struct stage {
    hssbem_scene *scene;
    hssbem_body *body;
    vec3 top;
    vec3 contact; /* where the tool's origin is when it just touches */
    hssbem_tool *tool;
    unsigned step;
} stage;

static vec3 next_place(stage *set)
{
    const double angle = 0.1 * set->step++;
    return vec3_add(set->contact, (vec3){0.003 * cos(angle), 0.003 * sin(angle), -DEPTH});
}

static void circle(stage *set)
{
    const vec3 place = next_place(set);
    MUST(hssbem_tool_move(set->tool, XYZ(place), NULL));
}

static void put_away(stage *set)
{
    MUST(hssbem_scene_remove_tool(set->scene, set->tool));
    hssbem_tool_destroy(set->tool);
    set->tool = NULL;
    hssbem_scene_reset(set->scene);
}

/* The tool reaches this far below its origin. */
static void time_steps(call_log *log, stage *set, const char *variant, double reach)
{
    set->contact = vec3_add(set->top, (vec3){0, 0, reach});
    MUST(hssbem_tool_teleport(set->tool, XYZ(set->contact), NULL));
    MUST(hssbem_scene_add_tool(set->scene, set->tool));
    TIME_STEPS(log, variant, circle(set), set->scene);
    check(hssbem_scene_contact_count(set->scene) > 0, "the %s touches nothing", variant);
}

static double distance_to_ball(void *context, const double point[3], double gradient[3])
{
    (void)context;
    const double length = vec3_length((vec3){point[0], point[1], point[2]});
    for (size_t k = 0; k < 3; k++) {
        gradient[k] = length > 0 ? point[k] / length : k == 0;
    }
    return length - TOOL_RADIUS;
}

static void time_tools(call_log *log, const specimen *s, stage *set)
{
    hssbem_mesh *ball = NULL;
    MUST(hssbem_mesh_create_ellipsoid((double[]){TOOL_RADIUS, TOOL_RADIUS, TOOL_RADIUS}, s->node_count, &ball));
    TIME_AFTER(log, "", hssbem_tool_destroy(set->tool), hssbem_tool_create_mesh(ball, HSSBEM_MESH_SOLID, &set->tool));
    hssbem_mesh_destroy(ball);
    time_steps(log, set, "mesh", TOOL_RADIUS);
    put_away(set);
    MUST(hssbem_tool_create_implicit(distance_to_ball, NULL, TOOL_RADIUS, &set->tool));
    time_steps(log, set, "implicit", TOOL_RADIUS);
    put_away(set);
    MUST(hssbem_tool_create_plane((double[]){0, 0, -1}, &set->tool));
    time_steps(log, set, "plane", 0);
    put_away(set);
    MUST(hssbem_tool_create_capsule(TOOL_RADIUS / 4, (double[]){0, -0.1, 0}, (double[]){0, 0.1, 0}, &set->tool));
    time_steps(log, set, "shaft", TOOL_RADIUS / 4);
    put_away(set);
    MUST(hssbem_tool_create_capsule(TOOL_RADIUS / 4, (double[]){-0.15, -0.15, -0.05}, (double[]){0.15, 0.15, 0.05},
                                    &set->tool));
    time_steps(log, set, "oblique shaft", TOOL_RADIUS / 4);
    put_away(set);
    MUST(hssbem_tool_create_sphere(TOOL_RADIUS / 10, &set->tool));
    time_steps(log, set, "needle", TOOL_RADIUS / 10);
    put_away(set);
    MUST(hssbem_tool_create_sphere(TOOL_RADIUS, &set->tool));
    time_steps(log, set, "sphere", TOOL_RADIUS);
}

static void step_once(stage *set)
{
    circle(set);
    MUST(hssbem_scene_step(set->scene, STEP_SECONDS));
}

static void time_reading(call_log *log, const specimen *s, stage *set)
{
    float *const vertices = (float *)s->results;
    hssbem_display *display = NULL;
    hssbem_snapshot *snapshot = NULL;
    TIME(log, "",
         hssbem_scene_get_contacts(set->scene, hssbem_scene_contact_count(set->scene), s->results, NULL, NULL, NULL,
                                   NULL, NULL, NULL, NULL));
    MUST(hssbem_display_create(s->model, s->subject.mesh, &display));
    TIME_AFTER(log, "",
               MUST(hssbem_display_get_vertices(display, set->body, s->node_count, vertices, 24, vertices + 3, 24)),
               hssbem_scene_add_dents(set->scene, set->body, s->node_count, vertices, 24, vertices + 3, 24));
    hssbem_display_destroy(display);
    TIME_AFTER(log, "", hssbem_snapshot_destroy(snapshot), hssbem_snapshot_create(set->scene, &snapshot));
    TIME(log, "", hssbem_snapshot_save(snapshot));
    TIME(log, "", hssbem_snapshot_restore(snapshot));
    hssbem_snapshot_destroy(snapshot);
}

static void time_touch(call_log *log, const specimen *s, stage *set)
{
    hssbem_body *hit = NULL;
    hssbem_grasp *grasp = NULL;
    hssbem_haptics *haptics = NULL;
    vec3 device;
    TIME(log, "", hssbem_scene_get_pressures(set->scene, set->body, s->node_count, s->results));
    TIME_AFTER(log, "first after a step", step_once(set),
               hssbem_scene_cast_ray(set->scene, XYZ(set->contact), (double[]){0, 0, -1}, &hit, NULL, NULL, NULL));
    check(hit == set->body, "the ray misses the organ");
    TIME_AFTER(log, "", hssbem_grasp_destroy(grasp), hssbem_grasp_create(set->scene, set->tool, 0, 0, &grasp));
    TIME(log, "", hssbem_grasp_attach(grasp));
    TIME_STEPS(log, "grasping", circle(set), set->scene);
    hssbem_grasp_destroy(grasp);
    TIME_AFTER(log, "", hssbem_haptics_destroy(haptics),
               hssbem_haptics_create(set->scene, set->tool, 10, 1000, 0, 0, &haptics));
    TIME_AFTER(log, "", (step_once(set), device = next_place(set)),
               hssbem_haptics_update(haptics, 0.001 * set->step, XYZ(device), NULL, s->results, NULL));
    hssbem_haptics_destroy(haptics);
}

static void renew_body(const specimen *s, const stage *set, hssbem_body **body)
{
    if (*body != NULL) {
        MUST(hssbem_scene_remove_body(set->scene, *body));
        hssbem_body_destroy(*body);
    }
    *body = create_linear_body(s);
}

static void lower(const stage *set, hssbem_body *other, double depth)
{
    MUST(hssbem_body_set_pose(other, (double[]){0, 0, 2 * set->top.z - depth}, NULL));
}

static void time_fasteners(call_log *log, const specimen *s, const stage *set)
{
    const size_t count = s->patch_count;
    hssbem_ties *ties = NULL;
    TIME_AFTER(log, "", hssbem_ties_destroy(ties),
               hssbem_ties_create_ligaments_to_world(set->scene, set->body, count, s->patch, (const double *)s->upwards,
                                                     1e4, 1e-5, &ties));
    TIME(log, "", hssbem_ties_get_ties(ties, count, NULL, s->results, s->results + 6 * count, NULL));
    TIME_AFTER(log, "", hssbem_ties_destroy(ties), hssbem_ties_create_sutures(set->scene, count, 1e4, 1e-5, &ties));
    TIME_AFTER(log, "", hssbem_ties_destroy(ties), hssbem_ties_create_clips(set->scene, count, 0, 1e-5, &ties));
    TIME_AFTER(log, "", MUST(hssbem_ties_clear(ties)),
               hssbem_ties_add(ties, set->body, XYZ(set->top), NULL, XYZ(set->top)));
    hssbem_ties_destroy(ties);
}

static void time_ties(call_log *log, const specimen *s, stage *set)
{
    const size_t count = s->patch_count;
    hssbem_body *other = NULL;
    hssbem_ties *ties = NULL;
    TIME_AFTER(log, "a second", renew_body(s, set, &other), hssbem_scene_add_body(set->scene, other));
    lower(set, other, 0);
    MUST(hssbem_scene_step(set->scene, STEP_SECONDS));
    TIME_STEPS(log, "two organs", lower(set, other, DEPTH * (3 + sin(0.1 * set->step++))), set->scene);
    check(hssbem_scene_contact_count(set->scene) > 0, "the organs do not touch");
    TIME_AFTER(log, "", hssbem_ties_destroy(ties),
               hssbem_ties_create_ligaments(set->scene, set->body, other, count, s->patch, s->patch, 1e4, 1e-5, &ties));
    TIME_AFTER(log, "", hssbem_ties_destroy(ties),
               hssbem_ties_create_adhesion_to_world(set->scene, set->body, count, s->patch, 0, &ties));
    TIME_AFTER(log, "", hssbem_ties_destroy(ties),
               hssbem_ties_create_adhesion(set->scene, set->body, other, DEPTH, 0, &ties));
    TIME_STEPS(log, "glued within 4 mm", lower(set, other, DEPTH * sin(0.1 * set->step++)), set->scene);
    MUST(hssbem_tool_create_sphere(TOOL_RADIUS, &set->tool));
    MUST(hssbem_tool_teleport(set->tool, XYZ(set->top), NULL));
    TIME_AFTER(log, "", MUST(hssbem_ties_restore(ties)), hssbem_ties_release_near(ties, set->tool, 0, DEPTH, NULL));
    TIME(log, "none is near", hssbem_body_release_anchors_near(set->body, set->tool, 0, DEPTH, NULL));
    hssbem_tool_destroy(set->tool);
    hssbem_ties_destroy(ties);
    hssbem_body_destroy(other);
}

void time_scene_calls(call_log *log, const specimen *s)
{
    stage set = {.top = specimen_top(s)};
    MUST(hssbem_scene_create(&set.scene));
    TIME_AFTER(log, "", renew_body(s, &set, &set.body), hssbem_scene_add_body(set.scene, set.body));
    time_tools(log, s, &set);
    time_reading(log, s, &set);
    time_touch(log, s, &set);
    put_away(&set);
    time_fasteners(log, s, &set);
    time_ties(log, s, &set);
    TIME_ONCE(log, "one for each node", hssbem_scene_reserve_contacts(set.scene, s->node_count));
    hssbem_body_destroy(set.body);
    hssbem_scene_destroy(set.scene);
}
