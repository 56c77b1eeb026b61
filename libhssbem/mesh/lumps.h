/* The connected lumps of two pieces of a sliced solid. Side s of facet f is item 2 f + s, and a set of items is the
 * boundary of a lump. */
#ifndef HSB_MESH_LUMPS_H
#define HSB_MESH_LUMPS_H

#include "base/box.h"
#include "mesh/slicing.h"

/* Of sizes within this factor of each other, the first counts as the larger. */
static const double size_margin = 1.001;
/* No axis of symmetry is at right angles to this. */
static const vec3 oblique = {1, 0.3719, 0.1237};

typedef struct lumps {
    sliced_solid *solid;
    uint32_t pieces[2];
    size_t count; /* of the items that face either piece */
    uint32_t *items;
    uint32_t *sets;
    double *volumes; /* of each set, at its lowest item */
} lumps;

static inline uint32_t *lump_piece(const lumps *all, uint32_t item)
{
    return &all->solid->facets[item / 2].pieces[item % 2];
}

/* Completes lumps whose solid and pieces are set. The two pieces may be one. Errors: MEMORY. */
hssbem_status hsb_find_lumps(lumps *all, arena *scratch);

/* Finds the volumes, and returns the largest set but one, which may be HSB_NONE. */
uint32_t hsb_weigh_lumps(const lumps *all, uint32_t excepted);

box hsb_lump_box(const lumps *all, uint32_t set);

#endif
