/* Saving and loading models. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/file.h"
#include "base/random.h"
#include "model/galerkin.h"
#include "support/loadings.h"

enum { CHECKSUM_AT = 8, VERSION_AT = 16 };

typedef struct saved {
    size_t size;
    char *bytes;
} saved;

/* Two pieces, nearly incompressible and with split modes. */
static hssbem_builder *plain_builder(hssbem_method method)
{
    hssbem_mesh *const mesh =
        joined_mesh(box_mesh((vec3){8, 1, 1}, 5, 1, 2), box_mesh((vec3){1, 1, 1}, 2, 1, 1), (vec3){-4, 3, 0});
    hssbem_builder *const builder = make_builder(mesh, (organ_recipe){0.5, -4, 1e-3, NULL});
    ASSERT_OK(hssbem_builder_set_method(builder, method));
    ASSERT_OK(hssbem_builder_set_unit(builder, 0.001));
    return builder;
}

/* With all that its method can add. */
static hssbem_builder *small_builder(hssbem_method method)
{
    hssbem_builder *const builder = plain_builder(method);
    if (method == HSSBEM_METHOD_GALERKIN) {
        hssbem_mesh *const lump = box_mesh((vec3){0.4, 0.4, 0.4}, 1, 1, 1);
        ASSERT_OK(hssbem_builder_add_cavity(builder, lump));
        hssbem_mesh_destroy(lump);
        ASSERT_OK(hssbem_builder_set_density(builder, 1));
        ASSERT_OK(hssbem_builder_set_mode_count(builder, 3));
        ASSERT_OK(hssbem_builder_add_bone(builder, 1, &(uint32_t){0}));
    }
    return builder;
}

static saved save(const hssbem_model *model)
{
    const size_t size = hssbem_model_saved_size(model);
    const saved file = {size, TEST_ARRAY(size + 2, char) + 1}; /* at an odd address, and with room to grow */
    ASSERT_FAILS(hssbem_model_save_to_memory(model, size - 1, file.bytes), HSSBEM_ERROR_CAPACITY, "room");
    ASSERT_OK(hssbem_model_save_to_memory(model, size, file.bytes));
    return file;
}

static void reseal(saved file)
{
    const uint64_t checksum = XXH3_64bits(file.bytes + VERSION_AT, file.size - VERSION_AT);
    memcpy(file.bytes + CHECKSUM_AT, &checksum, sizeof checksum);
}

static const char *scratch_path(void)
{
    static char path[64];
    snprintf(path, sizeof path, "test_store_%ld.hssbem", (long)getpid());
    return path;
}

START_TEST(a_loaded_model_gives_the_same_bits)
{
    hssbem_builder *const builder = small_builder((hssbem_method)_i);
    hssbem_model *model;
    ASSERT_OK(hssbem_model_build(builder, &model)); /* build_organ might load it. */
    hssbem_builder_destroy(builder);
    organ built = organ_of_model(model);
    ASSERT_OK(hssbem_model_save(built.model, scratch_path()));
    ASSERT_OK(hssbem_model_load(scratch_path(), &model));
    remove(scratch_path());
    organ loaded = organ_of_model(model);
    const saved files[2] = {save(built.model), save(loaded.model)};
    ck_assert(files[0].size == files[1].size && memcmp(files[0].bytes, files[1].bytes, files[0].size) == 0);
    ck_assert_double_eq(hssbem_model_unit(model), 0.001);
    for (loading kind = PUSH; kind < LOADING_COUNT; kind++) {
        const node_load *const loads = make_loading(&built, kind, kind % 2 ? 0.3 : 1, kind);
        solve_loads(&built, loads);
        solve_loads(&loaded, loads);
        ck_assert_mem_eq(built.displacements, loaded.displacements, built.count * sizeof(vec3));
        ck_assert_mem_eq(built.forces, loaded.forces, built.count * sizeof(vec3));
    }
    destroy_organ(&built);
    destroy_organ(&loaded);
}
END_TEST

/* These files are never made again: every release must open them. */
static const char *fixture_path(int method)
{
    const char *const source = getenv("HSSBEM_SOURCE");
    static char path[4096];
    snprintf(path, sizeof path, "%s/tests/model/format-1-%s.hssbem", source != NULL ? source : ".",
             method == HSSBEM_METHOD_GALERKIN ? "galerkin" : "collocation");
    return path;
}

START_TEST(models_saved_in_format_1_still_open)
{
    hssbem_model *model;
    ASSERT_OK(hssbem_model_load(fixture_path(_i), &model));
    hssbem_builder *const builder = small_builder((hssbem_method)_i);
    ck_assert(hssbem_model_matches(model, builder));
    organ old = organ_of_model(model);
    organ fresh = build_organ(builder);
    for (loading kind = PUSH; kind < LOADING_COUNT; kind++) {
        const node_load *const loads = make_loading(&fresh, kind, 0.3, kind);
        solve_loads(&old, loads);
        solve_loads(&fresh, loads);
        const answer_error error = compare_answers(&old, &fresh, loads);
        ck_assert(error.displacement < 2e-3 && error.patch_force < 2e-3);
    }
    destroy_organ(&old);
    destroy_organ(&fresh);
}
END_TEST

START_TEST(a_model_of_format_1_gains_the_cells_and_keeps_the_bones_of_a_new_one)
{
    hssbem_model *old;
    ASSERT_OK(hssbem_model_load(fixture_path(HSSBEM_METHOD_GALERKIN), &old));
    organ fresh = build_organ(small_builder(HSSBEM_METHOD_GALERKIN));
    for (size_t p = 0; p < old->part_count; p++) {
        const galerkin_operator *const found = old->parts[p].galerkin;
        const galerkin_operator *const built = fresh.model->parts[p].galerkin;
        const size_t size = CELL_ROWS * built->cells.count;
        ck_assert(size > CELL_ROWS && found->cells.count == built->cells.count);
        ck_assert_double_lt(relative_error(size * size, found->cells.stiffness, built->cells.stiffness), 1e-6);
        ck_assert_double_lt(relative_error(size * built->cases.count, found->cells.case_loads, built->cells.case_loads),
                            1e-6);
        ck_assert_uint_eq(found->groups.count, built->groups.count);
        for (size_t point = old->parts[p].free_count; point < old->parts[p].point_count; point++) {
            const anchor_group_facts *const groups[2] = {&found->groups.at[anchor_group(found, point)],
                                                         &built->groups.at[anchor_group(built, point)]};
            ck_assert(groups[0]->bone == groups[1]->bone &&
                      vec3_distance(groups[0]->centre, groups[1]->centre) < 1e-12);
        }
    }
    ck_assert_uint_eq((size_t)save(old).bytes[VERSION_AT], 2);
    hssbem_model_destroy(old);
    destroy_organ(&fresh);
}
END_TEST

START_TEST(truncated_altered_foreign_and_newer_files_are_refused)
{
    organ o = build_organ(small_builder(HSSBEM_METHOD_GALERKIN));
    const saved file = save(o.model);
    hssbem_model *model = NULL;
    for (size_t at = 1; at < file.size; at += 1 + at / 20) {
        ASSERT_FAILS(hssbem_model_load_from_memory(at, file.bytes, &model), HSSBEM_ERROR_CORRUPT, "truncated");
        file.bytes[at] ^= 4;
        ASSERT_FAILS(hssbem_model_load_from_memory(file.size, file.bytes, &model), HSSBEM_ERROR_CORRUPT, "saved model");
        file.bytes[at] ^= 4;
    }
    ASSERT_FAILS(hssbem_model_load_from_memory(file.size + 1, file.bytes, &model), HSSBEM_ERROR_CORRUPT, "altered");
    ASSERT_FAILS(hssbem_model_load_from_memory(0, "", &model), HSSBEM_ERROR_CORRUPT, "empty");
    ASSERT_FAILS(hssbem_model_load_from_memory(10, "OFF\n4 4 0\n", &model), HSSBEM_ERROR_CORRUPT, "not a saved model");
    ASSERT_FAILS(hssbem_model_load("no/such.hssbem", &model), HSSBEM_ERROR_NOT_FOUND, "no/such.hssbem");
    ASSERT_FAILS(hssbem_model_save(o.model, "no/such.hssbem"), HSSBEM_ERROR_NOT_FOUND, "no/such.hssbem");
    file.bytes[VERSION_AT]++;
    reseal(file);
    ASSERT_FAILS(hssbem_model_load_from_memory(file.size, file.bytes, &model), HSSBEM_ERROR_TOO_NEW, "newer release");
    ck_assert_ptr_null(model);
    destroy_organ(&o);
}
END_TEST

/* With a valid checksum the numbers cannot be judged, but no index may lead outside the model. The last round takes
 * format 1, with fewer changes, since each load is a migration. */
START_TEST(a_resealed_file_is_refused_or_safe_to_use)
{
    const bool is_old = _i == METHOD_COUNT;
    organ o = build_organ(small_builder(is_old ? HSSBEM_METHOD_GALERKIN : (hssbem_method)_i));
    arena memory = {0};
    file_contents old;
    ASSERT_OK(hsb_read_file(fixture_path(HSSBEM_METHOD_GALERKIN), 1 << 24, &memory, &old));
    const saved file = is_old ? (saved){old.size, old.bytes} : save(o.model);
    const node_load *const loads = make_loading(&o, MIXED, 0.5, 1);
    uint64_t seed = 1;
    size_t refused = 0;
    const size_t density = !is_old ? 600 : runs_all_cases() ? 60 : 16;
    for (size_t at = VERSION_AT + 8; at < file.size; at += 1 + at / density) {
        const char kept = file.bytes[at];
        file.bytes[at] = (char)(kept ^ 1 << random_bits(&seed) % 8);
        reseal(file);
        hssbem_model *model = NULL;
        hssbem_body *body = NULL;
        const hssbem_status status = hssbem_model_load_from_memory(file.size, file.bytes, &model);
        ck_assert(status == HSSBEM_OK || status == HSSBEM_ERROR_CORRUPT);
        refused += status != HSSBEM_OK;
        if (status == HSSBEM_OK && hssbem_body_create(model, &body) == HSSBEM_OK) {
            for (uint32_t i = 0; i < o.count; i++) {
                hssbem_body_set_displacements(body, loads[i].is_given, &i, &loads[i].target.x);
            }
            hssbem_body_set_budget(body, 0, 2);
            hssbem_body_solve(body);
            hssbem_body_get_displacements(body, o.count, &o.displacements->x);
            hssbem_body_get_forces(body, o.count, &o.forces->x);
            hssbem_body_set_large_rotation(body, 1);
            hssbem_body_advance(body, 0.01);
            hssbem_body_get_strain_energy(body, &(double){0});
        }
        hssbem_body_destroy(body);
        hssbem_model_destroy(model);
        file.bytes[at] = kept;
    }
    ck_assert_uint_gt(refused, is_old ? 30 : 100);
    hsb_arena_free(&memory);
    destroy_organ(&o);
}
END_TEST

/* Every index is in range, but displays, probes and scenes also rely on a closed surface with a point at each corner.
 */
START_TEST(a_resealed_file_whose_mesh_is_not_closed_is_refused)
{
    organ o = build_organ(plain_builder((hssbem_method)_i));
    const saved file = save(o.model);
    const surface *const shape = &o.model->mesh->surface;
    char *first = file.bytes;
    while (memcmp(first, shape->triangles, shape->triangle_count * sizeof(triangle)) != 0) {
        first++;
    }
    for (uint32_t corner = 0; corner < shape->vertex_count; corner++) {
        memcpy(first, &corner, sizeof corner);
        reseal(file);
        hssbem_model *model = NULL;
        const hssbem_status status = hssbem_model_load_from_memory(file.size, file.bytes, &model);
        ck_assert_int_eq(status, corner == shape->triangles[0].corners[0] ? HSSBEM_OK : HSSBEM_ERROR_CORRUPT);
        hssbem_model_destroy(model);
    }
    destroy_organ(&o);
}
END_TEST

START_TEST(a_resealed_file_whose_triangles_disagree_on_the_outside_is_refused)
{
    enum { SECTION_HEADER_BYTES = 16 };
    organ o = build_organ(plain_builder((hssbem_method)_i));
    const saved file = save(o.model);
    char *section = file.bytes;
    while (memcmp(section, "INWD", 4) != 0) {
        section++;
    }
    section[SECTION_HEADER_BYTES + 5] ^= 1;
    reseal(file);
    hssbem_model *model = NULL;
    ASSERT_FAILS(hssbem_model_load_from_memory(file.size, file.bytes, &model), HSSBEM_ERROR_CORRUPT, "enclose");
    destroy_organ(&o);
}
END_TEST

/* The file is sparse, and past the limit. */
START_TEST(a_huge_file_is_refused_unread)
{
    const off_t size = (off_t)20 << 30;
    organ o = make_organ(box_mesh((vec3){1, 1, 1}, 1, 1, 1), (organ_recipe){0});
    hssbem_model *model = NULL;
    ASSERT_OK(hssbem_model_save(o.model, scratch_path()));
    ck_assert_int_eq(truncate(scratch_path(), size), 0);
    ASSERT_FAILS(hssbem_model_load(scratch_path(), &model), HSSBEM_ERROR_CAPACITY, "past the limit");
    ck_assert(truncate(scratch_path(), 0) == 0 && truncate(scratch_path(), size) == 0);
    ASSERT_FAILS(hssbem_model_load(scratch_path(), &model), HSSBEM_ERROR_CORRUPT, "not a saved model");
    remove(scratch_path());
    destroy_organ(&o);
}
END_TEST

START_TEST(a_save_that_runs_out_of_room_leaves_the_old_file)
{
    organ small = make_organ(box_mesh((vec3){1, 1, 1}, 1, 1, 1), (organ_recipe){0});
    organ large = make_organ(crescent_mesh(100), (organ_recipe){0});
    ASSERT_OK(hssbem_model_save(small.model, scratch_path()));
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, usual.rlim_max});
    const hssbem_status status = hssbem_model_save(large.model, scratch_path());
    setrlimit(RLIMIT_FSIZE, &usual);
    ASSERT_FAILS(status, HSSBEM_ERROR_IO, scratch_path());
    hssbem_model *model;
    ASSERT_OK(hssbem_model_load(scratch_path(), &model));
    remove(scratch_path());
    ck_assert_uint_eq(hssbem_model_node_count(model), 8);
    hssbem_model_destroy(model);
    destroy_organ(&small);
    destroy_organ(&large);
}
END_TEST

START_TEST(a_model_matches_only_the_builder_that_would_build_it)
{
    organ o = build_organ(plain_builder(HSSBEM_METHOD_GALERKIN));
    const uint32_t tip = nodes_nearest(&o, (vec3){4, 0, 0})[0];
    const surface *const shape = &o.model->mesh->surface;
    vec3 *const moved = memcpy(TEST_ARRAY(o.count, vec3), shape->vertices, o.count * sizeof(vec3));
    for (int change = 0; change < 12; change++) {
        hssbem_mesh *mesh;
        hssbem_builder *builder;
        moved[tip].x = shape->vertices[tip].x + (change == 1 ? 1e-9 : 0);
        ASSERT_OK(hssbem_mesh_create(o.count, &moved->x, shape->triangle_count, shape->triangles->corners, &mesh));
        ASSERT_OK(hssbem_builder_create(mesh, ORGAN_YOUNG + (change == 2), change == 3 ? 0.4999 : 0.5, &builder));
        ASSERT_OK(hssbem_builder_fix(builder, hssbem_model_anchor_count(o.model), hssbem_model_anchors(o.model)));
        ASSERT_OK(hssbem_builder_fix(builder, change == 4, &tip));
        ASSERT_OK(hssbem_builder_set_tolerance(builder, change == 5 ? 1e-2 : 1e-3));
        ASSERT_OK(hssbem_builder_set_method(builder, (hssbem_method)(change == 6)));
        ASSERT_OK(hssbem_builder_set_unit(builder, change == 7 ? 1 : 0.001));
        ASSERT_OK(hssbem_builder_set_refinement(builder, change == 8 ? 0.05 : 0, 0));
        ASSERT_OK(hssbem_builder_set_density(builder, change == 9));
        ASSERT_OK(hssbem_builder_set_mode_count(builder, change == 10));
        ASSERT_OK(change == 11 ? hssbem_builder_add_bone(builder, 1, hssbem_model_anchors(o.model)) : HSSBEM_OK);
        ck_assert_int_eq(hssbem_model_matches(o.model, builder), change == 0);
        hssbem_builder_destroy(builder);
        hssbem_mesh_destroy(mesh);
    }
    destroy_organ(&o);
}
END_TEST

static hssbem_status load_again(void *context)
{
    const saved *const file = context;
    hssbem_model *model = NULL;
    const hssbem_status status = hssbem_model_load_from_memory(file->size, file->bytes, &model);
    hssbem_model_destroy(model);
    return status;
}

START_TEST(any_allocation_may_fail)
{
    organ o = build_organ(small_builder((hssbem_method)_i));
    saved file = save(o.model);
    fail_each_allocation(load_again, &file);
    destroy_organ(&o);
}
END_TEST

static hssbem_status migrate_again(void *context)
{
    (void)context;
    hssbem_model *model = NULL;
    const hssbem_status status = hssbem_model_load(fixture_path(HSSBEM_METHOD_GALERKIN), &model);
    hssbem_model_destroy(model);
    return status;
}

START_TEST(any_allocation_of_a_migration_may_fail)
{
    fail_each_allocation_of_long_call(migrate_again, NULL);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_loaded_model_gives_the_same_bits, 0, METHOD_COUNT);
    tcase_add_loop_test(tests, models_saved_in_format_1_still_open, 0, METHOD_COUNT);
    tcase_add_test(tests, a_model_of_format_1_gains_the_cells_and_keeps_the_bones_of_a_new_one);
    tcase_add_test(tests, any_allocation_of_a_migration_may_fail);
    tcase_add_test(tests, truncated_altered_foreign_and_newer_files_are_refused);
    tcase_add_loop_test(tests, a_resealed_file_is_refused_or_safe_to_use, 0, METHOD_COUNT + 1);
    tcase_add_loop_test(tests, a_resealed_file_whose_mesh_is_not_closed_is_refused, 0, METHOD_COUNT);
    tcase_add_loop_test(tests, a_resealed_file_whose_triangles_disagree_on_the_outside_is_refused, 0, METHOD_COUNT);
    tcase_add_test(tests, a_huge_file_is_refused_unread);
    tcase_add_test(tests, a_save_that_runs_out_of_room_leaves_the_old_file);
    tcase_add_test(tests, a_model_matches_only_the_builder_that_would_build_it);
    tcase_add_loop_test(tests, any_allocation_may_fail, 0, METHOD_COUNT);
}
