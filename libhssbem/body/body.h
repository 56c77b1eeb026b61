/* The body handle, from inside. */
#ifndef HSB_BODY_BODY_H
#define HSB_BODY_BODY_H

#include "body/galerkin/solver.h"
#include "hssbem/body.h"

/* In seconds. Its square, and that of the longest, are far from overflow. */
#define SHORTEST_STEP 1e-30

typedef struct pinned_point {
    uint32_t point;
    vec3 displacement;
} pinned_point;

/* What the last solve found. The two large arrays are finished only when someone asks. */
typedef struct body_answer {
    vec3 *displacements; /* for each point */
    vec3 *forces;
    bool has_displacements;
    bool has_reactions;
    bool is_warped; /* the reactions then need the displacements */
    convergence reached;

    size_t pinned_count; /* the given displacements, which are returned exactly */
    pinned_point *pinned;
    size_t loaded_count; /* the points that may have a force, which are listed in the room, or SIZE_MAX if all may */
    size_t row_count;
} body_answer;

/* What a body has room for. */
typedef struct room_size {
    size_t rows;       /* of the caller's */
    size_t more_terms; /* of those, beyond three for each */
    size_t links;
} room_size;

/* All whose size depends on that. */
typedef struct row_room {
    room_size size;
    row_list rows;
    row_list queried; /* the rows of a question about compliance */
    double *forces;   /* of the last answer */
    uint32_t *loaded;
    galerkin_room *parts;
    row_solver workspace;
    arena memory;
} row_room;

struct hssbem_body {
    hssbem_model *model;
    const body_method *method;
    body_settings settings;
    double seconds; /* the budget */
    size_t iterations;

    part_conditions *conditions; /* for each part */
    void **solvers;
    bool is_solved; /* the answer is static and has converged, and nothing has changed since */
    body_answer answer;
    row_room room;
    size_t release_capacity;
    arena release_memory;
    reference_count references;
    arena memory;
};

/* Another owner's handle to the same body, for hssbem_body_destroy. */
hssbem_body *hsb_body_share(hssbem_body *body);

/* Makes the room at least this large. Errors: MEMORY, CAPACITY, UNSUPPORTED. */
hssbem_status hsb_body_reserve(hssbem_body *body, room_size size);

/* A solve: it begins, each part is solved with its frame, forces of links are added, and it ends. */
void hsb_body_begin_solve(hssbem_body *body);
part_frame hsb_body_frame(hssbem_body *body, size_t part, double seconds, solve_budget budget);
void hsb_body_add_answer_force(hssbem_body *body, uint32_t point, vec3 force);
void hsb_body_end_solve(hssbem_body *body, convergence reached);

/* Ends the step of time that the last solve was for. */
void hsb_body_commit(hssbem_body *body);

void hsb_body_finish_displacements(hssbem_body *body);
void hsb_body_finish_reactions(hssbem_body *body);
/* Both, before something changes that they depend on. */
void hsb_body_finish(hssbem_body *body);

/* Makes anchors again of those that were released. Frame-safe. */
void hsb_body_restore_anchors(hssbem_body *body);

/* Fails with UNSUPPORTED, naming the feature, if the body's method is the paper's. */
hssbem_status hsb_body_require_rows(const hssbem_body *body, const char *feature);

static inline double body_shear_modulus(const hssbem_body *body)
{
    return shear_modulus(body->settings.young, body->model->settings.poisson);
}

static inline double body_force_unit(const hssbem_body *body, size_t part)
{
    return body_shear_modulus(body) * body->model->parts[part].size;
}

/* Whether a point of the model is an anchor that has not been released. */
static inline bool body_point_is_held(const hssbem_body *body, size_t point)
{
    const uint32_t part = body->model->point_parts[point];
    return !point_is_free(&body->conditions[part].support, point - body->model->parts[part].first_point);
}

#endif
