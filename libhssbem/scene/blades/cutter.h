/* The cutter handle, from inside. */
#ifndef HSB_SCENE_BLADES_CUTTER_H
#define HSB_SCENE_BLADES_CUTTER_H

#include <stdatomic.h>

#include "hssbem/blade.h"
#include "hssbem/handover.h"
#include "scene/attachment.h"

/* A blade of ten edges sweeps so many triangles over about fifteen edges. */
enum { MAX_SWEPT = 8192 };

typedef enum swept_stage {
    SWEPT_FRESH,
    SWEPT_TAKEN, /* The job has it. */
    SWEPT_CUT    /* It has arrived, and goes into the next sheet again, so that the two overlap. */
} swept_stage;

typedef struct swept_triangle {
    vec3 corners[3];
    uint32_t body;
    swept_stage stage;
} swept_triangle;

/* This decides when a body's fresh triangles are worth a cut. */
typedef struct sheet_progress {
    bool is_fresh;
    double advance; /* This is in edges of the mesh. */
    double quiet_seconds;
    bool is_nearly_through;
} sheet_progress;

typedef enum job_stage { JOB_IDLE, JOB_OWED, JOB_RUNNING, JOB_DONE } job_stage;

/* Its stage says which thread may use the rest: the one that runs it while it is running, and else the scene's. */
typedef struct cut_job {
    atomic_int stage;
    uint64_t serial;
    hssbem_body *body; /* It is NULL once that has left the scene. */
    uint32_t slot;
    double span;
    hssbem_status status;
    hssbem_model *model;       /* It is NULL if nothing was cut, */
    hssbem_handover *handover; /* and so is this. */
    size_t count;
    vec3 corners[3 * MAX_SWEPT];
} cut_job;

struct hssbem_cutter {
    attachment member;
    uint64_t awaited; /* The serial of the job whose cut is still wanted, or 0. */
    sheet_progress progress[MAX_BODIES];
    size_t count;
    swept_triangle swept[MAX_SWEPT];
    cut_job job;
};

/* The scene's cutter, or NULL. */
hssbem_cutter *hsb_find_cutter(const hssbem_scene *scene);

/* Returns whether so many more triangles fit. */
bool hsb_cutter_make_room(hssbem_cutter *cutter, size_t count);
void hsb_cutter_add(hssbem_cutter *cutter, uint32_t body, vec3 a, vec3 b, vec3 c);

/* A new stroke has nothing to overlap. */
void hsb_cutter_begin_stroke(hssbem_cutter *cutter, uint32_t body);

static inline void cutter_end_stroke(hssbem_cutter *cutter, uint32_t body)
{
    cutter->progress[body].quiet_seconds = HUGE_VAL;
}

/* Makes a mesh of triangles that share no vertices. Errors: MEMORY. */
hssbem_status hsb_sheet_of_corners(size_t triangle_count, const vec3 *corners, hssbem_mesh **sheet);

#endif
