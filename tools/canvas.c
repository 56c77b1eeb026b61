/* Draws triangles and lines with a depth buffer, and writes a PNG file. */
#include "canvas.h"

#include <png.h>
#include <stdlib.h>

#include "console.h"
#include "output.h"

enum { COLUMNS = CANVAS_WIDTH * SAMPLES_PER_SIDE, ROWS = CANVAS_HEIGHT * SAMPLES_PER_SIDE, FULL = 255 };

typedef struct sample {
    float depth;
    unsigned char rgb[3];
} sample;

struct canvas {
    sample samples[ROWS][COLUMNS];
};

/* A span holds the samples from `first` up to, but not including, `end`. */
typedef struct span {
    int first, end;
} span;

static span span_of(double low, double high, int count)
{
    return (span){(int)fmin(fmax(floor(low * SAMPLES_PER_SIDE), 0), count),
                  (int)fmin(fmax(ceil(high * SAMPLES_PER_SIDE), 0), count)};
}

static vector sample_centre(int column, int row)
{
    return (vector){(column + 0.5) / SAMPLES_PER_SIDE, (row + 0.5) / SAMPLES_PER_SIDE, 0};
}

static unsigned char level(double share)
{
    return (unsigned char)lround(FULL * fmin(fmax(share, 0), 1));
}

static sample sample_of(double depth, colour ink)
{
    return (sample){(float)depth, {level(ink.x), level(ink.y), level(ink.z)}};
}

canvas *canvas_create(void)
{
    canvas *const image = ALLOCATE(1, canvas);
    for (int row = 0; row < ROWS; row++) {
        for (int column = 0; column < COLUMNS; column++) {
            image->samples[row][column] = (sample){-HUGE_VALF, {FULL, FULL, FULL}};
        }
    }
    return image;
}

void canvas_destroy(canvas *image)
{
    free(image);
}

/* Returns twice the triangle's signed area on the canvas. */
static double area_of(vector a, vector b, vector c)
{
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

void draw_triangle(canvas *image, const vector corners[3], shader shade, const void *context)
{
    const vector a = corners[0];
    const vector b = corners[1];
    const vector c = corners[2];
    const double area = area_of(a, b, c);
    const span columns = span_of(fmin(a.x, fmin(b.x, c.x)), fmax(a.x, fmax(b.x, c.x)), COLUMNS);
    const span rows = span_of(fmin(a.y, fmin(b.y, c.y)), fmax(a.y, fmax(b.y, c.y)), ROWS);
    for (int row = rows.first; row < rows.end && area != 0; row++) {
        for (int column = columns.first; column < columns.end; column++) {
            const vector p = sample_centre(column, row);
            const double weights[] = {area_of(p, b, c) / area, area_of(p, c, a) / area, area_of(p, a, b) / area};
            const double depth = weights[0] * a.z + weights[1] * b.z + weights[2] * c.z;
            sample *const here = &image->samples[row][column];
            if (weights[0] >= 0 && weights[1] >= 0 && weights[2] >= 0 && depth >= (double)here->depth) {
                *here = sample_of(depth, shade(context, weights));
            }
        }
    }
}

void draw_line(canvas *image, vector from, vector to, double radius, colour ink)
{
    const sample mark = sample_of(from.z, ink);
    from.z = to.z = 0;
    const vector along = plus(to, -1, from);
    const span columns = span_of(fmin(from.x, to.x) - radius, fmax(from.x, to.x) + radius, COLUMNS);
    const span rows = span_of(fmin(from.y, to.y) - radius, fmax(from.y, to.y) + radius, ROWS);
    for (int row = rows.first; row < rows.end; row++) {
        for (int column = columns.first; column < columns.end; column++) {
            const vector p = plus(sample_centre(column, row), -1, from);
            const double share = dot(p, along) > 0 ? fmin(dot(p, along) / dot(along, along), 1) : 0;
            sample *const here = &image->samples[row][column];
            if (length_of(plus(p, -share, along)) <= radius && mark.depth >= here->depth) {
                *here = mark;
            }
        }
    }
}

static unsigned char mean_level(const canvas *image, int x, int y, int channel)
{
    enum { COUNT = SAMPLES_PER_SIDE * SAMPLES_PER_SIDE };
    int sum = COUNT / 2;
    for (int k = 0; k < COUNT; k++) {
        sum += image->samples[y * SAMPLES_PER_SIDE + k / SAMPLES_PER_SIDE][x * SAMPLES_PER_SIDE + k % SAMPLES_PER_SIDE]
                   .rgb[channel];
    }
    return (unsigned char)(sum / COUNT);
}

void write_pixels(unsigned width, unsigned height, int stride, const unsigned char *pixels, const char *path)
{
    png_image file = {.version = PNG_IMAGE_VERSION, .width = width, .height = height, .format = PNG_FORMAT_RGB};
    /* png_image_write_to_file is avoided, since it removes a file that it fails to write to. */
    FILE *const stream = open_output(path);
    if (!png_image_write_to_stdio(&file, stream, 0, pixels, stride, NULL) && !ferror(stream)) {
        fail(EXIT_FILE, "cannot write %s: %s", path, file.message);
    }
    close_output(stream, path);
}

void write_png(const canvas *image, const char *path)
{
    unsigned char *const pixels = ALLOCATE(3 * CANVAS_WIDTH * CANVAS_HEIGHT, unsigned char);
    for (int i = 0; i < 3 * CANVAS_WIDTH * CANVAS_HEIGHT; i++) {
        pixels[i] = mean_level(image, i / 3 % CANVAS_WIDTH, i / 3 / CANVAS_WIDTH, i % 3);
    }
    write_pixels(CANVAS_WIDTH, CANVAS_HEIGHT, 3 * CANVAS_WIDTH, pixels, path);
    free(pixels);
}
