/* What each method does to precompute the operator of a part. */
#ifndef HSB_PRECOMPUTE_METHOD_H
#define HSB_PRECOMPUTE_METHOD_H

#include "model/model.h"
#include "precompute/route.h"

typedef struct part_job {
    /* The boundary is in the part's own coordinates. Its vertices, or its triangles if they are the nodes, are the
     * part's points, in order. */
    surface boundary;
    cluster_tree tree; /* the anchors lie under the root's second child */
    double poisson;    /* at most 0.4999 */
    double tolerance;
    const model_settings *settings;
    size_t solid_index;                      /* among the builder's */
    const struct inclusion_list *inclusions; /* those of all solids; NULL if there are none */
    const struct hidden_surfaces *hidden;    /* a loaded or refined part has these instead */
    const uint32_t *anchor_bones;            /* the bone of each anchor or HSB_NONE; NULL if there are no bones */
    double memory_limit;
    bool is_trial; /* A trial serves only to estimate the mesh's error, so its main material is one cell. */
    /* If this is set, a prediction foresees refinement too, for which it may solve a small trial on this pool. */
    const thread_pool *trial_pool;
    const compliance_route *route; /* NULL leaves the choice to the method */
} part_job;

typedef struct build_method {
    size_t leaf_size; /* in points */
    /* Predicts the cost of a build. Without a trial it is quick, even for millions of triangles. Errors: MEMORY. */
    hssbem_status (*predict)(const part_job *job, const model_part *part, route_cost *cost);
    /* Sets the part's operator, which is in the arena. Errors: MEMORY, CANCELLED, BAD_MESH. */
    hssbem_status (*build)(const part_job *job, const thread_pool *pool, arena *owner, model_part *part);
} build_method;

extern const build_method hsb_galerkin_build;
extern const build_method hsb_collocation_build;

/* Returns the time of some work, as the flops that BLAS does in that time. */
double hsb_cost_in_blas_flops(const route_cost *cost);

#endif
