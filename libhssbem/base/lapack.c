/* Calls into the Fortran interface, which every BLAS and LAPACK has. Each character argument has its length last. */
#include "base/lapack.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/sizes.h"
#include "base/status.h"

void saxpy_(const int *, const float *, const float *, const int *, float *, const int *);
void sgemm_(const char *, const char *, const int *, const int *, const int *, const float *, const float *,
            const int *, const float *, const int *, const float *, float *, const int *, size_t, size_t);
void strsm_(const char *, const char *, const char *, const char *, const int *, const int *, const float *,
            const float *, const int *, float *, const int *, size_t, size_t, size_t, size_t);
void daxpy_(const int *, const double *, const double *, const int *, double *, const int *);
void dgemm_(const char *, const char *, const int *, const int *, const int *, const double *, const double *,
            const int *, const double *, const int *, const double *, double *, const int *, size_t, size_t);
void dsyrk_(const char *, const char *, const int *, const int *, const double *, const double *, const int *,
            const double *, double *, const int *, size_t, size_t);
void dsyr2k_(const char *, const char *, const int *, const int *, const double *, const double *, const int *,
             const double *, const int *, const double *, double *, const int *, size_t, size_t);
void dtrsm_(const char *, const char *, const char *, const char *, const int *, const int *, const double *,
            const double *, const int *, double *, const int *, size_t, size_t, size_t, size_t);
void dpotrf_(const char *, const int *, double *, const int *, int *, size_t);
void dpstrf_(const char *, const int *, double *, const int *, int *, int *, const double *, double *, int *, size_t);
void dtrmm_(const char *, const char *, const char *, const char *, const int *, const int *, const double *,
            const double *, const int *, double *, const int *, size_t, size_t, size_t, size_t);
void dtrtri_(const char *, const char *, const int *, double *, const int *, int *, size_t, size_t);
void dlauum_(const char *, const int *, double *, const int *, int *, size_t);
void dsyevd_(const char *, const char *, const int *, double *, const int *, double *, double *, const int *, int *,
             const int *, int *, size_t, size_t);
void dgeqrf_(const int *, const int *, double *, const int *, double *, double *, const int *, int *);
void dorgqr_(const int *, const int *, const int *, double *, const int *, const double *, double *, const int *,
             int *);
void dgeqrt_(const int *, const int *, const int *, double *, const int *, double *, const int *, double *, int *);
void dgesv_(const int *, const int *, double *, const int *, int *, double *, const int *, int *);

/* LAPACK's blocked routines are at their fastest with this much work space for each column. */
enum { BLOCK_SIZE = 64 };
/* OpenBLAS's buffer takes 128 MiB on x86-64, and its threaded routines allocate a few more. */
enum { BLAS_BUFFER_BYTES = 132 << 20 };

#define INT(count) (&(const int){(int)(count)})
/* LAPACK rejects a stride of 0 even for an empty matrix. */
#define STRIDE(a) INT(size_max((a).stride, 1))

static const char *letter(orientation of_matrix)
{
    return of_matrix == TRANSPOSED ? "T" : "N";
}

static size_t inner_size(matrix a, orientation of_a)
{
    return of_a == TRANSPOSED ? a.rows : a.columns;
}

hssbem_status hsb_start_blas(void)
{
    static atomic_bool has_started;
    if (atomic_load(&has_started)) {
        return HSSBEM_OK;
    }
    void *volatile const room = malloc(BLAS_BUFFER_BYTES); /* BLAS does not use the host's allocator. */
    if (room == NULL) {
        return HSB_FAIL(HSSBEM_ERROR_MEMORY,
                        "BLAS needs %d MiB of address space for its buffer, and the process has less left: raise its "
                        "limit on memory (ulimit -v or -d)",
                        BLAS_BUFFER_BYTES >> 20);
    }
    free(room);
    hsb_cholesky((matrix){.data = &(double){1}, .rows = 1, .columns = 1, .stride = 1});
    atomic_store(&has_started, true);
    return HSSBEM_OK;
}

void hsb_add_scaled(size_t count, double alpha, const double *x, double *y)
{
    daxpy_(INT(count), &alpha, x, INT(1), y, INT(1));
}

static matrix doubles_of(mixed_matrix a)
{
    return (matrix){a.data, a.rows, a.columns, a.stride};
}

void hsb_mixed_add(double alpha, mixed_matrix x, mixed_matrix y)
{
    if (y.width == IN_DOUBLE) {
        hsb_add_scaled(y.rows, alpha, x.data, y.data);
    } else {
        saxpy_(INT(y.rows), &(float){(float)alpha}, x.data, INT(1), y.data, INT(1));
    }
}

void hsb_mixed_multiply(mixed_matrix a, orientation of_a, mixed_matrix b, orientation of_b, mixed_matrix c)
{
    if (c.width == IN_DOUBLE) {
        hsb_multiply(1, doubles_of(a), of_a, doubles_of(b), of_b, 0, doubles_of(c));
    } else {
        sgemm_(letter(of_a), letter(of_b), INT(c.rows), INT(c.columns), INT(of_a == TRANSPOSED ? a.rows : a.columns),
               &(float){1}, a.data, STRIDE(a), b.data, STRIDE(b), &(float){0}, c.data, STRIDE(c), 1, 1);
    }
}

void hsb_mixed_solve_lower(mixed_matrix lower, orientation of_lower, mixed_matrix b)
{
    if (b.width == IN_DOUBLE) {
        hsb_solve_lower(FROM_LEFT, doubles_of(lower), of_lower, doubles_of(b));
    } else {
        strsm_("L", "L", letter(of_lower), "N", INT(b.rows), INT(b.columns), &(float){1}, lower.data, STRIDE(lower),
               b.data, STRIDE(b), 1, 1, 1, 1);
    }
}

void hsb_multiply(double alpha, matrix a, orientation of_a, matrix b, orientation of_b, double beta, matrix c)
{
    dgemm_(letter(of_a), letter(of_b), INT(c.rows), INT(c.columns), INT(inner_size(a, of_a)), &alpha, a.data, STRIDE(a),
           b.data, STRIDE(b), &beta, c.data, STRIDE(c), 1, 1);
}

void hsb_gram(double alpha, matrix a, orientation of_a, double beta, matrix c)
{
    dsyrk_("L", letter(of_a), INT(c.rows), INT(inner_size(a, of_a)), &alpha, a.data, STRIDE(a), &beta, c.data,
           STRIDE(c), 1, 1);
}

/* With a = T + T' for a triangular T, the sum is (x T) x' + x (x T)'. */
void hsb_add_congruent(matrix x, matrix a, matrix workspace, matrix c)
{
    const double one = 1;
    for (size_t i = 0; i < a.rows; i++) {
        *matrix_at(a, i, i) /= 2;
    }
    hsb_matrix_copy(x, workspace);
    hsb_multiply_lower(1, FROM_RIGHT, a, AS_IS, workspace);
    dsyr2k_("L", "N", INT(c.rows), INT(x.columns), &one, workspace.data, STRIDE(workspace), x.data, STRIDE(x), &one,
            c.data, STRIDE(c), 1, 1);
    for (size_t i = 0; i < a.rows; i++) {
        *matrix_at(a, i, i) *= 2;
    }
}

void hsb_solve_lower(matrix_side side, matrix lower, orientation of_lower, matrix b)
{
    const double one = 1;
    dtrsm_(side == FROM_LEFT ? "L" : "R", "L", letter(of_lower), "N", INT(b.rows), INT(b.columns), &one, lower.data,
           STRIDE(lower), b.data, STRIDE(b), 1, 1, 1, 1);
}

void hsb_multiply_lower(double alpha, matrix_side side, matrix lower, orientation of_lower, matrix b)
{
    dtrmm_(side == FROM_LEFT ? "L" : "R", "L", letter(of_lower), "N", INT(b.rows), INT(b.columns), &alpha, lower.data,
           STRIDE(lower), b.data, STRIDE(b), 1, 1, 1, 1);
}

bool hsb_cholesky(matrix a)
{
    int info = 0;
    dpotrf_("L", INT(a.rows), a.data, STRIDE(a), &info, 1);
    return info == 0;
}

hssbem_status hsb_pivoted_cholesky(matrix a, double threshold, size_t *order, size_t *rank)
{
    arena scratch = {0};
    int *const pivots = HSB_ALLOCATE(&scratch, a.rows, int);
    double *const work = HSB_ALLOCATE(&scratch, 2 * a.rows, double);
    const hssbem_status status = hsb_arena_status(&scratch);
    if (status == HSSBEM_OK) {
        const double min_pivot = threshold * threshold;
        int found = 0;
        int info = 0; /* reports only that the rank is not full */
        dpstrf_("L", INT(a.rows), a.data, STRIDE(a), pivots, &found, &min_pivot, work, &info, 1);
        for (size_t i = 0; i < a.rows; i++) {
            order[i] = (size_t)pivots[i] - 1;
        }
        *rank = found > 0 && a.data[0] > threshold ? (size_t)found : 0; /* it takes the first pivot in any case */
    }
    hsb_arena_free(&scratch);
    return status;
}

void hsb_invert_lower(matrix lower)
{
    int info = 0; /* reports only a zero on the diagonal */
    dtrtri_("L", "N", INT(lower.rows), lower.data, STRIDE(lower), &info, 1, 1);
}

void hsb_square_lower(matrix lower)
{
    int info = 0; /* reports only illegal arguments */
    dlauum_("L", INT(lower.rows), lower.data, STRIDE(lower), &info, 1);
}

static void swap(double *a, double *b)
{
    const double held = *a;
    *a = *b;
    *b = held;
}

static void reverse_eigenpairs(matrix vectors, double *values)
{
    for (size_t j = 0; j < vectors.columns / 2; j++) {
        const size_t mirrored = vectors.columns - 1 - j;
        swap(&values[j], &values[mirrored]);
        for (size_t i = 0; i < vectors.rows; i++) {
            swap(matrix_at(vectors, i, j), matrix_at(vectors, i, mirrored));
        }
    }
}

hssbem_status hsb_eigen(matrix a, double *eigenvalues)
{
    const size_t n = a.rows;
    const size_t work_size = 1 + (6 + BLOCK_SIZE) * n + 2 * n * n + 2 * BLOCK_SIZE * BLOCK_SIZE;
    const size_t index_size = 3 + 5 * n;
    arena scratch = {0};
    double *const work = HSB_ALLOCATE(&scratch, work_size, double);
    int *const indices = HSB_ALLOCATE(&scratch, index_size, int);
    hssbem_status status = hsb_arena_status(&scratch);
    if (status == HSSBEM_OK) {
        int info = 0;
        dsyevd_("V", "L", INT(n), a.data, STRIDE(a), eigenvalues, work, INT(work_size), indices, INT(index_size), &info,
                1, 1);
        reverse_eigenpairs(a, eigenvalues);
        if (info != 0) {
            status = HSB_FAIL(HSSBEM_ERROR_BAD_MESH, "an eigenproblem did not converge: look for degenerate triangles");
        }
    }
    hsb_arena_free(&scratch);
    return status;
}

hssbem_status hsb_orthonormalize(matrix a)
{
    const size_t work_size = BLOCK_SIZE * (a.columns + 1);
    arena scratch = {0};
    double *const reflectors = HSB_ALLOCATE(&scratch, a.columns, double);
    double *const work = HSB_ALLOCATE(&scratch, work_size, double);
    const hssbem_status status = hsb_arena_status(&scratch);
    if (status == HSSBEM_OK) {
        int info = 0; /* reports only illegal arguments */
        dgeqrf_(INT(a.rows), INT(a.columns), a.data, STRIDE(a), reflectors, work, INT(work_size), &info);
        dorgqr_(INT(a.rows), INT(a.columns), INT(a.columns), a.data, STRIDE(a), reflectors, work, INT(work_size),
                &info);
    }
    hsb_arena_free(&scratch);
    return status;
}

hssbem_status hsb_triangularize(matrix a)
{
    const size_t block_size = size_max(1, size_min(BLOCK_SIZE, a.columns));
    arena scratch = {0};
    double *const reflectors = HSB_ALLOCATE(&scratch, block_size * a.columns, double);
    double *const work = HSB_ALLOCATE(&scratch, block_size * a.columns, double);
    const hssbem_status status = hsb_arena_status(&scratch);
    if (status == HSSBEM_OK) {
        int info = 0; /* reports only illegal arguments */
        dgeqrt_(INT(a.rows), INT(a.columns), INT(block_size), a.data, STRIDE(a), reflectors, INT(block_size), work,
                &info);
    }
    hsb_arena_free(&scratch);
    return status;
}

hssbem_status hsb_solve_general(matrix a, matrix b)
{
    arena scratch = {0};
    int *const pivots = HSB_ALLOCATE(&scratch, a.rows, int);
    hssbem_status status = hsb_arena_status(&scratch);
    if (status == HSSBEM_OK) {
        int info = 0;
        dgesv_(INT(a.rows), INT(b.columns), a.data, STRIDE(a), pivots, b.data, STRIDE(b), &info);
        if (info != 0) {
            status = HSB_FAIL(HSSBEM_ERROR_BAD_MESH, "a boundary operator is singular: look for degenerate triangles");
        }
    }
    hsb_arena_free(&scratch);
    return status;
}
