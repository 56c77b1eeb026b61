/* A product with a cut operator. The loads on new ports become loads on the uncut part's ports and on the sources. The
 * free jumps then take the values at which they bear their loads, and the new ports are read off the result. */
#include "base/lapack.h"
#include "base/status.h"
#include "precompute/cut/cut_operator.h"

typedef struct cut_product {
    const cut_operator *a;
    matrix x;
    matrix forces;  /* These are on all vertices. Later they are the displacements. */
    matrix loads;   /* These are on the unknowns. */
    matrix inputs;  /* These are on the uncut ports. */
    matrix amounts; /* These are of the sources, and the next are what those read. */
    matrix readings;
} cut_product;

static matrix anchor_rows(const wound *cut, matrix all)
{
    return matrix_point_rows(all, cut->part->free_count, part_anchor_count(cut->part));
}

static matrix fresh_rows(const cut_operator *a, matrix all)
{
    return matrix_rows(all, all.rows - CELL_ROWS * a->cells.fresh_count, CELL_ROWS * a->cells.fresh_count);
}

static matrix fresh_loads(const cut_operator *a)
{
    return matrix_columns(a->cells.nodal_loads, 0, CELL_ROWS * a->cells.fresh_count);
}

static void scatter(const cut_product *work)
{
    const cut_operator *const a = work->a;
    const wound *const cut = a->cut;
    const wound_unknowns *const unknowns = &a->unknowns;
    hsb_add_sparse_product(fresh_loads(a), false, fresh_rows(a, work->x), work->forces);
    hsb_matrix_copy(fresh_rows(a, work->x), fresh_rows(a, work->amounts));
    for (size_t k = 0; k < unknowns->count; k++) {
        const uint32_t v = unknowns->vertices[k];
        const matrix given = matrix_rows(work->x, vertex_port(a, v), 3);
        if (cut->vertices[v].is_anchor) {
            hsb_matrix_copy(given, matrix_point_rows(work->amounts, k, 1));
            hsb_add_from_parents(cut, v, -1, work->x, matrix_point_rows(work->amounts, k, 1));
        } else {
            hsb_matrix_add(1, given, matrix_point_rows(work->forces, v, 1));
        }
    }
    hsb_collect_new_forces(unknowns, work->forces, work->loads);
    const size_t probe_count = unknowns->count - unknowns->jump_count;
    hsb_matrix_copy(matrix_point_rows(work->loads, unknowns->jump_count, probe_count),
                    matrix_point_rows(work->amounts, unknowns->jump_count, probe_count));
    hsb_matrix_copy(matrix_rows(work->x, 0, work->inputs.rows), work->inputs);
    hsb_matrix_add(1, matrix_point_rows(work->forces, 0, cut->former_count), work->inputs);
    hsb_matrix_copy(anchor_rows(cut, work->x), anchor_rows(cut, work->inputs));
}

static void gather(const cut_product *work, matrix y)
{
    const cut_operator *const a = work->a;
    const wound *const cut = a->cut;
    const wound_unknowns *const unknowns = &a->unknowns;
    const matrix displacements = work->forces;
    hsb_matrix_add(1, anchor_rows(cut, work->forces), anchor_rows(cut, y));
    hsb_matrix_copy(matrix_point_rows(y, 0, cut->former_count), displacements);
    hsb_matrix_copy(anchor_rows(cut, work->x), anchor_rows(cut, displacements));
    const size_t probe_count = unknowns->count - unknowns->jump_count;
    hsb_matrix_copy(matrix_point_rows(work->readings, unknowns->jump_count, probe_count),
                    matrix_point_rows(work->amounts, unknowns->jump_count, probe_count));
    hsb_place_new_vertices(unknowns, work->amounts, displacements);
    for (size_t k = 0; k < unknowns->count; k++) {
        const uint32_t v = unknowns->vertices[k];
        const matrix own = matrix_rows(y, vertex_port(a, v), 3);
        hsb_matrix_copy(cut->vertices[v].is_anchor ? matrix_point_rows(work->readings, k, 1)
                                                   : matrix_point_rows(displacements, v, 1),
                        own);
        if (cut->vertices[v].is_anchor) {
            hsb_matrix_add(1, matrix_point_rows(work->loads, k, 1), own);
            hsb_add_to_parents(cut, v, -1, own, y);
        }
    }
    hsb_matrix_copy(fresh_rows(a, work->readings), fresh_rows(a, y));
    hsb_multiply(1, fresh_loads(a), TRANSPOSED, displacements, AS_IS, 1, fresh_rows(a, y));
}

/* It leaves the loads on the free jumps in their rows of the unknowns'. */
static hssbem_status start(const cut_operator *a, matrix x, arena *scratch, cut_product *work)
{
    *work = (cut_product){a,
                          x,
                          matrix_allocate(scratch, 3 * a->cut->boundary.vertex_count, x.columns),
                          matrix_allocate(scratch, 3 * a->unknowns.count, x.columns),
                          matrix_allocate(scratch, a->answers.rows, x.columns),
                          matrix_allocate(scratch, a->works.rows, x.columns),
                          matrix_allocate(scratch, a->works.rows, x.columns)};
    HSB_TRY(hsb_arena_status(scratch));
    scatter(work);
    hsb_add_sparse_product(a->answers, true, work->inputs, work->readings);
    hsb_add_sparse_product(a->works, false, work->amounts, work->readings);
    hsb_matrix_add(1, matrix_rows(work->readings, 0, a->root.rows), work->loads);
    return HSSBEM_OK;
}

hssbem_status hsb_cut_jump_loads(const cut_operator *a, matrix x, matrix loads)
{
    arena scratch = {0};
    cut_product work;
    const hssbem_status status = start(a, x, &scratch, &work);
    if (status == HSSBEM_OK) {
        hsb_matrix_copy(matrix_rows(work.loads, 0, loads.rows), loads);
    }
    hsb_arena_free(&scratch);
    return status;
}

static hssbem_status multiply(const cut_operator *a, matrix x, matrix y, arena *scratch)
{
    const size_t jump_rows = a->root.rows;
    const matrix half = matrix_allocate(scratch, jump_rows, x.columns);
    cut_product work;
    HSB_TRY(start(a, x, scratch, &work));
    const matrix jump_loads = matrix_rows(work.loads, 0, jump_rows);
    const matrix jumps = matrix_rows(work.amounts, 0, jump_rows);
    hsb_multiply(1, a->root, TRANSPOSED, jump_loads, AS_IS, 0, half);
    hsb_multiply(1, a->root, AS_IS, half, AS_IS, 0, jumps);
    hsb_multiply(1, matrix_columns(a->works, 0, jump_rows), AS_IS, jumps, AS_IS, 1, work.readings);

    const matrix outputs = matrix_rows(y, 0, work.inputs.rows);
    HSB_TRY(hsb_uncut_multiply(&a->uncut, work.inputs, outputs));
    hsb_add_sparse_product(a->answers, false, work.amounts, outputs);
    gather(&work, y);
    return HSSBEM_OK;
}

hssbem_status hsb_cut_multiply(const cut_operator *a, matrix x, matrix y)
{
    arena scratch = {0};
    const hssbem_status status = multiply(a, x, y, &scratch);
    hsb_arena_free(&scratch);
    return status;
}
