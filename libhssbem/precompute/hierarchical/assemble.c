/* Assembling the blocks of the leaves, a batch at a time: all at once they would fill the memory, and one leaf at a
 * time our threads would keep running into those of BLAS, which spin for a while after each call. */
#include "base/status.h"
#include "precompute/hierarchical/system.h"

/* The block between two leaves, or a leaf's outer columns if `columns` is HSB_NONE. */
typedef struct leaf_task {
    uint32_t rows;
    uint32_t columns;
    matrix block; /* It is assembled in double precision, and rounded afterwards if the couplings are in single. */
} leaf_task;

typedef struct batch {
    reduced_system *system;
    const pair_kernels *kernels;
    size_t task_count;
    leaf_task *tasks;
    size_t entry_count;
    arena unrounded;
} batch;

static void run_task(void *job, size_t index)
{
    const batch *const work = job;
    const reduced_system *const system = work->system;
    const leaf_task task = work->tasks[index];
    const system_cluster *const rows = &system->clusters[task.rows];
    if (task.columns == HSB_NONE) {
        hsb_add_force_columns(system->accuracy.medium.kernels, system->accuracy.medium.poisson, rows->piece,
                              rows->outer, rows->outer_columns);
        hsb_soft_fields(&system->problem->boundary, rows->piece, rows->soft_fields);
        if (rows->loads.columns > 0) {
            const matrix forces = rows_of_kind(rows, DISPLACEMENTS, rows->loads);
            hsb_gather_tractions(&system->problem->loads, rows->piece, rows->loads);
            hsb_matrix_add(-1, matrix_rows(system->problem->loads.forces, 3 * rows->piece->first_vertex, forces.rows),
                           forces);
        }
        return;
    }
    const system_cluster *const columns = &system->clusters[task.columns];
    const matrix whole = rows == columns ? rows->diagonal : task.block;
    galerkin_block block;
    for (size_t k = 0; k < 4; k++) {
        block.parts[k / 2][k % 2] = part_of_block(rows, k / 2, columns, k % 2, whole);
    }
    hsb_galerkin_block(work->kernels, system->accuracy.medium.poisson, rows->piece, columns->piece, &block);
    if (rows != columns && system->accuracy.couplings == IN_SINGLE) {
        hsb_mixed_copy(mixed_view(whole), stored_coupling(system, task.rows, task.columns));
    }
}

/* Adds the first of the leaves, with its couplings to the later ones. */
static hssbem_status add_leaf(batch *work, size_t count, const uint32_t *leaves)
{
    reduced_system *const system = work->system;
    const system_cluster *const leaf = &system->clusters[leaves[0]];
    leaf_task *const tasks =
        hsb_arena_resize(&system->memory, work->tasks, work->task_count + count + 1, sizeof *tasks);
    HSB_TRY(hsb_arena_status(&system->memory));
    work->tasks = tasks;
    tasks[work->task_count++] = (leaf_task){.rows = leaves[0], .columns = leaves[0]};
    tasks[work->task_count++] = (leaf_task){.rows = leaves[0], .columns = HSB_NONE};
    work->entry_count += 2 * unknown_count(leaf) * unknown_count(leaf);
    for (size_t i = 1; i < count; i++) {
        const system_cluster *const other = &system->clusters[leaves[i]];
        if (hsb_outlines_are_near(&leaf->shape, &other->shape)) {
            const mixed_matrix stored = allocate_coupling(system, unknown_count(leaf), unknown_count(other));
            const matrix block = stored.width == IN_DOUBLE
                                     ? matrix_view(stored.data, stored.rows, stored.columns)
                                     : matrix_allocate(&work->unrounded, stored.rows, stored.columns);
            hsb_replace_coupling(system, leaves[0], leaves[i], stored.data);
            tasks[work->task_count++] = (leaf_task){leaves[0], leaves[i], block};
            work->entry_count += stored.rows * stored.columns;
        }
    }
    HSB_TRY(hsb_arena_status(&system->memory));
    HSB_TRY(hsb_arena_status(&work->unrounded));
    return hsb_open_cluster(system, leaves[0]);
}

hssbem_status hsb_assemble_leaves(reduced_system *system, size_t count, const uint32_t *leaves, size_t *assembled)
{
    batch work = {.system = system, .kernels = HSB_FOR_TARGET(hsb_pair_kernels, hsb_cpu_target())};
    hssbem_status status = HSSBEM_OK;
    for (*assembled = 0; status == HSSBEM_OK && *assembled < count && work.entry_count < BATCH_ENTRIES; ++*assembled) {
        status = add_leaf(&work, count - *assembled, leaves + *assembled);
    }
    if (status == HSSBEM_OK) {
        hsb_parallel_for(system->pool, work.task_count, run_task, &work);
    }
    hsb_arena_drop(&system->memory, work.tasks);
    hsb_arena_free(&work.unrounded);
    return status;
}
