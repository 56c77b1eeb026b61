/* A report says what is wrong with a mesh, however dirty, and where. It is immutable: any number of threads may read
 * it. Vertices with equal coordinates count as one, under the lowest of their numbers. */
#ifndef HSSBEM_REPORT_H
#define HSSBEM_REPORT_H

#include <stddef.h>
#include <stdint.h>

#include "mesh.h"
#include "status.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hssbem_report hssbem_report;

/* Each finding has triangles, a position, and the size named here. Degenerate triangles, non-manifold edges, holes and
 * pinched vertices also have vertices. */
typedef enum hssbem_finding {
    /* These are faults, for which a builder refuses the mesh. */
    HSSBEM_FINDING_DEGENERATE_TRIANGLE = 0, /* its corners lie on a line; its longest edge */
    HSSBEM_FINDING_DUPLICATE_TRIANGLE = 1,  /* the first triangle and a copy, wound either way; its area */
    HSSBEM_FINDING_NON_MANIFOLD_EDGE = 2,   /* an edge of more than two triangles; its length */
    HSSBEM_FINDING_HOLE = 3,                /* a triangle and two vertices for each edge of the rim; its length */
    HSSBEM_FINDING_PINCHED_VERTEX = 4,      /* where sheets meet in a point; their number */
    HSSBEM_FINDING_ONE_SIDED = 5,           /* a component like a Moebius strip; its area */
    HSSBEM_FINDING_NO_VOLUME = 6,           /* a closed component that encloses nothing; its area */
    HSSBEM_FINDING_CROSSING = 7,            /* two triangles that cross or touch; the smaller area */
    /* These are flaws that cost accuracy. */
    HSSBEM_FINDING_SLIVER = 8,     /* a triangle with an angle under 10 degrees; that angle, in degrees */
    HSSBEM_FINDING_THIN_PLACE = 9, /* an area whose edges are longer than the body is thick; the least thickness */
    /* A component is a set of triangles that are joined through edges. Those with the most triangles come first. The
     * size is the volume, which is negative if the triangles are wound inwards. */
    HSSBEM_FINDING_COMPONENT = 10,
    /* A cavity is a component that a builder takes for a void, since it lies in the material. The size is its volume,
     * which is positive if it is wound as the surface around it is: it is then more likely a segment of its own. */
    HSSBEM_FINDING_CAVITY = 11
} hssbem_finding;

/* Examines a mesh. The caller destroys the report. Errors: ARGUMENT, MEMORY. */
hssbem_status hssbem_report_create(const hssbem_mesh *mesh, hssbem_report **report);
void hssbem_report_destroy(hssbem_report *report);

/* Every call below is frame-safe. Those that return a number return 0 for NULL. */

/* Returns HSSBEM_OK if a builder would accept the mesh, and otherwise the builder's error and message.
 * Errors: ARGUMENT, BAD_MESH. */
hssbem_status hssbem_report_check(const hssbem_report *report);

/* Counts the findings of a kind. The search for crossings stops at a million. */
size_t hssbem_report_count(const hssbem_report *report, hssbem_finding kind);

/* These describe finding number `index` of a kind. Any output may be NULL, and the lists belong to the report.
 * Errors: ARGUMENT. */
hssbem_status hssbem_report_get_finding(const hssbem_report *report, hssbem_finding kind, size_t index,
                                        double position[3], double *size);
hssbem_status hssbem_report_get_triangles(const hssbem_report *report, hssbem_finding kind, size_t index, size_t *count,
                                          const uint32_t **triangles);
hssbem_status hssbem_report_get_vertices(const hssbem_report *report, hssbem_finding kind, size_t index, size_t *count,
                                         const uint32_t **vertices);

/* These give the count of distinct vertices that triangles use, and the box around them (around all vertices, if there
 * is no triangle). Errors: ARGUMENT. */
size_t hssbem_report_vertex_count(const hssbem_report *report);
hssbem_status hssbem_report_get_bounds(const hssbem_report *report, double low[3], double high[3]);

double hssbem_report_area(const hssbem_report *report);
/* Returns the volume of the material, without cavities, whichever way the triangles are wound. It is an estimate if
 * there are faults. */
double hssbem_report_volume(const hssbem_report *report);
/* Returns the smallest angle of any triangle, in degrees. */
double hssbem_report_smallest_angle(const hssbem_report *report);

#ifdef __cplusplus
}
#endif

#endif
