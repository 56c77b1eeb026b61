/* A product is a list of steps on blocks, so that the tree is walked once for all the products of a solve. */
#include "hss/product.h"

typedef struct product_plan {
    hss_product *product;
    const bool *sources;
    const bool *targets;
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
            HSB_ALLOCATE(owner, crosses ? of->coupling_count : 2 * of->tree.cluster_count, block_step);
    }
    return made;
}

static bool is_in(const bool *set, size_t c)
{
    return set == NULL || set[c];
}

static void add_step(hss_product *product, size_t phase, block_step step)
{
    step_list *const list = &product->phases[phase];
    list->steps[list->count++] = step;
}

static block_step erasure(size_t first, size_t count)
{
    return (block_step){{.panels = (uint16_t)(count / PANEL_ROWS)}, (uint32_t)first, 0, STEP_ERASE};
}

static block_step erasure_of_coefficients(const packed_cluster *node)
{
    return erasure(node->first_coefficient, node[1].first_coefficient - node->first_coefficient);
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
        const uint32_t from = use->is_near ? clusters[source].first_row : clusters[source].first_coefficient;
        const uint32_t to = use->is_near ? clusters[use->target].first_row : clusters[use->target].first_coefficient;
        add_step(product, use->is_near ? CROSS_NEAR : CROSS_FAR,
                 use->is_transposed ? (block_step){use->entries, from, to, STEP_TRANSPOSED}
                                    : (block_step){use->entries, to, from, returns ? STEP_BOTH : STEP_AS_IS});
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
        add_step(product, GATHER, erasure_of_coefficients(own));
    }
    if (is_needed && cluster_is_leaf(node)) {
        add_step(product, GATHER,
                 (block_step){own->bases[HSS_COLUMNS], own->first_row, own->first_coefficient, STEP_TRANSPOSED});
    }
    for (size_t k = 0; !cluster_is_leaf(node) && k < 2; k++) {
        const packed_cluster *const child = &product->of->clusters[node->children[k]];
        if (is_in(at->sources, node->children[k])) {
            ascend(at, node->children[k], is_needed);
            if (is_needed) {
                add_step(product, ASCEND,
                         (block_step){child->transfers[HSS_COLUMNS], child->first_coefficient, own->first_coefficient,
                                      STEP_TRANSPOSED});
            }
        }
    }
}

/* Visits a cluster that holds targets. `above` is its parent, if anything has reached that. */
static void descend(const product_plan *at, uint32_t c, const packed_cluster *above)
{
    hss_product *const product = at->product;
    const cluster *const node = &product->of->tree.clusters[c];
    const packed_cluster *const own = &product->of->clusters[c];
    const bool is_reached = above != NULL || product->receives[c];
    product->receives[c] = false;
    if (is_reached) {
        add_step(product, ERASE, erasure_of_coefficients(own));
    }
    if (above != NULL) {
        add_step(product, DESCEND,
                 (block_step){own->transfers[HSS_ROWS], own->first_coefficient, above->first_coefficient, STEP_AS_IS});
    }
    if (cluster_is_leaf(node)) {
        add_step(product, SPREAD,
                 is_reached ? (block_step){own->bases[HSS_ROWS], own->first_row, own->first_coefficient, STEP_REPLACE}
                            : erasure(own->first_row, padded_leaf_rows(node)));
        return;
    }
    for (size_t k = 0; k < 2; k++) {
        if (is_in(at->targets, node->children[k])) {
            descend(at, node->children[k], is_reached ? own : NULL);
        }
    }
}

void hsb_product_plan(hss_product *product, const leaf_set *sources, const leaf_set *targets)
{
    const product_plan at = {product, sources != NULL ? sources->holds : NULL, targets != NULL ? targets->holds : NULL};
    for (size_t phase = 0; phase < PHASE_COUNT; phase++) {
        product->phases[phase].count = 0;
    }
    if (is_in(at.sources, 0)) {
        ascend(&at, 0, false);
    }
    if (is_in(at.targets, 0)) {
        descend(&at, 0, NULL);
    }
}

void hsb_product(const hss_product *product, const float *x, float *y)
{
    float *const inputs = product->inputs;
    float *const outputs = product->outputs;
    const float *const from[PHASE_COUNT] = {x, inputs, outputs, inputs, outputs, outputs, x};
    float *const to[PHASE_COUNT] = {inputs, inputs, outputs, outputs, outputs, y, y};
    for (size_t phase = 0; phase < PHASE_COUNT; phase++) {
        product->kernels->run(product->phases[phase].count, product->phases[phase].steps, from[phase], to[phase]);
    }
}

size_t hsb_product_byte_count(const hss_product *product)
{
    size_t count = 0;
    for (size_t phase = 0; phase < PHASE_COUNT; phase++) {
        for (size_t i = 0; i < product->phases[phase].count; i++) {
            const block *const used = &product->phases[phase].steps[i].entries;
            count += used->panels * block_panel_bytes(used);
        }
    }
    return count;
}
