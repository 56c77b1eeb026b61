/* The body handle, from inside. Only body/ and collocation/ include this. */
#ifndef HSB_BODY_BODY_H
#define HSB_BODY_BODY_H

#include "body/conditions.h"
#include "body/settings.h"
#include "body/solution_writing.h"
#include "body/state.h"
#include "constraint/solver.h"

/* All whose size depends on how many rows a body can have. */
typedef struct body_workspace {
    size_t shared_capacity; /* A scene may bring this many rows of its own. */
    body_conditions conditions;
    size_t row_force_count;
    double *row_forces; /* The last solve found these for the rows that the caller counts. */
    struct row_arrays *parts;
    row_solver solver;
    arena memory;
} body_workspace;

struct hssbem_body {
    hssbem_model *model;
    const model_method *method;

    /* The state: what the caller has set, and what earlier solves have left. */
    body_settings settings;
    body_workspace work;
    part_state *states; /* One for each part. */

    /* Each method keeps one of its own for each part. */
    struct galerkin_part *galerkin;
    struct collocation_part *collocation;

    body_solution solution;
    body_solution previous; /* If the solution is of a step, this is the one that the step started from. */
    bool is_current;        /* The solution is static and has converged, and nothing has changed since. */
    bool is_stepping;       /* A step has been solved, and has not been committed. */

    size_t release_capacity;
    arena release_memory;
    arena memory;

    /* A handover replaces all of the above, and leaves the rest with the handle. */
    void *user_data;
    bool is_in_scene;
    reference_count references;
    arena handle_memory;
};

/* A body at rest, with these capacities. Errors: MEMORY. */
hssbem_status hsb_body_create(const hssbem_model *model, condition_capacity capacity, size_t shared_rows,
                              hssbem_body **body);

/* Makes an empty workspace for a body. Free its arena even if that fails. Errors: MEMORY. */
hssbem_status hsb_workspace_create(const hssbem_body *body, condition_capacity capacity, size_t shared_rows,
                                   body_workspace *work);
/* Moves a body into such a workspace, which is no smaller than its own, and leaves its own there. Frame-safe. */
void hsb_workspace_exchange(hssbem_body *body, body_workspace *work);

/* Makes each capacity at least this large. Errors: MEMORY, CAPACITY, UNSUPPORTED. */
hssbem_status hsb_body_reserve(hssbem_body *body, condition_capacity capacity, size_t shared_rows);

/* Every solve is between these two. The second adds the forces of the body's own conditions to the solution. */
void hsb_body_begin_solve(hssbem_body *body, double seconds);
void hsb_body_end_solve(hssbem_body *body);

/* Ends the step of time that the last solve was for. */
void hsb_body_commit(hssbem_body *body);

/* Finishes all that can be read, before the anchors change. */
void hsb_body_finish(hssbem_body *body);

/* Makes anchors again of those that were released. Frame-safe. */
void hsb_body_restore_anchors(hssbem_body *body);

static inline double body_shear_modulus(const hssbem_body *body)
{
    return shear_modulus(body->settings.young, body->model->settings.poisson);
}

/* Notes that the solution no longer answers the conditions. */
static inline hssbem_status body_changed(hssbem_body *body)
{
    body->is_current = false;
    return HSSBEM_OK;
}

#endif
