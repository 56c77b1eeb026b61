/* Making bodies, loading them, and solving them densely. */
#include "support/organ.h"

#include <stdlib.h>
#include <string.h>

#include "base/lapack.h"
#include "bem/dense_stiffness.h"
#include "precompute/builder.h"
#include "support/model_cache.h"

enum { MAX_PATCHES = SUPPORT_PATCH + 1 };

hssbem_mesh *box_mesh(vec3 size, size_t x_cells, size_t y_cells, size_t z_cells)
{
    hssbem_mesh *mesh;
    ASSERT_OK(hssbem_mesh_create_box((double[]){size.x, size.y, size.z}, (size_t[]){x_cells, y_cells, z_cells}, &mesh));
    return mesh;
}

hssbem_mesh *crescent_mesh(size_t triangle_count)
{
    hssbem_mesh *mesh;
    ASSERT_OK(hssbem_mesh_create_crescent((double[]){4, 1, 1}, 0.25, triangle_count, &mesh));
    return mesh;
}

hssbem_mesh *sphere_mesh(double radius, size_t triangle_count)
{
    hssbem_mesh *mesh;
    ASSERT_OK(hssbem_mesh_create_ellipsoid((double[]){radius, radius, radius}, triangle_count, &mesh));
    return mesh;
}

hssbem_mesh *joined_mesh(hssbem_mesh *first, hssbem_mesh *second, vec3 shift)
{
    const surface *const a = &first->surface;
    const surface *const b = &second->surface;
    vec3 *const vertices = TEST_ARRAY(a->vertex_count + b->vertex_count, vec3);
    triangle *const triangles = TEST_ARRAY(a->triangle_count + b->triangle_count, triangle);
    memcpy(vertices, a->vertices, a->vertex_count * sizeof(vec3));
    memcpy(triangles, a->triangles, a->triangle_count * sizeof(triangle));
    for (size_t v = 0; v < b->vertex_count; v++) {
        vertices[a->vertex_count + v] = vec3_add(b->vertices[v], shift);
    }
    for (size_t k = 0; k < 3 * b->triangle_count; k++) {
        triangles[a->triangle_count + k / 3].corners[k % 3] =
            b->triangles[k / 3].corners[k % 3] + (uint32_t)a->vertex_count;
    }
    const surface both = {a->vertex_count + b->vertex_count, a->triangle_count + b->triangle_count, vertices,
                          triangles};
    hssbem_mesh *mesh;
    ASSERT_OK(hsb_mesh_from_surface(&both, &mesh));
    hssbem_mesh_destroy(first);
    hssbem_mesh_destroy(second);
    return mesh;
}

hssbem_builder *make_builder(hssbem_mesh *mesh, organ_recipe recipe)
{
    hssbem_builder *builder;
    ASSERT_OK(hssbem_builder_create(mesh, ORGAN_YOUNG, recipe.poisson, &builder));
    for (uint32_t v = 0; v < mesh->surface.vertex_count; v++) {
        if (mesh->surface.vertices[v].x <= recipe.anchored_below) {
            ASSERT_OK(hssbem_builder_fix(builder, 1, &v));
        }
    }
    if (recipe.tolerance > 0) {
        ASSERT_OK(hssbem_builder_set_tolerance(builder, recipe.tolerance));
    }
    ASSERT_OK(hssbem_builder_set_refinement(builder, 0, 0));
    builder->route = recipe.route;
    hssbem_mesh_destroy(mesh);
    return builder;
}

void make_linear(const organ *o)
{
    ASSERT_OK(hssbem_body_set_large_rotation(o->body, 0));
}

static bool organs_are_linear;

static void switch_to_linear_organs(void)
{
    organs_are_linear = true;
}

void use_linear_organs(TCase *tests)
{
    tcase_add_checked_fixture(tests, switch_to_linear_organs, NULL);
}

organ organ_of_model(hssbem_model *model)
{
    const size_t count = hssbem_model_node_count(model);
    organ o = {.model = model,
               .count = count,
               .positions = (const vec3 *)hssbem_model_node_positions(model),
               .anchored = TEST_ARRAY(count, bool),
               .displacements = TEST_ARRAY(count, vec3),
               .forces = TEST_ARRAY(count, vec3)};
    ASSERT_OK(hssbem_body_create(model, &o.body));
    if (organs_are_linear) {
        make_linear(&o);
    }
    for (size_t i = 0; i < hssbem_model_anchor_count(model); i++) {
        o.anchored[hssbem_model_anchors(model)[i]] = true;
    }
    return o;
}

organ build_organ(hssbem_builder *builder)
{
    hssbem_model *const model = load_or_build_model(builder);
    hssbem_builder_destroy(builder);
    return organ_of_model(model);
}

organ make_organ(hssbem_mesh *mesh, organ_recipe recipe)
{
    return build_organ(make_builder(mesh, recipe));
}

void destroy_organ(organ *o)
{
    hssbem_model_destroy(o->model); /* first, to show that the body keeps it alive */
    hssbem_body_destroy(o->body);
}

void solve_organ(const organ *o)
{
    ASSERT_OK(hssbem_body_solve(o->body));
    ASSERT_OK(hssbem_body_get_displacements(o->body, o->count, &o->displacements->x));
    ASSERT_OK(hssbem_body_get_forces(o->body, o->count, &o->forces->x));
}

typedef struct ranked_node {
    double distance;
    uint32_t node;
} ranked_node;

static int compare_distances(const void *a, const void *b)
{
    const double difference = ((const ranked_node *)a)->distance - ((const ranked_node *)b)->distance;
    return (difference > 0) - (difference < 0);
}

uint32_t *nodes_nearest(const organ *o, vec3 point)
{
    ranked_node *const ranked = TEST_ARRAY(o->count, ranked_node);
    uint32_t *const nodes = TEST_ARRAY(o->count, uint32_t);
    for (uint32_t i = 0; i < o->count; i++) {
        ranked[i] = (ranked_node){vec3_distance(o->positions[i], point), i};
    }
    qsort(ranked, o->count, sizeof *ranked, compare_distances);
    for (size_t i = 0; i < o->count; i++) {
        nodes[i] = ranked[i].node;
    }
    return nodes;
}

void set_isotropic(node_load *load, double stiffness)
{
    load->stiffness[0] = load->stiffness[4] = load->stiffness[8] = stiffness;
}

void solve_loads(const organ *o, const node_load *loads)
{
    hssbem_body_clear(o->body);
    bool failed = false;
    for (uint32_t i = 0; i < o->count; i++) {
        failed |= hssbem_body_add_springs(o->body, 1, &i, loads[i].stiffness, &loads[i].target.x) != HSSBEM_OK;
        failed |= hssbem_body_add_forces(o->body, 1, &i, &loads[i].force.x) != HSSBEM_OK;
        failed |= hssbem_body_set_displacements(o->body, loads[i].is_given, &i, &loads[i].target.x) != HSSBEM_OK;
    }
    ck_assert_msg(!failed, "%s", hssbem_error_message());
    solve_organ(o);
}

/* It is assembled in the model's own frame and order. Near a Poisson ratio of 0.5, the noise of the quadrature in any
 * other would move the bulk modulus by 0.3%. */
matrix dense_stiffness(const organ *o)
{
    const model_part *const part = &o->model->parts[0];
    const uint32_t *const points = o->model->node_points;
    const surface *const given = &o->model->mesh->surface;
    triangle *const triangles = TEST_ARRAY(given->triangle_count, triangle);
    for (size_t k = 0; k < 3 * given->triangle_count; k++) {
        triangles[k / 3].corners[k % 3] = points[given->triangles[k / 3].corners[k % 3]];
    }
    const size_t size = 3 * o->count;
    const matrix ordered = matrix_view(TEST_ARRAY(size * size, double), size, size);
    const matrix stiffness = matrix_view(TEST_ARRAY(size * size, double), size, size);
    const double poisson = hssbem_model_poisson(o->model);
    ASSERT_OK(hsb_dense_stiffness(&(surface){o->count, given->triangle_count, part->points, triangles},
                                  fmin(poisson, 0.4999), &(thread_pool){0}, ordered));
    const double unit = part->size * hssbem_model_young(o->model) / (2 * (1 + poisson));
    for (size_t j = 0; j < size; j++) {
        for (size_t i = 0; i < size; i++) {
            *matrix_at(stiffness, i, j) =
                unit * *matrix_at(ordered, 3 * points[i / 3] + i % 3, 3 * points[j / 3] + j % 3);
        }
    }
    return stiffness;
}

organ solve_densely(const organ *o, matrix stiffness, const node_load *loads)
{
    const organ answer = {.displacements = TEST_ARRAY(o->count, vec3), .forces = TEST_ARRAY(o->count, vec3)};
    const matrix u = matrix_view(&answer.displacements->x, stiffness.rows, 1);
    arena scratch = {0};
    const matrix system = matrix_allocate(&scratch, stiffness.rows, stiffness.rows);
    ASSERT_OK(hsb_arena_status(&scratch));
    hsb_matrix_copy(stiffness, system);
    for (size_t row = 0; row < system.rows; row++) {
        const node_load *const load = &loads[row / 3];
        const double *const spring = load->stiffness + 3 * (row % 3);
        if (load->is_given || o->anchored[row / 3]) {
            const double diagonal = *matrix_at(system, row, row);
            hsb_matrix_zero(matrix_rows(system, row, 1));
            *matrix_at(system, row, row) = diagonal;
            u.data[row] = load->is_given ? diagonal * vec3_component(load->target, row % 3) : 0;
            continue;
        }
        for (size_t k = 0; k < 3; k++) {
            *matrix_at(system, row, row / 3 * 3 + k) += spring[k];
        }
        u.data[row] = vec3_dot(vec3_load(spring), load->target) + vec3_component(load->force, row % 3);
    }
    ASSERT_OK(hsb_solve_general(system, u));
    hsb_multiply(1, stiffness, AS_IS, u, AS_IS, 0, matrix_view(&answer.forces->x, stiffness.rows, 1));
    hsb_arena_free(&scratch);
    return answer;
}

static double imbalance_of(const organ *o)
{
    screw total = {0};
    double force_sizes = 0;
    double reach = 0;
    for (size_t i = 0; i < o->count; i++) {
        const vec3 arm = vec3_sub(o->positions[i], o->positions[0]);
        screw_add_scaled(&total, 1, screw_of_force(arm, o->forces[i]));
        force_sizes += vec3_length(o->forces[i]);
        reach = fmax(reach, vec3_length(arm));
    }
    return fmax(vec3_length(vec3_load(total.at)), vec3_length(vec3_load(total.at + 3)) / reach) / force_sizes;
}

answer_error compare_answers(const organ *o, const organ *expected, const node_load *loads)
{
    answer_error error = {.displacement =
                              relative_error(3 * o->count, &o->displacements->x, &expected->displacements->x),
                          .imbalance = imbalance_of(o)};
    vec3 differences[MAX_PATCHES] = {0};
    double sizes[MAX_PATCHES] = {0};
    double largest = 0;
    for (size_t i = 0; i < o->count; i++) {
        const unsigned patch = loads[i].patch;
        differences[patch] = vec3_add(differences[patch], vec3_sub(o->forces[i], expected->forces[i]));
        sizes[patch] += vec3_length(expected->forces[i]);
        largest = fmax(largest, vec3_length(expected->displacements[i]));
        error.worst_node = fmax(error.worst_node, vec3_distance(o->displacements[i], expected->displacements[i]));
    }
    error.worst_node /= largest;
    const double largest_patch = fmax(sizes[1], fmax(sizes[2], sizes[SUPPORT_PATCH]));
    for (size_t patch = 1; patch < MAX_PATCHES && largest_patch > 0; patch++) {
        const double size = fmax(sizes[patch], (patch == SUPPORT_PATCH ? 1 : 0.01) * largest_patch);
        error.patch_force = fmax(error.patch_force, vec3_length(differences[patch]) / size);
    }
    return error;
}
