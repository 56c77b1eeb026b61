/* A dense square matrix over points in space, compressed to hierarchically semi-separable form in double precision.
 * Any number of threads may multiply and solve at once. These calls allocate and use BLAS, so they are not frame-safe.
 */
#ifndef HSSBEM_HSS_H
#define HSSBEM_HSS_H

#include <stddef.h>

#include "status.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hssbem_hss hssbem_hss;

/* Fills the square block between the rows of one point and the columns of another, or the same, row after row. Any
 * status but HSSBEM_OK ends the call, which returns it. */
typedef hssbem_status (*hssbem_block_callback)(void *context, size_t row_point, size_t column_point, double *block);

/* Compresses a matrix with 1 to 16 rows for each point, and at most 30,000 in all. It asks once for each block, or for
 * one of each mirrored pair if the matrix is symmetric, and holds them all during the call. The error is within the
 * tolerance, from 1e-6 to 0.5, times the matrix's 2-norm. The caller destroys the result.
 * Errors: ARGUMENT, CAPACITY, MEMORY. */
hssbem_status hssbem_hss_create(size_t point_count, const double *points, size_t rows_per_point, int is_symmetric,
                                hssbem_block_callback get_block, void *context, double tolerance, hssbem_hss **hss);
void hssbem_hss_destroy(hssbem_hss *hss);

/* Returns the bytes that the matrix holds, with its factors, or 0 for NULL. Frame-safe. */
size_t hssbem_hss_byte_count(const hssbem_hss *hss);

/* Computes y = A x, for vectors that lie one after another. y may be x. Errors: ARGUMENT, CAPACITY, MEMORY. */
hssbem_status hssbem_hss_multiply(const hssbem_hss *hss, size_t row_count, size_t vector_count, const double *x,
                                  double *y);

/* Adds a block, row after row, to the diagonal at each point, and drops the factors. Errors: ARGUMENT. */
hssbem_status hssbem_hss_add_block_diagonal(hssbem_hss *hss, size_t point_count, const double *blocks);

/* Factors the compressed matrix, which may be indefinite. Errors: ARGUMENT (also if it is singular), MEMORY. */
hssbem_status hssbem_hss_factor(hssbem_hss *hss);

/* Computes x = A^-1 b, with the factors from hssbem_hss_factor. x may be b. Errors: ARGUMENT, CAPACITY, MEMORY. */
hssbem_status hssbem_hss_solve(const hssbem_hss *hss, size_t row_count, size_t vector_count, const double *b,
                               double *x);

#ifdef __cplusplus
}
#endif

#endif
