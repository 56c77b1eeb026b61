/* A model is the precomputed, immutable data of an organ, which any number of bodies and threads may share. */
#ifndef HSSBEM_MODEL_H
#define HSSBEM_MODEL_H

#include <stddef.h>
#include <stdint.h>

#include "mesh.h"
#include "status.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hssbem_model hssbem_model;

typedef enum hssbem_method {
    HSSBEM_METHOD_GALERKIN = 0,   /* node i is vertex i */
    HSSBEM_METHOD_COLLOCATION = 1 /* node i is the centre of triangle i; far too stiff in bending */
} hssbem_method;

void hssbem_model_destroy(hssbem_model *model);
/* Makes the caller an owner of the model, such as one that belongs to a body or a cutter. Nothing is copied, and each
 * owner destroys its handle. NULL gives NULL. Frame-safe. */
hssbem_model *hssbem_model_share(const hssbem_model *model);

/* What these return belongs to the model. For NULL they return 0 or NULL. Frame-safe. */
const hssbem_mesh *hssbem_model_mesh(const hssbem_model *model);
hssbem_method hssbem_model_method(const hssbem_model *model);
double hssbem_model_young(const hssbem_model *model);
double hssbem_model_poisson(const hssbem_model *model);
double hssbem_model_tolerance(const hssbem_model *model);
/* Returns the metres in a unit of length, or 0 if the builder was not told. */
double hssbem_model_unit(const hssbem_model *model);
/* Returns the mass in a unit of volume, or 0 if the builder was not told. */
double hssbem_model_density(const hssbem_model *model);
size_t hssbem_model_node_count(const hssbem_model *model);
const double *hssbem_model_node_positions(const hssbem_model *model);
/* Returns the share of the surface's area that each node stands for. */
const double *hssbem_model_node_areas(const hssbem_model *model);
/* These give the anchors (Dirichlet nodes), in rising order. */
size_t hssbem_model_anchor_count(const hssbem_model *model);
const uint32_t *hssbem_model_anchors(const hssbem_model *model);
/* Returns the bytes of memory that the model holds. */
size_t hssbem_model_byte_count(const hssbem_model *model);

/* Replaces the file all at once: after a failure or a kill, the old one is still there.
 * Errors: ARGUMENT, MEMORY, NOT_FOUND (the folder), IO. */
hssbem_status hssbem_model_save(const hssbem_model *model, const char *path);
/* Reads a model that hssbem_model_save wrote. One from release 0.1.0 gains the cells of finite strain, which takes
 * nearly as long as its build. Errors: ARGUMENT, MEMORY, NOT_FOUND, IO, CAPACITY, CORRUPT, TOO_NEW. */
hssbem_status hssbem_model_load(const char *path, hssbem_model **model);

/* Returns the size of the saved model in bytes. The next two calls keep those bytes in the caller's memory, at any
 * alignment. */
size_t hssbem_model_saved_size(const hssbem_model *model);
/* Writes the bytes that hssbem_model_save would put in a file. Errors: ARGUMENT, CAPACITY. */
hssbem_status hssbem_model_save_to_memory(const hssbem_model *model, size_t size, void *bytes);
/* Reads a model from saved bytes. Errors: ARGUMENT, MEMORY, CORRUPT, TOO_NEW. */
hssbem_status hssbem_model_load_from_memory(size_t size, const void *bytes, hssbem_model **model);

#ifdef __cplusplus
}
#endif

#endif
