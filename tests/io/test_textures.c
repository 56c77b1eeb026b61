/* Texture coordinates stay with their corners through files. The shape is a dart, which a fan would not cover, and its
 * texture has u = x / 4 and v = 1 - y / 4. */
#include <stdio.h>
#include <string.h>

#include "io/files.h"
#include "mesh/mesh.h"

#define POINTS "0 0 0\n2 1 0\n4 0 0\n2 2 0"
#define TEXELS "0 1 0.5 0.75 1 1 0.5 0.5"
#define OBJ "v 0 0 0\nv 2 1 0\nv 4 0 0\nv 2 2 0\n"
#define OBJ_TEXELS "vt 0.5 0.5\nvt 1 1 0\nvt 0.5 0.75\nVT 0 1\n"
#define PLY(of_vertices, of_faces)                                                                                     \
    "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n" of_vertices      \
    "element face 1\n" of_faces "end_header\n"
#define PLY_CORNERS "property list uchar int vertex_indices\n"
#define PLY_TEXELS "property list uchar float texcoord\n"
#define PLY_BY_VERTEX(u, v)                                                                                            \
    PLY("property float " u "\nproperty float " v "\n", PLY_CORNERS)                                                   \
    "0 0 0 0 1\n2 1 0 .5 .75\n4 0 0 1 1\n2 2 0 .5 .5\n4 0 1 2 3\n"
#define VTK                                                                                                            \
    "# vtk DataFile Version 4.2\ndart\nASCII\nDATASET POLYDATA\nPOINTS 4 float\n" POINTS "\nPOLYGONS 1 5\n4 0 1 2 3\n"
#define ARRAY(name, width, numbers)                                                                                    \
    "<DataArray type='Float32' Name='" name "' NumberOfComponents='" width "'>" numbers "</DataArray>"
#define VTP(data)                                                                                                      \
    "<VTKFile type='PolyData'><PolyData><Piece NumberOfPoints='4' NumberOfPolys='1'><PointData TCoords='uv'>" data     \
    "</PointData><Points>" ARRAY(                                                                                      \
        "Points", "3",                                                                                                 \
        POINTS) "</Points><Polys><DataArray type='Int32' Name='connectivity'>0 1 2 3</DataArray><DataArray "           \
                "type='Int32' Name='offsets'>4</DataArray></Polys></Piece></PolyData></VTKFile>"

static const char *const textured[][2] = {
    {"a.obj", OBJ OBJ_TEXELS "f 1/4 2/3 3/2 4/1\n"},
    {"a.obj", OBJ OBJ_TEXELS "vn 0 0 1\nf 1/1 2/2\nf 3/-3/1 4/-4/1 1/-1/1 2/-2/1\n"},
    {"a.obj", OBJ "f 1/4 2/3 4/1\nf 2/3 3/2 4/1\n" OBJ_TEXELS},
    {"a.ply", PLY_BY_VERTEX("s", "t")},
    {"a.ply", PLY_BY_VERTEX("u", "v")},
    {"a.ply", PLY_BY_VERTEX("texture_u", "texture_v")},
    {"a.ply", PLY("", PLY_CORNERS PLY_TEXELS) POINTS "\n4 0 1 2 3 8 " TEXELS "\n"},
    {"a.ply", PLY("", PLY_TEXELS PLY_CORNERS) POINTS "\n8 " TEXELS " 4 0 1 2 3\n"},
    {"a.vtk",
     VTK "CELL_DATA 1\nCOLOR_SCALARS colour 3\n1 0 0\nPOINT_DATA 4\nSCALARS s float\nLOOKUP_TABLE own\n1 2 3 4\n"
         "LOOKUP_TABLE own 1\n0 0 0 1\nNORMALS n float\n" POINTS "\nFIELD more 1\nf 1 4 int\n1 2 3 4\n"
         "TEXTURE_COORDINATES uv 2 float\n" TEXELS "\n"},
    {"a.vtp", VTP(ARRAY("other", "2", "9 9 9 9 9 9 9 9") ARRAY("uv", "2", TEXELS))},
};

static const char *const plain[][2] = {
    {"a.obj", OBJ "vn 0 0 1\nf 1//1 2//1 3//1 4//1\n"},
    {"a.obj", OBJ "f 1/1 2/2 3/3 4/4\n"},
    {"a.ply", PLY("", PLY_CORNERS PLY_TEXELS) POINTS "\n4 0 1 2 3 0\n"},
    {"a.vtk", VTK "POINT_DATA 4\nTEXTURE_COORDINATES uv 2 float\n0 1 0.5"},
    {"a.vtk", VTK "POINT_DATA 4\nTEXTURE_COORDINATES uv 2 float\n0 1 0.5 0.75 1 1 0.5"},
    {"a.vtk", VTK "POINT_DATA 4\nTEXTURE_COORDINATES uvw 3 float\n" POINTS},
    {"a.vtp", VTP(ARRAY("uv", "2", "0 1 0.5"))},
};

static hssbem_mesh *read_file(const char *name)
{
    hssbem_mesh *mesh = NULL;
    ASSERT_OK(hssbem_mesh_read(name, &mesh));
    return mesh;
}

static void assert_textured_dart(const char *name)
{
    hssbem_mesh *const mesh = read_file(name);
    const double *const uv = hssbem_mesh_texture_coordinates(mesh);
    ck_assert(uv != NULL && hssbem_mesh_triangle_count(mesh) == 2);
    for (size_t k = 0; k < 6; k++) {
        const vec3 corner = surface_corner(&mesh->surface, k / 3, k % 3);
        ck_assert_double_eq(uv[2 * k], corner.x / 4);
        ck_assert_double_eq(uv[2 * k + 1], 1 - corner.y / 4);
    }
    hssbem_mesh_destroy(mesh);
}

START_TEST(each_corner_gets_its_own_coordinates)
{
    assert_textured_dart(write_text(textured[_i][0], textured[_i][1]));
}
END_TEST

START_TEST(a_texture_that_is_missing_or_cut_short_leaves_a_plain_mesh)
{
    hssbem_mesh *const mesh = read_file(write_text(plain[_i][0], plain[_i][1]));
    ck_assert_uint_eq(hssbem_mesh_triangle_count(mesh), 2);
    ck_assert_ptr_null(hssbem_mesh_texture_coordinates(mesh));
    hssbem_mesh_destroy(mesh);
}
END_TEST

START_TEST(a_corner_with_no_good_coordinates_is_at_the_origin)
{
    hssbem_mesh *const mesh =
        read_file(write_text("a.obj", OBJ "vt 1 2\nvt nan 3\nvt 4\nf 1 2 4\nf 1/1 2/2 4/3\nf 2/9 3/-9 4/1\nf 2 3 4\n"));
    const double expected[24] = {[6] = 1, 2, 0, 0, 4, 0, [16] = 1, 2};
    ck_assert(relative_error(24, hssbem_mesh_texture_coordinates(mesh), expected) == 0);
    hssbem_mesh_destroy(mesh);
}
END_TEST

static const char *const written[] = {"b.obj", "b.ply", "b.vtk"};

START_TEST(a_texture_is_written_back)
{
    hssbem_mesh *const mesh = read_file(write_text(textured[0][0], textured[0][1]));
    ASSERT_OK(hssbem_mesh_write(mesh, written[_i]));
    assert_textured_dart(written[_i]);
    ASSERT_OK(hssbem_mesh_write_with_data(mesh, "c.vtk", 1, (const char *[]){"rest"}, (const size_t[]){3},
                                          (const double *[]){hssbem_mesh_positions(mesh)}));
    assert_textured_dart("c.vtk");
    hssbem_mesh_destroy(mesh);
}
END_TEST

/* One vertex of the edge that the triangles share has two places in the texture. */
static const char SEAM[] =
    OBJ "vt 0.1 -0.2\nvt 0.3 7\nvt 0.5 0.6\nvt 0.7 0.8\nvt 0.9 1\nf 1/1 2/2 4/3\nf 2/4 3/5 4/3\n";

START_TEST(a_seam_is_kept_where_the_format_can_and_adds_no_vertex)
{
    const double expected[] = {0.1, -0.2, 0.3, 7, 0.5, 0.6, 0.7, 0.8, 0.9, 1, 0.5, 0.6};
    hssbem_mesh *const mesh = read_file(write_text("a.obj", SEAM));
    ASSERT_OK(hssbem_mesh_write(mesh, written[_i]));
    hssbem_mesh *const copy = read_file(written[_i]);
    ck_assert_uint_eq(hssbem_mesh_vertex_count(copy), 4);
    if (strstr(written[_i], ".vtk") != NULL) {
        ck_assert_ptr_null(hssbem_mesh_texture_coordinates(copy));
    } else {
        ck_assert_double_le(relative_error(12, hssbem_mesh_texture_coordinates(copy), expected), _i == 0 ? 0 : 1e-7);
    }
    hssbem_mesh_destroy(copy);
    hssbem_mesh_destroy(mesh);
}
END_TEST

static hssbem_status convert(void *name)
{
    hssbem_mesh *mesh = NULL;
    hssbem_status status = hssbem_mesh_read(name, &mesh);
    ck_assert(status != HSSBEM_OK || hssbem_mesh_texture_coordinates(mesh) != NULL);
    status = status == HSSBEM_OK ? hssbem_mesh_write(mesh, "b.obj") : status;
    hssbem_mesh_destroy(mesh);
    return status;
}

START_TEST(any_allocation_may_fail)
{
    char name[16];
    for (size_t f = 0; f < sizeof textured / sizeof *textured; f++) {
        snprintf(name, sizeof name, "%s", write_text(textured[f][0], textured[f][1]));
        fail_each_allocation(convert, name);
    }
    snprintf(name, sizeof name, "%s", write_text("a.obj", SEAM));
    fail_each_allocation(convert, name);
}
END_TEST

void add_tests(TCase *tests)
{
    use_scratch_folder(tests);
    tcase_add_loop_test(tests, each_corner_gets_its_own_coordinates, 0, sizeof textured / sizeof *textured);
    tcase_add_loop_test(tests, a_texture_that_is_missing_or_cut_short_leaves_a_plain_mesh, 0,
                        sizeof plain / sizeof *plain);
    tcase_add_test(tests, a_corner_with_no_good_coordinates_is_at_the_origin);
    tcase_add_loop_test(tests, a_texture_is_written_back, 0, sizeof written / sizeof *written);
    tcase_add_loop_test(tests, a_seam_is_kept_where_the_format_can_and_adds_no_vertex, 0,
                        sizeof written / sizeof *written);
    tcase_add_test(tests, any_allocation_may_fail);
}
