/* Failing, checking and telling. */
#include "harness/bench.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static size_t failed_checks;

__attribute__((format(printf, 2, 0))) static void say(const char *prefix, const char *format, va_list arguments)
{
    fflush(stdout);
    fputs(prefix, stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

void die(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say("bench: ", format, arguments);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

void progress(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say("... ", format, arguments);
    va_end(arguments);
}

void check(bool right, const char *format, ...)
{
    if (right) {
        return;
    }
    failed_checks++;
    va_list arguments;
    va_start(arguments, format);
    say("WRONG ANSWER: ", format, arguments);
    va_end(arguments);
}

size_t failed_check_count(void)
{
    return failed_checks;
}

void *must_allocate(arena *owner, size_t count, size_t size)
{
    void *const block = hsb_arena_allocate(owner, count, size);
    if (block == NULL) {
        die("there is no memory for %zu items of %zu bytes", count, size);
    }
    return block;
}

double relative_distance(size_t count, const double *actual, const double *expected)
{
    double distance = 0;
    double size = 0;
    for (size_t i = 0; i < count; i++) {
        distance += (actual[i] - expected[i]) * (actual[i] - expected[i]);
        size += expected[i] * expected[i];
    }
    return sqrt(distance / size);
}

text format_text(const char *format, ...)
{
    text result;
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(result.chars, sizeof result.chars, format, arguments);
    va_end(arguments);
    if (length < 0 || (size_t)length >= sizeof result.chars) {
        die("too long: %.60s...", result.chars);
    }
    return result;
}
