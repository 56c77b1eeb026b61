/* The free motion from x and v is  (c + decay s) x + s v,  where c and s are a damped cosine and sine. */
#include "body/oscillators.h"

#include <math.h>

/* A mode always yields a little, so that its stiffness in a step is finite. */
static const double min_yield = 1e-12;
/* A mode comes to rest before it decays into numbers that are slow to compute with. */
static const double min_amount = 1e-120;

void hsb_oscillator_plan(oscillator *mode, double frequency, double decay, double jump, double seconds)
{
    const double beat = sqrt(fabs(frequency - decay)) * sqrt(frequency + decay);
    double cosine = 0;
    double sine = 0;
    if (decay < frequency) {
        const double envelope = exp(-decay * seconds);
        cosine = envelope * cos(beat * seconds);
        sine = envelope * sin(beat * seconds) / beat;
    } else {
        const double slow = exp(-frequency * (frequency / (decay + beat)) * seconds);
        const double gap = -expm1(-2 * beat * seconds); /* between the slow and the fast solution */
        cosine = slow * (1 - gap / 2);
        sine = slow * (beat > 0 ? gap / (2 * beat) : seconds);
    }
    const double velocity = mode->velocity + jump;
    mode->lag = fmin(cosine + decay * sine, 1 - min_yield);
    mode->free_response = mode->lag * mode->amount + sine * velocity;
    mode->velocity_per_force = frequency * frequency * sine;
    mode->free_response_velocity = (cosine - decay * sine) * velocity - mode->velocity_per_force * mode->amount;
}

void hsb_oscillator_advance(oscillator *mode, double force)
{
    mode->amount = (1 - mode->lag) * force + mode->free_response;
    mode->velocity = mode->free_response_velocity + mode->velocity_per_force * force;
    if (fabs(mode->amount) < min_amount && fabs(mode->velocity) < min_amount) {
        mode->amount = mode->velocity = 0;
    }
}
