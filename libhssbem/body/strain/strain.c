/* The history of finite strain, and the loads on the cells. */
#include "body/strain/law.h"
#include "body/strain/state.h"
#include "model/hidden.h"

/* A mode that is this much stiffer in a step than at rest is as good as held. */
static const double max_inertia = 1e8;
/* A factor takes as long as this many iterations on a few dozen rows. */
enum { FACTOR_ITERATIONS = 10 };

strain_state *hsb_strain_allocate(const cell_operator *cells, arena *owner)
{
    const size_t mode_count = cells->data->vibrating_count;
    strain_state *const made = HSB_ALLOCATE(owner, 1, strain_state);
    if (made != NULL) {
        made->tangent = hsb_tangent_allocate(cells, owner);
        made->asked = hsb_tangent_allocate(cells, owner);
        made->asked.version = UINT64_MAX / 2; /* The two never share one. */
        made->inertias = HSB_ALLOCATE(owner, mode_count, double);
        made->impulses = HSB_ALLOCATE(owner, mode_count, double);
        made->swings = HSB_ALLOCATE(owner, mode_count, double);
    }
    return made;
}

static void invalidate(strain_state *strain)
{
    strain->is_evaluated = strain->tangent.is_factored = strain->asked.is_factored = false;
}

void hsb_strain_forget(strain_state *strain)
{
    invalidate(strain);
    strain->is_strained = false;
    strain->is_wanted = true;
    strain->tangent.next_shift = strain->asked.next_shift = 0;
    strain->tangent.softening = 0;
    strain->relaxation = 1;
    strain->shape.gradients = strain->last_step = strain->anchor_gradients = (cell_vector){0};
    hsb_strain_commit(strain);
}

void hsb_strain_commit(strain_state *strain)
{
    strain->has_start = strain->is_wanted;
    if (strain->has_start) {
        strain->starts_strained = strain->is_strained;
        strain->start = strain->shape.gradients;
        memcpy(strain->start_turns, strain->shape.turns, sizeof strain->start_turns);
        strain->anchor_start = strain->anchor_gradients;
    }
}

void hsb_strain_retract(strain_state *strain)
{
    if (strain->has_start) {
        strain->is_strained = strain->starts_strained;
        strain->is_evaluated = false;
        strain->shape.gradients = strain->start;
        memcpy(strain->shape.turns, strain->start_turns, sizeof strain->start_turns);
    }
}

void hsb_strain_begin(const part_pass *pass)
{
    strain_state *const strain = pass->state->strain;
    const double stiffening = pass->settings->stiffening;
    strain->is_wanted = pass_is_finite(pass);
    strain->may_rest = true;
    if (strain->is_wanted && hsb_released_cells_update(pass->elastic, pass_support(pass))) {
        invalidate(strain);
    }
    if (strain->is_wanted && strain->is_strained && !(strain->is_evaluated && strain->stiffening == stiffening)) {
        strain->is_evaluated = strain->is_strained = hsb_shape_evaluate(pass_cells(pass), stiffening, &strain->shape);
    }
    strain->stiffening = strain->is_wanted ? stiffening : strain->stiffening;
}

void hsb_strain_place(part_pass *pass)
{
    const strain_state *const strain = pass->state->strain;
    pass->place.turns = strain->is_wanted && strain->is_strained ? strain->shape.turns : NULL;
}

double hsb_strain_softening(const part_pass *pass)
{
    return pass_outswings_modes(pass) ? 1 : pass_is_strained(pass) ? pass->state->strain->tangent.softening : 0;
}

double hsb_strain_magnitude(const part_pass *pass)
{
    return pass->part->size * cells_largest(pass_cells(pass), &pass->state->strain->shape.gradients);
}

void hsb_strain_reduce(part_pass *pass)
{
    strain_state *const strain = pass->state->strain;
    for (size_t k = 0; k < pass->data->vibrating_count; k++) {
        const oscillator *const mode = &pass->state->vibration.oscillators[k];
        const double yield = fmax(1 - mode->lag, 1 / max_inertia);
        const double coasting = (mode->free_response - mode->lag * mode->amount) / pass->part->size;
        strain->inertias[k] = mode_vibrates(pass, k) ? mode->lag / yield : 0;
        strain->impulses[k] = mode_vibrates(pass, k) ? coasting / yield : 0;
    }
    cell_tangent *const tangent = pass_tangent(pass);
    const uint64_t version = tangent->version;
    hsb_tangent_update(tangent, pass_cells(pass), &strain->shape, strain->stiffening, strain->inertias);
    pass->overhead = tangent->version != version ? FACTOR_ITERATIONS : 0;
    pass->solid->values = tangent->values;
    cells_narrow(pass_cells(pass), 1, &strain->shape.gradients, 0, &strain->spread_gradients);
}

/* A cavity's pressure follows the cells. */
void hsb_strain_loads(const part_pass *pass, const cell_vector *point_loads, cell_vector *loads)
{
    const cell_operator *const cells = pass_cells(pass);
    const strain_state *const strain = pass->state->strain;
    const size_t case_count = pass->data->cases.count;
    cells_clear(cells, loads);
    cells_add_cases(cells, GRAVITY_CASE_COUNT, case_count, pass->cases.amounts, pass->part->size, loads);
    for (size_t c = 0; case_count > GRAVITY_CASE_COUNT && pass_is_strained(pass) && c < cells->count; c++) {
        const mat3 deformation = deformation_of(&strain->shape.gradients.cells[c]);
        loads->cells[c] = mat3_product(&deformation, &loads->cells[c]);
    }
    cells_add_cases(cells, 0, GRAVITY_CASE_COUNT, pass->cases.amounts, pass->part->size, loads);
    cells_add(cells, 1, point_loads, loads);
    cells_add(cells, 1, &strain->anchor_loads, loads);
}

/* A mode swings by its load times the change of the gradients along the cells' own axes, so a lobe that has turned
 * keeps its inertia. As in the linear model, that counts from the static shape that the anchors give the part. */
static void find_swings(const part_pass *pass)
{
    const cell_operator *const cells = pass_cells(pass);
    const strain_state *const strain = pass->state->strain;
    cell_vector change;
    cells_copy(cells, &strain->anchor_start, &change);
    cells_add(cells, -1, &strain->anchor_gradients, &change);
    for (size_t c = 0; c < cells->count; c++) {
        const mat3 way = mat3_add_scaled(&strain->shape.gradients.cells[c], -1, &strain->start.cells[c]);
        const mat3 end = deformation_of(&strain->shape.gradients.cells[c]);
        const mat3 middle = mat3_add_scaled(&end, -0.5, &way);
        const mat3 dual = mat3_dual(mat3_determinant(&middle) > mat3_determinant(&end) / 4 ? &middle : &end);
        const mat3 own = mat3_transposed_product(&dual, &way);
        change.cells[c] = mat3_add_scaled(&change.cells[c], 1, &own);
    }
    cells->kernels->multiply(pass->data->vibrating_count, cells->width, cells->mode_loads, change.at, strain->swings);
}

void hsb_strain_residual(const part_pass *pass, const cell_vector *point_loads, cell_vector *residual)
{
    const cell_operator *const cells = pass_cells(pass);
    const strain_state *const strain = pass->state->strain;
    hsb_strain_loads(pass, point_loads, residual);
    cells_add(cells, -1, &strain->shape.forces, residual);
    if (pass->vibrating_count == 0) {
        return;
    }
    find_swings(pass);
    double forces[MAX_VIBRATION_MODES];
    for (size_t k = 0; k < pass->data->vibrating_count; k++) {
        forces[k] = strain->impulses[k] - strain->inertias[k] * strain->swings[k];
    }
    cell_vector inertia;
    cells_clear(cells, &inertia);
    cells_add_modes(cells, pass->data->vibrating_count, 1, forces, &inertia);
    for (size_t c = 0; c < cells->count; c++) {
        const mat3 deformation = deformation_of(&strain->shape.gradients.cells[c]);
        const mat3 dual = mat3_dual(&deformation);
        inertia.cells[c] = mat3_product(&dual, &inertia.cells[c]);
    }
    cells_add(cells, 1, &inertia, residual);
}

void hsb_strain_record(const part_pass *pass)
{
    strain_state *const strain = pass->state->strain;
    cell_solution *const found = pass->solution->cells;
    strain->is_strained &= strain->is_wanted;
    strain->asked.is_factored = false;
    if (pass_is_strained(pass)) {
        found->stiffening = strain->stiffening;
        pass->solution->place.turns =
            memcpy(found->turns, strain->shape.turns, pass_cells(pass)->count * sizeof(quaternion));
    }
}
