/* Moving vertices along the scan, to even them out. */

#include "mesh/prepare/local_edit.h"
#include "mesh/prepare/remesh.h"

/* The sine of 19 degrees. The last, small moves may use up some of the margin that the others left. */
static const double NUDGED_QUALITY = 0.326;
/* These multiples of the size are how far a crowded vertex gives way in a sweep and in all, and a move that is not
 * worth its checks. */
static const double LIFT_STEP = 0.06;
static const double MAX_LIFT = 0.3;
static const double IDLE_MOVE = 0.01;

/* The stand-off is this multiple of the size for each unit of sharpness, which is 0 on a plane, 0.3 on a square edge
 * and 1 on a knife edge. */
static const double STAND_OFF = 3;

/* Moves the vertex of an edit, or failing that half as far. */
static void move_by(editable *mesh, local_edit *edit, vec3 step, double min_quality)
{
    const vec3 start = mesh->positions[edit->apex];
    for (size_t halvings = 0; halvings < 2; halvings++) {
        const double quality = hsb_edit_place(mesh, edit, vec3_add_scaled(start, halvings == 0 ? 1 : 0.5, step));
        if (quality >= fmin(edit->old_quality, min_quality) && hsb_edit_try(mesh, edit)) {
            return;
        }
    }
}

/* The way to the centre of the triangles around a vertex, each weighted by its area in sizes. */
static vec3 way_to_centre(const editable *mesh, const local_edit *edit)
{
    const vec3 apex = mesh->positions[edit->apex];
    vec3 moment = {0, 0, 0};
    double total = 0;
    for (size_t i = 0; i < edit->count; i++) {
        const vec3 a = vec3_sub(mesh->positions[edit->rim[i]], apex);
        const vec3 b = vec3_sub(mesh->positions[edit->rim[i + 1]], apex);
        const double size =
            mesh->states[edit->apex].size + mesh->states[edit->rim[i]].size + mesh->states[edit->rim[i + 1]].size;
        const double weight = vec3_length(vec3_cross(a, b)) / (size * size);
        moment = vec3_add_scaled(moment, weight, vec3_add(a, b));
        total += weight;
    }
    return vec3_scale(total > 0 ? 0.4 / total : 0, moment); /* a third would reach it; overshooting converges faster */
}

static vec3 way_along_crease(const editable *mesh, const uint32_t along[2])
{
    const vec3 tangent = vec3_unit(vec3_sub(side_vector(mesh, along[0]), side_vector(mesh, along[1])));
    const double lengths[2] = {side_length(mesh, along[0]), side_length(mesh, along[1])};
    const double share = side_size(mesh, along[0]) / (side_size(mesh, along[0]) + side_size(mesh, along[1]));
    return vec3_scale(lengths[0] - share * (lengths[0] + lengths[1]), tangent);
}

static void give_way_if_crowded(editable *mesh, uint32_t vertex)
{
    vertex_state *const state = &mesh->states[vertex];
    if (state->crowding != 0) {
        const double max_lift = MAX_LIFT * state->size;
        state->lift = fmin(fmax(state->lift + state->crowding * LIFT_STEP * state->size, -max_lift), max_lift);
        state->crowding = 0;
        hsb_release_creases(mesh, vertex);
    }
}

static void relax(editable *mesh, uint32_t vertex)
{
    const vertex_state *const state = &mesh->states[vertex];
    give_way_if_crowded(mesh, vertex);
    uint32_t along[2];
    const mobility freedom = hsb_vertex_mobility(mesh, vertex, along);
    local_edit edit;
    if (freedom == STAYS || !hsb_edit_for_move(mesh, vertex, &edit)) {
        return;
    }
    double area;
    const vec3 area_normal = hsb_vertex_area_normal(mesh, vertex, &area);
    const vec3 normal = vec3_unit(area_normal);
    const vec3 way = freedom == MOVES_FREELY ? way_to_centre(mesh, &edit) : way_along_crease(mesh, along);
    vec3 step = vec3_add_scaled(way, freedom == MOVES_FREELY ? -vec3_dot(way, normal) : 0, normal);

    /* Seen from well outside, the closest point of a ridge is on its crest. That keeps rims and tips from fraying. */
    const double sharpness = 1 - vec3_length(area_normal) / area;
    const bool is_convex = freedom == MOVES_FREELY && vec3_dot(way, normal) < 0;
    const double stand_off = is_convex ? state->size * fmin(STAND_OFF * sharpness, 1) : 0;
    const vec3 lowered = vec3_add_scaled(vec3_add(mesh->positions[vertex], step), -state->lift, normal);
    vec3 foot;
    if (hsb_project_on_scan(mesh->reference, vec3_add_scaled(lowered, stand_off, normal), normal,
                            state->size + stand_off, &foot)) {
        step = vec3_add(step, vec3_sub(foot, lowered));
    }
    if (vec3_length(step) > IDLE_MOVE * state->size) {
        move_by(mesh, &edit, step, FAIR_QUALITY);
    }
}

void hsb_relax_vertices(editable *mesh)
{
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        if (mesh->states[v].side != HSB_NONE) {
            relax(mesh, v);
        }
    }
}

void hsb_nudge_vertex(editable *mesh, uint32_t vertex, vec3 step)
{
    local_edit edit;
    const double rounding = 1e-10 * mesh->states[vertex].size; /* so that flat faces stay exact */
    if (vec3_length(step) > rounding && hsb_edit_for_move(mesh, vertex, &edit)) {
        move_by(mesh, &edit, step, NUDGED_QUALITY);
    }
}
