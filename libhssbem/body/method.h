/* What each method does to solve a part of a body. Only `create` may allocate. */
#ifndef HSB_BODY_METHOD_H
#define HSB_BODY_METHOD_H

#include "body/conditions.h"
#include "body/settings.h"
#include "constraint/solver.h"

typedef struct part_frame {
    const part_conditions *conditions; /* unless time passes or the settings say otherwise, they hold the part */
    const row_list *rows;
    const body_settings *settings;
    double shear_modulus;
    double force_unit; /* a force of the part's operator times this is one of the caller's; displacements are alike */
    double tolerance;
    double seconds; /* that pass; 0 in a static solve */
    solve_budget budget;
    row_solver *workspace;

    /* For each point of the part. It holds the given forces, and the solve adds those of the springs and the given
     * displacements on free points. */
    vec3 *forces;
    double *row_forces; /* for each row of the body; the solve sets those of its part */
} part_frame;

typedef struct body_method {
    bool has_rows; /* and all else that goes beyond the paper; its solvers are then those of body/galerkin/ */
    /* The solver's state is in the arena. Errors: MEMORY. */
    hssbem_status (*create)(const model_part *part, part_support *support, arena *owner, void **solver);
    /* Returns to the state of a new solver. */
    void (*forget)(void *solver);
    convergence (*solve)(void *solver, const part_frame *frame);

    /* These finish the last solve when they are asked, which is after the conditions may have changed. The first sets
     * the displacements of the free points, and may set those of the anchors, which are zero; those that were given are
     * overwritten afterwards. The second sets the forces on the anchors; it may read those on the free points. */
    void (*find_displacements)(void *solver, vec3 *displacements);
    void (*find_reactions)(void *solver, const vec3 *displacements, vec3 *forces);
} body_method;

extern const body_method hsb_galerkin_body;
extern const body_method hsb_collocation_body;

#endif
