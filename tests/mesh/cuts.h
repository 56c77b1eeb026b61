/* Sheets to cut with, and a referee of the results. None of it needs the test framework. */
#ifndef TESTS_MESH_CUTS_H
#define TESTS_MESH_CUTS_H

#include "mesh/cut/cut.h"

/* The points of a sheet are centre + u along + v across + (bend u^2 + twist u v) normal, for u and v within their
 * ranges. Each vertex is then moved at random, by up to `tremor` in each direction. */
typedef struct stroke {
    vec3 centre, along, across;
    double u[2], v[2];
    double bend, twist, tremor;
    size_t cells[2];
} stroke;

surface stroke_sheet(stroke shape, arena *owner);

/* Returns a stroke near the mesh, whose edges are about `size` long. It is new, or goes on from the last, or repeats or
 * crosses that, or grazes the mesh. */
stroke random_stroke(const surface *shape, double size, const stroke *last, uint64_t *seed);

typedef struct cut_verdict {
    const char *fault; /* This is NULL if the cut keeps its contract. */
    size_t shell_count;
    long euler;             /* This is the Euler characteristic of the surface. */
    double smallest_volume; /* It is that of a shell, and is negative for a cavity. */
    double cut_area;        /* This counts all cuts, and one side of each. */
    double front_length;
    double smallest_angle; /* It is in degrees, and among the triangles that were made or split. */
} cut_verdict;

cut_verdict judge_cut(const hssbem_mesh *former, const uint8_t *faces_inwards, const hssbem_mesh *cut,
                      const cut_lineage *lineage);

#endif
