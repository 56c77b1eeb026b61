/* From a builder's solids to a model's parts and points. */
#include "base/status.h"
#include "precompute/builder.h"

/* The solid's vertices in coordinates of its own, in which they lie within a distance of 1 from the origin. */
static void normalize(const surface *boundary, model_part *part, vec3 *vertices)
{
    const vec3 origin = boundary->vertices[0];
    vec3 mean = {0, 0, 0};
    for (size_t v = 0; v < boundary->vertex_count; v++) {
        mean = vec3_add_scaled(mean, 1 / (double)boundary->vertex_count, vec3_sub(boundary->vertices[v], origin));
    }
    part->centre = vec3_add(origin, mean);
    for (size_t v = 0; v < boundary->vertex_count; v++) {
        part->size = fmax(part->size, vec3_distance(boundary->vertices[v], part->centre));
    }
    for (size_t v = 0; v < boundary->vertex_count; v++) {
        vertices[v] = vec3_scale(1 / part->size, vec3_sub(boundary->vertices[v], part->centre));
    }
}

/* Renumbers the vertices or the triangles: item i becomes item places[i]. */
static hssbem_status reorder(const surface *shape, bool by_triangles, const uint32_t *places, arena *owner,
                             surface *ordered)
{
    vec3 *const vertices = HSB_ALLOCATE(owner, shape->vertex_count, vec3);
    triangle *const triangles = HSB_ALLOCATE(owner, shape->triangle_count, triangle);
    HSB_TRY(hsb_arena_status(owner));
    for (size_t v = 0; v < shape->vertex_count; v++) {
        vertices[by_triangles ? v : places[v]] = shape->vertices[v];
    }
    for (size_t t = 0; t < shape->triangle_count; t++) {
        for (size_t k = 0; k < 3; k++) {
            const uint32_t corner = shape->triangles[t].corners[k];
            triangles[by_triangles ? places[t] : t].corners[k] = by_triangles ? corner : places[corner];
        }
    }
    *ordered = (surface){shape->vertex_count, shape->triangle_count, vertices, triangles};
    return HSSBEM_OK;
}

hssbem_status hsb_arrange_job(const surface *shape, const vec3 *points, const bool *anchored, size_t leaf_size,
                              arena *owner, part_job *job, const uint32_t **item_places)
{
    const bool by_triangles = hsb_model_method(job->settings)->nodes_are_triangles;
    const size_t count = by_triangles ? shape->triangle_count : shape->vertex_count;
    uint32_t *const order = HSB_ALLOCATE(owner, count, uint32_t);
    uint32_t *const places = HSB_ALLOCATE(owner, count, uint32_t);
    HSB_TRY(hsb_arena_status(owner));
    HSB_TRY(hsb_cluster_tree_build(count, points, anchored, leaf_size, owner, &job->tree, order));
    for (uint32_t i = 0; i < count; i++) {
        places[order[i]] = i;
    }
    *item_places = places;
    return reorder(shape, by_triangles, places, owner, &job->boundary);
}

/* Also gives the place, among the part's points, of each of the solid's vertices or triangles. */
static hssbem_status plan_part(const hssbem_builder *builder, size_t s, size_t leaf_size, arena *scratch,
                               model_part *part, part_job *job, const uint32_t **item_places)
{
    const bool by_triangles = hsb_model_method(&builder->settings)->nodes_are_triangles;
    surface shape = builder->solids.solids[s].boundary;
    const size_t count = by_triangles ? shape.triangle_count : shape.vertex_count;
    vec3 *const vertices = HSB_ALLOCATE(scratch, shape.vertex_count, vec3);
    vec3 *const points = HSB_ALLOCATE(scratch, count, vec3);
    bool *const anchored = HSB_ALLOCATE(scratch, count, bool);
    HSB_TRY(hsb_arena_status(scratch));

    normalize(&shape, part, vertices);
    shape.vertices = vertices;
    part->point_count = count;
    part->error_estimate = (double)NAN;
    part->solved_triangle_count = shape.triangle_count;
    for (size_t i = 0; i < count; i++) {
        points[i] = by_triangles ? surface_centroid(&shape, i) : vertices[i];
        anchored[i] = hsb_builder_anchors(builder, s, i);
        part->free_count += !anchored[i];
    }
    *job = (part_job){.poisson = fmin(builder->settings.poisson, LARGEST_POISSON),
                      .tolerance = builder->settings.tolerance,
                      .settings = &builder->settings,
                      .solid_index = s,
                      .inclusions = builder->inclusions,
                      .route = builder->route};
    return hsb_arrange_job(&shape, points, anchored, leaf_size, scratch, job, item_places);
}

static void map_nodes(const hssbem_builder *builder, const hssbem_model *model, const uint32_t *const *places,
                      uint32_t *node_points)
{
    if (hsb_model_method(&builder->settings)->nodes_are_triangles) {
        for (size_t s = 0; s < model->part_count; s++) {
            for (size_t t = 0; t < model->parts[s].point_count; t++) {
                node_points[builder->solids.solids[s].mesh_triangles[t]] =
                    (uint32_t)model->parts[s].first_point + places[s][t];
            }
        }
        return;
    }
    for (size_t v = 0; v < model->node_count; v++) {
        const solid_vertex at = builder->solids.places[v];
        node_points[v] = at.solid == HSB_NONE
                             ? HSB_NONE
                             : (uint32_t)model->parts[at.solid].first_point + places[at.solid][at.vertex];
    }
}

static void find_inward_faces(const hssbem_builder *builder, uint8_t *faces_inwards)
{
    for (const solid *piece = builder->solids.solids; piece < builder->solids.solids + builder->solids.count; piece++) {
        for (size_t t = 0; t < piece->boundary.triangle_count; t++) {
            const vec3 given = surface_area_normal(&builder->mesh->surface, piece->mesh_triangles[t]);
            faces_inwards[piece->mesh_triangles[t]] = vec3_dot(given, surface_area_normal(&piece->boundary, t)) < 0;
        }
    }
}

hssbem_status hsb_plan_model(const hssbem_builder *builder, size_t leaf_size, arena *scratch, hssbem_model *model,
                             part_job **jobs)
{
    const surface *const shape = &builder->mesh->surface;
    model->mesh = hssbem_mesh_share(builder->mesh);
    model->settings = builder->settings;
    model->node_count =
        hsb_model_method(&builder->settings)->nodes_are_triangles ? shape->triangle_count : shape->vertex_count;
    model->part_count = builder->solids.count;
    model->parts = HSB_ALLOCATE(&model->memory, model->part_count, model_part);
    uint32_t *const node_points = HSB_ALLOCATE(&model->memory, model->node_count, uint32_t);
    uint8_t *const faces_inwards = HSB_ALLOCATE(&model->memory, shape->triangle_count, uint8_t);
    HSB_TRY(hsb_arena_status(&model->memory));
    const uint32_t **const places = HSB_ALLOCATE(scratch, model->part_count, const uint32_t *);
    *jobs = HSB_ALLOCATE(scratch, model->part_count, part_job);
    HSB_TRY(hsb_arena_status(scratch));

    size_t first_point = 0;
    for (size_t s = 0; s < model->part_count; s++) {
        HSB_TRY(plan_part(builder, s, leaf_size, scratch, &model->parts[s], &(*jobs)[s], &places[s]));
        model->parts[s].first_point = first_point;
        first_point += model->parts[s].point_count;
    }
    map_nodes(builder, model, places, node_points);
    model->node_points = node_points;
    find_inward_faces(builder, faces_inwards);
    model->faces_inwards = faces_inwards;
    HSB_TRY(hsb_model_derive(model));
    return builder->settings.bone_count > 0 ? hsb_plan_bones(builder, model, scratch, *jobs) : HSSBEM_OK;
}
