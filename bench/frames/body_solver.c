/* Our frame: clear, set the conditions, solve, and get every displacement or only the forces on the touched nodes. */
#include <string.h>

#include "frames/solver.h"

/* Enough for a 99th percentile, unless frames are so slow that this takes more than a second. */
enum { FEWEST_FRAMES = 24 };
#define PLAY_SECONDS 1.0

typedef struct body_solver {
    solver base;
    hssbem_body *body;
    double *stiffness;
    double *displacements;
    double *forces;
} body_solver;

static void reset(solver *base)
{
    hssbem_body_restart(((body_solver *)base)->body);
}

static void solve(solver *base, const frame *now)
{
    const body_solver *const self = (body_solver *)base;
    const contact touch = base->scene->touch;
    hssbem_body_clear(self->body);
    if (touch.springs) {
        MUST(hssbem_body_add_springs(self->body, touch.node_count, now->nodes, self->stiffness, now->targets));
    } else {
        MUST(hssbem_body_set_displacements(self->body, touch.node_count, now->nodes, now->targets));
    }
    MUST(hssbem_body_solve(self->body));
    if (base->forces_only) {
        MUST(hssbem_body_get_node_forces(self->body, touch.node_count, now->nodes, self->forces));
    } else {
        MUST(hssbem_body_get_displacements(self->body, base->scene->exact->node_count, self->displacements));
    }
}

static vec3 read_answer(solver *base, const frame *now, double *displacements)
{
    const body_solver *const self = (body_solver *)base;
    const size_t count = base->scene->touch.node_count;
    MUST(hssbem_body_get_convergence(self->body, &base->iterations, NULL));
    if (!base->forces_only) {
        memcpy(displacements, self->displacements, base->output_bytes);
        MUST(hssbem_body_get_node_forces(self->body, count, now->nodes, self->forces));
    }
    vec3 total = {0, 0, 0};
    for (size_t i = 0; i < count; i++) {
        total = vec3_add(total, vec3_load(&self->forces[3 * i]));
    }
    return total;
}

performance play_model(const hssbem_model *model, const script *scene, bool forces_only)
{
    const contact touch = scene->touch;
    const size_t node_count = scene->exact->node_count;
    body_solver self = {.base = {scene, reset, solve, read_answer, forces_only}};
    MUST(hssbem_body_create(model, &self.body));
    MUST(hssbem_body_set_large_rotation(self.body, 0)); /* The reference and the rivals are linear. */
    self.stiffness = ALLOCATE(&self.base.memory, 9 * touch.node_count, double);
    self.displacements = ALLOCATE(&self.base.memory, 3 * node_count, double);
    self.forces = ALLOCATE(&self.base.memory, 3 * touch.node_count, double);
    for (size_t row = 0; touch.springs && row < 3 * touch.node_count; row++) {
        self.stiffness[3 * row + row % 3] = 1 / scene->spring_compliance;
    }
    self.base.output = forces_only ? self.forces : self.displacements;
    self.base.output_bytes = 3 * (forces_only ? touch.node_count : node_count) * sizeof(double);

    const performance result = play(&self.base, FEWEST_FRAMES, PLAY_SECONDS);
    check(result.error <= hssbem_model_tolerance(model),
          "%s, %s, tolerance %g, %zu nodes in %zu patches, %s, %s: off by %.3g, the displacements by %.3g",
          organ_title(scene->exact->subject).chars,
          hssbem_model_method(model) == HSSBEM_METHOD_GALERKIN ? "Galerkin" : "collocation",
          hssbem_model_tolerance(model), touch.node_count, touch.patch_count, touch.springs ? "springs" : "given",
          touch.jumps ? "jump" : "glide", result.error, result.displacement_error);
    hssbem_body_destroy(self.body);
    solver_destroy(&self.base);
    return result;
}
