/* Backward Euler, linearised once. With the masses M, the stiffness K, the damping D and a step h, the velocities
 * change by the solution of  (M + h D + h^2 K) dv = h (f - h K v).  The matrix is never assembled.
 *
 * Each loop counts its floating-point operations: an addition, product, division or root is one. */
#include <string.h>

#include "lattice.h"

static const double damping_time = 0.002; /* seconds: a spring's damping over its stiffness */

enum { MAX_PASSES = 8 }; /* A step repeats while its contacts change. One pass is usual. */

/* For each unknown in an iteration, the library's CG takes five dot products and three sums a x + b y. */
enum { CG_FLOPS = 5 * 2 + 3 * 3 };

static triple difference(const spring *s, const triple *values)
{
    return plus(values[s->ends[1]], -1, values[s->ends[0]]);
}

static void pull_ends(const spring *s, triple force, triple *forces)
{
    forces[s->ends[0]] = plus(forces[s->ends[0]], 1, force);
    forces[s->ends[1]] = plus(forces[s->ends[1]], -1, force);
}

static triple block_times(const spring *s, triple x)
{
    return plus(times(s->across, x), s->along * dot(s->direction, x), s->direction);
}

static hssbem_status multiply(void *context, const double *input, double *output)
{
    lattice *const net = context;
    const triple *const x = (const triple *)input;
    triple *const y = (triple *)output;
    for (size_t i = 0; i < net->point_count; i++) {
        y[i] = times(net->own_terms[i], x[i]);
    }
    for (const spring *s = net->springs; s < net->springs + net->spring_count; s++) {
        pull_ends(s, block_times(s, plus(x[s->ends[0]], -1, x[s->ends[1]])), y);
    }
    for (size_t i = 0; i < net->point_count; i++) {
        y[i] = net->points[i].is_pinned ? (triple){0} : y[i];
    }
    net->flop_count += 3 * (double)net->point_count + 24 * (double)net->spring_count;
    return HSSBEM_OK;
}

static hssbem_status precondition(void *context, const double *input, double *output)
{
    lattice *const net = context;
    const double *const factors = (const double *)net->inverse_diagonal;
    for (size_t i = 0; i < 3 * net->point_count; i++) {
        output[i] = factors[i] * input[i];
    }
    net->flop_count += 3 * (double)net->point_count;
    return HSSBEM_OK;
}

static void invert_diagonal(lattice *net)
{
    triple *const diagonal = memset(net->inverse_diagonal, 0, net->point_count * sizeof(triple));
    for (const spring *s = net->springs; s < net->springs + net->spring_count; s++) {
        for (size_t axis = 0; axis < 3; axis++) {
            const double entry = s->across + s->along * s->direction.at[axis] * s->direction.at[axis];
            diagonal[s->ends[0]].at[axis] += entry;
            diagonal[s->ends[1]].at[axis] += entry;
        }
    }
    for (size_t i = 0; i < net->point_count; i++) {
        for (size_t axis = 0; axis < 3; axis++) {
            diagonal[i].at[axis] = 1 / (diagonal[i].at[axis] + net->own_terms[i]);
        }
    }
    net->flop_count += 6 * (double)net->point_count + 15 * (double)net->spring_count;
}

/* The solve starts from the last answer. The pins' entries stay zero, since those of the right side and of each product
 * are. */
static void solve(lattice *net)
{
    invert_diagonal(net);
    for (size_t i = 0; i < net->point_count; i++) {
        net->right_side[i] = net->points[i].is_pinned ? (triple){0} : net->right_side[i];
    }
    const size_t size = 3 * net->point_count;
    size_t iterations;
    check(hssbem_krylov_set_preconditioner(net->solver, precondition, net));
    check(hssbem_krylov_solve(net->solver, multiply, net, size, net->right_side->at, net->answer->at));
    check(hssbem_krylov_get_convergence(net->solver, &iterations, NULL));
    net->iteration_count += (double)iterations;
    net->flop_count += CG_FLOPS * (double)size * (double)(iterations + 1); /* starting and ending cost about one more */
}

/* Sets the spring's direction, and returns its length: 13 operations. */
static double aim(const lattice *net, spring *s)
{
    const triple span = difference(s, net->positions);
    const double length = sqrt(dot(span, span));
    s->direction = times(length > 0 ? 1 / length : 0, span);
    return length;
}

static void add_points(lattice *net, double h)
{
    net->support = 0;
    for (size_t i = 0; i < net->point_count; i++) {
        const mass_point *const p = &net->points[i];
        net->right_side[i] = (triple){{0, 0, -h * GRAVITY * p->mass}};
        net->own_terms[i] = p->mass;
        if (p->touches) {
            const triple stretch = plus(p->control, -1, net->positions[i]);
            net->right_side[i] = plus(net->right_side[i], h * net->floor_stiffness, plus(stretch, -h, p->velocity));
            net->own_terms[i] += h * h * net->floor_stiffness;
            net->support += net->floor_stiffness * stretch.at[2];
            net->flop_count += 18;
        }
    }
    net->flop_count += (double)net->point_count;
}

/* A compressed spring would be unstable sideways. That is left out of K, which so stays semidefinite. */
static void add_springs(lattice *net, double h)
{
    for (spring *s = net->springs; s < net->springs + net->spring_count; s++) {
        const double length = aim(net, s);
        const double tension = s->stiffness * (length - s->length);
        s->across = tension > 0 ? h * h * tension / length : 0;
        s->along = h * (h + damping_time) * s->stiffness - s->across;
        const triple closing = plus(net->points[s->ends[1]].velocity, -1, net->points[s->ends[0]].velocity);
        pull_ends(s, plus(block_times(s, closing), h * tension, s->direction), net->right_side);
    }
    net->flop_count += 50 * (double)net->spring_count;
}

/* Ties each point that the step would take under the floor to a control point on it, and frees those that such a spring
 * would pull down. Returns whether any changed. */
static bool update_contacts(lattice *net, double h)
{
    bool changed = false;
    for (size_t i = 0; i < net->point_count; i++) {
        mass_point *const p = &net->points[i];
        if (p->touches !=
            (net->positions[i].at[2] + h * (p->velocity.at[2] + net->answer[i].at[2]) < net->floor_height)) {
            p->touches = !p->touches;
            p->control = net->positions[i];
            p->control.at[2] = net->floor_height;
            changed = true;
        }
    }
    net->flop_count += 3 * (double)net->point_count;
    return changed;
}

void advance(lattice *net, double seconds)
{
    int pass = 0;
    do {
        add_points(net, seconds);
        add_springs(net, seconds);
        for (size_t i = 0; i < net->point_count; i++) {
            net->support -= net->points[i].is_pinned ? net->right_side[i].at[2] / seconds : 0;
        }
        solve(net);
    } while (++pass < MAX_PASSES && update_contacts(net, seconds));
    for (size_t i = 0; i < net->point_count; i++) {
        net->points[i].velocity = plus(net->points[i].velocity, 1, net->answer[i]);
        net->positions[i] = plus(net->positions[i], seconds, net->points[i].velocity);
    }
    net->flop_count += 9 * (double)net->point_count;
}

void solve_static(lattice *net, const triple *forces, triple *displacements)
{
    for (spring *s = net->springs; s < net->springs + net->spring_count; s++) {
        aim(net, s);
        s->along = s->stiffness;
    }
    for (size_t i = 0; i < net->point_count; i++) {
        net->answer[i] = (triple){0};
        displacements[i] = net->points[i].is_pinned ? displacements[i] : (triple){0};
    }
    multiply(net, displacements->at, net->right_side->at);
    for (size_t i = 0; i < net->point_count; i++) {
        net->right_side[i] = plus(forces[i], -1, net->right_side[i]);
    }
    solve(net);
    for (size_t i = 0; i < net->point_count; i++) {
        displacements[i] = plus(displacements[i], 1, net->answer[i]);
    }
    net->flop_count += 6 * (double)net->point_count + 13 * (double)net->spring_count;
}
