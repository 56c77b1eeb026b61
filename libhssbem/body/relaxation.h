/* Quasi-linear viscoelasticity, with one Prony series for a whole body.
 *
 * With E the load that would hold the present shape for ever, and z_i a copy of E that lags by seconds_i, the real load
 * is  E + sum of ratios_i (E - z_i).  If E changes evenly in a step, the load at its end is
 *
 *     gain E - recalled,
 *
 * so a step is an elastic solve with `gain` times the modulus, under the real load and the recalled one. */
#ifndef HSB_BODY_RELAXATION_H
#define HSB_BODY_RELAXATION_H

#include <stddef.h>

#include "hssbem/vibration.h"

enum { MAX_RELAXATIONS = HSSBEM_MOST_RELAXATION_TERMS };

typedef struct prony_series {
    size_t count;
    double ratios[MAX_RELAXATIONS];
    double seconds[MAX_RELAXATIONS];
} prony_series;

typedef struct relaxation_step {
    const prony_series *series;
    size_t count; /* The series had so many terms when it was planned. */
    double gain;
    /* A step takes z_i to  decay z_i + (mean - decay) E + (1 - mean) (the next E). */
    double decays[MAX_RELAXATIONS];
    double means[MAX_RELAXATIONS];
} relaxation_step;

/* The memory of one number of a load. */
typedef struct load_memory {
    double last;
    double lagging[MAX_RELAXATIONS];
} load_memory;

/* A step of 0 is a static solve, whose gain is 1 and which recalls nothing. */
relaxation_step hsb_plan_relaxation(const prony_series *series, double seconds);

/* A mode is stepped with the recalled load held still, which misses some of the damping. This is what must be added to
 * its decay, at this angular frequency under the gain. */
double hsb_missed_decay(const relaxation_step *step, double frequency);

static inline double memory_recall(const load_memory *memory, const relaxation_step *step)
{
    double sum = 0;
    for (size_t i = 0; i < step->count; i++) {
        sum += step->series->ratios[i] *
               (step->decays[i] * memory->lagging[i] + (step->means[i] - step->decays[i]) * memory->last);
    }
    return sum;
}

/* The real load, at the end of the last step. */
static inline double memory_load(const load_memory *memory, const relaxation_step *step)
{
    double sum = memory->last;
    for (size_t i = 0; i < step->count; i++) {
        sum += step->series->ratios[i] * (memory->last - memory->lagging[i]);
    }
    return sum;
}

/* What has all but decayed is dropped, before it is slow to compute with. */
static inline void memory_advance(load_memory *memory, const relaxation_step *step, double next)
{
    next = next * next > 1e-200 ? next : 0;
    for (size_t i = 0; i < step->count; i++) {
        const double lagging = step->decays[i] * memory->lagging[i] +
                               (step->means[i] - step->decays[i]) * memory->last + (1 - step->means[i]) * next;
        memory->lagging[i] = lagging * lagging > 1e-200 ? lagging : 0;
    }
    memory->last = next;
}

/* Makes it that of a load that has been held for ever. */
static inline void memory_rest(load_memory *memory, double load)
{
    memory->last = load;
    for (size_t i = 0; i < MAX_RELAXATIONS; i++) {
        memory->lagging[i] = load;
    }
}

#endif
