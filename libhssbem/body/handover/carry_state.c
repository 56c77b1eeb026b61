/* Carrying over what solves have left: the answer, and the history that the next one goes on from.
 *
 * The shape is the same before and after, so the former model's coordinates are replaced by those that describe that
 * shape in the cut one. The next step then finds whatever load the cut has released, with inertia to resist it. */
#include "base/pose_fit.h"
#include "body/handover/carry.h"
#include "body/strain/law.h"
#include "body/strain/state.h"
#include "model/hidden.h"

/* One part, in the middle of being carried. */
typedef struct part_carry {
    const carry_plan *plan;
    const part_descent *descent;
    const model_part *part;
    const hssbem_body *from;
    hssbem_body *to;
    const part_state *former_state;
    const part_solution *former_solution;
    part_state *state;
    part_solution *solution;
    part_pass *pass;

    vec3 offset;      /* From the former centre to its own. */
    double scale;     /* The former size over its own. */
    bool is_refitted; /* It has axes of its own, since it is a piece that has come free. */
    quaternion turn;  /* It takes a vector along the former axes to its own. */
} part_carry;

static void carry_answer(const carry_plan *plan, const hssbem_body *from, hssbem_body *to)
{
    const model_transfer *const transfer = &plan->transfer;
    const body_solution *const former = &from->solution;
    body_solution *const solution = &to->solution;
    solution->seconds = former->seconds;
    solution->reached = former->reached;
    solution->is_initial = former->is_initial;
    solution->is_viscous = former->is_viscous;
    solution->loaded_count = to->model->point_count;
    hsb_transfer_field(transfer, former->displacements, solution->displacements);
    for (size_t point = 0; point < from->model->point_count; point++) {
        solution->forces[transfer->points[point]] = former->forces[point];
        solution->elastic_forces[transfer->points[point]] = former->elastic_forces[point];
    }
    hsb_transfer_field(transfer, (former->seconds > 0 ? &from->previous : former)->displacements,
                       to->previous.displacements);
}

/* The centre of a part's volume, from the part's own centre. The displacements may be NULL. */
static vec3 volume_centre(const hssbem_model *model, const model_part *part, const vec3 *displacements)
{
    const surface *const shape = &model->mesh->surface;
    const vec3 origin = displacements != NULL ? displacements[part->first_point] : (vec3){0, 0, 0};
    vec3 moment = {0, 0, 0};
    double volume = 0;
    for (size_t t = 0; t < shape->triangle_count; t++) {
        if (!part_has_point(part, model->node_points[shape->triangles[t].corners[0]])) {
            continue;
        }
        vec3 corners[3];
        for (size_t k = 0; k < 3; k++) {
            const uint32_t point = model->node_points[shape->triangles[t].corners[k]];
            corners[k] = vec3_add(part_arm(part, point - part->first_point),
                                  displacements != NULL ? vec3_sub(displacements[point], origin) : origin);
        }
        const double own =
            (model->faces_inwards[t] ? -1 : 1) * vec3_dot(corners[0], vec3_cross(corners[1], corners[2]));
        moment = vec3_add_scaled(moment, own / 4, vec3_add(corners[0], vec3_add(corners[1], corners[2])));
        volume += own;
    }
    return vec3_add_scaled(origin, 1 / volume, moment);
}

/* The pose about its centre that turns a part as its points have turned, and has its mass where that is. */
static pose fit_piece(const hssbem_model *model, const model_part *part, const vec3 *displacements)
{
    pose_fit fit = {0};
    for (size_t point = 0; point < part->point_count; point++) {
        const vec3 arm = part_arm(part, point);
        pose_fit_add(&fit, arm, vec3_add(arm, displacements[part->first_point + point]));
    }
    const quaternion rotation = hsb_fitted_pose(&fit).rotation;
    return (pose){vec3_sub(volume_centre(model, part, displacements),
                           quaternion_rotate(rotation, volume_centre(model, part, NULL))),
                  rotation};
}

static void refit_motion(part_carry *carry)
{
    const hssbem_body *const to = carry->to;
    part_support *const support = &carry->state->support;
    const pose world = pose_identity();
    const pose end = support->drift = fit_piece(to->model, carry->part, to->solution.displacements);
    support->committed = fit_piece(to->model, carry->part, to->previous.displacements);
    hsb_support_rebase(support, &world, &carry->pass->base);
    hsb_support_advance(support, to->solution.seconds, to->solution.seconds > 0 && to->settings.density > 0);
    carry->solution->place =
        (placement){.is_posed = true, .turn = mat3_of_rotation(end.rotation), .shift = end.position};
    const quaternion former =
        quaternion_product(carry->from->galerkin[carry->descent->former_number].pass.base.rotation,
                           carry->former_state->support.drift.rotation);
    carry->turn = quaternion_product(quaternion_inverse(end.rotation), former);
}

static void keep_motion(const part_carry *carry)
{
    const part_support *const former = &carry->former_state->support;
    part_support *const support = &carry->state->support;
    support->drift = pose_about(&former->drift, carry->offset);
    support->committed = pose_about(&former->committed, carry->offset);
    const vec3 lever = vec3_add_scaled(vec3_add_scaled(carry->offset, carry->part->size, support->pivot),
                                       -former->part->size, former->pivot);
    support->angular_velocity = former->angular_velocity;
    support->velocity = vec3_add(
        former->velocity, vec3_cross(former->angular_velocity, quaternion_rotate(former->drift.rotation, lever)));
    carry->state->force_moments = carry->descent->is_whole ? carry->former_state->force_moments : (mat3){0};

    const part_solution *const solved = carry->former_solution;
    carry->solution->place =
        (placement){.is_posed = solved->place.is_posed,
                    .turn = solved->place.turn,
                    .shift = displacement_in_world(&solved->place, carry->offset, (vec3){0, 0, 0})};
    double *const motion = carry->solution->rigid_motion.at;
    vec3_store(screw_displacement(&solved->rigid_motion, vec3_scale(1 / former->part->size, carry->offset)), motion);
    vec3_store(vec3_scale(1 / carry->scale, vec3_load(solved->rigid_motion.at + 3)), motion + 3);
}

/* Amounts of the load cases are lengths, which go with the size, or for gravity with its square. */
static void carry_cases(const part_carry *carry, const double *former, size_t stride, double *amounts)
{
    const vec3 weight = quaternion_rotate(carry->turn, (vec3){former[0], former[stride], former[2 * stride]});
    for (size_t j = 0; j < carry->part->galerkin->cases.count; j++) {
        const double amount = j < GRAVITY_CASE_COUNT
                                  ? vec3_component(weight, j) / carry->scale
                                  : former[stride * hsb_former_case(carry->from->model, carry->part, j)];
        amounts[stride * j] = amount / carry->scale;
    }
}

/* Adds what some amounts of the former modes have of the part's own. */
static void add_modes(const part_carry *carry, const double *former, size_t stride, double *amounts)
{
    const size_t count = carry->part->galerkin->vibrating_count;
    for (size_t j = 0; j < carry->descent->former->galerkin->vibrating_count; j++) {
        for (size_t k = 0; k < count; k++) {
            amounts[stride * k] += carry->descent->overlaps[j * count + k] * former[stride * j];
        }
    }
}

static void carry_solution(const part_carry *carry)
{
    const part_solution *const former = carry->former_solution;
    part_solution *const solution = carry->solution;
    solution->shear_modulus = former->shear_modulus;
    solution->force_unit = former->force_unit / carry->scale;
    solution->weight = quaternion_rotate(carry->turn, former->weight);
    solution->accelerates = carry->state->support.freedom.free_count == RIGID_COUNT;
    carry_cases(carry, former->case_amounts, 1, solution->case_amounts);
    for (size_t j = GRAVITY_CASE_COUNT; j < carry->part->galerkin->cases.count; j++) {
        solution->pressures[j - GRAVITY_CASE_COUNT] =
            former->pressures[hsb_former_case(carry->from->model, carry->part, j) - GRAVITY_CASE_COUNT];
    }
    solution->modes.are_used = former->modes.are_used;
    if (former->modes.are_used) {
        add_modes(carry, former->modes.transients, 1, solution->modes.transients);
    }
}

static void carry_gradients(const part_carry *carry, const cell_vector *former, cell_vector *gradients)
{
    const mat3 turn = mat3_of_rotation(carry->turn);
    const mat3 identity = mat3_identity();
    for (size_t c = 0; c < carry->part->galerkin->cells.count; c++) {
        gradients->cells[c] = former->cells[carry->descent->cells[c]];
        if (carry->is_refitted) {
            const mat3 deformation = deformation_of(&gradients->cells[c]);
            const mat3 turned = mat3_product(&turn, &deformation);
            gradients->cells[c] = mat3_add_scaled(&turned, -1, &identity);
        }
    }
}

static void carry_turns(const part_carry *carry, const quaternion *former, quaternion *turns)
{
    for (size_t c = 0; c < carry->part->galerkin->cells.count; c++) {
        turns[c] = quaternion_product(carry->turn, former[carry->descent->cells[c]]);
    }
}

/* The solution's strain energy needs the loads on its cells. */
static void gather_cell_loads(const part_carry *carry)
{
    const cell_operator *const cells = pass_cells(carry->pass);
    const part_solution *const solution = carry->solution;
    const vec3 *const forces = solution_elastic_forces(&carry->to->solution) + carry->part->first_point;
    cell_pair sums;
    cells_clear_pair(cells, &sums);
    for (size_t point = 0; point < carry->part->point_count; point++) {
        if (vec3_dot(forces[point], forces[point]) > 0 && point_is_free(&carry->state->support, point)) {
            const vec3 force = vec3_scale(1 / (solution->force_unit * carry->part->size), forces[point]);
            point_pair load = {0};
            scale_force(&cells->data->axes[point], vector_in_body(&solution->place, force), load.at[0]);
            cells_gather(cells, point, &load, &sums);
        }
    }
    cell_vector anchor_loads;
    cells_multiply(cells, &carry->state->strain->anchor_gradients, &anchor_loads);
    cells_widen(cells, 1, &sums, 0, &solution->cells->loads);
    cells_add(cells, 1, &anchor_loads, &solution->cells->loads);
}

static void carry_strain(const part_carry *carry)
{
    const strain_state *const former = carry->former_state->strain;
    strain_state *const strain = carry->state->strain;
    strain->is_strained = former->is_strained;
    strain->stiffening = former->stiffening;
    strain->has_start = former->has_start;
    strain->starts_strained = former->starts_strained;
    strain->tangent.softening = former->tangent.softening;
    carry_gradients(carry, &former->shape.gradients, &strain->shape.gradients);
    carry_turns(carry, former->shape.turns, strain->shape.turns);
    carry_gradients(carry, &former->start, &strain->start);
    carry_turns(carry, former->start_turns, strain->start_turns);
    if (!carry->is_refitted) {
        carry_gradients(carry, &former->anchor_start, &strain->anchor_start);
        carry_gradients(carry, &former->anchor_gradients, &strain->anchor_gradients);
    }
    if (!placement_is_linear(&carry->former_solution->place)) {
        const cell_solution *const solved = carry->former_solution->cells;
        cell_solution *const found = carry->solution->cells;
        found->stiffening = solved->stiffening;
        carry_gradients(carry, &solved->gradients, &found->gradients);
        carry_turns(carry, solved->turns, found->turns);
        carry->solution->place.turns = found->turns;
        gather_cell_loads(carry);
    }
}

/* An oscillator counts from the shape that all anchors give the part, and the cells from that of those that hold. */
static void find_shown_amounts(const hssbem_body *body, size_t p, bool is_for_cells, vec3 *scratch, double *amounts)
{
    const model_part *const part = &body->model->parts[p];
    const part_solution *const solution = &body->solution.parts[p];
    for (size_t point = 0; point < part->point_count; point++) {
        const vec3 moved = displacement_in_body(&solution->place, part_arm(part, point),
                                                body->solution.displacements[part->first_point + point]);
        scratch[point] = is_for_cells && point >= part->free_count && point_is_free(&body->states[p].support, point)
                             ? (vec3){0, 0, 0}
                             : vec3_sub(moved, screw_displacement(&solution->rigid_motion, part->points[point]));
    }
    hsb_find_mode_amounts(part, scratch, amounts);
}

/* The new modes take up the shape that is shown, and whatever some amounts of the former ones had beyond it. */
static void carry_amounts(const part_carry *carry, bool is_for_cells, const double *former, double *amounts)
{
    double unshown[MAX_VIBRATION_MODES];
    find_shown_amounts(carry->from, carry->descent->former_number, is_for_cells, carry->plan->former_field, unshown);
    for (size_t j = 0; j < carry->descent->former->galerkin->vibrating_count; j++) {
        unshown[j] = former[j] - unshown[j];
    }
    find_shown_amounts(carry->to, (size_t)(carry->part - carry->to->model->parts), is_for_cells, carry->plan->field,
                       amounts);
    add_modes(carry, unshown, 1, amounts);
}

static void carry_oscillators(const part_carry *carry)
{
    const oscillator *const former = carry->former_state->vibration.oscillators;
    double former_amounts[MAX_VIBRATION_MODES] = {0};
    double former_velocities[MAX_VIBRATION_MODES] = {0};
    double amounts[MAX_VIBRATION_MODES];
    double velocities[MAX_VIBRATION_MODES] = {0};
    for (size_t j = 0; j < carry->descent->former->galerkin->vibrating_count; j++) {
        former_amounts[j] = former[j].amount;
        former_velocities[j] = former[j].velocity;
    }
    carry_amounts(carry, false, former_amounts, amounts);
    add_modes(carry, former_velocities, 1, velocities);
    for (size_t k = 0; k < carry->part->galerkin->vibrating_count; k++) {
        carry->state->vibration.oscillators[k] = (oscillator){.amount = amounts[k], .velocity = velocities[k]};
    }
}

/* The amounts of a part's modes in the gradients that its next step starts from. */
static void find_cell_amounts(const part_operator *elastic, const strain_state *strain, double *amounts)
{
    const cell_operator *const cells = &elastic->cells;
    cell_vector own;
    cells_clear(cells, &own);
    cells_add(cells, elastic->part->size, &strain->start, &own);
    cells_add(cells, -elastic->part->size, &strain->anchor_start, &own);
    cells->kernels->multiply(elastic->data->vibrating_count, cells->width, cells->mode_loads, own.at, amounts);
}

/* The shares of a cell have only their mean gradient so far, and inertia would hold them to that. This adds the shapes
 * of the modes that they lack. */
static void match_cells_to_modes(const part_carry *carry)
{
    const cell_operator *const cells = pass_cells(carry->pass);
    const size_t count = carry->part->galerkin->vibrating_count;
    strain_state *const strain = carry->state->strain;
    double held[MAX_VIBRATION_MODES];
    double wanted[MAX_VIBRATION_MODES];
    find_cell_amounts(&carry->from->galerkin[carry->descent->former_number].elastic, carry->former_state->strain, held);
    carry_amounts(carry, true, held, wanted);
    find_cell_amounts(carry->pass->elastic, strain, held);
    double square = 0;
    for (size_t k = 0; k < count; k++) {
        wanted[k] = (wanted[k] - held[k]) / carry->part->size;
        square += wanted[k] * wanted[k];
    }
    cell_vector loads;
    cell_vector change;
    cells_clear(cells, &loads);
    cells_add_modes(cells, count, 1, wanted, &loads);
    cells_copy(cells, &loads, &change);
    cells_solve(cells, &change);
    /* Released anchors let the modes' loads move the cells farther than the modes. */
    const double work = cells_dot(cells, &loads, &change);
    cells_add(cells, work > square ? square / work : 1, &change, &strain->start);
}

static void carry_base_motion(const part_carry *carry)
{
    const model_part *const part = carry->part;
    const model_part *const former_part = carry->descent->former;
    const base_motion *const former = &carry->former_state->vibration.past;
    base_motion *const past = &carry->state->vibration.past;
    carry->state->vibration.has_past = carry->former_state->vibration.has_past;
    past->turn = former->turn;
    past->places[3] = vec3_sub(former->places[3], carry->offset);
    past->velocities[3] = former->velocities[3];
    for (size_t k = 0; k < 3; k++) {
        const double coordinate = vec3_component(carry->offset, k) / former_part->size;
        past->places[k] = vec3_scale(1 / carry->scale, former->places[k]);
        past->velocities[k] = vec3_scale(1 / carry->scale, former->velocities[k]);
        past->places[3] = vec3_add_scaled(past->places[3], coordinate, former->places[k]);
        past->velocities[3] = vec3_add_scaled(past->velocities[3], coordinate, former->velocities[k]);
    }
    past->anchors_move = former->anchors_move;
    for (size_t i = 0; former->anchors_move && i < 3 * part_anchor_count(part); i++) {
        const point_mean *const source = &carry->plan->transfer.sources[part->first_point + part->free_count + i / 3];
        const size_t anchor = source->points[i % 3] - former_part->first_point - former_part->free_count;
        if (anchor < part_anchor_count(former_part)) {
            const double weight = source->weights[i % 3];
            past->anchors[i / 3] = vec3_add_scaled(past->anchors[i / 3], weight, former->anchors[anchor]);
            past->anchor_velocities[i / 3] =
                vec3_add_scaled(past->anchor_velocities[i / 3], weight, former->anchor_velocities[anchor]);
        }
    }
}

static vec3 load_strided(const double *values, size_t stride, size_t first)
{
    return (vec3){values[stride * first], values[stride * (first + 1)], values[stride * (first + 2)]};
}

static void store_strided(vec3 value, double *values, size_t stride, size_t first)
{
    for (size_t k = 0; k < 3; k++) {
        values[stride * (first + k)] = vec3_component(value, k);
    }
}

/* Forces stay on their points. */
static void carry_forces(const part_carry *carry, quaternion turn, double factor, const double *former, size_t stride,
                         double *forces)
{
    const model_part *const former_part = carry->descent->former;
    for (size_t point = 0; point < former_part->point_count; point++) {
        const uint32_t own = carry->plan->transfer.points[former_part->first_point + point];
        if (part_has_point(carry->part, own)) {
            store_strided(vec3_scale(factor, quaternion_rotate(turn, load_strided(former, stride, 3 * point))), forces,
                          stride, 3 * (own - carry->part->first_point));
        }
    }
}

/* The numbers of a linear state are along the axes of the mesh, which no piece changes. */
static void carry_linear_state(const part_carry *carry, const double *former, size_t stride, double *numbers)
{
    const carry_plan *const plan = carry->plan;
    const model_part *const former_part = carry->descent->former;
    const state_layout from = hsb_state_layout(former_part);
    const state_layout to = hsb_state_layout(carry->part);
    for (size_t point = 0; point < former_part->point_count; point++) {
        plan->former_field[former_part->first_point + point] = load_strided(former, stride, 3 * point);
    }
    hsb_transfer_field(&plan->transfer, plan->former_field, plan->field);
    for (size_t point = 0; point < carry->part->point_count; point++) {
        store_strided(plan->field[carry->part->first_point + point], numbers, stride, 3 * point);
    }
    carry_forces(carry, pose_identity().rotation, 1, former + stride * from.forces, stride,
                 numbers + stride * to.forces);
    for (size_t j = 0; j < carry->part->galerkin->cases.count; j++) {
        numbers[stride * (to.weight + j)] =
            former[stride * (from.weight + hsb_former_case(carry->from->model, carry->part, j))];
    }
    for (size_t i = 0; from.end > from.cell_stresses && to.cell_stresses + i < to.end; i++) {
        const size_t cell = carry->descent->cells[i / CELL_ROWS];
        const double share =
            carry->part->galerkin->cells.cells[i / CELL_ROWS].volume / former_part->galerkin->cells.cells[cell].volume;
        numbers[stride * (to.cell_stresses + i)] =
            share * former[stride * (from.cell_stresses + CELL_ROWS * cell + i % CELL_ROWS)];
    }
}

/* Each number of a memory is linear in the loads, and is carried as they would be. */
static void carry_viscosity(const part_carry *carry)
{
    const size_t stride = sizeof(load_memory) / sizeof(double);
    const size_t term_count = carry->to->settings.relaxation.count;
    const viscous_state *const former = &carry->former_state->viscous;
    const viscous_state *const state = &carry->state->viscous;
    const size_t former_cases = 3 * carry->descent->former->point_count;
    const size_t former_modes = former_cases + carry->descent->former->galerkin->cases.count;
    const size_t cases = 3 * carry->part->point_count;
    const size_t modes = cases + carry->part->galerkin->cases.count;
    for (size_t i = 0; term_count > 0 && i <= term_count; i++) {
        const double *const former_loads = (const double *)former->memories + i;
        double *const loads = (double *)state->memories + i;
        carry_forces(carry, carry->turn, carry->scale, former_loads, stride, loads);
        carry_cases(carry, former_loads + stride * former_cases, stride, loads + stride * cases);
        add_modes(carry, former_loads + stride * former_modes, stride, loads + stride * modes);
        carry_linear_state(carry, (const double *)former->state_memories + i, stride,
                           (double *)state->state_memories + i);
    }
    if (carry->to->solution.is_viscous) {
        carry_linear_state(carry, carry->former_solution->stressed_state, 1, carry->solution->stressed_state);
    }
}

static void carry_part(const carry_plan *plan, const hssbem_body *from, hssbem_body *to, size_t p)
{
    const part_descent *const descent = &plan->parts[p];
    const model_part *const part = &to->model->parts[p];
    part_carry carry = {.plan = plan,
                        .descent = descent,
                        .part = part,
                        .from = from,
                        .to = to,
                        .former_state = &from->states[descent->former_number],
                        .former_solution = &from->solution.parts[descent->former_number],
                        .state = &to->states[p],
                        .solution = &to->solution.parts[p],
                        .pass = hsb_pass_begin(to, p, 0),
                        .offset = vec3_sub(part->centre, descent->former->centre),
                        .scale = descent->former->size / part->size,
                        .turn = pose_identity().rotation};
    hsb_pass_place(carry.pass);
    if (from->solution.is_initial) {
        return;
    }
    carry.is_refitted = carry.state->support.freedom.free_count == RIGID_COUNT &&
                        !(descent->is_whole && carry.former_state->support.freedom.free_count == RIGID_COUNT);
    if (carry.is_refitted) {
        refit_motion(&carry);
    } else {
        keep_motion(&carry);
    }
    carry_solution(&carry);
    if (part_has_finite_strain(part) && part_has_finite_strain(descent->former)) {
        carry_strain(&carry);
        match_cells_to_modes(&carry);
    }
    carry_oscillators(&carry);
    carry_base_motion(&carry);
    carry_viscosity(&carry);
}

void hsb_carry_state(const carry_plan *plan, const hssbem_body *from, hssbem_body *to)
{
    carry_answer(plan, from, to);
    for (size_t p = 0; p < to->model->part_count; p++) {
        carry_part(plan, from, to, p);
    }
}
