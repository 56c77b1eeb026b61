/* A trial is one run of a manoeuvre: a scene that is stepped and judged until its first fault. */
#ifndef TESTS_TRIALS_TRIAL_H
#define TESTS_TRIALS_TRIAL_H

#include "trials/referee.h"
#include "trials/specimens.h"

enum { MAX_TRIAL_BODIES = 3, MAX_TRIAL_TOOLS = 2, MAX_FAULT_LENGTH = 200 };

typedef struct trial_plan {
    const specimens *cast;
    uint64_t seed;
    double step_seconds;
    size_t steps_per_verdict;
    /* With either budget a step may be late, so only what must never happen is judged. */
    double budget_seconds;
    size_t budget_iterations;
    /* If this is given, it takes each step in place of hssbem_scene_step, as a benchmark does to time it. Returning
     * CANCELLED ends the trial with no fault. */
    hssbem_status (*take_step)(void *context, hssbem_scene *scene, double seconds);
    void *context;
} trial_plan;

typedef struct trial_body {
    hssbem_body *body;
    outline shape;  /* This is as it was last read. */
    double *places; /* The shape has these. */
} trial_body;

/* A tool is a solid mesh if it has one, and otherwise a capsule from its origin along its axis. */
typedef struct trial_tool {
    hssbem_tool *tool;
    hssbem_mesh *mesh;
    double *places; /* These are the mesh's vertices in the world. */
    vector axis;
    double radius;
    vector sent;
    hssbem_blade *blade; /* It is NULL on a blunt tool. */
} trial_tool;

typedef struct trial {
    trial_plan plan;
    uint64_t random_state;
    hssbem_scene *scene;
    size_t body_count;
    trial_body bodies[MAX_TRIAL_BODIES];
    size_t tool_count;
    trial_tool tools[MAX_TRIAL_TOOLS];
    hssbem_cutter *cutter; /* It is NULL until there is a blade. */
    size_t steps_to_cut;   /* A run is owed after so many, unless this is 0. */
    size_t cut_count;
    size_t step_count;
    double farthest_moved; /* This is the largest displacement that any verdict saw in the first body. */
    bool has_ended;
    char fault[MAX_FAULT_LENGTH]; /* It is empty if there is none. */
} trial;

/* Once a trial has ended, these calls take no more steps and find no more faults. */

/* Ends the trial with this fault, unless the condition holds. Returns whether the trial goes on. */
bool demand(trial *run, bool holds, const char *format, ...) __attribute__((format(printf, 3, 4)));
#define DEMAND_OK(run, call) demand_ok(run, call, #call)
bool demand_ok(trial *run, hssbem_status status, const char *call);

static inline bool has_budget(const trial *run)
{
    return run->plan.budget_seconds > 0 || run->plan.budget_iterations > 0;
}

trial open_trial(const trial_plan *plan);
/* The fault outlasts this. */
void close_trial(trial *run);

hssbem_body *add_body(trial *run, const hssbem_model *model);
/* The trial takes over the tool's mesh. */
void add_tool(trial *run, trial_tool shape, double friction);

/* Gives the first tool an edge along its axis. Its cuts are made in line, but arrive as late as from a thread. */
void add_blade(trial *run, double length, double force);

/* Sends the tools to their places, takes a step, and judges it if a verdict is due. */
void step(trial *run);
/* This many steps fill a time. */
size_t steps_in(const trial *run, double seconds);
/* Moves the first tool, and a second by as much the other way. */
void move_tools(trial *run, vector by, double speed);
/* What is held still must finish its steps, and then stay where it is. */
void hold_still(trial *run);
void demand_motion(trial *run, double least);
/* With its loads, the tools and the other bodies taken away, all that the first body's anchors hold must return to
 * rest. */
void let_go(trial *run);

#endif
