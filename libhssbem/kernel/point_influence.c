/* The influence of a constant element on points, a point in each lane. With r = y - x and k = 1 / (16 pi (1 - nu)):
 *
 *     single layer = k ((3 - 4 nu) P I + the integral of r r' / |r|^3)
 *
 * In Guenter's form the double layer acts on derivatives of the displacement along the surface. Those of a constant
 * element lie on its edges, so only the solid angle and line integrals are left:
 *
 *     double layer = w I / (4 pi) - 2 k sum over edges ((1 - 2 nu) E [t]x + (the integral of r / |r|^3) (r x t)')
 *
 * where [t]x v = t x v, and r x t is the same all along an edge. */
#include "kernel/point_influence.h"

#include "base/sizes.h"
#include "kernel/closed_form.h"

/* A 3x3 matrix in each lane, by rows. */
typedef struct lane_matrix {
    vvec3 rows[3];
} lane_matrix;

VECTOR_INLINE lane_matrix single_layer(const panel *face, const panel_view *view, double poisson)
{
    vdouble dyads[6];
    view_dyads(face, view, dyads);
    const vdouble own = (3 - 4 * poisson) * view->potential;
    return (lane_matrix){{{own + dyads[0], dyads[3], dyads[5]},
                          {dyads[3], own + dyads[1], dyads[4]},
                          {dyads[5], dyads[4], own + dyads[2]}}};
}

/* The double layer is in units of k, as the single layer is. */
VECTOR_INLINE lane_matrix double_layer(const panel *face, const panel_view *view, double poisson, vvec3 x)
{
    lane_matrix sum = {0};
    vvec3 twist = {0};
#pragma GCC unroll 3
    for (size_t k = 0; k < 3; k++) {
        const size_t next = (k + 1) % 3;
        const vvec3 start = vvec3_sub(vvec3_all(face->corners[k]), x);
        const vvec3 end = vvec3_sub(vvec3_all(face->corners[next]), x);
        const vdouble lengths = view->distances[k] * view->distances[next];
        /* Minus twice the integral of r / |r|^3, which is l (r0 / R0 + r1 / R1) / (R0 R1 + r0.r1). */
        const vvec3 bisector = vvec3_add_scaled(vvec3_scale(view->distances[next], start), view->distances[k], end);
        const vvec3 pull = vvec3_scale(-2 * face->lengths[k] / (lengths * (lengths + vvec3_dot(start, end))), bisector);
        /* r = d m - h n + s t, so r x t = d n + h m. */
        const vvec3 moment = vvec3_add_scaled(vvec3_scale(view->insets[k], vvec3_all(face->normal)), view->height,
                                              vvec3_all(face->outwards[k]));
        sum.rows[0] = vvec3_add_scaled(sum.rows[0], pull.x, moment);
        sum.rows[1] = vvec3_add_scaled(sum.rows[1], pull.y, moment);
        sum.rows[2] = vvec3_add_scaled(sum.rows[2], pull.z, moment);
        twist = vvec3_add_scaled(twist, -2 * (1 - 2 * poisson) * view->logs[k], vvec3_all(face->tangents[k]));
    }
    const vdouble own = 4 * (1 - poisson) * view->solid_angle;
    const vdouble one = vdouble_all(1);
    sum.rows[0] = vvec3_add_scaled(sum.rows[0], one, (vvec3){own, -twist.z, twist.y});
    sum.rows[1] = vvec3_add_scaled(sum.rows[1], one, (vvec3){twist.z, own, -twist.x});
    sum.rows[2] = vvec3_add_scaled(sum.rows[2], one, (vvec3){-twist.y, twist.x, own});
    return sum;
}

/* Writes the lanes one above the other, as far as `to` has rows. */
VECTOR_INLINE void store(double factor, const lane_matrix *from, matrix to)
{
    for (size_t row = 0; row < to.rows; row++) {
        const vvec3 *const entries = &from->rows[row % 3];
        *matrix_at(to, row, 0) = factor * entries->x[row / 3];
        *matrix_at(to, row, 1) = factor * entries->y[row / 3];
        *matrix_at(to, row, 2) = factor * entries->z[row / 3];
    }
}

static void integrate(const panel *face, double poisson, const vec3 *points, matrix singles, matrix doubles)
{
    const double k = 1 / (16 * HSB_PI * (1 - poisson));
    const size_t count = singles.rows / 3;
    for (size_t first = 0; first < count; first += DOUBLE_LANES) {
        const size_t used = size_min(DOUBLE_LANES, count - first);
        double axes[3][DOUBLE_LANES];
        for (size_t lane = 0; lane < DOUBLE_LANES; lane++) {
            const vec3 point = points[first + size_min(lane, used - 1)];
            axes[0][lane] = point.x;
            axes[1][lane] = point.y;
            axes[2][lane] = point.z;
        }
        const vvec3 x = {vdouble_load(axes[0]), vdouble_load(axes[1]), vdouble_load(axes[2])};
        const panel_view view = view_panel(face, x);
        const lane_matrix layers[2] = {single_layer(face, &view, poisson), double_layer(face, &view, poisson, x)};
        store(k, &layers[0], matrix_rows(singles, 3 * first, 3 * used));
        store(k, &layers[1], matrix_rows(doubles, 3 * first, 3 * used));
    }
}

static double potential(const panel *face, vec3 point, vec3 *gradient)
{
    const panel_view view = view_panel(face, vvec3_all(point));
    const vec3 sideways = {view.sideways.x[0], view.sideways.y[0], view.sideways.z[0]};
    *gradient = vec3_add_scaled(sideways, -view.solid_angle[0], face->normal);
    return view.potential[0];
}

const influence_kernels HSB_THIS_TARGET(hsb_influence_kernels) = {integrate, potential};
