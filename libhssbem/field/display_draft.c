/* The growing lists of a draft. */
#include "field/display_draft.h"

#include "base/status.h"

enum { FIRST_CAPACITY = 1024 };

/* Returns a list with room for one more item, or NULL. */
static void *with_room(arena *memory, void *items, size_t count, size_t *capacity, size_t size)
{
    if (memory->refused_bytes > 0 || count < *capacity) {
        return memory->refused_bytes > 0 ? NULL : items;
    }
    *capacity = size_max(2 * count, FIRST_CAPACITY);
    return hsb_arena_resize(memory, items, *capacity, size);
}

static uint32_t append_vertex(display_draft *draft, added_vertex vertex)
{
    const bool is_full = draft->added_count == draft->added_capacity;
    added_vertex *const added =
        with_room(draft->memory, draft->added, draft->added_count, &draft->added_capacity, sizeof vertex);
    draft->added = added != NULL ? added : draft->added;
    const key_table keys = is_full ? key_table_allocate(draft->added_capacity, draft->memory) : draft->keys;
    if (added == NULL || draft->memory->refused_bytes > 0) {
        return 0;
    }
    draft->keys = keys;
    added[draft->added_count++] = vertex;
    while (draft->keys.count < draft->added_count) {
        key_table_add(&draft->keys, added[draft->keys.count].key);
    }
    return (uint32_t)(draft->given->vertex_count + draft->added_count - 1);
}

hssbem_status hsb_draft_start(display_draft *draft, size_t node_count, size_t former_count, const added_vertex *former)
{
    draft->triangle_capacity = draft->given->triangle_count + draft->given->triangle_count / 4;
    draft->triangles = HSB_ALLOCATE(draft->memory, draft->triangle_capacity, drafted_triangle);
    draft->node_vertices = HSB_ALLOCATE(draft->memory, node_count, uint32_t);
    HSB_TRY(hsb_arena_status(draft->memory));
    memset(draft->node_vertices, 0xff, node_count * sizeof(uint32_t));
    for (uint32_t t = 0; t < draft->given->triangle_count; t++) {
        draft->triangles[draft->triangle_count++] = (drafted_triangle){draft->given->triangles[t], t};
    }
    for (size_t i = 0; i < former_count; i++) {
        append_vertex(draft, former[i]);
    }
    return hsb_arena_status(draft->memory);
}

added_vertex *hsb_draft_find(const display_draft *draft, uint64_t key, vec3 position)
{
    const uint32_t place = draft->keys.count > 0 ? key_table_find(&draft->keys, key) : HSB_NONE;
    return place != HSB_NONE && vec3_distance(draft->added[place].position, position) <= draft->tolerance
               ? &draft->added[place]
               : NULL;
}

uint32_t hsb_draft_vertex(display_draft *draft, added_vertex vertex)
{
    added_vertex *const found = hsb_draft_find(draft, vertex.key, vertex.position);
    if (found == NULL) {
        return append_vertex(draft, vertex);
    }
    *found = vertex;
    return (uint32_t)(draft->given->vertex_count + (size_t)(found - draft->added));
}

void hsb_draft_triangle(display_draft *draft, triangle corners, uint32_t source)
{
    drafted_triangle *const list =
        with_room(draft->memory, draft->triangles, draft->triangle_count, &draft->triangle_capacity, sizeof *list);
    if (list != NULL) {
        draft->triangles = list;
        list[draft->triangle_count++] = (drafted_triangle){corners, source};
    }
}

void hsb_draft_segment(display_draft *draft, lip_segment segment)
{
    lip_segment *const list =
        with_room(draft->memory, draft->segments, draft->segment_count, &draft->segment_capacity, sizeof *list);
    if (list != NULL) {
        draft->segments = list;
        list[draft->segment_count++] = segment;
    }
}
