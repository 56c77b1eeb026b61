/* 3D Slicer's tag for RAS and LPS is read wherever a format has room for it, and is written back. */
#include <string.h>

#include "io/files.h"

#define OBJ "v 1 2 3\nv 4 2 3\nv 1 5 3\nf 1 2 3\n"
#define POINTS "1 2 3\n4 2 3\n1 5 3\n"
#define STL(name)                                                                                                      \
    "solid " name                                                                                                      \
    "\nfacet normal 0 0 1\nouter loop\nvertex 1 2 3\nvertex 4 2 3\nvertex 1 5 3\nendloop\nendfacet\nendsolid\n"
#define VTK(title, field)                                                                                              \
    "# vtk DataFile Version 4.2\n" title "\nASCII\nDATASET POLYDATA\n" field "POINTS 3 float\n" POINTS
#define VTP(array)                                                                                                     \
    "<VTKFile type='PolyData'><PolyData><FieldData><Array type='String' Name='SPACE' NumberOfTuples='1' " array        \
    "</Array></FieldData><Piece NumberOfPoints='3'><Points><DataArray type='Float32' NumberOfComponents='3'>" POINTS   \
    "</DataArray></Points></Piece></PolyData></VTKFile>"

static const struct {
    const char *name;
    const char *text;
    hssbem_space space;
} tagged[] = {
    {"a.obj", "#  3D Slicer output. SPACE=LPS\n\nmtllib a.mtl\n" OBJ, HSSBEM_SPACE_LPS},
    {"a.obj", "\xef\xbb\xbf# a title\r\n\r\n# space=ras\r\n" OBJ, HSSBEM_SPACE_RAS},
    {"a.obj", OBJ, HSSBEM_SPACE_UNKNOWN},
    {"a.obj", "# WORKSPACE=RAS SPACE=RASTER SPACE=LAS SPACE=\n" OBJ, HSSBEM_SPACE_UNKNOWN},
    {"a.off", "OFF\n# SPACE=RAS\n3 0 0\n" POINTS, HSSBEM_SPACE_RAS},
    {"a.off", "# SPACE=LPS\nOFF\n3 0 0\n" POINTS, HSSBEM_SPACE_LPS},
    {"a.stl", STL("3D Slicer output. SPACE=RAS"), HSSBEM_SPACE_RAS},
    {"a.stl", STL("RAS"), HSSBEM_SPACE_UNKNOWN},
    {"a.ply",
     "ply\nformat ascii 1.0\ncomment SPACE=RAS\nelement vertex 3\nproperty float x\nproperty float y\n"
     "property float z\nend_header\n" POINTS,
     HSSBEM_SPACE_RAS},
    {"a.vtk", VTK("3D Slicer output. SPACE=RAS", ""), HSSBEM_SPACE_RAS},
    {"a.vtk", VTK("vtk output", "FIELD FieldData 1\nSPACE 1 1 string\nLPS\n"), HSSBEM_SPACE_LPS},
    {"a.vtk", VTK("vtk output", "FIELD FieldData 1\nSide 1 1 string\nLPS\n"), HSSBEM_SPACE_UNKNOWN},
    {"a.vtp", VTP("format='ascii'>82 65 83 0"), HSSBEM_SPACE_RAS},
    {"a.vtp", VTP("format='binary'>BAAAAExQUwA="), HSSBEM_SPACE_LPS},
    {"a.vtp", VTP("format='ascii'>82 65 83 84 69 82 0"), HSSBEM_SPACE_UNKNOWN},
};

/* The tag turns nothing. */
static void assert_file_is_in(const char *name, hssbem_space space)
{
    hssbem_mesh *mesh = NULL;
    ASSERT_OK(hssbem_mesh_read(name, &mesh));
    ck_assert_int_eq(hssbem_mesh_space(mesh), space);
    ck_assert(relative_error(9, hssbem_mesh_positions(mesh), (const double[]){1, 2, 3, 4, 2, 3, 1, 5, 3}) == 0);
    hssbem_mesh_destroy(mesh);
}

START_TEST(the_tag_is_read)
{
    assert_file_is_in(write_text(tagged[_i].name, tagged[_i].text), tagged[_i].space);
}
END_TEST

START_TEST(a_binary_field_names_the_space)
{
    bytes file = {.big_endian = true};
    add_text(&file, "# vtk DataFile Version 5.1\nvtk output\nBINARY\nDATASET POLYDATA\nFIELD FieldData 1\n"
                    "SPACE 1 1 string\n\303RAS\nPOINTS 3 float\n");
    add_numbers(&file, "f4", "1 2 3 4 2 3 1 5 3");
    assert_file_is_in(write_bytes("a.vtk", file.data, file.size), HSSBEM_SPACE_RAS);
}
END_TEST

START_TEST(every_format_writes_the_tag)
{
    static const char *const names[] = {"b.obj", "b.off", "b.stl", "b.ply", "b.vtk"};
    static const char *const tags[] = {"SPACE", "SPACE=LPS", "SPACE=RAS"};
    const hssbem_space space = (hssbem_space)_i;
    hssbem_mesh *plain = NULL;
    hssbem_mesh *mesh = NULL;
    ASSERT_OK(hssbem_mesh_read(write_text("a.obj", OBJ), &plain));
    ASSERT_OK(hssbem_mesh_to_space(plain, space, &mesh));
    for (size_t n = 0; n < sizeof names / sizeof *names; n++) {
        ASSERT_OK(hssbem_mesh_write(mesh, names[n]));
        ck_assert((strstr(contents_of(names[n], NULL), tags[space]) != NULL) == (space != HSSBEM_SPACE_UNKNOWN));
        assert_file_is_in(names[n], space);
    }
    hssbem_mesh_destroy(mesh);
    hssbem_mesh_destroy(plain);
}
END_TEST

void add_tests(TCase *tests)
{
    use_scratch_folder(tests);
    tcase_add_loop_test(tests, the_tag_is_read, 0, sizeof tagged / sizeof *tagged);
    tcase_add_test(tests, a_binary_field_names_the_space);
    tcase_add_loop_test(tests, every_format_writes_the_tag, HSSBEM_SPACE_UNKNOWN, HSSBEM_SPACE_RAS + 1);
}
