/* Adding the triangles of a section to the complex, and splitting the faces that they meet. */
#include "mesh/cut/section.h"

#include "base/status.h"

/* Stresses peak around a tip, where a front ends on the surface. The edges that leave it are split at this distance. */
static const double TIP_RING_DISTANCE = 0.4;

static bool segment_is_used(const section *work, const trace_segment *segment)
{
    const triangulation *const planar = &work->planar;
    const uint32_t side = hsb_triangulation_side(planar, work->nodes.items[segment->nodes[0]].point,
                                                 work->nodes.items[segment->nodes[1]].point);
    return side != HSB_NONE && (side_is_cut(work, side) || side_is_cut(work, planar->sides.items[side].twin));
}

/* A cut that would touch a face at just one point keeps clear of it: a front draws back, and the rest gives way. */
static void detach(const section *work, section_node *node)
{
    const uint32_t first = work->planar.points.items[node->point].side;
    const double gap = work->manner.snap * node->size;
    vec3 inwards = {0, 0, 0};
    double nearest = HUGE_VAL;
    bool is_inner = true;
    uint32_t side = first;
    do {
        if (side_is_cut(work, side)) {
            const vec3 b = node_at_start(work, side_next(side))->at;
            const vec3 c = node_at_start(work, side_previous(side))->at;
            inwards = vec3_add(inwards, vec3_sub(flat_left(node->at, b), flat_left(node->at, c)));
            nearest = lesser(nearest, flat_segment_distance(b, c, node->at));
        } else {
            is_inner = false;
        }
        side = planar_turn_left(&work->planar, side);
    } while (side != first);
    if (is_inner) {
        node->at.z -= node->side > 0 ? gap : -gap;
    } else {
        node->at = vec3_add_scaled(node->at, lesser(gap, nearest / 2), vec3_unit(inwards));
    }
    node->kind = NODE_INNER;
}

static hssbem_status make_site(section *work, section_node *node, split_plan *plan)
{
    cut_complex *const whole = work->whole;
    node->site = node->kind == NODE_SITE ? node->ends[0] : (uint32_t)whole->sites.count;
    switch (node->kind) {
    case NODE_SITE:
        return HSSBEM_OK;
    case NODE_ON_EDGE: {
        const vec3 at =
            point_between(whole->sites.items[node->ends[0]], whole->sites.items[node->ends[1]], node->along);
        return hsb_plan_split(whole, at, HSB_NONE, node->ends, work->owner, plan);
    }
    case NODE_IN_FACE:
        return hsb_plan_split(whole, chart_to_space(work->part, node->at), node->face, node->ends, work->owner, plan);
    default:
        return LIST_ADD(&whole->memory, whole->sites, chart_to_space(work->part, node->at));
    }
}

/* How a site of the outer surface lies to the new cut. */
typedef struct ring_site {
    double radius; /* This is that of its ring, if it is a tip or lies within the ring of one, and else 0. */
    bool is_on_cut;
} ring_site;

static void spread_rings(const cut_complex *whole, ring_site *rings)
{
    for (size_t f = 0; f < whole->faces.count; f++) {
        const cut_face face = whole->faces.items[f];
        for (size_t k = 0; k < 3 && !face.is_cut; k++) {
            const uint32_t from = face.sites.corners[k];
            const uint32_t to = face.sites.corners[(k + 1) % 3];
            if (rings[from].is_on_cut && !rings[to].is_on_cut &&
                vec3_distance(whole->sites.items[from], whole->sites.items[to]) < rings[from].radius) {
                rings[to].radius = rings[from].radius;
            }
        }
    }
}

/* Splits the edges of the outer surface that leave a tip or a site beside it, if they are long enough. */
static hssbem_status ring_tips(section *work, const bool *is_used)
{
    cut_complex *const whole = work->whole;
    ring_site *const rings = HSB_ALLOCATE(work->owner, whole->sites.count, ring_site);
    HSB_TRY(hsb_arena_status(work->owner));
    for (size_t n = 0; n < work->nodes.count; n++) {
        const section_node *const node = &work->nodes.items[n];
        if (is_used[n]) {
            rings[node->site] = (ring_site){node->is_tip ? TIP_RING_DISTANCE * node->size : 0, true};
        }
    }
    spread_rings(whole, rings);
    split_plan plan = {0};
    for (size_t f = 0; f < whole->faces.count; f++) {
        const cut_face face = whole->faces.items[f];
        for (size_t k = 0; k < 3 && !face.is_cut; k++) {
            const uint32_t ends[2] = {face.sites.corners[k], face.sites.corners[(k + 1) % 3]};
            if (rings[ends[0]].radius == 0 || rings[ends[1]].radius > 0 || rings[ends[1]].is_on_cut) {
                continue;
            }
            const vec3 inner = whole->sites.items[ends[0]];
            const vec3 outer = whole->sites.items[ends[1]];
            const double along = rings[ends[0]].radius / vec3_distance(inner, outer);
            if (along < 0.5) {
                HSB_TRY(hsb_plan_split(whole, point_between(inner, outer, along), HSB_NONE, ends, work->owner, &plan));
            }
        }
    }
    return hsb_split_faces(whole, &plan, work->owner);
}

static hssbem_status split_along_trace(section *work)
{
    section_node *const nodes = work->nodes.items;
    bool *const is_attached = HSB_ALLOCATE(work->owner, work->nodes.count, bool);
    bool *const is_used = HSB_ALLOCATE(work->owner, work->nodes.count, bool);
    HSB_TRY(hsb_arena_status(work->owner));
    for (size_t i = 0; i < work->trace.count; i++) {
        const trace_segment *const segment = &work->trace.items[i];
        for (size_t k = 0; k < 2 && segment_is_used(work, segment); k++) {
            is_used[segment->nodes[k]] = is_attached[segment->nodes[k]] = true;
        }
    }
    for (uint32_t side = 0; side < work->planar.sides.count; side++) {
        if (side_is_cut(work, side)) {
            is_used[planar_start(&work->planar, side)->label] = true;
        }
    }
    split_plan plan = {0};
    for (size_t n = 0; n < work->nodes.count; n++) {
        /* Charts may touch each other at a point, since others will join them up. */
        const bool is_own = nodes[n].kind == NODE_SITE && nodes[n].ends[0] >= work->sizes->vertex_count;
        if (is_used[n] && !is_attached[n] && !is_own && nodes[n].kind <= NODE_IN_FACE) {
            detach(work, &nodes[n]);
        }
        if (is_used[n]) {
            HSB_TRY(make_site(work, &nodes[n], &plan));
        }
    }
    for (size_t i = 0; i < work->trace.count; i++) {
        const trace_segment *const segment = &work->trace.items[i];
        if (segment->face != HSB_NONE && segment_is_used(work, segment)) {
            const split_line line = {segment->face, {nodes[segment->nodes[0]].site, nodes[segment->nodes[1]].site}};
            HSB_TRY(LIST_ADD(work->owner, plan.lines, line));
        }
    }
    HSB_TRY(hsb_split_faces(work->whole, &plan, work->owner));
    return ring_tips(work, is_used);
}

hssbem_status hsb_cut_by_chart(section *work, size_t *first_new)
{
    cut_complex *const whole = work->whole;
    HSB_TRY(hsb_find_trace(work));
    HSB_TRY(hsb_snap_outline(work));
    HSB_TRY(hsb_choose_regions(work));
    HSB_TRY(hsb_fill_regions(work));
    HSB_TRY(split_along_trace(work));
    *first_new = whole->faces.count;
    for (uint32_t side = 0; side < work->planar.sides.count; side += 3) {
        if (side_is_cut(work, side)) {
            const triangle sites = {{node_at_start(work, side)->site, node_at_start(work, side + 1)->site,
                                     node_at_start(work, side + 2)->site}};
            HSB_TRY(LIST_ADD(&whole->memory, whole->faces, (cut_face){sites, HSB_NONE, true, true}));
        }
    }
    return HSSBEM_OK;
}
