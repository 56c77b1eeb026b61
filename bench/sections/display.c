/* Moving a display mesh of 100,000 vertices, against copying its output. */
#include <string.h>

#include "base/random.h"
#include "harness/organs.h"
#include "harness/report.h"
#include "harness/timing.h"
#include "sections/sections.h"

enum { VERTEX_COUNT = 100000, QUICK_VERTEX_COUNT = 2000 };
static const double TARGET_RATIO = 6;

typedef struct display_case {
    const char *name;
    bool shuffled;
    size_t stride; /* in floats; with 3, normals follow all the positions */
} display_case;

static const display_case CASES[] = {
    {"interleaved, in the mesh's order", false, 6},
    {"interleaved, in random order", true, 6},
    {"two packed arrays", false, 3},
    {"interleaved with texture coordinates", false, 8},
};
enum { CASE_COUNT = sizeof CASES / sizeof *CASES };

typedef struct frame {
    hssbem_display *display;
    hssbem_body *snapshot;
    size_t count;
    size_t stride;
    float *positions;
    float *normals;
    float *copy;
} frame;

static void draw(void *context)
{
    const frame *const job = context;
    const size_t bytes = job->stride * sizeof(float);
    MUST(hssbem_display_get_vertices(job->display, job->snapshot, job->count, job->positions, bytes, job->normals,
                                     bytes));
}

static void copy_output(void *context)
{
    const frame *const job = context;
    memcpy(job->copy, job->positions, 6 * job->count * sizeof(float));
}

/* A quarter turn about z. */
static vec3 turn(vec3 a)
{
    return (vec3){-a.y, a.x, a.z};
}

/* A snapshot of the organ, turned as a whole. The time does not depend on the motion, and this one is known. */
static hssbem_body *turned_snapshot(const hssbem_model *model)
{
    hssbem_body *body = NULL;
    hssbem_body *snapshot = NULL;
    MUST(hssbem_body_create(model, &body));
    MUST(hssbem_body_set_large_rotation(body, 0));
    MUST(hssbem_body_create(model, &snapshot));
    for (uint32_t node = 0; node < hssbem_model_node_count(model); node++) {
        const vec3 rest = vec3_load(hssbem_model_node_positions(model) + 3 * (size_t)node);
        double displacement[3];
        vec3_store(vec3_sub(turn(rest), rest), displacement);
        MUST(hssbem_body_set_displacements(body, 1, &node, displacement));
    }
    MUST(hssbem_body_solve(body));
    MUST(hssbem_body_copy_answer(body, snapshot));
    hssbem_body_destroy(body);
    return snapshot;
}

/* Points spread over the triangles, in their order, and the triangles' normals. */
static void scatter_points(const surface *shape, bool shuffled, size_t count, vec3 *points, vec3 *normals)
{
    uint64_t seed = 1;
    for (size_t i = 0; i < count; i++) {
        const size_t t = shuffled ? random_bits(&seed) % shape->triangle_count : i * shape->triangle_count / count;
        const vec3 centroid = surface_centroid(shape, t);
        const vec3 to_corner = vec3_sub(surface_corner(shape, t, i % 3), centroid);
        points[i] = vec3_add_scaled(centroid, fabs(random_signed(&seed)), to_corner);
        normals[i] = vec3_unit(surface_area_normal(shape, t));
    }
}

static double distance_from_turned(const frame *job, const float *drawn, const vec3 *rest, arena *scratch)
{
    double *const actual = ALLOCATE(scratch, 3 * job->count, double);
    double *const expected = ALLOCATE(scratch, 3 * job->count, double);
    for (size_t i = 0; i < 3 * job->count; i++) {
        actual[i] = (double)drawn[i / 3 * job->stride + i % 3];
        expected[i] = vec3_component(turn(rest[i / 3]), (unsigned)(i % 3));
    }
    return relative_distance(3 * job->count, actual, expected);
}

/* Times the frame, and then the copy. */
static void measure(const settings *run, hssbem_body *snapshot, const display_case *layout, timing times[2])
{
    arena scratch = {0};
    frame job = {
        .snapshot = snapshot, .count = run->quick ? QUICK_VERTEX_COUNT : VERTEX_COUNT, .stride = layout->stride};
    job.positions = ALLOCATE(&scratch, 8 * job.count, float);
    job.normals = job.positions + (job.stride == 3 ? 3 * job.count : 3);
    job.copy = ALLOCATE(&scratch, 6 * job.count, float);
    vec3 *const points = ALLOCATE(&scratch, job.count, vec3);
    vec3 *const normals = ALLOCATE(&scratch, job.count, vec3);
    const hssbem_model *const model = hssbem_body_model(snapshot);
    scatter_points(&hssbem_model_mesh(model)->surface, layout->shuffled, job.count, points, normals);
    hssbem_mesh *mesh = NULL;
    MUST(hssbem_mesh_create(job.count, (const double *)points, 0, NULL, &mesh));
    MUST(hssbem_display_create(model, mesh, &job.display));
    MUST(hssbem_display_set_normals(job.display, job.count, (const double *)normals));

    times[0] = time_repeatedly(draw, &job, run->quick ? 0 : 0.5);
    times[1] = time_repeatedly(copy_output, &job, run->quick ? 0 : 0.5);
    const double error = distance_from_turned(&job, job.positions, points, &scratch) +
                         distance_from_turned(&job, job.normals, normals, &scratch);
    check(error < 1e-5, "the display (%s) is off by %g", layout->name, error);
    hssbem_display_destroy(job.display);
    hssbem_mesh_destroy(mesh);
    hsb_arena_free(&scratch);
}

void bench_display(const settings *run)
{
    organ subject = organ_open(run, run->organ != NULL ? run->organ : "liver");
    hssbem_builder *const builder = organ_builder(&subject, DEFAULT_TOLERANCE);
    hssbem_model *model = NULL;
    MUST(hssbem_model_build(builder, &model));
    hssbem_body *const snapshot = turned_snapshot(model);
    timing times[CASE_COUNT][2];
    for (size_t i = 0; i < CASE_COUNT; i++) {
        measure(run, snapshot, &CASES[i], times[i]);
    }

    report out = report_open(run, "display", "Display meshes");
    report_paragraph(&out, "The positions and normals of %d vertices, from a snapshot (%s), on one core.",
                     run->quick ? QUICK_VERTEX_COUNT : VERTEX_COUNT, organ_title(&subject).chars);
    report_table(&out, "layout | median, us | 99th percentile, us | memcpy, us | ratio");
    double worst = 0;
    for (size_t i = 0; i < CASE_COUNT; i++) {
        const double ratio = times[i][0].median / times[i][1].median;
        report_row(&out, "%s | %s | %s | %s | %s", CASES[i].name, figure(1e6 * times[i][0].median).chars,
                   figure(1e6 * times[i][0].percentile_99).chars, figure(1e6 * times[i][1].median).chars,
                   figure(ratio).chars);
        worst = fmax(worst, ratio);
    }
    report_targets(&out);
    report_target(&out, "the slowest layout, against a memcpy of its output", AT_MOST, TARGET_RATIO, worst, " times");
    report_close(&out);
    hssbem_body_destroy(snapshot);
    hssbem_model_destroy(model);
    hssbem_builder_destroy(builder);
    organ_close(&subject);
}
