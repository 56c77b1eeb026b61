/* Saved models, one after another in a file that the processes of all tests inherit. */
#include "support/model_cache.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "precompute/builder.h"
#include "support/support.h"

/* It comes before the bytes of each model. */
typedef struct cache_entry {
    size_t size;
    size_t vertex_count; /* With this, few models are loaded in vain. */
    long last_user;
} cache_entry;

static FILE *cache;

void open_model_cache(void)
{
    cache = tmpfile();
}

void close_model_cache(void)
{
    if (cache != NULL) {
        fclose(cache);
        cache = NULL;
    }
}

/* hssbem_model_matches does not see these settings. */
static bool is_cacheable(const hssbem_builder *builder)
{
    return builder->route == NULL && builder->memory_limit == 0 && builder->pool.progress == NULL &&
           builder->pool.parallel == NULL;
}

static void write_at(off_t offset, size_t size, const void *bytes)
{
    ck_assert(pwrite(fileno(cache), bytes, size, offset) == (ssize_t)size);
}

/* It returns NULL if the builder would build another model. */
static hssbem_model *load_if_matching(off_t offset, size_t size, const hssbem_builder *builder)
{
    char *const bytes = malloc(size);
    hssbem_model *model = NULL;
    const bool is_loaded = bytes != NULL && pread(fileno(cache), bytes, size, offset) == (ssize_t)size &&
                           hssbem_model_load_from_memory(size, bytes, &model) == HSSBEM_OK;
    free(bytes);
    ck_assert_msg(is_loaded, "a cached model did not load: %s", hssbem_error_message());
    if (!hssbem_model_matches(model, builder)) {
        hssbem_model_destroy(model);
        return NULL;
    }
    return model;
}

static void append(off_t end, const hssbem_model *model, size_t vertex_count)
{
    const cache_entry entry = {hssbem_model_saved_size(model), vertex_count, getpid()};
    char *const bytes = TEST_ARRAY(entry.size, char);
    ASSERT_OK(hssbem_model_save_to_memory(model, entry.size, bytes));
    write_at(end + (off_t)sizeof entry, entry.size, bytes);
    write_at(end, sizeof entry, &entry);
}

hssbem_model *load_or_build_model(const hssbem_builder *builder)
{
    const bool uses_cache = cache != NULL && is_cacheable(builder);
    const size_t vertex_count = hssbem_mesh_vertex_count(builder->mesh);
    hssbem_model *model = NULL;
    cache_entry entry;
    off_t offset = 0;
    while (uses_cache && pread(fileno(cache), &entry, sizeof entry, offset) == (ssize_t)sizeof entry) {
        if (entry.vertex_count == vertex_count && entry.last_user != getpid()) {
            model = load_if_matching(offset + (off_t)sizeof entry, entry.size, builder);
        }
        if (model != NULL) {
            entry.last_user = getpid();
            write_at(offset, sizeof entry, &entry);
            return model;
        }
        offset += (off_t)(sizeof entry + entry.size);
    }
    ASSERT_OK(hssbem_model_build(builder, &model));
    if (uses_cache) {
        append(offset, model, vertex_count);
    }
    return model;
}
