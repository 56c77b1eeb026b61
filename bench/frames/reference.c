/* Assembles an organ's dense stiffness, inverts the part on its free nodes, and finds the softest modes. */
#include "frames/reference.h"

#include "base/cholesky.h"
#include "base/lapack.h"
#include "base/random.h"
#include "bem/dense_stiffness.h"
#include "collocation/assemble.h"
#include "harness/cache.h"
#include "harness/machine.h"
#include "hss/cluster_tree.h"
#include "mesh/solids.h"

/* A preconditioner needs only rough modes. */
enum { SPARE_MODES = 16, POWER_STEPS = 3 };

/* As the library does: at one half, the single layer is singular. */
#define HIGHEST_POISSON 0.4999

static void find_nodes(reference *exact, bool *anchored)
{
    const surface *const shape = &exact->subject->mesh->surface;
    arena scratch = {0};
    bool *const fixed = ALLOCATE(&scratch, shape->vertex_count, bool);
    for (size_t i = 0; i < exact->subject->anchor_count; i++) {
        fixed[exact->subject->anchors[i]] = true;
    }
    for (size_t node = 0; node < exact->node_count; node++) {
        if (exact->method == HSSBEM_METHOD_GALERKIN) {
            exact->positions[node] = shape->vertices[node];
            anchored[node] = fixed[node];
        } else {
            const uint32_t *const corners = shape->triangles[node].corners;
            exact->positions[node] = surface_centroid(shape, node);
            anchored[node] = fixed[corners[0]] && fixed[corners[1]] && fixed[corners[2]];
        }
    }
    hsb_arena_free(&scratch);
}

reference reference_open(const settings *run, const organ *subject, hssbem_method method)
{
    const surface *const shape = &subject->mesh->surface;
    const size_t count = method == HSSBEM_METHOD_GALERKIN ? shape->vertex_count : shape->triangle_count;
    reference exact = {.run = run, .subject = subject, .method = method, .node_count = count};
    exact.key = organ_key(subject, method, reference_fingerprint);
    exact.positions = ALLOCATE(&exact.memory, count, vec3);
    exact.places = ALLOCATE(&exact.memory, count, uint32_t);
    exact.free_nodes = ALLOCATE(&exact.memory, count, uint32_t); /* the anchors follow them */
    bool *const anchored = ALLOCATE(&exact.memory, count, bool);
    find_nodes(&exact, anchored);
    cluster_tree tree;
    MUST(hsb_cluster_tree_build(count, exact.positions, anchored, 2, &exact.memory, &tree, exact.free_nodes));
    for (uint32_t place = 0; place < count; place++) {
        const uint32_t node = exact.free_nodes[place];
        exact.places[node] = anchored[node] ? HSB_NONE : place;
        exact.free_count += !anchored[node];
    }
    return exact;
}

void reference_close(reference *exact)
{
    hsb_arena_free(&exact->memory);
}

/* For a symmetric matrix, by cofactors. */
static void invert_3x3(const double a[9], double inverse[9])
{
    const vec3 columns[3] = {vec3_load(a), vec3_load(a + 3), vec3_load(a + 6)};
    const double determinant = vec3_dot(columns[0], vec3_cross(columns[1], columns[2]));
    for (size_t k = 0; k < 3; k++) {
        vec3_store(vec3_scale(1 / determinant, vec3_cross(columns[(k + 1) % 3], columns[(k + 2) % 3])),
                   inverse + 3 * k);
    }
}

void local_stiffness(const reference *exact, size_t place, double spring_compliance, double stiffness[9])
{
    double compliance[9];
    for (size_t i = 0; i < 9; i++) {
        compliance[i] =
            LOCAL_COMPLIANCE * *matrix_at(exact->local_compliance, i, place) + (i % 4 == 0 ? spring_compliance : 0);
    }
    invert_3x3(compliance, stiffness);
}

/* The organ's surface facing outwards, with its nodes numbered by place. */
static surface surface_by_place(const reference *exact, arena *owner)
{
    const surface *const shape = &exact->subject->mesh->surface;
    solid_set found;
    MUST(hsb_find_solids(shape, owner, &found));
    const solid *const piece = found.solids;
    if (found.count != 1 || piece->boundary.vertex_count != shape->vertex_count) {
        die("%s is not one piece without seams", organ_title(exact->subject).chars);
    }
    const bool by_vertex = exact->method == HSSBEM_METHOD_GALERKIN;
    uint32_t *const node_places = ALLOCATE(owner, exact->node_count, uint32_t);
    for (uint32_t place = 0; place < exact->node_count; place++) {
        node_places[exact->free_nodes[place]] = place;
    }
    vec3 *const vertices = ALLOCATE(owner, shape->vertex_count, vec3);
    uint32_t *const numbers = ALLOCATE(owner, shape->vertex_count, uint32_t);
    for (uint32_t v = 0; v < shape->vertex_count; v++) {
        const uint32_t number = by_vertex ? node_places[v] : v;
        numbers[found.places[v].vertex] = number;
        vertices[number] = shape->vertices[v];
    }
    triangle *const triangles = ALLOCATE(owner, shape->triangle_count, triangle);
    for (size_t t = 0; t < shape->triangle_count; t++) {
        for (size_t k = 0; k < 3; k++) {
            triangles[by_vertex ? t : node_places[piece->mesh_triangles[t]]].corners[k] =
                numbers[piece->boundary.triangles[t].corners[k]];
        }
    }
    return (surface){shape->vertex_count, shape->triangle_count, vertices, triangles};
}

/* Subspace iteration on the compliance scaled by its local part, which evens out the sizes of the triangles. */
static void find_modes(const reference *exact, arena *scratch)
{
    const size_t size = exact->compliance.rows;
    const size_t count = size_min(exact->modes.columns + SPARE_MODES, size);
    double *const weights = ALLOCATE(scratch, size, double);
    const matrix basis = take_matrix(scratch, size, count);
    const matrix images = take_matrix(scratch, size, count);
    const matrix projected = take_matrix(scratch, count, count);
    double *const eigenvalues = ALLOCATE(scratch, count, double);
    uint64_t seed = 0;
    for (size_t row = 0; row < size; row++) {
        const double *const local = matrix_at(exact->local_compliance, 0, row / 3);
        weights[row] = 1 / sqrt(local[0] + local[4] + local[8]);
        for (size_t j = 0; j < count; j++) {
            *matrix_at(images, row, j) = random_signed(&seed);
        }
    }
    for (size_t step = 0; step <= POWER_STEPS; step++) {
        hsb_matrix_scale(weights, images, NULL);
        hsb_matrix_copy(images, basis);
        MUST(hsb_orthonormalize(basis));
        hsb_matrix_scale(weights, basis, NULL);
        hsb_multiply(1, exact->compliance, AS_IS, basis, AS_IS, 0, images);
    }
    hsb_multiply(1, basis, TRANSPOSED, images, AS_IS, 0, projected);
    MUST(hsb_eigen(projected, eigenvalues));
    for (size_t j = 0; j < count; j++) {
        eigenvalues[j] = 1 / sqrt(eigenvalues[j]);
    }
    hsb_matrix_scale(NULL, projected, eigenvalues);
    hsb_multiply(1, images, AS_IS, matrix_columns(projected, 0, exact->modes.columns), AS_IS, 0, exact->modes);
}

static void compute_galerkin(const reference *exact, const surface *boundary, double poisson, double shear_modulus,
                             arena *scratch)
{
    const size_t size = exact->compliance.rows;
    const matrix stiffness = take_matrix(scratch, 3 * exact->node_count, 3 * exact->node_count);
    const thread_pool pool = {0};
    MUST(hsb_dense_stiffness(boundary, poisson, &pool, stiffness));
    for (size_t j = 0; j < size; j++) {
        for (size_t i = 0; i < size; i++) {
            *matrix_at(exact->compliance, i, j) = shear_modulus * *matrix_at(stiffness, i, j);
        }
    }
    for (size_t place = 0; place < exact->free_count; place++) {
        double own[9];
        hsb_matrix_copy(matrix_block(exact->compliance, 3 * place, 3 * place, 3, 3), matrix_view(own, 3, 3));
        invert_3x3(own, matrix_at(exact->local_compliance, 0, place));
    }
    MUST(hsb_invert_definite(exact->compliance, &pool));
    hsb_matrix_mirror(exact->compliance);
    find_modes(exact, scratch);
}

/* The operator gives tractions, and a node's force is its traction times its area. */
static void compute_collocation(const reference *exact, const surface *boundary, double poisson, double shear_modulus,
                                arena *scratch)
{
    const size_t size = exact->compliance.rows;
    const matrix work = take_matrix(scratch, 3 * exact->node_count, 3 * exact->node_count);
    const matrix tractions = take_matrix(scratch, work.rows, work.columns);
    MUST(hsb_collocation_operator(boundary, poisson, &(thread_pool){0}, work, tractions));
    for (size_t row = 0; row < size; row++) {
        *matrix_at(exact->compliance, row, row) =
            1 / (shear_modulus * vec3_length(surface_area_normal(boundary, row / 3)));
    }
    MUST(hsb_solve_general(matrix_block(tractions, 0, 0, size, size), exact->compliance));
}

void reference_load(reference *exact)
{
    if (exact->compliance.data != NULL) {
        return;
    }
    const organ *const subject = exact->subject;
    const size_t size = 3 * exact->free_count;
    const size_t mode_count = size_min(REFERENCE_MODES, size);
    const matrix all = take_matrix(&exact->memory, size, size + mode_count + 3);
    exact->compliance = matrix_columns(all, 0, size);
    exact->modes = matrix_columns(all, size, mode_count);
    exact->local_compliance = matrix_view(matrix_at(all, 0, size + mode_count), 9, exact->free_count);

    const text name = format_text("%s-%d.compliance", subject->name, (int)exact->method);
    const size_t byte_count = all.rows * all.columns * sizeof(double);
    if (cache_read(exact->run, name.chars, exact->key, all.data, byte_count)) {
        return;
    }
    progress("computing the dense compliance of %s", organ_title(subject).chars);
    arena scratch = {0};
    const surface boundary = surface_by_place(exact, &scratch);
    const double shear_modulus = subject->young / (2 * (1 + subject->poisson));
    use_all_cores();
    (exact->method == HSSBEM_METHOD_GALERKIN ? compute_galerkin : compute_collocation)(
        exact, &boundary, fmin(subject->poisson, HIGHEST_POISSON), shear_modulus, &scratch);
    use_one_core();
    hsb_arena_free(&scratch);
    cache_write(exact->run, name.chars, exact->key, all.data, byte_count);
}
