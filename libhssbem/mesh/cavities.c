/* Which shells lie inside which: a ray from a shell crosses those around it an odd number of times. */
#include "base/random.h"
#include "base/sizes.h"
#include "base/status.h"
#include "mesh/queries.h"
#include "mesh/survey.h"

/* A ray that passes an edge within this fraction of a triangle may be miscounted, so another is cast. */
static const double TOO_CLOSE = 1e-7;
enum { MAX_RAYS = 16 }; /* each is too close with a chance of about TOO_CLOSE */

typedef struct ray_count {
    const survey *found;
    uint32_t shell;
    vec3 origin;
    vec3 direction;
    bool in_doubt;
    uint32_t *crossings; /* for each component */
    uint32_t *crossed;   /* the components for which that is not 0 */
    size_t crossed_count;
} ray_count;

static double count_crossing(void *context, uint32_t t, double reach)
{
    ray_count *const ray = context;
    const uint32_t number = ray->found->component_of[t];
    surface_point hit;
    if (number == HSB_NONE || number == ray->shell || !component_is_shell(&ray->found->components[number]) ||
        !hsb_line_meets_plane(&ray->found->welded, t, ray->origin, ray->direction, &hit) || hit.distance < 0) {
        return reach;
    }
    const double least = fmin(hit.weights[0], fmin(hit.weights[1], hit.weights[2]));
    ray->in_doubt = ray->in_doubt || fabs(least) < TOO_CLOSE;
    if (least > 0 && ray->crossings[number]++ == 0) {
        ray->crossed[ray->crossed_count++] = number;
    }
    return reach;
}

/* Casts one ray. A shell inside an odd number of others is a cavity of the smallest of them. */
static uint32_t find_solid(ray_count *ray)
{
    const component *const parts = ray->found->components;
    ray->in_doubt = false;
    ray->crossed_count = 0;
    hsb_box_tree_search_ray(&ray->found->tree, ray->origin, ray->direction, HUGE_VAL, count_crossing, ray);
    size_t depth = 0;
    uint32_t smallest = ray->shell;
    for (size_t i = 0; i < ray->crossed_count; i++) {
        const uint32_t number = ray->crossed[i];
        if (ray->crossings[number] % 2 == 1) {
            smallest = depth == 0 || fabs(parts[number].volume) < fabs(parts[smallest].volume) ? number : smallest;
            depth++;
        }
        ray->crossings[number] = 0;
    }
    return depth % 2 == 1 ? smallest : ray->shell;
}

hssbem_status hsb_find_cavities(survey *found, arena *scratch)
{
    ray_count ray = {.found = found};
    ray.crossings = HSB_ALLOCATE(scratch, found->component_count, uint32_t);
    ray.crossed = HSB_ALLOCATE(scratch, found->component_count, uint32_t);
    HSB_TRY(hsb_arena_status(scratch));
    uint64_t seed = 0;
    for (ray.shell = 0; ray.shell < found->component_count; ray.shell++) {
        component *const part = &found->components[ray.shell];
        ray.origin = survey_ray_origin(found, found->triangles_of.members[found->triangles_of.first[ray.shell]]);
        ray.in_doubt = component_is_shell(part);
        for (size_t i = 0; i < MAX_RAYS && ray.in_doubt; i++) {
            ray.direction.x = random_signed(&seed);
            ray.direction.y = random_signed(&seed);
            ray.direction.z = random_signed(&seed);
            part->solid = find_solid(&ray);
        }
    }
    return HSSBEM_OK;
}
