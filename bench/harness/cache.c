/* An entry is a file, and beside it a file with its key, which is there only while the entry is whole. */
#include "harness/cache.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

#include "harness/machine.h"

uint64_t extend_key(uint64_t key, const void *bytes, size_t byte_count)
{
    return XXH3_64bits_withSeed(bytes, byte_count, key);
}

uint64_t organ_key(const organ *subject, hssbem_method method, const char *fingerprint)
{
    const surface *const shape = &subject->mesh->surface;
    const double material[] = {subject->young, subject->poisson};
    uint64_t key = extend_key(method, fingerprint, strlen(fingerprint));
    key = extend_key(key, shape->vertices, shape->vertex_count * sizeof *shape->vertices);
    key = extend_key(key, shape->triangles, shape->triangle_count * sizeof *shape->triangles);
    key = extend_key(key, subject->anchors, subject->anchor_count * sizeof *subject->anchors);
    return extend_key(key, material, sizeof material);
}

bool read_file(const char *path, void *bytes, size_t byte_count)
{
    FILE *const file = fopen(path, "rb");
    if (file == NULL) {
        return false;
    }
    const bool whole = fread(bytes, 1, byte_count, file) == byte_count;
    fclose(file);
    return whole;
}

static void write_file(const char *path, const void *bytes, size_t byte_count)
{
    FILE *const file = fopen(path, "wb");
    if (file == NULL || fwrite(bytes, 1, byte_count, file) != byte_count || fclose(file) != 0) {
        die("cannot write %s: %s", path, strerror(errno));
    }
}

static text key_path(const text *entry)
{
    return format_text("%s.key", entry->chars);
}

static bool is_fresh(const text *entry, uint64_t key)
{
    uint64_t kept = 0;
    return read_file(key_path(entry).chars, &kept, sizeof kept) && kept == key;
}

bool cache_read(const settings *run, const char *name, uint64_t key, void *bytes, size_t byte_count)
{
    const text entry = format_text("%s/%s", run->cache, name);
    return is_fresh(&entry, key) && read_file(entry.chars, bytes, byte_count);
}

void cache_write(const settings *run, const char *name, uint64_t key, const void *bytes, size_t byte_count)
{
    const text entry = format_text("%s/%s", run->cache, name);
    remove(key_path(&entry).chars);
    write_file(entry.chars, bytes, byte_count);
    write_file(key_path(&entry).chars, &key, sizeof key);
}

static text model_path(const settings *run, const organ *subject, hssbem_method method, double tolerance)
{
    return format_text("%s/%s-%d-%g.model", run->cache, subject->name, (int)method, tolerance);
}

static void cache_model(const settings *run, const organ *subject, const hssbem_model *model)
{
    const hssbem_method method = hssbem_model_method(model);
    const text entry = model_path(run, subject, method, hssbem_model_tolerance(model));
    const uint64_t key = organ_key(subject, method, model_fingerprint);
    remove(key_path(&entry).chars);
    MUST(hssbem_model_save(model, entry.chars));
    write_file(key_path(&entry).chars, &key, sizeof key);
}

hssbem_model *cached_model(const settings *run, const organ *subject, hssbem_method method, double tolerance)
{
    const text entry = model_path(run, subject, method, tolerance);
    hssbem_model *model = NULL;
    if (is_fresh(&entry, organ_key(subject, method, model_fingerprint)) &&
        hssbem_model_load(entry.chars, &model) == HSSBEM_OK) {
        return model;
    }
    progress("building %s at tolerance %g", organ_title(subject).chars, tolerance);
    hssbem_builder *const builder = organ_builder(subject, tolerance);
    MUST(hssbem_builder_set_refinement(builder, 0, 0)); /* its answers are checked on the mesh as it is given */
    MUST(hssbem_builder_set_method(builder, method));
    use_all_cores();
    MUST(hssbem_model_build(builder, &model));
    use_one_core();
    hssbem_builder_destroy(builder);
    cache_model(run, subject, model);
    return model;
}
