/* How long a solve may go on, and how far it got. */
#ifndef HSB_CONSTRAINT_BUDGET_H
#define HSB_CONSTRAINT_BUDGET_H

#include <stdbool.h>
#include <stddef.h>

#include "base/clock.h"

/* Ends a solve that cannot converge, such as one of rows that contradict each other. */
enum { MAX_ITERATIONS = 500 };

typedef struct solve_budget {
    double deadline; /* by clock_seconds; 0 is none */
    size_t iterations;
} solve_budget;

typedef struct convergence {
    size_t iterations;
    double error; /* an estimate, to compare with the tolerance */
} convergence;

/* A limit of 0 is none. */
static inline solve_budget budget_from_now(double seconds, size_t iterations)
{
    return (solve_budget){seconds > 0 ? clock_seconds() + seconds : 0, iterations > 0 ? iterations : MAX_ITERATIONS};
}

static inline convergence worse_convergence(convergence a, convergence b)
{
    return (convergence){a.iterations > b.iterations ? a.iterations : b.iterations,
                         a.error > b.error ? a.error : b.error};
}

/* The first iteration is always allowed, so that repeated solves get on. */
static inline bool budget_allows(const solve_budget *budget, size_t iterations_done)
{
    return iterations_done == 0 ||
           (iterations_done < budget->iterations && (budget->deadline == 0 || clock_seconds() < budget->deadline));
}

#endif
