/* Integrals over a pair of panels. Far pairs take Gauss points on both. Near ones take closed forms on the larger,
 * and points on the smaller, which is cut up until each part is clear of the larger's edges, where alone the closed
 * forms are singular. Those that touch are reduced to integrals along an edge. */
#include "kernel/pair.h"

/* Distances, in radii, beyond which a rule is good to about 1e-8 of the single layer. */
static const double triangle_rule_clearance = 2.5;
static const double edge_rule_clearance = 2;

/* A part is then a thousandth of its panel across, or a billionth of its edge, and too small to matter. */
enum { MAX_TRIANGLE_CUTS = 20, MAX_EDGE_CUTS = 30 };

static const vec3 corner_hats[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

typedef struct near_pair {
    const pair_kernels *kernels;
    const panel *sampled;
    const panel *exact;
    pair_integrals sum;
} near_pair;

static vec3 midpoint(vec3 a, vec3 b)
{
    return vec3_scale(0.5, vec3_add(a, b));
}

static bool edge_is_within(const panel *face, size_t edge, vec3 point, double squared_reach)
{
    const double along = vec3_dot(vec3_sub(point, face->corners[edge]), face->tangents[edge]);
    const double on_edge = along < 0 ? 0 : along > face->lengths[edge] ? face->lengths[edge] : along;
    return vec3_squared_distance(point, vec3_add_scaled(face->corners[edge], on_edge, face->tangents[edge])) <
           squared_reach;
}

static void add_triangle(near_pair *pair, const panel_part *part, int cuts_left)
{
    const vec3 points[3] = {panel_point(pair->sampled, part->corners[0]), panel_point(pair->sampled, part->corners[1]),
                            panel_point(pair->sampled, part->corners[2])};
    const vec3 centroid = vec3_scale(1.0 / 3, vec3_add(vec3_add(points[0], points[1]), points[2]));
    const double squared_radii[3] = {vec3_squared_distance(points[0], centroid),
                                     vec3_squared_distance(points[1], centroid),
                                     vec3_squared_distance(points[2], centroid)};
    size_t nearest = 0; /* it faces the longest edge */
    size_t farthest = 0;
    for (size_t k = 1; k < 3; k++) {
        nearest = squared_radii[k] < squared_radii[nearest] ? k : nearest;
        farthest = squared_radii[k] > squared_radii[farthest] ? k : farthest;
    }
    const double reach = triangle_rule_clearance * triangle_rule_clearance * squared_radii[farthest];
    const bool crowded = edge_is_within(pair->exact, 0, centroid, reach) ||
                         edge_is_within(pair->exact, 1, centroid, reach) ||
                         edge_is_within(pair->exact, 2, centroid, reach);
    if (!crowded || cuts_left == 0) {
        pair->kernels->add_near(pair->sampled, part, &hsb_triangle_rule, pair->exact, &pair->sum);
        return;
    }
    const vec3 middle = midpoint(part->corners[(nearest + 1) % 3], part->corners[(nearest + 2) % 3]);
    for (size_t k = 1; k < 3; k++) {
        const panel_part half = {{part->corners[nearest], middle, part->corners[(nearest + k) % 3]}, part->measure / 2};
        add_triangle(pair, &half, cuts_left - 1);
    }
}

/* The corner of a panel at a vertex, or 3. */
static size_t corner_at(const panel *face, uint32_t vertex)
{
    return face->places[0] == vertex ? 0 : face->places[1] == vertex ? 1 : face->places[2] == vertex ? 2 : 3;
}

/* A piece of an edge of the sampled panel. */
typedef struct segment {
    panel_part part;
    size_t touched;    /* the corner of the exact panel that its first end lies on, or 3 */
    unsigned met_mask; /* the corners of the exact panel that the whole edge ends on */
} segment;

/* Along a line from one of its corners, the closed forms are a + b log(t), where a and b are smooth however near
 * the line runs to that corner's edges. */
static bool segment_is_crowded(const near_pair *pair, const segment *piece)
{
    const vec3 start = panel_point(pair->sampled, piece->part.corners[0]);
    const vec3 middle = midpoint(start, panel_point(pair->sampled, piece->part.corners[1]));
    const double reach = edge_rule_clearance * edge_rule_clearance * vec3_squared_distance(start, middle);
    for (size_t k = 0; k < 3; k++) {
        const bool edge_is_met = (piece->met_mask & (1U << k | 1U << (k + 1) % 3)) != 0;
        if ((k != piece->touched && vec3_squared_distance(pair->exact->corners[k], middle) < reach) ||
            (!edge_is_met && edge_is_within(pair->exact, k, middle, reach))) {
            return true;
        }
    }
    return false;
}

static void add_segment(near_pair *pair, const segment *piece, int cuts_left)
{
    if (cuts_left == 0 || !segment_is_crowded(pair, piece)) {
        const quadrature_rule *const rule = piece->touched < 3 ? &hsb_graded_edge_rule : &hsb_edge_rule;
        pair->kernels->add_near(pair->sampled, &piece->part, rule, pair->exact, &pair->sum);
        return;
    }
    const vec3 middle = midpoint(piece->part.corners[0], piece->part.corners[1]);
    for (size_t end = 0; end < 2; end++) {
        const panel_part half = {{piece->part.corners[end], middle}, piece->part.measure / 2};
        add_segment(pair, &(segment){half, end == 0 ? piece->touched : 3, piece->met_mask}, cuts_left - 1);
    }
}

/* The integrals along the sampled panel's edge that faces a corner, times the height of that corner. */
static pair_integrals sum_facing_edge(near_pair pair, size_t corner)
{
    const size_t ends[2] = {(corner + 1) % 3, (corner + 2) % 3};
    const size_t touched[2] = {corner_at(pair.exact, pair.sampled->places[ends[0]]),
                               corner_at(pair.exact, pair.sampled->places[ends[1]])};
    const vec3 middle = midpoint(corner_hats[ends[0]], corner_hats[ends[1]]);
    for (size_t end = 0; end < 2; end++) {
        const panel_part half = {{corner_hats[ends[end]], middle}, pair.sampled->area};
        add_segment(&pair, &(segment){half, touched[end], 1U << touched[0] | 1U << touched[1]}, MAX_EDGE_CUTS);
    }
    return pair.sum;
}

/* An integrand that is homogeneous of degree p about the shared vertex has, by the divergence theorem, 1 / (4 + p) of
 * the two sums along the facing edges as its integral. The dyads have degree -1, and so has the double layer of a hat
 * function that is 0 at the vertex. That of all three together has degree -2. */
static pair_integrals integrate_touching(const pair_kernels *kernels, const panel *first, const panel *second,
                                         const size_t shared[2])
{
    pair_integrals sum = sum_facing_edge((near_pair){.kernels = kernels, .sampled = first, .exact = second}, shared[0]);
    const pair_integrals rest =
        pair_reversed(sum_facing_edge((near_pair){.kernels = kernels, .sampled = second, .exact = first}, shared[1]));
    for (size_t k = 0; k < 6; k++) {
        sum.dyads[k] = (sum.dyads[k] + rest.dyads[k]) / 3;
    }
    for (size_t member = 0; member < 2; member++) {
        double *const layer = sum.layers[member];
        for (size_t k = 0; k < 3; k++) {
            layer[k] = (layer[k] + rest.layers[member][k]) / 3;
        }
        layer[shared[member]] += (layer[0] + layer[1] + layer[2]) / 2;
    }
    return sum;
}

static pair_integrals integrate_near(const pair_kernels *kernels, const panel *smaller, const panel *larger)
{
    for (size_t k = 0; k < 3; k++) {
        const size_t shared[2] = {k, corner_at(larger, smaller->places[k])};
        if (shared[1] < 3) {
            return integrate_touching(kernels, smaller, larger, shared);
        }
    }
    near_pair pair = {.kernels = kernels, .sampled = smaller, .exact = larger};
    const panel_part whole = {{corner_hats[0], corner_hats[1], corner_hats[2]}, smaller->area};
    add_triangle(&pair, &whole, MAX_TRIANGLE_CUTS);
    return pair.sum;
}

pair_integrals hsb_integrate_near_pair(const pair_kernels *kernels, const panel *one, const panel *other)
{
    return panel_is_smaller(one, other) ? integrate_near(kernels, one, other)
                                        : pair_reversed(integrate_near(kernels, other, one));
}

void hsb_group_panel(const panel *face, size_t lane, panel_group *group)
{
    for (unsigned axis = 0; axis < 3; axis++) {
        for (unsigned i = 0; i < SHORT_RULE_POINTS; i++) {
            group->points[i][axis][lane] = vec3_component(panel_point(face, rule_hats(&hsb_short_rule, i)), axis);
        }
        group->normals[axis][lane] = vec3_component(face->normal, axis);
    }
    group->areas[lane] = face->area;
}

void hsb_integrate_pairs(const pair_kernels *kernels, const panel *one, size_t count, const panel *others,
                         const panel_group *group, pair_integrals integrals[GROUP_SIZE])
{
    kernels->sum_far(one, group, integrals);
    for (size_t i = 0; i < count; i++) {
        if (panels_are_near(one, &others[i])) {
            integrals[i] = hsb_integrate_near_pair(kernels, one, &others[i]);
        }
    }
}
