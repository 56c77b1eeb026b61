/* Numbers at a cursor, as text or binary. What runs for each number of a large file is inline. */
#ifndef HSB_MESH_IO_NUMBERS_H
#define HSB_MESH_IO_NUMBERS_H

#include <stdint.h>

#include "mesh/io/cursor.h"

enum { MAX_DIGITS = 18 }; /* this many digits always fit in an int64_t */

typedef enum number_type { INT8, UINT8, INT16, UINT16, INT32, UINT32, INT64, UINT64, FLOAT32, FLOAT64 } number_type;

typedef union float_bits {
    float value;
    uint32_t bits;
} float_bits;

typedef union double_bits {
    double value;
    uint64_t bits;
} double_bits;

static inline size_t number_size(number_type type)
{
    static const unsigned char sizes[] = {1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
    return sizes[type];
}

/* Appends digits to a value, and returns where they end. */
static inline const char *scan_digits(const char *c, uint64_t *value)
{
    uint64_t sum = *value;
    for (; is_digit(*c); c++) {
        sum = 10 * sum + (uint64_t)(*c - '0');
    }
    *value = sum;
    return c;
}

/* These parse the next number on this line, correctly rounded. An integer may also end at a slash. */
double hsb_parse_real(cursor *in);
int64_t hsb_parse_integer(cursor *in);

/* ---- Numbers in the cursor's encoding. Text may go on over lines, and has no use for the type. ---- */

static inline uint64_t read_bits(cursor *in, size_t size)
{
    if (cursor_remaining(in) < size) {
        hsb_cursor_fail(in, HSSBEM_ERROR_CORRUPT, "the data is cut short");
        return 0;
    }
    uint64_t bits = 0;
    memcpy(&bits, in->at, size);
    in->at += size;
    if ((in->encoding == AS_BIG_ENDIAN) != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)) {
        bits = __builtin_bswap64(bits);
    }
    return in->encoding == AS_BIG_ENDIAN ? bits >> (64 - 8 * size) : bits;
}

static inline double read_binary_number(cursor *in, number_type type)
{
    switch (type) {
    case INT8:
        return (int8_t)read_bits(in, 1);
    case UINT8:
        return (uint8_t)read_bits(in, 1);
    case INT16:
        return (int16_t)read_bits(in, 2);
    case UINT16:
        return (uint16_t)read_bits(in, 2);
    case INT32:
        return (int32_t)read_bits(in, 4);
    case UINT32:
        return (uint32_t)read_bits(in, 4);
    case INT64:
        return (double)(int64_t)read_bits(in, 8);
    case UINT64:
        return (double)read_bits(in, 8);
    case FLOAT32:
        return (double)(float_bits){.bits = (uint32_t)read_bits(in, 4)}.value;
    default:
        return (double_bits){.bits = read_bits(in, 8)}.value;
    }
}

static inline double hsb_read_real(cursor *in, number_type type)
{
    if (in->encoding != AS_TEXT) {
        return read_binary_number(in, type);
    }
    hsb_skip_space(in);
    return hsb_parse_real(in);
}

/* Fails unless the value is whole and not negative. */
size_t hsb_real_to_size(cursor *in, double value);

static inline size_t hsb_read_size(cursor *in, number_type type)
{
    if (in->encoding == AS_TEXT && hsb_skip_space(in)) { /* plain digits need no detour through a double */
        uint64_t size = 0;
        const char *const end = scan_digits(in->at, &size);
        if (is_space(*end) && end - in->at <= MAX_DIGITS && size <= PTRDIFF_MAX) {
            in->at = end;
            return (size_t)size;
        }
    }
    return hsb_real_to_size(in, hsb_read_real(in, type));
}

void hsb_skip_numbers(cursor *in, size_t count, number_type type);

/* Returns the count if the rest of the file could hold so many items, each of `width` numbers. Otherwise it fails. */
size_t hsb_believe_count(cursor *in, size_t count, size_t width, number_type type, const char *items);

/* Returns the type that PLY or VTK calls by this name. It fails if there is none. */
number_type hsb_number_type(cursor *in, word name);

#endif
