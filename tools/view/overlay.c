/* Lays out the window's text, and draws it as lines. */
#include "overlay.h"

#include <stdio.h>
#include <stdlib.h>

#include "tools/canvas.h"
#include "tools/console.h"
#include "tools/picture.h"
#include "tools/values.h"
#include "viewer.h"

enum { LINE_WIDTH = 8, MAX_LINES = 16384, LABEL_SIZE = 64, BAR_STEPS = 64 };
enum { PAGE_WIDTH = 88, PAGE_HEIGHT = 48 }; /* The window holds at least this page. Lengths are in heights of text. */
#define MARGIN 1.8
#define LEADING 2.0
#define BAR_HEIGHT 16.0

static const struct {
    colour bright, dim, lit;
} inks = {{0.92, 0.93, 0.95}, {0.56, 0.59, 0.66}, {1.00, 0.80, 0.40}};

/* The cursor is where the next word goes, in pixels. */
typedef struct cursor {
    overlay *text;
    vector place;
    double height;
} cursor;

overlay create_overlay(void)
{
    overlay text = {.program = link_program(line_vertex_shader, line_fragment_shader),
                    .lines = ALLOCATE(LINE_WIDTH * MAX_LINES, float)};
    glGenVertexArrays(1, &text.array);
    glBindVertexArray(text.array);
    text.buffer = create_buffer(GL_ARRAY_BUFFER, 0, NULL);
    feed_attribute(LINE_ENDS_ATTRIBUTE, 4, LINE_WIDTH, 0);
    feed_attribute(LINE_PEN_ATTRIBUTE, 4, LINE_WIDTH, 4);
    glVertexAttribDivisor(LINE_ENDS_ATTRIBUTE, 1);
    glVertexAttribDivisor(LINE_PEN_ATTRIBUTE, 1);
    return text;
}

void free_overlay(overlay *text)
{
    free(text->lines);
}

static void add_line(void *target, vector from, vector to, double radius, colour ink)
{
    overlay *const text = target;
    const double line[LINE_WIDTH] = {from.x, from.y, to.x, to.y, ink.x, ink.y, ink.z, radius};
    if (text->line_count < MAX_LINES) {
        for (size_t k = 0; k < LINE_WIDTH; k++) {
            text->lines[LINE_WIDTH * text->line_count + k] = (float)line[k];
        }
        text->line_count++;
    }
}

static void say(cursor *at, const char *words, colour ink)
{
    at->place.x = trace_text(add_line, at->text, at->place, at->height, words, ink);
}

static cursor moved(cursor at, double right, double down)
{
    at.place = plus(at.place, at.height, (vector){right, down, 0});
    return at;
}

static void say_reading(cursor at, const char *name, double number, const char *unit)
{
    enum { COLUMN = 5, DIGITS = 3, MAX_DECIMALS = 6 };
    const int decimals = number > 0 ? (int)fmin(fmax(DIGITS - 1 - floor(log10(number)), 0), MAX_DECIMALS) : 0;
    char label[LABEL_SIZE];
    snprintf(label, sizeof label, "%.*f %s", decimals, number, unit);
    cursor value = moved(at, *name != '\0' ? COLUMN : 0, 0);
    say(&at, name, inks.dim);
    say(&value, label, inks.bright);
}

static void say_readings(cursor top, const viewer *app)
{
    enum { MILLI = 1000 };
    say_reading(top, "force", length_of(app->mouse.force), force_unit_name(hssbem_model_unit(app->organ.model)));
    say_reading(moved(top, 0, LEADING), "solve", MILLI * app->solve_seconds, "ms");
    say_reading(moved(top, 0, 2 * LEADING), "frame", MILLI * app->frame_seconds, "ms");
    if (app->remark != NULL) {
        cursor below = moved(top, 0, 3 * LEADING);
        say(&below, app->remark, inks.lit);
    }
}

static void say_control(cursor *at, const char *control, const char *effect, bool is_on)
{
    say(at, control, inks.bright);
    say(at, "  ", inks.dim);
    say(at, effect, is_on ? inks.lit : inks.dim);
    *at = moved(*at, MARGIN, 0);
}

static void say_help(cursor at, const viewer *app)
{
    cursor above = moved(at, 0, -LEADING);
    say_control(&above, "left button", app->holds_scalpel ? "cut" : "poke",
                app->mouse.action == HAND_POKING || app->mouse.action == HAND_CUTTING);
    say_control(&above, "right button", "grasp", app->mouse.action == HAND_GRASPING);
    say_control(&above, "drag beside it", "orbit, pan", false);
    say_control(&above, "wheel", app->mouse.action == HAND_AWAY ? "zoom" : "depth", false);
    say_control(&above, "C", "scalpel", app->holds_scalpel);
    say_control(&at, "G", "gravity", length_of(app->organ.gravity) > 0);
    say_control(&at, "L", "finite strain", app->organ.has_large_rotation);
    say_control(&at, "S", "stress", app->set.shows_stress);
    say_control(&at, "I", "inside", app->set.shows_inside);
    say_control(&at, "R", "reset", false);
    say_control(&at, "P", "picture", false);
    say_control(&at, "H", "hide", false);
    say_control(&at, "space", "pause", app->is_paused);
    if (app->is_paused) {
        say_control(&at, "N", "step", false);
    }
}

static void draw_scale(cursor at, double top, const char *unit)
{
    for (int step = 0; step <= BAR_STEPS; step++) {
        const double share = (double)step / BAR_STEPS;
        const cursor left = moved(at, 0, LEADING + BAR_HEIGHT * (1 - share));
        add_line(at.text, left.place, moved(left, 1, 0).place, at.height * BAR_HEIGHT / BAR_STEPS, scale_colour(share));
    }
    for (int half = 0; half <= 2; half++) {
        say_reading(moved(at, LEADING, LEADING + 0.5 + BAR_HEIGHT * (2 - half) / 2), "", top * half / 2, unit);
    }
    say(&at, "von Mises", inks.dim);
}

void draw_overlay(viewer *app, int width, int height)
{
    enum { SCALE_WIDTH = 11 };
    overlay *const text = &app->text;
    const double metres = hssbem_model_unit(app->organ.model);
    const cursor corner = {.text = text, .height = fmin((double)width / PAGE_WIDTH, (double)height / PAGE_HEIGHT)};
    const cursor top = moved(corner, MARGIN, MARGIN + 1);
    text->line_count = 0;
    if (!app->hides_text) {
        say_readings(top, app);
        say_help(moved(corner, MARGIN, height / corner.height - MARGIN), app);
    }
    if (app->set.shows_stress) {
        draw_scale(moved(top, width / corner.height - MARGIN - SCALE_WIDTH, 0),
                   app->set.top_stress / one_pascal(metres), stress_unit_name(metres));
    }

    glUseProgram(text->program);
    set_vector(text->program, "window", (vector){width, height, 0});
    glBindVertexArray(text->array);
    glBindBuffer(GL_ARRAY_BUFFER, text->buffer);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(text->line_count * LINE_WIDTH * sizeof(float)), text->lines,
                 GL_STREAM_DRAW);
    glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, (GLsizei)text->line_count);
}
