/* A scan once it is cleaned: closed shells that face out of the material, though they may touch and cross. */
#ifndef HSB_MESH_PREPARE_SCAN_H
#define HSB_MESH_PREPARE_SCAN_H

#include "base/box_tree.h"
#include "mesh/mesh.h"
#include "mesh/prepare/account.h"

/* A segment that was added to a scan needs short edges within its bounds. */
typedef struct outgrowth {
    box bounds;
    double edge;
} outgrowth;

typedef struct scan {
    surface shape;
    box_tree tree; /* fit for mesh/crossing.h */
    double area;
    double volume; /* which counts overlaps twice */
    size_t bulge_count;
    const outgrowth *bulges;
} scan;

/* Fills the account's scaling and repairs. Errors: BAD_MESH (it encloses nothing), MEMORY. */
hssbem_status hsb_clean_scan(const surface *raw, arena *owner, scan *clean, account *done);

/* Adds each segment, grown by a thin cover, as shells of the scan. Errors: BAD_MESH (one does not reach it), MEMORY. */
hssbem_status hsb_add_segments(size_t count, const hssbem_mesh *const *segments, const account *done, arena *owner,
                               scan *clean);

/* Finds the moves of the vertices that take a surface this far along its normals. Errors: MEMORY. */
hssbem_status hsb_find_offsets(const surface *shape, double distance, arena *scratch, vec3 **offsets);

/* Adds to windings[shell_of[t]] how often each shell winds around a point. With NULL, all count as shell 0. */
void hsb_add_windings(const scan *clean, const uint32_t *shell_of, vec3 point, int *windings);

/* Finds the closest point of the scan that does not face away from a unit normal, so that the two walls of a sheet or
 * of a cleft are not confused. Returns false if there is none within the distance. */
bool hsb_project_on_scan(const scan *clean, vec3 point, vec3 normal, double within, vec3 *foot);

/* Fills in how far the scan's surface lies from another. Errors: MEMORY. */
hssbem_status hsb_measure_distances(const scan *clean, const surface *prepared, arena *scratch, outcome *result);

/* Returns the edge of equilateral triangles that cover an area. */
static inline double equilateral_edge(double area, double triangle_count)
{
    return sqrt(4 / sqrt(3) * area / triangle_count);
}

#endif
