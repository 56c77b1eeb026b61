/* Moving a body far: its pose, its bones, finite strain, and anchors that let go. All are UNSUPPORTED with
 * collocation.
 *
 * A pose takes the point x of the mesh to  position + rotation x.  A NULL rotation is none. Whatever the pose, a
 * displacement is a node's place in the world less its place in the mesh. */
#ifndef HSSBEM_MOTION_H
#define HSSBEM_MOTION_H

#include <stddef.h>
#include <stdint.h>

#include "body.h"
#include "builder.h"
#include "model.h"
#include "status.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Makes anchors of these vertices, and a bone of them. Bones are numbered from 0 in the order in which they are added,
 * up to 64. Errors: ARGUMENT (also for a vertex of another bone), CAPACITY, MEMORY. */
hssbem_status hssbem_builder_add_bone(hssbem_builder *builder, size_t count, const uint32_t *vertices);

/* It is 0 for NULL. Frame-safe. */
size_t hssbem_model_bone_count(const hssbem_model *model);

/* Reserves the capacity to release this many anchors in all, which takes 36 count^2 bytes, and about 7 kB for each of
 * them and 3.5 kB for each node. A count past the model's anchors stands for all of them. Errors: ARGUMENT, MEMORY,
 * CAPACITY (past 10,000), UNSUPPORTED. */
hssbem_status hssbem_body_reserve_releases(hssbem_body *body, size_t count);

/* Every call below is frame-safe, can fail with ARGUMENT or UNSUPPORTED. Settings last until the body is reset, and
 * releases until it is restarted. */

/* Moves all anchors, but those of bones that are set and those with a given displacement. A piece that has no anchors
 * is put there, at rest, unless it was cut off a body that has some: that one goes its own way. */
hssbem_status hssbem_body_set_pose(hssbem_body *body, const double position[3], const double rotation_wxyz[4]);

/* Either output may be NULL. */
hssbem_status hssbem_body_get_pose(const hssbem_body *body, double position[3], double rotation_wxyz[4]);

/* Moves the anchors of a bone to a pose in the world. */
hssbem_status hssbem_body_set_bone(hssbem_body *body, size_t bone, const double position[3],
                                   const double rotation_wxyz[4]);

/* A bone that has not been set has the body's pose. Either output may be NULL. */
hssbem_status hssbem_body_get_bone(const hssbem_body *body, size_t bone, double position[3], double rotation_wxyz[4]);

/* Nonzero, the default, is finite strain: the body is hyperelastic, keeps its volume when it bends far, and grows taut
 * when it is stretched. Small loads give the linear answer. 0 is the linear model at any load, which collocation always
 * is. A piece whose anchors all lie on a line stays linear. If every piece is such, the setting is 0, and 1 is
 * UNSUPPORTED. */
hssbem_status hssbem_body_set_large_rotation(hssbem_body *body, int is_on);
hssbem_status hssbem_body_get_large_rotation(const hssbem_body *body, int *is_on);

/* Sets b, from 0 to 1000, in the law of finite strain. With the deformation gradient F, J = det F and I = J^(-2/3) F:F,
 * a unit volume has the energy  shear modulus (exp(b (I - 3)) - 1) / (2 b) + bulk modulus (ln J)^2 / 2.  The default,
 * 0, is neo-Hookean. The linear model ignores it. */
hssbem_status hssbem_body_set_stiffening(hssbem_body *body, double stiffening);
hssbem_status hssbem_body_get_stiffening(const hssbem_body *body, double *stiffening);

/* The rotation that the pose and finite strain gave each node in the last solve, as 3x3 numbers by rows. */
hssbem_status hssbem_body_get_rotations(const hssbem_body *body, size_t count, const uint32_t *nodes, double *matrices);

/* Makes free nodes of those that are anchors. UNSUPPORTED for a piece whose anchors all lie on a line.
 * Errors: CAPACITY. */
hssbem_status hssbem_body_release_anchors(hssbem_body *body, size_t count, const uint32_t *nodes);
/* Writes 1 for each of these nodes that is an anchor and has not been released, and 0 for the others. */
hssbem_status hssbem_body_get_anchored(const hssbem_body *body, size_t count, const uint32_t *nodes,
                                       uint8_t *is_anchored);

#ifdef __cplusplus
}
#endif

#endif
