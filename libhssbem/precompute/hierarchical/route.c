/* The hierarchical route: it reduces the Galerkin system cluster by cluster, and reads the compliance off the factors.
 */
#include "base/status.h"
#include "precompute/hierarchical/forecast.h"
#include "precompute/hierarchical/system.h"

/* Larger leaves cost more to reduce, and smaller ones do not shrink. */
enum { LEAF_MAX_VERTICES = 80 };
_Static_assert((int)LEAF_MAX_VERTICES <= (int)PATCH_MAX_VERTICES, "a leaf is a patch");

/* Before a leaf is reduced, its fields of unit energy are up to this much larger than its diagonal suggests. */
static const double smooth_field_gain = 2;

/* Other loads can be worse than a few random ones, so a first pass must be this many times within the tolerance. */
static const double sampling_margin = 2;
/* A finer pass aims this many times below the error that it must reach, since a miss costs a whole pass. */
static const double overshoot = 4;
/* It is at most this many times finer, as it is when the reduced system is not definite. */
static const double max_tightening = 1e3;
enum { MAX_PASSES = 3 };

/* A pass takes the first share of the progress that is left. Its reduction and its check end at the other two. */
static const double pass_share = 0.97;
static const double reducing_share = 0.88;
static const double checked_share = 0.95;

static bool straddles(const cluster *node, size_t border)
{
    return node->first < border && border < node->first + node->count;
}

/* Copies the problem's tree down to clusters that are patches. Free, hidden and anchored vertices never share one. */
static uint32_t copy_top(const compliance_problem *problem, size_t from, uint32_t parent, cluster_tree *top)
{
    const cluster *const node = &problem->tree.clusters[from];
    const uint32_t index = (uint32_t)top->cluster_count++;
    top->clusters[index] = (cluster){node->first, node->count, parent, {HSB_NONE, HSB_NONE}};
    const bool mixed =
        straddles(node, problem->free_count) || straddles(node, problem->free_count - problem->hidden_count);
    for (size_t k = 0; (node->count > LEAF_MAX_VERTICES || mixed) && !cluster_is_leaf(node) && k < 2; k++) {
        top->clusters[index].children[k] = copy_top(problem, node->children[k], index, top);
    }
    return index;
}

static hssbem_status allocate_top(const compliance_problem *problem, arena *owner, cluster_tree *top)
{
    *top = (cluster_tree){0, HSB_ALLOCATE(owner, problem->tree.cluster_count, cluster)};
    HSB_TRY(hsb_arena_status(owner));
    copy_top(problem, 0, HSB_NONE, top);
    return HSSBEM_OK;
}

static hssbem_status start_leaf(const far_medium *medium, const patch *piece, system_cluster *leaf)
{
    leaf->active = true;
    leaf->piece = piece;
    leaf->counts[TRACTIONS] = 3 * piece->own_count;
    leaf->counts[DISPLACEMENTS] = 3 * piece->vertex_count;
    leaf->weights = HSB_ALLOCATE(&leaf->memory, unknown_count(leaf), double);
    HSB_TRY(hsb_arena_status(&leaf->memory));
    hsb_estimate_diagonal(piece, leaf->weights);
    for (size_t i = 0; i < unknown_count(leaf); i++) {
        leaf->weights[i] = smooth_field_gain / sqrt(leaf->weights[i]);
    }
    return hsb_outline_patch(medium, piece, &leaf->shape);
}

/* Lists the leaves, and then the parents by rising reach, so that a cluster meets neighbours of its own size. */
static hssbem_status start_clusters(reduced_system *system, size_t leaf_count, uint32_t *order)
{
    const cluster_tree *const tree = &system->tree;
    patch *const patches = system->patches = HSB_ALLOCATE(&system->memory, leaf_count, patch);
    HSB_TRY(hsb_arena_status(&system->memory));
    size_t listed = 0;
    for (uint32_t c = 0; c < tree->cluster_count; c++) {
        if (cluster_is_leaf(&tree->clusters[c])) {
            patches[listed] = (patch){.first_vertex = tree->clusters[c].first,
                                      .vertex_count = tree->clusters[c].count,
                                      .near = system->problem->near};
            order[listed++] = c;
        }
    }
    HSB_TRY(hsb_fill_patches(&system->problem->boundary, leaf_count, patches, &system->memory));
    for (size_t i = 0; i < leaf_count; i++) {
        HSB_TRY(start_leaf(&system->accuracy.medium, &patches[i], &system->clusters[order[i]]));
    }
    for (uint32_t c = (uint32_t)tree->cluster_count; c-- > 0;) {
        const uint32_t *const children = tree->clusters[c].children;
        if (!cluster_is_leaf(&tree->clusters[c])) {
            outline *const shape = &system->clusters[c].shape;
            hsb_outline_join(&system->accuracy.medium, &system->clusters[children[0]].shape,
                             &system->clusters[children[1]].shape, shape);
            size_t place = listed++;
            for (; place > leaf_count && system->clusters[order[place - 1]].shape.reach > shape->reach; place--) {
                order[place] = order[place - 1];
            }
            order[place] = c;
        }
    }
    return HSSBEM_OK;
}

static hssbem_status reduce_all(reduced_system *system)
{
    const size_t count = system->tree.cluster_count;
    const size_t leaf_count = (count + 1) / 2;
    uint32_t *const order = HSB_ALLOCATE(&system->memory, count, uint32_t);
    double *const shares = HSB_ALLOCATE(&system->memory, count, double);
    HSB_TRY(hsb_arena_status(&system->memory));
    HSB_TRY(hsb_report(system->pool, 0));
    HSB_TRY(hsb_forecast(system->problem, &system->tree, &system->accuracy, shares, &(route_cost){0}));
    HSB_TRY(start_clusters(system, leaf_count, order));
    double done = 0;
    for (size_t i = 0, assembled = 0; i < count; i++) {
        if (i >= leaf_count) {
            HSB_TRY(hsb_merge_children(system, order[i]));
        } else if (i == assembled) {
            size_t more = 0;
            HSB_TRY(hsb_assemble_leaves(system, leaf_count - i, order + i, &more));
            assembled += more;
        }
        const thread_pool stage = hsb_pool_stage(system->pool, done, done + reducing_share * shares[order[i]]);
        HSB_TRY(hsb_reduce_cluster(system, order[i], &stage));
        done += reducing_share * shares[order[i]];
    }
    return HSSBEM_OK;
}

/* The compliance is unfolded only if the error is within the limit. */
static hssbem_status fill_result(reduced_system *system, double limit, double *error)
{
    const size_t vertex_count = system->problem->boundary.vertex_count;
    HSB_TRY(allocate_top(system->problem, system->owner, &system->tree));
    const size_t count = system->tree.cluster_count;
    const matrix works = system->problem->loads.works;
    *system->result =
        (loose_compliance){.compliance = {system->tree, true, HSB_ALLOCATE(system->owner, count, hss_node)},
                           .vertex_stiffness = HSB_ALLOCATE(system->owner, 9 * vertex_count, double),
                           .works = matrix_allocate(system->owner, works.rows, works.columns)};
    HSB_TRY(hsb_arena_status(system->owner));
    hsb_matrix_copy(works, system->result->works);
    system->clusters = HSB_ALLOCATE(&system->memory, count, system_cluster);
    system->couplings = HSB_ALLOCATE(&system->memory, count * count, void *);
    system->springs = HSB_ALLOCATE(&system->memory, 3 * vertex_count, double);
    HSB_TRY(hsb_arena_status(&system->memory));
    HSB_TRY(reduce_all(system));
    const thread_pool stages[2] = {hsb_pool_stage(system->pool, reducing_share, checked_share),
                                   hsb_pool_stage(system->pool, checked_share, 1)};
    HSB_TRY(hsb_measure_error(system, &stages[0], error));
    hsb_arena_free(&system->check_memory);
    return *error <= limit ? hsb_unfold_compliance(system, &stages[1]) : HSSBEM_OK;
}

static hssbem_status run_pass(const compliance_problem *problem, const route_accuracy *accuracy, double limit,
                              const thread_pool *pool, arena *owner, loose_compliance *result, double *error)
{
    reduced_system system = {.problem = problem, .pool = pool, .accuracy = *accuracy, .owner = owner, .result = result};
    const hssbem_status status = fill_result(&system, limit, error);
    hsb_arena_free(&system.check_memory);
    for (size_t c = 0; system.clusters != NULL && c < system.tree.cluster_count; c++) {
        hsb_arena_free(&system.clusters[c].memory);
    }
    hsb_arena_free(&system.memory);
    return status;
}

static void discard(arena *owner, const loose_compliance *result)
{
    for (size_t c = 0; c < result->compliance.tree.cluster_count; c++) {
        const hss_node *const node = &result->compliance.nodes[c];
        hsb_arena_drop(owner, node->bases[HSS_ROWS].data);
        hsb_arena_drop(owner, node->diagonal.data);
    }
}

static hssbem_status predict_in(const compliance_problem *problem, const route_accuracy *accuracy, arena *scratch,
                                route_cost *cost)
{
    cluster_tree top;
    HSB_TRY(allocate_top(problem, scratch, &top));
    double *const shares = HSB_ALLOCATE(scratch, top.cluster_count, double);
    HSB_TRY(hsb_arena_status(scratch));
    return hsb_forecast(problem, &top, accuracy, shares, cost);
}

static hssbem_status predict_pass(const compliance_problem *problem, const route_accuracy *accuracy, route_cost *cost)
{
    arena scratch = {0};
    const hssbem_status status = predict_in(problem, accuracy, &scratch, cost);
    hsb_arena_free(&scratch);
    return status;
}

static hssbem_status check_memory(const compliance_problem *problem, route_cost cost)
{
    if (problem->memory_limit > 0 && cost.peak_bytes > problem->memory_limit) {
        return HSB_FAIL(HSSBEM_ERROR_MEMORY,
                        "a solid proves far softer than its shape suggests, as with a thin neck or few anchors. "
                        "Building it to the tolerance takes about %.3g GB of memory, and there is %.3g GB. Make the "
                        "mesh coarser with hssbem_mesh_prepare or `hssbem prepare`",
                        cost.peak_bytes / 1e9, problem->memory_limit / 1e9);
    }
    return HSSBEM_OK;
}

/* A pass that misses the tolerance is repeated more finely. If that stops helping, the solid is so slender that it
 * amplifies the differences between rules of quadrature, and only the dense route meets the tolerance. */
static hssbem_status run(const compliance_problem *problem, const thread_pool *pool, arena *owner,
                         loose_compliance *result)
{
    route_accuracy accuracy = hsb_route_accuracy(problem, 1);
    thread_pool left = *pool;
    route_cost cost;
    double share = 1;
    for (int pass = 1; pass <= MAX_PASSES; pass++) {
        /* After the first pass, what is left is mostly the quadrature's error, which all loads share. */
        const double limit = problem->tolerance / (pass == 1 ? sampling_margin : 1);
        const thread_pool stage = hsb_pool_stage(&left, 0, pass_share);
        double error = HUGE_VAL;
        const hssbem_status status = run_pass(problem, &accuracy, limit, &stage, owner, result, &error);
        if (error <= limit || (status != HSSBEM_OK && status != HSSBEM_ERROR_BAD_MESH)) {
            return status;
        }
        discard(owner, result);
        left = hsb_pool_stage(&left, pass_share, 1);
        if (pass < MAX_PASSES) {
            share /= fmin(overshoot * error / limit, max_tightening);
            accuracy = hsb_route_accuracy(problem, share);
            HSB_TRY(predict_pass(problem, &accuracy, &cost));
            HSB_TRY(check_memory(problem, cost));
        }
    }
    HSB_TRY(hsb_dense_route.predict(problem, &cost));
    HSB_TRY(check_memory(problem, cost));
    return hsb_dense_route.run(problem, &left, owner, result);
}

static hssbem_status predict(const compliance_problem *problem, route_cost *cost)
{
    const route_accuracy accuracy = hsb_route_accuracy(problem, 1);
    return predict_pass(problem, &accuracy, cost);
}

const compliance_route hsb_hierarchical_route = {predict, run};
