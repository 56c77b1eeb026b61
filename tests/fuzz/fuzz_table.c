/* Any text is read as a sound table of each kind that the command takes, or refused. A refusal would end the command,
 * so this file stands in for its console, and frees what the parsers had allocated. */
#include <math.h>
#include <setjmp.h>

#include "base/memory.h"
#include "fuzz/fuzz.h"
#include "tools/console.h"
#include "tools/input.h"
#include "tools/output.h"
#include "tools/tables/listing.h"

#ifdef HAVE_CJSON
#include <cJSON.h>
#endif

enum { VERTEX_COUNT = 100 };

static jmp_buf refusal;
static arena memory;

void fail(exit_code code, const char *format, ...)
{
    EXPECT(code == EXIT_FILE && format != NULL);
    longjmp(refusal, 1);
}

void warn(const char *format, ...)
{
    EXPECT(format != NULL);
}

void *allocate(size_t count, size_t size)
{
    void *const block = hsb_arena_allocate(&memory, count, size);
    EXPECT(block != NULL);
    return block;
}

/* The parsers are compiled to call this in place of free, since the arena owns their memory. */
void keep_block(void *block);
void keep_block(void *block)
{
    (void)block;
}

char *copy_text(const char *start, const char *end)
{
    return memcpy(allocate((size_t)(end - start) + 1, 1), start, (size_t)(end - start));
}

coordinates working_coordinates(void)
{
    return (coordinates){HSSBEM_SPACE_LPS, 1e-3};
}

bool must_turn(const char *path, hssbem_space space)
{
    return path != NULL && space == HSSBEM_SPACE_RAS;
}

bool has_extension(const char *path, const char *extension)
{
    return strstr(path, extension) != NULL;
}

static void read_as(const uint8_t *data, size_t size, table_kind kind)
{
    char *const text = copy_text((const char *)data, (const char *)data + size);
    if (setjmp(refusal) != 0) {
        return;
    }
    const listing read = *text == '{' && kind == POINT_TABLE ? parse_markups("markups", text)
                                                             : parse_rows("table", text, kind, VERTEX_COUNT);
    const size_t width = kind_width(kind);
    for (size_t i = 0; i < read.rows.row_count; i++) {
        const double *const values = read.rows.values + i * width;
        for (size_t k = 0; k < width; k++) {
            EXPECT(!has_vertices(kind) && isnan(*values) ? isnan(values[k]) : isfinite(values[k]));
        }
        EXPECT(!has_vertices(kind) || read.rows.vertices[i] < VERTEX_COUNT);
    }
}

#ifdef HAVE_CJSON
static void *allocate_bytes(size_t size)
{
    return allocate(size, 1);
}
#endif

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
#ifdef HAVE_CJSON
    cJSON_InitHooks(&(cJSON_Hooks){allocate_bytes, keep_block});
#endif
    for (table_kind kind = VERTEX_TABLE; kind <= LANDMARK_TABLE; kind++) {
        read_as(data, size, kind);
        hsb_arena_free(&memory);
    }
    return 0;
}
