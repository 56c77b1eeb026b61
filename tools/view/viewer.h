/* The state of the window, which its loop, its controls and its text share. */
#ifndef VIEW_VIEWER_H
#define VIEW_VIEWER_H

#include "overlay.h"
#include "stage.h"

typedef struct viewer {
    GLFWwindow *window;
    specimen organ;
    hand mouse;
    camera lens;
    stage set;
    overlay text;

    vector pointer;                                  /* on the screen, as the camera measures it */
    int button;                                      /* the one that is dragging, or NO_BUTTON */
    void (*move_camera)(camera *lens, vector shift); /* what that drag does, unless it moves the hand */

    bool is_paused, hides_text, holds_scalpel;
    const char *remark; /* why the last key did nothing, or NULL */
    const char *picture_name;
    double solve_seconds, frame_seconds; /* These are running means over recent frames. */
} viewer;

enum { NO_BUTTON = -1 };

void connect_controls(viewer *app);

void pass_time(viewer *app, double seconds);
void save_picture(viewer *app);

#endif
