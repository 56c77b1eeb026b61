/* The soft modes U of a solid as padded vectors, and a compliance with their shares changed. */
#ifndef HSB_COMPLIANCE_MODAL_H
#define HSB_COMPLIANCE_MODAL_H

#include "compliance/compliance.h"
#include "compliance/mode_kernels.h"

/* The modes come in banks of MAX_MODES. */
typedef struct modal_basis {
    size_t count;
    size_t padded_rows;
    const float **rows; /* For each bank, a pointer to each of its rows. */
    const mode_kernels *kernels;
} modal_basis;

/* The entries are laid out bank after bank, by rows, and must outlast the result. Check the arena before using it. */
modal_basis hsb_modal_basis(size_t count, size_t padded_rows, const float *entries, arena *owner);

/* amounts = U' x on some leaves, for the first `count` modes. That is a multiple of FEW_MODES. */
void hsb_modal_project(const modal_basis *basis, size_t count, const leaf_set *leaves, const float *x, double *amounts);

/* y += U amounts on some leaves, with an amount for every mode. Runs of zeros cost nothing. */
void hsb_modal_expand(const modal_basis *basis, const double *amounts, const leaf_set *leaves, float *y);

/* The operator  inner + U diag(shares) U'. */
typedef struct modal_compliance {
    compliance_operator base;
    const modal_basis *basis;
    double *shares; /* The owner sets these, and `inner`, before it plans. */
    compliance_operator *inner;

    size_t used_count; /* No later mode has a share. */
    const leaf_set *sources;
    const leaf_set *targets;
    double *amounts;
} modal_compliance;

/* Check the arena before using it. */
modal_compliance hsb_modal_compliance(const modal_basis *basis, arena *owner);

#endif
