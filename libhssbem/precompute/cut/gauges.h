/* Gauges read a field of displacement: at points, and as the cells' mean gradients. Each reading is also a load, which
 * does that work. There are three for each point, and then nine for each cell.
 *
 * A cell's gauge leaves out its nodal loads, and takes its change of volume on a closed layer (bem/gradient_loads.c).
 */
#ifndef HSB_PRECOMPUTE_CUT_GAUGES_H
#define HSB_PRECOMPUTE_CUT_GAUGES_H

#include "bem/panel_load.h"
#include "precompute/cut/wound_cells.h"

typedef struct gauge_set {
    double poisson;
    const pair_kernels *kernels;
    size_t point_count;
    point_group *points;
    const wound_cells *cells;
    size_t cell_count; /* These are the first cells. */
    size_t count;
    struct cell_sums *sums;
    panel_load *loads; /* hsb_gauge_panel leaves one here for each gauge. */
} gauge_set;

/* Errors: MEMORY. */
hssbem_status hsb_make_gauges(double poisson, size_t point_count, const vec3 *points, const wound_cells *cells,
                              size_t cell_count, arena *owner, gauge_set *made);

void hsb_gauge_panel(const gauge_set *gauges, const panel *face);

/* Adds the readings of the fields that the loads of a run of cells have in free space. */
void hsb_gauge_cell_fields(const gauge_set *gauges, size_t first_cell, matrix readings);

#endif
