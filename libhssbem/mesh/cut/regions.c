/* Choosing the regions of a chart that are cut: those within its outline that lie in material, and not on a face. */
#include "base/status.h"
#include "mesh/cut/section.h"

/* A region's width is twice its area over the length of its rim. One that is narrower than this share of the snapping
 * distance is not worth a front. */
static const double MIN_WIDTH = 0.6;

typedef struct region {
    vec3 probe; /* This point lies in its largest triangle, on the chart. */
    double largest;
    double twice_area;
    double rim;
    double size;
    bool has_outline; /* Some of its rim is outline, and no trace. */
    bool has_front;   /* Some of its rim is an older front. */
    bool is_covered;
    bool is_doubled; /* An older cut runs close along it. */
    bool is_material;
} region;

static hssbem_status triangulate(section *work)
{
    triangulation *const planar = &work->planar;
    section_node *const nodes = work->nodes.items;
    planar->owner = work->owner;
    HSB_TRY(hsb_triangulation_reset(planar, (vec3){1, 0, 0}, (vec3){0, 1, 0}));
    for (uint32_t n = 0; n < work->nodes.count; n++) {
        HSB_TRY(hsb_triangulation_add(planar, section_grid_point(work, nodes[n].at), n, &nodes[n].point));
    }
    for (size_t i = 0; i < work->trace.count; i++) {
        const uint32_t *const ends = work->trace.items[i].nodes;
        HSB_TRY(hsb_triangulation_fix(planar, nodes[ends[0]].point, nodes[ends[1]].point, false));
    }
    for (size_t i = 0; i < work->outline.count; i++) {
        const uint32_t *const ends = work->outline.items[i].nodes;
        HSB_TRY(hsb_triangulation_fix(planar, nodes[ends[0]].point, nodes[ends[1]].point, true));
    }
    HSB_TRY(hsb_triangulation_relax(planar));
    return hsb_triangulation_find_regions(planar);
}

static hssbem_status measure_regions(const section *work, region *regions)
{
    const triangulation *const planar = &work->planar;
    bool *const is_trace = HSB_ALLOCATE(work->owner, planar->sides.count, bool);
    HSB_TRY(hsb_arena_status(work->owner));
    for (size_t i = 0; i < work->trace.count; i++) {
        const uint32_t *const ends = work->trace.items[i].nodes;
        const uint32_t side =
            hsb_triangulation_side(planar, work->nodes.items[ends[0]].point, work->nodes.items[ends[1]].point);
        if (side != HSB_NONE) {
            const uint32_t twin = planar->sides.items[side].twin;
            is_trace[side] = is_trace[twin] = true;
            regions[planar->sides.items[side].region].has_front |= work->trace.items[i].is_front;
            regions[planar->sides.items[twin].region].has_front |= work->trace.items[i].is_front;
        }
    }
    for (uint32_t side = 0; side < planar->sides.count; side++) {
        const planar_side *const edge = &planar->sides.items[side];
        region *const part = &regions[edge->region];
        if (edge->region == 0) {
            continue;
        }
        const vec3 a = node_at_start(work, side)->at;
        const vec3 b = node_at_start(work, side_next(side))->at;
        const vec3 c = node_at_start(work, side_previous(side))->at;
        if (planar->sides.items[edge->twin].region != edge->region) {
            part->rim += flat_distance(a, b);
            part->has_outline = part->has_outline || !is_trace[side];
        }
        part->twice_area += flat_turn(a, b, c) / 3;
        if (side % 3 == 0 && (part->size == 0 || flat_turn(a, b, c) > part->largest)) {
            /* The weights are uneven, so that the probe misses the edges of a regular mesh. */
            part->probe = point_between(point_between(a, b, 0.4871), c, 0.3413);
            part->largest = flat_turn(a, b, c);
            part->size = node_at_start(work, side)->size;
        }
    }
    return HSSBEM_OK;
}

typedef struct probing {
    const section *work;
    region *regions;
    const cut_face *face;
    vec3 corners[3];
} probing;

static box box_of_probe(const void *regions, uint32_t item)
{
    const vec3 probe = flat(((const region *)regions)[item + 1].probe);
    return (box){probe, probe};
}

/* A probe lies in material if an odd number of outer faces lie above it. Snapped sites count as on the chart. */
static bool pass_face(void *context, uint32_t item)
{
    const probing *const state = context;
    region *const part = &state->regions[item + 1];
    vec3 corners[3] = {state->corners[0], state->corners[1], state->corners[2]};
    const double turn = flat_turn(corners[0], corners[1], corners[2]);
    for (size_t k = 0; k < 3; k++) {
        if (!(flat_turn(corners[k], corners[(k + 1) % 3], part->probe) * turn > 0)) {
            return true;
        }
    }
    bool reaches_up = false;
    bool reaches_down = false;
    size_t joined_count = 0;
    for (size_t k = 0; k < 3; k++) {
        const site_level *const site = &state->work->levels[state->face->sites.corners[k]];
        reaches_up = reaches_up || !site->is_known || level_sign(site) > 0;
        reaches_down = reaches_down || !site->is_known || level_sign(site) < 0;
        joined_count += site->is_joined;
        corners[k].z -= site->is_snapped ? site->rise : site->warp;
    }
    part->is_covered = part->is_covered || (!reaches_up && !reaches_down);
    const double gap = fabs(flat_interpolate(corners, part->probe) - part->probe.z);
    part->is_doubled |= state->face->is_cut && joined_count > 0 && gap < state->work->manner.join * part->size;
    if (!state->face->is_cut && reaches_up &&
        (!reaches_down || flat_interpolate(corners, part->probe) > part->probe.z)) {
        part->is_material = !part->is_material;
    }
    return true;
}

hssbem_status hsb_choose_regions(section *work)
{
    HSB_TRY(triangulate(work));
    const size_t count = work->planar.enclosed.count;
    region *const regions = HSB_ALLOCATE(work->owner, count, region);
    work->is_cut = HSB_ALLOCATE(work->owner, count, bool);
    HSB_TRY(hsb_arena_status(work->owner));
    HSB_TRY(measure_regions(work, regions));
    for (size_t r = 1; r < count; r++) {
        regions[r].probe.z = section_height(work, regions[r].probe).height;
    }
    box_tree tree;
    HSB_TRY(hsb_box_tree_build(count - 1, box_of_probe, regions, work->owner, &tree));
    for (size_t f = 0; f < work->whole->faces.count; f++) {
        probing state = {.work = work, .regions = regions, .face = &work->whole->faces.items[f]};
        face_corners(work->sites, state.face, state.corners);
        const box bounds = box_of_points(3, state.corners);
        hsb_box_tree_visit_overlaps(&tree, (box){flat(bounds.low), flat(bounds.high)}, pass_face, &state);
    }
    /* A narrow region along the outline changes sides: a nick is left uncut, and a thread of material is cut. */
    for (size_t r = 1; r < count; r++) {
        const region *const part = &regions[r];
        const bool is_gap = part->has_front && !work->planar.enclosed.items[r];
        const double width = MIN_WIDTH * (is_gap ? work->manner.join : work->manner.snap) * part->size;
        const bool is_narrow = part->has_outline && part->twice_area < width * part->rim;
        const bool is_leaf = part->is_doubled && part->twice_area < part->size / 2 * part->rim;
        work->is_cut[r] =
            part->is_material && !part->is_covered && !is_leaf && work->planar.enclosed.items[r] != is_narrow;
    }
    return HSSBEM_OK;
}
