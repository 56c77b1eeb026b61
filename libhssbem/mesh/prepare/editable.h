/* A closed, manifold surface that is being remeshed. It starts free of crossings, and no edit may make one.
 * Sides are numbered as in mesh/adjacency.h. What an edit removes stays as a gap until the mesh is compacted. */
#ifndef HSB_MESH_PREPARE_EDITABLE_H
#define HSB_MESH_PREPARE_EDITABLE_H

#include "base/sizes.h"
#include "mesh/adjacency.h"
#include "mesh/prepare/scan.h"
#include "mesh/queries.h"

typedef struct vertex_state {
    uint32_t side; /* a side that starts here; HSB_NONE in a gap */
    uint32_t stamp;
    int crowding; /* 1 or -1 if another wall was in the way of an edit, and this one should give way outwards or in */
    double size;  /* the length that its edges should have */
    double lift;  /* how far outside the scan it should lie, to leave a gap for another wall */
} vertex_state;

typedef struct facet {
    vec3 normal;    /* of unit length */
    double quality; /* the sine of the smallest angle */
} facet;

/* No edit may make a triangle of lower quality. It is a hundred times what mesh/crossing.h calls degenerate. */
#define MIN_QUALITY 1e-6

/* The boxes of the triangles that there were when the mesh was last compacted. They grow with each edit. */
typedef struct box_index {
    box_tree tree;
    uint32_t *slots;   /* of each triangle */
    uint32_t *leaves;  /* of each triangle */
    uint32_t *parents; /* of each node */
    arena memory;
} box_index;

typedef struct editable {
    const scan *reference;
    size_t vertex_count; /* with the gaps */
    size_t triangle_count;
    size_t live_count; /* of triangles */
    size_t capacity;   /* of vertices, and of triangles */
    vec3 *positions;
    vertex_state *states;
    triangle *triangles; /* a gap starts with HSB_NONE */
    facet *facets;
    uint32_t *twins;
    bool *creases; /* for each side: whether it is a sharp edge that is to be kept */
    uint32_t stamp;
    box_index index;
    arena memory;
} editable;

/* All sizes start as `size`. Free the mesh whether or not this fails. Errors: MEMORY. */
hssbem_status hsb_editable_create(const surface *start, const scan *reference, double size, editable *mesh);
void hsb_editable_free(editable *mesh);

/* Reserves capacity for this many more triangles, and as many vertices. Errors: MEMORY. */
hssbem_status hsb_editable_reserve(editable *mesh, size_t count);

/* Closes the gaps, which renumbers everything, and indexes the triangles anew. Errors: MEMORY. */
hssbem_status hsb_editable_compact(editable *mesh);

/* Writes a triangle, and keeps its corners and the index up to date. The caller sets its twins. */
void hsb_editable_put(editable *mesh, uint32_t t, triangle corners, facet face);
void hsb_editable_remove(editable *mesh, uint32_t t);

facet hsb_facet_of(vec3 a, vec3 b, vec3 c);

/* Returns the sum of the area normals around a vertex. `area`, which may be NULL, gets the sum of the areas. */
vec3 hsb_vertex_area_normal(const editable *mesh, uint32_t vertex, double *area);

/* Returns the side from one vertex to another, or HSB_NONE. */
uint32_t hsb_find_side(const editable *mesh, uint32_t from, uint32_t to);

/* New triangles that are to replace old ones with the same rim. */
typedef struct proposal {
    size_t count;
    const triangle *triangles;
    const facet *facets;
    size_t old_count;
    const uint32_t *old;
    box old_bounds;
} proposal;

/* Returns a triangle that the new ones would cross, one of the old if they cross each other, or HSB_NONE. */
uint32_t hsb_find_obstacle(const editable *mesh, const proposal *edit);

/* The view is valid until the mesh grows. It is a true surface only while it has no gaps. */
static inline surface editable_surface(const editable *mesh)
{
    return (surface){mesh->vertex_count, mesh->triangle_count, mesh->positions, mesh->triangles};
}

static inline vec3 closest_on(const surface *shape, uint32_t t, vec3 point)
{
    double weights[3];
    return hsb_closest_on_triangle(point, surface_corner(shape, t, 0), surface_corner(shape, t, 1),
                                   surface_corner(shape, t, 2), weights);
}

static inline bool is_live(const editable *mesh, uint32_t t)
{
    return mesh->triangles[t].corners[0] != HSB_NONE;
}

static inline uint32_t tail_of(const editable *mesh, uint32_t side)
{
    return ((const uint32_t *)mesh->triangles)[side];
}

static inline uint32_t head_of(const editable *mesh, uint32_t side)
{
    return tail_of(mesh, side_next(side));
}

/* Returns the next side that starts at the same vertex, anticlockwise. */
static inline uint32_t turn_left(const editable *mesh, uint32_t side)
{
    return mesh->twins[side_previous(side)];
}

/* Works as turn_left does, but returns HSB_NONE once it is back at the vertex's own side. */
static inline uint32_t next_spoke(const editable *mesh, uint32_t side)
{
    const uint32_t next = turn_left(mesh, side);
    return next != mesh->states[tail_of(mesh, side)].side ? next : HSB_NONE;
}

static inline vec3 side_vector(const editable *mesh, uint32_t side)
{
    return vec3_sub(mesh->positions[head_of(mesh, side)], mesh->positions[tail_of(mesh, side)]);
}

static inline double side_length(const editable *mesh, uint32_t side)
{
    return vec3_length(side_vector(mesh, side));
}

/* Returns the length that a side should have. */
static inline double side_size(const editable *mesh, uint32_t side)
{
    return 0.5 * (mesh->states[tail_of(mesh, side)].size + mesh->states[head_of(mesh, side)].size);
}

static inline void join_sides(editable *mesh, uint32_t a, uint32_t b, bool crease)
{
    mesh->twins[a] = b;
    mesh->twins[b] = a;
    mesh->creases[a] = mesh->creases[b] = crease;
}

#endif
