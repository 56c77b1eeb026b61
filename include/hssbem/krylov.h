/* Iterative solvers for A x = b, in double precision, with A given by a callback. One thread uses one at a time. */
#ifndef HSSBEM_KRYLOV_H
#define HSSBEM_KRYLOV_H

#include <stddef.h>

#include "status.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hssbem_krylov hssbem_krylov;

/* Sets y to a linear function of x. The two do not overlap. Any status but HSSBEM_OK ends the solve, which returns it.
 */
typedef hssbem_status (*hssbem_product_callback)(void *context, const double *x, double *y);

/* Creates a solver by conjugate gradients, for a matrix and a preconditioner that are symmetric and positive definite.
 * The caller destroys the solver. Errors: ARGUMENT, MEMORY. */
hssbem_status hssbem_krylov_create_cg(size_t size, hssbem_krylov **solver);
/* Creates a solver by GMRES, for any regular matrix. It keeps a vector for each step, and starts afresh after `restart`
 * of them: 1 to 10,000, and usually 30 to 100. Errors: ARGUMENT, MEMORY. */
hssbem_status hssbem_krylov_create_gmres(size_t size, size_t restart, hssbem_krylov **solver);
void hssbem_krylov_destroy(hssbem_krylov *solver);

/* Every call below is frame-safe if the callbacks are, and those that return a status can fail with ARGUMENT. */

/* Returns the bytes that the solver holds, or 0 for NULL. */
size_t hssbem_krylov_byte_count(const hssbem_krylov *solver);

/* Sets a map that is close to the inverse of A. With NULL, the default, there is none. The context must last while
 * solves use it. */
hssbem_status hssbem_krylov_set_preconditioner(hssbem_krylov *solver, hssbem_product_callback precondition,
                                               void *context);
/* Reads the callback and its context back. Either output may be NULL. */
hssbem_status hssbem_krylov_get_preconditioner(const hssbem_krylov *solver, hssbem_product_callback *precondition,
                                               void **context);
/* A solve stops when |b - A x| <= tolerance |b|. The tolerance runs from 1e-15 to below 1; the default is 1e-8. */
hssbem_status hssbem_krylov_set_tolerance(hssbem_krylov *solver, double tolerance);
/* Reads the tolerance back. */
hssbem_status hssbem_krylov_get_tolerance(const hssbem_krylov *solver, double *tolerance);
/* Sets the most iterations in a solve. With 0, the default, the budget is ten for each unknown, and at least 1,000. */
hssbem_status hssbem_krylov_set_budget(hssbem_krylov *solver, size_t iterations);
/* Reads the budget back as it was set, so the default reads as 0. */
hssbem_status hssbem_krylov_get_budget(const hssbem_krylov *solver, size_t *iterations);

/* Improves x, which holds a starting guess: zeros if there is none. A solve that runs out of its budget, or stops
 * gaining, is HSSBEM_OK. It is ARGUMENT if the matrix proves not to be of the kind that the method needs. */
hssbem_status hssbem_krylov_solve(hssbem_krylov *solver, hssbem_product_callback multiply, void *context, size_t size,
                                  const double *b, double *x);

/* Tells how far the last solve got: its iterations, and |b - A x| / |b| for the x that it gave. Either output may be
 * NULL. */
hssbem_status hssbem_krylov_get_convergence(const hssbem_krylov *solver, size_t *iterations, double *residual);

#ifdef __cplusplus
}
#endif

#endif
