/* A part of a body under the collocation method: from the caller's conditions to the solver's, and back. */
#include "body/method.h"
#include "base/status.h"
#include "collocation/solver.h"

/* A spring is rigid long before this, in scaled units. Rounding would make a stiffer one act across its direction. */
static const double stiffest_spring = 1e9;

typedef struct collocation_part {
    const model_part *part;
    collocation_solver solver;
    double force_unit; /* of the last solve */
} collocation_part;

static hssbem_status create(const model_part *part, part_support *support, arena *owner, void **solver)
{
    (void)support;
    collocation_part *const made = HSB_ALLOCATE(owner, 1, collocation_part);
    HSB_TRY(hsb_arena_status(owner));
    made->part = part;
    *solver = made;
    return hsb_collocation_solver_allocate(part->collocation, owner, &made->solver);
}

static void forget(void *solver)
{
    collocation_part *const own = solver;
    hsb_system_rest(&own->solver.system);
}

/* Sets K and K a, with no principal stiffness above `most`. */
static void soften_spring(const point_condition *on, double most, boundary_condition *to)
{
    spring_row rows[3];
    const size_t count = hsb_spring_rows(on, rows);
    symmetric3 k = {0};
    vec3 pull = {0};
    for (size_t i = 0; i < count; i++) {
        const vec3 n = rows[i].direction;
        const vec3 along = vec3_scale(fmin(1 / rows[i].compliance, most), n);
        k = (symmetric3){k.xx + along.x * n.x, k.yy + along.y * n.y, k.zz + along.z * n.z,
                         k.xy + along.x * n.y, k.yz + along.y * n.z, k.xz + along.x * n.z};
        pull = vec3_add_scaled(pull, rows[i].target, along);
    }
    to->stiffness = k;
    to->value = pull;
}

static boundary_condition scale_condition(const collocation_part *own, const point_condition *on)
{
    const double scale = own->part->collocation->scales[on->point];
    if ((on->flags & HAS_DISPLACEMENT) != 0) {
        return (boundary_condition){.kind = on->point < own->part->free_count ? BOUNDARY_HELD : BOUNDARY_ANCHOR,
                                    .value = vec3_scale(scale, on->displacement)};
    }
    const double force_factor = 1 / (scale * own->force_unit);
    const double stiffness_factor = force_factor / scale;
    boundary_condition scaled = {.kind = BOUNDARY_FORCE};
    if ((on->flags & HAS_SPRING) != 0) {
        const double *const k = on->stiffness;
        scaled = (boundary_condition){BOUNDARY_SPRING, {k[0], k[1], k[2], k[3], k[4], k[5]}, on->pull};
        if (stiffness_factor * (k[0] + k[1] + k[2]) > stiffest_spring) {
            soften_spring(on, stiffest_spring / stiffness_factor, &scaled);
        }
    }
    if ((on->flags & HAS_FORCE) != 0) {
        scaled.value = vec3_add(scaled.value, on->force);
    }
    scaled.stiffness = symmetric3_shifted(0, stiffness_factor, &scaled.stiffness);
    scaled.value = vec3_scale(force_factor, scaled.value);
    return scaled;
}

static void impose(collocation_part *own, const part_conditions *conditions)
{
    static const boundary_condition none = {.kind = BOUNDARY_NONE};
    static const boundary_condition anchored = {.kind = BOUNDARY_ANCHOR};
    collocation_system *const system = &own->solver.system;
    for (size_t point = 0; point < own->part->point_count; point++) {
        const uint32_t slot = conditions->slots[point];
        if (slot != HSB_NONE && conditions->points[slot].flags != 0) {
            const boundary_condition scaled = scale_condition(own, &conditions->points[slot]);
            hsb_system_set(system, point, &scaled);
        } else if (point >= own->part->free_count) {
            hsb_system_set(system, point, &anchored);
        } else if (system->conditions[point].kind != BOUNDARY_NONE) {
            hsb_system_set(system, point, &none);
        }
    }
}

static vec3 force_on(const collocation_part *own, size_t point)
{
    return vec3_scale(own->force_unit * own->part->collocation->scales[point], own->solver.system.forces[point]);
}

static convergence solve(void *solver, const part_frame *frame)
{
    collocation_part *const own = solver;
    own->force_unit = frame->force_unit;
    impose(own, frame->conditions);
    const convergence reached = hsb_collocation_solver_run(&own->solver, frame->tolerance, &frame->budget);
    const collocation_system *const system = &own->solver.system;
    for (size_t k = 0; k < system->reacting_count && system->reacting[k] < own->part->free_count; k++) {
        frame->forces[system->reacting[k]] = force_on(own, system->reacting[k]);
    }
    return reached;
}

static void find_displacements(void *solver, vec3 *displacements)
{
    const collocation_part *const own = solver;
    const double *const scales = own->part->collocation->scales;
    for (size_t point = 0; point < own->part->free_count; point++) {
        displacements[point] = vec3_scale(1 / scales[point], own->solver.system.displacements[point]);
    }
}

static void find_reactions(void *solver, const vec3 *displacements, vec3 *forces)
{
    (void)displacements;
    const collocation_part *const own = solver;
    for (size_t point = own->part->free_count; point < own->part->point_count; point++) {
        forces[point] = force_on(own, point);
    }
}

const body_method hsb_collocation_body = {.create = create,
                                          .forget = forget,
                                          .solve = solve,
                                          .find_displacements = find_displacements,
                                          .find_reactions = find_reactions};
