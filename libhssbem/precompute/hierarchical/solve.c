/* Solving with the reduced clusters, for tractions as well as displacements. From the leaves up, a cluster turns its
 * right-hand side b into y = L^-1 b, and passes Q' y to its parent. From the root down, with the parent's answer z,
 *
 *     x = L^-T (J (y - Q Q' y) + Q z) */
#include "base/lapack.h"
#include "base/status.h"
#include "precompute/hierarchical/system.h"

typedef struct solving {
    const reduced_system *system;
    const matrix *whole; /* for each kind of unknown */
    matrix (*own)[2];    /* the same, for each cluster */
    arena scratch;
} solving;

/* One cluster's L and Q. */
typedef struct factors {
    matrix diagonals[2];
    matrix below; /* the displacements' rows of the tractions' columns */
    matrix ranges[2];
} factors;

static hssbem_status widen_factors(solving *work, size_t index, factors *found)
{
    const system_cluster *const node = &work->system->clusters[index];
    const hss_node *const recorded = &work->system->result->compliance.nodes[index];
    const size_t count = node->traction_factor.columns;
    const matrix columns = matrix_allocate(&work->scratch, node->traction_factor.rows, count);
    const matrix range = matrix_allocate(&work->scratch, count, node->traction_range.columns);
    HSB_TRY(hsb_arena_status(&work->scratch));
    hsb_mixed_copy(node->traction_factor, mixed_view(columns));
    hsb_mixed_copy(node->traction_range, mixed_view(range));
    *found = (factors){{matrix_rows(columns, 0, count), recorded->diagonal},
                       matrix_rows(columns, count, columns.rows - count),
                       {range, recorded->bases[HSS_ROWS]}};
    return HSSBEM_OK;
}

static void drop_factors(solving *work, const factors *used)
{
    hsb_arena_drop(&work->scratch, used->diagonals[TRACTIONS].data);
    hsb_arena_drop(&work->scratch, used->ranges[TRACTIONS].data);
}

/* Returns a cluster's rows of one kind among its parent's. The root has none. */
static matrix rows_in_parent(const solving *work, size_t index, size_t kind, size_t rank)
{
    const cluster *const clusters = work->system->tree.clusters;
    const size_t parent = index > 0 ? clusters[index].parent : 0;
    const matrix all = work->own[parent][kind];
    return matrix_rows(all, clusters[parent].children[0] == index ? 0 : all.rows - rank, rank);
}

static hssbem_status pass_up(solving *work, size_t index)
{
    const matrix *const y = work->own[index];
    factors own;
    HSB_TRY(widen_factors(work, index, &own));
    hsb_solve_lower(FROM_LEFT, own.diagonals[TRACTIONS], AS_IS, y[TRACTIONS]);
    hsb_multiply(-1, own.below, AS_IS, y[TRACTIONS], AS_IS, 1, y[DISPLACEMENTS]);
    hsb_solve_lower(FROM_LEFT, own.diagonals[DISPLACEMENTS], AS_IS, y[DISPLACEMENTS]);
    for (size_t kind = 0; kind < 2; kind++) {
        const matrix kept = rows_in_parent(work, index, kind, own.ranges[kind].columns);
        hsb_multiply(1, own.ranges[kind], TRANSPOSED, y[kind], AS_IS, 0, kept);
        hsb_multiply(-1, own.ranges[kind], AS_IS, kept, AS_IS, 1, y[kind]);
    }
    drop_factors(work, &own);
    return HSSBEM_OK;
}

static hssbem_status pass_down(solving *work, size_t index)
{
    const matrix *const x = work->own[index];
    factors own;
    HSB_TRY(widen_factors(work, index, &own));
    hsb_matrix_negate(x[DISPLACEMENTS]);
    for (size_t kind = 0; kind < 2; kind++) {
        hsb_multiply(1, own.ranges[kind], AS_IS, rows_in_parent(work, index, kind, own.ranges[kind].columns), AS_IS, 1,
                     x[kind]);
    }
    hsb_solve_lower(FROM_LEFT, own.diagonals[DISPLACEMENTS], TRANSPOSED, x[DISPLACEMENTS]);
    hsb_multiply(-1, own.below, TRANSPOSED, x[DISPLACEMENTS], AS_IS, 1, x[TRACTIONS]);
    hsb_solve_lower(FROM_LEFT, own.diagonals[TRACTIONS], TRANSPOSED, x[TRACTIONS]);
    drop_factors(work, &own);
    return HSSBEM_OK;
}

static hssbem_status solve(solving *work)
{
    const size_t count = work->system->tree.cluster_count;
    work->own = hsb_arena_allocate(&work->scratch, count, sizeof *work->own);
    HSB_TRY(hsb_arena_status(&work->scratch));
    for (size_t c = 0; c < count; c++) {
        const patch *const piece = work->system->clusters[c].piece;
        const mixed_matrix factor = work->system->clusters[c].traction_factor;
        const size_t sizes[2] = {factor.columns, factor.rows - factor.columns};
        for (size_t kind = 0; kind < 2; kind++) {
            const matrix whole = work->whole[kind];
            work->own[c][kind] =
                piece != NULL ? matrix_point_rows(whole, kind == TRACTIONS ? piece->first_own : piece->first_vertex,
                                                  sizes[kind] / 3)
                              : matrix_allocate(&work->scratch, sizes[kind], whole.columns);
        }
    }
    HSB_TRY(hsb_arena_status(&work->scratch));
    for (size_t c = count; c-- > 0;) {
        HSB_TRY(pass_up(work, c));
    }
    for (size_t c = 0; c < count; c++) {
        HSB_TRY(pass_down(work, c));
    }
    return HSSBEM_OK;
}

hssbem_status hsb_solve_reduced(const reduced_system *system, const matrix sides[2])
{
    solving work = {.system = system, .whole = sides};
    const hssbem_status status = solve(&work);
    hsb_arena_free(&work.scratch);
    return status;
}
