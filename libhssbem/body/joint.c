/* Sorting the parts of several bodies into islands, which shared rows join, and solving each. */
#include "body/joint.h"

#include "base/disjoint_sets.h"
#include "base/status.h"
#include "body/solve/island.h"

/* Parts are numbered body after body, and the proxies come after them. */
struct joint_solver {
    row_solver rows;
    uint32_t *first_parts; /* One for each body, and one more. */
    uint32_t *parents;
    part_pass **island_parts;
    constraint_row **island_rows;
    const rigid_proxy **island_proxies;
    uint32_t *proxy_places;
    float *proxy_modes;
};

hssbem_status hsb_joint_create(size_t body_count, const hssbem_body *const *bodies, size_t proxy_count,
                               size_t row_capacity, arena *owner, joint_solver **solver)
{
    system_capacity capacity = {.rows = 3 * row_capacity, .substructures = proxy_count, .cones = row_capacity};
    for (size_t b = 0; b < body_count; b++) {
        if (bodies[b] == NULL) {
            continue;
        }
        const hssbem_model *const model = bodies[b]->model;
        const size_t numbered = bodies[b]->work.conditions.capacity.rows;
        capacity.rows += ROWS_PER_POINT * model->point_count + numbered;
        capacity.cones += numbered;
        capacity.substructures += model->part_count;
    }
    joint_solver *const made = HSB_ALLOCATE(owner, 1, joint_solver);
    HSB_TRY(hsb_arena_status(owner));
    *made = (joint_solver){.rows = hsb_row_solver_allocate(capacity, hsb_cpu_target(), owner),
                           .first_parts = HSB_ALLOCATE(owner, body_count + 1, uint32_t),
                           .parents = HSB_ALLOCATE(owner, capacity.substructures, uint32_t),
                           .island_parts = HSB_ALLOCATE(owner, capacity.substructures, part_pass *),
                           .island_rows = HSB_ALLOCATE(owner, row_capacity, constraint_row *),
                           .island_proxies = HSB_ALLOCATE(owner, proxy_count, const rigid_proxy *),
                           .proxy_places = HSB_ALLOCATE(owner, proxy_count, uint32_t),
                           .proxy_modes = HSB_ALLOCATE(owner, proxy_count > 0 ? MAX_MODES * capacity.rows : 0, float)};
    HSB_TRY(hsb_arena_status(owner));
    *solver = made;
    return HSSBEM_OK;
}

static size_t part_count(const hssbem_body *body)
{
    return body != NULL ? body->model->part_count : 0;
}

static uint32_t part_of(const joint_solver *solver, const joint_problem *problem, const row_term *term)
{
    return solver->first_parts[term->body] + problem->bodies[term->body]->model->point_parts[term->point];
}

/* Leaves each part with the lowest one of its island as its parent. */
static void join_parts(const joint_solver *solver, const joint_problem *problem)
{
    uint32_t count = 0;
    for (size_t b = 0; b < problem->body_count; b++) {
        solver->first_parts[b] = count;
        for (size_t p = 0; p < part_count(problem->bodies[b]); p++, count++) {
            solver->parents[count] = count;
        }
    }
    const uint32_t first_proxy = solver->first_parts[problem->body_count] = count;
    for (size_t i = 0; i < problem->proxy_count; i++, count++) {
        solver->parents[count] = count;
    }
    for (const constraint_row *row = problem->rows->rows; row < problem->rows->rows + problem->rows->count; row++) {
        sets_merge(solver->parents, part_of(solver, problem, row->terms),
                   part_of(solver, problem, &row->terms[row->term_count - 1]));
        if (row->proxy != HSB_NONE) {
            sets_merge(solver->parents, part_of(solver, problem, row->terms), first_proxy + row->proxy);
        }
    }
    for (uint32_t part = 0; part < count; part++) {
        solver->parents[part] = sets_find(solver->parents, part);
    }
}

static convergence solve_island(joint_solver *solver, const joint_problem *problem, uint32_t root)
{
    island whole = {.parts = solver->island_parts,
                    .rows = solver->island_rows,
                    .bodies = problem->bodies,
                    .proxies = solver->island_proxies,
                    .proxy_places = solver->proxy_places,
                    .proxy_modes = solver->proxy_modes,
                    .solver = &solver->rows,
                    .budget = problem->budget};
    for (size_t b = 0; b < problem->body_count; b++) {
        for (size_t p = 0; p < part_count(problem->bodies[b]); p++) {
            if (solver->parents[solver->first_parts[b] + p] == root) {
                solver->island_parts[whole.part_count++] = hsb_pass_begin(problem->bodies[b], p, problem->seconds);
            }
        }
    }
    for (constraint_row *row = problem->rows->rows; row < problem->rows->rows + problem->rows->count; row++) {
        if (solver->parents[part_of(solver, problem, row->terms)] == root) {
            solver->island_rows[whole.row_count++] = row;
        }
    }
    for (size_t i = 0; i < problem->proxy_count; i++) {
        if (solver->parents[solver->first_parts[problem->body_count] + i] == root) {
            solver->proxy_places[i] = (uint32_t)whole.proxy_count;
            solver->island_proxies[whole.proxy_count++] = &problem->proxies[i];
        }
    }
    const convergence reached = hsb_solve_island(&whole);
    for (size_t p = 0; p < whole.part_count; p++) {
        body_solution *const solution = whole.parts[p]->whole_solution;
        solution->reached = worse_convergence(solution->reached, reached);
    }
    return reached;
}

convergence hsb_joint_solve(joint_solver *solver, const joint_problem *problem)
{
    for (size_t b = 0; b < problem->body_count; b++) {
        if (problem->bodies[b] != NULL) {
            hsb_body_begin_solve(problem->bodies[b], problem->seconds);
        }
    }
    join_parts(solver, problem);
    convergence worst = convergence_exact();
    for (uint32_t root = 0; root < solver->first_parts[problem->body_count]; root++) {
        if (solver->parents[root] == root) {
            worst = worse_convergence(worst, solve_island(solver, problem, root));
        }
    }
    for (const constraint_row *row = problem->rows->rows; row < problem->rows->rows + problem->rows->count; row++) {
        for (size_t t = 0; t < row->term_count; t++) {
            solution_add_force(&problem->bodies[row->terms[t].body]->solution, row->terms[t].point,
                               row_term_force(row, t));
        }
    }
    problem->rows->is_solved = true;
    for (size_t b = 0; b < problem->body_count; b++) {
        if (problem->bodies[b] != NULL) {
            hsb_body_end_solve(problem->bodies[b]);
        }
    }
    return worst;
}

void hsb_joint_commit(const joint_problem *problem)
{
    for (size_t b = 0; b < problem->body_count; b++) {
        if (problem->bodies[b] != NULL) {
            hsb_body_commit(problem->bodies[b]);
        }
    }
}
