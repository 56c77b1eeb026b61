/* Preparation turns the mesh of a scan into one that a builder accepts, and tells what that changed. */
#ifndef HSSBEM_PREPARATION_H
#define HSSBEM_PREPARATION_H

#include <stddef.h>
#include <stdint.h>

#include "mesh.h"
#include "status.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Creates the smooth, closed surface of the voxels that are not 0, with the volume and the centroid of each of their
 * pieces. The first index runs fastest. The affine holds the three rows of [A b], and A (i, j, k) + b is the centre of
 * a voxel. There are about two triangles for each exposed face, so prepare the result. Errors: ARGUMENT (also if no
 * voxel is inside), CAPACITY (past 4e9 voxels), MEMORY. */
hssbem_status hssbem_mesh_create_from_voxels(const size_t counts[3], const uint8_t *is_inside, const double affine[12],
                                             hssbem_mesh **mesh);

/* Creates the surface of a wall of this thickness, whose middle is the sheet. The sheet may be open, as a valve is, or
 * closed, as a bladder is. The result may cross itself, so prepare it. Errors: ARGUMENT, BAD_MESH, MEMORY, UNSUPPORTED
 * (a cut mesh). */
hssbem_status hssbem_mesh_thicken(const hssbem_mesh *sheet, double thickness, hssbem_mesh **wall);

/* A preparation is an immutable account of what hssbem_mesh_prepare did, which any number of threads may read. */
typedef struct hssbem_preparation hssbem_preparation;

/* Makes a closed, manifold, crossing-free surface of well-shaped triangles, finer where the body is thin, out of any
 * mesh. It has triangle_count triangles, from 20 to 1,000,000, within 15%; no angle under 15 degrees; and the scan's
 * volume within 2%. Where the shape does not allow that, the call still succeeds and leaves a warning. The caller
 * destroys both results; `preparation` may be NULL. Errors: ARGUMENT, MEMORY, BAD_MESH (it encloses nothing),
 * UNSUPPORTED (a cut mesh). */
hssbem_status hssbem_mesh_prepare(const hssbem_mesh *scanned, size_t triangle_count, hssbem_mesh **prepared,
                                  hssbem_preparation **preparation);
/* Prepares the union of an organ and of segments that stick out of it or lie against it. Each gets a thin cover of the
 * organ's material and short edges, so that it can then be an inclusion. Errors: those of hssbem_mesh_prepare; BAD_MESH
 * also if a segment does not reach the organ. */
hssbem_status hssbem_mesh_prepare_around(const hssbem_mesh *scanned, size_t segment_count,
                                         const hssbem_mesh *const *segments, size_t triangle_count,
                                         hssbem_mesh **prepared, hssbem_preparation **preparation);
/* Finds the share of a segment's volume that lies in the material of another mesh, to about 0.01. Both are read as
 * preparation reads them. Errors: ARGUMENT, MEMORY, BAD_MESH (one encloses nothing), UNSUPPORTED (a cut mesh). */
hssbem_status hssbem_mesh_overlap(const hssbem_mesh *segment, const hssbem_mesh *other, double *share);
void hssbem_preparation_destroy(hssbem_preparation *preparation);

/* The calls below return 0 or "" for NULL, and are frame-safe. Texts belong to the preparation. */

/* Returns what was changed, and the figures below, in sentences for the user. Each line ends in a newline. */
const char *hssbem_preparation_summary(const hssbem_preparation *preparation);
/* Returns what the user must be told, in the same form: a target that was missed and why, a real part that was lost,
 * or a wall that was plugged. The text is empty if there is no warning. */
const char *hssbem_preparation_warnings(const hssbem_preparation *preparation);

typedef enum hssbem_repair {
    HSSBEM_REPAIR_WELDED_VERTICES = 0,   /* copies of another vertex */
    HSSBEM_REPAIR_DROPPED_TRIANGLES = 1, /* degenerate or repeated */
    HSSBEM_REPAIR_TURNED_TRIANGLES = 2,  /* they faced into the body */
    HSSBEM_REPAIR_NON_MANIFOLD_EDGES = 3,
    HSSBEM_REPAIR_CAPPED_HOLES = 4,
    HSSBEM_REPAIR_DROPPED_SPECKS = 5, /* islands, scraps and bubbles of under a thousandth of the volume */
    HSSBEM_REPAIR_DROPPED_PARTS = 6   /* sheets and inner walls of over a hundredth of the area; they draw a warning */
} hssbem_repair;

size_t hssbem_preparation_repair_count(const hssbem_preparation *preparation, hssbem_repair repair);

/* These return how far the surface moved, in the mesh's unit: from the scan's surface, without what was dropped or lay
 * buried in the body, to the prepared one. The mean is by area. */
double hssbem_preparation_mean_distance(const hssbem_preparation *preparation);
double hssbem_preparation_largest_distance(const hssbem_preparation *preparation);
/* Returns the prepared volume over the volume that the scan encloses once its holes are capped, less 1. */
double hssbem_preparation_volume_change(const hssbem_preparation *preparation);
/* Returns the smallest angle of any prepared triangle, in degrees. */
double hssbem_preparation_smallest_angle(const hssbem_preparation *preparation);

#ifdef __cplusplus
}
#endif

#endif
