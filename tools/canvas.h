/* An image to draw on. Places are in pixels, from the top left; each pixel is the mean of a grid of samples. */
#ifndef TOOLS_CANVAS_H
#define TOOLS_CANVAS_H

#include "geometry.h"

enum { CANVAS_WIDTH = 1200, CANVAS_HEIGHT = 900, SAMPLES_PER_SIDE = 3 };

/* Red, green and blue in sRGB, from 0 to 1. */
typedef vector colour;

typedef struct canvas canvas;

/* A white one. */
canvas *canvas_create(void);
void canvas_destroy(canvas *image);

/* The colour at the point of a triangle that has these weights of its corners. */
typedef colour (*shader)(const void *context, const double weights[3]);
/* In these three, z runs towards the eye, and what is nearer stays. */
void draw_triangle(canvas *image, const vector corners[3], shader shade, const void *context);
/* A line with round ends, at the z of its start. */
void draw_line(canvas *image, vector from, vector to, double radius, colour ink);
/* From the left end of the baseline. It has digits and the few letters that a legend needs; others are left blank. */
void draw_text(canvas *image, vector start, double height, const char *text, colour ink);
/* The same with lines of the caller's own. Returns the x at which the text ends. */
typedef void (*line_drawer)(void *target, vector from, vector to, double radius, colour ink);
double trace_text(line_drawer draw, void *target, vector start, double height, const char *text, colour ink);

void write_png(const canvas *image, const char *path);
/* Three bytes for each pixel. A negative stride, in bytes from one row to the next, puts the first at the bottom. */
void write_pixels(unsigned width, unsigned height, int stride, const unsigned char *pixels, const char *path);

#endif
