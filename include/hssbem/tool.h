/* A tool is a rigid shape, or several, that the caller moves among the bodies of a scene. The thread that steps the
 * scene uses it.
 *
 * A shape is given in the tool's own coordinates. A pose takes those to the world: it turns the tool by a quaternion,
 * which is scaled to unit length, and then puts its origin at a position. A NULL quaternion is no rotation. */
#ifndef HSSBEM_TOOL_H
#define HSSBEM_TOOL_H

#include <stddef.h>

#include "mesh.h"
#include "status.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hssbem_tool hssbem_tool;

enum { HSSBEM_MOST_TOOL_PARTS = 16 };

/* What a triangle mesh stands for. Its winding does not matter. */
typedef enum hssbem_mesh_role {
    HSSBEM_MESH_SOLID = 0,  /* a closed surface that keeps bodies out */
    HSSBEM_MESH_HOLLOW = 1, /* a closed surface that keeps bodies in, such as the body wall */
    HSSBEM_MESH_SHEET = 2   /* any surface, open or closed, that keeps bodies on the side from which they come */
} hssbem_mesh_role;

/* The distance from a point in the tool's coordinates to its surface, negative inside. It may be too small in size, but
 * never too large. It writes the direction in which the distance grows. Steps call it, so it should be frame-safe. */
typedef double (*hssbem_distance_callback)(void *context, const double point[3], double gradient[3]);

/* A new tool is at the origin, switched on, and without friction. Errors: ARGUMENT, MEMORY. */

/* The sphere is centred on the origin. */
hssbem_status hssbem_tool_create_sphere(double radius, hssbem_tool **tool);
/* All that is within the radius of the segment from start to end. */
hssbem_status hssbem_tool_create_capsule(double radius, const double start[3], const double end[3], hssbem_tool **tool);
/* All that lies behind the plane through the origin. */
hssbem_status hssbem_tool_create_plane(const double normal[3], hssbem_tool **tool);
/* Errors: BAD_MESH (no triangle has an area, or the role needs a closed surface), UNSUPPORTED (a cut mesh). */
hssbem_status hssbem_tool_create_mesh(const hssbem_mesh *mesh, hssbem_mesh_role role, hssbem_tool **tool);
/* The shape lies within `reach` of the origin, which may be INFINITY. The context must outlast the tool, and every
 * scene and instrument that has it. */
hssbem_status hssbem_tool_create_implicit(hssbem_distance_callback distance, void *context, double reach,
                                          hssbem_tool **tool);
/* One tool with the shapes of several others, such as a shaft and two jaws. The pose that each was last given becomes
 * that of the part in the instrument's coordinates. The others stay tools of their own, and must not be instruments.
 * Errors: CAPACITY (more than HSSBEM_MOST_TOOL_PARTS). */
hssbem_status hssbem_tool_create_instrument(size_t part_count, hssbem_tool *const *parts, hssbem_tool **tool);
void hssbem_tool_destroy(hssbem_tool *tool);

/* Every call below is frame-safe, and can fail with ARGUMENT. */

/* The tool sweeps to the pose during the next step, and pushes what is in its way. A tool that has been neither
 * teleported nor in a step, or was switched off in the last, has no pose to sweep from and jumps. */
hssbem_status hssbem_tool_move(hssbem_tool *tool, const double position[3], const double rotation_wxyz[4]);
/* It touches nothing on the way, and lets go of what it touched. Its parts jump to the poses that they were given. */
hssbem_status hssbem_tool_teleport(hssbem_tool *tool, const double position[3], const double rotation_wxyz[4]);
/* Sweeps one part to a pose in the tool's coordinates, as when a jaw closes. */
hssbem_status hssbem_tool_move_part(hssbem_tool *tool, size_t part, const double position[3],
                                    const double rotation_wxyz[4]);
/* Where it has stopped, outside all bodies. Its force is that of the pose that it was sent to. Either output may be
 * NULL. */
hssbem_status hssbem_tool_get_pose(const hssbem_tool *tool, double position[3], double rotation_wxyz[4]);

/* A tool that is not an instrument has one part, and NULL has none. */
size_t hssbem_tool_part_count(const hssbem_tool *tool);
/* Where a part is, in the tool's own coordinates. Either output may be NULL. */
hssbem_status hssbem_tool_get_part_pose(const hssbem_tool *tool, size_t part, double position[3],
                                        double rotation_wxyz[4]);

/* Coulomb's coefficient against every body for which the scene has no other. */
hssbem_status hssbem_tool_set_friction(hssbem_tool *tool, double friction);
hssbem_status hssbem_tool_get_friction(const hssbem_tool *tool, double *friction);
/* A round tip whose contact is smaller than a triangle makes a dent that the mesh cannot show. It stops on the
 * triangles. This puts the pose that it is drawn at up to a depth into that dent. */
hssbem_status hssbem_tool_set_sinking(hssbem_tool *tool, double depth);
hssbem_status hssbem_tool_get_sinking(const hssbem_tool *tool, double *depth);
/* A tool that is switched off touches nothing. */
hssbem_status hssbem_tool_set_enabled(hssbem_tool *tool, int is_enabled);
hssbem_status hssbem_tool_get_enabled(const hssbem_tool *tool, int *is_enabled);
/* A pointer of the host's own, which the library only keeps. At first it is NULL. */
hssbem_status hssbem_tool_set_user_data(hssbem_tool *tool, void *data);
hssbem_status hssbem_tool_get_user_data(const hssbem_tool *tool, void **data);

/* What acted on the tool in the last step. The torque is about its position. Either output may be NULL. */
hssbem_status hssbem_tool_get_force(const hssbem_tool *tool, double force[3], double torque[3]);
/* The share of those that acted on one part, along the world's axes. The torque is about the tool's position, so the
 * parts sum to the whole. A grasp's load is on its jaws. */
hssbem_status hssbem_tool_get_part_force(const hssbem_tool *tool, size_t part, double force[3], double torque[3]);

#ifdef __cplusplus
}
#endif

#endif
