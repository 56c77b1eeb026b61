/* Adding inclusions and cavities, reading them back, and saving them. */
#include <string.h>
#include <xxhash.h>

#include "base/random.h"
#include "inclusions/lumps.h"
#include "support/loadings.h"

enum { CHECKSUM_AT = 8, VERSION_AT = 16 }; /* in a saved model */

static const lump lumps[] = {{0.1, 8, {3, 0, 0}, 0, 0, 0},
                             {0.15, 10, {0, 0, 0}, 0.2, 0.3, 0},
                             {0.3, 12, {3, 0, 0}, 5, 0.5, 1200},
                             {0.1, 14, {0.3, 0.3, 0.3}, 0, 0, 0},
                             {0.35, 16, {0, 0, 0}, 8, 0.4, 1100}};
enum { LUMP_COUNT = sizeof lumps / sizeof lumps[0] };

/* Two unit cubes, about the origin and about x = 3. The first is anchored, and the second floats. */
static hssbem_builder *two_cubes(size_t lump_count)
{
    const vec3 size = {1, 1, 1};
    hssbem_builder *const builder =
        make_builder(joined_mesh(box_mesh(size, 2, 1, 1), box_mesh(size, 1, 1, 1), (vec3){3, 0, 0}),
                     (organ_recipe){0.45, -0.5, 0, NULL});
    for (size_t i = 0; i < lump_count; i++) {
        ASSERT_OK(add_lump(builder, lumps[i]));
    }
    return builder;
}

static void assert_lumps(const hssbem_model *model)
{
    size_t counts[2] = {0, 0};
    for (size_t i = 0; i < LUMP_COUNT; i++) {
        const hssbem_mesh *const kept = lumps[i].contrast > 0 ? hssbem_model_inclusion_mesh(model, counts[0]++)
                                                              : hssbem_model_cavity_mesh(model, counts[1]++);
        hssbem_mesh *const given = lump_mesh(lumps[i]);
        ck_assert_uint_eq(hssbem_mesh_triangle_count(kept), lumps[i].triangle_count);
        ck_assert_mem_eq(kept->surface.vertices, given->surface.vertices, given->surface.vertex_count * sizeof(vec3));
        hssbem_mesh_destroy(given);
    }
    ck_assert_uint_eq(hssbem_model_inclusion_count(model), counts[0]);
    ck_assert_uint_eq(hssbem_model_cavity_count(model), counts[1]);
    ck_assert_ptr_null(hssbem_model_inclusion_mesh(model, counts[0]));
    ck_assert_ptr_null(hssbem_model_cavity_mesh(model, counts[1]));
}

static void assert_material(const hssbem_model *model, size_t inclusion, double contrast, double poisson,
                            double density)
{
    double kept[3];
    ASSERT_OK(hssbem_model_get_inclusion_material(model, inclusion, &kept[0], &kept[1], &kept[2]));
    ck_assert_double_eq_tol(kept[0], contrast * ORGAN_YOUNG, 1e-9);
    ck_assert_double_eq(kept[1], poisson);
    ck_assert_double_eq_tol(kept[2], density, 1e-9);
}

START_TEST(they_are_numbered_in_the_order_added_and_are_not_nodes)
{
    hssbem_builder *const builder = two_cubes(LUMP_COUNT);
    ASSERT_OK(hssbem_builder_set_density(builder, 1000));
    organ o = build_organ(builder);
    assert_lumps(o.model);
    ck_assert_uint_eq(o.count, 12 + 8);
    assert_material(o.model, 2, 8, 0.4, 1100);
    assert_material(o.model, 0, 0.2, 0.3, 1100); /* the density of the inclusion around it */
    double density;
    ASSERT_OK(hssbem_model_get_inclusion_material(o.model, 1, NULL, NULL, &density));
    ck_assert_double_eq_tol(density, 1200, 1e-9);
    ASSERT_FAILS(hssbem_model_get_inclusion_material(o.model, 3, NULL, NULL, NULL), HSSBEM_ERROR_ARGUMENT, "has 3");
    ck_assert_uint_eq(hssbem_model_inclusion_count(NULL) + hssbem_model_cavity_count(NULL), 0);
    ck_assert_ptr_null(hssbem_model_cavity_mesh(NULL, 0));
    destroy_organ(&o);
}
END_TEST

START_TEST(a_misplaced_one_is_refused_with_where_and_changes_nothing)
{
    hssbem_builder *const builder = two_cubes(LUMP_COUNT);
    hssbem_model *model;
    ASSERT_OK(hssbem_model_build(builder, &model));
    const struct {
        lump added;
        const char *words;
    } refusals[] = {
        {{0.1, 20, {2.5, 0.3, 0.3}, 2, 0.3, 0}, "the inclusion crosses or touches the surface"},
        {{0.1, 20, {2.5, 0.3, 0.3}, 0, 0, 0}, " at (2.5, 0."},
        {{0.1, 20, {3.2, 0, 0}, 2, 0.3, 0}, "crosses or touches inclusion 1"},
        {lumps[3], "the cavity crosses or touches cavity 1"},
        {{0.1, 20, {1.5, 0, 0}, 2, 0.3, 0}, "outside the body's material, with a vertex at (1."},
        {{1.4, 80, {0, 0, 0}, 2, 0.3, 0}, "lies outside"},
        {{0.01, 8, {3, 0, 0}, 2, 0.3, 0}, "lies inside cavity 0"},
        {{0.45, 80, {3, 0, 0}, 0, 0, 0}, "the cavity encloses inclusion 1"},
    };
    for (size_t i = 0; i < sizeof refusals / sizeof refusals[0]; i++) {
        ASSERT_FAILS(add_lump(builder, refusals[i].added), HSSBEM_ERROR_BAD_MESH, refusals[i].words);
    }
    ck_assert(hssbem_model_matches(model, builder));
    hssbem_model_destroy(model);
    organ o = build_organ(builder);
    assert_lumps(o.model);
    destroy_organ(&o);
}
END_TEST

START_TEST(it_must_keep_clear_of_a_cavity_in_the_mesh)
{
    hssbem_builder *const builder = make_builder(joined_mesh(sphere_mesh(1, 40), sphere_mesh(0.3, 20), (vec3){0, 0, 0}),
                                                 (organ_recipe){0.45, NO_ANCHORS, 0, NULL});
    ASSERT_FAILS(add_lump(builder, (lump){0.6, 40, {0, 0, 0}, 2, 0.3, 0}), HSSBEM_ERROR_BAD_MESH, "encloses a cavity");
    ASSERT_FAILS(add_lump(builder, (lump){0.1, 40, {0, 0, 0}, 2, 0.3, 0}), HSSBEM_ERROR_BAD_MESH, "lies outside");
    ASSERT_OK(add_lump(builder, (lump){0.1, 40, {0.55, 0, 0}, 2, 0.3, 0}));
    hssbem_builder_destroy(builder);
}
END_TEST

START_TEST(bad_meshes_and_materials_are_refused)
{
    hssbem_builder *const builder = two_cubes(0);
    hssbem_mesh *const ball = sphere_mesh(0.3, 20);
    hssbem_mesh *const hollow = joined_mesh(sphere_mesh(0.3, 20), sphere_mesh(0.1, 20), (vec3){0, 0, 0});
    hssbem_mesh *open;
    ASSERT_OK(hssbem_mesh_create(12, hssbem_mesh_positions(ball), 19, hssbem_mesh_triangles(ball), &open));
    ASSERT_FAILS(hssbem_builder_add_cavity(builder, open), HSSBEM_ERROR_BAD_MESH, "in the cavity, the surface is open");
    ASSERT_FAILS(hssbem_builder_add_cavity(builder, hollow), HSSBEM_ERROR_BAD_MESH, "2 closed surfaces");
    ASSERT_FAILS(hssbem_builder_add_cavity(builder, NULL), HSSBEM_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(hssbem_builder_add_inclusion(NULL, ball, 1, 0, 0), HSSBEM_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(hssbem_builder_add_inclusion(builder, ball, 0, 0.3, 0), HSSBEM_ERROR_ARGUMENT, "Young");
    ASSERT_FAILS(hssbem_builder_add_inclusion(builder, ball, 1e10, 0.3, 0), HSSBEM_ERROR_ARGUMENT, "factor");
    ASSERT_FAILS(hssbem_builder_add_inclusion(builder, ball, 1, (double)NAN, 0), HSSBEM_ERROR_ARGUMENT, "Poisson");
    ASSERT_FAILS(hssbem_builder_add_inclusion(builder, ball, 1, 0.3, -1), HSSBEM_ERROR_ARGUMENT, "density");

    ASSERT_OK(hssbem_builder_set_method(builder, HSSBEM_METHOD_COLLOCATION));
    ASSERT_FAILS(hssbem_builder_add_cavity(builder, ball), HSSBEM_ERROR_UNSUPPORTED, "collocation");
    ASSERT_OK(hssbem_builder_set_method(builder, HSSBEM_METHOD_GALERKIN));
    ASSERT_OK(hssbem_builder_add_cavity(builder, ball));
    ASSERT_FAILS(hssbem_builder_set_method(builder, HSSBEM_METHOD_COLLOCATION), HSSBEM_ERROR_UNSUPPORTED,
                 "collocation");
    hssbem_mesh_destroy(open);
    hssbem_mesh_destroy(hollow);
    hssbem_mesh_destroy(ball);
    hssbem_builder_destroy(builder);
}
END_TEST

START_TEST(a_model_matches_only_the_same_inclusions)
{
    organ o = build_organ(two_cubes(2));
    for (int change = 0; change < 6; change++) {
        hssbem_builder *const builder = two_cubes(1);
        lump last = lumps[1];
        last.radius += change == 1 ? 1e-9 : 0;
        last.contrast += change == 2;
        last.poisson -= change == 3;
        last.density += change == 4;
        if (change != 5) {
            ASSERT_OK(add_lump(builder, last));
        }
        ck_assert_int_eq(hssbem_model_matches(o.model, builder), change == 0);
        hssbem_builder_destroy(builder);
    }
    destroy_organ(&o);
}
END_TEST

START_TEST(one_that_is_too_fine_is_refused_by_its_estimate)
{
    hssbem_builder *const builder = two_cubes(0);
    size_t bytes;
    hssbem_model *model;
    ASSERT_OK(add_lump(builder, (lump){0.3, 10000, {0, 0, 0}, 2, 0.3, 0}));
    ASSERT_OK(hssbem_builder_estimate(builder, NULL, &bytes));
    ck_assert_double_gt((double)bytes, 30000.0 * 30000.0 * sizeof(double)); /* its single layer */
    ASSERT_OK(hssbem_builder_set_memory_limit(builder, 1000000000));
    ASSERT_FAILS(hssbem_model_build(builder, &model), HSSBEM_ERROR_MEMORY, "too large");
    hssbem_builder_destroy(builder);
}
END_TEST

typedef struct saved {
    size_t size;
    char *bytes;
} saved;

static saved save(const hssbem_model *model)
{
    const size_t size = hssbem_model_saved_size(model);
    const saved file = {size, TEST_ARRAY(size, char)};
    ASSERT_OK(hssbem_model_save_to_memory(model, size, file.bytes));
    return file;
}

/* It holds the far faces of both cubes, and pulls on the rest. */
static const node_load *pull(const organ *o)
{
    node_load *const loads = TEST_ARRAY(o->count, node_load);
    for (size_t i = 0; i < o->count; i++) {
        loads[i] = (node_load){.is_given = o->positions[i].x > 3, .force = {1, 2, 3}};
    }
    return loads;
}

START_TEST(a_loaded_model_gives_the_same_bits_inside)
{
    organ built = build_organ(two_cubes(LUMP_COUNT));
    const saved file = save(built.model);
    hssbem_model *model;
    ASSERT_OK(hssbem_model_load_from_memory(file.size, file.bytes, &model));
    organ loaded = organ_of_model(model);
    assert_lumps(model);
    ck_assert_mem_eq(save(model).bytes, file.bytes, file.size);
    solve_loads(&built, pull(&built));
    solve_loads(&loaded, pull(&loaded));
    for (size_t part = 0; part < 2; part++) {
        const inner_state states[2] = {read_inner_state(&built, part), read_inner_state(&loaded, part)};
        ck_assert_double_gt(vec3_length(states[0].displacements[0]), 0);
        ck_assert_mem_eq(states[0].displacements, states[1].displacements, states[0].count * sizeof(vec3));
        ck_assert_mem_eq(states[0].forces, states[1].forces, states[0].count * sizeof(vec3));
    }
    destroy_organ(&built);
    destroy_organ(&loaded);
}
END_TEST

/* Changes one bit, under a valid checksum. */
static bool is_refused_with_flip(saved file, size_t at, uint64_t bit)
{
    file.bytes[at] = (char)(file.bytes[at] ^ 1 << bit);
    const uint64_t checksum = XXH3_64bits(file.bytes + VERSION_AT, file.size - VERSION_AT);
    memcpy(file.bytes + CHECKSUM_AT, &checksum, sizeof checksum);
    hssbem_model *model = NULL;
    const hssbem_status status = hssbem_model_load_from_memory(file.size, file.bytes, &model);
    file.bytes[at] = (char)(file.bytes[at] ^ 1 << bit);
    ck_assert(status == HSSBEM_OK || status == HSSBEM_ERROR_CORRUPT);
    if (status == HSSBEM_OK) {
        organ o = organ_of_model(model);
        ck_assert_ptr_nonnull(hssbem_model_cavity_mesh(model, 1));
        ck_assert_ptr_nonnull(hssbem_model_inclusion_mesh(model, 2));
        read_inner_state(&o, 0);
        destroy_organ(&o);
    }
    return status != HSSBEM_OK;
}

static size_t find_tag(saved file, const char *tag)
{
    size_t at = 0;
    while (memcmp(file.bytes + at, tag, 4) != 0) {
        at += 16;
    }
    return at;
}

START_TEST(a_resealed_file_is_refused_or_safe_to_use)
{
    organ o = build_organ(two_cubes(LUMP_COUNT));
    const saved file = save(o.model);
    const size_t end = find_tag(file, "READ");
    uint64_t seed = 1;
    size_t refused = 0;
    for (size_t at = find_tag(file, "HIDE"); at < end; at += 3) {
        refused += is_refused_with_flip(file, at, random_bits(&seed) % 8);
    }
    ck_assert_uint_gt(refused, 300);
    destroy_organ(&o);
}
END_TEST

static hssbem_status add_build_and_load(void *context)
{
    hssbem_mesh *const *const meshes = context;
    hssbem_builder *builder = NULL;
    hssbem_model *built = NULL;
    hssbem_model *loaded = NULL;
    hssbem_status status = hssbem_builder_create(meshes[0], 1, 0.3, &builder);
    status = status != HSSBEM_OK ? status : hssbem_builder_set_refinement(builder, 0, 0);
    status = status != HSSBEM_OK ? status : hssbem_builder_add_inclusion(builder, meshes[1], 2, 0.5, 0);
    status = status != HSSBEM_OK ? status : hssbem_builder_add_cavity(builder, meshes[2]);
    status = status != HSSBEM_OK ? status : hssbem_model_build(builder, &built);
    static char bytes[1 << 18];
    status = status != HSSBEM_OK ? status : hssbem_model_save_to_memory(built, sizeof bytes, bytes);
    status =
        status != HSSBEM_OK ? status : hssbem_model_load_from_memory(hssbem_model_saved_size(built), bytes, &loaded);
    hssbem_model_destroy(loaded);
    hssbem_model_destroy(built);
    hssbem_builder_destroy(builder);
    return status;
}

START_TEST(any_allocation_may_fail)
{
    hssbem_mesh *meshes[3] = {sphere_mesh(9, 8), sphere_mesh(3, 8), sphere_mesh(1, 8)};
    fail_each_allocation_of_long_call(add_build_and_load, meshes);
    for (size_t i = 0; i < 3; i++) {
        hssbem_mesh_destroy(meshes[i]);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, they_are_numbered_in_the_order_added_and_are_not_nodes);
    tcase_add_test(tests, a_misplaced_one_is_refused_with_where_and_changes_nothing);
    tcase_add_test(tests, it_must_keep_clear_of_a_cavity_in_the_mesh);
    tcase_add_test(tests, bad_meshes_and_materials_are_refused);
    tcase_add_test(tests, a_model_matches_only_the_same_inclusions);
    tcase_add_test(tests, one_that_is_too_fine_is_refused_by_its_estimate);
    tcase_add_test(tests, a_loaded_model_gives_the_same_bits_inside);
    tcase_add_test(tests, a_resealed_file_is_refused_or_safe_to_use);
    tcase_add_test(tests, any_allocation_may_fail);
}
