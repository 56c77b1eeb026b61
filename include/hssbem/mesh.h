/* A mesh is an immutable list of vertices and triangles, which any number of threads may read. */
#ifndef HSSBEM_MESH_H
#define HSSBEM_MESH_H

#include <stddef.h>
#include <stdint.h>

#include "status.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hssbem_mesh hssbem_mesh;

/* Creates a mesh from three coordinates for each vertex, and three vertex indices, from 0, for each triangle. The
 * surface need not be closed until it is given to a builder. Errors: ARGUMENT, MEMORY, CAPACITY. */
hssbem_status hssbem_mesh_create(size_t vertex_count, const double *positions, size_t triangle_count,
                                 const uint32_t *triangles, hssbem_mesh **mesh);
void hssbem_mesh_destroy(hssbem_mesh *mesh);
/* Makes the caller an owner of the mesh, such as one that belongs to a model. Nothing is copied, and each owner
 * destroys its handle. NULL gives NULL. Frame-safe. */
hssbem_mesh *hssbem_mesh_share(const hssbem_mesh *mesh);

/* The arrays belong to the mesh. A NULL mesh has no vertices and no triangles. Frame-safe. */
size_t hssbem_mesh_vertex_count(const hssbem_mesh *mesh);
size_t hssbem_mesh_triangle_count(const hssbem_mesh *mesh);
const double *hssbem_mesh_positions(const hssbem_mesh *mesh);
const uint32_t *hssbem_mesh_triangles(const hssbem_mesh *mesh);
/* Tells which triangles are the faces of cuts: each has the number of its twin, which coincides with it and faces the
 * other way, and all others have UINT32_MAX. Returns NULL if the mesh was never cut. Moved and subdivided copies keep
 * the cuts, and mesh files do not. Frame-safe. */
const uint32_t *hssbem_mesh_twins(const hssbem_mesh *mesh);

/* The two anatomical spaces differ in the signs of x and y. */
typedef enum hssbem_space {
    HSSBEM_SPACE_UNKNOWN = 0,
    HSSBEM_SPACE_LPS = 1, /* left, posterior, superior: DICOM, ITK, and what 3D Slicer saves */
    HSSBEM_SPACE_RAS = 2  /* right, anterior, superior: NIfTI, and what 3D Slicer shows */
} hssbem_space;

/* Returns the space that the mesh's file named, or that it was given. Prepared meshes, models and all copies keep it,
 * but for transformed and mirrored ones. A call that takes two meshes refuses them if their spaces differ. Frame-safe.
 */
hssbem_space hssbem_mesh_space(const hssbem_mesh *mesh);
/* Creates a copy in a space. If either space is unknown, only the label changes. Errors: ARGUMENT, MEMORY. */
hssbem_status hssbem_mesh_to_space(const hssbem_mesh *mesh, hssbem_space space, hssbem_mesh **result);

/* Returns u and v for each corner of each triangle, or NULL if the mesh has none. Models, displays and all copies
 * keep them, and prepared meshes do not. The faces of a cut have 0, 0. Frame-safe. */
const double *hssbem_mesh_texture_coordinates(const hssbem_mesh *mesh);
/* Creates a copy that has these, six numbers for each triangle. Errors: ARGUMENT, MEMORY. */
hssbem_status hssbem_mesh_with_texture_coordinates(const hssbem_mesh *mesh, size_t triangle_count, const double *uv,
                                                   hssbem_mesh **result);

/* Creates a copy with each vertex moved by its displacement. It has no twins. Errors: ARGUMENT, MEMORY. */
hssbem_status hssbem_mesh_displace(const hssbem_mesh *mesh, size_t vertex_count, const double *xyz,
                                   hssbem_mesh **result);
/* Creates a mesh of some of the triangles, such as those of one component. All vertices keep their numbers, used or
 * not. It has no twins. Errors: ARGUMENT, MEMORY. */
hssbem_status hssbem_mesh_extract(const hssbem_mesh *mesh, size_t count, const uint32_t *triangles,
                                  hssbem_mesh **result);

/* The next three calls create closed shapes, centred on the origin. Errors: ARGUMENT, MEMORY, CAPACITY. */

/* Creates a box whose faces are grids, with cells[k] cells along axis k and two triangles in each cell. */
hssbem_status hssbem_mesh_create_box(const double size[3], const size_t cells[3], hssbem_mesh **mesh);
/* Creates an ellipsoid of triangle_count triangles, at least 8, of even size. An odd count is rounded down. */
hssbem_status hssbem_mesh_create_ellipsoid(const double radii[3], size_t triangle_count, hssbem_mesh **mesh);
/* Creates an ellipsoid whose x axis is bent towards +y into an arc of the given curvature (one over its radius). A
 * curvature that would fold the shape is refused: its size must be under 1 / radii[1] and pi / radii[0]. */
hssbem_status hssbem_mesh_create_crescent(const double radii[3], double curvature, size_t triangle_count,
                                          hssbem_mesh **mesh);

/* Creates the same surface with every triangle split in four. The old vertices keep their numbers. Errors: ARGUMENT,
 * MEMORY, CAPACITY. */
hssbem_status hssbem_mesh_subdivide(const hssbem_mesh *mesh, hssbem_mesh **finer);

/* The next three calls create moved copies, with the same numbering. Where they reflect, triangles are turned so that
 * they still face out. Errors: ARGUMENT, MEMORY. */

/* Scales the mesh about the origin, by a positive factor. */
hssbem_status hssbem_mesh_scale(const hssbem_mesh *mesh, double factor, hssbem_mesh **result);
/* x becomes A x + b, where the matrix holds the three rows of [A b]. A must not be singular. */
hssbem_status hssbem_mesh_transform(const hssbem_mesh *mesh, const double matrix[12], hssbem_mesh **result);
/* Reflects the mesh in the plane that passes through the point and has this normal. */
hssbem_status hssbem_mesh_mirror(const hssbem_mesh *mesh, const double point[3], const double normal[3],
                                 hssbem_mesh **result);

/* Finds the rigid pose at which the mesh rests on the bed, as a heavy body without friction would that is pushed along
 * the direction. No triangles cross there, and the least distance is the gap, which must be from 0.0001 to 1 times the
 * mesh's radius. The mesh may start in the bed or far from it. Its centre of mass moves across the direction by at most
 * max_slide, and it turns by at most max_turn radians; either may be 0 or HUGE_VAL. The position and rotation are for
 * hssbem_body_set_pose, and the matrix is the same pose for hssbem_mesh_transform; any may be NULL. Errors: ARGUMENT
 * (also if the mesh misses the bed or slips off it), BAD_MESH (no area), MEMORY. */
hssbem_status hssbem_mesh_seat(const hssbem_mesh *mesh, const hssbem_mesh *bed, const double direction[3], double gap,
                               double max_slide, double max_turn, double position[3], double rotation_wxyz[4],
                               double matrix[12]);

#ifdef __cplusplus
}
#endif

#endif
