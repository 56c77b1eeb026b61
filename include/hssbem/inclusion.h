/* Inclusions, such as tumours and cysts, and cavities that can be put under pressure. Each is a closed surface inside
 * the body. Its vertices are not nodes, and a frame costs no more for it. */
#ifndef HSSBEM_INCLUSION_H
#define HSSBEM_INCLUSION_H

#include <stddef.h>

#include "builder.h"
#include "mesh.h"
#include "model.h"
#include "status.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Fills one closed surface with a material of its own, which is bonded to the one around it. Young's modulus is within
 * a factor of 1e5 of the builder's, and the Poisson ratio lies in (-1, 0.5]. A density of 0 takes that of the material
 * around it. An inclusion may lie inside another inclusion or around others, but may touch nothing. Errors: ARGUMENT,
 * BAD_MESH (with where), UNSUPPORTED (collocation), CAPACITY (past 1,024 with the cavities), MEMORY. */
hssbem_status hssbem_builder_add_inclusion(hssbem_builder *builder, const hssbem_mesh *mesh, double young,
                                           double poisson, double density);

/* Empties one closed surface, under the rules for an inclusion. A cavity may enclose no other surface. Errors: those of
 * hssbem_builder_add_inclusion. */
hssbem_status hssbem_builder_add_cavity(hssbem_builder *builder, const hssbem_mesh *mesh);

/* Makes of one closed surface a mesh that touches neither the builder's surface nor what was added before. What lies
 * outside the body or in another inclusion is cut off, with a gap of a fraction of an edge; that may leave several
 * pieces. A segment that touches nothing comes back as the same handle. The caller destroys the result in either case.
 * Errors: ARGUMENT, BAD_MESH (also if next to nothing is left), UNSUPPORTED (a cut mesh), MEMORY. */
hssbem_status hssbem_builder_trim(const hssbem_builder *builder, const hssbem_mesh *segment, hssbem_mesh **trimmed);

/* These read back what was added, under the numbers that the model will have. A mesh belongs to the builder, and is
 * NULL if the number is out of range. A NULL builder has no inclusions or cavities. */
size_t hssbem_builder_inclusion_count(const hssbem_builder *builder);
const hssbem_mesh *hssbem_builder_inclusion_mesh(const hssbem_builder *builder, size_t inclusion);
size_t hssbem_builder_cavity_count(const hssbem_builder *builder);
const hssbem_mesh *hssbem_builder_cavity_mesh(const hssbem_builder *builder, size_t cavity);
/* Gives the material of an inclusion just as it was added. Any output may be NULL. Errors: ARGUMENT. */
hssbem_status hssbem_builder_get_inclusion_material(const hssbem_builder *builder, size_t inclusion, double *young,
                                                    double *poisson, double *density);

/* Inclusions are numbered from 0 in the order in which they were added, and so are cavities. A mesh belongs to the
 * model, and is NULL if the number is out of range. A NULL model has none. Frame-safe. */
size_t hssbem_model_inclusion_count(const hssbem_model *model);
const hssbem_mesh *hssbem_model_inclusion_mesh(const hssbem_model *model, size_t inclusion);
size_t hssbem_model_cavity_count(const hssbem_model *model);
const hssbem_mesh *hssbem_model_cavity_mesh(const hssbem_model *model, size_t cavity);

/* Gives the material that the model has for an inclusion. A Poisson ratio of 0.5 comes back slightly lower, as the
 * value that the model computes with. A model without a density has no mass anywhere, so its inclusions have a density
 * of 0 whatever they were added with. Any output may be NULL. Errors: ARGUMENT. Frame-safe. */
hssbem_status hssbem_model_get_inclusion_material(const hssbem_model *model, size_t inclusion, double *young,
                                                  double *poisson, double *density);

#ifdef __cplusplus
}
#endif

#endif
