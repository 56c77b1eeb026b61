/* Preparing a mesh, and measuring the result without the preparation's help. */
#ifndef TESTS_PREPARE_VERDICT_H
#define TESTS_PREPARE_VERDICT_H

#include "prepare/sketch.h"
#include "support/support.h"

typedef struct verdict {
    hssbem_mesh *mesh;
    hssbem_preparation *account;
    surface shape;
    size_t solid_count;
    long euler_number; /* 2 for each shell, less 2 for each handle */
    double volume;
    double smallest_angle; /* in degrees */
} verdict;

/* Fails unless the result bounds solids, faces outwards, and has the angle that the account claims. */
verdict prepare_mesh(const hssbem_mesh *input, size_t triangle_count);
verdict prepare_sketch(const sketch *input, size_t triangle_count);
void verdict_free(verdict *result);

/* The count within 15%, no angle under 15 degrees, and the volume within 2%. */
void assert_promises(const verdict *result, size_t triangle_count, double volume);

size_t repairs(const verdict *result, hssbem_repair repair);
void assert_no_warning(const verdict *result);
void assert_warning(const verdict *result, const char *words);
void assert_only_warning(const verdict *result, const char *words);

/* About the mean of its triangles, so that small holes matter little. */
double signed_volume(const surface *shape);

#endif
