/* Real organs are cut at random places while they swing under a probe. */
#include <stdio.h>
#include <stdlib.h>

#include "base/random.h"
#include "handover/theatre.h"
#include "scene/scene.h"
#include "trials/referee.h"
#include "trials/specimens.h"

static const char *const ORGANS[] = {"sksurgery_liver.ply", "openhelp_kidney.stl", "openhelp_spleen.stl", "sofa_liver.obj"};
static const double PROBE_RADIUS = 0.006;
#define ENV(name, usual) (getenv(name) ? atof(getenv(name)) : usual)

static organ load_organ(const char *name)
{
    hssbem_mesh *scan = NULL;
    hssbem_mesh *mesh = NULL;
    ASSERT_OK(hssbem_mesh_read(shared_path("organs/%s", name), &scan));
    ASSERT_OK(fit_mesh(scan, (size_t)ENV("T", 400), ORGAN_LENGTH, &mesh));
    hssbem_mesh_destroy(scan);
    double lowest = HUGE_VAL;
    for (size_t v = 0; v < mesh->surface.vertex_count; v++) {
        lowest = fmin(lowest, mesh->surface.vertices[v].x);
    }
    hssbem_builder *const builder =
        make_builder(mesh, (organ_recipe){.poisson = STAGE_POISSON, .anchored_below = lowest + 0.25 * ORGAN_LENGTH});
    ASSERT_OK(hssbem_builder_set_density(builder, 1000));
    ASSERT_OK(hssbem_builder_set_mode_count(builder, (size_t)ENV("M", 0)));
    return build_organ(builder);
}

static vec3 random_way(uint64_t *seed)
{
    const double x = random_signed(seed);
    const double y = random_signed(seed);
    return vec3_unit((vec3){x, y, random_signed(seed)});
}

static void judge_stage(const stage *set)
{
    ck_assert(!organ_crosses_itself(&set->subject));
    ck_assert_double_gt(distance_to_organ(&set->subject, tool_position(set->tool)), PROBE_RADIUS);
}

START_TEST(nothing_crosses_or_jumps)
{
    uint64_t seed = (uint64_t)(_i + ENV("SEED", 1) * 100);
    stage set = make_stage(load_organ(ORGANS[_i]), sphere_tool(PROBE_RADIUS));
    organ *const o = &set.subject;
    const size_t first_count = o->model->mesh->surface.triangle_count;
    for (size_t k = 0; k < (size_t)ENV("K", 3); k++) {
        const surface *const shape = &o->model->mesh->surface;
        const size_t t = (size_t)((random_signed(&seed) + 1) / 2 * (double)(first_count - 1));
        const vec3 place = surface_centroid(shape, t);
        const vec3 outwards = vec3_unit(surface_area_normal(shape, t));
        const vec3 along = vec3_unit(vec3_cross(outwards, random_way(&seed)));
        const vec3 inwards = vec3_unit(vec3_add_scaled(vec3_scale(0.4, random_way(&seed)), -1, outwards));
        const double length = 0.06 + 0.03 * random_signed(&seed);
        const double depth = 0.04 + 0.02 * random_signed(&seed);
        hssbem_model *const cut =
            cut_model(o->model, (stroke){vec3_add_scaled(vec3_add_scaled(place, -length / 2, along), -0.015, inwards),
                                         {vec3_scale(length, along), vec3_scale(depth, inwards)}});
        ASSERT_OK(hssbem_body_set_gravity(o->body, XYZ(*(vec3[]){vec3_scale(ENV("G", 0.5), random_way(&seed))})));
        const vec3 shown = vec3_add(place, o->displacements[shape->triangles[t].corners[0]]);
        ASSERT_OK(hssbem_tool_teleport(set.tool, XYZ(*(vec3[]){vec3_add_scaled(shown, 0.02, outwards)}), NULL));
        printf("%d/%zu:", _i, k);
        for (size_t step = 1; step <= 24; step++) {
            if (step == 13) {
                const organ before = *o;
                const vec3 force = tool_force(set.tool);
                hand_over(set.scene, o, cut);
                printf(" [%.1f]", 1000*largest_difference(o, &before));
                printf("%s", organ_crosses_itself(o) ? " CROSSES" : "");
                const scene_body *m = set.scene->bodies;
                printf(" | %zu parts %zu w %zu apart %d%d f %.2f u %.3f |", o->count, o->model->part_count, m->shape.wound_count, m->with_bodies[0].is_apart, m->with_tools[0].is_apart, vec3_length(force), largest_displacement(o));
            }
            organ before = *o;
            before.displacements = memcpy(TEST_ARRAY(o->count, vec3), o->displacements, o->count * sizeof(vec3));
            move_tool(&set, vec3_add_scaled(shown, 0.02 - 0.002 * fmin((double)step, 12), outwards), 1);
            judge_stage(&set);
            if (step >= 11 && (step < 16 || step > 21)) printf(" %.1fmm,%.2fN,%zu/%zu%s", 1000 * largest_difference(o, &before), vec3_length(tool_force(set.tool)), set.scene->work.rows.count, set.scene->reached.iterations, is_finished(set.scene) ? "" : "!");
        }
        printf("\n");
    }
    destroy_stage(&set);
}
END_TEST

void add_tests(TCase *tests)
{
    setbuf(stdout, NULL);
    if (have_shared_data("the cuts of running organs")) {
        tcase_add_loop_test(tests, nothing_crosses_or_jumps, 0, sizeof ORGANS / sizeof *ORGANS);
    }
}
