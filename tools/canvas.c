/* Draws triangles and lines with a depth buffer, and writes a PNG file. */
#include "canvas.h"

#include <png.h>
#include <stdlib.h>

#include "console.h"
#include "output.h"

enum { COLUMNS = CANVAS_WIDTH * SAMPLES_PER_SIDE, ROWS = CANVAS_HEIGHT * SAMPLES_PER_SIDE, FULL = 255 };

enum { PIXEL_SAMPLES = SAMPLES_PER_SIDE * SAMPLES_PER_SIDE };

/* Zeroed memory is blank paper, so a new canvas costs nothing where it stays white. */
typedef struct sample {
    float depth;
    unsigned char darkness[3];
    bool is_drawn;
} sample;

struct canvas {
    sample samples[ROWS][COLUMNS];
};

/* A span holds the samples or pixels from `first` up to, but not including, `end`. */
typedef struct span {
    int first, end;
} span;

static span span_of(double low, double high, int per_pixel, int pixel_count)
{
    const int count = per_pixel * pixel_count;
    return (span){(int)fmin(fmax(floor(low * per_pixel), 0), count), (int)fmin(fmax(ceil(high * per_pixel), 0), count)};
}

static vector sample_centre(int column, int row)
{
    return (vector){(column + 0.5) / SAMPLES_PER_SIDE, (row + 0.5) / SAMPLES_PER_SIDE, 0};
}

static unsigned char darkness_of(double share)
{
    return (unsigned char)(share >= 1 ? 0 : share > 0 ? FULL + 0.5 - FULL * share : FULL);
}

static sample sample_of(double depth, colour ink)
{
    return (sample){(float)depth, {darkness_of(ink.x), darkness_of(ink.y), darkness_of(ink.z)}, true};
}

static bool hides(const sample *here, float depth)
{
    return here->is_drawn && here->depth > depth;
}

canvas *canvas_create(void)
{
    return ALLOCATE(1, canvas);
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

/* Each sample has its own depth, but those that a triangle takes in one pixel are shaded once, at their mean. */
static void draw_pixel(canvas *image, int x, int y, const vector corners[3], double per_area, shader shade,
                       const void *context)
{
    sample *taken[PIXEL_SAMPLES];
    float depths[PIXEL_SAMPLES];
    int count = 0;
    vector sum = {0, 0, 0};
    for (int row = SAMPLES_PER_SIDE * y; row < SAMPLES_PER_SIDE * (y + 1); row++) {
        for (int column = SAMPLES_PER_SIDE * x; column < SAMPLES_PER_SIDE * (x + 1); column++) {
            const vector p = sample_centre(column, row);
            const vector weights =
                scaled(per_area, (vector){area_of(p, corners[1], corners[2]), area_of(p, corners[2], corners[0]),
                                          area_of(p, corners[0], corners[1])});
            taken[count] = &image->samples[row][column];
            depths[count] = (float)dot(weights, (vector){corners[0].z, corners[1].z, corners[2].z});
            if (weights.x >= 0 && weights.y >= 0 && weights.z >= 0 && !hides(taken[count], depths[count])) {
                sum = plus(sum, 1, weights);
                count++;
            }
        }
    }
    if (count > 0) {
        sample mark = sample_of(0, shade(context, (double[]){sum.x / count, sum.y / count, sum.z / count}));
        for (int k = 0; k < count; k++) {
            mark.depth = depths[k];
            *taken[k] = mark;
        }
    }
}

/* Returns the pixels of a row that a triangle reaches. */
static span pixels_in_row(const vector corners[3], int y)
{
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    for (int k = 0; k < 3; k++) {
        const vector from = corners[k];
        const vector to = corners[(k + 1) % 3];
        for (int side = 0; side < 2 && from.y != to.y && fmin(from.y, to.y) <= y + 1 && fmax(from.y, to.y) >= y;
             side++) {
            const double x = from.x + fmin(fmax((y + side - from.y) / (to.y - from.y), 0), 1) * (to.x - from.x);
            low = fmin(low, x);
            high = fmax(high, x);
        }
    }
    return span_of(low, high, 1, CANVAS_WIDTH);
}

void draw_triangle(canvas *image, const vector corners[3], shader shade, const void *context)
{
    const vector a = corners[0];
    const vector b = corners[1];
    const vector c = corners[2];
    const double area = area_of(a, b, c);
    const span rows = span_of(fmin(a.y, fmin(b.y, c.y)), fmax(a.y, fmax(b.y, c.y)), 1, CANVAS_HEIGHT);
    for (int y = rows.first; y < rows.end && area != 0; y++) {
        const span columns = pixels_in_row(corners, y);
        for (int x = columns.first; x < columns.end; x++) {
            draw_pixel(image, x, y, corners, 1 / area, shade, context);
        }
    }
}

void draw_line(canvas *image, vector from, vector to, double radius, colour ink)
{
    const sample mark = sample_of(from.z, ink);
    from.z = to.z = 0;
    const vector along = plus(to, -1, from);
    const span columns =
        span_of(fmin(from.x, to.x) - radius, fmax(from.x, to.x) + radius, SAMPLES_PER_SIDE, CANVAS_WIDTH);
    const span rows =
        span_of(fmin(from.y, to.y) - radius, fmax(from.y, to.y) + radius, SAMPLES_PER_SIDE, CANVAS_HEIGHT);
    for (int row = rows.first; row < rows.end; row++) {
        for (int column = columns.first; column < columns.end; column++) {
            const vector p = plus(sample_centre(column, row), -1, from);
            const double share = dot(p, along) > 0 ? fmin(dot(p, along) / dot(along, along), 1) : 0;
            sample *const here = &image->samples[row][column];
            if (length_of(plus(p, -share, along)) <= radius && !hides(here, mark.depth)) {
                *here = mark;
            }
        }
    }
}

static void find_pixel(const canvas *image, int x, int y, unsigned char rgb[3])
{
    int sums[3] = {0, 0, 0};
    for (int row = SAMPLES_PER_SIDE * y; row < SAMPLES_PER_SIDE * (y + 1); row++) {
        for (int column = SAMPLES_PER_SIDE * x; column < SAMPLES_PER_SIDE * (x + 1); column++) {
            for (int channel = 0; channel < 3; channel++) {
                sums[channel] += image->samples[row][column].darkness[channel];
            }
        }
    }
    for (int channel = 0; channel < 3; channel++) {
        rgb[channel] = (unsigned char)(FULL - (sums[channel] + PIXEL_SAMPLES / 2) / PIXEL_SAMPLES);
    }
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
    unsigned char *next = pixels;
    for (int y = 0; y < CANVAS_HEIGHT; y++) {
        for (int x = 0; x < CANVAS_WIDTH; x++, next += 3) {
            find_pixel(image, x, y, next);
        }
    }
    write_pixels(CANVAS_WIDTH, CANVAS_HEIGHT, 3 * CANVAS_WIDTH, pixels, path);
    free(pixels);
}
