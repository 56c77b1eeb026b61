/* Sharing out a mesh's edges and triangles among its vertices, and ordering those in a tree. */
#include "collision/collision_mesh.h"

#include <string.h>

#include "base/box_tree.h"
#include "base/status.h"
#include "mesh/adjacency.h"

static bool is_listed(const uint32_t *items, size_t count, uint32_t item)
{
    for (size_t i = 0; i < count; i++) {
        if (items[i] == item) {
            return true;
        }
    }
    return false;
}

/* Appends an item to a list of `count`, among the first `own_count` if it belongs to the vertex. */
static void append(uint32_t *items, uint32_t count, uint32_t item, bool belongs, uint32_t *own_count)
{
    items[count] = item;
    if (belongs) {
        items[count] = items[*own_count];
        items[(*own_count)++] = item;
    }
}

/* What is shared belongs to the corner that lies farthest back along one direction, so that all get about as much. */
static bool comes_before(const surface *rest, uint32_t a, uint32_t b)
{
    const vec3 oblique = {0.48, 0.6, 0.64};
    const double first = vec3_dot(oblique, rest->vertices[a]);
    const double second = vec3_dot(oblique, rest->vertices[b]);
    return first < second || (first == second && a < b);
}

static void list_around(const adjacency *sides, uint32_t vertex, collision_mesh *mesh)
{
    const surface *const rest = &mesh->rest;
    uint32_t *const neighbours = mesh->neighbours.items + mesh->neighbours.firsts[vertex];
    uint32_t *const triangles = mesh->triangles.items + mesh->triangles.firsts[vertex];
    uint32_t neighbour_count = 0;
    uint32_t triangle_count = 0;
    for (uint32_t i = sides->first_leaving[vertex]; i < sides->first_leaving[vertex + 1]; i++) {
        const uint32_t side = sides->leaving[i];
        if (triangle_is_collapsed(rest->triangles[side / 3])) {
            continue;
        }
        const uint32_t others[2] = {side_end(rest, side), side_end(rest, side_next(side))};
        const bool owns[2] = {comes_before(rest, vertex, others[0]), comes_before(rest, vertex, others[1])};
        append(triangles, triangle_count++, side / 3, owns[0] && owns[1], &mesh->own_triangle_counts[vertex]);
        for (size_t k = 0; k < 2; k++) {
            if (!is_listed(neighbours, neighbour_count, others[k])) {
                append(neighbours, neighbour_count++, others[k], owns[k], &mesh->own_edge_counts[vertex]);
            }
        }
    }
    if (rest->triangle_count == 0 && rest->vertex_count == 2) {
        append(neighbours, neighbour_count++, 1 - vertex, vertex == 0, &mesh->own_edge_counts[vertex]);
    }
    mesh->neighbours.firsts[vertex + 1] = mesh->neighbours.firsts[vertex] + neighbour_count;
    mesh->triangles.firsts[vertex + 1] = mesh->triangles.firsts[vertex] + triangle_count;
    for (size_t i = 0; i < neighbour_count; i++) {
        mesh->spans[vertex] += vec3_distance(rest->vertices[vertex], rest->vertices[neighbours[i]]) / neighbour_count;
    }
}

typedef struct tree_job {
    collision_mesh *mesh;
    uint32_t *used; /* The vertices that are part of the mesh. */
    box_tree order;
} tree_job;

static box box_of_vertex(const void *context, uint32_t item)
{
    const tree_job *const job = context;
    const vec3 at = job->mesh->rest.vertices[job->used[item]];
    return (box){at, at};
}

/* It follows the box tree's nodes, and then halves the run of slots in each of its leaves. */
static void add_node(const tree_job *job, box_node from)
{
    collision_mesh *const mesh = job->mesh;
    tree_node *const node = &mesh->nodes[mesh->node_count++];
    if (from.count == 1) {
        node->vertex = job->used[job->order.items[from.first]];
        return;
    }
    const uint32_t half = from.count / 2;
    add_node(job, from.count == 0 ? job->order.nodes[from.first] : (box_node){.first = from.first, .count = half});
    node->second_child = (uint32_t)mesh->node_count;
    add_node(job, from.count == 0 ? job->order.nodes[from.first + 1]
                                  : (box_node){.first = from.first + half, .count = from.count - half});
}

static hssbem_status fill_mesh(arena *scratch, collision_mesh *mesh)
{
    const surface *const rest = &mesh->rest;
    tree_job job = {.mesh = mesh, .used = HSB_ALLOCATE(scratch, rest->vertex_count, uint32_t)};
    adjacency sides;
    HSB_TRY(hsb_find_adjacency(rest, scratch, &sides));
    size_t count = 0;
    for (uint32_t vertex = 0; vertex < rest->vertex_count; vertex++) {
        list_around(&sides, vertex, mesh);
        if (rest->triangle_count == 0 || mesh->spans[vertex] > 0) {
            job.used[count++] = vertex;
        }
        mesh->mean_span += mesh->spans[vertex];
    }
    mesh->mean_span /= (double)count;
    HSB_TRY(hsb_box_tree_build(count, box_of_vertex, &job, scratch, &job.order));
    add_node(&job, job.order.nodes[0]);
    return HSSBEM_OK;
}

hssbem_status hsb_collision_mesh_create(const surface *rest, arena *owner, collision_mesh *made)
{
    const size_t count = rest->vertex_count;
    *made = (collision_mesh){.rest = *rest,
                             .neighbours = {HSB_ALLOCATE(owner, count + 1, uint32_t),
                                            HSB_ALLOCATE(owner, 6 * rest->triangle_count + 2, uint32_t)},
                             .own_edge_counts = HSB_ALLOCATE(owner, count, uint32_t),
                             .triangles = {HSB_ALLOCATE(owner, count + 1, uint32_t),
                                           HSB_ALLOCATE(owner, 3 * rest->triangle_count, uint32_t)},
                             .own_triangle_counts = HSB_ALLOCATE(owner, count, uint32_t),
                             .spans = HSB_ALLOCATE(owner, count, double),
                             .nodes = HSB_ALLOCATE(owner, 2 * count, tree_node)};
    HSB_TRY(hsb_arena_status(owner));
    arena scratch = {0};
    const hssbem_status status = fill_mesh(&scratch, made);
    hsb_arena_free(&scratch);
    return status;
}
