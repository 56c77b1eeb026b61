/* Integrals over a panel in closed form, seen from a point in each lane. Only vector sources include this.
 *
 * With r = y - x, each is an integral over y, without the factor 1/(4 pi). They lose digits as the square of the
 * distance in panel sizes. The point may lie on the panel, edges included, but not on a corner. */
#ifndef HSB_KERNEL_CLOSED_FORM_H
#define HSB_KERNEL_CLOSED_FORM_H

#include "kernel/lanes.h"
#include "kernel/panel.h"

typedef struct panel_view {
    vdouble height;       /* h, of the point over the panel */
    vdouble solid_angle;  /* w, of h / |r|^3; 0 in the panel's plane */
    vdouble potential;    /* P, of 1 / |r| */
    vvec3 sideways;       /* J, of the part of r / |r|^3 in the plane; the whole is J - w n */
    vdouble insets[3];    /* d, how far inside each edge the point's foot lies */
    vdouble logs[3];      /* E, the integral of 1 / |r| along each edge */
    vdouble distances[3]; /* R, to each corner */
} panel_view;

/* E = log((R0 + R1 + l) / (R0 + R1 - l)) = log((R0 + R1 + l)^2 / (2 (R0 R1 + r0.r1))). Beside the edge that sum
 * cancels, and is taken as (l gap)^2 / (R0 R1 - r0.r1), where gap is the distance to the edge's line. */
VECTOR_INLINE vdouble edge_log(vdouble start, vdouble end, double length, vdouble dot, vdouble squared_gap)
{
    const double min_squared_gap = 1e-60; /* keeps E finite on the edge, where all its factors but J's are 0 */
    const vbits64 beside = vdouble_less(dot, vdouble_all(0));
    const vdouble sum = start * end + vdouble_abs(dot);
    const vdouble perimeter = start + end + length;
    const vdouble cross = length * length * (squared_gap + min_squared_gap * length * length);
    return vdouble_log_ratio(perimeter * perimeter * vdouble_choose(beside, sum, vdouble_all(1)),
                             2 * vdouble_choose(beside, cross, sum));
}

VECTOR_INLINE panel_view view_panel(const panel *face, vvec3 x)
{
    panel_view view = {0};
    vvec3 rays[3];
#pragma GCC unroll 3
    for (size_t k = 0; k < 3; k++) {
        rays[k] = vvec3_sub(vvec3_all(face->corners[k]), x);
        view.distances[k] = vdouble_sqrt(vvec3_dot(rays[k], rays[k]));
    }
    const vdouble h = -vvec3_dot(rays[0], vvec3_all(face->normal));
    /* Van Oosterom and Strackee: tan(w / 2) = 2 area h / (R0 R1 R2 + the sum of r0.r1 R2). */
    vdouble cosine = view.distances[0] * view.distances[1] * view.distances[2];
#pragma GCC unroll 3
    for (size_t k = 0; k < 3; k++) {
        const size_t next = (k + 1) % 3;
        const vvec3 outward = vvec3_all(face->outwards[k]);
        const vdouble dot = vvec3_dot(rays[k], rays[next]);
        const vdouble d = vvec3_dot(rays[k], outward);
        view.insets[k] = d;
        view.logs[k] = edge_log(view.distances[k], view.distances[next], face->lengths[k], dot, d * d + h * h);
        view.potential += d * view.logs[k];
        view.sideways = vvec3_add_scaled(view.sideways, -view.logs[k], outward);
        cosine += dot * view.distances[(k + 2) % 3];
    }
    const vbits64 in_plane = vdouble_less(vdouble_abs(h), vdouble_all(face->flatness));
    view.height = vdouble_choose(in_plane, vdouble_all(0), h);
    view.solid_angle =
        2 * vdouble_atan2(2 * face->area * view.height, vdouble_choose(in_plane, vdouble_all(1), cosine));
    view.potential -= view.height * view.solid_angle;
    return view;
}

/* Adds the entries xx yy zz xy yz xz of a b'. */
VECTOR_INLINE void add_dyad(vvec3 a, vvec3 b, vdouble sum[6])
{
    sum[0] += a.x * b.x;
    sum[1] += a.y * b.y;
    sum[2] += a.z * b.z;
    sum[3] += a.x * b.y;
    sum[4] += a.y * b.z;
    sum[5] += a.x * b.z;
}

/* The integral of r r' / |r|^3, as xx yy zz xy yz xz:
 * (I - n n') P - sum (d E m + (R1 - R0) t) m' - h (n J' + J n') + h w n n' */
VECTOR_INLINE void view_dyads(const panel *face, const panel_view *view, vdouble dyads[6])
{
    const vvec3 n = vvec3_all(face->normal);
    const vvec3 lever = vvec3_scale(-view->height, view->sideways);
    dyads[0] = dyads[1] = dyads[2] = view->potential;
    dyads[3] = dyads[4] = dyads[5] = vdouble_all(0);
    add_dyad(vvec3_add_scaled(lever, view->height * view->solid_angle - view->potential, n), n, dyads);
    add_dyad(n, lever, dyads);
#pragma GCC unroll 3
    for (size_t k = 0; k < 3; k++) {
        const vvec3 m = vvec3_all(face->outwards[k]);
        const vdouble fall = view->distances[k] - view->distances[(k + 1) % 3];
        const vvec3 across = vvec3_scale(-view->insets[k] * view->logs[k], m);
        add_dyad(vvec3_add_scaled(across, fall, vvec3_all(face->tangents[k])), m, dyads);
    }
}

/* The integral of phi h / |r|^3 for the hat function of a corner: phi(foot) w + h grad(phi).J */
VECTOR_INLINE vdouble view_double_layer(const panel *face, const panel_view *view, size_t corner)
{
    const size_t facing = (corner + 1) % 3;
    const vdouble outward = vvec3_dot(vvec3_all(face->outwards[facing]), view->sideways);
    return face->slopes[facing] * (view->insets[facing] * view->solid_angle - view->height * outward);
}

#endif
