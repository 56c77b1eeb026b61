/* The patches that loads may act on, and the shape that a force on each gives the body. Distances are measured along
 * the edges, so that the two sides of a thin lobe fall in different patches. */
#include "base/status.h"
#include "field/registration/registration.h"
#include "hssbem/motion.h"
#include "mesh/adjacency.h"

typedef struct spreading {
    surface shape; /* Its vertices are the model's points. */
    adjacency links;
    double *distances; /* From each point to the middle of its patch. */
    uint32_t *queue;
    bool *is_queued;
} spreading;

/* Gives a new patch all the points that are nearer to it than to their own, by Bellman and Ford's method. */
static void spread_patch(const spreading *work, uint32_t middle, uint32_t patch, uint32_t *patch_of)
{
    const size_t capacity = work->shape.vertex_count;
    work->distances[middle] = 0;
    patch_of[middle] = patch;
    work->queue[0] = middle;
    for (size_t head = 0, tail = 1; head < tail; head++) {
        const uint32_t from = work->queue[head % capacity];
        work->is_queued[from] = false;
        for (uint32_t k = work->links.first_leaving[from]; k < work->links.first_leaving[from + 1]; k++) {
            const uint32_t to = side_end(&work->shape, work->links.leaving[k]);
            const double distance =
                work->distances[from] + vec3_distance(work->shape.vertices[from], work->shape.vertices[to]);
            if (distance < work->distances[to]) {
                work->distances[to] = distance;
                patch_of[to] = patch;
                if (!work->is_queued[to]) {
                    work->is_queued[to] = true;
                    work->queue[tail++ % capacity] = to;
                }
            }
        }
    }
}

static hssbem_status start_spreading(const hssbem_model *model, arena *scratch, spreading *work)
{
    const surface *const mesh = &model->mesh->surface;
    vec3 *const places = HSB_ALLOCATE(scratch, model->point_count, vec3);
    uint32_t *const corners = HSB_ALLOCATE(scratch, 3 * mesh->triangle_count, uint32_t);
    *work = (spreading){.shape = {model->point_count, mesh->triangle_count, places, (const triangle *)corners},
                        .distances = HSB_ALLOCATE(scratch, model->point_count, double),
                        .queue = HSB_ALLOCATE(scratch, model->point_count, uint32_t),
                        .is_queued = HSB_ALLOCATE(scratch, model->point_count, bool)};
    HSB_TRY(hsb_arena_status(scratch));
    for (uint32_t side = 0; side < 3 * mesh->triangle_count; side++) {
        corners[side] = model->node_points[side_start(mesh, side)];
    }
    for (size_t point = 0; point < model->point_count; point++) {
        places[point] = model->node_positions[model->point_nodes[point]];
        work->distances[point] = HUGE_VAL;
    }
    const surface shape = work->shape;
    return hsb_find_adjacency(&shape, scratch, &work->links);
}

/* An edge of length h between faces that are an angle a apart stands about h a / 8 under the smooth surface. */
static hssbem_status measure_facets(hssbem_registration *registration, const spreading *work, arena *scratch)
{
    const size_t count = work->shape.triangle_count;
    double *const sags = HSB_ALLOCATE(scratch, count, double);
    HSB_TRY(hsb_arena_status(scratch));
    for (size_t t = 0; t < count; t++) {
        const vec3 own = vec3_unit(surface_area_normal(&registration->moved, t));
        for (size_t side = 3 * t; side < 3 * t + 3; side++) {
            const vec3 other = vec3_unit(surface_area_normal(&registration->moved, work->links.twins[side] / 3));
            sags[t] += surface_longest_edge(&work->shape, t) * vec3_distance(own, other) / (3 * 8);
        }
    }
    registration->facet = hsb_median(count, sags);
    return HSSBEM_OK;
}

hssbem_status hsb_find_patches(hssbem_registration *registration, arena *scratch)
{
    const hssbem_model *const model = registration->model;
    spreading work;
    HSB_TRY(start_spreading(model, scratch, &work));
    for (uint32_t patch = 0; patch < registration->patch_count; patch++) {
        uint32_t farthest = 0;
        for (uint32_t point = 0; point < model->point_count; point++) {
            farthest = work.distances[point] > work.distances[farthest] ? point : farthest;
        }
        registration->patches[patch].node = model->point_nodes[farthest];
        spread_patch(&work, farthest, patch, registration->patch_of);
    }
    for (size_t node = 0; node < model->node_count; node++) {
        const uint32_t point = model->node_points[node];
        if (point != HSB_NONE) {
            registration->shares[point] += model->node_areas[node];
            registration->patches[registration->patch_of[point]].area += model->node_areas[node];
        }
    }
    for (size_t point = 0; point < model->point_count; point++) {
        registration->shares[point] /= registration->patches[registration->patch_of[point]].area;
    }
    return measure_facets(registration, &work, scratch);
}

hssbem_status hsb_add_weight(const hssbem_registration *registration, vec3 weight, hssbem_body *body)
{
    const surface *const rest = &registration->model->mesh->surface;
    double young = 0;
    HSB_TRY(hssbem_body_get_young(body, &young));
    const vec3 gradient = vec3_scale(-young * registration->size / registration->volume, weight);
    for (uint32_t t = 0; t < rest->triangle_count; t++) {
        const double pressure = vec3_dot(gradient, vec3_sub(surface_centroid(rest, t), registration->centre));
        HSB_TRY(hssbem_body_add_pressure(body, 1, &t, &pressure));
    }
    return HSSBEM_OK;
}

/* The patch after the last stands for the weight. */
static hssbem_status load_patch_along(const hssbem_registration *registration, size_t patch, size_t axis,
                                      hssbem_body *body)
{
    const hssbem_model *const model = registration->model;
    hssbem_body_clear(body);
    HSB_TRY(patch == registration->patch_count ? hsb_add_weight(registration, mat3_identity().columns[axis], body)
                                               : HSSBEM_OK);
    for (size_t point = 0; point < model->point_count; point++) {
        if (registration->patch_of[point] == patch) {
            double force[3] = {0, 0, 0};
            force[axis] = model->settings.young * registration->size * registration->shares[point];
            HSB_TRY(hssbem_body_add_forces(body, 1, &model->point_nodes[point], force));
        }
    }
    return hssbem_body_solve(body);
}

/* Nothing balances the force on a patch, so the body is told to leave its rigid motion out. */
static hssbem_status fill_shapes(const hssbem_registration *registration, hssbem_probe *probe, hssbem_body *body,
                                 arena *scratch, float *shapes)
{
    const hssbem_model *const model = registration->model;
    const size_t count = probe != NULL ? hssbem_probe_point_count(probe) : model->point_count;
    double *const moved = HSB_ALLOCATE(scratch, 3 * count, double);
    HSB_TRY(hsb_arena_status(scratch));
    HSB_TRY(hssbem_body_set_large_rotation(body, 0));
    HSB_TRY(hssbem_body_set_free_motions_held(body, 1));
    for (size_t j = 0; j < 3 * (registration->patch_count + 1); j++) {
        HSB_TRY(load_patch_along(registration, j / 3, j % 3, body));
        HSB_TRY(probe != NULL ? hssbem_probe_get_displacements(probe, body, count, moved)
                              : hssbem_body_get_node_displacements(body, count, model->point_nodes, moved));
        for (size_t row = 0; row < 3 * count; row++) {
            shapes[row * registration->system.stride + RIGID_COUNT + j] = (float)moved[row];
        }
    }
    return HSSBEM_OK;
}

hssbem_status hsb_find_patch_shapes(const hssbem_registration *registration, hssbem_probe *probe, arena *scratch,
                                    float *shapes)
{
    hssbem_body *body;
    HSB_TRY(hssbem_body_create(registration->model, &body));
    const hssbem_status status = fill_shapes(registration, probe, body, scratch, shapes);
    hssbem_body_destroy(body);
    return status;
}
