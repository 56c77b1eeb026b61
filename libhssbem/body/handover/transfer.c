/* Finding where each point of a cut model comes from. Inside the material, a field is taken to be harmonic along the
 * faces of the cut, and is drawn towards its value on the surface as that comes near. */
#include "body/handover/transfer.h"

#include "base/status.h"
#include "mesh/queries.h"
#include "model/galerkin.h"

/* The surface is never more than a few edges away from a place that these sweeps of Gauss-Seidel leave unsettled. */
enum { SWEEPS = 24 };

static vec3 position_of(const hssbem_model *model, size_t point)
{
    return model->node_positions[model->point_nodes[point]];
}

static uint32_t corner_point(const hssbem_model *model, size_t corner)
{
    return model->node_points[model->mesh->surface.triangles[corner / 3].corners[corner % 3]];
}

static uint32_t former_part_of(const hssbem_model *cut, size_t point)
{
    return cut->lineage.former_parts[cut->point_parts[point]];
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

typedef struct buried_point {
    const hssbem_model *model;
    uint32_t part;
    vec3 position;
} buried_point;

/* Of the two faces of an earlier cut, this admits the one on the point's side. */
static bool covers(const void *context, uint32_t triangle_index)
{
    const buried_point *const buried = context;
    const hssbem_model *const model = buried->model;
    const surface *const shape = &model->mesh->surface;
    const double height = vec3_dot(surface_area_normal(shape, triangle_index),
                                   vec3_sub(buried->position, surface_corner(shape, triangle_index, 0)));
    return model->point_parts[corner_point(model, 3 * (size_t)triangle_index)] == buried->part &&
           (model->faces_inwards[triangle_index] ? -height : height) <= 0;
}

static hssbem_status find_sources(model_transfer *transfer, arena *scratch, arena *owner)
{
    const hssbem_model *const former = transfer->former;
    const hssbem_model *const cut = transfer->cut;
    point_mean *const sources = HSB_ALLOCATE(owner, cut->point_count, point_mean);
    uint32_t *const places = HSB_ALLOCATE(owner, cut->point_count, uint32_t);
    inner_place *const inner = HSB_ALLOCATE(owner, cut->node_count - former->node_count, inner_place);
    HSB_TRY(hsb_arena_status(owner));
    box_tree tree;
    HSB_TRY(hsb_surface_tree_build(&former->mesh->surface, scratch, &tree));
    for (uint32_t point = 0; point < cut->point_count; point++) {
        places[point] = HSB_NONE;
        if (find_parents(transfer, point, &sources[point])) {
            continue;
        }
        const buried_point buried = {former, former_part_of(cut, point), position_of(cut, point)};
        const surface_point foot =
            hsb_closest_point_among(&former->mesh->surface, &tree, buried.position, HUGE_VAL, covers, &buried);
        sources[point] = mean_on_triangle(former, foot.triangle, foot.weights);
        uint32_t place = 0;
        while (place < transfer->place_count &&
               vec3_squared_distance(position_of(cut, inner[place].point), buried.position) > 0) {
            place++;
        }
        if (place == transfer->place_count) {
            inner[transfer->place_count++] = (inner_place){point, vec3_sub(buried.position, foot.position)};
        }
        places[point] = place;
    }
    transfer->sources = sources;
    transfer->places = places;
    transfer->inner = inner;
    return HSSBEM_OK;
}

static uint8_t leading_cell(const model_transfer *transfer, size_t point)
{
    const hssbem_model *const former = transfer->former;
    const model_part *const part = &former->parts[former_part_of(transfer->cut, point)];
    const cell_blend *const blend =
        point_blend_of(part->galerkin, transfer->sources[point].points[0] - part->first_point);
    const vec3 position = vec3_scale(1 / part->size, vec3_sub(position_of(transfer->cut, point), part->centre));
    uint8_t best = blend != NULL ? blend->cells[0] : 0;
    for (size_t k = 1; blend != NULL && k < CELL_BLEND_SIZE; k++) {
        const part_cell *const cells = part->galerkin->cells.cells;
        if (blend->weights[k] > 0 && vec3_squared_distance(cells[blend->cells[k]].centre, position) <
                                         vec3_squared_distance(cells[best].centre, position)) {
            best = blend->cells[k];
        }
    }
    return best;
}

static hssbem_status fill_transfer(model_transfer *transfer, arena *scratch, arena *owner)
{
    const hssbem_model *const former = transfer->former;
    const hssbem_model *const cut = transfer->cut;
    HSB_TRY(find_sources(transfer, scratch, owner));
    const size_t corner_count = 3 * cut->mesh->surface.triangle_count;
    uint32_t *const keys = HSB_ALLOCATE(scratch, corner_count, uint32_t);
    uint32_t *const points = HSB_ALLOCATE(owner, former->point_count, uint32_t);
    uint8_t *const cells = HSB_ALLOCATE(owner, cut->point_count, uint8_t);
    transfer->loads = HSB_ALLOCATE(owner, transfer->place_count, vec3);
    HSB_TRY(hsb_arena_status(scratch));
    HSB_TRY(hsb_arena_status(owner));
    for (size_t point = 0; point < former->point_count; point++) {
        points[point] = cut->node_points[former->point_nodes[point]];
    }
    for (size_t point = 0; point < cut->point_count; point++) {
        cells[point] = leading_cell(transfer, point);
    }
    transfer->points = points;
    transfer->cells = cells;
    for (size_t corner = 0; corner < corner_count; corner++) {
        keys[corner] = transfer->places[corner_point(cut, corner)];
    }
    HSB_TRY(hsb_group(corner_count, keys, transfer->place_count, owner, &transfer->place_corners));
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

static vec3 rise_along(const model_transfer *transfer, const mat3 *gradients, size_t point, vec3 way)
{
    return gradients != NULL
               ? mat3_apply(&gradients[MAX_CELLS * former_part_of(transfer->cut, point) + transfer->cells[point]], way)
               : (vec3){0, 0, 0};
}

/* The point that follows a corner in its triangle, or the first at the same inner place. */
static uint32_t next_point(const model_transfer *transfer, uint32_t corner)
{
    const uint32_t point = corner_point(transfer->cut, corner - corner % 3 + (corner + 1) % 3);
    return transfer->places[point] != HSB_NONE ? transfer->inner[transfer->places[point]].point : point;
}

/* Each neighbour counts by the inverse square of its distance, and so does the nearest point of the surface. The first
 * sweep sums up what the later ones do not change. */
static void relax_place(const model_transfer *transfer, size_t place, const mat3 *gradients, bool is_first, vec3 *field)
{
    const inner_place *const own = &transfer->inner[place];
    const vec3 position = position_of(transfer->cut, own->point);
    vec3 *const load = &transfer->loads[place];
    double total = 1 / vec3_dot(own->offset, own->offset);
    vec3 sum = {0, 0, 0};
    if (is_first) {
        *load = vec3_scale(total, field[own->point]);
    }
    for (uint32_t i = transfer->place_corners.first[place]; i < transfer->place_corners.first[place + 1]; i++) {
        const uint32_t other = next_point(transfer, transfer->place_corners.members[i]);
        const vec3 way = vec3_sub(position, position_of(transfer->cut, other));
        const double weight = 1 / vec3_dot(way, way);
        total += weight;
        sum = vec3_add_scaled(sum, weight, field[other]);
        if (is_first) {
            const vec3 rises =
                vec3_add(rise_along(transfer, gradients, own->point, way), rise_along(transfer, gradients, other, way));
            *load = vec3_add_scaled(*load, weight / 2, rises);
        }
    }
    field[own->point] = isfinite(total) ? vec3_scale(1 / total, vec3_add(sum, *load)) : field[own->point];
}

void hsb_transfer_field(const model_transfer *transfer, const vec3 *former, const mat3 *gradients, vec3 *field)
{
    for (size_t point = 0; point < transfer->cut->point_count; point++) {
        field[point] = mean_of(&transfer->sources[point], former);
    }
    for (const inner_place *own = transfer->inner; own < transfer->inner + transfer->place_count; own++) {
        field[own->point] = vec3_add(field[own->point], rise_along(transfer, gradients, own->point, own->offset));
    }
    for (size_t i = 0; i < SWEEPS * transfer->place_count; i++) {
        relax_place(transfer, i % transfer->place_count, gradients, i < transfer->place_count, field);
    }
    for (size_t point = 0; point < transfer->cut->point_count; point++) {
        if (transfer->places[point] != HSB_NONE) {
            field[point] = field[transfer->inner[transfer->places[point]].point];
        }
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
