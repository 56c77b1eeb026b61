/* Chooses the format of a mesh file, and runs its reader or writer. */
#include "hssbem/mesh_file.h"

#include <locale.h>
#ifdef __APPLE__
#include <xlocale.h>
#endif
#include <string.h>
#include <strings.h>

#include "base/file.h"
#include "base/status.h"
#include "base/system/traps.h"
#include "mesh/io/formats.h"
#include "mesh/twins.h"

/* Forty bytes for each triangle of the largest mesh. */
#define MAX_FILE_BYTES ((size_t)4000000000)

enum {
    LONGEST_ARRAY_NAME = 80, /* VTK reads 255 bytes, and escapes take three for one */
    WIDEST_ARRAY = 9         /* a tensor */
};

typedef struct format {
    const char *extension;
    void (*read)(draft *mesh);
    file_writer write;
} format;

static const format formats[] = {
    {".obj", hsb_read_obj, hsb_write_obj}, {".stl", hsb_read_stl, hsb_write_stl}, {".off", hsb_read_off, hsb_write_off},
    {".ply", hsb_read_ply, hsb_write_ply}, {".vtk", hsb_read_vtk, hsb_write_vtk}, {".vtp", hsb_read_vtk_xml, NULL},
    {".vtu", hsb_read_vtk_xml, NULL},      {".msh", hsb_read_gmsh, NULL},
};

/* One with no reader and no writer if the extension is unknown. */
static format format_of(const char *path)
{
    const char *const extension = strrchr(path, '.');
    for (size_t f = 0; extension != NULL && f < sizeof formats / sizeof *formats; f++) {
        if (strcasecmp(extension, formats[f].extension) == 0) {
            return formats[f];
        }
    }
    return (format){0};
}

/* Puts this thread alone in the C locale. Returns the one to go back to. */
static hssbem_status enter_c_locale(locale_t *host)
{
    const locale_t c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (c_locale == (locale_t)0) {
        return HSB_FAIL(HSSBEM_ERROR_MEMORY, "out of memory for the C locale");
    }
    *host = uselocale(c_locale);
    return HSSBEM_OK;
}

static void leave_c_locale(locale_t host)
{
    freelocale(uselocale(host));
}

static bool starts_with(file_contents file, const char *mark)
{
    return strncmp(file.bytes, mark, strlen(mark)) == 0;
}

static hssbem_status parse(file_contents file, format kind, draft *found)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (file.size == 0) {
        return HSB_FAIL(HSSBEM_ERROR_CORRUPT, "the file is empty");
    }
    const char *const start = file.bytes + (starts_with(file, byte_order_mark) ? strlen(byte_order_mark) : 0);
    found->in = (cursor){.begin = file.bytes, .at = start, .end = file.bytes + file.size};
    kind.read(found);
    hsb_finish_draft(found);
    if (cursor_ok(&found->in) && found->vertices.count == 0) {
        return HSB_FAIL(HSSBEM_ERROR_CORRUPT, "no vertices were found: is it a %s file, with any text in UTF-8?",
                        kind.extension);
    }
    return found->in.status;
}

static hssbem_status read_mesh(const char *path, draft *found, hssbem_mesh **mesh)
{
    const format kind = format_of(path);
    file_contents file;
    const hssbem_status opened = hsb_read_file(path, kind.read != NULL ? MAX_FILE_BYTES : 0, &found->memory, &file);
    if (kind.read == NULL && (opened == HSSBEM_OK || opened == HSSBEM_ERROR_CAPACITY)) {
        return HSB_FAIL(HSSBEM_ERROR_UNSUPPORTED,
                        "cannot read %s: the name of a mesh ends in .obj, .stl, .ply, .off, .vtk, .vtp, .vtu or .msh",
                        path);
    }
    HSB_TRY(opened);
    const hssbem_status status = parse(file, kind, found);
    if (status != HSSBEM_OK) {
        return HSB_FAIL(status, "%s: %s", path, hssbem_error_message());
    }
    hsb_arena_drop(&found->memory, file.bytes);
    const hssbem_mesh read = {
        .surface = {found->vertices.count, found->triangles.count, found->vertices.items, found->triangles.items},
        .space = found->space,
        .texture = hsb_finish_texture(found)};
    HSB_TRY(hsb_arena_status(&found->memory));
    return hsb_mesh_from_draft(&read, mesh);
}

hssbem_status hssbem_mesh_read(const char *path, hssbem_mesh **mesh)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(path);
    HSB_REQUIRE(mesh);
    locale_t host;
    HSB_TRY(enter_c_locale(&host));
    draft found = {0};
    const hssbem_status status = read_mesh(path, &found, mesh);
    hsb_arena_free(&found.memory);
    leave_c_locale(host);
    return status;
}

static hssbem_status check_array(const mesh_output *output, size_t a)
{
    const char *const name = output->names[a];
    if (name == NULL || name[0] == '\0' || strlen(name) > LONGEST_ARRAY_NAME) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "array %zu needs a name of 1 to %d bytes", a, LONGEST_ARRAY_NAME);
    }
    for (size_t earlier = 0; earlier < a; earlier++) {
        if (strcmp(name, output->names[earlier]) == 0) {
            return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "arrays %zu and %zu are both named \"%s\"", earlier, a, name);
        }
    }
    if (output->widths[a] < 1 || output->widths[a] > WIDEST_ARRAY) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the width of \"%s\" is %zu, and must be from 1 to %d", name,
                        output->widths[a], WIDEST_ARRAY);
    }
    const hssbem_status status =
        hsb_check_finite("value", output->shape->vertex_count, output->widths[a], output->values[a]);
    return status == HSSBEM_OK ? status : HSB_FAIL(status, "in \"%s\", %s", name, hssbem_error_message());
}

static hssbem_status write_mesh(const char *path, const mesh_output *output)
{
    const format kind = format_of(path);
    if (kind.write == NULL) {
        return HSB_FAIL(HSSBEM_ERROR_UNSUPPORTED, "cannot write %s: end the name in .obj, .stl, .ply, .off or .vtk",
                        path);
    }
    if (output->array_count > 0 && strcmp(kind.extension, ".vtk") != 0) {
        return HSB_FAIL(HSSBEM_ERROR_UNSUPPORTED, "cannot write %s: only .vtk takes arrays of data", path);
    }
    for (size_t a = 0; a < output->array_count; a++) {
        HSB_TRY(check_array(output, a));
    }
    return hsb_write_file(path, kind.write, output);
}

hssbem_status hssbem_mesh_write_with_data(const hssbem_mesh *mesh, const char *path, size_t array_count,
                                          const char *const *names, const size_t *widths, const double *const *values)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(mesh);
    HSB_REQUIRE(path);
    if (array_count > 0) {
        HSB_REQUIRE(names);
        HSB_REQUIRE(widths);
        HSB_REQUIRE(values);
    }
    static const char *const titles[] = {[HSSBEM_SPACE_UNKNOWN] = "hssbem",
                                         [HSSBEM_SPACE_LPS] = "hssbem SPACE=LPS",
                                         [HSSBEM_SPACE_RAS] = "hssbem SPACE=RAS"};
    mesh_output output = {
        &mesh->surface, titles[mesh->space], mesh->space, mesh->texture, {0}, array_count, names, widths, values};
    locale_t host;
    HSB_TRY(enter_c_locale(&host));
    arena scratch = {0};
    hssbem_status status = mesh->texture != NULL ? hsb_list_texels(mesh, &scratch, &output.texels) : HSSBEM_OK;
    status = status == HSSBEM_OK ? write_mesh(path, &output) : status;
    hsb_arena_free(&scratch);
    leave_c_locale(host);
    return status;
}

hssbem_status hssbem_mesh_write(const hssbem_mesh *mesh, const char *path)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(mesh);
    HSB_REQUIRE(path);
    return hssbem_mesh_write_with_data(mesh, path, 0, NULL, NULL, NULL);
}
