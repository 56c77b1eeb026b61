/* Which triangles meet at each vertex and along each edge, on any surface. It goes by the numbers of the vertices, so
 * weld first. Side 3 t + k is the edge of triangle t that runs from its corner k to the next. */
#ifndef HSB_MESH_ADJACENCY_H
#define HSB_MESH_ADJACENCY_H

#include "mesh/mesh.h"

typedef struct adjacency {
    /* The sides that start at vertex v are leaving[first_leaving[v]] up to leaving[first_leaving[v + 1]]. */
    const uint32_t *first_leaving;
    const uint32_t *leaving;
    /* The next side on the same edge, whichever way it runs, in a ring. A side of an open edge, or of a
     * collapsed triangle, is its own twin. */
    const uint32_t *twins;
} adjacency;

/* Errors: MEMORY. */
hssbem_status hsb_find_adjacency(const surface *shape, arena *owner, adjacency *found);

/* Numbers the sets of vertices that triangles join, in the order of their first triangles. A vertex that none uses gets
 * HSB_NONE. Errors: MEMORY. */
hssbem_status hsb_number_shells(const surface *shape, arena *owner, uint32_t **shell_of_vertex, size_t *count);

static inline bool vertex_is_used(const adjacency *neighbours, size_t vertex)
{
    return neighbours->first_leaving[vertex + 1] > neighbours->first_leaving[vertex];
}

static inline uint32_t side_next(uint32_t side)
{
    return side % 3 == 2 ? side - 2 : side + 1;
}

static inline uint32_t side_previous(uint32_t side)
{
    return side % 3 == 0 ? side + 2 : side - 1;
}

static inline uint32_t side_start(const surface *shape, uint32_t side)
{
    return ((const uint32_t *)shape->triangles)[side];
}

static inline uint32_t side_end(const surface *shape, uint32_t side)
{
    return side_start(shape, side_next(side));
}

static inline bool side_is_open(const adjacency *neighbours, uint32_t side)
{
    return neighbours->twins[side] == side;
}

/* Whether exactly two triangles share its edge. */
static inline bool side_is_paired(const adjacency *neighbours, uint32_t side)
{
    return neighbours->twins[side] != side && neighbours->twins[neighbours->twins[side]] == side;
}

/* Returns true for one side of each edge: a ring rises through its sides, and falls back once. */
static inline bool side_stands_for_edge(const adjacency *neighbours, uint32_t side)
{
    return neighbours->twins[side] <= side;
}

#endif
