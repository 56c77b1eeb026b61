/* A display's mesh while it is being cut.
 *
 * The mesh that the host gave is cut anew by all of the model's cuts. Each vertex that this adds has a key, which says
 * what it stands for. So one that an earlier display had is found again, and keeps its number. If it is no longer
 * needed, it stays with no triangle. */
#ifndef HSB_FIELD_DISPLAY_DRAFT_H
#define HSB_FIELD_DISPLAY_DRAFT_H

#include "base/key_table.h"
#include "base/random.h"
#include "field/coarse_surface.h"

typedef struct added_vertex {
    uint64_t key;
    vec3 position;
    display_foot foot;
    vertex_origin origin;
    vec3 normal; /* Only a vertex of the wound has one, of any length. The others take their parents'. */
} added_vertex;

typedef enum vertex_kind { ON_EDGE, AT_LIP_NODE, AT_HUB, WOUND_AT_SKIN, WOUND_AT_NODE, WOUND_AT_CENTROID } vertex_kind;

static inline uint64_t vertex_key(vertex_kind kind, uint32_t first, uint32_t second, size_t ordinal)
{
    uint64_t state = (uint64_t)first << 32 | second;
    state = random_bits(&state) ^ (ordinal << 8 | kind);
    return random_bits(&state);
}

/* A stretch of the cut skin's border, in the direction of the model's lip that it follows. */
typedef struct lip_segment {
    uint32_t lip;
    uint32_t ends[2];
    double alongs[2]; /* These are fractions of the lip, but lie beyond 0 or 1 at its nodes. */
} lip_segment;

typedef struct drafted_triangle {
    triangle corners;
    uint32_t source; /* It is a share of this given triangle, or has HSB_NONE in the wound. */
} drafted_triangle;

typedef struct display_draft {
    const surface *given;
    const uint32_t *first_copies;
    const display_foot *feet;
    double tolerance; /* A vertex that is found again has moved by no more than this. */
    arena *memory;

    size_t added_count, added_capacity;
    added_vertex *added;
    key_table keys;
    size_t triangle_count, triangle_capacity;
    drafted_triangle *triangles;
    size_t segment_count, segment_capacity;
    lip_segment *segments;
    uint32_t *node_vertices; /* For each node on a lip, this is a vertex of the skin there, or HSB_NONE. */
} display_draft;

/* Starts a draft whose first members are set, with the given triangles and the vertices that were added before.
 * Errors: MEMORY. */
hssbem_status hsb_draft_start(display_draft *draft, size_t node_count, size_t former_count, const added_vertex *former);

/* Returns the added vertex with this key and place, or NULL. It lasts until another is added. */
added_vertex *hsb_draft_find(const display_draft *draft, uint64_t key, vec3 position);

/* If memory runs out, the next calls do nothing, and the arena tells. The first returns the vertex's number. */
uint32_t hsb_draft_vertex(display_draft *draft, added_vertex vertex);
void hsb_draft_triangle(display_draft *draft, triangle corners, uint32_t source);
void hsb_draft_segment(display_draft *draft, lip_segment segment);

static inline added_vertex drafted_vertex(const display_draft *draft, uint32_t v)
{
    return v >= draft->given->vertex_count ? draft->added[v - draft->given->vertex_count]
                                           : (added_vertex){.position = draft->given->vertices[v],
                                                            .foot = draft->feet[v],
                                                            .origin = {{v, HSB_NONE, HSB_NONE}, {1, 0, 0}}};
}

#endif
