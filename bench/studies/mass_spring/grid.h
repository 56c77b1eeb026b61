/* A uniform grid of places, some of which hold a point. */
#ifndef MASS_SPRING_GRID_H
#define MASS_SPRING_GRID_H

#include "common.h"

#define NO_POINT UINT32_MAX

typedef struct place {
    int at[3];
} place;

/* A grid that is a single place high is a sheet. */
typedef struct grid {
    place counts;
    triple origin;
    double spacing;
    size_t point_count;
    uint32_t *points; /* at each place, with x running fastest */
} grid;

/* Returns a grid with a point at every place, from the origin on. */
grid full_grid(place counts, double spacing);
/* Returns a grid with `count` places along the longest side of a closed mesh, and a point at each that is inside it or
 * on it. */
grid fitted_grid(const hssbem_mesh *mesh, int count);
void free_grid(const grid *g);

size_t place_count(const grid *g);
place place_number(const grid *g, size_t index);
triple place_position(const grid *g, place p);
/* Returns NO_POINT for a place that is empty or outside the grid. */
uint32_t point_at(const grid *g, place p);

/* Of the cells that touch both places, which may be the same, this returns the share that have all their corners. */
double filled_share(const grid *g, place a, place b);

/* Returns a mesh of the grid's outer squares, with its points at these positions. */
hssbem_mesh *grid_surface(const grid *g, const triple *positions);

/* Returns corner 0 to 7 of the cell round a position in a full grid, and sets its trilinear weight. */
uint32_t cell_corner(const grid *g, triple position, int corner, double *weight);

#endif
