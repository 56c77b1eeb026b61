/* S = D + B' V^-1 B, by assembling the whole Galerkin system and eliminating its tractions. */
#include "bem/dense_stiffness.h"

#include "base/cholesky.h"
#include "base/lapack.h"
#include "base/sizes.h"
#include "base/status.h"
#include "bem/galerkin.h"

/* Assembly takes this share of the progress, on a mesh of a few thousand triangles. */
static const double assembly_share = 0.15;

typedef struct dense_system {
    const pair_kernels *kernels;
    double poisson;
    size_t patch_count;
    patch *patches;
    matrix single_layer;  /* V, below its diagonal */
    matrix double_layer;  /* B' */
    matrix hypersingular; /* -D, below its diagonal */
    size_t column;        /* the patch whose columns are being assembled */
    matrix strip;         /* its columns of B */
} dense_system;

static void assemble_block(void *job, size_t index)
{
    const dense_system *const system = job;
    const patch *const rows = &system->patches[system->column + index];
    const patch *const columns = &system->patches[system->column];
    const size_t t = 3 * rows->first_own;
    const size_t u = 3 * rows->first_vertex;
    const size_t t_count = 3 * rows->own_count;
    const size_t u_count = 3 * rows->vertex_count;
    const galerkin_block block = {
        {{matrix_block(system->single_layer, t, 3 * columns->first_own, t_count, 3 * columns->own_count),
          matrix_block(system->strip, t, 0, t_count, 3 * columns->vertex_count)},
         {matrix_block(system->double_layer, u, 3 * columns->first_own, u_count, 3 * columns->own_count),
          matrix_block(system->hypersingular, u, 3 * columns->first_vertex, u_count, 3 * columns->vertex_count)}}};
    const matrix in_strip = block.parts[TRACTIONS][DISPLACEMENTS];
    hsb_matrix_clear(in_strip);
    hsb_matrix_clear(block.parts[DISPLACEMENTS][DISPLACEMENTS]);
    hsb_galerkin_block(system->kernels, system->poisson, rows, columns, &block);
    hsb_matrix_transpose(in_strip,
                         matrix_block(system->double_layer, 3 * columns->first_vertex, t, in_strip.columns, t_count));
}

static hssbem_status assemble(const surface *boundary, const near_pairs *near, const thread_pool *pool,
                              dense_system *system, arena *scratch)
{
    for (size_t p = 0; p < system->patch_count; p++) {
        const size_t first = p * PATCH_MAX_VERTICES;
        system->patches[p].near = *near;
        system->patches[p].first_vertex = first;
        system->patches[p].vertex_count = size_min(PATCH_MAX_VERTICES, boundary->vertex_count - first);
    }
    HSB_TRY(hsb_fill_patches(boundary, system->patch_count, system->patches, scratch));
    for (system->column = 0; system->column < system->patch_count; system->column++) {
        const double left = 1 - (double)system->column / (double)system->patch_count;
        HSB_TRY(hsb_report(pool, assembly_share * (1 - left * left)));
        hsb_parallel_for(pool, system->patch_count - system->column, assemble_block, system);
    }
    return HSSBEM_OK;
}

/* With V = L L' and y = L^-1 g, the forces gain B' L^-T y, and the works lose y' y. */
static hssbem_status eliminate_loads(const dense_system *system, const inner_loads *loads, arena *scratch)
{
    const matrix y = matrix_allocate(scratch, system->single_layer.rows, loads->works.columns);
    HSB_TRY(hsb_arena_status(scratch));
    for (const patch *piece = system->patches; piece < system->patches + system->patch_count; piece++) {
        hsb_gather_tractions(loads, piece, matrix_rows(y, 3 * piece->first_own, 3 * piece->own_count));
    }
    hsb_solve_lower(FROM_LEFT, system->single_layer, AS_IS, y);
    hsb_multiply(1, system->double_layer, AS_IS, y, AS_IS, 1, loads->forces);
    hsb_gram(-1, y, TRANSPOSED, 1, loads->works);
    hsb_matrix_mirror(loads->works);
    return HSSBEM_OK;
}

static hssbem_status find_stiffness(const surface *boundary, const near_pairs *near, double poisson,
                                    const thread_pool *pool, matrix stiffness, const inner_loads *loads, arena *scratch)
{
    const size_t traction_count = 3 * boundary->triangle_count;
    const size_t patch_count = size_divide_up(boundary->vertex_count, PATCH_MAX_VERTICES);
    dense_system system = {.kernels = HSB_FOR_TARGET(hsb_pair_kernels, hsb_cpu_target()),
                           .poisson = poisson,
                           .patch_count = patch_count,
                           .patches = HSB_ALLOCATE(scratch, patch_count, patch),
                           .single_layer = matrix_allocate(scratch, traction_count, traction_count),
                           .double_layer = matrix_allocate(scratch, stiffness.rows, traction_count),
                           .hypersingular = stiffness,
                           .strip = matrix_allocate(scratch, traction_count, 3 * (size_t)PATCH_MAX_VERTICES)};
    HSB_TRY(hsb_arena_status(scratch));
    HSB_TRY(assemble(boundary, near, pool, &system, scratch));
    const thread_pool stage = hsb_pool_stage(pool, assembly_share, 1);
    HSB_TRY(hsb_eliminate(system.single_layer, system.double_layer, stiffness, &stage));
    hsb_matrix_negate(stiffness);
    hsb_matrix_mirror(stiffness);
    return loads->works.columns > 0 ? eliminate_loads(&system, loads, scratch) : HSSBEM_OK;
}

hssbem_status hsb_dense_loaded_stiffness(const surface *boundary, const near_pairs *near, double poisson,
                                         const thread_pool *pool, matrix stiffness, const inner_loads *loads)
{
    arena scratch = {0};
    const hssbem_status status = find_stiffness(boundary, near, poisson, pool, stiffness, loads, &scratch);
    hsb_arena_free(&scratch);
    return status;
}

hssbem_status hsb_dense_stiffness(const surface *boundary, double poisson, const thread_pool *pool, matrix stiffness)
{
    return hsb_dense_loaded_stiffness(boundary, &(near_pairs){0}, poisson, pool, stiffness, &(inner_loads){0});
}
