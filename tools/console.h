/* Talking to the user: failures, warnings and progress. A failure ends the program. */
#ifndef TOOLS_CONSOLE_H
#define TOOLS_CONSOLE_H

#include <hssbem.h>

typedef enum exit_code {
    EXIT_OTHER = 1,
    EXIT_USAGE = 2,
    EXIT_FILE = 3,
    EXIT_BAD_MESH = 4,
    EXIT_UNCONSTRAINED = 5,
    EXIT_TOO_LARGE = 6
} exit_code;

_Noreturn void fail(exit_code code, const char *format, ...) __attribute__((format(printf, 2, 3)));
void warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Fails with the library's message, unless the status is OK. */
void check(hssbem_status status);
/* Fails with the exit code of a status. */
_Noreturn void fail_with(hssbem_status status, const char *message);

/* Exits with success, if all that was printed has arrived. */
_Noreturn void finish(void);

/* Returns zeroed memory, which the caller frees. */
__attribute__((returns_nonnull)) void *allocate(size_t count, size_t size);
#define ALLOCATE(count, type) ((type *)allocate(count, sizeof(type)))

/* Returns a copy of the text from `start` up to `end`, which the caller frees. */
char *copy_text(const char *start, const char *end);

/* Returns the text that printf would print, which the caller frees. */
char *format_text(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

/* Shows a progress bar on the standard error, if that is a terminal. A fraction of NaN shows only the label. */
void show_progress(const char *label, double fraction);
void hide_progress(void);

#endif
