/* Every format gives the same pyramid, however it was saved, and no damage to a file does worse than fail. */
#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"
#include "io/pyramids.h"

static void assert_pyramid(const char *name, const bytes *file)
{
    const measures found = measure_file(write_bytes(name, file->data, file->size));
    ck_assert_msg(found.vertex_count == 5 && found.triangle_count == 6 && fabs(found.area - PYRAMID_AREA) < 1e-12 &&
                      fabs(found.volume - PYRAMID_VOLUME) < 1e-12,
                  "%s: %zu vertices, %zu triangles, area %g, volume %g", name, found.vertex_count, found.triangle_count,
                  found.area, found.volume);
}

START_TEST(each_format_gives_the_pyramid_with_its_numbering)
{
    bytes file;
    const char *const name = make_pyramid((size_t)_i, &file);
    assert_pyramid(name, &file);
    hssbem_mesh *mesh = NULL;
    ASSERT_OK(hssbem_mesh_read(name, &mesh));
    const double indexed[] = {0, 0, 0, 6, 0, 0, 6, 6, 0, 0, 6, 0, 3, 3, 4};
    const double by_first_use[] = {0, 0, 0, 6, 0, 0, 3, 3, 4, 6, 6, 0, 0, 6, 0};
    ck_assert(relative_error(15, hssbem_mesh_positions(mesh), strstr(name, ".stl") ? by_first_use : indexed) == 0);
    hssbem_mesh_destroy(mesh);
}
END_TEST

START_TEST(text_may_have_any_line_ends_a_byte_order_mark_and_capitals)
{
    static const char *const line_ends[] = {"\r\n", "\r", " \t\n"};
    bytes plain;
    const char *const name = make_pyramid((size_t)_i, &plain);
    const bool is_xml = plain.data[0] == '<';
    for (size_t e = 0; e < 3; e++) {
        bytes file = {0};
        add_text(&file, "\xef\xbb\xbf\n");
        for (size_t i = 0; i < plain.size; i++) {
            const char letter[] = {(char)(is_xml ? plain.data[i] : toupper(plain.data[i])), '\0'};
            add_text(&file, letter[0] == '\n' ? line_ends[e] : letter);
        }
        add_text(&file, "\n\n");
        assert_pyramid(name, &file);
    }
}
END_TEST

static void assert_read_or_refused(const char *name, const void *data, size_t size)
{
    hssbem_mesh *mesh = NULL;
    const hssbem_status status = hssbem_mesh_read(write_bytes(name, data, size), &mesh);
    const bool refused = status == HSSBEM_ERROR_CORRUPT || status == HSSBEM_ERROR_UNSUPPORTED;
    ck_assert_msg(status == HSSBEM_OK || (refused && mesh == NULL && strstr(hssbem_error_message(), name) != NULL),
                  "status %d: %s", status, hssbem_error_message());
    hssbem_mesh_destroy(mesh);
    remove(name); /* some file systems flush a file that is overwritten */
}

START_TEST(a_cut_or_altered_file_is_read_or_refused_by_name)
{
    bytes file;
    const char *const name = make_pyramid((size_t)_i, &file);
    uint64_t seed = 1;
    for (size_t i = 0; i < file.size; i += 3) {
        assert_read_or_refused(name, file.data, i);
        bytes altered = file;
        altered.data[random_bits(&seed) % file.size] = (unsigned char)random_bits(&seed);
        assert_read_or_refused(name, altered.data, file.size);
    }
}
END_TEST

static hssbem_status read_and_destroy(void *name)
{
    hssbem_mesh *mesh = NULL;
    const hssbem_status status = hssbem_mesh_read(name, &mesh);
    hssbem_mesh_destroy(mesh);
    return status;
}

START_TEST(any_allocation_may_fail)
{
    bytes file;
    char name[64];
    snprintf(name, sizeof name, "%s", make_pyramid((size_t)_i, &file));
    write_bytes(name, file.data, file.size);
    fail_each_allocation(read_and_destroy, name);
}
END_TEST

START_TEST(numbers_are_rounded_as_strtod_rounds_them)
{
    enum { COUNT = 30000, LONGEST = 64 };
    double *const expected = TEST_ARRAY(COUNT, double);
    char *const text = TEST_ARRAY(COUNT * LONGEST, char);
    char *end = text;
    uint64_t seed = 2;
    for (size_t i = 0; i < COUNT; i++) {
        const double value = random_signed(&seed) * pow(10, (i % 7 == 0 ? 300 : 25) * random_signed(&seed));
        const int digits = (int)(random_bits(&seed) % 21);
        char *const number = end + sprintf(end, i % 3 == 0 ? "\nv " : " ");
        end = number + (i % 2 == 0 && fabs(value) < 1e25 ? sprintf(number, "%.*f", digits, value)
                                                         : sprintf(number, "%.*e", digits, value));
        expected[i] = strtod(number, NULL);
    }
    hssbem_mesh *mesh = NULL;
    ASSERT_OK(hssbem_mesh_read(write_text("points.obj", text), &mesh));
    ck_assert_mem_eq(hssbem_mesh_positions(mesh), expected, COUNT * sizeof(double));
    hssbem_mesh_destroy(mesh);
}
END_TEST

/* Corners at (x, y) in a tilted plane, where areas are 5 times as large. */
static measures measure_polygon(size_t count, const double (*corners)[2], size_t first)
{
    bytes file = {0};
    char line[100];
    for (size_t k = 0; k < count; k++) {
        const double *const corner = corners[(first + k) % count];
        snprintf(line, sizeof line, "v %g %g %g\n", 3 * corner[0], corner[1] + 1000, 4 * corner[0]);
        add_text(&file, line);
    }
    add_text(&file, "f");
    for (size_t k = 1; k <= count; k++) {
        snprintf(line, sizeof line, " %zu", k);
        add_text(&file, line);
    }
    return measure_file(write_bytes("polygon.obj", file.data, file.size));
}

START_TEST(polygons_are_covered_once_and_without_flat_triangles)
{
    static const struct {
        double area;
        size_t count;
        double corners[12][2];
    } polygons[] = {
        {2, 4, {{0, 0}, {2, 1}, {4, 0}, {2, 2}}},                                 /* a dart */
        {4, 8, {{0, 0}, {1, 0}, {2, 0}, {2, 1}, {2, 2}, {1, 2}, {0, 2}, {0, 1}}}, /* midpoints */
        {11, 12, {{0, 0}, {5, 0}, {5, 3}, {4, 3}, {4, 1}, {3, 1}, {3, 3}, {2, 3}, {2, 1}, {1, 1}, {1, 3}, {0, 3}}},
        {8, 10, {{0, 0}, {3, 0}, {3, 3}, {0, 3}, {0, 0}, {1, 1}, {1, 2}, {2, 2}, {2, 1}, {1, 1}}}, /* a hole */
    };
    for (size_t p = 0; p < sizeof polygons / sizeof *polygons; p++) {
        for (size_t first = 0; first < polygons[p].count; first++) {
            const measures found = measure_polygon(polygons[p].count, polygons[p].corners, first);
            ck_assert_uint_eq(found.triangle_count, polygons[p].count - 2);
            ck_assert_double_eq_tol(found.area, 5 * polygons[p].area, 1e-9);
            ck_assert_double_gt(found.smallest_area, 1);
        }
    }
}
END_TEST

START_TEST(volume_cells_of_each_kind_give_an_outward_boundary)
{
    /* A cube, a voxel on top of it, and two wedges, one of them inside out, on top of that. */
    write_text("column.vtk",
               "# vtk DataFile Version 3.0\ncolumn\nASCII\nDATASET UNSTRUCTURED_GRID\nPOINTS 16 int\n"
               "0 0 0 1 0 0 1 1 0 0 1 0  0 0 1 1 0 1 1 1 1 0 1 1\n"
               "0 0 2 1 0 2 1 1 2 0 1 2  0 0 3 1 0 3 1 1 3 0 1 3\n"
               "CELLS 4 32\n8 0 1 2 3 4 5 6 7\n8 4 5 7 6 8 9 11 10\n6 8 9 12 11 10 15\n6 9 12 13 10 15 14\n"
               "CELL_TYPES 4\n12 11 13 13\n");
    const measures found = measure_file("column.vtk");
    ck_assert_uint_eq(found.triangle_count, 28);
    ck_assert_double_eq_tol(found.area, 14, 1e-12);
    ck_assert_double_eq_tol(found.volume, 3, 1e-12);
}
END_TEST

#define PIECE(counts, points, part, arrays)                                                                            \
    "<Piece " counts "><Points><DataArray type='Int32' NumberOfComponents='3'>" points "</DataArray></Points><" part   \
    ">" arrays "</" part "></Piece>"
#define ARRAY(name, numbers) "<DataArray type='Int32' Name='" name "'>" numbers "</DataArray>"
#define TETRAHEDRON(points)                                                                                            \
    PIECE("NumberOfPoints='4' NumberOfCells='1'", points, "Cells",                                                     \
          ARRAY("connectivity", "0 1 2 3") ARRAY("offsets", "4") ARRAY("types", "10"))
#define GRID(pieces) "<VTKFile type='UnstructuredGrid'><UnstructuredGrid>" pieces "</UnstructuredGrid></VTKFile>"
#define POLYGONS(count, indices, ends)                                                                                 \
    PIECE("NumberOfPoints='5' NumberOfPolys='" count "'", "0 0 0 6 0 0 6 6 0 0 6 0 3 3 4", "Polys",                    \
          ARRAY("connectivity", indices) ARRAY("offsets", ends))
#define HALF TETRAHEDRON("0 0 0 6 0 0 6 6 0 3 3 4")
#define OTHER_HALF TETRAHEDRON("0 0 0 6 6 0 0 6 0 3 3 4")

START_TEST(pieces_have_no_walls_between_them_and_ghost_cells_count_once)
{
    static const char *const files[][2] = {
        {"halves.vtu", GRID(HALF OTHER_HALF)},
        {"ghosts.vtu", GRID(HALF OTHER_HALF OTHER_HALF HALF)},
        {"ghosts.vtp", "<VTKFile type='PolyData'><PolyData>" POLYGONS("3", "0 3 2 1 0 1 4 1 2 4", "4 7 10")
                           POLYGONS("4", "1 2 4 2 3 4 3 0 4 0 3 2 1", "3 6 9 13") "</PolyData></VTKFile>"}};
    for (size_t f = 0; f < sizeof files / sizeof *files; f++) {
        const measures found = measure_file(write_text(files[f][0], files[f][1]));
        ck_assert_uint_eq(found.triangle_count, 6);
        ck_assert_double_eq_tol(found.area, PYRAMID_AREA, 1e-12);
        ck_assert_double_eq_tol(found.volume, PYRAMID_VOLUME, 1e-12);
    }
}
END_TEST

/* Gmsh's complete elements of order p have as many nodes as a lattice of p + 1 points a side has in their shape. */
START_TEST(gmsh_cells_of_a_high_order_count_by_their_corners)
{
    static const struct {
        const char *corners;
        double volume;
        unsigned codes[7]; /* These are for the orders from 3 to 9. */
    } shapes[] = {{"1 2 4 5", 1.0 / 6, {29, 30, 31, 71, 72, 73, 74}},
                  {"1 2 3 4 5", 1.0 / 3, {118, 119, 120, 121, 122, 123, 124}},
                  {"1 2 4 5 6 8", 0.5, {90, 91, 106, 107, 108, 109, 110}},
                  {"1 2 3 4 5 6 7 8", 1, {92, 93, 94, 95, 96, 97, 98}}};
    for (size_t n = 4; n <= 10; n++) {
        const size_t node_counts[] = {n * (n + 1) * (n + 2) / 6, n * (n + 1) * (2 * n + 1) / 6, n * n * (n + 1) / 2,
                                      n * n * n};
        bytes file = {0};
        char start[64];
        add_text(&file, "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n8\n1 0 0 0\n2 1 0 0\n3 1 1 0\n4 0 1 0\n"
                        "5 0 0 1\n6 1 0 1\n7 1 1 1\n8 0 1 1\n$EndNodes\n$Elements\n2\n");
        snprintf(start, sizeof start, "1 %u 0 %s", shapes[_i].codes[n - 4], shapes[_i].corners);
        add_text(&file, start);
        for (size_t k = (strlen(shapes[_i].corners) + 1) / 2; k < node_counts[_i]; k++) {
            add_text(&file, " 7");
        }
        add_text(&file, "\n2 15 0 1\n$EndElements\n");
        ck_assert_double_eq_tol(measure_file(write_bytes("cell.msh", file.data, file.size)).volume, shapes[_i].volume,
                                1e-12);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    use_scratch_folder(tests);
    tcase_add_loop_test(tests, each_format_gives_the_pyramid_with_its_numbering, 0, PYRAMID_COUNT);
    tcase_add_loop_test(tests, text_may_have_any_line_ends_a_byte_order_mark_and_capitals, 0, TEXT_PYRAMID_COUNT);
    tcase_add_loop_test(tests, a_cut_or_altered_file_is_read_or_refused_by_name, 0, PYRAMID_COUNT);
    tcase_add_loop_test(tests, any_allocation_may_fail, 0, PYRAMID_COUNT);
    tcase_add_test(tests, numbers_are_rounded_as_strtod_rounds_them);
    tcase_add_test(tests, polygons_are_covered_once_and_without_flat_triangles);
    tcase_add_test(tests, volume_cells_of_each_kind_give_an_outward_boundary);
    tcase_add_test(tests, pieces_have_no_walls_between_them_and_ghost_cells_count_once);
    tcase_add_loop_test(tests, gmsh_cells_of_a_high_order_count_by_their_corners, 0, 4);
}
