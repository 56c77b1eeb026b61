/* Any text is read as a sound table of each kind that the command takes, or refused. A refusal would end the command,
 * so this file stands in for its console. */
#include <setjmp.h>

#include "../../tools/table.c" /* NOLINT(bugprone-suspicious-include): for its parser, which is static */
#include "base/memory.h"
#include "fuzz/fuzz.h"

static jmp_buf refusal;
static arena memory;

void fail(exit_code code, const char *format, ...)
{
    EXPECT(code == EXIT_FILE && format != NULL);
    longjmp(refusal, 1);
}

void *allocate(size_t count, size_t size)
{
    void *const block = hsb_arena_allocate(&memory, count, size);
    EXPECT(block != NULL);
    return block;
}

static void read_as(const char *text, size_t width, size_t vertex_count)
{
    if (setjmp(refusal) != 0) {
        return;
    }
    const table rows = parse_table("the table", text, width, vertex_count);
    for (size_t i = 0; i < rows.row_count * width; i++) {
        EXPECT(isfinite(rows.values[i]));
    }
    for (size_t i = 0; vertex_count > 0 && i < rows.row_count; i++) {
        EXPECT(rows.vertices[i] < vertex_count);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *const text = memcpy(allocate(size + 1, 1), data, size);
    read_as(text, 0, 100);
    read_as(text, 3, 100);
    read_as(text, 3, 0);
    read_as(text, 6, 0);
    hsb_arena_free(&memory);
    return 0;
}

/* The parser calls none of these. */

void check(hssbem_status status)
{
    EXPECT(status == HSSBEM_OK);
}

bool names_a_mesh(const char *path)
{
    return path == NULL;
}

FILE *open_output(const char *path)
{
    fail(EXIT_OTHER, "%s", path);
}

void close_output(FILE *stream, const char *path)
{
    fclose(stream);
    fail(EXIT_OTHER, "%s", path);
}
