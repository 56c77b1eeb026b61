/* What never changes of something that collides: its vertices, edges and triangles, and the shape of a tree on them.
 *
 * Each edge and triangle belongs to one of its corners. A leaf of the tree is a vertex with all that belongs to it, so
 * no pair of simplices is met twice. */
#ifndef HSB_COLLISION_COLLISION_MESH_H
#define HSB_COLLISION_COLLISION_MESH_H

#include "mesh/mesh.h"

/* The items of vertex v are items[firsts[v]] up to items[firsts[v + 1]]. */
typedef struct vertex_lists {
    uint32_t *firsts;
    uint32_t *items;
} vertex_lists;

/* A node has up to this many items, so that a vector of floats or a few hold a bound for each. */
enum { NODE_WIDTH = 16 };

/* Rank r holds entry r of a list for each of a node's items. The shorter lists repeat an entry. */
typedef struct ranked_lists {
    size_t count;
    uint32_t (*ranks)[NODE_WIDTH];
} ranked_lists;

/* A node comes after its children, and all leaves are equally deep. */
typedef struct tree_node {
    uint32_t height; /* The items are vertices at height 0, and nodes above it. */
    uint32_t count;
    uint32_t items[NODE_WIDTH]; /* The last is repeated to the end. */
    /* At height 0, these are the other ends of each vertex's own edges, and all triangles around it. */
    ranked_lists ends;
    ranked_lists triangles;
    float valences[NODE_WIDTH];
} tree_node;

typedef struct tree_leaf {
    uint32_t node;
    uint32_t item;
} tree_leaf;

/* The corners of NODE_WIDTH triangles in a row. */
typedef struct corner_block {
    uint32_t at[3][NODE_WIDTH];
} corner_block;

typedef struct collision_mesh {
    surface rest;
    vertex_lists neighbours; /* The other ends of a vertex's edges. Those that belong to it come first. */
    uint32_t *own_edge_counts;
    vertex_lists triangles; /* Those around a vertex. Those that belong to it come first. */
    uint32_t *own_triangle_counts;
    double *spans; /* The mean length of each vertex's edges. */
    double mean_span;
    const bool *is_on_wound; /* The owner may mark the vertices of faces that lie side by side at rest. */
    corner_block *corners;
    size_t node_count;
    tree_node *nodes;
} collision_mesh;

/* It refers to the surface's arrays. With no triangles, one vertex is a point and two are a segment. Errors: MEMORY. */
hssbem_status hsb_collision_mesh_create(const surface *rest, arena *owner, collision_mesh *made);

static inline uint32_t tree_root(const collision_mesh *mesh)
{
    return (uint32_t)mesh->node_count - 1;
}

static inline uint32_t leaf_vertex(const collision_mesh *mesh, tree_leaf leaf)
{
    return mesh->nodes[leaf.node].items[leaf.item];
}

static inline const uint32_t *own_edges(const collision_mesh *mesh, uint32_t vertex)
{
    return mesh->neighbours.items + mesh->neighbours.firsts[vertex];
}

static inline const uint32_t *own_triangles(const collision_mesh *mesh, uint32_t vertex)
{
    return mesh->triangles.items + mesh->triangles.firsts[vertex];
}

#define FOR_EACH_ITEM(item, lists, vertex)                                                                             \
    for (const uint32_t *(item) = (lists).items + (lists).firsts[vertex];                                              \
         (item) < (lists).items + (lists).firsts[(vertex) + 1]; (item)++)

#endif
