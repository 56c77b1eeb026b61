/* A constrained Delaunay triangulation in the plane. Its points lie on a grid, so that each test of orientation is
 * exact. Sides are numbered as in mesh/adjacency.h. */
#ifndef HSB_MESH_CUT_TRIANGULATION_H
#define HSB_MESH_CUT_TRIANGULATION_H

#include "mesh/adjacency.h"
#include "mesh/cut/list.h"

/* Coordinates run from 0 to GRID_SIZE. The first points are those of a frame around that square. */
enum { GRID_SIZE = 1 << 27, FRAME_POINTS = 3 };

/* An edge with any mark is never flipped. Each outline that runs along an edge turns MARK_OUTLINE over. */
enum { MARK_FIXED = 1, MARK_OUTLINE = 2 };

typedef struct grid_point {
    int64_t x, y;
} grid_point;

typedef struct planar_point {
    grid_point at;
    uint32_t side; /* This side starts here. */
    uint32_t label;
} planar_point;

typedef struct planar_side {
    uint32_t start;
    uint32_t twin; /* The frame's sides have HSB_NONE. */
    uint32_t region;
    uint8_t marks;
} planar_side;

typedef struct triangulation {
    arena *owner;
    vec3 axes[2]; /* Angles are measured as if the grid's axes were these. */
    LIST(planar_point) points;
    LIST(planar_side) sides;
    LIST(uint32_t) pending;
    LIST(bool) enclosed; /* Each region lies within the outlines or not. */
    uint32_t recent;     /* Searches start at this side. */
    uint64_t random;
} triangulation;

/* Empties a triangulation that has its owner, and keeps its memory. All of these calls can fail with MEMORY. */
hssbem_status hsb_triangulation_reset(triangulation *planar, vec3 x_axis, vec3 y_axis);

/* Returns the first side of a triangle that holds the point. */
uint32_t hsb_triangulation_locate(triangulation *planar, grid_point at);

/* Gives the number of the new point, or of the one that was there. */
hssbem_status hsb_triangulation_add(triangulation *planar, grid_point at, uint32_t label, uint32_t *point);

/* Makes edges of a segment, and fixes them. Fails with BAD_MESH, and no message, if it crosses a fixed edge. */
hssbem_status hsb_triangulation_fix(triangulation *planar, uint32_t from, uint32_t to, bool is_outline);

/* Flips edges until those that are not fixed are Delaunay's again. */
hssbem_status hsb_triangulation_relax(triangulation *planar);

/* Numbers the regions between fixed edges. Region 0 reaches the frame. Points that are added later keep them. */
hssbem_status hsb_triangulation_find_regions(triangulation *planar);

/* Returns the side from one point, which is not the frame's, to another, or HSB_NONE. */
uint32_t hsb_triangulation_side(const triangulation *planar, uint32_t from, uint32_t to);

static inline int64_t grid_turn(grid_point a, grid_point b, grid_point c)
{
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

static inline const planar_point *planar_start(const triangulation *planar, uint32_t side)
{
    return &planar->points.items[planar->sides.items[side].start];
}

/* Returns the next side that starts at the same point, anticlockwise. */
static inline uint32_t planar_turn_left(const triangulation *planar, uint32_t side)
{
    return planar->sides.items[side_previous(side)].twin;
}

#endif
