/* An image to draw on. Places are in pixels, from the top left; each pixel is the mean of a grid of samples. */
#ifndef TOOLS_CANVAS_H
#define TOOLS_CANVAS_H

#include "geometry.h"

enum { CANVAS_WIDTH = 1200, CANVAS_HEIGHT = 900, SAMPLES_PER_SIDE = 3 };

/* A colour holds red, green and blue in sRGB, from 0 to 1. */
typedef vector colour;

typedef struct canvas canvas;

/* Returns a white canvas. */
canvas *canvas_create(void);
void canvas_destroy(canvas *image);

/* A shader returns the colour at the point of a triangle that has these weights of its corners. */
typedef colour (*shader)(const void *context, const double weights[3]);
/* In the three draw functions, z runs towards the eye, and what is nearer hides what is farther. */
void draw_triangle(canvas *image, const vector corners[3], shader shade, const void *context);
/* Draws a line with round ends, at the z of its start. */
void draw_line(canvas *image, vector from, vector to, double radius, colour ink);
/* Draws text from the left end of its baseline. The font has digits and the few letters that a legend needs; other
 * characters are left blank. */
void draw_text(canvas *image, vector start, double height, const char *text, colour ink);
/* These lay out text as draw_text does, but hand each stroke to the caller. The result is the x at which the text
 * ends. */
typedef void (*line_drawer)(void *target, vector from, vector to, double radius, colour ink);
double trace_text(line_drawer draw, void *target, vector start, double height, const char *text, colour ink);

void write_png(const canvas *image, const char *path);
/* Writes a PNG file from three bytes for each pixel. A negative stride, in bytes from one row to the next, puts the
 * first row at the bottom. */
void write_pixels(unsigned width, unsigned height, int stride, const unsigned char *pixels, const char *path);

#endif
