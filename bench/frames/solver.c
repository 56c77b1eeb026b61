/* Plays a script twice. The first pass compares each answer with the exact one. The second is timed, and only checks
 * that its answers have the same bits, which leaves the caches alone. */
#include "frames/solver.h"

#include "harness/cache.h"

enum { MOST_FRAMES = 200, QUICK_FRAMES = 12 };

/* A frame that takes longer than this is not slowed by the comparisons, and is timed in the first pass. */
#define SLOW_FRAME_SECONDS 2e-3

void solver_destroy(solver *self)
{
    hsb_arena_free(&self->memory);
}

static void compare_answer(solver *self, const frame *now, double *displacements, performance *result)
{
    const vec3 force = self->read_answer(self, now, displacements);
    const vec3 exact_force = {(double)now->force[0], (double)now->force[1], (double)now->force[2]};
    result->error = worse_error(result->error, vec3_distance(force, exact_force) / (double)now->force[3]);
    if (self->forces_only) {
        return;
    }
    const size_t count = 3 * self->scene->exact->node_count;
    double *const expected = displacements + count;
    for (size_t i = 0; i < count; i++) {
        expected[i] = (double)now->displacements[i];
    }
    const double error = relative_distance(count, displacements, expected);
    result->displacement_error = worse_error(result->displacement_error, error);
    result->error = worse_error(result->error, error);
}

static double time_step(solver *self, size_t step)
{
    if (step == 0 && self->reset != NULL) {
        self->reset(self);
    }
    const frame *const now = script_frame(self->scene, step);
    const double start = clock_seconds();
    self->solve(self, now);
    return clock_seconds() - start;
}

performance play(solver *self, size_t fewest_frames, double seconds)
{
    const reference *const exact = self->scene->exact;
    const size_t first = self->starts_cold ? 0 : 1;
    const size_t most_steps = first + (exact->run->quick ? QUICK_FRAMES : MOST_FRAMES);
    arena scratch = {0};
    double *const displacements = ALLOCATE(&scratch, 2 * 3 * exact->node_count, double);
    double times[MOST_FRAMES + 1];
    uint64_t checksums[MOST_FRAMES + 1];

    performance result = {0};
    size_t steps = 0;
    for (double spent = 0; steps < most_steps && (steps < first + fewest_frames || spent < seconds); steps++) {
        times[steps] = time_step(self, steps);
        checksums[steps] = extend_key(0, self->output, self->output_bytes);
        compare_answer(self, script_frame(self->scene, steps), displacements, &result);
        if (steps >= first) {
            spent += times[steps];
            result.iterations += (double)self->iterations;
            result.bytes_read += (double)self->bytes_read;
        }
    }
    result.iterations /= (double)(steps - first);
    result.bytes_read /= (double)(steps - first);
    result.time = summarize_times(steps - first, times + first);

    if (result.time.median < SLOW_FRAME_SECONDS) {
        bool repeated = true;
        for (size_t step = 0; step < steps; step++) {
            times[step] = time_step(self, step);
            repeated &= checksums[step] == extend_key(0, self->output, self->output_bytes);
        }
        check(repeated, "the timed answers on %s differ from the checked ones", organ_title(exact->subject).chars);
        result.time = summarize_times(steps - first, times + first);
    }
    hsb_arena_free(&scratch);
    return result;
}
