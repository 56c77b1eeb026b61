/* Writes messages and progress to the standard error, and ends the program. */
#include "console.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int progress_width; /* This many characters are on the terminal's last line. */

void show_progress(const char *label, double fraction)
{
    static const char filled[] = "########################################";
    const int length = (int)strlen(filled);
    if (!isatty(STDERR_FILENO)) {
        return;
    }
    fflush(stdout);
    progress_width = isnan(fraction) ? fprintf(stderr, "\r%s...", label)
                                     : fprintf(stderr, "\r%s [%-*.*s] %3.0f%%", label, length, (int)(fraction * length),
                                               filled, floor(100 * fraction));
}

void hide_progress(void)
{
    if (progress_width > 0) {
        fprintf(stderr, "\r%*s\r", progress_width, "");
        progress_width = 0;
    }
}

__attribute__((format(printf, 2, 0))) static void complain(const char *prefix, const char *format, va_list values)
{
    hide_progress();
    fflush(stdout);
    fputs(prefix, stderr);
    vfprintf(stderr, format, values);
    fputc('\n', stderr);
}

void fail(exit_code code, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    complain("hssbem: ", format, values);
    va_end(values);
    exit((int)code);
}

void warn(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    complain("hssbem: warning: ", format, values);
    va_end(values);
}

static exit_code code_for(hssbem_status status)
{
    switch (status) {
    case HSSBEM_ERROR_ARGUMENT:
        return EXIT_USAGE;
    case HSSBEM_ERROR_NOT_FOUND:
    case HSSBEM_ERROR_CORRUPT:
    case HSSBEM_ERROR_TOO_NEW:
    case HSSBEM_ERROR_UNSUPPORTED:
    case HSSBEM_ERROR_IO:
        return EXIT_FILE;
    case HSSBEM_ERROR_BAD_MESH:
        return EXIT_BAD_MESH;
    case HSSBEM_ERROR_UNCONSTRAINED:
        return EXIT_UNCONSTRAINED;
    case HSSBEM_ERROR_MEMORY:
    case HSSBEM_ERROR_CAPACITY:
        return EXIT_TOO_LARGE;
    default:
        return EXIT_OTHER;
    }
}

void fail_with(hssbem_status status, const char *message)
{
    fail(code_for(status), "%s", message);
}

void check(hssbem_status status)
{
    if (status != HSSBEM_OK) {
        fail_with(status, hssbem_error_message());
    }
}

void finish(void)
{
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fail(EXIT_FILE, "cannot write the standard output: %s", strerror(errno));
    }
    exit(EXIT_SUCCESS);
}

void *allocate(size_t count, size_t size)
{
    void *const memory = calloc(count > 0 ? count : 1, size);
    if (memory == NULL) {
        fail(EXIT_TOO_LARGE, "out of memory");
    }
    return memory;
}

char *copy_text(const char *start, const char *end)
{
    const size_t length = (size_t)(end - start);
    return memcpy(ALLOCATE(length + 1, char), start, length);
}

char *format_text(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, values) + 1;
    va_end(values);
    char *const text = ALLOCATE(size, char);
    va_start(values, format);
    vsnprintf(text, size, format, values);
    va_end(values);
    return text;
}
