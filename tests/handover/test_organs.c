/* Real organs are cut at random places while they swing, right under a probe. */
#include "base/random.h"
#include "handover/theatre.h"
#include "model/model.h"
#include "trials/specimens.h"

enum { TRIANGLE_COUNT = 300, STROKE_COUNT = 3, PRESSING_STEPS = 10 };
static const char *const ORGANS[] = {"sksurgery_liver.ply", "openhelp_kidney.stl"};
static const double PROBE_RADIUS = 0.006;

static organ load_organ(const char *name)
{
    hssbem_mesh *scan = NULL;
    hssbem_mesh *mesh = NULL;
    ASSERT_OK(hssbem_mesh_read(shared_path("organs/%s", name), &scan));
    ASSERT_OK(fit_mesh(scan, TRIANGLE_COUNT, ORGAN_LENGTH, &mesh));
    hssbem_mesh_destroy(scan);
    double lowest = HUGE_VAL;
    for (size_t v = 0; v < mesh->surface.vertex_count; v++) {
        lowest = fmin(lowest, mesh->surface.vertices[v].x);
    }
    hssbem_builder *const builder =
        make_builder(mesh, (organ_recipe){.poisson = STAGE_POISSON, .anchored_below = lowest + 0.2 * ORGAN_LENGTH});
    ASSERT_OK(hssbem_builder_set_density(builder, 1000));
    ASSERT_OK(hssbem_builder_set_mode_count(builder, 8));
    return build_organ(builder);
}

static vec3 random_way(uint64_t *seed)
{
    const double x = random_signed(seed);
    const double y = random_signed(seed);
    return vec3_unit((vec3){x, y, random_signed(seed)});
}

/* It is one of the first mesh, and has no anchor within 2 cm, against which the probe would crush it. */
static size_t random_triangle(const organ *o, size_t count, uint64_t *seed)
{
    for (;;) {
        const size_t t = random_bits(seed) % count;
        const vec3 place = surface_centroid(&o->model->mesh->surface, t);
        bool is_free = true;
        for (size_t node = 0; node < o->count; node++) {
            is_free &= !o->anchored[node] || vec3_distance(o->positions[node], place) > 0.02;
        }
        if (is_free) {
            return t;
        }
    }
}

static stroke random_stroke(vec3 place, vec3 outwards, uint64_t *seed)
{
    const vec3 along = vec3_unit(vec3_cross(outwards, random_way(seed)));
    const vec3 inwards = vec3_unit(vec3_add_scaled(vec3_scale(0.4, random_way(seed)), -1, outwards));
    const double length = 0.07 + 0.03 * random_signed(seed);
    const double depth = 0.05 + 0.02 * random_signed(seed);
    return (stroke){vec3_add_scaled(vec3_add_scaled(place, -length / 2, along), -0.015, inwards),
                    {vec3_scale(length, along), vec3_scale(depth, inwards)}};
}

static void judge_stage(const stage *set)
{
    ck_assert(!organ_crosses_itself(&set->subject));
    ck_assert_double_gt(distance_to_organ(&set->subject, tool_position(set->tool)), PROBE_RADIUS);
}

START_TEST(nothing_crosses_and_the_old_nodes_stay)
{
    uint64_t seed = 100 + (uint64_t)_i;
    stage set = make_stage(load_organ(ORGANS[_i]), sphere_tool(PROBE_RADIUS));
    organ *const o = &set.subject;
    const size_t first_count = o->model->mesh->surface.triangle_count;
    for (size_t k = 0; k < STROKE_COUNT; k++) {
        const surface *const shape = &o->model->mesh->surface;
        const size_t t = random_triangle(o, first_count, &seed);
        const vec3 outwards = vec3_unit(surface_area_normal(shape, t));
        const stroke by = random_stroke(surface_centroid(shape, t), outwards, &seed);
        const vec3 gravity = vec3_scale(0.5, random_way(&seed));
        const vec3 shown = vec3_add(surface_centroid(shape, t), o->displacements[shape->triangles[t].corners[0]]);
        const vec3 start = vec3_add_scaled(shown, 0.02, outwards);
        ASSERT_OK(hssbem_body_set_gravity(o->body, XYZ(gravity)));
        ASSERT_OK(hssbem_tool_teleport(set.tool, XYZ(start), NULL));
        move_tool(&set, shown, PRESSING_STEPS);
        const organ before = *o;
        cut_organ(set.scene, o, by);
        ck_assert_double_lt(largest_difference(o, &before), 3e-4); /* Those on the cut go back by the kerf. */
        for (size_t step = 0; step < PRESSING_STEPS; step++) {
            judge_stage(&set);
            take_steps(set.scene, 1);
        }
    }
    ck_assert_uint_gt(o->model->mesh->surface.triangle_count, first_count);
    destroy_stage(&set);
}
END_TEST

void add_tests(TCase *tests)
{
    if (have_shared_data("the cuts of running organs")) {
        tcase_add_loop_test(tests, nothing_crosses_and_the_old_nodes_stay, 0, sizeof ORGANS / sizeof *ORGANS);
    }
}
