/* Getting rid of the last small angles. Each edit must raise the smallest angle among the triangles it replaces. */
#include "base/status.h"
#include "mesh/prepare/local_edit.h"
#include "mesh/prepare/remesh.h"

/* An edit must raise the quality by this factor, so that the polishing ends. */
static const double MIN_GAIN = 1.02;
enum { MAX_SWEEPS = 12, SEARCH_STEPS = 12 };

/* The directions in which an apex may move. */
typedef struct leeway {
    size_t count;
    vec3 axes[3];
} leeway;

static leeway leeway_of(const editable *mesh, const local_edit *edit, bool at_any_cost)
{
    uint32_t along[2];
    const mobility freedom = at_any_cost ? MOVES_FREELY : hsb_vertex_mobility(mesh, edit->ends[0], along);
    if (freedom == STAYS) {
        return (leeway){0};
    }
    if (freedom == MOVES_ALONG_CREASE) {
        return (leeway){1, {vec3_unit(vec3_sub(side_vector(mesh, along[0]), side_vector(mesh, along[1])))}};
    }
    const vec3 normal = vec3_unit(hsb_vertex_area_normal(mesh, edit->ends[0], NULL));
    const vec3 spoke = vec3_sub(mesh->positions[edit->rim[0]], mesh->positions[edit->rim[1]]);
    const vec3 tangent = vec3_unit(vec3_cross(normal, spoke));
    return (leeway){at_any_cost ? 3 : 2, {tangent, vec3_cross(normal, tangent), normal}};
}

/* Climbs from a position by compass search, no further than to the goal, and makes the edit at the best step that
 * can be made. */
static bool try_near(editable *mesh, local_edit *edit, vec3 start, leeway freedom, double goal)
{
    vec3 path[SEARCH_STEPS + 1] = {start};
    size_t length = 1;
    double best = hsb_edit_place(mesh, edit, start);
    double stride = 0;
    for (size_t i = 0; i < edit->count; i++) {
        stride += 0.15 * vec3_distance(start, mesh->positions[edit->rim[i]]) / (double)edit->count;
    }
    for (size_t step = 0; step < SEARCH_STEPS && best < MIN_GAIN * goal; step++) {
        const double before = best;
        for (size_t k = 0; k < 2 * freedom.count; k++) {
            const vec3 trial = vec3_add_scaled(path[length - 1], k % 2 == 0 ? stride : -stride, freedom.axes[k / 2]);
            const double quality = hsb_edit_place(mesh, edit, trial);
            if (quality > best) {
                best = quality;
                path[length] = trial;
            }
        }
        length += best > before;
        stride *= best > before ? 1 : 0.5;
    }
    while (length > 0 && hsb_edit_place(mesh, edit, path[--length]) > MIN_GAIN * edit->old_quality) {
        if (hsb_edit_try(mesh, edit)) {
            return true;
        }
    }
    return false;
}

static bool try_edit(editable *mesh, edit_kind kind, uint32_t side, double goal, bool at_any_cost)
{
    const leeway fixed = {0};
    const vec3 tail = mesh->positions[tail_of(mesh, side)];
    const vec3 middle = vec3_add_scaled(tail, 0.5, side_vector(mesh, side));
    uint32_t along[2];
    local_edit edit;
    switch (kind) {
    case EDIT_FLIP:
        return (at_any_cost || hsb_flip_keeps_shape(mesh, side)) && hsb_edit_for_flip(mesh, side, &edit) &&
               try_near(mesh, &edit, mesh->positions[edit.apex], fixed, goal);
    case EDIT_MOVE:
        return hsb_edit_for_move(mesh, tail_of(mesh, side), &edit) &&
               try_near(mesh, &edit, tail, leeway_of(mesh, &edit, at_any_cost), goal);
    case EDIT_COLLAPSE:
        if (!at_any_cost && (hsb_vertex_mobility(mesh, head_of(mesh, side), along) != MOVES_FREELY ||
                             side_length(mesh, side) > SHORTEST_EDGE * side_size(mesh, side))) {
            return false;
        }
        return hsb_edit_for_collapse(mesh, side, &edit) &&
               try_near(mesh, &edit, at_any_cost ? middle : tail, leeway_of(mesh, &edit, at_any_cost), goal);
    default:
        hsb_edit_for_split(mesh, side, &edit);
        return try_near(mesh, &edit, middle, at_any_cost ? leeway_of(mesh, &edit, true) : fixed, goal);
    }
}

/* Tries the edits that change least first. */
static bool improve(editable *mesh, uint32_t t, double goal, bool at_any_cost)
{
    static const edit_kind ORDER[] = {EDIT_FLIP, EDIT_MOVE, EDIT_COLLAPSE, EDIT_SPLIT};
    for (size_t i = 0; i < sizeof ORDER / sizeof *ORDER; i++) {
        for (uint32_t side = 3 * t; side < 3 * t + 3; side++) {
            if (try_edit(mesh, ORDER[i], side, goal, at_any_cost)) {
                return true;
            }
        }
    }
    return false;
}

hssbem_status hsb_polish(editable *mesh, double degrees, bool at_any_cost)
{
    const double goal = sin(degrees * HSB_PI / 180);
    bool changed = true;
    for (size_t sweep = 0; sweep < MAX_SWEEPS && changed; sweep++) {
        changed = false;
        const size_t count = mesh->triangle_count;
        for (uint32_t t = 0; t < count; t++) {
            if (is_live(mesh, t) && mesh->facets[t].quality < goal) {
                HSB_TRY(hsb_editable_reserve(mesh, 2));
                changed = improve(mesh, t, goal, at_any_cost) || changed;
            }
        }
    }
    return hsb_editable_compact(mesh);
}
