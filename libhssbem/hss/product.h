/* The product of a packed matrix with a vector, pruned to the leaves that matter. Only hsb_product_allocate
 * allocates. */
#ifndef HSB_HSS_PRODUCT_H
#define HSB_HSS_PRODUCT_H

#include "hss/leaf_set.h"

/* The phases take, in order: zeros, x into the leaves' bases, up the tree, zeros, across far couplings, down the tree,
 * into y, across near couplings. */
enum { ERASE_INPUTS, GATHER, ASCEND, ERASE_OUTPUTS, CROSS_FAR, DESCEND, SPREAD, CROSS_NEAR, PHASE_COUNT };

typedef struct step_list {
    block_step *steps;
    size_t count;
} step_list;

/* The state of one thread's products with one matrix. */
typedef struct hss_product {
    const packed_hss *of;
    const block_kernels *kernels;
    step_list phases[PHASE_COUNT];
    bool *sends; /* for each cluster, during planning: whether it sends across a far coupling */
    bool *receives;
    float *inputs;
    float *outputs;
} hss_product;

/* Allocates the state for products. Check the arena before using it. */
hss_product hsb_product_allocate(const packed_hss *of, cpu_target target, arena *owner);

/* Plans the products that follow. They read x on the sources, and write y on the targets and perhaps beside them. In
 * the rest of a source's leaf, x must be zero; other leaves are not read. NULL stands for all leaves. */
void hsb_product_plan(hss_product *product, const leaf_set *sources, const leaf_set *targets);

/* y = a x, for padded vectors. */
void hsb_product(const hss_product *product, const float *x, float *y);

/* Returns the bytes of the matrix that such a product reads. */
size_t hsb_product_byte_count(const hss_product *product);

#endif
