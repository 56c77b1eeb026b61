/* Jacobi's method. */
#include "base/small_eigen.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>

enum { MAX_SWEEPS = 30 }; /* it converges quadratically, in about five */

static void rotate(double *x, double *y, double cosine, double sine)
{
    const double old_x = *x;
    *x = cosine * old_x - sine * *y;
    *y = sine * old_x + cosine * *y;
}

/* Turns axes p and q so that a_pq becomes zero. */
static void annihilate(matrix a, matrix vectors, size_t p, size_t q)
{
    const double ratio = (*matrix_at(a, q, q) - *matrix_at(a, p, p)) / (2 * *matrix_at(a, p, q));
    const double tangent = copysign(1, ratio) / (fabs(ratio) + sqrt(ratio * ratio + 1));
    const double cosine = 1 / sqrt(tangent * tangent + 1);
    for (size_t k = 0; k < a.rows; k++) {
        rotate(matrix_at(a, k, p), matrix_at(a, k, q), cosine, tangent * cosine);
        rotate(matrix_at(vectors, k, p), matrix_at(vectors, k, q), cosine, tangent * cosine);
    }
    for (size_t k = 0; k < a.rows; k++) {
        rotate(matrix_at(a, p, k), matrix_at(a, q, k), cosine, tangent * cosine);
    }
}

static void sort_rising(double *values, matrix vectors)
{
    for (size_t i = 1; i < vectors.columns; i++) {
        for (size_t j = i; j > 0 && values[j] < values[j - 1]; j--) {
            const double held = values[j];
            values[j] = values[j - 1];
            values[j - 1] = held;
            for (size_t k = 0; k < vectors.rows; k++) {
                rotate(matrix_at(vectors, k, j - 1), matrix_at(vectors, k, j), 0, 1);
            }
        }
    }
}

void hsb_small_eigen(matrix a, double *values, matrix vectors)
{
    double largest = 0;
    for (size_t j = 0; j < a.rows; j++) {
        for (size_t i = 0; i < a.rows; i++) {
            *matrix_at(vectors, i, j) = i == j;
            largest = fabs(*matrix_at(a, i, j)) > largest ? fabs(*matrix_at(a, i, j)) : largest;
        }
    }
    bool turned = true;
    for (size_t sweep = 0; turned && sweep < MAX_SWEEPS; sweep++) {
        turned = false;
        for (size_t q = 1; q < a.rows; q++) {
            for (size_t p = 0; p < q; p++) {
                if (fabs(*matrix_at(a, p, q)) > DBL_EPSILON * largest) {
                    annihilate(a, vectors, p, q);
                    turned = true;
                }
            }
        }
    }
    for (size_t i = 0; i < a.rows; i++) {
        values[i] = *matrix_at(a, i, i);
    }
    sort_rising(values, vectors);
}
