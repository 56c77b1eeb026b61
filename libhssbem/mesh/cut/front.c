/* Snapping the chart's outline to the trace, so that the two cross only at nodes, and run either together or apart. */
#include "base/status.h"
#include "mesh/cut/section.h"

/* An edge of the outline goes through any node within the first share of the snapping distance, and through one within
 * the second to avoid a crossing. */
static const double BRUSH = 0.4;
static const double DETOUR = 2;
/* A front gets one more edge once its edges would be this much longer than the spacing. */
static const double STRETCH = 0.25;

/* A node that a side of the outline passes through, at a fraction of its length. */
typedef struct stop {
    uint32_t node;
    double along;
} stop;

typedef struct snapper {
    section *work;
    size_t trace_node_count;
    LIST(stop) stops;
} snapper;

/* Tells whether the outline snaps from one point to another on the trace. A gap to an older front closes from farther
 * than others, since that front was itself snapped. At a crease, so does an overlap. */
static bool snaps(const section *work, vec3 from, vec3 to, vec3 outwards, bool is_front, outline_kind kind, double size)
{
    const bool is_outside = vec3_dot(vec3_sub(to, from), outwards) > 0;
    const bool joins = is_front && (kind == OUTLINE_CREASE || (kind == OUTLINE_BORDER && is_outside));
    const double reach = size * (joins ? greater(work->manner.join, work->manner.snap) : work->manner.snap);
    const double distance = flat_distance(from, to);
    return distance <= reach &&
           hypot(distance, section_height(work, from).height - section_height(work, to).height) <= reach;
}

/* Gives the node of the trace that a corner snaps to, or HSB_NONE. */
static hssbem_status snap_corner(section *work, vec3 corner, vec3 outwards, outline_kind kind, uint32_t *node)
{
    size_t nearest = SIZE_MAX;
    double least = HUGE_VAL;
    vec3 foot = corner;
    for (size_t i = 0; i < work->trace.count; i++) {
        const trace_segment *const segment = &work->trace.items[i];
        const section_node *const a = &work->nodes.items[segment->nodes[0]];
        const vec3 b = work->nodes.items[segment->nodes[1]].at;
        const vec3 at = flat_foot(a->at, b, corner);
        const double distance = flat_distance(at, corner);
        if (distance < least && snaps(work, corner, at, outwards, segment->is_front, kind, a->size)) {
            nearest = i;
            least = distance;
            foot = at;
        }
    }
    *node = HSB_NONE;
    if (nearest == SIZE_MAX) {
        for (uint32_t n = 0; n < work->nodes.count; n++) {
            const section_node *const lone = &work->nodes.items[n];
            if (flat_distance(lone->at, corner) < least &&
                snaps(work, corner, lone->at, outwards, false, kind, lone->size)) {
                least = flat_distance(lone->at, corner);
                *node = n;
            }
        }
        return HSSBEM_OK;
    }
    const uint32_t *const ends = work->trace.items[nearest].nodes;
    const section_node *const nodes = work->nodes.items;
    *node = ends[flat_distance(foot, nodes[ends[1]].at) < flat_distance(foot, nodes[ends[0]].at)];
    if (flat_distance(foot, nodes[*node].at) <= work->manner.snap * nodes[*node].size) {
        return HSSBEM_OK;
    }
    *node = (uint32_t)work->nodes.count;
    return hsb_split_trace(work, nearest, foot);
}

static bool attracts(const section *work, const section_node *node, vec3 a, vec3 b, outline_kind kind)
{
    return snaps(work, flat_foot(a, b, node->at), node->at, flat_left(b, a), node->is_on_front, kind, node->size);
}

/* Gives the trace a node wherever a side crosses it far from those that it has. */
static hssbem_status split_crossed(section *work, vec3 a, vec3 b, const uint32_t corners[2], outline_kind kind)
{
    for (size_t i = 0, count = work->trace.count; i < count; i++) {
        const uint32_t *const ends = work->trace.items[i].nodes;
        const section_node *const c = &work->nodes.items[ends[0]];
        const section_node *const d = &work->nodes.items[ends[1]];
        vec3 at;
        if (flat_crossing(a, b, c->at, d->at, &at) && !attracts(work, c, a, b, kind) &&
            !attracts(work, d, a, b, kind) && ends[0] != corners[0] && ends[0] != corners[1] && ends[1] != corners[0] &&
            ends[1] != corners[1]) {
            HSB_TRY(hsb_split_trace(work, i, at));
        }
    }
    return HSSBEM_OK;
}

static hssbem_status add_edge(section *work, uint32_t from, uint32_t to, outline_kind kind)
{
    return LIST_ADD(work->owner, work->outline, (outline_edge){{from, to}, kind});
}

static hssbem_status lead_through(section *work, size_t edge, uint32_t node)
{
    const outline_edge whole = work->outline.items[edge];
    work->outline.items[edge].nodes[1] = node;
    return add_edge(work, node, whole.nodes[1], whole.kind);
}

/* Returns the nearest node beside an edge of the outline within a share of the snapping distance, or HSB_NONE. It
 * looks at the nodes of a list, or at all if there is none. */
static uint32_t find_beside(const section *work, size_t edge, double share, size_t count, const uint32_t *list)
{
    const section_node *const nodes = work->nodes.items;
    const vec3 a = flat(nodes[work->outline.items[edge].nodes[0]].at);
    const vec3 b = flat(nodes[work->outline.items[edge].nodes[1]].at);
    double least = share * work->manner.snap * nodes[work->outline.items[edge].nodes[0]].size;
    uint32_t nearest = HSB_NONE;
    for (uint32_t i = 0; i < count; i++) {
        const vec3 at = flat(nodes[list != NULL ? list[i] : i].at);
        if (vec3_dot(vec3_sub(a, at), vec3_sub(b, at)) < 0 && segment_distance(a, b, at) < least) {
            least = segment_distance(a, b, at);
            nearest = list != NULL ? list[i] : i;
        }
    }
    return nearest;
}

static bool find_crossing(const section *work, size_t edge, const uint32_t ends[2], vec3 *at)
{
    const section_node *const nodes = work->nodes.items;
    return flat_crossing(nodes[work->outline.items[edge].nodes[0]].at, nodes[work->outline.items[edge].nodes[1]].at,
                         nodes[ends[0]].at, nodes[ends[1]].at, at);
}

/* Leads an edge through a node that it brushes, or through an end of what it crosses, or through a new node there. */
static hssbem_status untangle_edge(section *work, size_t edge)
{
    const uint32_t made = (uint32_t)work->nodes.count;
    uint32_t node = find_beside(work, edge, BRUSH, work->nodes.count, NULL);
    vec3 at;
    for (size_t i = 0; i < work->trace.count && node == HSB_NONE; i++) {
        if (find_crossing(work, edge, work->trace.items[i].nodes, &at)) {
            node = find_beside(work, edge, DETOUR, 2, work->trace.items[i].nodes);
            if (node == HSB_NONE) {
                node = made;
                HSB_TRY(hsb_split_trace(work, i, at));
            }
        }
    }
    for (size_t i = 0; i < work->outline.count && node == HSB_NONE; i++) {
        if (find_crossing(work, edge, work->outline.items[i].nodes, &at)) {
            node = find_beside(work, edge, DETOUR, 2, work->outline.items[i].nodes);
            if (node == HSB_NONE && find_beside(work, i, DETOUR, 2, work->outline.items[edge].nodes) == HSB_NONE) {
                node = made;
                HSB_TRY(LIST_ADD(work->owner, work->nodes, hsb_node_on_chart(work, at, NODE_OUTLINE)));
            }
        }
    }
    return node != HSB_NONE ? lead_through(work, edge, node) : HSSBEM_OK;
}

/* Snapping and simplifying can make the outline cross the trace or itself. Each step leaves shorter edges. */
static hssbem_status untangle(section *work)
{
    const size_t limit = 4 * (work->outline.count + work->nodes.count);
    for (size_t known = 0; known != work->outline.count;) {
        known = work->outline.count;
        for (size_t edge = 0; edge < work->outline.count; edge++) {
            HSB_TRY(work->outline.count > limit ? HSSBEM_ERROR_BAD_MESH : untangle_edge(work, edge));
        }
    }
    return HSSBEM_OK;
}

static bool is_near_trace(const section *work, const section_node *node, vec3 outwards, outline_kind kind)
{
    for (size_t i = 0; i < work->trace.count; i++) {
        const vec3 a = work->nodes.items[work->trace.items[i].nodes[0]].at;
        const vec3 b = work->nodes.items[work->trace.items[i].nodes[1]].at;
        if (snaps(work, node->at, flat_foot(a, b, node->at), outwards, work->trace.items[i].is_front, kind,
                  node->size)) {
            return true;
        }
    }
    return false;
}

/* Leads the outline from one stop to the next, through evenly spaced nodes that lie on its side as that was given. */
static hssbem_status add_span(section *work, vec3 a, vec3 b, stop from, stop to, outline_kind kind)
{
    enum { SAMPLES = 4 };
    const double limit = work->part->window.high.x;
    const bool is_clipped = (a.x == b.x && fabs(a.x) == limit) || (a.y == b.y && fabs(a.y) == limit);
    const vec3 start = point_between(a, b, from.along);
    const vec3 end = point_between(a, b, to.along);
    double edges = 0;
    for (size_t i = 0; i < SAMPLES && !is_clipped; i++) {
        const section_node sample =
            hsb_node_on_chart(work, point_between(start, end, ((double)i + 0.5) / SAMPLES), NODE_OUTLINE);
        const vec3 before = point_between(start, end, (double)i / SAMPLES);
        edges += 2 * vec3_distance(sample.at, (vec3){before.x, before.y, section_height(work, before).height}) /
                 hsb_spacing_at(work, sample.at, sample.size);
    }
    const size_t count = (size_t)clamp(ceil(edges - STRETCH), 1, MESH_MAX_VERTICES);
    uint32_t last = from.node;
    for (size_t i = 1; i < count; i++) {
        const section_node made =
            hsb_node_on_chart(work, point_between(start, end, (double)i / (double)count), NODE_OUTLINE);
        if (!is_near_trace(work, &made, flat_left(b, a), kind)) {
            const uint32_t node = (uint32_t)work->nodes.count;
            HSB_TRY(LIST_ADD(work->owner, work->nodes, made));
            HSB_TRY(add_edge(work, last, node, kind));
            last = node;
        }
    }
    return add_edge(work, last, to.node, kind);
}

static hssbem_status add_side(snapper *state, vec3 a, vec3 b, const uint32_t corners[2], outline_kind kind)
{
    section *const work = state->work;
    const stop first = {corners[0], clamp(fraction_along(a, b, flat(work->nodes.items[corners[0]].at)), 0, 1)};
    const stop last = {corners[1], clamp(fraction_along(a, b, flat(work->nodes.items[corners[1]].at)), 0, 1)};
    state->stops.count = 0;
    HSB_TRY(LIST_ADD(work->owner, state->stops, first));
    for (uint32_t n = 0; n < state->trace_node_count; n++) {
        const stop passed = {n, fraction_along(a, b, flat(work->nodes.items[n].at))};
        if (n != first.node && n != last.node && passed.along > first.along && passed.along < last.along &&
            attracts(work, &work->nodes.items[n], a, b, kind)) {
            HSB_TRY(LIST_ADD(work->owner, state->stops, passed));
            for (size_t i = state->stops.count - 1; state->stops.items[i - 1].along > passed.along; i--) {
                state->stops.items[i] = state->stops.items[i - 1];
                state->stops.items[i - 1] = passed;
            }
        }
    }
    HSB_TRY(LIST_ADD(work->owner, state->stops, last));
    for (size_t i = 1; i < state->stops.count; i++) {
        HSB_TRY(add_span(work, a, b, state->stops.items[i - 1], state->stops.items[i], kind));
    }
    return HSSBEM_OK;
}

hssbem_status hsb_snap_outline(section *work)
{
    const outline_corner *const corners = work->part->outline.items;
    const size_t count = work->part->outline.count;
    uint32_t *const nodes = HSB_ALLOCATE(work->owner, count, uint32_t);
    HSB_TRY(hsb_arena_status(work->owner));
    for (size_t i = 0; i < count; i++) {
        const outline_corner *const corner = &corners[corners[i].next];
        const vec3 outwards =
            vec3_add(flat_left(corner->at, corners[i].at), flat_left(corners[corner->next].at, corner->at));
        const outline_kind kind = corner->kind == OUTLINE_CREASE ? corner->kind : corners[i].kind;
        HSB_TRY(snap_corner(work, corner->at, outwards, kind, &nodes[corners[i].next]));
    }
    for (size_t i = 0; i < count; i++) {
        const uint32_t next = corners[i].next;
        HSB_TRY(split_crossed(work, corners[i].at, corners[next].at, (const uint32_t[]){nodes[i], nodes[next]},
                              corners[i].kind));
    }
    snapper state = {work, work->nodes.count, {0}};
    for (size_t i = 0; i < count; i++) {
        if (nodes[i] == HSB_NONE) {
            nodes[i] = (uint32_t)work->nodes.count;
            HSB_TRY(LIST_ADD(work->owner, work->nodes, hsb_node_on_chart(work, corners[i].at, NODE_OUTLINE)));
        }
    }
    for (size_t i = 0; i < count; i++) {
        const uint32_t next = corners[i].next;
        HSB_TRY(add_side(&state, corners[i].at, corners[next].at, (const uint32_t[]){nodes[i], nodes[next]},
                         corners[i].kind));
    }
    return untangle(work);
}
