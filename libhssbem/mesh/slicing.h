/* Slicing a solid into pieces by planes. The pieces are bounded by convex facets, which need not meet corner to corner.
 * The solid may be concave and hollow. It lies about the origin, and is about 1 in size. */
#ifndef HSB_MESH_SLICING_H
#define HSB_MESH_SLICING_H

#include "base/sizes.h"
#include "mesh/mesh.h"

enum { FACET_MAX_CORNERS = 10 };
enum { BEHIND, IN_FRONT };

typedef struct facet {
    size_t corner_count;
    vec3 corners[FACET_MAX_CORNERS]; /* they run anticlockwise about the normal */
    vec3 normal;
    uint32_t pieces[2]; /* behind it and in front of it; HSB_NONE is the outside */
    uint32_t triangle;  /* of the surface that it lies in, or HSB_NONE */
} facet;

typedef struct sliced_solid {
    size_t facet_count;
    size_t capacity;
    facet *facets;
    arena *owner;
} sliced_solid;

/* Returns 1 if the facet's normal points out of the piece, -1 if it points in, and 0 if it does not bound it. */
static inline int facet_sense(const facet *face, uint32_t piece)
{
    return (face->pieces[BEHIND] == piece) - (face->pieces[IN_FRONT] == piece);
}

/* A facet is the fan of the triangles (0, k - 1, k), for k from 2. */
static inline vec3 facet_fan_normal(const facet *face, size_t k)
{
    return vec3_area_normal(face->corners[0], face->corners[k - 1], face->corners[k]);
}

static inline double facet_area(const facet *face)
{
    double area = 0;
    for (size_t k = 2; k < face->corner_count; k++) {
        area += vec3_length(facet_fan_normal(face, k));
    }
    return area;
}

/* Splits a facet that has room for another corner. A half that is empty has no corners. If there are two halves,
 * `ends` gets those of the edge between them. */
void hsb_split_facet(const facet *whole, plane blade, facet halves[2], vec3 ends[2]);

/* Makes the solid behind a closed surface piece 0. Errors: MEMORY. */
hssbem_status hsb_start_slicing(const surface *boundary, arena *owner, sliced_solid *made);

/* Gives what lies in front of the plane to a new piece. The plane is moved by a few millionths if it meets a corner.
 * The section is filled with trapezoids, whose bases are at right angles to `sweep`, a unit vector in the plane. Either
 * piece may be disconnected. Errors: MEMORY. */
hssbem_status hsb_slice_piece(sliced_solid *solid, uint32_t piece, uint32_t new_piece, plane blade, vec3 sweep);

#endif
