/* The reference cases in the folder of outside data. */
#ifndef TESTS_SUPPORT_CASES_H
#define TESTS_SUPPORT_CASES_H

#include "support/support.h"

typedef struct numbers {
    size_t count;
    double *values;
} numbers;

/* The numbers that follow `label` in a file of the case. They last until the test ends. */
numbers case_numbers(const char *name, const char *file, const char *label);

/* With the case's mesh, material, density and anchors. */
hssbem_builder *case_builder(const char *name);

void add_case_lift(const char *name, hssbem_body *body);

#endif
