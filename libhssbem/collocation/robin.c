/* The 3x3 algebra of Robin conditions. All the matrices of one are functions of its K, so they commute. */
#include "collocation/robin.h"

static symmetric3 scaled_identity(double factor)
{
    return (symmetric3){.xx = factor, .yy = factor, .zz = factor};
}

static symmetric3 product(const symmetric3 *a, const symmetric3 *b)
{
    const vec3 x = symmetric3_apply(a, (vec3){b->xx, b->xy, b->xz});
    const vec3 y = symmetric3_apply(a, (vec3){b->xy, b->yy, b->yz});
    const vec3 z = symmetric3_apply(a, (vec3){b->xz, b->yz, b->zz});
    return (symmetric3){x.x, y.y, z.z, x.y, y.z, x.z};
}

static double inverse_pivot(double pivot)
{
    return pivot > 1 ? 1 / pivot : 1; /* only rounding can take it below 1 */
}

/* (I + factor a)^-1, by L D L'. Cofactors would cancel where a is stiff in one direction alone. */
static symmetric3 invert_shifted(double factor, const symmetric3 *a)
{
    const symmetric3 m = symmetric3_shifted(1, factor, a);
    const double first = inverse_pivot(m.xx);
    const double yx = m.xy * first;
    const double zx = m.xz * first;
    const double second = inverse_pivot(m.yy - yx * m.xy);
    const double coupling = m.yz - zx * m.xy;
    const double zy = coupling * second;
    const double third = inverse_pivot(m.zz - zx * m.xz - zy * coupling);
    const double corner_entry = yx * zy - zx; /* of L^-1 */
    return (symmetric3){.xx = first + yx * yx * second + corner_entry * corner_entry * third,
                        .yy = second + zy * zy * third,
                        .zz = third,
                        .xy = -yx * second - corner_entry * zy * third,
                        .yz = -zy * third,
                        .xz = corner_entry * third};
}

robin_form hsb_robin_form(const boundary_condition *condition)
{
    if (condition->kind == BOUNDARY_ANCHOR || condition->kind == BOUNDARY_HELD) {
        return (robin_form){.stiffness = scaled_identity(hold_stiffness),
                            .displacement = condition->value,
                            .force = vec3_scale(hold_stiffness, condition->value)};
    }
    const symmetric3 *const k = &condition->stiffness;
    robin_form form = {.yield = invert_shifted(1 / hold_stiffness, k)};
    /* K T = c (I - T). The first cancels for a stiff spring, and the second for a soft one. */
    form.stiffness = k->xx + k->yy + k->zz < hold_stiffness
                         ? product(k, &form.yield)
                         : symmetric3_shifted(hold_stiffness, -hold_stiffness, &form.yield);
    form.force = symmetric3_apply(&form.yield, condition->value);
    form.displacement = vec3_scale(1 / hold_stiffness, form.force);
    return form;
}

point_matrix hsb_point_matrix(const symmetric3 *a)
{
    return (point_matrix){{{(float)a->xx, (float)a->xy, (float)a->xz},
                           {(float)a->xy, (float)a->yy, (float)a->yz},
                           {(float)a->xz, (float)a->yz, (float)a->zz}}};
}

weighted_robin hsb_weighted_robin(const robin_form *form, double weight)
{
    const symmetric3 weigh = symmetric3_shifted(1, weight, &form->stiffness);
    const symmetric3 unweigh = invert_shifted(weight, &form->stiffness);
    const symmetric3 yield = product(&form->yield, &unweigh);
    const symmetric3 stiffness = product(&form->stiffness, &unweigh);
    return (weighted_robin){hsb_point_matrix(&weigh), hsb_point_matrix(&yield), hsb_point_matrix(&stiffness), unweigh};
}
