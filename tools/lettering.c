/* The glyphs of legends and of the window, as strokes, so that the command needs no font. */
#include <stdlib.h>

#include "canvas.h"

enum { DIGIT_HEIGHT = 14, GAP = 3, SPACE = 5, CURVE_STEPS = 8 };
#define PEN_RADIUS 0.8

/* A glyph is a path as in SVG, but with y upwards: M moves, L draws a line, and Q a curve, by a control point and an
 * end. */
typedef struct glyph {
    char character;
    int width;
    const char *strokes;
} glyph;

#define BOWL "M4 10 Q8 10 8 5 Q8 0 4 0 Q0 0 0 5 Q0 10 4 10"

static const glyph glyphs[] = {
    {'0', 8, "M4 14 Q8 14 8 7 Q8 0 4 0 Q0 0 0 7 Q0 14 4 14"},
    {'1', 8, "M1 11 L5 14 L5 0"},
    {'2', 8, "M0 11 Q1 14 4 14 Q8 14 8 10 Q8 7 0 0 L8 0"},
    {'3', 8, "M0.5 12 Q1.5 14 4 14 Q7.5 14 7.5 11 Q7.5 7.5 3 7.5 Q8 7.5 8 4 Q8 0 4 0 Q1 0 0 2"},
    {'4', 8, "M6.5 0 L6.5 14 L0 4 L8.5 4"},
    {'5', 8, "M7.5 14 L1.5 14 L0.5 7.5 Q2 9 4 9 Q8 9 8 4.5 Q8 0 4 0 Q1 0 0 2"},
    {'6', 8, "M7 13.5 Q0 15.5 0 5 Q0 0 4 0 Q8 0 8 4.5 Q8 8.5 4 8.5 Q1 8.5 0 5"},
    {'7', 8, "M0 14 L8 14 L2.5 0"},
    {'8', 8, "M4 7.5 Q7.5 8 7.5 11 Q7.5 14 4 14 Q0.5 14 0.5 11 Q0.5 8 4 7.5 Q8 7 8 4 Q8 0 4 0 Q0 0 0 4 Q0 7 4 7.5"},
    {'9', 8, "M1 0.5 Q8 -1.5 8 9 Q8 14 4 14 Q0 14 0 9.5 Q0 5.5 4 5.5 Q7 5.5 8 9"},
    {'.', 1, "M0.5 0 L0.5 0.6"},
    {',', 1, "M1 0.6 L0 -2.5"},
    {'-', 6, "M0 6 L6 6"},
    {'+', 8, "M0 6 L8 6 M4 2 L4 10"},
    {':', 1, "M0.5 0 L0.5 0.6 M0.5 8.4 L0.5 9"},
    {'C', 10, "M10.5 12 Q9 14 6 14 Q0 14 0 7 Q0 0 6 0 Q9 0 10.5 2"},
    {'G', 11, "M10.5 12 Q9 14 6 14 Q0 14 0 7 Q0 0 6 0 Q9 0 11 1.5 L11 6.5 L6.5 6.5"},
    {'H', 10, "M0 0 L0 14 M10 0 L10 14 M0 7.5 L10 7.5"},
    {'I', 4, "M2 0 L2 14 M0 0 L4 0 M0 14 L4 14"},
    {'L', 8, "M0 14 L0 0 L8 0"},
    {'M', 12, "M0 0 L0 14 L6 2 L12 14 L12 0"},
    {'N', 10, "M0 0 L0 14 L10 0 L10 14"},
    {'P', 8, "M0 0 L0 14 L4 14 Q8 14 8 10 Q8 6 4 6 L0 6"},
    {'R', 9, "M0 0 L0 14 L4 14 Q8 14 8 10 Q8 6 4 6 L0 6 M4.5 6 L9 0"},
    {'S', 9, "M8.5 12.5 Q7 14 4.5 14 Q0 14 0 10.5 Q0 8 4.5 7 Q9 6 9 3.5 Q9 0 4.5 0 Q1.5 0 0 2"},
    {'a', 8, BOWL "M8 10 L8 0"},
    {'b', 8, BOWL "M0 14 L0 0"},
    {'c', 7, "M7 8.5 Q6 10 4 10 Q0 10 0 5 Q0 0 4 0 Q6 0 7 1.5"},
    {'d', 8, BOWL "M8 14 L8 0"},
    {'e', 8, "M0 5 L8 5 Q8 10 4 10 Q0 10 0 5 Q0 0 4 0 Q6 0 7.5 1.5"},
    {'f', 5, "M1.5 0 L1.5 11.5 Q1.5 14.5 5 13.8 M-0.5 10 L5 10"},
    {'g', 8, BOWL "M8 10 L8 0 Q8 -4 4 -4 Q2 -4 0.5 -3"},
    {'h', 7, "M0 0 L0 14 M0 6 Q0.5 10 4 10 Q7 10 7 7 L7 0"},
    {'i', 1, "M0.5 0 L0.5 10 M0.5 13.4 L0.5 14"},
    {'k', 7, "M0 0 L0 14 M6.5 10 L0 4 M2.5 6 L7 0"},
    {'l', 1, "M0.5 0 L0.5 14"},
    {'m', 12, "M0 0 L0 10 M0 6 Q0.5 10 3.5 10 Q6 10 6 7 L6 0 M6 6 Q6.5 10 9.5 10 Q12 10 12 7 L12 0"},
    {'n', 7, "M0 0 L0 10 M0 6 Q0.5 10 4 10 Q7 10 7 7 L7 0"},
    {'o', 8, BOWL},
    {'p', 8, BOWL "M0 10 L0 -4"},
    {'r', 5, "M0 0 L0 10 M0 6 Q0.5 10.3 5 10"},
    {'s', 6, "M6 9 Q5 10 3 10 Q0 10 0 7.5 Q0 5.7 3 5 Q6 4.3 6 2.5 Q6 0 3 0 Q1 0 0 1"},
    {'t', 5, "M1.5 13 L1.5 2.5 Q1.5 -0.5 5 0.2 M-0.5 10 L5 10"},
    {'u', 7, "M7 10 L7 0 M7 4 Q6.5 0 3 0 Q0 0 0 3 L0 10"},
    {'v', 8, "M0 10 L4 0 L8 10"},
    {'w', 12, "M0 10 L3 0 L6 9 L9 0 L12 10"},
    {'y', 8, "M0 10 L4 0 M8 10 L3.2 -2 Q2.4 -4 0.5 -4"},
    {'z', 7, "M0 10 L7 10 L0 0 L7 0"},
};

static vector read_point(const char **strokes, vector origin, double scale)
{
    char *end = NULL;
    const double x = strtod(*strokes, &end);
    const double y = strtod(end, &end);
    *strokes = end + (*end == ' ');
    return plus(origin, scale, (vector){x, -y, 0});
}

static void trace_glyph(line_drawer draw, void *target, const char *strokes, vector origin, double scale, colour ink)
{
    vector pen = origin;
    while (*strokes != '\0') {
        const char kind = *strokes++;
        const vector start = pen;
        const vector control = read_point(&strokes, origin, scale);
        const vector end = kind == 'Q' ? read_point(&strokes, origin, scale) : control;
        for (int step = 1; step <= CURVE_STEPS && kind != 'M'; step++) {
            const double t = (double)step / CURVE_STEPS;
            const vector next = plus(plus(scaled((1 - t) * (1 - t), start), 2 * t * (1 - t), control), t * t, end);
            draw(target, pen, next, PEN_RADIUS * scale, ink);
            pen = next;
        }
        pen = end;
    }
}

double trace_text(line_drawer draw, void *target, vector start, double height, const char *text, colour ink)
{
    const double scale = height / DIGIT_HEIGHT;
    for (; *text != '\0'; text++) {
        int width = SPACE;
        for (size_t g = 0; g < sizeof glyphs / sizeof *glyphs; g++) {
            if (glyphs[g].character == *text) {
                trace_glyph(draw, target, glyphs[g].strokes, start, scale, ink);
                width = glyphs[g].width + GAP;
            }
        }
        start.x += scale * width;
    }
    return start.x;
}

static void draw_on_canvas(void *image, vector from, vector to, double radius, colour ink)
{
    draw_line(image, from, to, radius, ink);
}

void draw_text(canvas *image, vector start, double height, const char *text, colour ink)
{
    trace_text(draw_on_canvas, image, start, height, text, ink);
}
