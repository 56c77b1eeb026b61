/* Rounding matrices into packed blocks. */
#include "base/block.h"

#include <math.h>
#include <string.h>

#include "base/sizes.h"

static const float largest_half = 65504;
static const float smallest_normal_half = 0x1p-14F;

static uint32_t bits_of(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* The nearest number with the 11 significant bits, and the least step, of half precision. */
static float round_to_half(float value)
{
    const uint32_t exponent = bits_of(fmaxf(fabsf(value), smallest_normal_half)) & 0x7f800000U;
    const uint32_t shifter_bits = exponent + (13U << 23); /* adding this pushes the low 13 bits out */
    float shifter;
    memcpy(&shifter, &shifter_bits, sizeof shifter);
    return copysignf((fabsf(value) + shifter) - shifter, value);
}

static uint16_t encode_half(float value)
{
    const float size = fabsf(round_to_half(value));
    const uint32_t magnitude =
        size < smallest_normal_half ? (uint32_t)(size * 0x1p24F) : (bits_of(size) - (112U << 23)) >> 13;
    return (uint16_t)((bits_of(value) >> 16 & 0x8000U) | magnitude);
}

static double rounding_error(matrix entries, size_t column)
{
    double sum = 0;
    for (size_t i = 0; i < entries.rows; i++) {
        const float entry = (float)*matrix_at(entries, i, column);
        const double error = fabsf(entry) <= largest_half ? (double)(entry - round_to_half(entry)) : HUGE_VAL;
        sum += error * error;
    }
    return sqrt(sum);
}

size_t hsb_block_float_columns(matrix entries, const double *weights, double allowed_error)
{
    size_t count = entries.columns;
    while (count > 0 &&
           rounding_error(entries, count - 1) * (weights != NULL ? weights[count - 1] : 1) <= allowed_error) {
        count--;
    }
    return size_round_up(count, COLUMN_STEP);
}

void hsb_block_fill(matrix entries, const block *a)
{
    for (size_t first = 0; first < entries.rows; first += PANEL_ROWS) {
        float *const floats = (void *)((char *)a->data + first / PANEL_ROWS * block_panel_bytes(a));
        uint16_t *const halves = (void *)(floats + PANEL_ROWS * (size_t)a->float_columns);
        for (size_t j = 0; j < entries.columns; j++) {
            for (size_t i = 0; i < size_min(PANEL_ROWS, entries.rows - first); i++) {
                const float entry = (float)*matrix_at(entries, first + i, j);
                if (j < a->float_columns) {
                    floats[j * PANEL_ROWS + i] = entry;
                } else {
                    halves[(j - a->float_columns) * PANEL_ROWS + i] = encode_half(entry);
                }
            }
        }
    }
}

static float decode_half(uint16_t half)
{
    const uint32_t bits = (uint32_t)(half & 0x8000U) << 16 | (uint32_t)(half & 0x7fffU) << 13;
    float shrunk;
    memcpy(&shrunk, &bits, sizeof shrunk);
    /* A host may have set the processor to take subnormal numbers for zero. */
    return (half & 0x7c00U) != 0 ? shrunk * 0x1p112F : (float)(half & 0x3ffU) * (half >> 15 ? -0x1p-24F : 0x1p-24F);
}

void hsb_block_read(const block *a, matrix entries)
{
    for (size_t first = 0; first < entries.rows; first += PANEL_ROWS) {
        const float *const floats = (const void *)((const char *)a->data + first / PANEL_ROWS * block_panel_bytes(a));
        const uint16_t *const halves = (const void *)(floats + PANEL_ROWS * (size_t)a->float_columns);
        for (size_t j = 0; j < entries.columns; j++) {
            for (size_t i = 0; i < size_min(PANEL_ROWS, entries.rows - first); i++) {
                *matrix_at(entries, first + i, j) =
                    (double)(j < a->float_columns ? floats[j * PANEL_ROWS + i]
                                                  : decode_half(halves[(j - a->float_columns) * PANEL_ROWS + i]));
            }
        }
    }
}
