/* Least squares by Givens rotations. */
#include "krylov/hessenberg.h"

#include <math.h>
#include <string.h>

hessenberg hsb_hessenberg_allocate(size_t max_columns, arena *owner)
{
    return (hessenberg){.columns = matrix_allocate(owner, max_columns, max_columns),
                        .right_side = HSB_ALLOCATE(owner, max_columns + 1, double),
                        .cosines = HSB_ALLOCATE(owner, max_columns, double),
                        .sines = HSB_ALLOCATE(owner, max_columns, double),
                        .collected = HSB_ALLOCATE(owner, max_columns, double),
                        .change = HSB_ALLOCATE(owner, max_columns, double)};
}

double hsb_hessenberg_add(const hessenberg *problem, size_t index, double below)
{
    double *const column = matrix_at(problem->columns, 0, index);
    for (size_t i = 0; i < index; i++) {
        const double upper = problem->cosines[i] * column[i] + problem->sines[i] * column[i + 1];
        column[i + 1] = problem->cosines[i] * column[i + 1] - problem->sines[i] * column[i];
        column[i] = upper;
    }
    const double diagonal = sqrt(column[index] * column[index] + below * below);
    problem->cosines[index] = column[index] / diagonal;
    problem->sines[index] = below / diagonal;
    column[index] = diagonal;
    problem->right_side[index + 1] = -problem->sines[index] * problem->right_side[index];
    problem->right_side[index] *= problem->cosines[index];
    problem->collected[index] = 0;
    return fabs(problem->right_side[index + 1]);
}

const double *hsb_hessenberg_collect(const hessenberg *problem, size_t column_count)
{
    double *const remainder = problem->change; /* each entry is used up before its change takes its place */
    memcpy(remainder, problem->right_side, column_count * sizeof(double));
    for (size_t j = column_count; j-- > 0;) {
        const double *const column = matrix_at(problem->columns, 0, j);
        const double coefficient = remainder[j] / column[j];
        for (size_t i = 0; i < j; i++) {
            remainder[i] -= coefficient * column[i];
        }
        problem->change[j] = coefficient - problem->collected[j];
        problem->collected[j] = coefficient;
    }
    return problem->change;
}
