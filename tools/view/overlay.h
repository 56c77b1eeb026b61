/* The text over the picture: readings, the scale of stress, and help. */
#ifndef VIEW_OVERLAY_H
#define VIEW_OVERLAY_H

#include "graphics.h"

typedef struct overlay {
    GLuint program, array, buffer;
    size_t line_count;
    float *lines;
} overlay;

struct viewer;

overlay create_overlay(void);
void free_overlay(overlay *text);

void draw_overlay(struct viewer *app, int width, int height);

#endif
