/* The sweeps that split, collapse and flip edges. */
#include "base/status.h"
#include "mesh/prepare/local_edit.h"
#include "mesh/prepare/remesh.h"
#include "mesh/queries.h"

/* The sine of 10 degrees. A collapse may leave angles down to that, or a little below what there was. */
static const double PASSABLE_QUALITY = 0.17;
static const double PASSABLE_LOSS = 0.7;
/* An edge that is shorter than this multiple of its size is the base of a needle. */
static const double TINY_EDGE = 0.25;
/* Creases merge if they are closer than this multiple of the size, since no fair triangle fits between them. */
static const double NARROWEST_FACE = 0.15;
/* A flip that moves the surface by less than this multiple of the size needs no look at the scan. */
static const double SLIGHT_MOVE = 0.06;
/* The cosine of 30 degrees. An edge that is bent more may run across a ridge of the scan instead of along it. */
static const double BENT = 0.866;

static bool is_too_long(const editable *mesh, uint32_t side)
{
    const vec3 edge = side_vector(mesh, side);
    const double limit = LONGEST_EDGE * side_size(mesh, side);
    return vec3_dot(edge, edge) > limit * limit;
}

/* Splitting the longest edges first keeps the angles from shrinking. */
static bool must_wait(const editable *mesh, uint32_t side)
{
    const uint32_t twin = mesh->twins[side];
    const uint32_t others[4] = {side_next(side), side_previous(side), side_next(twin), side_previous(twin)};
    for (size_t k = 0; k < 4; k++) {
        if (is_too_long(mesh, others[k]) && side_length(mesh, others[k]) > side_length(mesh, side)) {
            return true;
        }
    }
    return false;
}

hssbem_status hsb_split_long_edges(editable *mesh)
{
    size_t before;
    do {
        before = mesh->triangle_count;
        for (uint32_t side = 0; side < 3 * mesh->triangle_count; side++) {
            if (is_live(mesh, side / 3) && mesh->twins[side] < side && is_too_long(mesh, side) &&
                !must_wait(mesh, side)) {
                HSB_TRY(hsb_editable_reserve(mesh, 2));
                local_edit edit;
                hsb_edit_for_split(mesh, side, &edit);
                hsb_edit_place(mesh, &edit,
                               vec3_add_scaled(mesh->positions[tail_of(mesh, side)], 0.5, side_vector(mesh, side)));
                hsb_edit_commit(mesh, &edit);
            }
        }
    } while (mesh->triangle_count > before);
    return HSSBEM_OK;
}

/* A point between the ends, nearer to the more pointed so that tips and rims do not wear away, and moved along the
 * normal so that the volume stays. */
static vec3 merged_position(const editable *mesh, const local_edit *edit)
{
    const double min_sharpness = 0.05; /* about that of a smooth vertex */
    const vec3 start = mesh->positions[edit->ends[0]];
    const vec3 edge = vec3_sub(mesh->positions[edit->ends[1]], start);
    double sharpness[2];
    for (size_t k = 0; k < 2; k++) {
        double area;
        const vec3 normal = hsb_vertex_area_normal(mesh, edit->ends[k], &area);
        sharpness[k] = 1 + min_sharpness - (area > 0 ? vec3_length(normal) / area : 0);
    }
    const vec3 between = vec3_add_scaled(start, sharpness[1] / (sharpness[0] + sharpness[1]), edge);
    const surface shape = editable_surface(mesh);
    vec3 normal = {0, 0, 0};
    double lost = 0; /* three times the volume */
    for (size_t i = 0; i < edit->old_count; i++) {
        const vec3 face = surface_area_normal(&shape, edit->old[i]);
        normal = vec3_add(normal, face);
        lost += vec3_dot(face, vec3_sub(surface_corner(&shape, edit->old[i], 0), between));
    }
    const double limit = 0.5 * vec3_length(edge) * vec3_length(normal);
    return fabs(lost) < limit ? vec3_add_scaled(between, lost / vec3_dot(normal, normal), normal) : between;
}

static bool collapse_to(editable *mesh, local_edit *edit, vec3 position)
{
    const double size = 0.5 * (mesh->states[edit->ends[0]].size + mesh->states[edit->ends[1]].size);
    for (size_t i = 0; i < edit->count; i++) {
        const vec3 corner = mesh->positions[edit->rim[i]];
        const vec3 spoke = vec3_sub(corner, position);
        const double limit = LONGEST_EDGE * 0.5 * (size + mesh->states[edit->rim[i]].size);
        /* An edge that the next split would undo is passed only beside a needle, whose edges were long already. */
        if (vec3_dot(spoke, spoke) > limit * limit &&
            vec3_distance(mesh->positions[edit->ends[0]], mesh->positions[edit->ends[1]]) > TINY_EDGE * size) {
            return false;
        }
    }
    return hsb_edit_place(mesh, edit, position) >= fmin(PASSABLE_QUALITY, PASSABLE_LOSS * edit->old_quality) &&
           hsb_edit_try(mesh, edit);
}

static bool collapse(editable *mesh, uint32_t side)
{
    local_edit edit;
    if (!hsb_edit_for_collapse(mesh, side, &edit)) {
        return false;
    }
    uint32_t along[2];
    const mobility a = hsb_vertex_mobility(mesh, edit.ends[0], along);
    const mobility b = hsb_vertex_mobility(mesh, edit.ends[1], along);
    const vec3 ends[2] = {mesh->positions[edit.ends[0]], mesh->positions[edit.ends[1]]};
    const bool keeps_creases =
        a == MOVES_FREELY || b == MOVES_FREELY || (mesh->creases[side] && (a != STAYS || b != STAYS));
    if (!keeps_creases && side_length(mesh, side) > NARROWEST_FACE * side_size(mesh, side)) {
        return false;
    }
    if (a != b) {
        return collapse_to(mesh, &edit, ends[b > a]);
    }
    const vec3 middle = a == MOVES_FREELY ? merged_position(mesh, &edit) : vec3_scale(0.5, vec3_add(ends[0], ends[1]));
    return collapse_to(mesh, &edit, middle) || collapse_to(mesh, &edit, ends[0]) || collapse_to(mesh, &edit, ends[1]);
}

/* The shortest edge from a vertex that is too short and, in sizes, longer than `above`. */
static uint32_t find_short_edge(const editable *mesh, uint32_t vertex, double *above)
{
    uint32_t shortest = HSB_NONE;
    double least = SHORTEST_EDGE * SHORTEST_EDGE;
    for (uint32_t side = mesh->states[vertex].side; side != HSB_NONE; side = next_spoke(mesh, side)) {
        const vec3 edge = side_vector(mesh, side);
        const double size = side_size(mesh, side);
        const double square = vec3_dot(edge, edge) / (size * size);
        if (square < least && square > *above) {
            least = square;
            shortest = side;
        }
    }
    *above = least;
    return shortest;
}

void hsb_collapse_short_edges(editable *mesh)
{
    enum { MAX_TRIES = 3 };
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        double above = -1;
        for (size_t i = 0; i < MAX_TRIES; i++) {
            const uint32_t side = find_short_edge(mesh, v, &above);
            if (side == HSB_NONE || collapse(mesh, side)) {
                break;
            }
        }
    }
}

/* Whether the angles that face an edge add up to more than two right angles. */
static bool breaks_delaunay(const editable *mesh, uint32_t side)
{
    const uint32_t sides[2] = {side, mesh->twins[side]};
    double cosines[2];
    double squares[2];
    for (size_t k = 0; k < 2; k++) {
        const vec3 in = side_vector(mesh, side_next(sides[k]));
        const vec3 out = side_vector(mesh, side_previous(sides[k]));
        cosines[k] = -vec3_dot(in, out);
        squares[k] = vec3_dot(in, in) * vec3_dot(out, out);
    }
    return cosines[0] * fabs(cosines[0]) * squares[1] + cosines[1] * fabs(cosines[1]) * squares[0] < 0;
}

static double distance_from_scan(const editable *mesh, vec3 point, vec3 normal, double within)
{
    vec3 foot;
    return hsb_project_on_scan(mesh->reference, point, normal, within, &foot) ? vec3_distance(point, foot) : within;
}

/* Returns, as a multiple of the size, how much closer to the scan a flip would bring the surface. */
static double flip_gain(const editable *mesh, uint32_t side)
{
    const uint32_t twin = mesh->twins[side];
    const vec3 tail = mesh->positions[tail_of(mesh, side)];
    const vec3 head = mesh->positions[head_of(mesh, side)];
    const vec3 left = mesh->positions[head_of(mesh, side_next(side))];
    const vec3 right = mesh->positions[head_of(mesh, side_next(twin))];
    const vec3 middle = vec3_scale(0.5, vec3_add(tail, head));
    double weights[3];
    const double move = fmin(vec3_distance(middle, hsb_closest_on_triangle(middle, tail, left, right, weights)),
                             vec3_distance(middle, hsb_closest_on_triangle(middle, head, left, right, weights)));
    const double size = side_size(mesh, side);
    if (move < SLIGHT_MOVE * size) {
        return 0;
    }
    /* A notch in a thin rim leaves the new edge close to the scan, but not the scan close to the new triangles. */
    const vec3 normal = vec3_unit(vec3_add(mesh->facets[side / 3].normal, mesh->facets[twin / 3].normal));
    const double before = distance_from_scan(mesh, middle, normal, size);
    const double after = distance_from_scan(mesh, vec3_scale(0.5, vec3_add(left, right)), normal, size);
    return (before - fmax(after, move - before)) / size;
}

bool hsb_flip_keeps_shape(const editable *mesh, uint32_t side)
{
    return !mesh->creases[side] && flip_gain(mesh, side) > -SLIGHT_MOVE;
}

void hsb_flip_edges(editable *mesh)
{
    for (uint32_t side = 0; side < 3 * mesh->triangle_count; side++) {
        if (!is_live(mesh, side / 3) || mesh->twins[side] > side || mesh->creases[side]) {
            continue;
        }
        const bool is_bent = vec3_dot(mesh->facets[side / 3].normal, mesh->facets[mesh->twins[side] / 3].normal) < BENT;
        local_edit edit;
        if (!(is_bent || breaks_delaunay(mesh, side)) || !hsb_edit_for_flip(mesh, side, &edit)) {
            continue;
        }
        const double quality = hsb_edit_place(mesh, &edit, mesh->positions[edit.apex]);
        if (quality > edit.old_quality ? hsb_flip_keeps_shape(mesh, side)
                                       : quality > FAIR_QUALITY && flip_gain(mesh, side) > SLIGHT_MOVE) {
            hsb_edit_try(mesh, &edit);
        }
    }
}
