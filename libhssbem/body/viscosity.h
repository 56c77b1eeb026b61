/* What a viscous part remembers of its loads. All are displacement-like, as the operator takes them, and along the
 * body's axes, so neither a new modulus nor a turn of the whole disturbs them. */
#ifndef HSB_BODY_VISCOSITY_H
#define HSB_BODY_VISCOSITY_H

#include "body/relaxation.h"
#include "model/model.h"

typedef struct viscous_state {
    load_memory *memories; /* There are three for each point, then one for each load case and each vibrating mode. */
    load_memory *state_memories; /* There is one for each number of the linear state, which stresses follow from. */
    /* These belong to the step that is being solved. The recalled loads are divided by the gain. */
    relaxation_step step;
    double *recalled;
    double longest_force;
} viscous_state;

/* Where each run of a linear state's numbers starts, after the displacements. */
typedef struct state_layout {
    size_t forces;
    size_t weight;
    size_t pressures;
    size_t cell_stresses;
    size_t end;
} state_layout;

state_layout hsb_state_layout(const model_part *part);

/* How many numbers a linear state has. */
size_t hsb_state_size(const model_part *part);

/* Check the arena before using it. */
viscous_state hsb_viscous_allocate(const model_part *part, arena *owner);
void hsb_viscous_forget(const model_part *part, const viscous_state *state);

/* Starts a solve. */
void hsb_viscous_recall(const model_part *part, const prony_series *series, double seconds, viscous_state *state);

/* Ends a step. The solution's modulus, weight, pressures and elastic forces become those that would hold its shape. */
void hsb_viscous_commit(struct hssbem_body *body);

/* Makes the body one that has had the shape of its solution for ever. */
void hsb_viscous_rest(struct hssbem_body *body);

static inline bool viscous_recalls(const viscous_state *state)
{
    return state->step.count > 0;
}

static inline vec3 recalled_force(const viscous_state *state, size_t point)
{
    return vec3_load(state->recalled + 3 * point);
}

#endif
