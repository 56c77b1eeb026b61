/* Somigliana's identity, for a shear modulus of 1: what each vertex of a closed surface adds to the displacement or the
 * stress at a batch of points inside it. There is one copy for each instruction set. */
#ifndef HSB_KERNEL_SOMIGLIANA_H
#define HSB_KERNEL_SOMIGLIANA_H

#include <stddef.h>
#include <stdint.h>

#include "base/cpu.h"

enum { BATCH_POINTS = 16 }; /* as many as the widest vectors hold */

/* The value of each field is the number of its components. Those of stress are xx yy zz xy yz xz. */
typedef enum inner_field { INNER_DISPLACEMENT = 3, INNER_STRESS = 6 } inner_field;

typedef struct point_batch {
    float at[3][BATCH_POINTS];
} point_batch;

/* What the x, y and z of a source add to one component of the field at each point. */
typedef struct influence {
    float of[3][BATCH_POINTS];
} influence;

typedef struct wall_panel {
    float corners[3][3];
    float curls[3][3]; /* see panel_curl */
    float normal[3];   /* out of the material */
    float radius;
    float area;
    float spreads[3]; /* one over the area of each corner's vertex */
    uint32_t vertices[3];
} wall_panel;

/* The whole boundary of one material. It is in single precision, so it should lie about the origin. */
typedef struct wall {
    size_t vertex_count;
    size_t panel_count;
    const wall_panel *panels;
    float poisson;
} wall;

/* The sources are the displacement and the force of each vertex in turn, and last the weight of a unit volume. */
static inline size_t wall_source_count(const wall *around)
{
    return 2 * around->vertex_count + 1;
}

typedef struct somigliana_kernel {
    /* Fills an influence for each component, source after source. The points lie inside, by at least a thousandth of a
     * panel. */
    void (*integrate)(const wall *around, inner_field field, const point_batch *points, influence *influences);
} somigliana_kernel;

HSB_DECLARE_TARGETS(somigliana_kernel, hsb_somigliana_kernel);

#endif
