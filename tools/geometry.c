/* Bounds, normals, and moved meshes. */
#include "geometry.h"

#include <stdlib.h>

#include "console.h"

bounds bounds_around(bounds first, bounds second)
{
    return (bounds){
        {fmin(first.low.x, second.low.x), fmin(first.low.y, second.low.y), fmin(first.low.z, second.low.z)},
        {fmax(first.high.x, second.high.x), fmax(first.high.y, second.high.y), fmax(first.high.z, second.high.z)}};
}

bounds bounds_of(const hssbem_mesh *mesh)
{
    const uint32_t *const corners = hssbem_mesh_triangles(mesh);
    const size_t corner_count = 3 * hssbem_mesh_triangle_count(mesh);
    bounds box = {{HUGE_VAL, HUGE_VAL, HUGE_VAL}, {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL}};
    for (size_t k = 0; k < (corner_count > 0 ? corner_count : hssbem_mesh_vertex_count(mesh)); k++) {
        const vector p = vector_at(hssbem_mesh_positions(mesh), corner_count > 0 ? corners[k] : k);
        box = bounds_around(box, (bounds){p, p});
    }
    return box;
}

double longest_side(bounds box)
{
    const vector size = plus(box.high, -1, box.low);
    return fmax(size.x, fmax(size.y, size.z));
}

double *triangle_normals(const hssbem_mesh *mesh)
{
    const size_t count = hssbem_mesh_triangle_count(mesh);
    const double *const positions = hssbem_mesh_positions(mesh);
    const uint32_t *const corners = hssbem_mesh_triangles(mesh);
    double *const normals = ALLOCATE(3 * count, double);
    double volume = 0;
    for (size_t t = 0; t < count; t++) {
        const vector a = vector_at(positions, corners[3 * t]);
        const vector normal = scaled(0.5, cross(plus(vector_at(positions, corners[3 * t + 1]), -1, a),
                                                plus(vector_at(positions, corners[3 * t + 2]), -1, a)));
        vector_put(normals, t, normal);
        volume += dot(normal, plus(a, -1, vector_at(positions, corners[0])));
    }
    for (size_t i = 0; i < 3 * count && volume < 0; i++) {
        normals[i] = -normals[i];
    }
    return normals;
}

double *vertex_normals(const hssbem_mesh *mesh)
{
    const uint32_t *const corners = hssbem_mesh_triangles(mesh);
    double *const of_triangles = triangle_normals(mesh);
    double *const normals = ALLOCATE(3 * hssbem_mesh_vertex_count(mesh), double);
    for (size_t k = 0; k < 3 * hssbem_mesh_triangle_count(mesh); k++) {
        vector_put(normals, corners[k], plus(vector_at(normals, corners[k]), 1.0 / 3, vector_at(of_triangles, k / 3)));
    }
    free(of_triangles);
    return normals;
}

hssbem_mesh *displaced(const hssbem_mesh *mesh, double factor, const double *displacements)
{
    const size_t count = hssbem_mesh_vertex_count(mesh);
    double *const moves = ALLOCATE(3 * count, double);
    for (size_t i = 0; i < 3 * count; i++) {
        moves[i] = factor * displacements[i];
    }
    hssbem_mesh *moved = NULL;
    check(hssbem_mesh_displace(mesh, count, moves, &moved));
    free(moves);
    return moved;
}

size_t longest_of(size_t count, const double *xyz)
{
    size_t longest = 0;
    for (size_t i = 1; i < count; i++) {
        longest = length_of(vector_at(xyz, i)) > length_of(vector_at(xyz, longest)) ? i : longest;
    }
    return longest;
}

size_t largest_of(size_t count, const double *values)
{
    size_t largest = 0;
    for (size_t i = 1; i < count; i++) {
        largest = values[i] > values[largest] ? i : largest;
    }
    return largest;
}

double *lengths_of(size_t count, const double *xyz)
{
    double *const lengths = ALLOCATE(count, double);
    for (size_t i = 0; i < count; i++) {
        lengths[i] = length_of(vector_at(xyz, i));
    }
    return lengths;
}
