/* The surfaces of voxels, against the ellipsoids that were sampled and the sums over their voxels. */
#include <stdlib.h>

#include "prepare/verdict.h"

typedef struct grid {
    size_t counts[3];
    double affine[12];
    double max_tilt; /* the root mean square of the normals' errors, in degrees */
} grid;

static const vec3 RADII = {20, 15, 12};
/* Cubes; oblique and mirrored voxels; slices seven times as thick as a voxel is wide, along z and along x. */
static const grid GRIDS[] = {{{44, 34, 28}, {1, 0, 0, -21.3, 0, 1, 0, -16.6, 0, 0, 1, -13.2}, 5},
                             {{48, 36, 16}, {-0.6, -1.04, 0, 32.1, -0.8, 0.78, 0, 5.3, 0, 0, 2, -14.6}, 6},
                             {{106, 80, 11}, {0.4, 0, 0, -21.1, 0, 0.4, 0, -15.7, 0, 0, 2.8, -13.1}, 6},
                             {{11, 106, 80}, {0, 0.4, 0, -21.1, 0, 0, 0.4, -15.7, 2.8, 0, 0, -13.1}, 6}};

static vec3 over_radii(vec3 a)
{
    return (vec3){a.x / RADII.x, a.y / RADII.y, a.z / RADII.z};
}

static vec3 centre_of_voxel(const grid *in, size_t index)
{
    const size_t at[] = {index % in->counts[0], index / in->counts[0] % in->counts[1],
                         index / in->counts[0] / in->counts[1]};
    const vec3 indices = {(double)at[0], (double)at[1], (double)at[2]};
    const double *const a = in->affine;
    return (vec3){vec3_dot(vec3_load(a), indices) + a[3], vec3_dot(vec3_load(a + 4), indices) + a[7],
                  vec3_dot(vec3_load(a + 8), indices) + a[11]};
}

/* The caller destroys the surface, which has been checked to bound a solid with the voxels' volume and centroid. */
static hssbem_mesh *checked_surface(const grid *in, const uint8_t *flags, double volume_error, double centroid_error)
{
    const double *const a = in->affine;
    const double voxel = fabs(vec3_dot(vec3_load(a), vec3_cross(vec3_load(a + 4), vec3_load(a + 8))));
    double volume = 0;
    vec3 moment = {0, 0, 0};
    for (size_t i = 0; i < in->counts[0] * in->counts[1] * in->counts[2]; i++) {
        volume += flags[i] ? voxel : 0;
        moment = vec3_add_scaled(moment, flags[i] ? voxel : 0, centre_of_voxel(in, i));
    }
    hssbem_mesh *mesh = NULL;
    hssbem_report *report = NULL;
    ASSERT_OK(hssbem_mesh_create_from_voxels(in->counts, flags, a, &mesh));
    ASSERT_OK(hssbem_report_create(mesh, &report));
    ASSERT_OK(hssbem_report_check(report));
    hssbem_report_destroy(report);
    for (size_t t = 0; t < mesh->surface.triangle_count; t++) {
        const vec3 base = surface_centroid(&mesh->surface, t);
        moment = vec3_add_scaled(moment, -vec3_dot(base, surface_area_normal(&mesh->surface, t)) / 4, base);
    }
    ck_assert_double_eq_tol(signed_volume(&mesh->surface), volume, volume_error * volume);
    ck_assert_double_lt(vec3_length(moment) / volume, centroid_error);
    return mesh;
}

START_TEST(an_ellipsoid_has_no_steps)
{
    const grid *const in = &GRIDS[_i];
    const size_t count = in->counts[0] * in->counts[1] * in->counts[2];
    uint8_t *const flags = calloc(count, 1);
    ck_assert_ptr_nonnull(flags);
    for (size_t i = 0; i < count; i++) {
        flags[i] = vec3_length(over_radii(centre_of_voxel(in, i))) < 1 ? 7 : 0;
    }
    hssbem_mesh *const mesh = checked_surface(in, flags, 1e-4, 1e-3);
    double area = 0;
    double squares = 0;
    for (size_t t = 0; t < mesh->surface.triangle_count; t++) {
        const vec3 normal = surface_area_normal(&mesh->surface, t);
        const vec3 exact = vec3_unit(over_radii(over_radii(surface_centroid(&mesh->surface, t))));
        area += vec3_length(normal);
        squares += vec3_length(normal) * vec3_squared_distance(vec3_unit(normal), exact);
    }
    ck_assert_double_lt(sqrt(squares / area) * 180 / HSB_PI, in->max_tilt);
    hssbem_mesh_destroy(mesh);
    free(flags);
}
END_TEST

enum { SIDE = 8, VOXEL_COUNT = SIDE * SIDE * SIDE };
static const grid SMALL = {{SIDE, SIDE, SIDE}, {1, 0, 0, 5, 0, 1, 0, 6, 0, 0, 4, 7}, 0};

/* The noise goes from lone voxels, through a sponge with cavities, to a full grid. */
START_TEST(noise_that_touches_the_border_bounds_a_solid)
{
    sketch dice = sketch_start((uint64_t)_i);
    uint8_t flags[VOXEL_COUNT];
    for (size_t i = 0; i < VOXEL_COUNT; i++) {
        flags[i] = sketch_random(&dice, 0, 1) < 0.02 + 0.1 * _i;
    }
    hssbem_mesh_destroy(checked_surface(&SMALL, flags, 0.01, 0.1));
}
END_TEST

static hssbem_status make_small_surface(void *flags)
{
    hssbem_mesh *mesh = NULL;
    const hssbem_status status = hssbem_mesh_create_from_voxels(SMALL.counts, flags, SMALL.affine, &mesh);
    hssbem_mesh_destroy(mesh);
    return status;
}

START_TEST(bad_grids_are_refused_and_nothing_leaks)
{
    uint8_t flags[VOXEL_COUNT] = {0};
    hssbem_mesh *mesh = NULL;
    ASSERT_FAILS(make_small_surface(flags), HSSBEM_ERROR_ARGUMENT, "no voxel");
    flags[0] = flags[1] = flags[100] = 1;
    ASSERT_FAILS(hssbem_mesh_create_from_voxels(SMALL.counts, flags, (double[12]){1}, &mesh), HSSBEM_ERROR_ARGUMENT,
                 "singular");
    ASSERT_FAILS(hssbem_mesh_create_from_voxels((size_t[]){2000, 2000, 2000}, flags, SMALL.affine, &mesh),
                 HSSBEM_ERROR_CAPACITY, "voxels");
    fail_each_allocation(make_small_surface, flags);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, an_ellipsoid_has_no_steps, 0, sizeof GRIDS / sizeof *GRIDS);
    tcase_add_loop_test(tests, noise_that_touches_the_border_bounds_a_solid, 0, 11);
    tcase_add_test(tests, bad_grids_are_refused_and_nothing_leaks);
}
