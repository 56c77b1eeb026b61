/* The builder handle, from inside. */
#ifndef HSB_PRECOMPUTE_BUILDER_H
#define HSB_PRECOMPUTE_BUILDER_H

#include "mesh/solids.h"
#include "precompute/method.h"

struct hssbem_builder {
    hssbem_mesh *mesh;
    solid_set solids;
    bool **fixed; /* for each solid, for each of its vertices */
    model_settings settings;
    struct inclusion_list *inclusions; /* or NULL */
    workers crew;
    size_t memory_limit;
    const compliance_route *route; /* tests and benchmarks set it, to force one */
    arena memory;
};

/* Errors: ARGUMENT. */
hssbem_status hsb_builder_change(hssbem_builder *builder, const model_settings *settings);

/* Whether a vertex of a solid, or a triangle if they are the nodes, is an anchor. */
bool hsb_builder_anchors(const hssbem_builder *builder, size_t solid_index, size_t item);

/* Lays out a model that has all but its operators, and the job for each part. The jobs are in `scratch`.
 * Errors: MEMORY. */
hssbem_status hsb_plan_model(const hssbem_builder *builder, size_t leaf_size, arena *scratch, hssbem_model *model,
                             part_job **jobs);

#endif
