/* Times a build, and checks its model: forces balance, and a liver lifts as the reference case says. */
#include "sections/timed_build.h"

#include "harness/machine.h"
#include "harness/process.h"
#include "harness/timing.h"
#include "precompute/builder.h"

/* The case's own error is about half of this. */
#define ALLOWED_LIFT_ERROR 0.03

static double *vertex_areas(const surface *shape, arena *owner)
{
    double *const areas = ALLOCATE(owner, shape->vertex_count, double);
    for (size_t t = 0; t < shape->triangle_count; t++) {
        for (size_t k = 0; k < 3; k++) {
            areas[shape->triangles[t].corners[k]] += vec3_length(surface_area_normal(shape, t)) / 3;
        }
    }
    return areas;
}

/* The case's forces as tractions on the liver, subdivided to this many vertices. */
static double *lift_tractions(const settings *run, const char *path, size_t vertex_count, arena *owner)
{
    organ liver = organ_open(run, "liver");
    const double *const areas = vertex_areas(&liver.mesh->surface, owner);
    double *tractions = ALLOCATE(owner, 3 * liver.mesh->surface.vertex_count, double);
    size_t count = 0;
    const double *const lines = read_numbers(path, owner, &count);
    for (const double *line = lines; line < lines + count; line += 4) {
        const size_t vertex = (size_t)line[0];
        vec3_store(vec3_scale(1 / areas[vertex], vec3_load(line + 1)), tractions + 3 * vertex);
    }
    while (liver.mesh->surface.vertex_count < vertex_count) {
        const size_t old_count = liver.mesh->surface.vertex_count;
        organ_subdivide(&liver);
        tractions = interpolate_to_midpoints(&liver.mesh->surface, old_count, 3, tractions, owner);
    }
    organ_close(&liver);
    return tractions;
}

static void check_answers(timed_build *build, const hssbem_model *model, arena *scratch)
{
    const size_t count = hssbem_model_node_count(model);
    text forces_file;
    text expected_file;
    const bool lifts = build->subject->is_reference_liver &&
                       find_shared_file(build->run, "cases/liver/lift_forces.txt", &forces_file) &&
                       find_shared_file(build->run, "cases/liver/lift_expected.txt", &expected_file);
    const double *const tractions = lifts ? lift_tractions(build->run, forces_file.chars, count, scratch) : NULL;
    hssbem_body *body = NULL;
    MUST(hssbem_body_create(model, &body));
    MUST(hssbem_body_set_large_rotation(body, 0)); /* The reference is linear. */
    vec3 load = {0, 0, 0};
    for (uint32_t node = 0; node < count; node++) {
        const vec3 traction = lifts ? vec3_load(tractions + 3 * node) : (vec3){0, 0, 1};
        double force[3];
        vec3_store(vec3_scale(hssbem_model_node_areas(model)[node], traction), force);
        MUST(hssbem_body_add_forces(body, 1, &node, force));
        load = vec3_add(load, vec3_load(force));
    }
    MUST(hssbem_body_solve(body));

    double *const answer = ALLOCATE(scratch, 3 * count, double);
    MUST(hssbem_body_get_forces(body, count, answer));
    vec3 total = {0, 0, 0};
    for (size_t node = 0; node < count; node++) {
        total = vec3_add(total, vec3_load(answer + 3 * node));
    }
    build->imbalance = vec3_length(total) / vec3_length(load);
    build->lift_error = NAN;
    if (lifts) {
        size_t expected_count = 0;
        const double *const expected = read_numbers(expected_file.chars, scratch, &expected_count);
        MUST(hssbem_body_get_displacements(body, count, answer));
        build->lift_error = relative_distance(expected_count, answer, expected);
    }
    hssbem_body_destroy(body);
}

static void build_in_child(void *state)
{
    timed_build *const build = state;
    use_all_cores();
    const double start = clock_seconds();
    hssbem_builder *const builder = organ_builder(build->subject, DEFAULT_TOLERANCE);
    builder->route = build->dense_route ? &hsb_dense_route : NULL;
    MUST(hssbem_builder_set_memory_limit(builder, build->memory_limit));
    hssbem_model *model = NULL;
    MUST(hssbem_model_build(builder, &model));
    build->seconds = clock_seconds() - start;

    size_t estimated_bytes = 0;
    MUST(hssbem_builder_estimate(builder, &build->estimated_seconds, &estimated_bytes));
    build->estimated_bytes = (double)estimated_bytes;
    build->model_bytes = (double)hssbem_model_byte_count(model);
    arena scratch = {0};
    check_answers(build, model, &scratch);
    if (!build->dense_route) {
        /* It is refined, so it cannot stand for the cached model, whose reference is on the mesh as it is given. */
        build->model_file = format_text("%s/%s-refined.model", build->run->cache, build->subject->name);
        MUST(hssbem_model_save(model, build->model_file.chars));
    }
    hsb_arena_free(&scratch);
    hssbem_model_destroy(model);
    hssbem_builder_destroy(builder);
}

void run_timed_build(timed_build *build)
{
    build->title = format_text("%s%s", organ_title(build->subject).chars, build->dense_route ? ", dense route" : "");
    progress("timing the build of %s", build->title.chars);
    build->peak_bytes = run_in_child(build_in_child, build, sizeof *build);
    progress("it took %s s and %s GB", figure(build->seconds).chars, figure(1e-9 * build->peak_bytes).chars);
    check(build->imbalance <= DEFAULT_TOLERANCE, "%s: the forces are out of balance by %g", build->title.chars,
          build->imbalance);
    check(!(build->lift_error > ALLOWED_LIFT_ERROR), "%s: the lift is off by %g", build->title.chars,
          build->lift_error);
}

void report_builds(report *out, size_t count, const timed_build *builds)
{
    report_paragraph(
        out, "A build runs from the mesh to the model with its cells, at the default settings, on all cores and in a "
             "process of its own. The lift's error is against quadratic finite elements, which are themselves about "
             "1.25%% too stiff.");
    report_table(out, "organ | seconds | estimated | peak GB | estimated | model, MB | lift's error, % | imbalance");
    for (const timed_build *build = builds; build < builds + count; build++) {
        if (build->seconds > 0) {
            report_row(out, "%s | %s | %s | %s | %s | %s | %s | %.0e", build->title.chars, figure(build->seconds).chars,
                       figure(build->estimated_seconds).chars, figure(1e-9 * build->peak_bytes).chars,
                       figure(1e-9 * build->estimated_bytes).chars, figure(1e-6 * build->model_bytes).chars,
                       figure(100 * build->lift_error).chars, build->imbalance);
        }
    }
}
