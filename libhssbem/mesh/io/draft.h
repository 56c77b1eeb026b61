/* A mesh as it is being read. Its failures stick to its cursor, as the cursor's own do. */
#ifndef HSB_MESH_IO_DRAFT_H
#define HSB_MESH_IO_DRAFT_H

#include "mesh/io/numbers.h"
#include "mesh/mesh.h"

/* An array that grows. */
typedef struct list {
    void *items;
    size_t count;
    size_t capacity;
} list;

/* The corners of a solid are in the order that VTK and Gmsh share. Further nodes, of a higher order, are left out. */
typedef enum cell_kind {
    CELL_IGNORED, /* points and lines */
    CELL_POLYGON,
    CELL_STRIP,
    CELL_TRIANGLE,
    CELL_QUADRANGLE,
    CELL_TETRAHEDRON,
    CELL_PYRAMID,
    CELL_WEDGE,
    CELL_HEXAHEDRON
} cell_kind;

typedef struct volume_cell {
    cell_kind kind;
    uint32_t corners[8];
} volume_cell;

/* A polygon waits as a fan of triangles, since its vertices may come later in the file. */
typedef struct fan {
    uint32_t first_triangle;
    uint32_t corner_count;
} fan;

typedef struct draft {
    cursor in;
    arena memory;
    list vertices;      /* vec3 */
    list triangles;     /* triangle */
    list fans;          /* fan */
    list volumes;       /* volume_cell */
    list corners;       /* uint32_t, of the cell that is being read */
    list texels;        /* texel */
    list textured;      /* triangle, of texels: one for each of the first triangles, or none if vertex i has texel i */
    list corner_texels; /* uint32_t, of the polygon that is being read */
    hssbem_space space;
    bool is_in_pieces;     /* Its pieces repeat the points that they share, and may repeat cells. */
    size_t first_number;   /* what the file calls its first vertex */
    size_t vertices_named; /* one more than the highest index so far */
    cursor highest_index;  /* where that index stood in the file */
} draft;

/* Reserves capacity for `count` more items. Returns false on failure. */
bool hsb_list_reserve(draft *mesh, list *items, size_t count, size_t item_size);

/* Returns the place for one more item, or NULL on failure. */
static inline void *list_append(draft *mesh, list *items, size_t item_size)
{
    if (items->count == items->capacity && !hsb_list_reserve(mesh, items, 1, item_size)) {
        return NULL;
    }
    return (char *)items->items + item_size * items->count++;
}

/* Returns zeroed memory that lasts as long as the draft, or NULL if anything has failed. */
void *hsb_draft_allocate(draft *mesh, size_t count, size_t size);

void hsb_add_vertex(draft *mesh, vec3 position);
/* These read three numbers, on this line or in the cursor's encoding. */
vec3 hsb_parse_point(cursor *in);
vec3 hsb_read_point(cursor *in, number_type type);

/* A cell is its corners, counted from 0, and then its kind. */
static inline void hsb_add_corner(draft *mesh, size_t vertex)
{
    if (vertex >= mesh->vertices_named) {
        mesh->vertices_named = vertex + 1;
        mesh->highest_index = mesh->in;
    }
    uint32_t *const place = list_append(mesh, &mesh->corners, sizeof(uint32_t));
    if (place != NULL) {
        *place = (uint32_t)vertex;
    }
}

void hsb_read_corners(draft *mesh, size_t count, number_type type);
void hsb_end_cell(draft *mesh, cell_kind kind);

/* Takes the space from a text that has a tag such as 3D Slicer's SPACE=RAS. */
void hsb_note_space(draft *mesh, const char *start, const char *end);

/* Takes it from three letters, if they are RAS or LPS. */
void hsb_name_space(draft *mesh, const char letters[3]);

/* Puts the cursor back after a part that may be damaged without harm. Only a lack of memory stays a failure. */
static inline void hsb_forgive(draft *mesh, cursor before)
{
    mesh->in = mesh->in.status == HSSBEM_ERROR_MEMORY ? mesh->in : before;
}

/* Reads a number of a texture. One that is not finite becomes 0. */
double hsb_read_texture_coordinate(cursor *in, number_type type);
void hsb_read_texels(draft *mesh, size_t count, number_type type);
void hsb_add_texel(draft *mesh, texel place);
void hsb_add_corner_texel(draft *mesh, size_t index);
/* Gives the corners' texels to the polygon whose triangles start at this one and come last. */
void hsb_end_texture(draft *mesh, size_t first_triangle);
/* Returns a texel for each corner of the finished draft, or NULL if none has one. */
const texel *hsb_finish_texture(draft *mesh);

/* Checks the indices and leaves only vertices and triangles: the boundary of the volume cells, if there are any. */
void hsb_finish_draft(draft *mesh);

/* These are steps of hsb_finish_draft. The first adds the faces that belong to one volume cell only, turned
 * outwards. */
void hsb_add_volume_boundary(draft *mesh);
void hsb_triangulate_fans(draft *mesh);

#endif
