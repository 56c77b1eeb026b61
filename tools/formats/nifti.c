/* Reads a label map in NIfTI-1 or NIfTI-2, through nifti_clib. */
#include "label_map.h"
#include "tools/console.h"

#ifdef HAVE_NIFTI
#include <expat.h>
#include <math.h>
#include <nifti2_io.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { NAME_SIZE = 256 };
static const double MAX_DISAGREEMENT = 0.5; /* in millimetres; a quaternion in floats can miss by a tenth */

#define LOOK_UP(type)                                                                                                  \
    static double look_up_##type(const void *values, size_t index)                                                     \
    {                                                                                                                  \
        return (double)((const type *)values)[index];                                                                  \
    }
LOOK_UP(uint8_t)
LOOK_UP(int8_t)
LOOK_UP(uint16_t)
LOOK_UP(int16_t)
LOOK_UP(uint32_t)
LOOK_UP(int32_t)
LOOK_UP(uint64_t)
LOOK_UP(int64_t)
LOOK_UP(float)
LOOK_UP(double)

static void choose_type(const nifti_image *image, label_map *map)
{
    static const struct {
        int code;
        double (*look_up)(const void *values, size_t index);
    } types[] = {{DT_UINT8, look_up_uint8_t},   {DT_INT8, look_up_int8_t},     {DT_UINT16, look_up_uint16_t},
                 {DT_INT16, look_up_int16_t},   {DT_UINT32, look_up_uint32_t}, {DT_INT32, look_up_int32_t},
                 {DT_UINT64, look_up_uint64_t}, {DT_INT64, look_up_int64_t},   {DT_FLOAT32, look_up_float},
                 {DT_FLOAT64, look_up_double}};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        map->look_up = types[i].code == image->datatype ? types[i].look_up : map->look_up;
    }
    if (map->look_up == NULL) {
        fail(EXIT_FILE, "%s is not a label map: its voxels are %s", map->path, nifti_datatype_string(image->datatype));
    }
    if (image->scl_slope != 0) {
        map->slope = image->scl_slope;
        map->intercept = image->scl_inter;
    }
}

/* Both forms give RAS. With neither, the qform holds just the spacing, which ITK takes along L, P and S. */
static void read_affine(const nifti_image *image, label_map *map)
{
    const bool is_oriented = image->sform_code > 0 || image->qform_code > 0;
    const nifti_dmat44 *const form = image->sform_code > 0 ? &image->sto_xyz : &image->qto_xyz;
    const double millimetres = image->xyz_units == NIFTI_UNITS_METER    ? 1e3
                               : image->xyz_units == NIFTI_UNITS_MICRON ? 1e-3
                                                                        : 1;
    double disagreement = 0;
    for (size_t k = 0; k < 12; k++) {
        const double entry = form->m[k / 4][k % 4];
        const double reach = k % 4 < 3 ? (double)map->counts[k % 4] : 1;
        map->affine[k] = (is_oriented && k / 4 < 2 ? -millimetres : millimetres) * entry;
        disagreement = fmax(disagreement, millimetres * reach * fabs(entry - image->qto_xyz.m[k / 4][k % 4]));
    }
    if (!is_oriented) {
        warn("%s has neither an sform nor a qform: its axes are taken to run along L, P and S", map->path);
    } else if (image->qform_code > 0 && disagreement > MAX_DISAGREEMENT) {
        warn("the sform and the qform of %s differ by about %.3g mm: the sform is used", map->path, disagreement);
    }
}

/* nifti_image_load would take the voxels of a.nii.gz from an a.nii beside it. Reading past them tests the checksum. */
static void read_values(const nifti_image *image, label_map *map)
{
    const size_t count = map->layer_count * map->layer_stride;
    map->values = allocate(count, (size_t)image->nbyper);
    gzFile file = gzopen(map->path, "rb");
    const bool is_whole = file != NULL && gzseek(file, image->iname_offset, SEEK_SET) >= 0 &&
                          gzfread(map->values, (size_t)image->nbyper, count, file) == count;
    int error = Z_OK;
    if (is_whole && gzgetc(file) < 0) {
        gzerror(file, &error);
    }
    if (gzclose(file) != Z_OK || !is_whole || error != Z_OK) {
        fail(EXIT_FILE, "%s is cut short or damaged: its %zu voxels cannot be read", map->path, count);
    }
    if (image->swapsize > 1 && image->byteorder != nifti_short_order()) {
        nifti_swap_Nbytes((int64_t)count, image->swapsize, map->values);
    }
}

/* Connectome Workbench and TotalSegmentator name labels in an extension, as <Label Key="5">liver</Label>. */
typedef struct name_reader {
    label_map *map;
    long long key; /* 0 outside a label */
    char name[NAME_SIZE];
} name_reader;

static void start_element(void *context, const char *element, const char **attributes)
{
    name_reader *const reader = context;
    *reader = (name_reader){.map = reader->map};
    for (; strcmp(element, "Label") == 0 && *attributes != NULL; attributes += 2) {
        reader->key = strcmp(attributes[0], "Key") == 0 ? strtoll(attributes[1], NULL, 10) : reader->key;
    }
}

static void add_text(void *context, const char *text, int length)
{
    name_reader *const reader = context;
    const size_t used = strlen(reader->name);
    snprintf(reader->name + used, NAME_SIZE - used, "%.*s", length, text);
}

static void end_element(void *context, const char *element)
{
    (void)element;
    name_reader *const reader = context;
    if (reader->key != 0) {
        label *const named = label_for(reader->map, 0, reader->key);
        free(named->name);
        named->name = copy_text(reader->name, reader->name + strlen(reader->name));
    }
    reader->key = 0;
}

/* An extension that is not such XML gives no names. */
static void read_names(const nifti1_extension *extension, label_map *map)
{
    const size_t size = (size_t)extension->esize - sizeof extension->esize - sizeof extension->ecode;
    XML_Parser parser = XML_ParserCreate(NULL);
    name_reader reader = {.map = map};
    XML_SetUserData(parser, &reader);
    XML_SetElementHandler(parser, start_element, end_element);
    XML_SetCharacterDataHandler(parser, add_text);
    XML_Parse(parser, extension->edata, (int)strnlen(extension->edata, size), XML_TRUE);
    XML_ParserFree(parser);
}

void read_nifti(label_map *map)
{
    nifti_set_debug_level(0);
    nifti_image *const image = nifti_image_read(map->path, 0);
    if (image == NULL || image->nifti_type == NIFTI_FTYPE_ANALYZE) {
        fail(EXIT_FILE, "%s does not start with a NIfTI header, or is not compressed as its name says", map->path);
    }
    double total = 1;
    map->layer_stride = 1;
    for (int axis = 0; axis < 7; axis++) {
        const size_t count = axis < image->ndim ? (size_t)image->dim[axis + 1] : 1;
        total *= (double)count;
        if (axis < 3) {
            map->counts[axis] = count;
            map->strides[axis] = map->layer_stride;
        }
        *(axis < 3 ? &map->layer_stride : &map->layer_count) *= count;
    }
    limit_values(map, total);
    choose_type(image, map);
    read_affine(image, map);
    read_values(image, map);
    for (int i = 0; i < image->num_ext; i++) {
        read_names(&image->ext_list[i], map);
    }
    nifti_image_free(image);
}
#else
void read_nifti(label_map *map)
{
    fail(EXIT_FILE, "cannot read %s: hssbem was built without nifti_clib; install libnifti2-dev and build it again",
         map->path);
}
#endif
