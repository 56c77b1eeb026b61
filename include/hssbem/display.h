/* A display moves a detailed mesh or a point set with a body, for drawing. One thread uses it at a time:
 * usually the one that renders, with a snapshot from hssbem_body_copy_answer. */
#ifndef HSSBEM_DISPLAY_H
#define HSSBEM_DISPLAY_H

#include <stddef.h>
#include <stdint.h>

#include "body.h"
#include "locator.h"
#include "mesh.h"
#include "model.h"
#include "status.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hssbem_display hssbem_display;

/* Binds a mesh to the model's surface. The mesh may be open, dirty or without triangles, but must lie near the model's
 * surface, in the same units. Its normals follow its winding, and copies of a vertex along a seam get the same one. A
 * vertex that has none takes the model's outward normal. If the model has been cut, give the mesh without the cuts: it
 * is cut here, and hssbem_display_mesh returns the result. Errors: ARGUMENT, MEMORY. */
hssbem_status hssbem_display_create(const hssbem_model *model, const hssbem_mesh *mesh, hssbem_display **display);
/* Binds a mesh that lies in the material, such as vessels or a tumour. What pokes out follows the nearest surface.
 * Errors: ARGUMENT, MEMORY, UNSUPPORTED (collocation). */
hssbem_status hssbem_display_create_inside(const hssbem_model *model, const hssbem_mesh *mesh,
                                           hssbem_display **display);
/* Makes the display for a model that hssbem_model_cut made of this display's. Its mesh is cut too, and one on the
 * surface gains the wound. Vertices keep their numbers and their normals, and new ones follow. Any thread may call this
 * while another draws with `display`, but not while its normals are set. Errors: ARGUMENT, MEMORY. */
hssbem_status hssbem_display_cut(const hssbem_display *display, const hssbem_model *cut, hssbem_display **made);
void hssbem_display_destroy(hssbem_display *display);

/* Returns the mesh to draw, at rest, or NULL for NULL. The display owns it. Frame-safe. */
const hssbem_mesh *hssbem_display_mesh(const hssbem_display *display);
/* Writes three parents and their weights for each vertex, by which to interpolate texture coordinates or colours. A
 * vertex that the host gave is its own parent, and the parents of any other come before it. Inside the wound, all
 * weights are 0. Errors: ARGUMENT. Frame-safe. */
hssbem_status hssbem_display_get_parents(const hssbem_display *display, size_t vertex_count, uint32_t *parents,
                                         double *weights);
/* Writes for each triangle the one of the host's mesh that it is a share of, or HSSBEM_NO_TRIANGLE for a face of the
 * wound. Errors: ARGUMENT. Frame-safe. */
hssbem_status hssbem_display_get_sources(const hssbem_display *display, size_t triangle_count, uint32_t *sources);

/* Returns the count of vertices in the display's mesh, or 0 for NULL. Frame-safe. */
size_t hssbem_display_vertex_count(const hssbem_display *display);

/* Replaces the normals at rest, for a mesh with hard edges or normals of its own. Errors: ARGUMENT. Frame-safe. */
hssbem_status hssbem_display_set_normals(hssbem_display *display, size_t vertex_count, const double *xyz);
/* Reads the normals at rest back. They have unit length, and are rounded to single precision. Errors: ARGUMENT. Frame-
 * safe. */
hssbem_status hssbem_display_get_normals(const hssbem_display *display, size_t vertex_count, double *xyz);

/* Writes the position and unit normal of each vertex, for the last answer of any body of the model. Either array may
 * be NULL. A stride is the bytes from one vertex to the next: a multiple of 4 from 12 up, or 0 for 12. The bytes in
 * between are left alone. Errors: ARGUMENT. Frame-safe. */
hssbem_status hssbem_display_get_vertices(hssbem_display *display, hssbem_body *body, size_t vertex_count,
                                          float *positions, size_t position_stride, float *normals,
                                          size_t normal_stride);

#ifdef __cplusplus
}
#endif

#endif
