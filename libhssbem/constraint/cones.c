/* With the modes moved by c, the trial forces are  f + P (r - U c),  and the new forces are their projection onto the
 * cones. Newton's method finds the c at which  stiffness c = U' (new forces - f).  For given bounds on the friction
 * that is the least of a convex function, so a search along each step makes it converge. */
#include "constraint/cones.h"

#include <math.h>
#include <string.h>

enum { MAX_ROUNDS = 12, MAX_PROBES = 24 };

/* High friction can make the bounds and the normal forces chase each other. After this many rounds in a solve, each
 * bound is averaged ever more with the last. */
enum { BOLD_ROUNDS = 8 };

/* The energy that Newton's method may leave, as a share of the correction's. */
static const double misfit_share = 0.05;
/* A search ends where the slope has fallen to this share. */
static const double slope_share = 0.25;

cone_solver hsb_cones_allocate(system_capacity capacity, arena *owner)
{
    const size_t rows = capacity.cones > 0 ? capacity.rows : 0;
    return (cone_solver){.fits = HSB_ALLOCATE(owner, capacity.cones, cone_fit),
                         .factored = HSB_ALLOCATE(owner, capacity.cones, cone_fit),
                         .slack = HSB_ALLOCATE(owner, rows, float),
                         .trial = HSB_ALLOCATE(owner, rows, float),
                         .shift = HSB_ALLOCATE(owner, rows, float),
                         .weights = HSB_ALLOCATE(owner, rows, float),
                         .modes = HSB_ALLOCATE(owner, capacity.substructures, mode_rows),
                         .rows = HSB_ALLOCATE(owner, capacity.substructures * rows, const float *),
                         .turned_modes = HSB_ALLOCATE(owner, 2 * capacity.cones * MAX_MODES, float),
                         .misfit = HSB_ALLOCATE(owner, MAX_MODES * capacity.substructures, double),
                         .step = HSB_ALLOCATE(owner, MAX_MODES * capacity.substructures, double)};
}

void hsb_cones_start(cone_solver *c, const row_system *system, const preconditioner *inverse)
{
    c->system = system;
    c->inverse = inverse;
    c->is_factored = false;
    c->rounds = 0;
    memset(c->slack, 0, inverse->size * sizeof(float));
}

static inline cone_fit fit_cone(const row_cone *limit, const float *trial, float last_bound, float memory)
{
    if (!(trial[0] > 0)) {
        return (cone_fit){.state = CONE_OPEN};
    }
    const float bound = memory * last_bound + (1 - memory) * limit->friction * trial[0];
    const float square = limit->has_friction ? trial[1] * trial[1] + trial[2] * trial[2] : 0;
    if (square <= bound * bound) {
        return (cone_fit){.state = CONE_STUCK, .bound = bound};
    }
    const float reciprocal = 1 / sqrtf(square);
    return (cone_fit){CONE_SLIDING, bound, {reciprocal * trial[1], reciprocal * trial[2]}, reciprocal * bound};
}

/* Turns the change to a cone's forces that nothing limits into the change under a fit. */
static inline void limit_change(const row_cone *limit, const cone_fit *fit, const float *forces, float *change)
{
    if (fit->state == CONE_OPEN) {
        for (size_t k = 0; k < (limit->has_friction ? 3U : 1U); k++) {
            change[k] = -forces[k];
        }
    } else if (fit->state == CONE_SLIDING) {
        const float across =
            fit->across * (fit->slip[0] * (forces[2] + change[2]) - fit->slip[1] * (forces[1] + change[1]));
        change[1] = fit->bound * fit->slip[0] - across * fit->slip[1] - forces[1];
        change[2] = fit->bound * fit->slip[1] + across * fit->slip[0] - forces[2];
    }
}

/* `trial` holds the change that nothing limits. Fits the cones to it, and limits it. Returns how many states differ
 * from the factored ones, and sets `slides`. */
static size_t project(cone_solver *c, const float *forces, float *correction, bool *slides)
{
    const float memory = c->rounds > BOLD_ROUNDS ? 1 - (float)BOLD_ROUNDS / (float)c->rounds : 0;
    size_t differing = 0;
    *slides = false;
    memcpy(correction, c->trial, c->inverse->size * sizeof(float));
    for (size_t j = 0; j < c->system->cone_count; j++) {
        const row_cone *const limit = &c->system->cones[j];
        const size_t i = limit->row;
        const size_t rest = limit->has_friction;
        const float trial[3] = {forces[i] + c->trial[i], forces[i + rest] + c->trial[i + rest],
                                forces[i + 2 * rest] + c->trial[i + 2 * rest]};
        c->fits[j] = fit_cone(limit, trial, c->fits[j].bound, memory);
        limit_change(limit, &c->fits[j], forces + i, correction + i);
        differing += c->fits[j].state != c->factored[j].state;
        *slides |= c->fits[j].state == CONE_SLIDING;
    }
    return differing;
}

/* Of a sliding cone's two rows of friction, only the mix that lies across the slip is stiff. */
static float *turn_modes(const cone_fit *fit, const float **rows, float *restrict spare)
{
    if (rows[0] == hsb_no_modes && rows[1] == hsb_no_modes) {
        return spare;
    }
    for (size_t k = 0; k < MAX_MODES; k++) {
        spare[k] = fit->slip[0] * rows[1][k] - fit->slip[1] * rows[0][k];
    }
    rows[0] = spare;
    return spare + MAX_MODES;
}

static void factor(cone_solver *c)
{
    const preconditioner *const m = c->inverse;
    memcpy(c->factored, c->fits, c->system->cone_count * sizeof(cone_fit));
    memcpy(c->weights, m->weights, m->size * sizeof(float));
    for (size_t s = 0; s < m->substructure_count; s++) {
        c->modes[s] = m->modes[s];
        c->modes[s].rows = memcpy(c->rows + s * m->size, m->modes[s].rows, m->size * sizeof(const float *));
    }
    float *spare = c->turned_modes;
    for (size_t j = 0; j < c->system->cone_count; j++) {
        const row_cone *const limit = &c->system->cones[j];
        float *const weights = c->weights + limit->row;
        if (c->fits[j].state == CONE_OPEN) {
            memset(weights, 0, (limit->has_friction ? 3U : 1U) * sizeof(float));
        } else if (c->fits[j].state == CONE_SLIDING) {
            weights[1] *= c->fits[j].across;
            weights[2] = 0;
            for (size_t s = 0; s < m->substructure_count; s++) {
                spare = turn_modes(&c->fits[j], c->modes[s].rows + limit->row + 1, spare);
            }
        }
    }
    hsb_preconditioner_factor(m, c->modes, c->weights);
    c->is_factored = true;
}

/* The slope of the convex function along a step, and how fast that grows. */
typedef struct slope {
    double value;
    double growth;
} slope;

/* What the cones take from the slope, at a multiple of the step, whose displacements are in `shift`. */
static slope slope_of_cones(const cone_solver *c, const float *forces, float length)
{
    slope sum = {0};
    for (size_t j = 0; j < c->system->cone_count; j++) {
        const size_t i = c->system->cones[j].row;
        const float *const shift = c->shift + i;
        const float *const weights = c->inverse->weights + i;
        const float normal = forces[i] + c->trial[i] - length * weights[0] * shift[0];
        if (normal < 0) {
            sum.value += (double)(shift[0] * normal);
            sum.growth -= (double)(weights[0] * shift[0] * shift[0]);
        }
        if (!c->system->cones[j].has_friction) {
            continue;
        }
        const float x = forces[i + 1] + c->trial[i + 1] - length * weights[1] * shift[1];
        const float y = forces[i + 2] + c->trial[i + 2] - length * weights[1] * shift[2];
        const float square = x * x + y * y;
        if (square > c->fits[j].bound * c->fits[j].bound) {
            const float kept = c->fits[j].bound / sqrtf(square);
            const float across = x * shift[2] - y * shift[1];
            sum.value += (double)((1 - kept) * (x * shift[1] + y * shift[2]));
            sum.growth -=
                (double)(weights[1] * (shift[1] * shift[1] + shift[2] * shift[2] - kept * across * (across / square)));
        }
    }
    return sum;
}

/* The multiple of the step to take, by Newton's method within a bracket. `first` is the slope at 0. */
static double search(const cone_solver *c, const float *forces, double first)
{
    const preconditioner *const m = c->inverse;
    double growth = 0; /* if no cone limited anything */
    for (size_t k = 0; k < m->amount_count; k++) {
        growth += m->stiffness[k] * c->step[k] * c->step[k];
    }
    const double least_growth = growth;
    for (size_t i = 0; i < m->size; i++) {
        growth += (double)(m->weights[i] * c->shift[i] * c->shift[i]);
    }
    const double start = first - slope_of_cones(c, forces, 0).value;
    double bracket[2] = {0, 1};
    double length = 1;
    for (size_t probe = 0; probe < MAX_PROBES; probe++) {
        const slope taken = slope_of_cones(c, forces, (float)length);
        const double value = start + length * growth + taken.value;
        if (fabs(value) <= -slope_share * first || (probe == 0 && value < 0)) {
            break;
        }
        bracket[value > 0] = length;
        length -= value / fmax(growth + taken.growth, least_growth);
        length = length > bracket[0] && length < bracket[1] ? length : (bracket[0] + bracket[1]) / 2;
    }
    return length;
}

/* Finds Newton's step, and returns the slope along it. */
static double find_step(const cone_solver *c)
{
    const size_t count = c->inverse->amount_count;
    memcpy(c->step, c->misfit, count * sizeof(double));
    solve_capacitance(c->inverse, c->step);
    double first = 0;
    for (size_t k = 0; k < count; k++) {
        first -= c->misfit[k] * c->step[k];
    }
    return first;
}

static void take_step(cone_solver *c, const float *forces, double *amounts)
{
    const preconditioner *const m = c->inverse;
    const double first = find_step(c);
    memset(c->shift, 0, m->size * sizeof(float));
    hsb_expand_modes(m, NULL, c->shift, 1, c->step, c->shift);
    const double length = search(c, forces, first);
    for (size_t k = 0; k < m->amount_count; k++) {
        amounts[k] += length * c->step[k];
    }
    for (size_t i = 0; i < m->size; i++) {
        c->trial[i] -= (float)length * m->weights[i] * c->shift[i];
    }
}

/* The answer if the cones stay as they were factored. */
static void predict(cone_solver *c, const float *forces, const float *residual, float *work, double *amounts)
{
    const preconditioner *const m = c->inverse;
    for (size_t i = 0; i < m->size; i++) {
        work[i] = c->trial[i] = m->weights[i] * residual[i];
    }
    if (c->is_factored) {
        for (size_t j = 0; j < c->system->cone_count; j++) {
            const row_cone *const limit = &c->system->cones[j];
            limit_change(limit, c->fits[j].state == c->factored[j].state ? &c->fits[j] : &c->factored[j],
                         forces + limit->row, work + limit->row);
        }
    } else {
        project(c, forces, work, &(bool){false});
        factor(c);
    }
    hsb_project_modes(m, NULL, work, amounts);
    solve_capacitance(m, amounts);
    hsb_expand_modes(m, m->weights, residual, -1, amounts, c->trial);
}

/* Takes Newton's step as the factored cones would, which may leave the forces a little outside the true ones. Any
 * misfit that stayed would swing the soft modes far. */
static void balance(const cone_solver *c, float *correction, double *amounts)
{
    static const float no_forces[3];
    const preconditioner *const m = c->inverse;
    memset(c->shift, 0, m->size * sizeof(float));
    hsb_expand_modes(m, m->weights, c->shift, -1, c->step, c->shift);
    for (size_t i = 0; i < m->size; i++) {
        c->trial[i] += c->shift[i];
    }
    for (size_t j = 0; j < c->system->cone_count; j++) {
        cone_fit fit = c->factored[j];
        fit.bound = 0;
        limit_change(&c->system->cones[j], &fit, no_forces, c->shift + c->system->cones[j].row);
    }
    for (size_t i = 0; i < m->size; i++) {
        correction[i] += c->shift[i];
    }
    for (size_t k = 0; k < m->amount_count; k++) {
        amounts[k] += c->step[k];
    }
}

static double model_energy(const cone_solver *c, const float *correction, const double *amounts)
{
    const preconditioner *const m = c->inverse;
    double energy = 0;
    for (size_t i = 0; i < m->size; i++) {
        energy += (double)((LOCAL_COMPLIANCE + c->system->compliances[i]) * correction[i] * correction[i]);
    }
    for (size_t k = 0; k < m->amount_count; k++) {
        energy += m->stiffness[k] * amounts[k] * amounts[k];
    }
    return energy;
}

static void take_out_slack(cone_solver *c, const float *forces, const float *correction, float *residual)
{
    c->leaves_no_force = true;
    for (size_t i = 0; i < c->inverse->size; i++) {
        c->slack[i] = (LOCAL_COMPLIANCE + c->system->compliances[i]) * (c->trial[i] - correction[i]);
        residual[i] -= c->slack[i];
        c->leaves_no_force &= forces[i] + correction[i] == 0;
    }
    c->forced_energy = c->slack_work = 0;
    for (size_t j = 0; j < c->system->cone_count; j++) {
        const row_cone *const limit = &c->system->cones[j];
        const float *const change = correction + limit->row;
        if (c->fits[j].state == CONE_OPEN) {
            const float sideways = limit->has_friction ? change[1] * change[1] + change[2] * change[2] : 0;
            c->forced_energy += (double)(LOCAL_COMPLIANCE * (change[0] * change[0] + sideways));
            c->slack_work += (double)fabsf(change[0] * c->slack[limit->row]);
        } else if (c->fits[j].state == CONE_SLIDING) {
            const float along = c->fits[j].slip[0] * change[1] + c->fits[j].slip[1] * change[2];
            c->forced_energy += (double)(LOCAL_COMPLIANCE * along * along);
        }
    }
}

void hsb_cones_correct(cone_solver *c, const float *forces, float *residual, float *correction, double *amounts)
{
    const preconditioner *const m = c->inverse;
    for (size_t i = 0; i < m->size; i++) {
        residual[i] += c->slack[i];
    }
    predict(c, forces, residual, correction, amounts);
    for (size_t round = 0;; round++) {
        bool slides;
        const size_t differing = project(c, forces, correction, &slides);
        c->energy = model_energy(c, correction, amounts);
        if (round == 0 && differing == 0 && !slides) {
            break;
        }
        hsb_project_modes(m, NULL, correction, c->misfit);
        for (size_t k = 0; k < m->amount_count; k++) {
            c->misfit[k] -= m->stiffness[k] * amounts[k];
        }
        const double left = -find_step(c);
        if (left <= misfit_share * c->energy || round == MAX_ROUNDS) {
            balance(c, correction, amounts);
            c->energy = model_energy(c, correction, amounts) + left;
            break;
        }
        if (differing > 0 || round > 0) {
            factor(c);
        }
        take_step(c, forces, amounts);
        c->rounds++;
    }
    take_out_slack(c, forces, correction, residual);
}

void hsb_cones_clip(const cone_solver *c, float *forces)
{
    for (size_t j = 0; j < c->system->cone_count; j++) {
        row_cone *const limit = &c->system->cones[j];
        float *const own = forces + limit->row;
        own[0] = c->fits[j].state != CONE_OPEN && own[0] > 0 ? own[0] : 0;
        const float square = limit->has_friction ? own[1] * own[1] + own[2] * own[2] : 0;
        if (square > limit->friction * limit->friction * own[0] * own[0]) {
            const float kept = limit->friction * own[0] / sqrtf(square);
            own[1] *= kept;
            own[2] *= kept;
        }
        limit->slides = c->fits[j].state == CONE_SLIDING;
    }
}
