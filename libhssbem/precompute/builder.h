/* The builder handle, from inside. */
#ifndef HSB_PRECOMPUTE_BUILDER_H
#define HSB_PRECOMPUTE_BUILDER_H

#include "mesh/bisection.h"
#include "mesh/solids.h"
#include "precompute/method.h"

/* Refining a solid that far takes about a gigabyte. */
enum { DEFAULT_MAX_TRIANGLES = 8000 };

typedef struct bone_vertices {
    size_t count;
    const uint32_t *vertices;
    arena memory;
} bone_vertices;

struct hssbem_builder {
    hssbem_mesh *mesh;
    solid_set solids;
    bool **fixed;       /* for each solid, for each of its vertices */
    size_t added_count; /* the last vertices of the mesh, which refining a region made */
    vertex_pair *added_parents;
    arena mesh_memory; /* it holds all of the above */

    model_settings settings;
    struct inclusion_list *inclusions; /* NULL if there are none */
    bone_vertices bones[MAX_BONES];
    thread_pool pool;
    size_t memory_limit;
    const compliance_route *route; /* tests and benchmarks set it, to force one */
    arena memory;
};

/* Finds the solids of the builder's mesh, with no anchors. Errors: BAD_MESH, MEMORY. */
hssbem_status hsb_builder_find_solids(hssbem_builder *builder);

/* Replaces the settings if the new ones are valid. Errors: ARGUMENT. */
hssbem_status hsb_builder_change(hssbem_builder *builder, const model_settings *settings);

/* Whether a vertex of a solid, or a triangle if they are the nodes, is an anchor. */
bool hsb_builder_anchors(const hssbem_builder *builder, size_t solid_index, size_t item);

/* Sets the tree and the boundary of a job whose settings are set. The points are the shape's vertices or triangles, and
 * `item_places` gets the number that each has in the job. Errors: MEMORY. */
hssbem_status hsb_arrange_job(const surface *shape, const vec3 *points, const bool *anchored, size_t leaf_size,
                              arena *owner, part_job *job, const uint32_t **item_places);

/* Tells the jobs of a model whose nodes are vertices the bone of each anchor. Errors: MEMORY. */
hssbem_status hsb_plan_bones(const hssbem_builder *builder, const hssbem_model *model, arena *owner, part_job *jobs);

/* Lays out a model that has all but its operators, and the job for each part. The jobs are in `scratch`.
 * Errors: MEMORY. */
hssbem_status hsb_plan_model(const hssbem_builder *builder, size_t leaf_size, arena *scratch, hssbem_model *model,
                             part_job **jobs);

#endif
