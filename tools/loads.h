/* The loads that the options of solve put on a body. */
#ifndef TOOLS_LOADS_H
#define TOOLS_LOADS_H

#include <hssbem.h>

#include "command.h"
#include "pose.h"

typedef struct load {
    const given_option *option;
    size_t node_count;
    uint32_t *nodes; /* in rising order */
} load;

typedef struct load_list {
    pose placed; /* where a push starts from */
    size_t count;
    load *loads;
    size_t release_count;
    load *releases;
    size_t anchor_count;
    uint32_t *anchors; /* those that still hold */
} load_list;

/* Returns a list that has no loads yet, but has noted the regions of --release. */
load_list start_loads(const arguments *given, pose placed, hssbem_body *body);
void release_anchors(load_list *applied, hssbem_body *body);
/* A force on a vertex that is still an anchor is lost. */
void apply_loads(const arguments *given, hssbem_body *body, load_list *applied);
void point_out_loaded_anchors(const load_list *applied, const hssbem_model *model);
void free_loads(load_list *applied);

/* Returns the sum of the nodes' outward normals, each weighted by its area. */
vector summed_normal(const hssbem_model *model, size_t count, const uint32_t *nodes);

#endif
