/* A builder gathers what a model is made from. One thread uses it at a time. */
#ifndef HSSBEM_BUILDER_H
#define HSSBEM_BUILDER_H

#include <stddef.h>
#include <stdint.h>

#include "mesh.h"
#include "model.h"
#include "status.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hssbem_builder hssbem_builder;

/* A model has at most this many triangles. A build of that size needs over 100 GB. */
enum { HSSBEM_MOST_MODEL_TRIANGLES = 500000 };

/* The mesh must be closed, manifold and free of crossings; it may have several pieces and cavities, and face either
 * way. Young's modulus is positive and the Poisson ratio lies in (-1, 0.5].
 * Errors: ARGUMENT, BAD_MESH, CAPACITY (more than HSSBEM_MOST_MODEL_TRIANGLES), MEMORY, UNSUPPORTED (a cut mesh). */
hssbem_status hssbem_builder_create(const hssbem_mesh *mesh, double young, double poisson, hssbem_builder **builder);
void hssbem_builder_destroy(hssbem_builder *builder);

/* Gives the material that the builder was created with. Either output may be NULL. Errors: ARGUMENT. */
hssbem_status hssbem_builder_get_material(const hssbem_builder *builder, double *young, double *poisson);

/* Makes anchors (Dirichlet nodes) of these vertices, besides those that already are anchors. Errors: ARGUMENT. */
hssbem_status hssbem_builder_fix(hssbem_builder *builder, size_t count, const uint32_t *vertices);
/* Counts the fixed vertices. They include those of bones, the copies of a fixed vertex along a seam, and those that
 * refining a region put between two anchors, but none that no triangle uses. A NULL builder has none. */
size_t hssbem_builder_fixed_count(const hssbem_builder *builder);
/* Writes the fixed vertices in rising order. `count` must be hssbem_builder_fixed_count. Errors: ARGUMENT. */
hssbem_status hssbem_builder_get_fixed(const hssbem_builder *builder, size_t count, uint32_t *vertices);

/* Counts the bones that hssbem_builder_add_bone has added. A NULL builder has none. */
size_t hssbem_builder_bone_count(const hssbem_builder *builder);
/* Gives the vertices of a bone as they were added. The list belongs to the builder. Either output may be NULL. Errors:
 * ARGUMENT. */
hssbem_status hssbem_builder_get_bone(const hssbem_builder *builder, size_t bone, size_t *count,
                                      const uint32_t **vertices);

/* Chooses the method. The default is HSSBEM_METHOD_GALERKIN. Errors: ARGUMENT. */
hssbem_status hssbem_builder_set_method(hssbem_builder *builder, hssbem_method method);
/* Reads the method back. Errors: ARGUMENT. */
hssbem_status hssbem_builder_get_method(const hssbem_builder *builder, hssbem_method *method);

/* Sets how far displacements, and the force on an area of the surface, may be from the uncompressed solution, as a
 * fraction of it. The tolerance runs from 1e-6 to 0.5; the default is 0.01. Errors: ARGUMENT. */
hssbem_status hssbem_builder_set_tolerance(hssbem_builder *builder, double tolerance);
/* Reads the tolerance back. Errors: ARGUMENT. */
hssbem_status hssbem_builder_get_tolerance(const hssbem_builder *builder, double *tolerance);

/* Labels the model with the metres in one unit of length, for programs that load it. It scales nothing.
 * Errors: ARGUMENT. */
hssbem_status hssbem_builder_set_unit(hssbem_builder *builder, double metres_per_unit);
/* Reads the unit back. It is 0 until it is set. Errors: ARGUMENT. */
hssbem_status hssbem_builder_get_unit(const hssbem_builder *builder, double *metres_per_unit);

/* Sets the mass in a unit of volume, which gravity and vibration need. 0, the default, leaves it unknown.
 * Errors: ARGUMENT. */
hssbem_status hssbem_builder_set_density(hssbem_builder *builder, double density);
/* Reads the density back. Errors: ARGUMENT. */
hssbem_status hssbem_builder_get_density(const hssbem_builder *builder, double *density);

/* Sets how many of the lowest modes of vibration each solid gets: 0, the default, to 256. The build then needs a
 * density. Errors: ARGUMENT. */
hssbem_status hssbem_builder_set_mode_count(hssbem_builder *builder, size_t count);
/* Reads the count of modes back. Errors: ARGUMENT. */
hssbem_status hssbem_builder_get_mode_count(const hssbem_builder *builder, size_t *count);

/* A build calls this, on the thread that started it, with the fraction done. Returning nonzero cancels it. */
typedef int (*hssbem_progress_callback)(void *context, double fraction);
/* Sets the callback for progress. With NULL, the default, a build reports nothing. Errors: ARGUMENT. */
hssbem_status hssbem_builder_set_progress(hssbem_builder *builder, hssbem_progress_callback progress, void *context);
/* Reads the callback and its context back. Either output may be NULL. Errors: ARGUMENT. */
hssbem_status hssbem_builder_get_progress(const hssbem_builder *builder, hssbem_progress_callback *progress,
                                          void **context);

/* A host's parallel loop calls task(job, i) once for each i below count, on any threads and in any order, and returns
 * when all have returned. Tasks never call BLAS. */
typedef void (*hssbem_task)(void *job, size_t index);
typedef void (*hssbem_parallel_callback)(void *context, size_t count, hssbem_task task, void *job);
/* Lends a build the host's threads. With NULL, the default, a build starts a thread of its own for each core.
 * Errors: ARGUMENT. */
hssbem_status hssbem_builder_set_parallel(hssbem_builder *builder, hssbem_parallel_callback parallel, void *context);
/* Reads the callback and its context back. Either output may be NULL. Errors: ARGUMENT. */
hssbem_status hssbem_builder_get_parallel(const hssbem_builder *builder, hssbem_parallel_callback *parallel,
                                          void **context);

/* Sets the most memory that a build may need. With 0, the default, the limit is what the system allows this process.
 * Errors: ARGUMENT. */
hssbem_status hssbem_builder_set_memory_limit(hssbem_builder *builder, size_t bytes);
/* Reads the limit back as it was set, so the default reads as 0. Errors: ARGUMENT. */
hssbem_status hssbem_builder_get_memory_limit(const hssbem_builder *builder, size_t *bytes);

/* Gives the time on this machine and the peak memory that a build is expected to take, with its refinement, to about a
 * factor of 2. Either output may be NULL. To foresee refinement it solves a small mesh once, which takes up to a second
 * or two. It does not foresee the second pass that a thin neck can need. Errors: ARGUMENT, MEMORY. */
hssbem_status hssbem_builder_estimate(const hssbem_builder *builder, double *seconds, size_t *bytes);

/* Precomputes a model. A build that is not expected to fit in memory is refused at once. Errors: ARGUMENT, MEMORY,
 * CANCELLED, BAD_MESH. */
hssbem_status hssbem_model_build(const hssbem_builder *builder, hssbem_model **model);

/* Returns nonzero if the model was built from just what the builder has, so that a saved one can stand in for a build.
 * It returns 0 if either handle is NULL. */
int hssbem_model_matches(const hssbem_model *model, const hssbem_builder *builder);

#ifdef __cplusplus
}
#endif

#endif
