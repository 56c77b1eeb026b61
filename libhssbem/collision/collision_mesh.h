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

/* The nodes are in depth-first order, so a first child follows its parent. */
typedef struct tree_node {
    uint32_t second_child; /* It is 0 in a leaf. */
    uint32_t vertex;       /* Only a leaf has one. */
} tree_node;

typedef struct collision_mesh {
    surface rest;
    vertex_lists neighbours; /* The other ends of a vertex's edges. Those that belong to it come first. */
    uint32_t *own_edge_counts;
    vertex_lists triangles; /* Those around a vertex. Those that belong to it come first. */
    uint32_t *own_triangle_counts;
    double *spans; /* The mean length of each vertex's edges. */
    double mean_span;
    size_t node_count;
    tree_node *nodes;
} collision_mesh;

/* It refers to the surface's arrays. With no triangles, one vertex is a point and two are a segment. Errors: MEMORY. */
hssbem_status hsb_collision_mesh_create(const surface *rest, arena *owner, collision_mesh *made);

#define FOR_EACH_ITEM(item, lists, vertex)                                                                             \
    for (const uint32_t *(item) = (lists).items + (lists).firsts[vertex];                                              \
         (item) < (lists).items + (lists).firsts[(vertex) + 1]; (item)++)

#endif
