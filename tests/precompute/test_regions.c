/* Making a builder's mesh finer in a region. */
#include "precompute/builder.h"
#include "support/organ.h"

static const double corner[3] = {-1, 0.5, 0.5};

/* A box of 2 x 1 x 1 with an unused first vertex, in which each triangle has corners of its own. */
static hssbem_mesh *box_of_seams(void)
{
    hssbem_mesh *mesh = box_mesh((vec3){2, 1, 1}, 2, 1, 1);
    const size_t count = 3 * mesh->surface.triangle_count;
    vec3 *const vertices = TEST_ARRAY(count + 1, vec3);
    uint32_t *const corners = TEST_ARRAY(count, uint32_t);
    for (uint32_t k = 0; k < count; k++) {
        vertices[k + 1] = surface_corner(&mesh->surface, k / 3, k % 3);
        corners[k] = k + 1;
    }
    hssbem_mesh_destroy(mesh);
    ASSERT_OK(hssbem_mesh_create(count + 1, &vertices->x, count / 3, corners, &mesh));
    return mesh;
}

static void check_triangles(const surface *shape)
{
    double area = 0;
    for (size_t t = 0; t < shape->triangle_count; t++) {
        const double distance = vec3_distance(surface_centroid(shape, t), vec3_load(corner));
        ck_assert_double_le(surface_longest_edge(shape, t), distance < 0.2 ? 0.1 : distance < 0.5 ? 0.3 : 2);
        ck_assert(distance < 1.8 || surface_longest_edge(shape, t) > 0.9);
        ck_assert_double_gt(surface_angle(shape, t, t % 3), HSB_PI / 8);
        area += vec3_length(surface_area_normal(shape, t));
    }
    ck_assert_double_eq_tol(area, 10, 1e-12);
}

START_TEST(numbers_and_anchors_survive_whenever_they_are_fixed)
{
    hssbem_mesh *const mesh = box_of_seams();
    const surface *const given = &mesh->surface;
    hssbem_builder *const builder =
        make_builder(hssbem_mesh_share(mesh), (organ_recipe){0.3, _i ? -1 : NO_ANCHORS, 0, NULL});
    ASSERT_OK(hssbem_builder_refine_region(builder, corner, 0.5, 0.3));
    ASSERT_OK(hssbem_builder_refine_region(builder, corner, 0.2, 0.1));
    for (uint32_t v = 0; v < given->vertex_count; v++) {
        ASSERT_OK(hssbem_builder_fix(builder, !_i && given->vertices[v].x == -1, &v));
    }
    const size_t count = hssbem_mesh_vertex_count(hssbem_builder_mesh(builder));
    organ o = build_organ(builder);
    ck_assert(o.count == count && count > given->vertex_count);
    ck_assert_mem_eq(o.positions, given->vertices, given->vertex_count * sizeof(vec3));
    for (size_t i = 0; i < o.count; i++) {
        ck_assert(o.anchored[i] == (o.positions[i].x == -1));
    }
    check_triangles(&o.model->mesh->surface);
    destroy_organ(&o);
    hssbem_mesh_destroy(mesh);
}
END_TEST

START_TEST(a_bad_or_empty_region_changes_nothing)
{
    hssbem_builder *const builder = make_builder(box_of_seams(), (organ_recipe){0.3, -1, 0, NULL});
    const hssbem_mesh *const before = hssbem_builder_mesh(builder);
    ASSERT_FAILS(hssbem_builder_refine_region(builder, NULL, 1, 1), HSSBEM_ERROR_ARGUMENT, "centre");
    ASSERT_FAILS(hssbem_builder_refine_region(builder, corner, -1, 1), HSSBEM_ERROR_ARGUMENT, "radius");
    ASSERT_FAILS(hssbem_builder_refine_region(builder, corner, 1, (double)NAN), HSSBEM_ERROR_ARGUMENT, "edge");
    ASSERT_FAILS(hssbem_builder_refine_region(builder, corner, 1, 1e-4), HSSBEM_ERROR_CAPACITY, "longer edges");
    ASSERT_FAILS(hssbem_builder_refine_region(builder, corner, 1, 1e-300), HSSBEM_ERROR_ARGUMENT, "rounding");
    ASSERT_OK(hssbem_builder_refine_region(builder, (double[]){9, 9, 9}, 1, 0.1));
    ck_assert_ptr_eq(hssbem_builder_mesh(builder), before);
    hssbem_builder_destroy(builder);
}
END_TEST

static hssbem_status refine_once(void *mesh)
{
    hssbem_builder *builder = NULL;
    hssbem_status status = hssbem_builder_create(mesh, 1, 0.3, &builder);
    if (status == HSSBEM_OK) {
        status = hssbem_builder_refine_region(builder, corner, 0.1, 0.5);
        ck_assert((hssbem_builder_mesh(builder) == mesh) == (status != HSSBEM_OK));
    }
    hssbem_builder_destroy(builder);
    return status;
}

START_TEST(any_allocation_may_fail)
{
    hssbem_mesh *const mesh = box_of_seams();
    fail_each_allocation(refine_once, mesh);
    hssbem_mesh_destroy(mesh);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, numbers_and_anchors_survive_whenever_they_are_fixed, 0, 2);
    tcase_add_test(tests, a_bad_or_empty_region_changes_nothing);
    tcase_add_test(tests, any_allocation_may_fail);
}
