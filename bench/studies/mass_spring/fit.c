/* Levenberg and Marquardt's method, on the logarithms of the numbers. */
#include "fit.h"

enum { MAX_ROUNDS = 60 };

static const double slope_step = 1e-4;
static const double first_damping = 1e-3;
static const double max_damping = 1e3; /* If a step this damped gains nothing, the fit is at its minimum. */
static const double damping_ratio = 5;
static const double min_gain = 1e-3; /* A round must lower the sum by this share. */

double sum_of_products(size_t count, const triple *a, const triple *b)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += dot(a[i], b[i]);
    }
    return sum;
}

static triple stepped(triple numbers, triple step)
{
    return (triple){
        {numbers.at[0] * exp(step.at[0]), numbers.at[1] * exp(step.at[1]), numbers.at[2] * exp(step.at[2])}};
}

/* Solves (J' J + damping I) step = -J' errors by Cramer's rule. The columns of J lie one after another. */
static triple damped_step(size_t count, const triple *slopes, const triple *errors, double damping)
{
    triple rows[3];
    for (size_t i = 0; i < 9; i++) {
        rows[i / 3].at[i % 3] =
            sum_of_products(count, slopes + i / 3 * count, slopes + i % 3 * count) + (i / 3 == i % 3 ? damping : 0);
    }
    triple step = {0};
    for (size_t k = 0; k < 3; k++) {
        step = plus(step, -sum_of_products(count, slopes + k * count, errors),
                    cross(rows[(k + 1) % 3], rows[(k + 2) % 3]));
    }
    return times(1 / dot(rows[0], cross(rows[1], rows[2])), step);
}

triple best_fit(error_function find_errors, void *context, size_t error_count, triple guess)
{
    triple *const errors = allocate(5 * error_count, sizeof(triple));
    triple *const tried = errors + error_count;
    triple *const slopes = tried + error_count;
    double damping = first_damping;
    bool gains = true;
    for (int round = 0; gains && round < MAX_ROUNDS; round++) {
        find_errors(context, guess, errors);
        for (size_t k = 0; k < 3; k++) {
            find_errors(context, stepped(guess, times(slope_step, (triple){{k == 0, k == 1, k == 2}})), tried);
            for (size_t i = 0; i < error_count; i++) {
                slopes[k * error_count + i] = times(1 / slope_step, plus(tried[i], -1, errors[i]));
            }
        }
        const double sum = sum_of_products(error_count, errors, errors);
        double new_sum = sum;
        while (new_sum >= sum && damping < max_damping) {
            const triple next = stepped(guess, damped_step(error_count, slopes, errors, damping));
            find_errors(context, next, tried);
            new_sum = sum_of_products(error_count, tried, tried);
            guess = new_sum < sum ? next : guess;
            damping *= new_sum < sum ? 1 / damping_ratio : damping_ratio;
        }
        gains = new_sum < (1 - min_gain) * sum;
    }
    free(errors);
    return guess;
}
