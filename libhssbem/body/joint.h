/* What a scene does with bodies: it solves several at once, under their own conditions and under rows that they share
 * with each other and with the world. */
#ifndef HSB_BODY_JOINT_H
#define HSB_BODY_JOINT_H

#include "body/relaxation.h"
#include "body/solution.h"
#include "constraint/proxy.h"

/* In seconds. Its square, and that of the longest step, are far from overflow. */
#define SHORTEST_STEP 1e-30

/* A shared row lies on one or two parts, and the rows have, on average, no more terms than two triangles have corners.
 */
enum { MAX_SHARED_TERMS = 6 };

/* A body is in one scene at a time, which keeps it alive. Errors: ARGUMENT, UNSUPPORTED (collocation). */
hssbem_status hsb_body_join_scene(hssbem_body *body);
void hsb_body_leave_scene(hssbem_body *body);

double hsb_body_young(const hssbem_body *body);
/* It is 0 for the linear model. */
double hsb_body_stiffening(const hssbem_body *body);
relaxation_step hsb_body_relaxation(const hssbem_body *body, double seconds);

/* That of shear waves, which is infinite without a density. */
double hsb_body_wave_speed(const hssbem_body *body);

/* Finishes the displacements, for a scene to change where they would let something cross. */
vec3 *hsb_body_amend_displacements(hssbem_body *body);
/* The same for those that the last step started from, where a change is not to count as a velocity. */
vec3 *hsb_body_amend_start(hssbem_body *body);

/* A solve goes on from the last one's shape, and finite strain can have several answers. After a solve whose answer is
 * not taken, this makes the next go on from the start of the step. */
void hsb_body_retract(hssbem_body *body);

/* Makes the next solve go on from where each free piece best fits the places, if that is farther than the slack from
 * where it was solved to be. Its past stays. Both arrays have the shift added. Returns whether any piece was moved.
 */
bool hsb_body_draw_back(hssbem_body *body, const vec3 *solved, const vec3 *places, vec3 shift, double slack);

/* Moves a body that has a pose and no displacement to that pose, so that it does not sweep in from its mesh. */
void hsb_body_start_at_pose(hssbem_body *body);

typedef struct joint_problem {
    size_t body_count;
    hssbem_body *const *bodies; /* Those that are NULL are left out. */
    row_store *rows;            /* Their terms name a place in the list of bodies, and a point of that one's model. */
    size_t proxy_count;
    const rigid_proxy *proxies; /* Rows name these by their places. */
    /* How much time passes, which is above 0. Bodies vibrate, and a piece without anchors needs nothing to hold it: it
     * moves by its inertia or, if it has no density, stays where it is left. */
    double seconds;
    solve_budget budget;
} joint_problem;

typedef struct joint_solver joint_solver;

/* Gives a body the capacity for this many shared rows. Errors: MEMORY, CAPACITY. */
hssbem_status hsb_body_reserve_shared(hssbem_body *body, size_t count);

/* It serves any of these bodies, with up to this many shared rows, for which they need the capacity too. The solver is
 * in the arena, and does not refer to the bodies. Errors: MEMORY. */
hssbem_status hsb_joint_create(size_t body_count, const hssbem_body *const *bodies, size_t proxy_count,
                               size_t row_capacity, arena *owner, joint_solver **solver);

/* Sets the rows' forces and each body's solution, and leaves its conditions alone. Parts that no rows join are solved
 * apart, each to its own tolerance. Returns the worst convergence. Frame-safe. */
convergence hsb_joint_solve(joint_solver *solver, const joint_problem *problem);

/* Lets the time pass, with the last solve's answer. Until then, a solve can be repeated. Frame-safe. */
void hsb_joint_commit(const joint_problem *problem);

#endif
