/* Placing nodes within the regions that are cut: rows behind the front, and then Delaunay refinement with Üngör's
 * off-centres, and smoothing. */
#include "base/status.h"
#include "mesh/cut/section.h"
#include "mesh/queries.h"

/* A cut opens as the root of the distance from its front, so two rows of nodes follow the front at these distances. The
 * first lies beside the middles of the front's edges, and the second beside their ends. */
static const double FRONT_ROW_DISTANCES[2] = {0.15, 0.55};
/* A node of a row keeps this far from all else. */
static const double ROW_CLEARANCES[2] = {0.11, 0.3};
/* Material that is thinner than this ahead of a front bends there as a hinge, which needs a finer surface. */
static const double LIGAMENT = 1.6;
/* These are in spacings. A triangle with a larger circumradius gets a node, if that is clear of the fixed edges. */
static const double MAX_RADIUS = 0.75;
static const double INNER_CLEARANCE = 0.4;
/* However the chart curves, the spacing is at least this. */
static const double MIN_SPACING = 0.35;
enum { SMOOTHING_ROUNDS = 3, SEARCH_SIDES = 64 };

section_node hsb_node_on_chart(const section *work, vec3 point, node_kind kind)
{
    point.z = section_height(work, point).height;
    return (section_node){
        .at = point, .size = hsb_size_at(work->sizes, chart_to_space(work->part, point)), .kind = kind};
}

/* A chord strays from a curve as the square of its length. The longest edges are about 1.3 spacings. */
double hsb_spacing_at(const section *work, vec3 point, double size)
{
    static const vec3 DIRECTIONS[3] = {{1, 0, 0}, {0.5, 0.866, 0}, {-0.5, 0.866, 0}};
    const double tolerance = CURVE_TOLERANCE * size;
    if (box_size(work->part->bounds).z <= tolerance) {
        return size;
    }
    const chart_height middle = section_height(work, point);
    double spacing = size;
    for (size_t k = 0; k < 3; k++) {
        const vec3 step = vec3_scale(size / 2, DIRECTIONS[k]);
        const double ahead = section_height(work, vec3_add(point, step)).height;
        const double behind = section_height(work, vec3_sub(point, step)).height;
        const double sag = fabs((ahead + behind) / 2 - middle.height) * middle.normal.z;
        if (sag > 0) {
            spacing = lesser(spacing, hypot(size, ahead - behind) * sqrt(tolerance / sag) / 1.2);
        }
    }
    return greater(spacing, MIN_SPACING * size);
}

static double spacing_of(const section *work, section_node *node)
{
    node->spacing = node->spacing > 0 ? node->spacing : hsb_spacing_at(work, node->at, node->size);
    return node->spacing;
}

/* Tells whether a point lies in a region that is cut, and at least a distance from all nodes and fixed edges. */
static bool has_room(section *work, vec3 point, double distance)
{
    const uint32_t first = hsb_triangulation_locate(&work->planar, section_grid_point(work, point));
    if (!side_is_cut(work, first)) {
        return false;
    }
    uint32_t sides[SEARCH_SIDES] = {first, first + 1, first + 2};
    for (size_t i = 0, count = 3; i < count; i++) {
        const planar_side *const edge = &work->planar.sides.items[sides[i]];
        const vec3 a = node_at_start(work, sides[i])->at;
        const vec3 b = node_at_start(work, side_next(sides[i]))->at;
        if (flat_segment_distance(a, b, point) >= distance) {
            continue;
        }
        if (edge->marks != 0 || flat_distance(a, point) < distance || count + 2 > SEARCH_SIDES) {
            return false;
        }
        sides[count++] = side_next(edge->twin);
        sides[count++] = side_previous(edge->twin);
    }
    return true;
}

static hssbem_status add_node(section *work, vec3 point, node_kind kind)
{
    section_node made = hsb_node_on_chart(work, point, kind);
    HSB_TRY(hsb_triangulation_add(&work->planar, section_grid_point(work, point), (uint32_t)work->nodes.count,
                                  &made.point));
    return LIST_ADD(work->owner, work->nodes, made);
}

static bool faces_ligament(const section *work, const section_node *a, const section_node *b)
{
    const vec3 middle = point_between(a->at, b->at, 0.5);
    const vec3 ahead = flat_left(b->at, a->at);
    surface_point hit = surface_nowhere();
    for (size_t f = 0; f < work->whole->faces.count && hit.triangle == HSB_NONE; f++) {
        const surface face = {work->whole->sites.count, 1, work->sites, &work->whole->faces.items[f].sites};
        hsb_try_hit(&face, 0, middle, ahead, LIGAMENT * a->size, &hit);
    }
    return hit.triangle != HSB_NONE;
}

static hssbem_status add_rows(section *work)
{
    for (size_t i = 0; i < work->outline.count; i++) {
        const outline_edge *const edge = &work->outline.items[i];
        const section_node a = work->nodes.items[edge->nodes[0]];
        const section_node b = work->nodes.items[edge->nodes[1]];
        const uint32_t side = hsb_triangulation_side(&work->planar, a.point, b.point);
        bool is_front = edge->kind == OUTLINE_BORDER && side_is_cut(work, side);
        for (size_t j = 0; is_front && j < work->trace.count; j++) {
            const uint32_t *const ends = work->trace.items[j].nodes;
            is_front = edge_key(ends[0], ends[1]) != edge_key(edge->nodes[0], edge->nodes[1]);
        }
        for (size_t row = 0; row < 2 && is_front; row++) {
            const double size = (a.size + b.size) / 2;
            const vec3 point = vec3_add_scaled(point_between(a.at, b.at, row == 0 ? 0.5 : 0),
                                               FRONT_ROW_DISTANCES[row] * size, flat_left(a.at, b.at));
            work->planar.recent = side;
            if (has_room(work, point, ROW_CLEARANCES[row] * size)) {
                HSB_TRY(add_node(work, point, NODE_ROW));
            }
        }
        if (is_front && (a.kind <= NODE_IN_FACE || b.kind <= NODE_IN_FACE) && faces_ligament(work, &a, &b)) {
            work->nodes.items[edge->nodes[0]].is_tip |= a.kind <= NODE_IN_FACE;
            work->nodes.items[edge->nodes[1]].is_tip |= b.kind <= NODE_IN_FACE;
        }
    }
    return HSSBEM_OK;
}

/* Finds where a triangle that is too large should get a node: a spacing from both ends of its shortest side, or at its
 * circumcentre if that is nearer. */
static bool find_off_centre(section *work, uint32_t first, vec3 *point)
{
    vec3 corners[3];
    double spacing = 0;
    for (uint32_t k = 0; k < 3; k++) {
        section_node *const node = node_at_start(work, first + k);
        corners[k] = node->at;
        corners[k].z -= node->kind == NODE_SITE ? work->levels[node->ends[0]].rise : 0;
        spacing += spacing_of(work, node) / 3;
    }
    size_t k = 0;
    for (size_t other = 1; other < 3; other++) {
        const double shortest = vec3_distance(corners[k], corners[(k + 1) % 3]);
        k = vec3_distance(corners[other], corners[(other + 1) % 3]) < (1 - 1e-6) * shortest ? other : k;
    }
    const vec3 a = corners[k];
    const vec3 b = corners[(k + 1) % 3];
    const vec3 c = corners[(k + 2) % 3];
    const vec3 normal = vec3_area_normal(a, b, c);
    const double half = vec3_distance(a, b) / 2;
    const double to_centre = half * vec3_dot(vec3_sub(a, c), vec3_sub(b, c)) / (2 * vec3_length(normal));
    if (!(hypot(half, to_centre) > MAX_RADIUS * spacing)) {
        return false;
    }
    const double height = lesser(to_centre, greater(half, sqrt(greater(0, spacing * spacing - half * half))));
    *point = vec3_add_scaled(point_between(a, b, 0.5), height, vec3_unit(vec3_cross(normal, vec3_sub(b, a))));
    work->planar.recent = first;
    if (has_room(work, *point, INNER_CLEARANCE * spacing)) {
        return true;
    }
    *point = point_between(point_between(a, b, 0.5), c, 1.0 / 3);
    return has_room(work, *point, INNER_CLEARANCE * spacing);
}

static hssbem_status refine(section *work)
{
    for (size_t known = 0; known != work->nodes.count;) {
        known = work->nodes.count;
        for (uint32_t side = 0; side < work->planar.sides.count; side += 3) {
            vec3 point;
            if (side_is_cut(work, side) && find_off_centre(work, side, &point)) {
                HSB_TRY(add_node(work, point, NODE_INNER));
            }
        }
    }
    return HSSBEM_OK;
}

/* Returns the least quality of the triangles around a node if it were at a point, or 0 if one would turn over. */
static double quality_around(const section *work, const section_node *node, vec3 at)
{
    const triangulation *const planar = &work->planar;
    const uint32_t first = planar->points.items[node->point].side;
    const grid_point hub = section_grid_point(work, at);
    double least = 1;
    uint32_t side = first;
    do {
        const uint32_t next = side_next(side);
        const uint32_t last = side_previous(side);
        if (grid_turn(hub, planar_start(planar, next)->at, planar_start(planar, last)->at) <= 0) {
            return 0;
        }
        least = lesser(least, triangle_quality(at, node_at_start(work, next)->at, node_at_start(work, last)->at));
        side = planar_turn_left(planar, side);
    } while (side != first);
    return least;
}

static void smooth_node(section *work, section_node *node)
{
    planar_point *const point = &work->planar.points.items[node->point];
    vec3 sum = {0, 0, 0};
    double weight = 0;
    uint32_t side = point->side;
    do {
        const vec3 b = node_at_start(work, side_next(side))->at;
        const vec3 c = node_at_start(work, side_previous(side))->at;
        const double area = vec3_length(vec3_area_normal(node->at, b, c));
        sum = vec3_add_scaled(sum, area, point_between(b, c, 0.5));
        weight += area;
        side = planar_turn_left(&work->planar, side);
    } while (side != point->side);
    vec3 at = vec3_scale(1 / weight, sum);
    at.z = section_height(work, at).height;
    if (quality_around(work, node, at) > quality_around(work, node, node->at)) {
        node->at = at;
        point->at = section_grid_point(work, at);
    }
}

hssbem_status hsb_fill_regions(section *work)
{
    HSB_TRY(add_rows(work));
    const size_t first_inner = work->nodes.count;
    HSB_TRY(refine(work));
    for (unsigned round = 0; round < SMOOTHING_ROUNDS && first_inner < work->nodes.count; round++) {
        for (size_t n = first_inner; n < work->nodes.count; n++) {
            smooth_node(work, &work->nodes.items[n]);
        }
        HSB_TRY(hsb_triangulation_relax(&work->planar));
    }
    return HSSBEM_OK;
}
