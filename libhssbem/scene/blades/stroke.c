/* A cut has no width and arrives late, so contact cannot hold a blade in it. Once tissue presses on an edge with the
 * cutting force, that part sinks in: it makes no contact with the body, and a bite resists it instead. It is solid
 * again once it is clear of the body and of its wounds. */
#include "collision/queries.h"
#include "scene/blades/blade.h"
#include "scene/blades/stitches.h"
#include "scene/contact/parting.h"

/* A contact is on the edge if it is within this share of its length from it, beyond the radius of a round part. */
static const double edge_share = 0.05;
/* A bite lets go when it has slid this many strips without cutting, or an edge more among stitches. */
static const double max_idle_strips = 3;

static void place_edge(const hssbem_blade *blade, const pose *placed, vec3 ends[2])
{
    ends[0] = pose_apply(placed, blade->ends[0]);
    ends[1] = pose_apply(placed, blade->ends[1]);
}

static void find_edge(const hssbem_blade *blade, size_t edge, vec3 ends[2])
{
    place_edge(blade, part_pose(blade_part(blade, edge), SAFE), ends);
}

static bool can_cut(const hssbem_blade *blade)
{
    return blade->edge_count == 1 || blade->is_closing;
}

static sweep_site site_of(const hssbem_blade *blade, uint32_t body)
{
    hssbem_scene *const scene = blade->member.scene;
    return (sweep_site){scene, &scene->bodies[body], body, can_cut(blade) ? hsb_find_cutter(scene) : NULL,
                        hsb_stitches_reach(scene, body)};
}

static vec3 node_place(const scene_body *member, uint32_t node)
{
    return member->shell.safe[member->solution->model->node_points[node]];
}

/* Nodes keep their numbers when a cut arrives, and points do not. */
static void remember(sunk_edge *edge, const scene_body *member, const vec3 ends[2], vec3 place)
{
    const surface_point foot = hsb_collider_closest(&member->shell, place, HUGE_VAL);
    if (foot.triangle != HSB_NONE) {
        edge->node = member->solution->model->point_nodes[member->rest.triangles[foot.triangle].corners[0]];
    }
    edge->node_was = node_place(member, edge->node);
    memcpy(edge->ends, ends, sizeof edge->ends);
}

static void set_sunk(const hssbem_blade *blade, uint32_t body, bool is_sunk)
{
    hssbem_scene *const scene = blade->member.scene;
    pair_rule *const rule = &scene->bodies[body].with_tools[blade->member.tool_slot];
    for (size_t k = 0; k < blade->edge_count; k++) {
        const uint32_t bit = UINT32_C(1) << blade->parts[k];
        rule->sunk_parts = is_sunk ? rule->sunk_parts | bit : rule->sunk_parts & ~bit;
    }
    scene->is_arranged = false;
}

/* Gives a bite the force of a body's contacts on an edge. Returns where they are, in the mean. */
static vec3 sum_contacts(const hssbem_blade *blade, size_t edge, bite *grip)
{
    const hssbem_scene *const scene = blade->member.scene;
    const double within =
        blade_part(blade, edge)->shell.radius + edge_share * vec3_distance(blade->ends[0], blade->ends[1]);
    vec3 sum = {0, 0, 0};
    double total = 0;
    for (const scene_contact *one = scene->work.solved.items; one < scene->work.solved.items + scene->touching_count;
         one++) {
        if (one->tool == grip->tool && one->part == grip->part && one->ends[0].body == grip->body &&
            distance_to_edge(one->on_tool, blade->ends) <= within) {
            grip->force = vec3_add(grip->force, one->force);
            sum = vec3_add_scaled(sum, contact_push(one), one->position);
            total += contact_push(one);
        }
    }
    return vec3_scale(total > 0 ? 1 / total : 0, sum);
}

static void try_to_begin(hssbem_blade *blade, uint32_t body, stroke *one)
{
    hssbem_scene *const scene = blade->member.scene;
    const scene_body *const member = &scene->bodies[body];
    hssbem_cutter *const cutter = hsb_find_cutter(scene);
    bite grips[MAX_EDGES];
    vec3 places[MAX_EDGES];
    vec3 ends[MAX_EDGES][2];
    for (size_t k = 0; k < blade->edge_count; k++) {
        grips[k] = (bite){.body = body, .tool = blade->member.tool_slot, .part = blade->parts[k], .is_sliding = true};
        places[k] = sum_contacts(blade, k, &grips[k]);
        find_edge(blade, k, ends[k]);
        if (!(vec3_length(grips[k].force) > blade_threshold(blade)) ||
            (cutter == NULL && !hsb_stitches_are_near(scene, body, ends[k]))) {
            return;
        }
    }
    *one = (stroke){.body = body};
    for (size_t k = 0; k < blade->edge_count; k++) {
        sunk_edge *const edge = &one->edges[k];
        hsb_front_start(&edge->front, member, ends[k]);
        remember(edge, member, ends[k], places[k]);
        edge->is_biting = true;
        edge->grip = grips[k];
        edge->grip.heading = vec3_unit(grips[k].force);
        hsb_bite_fasten(&edge->grip, scene, places[k]);
    }
    set_sunk(blade, body, true);
    if (cutter != NULL) {
        hsb_cutter_begin_stroke(cutter, body);
    }
}

void hsb_begin_strokes(hssbem_blade *blade)
{
    const hssbem_scene *const scene = blade->member.scene;
    const uint32_t tool = blade->member.tool_slot;
    stroke *one = blade->strokes;
    for (uint32_t body = 0; body < scene->body_slot_count && can_cut(blade) && !scene->is_parting; body++) {
        while (one < blade->strokes + MAX_STROKES && one->body != HSB_NONE) {
            one++;
        }
        if (one < blade->strokes + MAX_STROKES && scene_meets_tool(scene, body, tool) &&
            !part_is_sunk(&scene->bodies[body].with_tools[tool], blade->parts[0])) {
            try_to_begin(blade, body, one);
        }
    }
}

static void leave_body(hssbem_blade *blade, stroke *one)
{
    hssbem_cutter *const cutter = hsb_find_cutter(blade->member.scene);
    if (cutter != NULL) {
        cutter_end_stroke(cutter, one->body);
    }
    set_sunk(blade, one->body, false);
    one->body = HSB_NONE;
}

/* The blade may still overlap the body, so the scene must part them. */
void hsb_end_stroke(hssbem_blade *blade, stroke *one)
{
    blade->member.scene->bodies[one->body].with_tools[blade->member.tool_slot].is_apart = false;
    leave_body(blade, one);
}

/* An edge that is under way will go as far as it is sent, so the stitches on that way open in this very step. */
static void release_ahead(const hssbem_blade *blade, stroke *one, size_t k)
{
    const hssbem_scene *const scene = blade->member.scene;
    const hssbem_tool *const tool = scene->tools[blade->member.tool_slot];
    const tool_part *const part = blade_part(blade, k);
    const pose sent = pose_compose(&tool->in_world.sent, &part->in_tool.sent);
    const pose goal = pose_compose(&tool->in_world.goal, &part->in_tool.goal);
    sunk_edge *const edge = &one->edges[k];
    vec3 ahead[2];
    for (size_t i = 0; i < 2; i++) {
        ahead[i] =
            vec3_add(edge->ends[i], vec3_sub(pose_apply(&goal, blade->ends[i]), pose_apply(&sent, blade->ends[i])));
    }
    edge->idle_slip = hsb_stitches_release(scene, one->body, edge->ends, ahead) ? 0 : edge->idle_slip;
}

void hsb_prepare_stroke(hssbem_blade *blade, stroke *one)
{
    const hssbem_scene *const scene = blade->member.scene;
    const uint32_t tool = blade->member.tool_slot;
    const scene_body *const member = &scene->bodies[one->body];
    /* A body that was solved by itself since the last step may have jumped too. */
    if (!scene_meets_tool(scene, one->body, tool) || scene->tools[tool]->has_jumped ||
        vec3_distance(node_place(member, one->edges->node), one->edges->node_was) > member->shape.mesh.mean_span) {
        hsb_end_stroke(blade, one);
        return;
    }
    for (size_t k = 0; k < blade->edge_count; k++) {
        sunk_edge *const edge = &one->edges[k];
        edge->is_biting &= bite_limit(blade, edge) > 0;
        if (can_cut(blade) && (bite_limit(blade, edge) == 0 || (edge->is_biting && edge->grip.is_sliding))) {
            release_ahead(blade, one, k);
        }
    }
}

/* A bite that holds stays fastened where it is, so that it does not creep. `way` is that of the edge in the tissue. */
static void renew_bite(sunk_edge *edge, const sweep_site *site, bool meets_tissue, vec3 place, vec3 way)
{
    bite *const grip = &edge->grip;
    const bool bears = edge->is_biting && vec3_dot(grip->force, grip->force) > 0;
    if (meets_tissue && !bears && vec3_dot(way, way) > 0) {
        *grip = (bite){.body = grip->body, .tool = grip->tool, .part = grip->part, .heading = vec3_unit(way)};
        hsb_bite_fasten(grip, site->scene, place);
        edge->is_biting = true;
    }
    const double drift = edge->is_biting ? vec3_length(hsb_bite_drift(grip, site->scene)) : 0;
    if (edge->is_biting && (grip->is_sliding || drift > edge->front.strip)) {
        const double longest =
            max_idle_strips * edge->front.strip + (site->reach > 0 ? site->member->shape.mesh.mean_span : 0);
        edge->idle_slip += drift;
        edge->is_biting = bears && (meets_tissue || edge->idle_slip < longest);
        hsb_bite_fasten(grip, site->scene, place);
    }
    edge->idle_slip = meets_tissue ? 0 : edge->idle_slip;
}

static void note_advance(const sweep_site *site, const sweep_result *swept, vec3 way)
{
    const double span = site->member->shape.mesh.mean_span;
    sheet_progress *const progress = &site->cutter->progress[site->slot];
    progress->advance += swept->advance / span;
    progress->is_nearly_through =
        swept->inside_count == 0 ||
        hsb_collider_cast_ray(&site->member->shell, swept->middle, vec3_unit(way), span).triangle != HSB_NONE;
}

/* Returns whether it lies in a wound. */
static bool follow_edge(hssbem_blade *blade, stroke *one, size_t k, const sweep_site *site)
{
    sunk_edge *const edge = &one->edges[k];
    const vec3 carried = vec3_sub(node_place(site->member, edge->node), edge->node_was);
    const vec3 from[2] = {vec3_add(edge->ends[0], carried), vec3_add(edge->ends[1], carried)};
    vec3 to[2];
    find_edge(blade, k, to);
    const sweep_result swept = hsb_front_sweep(&edge->front, site, from, to);
    const bool has_released = can_cut(blade) && hsb_stitches_release(site->scene, one->body, from, to);
    edge->is_blocked = swept.is_blocked;
    const vec3 place = swept.inside_count > 0 ? swept.middle : bite_position(&edge->grip, site->scene, SAFE);
    const double share = clamp(vec3_distance(place, to[0]) / vec3_distance(to[0], to[1]), 0, 1);
    const vec3 way = vec3_sub(point_between(to[0], to[1], share), point_between(from[0], from[1], share));
    if (swept.advance > 0 && blade->edge_count == 1) { /* Scissors wait until they have closed. */
        note_advance(site, &swept, way);
    }
    renew_bite(edge, site, swept.has_cut || swept.is_blocked || has_released, place, way);
    remember(edge, site->member, to, place);
    return swept.is_in_wound;
}

static void finish_sheets(const hssbem_blade *blade, stroke *one, const sweep_site *site)
{
    for (size_t k = 0; k < blade->edge_count; k++) {
        hsb_front_finish(&one->edges[k].front, site, one->edges[k].ends);
    }
}

/* When the edges of scissors meet, a strip joins their sheets, and the tissue between them has parted. */
static void snip(stroke *one, const sweep_site *site)
{
    sunk_edge *const edges = one->edges;
    const bool is_closed = vec3_distance(edges[0].ends[1], edges[1].ends[1]) < edges->front.strip;
    if (is_closed && !one->has_snipped && site->cutter != NULL) {
        hsb_front_extend(&edges[0].front, site, edges[1].front.points);
        edges[0].front.is_cutting = edges[1].front.is_cutting = false;
        cutter_end_stroke(site->cutter, one->body);
    }
    for (size_t k = 0; k < MAX_EDGES && is_closed && !one->has_snipped; k++) {
        edges[k].is_biting = false;
    }
    one->has_snipped = is_closed;
}

void hsb_follow_stroke(hssbem_blade *blade, stroke *one)
{
    const sweep_site site = site_of(blade, one->body);
    bool is_in = false;
    bool is_in_wound = false;
    bool is_biting = false;
    for (size_t k = 0; k < blade->edge_count; k++) {
        is_in_wound |= follow_edge(blade, one, k, &site);
        is_in = is_in || hsb_part_is_in_body(site.member, blade_part(blade, k), (vec3){0, 0, 0});
        is_biting |= one->edges[k].is_biting && bite_limit(blade, &one->edges[k]) > 0;
    }
    if (blade->edge_count == MAX_EDGES) {
        snip(one, &site);
    }
    one->has_entered |= is_in;
    if (!is_in && !is_in_wound && (one->has_entered || !is_biting)) {
        finish_sheets(blade, one, &site);
        leave_body(blade, one);
    }
}
