/* Reads a label map in NRRD, with the layers and the names of 3D Slicer's segmentations, through Teem. */
#include "label_map.h"
#include "tools/console.h"

#ifdef HAVE_TEEM
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <teem/nrrd.h>

enum { KEY_SIZE = 48 };

/* Teem's message has a line for each call, and the last tells the cause. */
static Nrrd *load(const char *path, bool skips_values)
{
    Nrrd *const image = nrrdNew();
    NrrdIoState *const state = nrrdIoStateNew();
    state->skipData = skips_values;
    nrrdStateVerboseIO = 0;
    if (nrrdLoad(image, path, state) != 0) {
        char *const lines = biffGetDone(NRRD);
        const char *cause = lines;
        for (const char *line = strstr(lines, "[nrrd] "); line != NULL; line = strstr(line + 1, "[nrrd] ")) {
            cause = line + strcspn(line, ":");
        }
        cause += strspn(cause, ": ");
        fail(EXIT_FILE, "cannot read %s as NRRD: %.*s", path, (int)strcspn(cause, "\n"), cause);
    }
    nrrdIoStateNix(state);
    return image;
}

static double millimetres_in(const char *unit, const char *path)
{
    static const struct {
        const char *name;
        double millimetres;
    } units[] = {{"", 1},        {"mm", 1},    {"millimeter", 1}, {"millimeters", 1}, {"cm", 10},       {"m", 1e3},
                 {"meter", 1e3}, {"um", 1e-3}, {"\u00b5m", 1e-3}, {"micron", 1e-3},   {"microns", 1e-3}};
    for (size_t i = 0; i < sizeof units / sizeof *units; i++) {
        if (strcasecmp(unit != NULL ? unit : "", units[i].name) == 0) {
            return units[i].millimetres;
        }
    }
    fail(EXIT_FILE, "%s is in the unit \"%s\", which is none of mm, cm, m and um", path, unit);
}

/* Finds the three axes of space. One more may run through the layers. */
static void read_axes(const Nrrd *image, label_map *map, unsigned axes[NRRD_DIM_MAX])
{
    const unsigned count = image->spaceDim > 0 ? nrrdSpatialAxesGet(image, axes) : nrrdDomainAxesGet(image, axes);
    if (count != 3 || image->dim > 4 || (image->spaceDim != 0 && image->spaceDim != 3)) {
        fail(EXIT_FILE, "%s has %u axes, %u of them in space: a label map has 3 in space, and may have one of layers",
             map->path, image->dim, count);
    }
    size_t stride = 1;
    for (unsigned axis = 0, next = 0; axis < image->dim; stride *= image->axis[axis++].size) {
        if (next < 3 && axes[next] == axis) {
            map->counts[next] = image->axis[axis].size;
            map->strides[next++] = stride;
        } else if (nrrdKindSize(image->axis[axis].kind) > 1) {
            fail(EXIT_FILE, "%s is not a label map: its voxels are of the kind %s", map->path,
                 airEnumStr(nrrdKind, image->axis[axis].kind));
        } else {
            map->layer_count = image->axis[axis].size;
            map->layer_stride = stride;
        }
    }
}

static void read_spacings(const Nrrd *image, const unsigned axes[3], label_map *map)
{
    for (size_t k = 0; k < 3; k++) {
        const NrrdAxisInfo *const axis = &image->axis[axes[k]];
        if (isnan(axis->spacing)) {
            fail(EXIT_FILE, "%s does not tell the size of its voxels: it has no space directions and no spacings",
                 map->path);
        }
        const double millimetres = millimetres_in(axis->units, map->path);
        const double first = axis->min + (axis->center == nrrdCenterNode ? 0 : axis->spacing / 2);
        map->affine[4 * k + k] = millimetres * axis->spacing;
        map->affine[4 * k + 3] = isnan(first) ? 0 : millimetres * first;
    }
}

static void read_directions(const Nrrd *image, const unsigned axes[3], label_map *map)
{
    const bool is_ras = image->space == nrrdSpaceRightAnteriorSuperior;
    const double signs[] = {is_ras ? -1 : 1, is_ras || image->space == nrrdSpaceLeftAnteriorSuperior ? -1 : 1, 1};
    for (size_t row = 0; row < 3; row++) {
        const double factor = signs[row] * millimetres_in(image->spaceUnits[row], map->path);
        for (size_t k = 0; k < 3; k++) {
            map->affine[4 * row + k] = factor * image->axis[axes[k]].spaceDirection[row];
        }
        map->affine[4 * row + 3] = isnan(image->spaceOrigin[row]) ? 0 : factor * image->spaceOrigin[row];
    }
}

/* Returns NULL if the field is missing. The caller frees the text. */
static char *segment_field(const Nrrd *image, size_t segment, const char *field)
{
    char key[KEY_SIZE];
    snprintf(key, sizeof key, "Segment%zu_%s", segment, field);
    return nrrdKeyValueGet(image, key);
}

static long long segment_number(const Nrrd *image, size_t segment, const char *field, long long if_missing)
{
    char *const text = segment_field(image, segment, field);
    const long long number = text != NULL ? strtoll(text, NULL, 10) : if_missing;
    free(text);
    return number;
}

/* Before its release 4.11, Slicer gave each segment a layer of its own, and wrote neither the layer nor the value. */
static void read_segments(const Nrrd *image, label_map *map)
{
    for (size_t segment = 0; segment < nrrdKeyValueSize(image); segment++) {
        char *const name = segment_field(image, segment, "Name");
        if (name != NULL) {
            const long long layer =
                segment_number(image, segment, "Layer", map->layer_count > 1 ? (long long)segment : 0);
            label *const named = label_for(map, (size_t)layer, segment_number(image, segment, "LabelValue", 1));
            free(named->name);
            named->name = name;
        }
    }
}

void read_nrrd(label_map *map)
{
    Nrrd *const header = load(map->path, true);
    unsigned axes[NRRD_DIM_MAX];
    read_axes(header, map, axes);
    limit_values(map, (double)nrrdElementNumber(header));
    if (header->type == nrrdTypeBlock) {
        fail(EXIT_FILE, "%s is not a label map: its voxels are not numbers", map->path);
    }
    (header->spaceDim > 0 ? read_directions : read_spacings)(header, axes, map);
    if (header->space != nrrdSpaceRightAnteriorSuperior && header->space != nrrdSpaceLeftAnteriorSuperior &&
        header->space != nrrdSpaceLeftPosteriorSuperior) {
        warn("%s names no anatomical space: it is taken to be in LPS", map->path);
    }
    read_segments(header, map);
    nrrdNuke(header);
    Nrrd *const image = load(map->path, false);
    map->values = image->data;
    map->look_up = nrrdDLookup[image->type];
    nrrdNix(image);
}
#else
void read_nrrd(label_map *map)
{
    fail(EXIT_FILE, "cannot read %s: hssbem was built without Teem; install libteem-dev and build it again", map->path);
}
#endif
