/* Registration to clouds of made-up operations, whose truth comes from hyperelastic finite elements. */
#include "harness/bare_frame.h"
#include "harness/cache.h"
#include "harness/report.h"
#include "registration/operation.h"
#include "sections/sections.h"

enum { MODEL_TRIANGLES = 2000, OPERATIONS = 3 * OPERATION_KINDS, LATER_FITS = 8, LANDMARK_COUNT = 4 };
/* The constants of registration were chosen on other seeds. */
enum { FIRST_SEED = 2000 };
static const double TARGET_FRAMES = 300;

static const struct {
    const char *file;
    double length;
} ORGANS[] = {{"sksurgery_liver.ply", 0.24},
              {"sofa_liver2.obj", 0.22},
              {"openhelp_kidney.stl", 0.115},
              {"openhelp_spleen.stl", 0.13}};
enum { ORGAN_COUNT = sizeof ORGANS / sizeof *ORGANS };

typedef struct fitter {
    hssbem_model *model;
    hssbem_body *body;
    hssbem_probe *probe;
    hssbem_registration *registration;
} fitter;

/* These are sums over some operations. */
typedef struct tally {
    double count;
    double unregistered;
    double fitted;
    double with_landmarks;
    double followed;
    double first_seconds;
    double later_frames;
} tally;

static fitter open_fitter(const settings *run, const patient *subject, bool has_tether)
{
    organ known = {.young = LIVER_YOUNG, .poisson = LIVER_POISSON};
    const text name = format_text("registered-%s-%d", subject->name, has_tether);
    known.name = name.chars;
    MUST(hssbem_mesh_prepare(subject->scan, run->quick ? 400 : MODEL_TRIANGLES, &known.mesh, NULL));
    known.anchors = ALLOCATE(&known.memory, known.mesh->surface.vertex_count, uint32_t);
    for (uint32_t v = 0; v < known.mesh->surface.vertex_count; v++) {
        known.anchors[known.anchor_count] = v;
        known.anchor_count += has_tether && is_under_tether(subject, known.mesh->surface.vertices[v]);
    }
    fitter made = {.model = cached_model(run, &known, HSSBEM_METHOD_GALERKIN, DEFAULT_TOLERANCE)};
    MUST(hssbem_body_create(made.model, &made.body));
    MUST(
        hssbem_probe_create_for_displacements(made.model, TARGET_COUNT, (const double *)subject->targets, &made.probe));
    MUST(hssbem_registration_create(made.model, &made.registration));
    organ_close(&known);
    return made;
}

static void close_fitter(const fitter *with)
{
    hssbem_registration_destroy(with->registration);
    hssbem_probe_destroy(with->probe);
    hssbem_body_destroy(with->body);
    hssbem_model_destroy(with->model);
}

/* Returns the mean error of the targets, in millimetres. Those that served as landmarks never count. */
static double target_error(const fitter *with, const patient *subject, const vec3 *truth)
{
    vec3 moved[TARGET_COUNT];
    MUST(hssbem_probe_get_displacements(with->probe, with->body, TARGET_COUNT, (double *)moved));
    double sum = 0;
    for (size_t i = LANDMARK_COUNT; i < TARGET_COUNT; i++) {
        sum += vec3_distance(vec3_add(subject->targets[i], moved[i]), truth[i]);
    }
    return 1e3 * sum / (TARGET_COUNT - LANDMARK_COUNT);
}

static double timed_fit(const fitter *with, const vec3 *cloud, double noise, bool is_first)
{
    if (is_first) {
        hssbem_body_reset(with->body);
        hssbem_registration_restart(with->registration);
    }
    const double start = thread_seconds();
    MUST(hssbem_registration_set_cloud(with->registration, CLOUD_POINTS, (const double *)cloud, noise));
    MUST(hssbem_registration_fit(with->registration, with->body));
    return thread_seconds() - start;
}

static tally measure(const fitter *with, const patient *subject, operation *done, double bare_frame)
{
    vec3 cloud[CLOUD_POINTS];
    vec3 truth[TARGET_COUNT];
    for (size_t i = 0; i < TARGET_COUNT; i++) {
        truth[i] = pose_apply(&done->camera, done->moved[subject->scan->surface.vertex_count + i]);
    }
    photograph(subject, done, 1, cloud);
    hssbem_body_reset(with->body);
    tally own = {.count = 1, .unregistered = target_error(with, subject, truth)};
    own.first_seconds = timed_fit(with, cloud, done->noise, true);
    own.fitted = target_error(with, subject, truth);

    MUST(hssbem_registration_set_landmarks(with->registration, LANDMARK_COUNT, (const double *)subject->targets,
                                           (const double *)truth, 0.001));
    timed_fit(with, cloud, done->noise, true);
    own.with_landmarks = target_error(with, subject, truth);
    MUST(hssbem_registration_set_landmarks(with->registration, 0, NULL, NULL, 0));

    double seconds[LATER_FITS + 1];
    for (size_t fit = 0; fit <= LATER_FITS; fit++) {
        photograph(subject, done, 1 - 0.05 * (double)(LATER_FITS - fit), cloud);
        seconds[fit] = timed_fit(with, cloud, done->noise, fit == 0);
    }
    own.followed = target_error(with, subject, truth);
    own.later_frames = summarize_times(LATER_FITS, seconds + 1).median / bare_frame;
    return own;
}

static void add_tally(const tally *own, tally *sum)
{
    for (size_t k = 0; k < sizeof *own / sizeof(double); k++) {
        ((double *)sum)[k] += ((const double *)own)[k];
    }
}

static void report_tally(report *out, const char *name, const tally *sum)
{
    report_row(out, "%s | %.0f | %.1f | %.2f | %.2f | %.2f | %.0f | %.0f", name, sum->count,
               sum->unregistered / sum->count, sum->fitted / sum->count, sum->with_landmarks / sum->count,
               sum->followed / sum->count, 1e3 * sum->first_seconds / sum->count, sum->later_frames / sum->count);
}

void bench_registration(const settings *run)
{
    tally of_organs[ORGAN_COUNT] = {0};
    tally of_kinds[OPERATION_KINDS] = {0};
    tally of_tethers[2] = {0};
    tally all = {0};
    const char *names[ORGAN_COUNT];
    const size_t organ_count = run->quick ? 1 : ORGAN_COUNT;
    double slowest = 0;
    for (size_t o = 0; o < organ_count; o++) {
        const patient subject = admit_patient(run, ORGANS[o].file, ORGANS[o].length);
        const fitter fitters[2] = {open_fitter(run, &subject, false), open_fitter(run, &subject, true)};
        const double bare_frame = time_bare_frame(fitters[1].model);
        names[o] = subject.name;
        for (size_t i = 0; i < OPERATIONS; i++) {
            arena scratch = {0};
            operation done = {.kind = i % OPERATION_KINDS, .has_known_tether = i >= 2 * OPERATION_KINDS};
            if (!deform_patient(run, &subject, FIRST_SEED + o * OPERATIONS + i, &scratch, &done)) {
                die("the truth for registration needs CHOLMOD: install libsuitesparse-dev");
            }
            const tally own = measure(&fitters[done.has_known_tether], &subject, &done, bare_frame);
            add_tally(&own, &of_organs[o]);
            add_tally(&own, &of_kinds[done.kind]);
            add_tally(&own, &of_tethers[done.has_known_tether]);
            add_tally(&own, &all);
            slowest = fmax(slowest, own.later_frames);
            hsb_arena_free(&scratch);
        }
        close_fitter(&fitters[0]);
        close_fitter(&fitters[1]);
        hssbem_mesh_destroy(subject.scan);
    }
    check(all.fitted < all.unregistered / 2, "registration does not halve the error");

    report out = report_open(run, "registration", "Registration");
    report_paragraph(
        &out,
        "The mean error of points inside, in mm. The truth is from hyperelastic hexahedra with a random material. A "
        "cloud has %d "
        "points on 15 to 50%% of the surface, 0.5 to 1 mm of noise and 5%% of outliers, and is misplaced by 10 "
        "degrees. "
        "The models have %d triangles. To follow, each cloud is a twentieth of the deformation on from the last. %s",
        CLOUD_POINTS, MODEL_TRIANGLES, bare_frame_definition);
    report_table(&out, "operations | count | before | cloud | cloud and 4 landmarks | followed | first fit, ms | later "
                       "fit, bare frames");
    for (size_t o = 0; o < organ_count; o++) {
        report_tally(&out, names[o], &of_organs[o]);
    }
    for (size_t kind = 0; kind < OPERATION_KINDS; kind++) {
        report_tally(&out, operation_names[kind], &of_kinds[kind]);
    }
    report_tally(&out, "no anchors known", &of_tethers[0]);
    report_tally(&out, "the tether known", &of_tethers[1]);
    report_tally(&out, "all", &all);
    report_targets(&out);
    report_target(&out, "a later fit, in the slowest operation", AT_MOST, TARGET_FRAMES, slowest, " bare frames");
    report_close(&out);
}
