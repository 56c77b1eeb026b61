/* Reads meshes, scenes and label maps, and turns them between RAS and LPS. */
#include "input.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "console.h"
#include "formats/label_map.h"
#include "formats/scene.h"
#include "output.h"
#include "values.h"

/* A mention is a place on the command line that may name a label map. There is one for each option, and a last one for
 * the command's own file. */
typedef struct mention {
    char *path;   /* NULL unless it names a label map */
    size_t owner; /* For a --label, this is the mention that it belongs to. */
} mention;

static coordinates working;
static const arguments *line;
static mention *mentions;

void work_in(coordinates organ)
{
    working = organ;
}

coordinates working_coordinates(void)
{
    return working;
}

bool must_turn(const char *path, hssbem_space space)
{
    if (working.space == HSSBEM_SPACE_UNKNOWN && space == HSSBEM_SPACE_RAS) {
        warn(
            "%s is in RAS, and the organ's file named no space: the organ is taken to be in LPS, as 3D Slicer takes it",
            path);
    }
    return space != HSSBEM_SPACE_UNKNOWN && (space == HSSBEM_SPACE_RAS) != (working.space == HSSBEM_SPACE_RAS);
}

hssbem_model *read_model(const char *path)
{
    hssbem_model *model = NULL;
    check(hssbem_model_load(path, &model));
    work_in((coordinates){hssbem_mesh_space(hssbem_model_mesh(model)), hssbem_model_unit(model)});
    return model;
}

bool is_mesh_input(const char *path)
{
    return names_a_mesh(path) || names_a_scene(path) || names_a_label_map(path);
}

const char *space_name(hssbem_space space)
{
    return space == HSSBEM_SPACE_LPS ? "LPS" : space == HSSBEM_SPACE_RAS ? "RAS" : "not stated";
}

/* Returns the label map that a value starts with, or NULL. A name may have commas. */
static char *leading_label_map(const char *value)
{
    for (const char *end = value + strcspn(value, ",");; end += 1 + strcspn(end + 1, ",")) {
        char *const path = copy_text(value, end);
        if (names_a_label_map(path)) {
            return path;
        }
        free(path);
        if (*end == '\0') {
            return NULL;
        }
    }
}

/* A value is a word of its own, or follows the equals sign in one. */
static bool comes_after_input(const given_option *option, char *const *words)
{
    while (*words != line->input) {
        words++;
    }
    while (*words != NULL && *words != option->value && *words + strcspn(*words, "=") + 1 != option->value) {
        words++;
    }
    return *words != NULL;
}

void assign_labels(const arguments *given, char *const *words)
{
    line = given;
    mentions = ALLOCATE(given->count + 1, mention);
    mentions[given->count].path = leading_label_map(given->input);
    size_t nearest = given->count;
    for (size_t i = 0; i < given->count; i++) {
        const given_option *const option = &given->options[i];
        if (is_named(option, "label")) {
            const bool is_input_nearer = nearest < given->count && names_a_label_map(given->input) &&
                                         comes_after_input(option, words) &&
                                         !comes_after_input(&given->options[nearest], words);
            mentions[i].owner = is_input_nearer ? given->count : nearest;
            if (mentions[mentions[i].owner].path == NULL) {
                fail(EXIT_USAGE, "--label %s must follow a label map (.nii, .nii.gz, .nrrd or .nhdr), and %s is none",
                     option->value, given->input);
            }
        } else if (option->value != NULL && !is_named(option, "output")) {
            mentions[i].path = leading_label_map(option->value);
            nearest = mentions[i].path != NULL ? i : nearest;
        }
    }
}

static bool names_inner_part(size_t place)
{
    return mentions[place].path != NULL &&
           (is_named(&line->options[place], "inclusion") || is_named(&line->options[place], "cavity"));
}

static void choose_labels_of(size_t place, label_role role, label_map *map)
{
    size_t count = 0;
    for (size_t i = 0; i < line->count; i++) {
        if (is_named(&line->options[i], "label") && mentions[i].owner == place) {
            choose_labels(map, line->options[i].value, role);
            count++;
        }
    }
    if (count == 0) {
        choose_labels(map, NULL, role);
    }
}

bool is_organs_file(const char *path)
{
    struct stat a;
    struct stat b;
    return stat(path, &a) == 0 && stat(line->input, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

/* A tumour has a label of its own, so the organ's label alone has a hole or a dent there. */
static hssbem_mesh *read_labels(const char *path, size_t place)
{
    const bool is_organ = place == line->count;
    label_map map = read_label_map(path);
    choose_labels_of(place, LABEL_CHOSEN, &map);
    for (size_t i = 0; i < line->count && is_organ; i++) {
        if (names_inner_part(i) && is_organs_file(mentions[i].path)) {
            choose_labels_of(i, LABEL_JOINED, &map);
        }
    }
    hssbem_mesh *const in_millimetres = surface_of_labels(&map, is_organ && find_option(line, "keep-holes") != NULL);
    free_label_map(&map);
    hssbem_mesh *mesh = NULL;
    check(hssbem_mesh_scale(in_millimetres, working.metres > 0 ? MILLIMETRE / working.metres : 1, &mesh));
    hssbem_mesh_destroy(in_millimetres);
    return mesh;
}

static hssbem_mesh *read_file(const char *path, size_t place)
{
    if (names_a_label_map(path)) {
        return read_labels(path, place);
    }
    if (names_a_scene(path)) {
        return read_scene(path);
    }
    hssbem_mesh *read = NULL;
    const hssbem_status status = hssbem_mesh_read(path, &read);
    if (status == HSSBEM_ERROR_UNSUPPORTED && !names_a_mesh(path)) {
        fail(EXIT_FILE,
             "%s; the command also reads .gltf, .glb, .fbx, .dae, and label maps in .nii, .nii.gz, .nrrd or .nhdr",
             hssbem_error_message());
    }
    check(status);
    return read;
}

/* Destroys the mesh, and returns its copy. */
static hssbem_mesh *moved_to_space(hssbem_mesh *mesh, hssbem_space space)
{
    hssbem_mesh *copy = NULL;
    check(hssbem_mesh_to_space(mesh, space, &copy));
    hssbem_mesh_destroy(mesh);
    return copy;
}

static hssbem_mesh *read_and_turn(const char *path, size_t place, hssbem_space *own_space)
{
    hssbem_mesh *const read = read_file(path, place);
    const hssbem_space space = hssbem_mesh_space(read);
    if (own_space != NULL) {
        *own_space = space;
    }
    if (!must_turn(path, space)) {
        return read;
    }
    return moved_to_space(read, space == HSSBEM_SPACE_RAS ? HSSBEM_SPACE_LPS : HSSBEM_SPACE_RAS);
}

hssbem_mesh *read_mesh(const char *path, hssbem_space *own_space)
{
    return read_and_turn(path, SIZE_MAX, own_space);
}

hssbem_mesh *read_mesh_of(const given_option *option, const char *path)
{
    return read_and_turn(path, (size_t)(option - line->options), NULL);
}

static hssbem_space stated_space(void)
{
    const given_option *const option = find_option(line, "space");
    if (option == NULL) {
        return HSSBEM_SPACE_UNKNOWN;
    }
    if (strcasecmp(option->value, "lps") != 0 && strcasecmp(option->value, "ras") != 0) {
        refuse_value(option);
    }
    return strcasecmp(option->value, "lps") == 0 ? HSSBEM_SPACE_LPS : HSSBEM_SPACE_RAS;
}

hssbem_mesh *read_organ(double metres)
{
    const hssbem_space stated = stated_space();
    hssbem_mesh *organ = read_file(line->input, line->count);
    const hssbem_space own = hssbem_mesh_space(organ);
    if (stated != HSSBEM_SPACE_UNKNOWN && stated != own) {
        if (own != HSSBEM_SPACE_UNKNOWN) {
            fail(EXIT_USAGE, "the surface of %s is in %s, not in %s: --space is for a mesh whose file names no space",
                 line->input, space_name(own), space_name(stated));
        }
        organ = moved_to_space(organ, stated);
    }
    work_in((coordinates){hssbem_mesh_space(organ), metres});
    return organ;
}
