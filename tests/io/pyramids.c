/* The pyramid's files, each with the less usual things that its format allows. */
#include "io/pyramids.h"

#include <stdio.h>
#include <string.h>
#include <zlib.h>

#define POINTS "0 0 0\n6 0 0\n6 6 0\n0 6 0\n3 3 4"
#define FACES "4 0 3 2 1\n3 0 1 4\n3 1 2 4\n3 2 3 4\n3 3 0 4"
#define INDICES "0 3 2 1 0 1 4 1 2 4 2 3 4 3 0 4"
#define ENDS "4 7 10 13 16"
#define NODES "5\n10 0 0 0\n20 6 0 0\n40 0 6 0\n30 6 6 0\n50 3 3 4\n"
#define FIVE_NODES " 50 50 50 50 50"
#define FACET(a, b, c)                                                                                                 \
    "facet normal -1.#IND 0 0\n outer loop\n  vertex " a "\n  vertex " b "\n  vertex " c "\n endloop\nendfacet\n"
#define VTK(kind) "# vtk DataFile Version 4.2\n\nASCII\nDATASET " kind "\n"
#define ARRAY(name, numbers) "<DataArray type='Int32' Name='" name "' format='ascii'>" numbers "</DataArray>\n"
#define XML_POINTS "<Points><DataArray type='Float32' NumberOfComponents='3'>\n" POINTS "</DataArray></Points>\n"
#define PLY_VERTICES "element vertex 5\nproperty float x\nproperty float y\nproperty float z\n"

static const char *const texts[TEXT_PYRAMID_COUNT][2] = {
    {"plain.obj", "v 0 0 0\nv 6 0 0\nv 6 6 0\nv 0 6 0\nv 3 3 4\nf 1 4 3 2\nf 1 2 5\nf 2 3 5\nf 3 4 5\nf 4 1 5"},
    {"rich.OBJ", "# a comment\nmtllib none.mtl\no f\nv -0 0. .0 1 0 0\nv\t+6 0 0\nv .6e1 60E-1 0 # here too\nvt 0 0\n"
                 "vn 0 0 1\nv 0 6 0\nf -4/1 -1/1 \\\n -2/1 -3/1\nf 1//1 2//-1 5//1\nv 3 3 4\nl 1 2\n"
                 "f 2/1/1 3/1/1 5/1/1\nf 3 4 5\nf 4 1 5\n"},
    {"plain.off", "OFF\n5 5 8\n" POINTS "\n" FACES "\n"},
    {"joined.off", "# no break after the keyword\nOFF5 5 0\n" POINTS "\n" FACES " 255 0 0\n"},
    {"headless.off", "5 5\n" POINTS "\n" FACES},
    {"two_solids.stl", "solid base\n" FACET("0 0 0", "6 0 0", "3 3 4") FACET("6 0 0", "6 6 0", "3 3 4")
                           FACET("6 6 0", "0 6 0", "3 3 4") "endsolid base\nsolid\n" FACET("0 6 0", "-0 0 0", "3 3 4")
                               FACET("0 0 0", "0 6 0", "6 6 0") FACET("0 0 0", "6 6 0", "6 0 0") "endsolid"},
    {"faces_first.ply", "ply\nformat ascii 1.0\ncomment element face 9\nelement face 5\n"
                        "property list uint8 int32 vertex_index\n" PLY_VERTICES "end_header\n" FACES "\n" POINTS},
    {"strips.ply", "ply\nformat ascii 1.0\n" PLY_VERTICES "element tristrips 1\nproperty list int int vertex_indices\n"
                   "end_header\n" POINTS "\n14 0 1 4 2 3 -1 3 0 4 -1 0 3 1 2\n"},
    {"fields.vtk",
     VTK("POLYDATA") "FIELD data 2\nSPACE 1 1 string\nLPS\nOrigin 2 1 double\n0 nan\nMETADATA\n"
                     "COMPONENT_NAMES\n\ny\n\nPOINTS 5 float\n" POINTS "\nLINES 1 3\n2 0 1\nPOLYGONS 5 21\n" FACES "\n"
                     "POINT_DATA 5\n"},
    {"strips.vtk", VTK("POLYDATA") "POINTS 5 int\n" POINTS "\nTRIANGLE_STRIPS 2 10\nOFFSETS vtktypeint64\n0 10\n"
                                   "CONNECTIVITY vtktypeint64\n0 1 4 2 3 3 3 3 4 0\nPOLYGONS 1 5\n4 0 3 2 1\n"},
    {"tetrahedra.vtk", VTK("UNSTRUCTURED_GRID") "POINTS 5 double\n" POINTS "\nCELLS 3 14\n4 0 1 2 4\n4 0 3 2 4\n"
                                                "3 0 2 4\nCELL_TYPES 3\n10 10 5\n"},
    {"ascii.vtp", "<?xml version='1.0'?>\n<VTKFile type='PolyData'><PolyData>\n"
                  "<Piece NumberOfPoints='5' NumberOfPolys='5'>\n<PointData>" ARRAY(
                      "offsets", "1") "</PointData>" XML_POINTS "<Polys>" ARRAY("connectivity", INDICES)
                      ARRAY("offsets", ENDS) "</Polys></Piece></PolyData></VTKFile>\n"},
    {"ascii.vtu",
     "<VTKFile type='UnstructuredGrid'><UnstructuredGrid>\n<Piece NumberOfPoints='5' NumberOfCells='1'>" XML_POINTS
     "<Cells>" ARRAY("connectivity", "0 1 2 3 4") ARRAY("offsets", "5")
         ARRAY("types", "14") "</Cells></Piece></UnstructuredGrid></VTKFile>"},
    {"version_1.msh", "$NOD\n" NODES "$ENDNOD\n$ELM\n2\n1 4 1 1 4 10 20 30 50\n2 4 1 1 4 10 30 40 50\n$ENDELM\n"},
    {"in_two_groups.msh", "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$PhysicalNames\n1\n3 1 \"liver\"\n$EndPhysicalNames\n"
                          "$Nodes\n" NODES "$EndNodes\n$Elements\n3\n1 15 0 10\n2 7 2 1 1 10 20 30 40 50\n"
                          "3 7 2 2 1 10 20 30 40 50\n$EndElements\n"},
    {"parametric.msh", "$MeshFormat\n4.1 0 8\n$EndMeshFormat\n$Nodes\n2 5 1 5\n1 1 1 1\n5\n3 3 4 0.5\n3 1 0 4\n"
                       "1\n2\n3\n4\n0 0 0\n6 0 0\n6 6 0\n0 6 0\n$EndNodes\n$Elements\n1 1 1 1\n3 1 7 1\n1 1 2 3 4 5\n"
                       "$EndElements\n"},
    {"loose_edges.obj",
     "v 0 0 0\nv 6 0 0\nv 6 6 0\nv 0 6 0\nv 3 3 4\nf 1 3\nf 1 4 3 2\nf 1 2 5\nf 5\nf 2 3 5\nf 3 4 5\n"
     "f 4 1 5\nf 2 4\n"},
    {"loose_edges.off", "OFF\n5 7 0\n" POINTS "\n2 0 2\n" FACES "\n1 4\n"},
    {"loose_edges.ply",
     "ply\nformat ascii 1.0\n" PLY_VERTICES "element face 6\nproperty list uchar int vertex_indices\n"
     "end_header\n" POINTS "\n" FACES "\n2 0 2\n"},
    {"same_line.vtk", VTK("POLYDATA") "POINTS 5 float " POINTS "\nPOLYGONS 6 24 2 0 2 " FACES "\n"},
    {"variants.vtk", VTK("UNSTRUCTURED_GRID") "FIELD data 2\nany 1 2 variant\n6 3\n13 two%20words\nTime 1 1 float 0\n"
                                              "POINTS 5 float\n" POINTS "\nCELLS 1 6 5 0 1 2 3 4\nCELL_TYPES 1 14\n"},
    {"coloured.stl", "solid\ncolor 1 0 0\n" FACET("0 0 0", "6 0 0", "3 3 4") FACET("6 0 0", "6 6 0", "3 3 4")
                         FACET("6 6 0", "0 6 0", "3 3 4") "color 0 1 0 1\n" FACET("0 6 0", "0 0 0", "3 3 4")
                             FACET("0 0 0", "0 6 0", "6 6 0") FACET("0 0 0", "6 6 0", "6 0 0") "endsolid"},
    {"named_lz4.vtp", "<VTKFile type='PolyData' compressor='vtkLZ4DataCompressor'><PolyData>\n"
                      "<Piece NumberOfPoints='5' NumberOfPolys='5'>\n" XML_POINTS "<Polys>" ARRAY(
                          "connectivity", INDICES) ARRAY("offsets", ENDS) "</Polys></Piece></PolyData></VTKFile>\n"},
    {"third_order.msh",
     "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n" NODES "$EndNodes\n$Elements\n1\n"
     "1 118 0 10 20 30 40 50" FIVE_NODES FIVE_NODES FIVE_NODES FIVE_NODES FIVE_NODES "\n$EndElements\n"},
};

static const char *const faces[] = {"0 3 2 1", "0 1 4", "1 2 4", "2 3 4", "3 0 4"};

static const char *binary_solids(bytes *file, size_t solid_size)
{
    static const char *const facets[] = {"0 0 0 6 0 0 3 3 4", "6 0 0 6 6 0 3 3 4", "6 6 0 0 6 0 3 3 4",
                                         "0 6 0 0 0 0 3 3 4", "0 0 0 0 6 0 6 6 0", "0 0 0 6 6 0 6 0 0"};
    for (size_t t = 0; t < 6; t++) {
        if (t % solid_size == 0) {
            add_bytes(file, (const char[80]){"solid, though it is binary"}, 80);
            add_bytes(file, (const char[4]){(char)solid_size}, 4);
        }
        add_numbers(file, "f4", "nan 0 0");
        add_numbers(file, "f4", facets[t]);
        add_numbers(file, "u2", "7");
    }
    return "binary.stl";
}

static const char *binary_stl(bytes *file)
{
    return binary_solids(file, 6);
}

static const char *binary_off(bytes *file)
{
    file->big_endian = true;
    add_text(file, "OFF BINARY\n");
    add_numbers(file, "u4", "5 5 8");
    add_numbers(file, "f4", POINTS);
    for (size_t f = 0; f < 5; f++) {
        add_numbers(file, "u4", f == 0 ? "4" : "3");
        add_numbers(file, "u4", faces[f]);
        add_numbers(file, "u4", "1 0");
    }
    return "binary.off";
}

static const char *binary_ply(bytes *file, bool big_endian)
{
    file->big_endian = big_endian;
    add_text(file, big_endian ? "ply\nformat binary_big_endian 1.0\n" : "ply\nformat binary_little_endian 1.0\n");
    add_text(file, PLY_VERTICES "element face 5\nproperty list uchar short vertex_indices\n"
                                "property list uchar double texcoord\nend_header\n");
    add_numbers(file, "f4", POINTS);
    for (size_t f = 0; f < 5; f++) {
        add_numbers(file, "u1", f == 0 ? "4" : "3");
        add_numbers(file, "u2", faces[f]);
        add_numbers(file, "u1", "1");
        add_numbers(file, "f8", "0.5");
    }
    return "binary.ply";
}

static const char *binary_vtk(bytes *file)
{
    file->big_endian = true;
    add_text(file, "# vtk DataFile Version 5.1\ntitle\nBINARY\nDATASET POLYDATA\nFIELD data 2\nSPACE 1 1 string\n"
                   "\303RAS\nflags 1 9 bit\n\n\n\nPOINTS 5 double\n");
    add_numbers(file, "f8", POINTS);
    add_text(file, "\nMETADATA\nINFORMATION 0\n\nPOLYGONS 6 16\nOFFSETS vtktypeint64\n");
    add_numbers(file, "u8", "0 " ENDS);
    add_text(file, "\nCONNECTIVITY vtktypeint32\n");
    add_numbers(file, "u4", INDICES);
    return "binary.vtk";
}

static const char *binary_gmsh_2(bytes *file)
{
    static const char *const nodes[][2] = {
        {"1", "0 0 0"}, {"2", "6 0 0"}, {"3", "6 6 0"}, {"4", "0 6 0"}, {"5", "3 3 4"}};
    file->big_endian = true;
    add_text(file, "$MeshFormat\n2.2 1 8\n");
    add_numbers(file, "u4", "1");
    add_text(file, "\n$EndMeshFormat\n$Nodes\n5\n");
    for (size_t i = 0; i < 5; i++) {
        add_numbers(file, "u4", nodes[i][0]);
        add_numbers(file, "f8", nodes[i][1]);
    }
    add_text(file, "\n$EndNodes\n$Elements\n2\n");
    add_numbers(file, "u4", "4 2 1  1 9 1 2 3 5  2 9 1 3 4 5");
    add_text(file, "\n$EndElements\n");
    return "binary_2.msh";
}

static const char *binary_gmsh_4(bytes *file)
{
    add_text(file, "$MeshFormat\n4.1 1 8\n");
    add_numbers(file, "u4", "1");
    add_text(file, "\n$EndMeshFormat\n$Entities\n");
    add_numbers(file, "u8", "0 36 0 0");
    add_text(file, "\n$EndEntities\n$Nodes\n");
    add_numbers(file, "u8", "1 5 1 5");
    add_numbers(file, "u4", "3 1 0");
    add_numbers(file, "u8", "5 1 2 3 4 5");
    add_numbers(file, "f8", POINTS);
    add_text(file, "\n$EndNodes\n$Elements\n");
    add_numbers(file, "u8", "1 2 1 2");
    add_numbers(file, "u4", "3 1 4");
    add_numbers(file, "u8", "2  1 1 2 3 5  2 1 3 4 5");
    add_text(file, "\n$EndElements\n");
    return "binary_4.msh";
}

static void add_encoded(bytes *file, const bytes *data, bool raw)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    add_bytes(file, data->data, raw ? data->size : 0);
    for (size_t i = 0; !raw && i < data->size; i += 3) {
        const unsigned group = (unsigned)(data->data[i] << 16 | data->data[i + 1] << 8 | data->data[i + 2]);
        for (size_t k = 0; k < 4; k++) {
            add_bytes(file, i + k <= data->size ? &digits[group >> (18 - 6 * k) & 63] : "=", 1);
        }
    }
}

static void add_size(bytes *file, size_t size)
{
    char text[32];
    snprintf(text, sizeof text, "%zu", size);
    add_numbers(file, file->big_endian ? "u8" : "u4", text);
}

static void add_xml_array(bytes *file, const char *numbers, bool raw, bool compressed)
{
    enum { BLOCK = 32 };
    bytes plain = {.big_endian = file->big_endian};
    bytes header = plain;
    bytes blocks = plain;
    add_numbers(&plain, "u4", numbers);
    add_size(&header, compressed ? (plain.size + BLOCK - 1) / BLOCK : plain.size);
    if (compressed) {
        add_size(&header, BLOCK);
        add_size(&header, plain.size % BLOCK);
    }
    for (size_t done = 0; compressed && done < plain.size; done += BLOCK) {
        uLongf size = sizeof blocks.data - blocks.size;
        ck_assert(compress(blocks.data + blocks.size, &size, plain.data + done,
                           plain.size - done < BLOCK ? plain.size - done : BLOCK) == Z_OK);
        blocks.size += size;
        add_size(&header, size);
    }
    add_encoded(file, &header, raw);
    add_encoded(file, compressed ? &blocks : &plain, raw);
}

/* The compressed ones are big-endian, with headers of 64 bits. */
static const char *binary_vtp(bytes *file, bool appended, bool raw, bool compressed)
{
    static const char *const arrays[][3] = {{"<Points><DataArray NumberOfComponents='3'", POINTS, "</Points>"},
                                            {"<Polys><DataArray Name='connectivity'", INDICES, ""},
                                            {"<DataArray Name='offsets'", ENDS, "</Polys></Piece></PolyData>"}};
    file->big_endian = compressed;
    bytes tail = *file;
    add_text(file, "<VTKFile type='PolyData' ");
    add_text(file, compressed ? "byte_order='BigEndian' header_type='UInt64' compressor='vtkZLibDataCompressor'" : "");
    add_text(file, "><PolyData><Piece NumberOfPoints='5' NumberOfPolys='5'>");
    for (size_t a = 0; a < 3; a++) {
        char tag[200];
        snprintf(tag, sizeof tag, "%s type='Int32' format='%s' offset='%zu'>\n", arrays[a][0],
                 appended ? "appended" : "binary", tail.size);
        add_text(file, tag);
        add_xml_array(appended ? &tail : file, arrays[a][1], raw, compressed);
        add_text(file, "\n<InformationKey><Value>1</Value></InformationKey></DataArray>");
        add_text(file, arrays[a][2]);
    }
    if (appended) {
        add_text(file, raw ? "<AppendedData encoding='raw'>\n_" : "<AppendedData encoding='base64'>\n_");
        add_bytes(file, tail.data, tail.size);
        add_text(file, "\n</AppendedData>");
    }
    add_text(file, "</VTKFile>\n");
    return "binary.vtp";
}

const char *make_pyramid(size_t index, bytes *file)
{
    static const char *(*const makers[])(bytes *) = {binary_stl, binary_off, binary_vtk, binary_gmsh_2, binary_gmsh_4};
    static const bool vtp_options[][3] = {{0, 0, 0}, {0, 0, 1}, {1, 0, 1}, {1, 1, 0}, {1, 1, 1}};
    *file = (bytes){0};
    if (index < TEXT_PYRAMID_COUNT) {
        add_text(file, texts[index][1]);
        return texts[index][0];
    }
    index -= TEXT_PYRAMID_COUNT;
    if (index < 5) {
        return makers[index](file);
    }
    if (index < 10) {
        return binary_vtp(file, vtp_options[index - 5][0], vtp_options[index - 5][1], vtp_options[index - 5][2]);
    }
    return index < 12 ? binary_ply(file, index == 10) : binary_solids(file, 2);
}
