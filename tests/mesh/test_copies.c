/* What is made from a mesh keeps its space and its texture: copies, models, saved models, cuts and displays. */
#include "base/status.h"
#include "field/wounds.h"
#include "mesh/drafts.h"

static const hssbem_status BAD = HSSBEM_ERROR_ARGUMENT;

/* The texture is linear on each face of a box, with a seam along each edge. */
static texel paint(const surface *shape, size_t corner)
{
    const vec3 p = surface_corner(shape, corner / 3, corner % 3);
    const vec3 normal = vec3_unit(surface_area_normal(shape, corner / 3));
    return (texel){vec3_dot(p, (vec3){1, 2, 3}), p.x - p.z + vec3_dot(normal, (vec3){10, 20, 40})};
}

static hssbem_mesh *painted_box(double half_side, size_t cells, hssbem_space space)
{
    const vec3 corner = {half_side, half_side, half_side};
    hssbem_mesh *const plain = draft_mesh(draft_box(vec3_scale(-1, corner), corner, cells));
    const size_t count = hssbem_mesh_triangle_count(plain);
    texel *const texture = TEST_ARRAY(3 * count, texel);
    for (size_t k = 0; k < 3 * count; k++) {
        texture[k] = paint(&plain->surface, k);
    }
    hssbem_mesh *painted = NULL;
    hssbem_mesh *placed = NULL;
    ASSERT_OK(hssbem_mesh_with_texture_coordinates(plain, count, (const double *)texture, &painted));
    ASSERT_OK(hssbem_mesh_to_space(painted, space, &placed));
    hssbem_mesh_destroy(painted);
    hssbem_mesh_destroy(plain);
    return placed;
}

/* The mesh is in RAS and has the paint, except on triangles inside the box. Returns how many of those there are. */
static size_t count_unpainted(const hssbem_mesh *mesh, double half_side)
{
    const texel *const texture = (const texel *)hssbem_mesh_texture_coordinates(mesh);
    ck_assert(texture != NULL && hssbem_mesh_space(mesh) == HSSBEM_SPACE_RAS);
    size_t count = 0;
    for (size_t k = 0; k < 3 * hssbem_mesh_triangle_count(mesh); k++) {
        const vec3 centre = surface_centroid(&mesh->surface, k / 3);
        const bool is_inside = fmax(fabs(centre.x), fmax(fabs(centre.y), fabs(centre.z))) < half_side - 1e-9;
        /* A cut display has triangles without area where its skin lies on the model's, and they face no way. */
        const bool is_flat = vec3_length(surface_area_normal(&mesh->surface, k / 3)) < 1e-12;
        const texel expected = is_inside ? (texel){0, 0} : paint(&mesh->surface, k);
        ck_assert(is_flat || hypot(texture[k].u - expected.u, texture[k].v - expected.v) < 1e-6);
        count += is_inside;
    }
    return count / 3;
}

/* Each vertex is the old one times the factors, and each corner has the texel that it had. It destroys the copy. */
static void assert_moved(hssbem_mesh *copy, const hssbem_mesh *mesh, vec3 factors, hssbem_space space)
{
    const surface *const shape = &mesh->surface;
    ck_assert(hssbem_mesh_space(copy) == space && copy->surface.triangle_count == shape->triangle_count);
    for (size_t v = 0; v < shape->vertex_count; v++) {
        const vec3 p = shape->vertices[v];
        ck_assert_double_eq(
            vec3_distance(copy->surface.vertices[v], (vec3){factors.x * p.x, factors.y * p.y, factors.z * p.z}), 0);
    }
    for (size_t k = 0; k < 3 * shape->triangle_count; k++) {
        size_t former = k - k % 3;
        while (shape->triangles[k / 3].corners[former % 3] != copy->surface.triangles[k / 3].corners[k % 3]) {
            former++;
        }
        ck_assert(copy->texture[k].u == mesh->texture[former].u && copy->texture[k].v == mesh->texture[former].v);
    }
    ck_assert_double_gt(enclosed_volume(copy->surface), 0);
    hssbem_mesh_destroy(copy);
}

START_TEST(only_a_change_between_known_spaces_turns_a_mesh)
{
    const hssbem_space from = (hssbem_space)(_i / 3);
    const hssbem_space to = (hssbem_space)(_i % 3);
    const double signs[3][3] = {{1, 1, 1}, {1, 1, -1}, {1, -1, 1}};
    hssbem_mesh *const mesh = painted_box(1, 1, from);
    hssbem_mesh *copy = NULL;
    ASSERT_OK(hssbem_mesh_to_space(mesh, to, &copy));
    assert_moved(copy, mesh, (vec3){signs[from][to], signs[from][to], 1}, to);
    hssbem_mesh_destroy(mesh);
}
END_TEST

START_TEST(moved_copies_keep_the_texture_and_turned_ones_lose_the_space)
{
    hssbem_mesh *const mesh = painted_box(1, 2, HSSBEM_SPACE_RAS);
    hssbem_mesh *copy = NULL;
    ASSERT_OK(hssbem_mesh_scale(mesh, 3, &copy));
    assert_moved(copy, mesh, (vec3){3, 3, 3}, HSSBEM_SPACE_RAS);
    ASSERT_OK(hssbem_mesh_displace(mesh, hssbem_mesh_vertex_count(mesh), hssbem_mesh_positions(mesh), &copy));
    assert_moved(copy, mesh, (vec3){2, 2, 2}, HSSBEM_SPACE_RAS);
    ASSERT_OK(hssbem_mesh_mirror(mesh, (const double[3]){0}, (const double[]){0, 1, 0}, &copy));
    assert_moved(copy, mesh, (vec3){1, -1, 1}, HSSBEM_SPACE_UNKNOWN);
    ASSERT_OK(hssbem_mesh_transform(mesh, (const double[12]){[0] = 2, [5] = 3, [10] = 4}, &copy));
    assert_moved(copy, mesh, (vec3){2, 3, 4}, HSSBEM_SPACE_UNKNOWN);
    hssbem_mesh_destroy(mesh);
}
END_TEST

START_TEST(finer_copies_and_parts_keep_both)
{
    hssbem_mesh *const mesh = painted_box(1, 2, HSSBEM_SPACE_RAS);
    hssbem_mesh *copies[3] = {NULL};
    const uint32_t chosen[] = {47, 0, 20};
    ASSERT_OK(hssbem_mesh_subdivide(mesh, &copies[0]));
    ASSERT_OK(hssbem_mesh_extract(mesh, 3, chosen, &copies[1]));
    ASSERT_OK(hssbem_mesh_extract(mesh, 0, NULL, &copies[2]));
    ck_assert_uint_eq(count_unpainted(copies[0], 1) + count_unpainted(copies[1], 1), 0);
    ck_assert_uint_eq(hssbem_mesh_triangle_count(copies[1]), 3);
    for (size_t t = 0; t < 3; t++) {
        ck_assert_mem_eq(&copies[1]->surface.triangles[t], &mesh->surface.triangles[chosen[t]], sizeof(triangle));
    }
    ck_assert(hssbem_mesh_vertex_count(copies[2]) == 26 && hssbem_mesh_texture_coordinates(copies[2]) == NULL);
    for (size_t c = 0; c < 3; c++) {
        hssbem_mesh_destroy(copies[c]);
    }
    hssbem_mesh_destroy(mesh);
}
END_TEST

static hssbem_builder *builder_of(hssbem_mesh *mesh)
{
    return make_builder(mesh, (organ_recipe){0.3, NO_ANCHORS, 0, NULL});
}

static hssbem_model *save_and_load(const hssbem_model *model)
{
    const size_t size = hssbem_model_saved_size(model);
    char *const file = TEST_ARRAY(size, char);
    hssbem_model *loaded = NULL;
    ASSERT_OK(hssbem_model_save_to_memory(model, size, file));
    ASSERT_OK(hssbem_model_load_from_memory(size, file, &loaded));
    return loaded;
}

START_TEST(a_refined_and_saved_model_keeps_both)
{
    hssbem_builder *const builder = builder_of(painted_box(1, 2, HSSBEM_SPACE_RAS));
    hssbem_mesh *const lump = painted_box(0.3, 1, HSSBEM_SPACE_RAS);
    ASSERT_OK(hssbem_builder_refine_region(builder, (const double[]){1, 1, 0}, 0.2, 0.6));
    ASSERT_OK(hssbem_builder_add_cavity(builder, lump));
    hssbem_model *model = NULL;
    ASSERT_OK(hssbem_model_build(builder, &model));
    hssbem_model *const loaded = save_and_load(model);
    ck_assert(hssbem_model_matches(loaded, builder));
    ck_assert_uint_gt(hssbem_mesh_triangle_count(hssbem_model_mesh(loaded)), 48);
    ck_assert_uint_eq(count_unpainted(hssbem_model_mesh(loaded), 1), 0);
    ck_assert_uint_eq(count_unpainted(hssbem_model_cavity_mesh(loaded, 0), 0.3), 0);
    hssbem_model_destroy(loaded);
    hssbem_model_destroy(model);
    hssbem_mesh_destroy(lump);
    hssbem_builder_destroy(builder);
}
END_TEST

START_TEST(a_model_matches_no_builder_with_another_space_or_texture)
{
    hssbem_mesh *others[] = {painted_box(1, 1, HSSBEM_SPACE_LPS),
                             draft_mesh(draft_box((vec3){-1, -1, -1}, (vec3){1, 1, 1}, 1)), NULL};
    ASSERT_OK(hssbem_mesh_with_texture_coordinates(others[1], 12, (const double[72]){0}, &others[2]));
    organ o = build_organ(builder_of(painted_box(1, 1, HSSBEM_SPACE_UNKNOWN)));
    for (size_t m = 0; m < 3; m++) {
        hssbem_builder *const builder = builder_of(others[m]);
        ck_assert(!hssbem_model_matches(o.model, builder));
        hssbem_builder_destroy(builder);
    }
    destroy_organ(&o);
}
END_TEST

START_TEST(cut_models_and_their_displays_keep_both)
{
    organ whole = build_organ(builder_of(painted_box(1, 2, HSSBEM_SPACE_RAS)));
    organ once = cut_organ(&whole, (vec3){0.4, 0, 0.3}, (vec3){0, 2, 0}, (vec3){0, 0, 2});
    organ twice = cut_organ(&once, (vec3){-0.4, 0, -2}, (vec3){0, 2, 0}, (vec3){0, 0, 4});
    hssbem_model *const loaded = save_and_load(twice.model);
    const size_t first_faces = count_unpainted(hssbem_model_mesh(once.model), 1);
    ck_assert(first_faces > 0 && count_unpainted(hssbem_model_mesh(loaded), 1) > first_faces);

    hssbem_mesh *const skin = painted_box(1, 3, HSSBEM_SPACE_RAS);
    hssbem_display *displays[2] = {NULL};
    ASSERT_OK(hssbem_display_create(once.model, skin, &displays[0]));
    ASSERT_OK(hssbem_display_cut(displays[0], twice.model, &displays[1]));
    for (size_t d = 0; d < 2; d++) {
        ck_assert_uint_gt(count_unpainted(hssbem_display_mesh(displays[d]), 1), 0);
        hssbem_display_destroy(displays[d]);
    }
    hssbem_mesh_destroy(skin);
    hssbem_model_destroy(loaded);
    destroy_organ(&twice);
    destroy_organ(&once);
    destroy_organ(&whole);
}
END_TEST

START_TEST(meshes_in_different_spaces_are_refused)
{
    static const char words[] = "is in LPS, and must be in RAS: convert it with hssbem_mesh_to_space";
    hssbem_builder *const builder = builder_of(painted_box(1, 1, HSSBEM_SPACE_RAS));
    hssbem_mesh *const other = painted_box(0.3, 1, HSSBEM_SPACE_LPS);
    ASSERT_FAILS(hssbem_builder_add_cavity(builder, other), BAD, words);
    organ o = build_organ(builder);
    const hssbem_mesh *const mesh = hssbem_model_mesh(o.model);
    hssbem_selection *selection = NULL;
    ASSERT_OK(hssbem_selection_create(mesh, &selection));
    ASSERT_FAILS(hssbem_selection_add_near(selection, other, 1), BAD, words);
    ASSERT_FAILS(hssbem_mesh_seat(mesh, other, (const double[]){0, 0, -1}, 0.01, 0, 0, NULL, NULL, NULL), BAD, words);
    ASSERT_FAILS(hssbem_display_create(o.model, other, &(hssbem_display *){NULL}), BAD, words);
    ASSERT_FAILS(hssbem_display_create_inside(o.model, other, &(hssbem_display *){NULL}), BAD, words);
    ASSERT_FAILS(hssbem_model_cut(o.model, other, &(hssbem_model *){NULL}), BAD, words);
    hssbem_selection_destroy(selection);
    hssbem_mesh_destroy(other);
    destroy_organ(&o);
}
END_TEST

START_TEST(bad_arguments_are_refused)
{
    hssbem_mesh *const mesh = painted_box(1, 1, HSSBEM_SPACE_RAS);
    hssbem_mesh *copy = NULL;
    const double numbers[72] = {[7] = (double)NAN};
    ASSERT_FAILS(hssbem_mesh_to_space(mesh, (hssbem_space)3, &copy), BAD, "3 is not an hssbem_space");
    ASSERT_FAILS(hssbem_mesh_to_space(NULL, HSSBEM_SPACE_LPS, &copy), BAD, "mesh is NULL");
    ASSERT_FAILS(hssbem_mesh_with_texture_coordinates(mesh, 11, numbers, &copy), BAD,
                 "for 11 triangles, and the mesh has 12");
    ASSERT_FAILS(hssbem_mesh_with_texture_coordinates(mesh, 12, numbers, &copy), BAD, "NaN");
    ASSERT_FAILS(hssbem_mesh_with_texture_coordinates(mesh, 12, NULL, &copy), BAD, "NULL");
    ASSERT_FAILS(hssbem_mesh_displace(mesh, 9, numbers, &copy), BAD, "for 9 vertices, and the mesh has 8");
    ASSERT_FAILS(hssbem_mesh_displace(mesh, 8, numbers, &copy), BAD, "NaN");
    ASSERT_FAILS(hssbem_mesh_displace(mesh, 8, NULL, &copy), BAD, "NULL");
    ASSERT_FAILS(hssbem_mesh_extract(mesh, 1, (const uint32_t[]){12}, &copy), BAD, "12");
    ASSERT_FAILS(hssbem_mesh_extract(mesh, 1, NULL, &copy), BAD, "NULL");
    ck_assert_ptr_null(copy);
    ck_assert(hssbem_mesh_space(NULL) == HSSBEM_SPACE_UNKNOWN && hssbem_mesh_texture_coordinates(NULL) == NULL);
    hssbem_mesh_destroy(mesh);
}
END_TEST

enum { COPY_COUNT = 5 };

static hssbem_status copy_each_way(const hssbem_mesh *mesh, hssbem_mesh *copies[COPY_COUNT])
{
    HSB_TRY(hssbem_mesh_to_space(mesh, HSSBEM_SPACE_LPS, &copies[0]));
    HSB_TRY(hssbem_mesh_with_texture_coordinates(mesh, 12, hssbem_mesh_texture_coordinates(mesh), &copies[1]));
    HSB_TRY(hssbem_mesh_displace(mesh, 8, hssbem_mesh_positions(mesh), &copies[2]));
    HSB_TRY(hssbem_mesh_extract(mesh, 1, (const uint32_t[]){3}, &copies[3]));
    return hssbem_mesh_subdivide(mesh, &copies[4]);
}

static hssbem_status copy_and_refine(void *mesh)
{
    hssbem_mesh *copies[COPY_COUNT] = {NULL};
    hssbem_builder *builder = NULL;
    hssbem_status status = copy_each_way(mesh, copies);
    status = status == HSSBEM_OK ? hssbem_builder_create(mesh, 1, 0.3, &builder) : status;
    status = status == HSSBEM_OK ? hssbem_builder_refine_region(builder, (const double[]){1, 1, 1}, 1, 2) : status;
    hssbem_builder_destroy(builder);
    for (size_t c = 0; c < COPY_COUNT; c++) {
        hssbem_mesh_destroy(copies[c]);
    }
    return status;
}

START_TEST(any_allocation_may_fail)
{
    hssbem_mesh *const mesh = painted_box(1, 1, HSSBEM_SPACE_RAS);
    fail_each_allocation(copy_and_refine, mesh);
    hssbem_mesh_destroy(mesh);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, only_a_change_between_known_spaces_turns_a_mesh, 0, 9);
    tcase_add_test(tests, moved_copies_keep_the_texture_and_turned_ones_lose_the_space);
    tcase_add_test(tests, finer_copies_and_parts_keep_both);
    tcase_add_test(tests, a_refined_and_saved_model_keeps_both);
    tcase_add_test(tests, a_model_matches_no_builder_with_another_space_or_texture);
    tcase_add_test(tests, cut_models_and_their_displays_keep_both);
    tcase_add_test(tests, meshes_in_different_spaces_are_refused);
    tcase_add_test(tests, bad_arguments_are_refused);
    tcase_add_test(tests, any_allocation_may_fail);
}
