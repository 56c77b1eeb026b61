/* Where rows act in one solid's vector, which has three coordinates for each point. */
#ifndef HSB_CONSTRAINT_ROW_MAP_H
#define HSB_CONSTRAINT_ROW_MAP_H

#include <stddef.h>
#include <stdint.h>

/* A general row is a sum of these. */
typedef struct map_term {
    uint32_t row;
    uint32_t offset; /* Where a point's coordinates start in the vector. */
    float weights[3];
} map_term;

/* From `first_row` on come three rows for each of some points, which are just their coordinates. */
typedef struct row_map {
    size_t first_row;
    size_t point_count;
    uint32_t *offsets;
    size_t term_count;
    map_term *terms;
} row_map;

/* Adds the rows' forces to a vector. */
void hsb_rows_scatter(const row_map *map, const float *forces, float *vector);
/* Zeroes all that the rows reach in a vector. */
void hsb_rows_erase(const row_map *map, float *vector);
/* Reads the rows off a vector. Those of the points replace their values, and the general ones add to them. */
void hsb_rows_gather(const row_map *map, const float *vector, float *values);

#endif
