/* The unknowns that a wound's new vertices bring, three for each, and how the vertices' displacements follow from them.
 *
 * Most are jumps: how far a vertex moves beyond what its parents give it. The Galerkin system does not know where the
 * two faces of a slit are, but only how far apart. So one copy in each new stack within a slit is a probe instead. Its
 * unknown is its whole displacement, which is read inside the material, and the other copies jump from it. */
#ifndef HSB_PRECOMPUTE_CUT_UNKNOWNS_H
#define HSB_PRECOMPUTE_CUT_UNKNOWNS_H

#include "precompute/cut/wound.h"

typedef struct wound_unknowns {
    const wound *cut;
    size_t free_count; /* The jumps of free vertices come first, then those of anchors, and then the probes. */
    size_t jump_count;
    size_t count;
    uint32_t *vertices; /* Each unknown has one. */
    uint32_t *slots;    /* Each new vertex has its unknown here, and the probe that it jumps from or HSB_NONE next. */
    uint32_t *probes;
} wound_unknowns;

/* Errors: MEMORY. */
hssbem_status hsb_find_unknowns(const wound *cut, arena *owner, wound_unknowns *found);

/* to += factor times the mean of the rows of a new vertex's parents. The next call is the transpose of that. */
void hsb_add_from_parents(const wound *cut, size_t vertex, double factor, matrix former, matrix to);
void hsb_add_to_parents(const wound *cut, size_t vertex, double factor, matrix from, matrix former);

/* Sets the rows of the new vertices, in a matrix that has those of all, from the former vertices' and the unknowns. */
void hsb_place_new_vertices(const wound_unknowns *unknowns, matrix values, matrix displacements);
/* This is the transpose: it adds the forces on new vertices to those on the former ones, and to the unknowns' loads. */
void hsb_collect_new_forces(const wound_unknowns *unknowns, matrix forces, matrix loads);

/* Finds the free jumps that displacements of all vertices have. Errors: MEMORY. */
hssbem_status hsb_free_jumps_of(const wound_unknowns *unknowns, matrix displacements, matrix jumps);

#endif
