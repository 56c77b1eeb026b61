/* The cells' stresses as load cases. Each material is sliced on its own, so that no cell is mixed. The cases of the
 * main material's cells come first, and those of the inclusions follow in the order of their shells. */
#ifndef HSB_PRECOMPUTE_CELL_CASES_H
#define HSB_PRECOMPUTE_CELL_CASES_H

#include "mesh/partition.h"
#include "precompute/body_force.h"
#include "precompute/response.h"

enum { MAIN_CELLS = 32 }; /* A solid that is not thin gets this many. */

/* The cells of one material. */
typedef struct material_cells {
    relative_material material;
    size_t first; /* among the part's */
    partition pieces;
    inner_loads loads; /* for a shear modulus of 1 */
    near_pairs near;   /* of its boundary, which the loads share with the stiffness */
} material_cells;

size_t hsb_main_cell_count(const surface *boundary);
/* A cavity has none. */
size_t hsb_shell_cell_count(const hidden_surfaces *hidden, size_t shell);

/* Slices the material of `made`, whose first two members are set, and enters its cells and their resultants in the
 * response. The result is in the arena. Errors: MEMORY, CANCELLED. */
hssbem_status hsb_slice_material(const surface *boundary, size_t count, const thread_pool *pool, arena *owner,
                                 solid_response *response, material_cells *made);

/* Adds the works of a material's cells to the response. They do `works` on each other's answers. A body force's answer
 * is its carrying field, and a rest on which they do `rest_works`; that is overwritten. */
void hsb_add_cell_works(const material_cells *cells, matrix works, matrix rest_works, solid_response *response);

/* Gives each vertex of a boundary, whose triangles are the first of those that were sliced, a cell that it lies on. */
void hsb_find_point_cells(const surface *boundary, const partition *pieces, uint32_t *point_cells);

/* Adds the cost of hsb_slice_material, and the memory of its loads, to that of a route. */
void hsb_add_cell_cost(size_t triangle_count, size_t count, route_cost *cost);

static inline size_t first_cell_case(const solid_response *response, const material_cells *cells)
{
    return load_case_count(response) + CELL_ROWS * cells->first;
}

/* The load on an entry of a cell's gradient has only a torque. */
static inline screw cell_load_resultant(size_t entry)
{
    const mat3 axes = mat3_identity();
    const vec3 torque = vec3_cross(axes.columns[entry % CELL_ROWS / 3], axes.columns[entry % 3]);
    return (screw){{0, 0, 0, torque.x, torque.y, torque.z}};
}

#endif
