/* A mesh while it is being cut. All copies of a vertex are one site, and two twins are one face, so that any number of
 * faces may meet at an edge. Calls that fail with BAD_MESH leave no message, since the cut is then tried another way.
 */
#ifndef HSB_MESH_CUT_COMPLEX_H
#define HSB_MESH_CUT_COMPLEX_H

#include "mesh/cut/cut.h"
#include "mesh/cut/list.h"

typedef struct cut_face {
    triangle sites;  /* There is material behind it, and before it too if it is a cut. */
    uint32_t former; /* It lies in this triangle of the mesh, or has HSB_NONE. */
    bool is_cut;
    bool is_changed;
} cut_face;

typedef struct cut_complex {
    LIST(vec3) sites; /* The first are the mesh's vertices, of which faces use the first at each place. */
    LIST(cut_face) faces;
    double least_quality; /* This tells how well the last splits kept the shapes of faces, from 0 to 1. */
    arena memory;
} cut_complex;

/* The mesh that a complex started from. */
typedef struct cut_source {
    const hssbem_mesh *mesh;
    const uint8_t *faces_inwards;
    const uint32_t *vertex_sites;
} cut_source;

static inline uint64_t edge_key(uint32_t a, uint32_t b)
{
    return a < b ? (uint64_t)a << 32 | b : (uint64_t)b << 32 | a;
}

static inline void face_corners(const vec3 *sites, const cut_face *face, vec3 corners[3])
{
    for (size_t k = 0; k < 3; k++) {
        corners[k] = sites[face->sites.corners[k]];
    }
}

/* Both fill an empty complex, whose memory must be freed even if they fail. Errors: MEMORY. */
hssbem_status hsb_complex_from_mesh(const cut_source *source, cut_complex *made);
hssbem_status hsb_complex_copy(const cut_complex *original, cut_complex *made);

/* A new site lies within a face, or on the edge between two sites if `face` is HSB_NONE. */
typedef struct split_point {
    uint32_t site;
    uint32_t face;
    uint32_t ends[2];
} split_point;

/* Two sites of a face are to have an edge between them. */
typedef struct split_line {
    uint32_t face;
    uint32_t ends[2];
} split_line;

typedef struct split_plan {
    LIST(split_point) points;
    LIST(split_line) lines;
} split_plan;

/* Adds a site, and plans to split what it lies on. Errors: MEMORY. */
hssbem_status hsb_plan_split(cut_complex *whole, vec3 position, uint32_t face, const uint32_t ends[2], arena *scratch,
                             split_plan *plan);

/* Subdivides the faces. One share of each keeps its number. Errors: MEMORY, BAD_MESH. */
hssbem_status hsb_split_faces(cut_complex *whole, const split_plan *plan, arena *scratch);

/* Checks that the faces from `first_new` on cross nothing, and that the faces enclose material. The merit is about the
 * sine of the smallest angle that was made, within a face or between two, or the radius of the smallest piece that
 * came off as a share of `size`. Errors: MEMORY, BAD_MESH. */
hssbem_status hsb_check_complex(const cut_complex *whole, size_t first_new, double size, arena *scratch, double *merit);

/* Gives each cut its two sides, and each site its copies. The origins and the former triangles of the lineage are in
 * the arena `owner`. Errors: MEMORY, BAD_MESH, CAPACITY. */
hssbem_status hsb_open_cuts(cut_complex *whole, const cut_source *source, arena *scratch, arena *owner,
                            hssbem_mesh **cut, cut_lineage *lineage);

#endif
