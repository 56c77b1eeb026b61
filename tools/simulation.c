/* Loads a body, and solves it at rest or steps it through time. */
#include "simulation.h"

#include "console.h"
#include "output.h"
#include "register.h"
#include "settings.h"
#include "staging.h"
#include "values.h"

enum {
    STEPS_PER_LEG = 10, /* friction depends on the path */
    MAX_RETRIES = 30,   /* Each retry goes on from the one before. */
    USUAL_FRAMES = 30,  /* in a second, as in a video */
    MAX_FRAMES = 9999,  /* The frames' names have four digits. */
    MAX_SUBSTEPS = 1000
};
#define LONG_WAIT 1000.0   /* in seconds: any organ has come to rest */
#define LONGEST_STEP 0.002 /* in seconds: fine for the contacts of an organ that swings at a few hertz */

typedef struct timing {
    double seconds;     /* 0 for an equilibrium */
    size_t frame_count; /* after the one at time 0 */
    bool lets_go;
} timing;

static timing read_timing(const arguments *given, const hssbem_model *model)
{
    const given_option *const frames = find_option(given, "frames");
    const bool is_viscous = find_option(given, "relaxation") != NULL;
    const bool needs_modes =
        (find_option(given, "let-go") != NULL && !is_viscous) || find_option(given, "damping") != NULL;
    if (!needs_modes && !is_viscous && frames == NULL && find_option(given, "duration") == NULL) {
        return (timing){0};
    }
    const double seconds = parse_positive(require_option(given, "duration"));
    if (needs_modes && hssbem_model_mode_count(model) == 0) {
        fail(EXIT_USAGE, "--let-go and --damping need a model that was built with --density and --modes");
    }
    const double count = frames != NULL ? (double)parse_count(frames) : ceil(USUAL_FRAMES * seconds);
    if (count < 1 || count > MAX_FRAMES) {
        fail(EXIT_USAGE, "a run has from 1 to %d frames, not %g: set --frames", MAX_FRAMES, count);
    }
    return (timing){seconds, (size_t)count, find_option(given, "let-go") != NULL};
}

static void require_a_load(const arguments *given, const frame *now)
{
    static const char *const others[] = {"gravity", "cavity-pressure", "pose", "bone-pose"};
    size_t count = now->applied.count + now->landmark_count + now->tools.count;
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        count += count_options(given, others[i]);
    }
    if (count == 0) {
        fail(EXIT_USAGE, "there is no load: give one such as --on-sphere X,Y,Z,R --push DEPTH, or --force-file FILE");
    }
}

/* Tools go along their whole paths, slowly. Returns whether it converged. */
static bool come_to_rest(const frame *now)
{
    const size_t step_count = STEPS_PER_LEG * now->tools.most_legs;
    for (size_t step = 0; step < step_count; step++) {
        step_tools(&now->tools, (double)step / (double)step_count, LONG_WAIT);
    }
    bool has_converged = false;
    for (int attempt = 0; attempt < MAX_RETRIES && !has_converged; attempt++) {
        if (now->tools.count > 0) {
            has_converged = step_tools(&now->tools, 1, LONG_WAIT);
        } else {
            const bool swings = hssbem_model_mode_count(hssbem_body_model(now->body)) > 0;
            check(swings ? hssbem_body_settle(now->body) : hssbem_body_solve(now->body));
            has_converged = hssbem_body_has_converged(now->body);
        }
    }
    return has_converged;
}

static void advance_frame(frame *now, const timing *run)
{
    const double apart = run->seconds / (double)run->frame_count;
    const size_t substeps = (size_t)fmin(ceil(apart / LONGEST_STEP), MAX_SUBSTEPS);
    for (size_t step = 1; step <= substeps; step++) {
        stop_if_interrupted();
        if (now->tools.count > 0) {
            const double share = (double)(now->number * substeps + step) / (double)(run->frame_count * substeps);
            now->has_converged = step_tools(&now->tools, share, apart / (double)substeps);
        } else {
            check(hssbem_body_advance(now->body, apart / (double)substeps));
            now->has_converged = (step == 1 || now->has_converged) && hssbem_body_has_converged(now->body);
        }
    }
    now->number++;
    now->seconds = (double)now->number * apart;
    now->is_last = now->number == run->frame_count;
    now->is_summed_up = now->is_last && !run->lets_go;
}

static void visit_fits(const arguments *given, frame *now, frame_visitor visit, void *context)
{
    apply_loads(given, now->body, &now->applied);
    now->tools = read_tools(given, now->body);
    if (now->applied.count + now->applied.release_count + now->tools.count + count_options(given, "duration") > 0) {
        fail(EXIT_USAGE, "a registration finds the loads on the surface itself, and goes with no other, nor with time");
    }
    now->fit = create_registration(given, hssbem_body_model(now->body));
    const size_t count = count_fits(given);
    for (size_t number = 0; number < count; number++) {
        stop_if_interrupted();
        fit_body(given, number, now->fit, now->body);
        now->number = count > 1 ? number : ONLY_FRAME;
        now->seconds = (double)number;
        now->is_last = number + 1 == count;
        visit(context, now);
    }
    hssbem_registration_destroy(now->fit);
}

static void visit_loaded(const arguments *given, frame *now, frame_visitor visit, void *context)
{
    const timing run = read_timing(given, hssbem_body_model(now->body));
    now->is_last = run.frame_count == 0;
    now->number = now->is_last ? ONLY_FRAME : 0;
    now->is_summed_up = now->is_last || run.lets_go;
    if (!run.lets_go) {
        release_anchors(&now->applied, now->body);
    }
    apply_loads(given, now->body, &now->applied);
    now->landmark_count = apply_landmarks(given, now->body);
    now->tools = read_tools(given, now->body);
    require_a_load(given, now);
    now->has_converged = !now->is_summed_up || come_to_rest(now);
    visit(context, now);
    if (run.lets_go) {
        put_away_tools(&now->tools);
        hssbem_body_clear(now->body);
        release_anchors(&now->applied, now->body);
    }
    while (!now->is_last) {
        advance_frame(now, &run);
        visit(context, now);
    }
}

size_t count_frames(const arguments *given, const hssbem_model *model)
{
    const size_t in_time = read_timing(given, model).frame_count;
    if (in_time > 0) {
        return in_time + 1;
    }
    return count_fits(given) > 1 ? count_fits(given) : 0;
}

void simulate(const arguments *given, const hssbem_model *model, frame_visitor visit, void *context)
{
    frame now = {.is_summed_up = true, .has_converged = true}; /* A fit has a warning of its own if it has not. */
    check(hssbem_body_create(model, &now.body));
    now.applied = start_loads(given, apply_settings(given, now.body), now.body);
    (count_fits(given) > 0 ? visit_fits : visit_loaded)(given, &now, visit, context);
    put_away_tools(&now.tools);
    free_loads(&now.applied);
    hssbem_body_destroy(now.body);
}
