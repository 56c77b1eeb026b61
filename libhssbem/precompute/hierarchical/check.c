/* Measuring the error of the reduced system by one step of iterative refinement. Its answers x to a few random loads b
 * leave the residual b - A x, where A is integrated anew over every pair of triangles. Its answer to that residual is
 * their error, to first order. */
#include "base/lapack.h"
#include "base/random.h"
#include "base/status.h"
#include "bem/galerkin_product.h"
#include "precompute/hierarchical/system.h"

enum { POINT_FORCE, ROUGH_FORCES, SMOOTH_FORCES, MOVED_ANCHORS, LOAD_COUNT };
_Static_assert((int)LOAD_COUNT == (int)PRODUCT_COLUMNS, "one product takes all the loads");

enum { RIGID_MOTIONS = 6 };

typedef struct trial {
    const reduced_system *system;
    size_t free_rows;
    /* Supports let a load that is out of balance move the whole solid, which would hide its errors. So if there are
     * any, these orthonormal rigid motions are taken out of forces and of displacements. */
    matrix motions;
    matrix forces; /* A moved anchor is the force of its spring. */
    matrix answers[2];
    matrix errors[2];
    arena scratch;
} trial;

static vec3 random_vector(uint64_t *seed)
{
    double entries[3];
    for (size_t axis = 0; axis < 3; axis++) {
        entries[axis] = random_signed(seed);
    }
    return vec3_load(entries);
}

/* Fills a column with a random linear field, on a run of vertices. */
static void write_linear_field(const vec3 *points, size_t first, size_t end, uint64_t *seed, matrix loads,
                               size_t column)
{
    for (size_t k = 0; k < 4; k++) {
        const vec3 direction = random_vector(seed);
        for (size_t v = first; v < end; v++) {
            matrix_add_vector(loads, v, column, k < 3 ? vec3_component(points[v], k) : 1, direction);
        }
    }
}

static void remove_motions(const trial *work, matrix fields)
{
    double entries[RIGID_MOTIONS * LOAD_COUNT];
    const matrix parts = matrix_view(entries, work->motions.columns, fields.columns);
    const matrix free_part = matrix_rows(fields, 0, work->free_rows);
    hsb_multiply(1, work->motions, TRANSPOSED, free_part, AS_IS, 0, parts);
    hsb_multiply(-1, work->motions, AS_IS, parts, AS_IS, 1, free_part);
}

static hssbem_status choose_loads(const trial *work)
{
    const compliance_problem *const problem = work->system->problem;
    const vec3 *const points = problem->boundary.vertices;
    uint64_t seed = problem->boundary.vertex_count;
    for (size_t v = 0; v < problem->free_count; v++) {
        matrix_add_vector(work->forces, v, ROUGH_FORCES, 1, random_vector(&seed));
        for (size_t k = 0; k < work->motions.columns; k++) {
            double axis[3] = {0};
            axis[k % 3] = 1;
            matrix_add_vector(work->motions, v, k, 1, k < 3 ? vec3_load(axis) : vec3_cross(vec3_load(axis), points[v]));
        }
    }
    if (problem->free_count > 0) {
        const size_t vertex = (size_t)(random_bits(&seed) % problem->free_count);
        matrix_add_vector(work->forces, vertex, POINT_FORCE, 1, random_vector(&seed));
    }
    write_linear_field(points, 0, problem->free_count, &seed, work->forces, SMOOTH_FORCES);
    write_linear_field(points, problem->free_count, problem->boundary.vertex_count, &seed, work->forces, MOVED_ANCHORS);
    hsb_matrix_scale(work->system->springs, matrix_columns(work->forces, MOVED_ANCHORS, 1), NULL);
    HSB_TRY(hsb_orthonormalize(work->motions));
    remove_motions(work, work->forces);
    return HSSBEM_OK;
}

/* Returns the relative error of a run of one load's rows. A load of zero has none. */
static double error_in(const trial *work, size_t load, size_t first, size_t count)
{
    const double size = hsb_matrix_square(matrix_block(work->answers[DISPLACEMENTS], first, load, count, 1));
    const double error = hsb_matrix_square(matrix_block(work->errors[DISPLACEMENTS], first, load, count, 1));
    return !isfinite(size + error) ? HUGE_VAL : size > 0 ? sqrt(error / size) : 0;
}

/* Compares the displacements of the free vertices, and the reactions. Those vanish if the anchors are too few to hold
 * the solid. */
static double worst_error(const trial *work)
{
    const matrix moved = work->answers[DISPLACEMENTS];
    const size_t anchor_rows = moved.rows - work->free_rows;
    const double *const springs = work->system->springs + work->free_rows;
    const matrix reactions = matrix_rows(moved, work->free_rows, anchor_rows);
    hsb_matrix_scale(springs, reactions, NULL);
    hsb_matrix_add(-1, matrix_rows(work->forces, work->free_rows, anchor_rows), reactions);
    hsb_matrix_scale(springs, matrix_rows(work->errors[DISPLACEMENTS], work->free_rows, anchor_rows), NULL);
    remove_motions(work, matrix_columns(moved, 0, MOVED_ANCHORS));
    remove_motions(work, matrix_columns(work->errors[DISPLACEMENTS], 0, MOVED_ANCHORS));
    double worst = 0;
    for (size_t load = 0; load < LOAD_COUNT; load++) {
        worst = fmax(worst, error_in(work, load, 0, work->free_rows));
        if (work->system->problem->supports.count == 0) {
            worst = fmax(worst, error_in(work, load, work->free_rows, anchor_rows));
        }
    }
    return worst;
}

static hssbem_status measure(trial *work, const thread_pool *pool, double *error)
{
    const reduced_system *const system = work->system;
    const compliance_problem *const problem = system->problem;
    const size_t sizes[2] = {3 * problem->boundary.triangle_count, 3 * problem->boundary.vertex_count};
    const bool floats = problem->supports.count > 0 && work->free_rows > RIGID_MOTIONS;
    work->motions = matrix_allocate(&work->scratch, work->free_rows, floats ? RIGID_MOTIONS : 0);
    work->forces = matrix_allocate(&work->scratch, sizes[DISPLACEMENTS], LOAD_COUNT);
    for (size_t kind = 0; kind < 2; kind++) {
        work->answers[kind] = matrix_allocate(&work->scratch, sizes[kind], LOAD_COUNT);
        work->errors[kind] = matrix_allocate(&work->scratch, sizes[kind], LOAD_COUNT);
    }
    HSB_TRY(hsb_arena_status(&work->scratch));
    HSB_TRY(choose_loads(work));
    hsb_matrix_add(-1, work->forces, work->answers[DISPLACEMENTS]);
    HSB_TRY(hsb_solve_reduced(system, work->answers));

    /* With the springs k, the residual of the vertices is f - k u + (B' x - D u). */
    hsb_matrix_add(-1, work->answers[DISPLACEMENTS], work->errors[DISPLACEMENTS]);
    hsb_matrix_scale(system->springs, work->errors[DISPLACEMENTS], NULL);
    hsb_matrix_add(1, work->forces, work->errors[DISPLACEMENTS]);
    HSB_TRY(hsb_galerkin_product(problem->poisson, (system->tree.cluster_count + 1) / 2, system->patches, work->answers,
                                 pool, work->errors));
    HSB_TRY(hsb_solve_reduced(system, work->errors));
    *error = worst_error(work);
    return HSSBEM_OK;
}

hssbem_status hsb_measure_error(const reduced_system *system, const thread_pool *pool, double *error)
{
    trial work = {.system = system, .free_rows = 3 * system->problem->free_count};
    const hssbem_status status = measure(&work, pool, error);
    hsb_arena_free(&work.scratch);
    return status;
}
