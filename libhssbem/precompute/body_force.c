/* With the body force b, the bulk modulus k and the shear modulus mu, the fields are
 *
 *     gravity, b constant:    u = (|x|^2 b / 2 - (b.x) x) / (3 k)      stress = -(b.x) I
 *     turning, b = w x x:     u = -|x|^2 b / (10 mu)                   stress = -(b x' + x b') / 5
 *
 * They are not linear on a triangle. What does work on a traction is their mean there, so the vertices get values that
 * keep the means, to a higher order than their own values would. */
#include "precompute/body_force.h"

#include "base/status.h"
#include "kernel/rules.h"

/* One field at one point. */
typedef struct field_sample {
    bool turns;
    vec3 position;
    vec3 body_force;
} field_sample;

static field_sample sample_at(relative_material material, size_t k, vec3 position)
{
    const screw pattern = body_force_pattern(k);
    return (field_sample){k < TURNING_COUNT, position,
                          vec3_scale(material.density, screw_displacement(&pattern, position))};
}

static vec3 displacement_of(relative_material material, field_sample at)
{
    const vec3 x = at.position;
    const vec3 b = at.body_force;
    if (at.turns) {
        return vec3_scale(-vec3_dot(x, x) / (10 * material.shear_modulus), b);
    }
    return vec3_scale(1 / (3 * bulk_modulus(material)),
                      vec3_add_scaled(vec3_scale(vec3_dot(x, x) / 2, b), -vec3_dot(b, x), x));
}

static vec3 traction_of(field_sample at, vec3 normal)
{
    const vec3 x = at.position;
    const vec3 b = at.body_force;
    if (at.turns) {
        return vec3_add_scaled(vec3_scale(-vec3_dot(x, normal) / 5, b), -vec3_dot(b, normal) / 5, x);
    }
    return vec3_scale(-vec3_dot(b, x), normal);
}

/* The density of energy has one degree d in x, so its integral is the flux of x / (d + 3) times it. This is the factor
 * of x. A pressure does no work on the strain of turning, which keeps volumes. */
static double energy_flux(relative_material material, field_sample first, field_sample second)
{
    const vec3 x = first.position;
    if (first.turns != second.turns) {
        return 0;
    }
    if (first.turns) {
        return vec3_dot(first.body_force, second.body_force) * vec3_dot(x, x) / (25 * material.shear_modulus) / 7;
    }
    return vec3_dot(first.body_force, x) * vec3_dot(second.body_force, x) / bulk_modulus(material) / 5;
}

typedef struct surface_sums {
    const surface *boundary;
    relative_material material;
    /* Its displacements are those at the vertices, and its bulges each hat function's integral of what they miss. */
    carrying_fields *fields;
    double *areas; /* the integral of each hat function */
} surface_sums;

/* The normal is as long as the area that the point stands for. */
static void add_point(const surface_sums *sums, const uint32_t corners[3], vec3 hats, vec3 normal)
{
    const carrying_fields *const fields = sums->fields;
    const double area = vec3_length(normal);
    vec3 position = {0, 0, 0};
    for (size_t c = 0; c < 3; c++) {
        position = vec3_add_scaled(position, vec3_component(hats, c), sums->boundary->vertices[corners[c]]);
        sums->areas[corners[c]] += vec3_component(hats, c) * area;
    }
    field_sample samples[RIGID_COUNT];
    for (size_t k = 0; k < RIGID_COUNT; k++) {
        samples[k] = sample_at(sums->material, k, position);
        const vec3 force = traction_of(samples[k], normal);
        vec3 bulge = displacement_of(sums->material, samples[k]);
        for (size_t c = 0; c < 3; c++) {
            bulge =
                vec3_add_scaled(bulge, -vec3_component(hats, c), matrix_vector(fields->displacements, corners[c], k));
        }
        for (size_t c = 0; c < 3; c++) {
            matrix_add_vector(fields->forces, corners[c], k, vec3_component(hats, c), force);
            matrix_add_vector(fields->bulges, corners[c], k, vec3_component(hats, c) * area, bulge);
        }
        for (size_t j = 0; j <= k; j++) {
            *matrix_at(fields->energies, k, j) +=
                vec3_dot(position, normal) * energy_flux(sums->material, samples[k], samples[j]);
        }
    }
}

hssbem_status hsb_carry_body_forces(const surface *boundary, relative_material material, arena *owner,
                                    carrying_fields *fields)
{
    const size_t rows = 3 * boundary->vertex_count;
    *fields = (carrying_fields){.displacements = matrix_allocate(owner, rows, RIGID_COUNT),
                                .bulges = matrix_allocate(owner, rows, RIGID_COUNT),
                                .forces = matrix_allocate(owner, rows, RIGID_COUNT),
                                .energies = matrix_allocate(owner, RIGID_COUNT, RIGID_COUNT)};
    const surface_sums sums = {boundary, material, fields, HSB_ALLOCATE(owner, boundary->vertex_count, double)};
    HSB_TRY(hsb_arena_status(owner));
    for (size_t k = 0; k < RIGID_COUNT; k++) {
        for (size_t v = 0; v < boundary->vertex_count; v++) {
            matrix_add_vector(fields->displacements, v, k, 1,
                              displacement_of(material, sample_at(material, k, boundary->vertices[v])));
        }
    }
    for (size_t t = 0; t < boundary->triangle_count; t++) {
        const vec3 normal = surface_area_normal(boundary, t);
        for (unsigned point = 0; point < SHORT_RULE_POINTS; point++) {
            add_point(&sums, boundary->triangles[t].corners, rule_hats(&hsb_short_rule, point),
                      vec3_scale(hsb_short_rule.weights[point], normal));
        }
    }
    hsb_matrix_mirror(fields->energies);
    for (size_t k = 0; k < RIGID_COUNT; k++) {
        for (size_t v = 0; v < boundary->vertex_count; v++) {
            const vec3 bulge =
                vec3_scale(sums.areas[v] > 0 ? 1 / sums.areas[v] : 0, matrix_vector(fields->bulges, v, k));
            vec3_store(bulge, matrix_at(fields->bulges, 3 * v, k));
            matrix_add_vector(fields->displacements, v, k, 1, bulge);
            screw_add_scaled(&fields->resultants[k], -1,
                             screw_of_force(boundary->vertices[v], matrix_vector(fields->forces, v, k)));
        }
    }
    return HSSBEM_OK;
}

/* The gradient is at most quadratic, so its mean is its value at the centre plus that of the covariance. */
mat3 hsb_mean_carrying_gradient(relative_material material, size_t k, vec3 centre, const mat3 *covariance)
{
    const vec3 x = centre;
    const vec3 b = sample_at(material, k, x).body_force;
    mat3 squares = *covariance;
    mat3_add_dyad(&squares, x, x);
    const double square = squares.columns[0].x + squares.columns[1].y + squares.columns[2].z;
    mat3 gradient = mat3_identity();
    for (size_t j = 0; j < 3; j++) {
        const vec3 axis = gradient.columns[j];
        const vec3 turned =
            sample_at(material, k, vec3_add_scaled(vec3_scale(square, axis), 2, squares.columns[j])).body_force;
        const vec3 swirl = vec3_cross(axis, vec3_cross(b, x));
        gradient.columns[j] = k < TURNING_COUNT ? vec3_scale(-1 / (10 * material.shear_modulus), turned)
                                                : vec3_scale(1 / (3 * bulk_modulus(material)),
                                                             vec3_add_scaled(swirl, -vec3_dot(b, x), axis));
    }
    return gradient;
}

matrix hsb_rigid_columns(size_t count, const vec3 *points, size_t rows, arena *owner)
{
    const matrix rigid = matrix_allocate(owner, rows, RIGID_COUNT);
    for (size_t k = 0; rigid.data != NULL && k < RIGID_COUNT; k++) {
        const screw motion = body_force_pattern(k);
        for (size_t i = 0; i < count; i++) {
            matrix_add_vector(rigid, i, k, 1, screw_displacement(&motion, points[i]));
        }
    }
    return rigid;
}
