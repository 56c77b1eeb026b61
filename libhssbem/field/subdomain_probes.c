/* Fields are found along the axes of the mesh, as those of linear elasticity, and then placed in the world. */
#include "field/subdomain_probes.h"

#include <string.h>

#include "base/status.h"
#include "body/placement.h"
#include "model/galerkin.h"

/* A point's field is a weighted sum of that at three vertices and at a deep point. */
typedef struct point_blend {
    double weights[4];
    uint32_t sources[4];
} point_blend;

/* Where a point is in its part, for the body's pose and its cells. */
typedef struct point_seat {
    vec3 position;
    cell_blend cells;
} point_seat;

/* `flags` is room for the part's points. */
static point_seat find_seat(const media *all, const subdomain_probe *at, const location *point, const footing *place,
                            bool *flags)
{
    const double at_corner = 1 - 1e-9;
    const cell_set *const cells = &at->part->galerkin->cells;
    const vec3 position = medium_part_position(at->in, at->part, footing_position(at->in, place));
    if (cells->count == 0) {
        return (point_seat){.position = position};
    }
    for (size_t k = 0; k < 3; k++) {
        const uint32_t source = at->in->sources[place->corners[k]];
        if (place->weights[k] > at_corner && source < at->part->point_count) {
            return (point_seat){position, cells->blends[source]};
        }
    }
    const bool *const is_behind =
        has_slits(&all->slits) ? hsb_points_behind_slits(&all->slits, at->part, hsb_clear_position(all, point), flags)
                               : NULL;
    return (point_seat){position, hsb_cell_blend_inside(at->part, cells, position, is_behind)};
}

hssbem_status hsb_subdomain_fill(const media *all, const location *locations, bool with_stresses, arena *owner,
                                 subdomain_probe *made)
{
    const hssbem_model *const model = all->model;
    made->part = &model->parts[made->in->part];
    const size_t vertex_count = made->in->boundary.vertex_count;
    vec3 *const deep_points = HSB_ALLOCATE(owner, made->count, vec3);
    made->blends = HSB_ALLOCATE(owner, made->count, point_blend);
    made->seats = HSB_ALLOCATE(owner, made->count, point_seat);
    made->is_corner = HSB_ALLOCATE(owner, vertex_count, bool);
    made->deep_displacements = HSB_ALLOCATE(owner, made->count + 1, vec3);
    made->deep_stresses = HSB_ALLOCATE(owner, with_stresses ? made->count + 1 : 0, tensor);
    made->vertex_stresses = HSB_ALLOCATE(owner, with_stresses ? vertex_count : 0, tensor);
    bool *const flags = HSB_ALLOCATE(owner, made->part->point_count, bool);
    HSB_TRY(hsb_arena_status(owner));
    size_t deep_count = 0;
    for (size_t i = 0; i < made->count; i++) {
        const footing place = hsb_find_footing(made->in, &locations[made->points[i]]);
        point_blend *const mix = &made->blends[i];
        for (size_t k = 0; k < 3; k++) {
            mix->weights[k] = place.weights[k];
            mix->sources[k] = place.corners[k];
            made->is_corner[place.corners[k]] |= place.weights[k] != 0;
        }
        mix->weights[3] = place.deep_weight;
        mix->sources[3] = (uint32_t)(place.deep_weight > 0 ? deep_count : made->count);
        made->seats[i] = find_seat(all, made, &locations[made->points[i]], &place, flags);
        deep_points[deep_count] = place.deep;
        deep_count += place.deep_weight > 0;
    }
    hsb_arena_drop(owner, flags);
    if (with_stresses) {
        HSB_TRY(hsb_recovery_create(made->in, owner, &made->fits));
    }
    if (deep_count > 0) {
        HSB_TRY(hsb_deep_field_create(made->in, deep_count, deep_points, model->settings.tolerance, with_stresses,
                                      owner, &made->deep));
    }
    return HSSBEM_OK;
}

static vec3 place_displacement(const subdomain_probe *at, const point_seat *seat, vec3 displacement)
{
    return hsb_placement_apply(at->in->state.place, &seat->cells, vec3_scale(at->part->size, seat->position),
                               displacement);
}

void hsb_subdomain_displacements(const subdomain_probe *at, double *xyz)
{
    const bool is_plain = placement_is_plain(at->in->state.place);
    if (at->deep.count > 0) {
        hsb_deep_displacements(&at->deep, at->deep_displacements);
    }
    for (size_t i = 0; i < at->count; i++) {
        const point_blend *const mix = &at->blends[i];
        vec3 sum = vec3_scale(mix->weights[3], at->deep_displacements[mix->sources[3]]);
        for (size_t k = 0; k < 3; k++) {
            sum = vec3_add_scaled(sum, mix->weights[k], at->in->state.displacements[mix->sources[k]]);
        }
        vec3_store(is_plain ? sum : place_displacement(at, &at->seats[i], sum), xyz + 3 * (size_t)at->points[i]);
    }
}

/* Takes a linear stress to Cauchy's. At finite strain it is Biot's, which the stretch U takes to  stress U / det U. */
static tensor true_stress(const subdomain_probe *at, const point_seat *seat, tensor stress)
{
    if (placement_is_linear(at->in->state.place)) {
        return stress;
    }
    const mat3 stretch = hsb_placement_map(at->in->state.place, &seat->cells).stretch;
    const mat3 entries = tensor_entries(&stress);
    const mat3 product = mat3_product(&entries, &stretch);
    tensor sum = {{0}};
    tensor_add_scaled(&sum, 1 / mat3_determinant(&stretch), tensor_of_matrix(&product));
    return sum;
}

/* Takes it to the stretch, less the identity. */
static tensor true_strain(const subdomain_probe *at, const point_seat *seat, tensor stress)
{
    tensor strain = strain_of_stress(stress, at->in->state.shear_modulus, at->in->material.poisson);
    if (!placement_is_linear(at->in->state.place)) {
        const mat3 surplus = hsb_placement_map(at->in->state.place, &seat->cells).surplus;
        tensor_add_scaled(&strain, 1, tensor_of_matrix(&surplus));
    }
    return strain;
}

static void read_tensors(const subdomain_probe *at,
                         tensor (*measure)(const subdomain_probe *at, const point_seat *seat, tensor stress),
                         double *values)
{
    if (at->deep.count > 0) {
        double sum = 0;
        for (size_t i = 0; i < at->deep.sample_count; i++) {
            const tensor stress = hsb_recover_stress(&at->fits, at->in, at->deep.samples[i]);
            sum += tensor_norm(&stress);
        }
        hsb_deep_stresses(&at->deep, sum / (double)at->deep.sample_count, at->deep_stresses);
    }
    for (size_t v = 0; v < at->in->boundary.vertex_count; v++) {
        if (at->is_corner[v]) {
            at->vertex_stresses[v] = hsb_recover_stress(&at->fits, at->in, v);
        }
    }
    for (size_t i = 0; i < at->count; i++) {
        const point_blend *const mix = &at->blends[i];
        tensor sum = {{0}};
        for (size_t k = 0; k < 4; k++) {
            tensor_add_scaled(&sum, mix->weights[k],
                              (k < 3 ? at->vertex_stresses : at->deep_stresses)[mix->sources[k]]);
        }
        sum = measure(at, &at->seats[i], sum);
        if (!placement_is_plain(at->in->state.place)) {
            const mat3 rotation = hsb_placement_rotation(at->in->state.place, &at->seats[i].cells);
            sum = tensor_turned(&sum, &rotation);
        }
        memcpy(values + (size_t)TENSOR_SIZE * at->points[i], &sum, sizeof sum);
    }
}

void hsb_subdomain_stresses(const subdomain_probe *at, double *stresses)
{
    read_tensors(at, true_stress, stresses);
}

void hsb_subdomain_strains(const subdomain_probe *at, double *strains)
{
    read_tensors(at, true_strain, strains);
}
