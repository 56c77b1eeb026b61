/* The time and memory of a build, and the time of loading its model. */
#include <sys/stat.h>

#include "harness/cache.h"
#include "harness/machine.h"
#include "harness/process.h"
#include "rivals/dgesv.h"
#include "rivals/hmat.h"
#include "sections/sections.h"
#include "sections/timed_build.h"

enum { LIVER, LIVER_4, LIVER_16, SPLEEN, ANEURYSM, ORGAN_COUNT };
static const char *const organ_names[ORGAN_COUNT] = {"liver", "liver4", "liver16", "spleen", "aneurysm"};

/* The first organs are also built by the dense route, and given to hmat-oss. With --alone only the liver's dense route
 * and its dgesv are left of that. */
enum { RIVALLED_COUNT = LIVER_4 + 1 };
enum { LOAD_REPEATS = 9 };

typedef struct loading {
    const char *path;
    size_t byte_count;
    double seconds; /* of the last attempt */
    timing load;
    timing read;
} loading;

typedef struct build_results {
    timed_build builds[ORGAN_COUNT + RIVALLED_COUNT]; /* the dense route's come last */
    loading loads[ORGAN_COUNT];
    hmat_factoring hmat[RIVALLED_COUNT];
    double dgesv_seconds;
} build_results;

static void load_model(void *state)
{
    loading *const job = state;
    hssbem_model *model = NULL;
    const double start = clock_seconds();
    MUST(hssbem_model_load(job->path, &model));
    job->seconds = clock_seconds() - start;
    hssbem_model_destroy(model);
}

static void read_model_file(void *state)
{
    loading *const job = state;
    arena scratch = {0};
    const double start = clock_seconds();
    if (!read_file(job->path, ALLOCATE(&scratch, job->byte_count, char), job->byte_count)) {
        die("cannot read %s", job->path);
    }
    job->seconds = clock_seconds() - start;
    hsb_arena_free(&scratch);
}

/* In one process, a repeat would reuse the pages of the attempt before it. */
static timing time_in_new_processes(void (*work)(void *state), loading *job)
{
    double times[LOAD_REPEATS];
    for (size_t i = 0; i < LOAD_REPEATS; i++) {
        run_in_child(work, job, sizeof *job);
        times[i] = job->seconds;
    }
    return summarize_times(LOAD_REPEATS, times);
}

static loading time_loading(const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0) {
        die("%s was not saved", path);
    }
    loading job = {.path = path, .byte_count = (size_t)file.st_size};
    job.read = time_in_new_processes(read_model_file, &job);
    job.load = time_in_new_processes(load_model, &job);
    return job;
}

static void measure_builds(const settings *run, size_t index, build_results *results)
{
    organ subject = organ_open(run, organ_names[index]);
    timed_build *const build = &results->builds[index];
    *build = (timed_build){.run = run, .subject = &subject};
    run_timed_build(build);
    results->loads[index] = time_loading(build->model_file.chars);
    if (index == LIVER || (index < RIVALLED_COUNT && !run->alone)) {
        timed_build *const dense = &results->builds[ORGAN_COUNT + index];
        *dense = (timed_build){.run = run, .subject = &subject, .dense_route = true};
        run_timed_build(dense);
    }
    organ_close(&subject);
}

static void measure_rivals(const settings *run, size_t index, build_results *results)
{
    organ subject = organ_open(run, organ_names[index]);
    if (index == LIVER) {
        use_all_cores();
        results->dgesv_seconds = time_dgesv(3 * hssbem_mesh_triangle_count(subject.mesh));
        use_one_core();
    }
    if (!run->alone) {
        progress("factoring the single layer of %s with hmat-oss", organ_title(&subject).chars);
        results->hmat[index] = time_hmat_factoring(&subject);
    }
    organ_close(&subject);
}

/* What was not measured is 0, and is reported as NaN. */
static double measured(double value)
{
    return value > 0 ? value : (double)NAN;
}

static double factor_between(double a, double b)
{
    return fmax(measured(a) / measured(b), measured(b) / measured(a));
}

static double load_over_read(const loading *job)
{
    return median_of(job->load) / median_of(job->read);
}

static void report_build_targets(report *out, const build_results *results)
{
    const timed_build *const builds = results->builds;
    double slowest_load = NAN;
    double worst_seconds = NAN;
    double worst_bytes = NAN;
    for (size_t i = 0; i < ORGAN_COUNT; i++) {
        worst_seconds = fmax(worst_seconds, factor_between(builds[i].seconds, builds[i].estimated_seconds));
        worst_bytes = fmax(worst_bytes, factor_between(builds[i].peak_bytes, builds[i].estimated_bytes));
        slowest_load = fmax(slowest_load, load_over_read(&results->loads[i]));
    }
    report_targets(out);
    report_target(out, "liver: time over one dgesv with three unknowns for each triangle", AT_MOST, 1.5,
                  measured(builds[LIVER].seconds) / measured(results->dgesv_seconds), "x");
    report_target(out, "liver4: speed over the dense route", AT_LEAST, 4,
                  measured(builds[ORGAN_COUNT + LIVER_4].seconds) / measured(builds[LIVER_4].seconds), "x");
    report_target(out, "liver4: time over that of the liver", AT_MOST, 7.5,
                  measured(builds[LIVER_4].seconds) / measured(builds[LIVER].seconds), "x");
    report_target(out, "liver4: peak memory", AT_MOST, 2.5, 1e-9 * measured(builds[LIVER_4].peak_bytes), " GB");
    report_target(out, "liver16: time over that of liver4", AT_MOST, 7.5,
                  measured(builds[LIVER_16].seconds) / measured(builds[LIVER_4].seconds), "x");
    report_target(out, "liver16: peak memory", AT_MOST, 10, 1e-9 * measured(builds[LIVER_16].peak_bytes), " GB");
    report_target(out, "liver16: the model", AT_MOST, 150, 1e-6 * measured(builds[LIVER_16].model_bytes), " MB");
    report_target(out, "liver16: the lift's error", AT_MOST, 3, 100 * measured(builds[LIVER_16].lift_error), "%");
    report_target(out, "the estimate against the time, either way, at worst", AT_MOST, 2, worst_seconds, "x");
    report_target(out, "the estimate against the memory, either way, at worst", AT_MOST, 2, worst_bytes, "x");
    report_target(out, "loading a model over reading its file, at worst", AT_MOST, 3, slowest_load, "x");
}

static void report_rivals(report *out, const build_results *results)
{
    report_heading(out, "Rivals");
    report_paragraph(out,
                     "One dgesv on the liver takes %s s on all cores. hmat-oss assembles and factors only the single "
                     "layer V, which is the first step of a build, with our integrals. It runs on one core.",
                     figure(measured(results->dgesv_seconds)).chars);
    report_table(out, "organ | hmat-oss: assembly, s | factoring, s | accuracy | residual | our whole build, s");
    for (size_t i = 0; i < RIVALLED_COUNT; i++) {
        const hmat_factoring hmat = results->hmat[i];
        if (hmat.accuracy > 0) {
            report_row(out, "%s | %s | %s | %.0e | %.0e | %s", results->builds[i].title.chars,
                       figure(hmat.assembly_seconds).chars, figure(hmat.factoring_seconds).chars, hmat.accuracy,
                       hmat.residual, figure(results->builds[i].seconds).chars);
        }
    }
}

static void report_results(const settings *run, const build_results *results)
{
    report out = report_open(run, "build", "Building and loading a model");
    report_build_targets(&out, results);
    report_builds(&out, ORGAN_COUNT + RIVALLED_COUNT, results->builds);
    if (!run->alone) {
        report_rivals(&out, results);
    }
    report_heading(&out, "Loading");
    report_paragraph(&out, "Both from the system's file cache, each time in a new process.");
    report_table(&out, "organ | file, MB | loading, ms | reading the file, ms | ratio");
    for (size_t i = 0; i < ORGAN_COUNT; i++) {
        const loading *const job = &results->loads[i];
        if (job->path != NULL) {
            report_row(&out, "%s | %s | %s | %s | %s", results->builds[i].title.chars,
                       figure(1e-6 * (double)job->byte_count).chars, figure(1e3 * job->load.median).chars,
                       figure(1e3 * job->read.median).chars, figure(load_over_read(job)).chars);
        }
    }
    report_close(&out);
}

void bench_build(const settings *run)
{
    arena memory = {0};
    build_results *const results = ALLOCATE(&memory, 1, build_results);
    for (size_t i = 0; i < ORGAN_COUNT; i++) {
        if (wants_organ(run, organ_names[i])) {
            measure_builds(run, i, results);
        }
    }
    /* These come last, since the memory that they leave behind would count in a child's peak. */
    for (size_t i = 0; i < RIVALLED_COUNT; i++) {
        if (wants_organ(run, organ_names[i])) {
            measure_rivals(run, i, results);
        }
    }
    report_results(run, results);
    hsb_arena_free(&memory);
}
