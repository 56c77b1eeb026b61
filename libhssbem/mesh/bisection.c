/* An edge is split only when it is the longest of both its triangles, which is found by walking to ever longer ones. */
#include "mesh/bisection.h"

#include <string.h>

#include "base/sizes.h"
#include "base/status.h"
#include "mesh/adjacency.h"
#include "mesh/weld.h"

/* Lengths that differ by less are equal, so that rounding does not choose between them. */
static const double distinct_ratio = 1 + 1e-6;

hssbem_status hsb_bisection_start(const surface *shape, size_t max_triangles, arena *owner, bisection *started)
{
    surface welded;
    adjacency neighbours;
    HSB_TRY(hsb_weld(shape, owner, &welded, NULL));
    HSB_TRY(hsb_find_adjacency(&welded, owner, &neighbours));
    const size_t capacity = size_max(max_triangles, shape->triangle_count);
    const size_t max_new_vertices = (capacity - shape->triangle_count) / 2;
    *started = (bisection){.parents = HSB_ALLOCATE(owner, max_new_vertices, vertex_pair),
                           .descents = HSB_ALLOCATE(owner, capacity, descent),
                           .first_new_vertex = shape->vertex_count,
                           .max_triangles = capacity,
                           .vertices = HSB_ALLOCATE(owner, shape->vertex_count + max_new_vertices, vec3),
                           .triangles = HSB_ALLOCATE(owner, capacity, triangle),
                           .twins = HSB_ALLOCATE(owner, 3 * capacity, uint32_t)};
    HSB_TRY(hsb_arena_status(owner));
    memcpy(started->vertices, shape->vertices, shape->vertex_count * sizeof(vec3));
    memcpy(started->triangles, shape->triangles, shape->triangle_count * sizeof(triangle));
    memcpy(started->twins, neighbours.twins, 3 * shape->triangle_count * sizeof(uint32_t));
    for (uint32_t t = 0; t < shape->triangle_count; t++) {
        started->descents[t].origin = t;
    }
    started->shape = (surface){shape->vertex_count, shape->triangle_count, started->vertices, started->triangles};
    return HSSBEM_OK;
}

static vec3 side_vector(const surface *shape, uint32_t side)
{
    return vec3_sub(shape->vertices[side_end(shape, side)], shape->vertices[side_start(shape, side)]);
}

/* The longest side of the same triangle, which is this one if no other is longer. */
static uint32_t longest_beside(const surface *shape, uint32_t side)
{
    uint32_t longest = side;
    for (uint32_t other = side_next(side); other != side; other = side_next(other)) {
        if (vec3_length(side_vector(shape, other)) > distinct_ratio * vec3_length(side_vector(shape, longest))) {
            longest = other;
        }
    }
    return longest;
}

static void join(bisection *work, uint32_t side, uint32_t twin)
{
    work->twins[side] = twin;
    work->twins[twin] = side;
}

/* The side keeps its first half. Returns the second, which is on a new triangle. */
static uint32_t split_triangle(bisection *work, uint32_t side, uint32_t middle)
{
    const uint32_t old = side / 3;
    const uint32_t added = (uint32_t)work->shape.triangle_count++;
    const uint32_t second = 3 * added + side % 3;
    work->descents[old].halvings++;
    work->descents[added] = work->descents[old];
    work->triangles[added] = work->triangles[old];
    work->triangles[added].corners[side % 3] = middle;
    work->triangles[old].corners[side_next(side) % 3] = middle;
    join(work, side_next(second), work->twins[side_next(side)]);
    join(work, side_next(side), side_previous(second));
    return second;
}

static void split_edge(bisection *work, uint32_t side)
{
    const surface *const shape = &work->shape;
    const uint32_t twin = work->twins[side];
    const bool opposed = vec3_dot(side_vector(shape, side), side_vector(shape, twin)) < 0;
    const vertex_pair edge = {{side_start(shape, side), side_end(shape, side)}};
    const uint32_t middle = (uint32_t)work->shape.vertex_count++;
    work->parents[middle - work->first_new_vertex] = edge;
    work->vertices[middle] = vec3_scale(0.5, vec3_add(work->vertices[edge.ends[0]], work->vertices[edge.ends[1]]));
    const uint32_t second = split_triangle(work, side, middle);
    const uint32_t twins_second = split_triangle(work, twin, middle);
    join(work, side, opposed ? twins_second : twin);
    join(work, second, opposed ? twin : twins_second);
}

bool hsb_bisect(bisection *work, size_t triangle_index)
{
    const uint32_t halvings = work->descents[triangle_index].halvings;
    while (work->descents[triangle_index].halvings == halvings) {
        if (work->shape.triangle_count + 2 > work->max_triangles) {
            return false;
        }
        uint32_t side = longest_beside(&work->shape, 3 * (uint32_t)triangle_index);
        while (longest_beside(&work->shape, work->twins[side]) != work->twins[side]) {
            side = longest_beside(&work->shape, work->twins[side]);
        }
        split_edge(work, side);
    }
    return true;
}
