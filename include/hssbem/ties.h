/* Ties fasten a body of a scene to another, or to the world: as ligaments, which only pull, or as an area of adhesion.
 * One handle is a set of them, numbered from 0. The thread that steps the scene uses it. */
#ifndef HSSBEM_TIES_H
#define HSSBEM_TIES_H

#include <stddef.h>
#include <stdint.h>

#include "scene.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hssbem_ties hssbem_ties;

typedef enum hssbem_tie_state {
    HSSBEM_TIE_INTACT = 0,
    HSSBEM_TIE_BROKEN = 1,  /* by its stress */
    HSSBEM_TIE_RELEASED = 2 /* by a call, or because its body left the scene */
} hssbem_tie_state;

/* Ties are free of stress where the bodies are when they are made, and act until they are destroyed. They keep the
 * scene alive. Errors: ARGUMENT, MEMORY, CAPACITY. */

/* Ligament i runs from nodes[i] to other_nodes[i]. Each has this Young's modulus and area of cross section. */
hssbem_status hssbem_ties_create_ligaments(hssbem_scene *scene, hssbem_body *body, hssbem_body *other, size_t count,
                                           const uint32_t *nodes, const uint32_t *other_nodes, double young,
                                           double area, hssbem_ties **ties);
/* These ligaments run from the nodes to fixed points. */
hssbem_status hssbem_ties_create_ligaments_to_world(hssbem_scene *scene, hssbem_body *body, size_t count,
                                                    const uint32_t *nodes, const double *points, double young,
                                                    double area, hssbem_ties **ties);

/* Glues two bodies wherever they face each other within a distance. The meshes need not match: each node of the one
 * that is finer there is tied to a triangle of the other. The stiffness is stress per length of separation; 0 is
 * firm, which yields far less than the bodies do, whatever their moduli are or become. */
hssbem_status hssbem_ties_create_adhesion(hssbem_scene *scene, hssbem_body *body, hssbem_body *other, double distance,
                                          double stiffness, hssbem_ties **ties);
/* Glues each of these nodes to the place where it is. */
hssbem_status hssbem_ties_create_adhesion_to_world(hssbem_scene *scene, hssbem_body *body, size_t count,
                                                   const uint32_t *nodes, double stiffness, hssbem_ties **ties);

/* These two sets start empty, with room for hssbem_ties_add. Sutures are ligaments, and clips are spots of adhesion.
 * Each tie has this area. */
hssbem_status hssbem_ties_create_sutures(hssbem_scene *scene, size_t capacity, double young, double area,
                                         hssbem_ties **ties);
hssbem_status hssbem_ties_create_clips(hssbem_scene *scene, size_t capacity, double stiffness, double area,
                                       hssbem_ties **ties);

void hssbem_ties_destroy(hssbem_ties *ties);

/* Every call below is frame-safe, and can fail with ARGUMENT. */

/* Adds a suture or a clip with the next number. Each end is where its body's deformed surface is nearest to a point.
 * The other body may be the same, or NULL for the other point itself, fixed in the world. Errors: CAPACITY. */
hssbem_status hssbem_ties_add(hssbem_ties *ties, hssbem_body *body, const double point[3], hssbem_body *other,
                              const double other_point[3]);
/* Empties a set of sutures or clips, as hssbem_scene_reset does. */
hssbem_status hssbem_ties_clear(hssbem_ties *ties);

/* A tie breaks at the end of a step that leaves it above this stress. At first it is INFINITY. */
hssbem_status hssbem_ties_set_strength(hssbem_ties *ties, double stress);
hssbem_status hssbem_ties_get_strength(const hssbem_ties *ties, double *stress);
/* Replaces the lengths at which ligaments become taut, to give them slack or tension. */
hssbem_status hssbem_ties_set_lengths(hssbem_ties *ties, size_t tie_count, const double *lengths);
hssbem_status hssbem_ties_get_lengths(const hssbem_ties *ties, size_t tie_count, double *lengths);

/* ---- Releasing. hssbem_scene_reset undoes it all. ---- */

hssbem_status hssbem_ties_release(hssbem_ties *ties, size_t count, const uint32_t *indices);
/* Cautery: releases the ties that pass within a distance of one part of a tool, and counts them. A tool that is not an
 * instrument has the one part 0. `released` may be NULL. */
hssbem_status hssbem_ties_release_near(hssbem_ties *ties, const hssbem_tool *tool, size_t part, double distance,
                                       size_t *released);
/* Releases a body's anchors in the same way. Errors: those of hssbem_body_release_anchors. */
hssbem_status hssbem_body_release_anchors_near(hssbem_body *body, const hssbem_tool *tool, size_t part, double distance,
                                               size_t *released);
/* Makes all ties intact again, unless a body has left the scene. */
hssbem_status hssbem_ties_restore(hssbem_ties *ties);

/* ---- Queries ---- */

/* They are 0 for NULL. */
size_t hssbem_ties_count(const hssbem_ties *ties);
size_t hssbem_ties_capacity(const hssbem_ties *ties);
size_t hssbem_ties_intact_count(const hssbem_ties *ties);

/* One tie after the last step: its end on the body and then its other end, its force on the body, and the stress that
 * counts against its strength. Any output may be NULL. */
hssbem_status hssbem_ties_get_tie(const hssbem_ties *ties, size_t index, hssbem_tie_state *state, double ends[6],
                                  double force[3], double *stress);
/* What that call gives, for all ties at once. Any array may be NULL. */
hssbem_status hssbem_ties_get_ties(const hssbem_ties *ties, size_t tie_count, hssbem_tie_state *states, double *ends,
                                   double *forces, double *stresses);
/* The force of all on the body, and the area of those that are intact. Either output may be NULL. */
hssbem_status hssbem_ties_get_total(const hssbem_ties *ties, double force[3], double *area);

#ifdef __cplusplus
}
#endif

#endif
