/* A model of the reduction. A cluster keeps unknowns in proportion to the edges that leave it, and is coupled to the
 * clusters of its own size within its reach. The constants were fitted to counts of flops and bytes. */
#include "precompute/hierarchical/forecast.h"

#include "base/box.h"
#include "base/status.h"
#include "bem/galerkin_product.h"
#include "precompute/hierarchical/system.h"

/* A cluster keeps this rank for each edge that leaves it, and for each digit of the threshold. */
static const double rank_per_edge[2] = {1.25, 0.95};
static const double min_rank = 10;

/* How much of its sphere a cluster fills, towards another. */
static const double sphere_filling = 0.8;
static const double panels_per_unknown = 0.28;

enum {
    FLOPS_PER_MOVE = 20, /* the time to clear, copy and sketch an entry of a block */
    MAX_HEIGHT = 64      /* the tree halves its clusters */
};

typedef struct cluster_guess {
    vec3 centre;
    double radius;
    double cut;       /* edges with one end in it */
    double before[2]; /* its unknowns of each kind */
    double after[2];
    size_t height;
} cluster_guess;

typedef struct forecast {
    const compliance_problem *problem;
    const cluster_tree *tree;
    const route_accuracy *accuracy;
    cluster_guess *guesses;
} forecast;

static double both(const double counts[2])
{
    return counts[TRACTIONS] + counts[DISPLACEMENTS];
}

static void count_cuts(const forecast *model, uint32_t *leaf_of_vertex)
{
    const cluster *const clusters = model->tree->clusters;
    for (uint32_t c = 0; c < model->tree->cluster_count; c++) {
        for (size_t i = 0; cluster_is_leaf(&clusters[c]) && i < clusters[c].count; i++) {
            leaf_of_vertex[clusters[c].first + i] = c;
        }
    }
    for (size_t k = 0; k < 3 * model->problem->boundary.triangle_count; k++) {
        const uint32_t *const corners = model->problem->boundary.triangles[k / 3].corners;
        const uint32_t end = corners[(k + 1) % 3];
        for (uint32_t c = leaf_of_vertex[corners[k % 3]]; end - clusters[c].first >= clusters[c].count;
             c = clusters[c].parent) {
            model->guesses[c].cut++;
        }
    }
}

static void guess_cluster(const forecast *model, size_t index)
{
    const cluster *const node = &model->tree->clusters[index];
    cluster_guess *const guess = &model->guesses[index];
    const vec3 *const points = model->problem->boundary.vertices + node->first;
    guess->centre = box_centre(box_of_points(node->count, points));
    for (size_t i = 0; i < node->count; i++) {
        guess->radius = fmax(guess->radius, vec3_distance(points[i], guess->centre));
    }
    if (!cluster_is_leaf(node)) {
        guess->height =
            1 + size_max(model->guesses[node->children[0]].height, model->guesses[node->children[1]].height);
    }
    for (size_t kind = 0; kind < 2; kind++) {
        guess->before[kind] = cluster_is_leaf(node) ? (kind == TRACTIONS ? 6.0 : 3.0) * node->count
                                                    : model->guesses[node->children[0]].after[kind] +
                                                          model->guesses[node->children[1]].after[kind];
        const double digits = -log10(hsb_loosening(kind, node->count) * model->accuracy->thresholds[kind]);
        const double rank = digits * (rank_per_edge[kind] * guess->cut + min_rank);
        /* The rank levels off as it nears the count of unknowns. */
        guess->after[kind] = rank * guess->before[kind] / pow(pow(rank, 4) + pow(guess->before[kind], 4), 0.25);
    }
}

typedef struct neighbourhood {
    double kept;  /* unknowns of the clusters near one, once they are reduced */
    double whole; /* and before */
    bool has_far;
} neighbourhood;

static void find_neighbours(const forecast *model, size_t index, size_t other, neighbourhood *found)
{
    const cluster_guess *const own = &model->guesses[index];
    const cluster_guess *const guess = &model->guesses[other];
    const cluster *const node = &model->tree->clusters[other];
    const bool is_peer =
        cluster_is_leaf(node) || (guess->radius <= own->radius && !cluster_is_leaf(&model->tree->clusters[index]));
    const double filled = is_peer ? sphere_filling : 1;
    const double gap = vec3_distance(own->centre, guess->centre) - filled * (own->radius + guess->radius);
    if (other == index) {
        return;
    }
    if (gap > model->accuracy->medium.reach_in_radii * (is_peer ? fmax(own->radius, guess->radius) : own->radius)) {
        found->has_far = true;
    } else if (is_peer) {
        found->kept += both(guess->after);
        found->whole += both(guess->before);
    } else {
        find_neighbours(model, index, node->children[0], found);
        find_neighbours(model, index, node->children[1], found);
    }
}

/* peak_bytes is what the cluster holds in couplings and skeleton, once it is reduced. */
static route_cost cluster_cost(const forecast *model, size_t index)
{
    const cluster_guess *const guess = &model->guesses[index];
    const bool is_leaf = cluster_is_leaf(&model->tree->clusters[index]);
    neighbourhood near = {0};
    find_neighbours(model, index, 0, &near);
    const double n = both(guess->before);
    const double r = both(guess->after);
    const double columns = is_leaf ? (near.kept + near.whole) / 2 : near.kept;
    const double forces = near.has_far ? FORCES_PER_POINT * (double)model->accuracy->medium.point_count : 0;
    const double u = guess->before[DISPLACEMENTS];
    const double narrowing = (double)model->accuracy->couplings / IN_DOUBLE; /* of both time and memory */
    const double own_flops = (index > 0 ? 1.9 + 1.5 * narrowing : 0.6) * n * n * n + 5 * u * u * u;
    const double coupling_flops = r * columns * (1.6 * narrowing * n + (is_leaf ? 0 : 0.3 * forces));
    const double skeleton_flops = forces * (3 * forces * forces + 3 * n * r);
    const double loads = (double)model->problem->loads.works.columns;
    const double load_flops = loads * (n * (n + 2 * r + loads) + 2 * u * u);
    const double pairs = is_leaf ? panels_per_unknown * panels_per_unknown * n * (n + near.whole / 2) : 0;
    return (route_cost){
        .blas_flops = own_flops + coupling_flops + skeleton_flops + load_flops,
        .other_flops = GALERKIN_FLOPS_PER_PAIR * pairs + FLOPS_PER_MOVE * n * (columns + 4 * n),
        .peak_bytes = sizeof(double) * 0.45 * r * (narrowing * near.kept + forces) + sizeof(double) * r * loads,
        .result_bytes = sizeof(double) * u * (guess->after[DISPLACEMENTS] + (is_leaf ? u : u / 4) + loads)};
}

static route_cost add_up(const forecast *model, double *shares)
{
    const size_t count = model->tree->cluster_count;
    route_cost sum = {0};
    double level_bytes[MAX_HEIGHT] = {0};
    double largest = 0;
    for (size_t c = 0; c < count; c++) {
        const route_cost one = cluster_cost(model, c);
        shares[c] = one.blas_flops + one.other_flops;
        sum.blas_flops += one.blas_flops;
        sum.other_flops += one.other_flops;
        sum.result_bytes += one.result_bytes;
        level_bytes[model->guesses[c].height] += one.peak_bytes;
        sum.peak_bytes = fmax(sum.peak_bytes, level_bytes[model->guesses[c].height]);
        largest = fmax(largest, both(model->guesses[c].before));
    }
    double leaf_entries = 0;
    double check_bytes = 0;
    for (size_t c = 0; c < count; c++) {
        shares[c] /= sum.blas_flops + sum.other_flops;
        const cluster_guess *const guess = &model->guesses[c];
        check_bytes += sizeof(float) * guess->before[TRACTIONS] * (both(guess->before) + guess->after[TRACTIONS]);
        leaf_entries += cluster_is_leaf(&model->tree->clusters[c]) ? both(model->guesses[c].before) : 0;
    }
    const double triangles = (double)model->problem->boundary.triangle_count;
    sum.other_flops += PRODUCT_FLOPS_PER_PAIR * triangles * triangles / 2;
    const double batch_bytes = sizeof(double) * fmin(BATCH_ENTRIES, leaf_entries * leaf_entries);
    /* The inner loads pass through the leaves of a batch, and end as answers. */
    sum.peak_bytes +=
        2 * sizeof(double) * 3 * (double)(model->problem->boundary.vertex_count * model->problem->loads.works.columns);
    sum.peak_bytes += fmax(batch_bytes, sum.result_bytes + check_bytes + sizeof(double) * largest * largest) +
                      (double)count * (double)(count * sizeof(double *) + sizeof(system_cluster));
    return sum;
}

hssbem_status hsb_forecast(const compliance_problem *problem, const cluster_tree *tree, const route_accuracy *accuracy,
                           double *shares, route_cost *cost)
{
    arena scratch = {0};
    const forecast model = {problem, tree, accuracy, HSB_ALLOCATE(&scratch, tree->cluster_count, cluster_guess)};
    uint32_t *const leaf_of_vertex = HSB_ALLOCATE(&scratch, problem->boundary.vertex_count, uint32_t);
    const hssbem_status status = hsb_arena_status(&scratch);
    if (status == HSSBEM_OK) {
        count_cuts(&model, leaf_of_vertex);
        for (size_t c = tree->cluster_count; c-- > 0;) {
            guess_cluster(&model, c);
        }
        *cost = add_up(&model, shares);
    }
    hsb_arena_free(&scratch);
    return status;
}
