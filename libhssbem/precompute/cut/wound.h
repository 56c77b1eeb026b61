/* One part of a model, with the faces that a cut has just given it. It is in the part's own coordinates. */
#ifndef HSB_PRECOMPUTE_CUT_WOUND_H
#define HSB_PRECOMPUTE_CUT_WOUND_H

#include "model/hidden.h"

typedef struct wound_vertex {
    uint32_t node;  /* A hidden vertex has HSB_NONE. */
    uint32_t place; /* This is the first vertex that lies where it does. */
    uint32_t stack; /* This is the first of the copies there that the faces of slits part it from, or itself. */
    uint32_t piece;
    uint32_t triangle; /* This is its largest, or HSB_NONE on an inner shell. */
    bool is_anchor;
    bool is_torn;         /* It is an anchor of the part, but a free point of its piece. */
    bool is_outer;        /* A triangle that has a traction touches its stack. The other stacks lie within slits. */
    bool is_on_border;    /* It is new, or lies beside a new one. */
    vertex_origin origin; /* Only a new one has parents, and these are vertices too. */
} wound_vertex;

typedef struct wound {
    const model_part *part;
    double poisson;
    double tolerance;

    /* This bounds the main material. Its vertices are the part's points, its hidden vertices, and then the new ones. */
    surface boundary;
    surface kerfed; /* Here the faces of each slit are a hair apart, so that they can be told apart by place alone. */
    size_t former_count;
    size_t visible_triangle_count; /* Those of hidden shells follow. */
    wound_vertex *vertices;
    /* The part was solved with one traction on each triangle of its first mesh, and with none on the faces of a slit.
     * For each triangle, this numbers its traction, or is HSB_NONE. */
    uint32_t *tractions;
    size_t traction_count;
    uint8_t *marks;     /* These are as in mesh/partition.h. */
    size_t piece_count; /* The largest is the first. */
} wound;

/* `cut` is a model that has its mesh, the sides of its triangles, and its lineage. If the cut has not reached the part,
 * the wound has no pieces. Errors: MEMORY, UNSUPPORTED (it has reached a hidden shell). */
hssbem_status hsb_find_wound(const hssbem_model *former, size_t part, const hssbem_model *cut, arena *owner,
                             wound *found);

/* These are the rigid motions of a piece on its anchors, with those that tear. */
rigid_modes hsb_piece_anchor_modes(const wound *cut, size_t piece);

static inline size_t wound_new_count(const wound *cut)
{
    return cut->boundary.vertex_count - cut->former_count;
}

/* It is that of an equilateral triangle as large as the vertex's largest, or 0 if it has none. */
static inline double wound_edge_at(const wound *cut, size_t vertex)
{
    const uint32_t t = cut->vertices[vertex].triangle;
    return t != HSB_NONE ? sqrt(4 / sqrt(3) * vec3_length(surface_area_normal(&cut->boundary, t))) : 0;
}

static inline uint32_t wound_triangle_piece(const wound *cut, size_t t)
{
    return cut->vertices[cut->boundary.triangles[t].corners[0]].piece;
}

static inline bool wound_vertex_is_hidden(const wound *cut, size_t vertex)
{
    return vertex >= cut->part->point_count && vertex < cut->former_count;
}

#endif
