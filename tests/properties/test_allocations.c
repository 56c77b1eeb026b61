/* A call that runs out of memory changes nothing: when it is made again, all goes on as if it had never failed. */
#include <string.h>

#include "io/files.h"
#include "support/organ.h"

enum { NODE_COUNT = 12, MOST_RESULTS = 6 * NODE_COUNT };

typedef struct trial {
    hssbem_model *model;
    hssbem_status status; /* MEMORY once a call has had to be made again */
    double results[MOST_RESULTS];
} trial;

#define INSIST(t, call)                                                                                                \
    for (hssbem_status first = (call); first != HSSBEM_OK; first = HSSBEM_OK) {                                        \
        (t)->status = first;                                                                                           \
        ASSERT_OK(call);                                                                                               \
    }

static const double points[6] = {0.6, 0.1, 0, -0.1, 0, 0.05};
static const double push[3] = {0.01, 0.02, -0.03};
static const uint32_t tip = NODE_COUNT - 1;

static void make_and_write_meshes(trial *t)
{
    hssbem_mesh *meshes[4];
    INSIST(t, hssbem_mesh_create_crescent((double[]){2, 1, 1}, 0.1, 2 * NODE_COUNT - 4, &meshes[0]));
    INSIST(t, hssbem_mesh_transform(meshes[0], (double[]){0, 1, 0, 1, 1, 0, 0, 2, 0, 0, 1, 3}, &meshes[1]));
    INSIST(t, hssbem_mesh_mirror(meshes[1], points, push, &meshes[2]));
    const double *const positions = hssbem_mesh_positions(meshes[2]);
    INSIST(t,
           hssbem_mesh_create(NODE_COUNT, positions, 2 * NODE_COUNT - 4, hssbem_mesh_triangles(meshes[2]), &meshes[3]));
    INSIST(t, hssbem_mesh_write(meshes[3], "mesh.stl"));
    INSIST(t, hssbem_mesh_write_with_data(meshes[3], "mesh.vtk", 1, (const char *[]){"x"}, (size_t[]){3}, &positions));
    memcpy(t->results, hssbem_mesh_positions(meshes[3]), NODE_COUNT * sizeof(vec3));
    for (size_t k = 0; k < 4; k++) {
        hssbem_mesh_destroy(meshes[k]);
    }
}

static hssbem_builder *describe_everything(trial *t)
{
    hssbem_mesh *meshes[3];
    hssbem_builder *builder;
    INSIST(t, hssbem_mesh_create_box((double[]){2, 1, 1}, (size_t[]){1, 1, 1}, &meshes[0]));
    INSIST(t, hssbem_mesh_create_ellipsoid((double[]){0.3, 0.3, 0.3}, 8, &meshes[1]));
    INSIST(t, hssbem_mesh_create_ellipsoid((double[]){0.1, 0.1, 0.1}, 8, &meshes[2]));
    INSIST(t, hssbem_builder_create(meshes[0], ORGAN_YOUNG, 0.4, &builder));
    INSIST(t, hssbem_builder_set_refinement(builder, 0, 0));
    INSIST(t, hssbem_builder_set_density(builder, 1));
    INSIST(t, hssbem_builder_set_mode_count(builder, 2));
    INSIST(t, hssbem_builder_add_bone(builder, 3, (uint32_t[]){0, 1, 2}));
    INSIST(t, hssbem_builder_add_inclusion(builder, meshes[1], 2 * ORGAN_YOUNG, 0.3, 0));
    INSIST(t, hssbem_builder_add_cavity(builder, meshes[2]));
    INSIST(t, hssbem_builder_refine_region(builder, (double[]){0, 0, 0}, 2, 2.1));
    INSIST(t, hssbem_builder_estimate(builder, NULL, &(size_t){0}));
    for (size_t k = 0; k < 3; k++) {
        hssbem_mesh_destroy(meshes[k]);
    }
    return builder;
}

static void describe(trial *t)
{
    hssbem_builder *const builder = describe_everything(t);
    t->results[0] = hssbem_model_matches(t->model, builder);
    hssbem_builder_destroy(builder);
}

/* The whole build is repeated for each of its allocations, so this is the smallest solid, without modes. */
static void build_with_mass(trial *t)
{
    hssbem_mesh *mesh;
    hssbem_builder *builder;
    hssbem_model *model;
    INSIST(t, hssbem_mesh_create_ellipsoid((double[]){1, 0.9, 0.8}, 8, &mesh));
    INSIST(t, hssbem_builder_create(mesh, ORGAN_YOUNG, 0.4, &builder));
    INSIST(t, hssbem_builder_set_refinement(builder, 0, 0));
    INSIST(t, hssbem_builder_set_density(builder, 1));
    INSIST(t, hssbem_builder_add_bone(builder, 3, hssbem_mesh_triangles(mesh)));
    INSIST(t, hssbem_model_build(builder, &model));
    t->results[0] = hssbem_model_error_estimate(model);
    hssbem_model_destroy(model);
    hssbem_builder_destroy(builder);
    hssbem_mesh_destroy(mesh);
}

static void look_inside(trial *t)
{
    hssbem_body *body;
    hssbem_landmarks *landmarks;
    hssbem_probe *probes[3];
    INSIST(t, hssbem_body_create(t->model, &body));
    INSIST(t, hssbem_body_add_rows(body, 1, &tip, NULL, push, NULL, push));
    INSIST(t, hssbem_body_add_one_sided_rows(body, 1, &(uint32_t){tip - 1}, NULL, push, push, push));
    INSIST(t, hssbem_body_reserve_rows(body, 20));
    INSIST(t, hssbem_body_reserve_releases(body, 2));
    INSIST(t, hssbem_landmarks_create(t->model, 2, points, &landmarks));
    INSIST(t, hssbem_body_reserve_landmarks(body, landmarks, 40));
    INSIST(t, hssbem_body_add_landmarks(body, landmarks, 1, NULL, NULL, push));
    INSIST(t, hssbem_body_reserve_rows(body, 100));
    INSIST(t, hssbem_body_solve(body));
    INSIST(t, hssbem_probe_create_on_surface(t->model, &probes[0]));
    INSIST(t, hssbem_probe_create_for_displacements(t->model, 2, points, &probes[1]));
    INSIST(t, hssbem_probe_create(t->model, 2, points, &probes[2]));
    INSIST(t, hssbem_probe_get_displacements(probes[0], body, NODE_COUNT, t->results));
    INSIST(t, hssbem_probe_get_displacements(probes[1], body, 2, &t->results[MOST_RESULTS - 18]));
    INSIST(t, hssbem_probe_get_stresses(probes[2], body, 2, &t->results[MOST_RESULTS - 12]));
    for (size_t k = 0; k < 3; k++) {
        hssbem_probe_destroy(probes[k]);
    }
    hssbem_landmarks_destroy(landmarks);
    hssbem_body_destroy(body);
}

static double below_the_floor(void *context, const double point[3], double gradient[3])
{
    (void)context;
    vec3_store((vec3){0, 0, 1}, gradient);
    return point[2] + 2;
}

static void fill_a_scene(trial *t)
{
    enum { TOOL_COUNT = 7 };
    const hssbem_mesh *const mesh = hssbem_model_mesh(t->model);
    hssbem_scene *scene;
    hssbem_body *body;
    hssbem_tool *tools[TOOL_COUNT];
    hssbem_ties *ties;
    INSIST(t, hssbem_scene_create(&scene));
    INSIST(t, hssbem_body_create(t->model, &body));
    INSIST(t, hssbem_scene_add_body(scene, body));
    INSIST(t, hssbem_tool_create_plane((double[]){0, 0, -1}, &tools[0]));
    INSIST(t, hssbem_tool_create_capsule(0.1, points, points + 3, &tools[1]));
    INSIST(t, hssbem_tool_create_implicit(below_the_floor, NULL, HUGE_VAL, &tools[2]));
    INSIST(t, hssbem_tool_create_mesh(mesh, HSSBEM_MESH_SOLID, &tools[3]));
    INSIST(t, hssbem_tool_create_mesh(mesh, HSSBEM_MESH_SHEET, &tools[4]));
    INSIST(t, hssbem_tool_create_mesh(mesh, HSSBEM_MESH_HOLLOW, &tools[5]));
    INSIST(t, hssbem_tool_create_instrument(2, &tools[3], &tools[6]));
    for (size_t k = 0; k < TOOL_COUNT; k++) {
        INSIST(t, hssbem_tool_move(tools[k], (double[]){0, 0, 0.48}, NULL));
        INSIST(t, hssbem_tool_set_enabled(tools[k], k == 0));
        INSIST(t, hssbem_scene_add_tool(scene, tools[k]));
    }
    INSIST(t, hssbem_scene_step(scene, 0.01));
    INSIST(t, hssbem_scene_reserve_contacts(scene, 50));
    INSIST(t, hssbem_ties_create_adhesion_to_world(scene, body, 1, &tip, 1e3, &ties));
    INSIST(t, hssbem_scene_step(scene, 0.01));
    INSIST(t, hssbem_body_get_displacements(body, NODE_COUNT, t->results));
    INSIST(t, hssbem_body_get_velocities(body, NODE_COUNT, &t->results[MOST_RESULTS / 2]));
    for (size_t k = 0; k < TOOL_COUNT; k++) {
        hssbem_tool_destroy(tools[k]);
    }
    hssbem_ties_destroy(ties);
    hssbem_body_destroy(body);
    hssbem_scene_destroy(scene);
}

static void (*const stories[])(trial *t) = {make_and_write_meshes, describe, build_with_mass, look_inside,
                                            fill_a_scene};

typedef struct comparison {
    void (*story)(trial *t);
    trial expected;
} comparison;

static hssbem_status tell_again(void *context)
{
    const comparison *const with = context;
    trial t = {.model = with->expected.model};
    with->story(&t);
    ck_assert_mem_eq(t.results, with->expected.results, sizeof t.results);
    return t.status;
}

START_TEST(a_call_that_ran_out_of_memory_can_be_made_again)
{
    organ built = build_organ(describe_everything(&(trial){0}));
    comparison with = {stories[_i], {.model = built.model}};
    ck_assert_uint_eq(built.count, NODE_COUNT);
    with.story(&with.expected);
    ASSERT_OK(with.expected.status);
    ck_assert(relative_error(MOST_RESULTS, (double[MOST_RESULTS]){0}, with.expected.results) == 1); /* finite, not 0 */
    fail_each_allocation(tell_again, &with);
    destroy_organ(&built);
}
END_TEST

void add_tests(TCase *tests)
{
    use_scratch_folder(tests);
    tcase_add_loop_test(tests, a_call_that_ran_out_of_memory_can_be_made_again, 0, sizeof stories / sizeof *stories);
}
