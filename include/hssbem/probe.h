/* A probe reads displacement, stress and strain at a set of material points, inside a body or on its surface. One
 * thread uses it at a time, with any body or snapshot of its model. */
#ifndef HSSBEM_PROBE_H
#define HSSBEM_PROBE_H

#include <stddef.h>
#include <stdint.h>

#include "body.h"
#include "model.h"
#include "status.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hssbem_probe hssbem_probe;

/* Creates a probe of up to a million points, given as xyz in the mesh's own coordinates. A point that is outside, or in
 * an empty cavity, is flagged and reads the fields of the nearest point on a surface. Errors: ARGUMENT, MEMORY,
 * CAPACITY, UNSUPPORTED (collocation). */
hssbem_status hssbem_probe_create(const hssbem_model *model, size_t count, const double *points, hssbem_probe **probe);
/* Creates a probe without stresses and strains, for a third of the time and a fifth of the memory. Errors: those of
 * hssbem_probe_create. */
hssbem_status hssbem_probe_create_for_displacements(const hssbem_model *model, size_t count, const double *points,
                                                    hssbem_probe **probe);
/* Creates a probe with a point at each node, for the stress on the surface. Errors: those of hssbem_probe_create. */
hssbem_status hssbem_probe_create_on_surface(const hssbem_model *model, hssbem_probe **probe);
/* Makes the probe of the same points for a model that hssbem_model_cut made of this probe's. A probe on the surface
 * gains the new nodes. Any thread may call this while another reads `probe`. Errors: ARGUMENT, MEMORY, CAPACITY. */
hssbem_status hssbem_probe_cut(const hssbem_probe *probe, const hssbem_model *cut, hssbem_probe **made);
void hssbem_probe_destroy(hssbem_probe *probe);

/* Every call below is frame-safe. `count` must be the probe's count of points. Errors: ARGUMENT, UNSUPPORTED. */

/* Returns the count of points, or 0 for NULL. */
size_t hssbem_probe_point_count(const hssbem_probe *probe);

/* Writes 1 for each point in the material or on its surface, and 0 for the others. */
hssbem_status hssbem_probe_get_inside(const hssbem_probe *probe, size_t count, uint8_t *is_inside);

/* These write the fields of the body's last answer. Stress and strain are xx yy zz xy yz xz for each point, with
 * tension positive. Strain is the tensor: its shear entries are half of the engineering ones. At finite strain
 * they are Cauchy's stress, and the left stretch tensor less the identity. */
hssbem_status hssbem_probe_get_displacements(hssbem_probe *probe, hssbem_body *body, size_t count, double *xyz);
hssbem_status hssbem_probe_get_stresses(hssbem_probe *probe, hssbem_body *body, size_t count, double *stress);
hssbem_status hssbem_probe_get_strains(hssbem_probe *probe, hssbem_body *body, size_t count, double *strain);

#ifdef __cplusplus
}
#endif

#endif
