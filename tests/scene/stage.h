/* Scenes for tests. Their bodies are anchored towards -x, so tools come from +x. */
#ifndef TESTS_SCENE_STAGE_H
#define TESTS_SCENE_STAGE_H

#include "support/organ.h"

#define STAGE_POISSON 0.45
#define STAGE_SECONDS 0.01

/* A vector as the array that a call reads, or writes. */
#define XYZ(vector) ((const double *)&(vector))
#define INTO(vector) ((double *)&(vector))

typedef struct stage {
    organ subject;
    hssbem_scene *scene;
    hssbem_tool *tool;
} stage;

/* It takes over the organ, and the tool, which may be NULL. */
stage make_stage(organ subject, hssbem_tool *tool);
void destroy_stage(stage *set);
/* Resets the scene, and takes over another tool, which starts at a position. */
void replace_tool(stage *set, hssbem_tool *tool, vec3 position);

/* 1 thick and 2 wide, with its free face at x = 0.5 and its cells 0.2 wide. */
organ make_block(void);
/* Of radius 1, with its back anchored. */
organ make_ball(size_t triangle_count);
/* These destroy the mesh. */
hssbem_mesh *shifted_mesh(hssbem_mesh *mesh, vec3 shift);
organ make_anchored(hssbem_mesh *mesh, double anchored_below);

hssbem_tool *sphere_tool(double radius);
hssbem_tool *capsule_tool(double radius, vec3 start, vec3 end);
/* It faces -x. */
hssbem_tool *plane_tool(void);
/* It destroys the mesh. */
hssbem_tool *mesh_tool(hssbem_mesh *mesh, hssbem_mesh_role role);

/* Steps the scene, and reads the organ's answer. */
void step_stage(const stage *set);
void read_organ(const organ *o);
/* Moves the tool in a straight line, in this many steps, and returns the force on it. */
vec3 move_tool(const stage *set, vec3 position, size_t step_count);
vec3 tool_force(const hssbem_tool *tool);
vec3 tool_position(const hssbem_tool *tool);
bool is_finished(const hssbem_scene *scene);

void shift_anchors(const organ *o, vec3 shift);

/* Of the answer that was read last. */
vec3 deformed_position(const organ *o, size_t node);
vec3 anchor_force(const organ *o);
double largest_displacement(const organ *o);
/* From a point to the deformed triangles, by trying them all. */
double distance_to_organ(const organ *o, vec3 point);

#endif
