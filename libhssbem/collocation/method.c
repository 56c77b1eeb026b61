/* The table of the collocation method: from a body's conditions to those of the solver, and back. */
#include "base/status.h"
#include "body/body.h"
#include "collocation/solver.h"

/* A spring is rigid long before this, in scaled units. Rounding would make a stiffer one act across its direction. */
static const double max_stiffness = 1e9;

typedef struct collocation_part {
    const model_part *part;
    collocation_solver solver;
    double force_unit; /* That of the last solve. */
} collocation_part;

static hssbem_status create(hssbem_body *body)
{
    const hssbem_model *const model = body->model;
    body->collocation = HSB_ALLOCATE(&body->memory, model->part_count, collocation_part);
    HSB_TRY(hsb_arena_status(&body->memory));
    for (size_t p = 0; p < model->part_count; p++) {
        body->collocation[p].part = &model->parts[p];
        HSB_TRY(
            hsb_collocation_solver_allocate(model->parts[p].collocation, &body->memory, &body->collocation[p].solver));
    }
    return HSSBEM_OK;
}

static void forget(hssbem_body *body)
{
    for (size_t p = 0; p < body->model->part_count; p++) {
        hsb_system_rest(&body->collocation[p].solver.system);
    }
}

/* The row and the load may each be NULL. Only a given displacement acts on an anchor. */
static boundary_condition condition_of(const collocation_part *own, size_t point, const constraint_row *row,
                                       const nodal_load *load)
{
    const double scale = own->part->collocation->scales[point];
    const bool is_anchor = point >= own->part->free_count;
    if (row_gives_displacement(row)) {
        return (boundary_condition){.kind = is_anchor ? BOUNDARY_ANCHOR : BOUNDARY_HELD,
                                    .value = vec3_scale(scale, vec3_load(row->targets))};
    }
    if (is_anchor || (row == NULL && load == NULL)) {
        return (boundary_condition){.kind = is_anchor ? BOUNDARY_ANCHOR : BOUNDARY_NONE};
    }
    const double force_factor = 1 / (scale * own->force_unit);
    boundary_condition scaled = {.kind = row != NULL ? BOUNDARY_SPRING : BOUNDARY_FORCE,
                                 .value = load != NULL ? vec3_scale(force_factor, load->force) : (vec3){0, 0, 0}};
    for (size_t j = 0; row != NULL && j < row->direction_count; j++) {
        const vec3 n = row->directions[j];
        const vec3 along = vec3_scale(fmin(force_factor / (scale * row->compliances[j]), max_stiffness), n);
        const symmetric3 k = scaled.stiffness;
        scaled.stiffness = (symmetric3){k.xx + along.x * n.x, k.yy + along.y * n.y, k.zz + along.z * n.z,
                                        k.xy + along.x * n.y, k.yz + along.y * n.z, k.xz + along.x * n.z};
        scaled.value = vec3_add_scaled(scaled.value, scale * row->targets[j], along);
    }
    return scaled;
}

static nodal_load *load_on(const body_conditions *conditions, size_t point)
{
    return conditions->point_loads[point] != HSB_NONE ? &conditions->loads[conditions->point_loads[point]] : NULL;
}

static void impose(collocation_part *own, const body_conditions *conditions)
{
    collocation_system *const system = &own->solver.system;
    for (size_t point = 0; point < own->part->point_count; point++) {
        const constraint_row *const row = row_on_point(conditions, own->part->first_point + point);
        nodal_load *const load = load_on(conditions, own->part->first_point + point);
        if (row != NULL || load != NULL || point >= own->part->free_count ||
            system->conditions[point].kind != BOUNDARY_NONE) {
            const boundary_condition scaled = condition_of(own, point, row, load);
            hsb_system_set(system, point, &scaled);
        }
        if (load != NULL) { /* The force of a row counts the load on its point. */
            load->applied = row == NULL ? load->force : (vec3){0, 0, 0};
        }
    }
}

static vec3 force_on(const collocation_part *own, size_t point)
{
    return vec3_scale(own->force_unit * own->part->collocation->scales[point], own->solver.system.forces[point]);
}

static convergence solve(hssbem_body *body, solve_budget budget)
{
    const body_conditions *const conditions = &body->work.conditions;
    convergence worst = convergence_exact();
    for (collocation_part *own = body->collocation; own < body->collocation + body->model->part_count; own++) {
        own->force_unit = body_shear_modulus(body) * own->part->size;
        impose(own, conditions);
        worst = worse_convergence(worst,
                                  hsb_collocation_solver_run(&own->solver, body->model->settings.tolerance, &budget));
    }
    for (constraint_row *row = conditions->rows.rows; row < conditions->rows.rows + conditions->rows.count; row++) {
        const collocation_part *const own = &body->collocation[body->model->point_parts[row->terms->point]];
        row->force = force_on(own, row->terms->point - own->part->first_point);
    }
    return worst;
}

static void find_displacements(hssbem_body *body, body_solution *solution)
{
    for (const collocation_part *own = body->collocation; own < body->collocation + body->model->part_count; own++) {
        const double *const scales = own->part->collocation->scales;
        vec3 *const displacements = solution->displacements + own->part->first_point;
        for (size_t point = 0; point < own->part->point_count; point++) {
            displacements[point] = point < own->part->free_count
                                       ? vec3_scale(1 / scales[point], own->solver.system.displacements[point])
                                       : (vec3){0, 0, 0};
        }
    }
}

static void find_reactions(hssbem_body *body, body_solution *solution)
{
    for (const collocation_part *own = body->collocation; own < body->collocation + body->model->part_count; own++) {
        for (size_t point = own->part->free_count; point < own->part->point_count; point++) {
            solution->forces[own->part->first_point + point] = force_on(own, point);
        }
    }
}

const model_method hsb_collocation_method = {.nodes_are_triangles = true,
                                             .archive = hsb_collocation_archive,
                                             .create = create,
                                             .forget = forget,
                                             .solve = solve,
                                             .find_displacements = find_displacements,
                                             .find_reactions = find_reactions};
