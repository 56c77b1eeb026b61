/* The true gradient of the displacement is continuous inside a solid. On a triangle the computed one follows from the
 * corners and the traction, and it jumps at each edge. The energy that is locked in such a kink is about the square of
 * the jump, times the volume that it disturbs. */
#include "precompute/refinement/estimate.h"

#include "base/status.h"
#include "kernel/panel.h"
#include "mesh/adjacency.h"
#include "mesh/queries.h"

static const double turning_gain = 0.01;
static const double straining_gain = 0.01;
static const double anchor_gain = 0.01;
static const double thin_onset = 1;
/* A point or a line holds less and less as its triangles shrink, without limit. So they count only while their edges
 * are longer than this share of the solid's thickness. */
static const double finest_at_pin = 0.5;

typedef enum triangle_role { LOADED, CLAMPED, PINNED } triangle_role;

typedef struct facet {
    panel face;
    double thickness; /* of the solid below it */
    triangle_role role;
    vec3 gradient[3]; /* of each component of the shape at hand */
    double locked;    /* energy in that shape */
} facet;

static hssbem_status describe_facets(const surface *boundary, size_t free_count, arena *scratch, facet *facets)
{
    box_tree tree;
    HSB_TRY(hsb_surface_tree_build(boundary, scratch, &tree));
    bool *const clamped = HSB_TAKE(scratch, boundary->vertex_count, bool);
    HSB_TRY(hsb_arena_status(scratch));
    for (uint32_t t = 0; t < boundary->triangle_count; t++) {
        const panel face = hsb_panel(boundary, t);
        const surface_point far =
            hsb_cast_ray(boundary, &tree, face.centroid, vec3_scale(-1, face.normal), HUGE_VAL, t);
        facets[t] = (facet){.face = face, .thickness = far.triangle != HSB_NONE ? far.distance : HUGE_VAL};
        if (face.vertices[0] >= free_count && face.vertices[1] >= free_count && face.vertices[2] >= free_count) {
            facets[t].role = CLAMPED;
            clamped[face.vertices[0]] = clamped[face.vertices[1]] = clamped[face.vertices[2]] = true;
        }
    }
    for (size_t side = 0; side < 3 * boundary->triangle_count; side++) {
        facet *const at = &facets[side / 3];
        const uint32_t corner = at->face.vertices[side % 3];
        if (corner >= free_count && !clamped[corner] &&
            surface_longest_edge(boundary, side / 3) < finest_at_pin * at->thickness) {
            at->role = PINNED;
        }
    }
    return HSSBEM_OK;
}

/* The gradient is G + a n', where G is that along the surface, and a is such that the stress bears the traction t:
 * along the surface  a = t - G' n,  and across it  a = ((1/2 - nu) t - nu trace G) / (1 - nu). */
static void find_gradient(const double *displacements, const double *tractions, double poisson, facet *at)
{
    const vec3 normal = at->face.normal;
    vec3 traction = {0, 0, 0};
    vec3 tilt = {0, 0, 0};
    double spread = 0;
    at->gradient[0] = at->gradient[1] = at->gradient[2] = (vec3){0, 0, 0};
    for (size_t k = 0; k < 3; k++) {
        const size_t row = 3 * (size_t)at->face.vertices[k];
        const vec3 moved = vec3_load(displacements + row);
        const vec3 slope = vec3_cross(normal, panel_curl(&at->face, k));
        for (size_t i = 0; i < 3; i++) {
            at->gradient[i] = vec3_add_scaled(at->gradient[i], vec3_component(moved, i), slope);
        }
        traction = vec3_add_scaled(traction, 1.0 / 3, vec3_load(tractions + row));
        tilt = vec3_add_scaled(tilt, vec3_dot(moved, normal), slope);
        spread += vec3_dot(moved, slope);
    }
    const double pull = vec3_dot(traction, normal);
    const double across = ((0.5 - poisson) * pull - poisson * spread) / (1 - poisson);
    const vec3 a = vec3_add_scaled(vec3_sub(traction, tilt), across - pull, normal);
    for (size_t i = 0; i < 3; i++) {
        at->gradient[i] = vec3_add_scaled(at->gradient[i], vec3_component(a, i), normal);
    }
}

/* The energy that a triangle locks in the kink along one of its sides. */
static double kink_energy(const facet *at, size_t side, const facet *beyond)
{
    if (at->role != LOADED || beyond->role == PINNED) {
        return 0;
    }
    double straining = 0;
    double turning = 0;
    for (size_t i = 0; i < 3; i++) {
        for (size_t j = 0; j < 3; j++) {
            const double jump = vec3_component(vec3_sub(at->gradient[i], beyond->gradient[i]), j);
            const double mirrored = vec3_component(vec3_sub(at->gradient[j], beyond->gradient[j]), i);
            straining += (jump + mirrored) * (jump + mirrored) / 4;
            turning += (jump - mirrored) * (jump - mirrored) / 4;
        }
    }
    const double depth = 1 / (at->face.slopes[side] + thin_onset / at->thickness);
    const double gain = beyond->role == CLAMPED ? anchor_gain : straining_gain;
    return 2 * at->face.area * depth * (gain * straining + turning_gain * turning);
}

hssbem_status hsb_estimate_error(const part_job *job, const model_part *part, const soft_shapes *shapes, arena *owner,
                                 mesh_error *error)
{
    const size_t count = job->boundary.triangle_count;
    adjacency links;
    HSB_TRY(hsb_find_adjacency(&job->boundary, owner, &links));
    facet *const facets = HSB_TAKE(owner, count, facet);
    *error = (mesh_error){.triangle_missed = HSB_TAKE(owner, count, double)};
    HSB_TRY(hsb_arena_status(owner));
    HSB_TRY(describe_facets(&job->boundary, part->free_count, owner, facets));

    for (size_t k = 0; k < shapes->count && shapes->works[k] > 0; k++) {
        for (size_t t = 0; t < count; t++) {
            find_gradient(matrix_at(shapes->displacements, 0, k), matrix_at(shapes->tractions, 0, k), job->poisson,
                          &facets[t]);
        }
        double locked = 0;
        for (size_t t = 0; t < count; t++) {
            facets[t].locked = 0;
            for (size_t side = 0; side < 3; side++) {
                facets[t].locked += kink_energy(&facets[t], side, &facets[links.twins[3 * t + side] / 3]);
            }
            locked += facets[t].locked;
        }
        for (size_t t = 0; t < count; t++) {
            error->triangle_missed[t] += facets[t].locked;
        }
        error->work += shapes->works[k];
        error->missed += locked;
    }
    return HSSBEM_OK;
}
