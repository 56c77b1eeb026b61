/* Finding the lips, and Dijkstra's search for a way over the skin. */
#include "field/lips.h"

#include "base/status.h"
#include "mesh/queries.h"

/* Of the distance between two feet. No way between them strays so far. */
static const double MAX_STRAY = 2;
/* Of a side's length. Of two ways that are equally straight, the one that crosses fewer lips wins. */
static const double LIP_TOLL = 1e-6;

typedef struct lip_step {
    uint32_t side;
    double detour; /* This is summed over the way so far. */
} lip_step;

static bool is_lip(const coarse_surface *coarse, uint32_t side)
{
    return !is_cut_face(coarse, side / 3) && is_cut_face(coarse, coarse->links.twins[side] / 3);
}

/* Several cuts may meet in one lip, so this goes on through their faces until it is back on the skin. */
uint32_t hsb_side_across(const coarse_surface *coarse, uint32_t side)
{
    const surface *const shape = &coarse->shape;
    const vec3 start = shape->vertices[side_start(shape, side)];
    uint32_t other = coarse->links.twins[side];
    for (size_t step = 0; step < shape->triangle_count && is_cut_face(coarse, other / 3); step++) {
        uint32_t facing = 3 * coarse->twins[other / 3];
        for (size_t k = 0; k < 2 && vec3_squared_distance(shape->vertices[side_start(shape, facing)], start) > 0; k++) {
            facing++;
        }
        other = coarse->links.twins[facing];
    }
    return is_cut_face(coarse, other / 3) ? side : other;
}

hssbem_status hsb_lips_create(const coarse_surface *coarse, arena *owner, lip_set *made)
{
    const surface *const shape = &coarse->shape;
    const size_t count = shape->triangle_count;
    *made = (lip_set){.coarse = coarse,
                      .across = HSB_ALLOCATE(owner, 3 * count, uint32_t),
                      .clearances = HSB_ALLOCATE(owner, count, double),
                      .reached_in = HSB_ALLOCATE(owner, count, uint32_t),
                      .reached_by = HSB_ALLOCATE(owner, count, uint32_t),
                      .frontier = HSB_ALLOCATE(owner, 3 * count, lip_step)};
    triangle *const edges = HSB_ALLOCATE(owner, 3 * count, triangle);
    HSB_TRY(hsb_arena_status(owner));
    surface lines = {shape->vertex_count, 0, shape->vertices, edges};
    for (uint32_t side = 0; side < 3 * count; side++) {
        made->across[side] = is_cut_face(coarse, side / 3) ? side : hsb_side_across(coarse, side);
        if (is_lip(coarse, side) && side < made->across[side]) {
            const uint32_t end = side_end(shape, side);
            edges[lines.triangle_count++] = (triangle){{side_start(shape, side), end, end}};
        }
    }
    box_tree tree;
    HSB_TRY(lines.triangle_count > 0 ? hsb_surface_tree_build(&lines, owner, &tree) : HSSBEM_OK);
    for (size_t t = 0; t < count; t++) {
        made->clearances[t] = lines.triangle_count == 0
                                  ? HUGE_VAL
                                  : hsb_closest_point(&lines, &tree, surface_centroid(shape, t), HUGE_VAL).distance -
                                        surface_longest_edge(shape, t);
    }
    return HSSBEM_OK;
}

uint32_t hsb_next_lip(const coarse_surface *coarse, uint32_t lip, bool is_forwards)
{
    uint32_t side = is_forwards ? side_next(lip) : side_previous(lip);
    for (size_t step = 0; step < coarse->shape.triangle_count && !is_lip(coarse, side); step++) {
        side = is_forwards ? side_next(coarse->links.twins[side]) : side_previous(coarse->links.twins[side]);
    }
    return side;
}

/* Returns the fraction of a side at which the shortest way between two points touches it. */
static double touch(const surface *shape, uint32_t side, const vec3 ends[2], vec3 *point)
{
    const vec3 start = shape->vertices[side_start(shape, side)];
    const vec3 edge = vec3_sub(shape->vertices[side_end(shape, side)], start);
    double alongs[2];
    double heights[2];
    for (size_t k = 0; k < 2; k++) {
        alongs[k] = vec3_dot(vec3_sub(ends[k], start), edge) / vec3_dot(edge, edge);
        heights[k] = vec3_distance(ends[k], vec3_add_scaled(start, alongs[k], edge));
    }
    const double share = heights[0] + heights[1] > 0 ? heights[0] / (heights[0] + heights[1]) : 0.5;
    const double along = clamp(alongs[0] + share * (alongs[1] - alongs[0]), 0, 1);
    *point = vec3_add_scaled(start, along, edge);
    return along;
}

static double detour_by(const coarse_surface *coarse, uint32_t side, const vec3 ends[2])
{
    vec3 point;
    touch(&coarse->shape, side, ends, &point);
    const double toll = is_lip(coarse, side) ? LIP_TOLL * surface_longest_edge(&coarse->shape, side / 3) : 0;
    return toll + vec3_distance(ends[0], point) + vec3_distance(point, ends[1]) - vec3_distance(ends[0], ends[1]);
}

/* Leaves the way in `reached_by`. There is none between two solids that were never one. */
static bool find_way(lip_set *lips, uint32_t from, uint32_t to, const vec3 ends[2])
{
    lip_step *const frontier = lips->frontier;
    size_t count = 0;
    double so_far = 0;
    lips->search++;
    for (uint32_t t = from; t != to;) {
        lips->reached_in[t] = lips->search;
        for (uint32_t side = 3 * t; side < 3 * t + 3; side++) {
            if (lips->reached_in[lips->across[side] / 3] != lips->search) {
                frontier[count++] = (lip_step){side, so_far + detour_by(lips->coarse, side, ends)};
            }
        }
        lip_step step = {0};
        while (lips->reached_in[t] == lips->search) {
            if (count == 0) {
                return false;
            }
            size_t best = 0;
            for (size_t i = 1; i < count; i++) {
                best = frontier[i].detour < frontier[best].detour ? i : best;
            }
            step = frontier[best];
            frontier[best] = frontier[--count];
            t = lips->across[step.side] / 3;
        }
        lips->reached_by[t] = step.side;
        so_far = step.detour;
    }
    return true;
}

size_t hsb_cross_lips(lip_set *lips, display_foot from, display_foot to, edge_crossing found[MAX_CROSSINGS])
{
    const vec3 ends[2] = {from.position, to.position};
    /* The search runs backwards, so that the way is read off in order. */
    if (from.triangle == to.triangle || lips->clearances[from.triangle] > MAX_STRAY * vec3_distance(ends[0], ends[1]) ||
        !find_way(lips, to.triangle, from.triangle, ends)) {
        return 0;
    }
    size_t count = 0;
    for (uint32_t t = from.triangle; t != to.triangle && count < MAX_CROSSINGS; t = lips->reached_by[t] / 3) {
        const uint32_t far = lips->reached_by[t];
        if (is_lip(lips->coarse, far)) {
            vec3 point;
            const double along = touch(&lips->coarse->shape, far, ends, &point);
            const double before = vec3_distance(ends[0], point);
            const double whole = before + vec3_distance(point, ends[1]);
            const double fraction =
                greater(whole > 0 ? before / whole : 0.5, count > 0 ? found[count - 1].fraction : 0);
            found[count++] =
                (edge_crossing){fraction, {{t, point}, {far / 3, point}}, {lips->across[far], far}, {1 - along, along}};
        }
    }
    return count;
}
