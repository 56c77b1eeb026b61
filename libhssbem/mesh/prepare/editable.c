/* The storage of a mesh that is being edited. */
#include "mesh/prepare/editable.h"

#include <string.h>

#include "base/status.h"
#include "mesh/queries.h"

facet hsb_facet_of(vec3 a, vec3 b, vec3 c)
{
    const vec3 edges[3] = {vec3_sub(b, a), vec3_sub(c, b), vec3_sub(a, c)};
    const vec3 squares = {vec3_dot(edges[0], edges[0]), vec3_dot(edges[1], edges[1]), vec3_dot(edges[2], edges[2])};
    const vec3 normal = vec3_cross(edges[0], edges[1]);
    const double twice_area = vec3_length(normal);
    if (!(twice_area > 0)) {
        return (facet){normal, 0};
    }
    /* The smallest angle lies between the two longest edges. */
    const double longest_two =
        vec3_largest((vec3){squares.x * squares.y, squares.y * squares.z, squares.z * squares.x});
    return (facet){vec3_scale(1 / twice_area, normal), twice_area / sqrt(longest_two)};
}

vec3 hsb_vertex_area_normal(const editable *mesh, uint32_t vertex, double *area)
{
    vec3 sum = {0, 0, 0};
    double total = 0;
    for (uint32_t side = mesh->states[vertex].side; side != HSB_NONE; side = next_spoke(mesh, side)) {
        const vec3 normal = vec3_area_normal(mesh->positions[vertex], mesh->positions[head_of(mesh, side)],
                                             mesh->positions[tail_of(mesh, side_previous(side))]);
        sum = vec3_add(sum, normal);
        total += vec3_dot(normal, mesh->facets[side / 3].normal);
    }
    if (area != NULL) {
        *area = total;
    }
    return sum;
}

uint32_t hsb_find_side(const editable *mesh, uint32_t from, uint32_t to)
{
    uint32_t side = mesh->states[from].side;
    while (side != HSB_NONE && head_of(mesh, side) != to) {
        side = next_spoke(mesh, side);
    }
    return side;
}

hssbem_status hsb_editable_reserve(editable *mesh, size_t count)
{
    const size_t needed = size_max(mesh->vertex_count, mesh->triangle_count) + count;
    if (needed > mesh->capacity) {
        arena *const memory = &mesh->memory;
        mesh->capacity = size_max(needed, 2 * mesh->capacity);
        mesh->positions = hsb_arena_resize(memory, mesh->positions, mesh->capacity, sizeof(vec3));
        mesh->states = hsb_arena_resize(memory, mesh->states, mesh->capacity, sizeof(vertex_state));
        mesh->triangles = hsb_arena_resize(memory, mesh->triangles, mesh->capacity, sizeof(triangle));
        mesh->facets = hsb_arena_resize(memory, mesh->facets, mesh->capacity, sizeof(facet));
        mesh->twins = hsb_arena_resize(memory, mesh->twins, mesh->capacity, 3 * sizeof(uint32_t));
        mesh->creases = hsb_arena_resize(memory, mesh->creases, mesh->capacity, 3 * sizeof(bool));
    }
    return hsb_arena_status(&mesh->memory);
}

static hssbem_status index_triangles(editable *mesh)
{
    box_index *const index = &mesh->index;
    const surface shape = editable_surface(mesh);
    hsb_arena_free(&index->memory);
    HSB_TRY(hsb_surface_tree_build(&shape, &index->memory, &index->tree));
    index->slots = HSB_ALLOCATE(&index->memory, shape.triangle_count, uint32_t);
    index->leaves = HSB_ALLOCATE(&index->memory, shape.triangle_count, uint32_t);
    index->parents = HSB_ALLOCATE(&index->memory, index->tree.node_count, uint32_t);
    HSB_TRY(hsb_arena_status(&index->memory));
    for (uint32_t n = 0; n < index->tree.node_count; n++) {
        const box_node *const node = &index->tree.nodes[n];
        if (node->count == 0) {
            index->parents[node->first] = index->parents[node->first + 1] = n;
        }
        for (uint32_t slot = node->first; slot < node->first + node->count; slot++) {
            index->slots[index->tree.items[slot]] = slot;
            index->leaves[index->tree.items[slot]] = n;
        }
    }
    return HSSBEM_OK;
}

hssbem_status hsb_editable_compact(editable *mesh)
{
    uint32_t *const vertex_numbers = HSB_ALLOCATE(&mesh->memory, mesh->vertex_count, uint32_t);
    uint32_t *const triangle_numbers = HSB_ALLOCATE(&mesh->memory, mesh->triangle_count, uint32_t);
    HSB_TRY(hsb_arena_status(&mesh->memory));
    uint32_t count = 0;
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        if (mesh->states[v].side != HSB_NONE) {
            mesh->positions[count] = mesh->positions[v];
            mesh->states[count] = mesh->states[v];
            vertex_numbers[v] = count++;
        }
    }
    mesh->vertex_count = count;
    count = 0;
    for (uint32_t t = 0; t < mesh->triangle_count; t++) {
        triangle_numbers[t] = is_live(mesh, t) ? count++ : HSB_NONE;
    }
    for (uint32_t t = 0; t < mesh->triangle_count; t++) {
        const uint32_t moved = triangle_numbers[t];
        for (uint32_t k = 0; k < 3 && moved != HSB_NONE; k++) {
            const uint32_t twin = mesh->twins[3 * t + k];
            const uint32_t vertex = vertex_numbers[mesh->triangles[t].corners[k]];
            mesh->triangles[moved].corners[k] = vertex;
            mesh->states[vertex].side = 3 * moved + k;
            mesh->twins[3 * moved + k] = 3 * triangle_numbers[twin / 3] + twin % 3;
            mesh->creases[3 * moved + k] = mesh->creases[3 * t + k];
            mesh->facets[moved] = mesh->facets[t];
        }
    }
    mesh->triangle_count = count;
    hsb_arena_drop(&mesh->memory, vertex_numbers);
    hsb_arena_drop(&mesh->memory, triangle_numbers);
    return index_triangles(mesh);
}

hssbem_status hsb_editable_create(const surface *start, const scan *reference, double size, editable *mesh)
{
    *mesh = (editable){.reference = reference,
                       .vertex_count = start->vertex_count,
                       .triangle_count = start->triangle_count,
                       .live_count = start->triangle_count};
    adjacency neighbours;
    HSB_TRY(hsb_editable_reserve(mesh, start->triangle_count / 8));
    HSB_TRY(hsb_find_adjacency(start, &mesh->index.memory, &neighbours));
    memcpy(mesh->positions, start->vertices, start->vertex_count * sizeof(vec3));
    memcpy(mesh->twins, neighbours.twins, 3 * start->triangle_count * sizeof(uint32_t));
    for (size_t v = 0; v < start->vertex_count; v++) {
        mesh->states[v] = (vertex_state){.side = HSB_NONE, .size = size};
    }
    for (uint32_t t = 0; t < start->triangle_count; t++) {
        const facet face =
            hsb_facet_of(surface_corner(start, t, 0), surface_corner(start, t, 1), surface_corner(start, t, 2));
        hsb_editable_put(mesh, t, start->triangles[t], face);
    }
    return hsb_editable_compact(mesh);
}

void hsb_editable_free(editable *mesh)
{
    hsb_arena_free(&mesh->index.memory);
    hsb_arena_free(&mesh->memory);
}

static bool box_holds(box outer, box inner)
{
    return vec3_largest(vec3_max(vec3_sub(outer.low, inner.low), vec3_sub(inner.high, outer.high))) <= 0;
}

void hsb_editable_put(editable *mesh, uint32_t t, triangle corners, facet face)
{
    mesh->triangles[t] = corners;
    mesh->facets[t] = face;
    for (uint32_t k = 0; k < 3; k++) {
        mesh->states[corners.corners[k]].side = 3 * t + k;
    }
    box_index *const index = &mesh->index;
    if (t < index->tree.item_count) {
        const surface shape = editable_surface(mesh);
        const box bounds = surface_triangle_box(&shape, t);
        index->tree.boxes[index->slots[t]] = bounds;
        /* The root is its own parent. */
        for (uint32_t n = index->leaves[t]; !box_holds(index->tree.nodes[n].bounds, bounds); n = index->parents[n]) {
            index->tree.nodes[n].bounds = box_join(index->tree.nodes[n].bounds, bounds);
        }
    }
}

void hsb_editable_remove(editable *mesh, uint32_t t)
{
    mesh->triangles[t].corners[0] = HSB_NONE;
    mesh->live_count--;
    if (t < mesh->index.tree.item_count) {
        mesh->index.tree.boxes[mesh->index.slots[t]] = box_empty();
    }
}
