/* Vectors, and ending the program when a call fails. */
#ifndef MASS_SPRING_COMMON_H
#define MASS_SPRING_COMMON_H

#include <hssbem.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

/* An array of triples has the layout of an xyz array. */
typedef struct triple {
    double at[3];
} triple;

/* a + factor b */
static inline triple plus(triple a, double factor, triple b)
{
    return (triple){{a.at[0] + factor * b.at[0], a.at[1] + factor * b.at[1], a.at[2] + factor * b.at[2]}};
}

static inline triple times(double factor, triple a)
{
    return (triple){{factor * a.at[0], factor * a.at[1], factor * a.at[2]}};
}

static inline double dot(triple a, triple b)
{
    return a.at[0] * b.at[0] + a.at[1] * b.at[1] + a.at[2] * b.at[2];
}

static inline triple cross(triple a, triple b)
{
    return (triple){{a.at[1] * b.at[2] - a.at[2] * b.at[1], a.at[2] * b.at[0] - a.at[0] * b.at[2],
                     a.at[0] * b.at[1] - a.at[1] * b.at[0]}};
}

static inline triple mesh_vertex(const hssbem_mesh *mesh, size_t vertex)
{
    return ((const triple *)hssbem_mesh_positions(mesh))[vertex];
}

static inline triple mesh_corner(const hssbem_mesh *mesh, size_t triangle, size_t corner)
{
    return mesh_vertex(mesh, hssbem_mesh_triangles(mesh)[3 * triangle + corner]);
}

static inline _Noreturn void fail(const char *message)
{
    fprintf(stderr, "mass_spring: %s\n", message);
    exit(EXIT_FAILURE);
}

static inline void check(hssbem_status status)
{
    if (status != HSSBEM_OK) {
        fail(hssbem_error_message());
    }
}

/* Returns zeroed memory, which the caller frees. */
static inline void *allocate(size_t count, size_t size)
{
    void *const memory = calloc(count > 0 ? count : 1, size);
    if (memory == NULL) {
        fail("out of memory");
    }
    return memory;
}

#endif
