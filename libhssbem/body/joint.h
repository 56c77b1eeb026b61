/* Solving several bodies at once, under their own conditions and under links to each other and to the world. */
#ifndef HSB_BODY_JOINT_H
#define HSB_BODY_JOINT_H

#include "body/body.h"

/* A weighted mean of three points of one part. The points are the model's, not its nodes. */
typedef struct link_end {
    uint32_t body; /* its place in the list of bodies, or HSB_NONE for the world, whose displacement is 0 */
    uint32_t points[3];
    double weights[3];
} link_end;

typedef enum link_law {
    LINK_HOLDS, /* any force */
    LINK_PUSHES /* the first force is not negative, and the others are no longer than the friction times it */
} link_law;

/* One or three rows at one place. Unless its law limits the force, each meets
 *
 *     direction . (displacement of the first end - that of the second) = target - compliance * force,
 *
 * in world coordinates. The force acts along the direction on the first end, and against it on the second. */
typedef struct body_link {
    link_end ends[2]; /* only the second may be the world */
    link_law law;
    uint32_t row_count;
    vec3 directions[3]; /* orthonormal */
    double targets[3];
    double compliances[3]; /* if it pushes, the second stands for the third too */
    double friction;
    double forces[3]; /* a guess, such as the last step's, and then the answer */
    bool slides;      /* of the answer */
} body_link;

typedef struct joint_problem {
    size_t body_count;
    hssbem_body *const *bodies;
    size_t link_count;
    body_link *links;
    /* How much time passes, which is above 0. Bodies vibrate, and a piece without anchors needs nothing to hold it: it
     * moves by its inertia or, if it has no density, stays where it is left. */
    double seconds;
    solve_budget budget;
} joint_problem;

typedef struct joint_solver joint_solver;

/* For any of these bodies, and up to this many links. It makes room for the links in the bodies too. The solver is in
 * the arena, and does not refer to the bodies. Errors: MEMORY, UNSUPPORTED (collocation). */
hssbem_status hsb_joint_create(size_t body_count, hssbem_body *const *bodies, size_t link_capacity, arena *owner,
                               joint_solver **solver);

/* Sets each body's answer, in which the links' forces count, and leaves its conditions alone. Parts that no links join
 * are solved apart. Returns the worst convergence. Frame-safe. */
convergence hsb_joint_solve(joint_solver *solver, const joint_problem *problem);

/* Lets the time pass, with the last solve's answer. Until then, a solve can be repeated. Frame-safe. */
void hsb_joint_commit(const joint_problem *problem);

#endif
