/* A pass is one linear solve of a part. This is its scratch, by stage, and the stages in the order in which island.c
 * takes them. Nothing here outlives a call: history is in the part's state, and the answer in its solution.
 *
 * The part's problem is linear along axes that move with it. Its vectors are padded, in scaled coordinates, and divided
 * by the pass's magnitude, so that single precision serves in any units. The rigid motion that best fits the anchors'
 * is taken out of the problem, and added to the answer. */
#ifndef HSB_BODY_SOLVE_PASS_H
#define HSB_BODY_SOLVE_PASS_H

#include "body/body.h"
#include "body/operator.h"
#include "constraint/row_map.h"

/* Where the anchors must go. */
typedef struct anchor_motion {
    bool are_placed;     /* They are away from where the mesh has them. */
    bool move;           /* They also move along the body's axes. */
    vec3 *targets;       /* Their displacements in the world, if they are placed. */
    vec3 *displacements; /* Their displacements in the linear problem, if they move. */
    screw rigid_motion;  /* The one that best fits those. */
} anchor_motion;

/* The loads that act all over the part: gravity, and the pressure in its cavities. */
typedef struct case_loads {
    bool any;
    double *amounts;
    vec3 weight; /* That of a unit volume, along the body's axes. */
} case_loads;

/* The row solver has MAX_MODES reduced coordinates for each part. They fall into two runs:
 *
 *   from 0 to elastic_end    the model's own modes, or the tangent's soft shapes    modes.c, strain/tangent.c
 *   the last of the rest     rigid motions that no anchor stops                     rigid_motions.c
 *
 * The model's modes that are not in the first run are carried by the operator instead. */
typedef struct modal_plan {
    size_t elastic_end;
    bool is_needed;      /* If not, the packed compliance has all of each mode. */
    double *case_forces; /* What the load cases put on each of the model's modes. */
    double *work;        /* A number for each of those modes. */
} modal_plan;

/* Loads are in the caller's unit of length here, as for the modes. */
typedef struct rigid_unknowns {
    size_t count;
    screw motions[RIGID_COUNT]; /* They are orthonormal. */
    double stiffness[RIGID_COUNT];
    screw load;
    screw motion;   /* What the pass found. */
    bool is_held;   /* Some row that bears on the part comes from outside it. */
    bool is_folded; /* That has become part of the drift. */
} rigid_unknowns;

/* The reduced coordinates at the points, where they are not the model's modes. Each is found when it is first used. */
typedef struct reduced_basis {
    bool is_used;
    float *rows;
    uint64_t *versions; /* That of the tangent whose soft shapes a point's rows hold, or 0. */
    bool *is_found;
    uint32_t *found;
    size_t found_count;
    size_t row_point_count; /* The rows lie on the first of those. */
} reduced_basis;

/* The arrays of a pass whose size depends on the body's capacity. */
typedef struct row_arrays {
    map_term *terms;
    float *modes; /* The reduced coordinates along each equation of a general row. */
} row_arrays;

/* The equations that act on the part. Those of nodal rows come first, and need no terms. */
typedef struct part_equations {
    row_map map;
    leaf_set leaves;
    constraint_row **nodal_rows; /* One for each point of the map. */
    size_t general_count;
    float *general_modes;
} part_equations;

typedef struct part_pass {
    /* What it works on. */
    const hssbem_model *model;
    const model_part *part;
    const galerkin_operator *data;
    part_operator *elastic;
    const body_settings *settings;
    body_conditions *conditions;
    part_state *state;
    body_solution *whole_solution;
    part_solution *solution;
    double seconds;         /* It is 0 in a static solve. */
    size_t vibrating_count; /* So is this. */
    bool is_question;       /* It only multiplies, and leaves the state alone. */
    double shear_modulus;
    double force_unit;
    double tolerance;
    substructure *solid; /* The row solver's view of the part. */

    /* What the stages make. */
    pose base; /* The body's axes, without the drift. */
    placement place;
    anchor_motion anchors;
    case_loads cases;
    double magnitude;
    size_t overhead;    /* What it has cost besides the rows, in their iterations. */
    bool has_contacts;  /* Contacts of a scene push on its island, and their rows hold only near the present shape. */
    bool has_followers; /* Some load or row turns with the material. */
    modal_plan modes;
    rigid_unknowns rigid;
    reduced_basis basis;
    part_equations equations;
} part_pass;

/* What the Galerkin method keeps for each part of a body. */
typedef struct galerkin_part {
    part_operator elastic;
    part_pass pass;
} galerkin_part;

/* Check the arena before using these. */
part_pass hsb_pass_allocate(const model_part *part, arena *owner);
row_arrays hsb_row_arrays_allocate(const model_part *part, condition_capacity capacity, size_t shared_rows,
                                   arena *owner);

/* No more equations of its own act on a part. */
static inline size_t part_unknown_bound(const model_part *part, condition_capacity capacity)
{
    return ROWS_PER_POINT * part->point_count + capacity.rows;
}

/* Points a part's pass at the body as it is now. */
part_pass *hsb_pass_begin(hssbem_body *body, size_t part, double seconds);

/* ---- The stages ---- */

/* 1. Finds the body's axes, the load cases, the cells' turns, and the anchors' displacements. */
void hsb_pass_place(part_pass *pass);
/* 2. Turns the rows on material points with the material. */
void hsb_pass_turn_embedded(const part_pass *pass);
/* 3. Plans the oscillators, in the first pass of a step. */
void hsb_pass_plan_time(const part_pass *pass);
/* 4. Returns a displacement that is about as large as any in the pass, from which the island sets the magnitude. */
double hsb_pass_magnitude(const part_pass *pass);
/* 5. Chooses the reduced coordinates, gives them their stiffness, and drops all equations. */
void hsb_pass_reduce(part_pass *pass);
/* 6. assemble.h turns the rows into equations. */
/* 7. Finds the load, and takes what it does out of the targets. */
void hsb_pass_load(part_pass *pass, row_solver *solver);
/* 8. Adds the part's share of the Delassus operator times some forces, as often as the row solver asks. */
void hsb_pass_multiply(const part_pass *pass, const float *forces, float *displacements);
/* 9. Takes in the answer, and moves the state to it. Returns the error that is left because the pass was linear. */
double hsb_pass_update(part_pass *pass, const row_system *system);
/* 10. Completes the solution, after the last pass. */
void hsb_pass_record(part_pass *pass, const row_system *system);
/* 11. On request, puts the part at rest in that solution, which is static. */
void hsb_pass_settle(part_pass *pass);

/* ---- The parts of those stages that have files of their own ---- */

/* Sets the operator's image to the part's compliance times its trial vector, as the rows see it. */
void hsb_pass_apply(const part_pass *pass);

/* Sets the placement's pose to the base, and the part's drift in it. */
void hsb_pass_set_pose(part_pass *pass, bool is_posed);

void hsb_modes_reduce(part_pass *pass);
void hsb_modes_load(part_pass *pass);
/* Adds, to the operator's image, the amplitudes of the modes that it carries that do not come from its input. */
void hsb_modes_add_prescribed(const part_pass *pass, const leaf_set *targets);
void hsb_modes_record(const part_pass *pass);

void hsb_rigid_choose(part_pass *pass);
void hsb_rigid_reduce(const part_pass *pass);
/* Fills in the rigid motions of a point's three rows of the basis. The lever is in the part's own coordinates. */
void hsb_rigid_fill_rows(const part_pass *pass, uint32_t point, vec3 lever, float *rows);
/* Takes the rigid motions out of an equation's reduced coordinates. They place the points only as the cells do, so they
 * would find a torque in two forces that in truth act at one place, and spin the part. A part that is held keeps them:
 * its cells feel that torque, and unless the hold answers it they wind the tissue up. */
void hsb_rigid_drop(const part_pass *pass, float *modes);
void hsb_rigid_load(const part_pass *pass);
screw hsb_rigid_motion(const part_pass *pass);

/* ---- What the stages share ---- */

static inline const part_support *pass_support(const part_pass *pass)
{
    return &pass->state->support;
}

/* What a scaled force of 1 does over a scaled displacement of 1. It is the same in all parts of an island. */
static inline double pass_work(const part_pass *pass)
{
    return pass->magnitude * pass->magnitude * pass->force_unit;
}

/* Whether the model is that of finite strain, and whether this pass has left the linear answer. */
static inline bool pass_is_finite(const part_pass *pass)
{
    return pass->settings->has_large_rotation && part_has_finite_strain(pass->part);
}

static inline bool pass_is_strained(const part_pass *pass)
{
    return !placement_is_linear(&pass->place);
}

static inline bool pass_is_viscous(const part_pass *pass)
{
    return pass->seconds > 0 && viscous_recalls(&pass->state->viscous);
}

static inline double pass_recalled_case(const part_pass *pass, size_t load_case)
{
    return pass_is_viscous(pass) ? pass->state->viscous.recalled[3 * pass->part->point_count + load_case] : 0;
}

static inline bool mode_vibrates(const part_pass *pass, size_t mode)
{
    return mode < pass->vibrating_count;
}

/* Whether released anchors let it swing in shapes that its modes lack. Only the cells can follow that. */
static inline bool pass_outswings_modes(const part_pass *pass)
{
    return mode_vibrates(pass, 0) && pass_support(pass)->released_count > 0 && pass_is_finite(pass);
}

/* A step moves a mode by  (1 - lag) force + free response.  At finite strain the cells take its inertia instead. */
static inline double mode_lag(const part_pass *pass, size_t mode)
{
    return mode_vibrates(pass, mode) && !pass_is_strained(pass) ? pass->state->vibration.oscillators[mode].lag : 0;
}

static inline double mode_free_response(const part_pass *pass, size_t mode)
{
    return mode_vibrates(pass, mode) && !pass_is_strained(pass) ? pass->state->vibration.oscillators[mode].free_response
                                                                : 0;
}

/* That of the whole part, along the body's axes. */
static inline vec3 pass_weight(const part_pass *pass)
{
    const double size = pass->part->size;
    return vec3_scale(pass->part->bulk.mass * size * size * size, pass->cases.weight);
}

static inline float *pass_point_rows(const part_pass *pass, float *vector, size_t point)
{
    return vector + pass->data->compliance.point_rows[point];
}

/* Calls `visit` with each force on a free point in the solution's load, unscaled, along the linear problem's axes. */
void hsb_pass_visit_forces(const part_pass *pass, void (*visit)(const part_pass *pass, uint32_t point, vec3 force));

/* The rotation of the material at a point. */
static inline mat3 pass_rotation(const part_pass *pass, size_t point)
{
    return hsb_placement_rotation(&pass->place, point_blend_of(pass->data, point));
}

void hsb_pass_find_basis(part_pass *pass, uint32_t point);

/* Returns a point's three rows of the reduced basis. */
static inline const float *pass_basis(part_pass *pass, uint32_t point)
{
    if (pass->basis.is_used && !pass->basis.is_found[point]) {
        hsb_pass_find_basis(pass, point);
    }
    return (pass->basis.is_used ? pass->basis.rows : pass->data->modes) +
           (size_t)MAX_MODES * pass->data->compliance.point_rows[point];
}

/* From a displacement in the world to the one that the compliance must give. */
static inline vec3 pass_linear_displacement(const part_pass *pass, uint32_t point, vec3 moved)
{
    moved = displacement_in_body(&pass->place, part_arm(pass->part, point), moved);
    return pass->anchors.move
               ? vec3_sub(moved, screw_displacement(&pass->anchors.rigid_motion, pass->part->points[point]))
               : moved;
}

#endif
