/* A file that cannot be read is refused with its name, the line and the cause. */
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/pyramids.h"

#define TRIANGLE "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
#define PLY "ply\nformat ascii 1.0\n"
#define XYZ "property float x\nproperty float y\nproperty float z\n"
#define VTK "# vtk DataFile Version 3.0\ntitle\nASCII\nDATASET "
#define VTK_POINTS "POINTS 3 float\n0 0 0 1 0 0 0 1 0\n"
#define GMSH "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n"
#define VTP(count, array) PACKED_VTP("ZLib", count, array)
#define PACKED_VTP(packer, count, array)                                                                               \
    "<VTKFile type='PolyData' compressor='vtk" packer "DataCompressor'><PolyData>\n<Piece NumberOfPoints='" count      \
    "'>\n"                                                                                                             \
    "<Points><DataArray type='Int8' NumberOfComponents='3' " array                                                     \
    "</DataArray></Points></Piece></PolyData></VTKFile>"

typedef struct refusal {
    const char *name;
    const char *text;
    const char *words;
} refusal;

static const refusal corrupt[] = {
    {"a.obj", "", "a.obj: the file is empty"},
    {"a.obj", "<html>Not found</html>", "no vertices"},
    {"a.obj", "v 0 0 0\r\nv 1,5 0 0\r\n", "a.obj: line 2: expected a number, with a decimal point and no comma"},
    {"a.obj", "v 0 0\nv 1 0 0\n", "line 1: expected a number, but the line ends"},
    {"a.obj", "v 0 0 1\033[2J", "found \"1?[2J\""},
    {"a.obj", "\nv 0 nan 0\n", "line 2: a coordinate is NaN or infinite"},
    {"a.obj", "v 0 1e999 0\n", "NaN or infinite"},
    {"a.obj", TRIANGLE "f 1 2 4\nf 1 2 3\n", "line 4: the vertex index 4 is out of range: there are 3 vertices"},
    {"a.obj", TRIANGLE "f 1 2 4294967297\n", "index 4294967297 is out of range"},
    {"a.obj", TRIANGLE "f 0 1 2\n", "index 0 is out of range"},
    {"a.obj", TRIANGLE "f -1 -2 -4\n", "index -4 is out of range"},
    {"a.obj", TRIANGLE "f 1 2", "line 4: a face has 2 corners"},
    {"a.obj", TRIANGLE "f\nf 1 2 3\n", "line 4: a face has 0 corners"},
    {"a.obj", TRIANGLE "f 1 2 3\nf 1 4\n", "line 5: the vertex index 4 is out of range"},
    {"a.obj", TRIANGLE "f,1,2,3", "line 4: expected a whole number"},
    {"a.off", "ply\n", "expected OFF"},
    {"a.off", "OFF\n4000000000 1 0\n0 0 0\n", "line 2: 4000000000 vertices cannot fit"},
    {"a.off", "OFF\n-3 1 0\n", "-3 cannot be a count"},
    {"a.off", "OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 3\n", "line 6: the vertex index 3 is out of range"},
    {"a.off", "OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n3 2 1 0\n", "line 7: there are more numbers"},
    {"a.stl", "solid\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\n", "expected endloop, but the data is cut short"},
    {"a.ply", PLY "element vertex 99999999\n" XYZ "end_header\n0 0 0\n", "99999999 elements cannot fit"},
    {"a.ply", PLY "element vertex 1\nproperty float x\nend_header\n0\n", "an x, a y and a z"},
    {"a.ply", PLY "element vertex 1\nproperty real x\n", "line 4: \"real\" is not a type"},
    {"a.ply", PLY "element vertex 2\n" XYZ "end_header\n0 0 0 1\n1 0 0 1\n", "line 8: expected the line to end"},
    {"a.ply", PLY "element vertex 1\n" XYZ "0 0 0\n", "line 7: expected end_header"},
    {"a.vtk", VTK "POLYDATA\nPOINTS 1000000000000 float\n0 0 0\n", "points cannot fit"},
    {"a.vtk", VTK "POLYDATA\n" VTK_POINTS "POLYGONS 1 4\n3 0 1 3\n", "line 8: the point index 3 is out of range"},
    {"a.vtk", VTK "POLYDATA\n" VTK_POINTS "POLYGONS 1 8\n3 0 1 2\n3 2 1 0\n", "their heading says 8"},
    {"a.vtp", "<VTKFile type='PolyData'>\n<PolyData>\n<Pie", "line 3: the XML is cut short"},
    {"a.vtp", VTP("2", "format='ascii'>0 0 0"), "in the points of piece 0, line 3: 6 numbers cannot fit"},
    {"a.vtp", VTP("1", "format='ascii'>0 0 0 0"), "more numbers"},
    {"a.vtp", VTP("1", "format='appended' offset='0'>"), "cut short"},
    {"a.vtp", VTP("90000000", "format='binary'>AQAAAA=="), "out of all proportion"},
    /* One block, said to be of 3 bytes, of a thousand zeros. */
    {"a.vtp", VTP("1", "format='binary'>AQAAAAMAAAADAAAAEQAAAA==eJxjYBgFo2AUDHcAAAPoAAE="), "does not unpack to its 3"},
    {"a.msh", "(0 \"Fluent\")\n", "expected a section of a Gmsh file"},
    {"a.msh", GMSH "2000000000\n1 0 0 0\n", "nodes cannot fit"},
    {"a.msh", GMSH "2\n1 0 0 0\n1 1 0 0\n$EndNodes\n", "have the tag 1"},
    {"a.msh", GMSH "1\n1 0 0 0\n$EndNodes\n$Elements\n1\n1 15 0 7\n$EndElements\n", "line 10: no node has the tag 7"},
};

static const refusal unsupported[] = {
    {"scan.nrrd", "NRRD0004\n", "ends in .obj"},
    {"a.obj", TRIANGLE "surf 0 1 0 1 1 2 3\n", "export polygons"},
    {"a.vtk", VTK "STRUCTURED_POINTS\nDIMENSIONS 1 1 1\n", "export a surface model"},
    {"a.vtk", VTK "UNSTRUCTURED_GRID\n" VTK_POINTS "CELLS 1 4\n3 0 1 2\nCELL_TYPES 1\n42\n", "cells of type 42"},
    {"a.vtp", PACKED_VTP("LZ4", "1", "format='binary'>AQAAAA=="), "vtkLZ4DataCompressor is not read: save with zlib"},
    {"a.vtp", PACKED_VTP("LZMA", "1", "format='binary'>AQAAAA=="), "vtkLZMADataCompressor is not read"},
    {"a.msh", GMSH "1\n1 0 0 0\n$EndNodes\n$Elements\n1\n1 34 0 1\n$EndElements\n", "elements of type 34"},
    {"a.msh", "$MeshFormat\n4 0 8\n$EndMeshFormat\n", "save as 4.1 or 2.2"},
};

static void assert_refused(const char *name, hssbem_status status, const char *words)
{
    hssbem_mesh *mesh = NULL;
    ASSERT_FAILS(hssbem_mesh_read(name, &mesh), status, words);
    ck_assert(mesh == NULL && strstr(hssbem_error_message(), name) != NULL);
}

START_TEST(damage_is_named)
{
    assert_refused(write_text(corrupt[_i].name, corrupt[_i].text), HSSBEM_ERROR_CORRUPT, corrupt[_i].words);
}
END_TEST

START_TEST(what_is_not_read_comes_with_a_cure)
{
    const refusal *const file = &unsupported[_i];
    assert_refused(write_text(file->name, file->text), HSSBEM_ERROR_UNSUPPORTED, file->words);
}
END_TEST

START_TEST(the_count_of_a_binary_stl_must_match_its_size)
{
    bytes file;
    const char *const name = make_pyramid(TEXT_PYRAMID_COUNT, &file);
    assert_refused(write_bytes(name, file.data, file.size - 1), HSSBEM_ERROR_CORRUPT, "6 triangles cannot fit");
    ck_assert_uint_eq(measure_file(write_bytes(name, file.data, file.size + 2)).triangle_count, 6);
    file.data[80] = 0;
    assert_refused(write_bytes(name, file.data, file.size), HSSBEM_ERROR_CORRUPT, "the file holds 6");
}
END_TEST

START_TEST(what_is_not_a_file_of_a_sane_size_is_refused_unread)
{
    assert_refused("missing.obj", HSSBEM_ERROR_NOT_FOUND, "No such file");
    ck_assert(mkdir("folder.obj", 0700) == 0 && mkfifo("pipe.obj", 0600) == 0);
    assert_refused("folder.obj", HSSBEM_ERROR_IO, "it is a folder");
    assert_refused("pipe.obj", HSSBEM_ERROR_IO, "a pipe");
    ck_assert(truncate(write_text("sparse.obj", ""), 5000000000) == 0);
    assert_refused("sparse.obj", HSSBEM_ERROR_CAPACITY, "past the limit");
    hssbem_mesh *mesh = NULL;
    ASSERT_FAILS(hssbem_mesh_read(NULL, &mesh), HSSBEM_ERROR_ARGUMENT, "path");
    ASSERT_FAILS(hssbem_mesh_read("a.obj", NULL), HSSBEM_ERROR_ARGUMENT, "mesh");
}
END_TEST

void add_tests(TCase *tests)
{
    use_scratch_folder(tests);
    tcase_add_loop_test(tests, damage_is_named, 0, sizeof corrupt / sizeof *corrupt);
    tcase_add_loop_test(tests, what_is_not_read_comes_with_a_cure, 0, sizeof unsupported / sizeof *unsupported);
    tcase_add_test(tests, the_count_of_a_binary_stl_must_match_its_size);
    tcase_add_test(tests, what_is_not_a_file_of_a_sane_size_is_refused_unread);
}
