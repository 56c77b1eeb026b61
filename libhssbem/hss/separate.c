/* Splitting the couplings of an HSS form. They are walked twice, so that none is stored in the old, wide bases: once
 * to learn what the new bases must span, and once to project onto them. */
#include "hss/separate.h"

#include "base/lapack.h"
#include "base/status.h"
#include "hss/admissible.h"
#include "hss/basis.h"

/* A cluster has a far field for each space, in its old basis. */
typedef struct far_field {
    matrix grams[2];       /* of its far blocks and those above it, in the lower triangle */
    matrix projections[2]; /* onto the new basis */
} far_field;

typedef struct separation {
    const hss_matrix *old;
    cluster_geometry geometry;
    double threshold;
    far_field *fields;
    arena *owner;
    separated_hss *result; /* it has couplings only in the second walk; the first counts them */
    arena scratch;
} separation;

/* A symmetric form keeps all on its row space. */
static size_t kept_space(const separation *job, size_t space)
{
    return job->old->symmetric ? HSS_ROWS : space;
}

/* left entries right' */
static hssbem_status transform(separation *job, matrix left, matrix entries, matrix right, matrix *result)
{
    const matrix half = matrix_allocate(&job->scratch, left.rows, entries.columns);
    *result = matrix_allocate(job->owner, left.rows, right.rows);
    HSB_TRY(hsb_arena_status(&job->scratch));
    HSB_TRY(hsb_arena_status(job->owner));
    hsb_multiply(1, left, AS_IS, entries, AS_IS, 0, half);
    hsb_multiply(1, half, AS_IS, right, TRANSPOSED, 0, *result);
    hsb_arena_drop(&job->scratch, half.data);
    return HSSBEM_OK;
}

/* Takes a coupling whose entries are in the old bases. */
static hssbem_status add_coupling(separation *job, hss_coupling coupling)
{
    const size_t place = job->result->coupling_count++;
    matrix factors[2];
    for (size_t space = 0; space < 2; space++) {
        const far_field *const field = &job->fields[coupling.clusters[space]];
        factors[space] = coupling.is_near ? job->old->nodes[coupling.clusters[space]].bases[space]
                                          : field->projections[kept_space(job, space)];
        if (job->result->couplings == NULL && !coupling.is_near) {
            hsb_gram(1, coupling.entries, space == HSS_ROWS ? AS_IS : TRANSPOSED, 1,
                     field->grams[kept_space(job, space)]);
        }
    }
    if (job->result->couplings == NULL) {
        return HSSBEM_OK;
    }
    job->result->couplings[place] = coupling;
    return transform(job, factors[HSS_ROWS], coupling.entries, factors[HSS_COLUMNS],
                     &job->result->couplings[place].entries);
}

static hssbem_status split(separation *job, hss_coupling coupling)
{
    const cluster *const clusters = job->old->tree.clusters;
    if (hsb_clusters_lie_apart(&job->geometry, coupling.clusters[0], coupling.clusters[1])) {
        return add_coupling(job, coupling);
    }
    if (cluster_is_leaf(&clusters[coupling.clusters[0]]) && cluster_is_leaf(&clusters[coupling.clusters[1]])) {
        return add_coupling(job, (hss_coupling){{coupling.clusters[0], coupling.clusters[1]}, true, coupling.entries});
    }
    const size_t space = hsb_cluster_to_split(&job->geometry, coupling.clusters[0], coupling.clusters[1]);
    for (size_t k = 0; k < 2; k++) {
        const matrix transfer = hss_transfer(job->old, coupling.clusters[space], k, space);
        hss_coupling half = coupling;
        half.clusters[space] = clusters[coupling.clusters[space]].children[k];
        half.entries = matrix_allocate(&job->scratch, space == HSS_ROWS ? transfer.rows : coupling.entries.rows,
                                       space == HSS_ROWS ? coupling.entries.columns : transfer.rows);
        HSB_TRY(hsb_arena_status(&job->scratch));
        if (space == HSS_ROWS) {
            hsb_multiply(1, transfer, AS_IS, coupling.entries, AS_IS, 0, half.entries);
        } else {
            hsb_multiply(1, coupling.entries, AS_IS, transfer, TRANSPOSED, 0, half.entries);
        }
        HSB_TRY(split(job, half));
        hsb_arena_drop(&job->scratch, half.entries.data);
    }
    return HSSBEM_OK;
}

static hssbem_status walk(separation *job, const thread_pool *pool)
{
    const cluster_tree *const tree = &job->old->tree;
    job->result->coupling_count = 0;
    for (uint32_t c = 0; c < tree->cluster_count; c++) {
        const uint32_t *const children = tree->clusters[c].children;
        const hss_node *const node = &job->old->nodes[c];
        if (cluster_is_leaf(&tree->clusters[c])) {
            if (job->result->couplings != NULL) {
                job->result->couplings[job->result->coupling_count] = (hss_coupling){{c, c}, true, node->diagonal};
            }
            job->result->coupling_count++;
            continue;
        }
        HSB_TRY(hsb_report(pool, (double)c / (double)tree->cluster_count));
        for (size_t k = 0; k < hss_space_count(job->old); k++) {
            HSB_TRY(split(job, (hss_coupling){{children[k], children[1 - k]}, false, node->couplings[k]}));
        }
    }
    return HSSBEM_OK;
}

/* sum += outer inner outer' */
static hssbem_status add_congruent(separation *job, matrix outer, matrix inner, matrix sum)
{
    const matrix half = matrix_allocate(&job->scratch, outer.rows, outer.columns);
    HSB_TRY(hsb_arena_status(&job->scratch));
    hsb_add_congruent(outer, inner, half, sum);
    hsb_arena_drop(&job->scratch, half.data);
    return HSSBEM_OK;
}

static hssbem_status choose_basis(separation *job, size_t c, size_t space);

/* The cluster's old basis, in the new bases of its children, which this chooses first. */
static hssbem_status express_in_children(separation *job, size_t c, size_t space, matrix *basis)
{
    const uint32_t *const children = job->old->tree.clusters[c].children;
    matrix below[2];
    for (size_t k = 0; k < 2; k++) {
        HSB_TRY(add_congruent(job, hss_transfer(job->old, c, k, space), job->fields[c].grams[space],
                              job->fields[children[k]].grams[space]));
        HSB_TRY(choose_basis(job, children[k], space));
        below[k] = job->fields[children[k]].projections[space];
    }
    *basis = matrix_allocate(&job->scratch, below[0].rows + below[1].rows, hss_rank(job->old, c, space));
    HSB_TRY(hsb_arena_status(&job->scratch));
    for (size_t k = 0; k < 2; k++) {
        hsb_multiply(1, below[k], AS_IS, hss_transfer(job->old, c, k, space), AS_IS, 0,
                     matrix_rows(*basis, k * below[0].rows, below[k].rows));
    }
    return HSSBEM_OK;
}

static hssbem_status choose_basis(separation *job, size_t c, size_t space)
{
    far_field *const field = &job->fields[c];
    hss_node *const made = &job->result->bases.nodes[c];
    matrix basis = job->old->nodes[c].bases[space];
    if (!cluster_is_leaf(&job->old->tree.clusters[c])) {
        HSB_TRY(express_in_children(job, c, space, &basis));
    }
    const matrix gram = matrix_allocate(&job->scratch, basis.rows, basis.rows);
    HSB_TRY(hsb_arena_status(&job->scratch));
    HSB_TRY(add_congruent(job, basis, field->grams[space], gram));
    hsb_arena_drop(&job->scratch, field->grams[space].data);
    HSB_TRY(hsb_choose_basis(gram, job->threshold, space, job->owner, made));
    hsb_mirror_basis(job->old, made);
    field->projections[space] = matrix_allocate(&job->scratch, made->bases[space].columns, basis.columns);
    HSB_TRY(hsb_arena_status(&job->scratch));
    hsb_multiply(1, made->bases[space], TRANSPOSED, basis, AS_IS, 0, field->projections[space]);
    return HSSBEM_OK;
}

static hssbem_status separate(separation *job, const vec3 *points, const thread_pool *pool)
{
    const hss_matrix *const old = job->old;
    const size_t count = old->tree.cluster_count;
    *job->result = (separated_hss){.bases = {old->tree, old->symmetric, HSB_ALLOCATE(job->owner, count, hss_node)}};
    HSB_TRY(hsb_arena_status(job->owner));
    job->fields = HSB_ALLOCATE(&job->scratch, count, far_field);
    HSB_TRY(hsb_cluster_geometry(&old->tree, points, &job->scratch, &job->geometry));
    for (size_t c = 0; c < count; c++) {
        for (size_t space = 0; space < hss_space_count(old); space++) {
            job->fields[c].grams[space] =
                matrix_allocate(&job->scratch, hss_rank(old, c, space), hss_rank(old, c, space));
        }
    }
    HSB_TRY(hsb_arena_status(&job->scratch));

    const thread_pool stages[2] = {hsb_pool_stage(pool, 0, 0.5), hsb_pool_stage(pool, 0.6, 1)};
    HSB_TRY(walk(job, &stages[0]));
    for (size_t space = 0; space < hss_space_count(old); space++) {
        HSB_TRY(choose_basis(job, 0, space));
    }
    job->result->couplings = HSB_ALLOCATE(job->owner, job->result->coupling_count, hss_coupling);
    HSB_TRY(hsb_arena_status(job->owner));
    return walk(job, &stages[1]);
}

hssbem_status hsb_hss_separate(const hss_matrix *a, const vec3 *points, double threshold, const thread_pool *pool,
                               arena *owner, separated_hss *separated)
{
    separation job = {.old = a, .threshold = threshold, .owner = owner, .result = separated};
    const hssbem_status status = separate(&job, points, pool);
    hsb_arena_free(&job.scratch);
    return status;
}
