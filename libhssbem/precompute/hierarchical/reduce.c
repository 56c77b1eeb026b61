/* Reducing one cluster. Its diagonal block is A = L J L', with J = diag(I, -I), so the columns of L^-T are unknowns of
 * unit energy. Those of each kind are rotated so that the first few, X = L^-T Q, carry all the coupling to the other
 * clusters that is above the threshold. The rest decouple, and what remains is the system's projection onto X. */
#include "base/cholesky.h"
#include "base/lapack.h"
#include "base/status.h"
#include "precompute/hierarchical/range.h"
#include "precompute/hierarchical/system.h"
#include "precompute/springs.h"

/* Far fields are smooth, and so cheap to keep well. They are also what soft shapes are made of. */
static const double far_field_weight = 10;
/* Columns of the sketch for each unknown of the commoner kind. */
static const double sketch_width = 1.5;

enum { MIN_SKETCH_COLUMNS = 32 };

typedef struct reduction {
    reduced_system *system;
    size_t index;
    system_cluster *node;
    const thread_pool *pool;
    /* The weight of an unknown of each kind. An anchor's is large, since its spring holds nearly all its energy. */
    double kind_weights[2];
    matrix ranges[2]; /* Q */
    /* The next three are in the couplings' precision. */
    mixed_matrix outer_columns;
    mixed_matrix factor;   /* L */
    mixed_matrix bases[2]; /* X, without the zeros below its tractions */
    matrix loads;          /* X' times the right-hand sides */
    arena scratch;
} reduction;

static matrix own_part(const system_cluster *node, size_t row_kind, size_t column_kind)
{
    return part_of_block(node, row_kind, node, column_kind, node->diagonal);
}

/* Overwrites the diagonal block with L. */
static hssbem_status factor_diagonal(const reduction *work)
{
    const reduced_system *const system = work->system;
    const system_cluster *const node = work->node;
    const matrix stiffness = own_part(node, DISPLACEMENTS, DISPLACEMENTS);
    const thread_pool stages[2] = {hsb_pool_stage(work->pool, 0, 0.1), hsb_pool_stage(work->pool, 0.1, 0.15)};
    HSB_TRY(hsb_eliminate(own_part(node, TRACTIONS, TRACTIONS), own_part(node, DISPLACEMENTS, TRACTIONS), stiffness,
                          &stages[0]));
    hsb_matrix_negate(stiffness);
    if (node->piece != NULL) {
        const size_t first = node->piece->first_vertex;
        hsb_add_springs(system->problem, first, stiffness, system->springs + 3 * first);
    }
    return hsb_factor_definite(stiffness, &stages[1]);
}

static hssbem_status sketch_block_row(reduction *work, matrix *sketch)
{
    reduced_system *const system = work->system;
    const system_cluster *const node = work->node;
    size_t column_count = node->outer.count;
    for (size_t other = 0; other < system->tree.cluster_count; other++) {
        HSB_TRY(hsb_orient_coupling(system, work->index, other));
        const mixed_matrix coupling = stored_coupling(system, work->index, other);
        column_count += coupling.data != NULL ? coupling.columns : 0;
    }
    const size_t max_rank = size_min(column_count, size_max(node->counts[TRACTIONS], node->counts[DISPLACEMENTS]));
    const size_t width = (size_t)(sketch_width * (double)max_rank) + MIN_SKETCH_COLUMNS;
    mixed_matrix sums = mixed_allocate(&work->scratch, unknown_count(node), width, system->accuracy.couplings);
    double *const outer_weights = HSB_ALLOCATE(&work->scratch, node->outer.count, double);
    HSB_TRY(hsb_arena_status(&work->scratch));
    uint64_t seed = work->index;
    for (size_t other = 0; other < system->tree.cluster_count; other++) {
        const mixed_matrix coupling = stored_coupling(system, work->index, other);
        if (coupling.data != NULL) {
            hsb_add_to_sketch(coupling, system->clusters[other].weights, &seed, sums);
        }
    }
    for (size_t j = 0; j < node->outer.count; j++) {
        outer_weights[j] = far_field_weight;
    }
    HSB_TRY(hsb_in_precision(mixed_view(node->outer_columns), sums.width, &work->scratch, &work->outer_columns));
    HSB_TRY(hsb_in_precision(mixed_view(node->diagonal), sums.width, &work->scratch, &work->factor));
    hsb_add_to_sketch(work->outer_columns, outer_weights, &seed, sums);
    hsb_mixed_solve_lower(work->factor, AS_IS, sums);
    HSB_TRY(hsb_in_precision(sums, IN_DOUBLE, &work->scratch, &sums));
    *sketch = matrix_view(sums.data, sums.rows, sums.columns);
    return HSSBEM_OK;
}

static hssbem_status choose_bases(reduction *work)
{
    const system_cluster *const node = work->node;
    matrix sketch;
    HSB_TRY(sketch_block_row(work, &sketch));
    hsb_multiply_lower(1, FROM_LEFT, node->diagonal, TRANSPOSED, node->soft_fields);
    /* With both its answer and its load kept, an even pressure in the cells is solved exactly. */
    const matrix kept = matrix_allocate(&work->scratch, sketch.rows, SOFT_FIELD_COUNT + (node->loads.columns > 0));
    HSB_TRY(hsb_arena_status(&work->scratch));
    hsb_matrix_copy(node->soft_fields, kept);
    hsb_multiply(1, node->loads, AS_IS, work->system->problem->loads.even, AS_IS, 0,
                 matrix_columns(kept, SOFT_FIELD_COUNT, kept.columns - SOFT_FIELD_COUNT));
    for (size_t kind = 0; kind < 2; kind++) {
        const route_accuracy *const accuracy = &work->system->accuracy;
        const double weight = work->kind_weights[kind];
        const double threshold = hsb_loosening(kind, work->system->tree.clusters[work->index].count) *
                                 (weight > 1 ? accuracy->anchor_threshold / weight : accuracy->thresholds[kind]);
        HSB_TRY(hsb_dominant_range(rows_of_kind(node, kind, kept), rows_of_kind(node, kind, sketch), threshold,
                                   &work->scratch, &work->ranges[kind]));
        const matrix range = work->ranges[kind];
        const size_t first = kind * node->counts[TRACTIONS];
        const mixed_matrix basis = work->bases[kind] =
            mixed_allocate(&work->scratch, first + range.rows, range.columns, work->factor.width);
        HSB_TRY(hsb_arena_status(&work->scratch));
        hsb_mixed_copy(mixed_view(range), mixed_rows(basis, first, range.rows));
        hsb_mixed_solve_lower(work->factor, TRANSPOSED, basis);
    }
    hsb_arena_drop(&work->scratch, sketch.data);
    return HSSBEM_OK;
}

/* X' times a matrix of the same precision, in the arena. */
static hssbem_status project(const reduction *work, mixed_matrix full, arena *owner, mixed_matrix *reduced)
{
    const mixed_matrix *const bases = work->bases;
    *reduced = mixed_allocate(owner, bases[TRACTIONS].columns + bases[DISPLACEMENTS].columns, full.columns, full.width);
    HSB_TRY(hsb_arena_status(owner));
    for (size_t kind = 0; kind < 2; kind++) {
        hsb_mixed_multiply(bases[kind], TRANSPOSED, mixed_rows(full, 0, bases[kind].rows), AS_IS,
                           mixed_rows(*reduced, kind * bases[TRACTIONS].columns, bases[kind].columns));
    }
    return HSSBEM_OK;
}

static hssbem_status project_couplings(const reduction *work)
{
    reduced_system *const system = work->system;
    for (size_t other = 0; other < system->tree.cluster_count; other++) {
        const mixed_matrix coupling = stored_coupling(system, work->index, other);
        if (coupling.data != NULL) {
            HSB_TRY(hsb_report(work->pool, 0.5 + 0.5 * (double)other / (double)system->tree.cluster_count));
            mixed_matrix reduced;
            HSB_TRY(project(work, coupling, &system->memory, &reduced));
            hsb_replace_coupling(system, work->index, other, reduced.data);
        }
    }
    return HSSBEM_OK;
}

/* What the ranges leave of the right-hand sides y is solved for here: its answer is J y, and its work -y' J y. */
static hssbem_status split_loads(reduction *work)
{
    system_cluster *const node = work->node;
    const size_t ranks[2] = {work->ranges[TRACTIONS].columns, work->ranges[DISPLACEMENTS].columns};
    work->loads = matrix_allocate(&work->scratch, ranks[0] + ranks[1], node->loads.columns);
    node->answers = matrix_allocate(&work->system->memory, node->counts[DISPLACEMENTS], node->loads.columns);
    HSB_TRY(hsb_arena_status(&work->scratch));
    HSB_TRY(hsb_arena_status(&work->system->memory));
    for (size_t kind = 0; kind < 2; kind++) {
        const matrix y = rows_of_kind(node, kind, node->loads);
        const matrix kept = matrix_rows(work->loads, kind * ranks[0], ranks[kind]);
        if (kept.rows > 0) {
            hsb_multiply(1, work->ranges[kind], TRANSPOSED, y, AS_IS, 0, kept);
            hsb_multiply(-1, work->ranges[kind], AS_IS, kept, AS_IS, 1, y);
        }
        hsb_gram(kind == TRACTIONS ? -1 : 1, y, TRANSPOSED, 1, work->system->result->works);
    }
    hsb_matrix_add(-1, rows_of_kind(node, DISPLACEMENTS, node->loads), node->answers);
    return HSSBEM_OK;
}

/* Gives the cluster its new unknowns. Its old blocks pass to `old_memory`. */
static hssbem_status renew_cluster(reduction *work, arena *old_memory)
{
    system_cluster *const node = work->node;
    const size_t ranks[2] = {work->ranges[TRACTIONS].columns, work->ranges[DISPLACEMENTS].columns};
    *old_memory = node->memory;
    node->memory = (arena){0};
    const matrix soft_fields = matrix_allocate(&node->memory, ranks[0] + ranks[1], SOFT_FIELD_COUNT);
    node->weights = HSB_ALLOCATE(&node->memory, soft_fields.rows, double);
    node->loads = matrix_allocate(&node->memory, soft_fields.rows, work->loads.columns);
    HSB_TRY(hsb_arena_status(&node->memory));
    hsb_matrix_copy(work->loads, node->loads);
    for (size_t kind = 0; kind < 2; kind++) {
        hsb_multiply(1, work->ranges[kind], TRANSPOSED, rows_of_kind(node, kind, node->soft_fields), AS_IS, 0,
                     matrix_rows(soft_fields, kind * ranks[0], ranks[kind]));
        for (size_t i = 0; i < ranks[kind]; i++) {
            node->weights[kind * ranks[0] + i] = work->kind_weights[kind];
        }
    }
    node->soft_fields = soft_fields;
    node->counts[TRACTIONS] = ranks[TRACTIONS];
    node->counts[DISPLACEMENTS] = ranks[DISPLACEMENTS];
    if (node->outer.count == 0) {
        return HSSBEM_OK;
    }
    mixed_matrix columns;
    HSB_TRY(project(work, work->outer_columns, &work->scratch, &columns));
    HSB_TRY(hsb_in_precision(columns, IN_DOUBLE, &work->scratch, &columns));
    return hsb_fit_skeleton(&work->system->accuracy.medium, &node->shape, node->outer,
                            matrix_view(columns.data, columns.rows, columns.columns), &node->memory, &node->far_field);
}

/* Only displacements make up displacements, so their parts of L and Q are all that the compliance needs. */
static hssbem_status record_node(const reduction *work)
{
    arena *const owner = work->system->owner;
    hss_node *const made = &work->system->result->compliance.nodes[work->index];
    const size_t size = work->node->counts[DISPLACEMENTS];
    made->diagonal = matrix_allocate(owner, size, size);
    made->bases[HSS_ROWS] = made->bases[HSS_COLUMNS] =
        matrix_allocate(owner, size, work->ranges[DISPLACEMENTS].columns);
    HSB_TRY(hsb_arena_status(owner));
    hsb_matrix_copy(work->ranges[DISPLACEMENTS], made->bases[HSS_ROWS]);
    const matrix factor = own_part(work->node, DISPLACEMENTS, DISPLACEMENTS);
    for (size_t j = 0; j < size; j++) {
        hsb_matrix_copy(matrix_block(factor, j, j, size - j, 1), matrix_block(made->diagonal, j, j, size - j, 1));
    }
    system_cluster *const node = work->node;
    const mixed_matrix columns = mixed_view(matrix_columns(node->diagonal, 0, node->counts[TRACTIONS]));
    HSB_TRY(hsb_in_precision(columns, IN_SINGLE, &work->system->check_memory, &node->traction_factor));
    return hsb_in_precision(mixed_view(work->ranges[TRACTIONS]), IN_SINGLE, &work->system->check_memory,
                            &node->traction_range);
}

static hssbem_status reduce(reduction *work, arena *old_memory)
{
    HSB_TRY(factor_diagonal(work));
    hsb_solve_lower(FROM_LEFT, work->node->diagonal, AS_IS, work->node->loads);
    if (work->system->tree.clusters[work->index].parent == HSB_NONE) {
        HSB_TRY(split_loads(work));
        return record_node(work);
    }
    HSB_TRY(choose_bases(work));
    HSB_TRY(split_loads(work));
    HSB_TRY(record_node(work));
    HSB_TRY(project_couplings(work));
    return renew_cluster(work, old_memory);
}

hssbem_status hsb_reduce_cluster(reduced_system *system, size_t index, const thread_pool *pool)
{
    const bool anchored = system->tree.clusters[index].first >= system->problem->free_count;
    reduction work = {.system = system,
                      .index = index,
                      .node = &system->clusters[index],
                      .pool = pool,
                      .kind_weights = {1, anchored ? sqrt(ANCHOR_SPRING_RATIO) : 1}};
    arena old_memory = {0};
    const hssbem_status status = reduce(&work, &old_memory);
    hsb_arena_free(&old_memory);
    hsb_arena_free(&work.scratch);
    return status;
}
