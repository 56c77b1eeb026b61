/* Quadrature sums for pairs of panels. A vector source. */
#include "kernel/pair_sums.h"

#include "kernel/closed_form.h"

typedef struct lane_integrals {
    vdouble dyads[6];
    vdouble layers[2][3];
} lane_integrals;

VECTOR_INLINE vvec3 load_group(const double coordinates[3][GROUP_SIZE], size_t first)
{
    return (vvec3){vdouble_load(coordinates[0] + first), vdouble_load(coordinates[1] + first),
                   vdouble_load(coordinates[2] + first)};
}

VECTOR_INLINE void spread_over_hats(vdouble value, unsigned point, vdouble layer[3])
{
    layer[0] += hsb_short_rule.hats[0][point] * value;
    layer[1] += hsb_short_rule.hats[1][point] * value;
    layer[2] += hsb_short_rule.hats[2][point] * value;
}

/* The sums are for panels of unit area, and without the 4 pi. */
VECTOR_INLINE lane_integrals sum_far_lanes(const panel *one, const panel_group *others, size_t first)
{
    const double min_square = 1e-100; /* a panel may meet itself here, and its sums are then thrown away */
    const vvec3 normals = load_group(others->normals, first);
    const vvec3 centroids = load_group(others->points[0], first);
    vdouble heights[SHORT_RULE_POINTS]; /* of the others' points over the one */
    vdouble other_layer[SHORT_RULE_POINTS] = {0};
    for (unsigned j = 0; j < SHORT_RULE_POINTS; j++) {
        const vvec3 offset = vvec3_sub(load_group(others->points[j], first), vvec3_all(one->centroid));
        heights[j] = vvec3_dot(offset, vvec3_all(one->normal));
    }
    lane_integrals sum = {0};
    for (unsigned i = 0; i < SHORT_RULE_POINTS; i++) {
        const vvec3 x = vvec3_all(panel_point(one, rule_hats(&hsb_short_rule, i)));
        const vdouble height = vvec3_dot(vvec3_sub(x, centroids), normals);
        vdouble own_layer = {0};
#pragma GCC unroll 7
        for (unsigned j = 0; j < SHORT_RULE_POINTS; j++) {
            const vvec3 r = vvec3_sub(load_group(others->points[j], first), x);
            const vdouble square = min_square + r.x * r.x + r.y * r.y + r.z * r.z;
            const vdouble weight =
                hsb_short_rule.weights[i] * hsb_short_rule.weights[j] / (square * vdouble_sqrt(square));
            add_dyad(vvec3_scale(weight, r), r, sum.dyads);
            own_layer += weight * heights[j];
            other_layer[j] += weight * height;
        }
        spread_over_hats(own_layer, i, sum.layers[0]);
    }
    for (unsigned j = 0; j < SHORT_RULE_POINTS; j++) {
        spread_over_hats(other_layer[j], j, sum.layers[1]);
    }
    return sum;
}

static void sum_far(const panel *one, const panel_group *others, pair_integrals sums[GROUP_SIZE])
{
    for (size_t first = 0; first < GROUP_SIZE; first += DOUBLE_LANES) {
        const lane_integrals sum = sum_far_lanes(one, others, first);
        for (size_t lane = 0; lane < DOUBLE_LANES; lane++) {
            const double factor = one->area / (4 * HSB_PI) * others->areas[first + lane];
#pragma GCC unroll 6
            for (size_t k = 0; k < 6; k++) {
                sums[first + lane].dyads[k] = factor * sum.dyads[k][lane];
                sums[first + lane].layers[k / 3][k % 3] = factor * sum.layers[k / 3][k % 3][lane];
            }
        }
    }
}

VECTOR_INLINE vvec3 blend(const vec3 corners[3], vvec3 hats)
{
    const vvec3 one = vvec3_scale(hats.x, vvec3_all(corners[0]));
    return vvec3_add_scaled(vvec3_add_scaled(one, hats.y, vvec3_all(corners[1])), hats.z, vvec3_all(corners[2]));
}

static void add_near(const panel *first, const panel_part *part, const quadrature_rule *rule, const panel *second,
                     pair_integrals *sum)
{
    lane_integrals lanes = {0};
    for (size_t i = 0; i < RULE_POINTS; i += DOUBLE_LANES) {
        const vvec3 in_part = {vdouble_load(rule->hats[0] + i), vdouble_load(rule->hats[1] + i),
                               vdouble_load(rule->hats[2] + i)};
        const vvec3 hats = blend(part->corners, in_part);
        const vdouble weight = part->measure / (4 * HSB_PI) * vdouble_load(rule->weights + i);
        const panel_view view = view_panel(second, blend(first->corners, hats));
        vdouble dyads[6];
        view_dyads(second, &view, dyads);
#pragma GCC unroll 6
        for (size_t k = 0; k < 6; k++) {
            lanes.dyads[k] += weight * dyads[k];
        }
        /* The first panel's double layer is the flux through it of the second's field, J - w n. */
        const vvec3 field = vvec3_add_scaled(view.sideways, -view.solid_angle, vvec3_all(second->normal));
        const vdouble flux = weight * vvec3_dot(field, vvec3_all(first->normal));
        lanes.layers[0][0] += flux * hats.x;
        lanes.layers[0][1] += flux * hats.y;
        lanes.layers[0][2] += flux * hats.z;
#pragma GCC unroll 3
        for (size_t k = 0; k < 3; k++) {
            lanes.layers[1][k] += weight * view_double_layer(second, &view, k);
        }
    }
#pragma GCC unroll 6
    for (size_t k = 0; k < 6; k++) {
        sum->dyads[k] += vdouble_sum(lanes.dyads[k]);
        sum->layers[k / 3][k % 3] += vdouble_sum(lanes.layers[k / 3][k % 3]);
    }
}

VECTOR_INLINE void view_lanes(const panel *face, const point_group *group, size_t first,
                              vdouble integrals[POINT_INTEGRAL_COUNT])
{
    const panel_view view = view_panel(face, load_group(group->points, first));
    view_dyads(face, &view, integrals);
#pragma GCC unroll 3
    for (size_t k = 0; k < 3; k++) {
        integrals[6 + k] = view_double_layer(face, &view, k);
    }
}

static void view_points(const panel *face, const point_group *group, double integrals[GROUP_SIZE][POINT_INTEGRAL_COUNT])
{
    for (size_t first = 0; first < GROUP_SIZE; first += DOUBLE_LANES) {
        vdouble lanes[POINT_INTEGRAL_COUNT];
        view_lanes(face, group, first, lanes);
        for (size_t k = 0; k < (size_t)DOUBLE_LANES * POINT_INTEGRAL_COUNT; k++) {
            integrals[first + k % DOUBLE_LANES][k / DOUBLE_LANES] =
                lanes[k / DOUBLE_LANES][k % DOUBLE_LANES] * (1 / (4 * HSB_PI));
        }
    }
}

static point_integrals sum_points(const panel *face, size_t count, const point_group *groups)
{
    vdouble lanes[3][POINT_INTEGRAL_COUNT] = {0};
    for (const point_group *group = groups; group < groups + count; group++) {
        for (size_t first = 0; first < GROUP_SIZE; first += DOUBLE_LANES) {
            vdouble integrals[POINT_INTEGRAL_COUNT];
            view_lanes(face, group, first, integrals);
#pragma GCC unroll 27
            for (size_t k = 0; k < 3 * POINT_INTEGRAL_COUNT; k++) {
                lanes[k % 3][k / 3] += vdouble_load(group->normals[k % 3] + first) * integrals[k / 3];
            }
        }
    }
    point_integrals sums;
#pragma GCC unroll 27
    for (size_t k = 0; k < 3 * POINT_INTEGRAL_COUNT; k++) {
        sums.of[k % 3][k / 3] = vdouble_sum(lanes[k % 3][k / 3]) * (1 / (4 * HSB_PI));
    }
    return sums;
}

const pair_kernels HSB_THIS_TARGET(hsb_pair_kernels) = {sum_far, add_near, sum_points, view_points};
