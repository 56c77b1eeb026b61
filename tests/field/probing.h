/* What the tests of fields share. */
#ifndef TESTS_FIELD_PROBING_H
#define TESTS_FIELD_PROBING_H

#include "field/tensor.h"
#include "support/organ.h"

/* What a probe reads. The arrays last until the test ends. */
typedef struct readings {
    vec3 *displacements;
    tensor *stresses;
    tensor *strains;
    uint8_t *is_inside;
} readings;

/* From a snapshot of the organ's last answer. */
readings probe_organ(const organ *o, size_t count, const vec3 *points);

/* Holds every node where a field takes it, and solves. */
void impose(const organ *o, vec3 (*displacement)(vec3 position));

/* A rigid motion and a far smaller uniform strain, and the stress that goes with it. */
extern const tensor uniform_strain;
vec3 linear_motion(vec3 position);
tensor uniform_stress(double poisson);

/* Points in the material of a model, at random. */
vec3 *points_inside(const hssbem_model *model, size_t count);

/* The greatest distance between two lists, or NaN if any is. */
double worst_distance(size_t count, const vec3 *actual, const vec3 *expected);

/* The greatest of |actual - expected| / |expected|. */
double worst_tensor_error(size_t count, const tensor *actual, tensor expected);

#endif
