/* An edge is a row of points, each of which is taken back to the material that it is in. When one has gone the width of
 * a strip beyond every wound, whether that has arrived or not, a strip joins the row to the front. So an edge that
 * rests, or goes back along its own slit, adds nothing. */
#include "scene/blades/sweep.h"

#include "mesh/queries.h"

/* A strip is this share of an edge of the mesh wide, which is about the finest detail that a cut keeps. */
static const double strip_share = 0.15;

typedef struct edge_row {
    material_point points[MAX_EDGE_POINTS];
    box bounds;
    double distances[MAX_EDGE_POINTS]; /* Each is to the nearest wound, in its widths, or 1 if that is more. */
    vec3 shifts[MAX_EDGE_POINTS];      /* These lead into its plane. */
} edge_row;

static vec3 edge_point(const cut_front *front, const vec3 ends[2], size_t i)
{
    return point_between(ends[0], ends[1], (double)i / (double)(front->count - 1));
}

static void find_points(const cut_front *front, const scene_body *member, const vec3 ends[2], material_point *points)
{
    for (size_t i = 0; i < front->count; i++) {
        points[i] = hsb_find_material(member, edge_point(front, ends, i));
    }
}

void hsb_front_start(cut_front *front, const scene_body *member, const vec3 ends[2])
{
    const double length = vec3_distance(ends[0], ends[1]);
    const double strip = greater(strip_share * member->shape.mesh.mean_span, length / (2 * (MAX_EDGE_POINTS - 1)));
    *front =
        (cut_front){.strip = strip, .count = 1 + (size_t)clamp(ceil(length / (2 * strip)), 1, MAX_EDGE_POINTS - 1)};
    find_points(front, member, ends, front->points);
}

static void meet_wound(edge_row *row, size_t count, const vec3 corners[3], double width)
{
    const box near = box_widen(box_of_points(3, corners), width);
    for (size_t i = 0; i < count && box_overlap(near, row->bounds); i++) {
        const vec3 point = row->points[i].rest;
        if (box_squared_distance(near, point) > 0) {
            continue;
        }
        const vec3 way =
            vec3_sub(hsb_closest_on_triangle(point, corners[0], corners[1], corners[2], (double[3]){0}), point);
        if (vec3_length(way) < row->distances[i] * width) {
            const vec3 normal = vec3_unit(vec3_area_normal(corners[0], corners[1], corners[2]));
            row->distances[i] = vec3_length(way) / width;
            row->shifts[i] = vec3_scale(vec3_dot(way, normal), normal);
        }
    }
}

static void find_row(const cut_front *front, const sweep_site *site, const vec3 ends[2], edge_row *row)
{
    find_points(front, site->member, ends, row->points);
    row->bounds = box_empty();
    for (size_t i = 0; i < front->count; i++) {
        row->bounds = box_include(row->bounds, row->points[i].rest);
        row->distances[i] = 1;
        row->shifts[i] = (vec3){0, 0, 0};
    }
    const surface *const rest = &site->member->rest;
    for (size_t t = 0; site->member->solution->model->mesh->twins != NULL && t < rest->triangle_count; t++) {
        if (twin_of(site->member, t) < t) {
            const vec3 corners[3] = {surface_corner(rest, t, 0), surface_corner(rest, t, 1),
                                     surface_corner(rest, t, 2)};
            meet_wound(row, front->count, corners, greater(front->strip, site->reach));
        }
    }
    const hssbem_cutter *const cutter = hsb_find_cutter(site->scene);
    for (size_t i = 0; cutter != NULL && i < cutter->count; i++) {
        if (cutter->swept[i].body == site->slot) {
            meet_wound(row, front->count, cutter->swept[i].corners, front->strip);
        }
    }
}

/* The sheet takes in what is near the body too, so that it sticks out, and misses nothing that is thin. */
static bool touches(const cut_front *front, const material_point *point)
{
    return point->clearance <= front->strip;
}

static void move_front(cut_front *front, const material_point *points)
{
    memmove(front->points, points, front->count * sizeof *points);
}

static vec3 way_to(const cut_front *front, const material_point *points)
{
    vec3 sum = {0, 0, 0};
    for (size_t i = 0; i < front->count; i++) {
        const bool counts = touches(front, &front->points[i]) || touches(front, &points[i]);
        sum = vec3_add_scaled(sum, counts ? 1 : 0, vec3_sub(points[i].rest, front->points[i].rest));
    }
    return sum;
}

bool hsb_front_extend(cut_front *front, const sweep_site *site, const material_point *points)
{
    if (site->cutter == NULL || !hsb_cutter_make_room(site->cutter, 2 * front->count)) {
        return false;
    }
    for (size_t i = 0; i + 1 < front->count; i++) {
        const material_point *const was = front->points + i;
        const material_point *const now = points + i;
        if (touches(front, was) || touches(front, was + 1) || touches(front, now) || touches(front, now + 1)) {
            hsb_cutter_add(site->cutter, site->slot, was[0].rest, was[1].rest, now[1].rest);
            hsb_cutter_add(site->cutter, site->slot, was[0].rest, now[1].rest, now[0].rest);
        }
    }
    front->heading = way_to(front, points);
    move_front(front, points);
    return true;
}

/* A point that lies in a wound is put in its plane, so that the sheet meets that and leaves no sliver beside it. */
static void snap(edge_row *row, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        row->points[i].rest = vec3_add(row->points[i].rest, row->shifts[i]);
    }
}

/* The last strip ends in another wound, or where the edge stopped. An edge that has turned back needs none. */
static void close_sheet(cut_front *front, const sweep_site *site, const edge_row *row)
{
    if (front->is_cutting && vec3_dot(way_to(front, row->points), front->heading) > 0) {
        hsb_front_extend(front, site, row->points);
    }
    front->is_cutting = false;
    move_front(front, row->points);
}

void hsb_front_finish(cut_front *front, const sweep_site *site, const vec3 ends[2])
{
    edge_row row;
    find_row(front, site, ends, &row);
    snap(&row, front->count);
    close_sheet(front, site, &row);
}

static void visit(cut_front *front, const sweep_site *site, const vec3 ends[2], sweep_result *result)
{
    edge_row row;
    find_row(front, site, ends, &row);
    bool is_away = true;
    bool is_new = false;
    bool is_in_tissue = false;
    double travel = 0;
    vec3 sum = {0, 0, 0};
    result->inside_count = 0;
    result->is_in_wound = false;
    for (size_t i = 0; i < front->count; i++) {
        const material_point *const point = &row.points[i];
        const bool is_near = touches(front, point) || touches(front, &front->points[i]);
        const double moved = vec3_distance(point->rest, front->points[i].rest);
        is_away &= !is_near;
        travel = is_near ? greater(travel, moved) : travel;
        is_new |= is_near && row.distances[i] >= 1 && moved >= front->strip;
        is_in_tissue |= point->is_inside && row.distances[i] >= 1;
        result->is_in_wound |= row.distances[i] < 1 && point->clearance < 2 * front->strip;
        sum = vec3_add_scaled(sum, point->is_inside ? 1 : 0, edge_point(front, ends, i));
        result->inside_count += point->is_inside;
    }
    result->middle = vec3_scale(1 / greater((double)result->inside_count, 1), sum);
    snap(&row, front->count);
    if (is_new && hsb_front_extend(front, site, row.points)) {
        front->is_cutting = true;
        result->has_cut |= is_in_tissue;
        result->advance += travel;
    } else if (is_new && is_in_tissue) {
        result->is_blocked = true;
    } else if (is_away || travel > 2 * front->strip) {
        close_sheet(front, site, &row);
    }
}

sweep_result hsb_front_sweep(cut_front *front, const sweep_site *site, const vec3 from[2], const vec3 to[2])
{
    sweep_result result = {0};
    const size_t count = strides_between(from, to, front->strip);
    for (size_t k = 1; k <= count; k++) {
        const double share = (double)k / (double)count;
        visit(front, site, (vec3[2]){point_between(from[0], to[0], share), point_between(from[1], to[1], share)},
              &result);
    }
    return result;
}
