/* The vertices of the surface of a label map, each of which slides between the centres of two voxels. */
#ifndef HSB_MESH_PREPARE_TERRACES_H
#define HSB_MESH_PREPARE_TERRACES_H

#include "base/groups.h"
#include "mesh/prepare/soup.h"

enum { NO_AXIS = 3 };

typedef struct track {
    vec3 middle;   /* in the grid's coordinates */
    unsigned axis; /* NO_AXIS for the centre of a loop, which follows its neighbours */
    double slide;  /* from -1/2 to 1/2 */
} track;

static inline vec3 stretched(vec3 a, vec3 factors)
{
    return (vec3){a.x * factors.x, a.y * factors.y, a.z * factors.z};
}

/* Sets the slides along one axis so that each terrace slopes smoothly from the outline in one slice to that in the
 * next. `corners` groups the triangles' corners by vertex, and `spacing` is the size of a voxel. */
hssbem_status hsb_slope_terraces(const surface *shape, const groups *corners, vec3 spacing, unsigned axis,
                                 arena *scratch, track *tracks);

#endif
