/* The cells of built models, against fields that are known exactly. */
#include "base/box.h"
#include "base/lapack.h"
#include "base/mat3.h"
#include "model/galerkin.h"
#include "precompute/builder.h"
#include "precompute/response.h"
#include "support/model_cache.h"
#include "support/organ.h"

static const vec3 bar = {4, 1, 1};
/* It has a change of volume, as the linear strain of a large turn has. */
static const mat3 strain = {{{-1, 0.3, 0.2}, {0.3, -0.7, -0.4}, {0.2, -0.4, 0.1}}};

typedef struct cell_model {
    hssbem_model *model;
    const model_part *part;
    const cell_set *set;
    size_t size; /* of H */
} cell_model;

/* It destroys the builder. */
static cell_model build(hssbem_builder *builder)
{
    hssbem_model *const model = load_or_build_model(builder);
    hssbem_builder_destroy(builder);
    const cell_set *const set = &model->parts->galerkin->cells;
    return (cell_model){model, model->parts, set, CELL_ROWS * set->count};
}

static double trace_of(const mat3 *a)
{
    return a->columns[0].x + a->columns[1].y + a->columns[2].z;
}

static mat3 symmetric_part(const mat3 *a)
{
    mat3 half = mat3_identity();
    for (size_t j = 0; j < 3; j++) {
        half.columns[j] = vec3_scale(0.5, vec3_add(a->columns[j], mat3_apply_transposed(a, half.columns[j])));
    }
    return half;
}

static double distance_between(mat3 a, mat3 b)
{
    double square = 0;
    for (size_t j = 0; j < 3; j++) {
        square += vec3_squared_distance(a.columns[j], b.columns[j]);
    }
    return sqrt(square);
}

/* D H, which is the linear stress times the volume. */
static mat3 linear_stress(const part_cell *cell, const mat3 *gradient)
{
    const double pressure = (cell->bulk_modulus - 2 * cell->shear_modulus / 3) * trace_of(gradient);
    mat3 stress = symmetric_part(gradient);
    for (size_t j = 0; j < 3; j++) {
        stress.columns[j] = vec3_add_scaled(vec3_scale(2 * cell->shear_modulus * cell->volume, stress.columns[j]),
                                            pressure * cell->volume, mat3_identity().columns[j]);
    }
    return stress;
}

/* H = K^-1 loads */
static mat3 *gradients_under(const cell_model *m, const void *loads)
{
    double *const stiffness = TEST_ARRAY(m->size * m->size, double);
    double *const gradients = memcpy(TEST_ARRAY(m->size, double), loads, m->size * sizeof(double));
    memcpy(stiffness, m->set->stiffness, m->size * m->size * sizeof(double));
    ASSERT_OK(hsb_solve_general(matrix_view(stiffness, m->size, m->size), matrix_view(gradients, m->size, 1)));
    return (mat3 *)gradients;
}

static const float *shape_row(const cell_model *m, size_t point, size_t k)
{
    return m->set->shapes + (m->part->galerkin->compliance.point_rows[point] + k) * cell_width(m->set);
}

/* Psi H at a free point. */
static vec3 displacement_at(const cell_model *m, const mat3 *gradients, size_t point)
{
    float scaled[3];
    for (size_t k = 0; k < 3; k++) {
        double sum = 0;
        for (size_t j = 0; j < m->size; j++) {
            sum += (double)shape_row(m, point, k)[j] * ((const double *)gradients)[j];
        }
        scaled[k] = (float)sum;
    }
    return unscale_displacement(&m->part->galerkin->axes[point], scaled);
}

/* The loads that would give the cells beyond some x this strain, if they were free. */
static mat3 *stress_beyond(const cell_model *m, double x, const mat3 *wanted)
{
    mat3 *const loads = TEST_ARRAY(m->set->count, mat3);
    for (size_t c = 0; c < m->set->count; c++) {
        loads[c] = m->set->cells[c].centre.x > x ? linear_stress(&m->set->cells[c], wanted) : (mat3){0};
    }
    return loads;
}

/* The cells and the points beyond some x have one gradient, whose symmetric part is `strain`. */
static void assert_uniform_beyond(const cell_model *m, double x, const mat3 *gradients, double bound)
{
    size_t last = 0;
    for (size_t c = 0; c < m->set->count; c++) {
        last = m->set->cells[c].centre.x > m->set->cells[last].centre.x ? c : last;
    }
    ck_assert_double_lt(distance_between(symmetric_part(&gradients[last]), strain), bound);
    for (size_t c = 0; c < m->set->count; c++) {
        if (m->set->cells[c].centre.x > x) {
            ck_assert_double_lt(distance_between(gradients[c], gradients[last]), bound);
        }
    }
    vec3 shift = {(double)NAN, 0, 0};
    for (size_t point = 0; point < m->part->free_count; point++) {
        if (m->part->points[point].x > x) {
            const vec3 rest =
                vec3_sub(displacement_at(m, gradients, point), mat3_apply(&gradients[last], m->part->points[point]));
            shift = isnan(shift.x) ? rest : shift;
            ck_assert_double_lt(vec3_distance(rest, shift), bound);
        }
    }
}

static void add_lump(hssbem_builder *builder, double edge, vec3 at, double stiffening, double poisson)
{
    hssbem_mesh *const cube = box_mesh((vec3){edge, edge, edge}, edge > 0.3 ? 2 : 1, 1, 1);
    hssbem_mesh *lump;
    ASSERT_OK(hssbem_mesh_transform(cube, (double[]){1, 0, 0, at.x, 0, 1, 0, at.y, 0, 0, 1, at.z}, &lump));
    ASSERT_OK(stiffening > 0 ? hssbem_builder_add_inclusion(builder, lump, stiffening * ORGAN_YOUNG, poisson, 0)
                             : hssbem_builder_add_cavity(builder, lump));
    hssbem_mesh_destroy(cube);
    hssbem_mesh_destroy(lump);
}

static hssbem_builder *bar_builder(double poisson, double anchored_below, const compliance_route *route)
{
    return make_builder(box_mesh(bar, 12, 3, 3), (organ_recipe){poisson, anchored_below, 0, route});
}

static const struct {
    double poisson;
    const compliance_route *route;
    double bound;
} settings[] = {{0, &hsb_dense_route, 1e-3},
                {0.45, &hsb_dense_route, 1e-3},
                {0.5, &hsb_dense_route, 1e-3},
                {0.45, &hsb_hierarchical_route, 5e-3},
                {0.5, &hsb_hierarchical_route, 5e-3}};
enum { SETTING_COUNT = sizeof settings / sizeof *settings };

/* This is before anything is bounded. By Jensen's inequality, no field has less energy than its cells' means. */
START_TEST(the_compliance_of_cells_lies_between_zero_and_that_of_free_ones)
{
    hssbem_builder *const builder =
        make_builder(crescent_mesh(600), (organ_recipe){settings[_i].poisson, -2.5, 0, settings[_i].route});
    arena memory = {0};
    hssbem_model *model;
    part_job *job;
    solid_response response;
    ASSERT_OK(hsb_model_allocate(&model));
    ASSERT_OK(hsb_plan_model(builder, hsb_galerkin_build.leaf_size, &memory, model, &job));
    ASSERT_OK(hsb_find_response(job, model->parts, &(thread_pool){0}, &memory, &response));
    const size_t size = CELL_ROWS * response.cell_count;
    const matrix factor = matrix_allocate(&memory, size, size);
    const matrix linear = matrix_allocate(&memory, size, size);
    hsb_matrix_copy(matrix_block(response.case_works, GRAVITY_CASE_COUNT, GRAVITY_CASE_COUNT, size, size), factor);
    ck_assert(hsb_cholesky(factor));
    for (size_t j = 0; j < size; j++) {
        double unit[CELL_ROWS] = {0};
        unit[j % CELL_ROWS] = 1;
        mat3 gradient;
        memcpy(&gradient, unit, sizeof gradient);
        const mat3 stress = linear_stress(&response.cells[j / CELL_ROWS], &gradient);
        memcpy(matrix_at(linear, j - j % CELL_ROWS, j), &stress, sizeof stress);
    }
    hsb_multiply_lower(1, FROM_LEFT, factor, TRANSPOSED, linear);
    hsb_multiply_lower(1, FROM_RIGHT, factor, AS_IS, linear);
    double *const values = TEST_ARRAY(size, double);
    ASSERT_OK(hsb_eigen(linear, values));
    ck_assert_double_eq_tol(values[0], 1, settings[_i].bound);
    hsb_arena_free(&memory);
    hssbem_model_destroy(model);
    hssbem_builder_destroy(builder);
}
END_TEST

START_TEST(a_uniform_stress_gives_a_free_solid_a_uniform_strain)
{
    const cell_model m = build(
        make_builder(crescent_mesh(600), (organ_recipe){settings[_i].poisson, NO_ANCHORS, 0, settings[_i].route}));
    ck_assert_uint_eq(m.set->count, 32);
    assert_uniform_beyond(&m, -2, gradients_under(&m, stress_beyond(&m, -2, &strain)), settings[_i].bound);
    hssbem_model_destroy(m.model);
}
END_TEST

/* What happens at the lobe's root dies away within a few thicknesses. */
START_TEST(so_it_does_to_a_free_lobe_of_an_anchored_one)
{
    const organ_recipe recipe = {settings[_i].poisson, -5.99, 0, settings[_i].route};
    const cell_model m = build(make_builder(box_mesh((vec3){12, 1, 1}, 29, 3, 3), recipe));
    assert_uniform_beyond(&m, 0.3, gradients_under(&m, stress_beyond(&m, -0.5, &strain)), settings[_i].bound);
    hssbem_model_destroy(m.model);
}
END_TEST

/* The field a max(x, 0) kinks on a face between cells, and leaves no stress. */
START_TEST(a_compatible_strain_of_half_the_cells_is_met_exactly)
{
    const cell_model m = build(bar_builder(settings[_i].poisson, -1.99, settings[_i].route));
    const mat3 kink = {{{0.5, -1, 0.7}}};
    const mat3 *const gradients = gradients_under(&m, stress_beyond(&m, 0, &kink));
    for (size_t c = 0; c < m.set->count; c++) {
        ck_assert_double_lt(distance_between(gradients[c], m.set->cells[c].centre.x > 0 ? kink : (mat3){0}), 1e-2);
    }
    hssbem_model_destroy(m.model);
}
END_TEST

/* A solid that is incompressible and held all over is so stiff that the rounding of Psi shows. */
START_TEST(a_linear_field_on_the_anchors_has_its_exact_gradient)
{
    const cell_model m = build(bar_builder(settings[_i].poisson, HUGE_VAL, settings[_i].route));
    const mat3 gradient = {{{0.2, 0.9, -0.3}, {-0.1, 0.4, 0.5}, {0.6, 0.8, -0.6}}};
    double *const loads = TEST_ARRAY(m.size, double);
    for (size_t point = 0; point < m.part->point_count; point++) {
        float scaled[3];
        scale_displacement(&m.part->galerkin->axes[point],
                           vec3_add((vec3){0.1, 0.2, 0.3}, mat3_apply(&gradient, m.part->points[point])), scaled);
        for (size_t k = 0; k < 3 * m.size; k++) {
            loads[k / 3] += (double)shape_row(&m, point, k % 3)[k / 3] * (double)scaled[k % 3];
        }
    }
    const mat3 *const found = gradients_under(&m, loads);
    for (size_t c = 0; c < m.set->count; c++) {
        ck_assert_double_lt(distance_between(found[c], gradient),
                            settings[_i].poisson < 0.5 ? settings[_i].bound : 3e-2);
    }
    hssbem_model_destroy(m.model);
}
END_TEST

/* The second has an inclusion of its own material. */
START_TEST(a_hanging_bar_is_strained_by_the_weight_below_each_cell)
{
    hssbem_builder *const builder = make_builder(box_mesh(bar, 24, 6, 6), (organ_recipe){0, -1.99, 0, NULL});
    if (_i == 1) {
        add_lump(builder, 0.5, (vec3){0.3, 0, 0.1}, 1, 0);
    }
    const cell_model m = build(builder);
    const mat3 *const gradients = gradients_under(&m, m.set->case_loads);
    const double end = bar.x / 2 / m.part->size;
    for (size_t c = 0; c < m.set->count; c++) {
        const mat3 expected = {{{(end - m.set->cells[c].centre.x) / 2, 0, 0}}};
        ck_assert_double_lt(distance_between(gradients[c], expected), 1e-2 * end);
    }
    hssbem_model_destroy(m.model);
}
END_TEST

typedef enum variant { REFINED, LUMPS, NESTED, CYST, CROWDED, VARIANT_COUNT } variant;

/* All but the first have a cavity with edges of 0.5. */
static hssbem_builder *variant_builder(variant kind)
{
    if (kind == REFINED) {
        hssbem_builder *const sheet =
            make_builder(box_mesh((vec3){4, 2, 0.2}, 8, 4, 1), (organ_recipe){0.45, NO_ANCHORS, 0, NULL});
        ASSERT_OK(hssbem_builder_set_refinement(sheet, 0.05, 700));
        return sheet;
    }
    hssbem_builder *const builder = bar_builder(0.45, NO_ANCHORS, kind == LUMPS ? &hsb_hierarchical_route : NULL);
    add_lump(builder, 0.5, (vec3){-1.4, 0, 0}, 0, 0);
    if (kind != CROWDED) {
        add_lump(builder, 0.7, (vec3){1, 0, 0}, kind == CYST ? 0.01 : 20, kind == NESTED ? 0.3 : 0.5);
    }
    if (kind == NESTED) {
        add_lump(builder, 0.3, (vec3){1.05, 0, 0}, 0.1, 0.49);
    }
    for (size_t k = 0; kind == CROWDED && k < 36; k++) {
        const size_t row = k / 4;
        add_lump(builder, 0.15, (vec3){0.3 * (double)row - 0.7, k % 2 ? 0.2 : -0.2, k % 4 < 2 ? 0.2 : -0.2}, 10, 0.3);
    }
    return builder;
}

START_TEST(refinement_and_inclusions_keep_the_uniform_strain)
{
    const cell_model m = build(variant_builder((variant)_i));
    ck_assert_uint_eq(m.set->count, ((size_t[]){48, 33, 34, 33, MAX_CELLS})[_i]);
    ck_assert(_i != REFINED || m.part->solved_triangle_count > m.model->mesh->surface.triangle_count);
    assert_uniform_beyond(&m, -2, gradients_under(&m, stress_beyond(&m, -2, &strain)), 5e-3);
    hssbem_model_destroy(m.model);
}
END_TEST

/* The integral of the stress is that of x t' over the boundary. In free fall there is no strain. */
START_TEST(the_cells_of_a_free_solid_carry_its_cavitys_pressure_and_no_weight)
{
    const cell_model m = build(variant_builder((variant)_i));
    const mat3 *const falling = gradients_under(&m, m.set->case_loads);
    const mat3 *const inflated = gradients_under(&m, m.set->case_loads + GRAVITY_CASE_COUNT * m.size);
    mat3 sum = {0};
    for (size_t c = 0; c < m.set->count; c++) {
        ck_assert_double_lt(distance_between(falling[c], (mat3){0}), 1e-6);
        const mat3 stress = linear_stress(&m.set->cells[c], &inflated[c]);
        for (size_t j = 0; j < 3; j++) {
            sum.columns[j] = vec3_add_scaled(sum.columns[j], pow(m.part->size / 0.5, 3), stress.columns[j]);
        }
    }
    ck_assert_double_lt(distance_between(sum, mat3_identity()), 5e-3);
    hssbem_model_destroy(m.model);
}
END_TEST

START_TEST(hidden_surfaces_follow_the_cells_stresses)
{
    const cell_model m = build(variant_builder(NESTED));
    mat3 *const stresses = stress_beyond(&m, -2, &strain);
    const mat3 *const gradients = gradients_under(&m, stresses);
    const hidden_surfaces *const hidden = m.part->hidden;
    const vec3 *const zeros = TEST_ARRAY(m.part->point_count, vec3);
    const part_loads loads = {
        .forces = zeros, .displacements = zeros, .shear_modulus = 7, .cell_stresses = &stresses->columns->x};
    vec3 *const moved = TEST_ARRAY(hidden->shape.vertex_count, vec3);
    hsb_hidden_state(m.part, &loads, TEST_ARRAY(hidden_workspace_size(hidden), float), moved,
                     TEST_ARRAY(hidden->shape.vertex_count, vec3));
    for (size_t v = 0; v < hidden->shape.vertex_count; v++) {
        const vec3 arm = vec3_sub(hidden->shape.vertices[v], m.part->points[0]);
        const vec3 expected = vec3_add(displacement_at(&m, gradients, 0), mat3_apply(gradients, arm));
        ck_assert_double_lt(vec3_distance(vec3_scale(-1 / m.part->size, moved[v]), expected), 2e-3);
    }
    hssbem_model_destroy(m.model);
}
END_TEST

/* Only its cavity is anchored, so the route props up its outer wall for a while. */
START_TEST(the_routes_agree_on_a_solid_that_is_held_from_within)
{
    mat3 *gradients[2];
    for (size_t k = 0; k < 2; k++) {
        hssbem_mesh *const mesh = joined_mesh(box_mesh((vec3){0.5, 0.5, 0.5}, 1, 1, 1),
                                              box_mesh((vec3){12, 1, 1}, 24, 2, 2), (vec3){5, 0, 0});
        hssbem_builder *const builder =
            make_builder(mesh, (organ_recipe){0.45, NO_ANCHORS, 0, k ? &hsb_hierarchical_route : &hsb_dense_route});
        ASSERT_OK(hssbem_builder_fix(builder, 8, (uint32_t[]){0, 1, 2, 3, 4, 5, 6, 7}));
        const cell_model m = build(builder);
        gradients[k] = gradients_under(&m, stress_beyond(&m, -0.5, &strain));
        assert_uniform_beyond(&m, 0.3, gradients[k], 5e-3);
        hssbem_model_destroy(m.model);
    }
    ck_assert_double_lt(relative_error(32 * CELL_ROWS, &gradients[0]->columns->x, &gradients[1]->columns->x), 1e-2);
}
END_TEST

/* |L H|^2 */
static double variation_energy(const cell_model *m, const double *gradients)
{
    double energy = 0;
    const double *row = m->set->variation;
    for (size_t place = 0; place < m->set->count; place++) {
        for (size_t k = 0; k < CELL_ROWS; k++, row += variation_width(place)) {
            double sum = 0;
            for (size_t j = 0; j < CELL_ROWS * (place + 1); j++) {
                sum += row[j] * gradients[CELL_ROWS * (size_t)m->set->order[j / CELL_ROWS] + j % CELL_ROWS];
            }
            energy += sum * sum;
        }
    }
    return energy;
}

/* The links add a little. Under loads that have no torque, H' K H is their work, however the part is held. */
START_TEST(the_variation_is_that_of_the_free_part_whatever_its_anchors)
{
    const cell_model free_bar = build(bar_builder(settings[_i].poisson, NO_ANCHORS, settings[_i].route));
    mat3 *const loads = TEST_ARRAY(free_bar.set->count, mat3);
    for (size_t c = 0; c < free_bar.set->count; c++) {
        part_cell cell = free_bar.set->cells[c];
        cell.bulk_modulus = 1;
        cell.volume *= sin(7 * (double)c);
        loads[c] = linear_stress(&cell, &strain);
    }
    const mat3 *const gradients = gradients_under(&free_bar, loads);
    double expected = 0;
    mat3 *const uniform = TEST_ARRAY(free_bar.set->count, mat3);
    for (size_t c = 0; c < free_bar.set->count; c++) {
        const mat3 stress = linear_stress(&free_bar.set->cells[c], &gradients[c]);
        for (size_t j = 0; j < 3; j++) {
            expected += vec3_dot(gradients[c].columns[j], vec3_sub(loads[c].columns[j], stress.columns[j]));
        }
        uniform[c] = (mat3){{{1, 2, 3}, {4, 5, 6}, {7, 8, 10}}};
    }
    const double found = variation_energy(&free_bar, &gradients->columns->x);
    ck_assert(found > 0.999 * expected && found < 1.2 * expected);
    for (size_t k = 0; k < 3; k++) {
        const cell_model held =
            build(bar_builder(settings[_i].poisson, ((double[]){-1.99, 0, HUGE_VAL})[k], settings[_i].route));
        ck_assert_double_eq_tol(variation_energy(&held, &gradients->columns->x) / found, 1, 0.02);
        ck_assert_double_lt(variation_energy(&held, &uniform->columns->x), 1e-20);
        hssbem_model_destroy(held.model);
    }
    hssbem_model_destroy(free_bar.model);
}
END_TEST

/* The load W of a stored mode does about unit work, and the cells' share of that is (Psi' W)' K^-1 (Psi' W). */
static void assert_cells_within_modes(hssbem_builder *builder)
{
    const cell_model m = build(builder);
    const galerkin_operator *const data = m.part->galerkin;
    for (size_t mode = 0; mode < MAX_MODES; mode++) {
        double *const loads = TEST_ARRAY(m.size, double);
        double whole = 0;
        for (size_t row = 0; row < 3 * m.part->free_count; row++) {
            const size_t at = mode_offset(data, mode, data->compliance.point_rows[row / 3] + row % 3);
            whole += (double)data->mode_loads[at] * (double)data->modes[at];
            for (size_t j = 0; j < m.size; j++) {
                loads[j] += (double)shape_row(&m, row / 3, row % 3)[j] * (double)data->mode_loads[at];
            }
        }
        const double *const gradients = &gradients_under(&m, loads)->columns->x;
        double share = 0;
        for (size_t j = 0; j < m.size; j++) {
            share += loads[j] * gradients[j] / whole;
        }
        ck_assert_double_lt(share, 1.001);
    }
    hssbem_model_destroy(m.model);
}

START_TEST(the_cells_of_a_slender_bar_are_no_softer_than_the_whole)
{
    const organ_recipe recipe = {0.45, _i % 2 ? -9.99 : NO_ANCHORS, _i < 2 ? 1e-4 : 0,
                                 _i < 2 ? &hsb_dense_route : &hsb_hierarchical_route};
    assert_cells_within_modes(make_builder(box_mesh((vec3){20, 1, 1}, 20, 2, 2), recipe));
}
END_TEST

START_TEST(nor_are_those_of_a_gallbladder)
{
    hssbem_mesh *scan;
    hssbem_mesh *mesh;
    ASSERT_OK(hssbem_mesh_read(shared_path("organs/sofaenv_gallbladder.stl"), &scan));
    ASSERT_OK(hssbem_mesh_prepare(scan, 600, &mesh, NULL));
    hssbem_mesh_destroy(scan);
    const box bounds = box_of_points(mesh->surface.vertex_count, mesh->surface.vertices);
    hssbem_builder *const builder =
        make_builder(mesh, (organ_recipe){0.45, _i % 2 ? box_centre(bounds).x : NO_ANCHORS, 0, NULL});
    ASSERT_OK(hssbem_builder_set_refinement(builder, _i < 2 ? 0 : 1e-3, 1200));
    assert_cells_within_modes(builder);
}
END_TEST

START_TEST(a_blend_is_centred_near_its_point_and_is_smooth)
{
    const cell_model m = build(make_builder(box_mesh(bar, 24, 6, 6), (organ_recipe){0.3, NO_ANCHORS, 0, NULL}));
    vec3 *const centres = TEST_ARRAY(m.part->point_count, vec3);
    const double cell_edge = 0.5 / m.part->size;
    for (size_t point = 0; point < m.part->point_count; point++) {
        const cell_blend *const blend = &m.set->blends[point];
        double sum = 0;
        for (size_t j = 0; j < CELL_BLEND_SIZE; j++) {
            sum += (double)blend->weights[j];
            centres[point] =
                vec3_add_scaled(centres[point], (double)blend->weights[j], m.set->cells[blend->cells[j]].centre);
        }
        ck_assert_double_eq_tol(sum, 1, 1e-6);
        ck_assert_double_lt(vec3_distance(centres[point], m.part->points[point]), 1.1 * cell_edge);
        for (size_t other = 0; other < point; other++) {
            if (vec3_distance(m.part->points[point], m.part->points[other]) < 0.34 * cell_edge) {
                ck_assert_double_lt(vec3_distance(centres[point], centres[other]), 0.7 * cell_edge);
            }
        }
    }
    hssbem_model_destroy(m.model);
}
END_TEST

START_TEST(cells_depend_on_neither_the_unit_nor_the_place)
{
    cell_model m[2];
    for (size_t k = 0; k < 2; k++) {
        hssbem_mesh *const given = _i ? sphere_mesh(1, 200) : box_mesh((vec3){1, 1, 1}, 4, 4, 4);
        const double s = k ? 1e-3 : 1;
        hssbem_mesh *moved;
        ASSERT_OK(hssbem_mesh_transform(given, (double[]){s, 0, 0, 0.1 * (double)k, 0, s, 0, 0, 0, 0, s, 0}, &moved));
        hssbem_mesh_destroy(given);
        m[k] = build(make_builder(moved, (organ_recipe){0.45, NO_ANCHORS, 0, NULL}));
    }
    ck_assert_double_lt(relative_error(m->size * m->size, m[0].set->stiffness, m[1].set->stiffness), 1e-5);
    hssbem_model_destroy(m[0].model);
    hssbem_model_destroy(m[1].model);
}
END_TEST

/* A library that only runs saved models saves one of format 1 in this way. */
START_TEST(a_model_that_is_saved_without_cells_gains_the_same_on_loading)
{
    const cell_model m = build(variant_builder((variant)_i));
    hssbem_model bare = *m.model;
    model_part part = *m.part;
    galerkin_operator data = *part.galerkin;
    data.cells = (cell_set){0};
    part.galerkin = &data;
    bare.parts = &part;
    const size_t size = hssbem_model_saved_size(&bare);
    ck_assert_uint_lt(size, hssbem_model_saved_size(m.model));
    char *const bytes = TEST_ARRAY(size, char);
    hssbem_model *loaded;
    ASSERT_OK(hssbem_model_save_to_memory(&bare, size, bytes));
    ASSERT_OK(hssbem_model_load_from_memory(size, bytes, &loaded));
    const cell_model again = {loaded, loaded->parts, &loaded->parts->galerkin->cells, m.size};
    ck_assert_uint_eq(hssbem_model_saved_size(loaded), hssbem_model_saved_size(m.model));
    const mat3 *const loads = stress_beyond(&m, 0.1, &strain);
    const mat3 *const gradients[2] = {gradients_under(&m, loads), gradients_under(&again, loads)};
    ck_assert_double_lt(relative_error(m.size, &gradients[1]->columns->x, &gradients[0]->columns->x), 1e-6);
    for (size_t point = 0; point < part.point_count; point++) {
        ck_assert_double_lt(
            vec3_distance(displacement_at(&m, gradients[0], point), displacement_at(&again, gradients[1], point)),
            1e-5);
    }
    hssbem_model_destroy(loaded);
    hssbem_model_destroy(m.model);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_SWEEP(tests, the_compliance_of_cells_lies_between_zero_and_that_of_free_ones, SETTING_COUNT, 1, 4);
    ADD_SWEEP(tests, a_uniform_stress_gives_a_free_solid_a_uniform_strain, SETTING_COUNT, 2, 3);
    ADD_SWEEP(tests, so_it_does_to_a_free_lobe_of_an_anchored_one, SETTING_COUNT, 0, 4);
    ADD_SWEEP(tests, a_compatible_strain_of_half_the_cells_is_met_exactly, SETTING_COUNT, 2, 3);
    ADD_SWEEP(tests, a_linear_field_on_the_anchors_has_its_exact_gradient, SETTING_COUNT, 1, 4);
    ADD_SWEEP(tests, a_hanging_bar_is_strained_by_the_weight_below_each_cell, 2, 1);
    tcase_add_loop_test(tests, refinement_and_inclusions_keep_the_uniform_strain, 0, VARIANT_COUNT);
    tcase_add_loop_test(tests, the_cells_of_a_free_solid_carry_its_cavitys_pressure_and_no_weight, LUMPS,
                        VARIANT_COUNT);
    tcase_add_test(tests, hidden_surfaces_follow_the_cells_stresses);
    tcase_add_test(tests, the_routes_agree_on_a_solid_that_is_held_from_within);
    ADD_SWEEP(tests, the_variation_is_that_of_the_free_part_whatever_its_anchors, SETTING_COUNT, 3);
    ADD_SWEEP(tests, the_cells_of_a_slender_bar_are_no_softer_than_the_whole, 4, 0, 3);
    if (have_shared_data("the cells of a gallbladder")) {
        ADD_SWEEP(tests, nor_are_those_of_a_gallbladder, 4, 1);
    }
    tcase_add_test(tests, a_blend_is_centred_near_its_point_and_is_smooth);
    tcase_add_loop_test(tests, cells_depend_on_neither_the_unit_nor_the_place, 0, 2);
    tcase_add_test(tests, a_model_that_is_saved_without_cells_gains_the_same_on_loading);
    tcase_add_loop_test(tests, a_model_that_is_saved_without_cells_gains_the_same_on_loading, NESTED, CYST + 1);
}
