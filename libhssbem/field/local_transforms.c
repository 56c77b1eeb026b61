/* The weights that fit a local transform to the nodes around each vertex. */
#include "field/local_transforms.h"

#include "base/small_eigen.h"
#include "base/status.h"

static vec3 node_position(const surface *shape, node_layout layout, uint32_t node)
{
    return layout == NODES_AT_VERTICES ? shape->vertices[node] : surface_centroid(shape, node);
}

/* Nearer nodes count for more, so that a fit goes by their directions alone. */
static double weight_of(const surface *shape, const transform_fit *fit, vec3 node)
{
    const vec3 offset = vec3_sub(node, shape->vertices[fit->vertex]);
    return vec3_dot(offset, offset) > 0 ? 1 / vec3_dot(offset, offset) : 0;
}

/* Lists the nodes of a fit and places its centre: a vertex's own node, which comes last, or the mean of the others. */
static void gather_nodes(const coarse_surface *coarse, node_layout layout, transform_fit *fit, transform_term *terms)
{
    const surface *const shape = &coarse->shape;
    const uint32_t *const first = &coarse->links.first_leaving[fit->vertex];
    double total = 0;
    for (uint32_t i = first[0]; i < first[1]; i++) {
        const uint32_t side = coarse->links.leaving[i];
        transform_term *const term = &terms[fit->term_count++];
        term->node = layout == NODES_AT_VERTICES ? side_end(shape, side) : side / 3;
        term->to_centre = layout == NODES_AT_VERTICES ? 0 : weight_of(shape, fit, surface_centroid(shape, side / 3));
        total += term->to_centre;
    }
    if (layout == NODES_AT_VERTICES) {
        terms[fit->term_count++] = (transform_term){.node = fit->vertex, .to_centre = 1};
        total = 1;
    }
    vec3 offset = {0, 0, 0};
    for (size_t i = 0; i < fit->term_count; i++) {
        terms[i].to_centre /= total;
        const vec3 node = node_position(shape, layout, terms[i].node);
        offset = vec3_add_scaled(offset, terms[i].to_centre, vec3_sub(node, shape->vertices[fit->vertex]));
    }
    fit->centre = vec3_add(shape->vertices[fit->vertex], offset);
}

/* The tangents are the two directions in which the nodes spread most. Unlike those of the surface, they are well
 * determined on a knife edge too. */
static void fit_tangents(const surface *shape, node_layout layout, transform_fit *fit, transform_term *terms)
{
    double scatter[9] = {0};
    for (size_t i = 0; i < fit->term_count; i++) {
        const vec3 node = node_position(shape, layout, terms[i].node);
        const vec3 arm = vec3_sub(node, fit->centre);
        for (unsigned k = 0; k < 9; k++) {
            scatter[k] += weight_of(shape, fit, node) * vec3_component(arm, k / 3) * vec3_component(arm, k % 3);
        }
    }
    double spreads[3];
    double directions[9];
    hsb_small_eigen(matrix_view(scatter, 3, 3), spreads, matrix_view(directions, 3, 3));
    for (size_t k = 0; k < 2; k++) {
        fit->axes[k].direction = vec3_load(directions + 3 * (2 - k));
        double sum = 0;
        for (size_t i = 0; i < fit->term_count; i++) {
            const vec3 node = node_position(shape, layout, terms[i].node);
            terms[i].to_tangents[k] = weight_of(shape, fit, node) *
                                      vec3_dot(vec3_sub(node, fit->centre), fit->axes[k].direction) / spreads[2 - k];
            sum += terms[i].to_tangents[k];
        }
        terms[fit->term_count - 1].to_tangents[k] -= sum; /* a translation changes no tangent */
    }
    fit->axes[2].direction = vec3_cross(fit->axes[0].direction, fit->axes[1].direction);
}

hssbem_status hsb_transform_fits_create(const coarse_surface *coarse, node_layout layout, arena *owner,
                                        transform_fits *made)
{
    const surface *const shape = &coarse->shape;
    *made = (transform_fits){.origin = box_centre(coarse->bounds)};
    made->fits = HSB_ALLOCATE(owner, shape->triangle_count, transform_fit); /* a closed surface has no more vertices */
    made->terms = HSB_ALLOCATE(owner, 4 * shape->triangle_count, transform_term);
    HSB_TRY(hsb_arena_status(owner));
    transform_term *terms = made->terms;
    for (uint32_t v = 0; v < shape->vertex_count; v++) {
        if (vertex_is_used(&coarse->links, v)) {
            transform_fit *const fit = &made->fits[made->count++];
            fit->vertex = v;
            gather_nodes(coarse, layout, fit, terms);
            fit_tangents(shape, layout, fit, terms);
            const vec3 vertex = shape->vertices[v];
            const vec3 lever = vec3_add_scaled(vec3_sub(vertex, fit->centre), -0.5, vec3_sub(vertex, made->origin));
            for (size_t k = 0; k < 3; k++) {
                fit->axes[k].lever = vec3_dot(fit->axes[k].direction, lever);
            }
            terms += fit->term_count;
        }
    }
    return HSSBEM_OK;
}
