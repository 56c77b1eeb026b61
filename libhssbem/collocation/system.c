/* The equations of a collocation part. The answer is in double precision, and its corrections in single. */
#include "collocation/system.h"

#include <string.h>

#include "base/status.h"

/* A force counts as at least this fraction of a condition's stiffness times the displacement. Single precision resolves
 * no less, and a rigid motion has no force at all to measure against. */
static const double min_relative_force = 1e-7;

/* An answer with forces this many times the new loads is a worse start than rest. */
static const double useless_start = 1e4;

static vec3 vec3_from_floats(const float *xyz)
{
    return (vec3){(double)xyz[0], (double)xyz[1], (double)xyz[2]};
}

static void vec3_to_floats(vec3 a, float *xyz)
{
    xyz[0] = (float)a.x;
    xyz[1] = (float)a.y;
    xyz[2] = (float)a.z;
}

static size_t row_of(const collocation_system *system, size_t point)
{
    return system->of->stiffness.point_rows[point];
}

hssbem_status hsb_system_allocate(const collocation_operator *of, cpu_target target, arena *owner,
                                  collocation_system *system)
{
    const size_t count = of->stiffness.tree.clusters[0].count;
    const size_t rows = of->stiffness.padded_rows;
    *system = (collocation_system){.of = of,
                                   .point_count = count,
                                   .displacements = HSB_ALLOCATE(owner, count, vec3),
                                   .forces = HSB_ALLOCATE(owner, count, vec3),
                                   .conditions = HSB_ALLOCATE(owner, count, boundary_condition),
                                   .forms = HSB_ALLOCATE(owner, count, robin_form),
                                   .changed = true,
                                   .reacting = HSB_ALLOCATE(owner, count, uint32_t),
                                   .weighted = HSB_ALLOCATE(owner, count, weighted_robin),
                                   .product = hsb_product_allocate(&of->stiffness, target, owner),
                                   .scratch = {HSB_ALLOCATE(owner, rows, float), HSB_ALLOCATE(owner, rows, float)}};
    HSB_TRY(hsb_ulv_solver_allocate(&of->coarse, target, owner, &system->preconditioner));
    hsb_product_plan(&system->product, NULL, NULL);
    for (size_t i = 0; i < count; i++) {
        system->conditions[i].kind = BOUNDARY_NONE;
    }
    return HSSBEM_OK;
}

static bool are_same(const boundary_condition *a, const boundary_condition *b)
{
    const symmetric3 *const p = &a->stiffness;
    const symmetric3 *const q = &b->stiffness;
    return a->kind == b->kind &&
           (a->kind == BOUNDARY_NONE ||
            (a->value.x == b->value.x && a->value.y == b->value.y && a->value.z == b->value.z && p->xx == q->xx &&
             p->yy == q->yy && p->zz == q->zz && p->xy == q->xy && p->yz == q->yz && p->xz == q->xz));
}

void hsb_system_set(collocation_system *system, size_t point, const boundary_condition *condition)
{
    if (are_same(&system->conditions[point], condition)) {
        return;
    }
    system->changed = true;
    system->conditions[point] = *condition;
    system->forms[point] = hsb_robin_form(condition);
    const point_matrix k = hsb_point_matrix(&system->forms[point].stiffness);
    hsb_ulv_set(&system->preconditioner, point, &k);
}

static void clear_answer(const collocation_system *system)
{
    memset(system->displacements, 0, system->point_count * sizeof(vec3));
    memset(system->forces, 0, system->point_count * sizeof(vec3));
}

void hsb_system_rest(collocation_system *system)
{
    clear_answer(system);
    system->reacting_count = 0;
    system->changed = true;
}

static double largest_component(vec3 a, double so_far)
{
    const double sizes[3] = {fabs(a.x), fabs(a.y), fabs(a.z)};
    const double two = sizes[0] > sizes[1] ? sizes[0] : sizes[1];
    const double three = two > sizes[2] ? two : sizes[2];
    return three > so_far ? three : so_far;
}

/* Lists the reacting points, and returns the size of the largest load. */
static double survey(collocation_system *system)
{
    double largest = 0;
    double trace = 0;
    system->reacting_count = 0;
    for (uint32_t i = 0; i < system->point_count; i++) {
        const boundary_kind kind = system->conditions[i].kind;
        if (kind != BOUNDARY_NONE) {
            largest = largest_component(system->forms[i].force, largest);
        }
        if ((int)kind < REACTING_KINDS) {
            const symmetric3 *const k = &system->forms[i].stiffness;
            trace += k->xx + k->yy + k->zz;
            system->reacting[system->reacting_count++] = i;
        }
    }
    system->mean_stiffness = trace / (double)system->point_count;
    return largest;
}

/* Gives a point the displacement and force that meet its condition and leave its w as it is. */
static void meet_condition(const collocation_system *system, size_t point)
{
    const vec3 mix = vec3_add_scaled(system->displacements[point], -1 / hold_stiffness, system->forces[point]);
    const robin_form *const form = &system->forms[point];
    const bool is_free = system->conditions[point].kind == BOUNDARY_NONE;
    system->displacements[point] = is_free ? mix : vec3_add(form->displacement, symmetric3_apply(&form->yield, mix));
    system->forces[point] = is_free ? (vec3){0} : vec3_sub(form->force, symmetric3_apply(&form->stiffness, mix));
}

/* Adds factor times a change to w. If it is weighted, it is a change of y. */
static void move(const collocation_system *system, double factor, const float *change, bool weighted)
{
    size_t next = 0;
    for (size_t i = 0; i < system->point_count; i++) {
        vec3 step = vec3_scale(factor, vec3_from_floats(change + row_of(system, i)));
        if (next < system->reacting_count && system->reacting[next] == i) {
            step = weighted ? symmetric3_apply(&system->weighted[next].unweigh, step) : step;
            system->forces[i] = vec3_sub(system->forces[i], symmetric3_apply(&system->forms[i].stiffness, step));
            step = symmetric3_apply(&system->forms[i].yield, step);
            next++;
        }
        system->displacements[i] = vec3_add(system->displacements[i], step);
    }
}

/* The old answer was in balance, so the change of its forces is the residual, and no product is needed. A residual from
 * a product would also be worse: the new conditions leave a kink in u, with far more energy than the answer has. */
bool hsb_system_predict(collocation_system *system)
{
    if (!hsb_ulv_update(&system->preconditioner)) {
        return false;
    }
    const double unit = system->load_size = survey(system);
    system->changed = false;
    double old_force = 0;
    for (size_t i = 0; i < system->point_count; i++) {
        old_force = largest_component(system->forces[i], old_force);
    }
    if (unit == 0 || old_force > useless_start * unit) {
        clear_answer(system);
    }
    if (unit == 0) {
        return true;
    }
    const double inverse_unit = 1 / unit;
    for (size_t i = 0; i < system->point_count; i++) {
        const vec3 before = system->forces[i];
        meet_condition(system, i);
        vec3_to_floats(vec3_scale(inverse_unit, vec3_sub(system->forces[i], before)),
                       system->scratch[0] + row_of(system, i));
    }
    hsb_ulv_solve(&system->preconditioner, system->scratch[0], system->scratch[1]);
    move(system, unit, system->scratch[1], false);
    return true;
}

answer_sizes hsb_system_measure(const collocation_system *system)
{
    const double unit = system->load_size; /* keeps the squares in range */
    const double inverse_unit = 1 / unit;
    double squares = 0;
    for (size_t i = 0; i < system->point_count; i++) {
        const vec3 displacement = vec3_scale(inverse_unit, system->displacements[i]);
        squares += vec3_dot(displacement, displacement);
    }
    answer_sizes sizes = {.displacement = unit * sqrt(squares)};
    double counts[REACTING_KINDS] = {0};
    double traces[REACTING_KINDS] = {0};
    for (size_t k = 0; k < system->reacting_count; k++) {
        const size_t i = system->reacting[k];
        const boundary_kind kind = system->conditions[i].kind;
        const symmetric3 *const stiffness = &system->forms[i].stiffness;
        counts[kind]++;
        traces[kind] += stiffness->xx + stiffness->yy + stiffness->zz;
        sizes.forces[kind] += unit * vec3_length(vec3_scale(inverse_unit, system->forces[i]));
    }
    for (size_t kind = 0; kind < REACTING_KINDS; kind++) {
        const double count = fmax(counts[kind], 1);
        const double least = min_relative_force * traces[kind] / (3 * count) * sizes.displacement;
        sizes.forces[kind] = fmax(sizes.forces[kind] / sqrt(count), least);
    }
    return sizes;
}

/* to = a from, or to += a from, at one point. The two may be the same. */
static void transform(const point_matrix *a, const float *from, bool adds, float *to)
{
    const float x = from[0];
    const float y = from[1];
    const float z = from[2];
    for (size_t i = 0; i < 3; i++) {
        to[i] = (adds ? to[i] : 0) + a->entries[i][0] * x + a->entries[i][1] * y + a->entries[i][2] * z;
    }
}

static void multiply(void *context, const float *change, float *imbalance)
{
    const collocation_system *const system = context;
    float *const moved = system->scratch[0];
    memcpy(moved, change, system->of->stiffness.padded_rows * sizeof(float));
    for (size_t k = 0; k < system->reacting_count; k++) {
        const size_t row = row_of(system, system->reacting[k]);
        transform(&system->weighted[k].yield, change + row, false, moved + row);
    }
    hsb_deflated_product(&system->of->exact, &system->product, moved, imbalance);
    for (size_t k = 0; k < system->reacting_count; k++) {
        const size_t row = row_of(system, system->reacting[k]);
        transform(&system->weighted[k].stiffness, change + row, true, imbalance + row);
    }
}

static void precondition(void *context, const float *imbalance, float *change)
{
    const collocation_system *const system = context;
    hsb_ulv_solve(&system->preconditioner, imbalance, change);
    for (size_t k = 0; k < system->reacting_count; k++) {
        float *const own = change + row_of(system, system->reacting[k]);
        transform(&system->weighted[k].weigh, own, false, own);
    }
}

gmres_system hsb_system_callbacks(collocation_system *system)
{
    return (gmres_system){multiply, precondition, system};
}

static void weigh(collocation_system *system)
{
    const answer_sizes sizes = system->sizes = hsb_system_measure(system);
    double weights[REACTING_KINDS];
    for (size_t kind = 0; kind < REACTING_KINDS; kind++) {
        weights[kind] = sizes.forces[kind] > 0 ? sizes.displacement / sizes.forces[kind] : 0;
    }
    for (size_t k = 0; k < system->reacting_count; k++) {
        const size_t i = system->reacting[k];
        system->weighted[k] = hsb_weighted_robin(&system->forms[i], weights[system->conditions[i].kind]);
    }
}

/* It has no force, and may be so large that rounding it would swamp the deformation. */
static vec3 mean_translation(const collocation_system *system)
{
    const double *const scales = system->of->scales;
    vec3 sum = {0};
    double weight = 0;
    for (size_t i = 0; i < system->point_count; i++) {
        sum = vec3_add_scaled(sum, scales[i], system->displacements[i]);
        weight += scales[i] * scales[i];
    }
    return vec3_scale(1 / weight, sum);
}

const float *hsb_system_residual(collocation_system *system)
{
    weigh(system);
    const double inverse_unit = 1 / system->sizes.displacement;
    const vec3 translation = mean_translation(system);
    float *const vector = system->scratch[0];
    float *const imbalance = system->scratch[1];
    for (size_t i = 0; i < system->point_count; i++) {
        const vec3 deformation = vec3_add_scaled(system->displacements[i], -system->of->scales[i], translation);
        vec3_to_floats(vec3_scale(inverse_unit, deformation), vector + row_of(system, i));
    }
    hsb_deflated_product(&system->of->exact, &system->product, vector, imbalance);
    for (size_t i = 0; i < system->point_count; i++) {
        float *const own = imbalance + row_of(system, i);
        vec3_to_floats(vec3_sub(vec3_scale(inverse_unit, system->forces[i]), vec3_from_floats(own)), own);
    }
    precondition(system, imbalance, vector);
    return vector;
}

void hsb_system_correct(collocation_system *system, const float *change)
{
    move(system, system->sizes.displacement, change, true);
}
