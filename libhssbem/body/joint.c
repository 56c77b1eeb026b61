/* Sorting the parts of several bodies into islands, which links join, and solving each. */
#include "body/joint.h"

#include "base/disjoint_sets.h"
#include "base/status.h"
#include "body/galerkin/island.h"

/* Parts are numbered body after body. */
struct joint_solver {
    row_solver rows;
    uint32_t *first_parts; /* of each body */
    uint32_t *parents;
    uint32_t *sides; /* the place of each part in its island */
    island_part *parts;
    island_link *links;
};

hssbem_status hsb_joint_create(size_t body_count, hssbem_body *const *bodies, size_t link_capacity, arena *owner,
                               joint_solver **solver)
{
    row_capacity capacity = {.rows = 3 * link_capacity, .cones = link_capacity};
    for (size_t b = 0; b < body_count; b++) {
        HSB_TRY(hsb_body_require_rows(bodies[b], "a scene"));
        HSB_TRY(hsb_body_reserve(bodies[b], (room_size){.links = link_capacity}));
        const hssbem_model *const model = bodies[b]->model;
        for (size_t p = 0; p < model->part_count; p++) {
            capacity.rows += galerkin_row_bound(&model->parts[p], bodies[b]->room.size.rows);
        }
        capacity.sides += model->part_count;
    }
    joint_solver *const made = HSB_ALLOCATE(owner, 1, joint_solver);
    HSB_TRY(hsb_arena_status(owner));
    *made = (joint_solver){.rows = hsb_row_solver_allocate(capacity, hsb_cpu_target(), owner),
                           .first_parts = HSB_ALLOCATE(owner, body_count + 1, uint32_t),
                           .parents = HSB_ALLOCATE(owner, capacity.sides, uint32_t),
                           .sides = HSB_ALLOCATE(owner, capacity.sides, uint32_t),
                           .parts = HSB_ALLOCATE(owner, capacity.sides, island_part),
                           .links = HSB_ALLOCATE(owner, link_capacity, island_link)};
    HSB_TRY(hsb_arena_status(owner));
    *solver = made;
    return HSSBEM_OK;
}

static uint32_t part_of(const joint_solver *solver, const joint_problem *problem, const link_end *end)
{
    return solver->first_parts[end->body] + problem->bodies[end->body]->model->point_parts[end->points[0]];
}

/* Leaves each part with the lowest one of its island as its parent. */
static void join_parts(const joint_solver *solver, const joint_problem *problem)
{
    uint32_t count = 0;
    for (size_t b = 0; b < problem->body_count; b++) {
        solver->first_parts[b] = count;
        for (size_t p = 0; p < problem->bodies[b]->model->part_count; p++, count++) {
            solver->parents[count] = count;
        }
    }
    solver->first_parts[problem->body_count] = count;
    for (size_t l = 0; l < problem->link_count; l++) {
        const body_link *const link = &problem->links[l];
        if (link->ends[1].body != HSB_NONE) {
            sets_merge(solver->parents, part_of(solver, problem, &link->ends[0]),
                       part_of(solver, problem, &link->ends[1]));
        }
    }
    for (uint32_t part = 0; part < count; part++) {
        solver->parents[part] = sets_find(solver->parents, part);
    }
}

static island gather_island(joint_solver *solver, const joint_problem *problem, uint32_t root)
{
    island whole = {.parts = solver->parts, .links = solver->links, .solver = &solver->rows};
    for (size_t b = 0; b < problem->body_count; b++) {
        hssbem_body *const body = problem->bodies[b];
        for (size_t p = 0; p < body->model->part_count; p++) {
            if (solver->parents[solver->first_parts[b] + p] == root) {
                solver->sides[solver->first_parts[b] + p] = (uint32_t)whole.part_count;
                solver->parts[whole.part_count++] =
                    (island_part){body->solvers[p], hsb_body_frame(body, p, problem->seconds, problem->budget)};
            }
        }
    }
    for (size_t l = 0; l < problem->link_count; l++) {
        body_link *const link = &problem->links[l];
        const uint32_t first = part_of(solver, problem, &link->ends[0]);
        if (solver->parents[first] == root) {
            const uint32_t second =
                link->ends[1].body != HSB_NONE ? solver->sides[part_of(solver, problem, &link->ends[1])] : HSB_NONE;
            solver->links[whole.link_count++] = (island_link){.link = link, .sides = {solver->sides[first], second}};
        }
    }
    return whole;
}

static void spread_link(const joint_problem *problem, const body_link *link)
{
    vec3 force = {0, 0, 0};
    for (size_t k = 0; k < link->row_count; k++) {
        force = vec3_add_scaled(force, link->forces[k], link->directions[k]);
    }
    for (size_t side = 0; side < 2 && link->ends[side].body != HSB_NONE; side++) {
        const link_end *const end = &link->ends[side];
        for (size_t j = 0; j < 3; j++) {
            if (end->weights[j] != 0) {
                hsb_body_add_answer_force(problem->bodies[end->body], end->points[j],
                                          vec3_scale(side == 0 ? end->weights[j] : -end->weights[j], force));
            }
        }
    }
}

convergence hsb_joint_solve(joint_solver *solver, const joint_problem *problem)
{
    for (size_t b = 0; b < problem->body_count; b++) {
        hsb_body_begin_solve(problem->bodies[b]);
    }
    join_parts(solver, problem);
    convergence worst = {0};
    for (uint32_t root = 0; root < solver->first_parts[problem->body_count]; root++) {
        if (solver->parents[root] == root) {
            const island whole = gather_island(solver, problem, root);
            worst = worse_convergence(worst, hsb_solve_island(&whole));
        }
    }
    for (size_t i = 0; i < problem->link_count; i++) {
        spread_link(problem, &problem->links[i]);
    }
    for (size_t b = 0; b < problem->body_count; b++) {
        hsb_body_end_solve(problem->bodies[b], worst);
    }
    return worst;
}

void hsb_joint_commit(const joint_problem *problem)
{
    for (size_t b = 0; b < problem->body_count; b++) {
        hsb_body_commit(problem->bodies[b]);
    }
}
