/* What the mouse and the keys do. */
#include <ctype.h>

#include "tools/console.h"
#include "viewer.h"

#define ZOOM_PER_NOTCH 1.12
#define SINGLE_STEP (1.0 / 60) /* in seconds: a frame of most screens */

static void wake(viewer *app)
{
    app->organ.seconds_still = 0;
}

static void on_move(GLFWwindow *window, double x, double y)
{
    viewer *const app = glfwGetWindowUserPointer(window);
    int width = 0;
    int height = 0;
    glfwGetWindowSize(window, &width, &height);
    const vector before = app->pointer;
    app->pointer = scaled(1 / fmax(height, 1), (vector){2 * x - width, height - 2 * y, 0});
    if (app->mouse.action != HAND_AWAY) {
        aim_hand(&app->mouse, eye_of(&app->lens), ray_through(&app->lens, app->pointer), app->lens.back);
        wake(app);
    } else if (app->move_camera != NULL) {
        app->move_camera(&app->lens, plus(app->pointer, -1, before));
    }
}

static void start_drag(viewer *app, int button, int modifiers)
{
    const bool is_second = button != GLFW_MOUSE_BUTTON_LEFT || (modifiers & GLFW_MOD_SHIFT) != 0;
    const hand_action first = app->holds_scalpel ? HAND_CUTTING : HAND_POKING;
    app->button = button;
    app->remark = NULL;
    if (button != GLFW_MOUSE_BUTTON_MIDDLE && reach_out(&app->mouse, &app->organ, is_second ? HAND_GRASPING : first,
                                                        eye_of(&app->lens), ray_through(&app->lens, app->pointer))) {
        app->set.top_stress = 0;
        wake(app);
    } else {
        app->move_camera = button == GLFW_MOUSE_BUTTON_MIDDLE || !is_second ? orbit : pan;
    }
}

static void on_button(GLFWwindow *window, int button, int action, int modifiers)
{
    viewer *const app = glfwGetWindowUserPointer(window);
    if (action == GLFW_PRESS && app->button == NO_BUTTON) {
        start_drag(app, button, modifiers);
    } else if (action == GLFW_RELEASE && button == app->button) {
        if (app->mouse.action != HAND_AWAY) {
            let_go(&app->mouse);
            wake(app);
        }
        app->button = NO_BUTTON;
        app->move_camera = NULL;
    }
}

static void on_wheel(GLFWwindow *window, double sideways, double notches)
{
    (void)sideways;
    viewer *const app = glfwGetWindowUserPointer(window);
    if (app->mouse.action != HAND_AWAY) {
        push_hand(&app->mouse, notches, ray_through(&app->lens, app->pointer));
        wake(app);
    } else {
        zoom(&app->lens, pow(ZOOM_PER_NOTCH, notches));
    }
}

/* Carries out a key's command. Returns NULL, or the reason why it cannot. */
static const char *obey(viewer *app, int letter)
{
    switch (letter) {
    case 'g':
        wake(app);
        return switch_gravity(&app->organ, scaled(-1, app->lens.up));
    case 'l':
        wake(app);
        return switch_large_rotation(&app->organ);
    case 's':
        app->set.shows_stress = !app->set.shows_stress;
        app->set.top_stress = 0;
        break;
    case 'i':
        app->set.shows_inside = !app->set.shows_inside;
        return app->set.shows_inside && app->set.inner_count == 0 ? "this model has no inclusions or cavities" : NULL;
    case 'c':
        app->holds_scalpel = !app->holds_scalpel;
        break;
    case 'r':
        let_go(&app->mouse);
        halt_scalpel(app->mouse.knife);
        reset_specimen(&app->organ);
        show_model(&app->set, &app->organ, NULL);
        app->set.top_stress = 0;
        wake(app);
        break;
    case 'h':
        app->hides_text = !app->hides_text;
        break;
    case 'p':
        save_picture(app);
        break;
    case ' ':
        app->is_paused = !app->is_paused;
        break;
    case 'n':
        app->is_paused = true;
        pass_time(app, SINGLE_STEP);
        break;
    case 'q':
        glfwSetWindowShouldClose(app->window, GLFW_TRUE);
        break;
    default:
        break;
    }
    return NULL;
}

/* Keys are read as characters, so that the letters hold on any keyboard layout. */
static void on_character(GLFWwindow *window, unsigned character)
{
    viewer *const app = glfwGetWindowUserPointer(window);
    app->remark = character <= 'z' ? obey(app, tolower((int)character)) : NULL;
    if (app->remark != NULL) {
        warn("%s", app->remark);
    }
}

static void on_key(GLFWwindow *window, int key, int code, int action, int modifiers)
{
    (void)code;
    (void)modifiers;
    if (key == GLFW_KEY_ESCAPE && action == GLFW_PRESS) {
        glfwSetWindowShouldClose(window, GLFW_TRUE);
    }
}

void connect_controls(viewer *app)
{
    app->button = NO_BUTTON;
    glfwSetWindowUserPointer(app->window, app);
    glfwSetCursorPosCallback(app->window, on_move);
    glfwSetMouseButtonCallback(app->window, on_button);
    glfwSetScrollCallback(app->window, on_wheel);
    glfwSetCharCallback(app->window, on_character);
    glfwSetKeyCallback(app->window, on_key);
    double x = 0;
    double y = 0;
    glfwGetCursorPos(app->window, &x, &y);
    on_move(app->window, x, y);
}
