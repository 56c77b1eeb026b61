/* A selection gathers vertices of a mesh, usually as anchors for hssbem_builder_fix. One thread uses it at a time.
 * Copies of a vertex, which have equal coordinates, are selected together. */
#ifndef HSSBEM_SELECTION_H
#define HSSBEM_SELECTION_H

#include <stddef.h>
#include <stdint.h>

#include "mesh.h"
#include "status.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hssbem_selection hssbem_selection;

/* Creates an empty selection. Errors: ARGUMENT, MEMORY. */
hssbem_status hssbem_selection_create(const hssbem_mesh *mesh, hssbem_selection **selection);
void hssbem_selection_destroy(hssbem_selection *selection);

/* These give the selected vertices, in rising order. The list belongs to the selection, and changes with it. A NULL
 * selection is empty. Frame-safe. */
size_t hssbem_selection_count(const hssbem_selection *selection);
const uint32_t *hssbem_selection_vertices(const hssbem_selection *selection);

/* Empties the selection. Frame-safe. */
void hssbem_selection_clear(hssbem_selection *selection);
/* Adds vertices by their numbers. Errors: ARGUMENT. Frame-safe. */
hssbem_status hssbem_selection_add_vertices(hssbem_selection *selection, size_t count, const uint32_t *vertices);

/* The calls below pass over vertices that no triangle uses, unless the mesh has no triangles. */

/* These add the vertices in a region or on its boundary. A half-space is the side that its normal points to.
 * Errors: ARGUMENT. Frame-safe. */
hssbem_status hssbem_selection_add_box(hssbem_selection *selection, const double low[3], const double high[3]);
hssbem_status hssbem_selection_add_sphere(hssbem_selection *selection, const double centre[3], double radius);
hssbem_status hssbem_selection_add_half_space(hssbem_selection *selection, const double point[3],
                                              const double normal[3]);

/* Adds the vertices within a distance of another mesh's triangles, or of its vertices if it has none.
 * Errors: ARGUMENT, MEMORY. */
hssbem_status hssbem_selection_add_near(hssbem_selection *selection, const hssbem_mesh *other, double distance);

/* Carries over a selection on another mesh of the same surface, such as the scan that this mesh was prepared from. A
 * selected area that falls between this mesh's vertices gets the nearest ones; one on a part that this mesh lacks gets
 * none. Errors: ARGUMENT, MEMORY. */
hssbem_status hssbem_selection_add_selection(hssbem_selection *selection, const hssbem_selection *other);

#ifdef __cplusplus
}
#endif

#endif
