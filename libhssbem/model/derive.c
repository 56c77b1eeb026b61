/* What follows from a model's mesh and its map from nodes to points. The map may come from a file, so it is checked. */
#include "base/status.h"
#include "model/model.h"

static hssbem_status place_nodes(hssbem_model *model)
{
    const surface *const shape = &model->mesh->surface;
    const bool at_centres = hsb_model_method(&model->settings)->nodes_are_triangles;
    double *const areas = HSB_ALLOCATE(&model->memory, model->node_count, double);
    vec3 *const centres = HSB_ALLOCATE(&model->memory, at_centres ? shape->triangle_count : 0, vec3);
    HSB_TRY(hsb_arena_status(&model->memory));
    for (size_t t = 0; t < shape->triangle_count; t++) {
        const double area = vec3_length(surface_area_normal(shape, t));
        for (size_t k = 0; k < 3; k++) {
            areas[at_centres ? t : shape->triangles[t].corners[k]] += area / 3;
        }
        if (at_centres) {
            centres[t] = surface_centroid(shape, t);
        }
    }
    model->node_areas = areas;
    model->node_positions = at_centres ? centres : shape->vertices;
    return HSSBEM_OK;
}

static bool count_points(hssbem_model *model)
{
    model->point_count = 0;
    for (size_t p = 0; p < model->part_count; p++) {
        model_part *const part = &model->parts[p];
        if (part->point_count == 0 || part->point_count > model->node_count - model->point_count ||
            part->free_count > part->point_count || !(part->size > 0)) {
            return false;
        }
        part->first_point = model->point_count;
        model->point_count += part->point_count;
    }
    return model->part_count > 0;
}

/* Finds the first node at each point. False if a point has none, or a node has a point that does not exist. */
static bool invert_map(const hssbem_model *model, uint32_t *point_nodes)
{
    size_t found = 0;
    for (size_t point = 0; point < model->point_count; point++) {
        point_nodes[point] = HSB_NONE;
    }
    for (uint32_t node = 0; node < model->node_count; node++) {
        const uint32_t point = model->node_points[node];
        if (point != HSB_NONE && point >= model->point_count) {
            return false;
        }
        if (point != HSB_NONE && point_nodes[point] == HSB_NONE) {
            point_nodes[point] = node;
            found++;
        }
    }
    return found == model->point_count;
}

static void place_part(const hssbem_model *model, model_part *part, vec3 *points)
{
    rigid_stiffness pins = {0};
    for (size_t i = 0; i < part->point_count; i++) {
        const vec3 position = model->node_positions[model->point_nodes[part->first_point + i]];
        points[i] = vec3_scale(1 / part->size, vec3_sub(position, part->centre));
        if (i >= part->free_count) {
            hsb_rigid_add_pin(&pins, points[i]);
        }
    }
    part->points = points;
    part->anchor_modes = hsb_rigid_modes(&pins);
}

hssbem_status hsb_model_derive(hssbem_model *model)
{
    uint32_t *const point_nodes = HSB_ALLOCATE(&model->memory, model->node_count, uint32_t);
    uint32_t *const point_parts = HSB_ALLOCATE(&model->memory, model->node_count, uint32_t);
    uint32_t *const anchors = HSB_ALLOCATE(&model->memory, model->node_count, uint32_t);
    vec3 *const points = HSB_ALLOCATE(&model->memory, model->node_count, vec3);
    HSB_TRY(place_nodes(model));
    if (!count_points(model) || !invert_map(model, point_nodes)) {
        return HSB_FAIL(HSSBEM_ERROR_CORRUPT, "the saved model is damaged: its nodes do not match its parts");
    }
    model->point_nodes = point_nodes;
    model->point_parts = point_parts;
    model->anchors = anchors;
    for (uint32_t p = 0; p < model->part_count; p++) {
        model_part *const part = &model->parts[p];
        place_part(model, part, points + part->first_point);
        for (size_t i = 0; i < part->point_count; i++) {
            point_parts[part->first_point + i] = p;
        }
    }
    for (uint32_t node = 0; node < model->node_count; node++) {
        if (model_node_is_anchor(model, node)) {
            anchors[model->anchor_count++] = node;
        }
    }
    return HSSBEM_OK;
}
