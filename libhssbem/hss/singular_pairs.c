/* Singular pairs by subspace iteration, with the matrix for the stiff end and with its inverse for the soft end. */
#include "hss/singular_pairs.h"

#include <math.h>

#include "base/lu.h"
#include "base/random.h"
#include "base/sizes.h"
#include "base/status.h"

/* Lets a singular matrix be factored. It is far below what single precision resolves, and far above rounding. */
static const double shift = 1e-11;

/* An outlier is this much stiffer than the last pair that is iterated, so each sweep gains the square of it. */
static const double outlier_ratio = 6;
enum { OUTLIER_SWEEPS = 6, MAX_SOFT_SWEEPS = 60 };

typedef struct iteration {
    matrix a;
    const lu_factors *inverse; /* NULL for the stiff end */
    singular_pairs pairs;
    matrix images;
    matrix gram;
} iteration;

static hssbem_status start(matrix a, const lu_factors *inverse, size_t count, arena *owner, iteration *job)
{
    *job = (iteration){a,
                       inverse,
                       {matrix_allocate(owner, a.rows, count), matrix_allocate(owner, a.rows, count),
                        HSB_ALLOCATE(owner, count, double)},
                       matrix_allocate(owner, a.rows, count),
                       matrix_allocate(owner, count, count)};
    HSB_TRY(hsb_arena_status(owner));
    uint64_t seed = 1;
    for (size_t i = 0; i < a.rows * count; i++) {
        job->pairs.right.data[i] = random_signed(&seed);
    }
    return HSSBEM_OK;
}

/* From one side to the other. With a itself that is to = op(a) from. */
static hssbem_status cross(const iteration *job, orientation of_a, matrix from, matrix to)
{
    if (job->inverse == NULL) {
        hsb_multiply(1, job->a, of_a, from, AS_IS, 0, to);
    } else {
        hsb_matrix_copy(from, to);
        hsb_lu_solve(job->inverse, of_a == AS_IS ? TRANSPOSED : AS_IS, to);
    }
    return hsb_orthonormalize(to);
}

/* The left vectors are sorted by Rayleigh and Ritz's method. The right ones are made from them, so that the two match
 * even where singular values are equal. */
static hssbem_status sweep(const iteration *job)
{
    const singular_pairs *const pairs = &job->pairs;
    const double order = job->inverse == NULL ? 1 : -1;
    HSB_TRY(cross(job, AS_IS, pairs->right, job->images));
    hsb_multiply(1, job->a, TRANSPOSED, job->images, AS_IS, 0, pairs->right);
    hsb_gram(order, pairs->right, TRANSPOSED, 0, job->gram);
    HSB_TRY(hsb_eigen(job->gram, pairs->values));
    for (size_t j = 0; j < job->gram.rows; j++) {
        pairs->values[j] = sqrt(fabs(pairs->values[j]));
    }
    hsb_multiply(1, job->images, AS_IS, job->gram, AS_IS, 0, pairs->left);
    return cross(job, TRANSPOSED, pairs->left, pairs->right);
}

hssbem_status hsb_softest_pairs(matrix a, size_t count, size_t wanted, double error, matrix work,
                                const thread_pool *pool, arena *owner, singular_pairs *pairs)
{
    hsb_matrix_copy(a, work);
    for (size_t i = 0; i < a.rows; i++) {
        *matrix_at(work, i, i) += shift;
    }
    lu_factors inverse;
    HSB_TRY(hsb_lu(work, owner, &inverse));
    iteration job;
    HSB_TRY(start(a, &inverse, count, owner, &job));
    *pairs = job.pairs;

    /* The squares of the values fall by about the square of the error that a sweep removes. */
    double previous = HUGE_VAL;
    for (size_t done = 0; done < MAX_SOFT_SWEEPS; done++) {
        HSB_TRY(hsb_report(pool, 1 - 1 / (double)(done + 2)));
        HSB_TRY(sweep(&job));
        double sum = 0;
        for (size_t j = 0; j < wanted; j++) {
            sum += pairs->values[j] * pairs->values[j];
        }
        if (previous - sum <= error * error) {
            break;
        }
        previous = sum;
    }
    return HSSBEM_OK;
}

hssbem_status hsb_outlying_pairs(matrix a, arena *owner, singular_pairs *pairs)
{
    const size_t count = size_min(MAX_OUTLYING_PAIRS + 1, a.rows);
    iteration job;
    HSB_TRY(start(a, NULL, count, owner, &job));
    for (size_t done = 0; done < OUTLIER_SWEEPS; done++) {
        HSB_TRY(sweep(&job));
    }
    *pairs = job.pairs;
    size_t found = 0;
    while (pairs->values[found] > outlier_ratio * pairs->values[count - 1]) {
        found++;
    }
    pairs->left.columns = pairs->right.columns = found;
    return HSSBEM_OK;
}
