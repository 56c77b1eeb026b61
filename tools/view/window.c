/* Opens the window, and runs its frames. It sleeps while the organ is at rest. */
#include "window.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tools/canvas.h"
#include "tools/console.h"
#include "tools/input.h"
#include "tools/output.h"
#include "tools/picture.h"
#include "tools/values.h"
#include "viewer.h"

enum { USUAL_WIDTH = 1100, USUAL_HEIGHT = 750, SHORTEST_SIDE = 100, LONGEST_SIDE = 8192, SAMPLE_COUNT = 4 };
#define LONGEST_STEP (1.0 / 100) /* in seconds: ten or more to a swing of a soft organ */
#define LONGEST_FRAME (1.0 / 25) /* a machine that is slower than this shows slow motion */
#define SMOOTHING 0.1            /* a new frame's share in the times that are shown */

static vector read_size(const arguments *given)
{
    const given_option *const option = find_option(given, "size");
    double sides[2] = {USUAL_WIDTH, USUAL_HEIGHT};
    if (option != NULL) {
        parse_numbers(option, 2, sides);
    }
    if (fmin(sides[0], sides[1]) < SHORTEST_SIDE || fmax(sides[0], sides[1]) > LONGEST_SIDE) {
        fail(EXIT_USAGE, "--size takes sides from %d to %d pixels", SHORTEST_SIDE, LONGEST_SIDE);
    }
    return (vector){sides[0], sides[1], 0};
}

/* Returns the scan to show, or NULL if none was given. */
static hssbem_mesh *read_scan(const arguments *given)
{
    const given_option *const option = find_option(given, "scan");
    hssbem_mesh *scan = NULL;
    if (option != NULL) {
        scan = read_mesh(option->value, NULL);
        if (hssbem_mesh_triangle_count(scan) == 0) {
            fail(EXIT_USAGE, "--scan needs a mesh with triangles, and %s has none", option->value);
        }
    }
    return scan;
}

static _Noreturn void fail_to_open(const char *need)
{
    const char *reason = NULL;
    glfwGetError(&reason);
    fail(EXIT_OTHER, "the window needs %s (%s); hssbem solve --picture draws without one", need,
         reason != NULL ? reason : "GLFW gives no reason");
}

static GLFWwindow *open_window(const char *title, vector size)
{
    if (!glfwInit()) {
        fail_to_open("a display");
    }
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_SAMPLES, SAMPLE_COUNT);
    GLFWwindow *const window = glfwCreateWindow((int)size.x, (int)size.y, title, NULL, NULL);
    if (window == NULL) {
        fail_to_open("a display with OpenGL 3.3");
    }
    glfwSetWindowSizeLimits(window, SHORTEST_SIDE, SHORTEST_SIDE, GLFW_DONT_CARE, GLFW_DONT_CARE);
    glfwMakeContextCurrent(window);
    glfwSwapInterval(1);
    glEnable(GL_BLEND);
    glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
    return window;
}

static void draw(viewer *app)
{
    int width = 0;
    int height = 0;
    glfwGetFramebufferSize(app->window, &width, &height);
    if (width > 0 && height > 0) {
        glViewport(0, 0, width, height);
        draw_stage(&app->set, &app->organ, &app->mouse, &app->lens, (double)width / height);
        draw_overlay(app, width, height);
    }
}

static void print_state(const viewer *app, const char *label)
{
    const double metres = hssbem_model_unit(app->organ.model);
    const vector force = app->mouse.force;
    const vector moved = largest_displacement(&app->organ);
    printf("%s: force %.4g %.4g %.4g %s, largest displacement %.4g %.4g %.4g %s\n", label, force.x, force.y, force.z,
           force_unit_name(metres), moved.x, moved.y, moved.z, length_unit_name(metres));
    fflush(stdout);
}

void save_picture(viewer *app)
{
    char *path = frame_path(app->picture_name, 0);
    for (size_t number = 1; access(path, F_OK) == 0; number++) {
        free(path);
        path = frame_path(app->picture_name, number);
    }
    int width = 0;
    int height = 0;
    glfwGetFramebufferSize(app->window, &width, &height);
    unsigned char *const pixels = ALLOCATE(3 * (size_t)width * (size_t)height, unsigned char);
    draw(app);
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glReadPixels(0, 0, width, height, GL_RGB, GL_UNSIGNED_BYTE, pixels);
    write_pixels((unsigned)width, (unsigned)height, -3 * width, pixels, path);
    print_state(app, path);
    free(pixels);
    free(path);
}

static void smooth(double *mean, double latest)
{
    *mean += (*mean > 0 ? SMOOTHING : 1) * (latest - *mean);
}

void pass_time(viewer *app, double seconds)
{
    const double start = glfwGetTime();
    const int step_count = (int)ceil(seconds / LONGEST_STEP);
    for (int step = 0; step < step_count; step++) {
        step_hand(&app->mouse, &app->organ, seconds / step_count);
        hssbem_display *const cut = tend_scalpel(app->mouse.knife, &app->organ, app->set.surface.display);
        if (cut != NULL) {
            show_model(&app->set, &app->organ, cut);
        }
    }
    smooth(&app->solve_seconds, glfwGetTime() - start);
}

static void run_frames(viewer *app)
{
    double seconds = LONGEST_STEP;
    while (!glfwWindowShouldClose(app->window)) {
        const double start = glfwGetTime();
        const bool moves = !app->is_paused && !is_at_rest(&app->organ);
        if (moves) {
            pass_time(app, fmin(seconds, LONGEST_FRAME));
        }
        draw(app);
        glfwSwapBuffers(app->window);
        seconds = glfwGetTime() - start;
        smooth(&app->frame_seconds, seconds);
        if (moves && is_at_rest(&app->organ)) {
            print_state(app, "at rest");
        }
        if (app->is_paused || is_at_rest(&app->organ)) {
            glfwWaitEvents();
        } else {
            glfwPollEvents();
        }
    }
}

void show_window(const arguments *given)
{
    const vector size = read_size(given);
    const vector back = read_view(given);
    const char *const picture_name = output_path(given, "picture");
    viewer app = {.picture_name = picture_name != NULL ? picture_name : "view.png", .organ = read_specimen(given)};
    const hssbem_mesh *const mesh = hssbem_model_mesh(app.organ.model);
    hssbem_mesh *const scan = read_scan(given);
    app.mouse = read_hand(given, &app.organ);
    app.lens = camera_on(mesh, back, size.x / size.y);
    app.window = open_window(given->input, size);
    app.set = create_stage(&app.organ, scan != NULL ? scan : mesh);
    app.text = create_overlay();
    if (hssbem_model_anchor_count(app.organ.model) == 0) {
        app.remark = "no anchors: the organ lies in a soft bed";
    } else if (hssbem_model_mode_count(app.organ.model) == 0) {
        app.remark = "no modes: build with --density and --modes to see it swing";
    }
    connect_controls(&app);
    run_frames(&app);
    free_overlay(&app.text);
    free_hand(&app.mouse);
    free_stage(&app.set);
    hssbem_mesh_destroy(scan);
    free_specimen(&app.organ);
    glfwTerminate();
}
