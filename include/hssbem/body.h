/* A body is one instance of a model: its conditions and its last answer. One thread uses it at a time. */
#ifndef HSSBEM_BODY_H
#define HSSBEM_BODY_H

#include <stddef.h>
#include <stdint.h>

#include "model.h"
#include "status.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hssbem_body hssbem_body;

/* A body at rest, with the capacity for a condition on every node and for as many rows. Errors: ARGUMENT, MEMORY. */
hssbem_status hssbem_body_create(const hssbem_model *model, hssbem_body **body);
void hssbem_body_destroy(hssbem_body *body);

/* Reserves the capacity for this many rows in all. Call it before the body joins a scene. Errors: ARGUMENT, MEMORY,
 * CAPACITY, UNSUPPORTED. */
hssbem_status hssbem_body_reserve_rows(hssbem_body *body, size_t count);

/* Every call below is frame-safe, and can fail with ARGUMENT. */

/* The model belongs to the body. */
const hssbem_model *hssbem_body_model(const hssbem_body *body);

/* Drops all conditions, and keeps the last answer as the next solve's starting guess. */
void hssbem_body_clear(hssbem_body *body);
/* Drops the conditions, the answer and all motion, and makes released anchors hold again. It keeps the settings. */
void hssbem_body_restart(hssbem_body *body);
/* Restarts the body, and returns its settings to those of a new one. It keeps its capacity and its user data. */
void hssbem_body_reset(hssbem_body *body);

/* A pointer of the host's own, which the library only keeps. At first it is NULL. */
hssbem_status hssbem_body_set_user_data(hssbem_body *body, void *data);
hssbem_status hssbem_body_get_user_data(const hssbem_body *body, void **data);

/* ---- Settings. They last until the body is reset, and the order in which they are set does not matter. ---- */

/* Replaces the model's Young's modulus for this body, from the next solve on. The moduli of its inclusions change by
 * the same factor, and its default damping, firm ties and grasps follow. */
hssbem_status hssbem_body_set_young(hssbem_body *body, double young);
hssbem_status hssbem_body_get_young(const hssbem_body *body, double *young);

/* The next three are UNSUPPORTED with collocation. */

/* The acceleration of gravity, less that in which the organ was scanned. The model must have a density. */
hssbem_status hssbem_body_set_gravity(hssbem_body *body, const double change[3]);
hssbem_status hssbem_body_get_gravity(const hssbem_body *body, double change[3]);
/* The rise of pressure in a cavity that hssbem_builder_add_cavity made. */
hssbem_status hssbem_body_set_cavity_pressure(hssbem_body *body, size_t cavity, double pressure);
hssbem_status hssbem_body_get_cavity_pressure(const hssbem_body *body, size_t cavity, double *pressure);
/* Nonzero makes a solve leave out the rigid motions that nothing stops, where it would fail as UNCONSTRAINED. */
hssbem_status hssbem_body_set_free_motions_held(hssbem_body *body, int are_held);
hssbem_status hssbem_body_get_free_motions_held(const hssbem_body *body, int *are_held);

/* ---- Conditions on nodes ---- */

/* force = K (target - displacement), with K 3x3 for each node, symmetric and positive semidefinite. */
hssbem_status hssbem_body_add_springs(hssbem_body *body, size_t count, const uint32_t *nodes, const double *stiffness,
                                      const double *target_displacements);
/* Adds such springs with K given per unit of area. */
hssbem_status hssbem_body_add_surface_springs(hssbem_body *body, size_t count, const uint32_t *nodes,
                                              const double *stiffness, const double *target_displacements);
hssbem_status hssbem_body_add_forces(hssbem_body *body, size_t count, const uint32_t *nodes, const double *xyz);
/* Adds the forces of a pressure on each of these triangles of the model's mesh. It pushes into the material, whichever
 * way they face, and turns with the material in each solve. UNSUPPORTED with collocation. */
hssbem_status hssbem_body_add_pressure(hssbem_body *body, size_t count, const uint32_t *triangles,
                                       const double *pressures);
/* Holds nodes at these displacements, whatever else acts on them. On an anchor, it moves the anchor. */
hssbem_status hssbem_body_set_displacements(hssbem_body *body, size_t count, const uint32_t *nodes, const double *xyz);

/* ---- Rows: conditions along one direction, at any point. They are UNSUPPORTED with collocation. ----
 *
 * A row acts at a weighted mean of three nodes, usually the corners of a triangle; `nodes`, `weights` and `directions`
 * hold three numbers for each row. The weights add up to 1. With NULL weights, `nodes` holds one node for each row.
 * Directions are scaled to unit length. */

/* Adds rows with  displacement along the direction = target - compliance * force.  A compliance of 0 is a rigid,
 * sliding support, and NULL makes them all 0. Rows are numbered from 0 in the order in which they were added since
 * the last clear. Errors: CAPACITY. */
hssbem_status hssbem_body_add_rows(hssbem_body *body, size_t count, const uint32_t *nodes, const double *weights,
                                   const double *directions, const double *compliances, const double *targets);

/* Adds rows that can only push along their direction, as a frictionless contact does: the displacement is at least that
 * target, and the force is zero where it is more. They are numbered among the other rows, and do not count as holding
 * a free piece in a static solve. Errors: CAPACITY. */
hssbem_status hssbem_body_add_one_sided_rows(hssbem_body *body, size_t count, const uint32_t *nodes,
                                             const double *weights, const double *directions, const double *compliances,
                                             const double *targets);

/* For hosts with a contact solver of their own: the Delassus operator, which is the count x count matrix of the
 * displacement along each row under a unit force along each, with the anchors held and no other condition, and its
 * product with a list of forces. Neither changes the body's conditions or answer. Errors: CAPACITY, UNCONSTRAINED (a
 * piece that its anchors do not hold). */
hssbem_status hssbem_body_get_compliance(hssbem_body *body, size_t count, const uint32_t *nodes, const double *weights,
                                         const double *directions, double *entries);
hssbem_status hssbem_body_apply_compliance(hssbem_body *body, size_t count, const uint32_t *nodes,
                                           const double *weights, const double *directions, const double *forces,
                                           double *displacements);

/* ---- Solving ---- */

/* Limits each solve; 0 is no limit, and the default. A solve that runs out keeps its best answer, and the next one
 * goes on from there. The clock is read between iterations, and each solve takes at least one. With no
 * limit, a solve ends when it has converged or has stopped making progress. */
hssbem_status hssbem_body_set_budget(hssbem_body *body, double seconds, size_t iterations);
/* Either output may be NULL. */
hssbem_status hssbem_body_get_budget(const hssbem_body *body, double *seconds, size_t *iterations);

/* Finds the equilibrium under the present conditions. Errors: UNCONSTRAINED. */
hssbem_status hssbem_body_solve(hssbem_body *body);

/* How far the last solve got: its iterations, and an estimate of its relative error, which is at most the model's
 * tolerance if it converged. Either output may be NULL. */
hssbem_status hssbem_body_get_convergence(const hssbem_body *body, size_t *iterations, double *error);
/* Whether the last solve converged. A new body has, and NULL has not. */
int hssbem_body_has_converged(const hssbem_body *body);

/* ---- The answer of the last solve ---- */

hssbem_status hssbem_body_get_displacements(hssbem_body *body, size_t node_count, double *xyz);
/* The displacements of a list of nodes. The first such call after a solve finds those of all nodes. */
hssbem_status hssbem_body_get_node_displacements(hssbem_body *body, size_t count, const uint32_t *nodes, double *xyz);
/* How far each node moved in the last step of time, over the length of that step. After a static solve they are 0. */
hssbem_status hssbem_body_get_velocities(hssbem_body *body, size_t node_count, double *xyz);
/* All that acts on the surface: given forces, springs, and reactions, at the anchors too. */
hssbem_status hssbem_body_get_forces(hssbem_body *body, size_t node_count, double *xyz);
/* The forces on a list of nodes. Unless it holds an anchor, the cost does not depend on the size of the body. */
hssbem_status hssbem_body_get_node_forces(hssbem_body *body, size_t count, const uint32_t *nodes, double *xyz);
/* The force that each of `count` rows, from row `first` on, exerts on the body along its direction. */
hssbem_status hssbem_body_get_row_forces(const hssbem_body *body, size_t first, size_t count, double *forces);
/* The elastic energy in the body. Errors: UNSUPPORTED (collocation). */
hssbem_status hssbem_body_get_strain_energy(hssbem_body *body, double *energy);

/* Copies the answer into another body of the same model, which another thread can then read while this one goes on.
 * No other thread may use either body during the call. Errors: CAPACITY (the snapshot holds too few rows). */
hssbem_status hssbem_body_copy_answer(hssbem_body *body, hssbem_body *snapshot);

#ifdef __cplusplus
}
#endif

#endif
