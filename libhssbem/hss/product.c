/* A product is a list of steps on blocks, so that the tree is walked once for all the products of a solve. */
#include "hss/product.h"

typedef struct product_plan {
    hss_product *product;
    const leaf_set *sources;
    const leaf_set *targets;
} product_plan;

hss_product hsb_product_allocate(const packed_hss *of, cpu_target target, arena *owner)
{
    hss_product made = {.of = of,
                        .kernels = HSB_FOR_TARGET(hsb_block_kernels, target),
                        .sends = HSB_ALLOCATE(owner, of->tree.cluster_count, bool),
                        .receives = HSB_ALLOCATE(owner, of->tree.cluster_count, bool),
                        .inputs = HSB_ALLOCATE(owner, of->coefficient_count, float),
                        .outputs = HSB_ALLOCATE(owner, of->coefficient_count, float)};
    for (size_t phase = 0; phase < PHASE_COUNT; phase++) {
        const bool crosses = phase == CROSS_FAR || phase == CROSS_NEAR;
        made.phases[phase].steps =
            HSB_ALLOCATE(owner, crosses ? of->coupling_count : of->tree.cluster_count, block_step);
    }
    return made;
}

static bool is_in(const leaf_set *set, size_t c)
{
    return set == NULL || set->holds[c];
}

/* Returns the span that a set holds of one of its leaves. */
static row_span span_in(const product_plan *at, const leaf_set *set, size_t leaf)
{
    const packed_hss *const of = at->product->of;
    const uint32_t first = of->clusters[leaf].first_row;
    return set != NULL ? set->spans[leaf] : (row_span){first, first + ROWS_PER_POINT * of->tree.clusters[leaf].count};
}

static void add_step(hss_product *product, size_t phase, block_step step)
{
    step_list *const list = &product->phases[phase];
    list->steps[list->count++] = step;
}

/* Clusters are visited in the order of their coefficients, so most erasures only lengthen the last. */
static void erase_coefficients(hss_product *product, size_t phase, const packed_cluster *node)
{
    const uint32_t count = node[1].first_coefficient - node->first_coefficient;
    const step_list *const list = &product->phases[phase];
    const size_t last = list->count - 1;
    if (list->count > 0 && list->steps[last].first_row + list->steps[last].row_count == node->first_coefficient) {
        list->steps[last].row_count += count;
    } else {
        add_step(product, phase,
                 (block_step){.first_row = node->first_coefficient, .row_count = count, .kind = STEP_ERASE});
    }
}

/* A step on a block whose rows are those of a leaf, of which only a span matters. */
static block_step leaf_step(const packed_cluster *leaf, row_span span, block entries, size_t column, step_kind kind)
{
    const uint32_t first = span.first / PANEL_ROWS * PANEL_ROWS;
    return (block_step){block_from_panel(entries, (first - leaf->first_row) / PANEL_ROWS), first, (uint32_t)column,
                        span.end - first, kind};
}

/* A step on a block whose rows are the coefficients of one cluster, and whose columns are those of another. */
static block_step coefficient_step(const packed_hss *of, size_t rows, size_t space, size_t columns, block entries,
                                   step_kind kind)
{
    const size_t count = size_min(of->shapes[rows].ranks[space], PANEL_ROWS * (size_t)entries.panels);
    return (block_step){entries, of->clusters[rows].first_coefficient, of->clusters[columns].first_coefficient,
                        (uint32_t)count, kind};
}

/* Adds the part of a block between two leaves that reads the sources and writes the targets. */
static void add_near(const product_plan *at, size_t row_leaf, size_t column_leaf, block entries, step_kind kind)
{
    const packed_cluster *const clusters = at->product->of->clusters;
    const bool is_transposed = kind == STEP_TRANSPOSED;
    row_span rows = span_in(at, is_transposed ? at->sources : at->targets, row_leaf);
    row_span columns = span_in(at, is_transposed ? at->targets : at->sources, column_leaf);
    if (kind == STEP_BOTH) {
        rows = span_join(rows, span_in(at, at->sources, row_leaf));
        columns = span_join(columns, span_in(at, at->targets, column_leaf));
    }
    const row_range used = span_rows(columns, COLUMN_STEP);
    const block part = block_columns(entries, used.first - clusters[column_leaf].first_row, used.count);
    add_step(at->product, CROSS_NEAR, leaf_step(&clusters[row_leaf], rows, part, used.first, kind));
}

static void add_couplings(const product_plan *at, uint32_t source)
{
    hss_product *const product = at->product;
    const packed_cluster *const clusters = product->of->clusters;
    const bool may_return = product->of->symmetric && is_in(at->targets, source);
    const coupling_use *const end = product->of->uses + clusters[source + 1].first_use;
    for (const coupling_use *use = product->of->uses + clusters[source].first_use; use < end; use++) {
        if (!is_in(at->targets, use->target)) {
            continue;
        }
        const bool returns = may_return && use->target != source && is_in(at->sources, use->target);
        product->sends[source] |= !use->is_near;
        product->receives[use->target] |= !use->is_near;
        if (returns && use->is_transposed) {
            continue; /* the other end takes both directions */
        }
        const step_kind kind = use->is_transposed ? STEP_TRANSPOSED : returns ? STEP_BOTH : STEP_AS_IS;
        const uint32_t rows = use->is_transposed ? source : use->target;
        const uint32_t columns = use->is_transposed ? use->target : source;
        if (use->is_near) {
            add_near(at, rows, columns, use->entries, kind);
        } else {
            add_step(product, CROSS_FAR, coefficient_step(product->of, rows, HSS_ROWS, columns, use->entries, kind));
        }
    }
}

/* Visits a cluster that holds sources. Its coefficients are needed if it, or a cluster above it, sends them. */
static void ascend(const product_plan *at, uint32_t c, bool is_needed)
{
    hss_product *const product = at->product;
    const cluster *const node = &product->of->tree.clusters[c];
    const packed_cluster *const own = &product->of->clusters[c];
    add_couplings(at, c);
    is_needed |= product->sends[c];
    product->sends[c] = false;
    if (is_needed) {
        erase_coefficients(product, ERASE_INPUTS, own);
    }
    if (is_needed && cluster_is_leaf(node)) {
        const row_span span = span_in(at, at->sources, c);
        add_step(product, GATHER,
                 leaf_step(own, span, own->bases[HSS_COLUMNS], own->first_coefficient, STEP_TRANSPOSED));
    }
    for (size_t k = 0; !cluster_is_leaf(node) && k < 2; k++) {
        const packed_cluster *const child = &product->of->clusters[node->children[k]];
        if (is_in(at->sources, node->children[k])) {
            ascend(at, node->children[k], is_needed);
            if (is_needed) {
                add_step(product, ASCEND,
                         coefficient_step(product->of, node->children[k], HSS_COLUMNS, c, child->transfers[HSS_COLUMNS],
                                          STEP_TRANSPOSED));
            }
        }
    }
}

/* Visits a cluster that holds targets. It inherits from its parent if anything has reached that. */
static void descend(const product_plan *at, uint32_t c, bool inherits)
{
    hss_product *const product = at->product;
    const cluster *const node = &product->of->tree.clusters[c];
    const packed_cluster *const own = &product->of->clusters[c];
    const bool is_reached = inherits || product->receives[c];
    product->receives[c] = false;
    if (is_reached) {
        erase_coefficients(product, ERASE_OUTPUTS, own);
    }
    if (inherits) {
        add_step(product, DESCEND,
                 coefficient_step(product->of, c, HSS_ROWS, node->parent, own->transfers[HSS_ROWS], STEP_AS_IS));
    }
    if (cluster_is_leaf(node)) {
        const row_span span = span_in(at, at->targets, c);
        const step_kind kind = is_reached ? STEP_REPLACE : STEP_ERASE;
        block_step spread = leaf_step(own, span, own->bases[HSS_ROWS], own->first_coefficient, kind);
        spread.row_count = (uint32_t)size_round_up(spread.row_count, PANEL_ROWS);
        add_step(product, SPREAD, spread);
        return;
    }
    for (size_t k = 0; k < 2; k++) {
        if (is_in(at->targets, node->children[k])) {
            descend(at, node->children[k], is_reached);
        }
    }
}

void hsb_product_plan(hss_product *product, const leaf_set *sources, const leaf_set *targets)
{
    const product_plan at = {product, sources, targets};
    for (size_t phase = 0; phase < PHASE_COUNT; phase++) {
        product->phases[phase].count = 0;
    }
    if (is_in(at.sources, 0)) {
        ascend(&at, 0, false);
    }
    if (is_in(at.targets, 0)) {
        descend(&at, 0, false);
    }
}

void hsb_product(const hss_product *product, const float *x, float *y)
{
    float *const inputs = product->inputs;
    float *const outputs = product->outputs;
    const float *const from[PHASE_COUNT] = {inputs, x, inputs, outputs, inputs, outputs, outputs, x};
    float *const to[PHASE_COUNT] = {inputs, inputs, inputs, outputs, outputs, outputs, y, y};
    for (size_t phase = 0; phase < PHASE_COUNT; phase++) {
        product->kernels->run(product->phases[phase].count, product->phases[phase].steps, from[phase], to[phase]);
    }
}

size_t hsb_product_byte_count(const hss_product *product)
{
    size_t count = 0;
    for (size_t phase = 0; phase < PHASE_COUNT; phase++) {
        for (size_t i = 0; i < product->phases[phase].count; i++) {
            const block_step *const step = &product->phases[phase].steps[i];
            count += step->kind == STEP_ERASE
                         ? 0
                         : size_divide_up(step->row_count, PANEL_ROWS) * block_panel_bytes(&step->entries);
        }
    }
    return count;
}
