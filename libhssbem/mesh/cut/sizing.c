/* Sizes from the areas of the roots, which cuts do not change. */
#include "mesh/cut/sizing.h"

#include "base/status.h"

/* More samples would cost time on a fine mesh, and tell nothing new. */
enum { MAX_SAMPLES = 2048 };

/* A site's size is the edge of an equilateral triangle with the mean area of the roots around it. */
static hssbem_status measure_sites(const cut_source *source, arena *owner, double *sizes)
{
    const hssbem_mesh *const mesh = source->mesh;
    const surface *const shape = &mesh->surface;
    double *const areas = HSB_ALLOCATE(owner, shape->triangle_count, double);
    uint32_t *const counts = HSB_ALLOCATE(owner, shape->vertex_count, uint32_t);
    HSB_TRY(hsb_arena_status(owner));
    bool has_skin = false;
    for (size_t t = 0; t < shape->triangle_count; t++) {
        areas[mesh->roots != NULL ? mesh->roots[t] : t] += vec3_length(surface_area_normal(shape, t));
        has_skin = has_skin || mesh->twins == NULL || mesh->twins[t] == HSB_NONE;
    }
    for (size_t t = 0; t < shape->triangle_count; t++) {
        for (size_t k = 0; k < 3 && (!has_skin || mesh->twins == NULL || mesh->twins[t] == HSB_NONE); k++) {
            const uint32_t site = source->vertex_sites[shape->triangles[t].corners[k]];
            sizes[site] += areas[mesh->roots != NULL ? mesh->roots[t] : t];
            counts[site]++;
        }
    }
    for (size_t v = 0; v < shape->vertex_count; v++) {
        sizes[v] = counts[v] > 0 ? sqrt(4 / sqrt(3) * sizes[v] / counts[v]) : 0;
    }
    return HSSBEM_OK;
}

static box box_of_sample(const void *context, uint32_t item)
{
    const sizing *const sizes = context;
    return box_of_points(1, &sizes->vertices[sizes->samples[item]]);
}

hssbem_status hsb_find_sizing(const cut_source *source, box region, arena *owner, sizing *found)
{
    const surface *const shape = &source->mesh->surface;
    double *const sizes = HSB_ALLOCATE(owner, shape->vertex_count, double);
    uint32_t *const samples = HSB_ALLOCATE(owner, shape->vertex_count, uint32_t);
    HSB_TRY(hsb_arena_status(owner));
    HSB_TRY(measure_sites(source, owner, sizes));
    double reach = HUGE_VAL;
    for (size_t v = 0; v < shape->vertex_count; v++) {
        if (sizes[v] > 0) {
            reach = lesser(reach, sqrt(box_squared_distance(region, shape->vertices[v])) + 2 * sizes[v]);
        }
    }
    size_t count = 0;
    double sum = 0;
    for (uint32_t v = 0; v < shape->vertex_count; v++) {
        if (sizes[v] > 0 && box_squared_distance(region, shape->vertices[v]) <= reach * reach) {
            samples[count++] = v;
            sum += sizes[v];
        }
    }
    const size_t kept = size_min(count, MAX_SAMPLES);
    for (size_t i = 0; i < kept; i++) {
        samples[i] = samples[(uint64_t)i * count / kept];
    }
    *found = (sizing){shape->vertex_count, shape->vertices, sizes, samples, {0}, sum / (double)size_max(count, 1)};
    return hsb_box_tree_build(kept, box_of_sample, found, owner, &found->tree);
}

typedef struct size_search {
    const sizing *sizes;
    vec3 point;
    double size;
} size_search;

static double try_sample(void *context, uint32_t item, double reach)
{
    size_search *const search = context;
    const uint32_t site = search->sizes->samples[item];
    const double squared = vec3_squared_distance(search->point, search->sizes->vertices[site]);
    search->size = squared < reach ? search->sizes->sizes[site] : search->size;
    return lesser(squared, reach);
}

double hsb_size_at(const sizing *sizes, vec3 point)
{
    size_search search = {sizes, point, sizes->typical};
    hsb_box_tree_search_near(&sizes->tree, point, HUGE_VAL, try_sample, &search);
    return search.size;
}
