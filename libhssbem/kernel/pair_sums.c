/* Quadrature sums for pairs of panels. A vector source. */
#include "kernel/pair_sums.h"

#include <stdbool.h>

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

enum { FAR_POINTS = 128, SUM_COUNT = 3 * POINT_INTEGRAL_COUNT };

/* Points that wait for the short rule, as offsets from the panel's centroid. */
typedef struct far_points {
    size_t count;
    float offsets[3][FAR_POINTS];
    float normals[3][FAR_POINTS];
} far_points;

/* Writes the group after the points that wait, and counts it among them if it lies beyond the reach. */
VECTOR_INLINE bool defer_if_far(const panel *face, double reach, const point_group *group, far_points *far)
{
    vbits64 is_near = {0};
    for (size_t first = 0; first < GROUP_SIZE; first += DOUBLE_LANES) {
        const vvec3 r = vvec3_sub(load_group(group->points, first), vvec3_all(face->centroid));
        const vdouble offsets[3] = {r.x, r.y, r.z};
        is_near |= vdouble_less(vvec3_dot(r, r), vdouble_all(reach * reach));
#pragma GCC unroll 3
        for (size_t axis = 0; axis < 3; axis++) {
            vdouble_store_floats(offsets[axis], far->offsets[axis] + far->count + first);
            vdouble_store_floats(vdouble_load(group->normals[axis] + first), far->normals[axis] + far->count + first);
        }
    }
    uint64_t any_near = 0;
    for (size_t lane = 0; lane < DOUBLE_LANES; lane++) {
        any_near |= is_near[lane];
    }
    far->count += any_near == 0 ? GROUP_SIZE : 0;
    return any_near == 0;
}

/* The short rule on one panel, about its centroid. */
typedef struct rounded_rule {
    float points[SHORT_RULE_POINTS][3];
    float hats[SHORT_RULE_POINTS][3];
    float weights[SHORT_RULE_POINTS];
    float normal[3];
} rounded_rule;

VECTOR_INLINE rounded_rule round_rule(const panel *face)
{
    rounded_rule rule = {.normal = {(float)face->normal.x, (float)face->normal.y, (float)face->normal.z}};
    for (unsigned i = 0; i < SHORT_RULE_POINTS; i++) {
        const vec3 offset = vec3_sub(panel_point(face, rule_hats(&hsb_short_rule, i)), face->centroid);
        for (unsigned k = 0; k < 3; k++) {
            rule.points[i][k] = (float)vec3_component(offset, k);
            rule.hats[i][k] = (float)hsb_short_rule.hats[k][i];
        }
        rule.weights[i] = (float)hsb_short_rule.weights[i];
    }
    return rule;
}

/* The integrals are for a panel of unit area. */
VECTOR_INLINE void view_from_afar(const rounded_rule *rule, const far_points *far, size_t first,
                                  vfloat integrals[POINT_INTEGRAL_COUNT])
{
    const vfloat x[3] = {vfloat_load(far->offsets[0] + first), vfloat_load(far->offsets[1] + first),
                         vfloat_load(far->offsets[2] + first)};
    vfloat weights[SHORT_RULE_POINTS]; /* The roots come first, so that their latencies overlap. */
#pragma GCC unroll 7
    for (unsigned i = 0; i < SHORT_RULE_POINTS; i++) {
        const vfloat r[3] = {x[0] - rule->points[i][0], x[1] - rule->points[i][1], x[2] - rule->points[i][2]};
        const vfloat square = r[0] * r[0] + r[1] * r[1] + r[2] * r[2];
        weights[i] = rule->weights[i] / (square * vfloat_sqrt(square));
    }
#pragma GCC unroll 7
    for (unsigned i = 0; i < SHORT_RULE_POINTS; i++) {
        const vfloat r[3] = {x[0] - rule->points[i][0], x[1] - rule->points[i][1], x[2] - rule->points[i][2]};
#pragma GCC unroll 3
        for (size_t k = 0; k < 3; k++) {
            integrals[k] += weights[i] * r[k] * r[k];
            integrals[3 + k] += weights[i] * r[k] * r[(k + 1) % 3];
            integrals[6 + k] += weights[i] * rule->hats[i][k];
        }
    }
    const vfloat height = x[0] * rule->normal[0] + x[1] * rule->normal[1] + x[2] * rule->normal[2];
#pragma GCC unroll 3
    for (size_t k = 6; k < POINT_INTEGRAL_COUNT; k++) {
        integrals[k] *= height;
    }
}

static void add_far_points(const panel *face, far_points *far, point_integrals *sums)
{
    for (; far->count % FLOAT_LANES != 0; far->count++) {
        for (size_t axis = 0; axis < 3; axis++) {
            far->offsets[axis][far->count] = far->offsets[axis][0];
            far->normals[axis][far->count] = 0;
        }
    }
    const rounded_rule rule = round_rule(face);
    vfloat lanes[SUM_COUNT + 1] = {0}; /* They are summed four at a time. */
    for (size_t first = 0; first < far->count; first += FLOAT_LANES) {
        vfloat integrals[POINT_INTEGRAL_COUNT] = {0};
        view_from_afar(&rule, far, first, integrals);
#pragma GCC unroll 27
        for (size_t k = 0; k < SUM_COUNT; k++) {
            lanes[k] +=
                vfloat_load(far->normals[k / POINT_INTEGRAL_COUNT] + first) * integrals[k % POINT_INTEGRAL_COUNT];
        }
    }
    float totals[SUM_COUNT + 1];
    for (size_t k = 0; k < SUM_COUNT; k += 4) {
        const vfloat4 four = vfloat_sum4(lanes[k], lanes[k + 1], lanes[k + 2], lanes[k + 3]);
        memcpy(totals + k, &four, sizeof four);
    }
#pragma GCC unroll 27
    for (size_t k = 0; k < SUM_COUNT; k++) {
        sums->of[k / POINT_INTEGRAL_COUNT][k % POINT_INTEGRAL_COUNT] += face->area / (4 * HSB_PI) * (double)totals[k];
    }
    far->count = 0;
}

static void add_near_group(const panel *face, const point_group *group, vdouble lanes[SUM_COUNT])
{
    for (size_t first = 0; first < GROUP_SIZE; first += DOUBLE_LANES) {
        vdouble integrals[POINT_INTEGRAL_COUNT];
        view_lanes(face, group, first, integrals);
#pragma GCC unroll 27
        for (size_t k = 0; k < SUM_COUNT; k++) {
            lanes[k] += vdouble_load(group->normals[k % 3] + first) * integrals[k / 3];
        }
    }
}

static point_integrals sum_points(const panel *face, double clearance, size_t count, const point_group *groups)
{
    point_integrals sums = {0};
    vdouble lanes[SUM_COUNT] = {0};
    bool has_near = false;
    far_points far;
    far.count = 0;
    for (size_t g = 0; g < count; g++) {
        if (!defer_if_far(face, clearance * face->radius, &groups[g], &far)) {
            add_near_group(face, &groups[g], lanes);
            has_near = true;
        }
        if (far.count == FAR_POINTS || (far.count > 0 && g + 1 == count)) {
            add_far_points(face, &far, &sums);
        }
    }
    for (size_t k = 0; has_near && k < SUM_COUNT; k++) {
        sums.of[k % 3][k / 3] += vdouble_sum(lanes[k]) * (1 / (4 * HSB_PI));
    }
    return sums;
}

typedef double vcolumns __attribute__((vector_size(PRODUCT_COLUMNS * sizeof(double))));

VECTOR_INLINE void add_columns(double factor, const double from[PRODUCT_COLUMNS], vcolumns *sum)
{
    vcolumns term;
    memcpy(&term, from, sizeof term);
    *sum += factor * term;
}

/* Adds what some panels do to one coordinate of the panel that is this member of their pairs. */
VECTOR_INLINE void gather_axis(size_t count, const pair_integrals *pairs, size_t member, const panel_sources *sources,
                               size_t axis, panel_fields *fields)
{
    double *const rows[9] = {
        fields->dyads[axis],          fields->potential[axis],          fields->double_layer[axis],
        fields->curls[axis],          fields->curls[3 + axis],          fields->curls[6 + axis],
        fields->adjoint_layers[axis], fields->adjoint_layers[3 + axis], fields->adjoint_layers[6 + axis]};
    vcolumns sums[9];
#pragma GCC unroll 9
    for (size_t k = 0; k < 9; k++) {
        memcpy(&sums[k], rows[k], sizeof sums[k]);
    }
    for (size_t i = 0; i < count; i++) {
        const double *const dyads = pairs[i].dyads;
        const double trace = dyads[0] + dyads[1] + dyads[2];
        add_columns(trace, sources[i].density[axis], &sums[1]);
#pragma GCC unroll 3
        for (size_t k = 0; k < 3; k++) {
            const size_t entry = k == axis ? k : k == (axis + 1) % 3 ? 3 + axis : 3 + k;
            add_columns(dyads[entry], sources[i].density[k], &sums[0]);
            add_columns(pairs[i].layers[1 - member][k], sources[i].displacements[3 * k + axis], &sums[2]);
            add_columns(trace, sources[i].curls[3 * k + axis], &sums[3 + k]);
            add_columns(pairs[i].layers[member][k], sources[i].traction[axis], &sums[6 + k]);
        }
    }
#pragma GCC unroll 9
    for (size_t k = 0; k < 9; k++) {
        memcpy(rows[k], &sums[k], sizeof sums[k]);
    }
}

static void exchange(size_t count, const pair_integrals *pairs, const panel_sources *sources, panel_fields *fields,
                     const panel_sources *other_sources, panel_fields *other_fields)
{
#pragma GCC unroll 3
    for (size_t axis = 0; axis < 3; axis++) {
        gather_axis(count, pairs, 0, other_sources, axis, fields);
        for (size_t i = 0; i < count; i++) {
            gather_axis(1, &pairs[i], 1, sources, axis, &other_fields[i]);
        }
    }
}

const pair_kernels HSB_THIS_TARGET(hsb_pair_kernels) = {sum_far, add_near, sum_points, view_points, exchange};
