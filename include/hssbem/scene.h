/* A scene holds bodies and tools, and finds their contacts: poses in, shapes and forces out. One thread uses it, and
 * all that is in it, at a time. */
#ifndef HSSBEM_SCENE_H
#define HSSBEM_SCENE_H

#include <stddef.h>
#include <stdint.h>

#include "body.h"
#include "status.h"
#include "tool.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hssbem_scene hssbem_scene;

enum { HSSBEM_MOST_SCENE_BODIES = 32, HSSBEM_MOST_SCENE_TOOLS = 32 };

/* Errors: ARGUMENT, MEMORY. */
hssbem_status hssbem_scene_create(hssbem_scene **scene);
/* Its bodies and tools leave it at once, and can join another. Its ties, grasps and haptics then hold nothing. */
void hssbem_scene_destroy(hssbem_scene *scene);

/* The scene keeps alive what is in it. A body or a tool is in one scene at a time. Each body brings the capacity for
 * two contacts on each of its nodes, and for six on each of a cut. Errors: ARGUMENT, MEMORY, CAPACITY, UNSUPPORTED
 * (collocation). */
hssbem_status hssbem_scene_add_body(hssbem_scene *scene, hssbem_body *body);
hssbem_status hssbem_scene_add_tool(hssbem_scene *scene, hssbem_tool *tool);
/* A body keeps its last answer until it is solved again. Errors: ARGUMENT. */
hssbem_status hssbem_scene_remove_body(hssbem_scene *scene, hssbem_body *body);
hssbem_status hssbem_scene_remove_tool(hssbem_scene *scene, hssbem_tool *tool);

/* Sets the capacity for contacts; 0 returns to the default. A step that finds more is late, and never wrong.
 * Errors: ARGUMENT, MEMORY, CAPACITY. */
hssbem_status hssbem_scene_reserve_contacts(hssbem_scene *scene, size_t count);

/* Every call below is frame-safe, and can fail with ARGUMENT. */

/* ---- Settings ---- */

/* A body that is switched off is neither solved nor touched. */
hssbem_status hssbem_scene_set_body_enabled(hssbem_scene *scene, hssbem_body *body, int is_enabled);
hssbem_status hssbem_scene_get_body_enabled(const hssbem_scene *scene, const hssbem_body *body, int *is_enabled);

/* At first everything collides. Giving one body twice speaks of its contact with itself. */
hssbem_status hssbem_scene_set_tool_collides(hssbem_scene *scene, const hssbem_tool *tool, const hssbem_body *body,
                                             int collides);
hssbem_status hssbem_scene_set_bodies_collide(hssbem_scene *scene, const hssbem_body *first, const hssbem_body *second,
                                              int collide);
hssbem_status hssbem_scene_get_tool_collides(const hssbem_scene *scene, const hssbem_tool *tool,
                                             const hssbem_body *body, int *collides);
hssbem_status hssbem_scene_get_bodies_collide(const hssbem_scene *scene, const hssbem_body *first,
                                              const hssbem_body *second, int *collide);

/* Coulomb's coefficient for one pair. At first it is the tool's own, and 0 between bodies. */
hssbem_status hssbem_scene_set_tool_friction(hssbem_scene *scene, const hssbem_tool *tool, const hssbem_body *body,
                                             double friction);
hssbem_status hssbem_scene_set_bodies_friction(hssbem_scene *scene, const hssbem_body *first, const hssbem_body *second,
                                               double friction);
hssbem_status hssbem_scene_get_tool_friction(const hssbem_scene *scene, const hssbem_tool *tool,
                                             const hssbem_body *body, double *friction);
hssbem_status hssbem_scene_get_bodies_friction(const hssbem_scene *scene, const hssbem_body *first,
                                               const hssbem_body *second, double *friction);

/* Limits each whole step, in place of the bodies' own budgets; 0 is none, and the default, under which the length of a
 * step bounds its work. A step that runs out keeps its best answer, and the next one goes on from there. With no limit
 * on seconds, a replay gives the same bits.
 */
hssbem_status hssbem_scene_set_budget(hssbem_scene *scene, double seconds, size_t iterations);
/* Either output may be NULL. */
hssbem_status hssbem_scene_get_budget(const hssbem_scene *scene, double *seconds, size_t *iterations);

/* ---- Stepping ---- */

/* Lets a positive time pass: sweeps the tools to their poses, and solves the bodies under their own conditions and
 * their contacts. After it no two triangles cross, and no tool is inside a body, but for a blade that cuts it. */
hssbem_status hssbem_scene_step(hssbem_scene *scene, double seconds);

/* Restarts every body, forgets all contacts, sutures and clips, and restores all other ties. The scene and its members
 * keep their settings. Tools start the next step at the poses that they were last given. */
void hssbem_scene_reset(hssbem_scene *scene);

/* How far the last step got: its iterations, an estimate of its relative error, and whether it finished, with every
 * tool at its pose or blocked, every contact within the capacity, and each body within its own tolerance. Any output
 * may be NULL. */
hssbem_status hssbem_scene_get_convergence(const hssbem_scene *scene, size_t *iterations, double *error,
                                           int *is_finished);

/* ---- The contacts that carried a force in the last step ---- */

/* It is 0 for NULL. */
size_t hssbem_scene_contact_count(const hssbem_scene *scene);

/* The force acts on the contact's body, and the unit normal points into that body. Any output may be NULL. */
hssbem_status hssbem_scene_get_contact(const hssbem_scene *scene, size_t contact, double position[3], double normal[3],
                                       double force[3], double *pressure, int *slides);
/* The body, and what touches it: a tool or another body, of which one is set to NULL. The handles belong to the scene.
 * Any output may be NULL. */
hssbem_status hssbem_scene_get_contact_pair(const hssbem_scene *scene, size_t contact, hssbem_body **body,
                                            hssbem_tool **tool, hssbem_body **other_body);

/* What those two calls give, for all contacts at once. Any array may be NULL. */
hssbem_status hssbem_scene_get_contacts(const hssbem_scene *scene, size_t contact_count, double *positions,
                                        double *normals, double *forces, double *pressures, int *slides,
                                        hssbem_body **bodies, hssbem_tool **tools, hssbem_body **other_bodies);

/* The pressure of all contacts on each node of a body: their normal force over the node's area at rest. */
hssbem_status hssbem_scene_get_pressures(const hssbem_scene *scene, const hssbem_body *body, size_t node_count,
                                         double *pressures);

/* ---- Drawing ---- */

/* Adds, in place, the dents that a body's mesh is too coarse to show to what hssbem_display_get_vertices wrote for it.
 * No vertex is then inside a sphere or a capsule at the pose that hssbem_tool_get_pose gives, however far that may
 * sink. The normals may be NULL, and the strides are as for the display. */
hssbem_status hssbem_scene_add_dents(const hssbem_scene *scene, const hssbem_body *body, size_t vertex_count,
                                     float *positions, size_t position_stride, float *normals, size_t normal_stride);

/* ---- Rays ---- */

/* Where a ray first meets the deformed surface of a body that is switched on: the body, a triangle of its model's mesh,
 * the weights of that triangle's corners, and the distance from the origin. If it meets none, the body is NULL and
 * the distance INFINITY. Any output but the body may be NULL. */
hssbem_status hssbem_scene_cast_ray(hssbem_scene *scene, const double origin[3], const double direction[3],
                                    hssbem_body **body, uint32_t *triangle_index, double weights[3], double *distance);

#ifdef __cplusplus
}
#endif

#endif
