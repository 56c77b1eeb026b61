/* The contacts of one part of a tool with one body.
 *
 * Nearly all are at the body's vertices. Where the part is too small or sharp for those to hold it, the body's edges
 * and the part's tips make contacts too. They let it sink in a little first, so that they rarely duplicate the rest. */
#include "scene/feature.h"
#include "scene/part_search.h"

/* Every point of a triangle is within this share of its longest edge from a corner, with a third more for stretch. */
static const double CORNER_REACH = 0.75;
/* Under a blunt part, edges are taken to stretch by no more than this. */
static const double MAX_STRETCH = 1.5;
/* After a solve, a feature is behind its plane by the solver's error, which is far less than this share of an edge. */
static const double SOLVED_LEEWAY = 0.25;
/* A sheet keeps bodies off by this share of their edges, so that it stays clear which side they are on. */
static const double SKIN = 0.01;
/* With no history, a place is pushed only if the cosine between the push and its outward normal is below this. */
static const double FACING = 0.2;
/* A triangle of edges L with its corners on a ball sinks in by L^2 / (6 R). This allows for a stretch of 15%. */
static const double TRIANGLE_SAG = 0.22;
static const double MAX_STANDOFF = 0.03; /* of the radius */

static double sinking_at(const part_search *search, uint32_t point)
{
    const footprint *const print = search->body->samples[point].print;
    return print != NULL ? print->side_sinking : 0;
}

/* Where triangles wrap a round tip, their corners stand off by what the triangles would sink in too far. The edges then
 * need no contacts, which would nearly repeat those of their ends and make the solve slow. */
static double standoff_at(const part_search *search, uint32_t point)
{
    const double radius = search->shape->radius;
    const double span = search->body->spans[point];
    const double sag = search->wrapping > 0 ? TRIANGLE_SAG * span * span / radius - SINKING * radius : 0;
    return sag > 0 ? search->wrapping * fmin(sag, MAX_STANDOFF * radius) : 0;
}

/* The feature is between two points, which are one for a vertex. It may sink into the part by `sinking`, and
 * stands off if that is negative. */
static void try_feature(const part_search *search, const uint32_t points[2], const scene_contact *old, uint64_t key,
                        approach now, double sinking)
{
    hull *const body = search->body;
    const double span = body->spans[points[0]];
    feature moving = {.is_edge = points[0] != points[1], .slack = slack_of(search, span)};
    vec3 before[2];
    /* An edge that followed its ends through the part got no contact, so its side is known only at the start. */
    for (size_t k = 0; k < (moving.is_edge ? 2U : 1U); k++) {
        moving.now[k] = body->samples[points[k]].local;
        before[k] = local_before(search, points[k]);
        moving.before[k] = moving.is_edge ? pose_undo(&search->watch->start, body->start[points[k]]) : before[k];
    }
    bool knows_side = old != NULL;
    if (old != NULL) {
        const double leeway = search->finder->follows_solve ? SOLVED_LEEWAY * span : moving.slack;
        now = hsb_approach_from_plane(search->shape, &moving, now, &old->on_tool, leeway + fabs(sinking));
    } else if (search->watch->has_history) {
        knows_side = hsb_approach_from_afar(search->shape, &moving, &now);
    }
    const uint32_t heavier = points[now.fraction > 0.5];
    const double gap = now.found.distance + sinking - search->skin;
    const bool is_candidate = gap_is_candidate(gap, span, old) || (!moving.is_edge && body->samples[heavier].can_tip);
    if (!is_candidate || !approach_has_normal(&now) || is_excused(search, heavier)) {
        return;
    }
    const vec3 normal = quaternion_rotate(search->placed->rotation, now.found.normal);
    /* An edge that is sent back must not drag an end that rests on the far side. */
    const shape_distance *const at_end = &body->samples[heavier].found;
    if (moving.is_edge && !search->shape->is_sheet && at_end->distance < CANDIDATE_GAP * span &&
        vec3_dot(at_end->normal, now.found.normal) < -FACING) {
        return;
    }
    if (!knows_side && vec3_dot(normal, hsb_hull_point_normal(body, heavier)) > FACING) {
        return;
    }
    const vec3 local = feature_point(moving.now, now.fraction);
    const vec3 motion = vec3_sub(local, feature_point(before, now.fraction));
    scene_contact contact = search->blank;
    contact.ends[0] =
        (surface_site){contact.ends[0].body, {points[0], points[1], points[0]}, {1 - now.fraction, now.fraction, 0}};
    contact.normal = normal;
    contact.gap = gap;
    contact.key = key;
    if (body->samples[heavier].print != NULL) {
        hsb_align_with_footprint(body, body->samples[heavier].print, &contact);
    }
    contact.on_tool = (plane){vec3_add_scaled(local, -now.found.distance, now.found.normal), now.found.normal};
    hsb_contacts_add(search->finder, &contact,
                     &(contact_change){old, quaternion_rotate(search->placed->rotation, motion), moving.slack});
}

/* Lists those of a run of points that are near the part, or may have passed it. Returns by how much all are clear. */
static double search_run(part_search *search, uint32_t first)
{
    hull *const body = search->body;
    part_watch *const watch = search->watch;
    const double curvature = 1 / (4 * search->shape->radius);
    double least = HUGE_VAL;
    const size_t end = size_min(first + RUN_POINTS, body->rest.vertex_count);
    for (uint32_t point = first; point < end; point++) {
        double left = watch->point_expiries[point] - body->travelled[point];
        if (left <= watch->odometer || !watch->has_history) {
            point_sample *const taken = sample(search, point);
            const double span = body->spans[point];
            const double bulge = span * curvature < CORNER_REACH ? span * curvature : CORNER_REACH;
            const double spare = taken->found.distance - (KEPT_GAP + bulge) * span;
            const double reach = spare - search->part_motion;
            taken->is_near =
                reach < 0 || reach * reach < vec3_squared_distance(body->positions[point], body->previous[point]);
            body->near_points[search->near_count] = point;
            search->near_count += taken->is_near;
            left = watch->odometer + (spare < HUGE_VAL ? spare : 0);
            watch->point_expiries[point] = left + body->travelled[point];
        }
        least = left < least ? left : least;
    }
    return least - watch->odometer;
}

static double find_near_points(part_search *search)
{
    part_watch *const watch = search->watch;
    const double odometers = watch->odometer + search->body->odometer;
    double least = HUGE_VAL;
    for (uint32_t run = 0; run * RUN_POINTS < search->body->rest.vertex_count; run++) {
        if (odometers >= watch->run_expiries[run] || !watch->has_history) {
            watch->run_expiries[run] = odometers + search_run(search, run * RUN_POINTS);
        }
        least = watch->run_expiries[run] < least ? watch->run_expiries[run] : least;
    }
    return least - odometers;
}

/* An edge or a triangle that rests on a round part is a seesaw, so its corners need contacts however far they are. */
static void add_seesaw_corners(part_search *search)
{
    for (size_t i = 0; i < search->finder->count && search->longest_edge > 0 && search->shape->radius > 0; i++) {
        const scene_contact *const found = &search->finder->found[i];
        const contact_kind kind = kind_of_contact(found);
        if ((kind != EDGE_ON_TOOL && kind != FACE_ON_TOOL) || !same_pair(found, &search->blank)) {
            continue;
        }
        for (size_t k = 0; k < 3; k++) {
            point_sample *const corner = sample(search, found->ends[0].points[k]);
            if (!corner->is_near) {
                search->body->near_points[search->near_count++] = found->ends[0].points[k];
            }
            corner->is_near = corner->can_tip = true;
        }
    }
}

static void try_vertex(const part_search *search, uint32_t point)
{
    uint64_t key;
    const scene_contact *const old = recall(search, VERTEX_ON_TOOL, point, &key);
    const point_sample *const taken = &search->body->samples[point];
    try_feature(search, (uint32_t[]){point, point}, old, key, (approach){0, taken->found},
                sinking_at(search, point) - standoff_at(search, point));
}

/* A sheet is measured from whichever side a point is on, and the solver leaves those that touch it on either. */
static shape_distance measure_end(const part_search *search, uint32_t point)
{
    const shape_distance found = sample(search, point)->found;
    uint64_t key;
    const scene_contact *const old = search->shape->is_sheet ? recall(search, VERTEX_ON_TOOL, point, &key) : NULL;
    return old != NULL && vec3_dot(found.normal, old->on_tool.normal) < 0
               ? (shape_distance){-found.distance, vec3_scale(-1, found.normal)}
               : found;
}

static void try_edge(const part_search *search, uint32_t side, double squared_length)
{
    const hull *const body = search->body;
    const uint32_t points[2] = {side_start(&body->rest, side), side_end(&body->rest, side)};
    const shape_distance at_ends[2] = {measure_end(search, points[0]), measure_end(search, points[1])};
    const vec3 ends[2] = {body->samples[points[0]].local, body->samples[points[1]].local};
    const vec3 edge = vec3_sub(ends[1], ends[0]);
    const double slopes[2] = {vec3_dot(at_ends[0].normal, edge), vec3_dot(at_ends[1].normal, edge)};
    if (slopes[0] >= 0 || slopes[1] <= 0) {
        return;
    }
    const double radius = search->shape->radius > 0 ? search->shape->radius : squared_length / (slopes[1] - slopes[0]);
    const double own =
        fmin(SINKING * fmin(radius, search->shape->reach), search->skin > 0 ? search->skin / 2 : HUGE_VAL);
    const double sinking = fmax(own, fmax(sinking_at(search, points[0]), sinking_at(search, points[1])));
    const approach now = hsb_approach_edge(search->shape, ends, at_ends, slack_of(search, body->spans[points[0]]));
    uint64_t key;
    const scene_contact *const old = recall(search, EDGE_ON_TOOL, side, &key);
    const double gap_at_ends = fmin(at_ends[0].distance - standoff_at(search, points[0]),
                                    at_ends[1].distance - standoff_at(search, points[1]));
    if (now.found.distance + sinking < gap_at_ends || contact_touches(old)) {
        try_feature(search, points, old, key, now, sinking);
    }
}

/* Each edge is tried from one of its near ends, as the side that stands for it. */
static void try_edges_at(part_search *search, uint32_t point)
{
    const hull *const body = search->body;
    const double harmless = 8 * SINKING * search->shape->radius * search->shape->radius; /* as a chord, squared */
    if (MAX_STRETCH * MAX_STRETCH * body->spans[point] * body->spans[point] <= harmless) {
        return;
    }
    for (uint32_t i = body->links.first_leaving[point]; i < body->links.first_leaving[point + 1]; i++) {
        const uint32_t side = body->links.leaving[i];
        const uint32_t other = side_end(&body->rest, side);
        const double squared_length = vec3_squared_distance(body->positions[point], body->positions[other]);
        if (squared_length <= harmless) {
            continue;
        }
        search->longest_edge = fmax(search->longest_edge, sqrt(squared_length));
        const bool stands = side_stands_for_edge(&body->links, side);
        if (stands || !is_near(search, other)) {
            try_edge(search, stands ? side : body->links.twins[side], squared_length);
        }
    }
}

void hsb_find_tool_contacts(hssbem_scene *scene, uint32_t body, uint32_t tool, uint32_t part)
{
    const scene_body *const member = &scene->bodies[body];
    const tool_part *const piece = &scene->tools[tool]->parts[part];
    part_watch *const watch = &member->tool_watches[tool]->parts[part];
    const double motion =
        watch->has_history ? hsb_part_motion(piece->shape, member->hull, &watch->seen, &piece->placed) : 0;
    watch->odometer = watch->has_history ? watch->odometer + motion : 0;
    if (!scene->work.finder->follows_solve) {
        watch->start = watch->has_history ? watch->seen : piece->placed;
    }
    const double odometers = watch->odometer + member->hull->odometer;
    if (!watch->has_history || odometers >= watch->expiry) {
        part_search search = {.finder = scene->work.finder,
                              .member = member,
                              .body = member->hull,
                              .shape = piece->shape,
                              .placed = &piece->placed,
                              .watch = watch,
                              .blank = {.ends = {{.body = body}, {.body = HSB_NONE}},
                                        .tool = tool,
                                        .part = part,
                                        .friction = scene_tool_friction(scene, body, tool)},
                              .part_motion = motion,
                              .skin = piece->shape->is_sheet ? SKIN * member->hull->mean_span : 0};
        search.body->inquiry++;
        const double clearance = find_near_points(&search);
        const bool has_footprints = hsb_find_footprints(&search, scene->tools[tool]->sinking);
        for (size_t i = 0; i < search.near_count; i++) {
            try_edges_at(&search, search.body->near_points[i]);
        }
        hsb_find_face_contacts(&search);
        add_seesaw_corners(&search);
        for (size_t i = 0; i < search.near_count; i++) {
            try_vertex(&search, search.body->near_points[i]);
        }
        const bool has_tips = hsb_find_tip_contacts(&search);
        watch->expiry = odometers + (has_footprints || has_tips || search.near_count > 0 ? 0 : clearance);
    }
    watch->seen = piece->placed;
    watch->has_history = true;
}
