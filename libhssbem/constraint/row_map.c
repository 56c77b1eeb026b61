/* Between rows and the coordinates of points. */
#include "constraint/row_map.h"

#include <string.h>

static inline void add_to_point(float factor, const float *added, float *at)
{
    const float sums[3] = {at[0] + factor * added[0], at[1] + factor * added[1], at[2] + factor * added[2]};
    memcpy(at, sums, sizeof sums);
}

void hsb_rows_scatter(const row_map *map, const float *forces, float *vector)
{
    for (size_t i = 0; i < map->point_count; i++) {
        add_to_point(1, forces + map->first_row + 3 * i, vector + map->offsets[i]);
    }
    for (const map_term *term = map->terms; term < map->terms + map->term_count; term++) {
        add_to_point(forces[term->row], term->weights, vector + term->offset);
    }
}

void hsb_rows_erase(const row_map *map, float *vector)
{
    for (size_t i = 0; i < map->point_count; i++) {
        memset(vector + map->offsets[i], 0, 3 * sizeof(float));
    }
    for (size_t i = 0; i < map->term_count; i++) {
        memset(vector + map->terms[i].offset, 0, 3 * sizeof(float));
    }
}

void hsb_rows_gather(const row_map *map, const float *vector, float *values)
{
    for (size_t i = 0; i < map->point_count; i++) {
        memcpy(values + map->first_row + 3 * i, vector + map->offsets[i], 3 * sizeof(float));
    }
    for (const map_term *term = map->terms; term < map->terms + map->term_count; term++) {
        const float *const at = vector + term->offset;
        values[term->row] += term->weights[0] * at[0] + term->weights[1] * at[1] + term->weights[2] * at[2];
    }
}
