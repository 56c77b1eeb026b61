/* The wedges of material around the edges of a complex, and the fans of it around the sites, where faces have changed.
 */
#ifndef HSB_MESH_CUT_FANS_H
#define HSB_MESH_CUT_FANS_H

#include "mesh/cut/complex.h"

/* Listed face i has half 2 i for the material behind it, and half 2 i + 1 for any before it. Corner k of half h is
 * number 3 h + k. */
typedef struct wedge {
    uint32_t ends[2];
    uint32_t corners[2]; /* One of its faces has these at the ends. */
    uint32_t halves[2];  /* These bound it. At a front they are of one face. */
    double angle;
} wedge;

typedef struct fan_set {
    bool *is_touched;     /* This tells for each site whether a changed face has it. */
    LIST(uint32_t) faces; /* These have a touched site, and are in rising order. */
    uint32_t *corners;    /* At touched sites, the corners of a fan form a set of base/disjoint_sets.h. */
    LIST(wedge) wedges;   /* Those of one edge follow each other. */
} fan_set;

static inline uint32_t face_of_half(const fan_set *fans, uint32_t half)
{
    return fans->faces.items[half / 2];
}

/* Errors: MEMORY; BAD_MESH if there is material on just one side of a wedge. */
hssbem_status hsb_find_fans(const cut_complex *whole, arena *owner, fan_set *found);

#endif
