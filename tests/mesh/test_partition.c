/* Slicing solids into connected pieces. */
#include "base/box.h"
#include "base/random.h"
#include "mesh/partition.h"
#include "mesh/solids.h"
#include "support/organ.h"

enum { PIECES = 32 };

/* The mesh's one solid, about the origin and within a unit ball, after a turn. It destroys the mesh. */
static surface normalized(hssbem_mesh *mesh, quaternion turn, arena *memory)
{
    solid_set solids;
    ASSERT_OK(hsb_find_solids(&mesh->surface, memory, &solids));
    ck_assert_uint_eq(solids.count, 1);
    surface shape = solids.solids[0].boundary;
    const box bounds = box_of_points(shape.vertex_count, shape.vertices);
    vec3 *const vertices = TEST_ARRAY(shape.vertex_count, vec3);
    for (size_t v = 0; v < shape.vertex_count; v++) {
        const vec3 offset = vec3_sub(shape.vertices[v], box_centre(bounds));
        vertices[v] = quaternion_rotate(turn, vec3_scale(2 / vec3_length(box_size(bounds)), offset));
    }
    shape.vertices = vertices;
    hssbem_mesh_destroy(mesh);
    return shape;
}

static const quaternion no_turn = {.w = 1};

static quaternion random_turn(uint64_t *seed)
{
    const vec3 axis = vec3_unit((vec3){random_signed(seed), random_signed(seed), random_signed(seed)});
    const double half = HSB_PI / 2 * random_signed(seed);
    return (quaternion){cos(half), vec3_scale(sin(half), axis)};
}

/* Each piece is closed, no facet is turned over, and the pieces fill the solid. */
static partition checked_partition(const surface *shape, size_t count, arena *memory)
{
    partition made;
    ASSERT_OK(hsb_partition(shape, count, memory, &made));
    double volume = 0;
    for (size_t t = 0; t < shape->triangle_count; t++) {
        volume += vec3_dot(surface_area_normal(shape, t), surface_centroid(shape, t)) / 3;
    }
    for (uint32_t piece = 0; piece < count; piece++) {
        vec3 gap = {0, 0, 0};
        bool upright = true;
        for (const facet *face = made.solid.facets; face < made.solid.facets + made.solid.facet_count; face++) {
            for (size_t k = 2; facet_sense(face, piece) != 0 && k < face->corner_count; k++) {
                gap = vec3_add_scaled(gap, facet_sense(face, piece), facet_fan_normal(face, k));
                upright &= vec3_dot(facet_fan_normal(face, k), face->normal) > -1e-12;
            }
        }
        ck_assert(upright);
        ck_assert_double_lt(vec3_length(gap), 1e-10);
        ck_assert_double_gt(made.pieces[piece].volume, 0);
        volume -= made.pieces[piece].volume;
    }
    ck_assert_double_lt(fabs(volume), 1e-10);
    return made;
}

START_TEST(a_bar_falls_into_equal_cubes_whatever_its_mesh)
{
    arena memory = {0};
    const size_t fineness = _i == 0 ? 1 : 4; /* the second has corners on every plane */
    const surface bar = normalized(box_mesh((vec3){4, 1, 1}, 4 * fineness, fineness, fineness), no_turn, &memory);
    const partition made = checked_partition(&bar, PIECES, &memory);
    const double edge = 1 / sqrt(18);
    for (const piece_moments *piece = made.pieces; piece < made.pieces + PIECES; piece++) {
        ck_assert_double_eq_tol(piece->volume / pow(edge, 3), 1, 1e-3);
        ck_assert_double_eq_tol(piece->area / pow(edge, 2), 6, 1e-2);
        ck_assert_double_eq_tol(piece->covariance.columns[1].y / pow(edge, 2), 1.0 / 12, 1e-3);
    }
    hsb_arena_free(&memory);
}
END_TEST

/* A bar that is folded into two legs, at y = +-0.3, which lie a tenth apart. */
static hssbem_mesh *hairpin(void)
{
    hssbem_mesh *const bar = box_mesh((vec3){20, 0.5, 0.5}, 200, 1, 1);
    vec3 *const bent = TEST_ARRAY(bar->surface.vertex_count, vec3);
    for (size_t v = 0; v < bar->surface.vertex_count; v++) {
        const vec3 at = bar->surface.vertices[v];
        const double angle = HSB_PI / 2 * fmax(fmin(at.x, 1), -1);
        bent[v] = (vec3){(0.3 + at.y) * cos(angle) - fmax(fabs(at.x) - 1, 0), -(0.3 + at.y) * sin(angle), at.z};
    }
    surface shape = bar->surface;
    shape.vertices = bent;
    hssbem_mesh *made;
    ASSERT_OK(hsb_mesh_from_surface(&shape, &made));
    hssbem_mesh_destroy(bar);
    return made;
}

START_TEST(no_piece_jumps_a_gap)
{
    arena memory = {0};
    const surface shape = normalized(hairpin(), no_turn, &memory);
    const partition made = checked_partition(&shape, 12, &memory);
    /* Only the piece that holds the fold may have a share of both legs. */
    size_t spanning = 0;
    for (uint32_t piece = 0; piece < made.piece_count; piece++) {
        bool has_leg[2] = {false, false};
        for (size_t t = 0; t < shape.triangle_count; t++) {
            const vec3 centroid = surface_centroid(&shape, t);
            has_leg[centroid.y > 0] |= made.triangle_pieces[t] == piece && centroid.x < 0.8;
        }
        spanning += has_leg[0] && has_leg[1];
    }
    ck_assert_uint_le(spanning, 1);
    hsb_arena_free(&memory);
}
END_TEST

START_TEST(a_cavity_that_no_plane_meets_belongs_to_the_piece_around_it)
{
    arena memory = {0};
    hssbem_mesh *const hollow = joined_mesh(box_mesh((vec3){4, 1, 1}, 4, 1, 1),
                                            box_mesh((vec3){0.2, 0.2, 0.2}, 1, 1, 1), (vec3){_i - 1.5, 0, 0});
    const surface shape = normalized(hollow, no_turn, &memory);
    const partition made = checked_partition(&shape, 4, &memory);
    const uint32_t around = made.triangle_pieces[shape.triangle_count - 1];
    ck_assert_double_eq_tol(made.pieces[around].centre.x * sqrt(18) / 2, _i - 1.5, 0.02);
    hsb_arena_free(&memory);
}
END_TEST

START_TEST(a_thin_shell_is_sliced_through_both_walls)
{
    arena memory = {0};
    uint64_t seed = 1;
    hssbem_mesh *const shell = joined_mesh(sphere_mesh(1, 600), sphere_mesh(0.9, 500), (vec3){0, 0, 0});
    const surface shape = normalized(shell, random_turn(&seed), &memory);
    const partition made = checked_partition(&shape, PIECES, &memory);
    for (const piece_moments *piece = made.pieces; piece < made.pieces + PIECES; piece++) {
        ck_assert_double_gt(vec3_length(piece->centre) * sqrt(3), 0.8);
    }
    hsb_arena_free(&memory);
}
END_TEST

static const char *const organs[] = {"sofaenv_gallbladder.stl", "spl_aorta.stl", "openhelp_kidney.stl",
                                     "sofa_liver.obj", "spl_hippocampus.vtk"};

START_TEST(real_organs_are_sliced_in_any_pose)
{
    hssbem_mesh *scan;
    ASSERT_OK(hssbem_mesh_read(shared_path("organs/%s", organs[_i]), &scan));
    hssbem_mesh *mesh;
    ASSERT_OK(hssbem_mesh_prepare(scan, 1500, &mesh, NULL));
    uint64_t seed = (uint64_t)_i;
    for (size_t trial = 0; trial < 8; trial++) {
        arena memory = {0};
        const surface shape = normalized(hssbem_mesh_share(mesh), random_turn(&seed), &memory);
        const partition made = checked_partition(&shape, 2 * PIECES, &memory);
        /* A piece that is a crumb would be far shorter than the others. */
        double least = HUGE_VAL;
        double most = 0;
        for (const piece_moments *piece = made.pieces; piece < made.pieces + made.piece_count; piece++) {
            const vec3 *const columns = piece->covariance.columns;
            least = fmin(least, columns[0].x + columns[1].y + columns[2].z);
            most = fmax(most, columns[0].x + columns[1].y + columns[2].z);
        }
        ck_assert_double_lt(sqrt(most / least), 4);
        hsb_arena_free(&memory);
    }
    hssbem_mesh_destroy(mesh);
    hssbem_mesh_destroy(scan);
}
END_TEST

static hssbem_status slice_again(void *context)
{
    arena memory = {0};
    const hssbem_status status = hsb_partition(context, 8, &memory, &(partition){0});
    hsb_arena_free(&memory);
    return status;
}

START_TEST(any_allocation_may_fail)
{
    arena memory = {0};
    surface shape = normalized(box_mesh((vec3){1, 1, 1}, 1, 1, 1), no_turn, &memory);
    fail_each_allocation(slice_again, &shape);
    hsb_arena_free(&memory);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_bar_falls_into_equal_cubes_whatever_its_mesh, 0, 2);
    tcase_add_test(tests, no_piece_jumps_a_gap);
    tcase_add_loop_test(tests, a_cavity_that_no_plane_meets_belongs_to_the_piece_around_it, 0, 4);
    tcase_add_test(tests, a_thin_shell_is_sliced_through_both_walls);
    if (have_shared_data("slicing real organs")) {
        tcase_add_loop_test(tests, real_organs_are_sliced_in_any_pose, 0, sizeof organs / sizeof *organs);
    }
    tcase_add_test(tests, any_allocation_may_fail);
}
