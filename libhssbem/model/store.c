/* Saving and loading models. A loaded model keeps the bytes, and uses its large arrays in place. */
#include <string.h>

#include "base/file.h"
#include "base/status.h"
#include "base/system/traps.h"
#include "model/cells.h"
#include "model/hidden.h"
#include "model/surface_check.h"
#include "model/vibration.h"

static const size_t max_file_bytes = (size_t)1 << 34; /* ten times the largest model that a workstation can build */

typedef struct count_record {
    uint64_t vertices;
    uint64_t triangles;
    uint64_t parts;
} count_record;

typedef struct part_record {
    uint64_t point_count;
    uint64_t free_count;
    vec3 centre;
    double size;
    mass_properties bulk;
    double error_estimate;
    uint64_t solved_triangle_count;
} part_record;

static void archive_operator(archive *file, const hssbem_model *model, model_part *part)
{
    hsb_archive_hidden(file, part);
    if (file->status == HSSBEM_OK) {
        hsb_model_method(&model->settings)->archive(file, part);
    }
}

/* In saving, `model` is a copy, and its parts are only read. */
static void archive_model(archive *file, hssbem_model *model)
{
    count_record counts = {hssbem_mesh_vertex_count(model->mesh), hssbem_mesh_triangle_count(model->mesh),
                           model->part_count};
    hsb_archive_record(file, "SETT", &model->settings, sizeof model->settings);
    hsb_archive_record(file, "SIZE", &counts, sizeof counts);
    hsb_archive_mesh(file, counts.vertices, counts.triangles, &model->mesh);
    if (file->status != HSSBEM_OK ||
        !hsb_archive_check(file, hsb_check_settings(&model->settings) == HSSBEM_OK, "a setting")) {
        return;
    }
    if (file->loading && hsb_archive_check(file, counts.parts <= counts.triangles, "the count of parts")) {
        model->part_count = counts.parts;
        model->parts = HSB_ALLOCATE(&model->memory, model->part_count, model_part);
        file->status = hsb_arena_status(&model->memory);
    }
    const model_method *const method = hsb_model_method(&model->settings);
    model->node_count = method->nodes_are_triangles ? counts.triangles : counts.vertices;
    HSB_ARCHIVE_ARRAY(file, "INWD", model->faces_inwards, counts.triangles);
    HSB_ARCHIVE_ARRAY(file, "NODE", model->node_points, model->node_count);

    for (size_t p = 0; p < model->part_count && file->status == HSSBEM_OK; p++) {
        model_part part = model->parts[p];
        part_record record = {part.point_count,    part.free_count,           part.centre, part.size, part.bulk,
                              part.error_estimate, part.solved_triangle_count};
        hsb_archive_record(file, "PART", &record, sizeof record);
        part.point_count = record.point_count;
        part.free_count = record.free_count;
        part.centre = record.centre;
        part.size = record.size;
        part.bulk = record.bulk;
        part.error_estimate = record.error_estimate;
        part.solved_triangle_count = record.solved_triangle_count;
        if (hsb_archive_check(file, part.free_count <= part.point_count && part.point_count <= model->node_count,
                              "the size of a part")) {
            archive_operator(file, model, &part);
        }
        if (file->loading) {
            model->parts[p] = part;
        }
    }
}

hssbem_status hsb_copy_operator(const model_part *from, hssbem_model *model, model_part *to)
{
    model_part copy = *from;
    const archive start = hsb_archive_for_saving(NULL);
    archive file = start;
    archive_operator(&file, model, &copy);
    const size_t size = file.offset;
    char *const bytes = HSB_ALLOCATE(&model->memory, size, char);
    HSB_TRY(hsb_arena_status(&model->memory));
    file = hsb_archive_for_saving(bytes);
    archive_operator(&file, model, &copy);
    file = (archive){true, start.version, bytes, size, start.offset, &model->memory, HSSBEM_OK};
    archive_operator(&file, model, to);
    return file.status;
}

/* Saves into zeroed bytes, or only measures. Returns the size. */
static size_t save_into(const hssbem_model *model, char *bytes)
{
    hssbem_model copy = *model;
    archive file = hsb_archive_for_saving(bytes);
    archive_model(&file, &copy);
    if (bytes != NULL) {
        hsb_archive_seal(&file);
    }
    return file.offset;
}

size_t hssbem_model_saved_size(const hssbem_model *model)
{
    HSB_MASK_TRAPS;
    return model != NULL ? save_into(model, NULL) : 0;
}

hssbem_status hssbem_model_save_to_memory(const hssbem_model *model, size_t size, void *bytes)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(model);
    HSB_REQUIRE(bytes);
    const size_t needed = hssbem_model_saved_size(model);
    if (size < needed) {
        return HSB_FAIL(HSSBEM_ERROR_CAPACITY, "the saved model takes %zu bytes, and there is room for %zu", needed,
                        size);
    }
    save_into(model, memset(bytes, 0, needed));
    return HSSBEM_OK;
}

static hssbem_status write_contents(FILE *stream, const void *context)
{
    const file_contents *const contents = context;
    fwrite(contents->bytes, 1, contents->size, stream);
    return HSSBEM_OK;
}

hssbem_status hssbem_model_save(const hssbem_model *model, const char *path)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(model);
    HSB_REQUIRE(path);
    arena scratch = {0};
    const size_t size = hssbem_model_saved_size(model);
    const file_contents contents = {HSB_ALLOCATE(&scratch, size, char), size};
    HSB_TRY(hsb_arena_status(&scratch));
    save_into(model, contents.bytes);
    const hssbem_status status = hsb_write_file(path, write_contents, &contents);
    hsb_arena_free(&scratch);
    return status;
}

/* `contents` lie in the model's arena. */
static hssbem_status load_in_place(file_contents contents, const char *name, hssbem_model *model)
{
    archive file;
    hssbem_status status = hsb_archive_for_loading(contents.bytes, contents.size, &model->memory, &file);
    if (status == HSSBEM_OK) {
        archive_model(&file, model);
        hsb_archive_check(&file, file.status != HSSBEM_OK || hsb_shells_are_numbered(model),
                          "the number of a hidden shell");
        status = hsb_archive_check(&file, file.offset == file.size, "its end") ? hsb_model_derive(model) : file.status;
    }
    if (status == HSSBEM_OK) {
        status = hsb_model_check_surface(model);
    }
    if (status == HSSBEM_OK) {
        status = hsb_model_list_modes(model);
    }
    if (status == HSSBEM_OK) {
        status = hsb_add_missing_cells(model);
    }
    return status == HSSBEM_OK ? status : HSB_FAIL(status, "cannot load %s: %s", name, hssbem_error_message());
}

static hssbem_status hand_over(hssbem_status status, hssbem_model *made, hssbem_model **model)
{
    if (status == HSSBEM_OK) {
        *model = made;
    } else {
        hssbem_model_destroy(made);
    }
    return status;
}

hssbem_status hssbem_model_load(const char *path, hssbem_model **model)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(path);
    HSB_REQUIRE(model);
    hssbem_model *made;
    HSB_TRY(hsb_model_allocate(&made));
    file_contents contents;
    /* A file of another kind, which may be a scan of gigabytes, is refused by its start alone. */
    hssbem_status status = hsb_read_file_start(path, MAGIC_SIZE, &made->memory, &contents);
    if (status == HSSBEM_OK && hsb_starts_like_archive(contents.bytes, contents.size)) {
        status = hsb_read_file(path, max_file_bytes, &made->memory, &contents);
    }
    return hand_over(status == HSSBEM_OK ? load_in_place(contents, path, made) : status, made, model);
}

hssbem_status hssbem_model_load_from_memory(size_t size, const void *bytes, hssbem_model **model)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(bytes);
    HSB_REQUIRE(model);
    hssbem_model *made;
    HSB_TRY(hsb_model_allocate(&made));
    const file_contents contents = {HSB_ALLOCATE(&made->memory, size, char), size};
    hssbem_status status = hsb_arena_status(&made->memory);
    if (status == HSSBEM_OK) {
        memcpy(contents.bytes, bytes, size);
        status = load_in_place(contents, "the bytes given", made);
    }
    return hand_over(status, made, model);
}
