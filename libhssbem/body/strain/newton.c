/* A step of Newton's method for the cells, and the error that it leaves.
 *
 * The step dH is taken along the curve  F exp(t F^-1 dH).  So a cell turns without growing, its volume changes just as
 * the tangent foresaw, and it never turns inside out. The solution has the straight step, which is what the rows were
 * promised, and the difference counts as error. */
#include "body/strain/law.h"
#include "body/strain/state.h"

/* No step takes F^-1 dH past this, which is a turn of half a radian. */
static const double max_stride = 0.7;
/* With contacts it is this, so that the scene can follow each step and find them anew. */
static const double max_contact_stride = 0.12;
enum { MAX_HALVINGS = 12 };
/* In shear moduli. No solid bears this, and the cells would no longer tell its shape. */
static const double max_energy = 1e6;
/* The energy is known to this share of its terms. */
static const double energy_rounding = 1e-12;
/* Below this gradient the excess is rounding error, and past the next no part is taken for linear. */
static const double slight_gradient = 1e-7;
static const double max_linear_gradient = 0.1;
/* The cells' errors may reach this share of the tolerance, and the rows' errors the rest. */
static const double cell_share = 0.5;
/* A factor is renewed once a step leaves this share of its length as error, if that comes near the tolerance. If not,
 * it serves until steps hardly converge. One from just here could be no better. */
static const double max_contraction = 0.25;
static const double max_idle_contraction = 0.7;
static const double slight_distance = 1e-3;
/* Loads that follow the surface lag by a step's turn. So does the remainder, but it is only some of the answer, and is
 * much the same in all directions. */
static const double remainder_lag = 0.15;
static const double min_relaxation = 0.1;
/* The error that is left is taken for no more than this many times the next step. */
static const double max_slowness = 4;

/* Squared sizes of a change of H. */
typedef struct cell_norms {
    double energy;
    double gradient;
} cell_norms;

static double gradient_square(const cell_operator *cells, const cell_vector *x)
{
    double sum = 0;
    for (size_t c = 0; c < cells->count; c++) {
        sum += cells->data->cells.cells[c].volume * mat3_dot(&x->cells[c], &x->cells[c]);
    }
    return sum;
}

/* The energy bounds the error of the forces, and the gradients that of the displacements. It is at most 1. */
static double relative_error(cell_norms error, cell_norms whole)
{
    const double square = fmax(error.energy / whole.energy, error.gradient / whole.gradient);
    return fmin(sqrt(square) / cell_share, 1);
}

/* How much the excess would change a linear answer with these gradients, and with this  H' K H. */
static double linear_error(const part_pass *pass, const cell_vector *gradients, double work)
{
    const cell_operator *const cells = pass_cells(pass);
    const double largest = cells_largest(cells, gradients);
    if (largest < slight_gradient || !(largest < max_linear_gradient) || pass_outswings_modes(pass)) {
        return largest < slight_gradient ? 0 : 1;
    }
    cell_vector excess;
    cell_vector change;
    cells_clear(cells, &excess);
    for (size_t c = 0; c < cells->count; c++) {
        const cell_law law = {&pass->data->cells.cells[c], pass->settings->stiffening, 0};
        excess.cells[c] = hsb_cell_energy(&law, &gradients->cells[c]).excess_stress;
    }
    cells_copy(cells, &excess, &change);
    cells_solve(cells, &change);
    return relative_error((cell_norms){cells_dot(cells, &excess, &change), gradient_square(cells, &change)},
                          (cell_norms){work, gradient_square(cells, gradients)});
}

/* exp(a) - I */
static mat3 growth_of(const mat3 *a)
{
    mat3 sum = *a;
    mat3 term = *a;
    for (size_t k = 2; mat3_dot(&term, &term) > 1e-16 * mat3_dot(a, a); k++) {
        const mat3 power = mat3_product(&term, a);
        term = mat3_scale(1 / (double)k, &power);
        sum = mat3_add_scaled(&sum, 1, &term);
    }
    return sum;
}

static void go_along(const cell_operator *cells, const cell_vector *from, double share, const cell_vector *rates,
                     cell_vector *to)
{
    cells_clear(cells, to);
    for (size_t c = 0; c < cells->count; c++) {
        const mat3 deformation = deformation_of(&from->cells[c]);
        const mat3 stride = mat3_scale(share, &rates->cells[c]);
        const mat3 growth = growth_of(&stride);
        const mat3 change = mat3_product(&deformation, &growth);
        to->cells[c] = mat3_add_scaled(&from->cells[c], 1, &change);
    }
}

/* Leaves the shape at rest along the linear answer, as far as that can be trusted. */
static double leave_rest(const part_pass *pass, double longest)
{
    const cell_operator *const cells = pass_cells(pass);
    strain_state *const strain = pass->state->strain;
    const double largest = cells_largest(cells, &strain->shape.gradients);
    cell_shape shape;
    for (int halvings = 0; isfinite(largest) && halvings < MAX_HALVINGS; halvings++) {
        const double share = ldexp(fmin(longest, max_stride / largest), -halvings);
        go_along(cells, &(cell_vector){0}, share, &strain->shape.gradients, &shape.gradients);
        for (size_t c = 0; c < cells->count; c++) {
            shape.turns[c] = pose_identity().rotation;
        }
        if (hsb_shape_evaluate(cells, strain->stiffening, &shape)) {
            strain->shape = shape;
            strain->is_strained = strain->is_evaluated = true;
            strain->may_rest = strain->tangent.is_factored = false;
            return share;
        }
    }
    cells_clear(cells, &strain->shape.gradients);
    return 0;
}

static newton_step judge_linear(const part_pass *pass, const cell_vector *point_loads, double longest)
{
    const cell_operator *const cells = pass_cells(pass);
    strain_state *const strain = pass->state->strain;
    cell_vector *const gradients = &strain->shape.gradients;
    cell_vector loads;
    hsb_strain_loads(pass, point_loads, &loads);
    cells_add_modes(cells, pass->vibrating_count, 1 / pass->part->size, pass->solution->modes.transients, &loads);
    cells_copy(cells, &loads, gradients);
    if (cells_largest(cells, gradients) > 0) {
        cells_solve(cells, gradients);
    }
    const double error = linear_error(pass, gradients, cells_dot(cells, &loads, gradients));
    const double share = error <= pass->tolerance ? longest : leave_rest(pass, longest);
    if (!strain->has_start) {
        hsb_strain_commit(strain);
    }
    return (newton_step){share, error};
}

/* Under a load that would take it farther, a part stays at the last shape that is. */
static bool is_bearable(const part_pass *pass, const cell_shape *shape)
{
    return cells_largest(pass_cells(pass), &shape->gradients) <= MAX_GRADIENT / 2 &&
           shape->cell_energy <= max_energy * pass->part->bulk.mass;
}

/* Halves the step until it lowers the energy, less the work of the loads as they now are. Returns its share. */
static double search(const part_pass *pass, const cell_vector *point_loads, const cell_vector *rates, double longest)
{
    const cell_operator *const cells = pass_cells(pass);
    strain_state *const strain = pass->state->strain;
    const cell_shape *const from = &strain->shape;
    double swings[MAX_VIBRATION_MODES];
    cells->kernels->multiply(pass->vibrating_count, cells->width, cells->mode_loads, rates->at, swings);
    double slope = 0;
    double curvature = 0;
    for (size_t k = 0; k < pass->vibrating_count; k++) {
        slope += (strain->inertias[k] * strain->swings[k] - strain->impulses[k]) * swings[k];
        curvature += strain->inertias[k] * swings[k] * swings[k];
    }
    cell_vector loads;
    hsb_strain_loads(pass, point_loads, &loads);
    const double potential = from->energy - cells_dot(cells, &loads, &from->gradients);
    const double rounding = energy_rounding * (fabs(potential) + from->cell_energy + pass->part->bulk.mass);
    cell_shape shape;
    for (int halvings = 0; longest > 0 && halvings < MAX_HALVINGS; halvings++) {
        const double share = ldexp(longest, -halvings);
        go_along(cells, &from->gradients, share, rates, &shape.gradients);
        memcpy(shape.turns, from->turns, cells->count * sizeof(quaternion));
        if (hsb_shape_evaluate(cells, strain->stiffening, &shape) && is_bearable(pass, &shape) &&
            shape.energy - cells_dot(cells, &loads, &shape.gradients) + share * (slope + share * curvature / 2) <=
                potential + rounding) {
            strain->shape = shape;
            return share;
        }
    }
    return 0;
}

/* The sizes of the present shape. Its energy counts from where the anchors alone would put a linear solid. */
static cell_norms shape_norms(const cell_operator *cells, const strain_state *strain)
{
    const cell_shape *const shape = &strain->shape;
    const double anchor_work = cells_dot(cells, &strain->anchor_loads, &strain->anchor_gradients) -
                               2 * cells_dot(cells, &strain->anchor_loads, &shape->gradients);
    return (cell_norms){fmax(2 * shape->energy + anchor_work, 2 * shape->cell_energy),
                        gradient_square(cells, &shape->gradients)};
}

/* The force that would hold a mode's oscillator to the swing that the cells have found. */
static void record_modes(const part_pass *pass)
{
    const strain_state *const strain = pass->state->strain;
    const modal_solution *const modes = &pass->solution->modes;
    for (size_t k = 0; k < pass->vibrating_count; k++) {
        modes->transients[k] = pass->part->size * (strain->impulses[k] - strain->inertias[k] * strain->swings[k]);
        modes->excesses[k] = pass->state->vibration.oscillators[k].amount + pass->part->size * strain->swings[k] -
                             modes->transients[k] - modes->forces[k];
    }
}

/* Sets the rates F^-1 dH, and returns the largest. */
static double find_rates(const cell_operator *cells, const cell_vector *gradients, const cell_vector *step,
                         cell_vector *rates)
{
    cells_clear(cells, rates);
    for (size_t c = 0; c < cells->count; c++) {
        const mat3 deformation = deformation_of(&gradients->cells[c]);
        const mat3 dual = mat3_dual(&deformation);
        rates->cells[c] = mat3_transposed_product(&dual, &step->cells[c]);
    }
    return cells_largest(cells, rates);
}

/* Returns the error of a solution that has taken a whole step, whose energy was this. It spoils the residual. */
static double judge_step(const part_pass *pass, const cell_vector *step, double step_energy, cell_vector *residual)
{
    const cell_operator *const cells = pass_cells(pass);
    strain_state *const strain = pass->state->strain;
    cell_tangent *const tangent = &strain->tangent;
    /* What the shift held back is mostly the rows' to bear, so it is not taken for a next step. */
    double held_energy = 0;
    for (size_t c = 0; c < cells->count; c++) {
        const double stiffness = tangent->shift * tangent->stresses[c];
        residual->cells[c] = mat3_add_scaled(&residual->cells[c], -stiffness, &step->cells[c]);
        held_energy += stiffness * mat3_dot(&step->cells[c], &step->cells[c]);
    }
    cell_vector next;
    cells_copy(cells, residual, &next);
    hsb_tangent_carry(tangent, cells, &strain->shape.gradients);
    hsb_tangent_solve(tangent, cells, &next);
    const double next_energy = cells_dot(cells, residual, &next);
    const double contraction = sqrt(next_energy / step_energy);
    const double slowness = contraction < 1 - 1 / max_slowness ? 1 / (1 - contraction) : max_slowness;

    cell_vector miss; /* From the best guess of the answer to the solution. */
    cells_copy(cells, &pass->solution->cells->gradients, &miss);
    cells_add(cells, -slowness, &next, &miss);
    cells_add(cells, -1, &strain->shape.gradients, &miss);
    const cell_norms whole = shape_norms(cells, strain);
    const double error =
        relative_error((cell_norms){slowness * slowness * next_energy, gradient_square(cells, &miss)}, whole);
    if (contraction > (error > pass->tolerance / 2 ? max_contraction : max_idle_contraction) &&
        (tangent->distance > slight_distance || error > pass->tolerance)) {
        tangent->is_factored = false;
    }
    const double held_share = held_energy > 0 ? fmin(held_energy / step_energy, 1) : 0;
    return fmax(error, held_share * sqrt(gradient_square(cells, step) / whole.gradient));
}

/* The tangent lacks the stiffness of loads that follow the surface, so steps can overshoot. Returns the share of this
 * one at which that stops, by Aitken's method. */
static double relax(const cell_operator *cells, const cell_vector *step, strain_state *strain)
{
    const double gain =
        cells_dot(cells, step, &strain->last_step) / cells_dot(cells, &strain->last_step, &strain->last_step);
    cells_copy(cells, step, &strain->last_step);
    return gain < 1 ? fmin(fmax(strain->relaxation / (1 - gain), min_relaxation), 1) : 1;
}

static newton_step step_strained(const part_pass *pass, const cell_vector *point_loads, double longest)
{
    const cell_operator *const cells = pass_cells(pass);
    strain_state *const strain = pass->state->strain;
    cell_vector residual;
    cell_vector step;
    cell_vector rates;
    cell_vector straight;
    hsb_strain_residual(pass, point_loads, &residual);
    cells_copy(cells, &residual, &step);
    hsb_tangent_solve(&strain->tangent, cells, &step);
    const double step_energy = cells_dot(cells, &residual, &step);
    const double stride = find_rates(cells, &strain->shape.gradients, &step, &rates);
    cells_copy(cells, &step, &straight);
    cells_add(cells, 1, &strain->shape.gradients, &straight);
    const double relaxed = pass->has_followers ? relax(cells, &step, strain) : 1;
    longest = isfinite(stride)
                  ? fmin(longest, fmin(relaxed, (pass->has_contacts ? max_contact_stride : max_stride) / stride))
                  : 0;
    const double share = strain->relaxation = search(pass, point_loads, &rates, longest);
    hsb_strain_propose(pass, share == relaxed ? &straight : &strain->shape.gradients, share / relaxed);

    hsb_strain_residual(pass, point_loads, &residual);
    record_modes(pass);
    if (share < relaxed) {
        strain->tangent.is_factored = false;
        return (newton_step){share, 1};
    }
    const double lag = stride * (pass->has_followers ? 1 : remainder_lag);
    return (newton_step){1, fmax(share == 1 ? judge_step(pass, &step, step_energy, &residual) : 0, lag)};
}

newton_step hsb_strain_update(const part_pass *pass, double longest)
{
    const cell_operator *const cells = pass_cells(pass);
    strain_state *const strain = pass->state->strain;
    if (!strain->is_wanted) {
        return (newton_step){longest, 0};
    }
    cell_vector *const loads = &pass->solution->cells->loads;
    hsb_strain_gather(pass, loads);
    if (!pass_is_strained(pass)) {
        return judge_linear(pass, loads, longest);
    }
    const newton_step step = step_strained(pass, loads, longest);
    cells_add(cells, 1, &strain->anchor_loads, loads);
    if (cells_largest(cells, &strain->shape.gradients) < pass->tolerance * (strain->may_rest ? 1 : pass->tolerance)) {
        const double work = cells_dot(cells, &strain->shape.forces, &strain->shape.gradients);
        strain->is_strained = linear_error(pass, &strain->shape.gradients, fabs(work)) > pass->tolerance / 2;
    }
    return step;
}
