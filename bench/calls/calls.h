/* Timing public calls one by one, on an organ that has all that a model can hold. */
#ifndef BENCH_CALLS_CALLS_H
#define BENCH_CALLS_CALLS_H

#include "harness/organs.h"

enum { MAX_CALLS = 240, MAX_SAMPLES = 200, MODE_COUNT = 16 };

static const double STEP_SECONDS = 1.0 / 60;

typedef struct call_time {
    const char *call; /* as it is written */
    const char *variant;
    double seconds;
} call_time;

typedef struct call_log {
    double seconds_each; /* after which a call is not repeated */
    size_t count;
    call_time times[MAX_CALLS];

    size_t sample_count;
    double samples[MAX_SAMPLES];
    double spent;
    double started;
} call_log;

bool wants_sample(const call_log *log);
bool wants_step(const call_log *log);
void start_sample(call_log *log);
void end_sample(call_log *log);
void record_call(call_log *log, const char *call, const char *variant);

/* Records the median time of a call. `before` precedes each repeat, and is not timed. */
#define TIME_WHILE(wants_more, log, variant, before, call)                                                             \
    do {                                                                                                               \
        do {                                                                                                           \
            (before);                                                                                                  \
            start_sample(log);                                                                                         \
            MUST(call);                                                                                                \
            end_sample(log);                                                                                           \
        } while (wants_more(log));                                                                                     \
        record_call(log, #call, variant);                                                                              \
    } while (0)
#define TIME_AFTER(log, variant, before, call) TIME_WHILE(wants_sample, log, variant, before, call)
/* The first steps of a motion differ from the rest, so every size takes the same number. */
#define TIME_STEPS(log, variant, before, scene)                                                                        \
    TIME_WHILE(wants_step, log, variant, before, hssbem_scene_step(scene, STEP_SECONDS))
#define TIME(log, variant, call) TIME_AFTER(log, variant, (void)0, call)
/* This is for a call that cannot be repeated. */
#define TIME_ONCE(log, variant, call) (start_sample(log), MUST(call), end_sample(log), record_call(log, #call, variant))

#define XYZ(v) ((const double[]){(v).x, (v).y, (v).z})

/* What the calls are given. */
typedef struct specimen {
    const char *folder; /* for files */
    organ subject;
    hssbem_model *model;
    size_t node_count;
    size_t patch_count; /* a tenth of the nodes, around the highest */
    uint32_t *patch;
    vec3 *inner_points; /* one for each node */
    vec3 *upwards;      /* the same, all along z */
    double *results;    /* room for a matrix over the patch, or nine numbers for each node */
    arena memory;
} specimen;

static inline vec3 specimen_top(const specimen *s)
{
    return s->subject.mesh->surface.vertices[s->patch[0]];
}

/* The caller destroys the body, which has finite strain off. */
hssbem_body *create_linear_body(const specimen *s);
/* Holds the patch a little deeper or shallower each time, so that the next solve has work to do. */
void press_patch(const specimen *s, hssbem_body *body);
void solve_anew(const specimen *s, hssbem_body *body);

void time_mesh_calls(call_log *log, const specimen *s);
void time_preparation_calls(call_log *log, const specimen *s);
/* Also builds the specimen's model. */
void time_model_calls(call_log *log, specimen *s);
void time_body_calls(call_log *log, const specimen *s);
void time_field_calls(call_log *log, const specimen *s);
void time_scene_calls(call_log *log, const specimen *s);
void time_cut_calls(call_log *log, const specimen *s);
void time_registration_calls(call_log *log, const specimen *s);
void time_solver_calls(call_log *log, const specimen *s);

#endif
