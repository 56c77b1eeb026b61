/* Gives the shaders a body's shape, with its vibration apart from the rest. */
#include "stage.h"

#include <stdlib.h>

#include "tools/canvas.h"
#include "tools/console.h"
#include "tools/fields.h"
#include "tools/picture.h"

enum { MODES_UNIT, MARKS_UNIT };
enum { TEXEL_WIDTH = 4, TEXELS_PER_MODE = 2, MARK_WIDTH = 2 };
#define NUDGE 1e-5      /* of the organ's size: for the derivative of a normal */
#define MIN_STRAIN 0.01 /* The scale of stress reaches at least this strain, or it would magnify noise. */
#define VEILED 0.35     /* the opacity of a surface that shows what is inside */
#define GLASSY 0.45     /* This is the opacity of the ball, through which the dent shows. */

static const struct {
    colour background, tissue, anchor, inclusion, cavity, poking, grasping, wound;
} palette = {{0.09, 0.10, 0.13}, {0.78, 0.38, 0.34}, {0.50, 0.62, 0.78}, {0.98, 0.88, 0.55},
             {0.45, 0.80, 0.75}, {0.80, 0.90, 1.00}, {1.00, 0.85, 0.40}, {0.40, 0.04, 0.06}};

static table create_table(GLuint program, const char *name, int unit, GLenum format, size_t count, const float *values)
{
    const GLuint buffer = create_buffer(GL_TEXTURE_BUFFER, count * sizeof *values, values);
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glActiveTexture(GL_TEXTURE0 + (GLenum)unit);
    glBindTexture(GL_TEXTURE_BUFFER, texture);
    glTexBuffer(GL_TEXTURE_BUFFER, format, buffer);
    glUniform1i(glGetUniformLocation(program, name), unit);
    return (table){buffer, texture};
}

static void put_texel(float *texel, vector a)
{
    texel[0] = (float)a.x;
    texel[1] = (float)a.y;
    texel[2] = (float)a.z;
}

static void send_modes(stage *set, const hssbem_model *model, size_t most)
{
    const hssbem_mesh *const mesh = hssbem_model_mesh(model);
    const size_t node_count = hssbem_model_node_count(model);
    GLint most_texels = 0;
    glGetIntegerv(GL_MAX_TEXTURE_BUFFER_SIZE, &most_texels);
    const size_t room = (size_t)most_texels / (TEXELS_PER_MODE * node_count);
    set->mode_count = (size_t)fmin((double)hssbem_model_mode_count(model), fmin((double)room, (double)most));

    const size_t count = node_count * set->mode_count * TEXELS_PER_MODE * TEXEL_WIDTH;
    const double nudge = NUDGE * longest_side(bounds_of(mesh));
    float *const texels = ALLOCATE(count, float);
    double *const shape = ALLOCATE(3 * node_count, double);
    double *const normals = vertex_normals(mesh);
    for (size_t k = 0; k < set->mode_count; k++) {
        check(hssbem_model_get_mode_shape(model, k, node_count, shape));
        hssbem_mesh *const nudged = displaced(mesh, nudge, shape);
        double *const turned = vertex_normals(nudged);
        for (size_t node = 0; node < node_count; node++) {
            float *const texel = texels + (node * set->mode_count + k) * TEXELS_PER_MODE * TEXEL_WIDTH;
            const vector turn = cross(direction_of(vector_at(normals, node)), direction_of(vector_at(turned, node)));
            put_texel(texel, vector_at(shape, node));
            put_texel(texel + TEXEL_WIDTH, scaled(1 / nudge, turn));
        }
        free(turned);
        hssbem_mesh_destroy(nudged);
    }
    set->mode_table = create_table(set->program, "modes", MODES_UNIT, GL_RGBA32F, count, texels);
    glUniform1i(glGetUniformLocation(set->program, "mode_count"), (GLint)set->mode_count);
    free(normals);
    free(shape);
    free(texels);
}

/* An anchor is marked with 1, and a node of a wound with -1. Those are the nodes that share their place with another.
 */
static void mark_nodes(stage *set, const specimen *organ)
{
    const size_t count = hssbem_model_node_count(organ->model);
    const double *const places = hssbem_model_node_positions(organ->model);
    for (size_t a = 0; a < hssbem_model_anchor_count(organ->model); a++) {
        set->marks[MARK_WIDTH * (size_t)hssbem_model_anchors(organ->model)[a] + 1] = 1;
    }
    for (size_t node = hssbem_model_node_count(organ->whole); node < count; node++) {
        for (size_t other = 0; other < node; other++) {
            if (distance_between(vector_at(places, node), vector_at(places, other)) == 0) {
                set->marks[MARK_WIDTH * node + 1] = set->marks[MARK_WIDTH * other + 1] = -1;
            }
        }
    }
    set->mark_table = create_table(set->program, "marks", MARKS_UNIT, GL_RG32F, MARK_WIDTH * count, set->marks);
}

static void forget_model(stage *set)
{
    for (size_t i = 0; set->inner != NULL && i < set->inner_count; i++) {
        free_layer(&set->inner[i]);
    }
    free_layer(&set->surface);
    glDeleteTextures(2, (GLuint[]){set->mode_table.texture, set->mark_table.texture});
    glDeleteBuffers(2, (GLuint[]){set->mode_table.buffer, set->mark_table.buffer});
    hssbem_body_destroy(set->snapshot);
    hssbem_probe_destroy(set->probe);
    free(set->inner);
    free(set->stresses);
    free(set->von_mises);
    free(set->marks);
    set->inner = NULL;
    set->probe = NULL;
}

void show_model(stage *set, const specimen *organ, hssbem_display *display)
{
    const hssbem_model *const model = organ->model;
    const size_t count = hssbem_model_node_count(model);
    forget_model(set);
    if (display == NULL) {
        check(hssbem_display_create(model, set->uncut, &display));
    }
    set->inner_count = hssbem_model_inclusion_count(model) + hssbem_model_cavity_count(model);
    set->stresses = ALLOCATE(TENSOR_WIDTH * count, double);
    set->von_mises = ALLOCATE(count, double);
    set->marks = ALLOCATE(MARK_WIDTH * count, float);
    set->surface = outer_layer(model, display, set->uncut);
    check(hssbem_body_create(model, &set->snapshot));
    glUseProgram(set->program);
    /* The nodes under a vertex on the lip of a wound may be those of the other lip, so the shader cannot move it. */
    send_modes(set, model, model == organ->whole ? MAX_SHADER_MODES : 0);
    mark_nodes(set, organ);
}

stage create_stage(const specimen *organ, const hssbem_mesh *surface)
{
    stage set = {.program = link_program(surface_vertex_shader, surface_fragment_shader), .uncut = surface};
    set.tool = capsule_layer();
    show_model(&set, organ, NULL);
    float stops[SCALE_STOPS][3];
    for (int k = 0; k < SCALE_STOPS; k++) {
        put_texel(stops[k], scale_colour(k / (SCALE_STOPS - 1.0)));
    }
    glUniform3fv(glGetUniformLocation(set.program, "scale"), SCALE_STOPS, stops[0]);
    set_vector(set.program, "anchor_tint", palette.anchor);
    set_vector(set.program, "wound_tint", palette.wound);
    set_number(set.program, "focal_length", FOCAL_LENGTH);
    return set;
}

void free_stage(stage *set)
{
    forget_model(set);
    free_layer(&set->tool);
}

static void send_stress(stage *set, const specimen *organ)
{
    const size_t count = hssbem_model_node_count(organ->model);
    if (set->probe == NULL) {
        check(hssbem_probe_create_on_surface(organ->model, &set->probe));
    }
    check(hssbem_probe_get_stresses(set->probe, organ->body, count, set->stresses));
    check(hssbem_stress_get_von_mises(count, set->stresses, set->von_mises));
    set->top_stress = fmax(set->top_stress, MIN_STRAIN * hssbem_model_young(organ->model));
    for (size_t node = 0; node < count; node++) {
        set->marks[MARK_WIDTH * node] = (float)set->von_mises[node];
        set->top_stress = fmax(set->top_stress, set->von_mises[node]);
    }
    glBindBuffer(GL_TEXTURE_BUFFER, set->mark_table.buffer);
    glBufferSubData(GL_TEXTURE_BUFFER, 0, (GLsizeiptr)(MARK_WIDTH * count * sizeof(float)), set->marks);
}

static void send_shape(stage *set, const specimen *organ)
{
    double amplitudes[MAX_SHADER_MODES];
    float rounded[MAX_SHADER_MODES] = {0};
    check(hssbem_body_copy_answer(organ->body, set->snapshot));
    check(hssbem_body_get_mode_amplitudes(set->snapshot, set->mode_count, amplitudes));
    check(hssbem_body_remove_modes(set->snapshot, set->mode_count));
    for (size_t k = 0; k < set->mode_count; k++) {
        rounded[k] = (float)amplitudes[k];
    }
    glUniform1fv(glGetUniformLocation(set->program, "amplitudes"), MAX_SHADER_MODES, rounded);
    move_layer(&set->surface, set->snapshot);
}

static void send_camera(GLuint program, const camera *lens, double aspect, const hand *mouse)
{
    set_vector(program, "eye", eye_of(lens));
    set_vector(program, "right", lens->right);
    set_vector(program, "up", lens->up);
    set_vector(program, "back", lens->back);
    set_number(program, "size", lens->size);
    set_number(program, "aspect", aspect);
    const vector ball = scaled(1 / lens->size, plus(mouse->drawn, -1, eye_of(lens)));
    set_vector(program, "ball", (vector){dot(ball, lens->right), dot(ball, lens->up), dot(ball, lens->back)});
    set_number(program, "ball_radius", mouse->action == HAND_POKING ? mouse->radius / lens->size : 0);
}

/* The vertices of inner surfaces are not nodes, so they take the whole answer, with its vibration. */
static void draw_inside(stage *set, const specimen *organ)
{
    const size_t inclusion_count = hssbem_model_inclusion_count(organ->model);
    if (set->inner == NULL) {
        set->inner = ALLOCATE(set->inner_count, layer);
        for (size_t i = 0; i < set->inner_count; i++) {
            set->inner[i] = inner_layer(
                organ->model, i < inclusion_count ? hssbem_model_inclusion_mesh(organ->model, i)
                                                  : hssbem_model_cavity_mesh(organ->model, i - inclusion_count));
        }
    }
    for (size_t i = 0; i < set->inner_count; i++) {
        move_layer(&set->inner[i], organ->body);
        draw_layer(&set->inner[i], set->program, i < inclusion_count ? palette.inclusion : palette.cavity, 1);
    }
}

static void draw_surface(stage *set, const specimen *organ)
{
    send_shape(set, organ);
    if (set->shows_stress) {
        send_stress(set, organ);
        set_number(set->program, "top_stress", set->top_stress);
    }
    set_number(set->program, "follows_nodes", 1);
    if (set->shows_inside) { /* The surface's depth is drawn first, so that only its nearest sheet veils the rest. */
        glColorMask(GL_FALSE, GL_FALSE, GL_FALSE, GL_FALSE);
        draw_layer(&set->surface, set->program, palette.tissue, 1);
        glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
    }
    draw_layer(&set->surface, set->program, palette.tissue, set->shows_inside ? VEILED : 1);
    set_number(set->program, "follows_nodes", 0);
    set_number(set->program, "top_stress", 0);
}

void draw_stage(stage *set, const specimen *organ, const hand *mouse, const camera *lens, double aspect)
{
    glClearColor((float)palette.background.x, (float)palette.background.y, (float)palette.background.z, 1);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    glEnable(GL_DEPTH_TEST);
    glDepthFunc(GL_LEQUAL);
    glUseProgram(set->program);
    send_camera(set->program, lens, aspect, mouse);
    set_vector(set->program, "origin", (vector){0});
    if (set->shows_inside) {
        draw_inside(set, organ);
    }
    draw_surface(set, organ);
    if (mouse->action != HAND_AWAY) {
        set_vector(set->program, "origin", mouse->drawn);
        const bool cuts = mouse->action == HAND_CUTTING;
        shape_capsule(&set->tool, cuts ? mouse->knife->radius : mouse->radius,
                      scaled(cuts ? mouse->knife->length : 0, mouse->axis));
        draw_layer(&set->tool, set->program, mouse->action == HAND_GRASPING ? palette.grasping : palette.poking,
                   cuts ? 1 : GLASSY);
    }
    glDisable(GL_DEPTH_TEST);
}
