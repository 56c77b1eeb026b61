/* Strokes of a scalpel at random places, against the build of the model and against its frames before them. */
#include "base/random.h"
#include "harness/organs.h"
#include "harness/report.h"
#include "harness/timing.h"
#include "mesh/prepare/remesh.h"
#include "sections/sections.h"

enum { STROKE_COUNT = 20, QUICK_STROKE_COUNT = 2, FRAME_COUNT = 300, MODE_COUNT = 16 };
static const double stroke_length = 0.015;
static const double stroke_depth = 0.01;
static const double grip_radius = 0.02;
static const double grip_travel = 0.04;

typedef struct cut_case {
    const char *name;
    size_t mode_count;
    text title;
    double build;
    timing stroke;
    size_t nodes[2]; /* These three are before the strokes and after them. */
    double linear[2];
    double strained[2];
} cut_case;

static void run_in_turn(void *context, size_t count, hssbem_task task, void *job)
{
    (void)context;
    for (size_t i = 0; i < count; i++) {
        task(job, i);
    }
}

static hssbem_mesh *random_stroke(const surface *shape, uint64_t *seed)
{
    const size_t t = random_bits(seed) % shape->triangle_count;
    const vec3 normal = vec3_unit(surface_area_normal(shape, t));
    const vec3 any = {random_signed(seed), random_signed(seed), random_signed(seed)};
    const vec3 along = vec3_unit(vec3_cross(normal, any));
    vec3 corners[4];
    for (size_t k = 0; k < 4; k++) {
        corners[k] = vec3_add_scaled(surface_centroid(shape, t), k % 2 ? stroke_length / 2 : -stroke_length / 2, along);
        corners[k] = vec3_add_scaled(corners[k], k / 2 ? stroke_depth : -stroke_depth, normal);
    }
    hssbem_mesh *sheet = NULL;
    MUST(hssbem_mesh_create(4, (const double *)corners, 2, (uint32_t[]){0, 1, 3, 0, 3, 2}, &sheet));
    return sheet;
}

/* A patch of the organ's first nodes, at its free end, is carried away. Returns the median. */
static double time_frames(const organ *subject, const hssbem_model *model, int is_strained)
{
    const surface *const shape = &subject->mesh->surface;
    const vec3 held = shape->vertices[subject->anchors[0]];
    vec3 end = held;
    for (size_t v = 0; v < shape->vertex_count; v++) {
        end = vec3_distance(shape->vertices[v], held) > vec3_distance(end, held) ? shape->vertices[v] : end;
    }
    arena scratch = {0};
    const size_t count = hssbem_model_node_count(model);
    uint32_t *const patch = ALLOCATE(&scratch, count, uint32_t);
    vec3 *const moves = ALLOCATE(&scratch, count, vec3);
    size_t patch_count = 0;
    for (uint32_t v = 0; v < shape->vertex_count; v++) {
        patch[patch_count] = v;
        patch_count += vec3_distance(shape->vertices[v], end) < grip_radius;
    }
    hssbem_body *body = NULL;
    MUST(hssbem_body_create(model, &body));
    MUST(hssbem_body_set_large_rotation(body, is_strained));
    MUST(hssbem_body_set_free_motions_held(body, 1));
    double seconds[FRAME_COUNT];
    for (size_t frame = 0; frame < FRAME_COUNT; frame++) {
        for (size_t i = 0; i < patch_count; i++) {
            moves[i] = (vec3){0, 0, grip_travel * (double)(frame + 1) / FRAME_COUNT};
        }
        const double start = thread_seconds();
        hssbem_body_clear(body);
        MUST(hssbem_body_set_displacements(body, patch_count, patch, (const double *)moves));
        MUST(hssbem_body_solve(body));
        MUST(hssbem_body_get_displacements(body, count, (double *)moves));
        seconds[frame] = thread_seconds() - start;
        check(hssbem_body_has_converged(body), "a frame of the %s did not converge", subject->name);
    }
    hssbem_body_destroy(body);
    hsb_arena_free(&scratch);
    return summarize_times(FRAME_COUNT, seconds).median;
}

static void time_model(const organ *subject, const hssbem_model *model, size_t when, cut_case *result)
{
    result->nodes[when] = hssbem_model_node_count(model);
    result->linear[when] = time_frames(subject, model, 0);
    result->strained[when] = time_frames(subject, model, 1);
}

static void measure(const settings *run, cut_case *result)
{
    organ subject = organ_open(run, result->name);
    result->title = format_text("%s%s", organ_title(&subject).chars, result->mode_count > 0 ? ", with modes" : "");
    progress("cutting the %s", result->title.chars);
    hssbem_builder *const builder = organ_builder(&subject, DEFAULT_TOLERANCE);
    MUST(hssbem_builder_set_parallel(builder, run_in_turn, NULL));
    MUST(hssbem_builder_set_density(builder, 1060));
    MUST(hssbem_builder_set_mode_count(builder, result->mode_count));
    hssbem_model *model = NULL;
    result->build = -thread_seconds();
    MUST(hssbem_model_build(builder, &model));
    result->build += thread_seconds();
    hssbem_builder_destroy(builder);
    time_model(&subject, model, 0, result);

    const size_t count = run->quick ? QUICK_STROKE_COUNT : STROKE_COUNT;
    double seconds[STROKE_COUNT];
    uint64_t seed = 1;
    for (size_t k = 0; k < count; k++) {
        hssbem_mesh *const sheet = random_stroke(&subject.mesh->surface, &seed);
        hssbem_model *cut = NULL;
        seconds[k] = -thread_seconds();
        MUST(hssbem_model_cut(model, sheet, &cut));
        seconds[k] += thread_seconds();
        hssbem_mesh_destroy(sheet);
        hssbem_model_destroy(model);
        model = cut;
    }
    result->stroke = summarize_times(count, seconds);
    const double ratio =
        hsb_enclosed_volume(&hssbem_model_mesh(model)->surface) / hsb_enclosed_volume(&subject.mesh->surface);
    check(fabs(ratio - 1) < 1e-9, "the cuts changed the volume of the %s by %g", subject.name, ratio - 1);
    time_model(&subject, model, 1, result);
    hssbem_model_destroy(model);
    organ_close(&subject);
}

static void report_cases(report *out, size_t count, const cut_case *cases)
{
    report_table(out, "organ | build, s | median stroke, s | slowest, s | build / stroke | nodes | linear frame, us | "
                      "at finite strain, us");
    for (const cut_case *c = cases; c < cases + count; c++) {
        if (c->stroke.samples > 0) {
            report_row(out, "%s | %s | %s | %s | %s | %zu, %zu | %s, %s | %s, %s", c->title.chars,
                       figure(c->build).chars, figure(c->stroke.median).chars, figure(c->stroke.percentile_99).chars,
                       figure(c->build / c->stroke.median).chars, c->nodes[0], c->nodes[1],
                       figure(1e6 * c->linear[0]).chars, figure(1e6 * c->linear[1]).chars,
                       figure(1e6 * c->strained[0]).chars, figure(1e6 * c->strained[1]).chars);
        }
    }
}

void bench_cut(const settings *run)
{
    cut_case cases[] = {{.name = "liver"}, {.name = "liver", .mode_count = MODE_COUNT}, {.name = "liver4"}};
    const size_t count = run->quick ? 1 : sizeof cases / sizeof *cases;
    for (size_t k = 0; k < count; k++) {
        if (wants_organ(run, cases[k].name)) {
            measure(run, &cases[k]);
        }
    }
    report out = report_open(run, "cut", "Cutting");
    report_paragraph(
        &out,
        "%d strokes, each %g mm long and %g mm deep, are made one after another at random places. The build "
        "and the strokes run on one thread, and are timed by its own clock, so give BLAS one thread too. In "
        "the frames a patch is carried %g mm. They include the displacements of the whole surface, and their "
        "medians are given before the strokes and after them.",
        STROKE_COUNT, 1e3 * stroke_length, 1e3 * stroke_depth, 1e3 * grip_travel);
    report_cases(&out, count, cases);
    report_targets(&out);
    report_target(&out, "the liver's build over a stroke", AT_LEAST, 10, cases[0].build / median_of(cases[0].stroke),
                  "x");
    report_target(&out, "its linear frame, after the strokes over before", AT_MOST, 2,
                  cases[0].linear[1] / cases[0].linear[0], "x");
    report_target(&out, "the same at finite strain", AT_MOST, 2, cases[0].strained[1] / cases[0].strained[0], "x");
    report_close(&out);
}
