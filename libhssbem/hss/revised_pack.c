/* Compressing a revised matrix in one pass from the leaves up. The far field of a cluster is a sum of terms, and the
 * sum of their Gram matrices bounds its own. What that keeps needlessly is dropped by the next revision, which starts
 * from the couplings as they are. */
#include <string.h>

#include "base/lapack.h"
#include "base/status.h"
#include "hss/basis.h"
#include "hss/revised_blocks.h"
#include "hss/separate.h"

/* Eigenvalues of the term of low rank are dropped below this share of the threshold. */
static const double negligible_share = 0.05;

/* The factors of the terms on a cluster's rows, in a basis for them. With U M U' = Z diag(1 / values) Z': */
enum { OLD_BASIS, LOW_RANK, COLUMNS, OWN_BORDER, FACTOR_COUNT };
typedef struct cluster_factors {
    matrix of[FACTOR_COUNT]; /* They lie side by side in `all`. */
    matrix all;
    size_t first_border; /* This is the first row of I' within the cluster. */
} cluster_factors;

typedef struct old_cluster {
    matrix basis;
    matrix transfer;
    matrix gram; /* This is that of its far field. */
} old_cluster;

typedef struct packing {
    const revised_hss *a;
    double threshold;
    revised_blocks blocks;
    old_cluster *old;
    matrix *old_entries;
    matrix low_rank;
    double *inverse_values;
    matrix *selections;        /* Each leaf's rows of T, on the rows of its old leaf. */
    cluster_factors *on_rows;  /* Only leaves have these. */
    cluster_factors *on_basis; /* These are in the new basis. */
    uint32_t *first_far;       /* Each cluster has a linked list of the sides of its far blocks. */
    uint32_t *next_far;
    bool *is_far; /* These are the points of the far field of the cluster at hand. */
    separated_hss result;
    arena scratch;
} packing;

static size_t old_rank(const packing *work, uint32_t c)
{
    return c != HSB_NONE ? work->a->old->shapes[c].ranks[HSS_ROWS] : 0;
}

static const cluster *cluster_at(const packing *work, size_t c)
{
    return &work->result.bases.tree.clusters[c];
}

static matrix unpack(packing *work, const block *packed, size_t rows, size_t columns)
{
    const matrix entries = matrix_allocate(&work->scratch, size_min(rows, PANEL_ROWS * (size_t)packed->panels),
                                           size_min(columns, packed->columns));
    if (entries.data != NULL) {
        hsb_block_read(packed, entries);
    }
    return entries;
}

static hssbem_status read_old(packing *work)
{
    const packed_hss *const old = work->a->old;
    work->old = HSB_ALLOCATE(&work->scratch, old->tree.cluster_count, old_cluster);
    work->old_entries = HSB_ALLOCATE(&work->scratch, old->coupling_count, matrix);
    HSB_TRY(hsb_arena_status(&work->scratch));
    for (uint32_t c = 0; c < old->tree.cluster_count; c++) {
        const size_t rank = old_rank(work, c);
        work->old[c] = (old_cluster){
            unpack(work, &old->clusters[c].bases[HSS_ROWS], ROWS_PER_POINT * (size_t)old->tree.clusters[c].count, rank),
            unpack(work, &old->clusters[c].transfers[HSS_ROWS], rank, SIZE_MAX),
            matrix_allocate(&work->scratch, rank, rank)};
    }
    for (size_t k = 0; k < old->coupling_count; k++) {
        const coupling_shape *const shape = &old->couplings[k];
        const old_cluster *const ends[2] = {&work->old[shape->clusters[0]], &work->old[shape->clusters[1]]};
        const matrix entries = work->old_entries[k] =
            shape->is_near ? unpack(work, &old->coupling_blocks[k], ends[0]->basis.rows, ends[1]->basis.rows)
                           : unpack(work, &old->coupling_blocks[k], ends[0]->gram.rows, ends[1]->gram.rows);
        HSB_TRY(hsb_arena_status(&work->scratch));
        if (!shape->is_near) {
            hsb_gram(1, entries, AS_IS, 1, matrix_block(ends[0]->gram, 0, 0, entries.rows, entries.rows));
            hsb_gram(1, entries, TRANSPOSED, 1, matrix_block(ends[1]->gram, 0, 0, entries.columns, entries.columns));
        }
    }
    for (size_t c = 1; c < old->tree.cluster_count; c++) {
        const old_cluster *const own = &work->old[c];
        const matrix half = matrix_allocate(&work->scratch, own->transfer.rows, own->transfer.columns);
        HSB_TRY(hsb_arena_status(&work->scratch));
        hsb_add_congruent(own->transfer, work->old[old->tree.clusters[c].parent].gram, half, own->gram);
    }
    return HSSBEM_OK;
}

static matrix product(arena *owner, matrix a, orientation of_a, matrix b, orientation of_b)
{
    const matrix made = matrix_allocate(owner, of_a == AS_IS ? a.rows : a.columns, of_b == AS_IS ? b.columns : b.rows);
    if (owner->refused_bytes == 0) {
        hsb_multiply(1, a, of_a, b, of_b, 0, made);
    }
    return made;
}

/* Large terms of opposite signs cancel here, in double precision. */
static hssbem_status diagonalize(packing *work)
{
    const matrix u = work->a->factor;
    arena *const scratch = &work->scratch;
    const matrix basis = matrix_allocate(scratch, u.rows, size_min(u.rows, u.columns));
    double *const values = work->inverse_values = HSB_ALLOCATE(scratch, basis.columns, double);
    HSB_TRY(hsb_arena_status(scratch));
    hsb_matrix_copy(matrix_columns(u, 0, basis.columns), basis);
    HSB_TRY(hsb_orthonormalize(basis));
    const matrix r = product(scratch, basis, TRANSPOSED, u, AS_IS);
    matrix vectors = product(scratch, product(scratch, r, AS_IS, work->a->middle, AS_IS), AS_IS, r, TRANSPOSED);
    HSB_TRY(hsb_arena_status(scratch));
    HSB_TRY(hsb_eigen(vectors, values));
    vectors.columns = 0;
    for (size_t k = 0; k < basis.columns; k++) {
        if (fabs(values[k]) > negligible_share * work->threshold) {
            for (size_t i = 0; i < vectors.rows; i++) {
                *matrix_at(vectors, i, vectors.columns) = values[k] * *matrix_at(vectors, i, k);
            }
            values[vectors.columns++] = 1 / values[k];
        }
    }
    work->low_rank = product(scratch, basis, AS_IS, vectors, AS_IS);
    return hsb_arena_status(scratch);
}

static size_t border_rows_before(const revised_hss *a, size_t point)
{
    size_t count = 0;
    while (count < a->border_count && a->border[count] < point) {
        count++;
    }
    return ROWS_PER_POINT * count;
}

static cluster_factors allocate_factors(const packing *work, size_t c, size_t rows, arena *owner)
{
    const cluster *const node = cluster_at(work, c);
    cluster_factors made = {.first_border = border_rows_before(work->a, node->first)};
    const size_t widths[FACTOR_COUNT] = {old_rank(work, work->blocks.origins[c]), work->low_rank.columns,
                                         work->a->columns.columns,
                                         border_rows_before(work->a, node->first + node->count) - made.first_border};
    made.all = matrix_allocate(owner, rows, widths[0] + widths[1] + widths[2] + widths[3]);
    for (size_t f = 0, first = 0; made.all.data != NULL && f < FACTOR_COUNT; first += widths[f++]) {
        made.of[f] = matrix_columns(made.all, first, widths[f]);
    }
    return made;
}

static hssbem_status start_leaf(packing *work, size_t c)
{
    const revised_hss *const a = work->a;
    const cluster *const node = cluster_at(work, c);
    const uint32_t origin = work->blocks.origins[c];
    const size_t rows = ROWS_PER_POINT * (size_t)node->count;
    const matrix old_basis = origin != HSB_NONE ? work->old[origin].basis : (matrix){0};
    const matrix selection = work->selections[c] = matrix_allocate(&work->scratch, rows, old_basis.rows);
    const cluster_factors made = work->on_rows[c] = allocate_factors(work, c, rows, &work->scratch);
    HSB_TRY(hsb_arena_status(&work->scratch));
    for (size_t row = 0, own = 0; row < rows; row++) {
        const size_t point = node->first + row / ROWS_PER_POINT;
        if (a->old_points[point] == HSB_NONE) {
            *matrix_at(made.of[OWN_BORDER], row, own++) = 1;
            continue;
        }
        const size_t first = ROWS_PER_POINT * (size_t)(a->old_points[point] - a->old->tree.clusters[origin].first);
        for (size_t k = 0; k < ROWS_PER_POINT; k++) {
            *matrix_at(selection, row, first + k) = vec3_component(a->transforms[point].columns[k], row % 3);
        }
    }
    hsb_multiply(1, selection, AS_IS, old_basis, AS_IS, 0, made.of[OLD_BASIS]);
    hsb_matrix_copy(cluster_rows(node, work->low_rank), made.of[LOW_RANK]);
    hsb_matrix_copy(cluster_rows(node, a->columns), made.of[COLUMNS]);
    return HSSBEM_OK;
}

/* Takes rows of the basis of an old cluster to those of an ancestor's. */
static matrix lift(const packing *work, matrix rows, uint32_t from, uint32_t ancestor, arena *owner)
{
    for (; from != HSB_NONE && from != ancestor; from = work->a->old->tree.clusters[from].parent) {
        rows = product(owner, rows, AS_IS, work->old[from].transfer, AS_IS);
    }
    return rows;
}

/* Sets a block, in the coordinates of these factors of its two clusters. */
static hssbem_status evaluate(const packing *work, const revised_block *between, const cluster_factors *factors,
                              arena *scratch, matrix entries)
{
    const cluster_factors *const ends[2] = {&factors[between->clusters[0]], &factors[between->clusters[1]]};
    const matrix weighted = matrix_allocate(scratch, entries.rows, work->low_rank.columns);
    HSB_TRY(hsb_arena_status(scratch));
    hsb_matrix_copy(ends[0]->of[LOW_RANK], weighted);
    hsb_matrix_scale(NULL, weighted, work->inverse_values);
    hsb_multiply(1, weighted, AS_IS, ends[1]->of[LOW_RANK], TRANSPOSED, 0, entries);
    for (size_t side = 0; side < 2; side++) {
        matrix terms[2];
        terms[side] = ends[side]->of[OWN_BORDER];
        terms[1 - side] = matrix_columns(ends[1 - side]->of[COLUMNS], ends[side]->first_border, terms[side].columns);
        hsb_multiply(1, terms[0], AS_IS, terms[1], TRANSPOSED, 1, entries);
    }
    const old_coupling *const old = &between->old;
    if (old->index == HSB_NONE) {
        return HSSBEM_OK;
    }
    matrix bases[2];
    for (size_t side = 0; side < 2; side++) {
        const uint32_t c = between->clusters[side];
        bases[side] =
            work->a->old->couplings[old->index].is_near
                ? work->selections[c]
                : lift(work, ends[side]->of[OLD_BASIS], work->blocks.origins[c], old->clusters[side], scratch);
    }
    const matrix stored = work->old_entries[old->index];
    bases[old->is_transposed].columns = stored.rows;
    bases[!old->is_transposed].columns = stored.columns;
    const matrix half = product(scratch, bases[0], AS_IS, stored, old->is_transposed ? TRANSPOSED : AS_IS);
    HSB_TRY(hsb_arena_status(scratch));
    hsb_multiply(1, half, AS_IS, bases[1], TRANSPOSED, 1, entries);
    return HSSBEM_OK;
}

/* A block is written out if it is near, or was. */
static bool is_dense(const packing *work, const revised_block *between)
{
    return between->is_near || (between->old.index != HSB_NONE && work->a->old->couplings[between->old.index].is_near);
}

static hssbem_status find_entries(packing *work, size_t k, const cluster_factors *factors)
{
    const revised_block *const between = &work->blocks.at[k];
    const matrix entries =
        matrix_allocate(&work->scratch, factors[between->clusters[0]].all.rows, factors[between->clusters[1]].all.rows);
    HSB_TRY(hsb_arena_status(&work->scratch));
    work->result.couplings[k] = (hss_coupling){{between->clusters[0], between->clusters[1]}, between->is_near, entries};
    arena scratch = {0};
    const hssbem_status status = evaluate(work, between, factors, &scratch, entries);
    hsb_arena_free(&scratch);
    return status;
}

static void mark_far(const packing *work, size_t c, bool is_far)
{
    for (uint32_t end = work->first_far[c]; end != HSB_NONE; end = work->next_far[end]) {
        const cluster *const other = cluster_at(work, work->blocks.at[end / 2].clusters[1 - end % 2]);
        memset(work->is_far + other->first, is_far, other->count);
    }
}

/* Adds the terms of the border: its far columns, and the far rows of the cluster's own share of it. */
static hssbem_status add_border(const packing *work, const cluster_factors *factors, arena *scratch, matrix gram)
{
    const revised_hss *const a = work->a;
    const matrix own = matrix_columns(a->columns, factors->first_border, factors->of[OWN_BORDER].columns);
    matrix columns = matrix_allocate(scratch, gram.rows, a->columns.columns);
    matrix rows = matrix_allocate(scratch, own.rows, own.columns);
    const matrix inner = matrix_allocate(scratch, own.columns, own.columns);
    const matrix half = matrix_allocate(scratch, gram.rows, own.columns);
    HSB_TRY(hsb_arena_status(scratch));
    columns.columns = rows.rows = 0;
    for (size_t j = 0; j < a->columns.columns; j++) {
        if (work->is_far[a->border[j / ROWS_PER_POINT]]) {
            hsb_matrix_copy(matrix_columns(factors->of[COLUMNS], j, 1), matrix_columns(columns, columns.columns++, 1));
        }
    }
    for (size_t j = 0; j < own.columns; j++) {
        rows.rows = 0;
        for (size_t i = 0; i < own.rows; i++) {
            *matrix_at(rows, rows.rows, j) = *matrix_at(own, i, j);
            rows.rows += work->is_far[i / ROWS_PER_POINT];
        }
    }
    hsb_gram(1, columns, AS_IS, 1, gram);
    hsb_gram(1, rows, TRANSPOSED, 0, inner);
    hsb_add_congruent(factors->of[OWN_BORDER], inner, half, gram);
    return HSSBEM_OK;
}

static hssbem_status find_gram(const packing *work, size_t c, const cluster_factors *factors, arena *scratch,
                               matrix *gram)
{
    *gram = matrix_allocate(scratch, factors->all.rows, factors->all.rows);
    const matrix half = matrix_allocate(scratch, gram->rows, factors->of[OLD_BASIS].columns);
    HSB_TRY(hsb_arena_status(scratch));
    if (half.columns > 0) {
        hsb_add_congruent(factors->of[OLD_BASIS], work->old[work->blocks.origins[c]].gram, half, *gram);
    }
    hsb_gram(1, factors->of[LOW_RANK], AS_IS, 1, *gram);
    for (uint32_t end = work->first_far[c]; end != HSB_NONE; end = work->next_far[end]) {
        if (is_dense(work, &work->blocks.at[end / 2])) {
            hsb_gram(1, work->result.couplings[end / 2].entries, end % 2 == 0 ? AS_IS : TRANSPOSED, 1, *gram);
        }
    }
    return add_border(work, factors, scratch, *gram);
}

/* Puts the children's factors one above the other. */
static hssbem_status stack(const packing *work, size_t c, arena *scratch, cluster_factors *stacked)
{
    const uint32_t *const children = cluster_at(work, c)->children;
    const size_t upper = work->on_basis[children[0]].all.rows;
    *stacked = allocate_factors(work, c, upper + work->on_basis[children[1]].all.rows, scratch);
    for (size_t k = 0; k < 2; k++) {
        cluster_factors child = work->on_basis[children[k]];
        child.of[OLD_BASIS] =
            lift(work, child.of[OLD_BASIS], work->blocks.origins[children[k]], work->blocks.origins[c], scratch);
        HSB_TRY(hsb_arena_status(scratch));
        for (size_t f = 0; f < FACTOR_COUNT; f++) {
            const size_t first = f == OWN_BORDER ? child.first_border - stacked->first_border : 0;
            hsb_matrix_copy(child.of[f],
                            matrix_block(stacked->of[f], k * upper, first, child.all.rows, child.of[f].columns));
        }
    }
    return HSSBEM_OK;
}

static hssbem_status choose_basis(packing *work, size_t c, bool has_far_field, arena *scratch)
{
    hss_node *const made = &work->result.bases.nodes[c];
    cluster_factors factors = work->on_rows[c];
    if (!cluster_is_leaf(cluster_at(work, c))) {
        HSB_TRY(stack(work, c, scratch, &factors));
    }
    matrix gram = {.rows = factors.all.rows};
    if (has_far_field) {
        HSB_TRY(find_gram(work, c, &factors, scratch, &gram));
    }
    HSB_TRY(hsb_choose_basis(gram, work->threshold, HSS_ROWS, &work->scratch, made));
    hsb_mirror_basis(&work->result.bases, made);
    work->on_basis[c] = allocate_factors(work, c, made->bases[HSS_ROWS].columns, &work->scratch);
    HSB_TRY(hsb_arena_status(&work->scratch));
    hsb_multiply(1, made->bases[HSS_ROWS], TRANSPOSED, factors.all, AS_IS, 0, work->on_basis[c].all);
    return HSSBEM_OK;
}

static hssbem_status choose_bases(packing *work, size_t c, bool has_far_field)
{
    has_far_field |= work->first_far[c] != HSB_NONE;
    mark_far(work, c, true);
    for (size_t k = 0; k < 2 && !cluster_is_leaf(cluster_at(work, c)); k++) {
        HSB_TRY(choose_bases(work, cluster_at(work, c)->children[k], has_far_field));
    }
    arena scratch = {0};
    const hssbem_status status = choose_basis(work, c, has_far_field, &scratch);
    hsb_arena_free(&scratch);
    mark_far(work, c, false);
    return status;
}

static hssbem_status find_far_entries(packing *work, size_t k)
{
    hss_coupling *const coupling = &work->result.couplings[k];
    if (!is_dense(work, &work->blocks.at[k])) {
        return find_entries(work, k, work->on_basis);
    }
    const hss_node *const nodes = work->result.bases.nodes;
    const matrix half =
        product(&work->scratch, nodes[coupling->clusters[0]].bases[HSS_ROWS], TRANSPOSED, coupling->entries, AS_IS);
    coupling->entries = product(&work->scratch, half, AS_IS, nodes[coupling->clusters[1]].bases[HSS_ROWS], AS_IS);
    return hsb_arena_status(&work->scratch);
}

static hssbem_status separate(packing *work, const cluster_tree *tree, const vec3 *points)
{
    arena *const scratch = &work->scratch;
    HSB_TRY(hsb_revised_blocks(work->a, tree, points, scratch, &work->blocks));
    const size_t count = work->blocks.count;
    work->result = (separated_hss){{*tree, true, HSB_ALLOCATE(scratch, tree->cluster_count, hss_node)},
                                   count,
                                   HSB_ALLOCATE(scratch, count, hss_coupling)};
    work->selections = HSB_ALLOCATE(scratch, tree->cluster_count, matrix);
    work->on_rows = HSB_ALLOCATE(scratch, tree->cluster_count, cluster_factors);
    work->on_basis = HSB_ALLOCATE(scratch, tree->cluster_count, cluster_factors);
    work->first_far = HSB_ALLOCATE(scratch, tree->cluster_count, uint32_t);
    work->next_far = HSB_ALLOCATE(scratch, 2 * count, uint32_t);
    work->is_far = HSB_ALLOCATE(scratch, work->a->point_count, bool);
    HSB_TRY(read_old(work));
    HSB_TRY(diagonalize(work));
    for (size_t c = 0; c < tree->cluster_count; c++) {
        work->first_far[c] = HSB_NONE;
        HSB_TRY(cluster_is_leaf(&tree->clusters[c]) ? start_leaf(work, c) : HSSBEM_OK);
    }
    for (uint32_t k = 0; k < count; k++) {
        const revised_block *const between = &work->blocks.at[k];
        for (uint32_t side = 0; side < 2 && !between->is_near; side++) {
            work->next_far[2 * k + side] = work->first_far[between->clusters[side]];
            work->first_far[between->clusters[side]] = 2 * k + side;
        }
        HSB_TRY(is_dense(work, between) ? find_entries(work, k, work->on_rows) : HSSBEM_OK);
    }
    HSB_TRY(choose_bases(work, 0, false));
    for (size_t k = 0; k < count; k++) {
        HSB_TRY(work->blocks.at[k].is_near ? HSSBEM_OK : find_far_entries(work, k));
    }
    return HSSBEM_OK;
}

hssbem_status hsb_revised_pack(const revised_hss *a, const cluster_tree *tree, const vec3 *points, double threshold,
                               arena *owner, packed_hss *packed)
{
    packing work = {.a = a, .threshold = threshold};
    hssbem_status status = separate(&work, tree, points);
    if (status == HSSBEM_OK) {
        status = hsb_separated_pack(&work.result, threshold, owner, packed);
    }
    hsb_arena_free(&work.scratch);
    return status;
}
