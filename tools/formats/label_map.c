/* Finds the labels of a map, lists them, and looks up those that the user names. */
#include "label_map.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "tools/console.h"
#include "tools/output.h"
#include "tools/vector.h"

enum {
    MAX_LABELS = 10000, /* The largest atlases have under two thousand. */
    FEW_GREYS = 200,    /* A scan has more values than this. */
    MEMO_SIZE = 65536,
    KEY_SIZE = 48
};
static const double MAX_VALUES = 4e9; /* This is the library's limit. */
static const double MAX_NUMBER = 1e15;
static const double MAX_ROUNDING = 0.01; /* Labels that were stored with a scale miss whole numbers slightly. */

static bool names_nifti(const char *path)
{
    return has_extension(path, ".nii") || has_extension(path, ".nii.gz");
}

bool names_a_label_map(const char *path)
{
    return names_nifti(path) || has_extension(path, ".nrrd") || has_extension(path, ".nhdr");
}

void limit_values(const label_map *map, double count)
{
    if (count > MAX_VALUES) {
        fail(EXIT_TOO_LARGE, "%s has %.3g voxels, past the limit of %.3g: crop it", map->path, count, MAX_VALUES);
    }
}

label *label_for(label_map *map, size_t layer, long long number)
{
    label *found = map->labels;
    while (found < map->labels + map->label_count && (found->layer != layer || found->number != number)) {
        found++;
    }
    if (found == map->labels + MAX_LABELS) {
        fail(EXIT_TOO_LARGE, "%s has over %d different values, which is the limit for a label map", map->path,
             MAX_LABELS);
    }
    if (found == map->labels + map->label_count) {
        *found = (label){.layer = layer, .number = number, .low = {SIZE_MAX, SIZE_MAX, SIZE_MAX}};
        map->label_count++;
    }
    return found;
}

long long number_at(const label_map *map, size_t layer, const size_t at[3])
{
    const size_t index =
        layer * map->layer_stride + at[0] * map->strides[0] + at[1] * map->strides[1] + at[2] * map->strides[2];
    const double value = map->slope * map->look_up(map->values, index) + map->intercept;
    if (value == 0 || isnan(value)) { /* Some programs mark the background with NaN. */
        return 0;
    }
    if (fabs(value) > MAX_NUMBER || fabs(value - round(value)) > MAX_ROUNDING) {
        fail(EXIT_FILE,
             "%s is not a label map: voxel %zu,%zu,%zu holds %g, which is no whole number. Segment a scan, or "
             "threshold a map of probabilities",
             map->path, at[0], at[1], at[2], value);
    }
    return llround(value);
}

static void add_voxel(label *owner, const size_t at[3])
{
    owner->voxel_count++;
    for (size_t axis = 0; axis < 3; axis++) {
        owner->low[axis] = at[axis] < owner->low[axis] ? at[axis] : owner->low[axis];
        owner->high[axis] = at[axis] > owner->high[axis] ? at[axis] : owner->high[axis];
    }
}

/* A scan is told from a label map by its many values, which change from most voxels to the next. */
static void count_layer(label_map *map, size_t layer)
{
    label **const memo = ALLOCATE(MEMO_SIZE, label *);
    size_t values = 0;
    size_t voxels = 0;
    size_t changes = 0;
    const label *previous = NULL;
    for (size_t row = 0; row < map->counts[1] * map->counts[2]; row++) {
        for (size_t at[] = {0, row % map->counts[1], row / map->counts[1]}; at[0] < map->counts[0]; at[0]++) {
            const long long number = number_at(map, layer, at);
            if (number == 0) {
                continue;
            }
            label **const slot = &memo[(size_t)number % MEMO_SIZE];
            if (*slot == NULL || (*slot)->number != number) {
                *slot = label_for(map, layer, number);
            }
            values += (*slot)->voxel_count == 0;
            voxels++;
            changes += *slot != previous;
            previous = *slot;
            add_voxel(*slot, at);
        }
    }
    free((void *)memo);
    if (values > FEW_GREYS && 2 * changes > voxels) {
        fail(EXIT_FILE, "%s looks like a scan, with %zu grey values, and not like a label map: segment it first",
             map->path, values);
    }
}

static int compare_labels(const void *first, const void *second)
{
    const label *const a = first;
    const label *const b = second;
    return a->layer != b->layer ? (a->layer > b->layer) - (a->layer < b->layer)
                                : (a->number > b->number) - (a->number < b->number);
}

double voxel_millilitres(const label_map *map)
{
    return 1e-3 *
           fabs(dot(vector_at(map->affine, 0), cross(vector_at(map->affine + 4, 0), vector_at(map->affine + 8, 0))));
}

label_map read_label_map(const char *path)
{
    if (access(path, R_OK) != 0) {
        fail(EXIT_FILE, "cannot read %s: %s", path, strerror(errno));
    }
    label_map map = {.path = path, .layer_count = 1, .slope = 1, .labels = ALLOCATE(MAX_LABELS, label)};
    (names_nifti(path) ? read_nifti : read_nrrd)(&map);
    if (!isnormal(voxel_millilitres(&map)) || !isfinite(map.affine[3] + map.affine[7] + map.affine[11])) {
        fail(EXIT_FILE, "the header of %s gives its voxels no volume, or no finite place", path);
    }
    for (size_t layer = 0; layer < map.layer_count; layer++) {
        count_layer(&map, layer);
    }
    qsort(map.labels, map.label_count, sizeof(label), compare_labels);
    return map;
}

void free_label_map(label_map *map)
{
    for (size_t i = 0; i < map->label_count; i++) {
        free(map->labels[i].name);
    }
    free(map->labels);
    free(map->values);
}

size_t count_present_labels(const label_map *map)
{
    size_t count = 0;
    for (size_t i = 0; i < map->label_count; i++) {
        count += map->labels[i].voxel_count > 0;
    }
    return count;
}

static const char *key_of(const label *one, bool with_layer, char key[KEY_SIZE])
{
    const int length = with_layer ? snprintf(key, KEY_SIZE, "%zu:", one->layer) : 0;
    snprintf(key + length, KEY_SIZE - (size_t)length, "%lld", one->number);
    return key;
}

void list_labels(const label_map *map, FILE *stream)
{
    fprintf(stream, "%7s %10s %11s  name\n", "label", "voxels", "ml");
    for (const label *one = map->labels; one < map->labels + map->label_count; one++) {
        char key[KEY_SIZE];
        if (one->voxel_count > 0) {
            fprintf(stream, "%7s %10zu %11.3f%s%s\n", key_of(one, map->layer_count > 1, key), one->voxel_count,
                    (double)one->voxel_count * voxel_millilitres(map), one->name != NULL ? "  " : "",
                    one->name != NULL ? one->name : "");
        }
    }
}

static int folded(char letter)
{
    return letter == '_' || letter == '-' ? ' ' : tolower((unsigned char)letter);
}

static bool is_called(const label *one, const char *text, bool exactly)
{
    char key[KEY_SIZE];
    if (strcmp(text, key_of(one, false, key)) == 0 || strcmp(text, key_of(one, true, key)) == 0) {
        return true;
    }
    if (one->name == NULL || exactly) {
        return one->name != NULL && strcmp(text, one->name) == 0;
    }
    size_t i = 0;
    while (text[i] != '\0' && folded(text[i]) == folded(one->name[i])) {
        i++;
    }
    return text[i] == '\0' && one->name[i] == '\0';
}

/* Returns how many labels go by this text, and the last of them. A name may be spelt loosely if none is exact. */
static size_t find_labels(const label_map *map, const char *text, label **found)
{
    size_t count = 0;
    for (int exactly = 1; exactly >= 0 && count == 0; exactly--) {
        for (label *one = map->labels; one < map->labels + map->label_count; one++) {
            if (text == NULL ? one->voxel_count > 0 : is_called(one, text, exactly)) {
                *found = one;
                count++;
            }
        }
    }
    return count;
}

static void choose_label(const label_map *map, const char *text, label_role role)
{
    label *found = NULL;
    const size_t count = find_labels(map, text, &found);
    if (count == 1 && found->voxel_count > 0) {
        found->role = role > found->role ? role : found->role;
        return;
    }
    char *list = NULL;
    size_t size = 0;
    FILE *const stream = open_memstream(&list, &size);
    if (stream == NULL) {
        fail(EXIT_TOO_LARGE, "out of memory");
    }
    list_labels(map, stream);
    fclose(stream);
    if (text == NULL) {
        fail(EXIT_USAGE, "%s has %zu labels: put --label NUMBER or --label NAME after it, in prepare or build\n%.*s",
             map->path, count, (int)size - 1, list);
    }
    fail(EXIT_USAGE, "--label %s %s in %s, which has these:\n%.*s", text,
         count == 0   ? "is not"
         : count == 1 ? "has no voxels"
                      : "fits several labels",
         map->path, (int)size - 1, list);
}

void choose_labels(label_map *map, const char *text, label_role role)
{
    if (count_present_labels(map) == 0) {
        fail(EXIT_BAD_MESH, "%s has no labels: every voxel is 0", map->path);
    }
    label *found = NULL;
    while (text != NULL && strchr(text, ',') != NULL && find_labels(map, text, &found) == 0) {
        char *const first = copy_text(text, strchr(text, ','));
        choose_label(map, first, role);
        text += strlen(first) + 1;
        text += strspn(text, " ");
        free(first);
    }
    choose_label(map, text, role);
}
