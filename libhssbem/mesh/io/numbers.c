/* Turns text into numbers, and checks counts. */
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "mesh/io/numbers.h"

enum {
    MAX_REAL_DIGITS = 19,  /* that always fit in a uint64_t */
    MAX_POWER_OF_TEN = 22, /* that a double holds exactly */
    MAX_POWER_OF_FIVE = 27 /* that a uint64_t holds */
};
#define MAX_EXACT_INTEGER (UINT64_C(1) << DBL_MANT_DIG)

static bool ends_number(const cursor *in, const char *c)
{
    return is_space(*c) || c == in->end || *c == '#' || *c == '\\';
}

/* Returns where an integer ends, or NULL if there is none. */
static const char *scan_integer(const char *start, int64_t *value)
{
    const char *const digits = start + (*start == '-' || *start == '+');
    uint64_t size = 0;
    const char *const end = scan_digits(digits, &size);
    if (end == digits || end - digits > MAX_DIGITS) {
        return NULL;
    }
    *value = *start == '-' ? -(int64_t)size : (int64_t)size;
    return end;
}

/* digits / 10^power, correctly rounded, or NaN, for a power from 1 up. The integer quotient by 5^power is taken to 62
 * bits or more, and its last bit records any remainder, so converting it rounds as the exact quotient would. */
static double divide_exactly(uint64_t digits, int power)
{
#ifdef __SIZEOF_INT128__
    __extension__ typedef unsigned __int128 uint128;
    static const uint64_t fives[] = {1, 5, 25, 125, 625, 3125, 15625, 78125, 390625, 1953125};
    const int third = power / 3;
    const uint64_t divisor = fives[third] * fives[third] * fives[third] * fives[power % 3];
    const int shift = 62 + __builtin_clzll(digits) - __builtin_clzll(divisor);
    const uint128 dividend = (uint128)digits << shift;
    const uint64_t quotient = (uint64_t)(dividend / divisor);
    const double_bits scale = {.bits = (uint64_t)(DBL_MAX_EXP - 1 - shift - power) << (DBL_MANT_DIG - 1)};
    return (double)(int64_t)(quotient | ((uint128)quotient * divisor != dividend)) * scale.value;
#else
    return (void)digits, (void)power, (double)NAN;
#endif
}

/* digits x 10^exponent, correctly rounded, or NaN if that takes strtod. */
static double scale_digits(uint64_t digits, int64_t exponent)
{
    static const double tens[MAX_POWER_OF_TEN + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                      1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                      1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    /* Clinger's fast path: one operation on two exact doubles. */
    if (FLT_EVAL_METHOD == 0 && digits <= MAX_EXACT_INTEGER && llabs(exponent) <= MAX_POWER_OF_TEN) {
        const double exact = (double)(int64_t)digits;
        return exponent < 0 ? exact / tens[-exponent] : exact * tens[exponent];
    }
    return digits != 0 && exponent < 0 && -exponent <= MAX_POWER_OF_FIVE ? divide_exactly(digits, (int)-exponent)
                                                                         : (double)NAN;
}

/* Returns where a number ends, which is where it starts if there is none. */
static const char *scan_real(const char *start, double *value)
{
    const char *const whole = start + (*start == '-' || *start == '+');
    uint64_t digits = 0;
    const char *const point = scan_digits(whole, &digits);
    const char *const fraction = point + (*point == '.');
    const char *end = scan_digits(fraction, &digits);
    const ptrdiff_t decimals = end - fraction;
    const ptrdiff_t digit_count = point - whole + decimals;
    const bool fits = digit_count <= MAX_REAL_DIGITS || end - (whole + strspn(whole, "0.")) <= MAX_REAL_DIGITS;
    int64_t exponent = 0;
    if (*end == 'e' || *end == 'E') {
        end = scan_integer(end + 1, &exponent);
    }
    const double size =
        digit_count > 0 && fits && end != NULL ? scale_digits(digits, exponent - decimals) : (double)NAN;
    if (isnan(size)) {
        char *stop = NULL;
        *value = strtod(start, &stop);
        return stop;
    }
    *value = copysign(size, *start == '-' ? -1 : 1);
    return end;
}

double hsb_parse_real(cursor *in)
{
    double value = 0;
    const bool missing = hsb_at_line_end(in);
    const char *const end = missing ? in->at : scan_real(in->at, &value);
    if (end == in->at || !ends_number(in, end)) {
        hsb_cursor_expected(in, *end == ',' ? "a number, with a decimal point and no comma" : "a number");
        return 0;
    }
    in->at = end;
    return value;
}

int64_t hsb_parse_integer(cursor *in)
{
    int64_t value = 0;
    const char *const end = hsb_at_line_end(in) ? NULL : scan_integer(in->at, &value);
    if (end == NULL || !(ends_number(in, end) || *end == '/')) {
        hsb_cursor_expected(in, "a whole number");
        return 0;
    }
    in->at = end;
    return value;
}

size_t hsb_real_to_size(cursor *in, double value)
{
    if (!(value >= 0 && value < (double)PTRDIFF_MAX && value == (double)(ptrdiff_t)value)) {
        hsb_cursor_fail(in, HSSBEM_ERROR_CORRUPT, "%.15g cannot be a count or an index", value);
        return 0;
    }
    return (size_t)(ptrdiff_t)value;
}

size_t hsb_believe_count(cursor *in, size_t count, size_t width, number_type type, const char *items)
{
    const size_t min_size = in->encoding == AS_TEXT ? 2 : number_size(type); /* a digit and a space */
    const size_t remaining = cursor_remaining(in) + (in->encoding == AS_TEXT);
    if (width > 0 && count > remaining / min_size / width) {
        hsb_cursor_fail(in, HSSBEM_ERROR_CORRUPT,
                        "%zu %s cannot fit in the %zu bytes that are left: the file is cut short or the count is wrong",
                        count, items, cursor_remaining(in));
    }
    return cursor_ok(in) ? count : 0;
}

void hsb_skip_numbers(cursor *in, size_t count, number_type type)
{
    count = hsb_believe_count(in, count, 1, type, "numbers");
    if (in->encoding != AS_TEXT) {
        in->at += count * number_size(type);
        return;
    }
    for (size_t i = 0; i < count && cursor_ok(in); i++) {
        hsb_skip_space(in);
        if (hsb_read_word(in).length == 0) { /* not parsed: unused normals are often some spelling of NaN */
            hsb_cursor_expected(in, "a number");
        }
    }
}

number_type hsb_number_type(cursor *in, word name)
{
    /* Legacy VTK writes vtkIdType in 32 bits, and long as the 64-bit machines that it runs on do. */
    static const char *const names[][5] = {
        [INT8] = {"int8", "char", "signed_char", "vtktypeint8"},
        [UINT8] = {"uint8", "uchar", "unsigned_char", "vtktypeuint8"},
        [INT16] = {"int16", "short", "vtktypeint16"},
        [UINT16] = {"uint16", "ushort", "unsigned_short", "vtktypeuint16"},
        [INT32] = {"int32", "int", "vtkIdType", "vtktypeint32"},
        [UINT32] = {"uint32", "uint", "unsigned_int", "vtktypeuint32"},
        [INT64] = {"int64", "long", "vtktypeint64"},
        [UINT64] = {"uint64", "unsigned_long", "vtktypeuint64"},
        [FLOAT32] = {"float32", "float"},
        [FLOAT64] = {"float64", "double"},
    };
    for (number_type type = INT8; type <= FLOAT64; type++) {
        for (const char *const *known = names[type]; *known != NULL; known++) {
            if (hsb_word_is(name, *known)) {
                return type;
            }
        }
    }
    hsb_cursor_fail(in, HSSBEM_ERROR_CORRUPT, "\"%.*s\" is not a type of number", word_width(name), name.start);
    return UINT8;
}
