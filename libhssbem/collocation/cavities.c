/* The pressure in a cavity. As the Poisson ratio nears 0.5, G loses the even pressure on each closed surface. For the
 * outer one that is right, as the volume cannot change. For a cavity, G^-1 divides the error of the discretisation by
 * 1 - 2 nu, and the cavity cannot swell.
 *
 * So each cavity's pressure is taken from Betti's theorem instead,  sum area t.v = sum area u.t(v),  with a field that
 * is elastic at any ratio and swells that cavity alone: v = the sum over its triangles of n P. It is a gradient and
 * has no divergence, so t(v) = 2 grad(v) n. */
#include "base/disjoint_sets.h"
#include "base/lapack.h"
#include "base/sizes.h"
#include "base/status.h"
#include "collocation/assemble.h"
#include "kernel/point_influence.h"

/* Each has a column for each cavity. */
typedef struct betti_fields {
    matrix normals;       /* on the cavity, and zero elsewhere */
    matrix displacements; /* area v */
    matrix tractions;     /* area t(v) */
} betti_fields;

static vec3 *vectors_of(matrix fields, size_t cavity)
{
    return (vec3 *)matrix_at(fields, 0, cavity);
}

/* Gives each triangle the number of its cavity, or HSB_NONE. A cavity's shell bounds a negative volume. */
static hssbem_status find_cavities(const surface *boundary, arena *scratch, uint32_t *cavities, size_t *count)
{
    uint32_t *const shells = sets_allocate(scratch, boundary->vertex_count);
    uint32_t *const numbers = HSB_ALLOCATE(scratch, boundary->vertex_count, uint32_t);
    double *const volumes = HSB_ALLOCATE(scratch, boundary->vertex_count, double);
    HSB_TRY(hsb_arena_status(scratch));
    for (size_t t = 0; t < boundary->triangle_count; t++) {
        const uint32_t *const corners = boundary->triangles[t].corners;
        sets_merge(shells, corners[0], corners[1]);
        sets_merge(shells, corners[0], corners[2]);
    }
    for (size_t t = 0; t < boundary->triangle_count; t++) {
        const uint32_t shell = cavities[t] = sets_find(shells, boundary->triangles[t].corners[0]);
        const vec3 offset = vec3_sub(surface_centroid(boundary, t), boundary->vertices[shell]);
        volumes[shell] += vec3_dot(offset, surface_area_normal(boundary, t));
    }
    *count = 0;
    for (size_t v = 0; v < boundary->vertex_count; v++) {
        numbers[v] = volumes[v] < 0 ? (uint32_t)(*count)++ : HSB_NONE;
    }
    for (size_t t = 0; t < boundary->triangle_count; t++) {
        cavities[t] = numbers[cavities[t]];
    }
    return HSSBEM_OK;
}

static void add_source(const panel *faces, size_t count, size_t source, size_t cavity, const betti_fields *fields)
{
    const influence_kernels *const kernels = HSB_FOR_TARGET(hsb_influence_kernels, CPU_PLAIN);
    const vec3 n = vectors_of(fields->normals, cavity)[source] = faces[source].normal;
    vec3 *const displacements = vectors_of(fields->displacements, cavity);
    vec3 *const tractions = vectors_of(fields->tractions, cavity);
    for (size_t i = 0; i < count; i++) {
        vec3 gradient;
        const double potential = kernels->potential(&faces[source], faces[i].centroid, &gradient);
        const double jump = i == source ? 2 * HSB_PI : 0; /* to the side of the material */
        displacements[i] = vec3_add_scaled(displacements[i], faces[i].area * potential, n);
        tractions[i] =
            vec3_add_scaled(tractions[i], 2 * faces[i].area * (vec3_dot(gradient, faces[i].normal) + jump), n);
    }
}

/* The centroids leave a small net force, with which a translation would change the pressure. */
static void balance(const panel *faces, size_t count, vec3 *forces)
{
    vec3 total = {0};
    double area = 0;
    for (size_t i = 0; i < count; i++) {
        total = vec3_add(total, forces[i]);
        area += faces[i].area;
    }
    for (size_t i = 0; i < count; i++) {
        forces[i] = vec3_add_scaled(forces[i], -faces[i].area / area, total);
    }
}

hssbem_status hsb_collocation_mend_cavities(const surface *boundary, arena *scratch, matrix a)
{
    const size_t count = boundary->triangle_count;
    uint32_t *const cavities = HSB_ALLOCATE(scratch, count, uint32_t);
    size_t cavity_count;
    HSB_TRY(find_cavities(boundary, scratch, cavities, &cavity_count));
    if (cavity_count == 0) {
        return HSSBEM_OK;
    }
    panel *const faces = HSB_ALLOCATE(scratch, count, panel);
    const betti_fields fields = {matrix_allocate(scratch, a.rows, cavity_count),
                                 matrix_allocate(scratch, a.rows, cavity_count),
                                 matrix_allocate(scratch, a.rows, cavity_count)};
    const matrix fluxes = matrix_allocate(scratch, cavity_count, cavity_count);
    const matrix pressures = matrix_allocate(scratch, cavity_count, a.rows);
    HSB_TRY(hsb_arena_status(scratch));
    for (size_t t = 0; t < count; t++) {
        faces[t] = hsb_panel(boundary, t);
    }
    for (size_t t = 0; t < count; t++) {
        if (cavities[t] != HSB_NONE) {
            add_source(faces, count, t, cavities[t], &fields);
        }
    }
    for (size_t cavity = 0; cavity < cavity_count; cavity++) {
        balance(faces, count, vectors_of(fields.tractions, cavity));
    }
    /* a += normals pressures, so that  displacements' a = tractions'. */
    hsb_multiply(1, fields.displacements, TRANSPOSED, fields.normals, AS_IS, 0, fluxes);
    hsb_matrix_transpose(fields.tractions, pressures);
    hsb_multiply(-1, fields.displacements, TRANSPOSED, a, AS_IS, 1, pressures);
    HSB_TRY(hsb_solve_general(fluxes, pressures));
    hsb_multiply(1, fields.normals, AS_IS, pressures, AS_IS, 1, a);
    return HSSBEM_OK;
}
