/* Makes the table, and finds the fastest settings for a script. */
#include "rivals/green/green.h"

#include "base/sizes.h"

/* An updated inverse is slower than CG well before this many nodes. */
enum { MOST_DIRECT_NODES = 100 };
enum { FEWEST_FRAMES = 6, USUAL_TRIALS = 3, MOST_TRIALS = 12 };
#define PLAY_SECONDS 0.1
/* Single precision does no better than this, whatever is allowed. */
#define LEAST_ALLOWED_ERROR 1e-4
/* An error this close to the allowed one leaves too little to gain from another trial. */
#define CLOSE_ENOUGH 0.7

green_table green_table_create(reference *exact, arena *owner)
{
    reference_load(exact);
    const matrix compliance = exact->compliance;
    green_table table = {exact, 3 * size_round_up(exact->free_count, PLACE_GROUP), NULL};
    /* A vector may be read from the last entry. */
    table.entries = ALLOCATE(owner, table.stride * (compliance.columns + 1), float);
    for (size_t j = 0; j < compliance.columns; j++) {
        for (size_t i = 0; i < compliance.rows; i++) {
            table.entries[j * table.stride + i] = (float)*matrix_at(compliance, i, j);
        }
    }
    return table;
}

double green_byte_count(const reference *exact)
{
    return pow(3 * (double)exact->free_count, 2) * sizeof(float);
}

static performance play_once(solver *rival)
{
    const performance result = play(rival, FEWEST_FRAMES, PLAY_SECONDS);
    solver_destroy(rival);
    return result;
}

static void keep_faster(performance trial, double allowed_error, performance *best)
{
    if (trial.error <= allowed_error && (best->time.samples == 0 || trial.time.median < best->time.median)) {
        *best = trial;
    }
}

performance play_green(const green_table *table, const script *scene, double allowed_error)
{
    const double allowed = fmax(allowed_error, LEAST_ALLOWED_ERROR);
    performance best = {0};
    if (scene->touch.node_count <= MOST_DIRECT_NODES) {
        keep_faster(play_once(green_direct_solver(table, scene)), allowed, &best);
    }
    double stop = allowed;
    bool reached = false;
    for (size_t trial = 0; trial < (reached ? USUAL_TRIALS : MOST_TRIALS); trial++) {
        const performance result = play_once(green_iterative_solver(table, scene, stop));
        keep_faster(result, allowed, &best);
        reached |= result.error <= allowed;
        if (result.error <= allowed && result.error >= CLOSE_ENOUGH * allowed) {
            break;
        }
        /* The error is roughly in proportion to the stop. */
        stop *= fmin(fmax((1 + CLOSE_ENOUGH) / 2 * allowed / result.error, 0.1), 3);
    }
    check(best.time.samples > 0, "the dense Green's function does not reach %g on %zu nodes of %s", allowed,
          scene->touch.node_count, organ_title(scene->exact->subject).chars);
    return best;
}
