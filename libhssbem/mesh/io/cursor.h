/* A place in a file's bytes, and the words that can be read there.
 *
 * The first failure sticks: it sets the message, with the line or byte, and moves the cursor to the end, where every
 * read gives 0. So a reader needs to check only in the conditions of its loops. */
#ifndef HSB_MESH_IO_CURSOR_H
#define HSB_MESH_IO_CURSOR_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include "hssbem/status.h"

typedef enum encoding { AS_TEXT, AS_LITTLE_ENDIAN, AS_BIG_ENDIAN } encoding;

typedef struct cursor {
    const char *begin; /* where lines and bytes are counted from */
    const char *at;
    const char *end; /* after text, it points to a zero or a '<', which stops every scan */
    encoding encoding;
    hssbem_status status;
} cursor;

typedef struct word {
    const char *start;
    size_t length;
} word;

/* Returns how much of a word a message quotes, for "%.*s". */
static inline int word_width(word quoted)
{
    enum { LONGEST_QUOTE = 40 };
    return quoted.length < LONGEST_QUOTE ? (int)quoted.length : LONGEST_QUOTE;
}

static inline bool cursor_ok(const cursor *in)
{
    return in->status == HSSBEM_OK;
}

static inline size_t cursor_remaining(const cursor *in)
{
    return (size_t)(in->end - in->at);
}

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_line_break(char c)
{
    return c == '\n' || c == '\r';
}

static inline bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

void hsb_cursor_fail(cursor *in, hssbem_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4), cold));
/* Fails with CORRUPT, and quotes what stands at the cursor instead. */
void hsb_cursor_expected(cursor *in, const char *wanted) __attribute__((cold));
/* Takes over the failure of a call that has set the message itself. */
void hsb_cursor_adopt(cursor *in, hssbem_status status);

/* ---- Text. Comments run from # to the end of the line, and a backslash there joins the next line to it. ---- */

/* Skips blanks, and tells whether nothing else is left on the line. */
static inline bool hsb_at_line_end(cursor *in)
{
    const char *c = in->at;
    for (; *c == ' ' || *c == '\t' || *c == '\\'; c++) {
        if (*c == '\\') {
            const char *const next = c + 1 + strspn(c + 1, " \t");
            if (!is_line_break(*next)) {
                break;
            }
            c = next + (next[0] == '\r' && next[1] == '\n');
        }
    }
    in->at = c;
    return is_space(*c) || *c == '#' || c == in->end;
}

/* Moves past the next line break. */
static inline void hsb_skip_line(cursor *in)
{
    const char *c = in->at;
    while (c < in->end && !is_line_break(*c)) {
        c++;
    }
    if (c < in->end) {
        c += c[0] == '\r' && c[1] == '\n' ? 2 : 1;
    }
    in->at = c;
}

/* Moves to the next word, on whatever line. Returns false at the end. */
static inline bool hsb_skip_space(cursor *in)
{
    for (;;) {
        const char *c = in->at;
        while (is_space(*c)) {
            c++;
        }
        in->at = c;
        if (*c != '#') {
            return c < in->end;
        }
        hsb_skip_line(in);
    }
}

/* Returns the next word on this line, which is empty if there is none. */
static inline word hsb_read_word(cursor *in)
{
    if (hsb_at_line_end(in)) {
        return (word){in->at, 0};
    }
    const char *const start = in->at;
    const char *c = start;
    while (c < in->end && !is_space(*c)) {
        c++;
    }
    in->at = c;
    return (word){start, (size_t)(c - start)};
}

/* Words are compared without regard to case. */
bool hsb_word_is(word found, const char *keyword);

/* Moves past the next word, on whatever line, if it is the keyword. Otherwise it stays put. */
static inline bool hsb_accept(cursor *in, const char *keyword)
{
    const char *const before = in->at;
    const size_t length = strlen(keyword);
    hsb_skip_space(in);
    const char *const start = in->at;
    const bool found = cursor_remaining(in) >= length && (is_space(start[length]) || start + length == in->end) &&
                       (memcmp(start, keyword, length) == 0 || hsb_word_is((word){start, length}, keyword));
    in->at = found ? start + length : before;
    return found;
}

static inline void hsb_expect(cursor *in, const char *keyword)
{
    if (!hsb_accept(in, keyword)) {
        hsb_skip_space(in);
        hsb_cursor_expected(in, keyword);
    }
}

/* Fails if another number follows, which means that a count was too low. */
void hsb_expect_no_more_numbers(cursor *in);

#endif
