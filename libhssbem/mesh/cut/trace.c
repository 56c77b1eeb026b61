/* The trace is the zero set of the sites' levels above the chart, where small levels count as zero. */
#include "base/key_table.h"
#include "base/status.h"
#include "mesh/cut/section.h"
#include "mesh/queries.h"

/* The trace is found up to this far outside the outline. */
static const double TRACE_MARGIN = 0.5;
/* An older cut runs along the chart if the sine of the angle between them is below this. */
static const double JOIN_SINE = 0.6;
/* A face is seen on edge if its normal rises by less than this. */
static const double EDGE_ON = 0.1;
/* Two parts of the trace overlap if their distance in the chart's plane is less than this share of that in space. */
static const double OVERLAP_RATIO = 0.4;
/* A site that lies this close to the chart stays snapped whatever else it meets. */
static const double ON_CHART = 1e-6;
/* Each round halves the faces that a curved chart dips through. */
enum { REFINING_ROUNDS = 3, ROOT_STEPS = 4 };

static double level_at(const section *work, vec3 point)
{
    const chart_height under = section_height(work, point);
    return (point.z - under.height) * under.normal.z;
}

static void measure_site(section *work, uint32_t s)
{
    const sizing *const sizes = work->sizes;
    if (!work->levels[s].is_known) {
        const chart_height under = section_height(work, work->sites[s]);
        const double rise = work->sites[s].z - under.height;
        const bool has_size = s < sizes->vertex_count && sizes->sizes[s] > 0;
        const double size = has_size ? sizes->sizes[s] : hsb_size_at(sizes, work->whole->sites.items[s]);
        work->levels[s] = (site_level){.level = rise * under.normal.z,
                                       .rise = rise,
                                       .size = size,
                                       .normal = under.normal,
                                       .beyond = under.beyond,
                                       .is_known = true};
    }
}

static bool is_stranger(void *is_member, uint32_t t)
{
    return !(*(const bool **)is_member)[t];
}

static bool comes_near(const section *work, const vec3 corners[3])
{
    const chart *const part = work->part;
    const box bounds = box_of_points(3, corners);
    const double size = greater(part->source->size, vec3_largest(box_size(bounds)));
    box reach = box_widen(bounds, TRACE_MARGIN * size);
    if (!box_overlap(reach, part->bounds)) {
        return false;
    }
    reach.low.z = reach.high.z = 0;
    const bool *is_member = part->is_member;
    return !hsb_box_tree_visit_overlaps(&part->tree, reach, is_stranger, &is_member);
}

/* Tells whether a face is nearly parallel to the chart, and is not seen on edge or from behind. */
static bool runs_along(const section *work, const cut_face *face)
{
    vec3 corners[3];
    face_corners(work->sites, face, corners);
    vec3 mean = {0, 0, 0};
    for (size_t k = 0; k < 3; k++) {
        mean = vec3_add(mean, work->levels[face->sites.corners[k]].normal);
    }
    const vec3 normal = vec3_unit(vec3_area_normal(corners[0], corners[1], corners[2]));
    const double cosine = vec3_dot(normal, vec3_unit(mean));
    return 1 - cosine * cosine < JOIN_SINE * JOIN_SINE && normal.z * cosine > EDGE_ON;
}

static bool can_join(const section *work, uint32_t s)
{
    const site_level *const site = &work->levels[s];
    return fabs(site->level) <= work->manner.join * site->size + JOIN_SINE * site->beyond;
}

/* The chart snaps from farther to the faces and the fronts of older cuts that run along it. */
static hssbem_status snap_sites(section *work)
{
    const size_t side_count = 3 * work->near_faces.count;
    key_table edges = key_table_allocate(side_count, work->owner);
    bool *const is_front = HSB_ALLOCATE(work->owner, side_count, bool);
    HSB_TRY(hsb_arena_status(work->owner));
    for (size_t i = 0; i < work->near_faces.count; i++) {
        const cut_face *const face = &work->whole->faces.items[work->near_faces.items[i]];
        const bool is_along = face->is_cut && runs_along(work, face);
        for (size_t k = 0; k < 3; k++) {
            const uint32_t a = face->sites.corners[k];
            const uint32_t b = face->sites.corners[(k + 1) % 3];
            work->levels[a].is_joined |= is_along && can_join(work, a);
            if (!can_join(work, a) || !can_join(work, b)) {
                continue;
            }
            const uint32_t known = key_table_find(&edges, edge_key(a, b));
            is_front[known != HSB_NONE ? known : edges.count] = known == HSB_NONE && face->is_cut;
            if (known == HSB_NONE) {
                key_table_add(&edges, edge_key(a, b));
            }
        }
    }
    for (size_t e = 0; e < edges.count; e++) {
        site_level *const a = &work->levels[edges.keys[e] >> 32];
        site_level *const b = &work->levels[(uint32_t)edges.keys[e]];
        const double length = vec3_distance(work->sites[edges.keys[e] >> 32], work->sites[(uint32_t)edges.keys[e]]);
        if (is_front[e] && fabs(a->level - b->level) < JOIN_SINE * length &&
            greater(fabs(a->level), fabs(b->level)) <= work->manner.join * a->size) {
            a->is_joined = b->is_joined = true;
        }
    }
    for (size_t s = 0; s < work->whole->sites.count; s++) {
        site_level *const site = &work->levels[s];
        site->is_snapped = site->is_known && (site->is_joined || fabs(site->level) <= work->manner.snap * site->size);
    }
    return HSSBEM_OK;
}

static hssbem_status measure_levels(section *work)
{
    const cut_complex *const whole = work->whole;
    work->sites = HSB_ALLOCATE(work->owner, whole->sites.count, vec3);
    work->levels = HSB_ALLOCATE(work->owner, whole->sites.count, site_level);
    HSB_TRY(hsb_arena_status(work->owner));
    for (size_t s = 0; s < whole->sites.count; s++) {
        work->sites[s] = chart_from_space(work->part, whole->sites.items[s]);
    }
    work->near_faces.count = 0;
    for (uint32_t f = 0; f < whole->faces.count; f++) {
        const cut_face *const face = &whole->faces.items[f];
        vec3 corners[3];
        face_corners(work->sites, face, corners);
        if (!comes_near(work, corners)) {
            continue;
        }
        HSB_TRY(LIST_ADD(work->owner, work->near_faces, f));
        for (size_t k = 0; k < 3; k++) {
            measure_site(work, face->sites.corners[k]);
        }
    }
    return snap_sites(work);
}

/* Tells whether a curved chart reaches or leaves the middle of an edge or a face, unseen by the sites around it. */
static bool hides_chart(const section *work, size_t count, const uint32_t *sites, vec3 *middle)
{
    int lowest = 1;
    int highest = -1;
    bool has_zero = false;
    double mean = 0;
    double size = 0;
    vec3 at = *middle = (vec3){0, 0, 0};
    for (size_t k = 0; k < count; k++) {
        const site_level *const site = &work->levels[sites[k]];
        lowest = level_sign(site) < lowest ? level_sign(site) : lowest;
        highest = level_sign(site) > highest ? level_sign(site) : highest;
        has_zero = has_zero || site->is_snapped;
        mean += site->level / (double)count;
        size += site->size / (double)count;
        at = vec3_add_scaled(at, 1 / (double)count, work->sites[sites[k]]);
        *middle = vec3_add_scaled(*middle, 1 / (double)count, work->whole->sites.items[sites[k]]);
    }
    if (lowest * highest < 0 || fabs(mean) > 2 * size) {
        return false;
    }
    const chart_height under = section_height(work, at);
    const double level = (at.z - under.height) * under.normal.z;
    const double snap = work->manner.snap * size;
    if (under.beyond > snap || fabs(level - mean) < CURVE_TOLERANCE * size) {
        return false;
    }
    if (lowest == 0 && highest == 0) {
        return fabs(level) > work->manner.join * size;
    }
    return (lowest + highest > 0 ? level : -level) < (has_zero ? -snap : CURVE_TOLERANCE * size);
}

static hssbem_status plan_refining(section *work, split_plan *plan)
{
    key_table seen = key_table_allocate(3 * work->near_faces.count, work->owner);
    HSB_TRY(hsb_arena_status(work->owner));
    for (size_t i = 0; i < work->near_faces.count; i++) {
        const uint32_t f = work->near_faces.items[i];
        const uint32_t *const sites = work->whole->faces.items[f].sites.corners;
        bool is_split = false;
        vec3 middle;
        for (size_t k = 0; k < 3; k++) {
            const uint32_t ends[2] = {sites[k], sites[(k + 1) % 3]};
            if (key_table_find(&seen, edge_key(ends[0], ends[1])) != HSB_NONE) {
                is_split = true;
            } else if (hides_chart(work, 2, ends, &middle)) {
                is_split = true;
                key_table_add(&seen, edge_key(ends[0], ends[1]));
                HSB_TRY(hsb_plan_split(work->whole, middle, HSB_NONE, ends, work->owner, plan));
            }
        }
        if (!is_split && hides_chart(work, 3, sites, &middle)) {
            HSB_TRY(hsb_plan_split(work->whole, middle, f, sites, work->owner, plan));
        }
    }
    return HSSBEM_OK;
}

/* Finds where an edge crosses the chart, by false position, but keeps away from its ends. */
static section_node node_on_edge(const section *work, uint32_t a, uint32_t b)
{
    const vec3 from = work->sites[a];
    const vec3 to = work->sites[b];
    const double size = (work->levels[a].size + work->levels[b].size) / 2;
    double bracket[2] = {0, 1};
    const double warps[2] = {work->levels[a].warp, work->levels[b].warp};
    double rises[2] = {work->levels[a].rise - warps[0], work->levels[b].rise - warps[1]};
    double along = 0;
    for (unsigned step = 0; step < ROOT_STEPS; step++) {
        along = bracket[0] + (bracket[1] - bracket[0]) * rises[0] / (rises[0] - rises[1]);
        const vec3 at = point_between(from, to, along);
        const double rise = at.z - section_height(work, at).height - (1 - along) * warps[0] - along * warps[1];
        if (fabs(rise) < ON_CHART * size) {
            break;
        }
        const size_t end = (rise < 0) != (rises[0] < 0);
        bracket[end] = along;
        rises[end] = rise;
    }
    const double margin = lesser(1.0 / 3, work->manner.snap * size / vec3_distance(from, to));
    along = clamp(along, margin, 1 - margin);
    return (section_node){
        .at = point_between(from, to, along), .size = size, .kind = NODE_ON_EDGE, .ends = {a, b}, .along = along};
}

/* The table has the edge of each node, and a site as an edge to itself. */
static hssbem_status find_node(section *work, key_table *table, uint32_t a, uint32_t b, uint32_t *node)
{
    *node = key_table_find(table, edge_key(a, b));
    if (*node != HSB_NONE) {
        return HSSBEM_OK;
    }
    *node = (uint32_t)work->nodes.count;
    key_table_add(table, edge_key(a, b));
    const section_node at_site = {.at = work->sites[a], .size = work->levels[a].size, .ends = {a, a}};
    return LIST_ADD(work->owner, work->nodes, a == b ? at_site : node_on_edge(work, a, b));
}

static hssbem_status trace_face(section *work, uint32_t f, key_table *node_table, key_table *segment_table)
{
    const cut_face *const face = &work->whole->faces.items[f];
    const uint32_t *const sites = face->sites.corners;
    int signs[3];
    for (size_t k = 0; k < 3; k++) {
        signs[k] = level_sign(&work->levels[sites[k]]);
    }
    uint32_t nodes[3];
    size_t count = 0;
    bool is_crossed = false;
    for (size_t k = 0; k < 3; k++) {
        if (signs[k] == 0) {
            HSB_TRY(find_node(work, node_table, sites[k], sites[k], &nodes[count]));
            work->nodes.items[nodes[count++]].side += signs[0] + signs[1] + signs[2];
        } else if (signs[k] * signs[(k + 1) % 3] < 0) {
            HSB_TRY(find_node(work, node_table, sites[k], sites[(k + 1) % 3], &nodes[count++]));
            is_crossed = true;
        }
    }
    for (size_t k = 0; count > 1 && k < (count == 3 ? 3 : 1); k++) {
        const uint32_t a = nodes[k];
        const uint32_t b = nodes[(k + 1) % count];
        const uint32_t known = key_table_find(segment_table, edge_key(a, b));
        if (known != HSB_NONE) {
            work->trace.items[known].is_front = false;
        } else {
            const trace_segment made = {{a, b},
                                        is_crossed ? f : HSB_NONE,
                                        {work->nodes.items[a].ends[0], work->nodes.items[b].ends[0]},
                                        !is_crossed && face->is_cut};
            key_table_add(segment_table, edge_key(a, b));
            HSB_TRY(LIST_ADD(work->owner, work->trace, made));
        }
    }
    return HSSBEM_OK;
}

typedef struct overlap_search {
    section *work;
    bool has_freed;
} overlap_search;

/* Unsnaps that one of some nodes which the chart had to go farthest for. An older cut that it joins is spared if
 * possible, and the chart then passes the freed site on the side that this cut does. */
static void free_farthest(overlap_search *search, size_t count, const uint32_t *nodes)
{
    site_level *farthest[2] = {NULL, NULL};
    double most[2] = {-1, -1};
    for (size_t i = 0; i < count; i++) {
        const section_node *const node = &search->work->nodes.items[nodes[i]];
        site_level *const site = &search->work->levels[node->ends[0]];
        if (node->kind != NODE_SITE) {
            continue;
        }
        if (!site->is_snapped) {
            return;
        }
        const double strain = (fabs(site->level) + site->beyond) / site->size;
        if (strain > most[site->is_joined] + ON_CHART) {
            most[site->is_joined] = strain;
            farthest[site->is_joined] = site;
        }
    }
    site_level *const freed = farthest[0] != NULL ? farthest[0] : farthest[1];
    if (freed == NULL) {
        return;
    }
    const double warp = freed == farthest[0] && farthest[1] != NULL ? farthest[1]->rise : 0;
    if (fabs(freed->rise - warp) + freed->beyond > ON_CHART * freed->size) {
        freed->warp = warp;
        freed->is_snapped = false;
        search->has_freed = true;
    }
}

static bool all_joined(const section *work, size_t count, const uint32_t *nodes)
{
    for (size_t i = 0; i < count; i++) {
        const section_node *const node = &work->nodes.items[nodes[i]];
        if (node->kind == NODE_SITE && !work->levels[node->ends[0]].is_joined) {
            return false;
        }
    }
    return true;
}

static void part_node_from_segment(overlap_search *search, uint32_t node, const uint32_t ends[2])
{
    const section_node *const nodes = search->work->nodes.items;
    const vec3 a = nodes[ends[0]].at;
    const vec3 b = nodes[ends[1]].at;
    const uint32_t all[3] = {node, ends[0], ends[1]};
    if (node != ends[0] && node != ends[1] &&
        flat_segment_distance(a, b, nodes[node].at) < OVERLAP_RATIO * segment_distance(a, b, nodes[node].at) &&
        !all_joined(search->work, 3, all)) {
        free_farthest(search, 3, all);
    }
}

static bool part_segments(void *context, uint32_t first, uint32_t second)
{
    overlap_search *const search = context;
    const section_node *const nodes = search->work->nodes.items;
    const uint32_t *const a = search->work->trace.items[first].nodes;
    const uint32_t *const b = search->work->trace.items[second].nodes;
    for (size_t k = 0; k < 2; k++) {
        part_node_from_segment(search, a[k], b);
        part_node_from_segment(search, b[k], a);
    }
    if (flat_segments_cross(nodes[a[0]].at, nodes[a[1]].at, nodes[b[0]].at, nodes[b[1]].at)) {
        free_farthest(search, 4, (const uint32_t[]){a[0], a[1], b[0], b[1]});
    }
    return true;
}

static box box_of_segment(const void *context, uint32_t segment)
{
    const section *const work = context;
    const section_node *const a = &work->nodes.items[work->trace.items[segment].nodes[0]];
    const section_node *const b = &work->nodes.items[work->trace.items[segment].nodes[1]];
    return box_widen(box_of_points(2, (const vec3[]){flat(a->at), flat(b->at)}), work->manner.snap * a->size / 2);
}

/* Snapping must not lay one part of the trace over another. */
static hssbem_status free_overlaps(section *work, bool *has_freed)
{
    overlap_search search = {work, false};
    for (size_t i = 0; i < work->trace.count; i++) {
        const uint32_t *const ends = work->trace.items[i].nodes;
        const vec3 a = work->nodes.items[ends[0]].at;
        const vec3 b = work->nodes.items[ends[1]].at;
        if (flat_distance(a, b) < OVERLAP_RATIO * vec3_distance(a, b) && !all_joined(work, 2, ends)) {
            free_farthest(&search, 2, ends);
        }
    }
    box_tree tree;
    HSB_TRY(hsb_box_tree_build(work->trace.count, box_of_segment, work, work->owner, &tree));
    hsb_box_tree_visit_pairs(&tree, &tree, part_segments, &search);
    *has_freed = search.has_freed;
    return HSSBEM_OK;
}

hssbem_status hsb_split_trace(section *work, size_t segment, vec3 at)
{
    trace_segment half = work->trace.items[segment];
    const bool on_edge = half.face == HSB_NONE;
    const section_node made = {
        .at = at,
        .size = (work->nodes.items[half.nodes[0]].size + work->nodes.items[half.nodes[1]].size) / 2,
        .kind = on_edge ? NODE_ON_EDGE : NODE_IN_FACE,
        .ends = {half.ends[0], half.ends[1]},
        .face = half.face,
        .along = on_edge ? fraction_along(work->sites[half.ends[0]], work->sites[half.ends[1]], at) : 0,
        .is_on_front = half.is_front};
    half.nodes[0] = work->trace.items[segment].nodes[1] = (uint32_t)work->nodes.count;
    HSB_TRY(LIST_ADD(work->owner, work->nodes, made));
    return LIST_ADD(work->owner, work->trace, half);
}

/* Finds where a segment across a face should bend to follow a curved chart, if it should and has room to. */
static bool find_bend(const section *work, const trace_segment *segment, vec3 *bend)
{
    const section_node *const a = &work->nodes.items[segment->nodes[0]];
    const section_node *const b = &work->nodes.items[segment->nodes[1]];
    const vec3 middle = point_between(a->at, b->at, 0.5);
    const double level = level_at(work, middle);
    const double room = work->manner.snap * a->size;
    if (fabs(level) < CURVE_TOLERANCE * a->size || vec3_distance(a->at, b->at) < 4 * room ||
        fabs(level - (level_at(work, a->at) + level_at(work, b->at)) / 2) < CURVE_TOLERANCE * a->size) {
        return false;
    }
    vec3 corners[3];
    face_corners(work->sites, &work->whole->faces.items[segment->face], corners);
    const vec3 normal = vec3_area_normal(corners[0], corners[1], corners[2]);
    const vec3 step = vec3_scale(fabs(level), vec3_unit(vec3_cross(normal, vec3_sub(b->at, a->at))));
    const double change = level_at(work, vec3_add(middle, step)) - level_at(work, vec3_sub(middle, step));
    if (fabs(change) < fabs(level)) {
        return false;
    }
    *bend = vec3_add_scaled(middle, -2 * level / change, step);
    for (size_t k = 0; k < 3; k++) {
        const vec3 inwards = vec3_unit(vec3_cross(normal, vec3_sub(corners[(k + 1) % 3], corners[k])));
        if (vec3_dot(inwards, vec3_sub(*bend, corners[k])) < room) {
            return false;
        }
    }
    return true;
}

hssbem_status hsb_find_trace(section *work)
{
    HSB_TRY(measure_levels(work));
    const bool is_curved = box_size(work->part->bounds).z > CURVE_TOLERANCE * work->part->source->size;
    for (unsigned round = 0; is_curved && round < REFINING_ROUNDS; round++) {
        split_plan plan = {0};
        HSB_TRY(plan_refining(work, &plan));
        if (plan.points.count == 0) {
            break;
        }
        HSB_TRY(hsb_split_faces(work->whole, &plan, work->owner));
        HSB_TRY(measure_levels(work));
    }
    key_table node_table = key_table_allocate(3 * work->near_faces.count, work->owner);
    key_table segment_table = key_table_allocate(3 * work->near_faces.count, work->owner);
    HSB_TRY(hsb_arena_status(work->owner));
    for (bool has_freed = true; has_freed;) {
        work->nodes.count = work->trace.count = 0;
        key_table_clear(&node_table, 0);
        key_table_clear(&segment_table, 0);
        for (size_t i = 0; i < work->near_faces.count; i++) {
            HSB_TRY(trace_face(work, work->near_faces.items[i], &node_table, &segment_table));
        }
        HSB_TRY(free_overlaps(work, &has_freed));
    }
    for (size_t i = 0, count = work->trace.count; i < count; i++) {
        const trace_segment segment = work->trace.items[i];
        work->nodes.items[segment.nodes[0]].is_on_front |= segment.is_front;
        work->nodes.items[segment.nodes[1]].is_on_front |= segment.is_front;
        vec3 bend;
        if (is_curved && segment.face != HSB_NONE && find_bend(work, &segment, &bend)) {
            HSB_TRY(hsb_split_trace(work, i, bend));
        }
    }
    return HSSBEM_OK;
}
