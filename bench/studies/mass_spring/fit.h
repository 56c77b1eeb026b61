/* The three positive numbers that give a list of errors its least sum of squares. */
#ifndef MASS_SPRING_FIT_H
#define MASS_SPRING_FIT_H

#include "common.h"

typedef void (*error_function)(void *context, triple numbers, triple *errors);

triple best_fit(error_function find_errors, void *context, size_t error_count, triple guess);

double sum_of_products(size_t count, const triple *a, const triple *b);

#endif
