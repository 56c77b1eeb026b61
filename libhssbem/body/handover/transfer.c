/* Finding where each point of a cut model comes from. One that was inside the material has positive mean value
 * coordinates (Lipman, Kopf, Cohen-Or and Levin, 2007): the mean of the linear interpolations along chords through it,
 * each weighted by the inverse distances to its ends. Chords stop at earlier cuts, so nothing leaks across those. */
#include "body/handover/transfer.h"

#include "base/status.h"
#include "mesh/queries.h"

/* The chords are then about 20 degrees apart. */
enum { CHORD_COUNT = 48, END_COUNT = 2 * CHORD_COUNT };

static vec3 position_of(const hssbem_model *model, size_t point)
{
    return model->node_positions[model->point_nodes[point]];
}

static bool share_place(const hssbem_model *model, size_t point, size_t other)
{
    return vec3_squared_distance(position_of(model, point), position_of(model, other)) == 0;
}

static uint32_t corner_point(const hssbem_model *model, size_t corner)
{
    return model->node_points[model->mesh->surface.triangles[corner / 3].corners[corner % 3]];
}

static point_mean mean_on_triangle(const hssbem_model *model, size_t triangle_index, const double weights[3])
{
    point_mean made;
    for (size_t k = 0; k < 3; k++) {
        const size_t corner = model->faces_inwards[triangle_index] ? (3 - k) % 3 : k;
        made.points[k] = corner_point(model, 3 * triangle_index + corner);
        made.weights[k] = weights[corner];
    }
    return made;
}

/* Returns false for a point inside the material. */
static bool find_parents(const model_transfer *transfer, size_t point, point_mean *source)
{
    const hssbem_model *const former = transfer->former;
    const uint32_t node = transfer->cut->point_nodes[point];
    const vertex_origin origin = node < former->node_count
                                     ? (vertex_origin){{node, HSB_NONE, HSB_NONE}, {1, 0, 0}}
                                     : transfer->cut->lineage.of_mesh.origins[node - former->node_count];
    for (size_t k = 0; origin.parents[0] != HSB_NONE && k < 3; k++) {
        source->points[k] = former->node_points[origin.parents[origin.parents[k] != HSB_NONE ? k : 0]];
        source->weights[k] = origin.weights[k];
    }
    return origin.parents[0] != HSB_NONE;
}

/* Where a ray from inside leaves the material. Of the two faces of an earlier cut, it takes the one on its own side. */
static surface_point find_exit(const hssbem_model *model, const box_tree *tree, vec3 origin, vec3 direction)
{
    const surface *const shape = &model->mesh->surface;
    const surface_point hit = hsb_cast_ray(shape, tree, origin, direction, HUGE_VAL, HSB_NONE);
    if (hit.triangle == HSB_NONE ||
        (vec3_dot(surface_area_normal(shape, hit.triangle), direction) < 0) == model->faces_inwards[hit.triangle]) {
        return hit;
    }
    surface_point behind = surface_nowhere();
    if (model->mesh->twins != NULL && model->mesh->twins[hit.triangle] != HSB_NONE) {
        hsb_try_closest(shape, model->mesh->twins[hit.triangle], hit.position, HUGE_VAL, &behind);
        behind.distance = hit.distance;
    }
    return behind;
}

/* Fibonacci's spiral spreads them evenly over half a sphere. */
static vec3 chord_direction(size_t chord)
{
    const double height = ((double)chord + 0.5) / CHORD_COUNT;
    const double radius = sqrt(1 - height * height);
    const double angle = HSB_PI * (3 - sqrt(5)) * ((double)chord + 0.5);
    return (vec3){radius * cos(angle), radius * sin(angle), height};
}

/* Fills in the ends, which start as zeros, and returns the nearest. A chord that slips through an edge is left out. */
static point_mean cast_chords(const hssbem_model *model, const box_tree *tree, vec3 position, point_mean *ends)
{
    surface_point nearest = {.weights = {1, 0, 0}, .distance = HUGE_VAL};
    double nearnesses[END_COUNT] = {0};
    double total = 0;
    for (size_t chord = 0; chord < CHORD_COUNT; chord++) {
        const vec3 direction = chord_direction(chord);
        const surface_point exits[2] = {find_exit(model, tree, position, direction),
                                        find_exit(model, tree, position, vec3_scale(-1, direction))};
        for (size_t k = 0; isnormal(exits[0].distance) && isnormal(exits[1].distance) && k < 2; k++) {
            ends[2 * chord + k] = mean_on_triangle(model, exits[k].triangle, exits[k].weights);
            total += nearnesses[2 * chord + k] = 1 / exits[k].distance;
            nearest = exits[k].distance < nearest.distance ? exits[k] : nearest;
        }
    }
    for (size_t i = 0; total > 0 && i < (size_t)3 * END_COUNT; i++) {
        ends[i / 3].weights[i % 3] *= nearnesses[i / 3] / total;
    }
    return mean_on_triangle(model, nearest.triangle, nearest.weights);
}

/* A corner of the new faces that only touches the former surface has no parents, and rays could not tell which side of
 * an earlier cut it is on. It goes with the point that faces it. Returns whether any did. */
static bool follow_twins(const model_transfer *transfer, point_mean *sources, uint32_t *places)
{
    const hssbem_model *const cut = transfer->cut;
    bool any = false;
    for (size_t corner = 0; corner < 3 * cut->mesh->surface.triangle_count; corner++) {
        const uint32_t point = corner_point(cut, corner);
        for (size_t k = 0; k < 3 && places[point] != HSB_NONE; k++) {
            const uint32_t other = corner_point(cut, 3 * (size_t)cut->mesh->twins[corner / 3] + k);
            if (places[other] == HSB_NONE && share_place(cut, point, other)) {
                sources[point] = sources[other];
                places[point] = HSB_NONE;
                any = true;
            }
        }
    }
    return any;
}

static hssbem_status find_sources(model_transfer *transfer, arena *scratch, arena *owner)
{
    const hssbem_model *const cut = transfer->cut;
    point_mean *const sources = HSB_ALLOCATE(owner, cut->point_count, point_mean);
    uint32_t *const places = HSB_ALLOCATE(owner, cut->point_count, uint32_t);
    uint32_t *const firsts = HSB_ALLOCATE(scratch, cut->point_count, uint32_t); /* The first point at each place. */
    HSB_TRY(hsb_arena_status(owner));
    HSB_TRY(hsb_arena_status(scratch));
    for (size_t point = 0; point < cut->point_count; point++) {
        places[point] = find_parents(transfer, point, &sources[point]) ? HSB_NONE : 0;
    }
    while (follow_twins(transfer, sources, places)) {
    }
    uint32_t place_count = 0;
    for (uint32_t point = 0; point < cut->point_count; point++) {
        uint32_t place = places[point];
        while (place < place_count && !share_place(cut, firsts[place], point)) {
            place++;
        }
        if (place == place_count) {
            firsts[place_count++] = point;
        }
        places[point] = place;
    }
    point_mean *const ends = HSB_ALLOCATE(owner, (size_t)END_COUNT * place_count, point_mean);
    HSB_TRY(hsb_arena_status(owner));
    box_tree tree;
    HSB_TRY(hsb_surface_tree_build(&transfer->former->mesh->surface, scratch, &tree));
    for (size_t point = 0; point < cut->point_count; point++) {
        const size_t place = places[point];
        if (place != HSB_NONE) {
            sources[point] = firsts[place] == point ? cast_chords(transfer->former, &tree, position_of(cut, point),
                                                                  ends + END_COUNT * place)
                                                    : sources[firsts[place]];
        }
    }
    transfer->sources = sources;
    transfer->places = places;
    transfer->chord_ends = ends;
    return HSSBEM_OK;
}

static hssbem_status fill_transfer(model_transfer *transfer, arena *scratch, arena *owner)
{
    const hssbem_model *const former = transfer->former;
    const hssbem_model *const cut = transfer->cut;
    HSB_TRY(find_sources(transfer, scratch, owner));
    const size_t corner_count = 3 * cut->mesh->surface.triangle_count;
    uint32_t *const keys = HSB_ALLOCATE(scratch, corner_count, uint32_t);
    uint32_t *const points = HSB_ALLOCATE(owner, former->point_count, uint32_t);
    HSB_TRY(hsb_arena_status(scratch));
    HSB_TRY(hsb_arena_status(owner));
    for (size_t point = 0; point < former->point_count; point++) {
        points[point] = cut->node_points[former->point_nodes[point]];
    }
    transfer->points = points;
    for (size_t corner = 0; corner < corner_count; corner++) {
        const size_t parent = cut->lineage.of_mesh.former_triangles[corner / 3];
        keys[corner] = parent != HSB_NONE ? corner_point(former, 3 * parent + corner % 3) : HSB_NONE;
    }
    return hsb_group(corner_count, keys, former->point_count, owner, &transfer->share_corners);
}

hssbem_status hsb_transfer_create(const hssbem_model *former, const hssbem_model *cut, arena *owner,
                                  model_transfer *made)
{
    *made = (model_transfer){.former = former, .cut = cut};
    arena scratch = {0};
    const hssbem_status status = fill_transfer(made, &scratch, owner);
    hsb_arena_free(&scratch);
    return status;
}

void hsb_transfer_field(const model_transfer *transfer, const vec3 *former, vec3 *field)
{
    for (size_t point = 0; point < transfer->cut->point_count; point++) {
        const size_t place = transfer->places[point];
        vec3 sum = place == HSB_NONE ? mean_of(&transfer->sources[point], former) : (vec3){0, 0, 0};
        for (size_t i = 0; place != HSB_NONE && i < END_COUNT; i++) {
            sum = vec3_add(sum, mean_of(&transfer->chord_ends[END_COUNT * place + i], former));
        }
        field[point] = sum;
    }
}

static bool has_corner(const hssbem_model *model, size_t triangle_index, uint32_t point)
{
    const size_t first = 3 * triangle_index;
    return corner_point(model, first) == point || corner_point(model, first + 1) == point ||
           corner_point(model, first + 2) == point;
}

/* Returns the point of a share that is a former one or a copy of it, or HSB_NONE. */
static uint32_t find_copy(const model_transfer *transfer, const point_mean *share, uint32_t former)
{
    for (size_t k = 0; k < 3; k++) {
        const point_mean *const source = &transfer->sources[share->points[k]];
        if (source->points[0] == former && source->weights[0] == 1) {
            return share->points[k];
        }
    }
    return HSB_NONE;
}

/* Points that are the corners of no triangle stay. Those that came off the piece of the heaviest give way to it. */
static point_mean keep_points(const model_transfer *transfer, const point_mean *former)
{
    point_mean kept = *former;
    size_t heaviest = 0;
    for (size_t k = 0; k < 3; k++) {
        kept.points[k] = transfer->points[former->points[k]];
        heaviest = kept.weights[k] > kept.weights[heaviest] ? k : heaviest;
    }
    const uint32_t *const parts = transfer->cut->point_parts;
    for (size_t k = 0; k < 3; k++) {
        kept.points[k] = kept.points[parts[kept.points[k]] == parts[kept.points[heaviest]] ? k : heaviest];
    }
    return kept;
}

point_mean hsb_transfer_mean(const model_transfer *transfer, const point_mean *former)
{
    const uint32_t *const points = former->points;
    const surface *const shape = &transfer->cut->mesh->surface;
    vec3 position = {0, 0, 0};
    for (size_t k = 0; k < 3; k++) {
        position = vec3_add_scaled(position, former->weights[k], position_of(transfer->former, points[k]));
    }
    surface_point best = surface_nowhere();
    double reach = HUGE_VAL;
    const groups *const shares = &transfer->share_corners;
    const bool is_one_point = points[0] == points[1] && points[0] == points[2];
    for (uint32_t i = shares->first[points[0]]; !is_one_point && i < shares->first[points[0] + 1]; i++) {
        const uint32_t share = shares->members[i] / 3;
        const uint32_t parent = transfer->cut->lineage.of_mesh.former_triangles[share];
        if (has_corner(transfer->former, parent, points[1]) && has_corner(transfer->former, parent, points[2])) {
            reach = hsb_try_closest(shape, share, position, reach, &best);
        }
    }
    if (best.triangle == HSB_NONE) {
        return keep_points(transfer, former);
    }
    const point_mean on_share = mean_on_triangle(transfer->cut, best.triangle, best.weights);
    point_mean same = *former;
    for (size_t k = 0; k < 3; k++) {
        same.points[k] = find_copy(transfer, &on_share, points[k]);
        if (same.points[k] == HSB_NONE) {
            return on_share;
        }
    }
    return same;
}
