/* Chooses a view, lights the surface, and adds a colour bar. */
#include "picture.h"

#include <stdio.h>
#include <stdlib.h>

#include "canvas.h"
#include "console.h"
#include "values.h"

/* The layout is measured in pixels. */
enum {
    MARGIN = 50,
    STAGE_WIDTH = 1000,
    BAR_LEFT = 1040,
    BAR_WIDTH = 28,
    BAR_TOP = 230,
    BAR_HEIGHT = 480,
    TICK_LENGTH = 7,
    TEXT_HEIGHT = 15,
    DOT_RADIUS = 3,
    DOT_LIFT = 8, /* so that a dot shows through a scan that lies a little outside the model */
    MAX_TICKS = 8
};
enum { VIEW_COUNT = 200 }; /* about 15 degrees apart */
#define OBLIQUE 0.3        /* the tangent of the angle that the eye leans by, since a dent seen head-on looks flat */
#define CREASE_COSINE 0.7  /* a triangle is shaded flat at a corner whose normal is more than 45 degrees off its own */

/* The camera is orthographic. */
typedef struct camera {
    vector centre;
    vector right, down, back;
    double zoom;
} camera;

/* A facet holds a triangle's normals, in the camera's axes, and its places on the colour scale. */
typedef struct facet {
    vector normals[3];
    double shares[3];
} facet;

/* The scale runs from blue through pale yellow to red. Even its ends are light enough to show shading. */
colour scale_colour(double share)
{
    static const colour stops[] = {{0.25, 0.42, 0.76}, {0.40, 0.71, 0.84}, {0.72, 0.89, 0.76},
                                   {0.99, 0.90, 0.52}, {0.97, 0.58, 0.28}, {0.82, 0.16, 0.16}};
    const size_t last = sizeof stops / sizeof *stops - 1;
    const double place = fmin(fmax(share, 0), 1) * (double)last;
    const size_t below = place < (double)last ? (size_t)place : last - 1;
    return plus(stops[below], place - (double)below, plus(stops[below + 1], -1, stops[below]));
}

static double share_at(const facet *face, const double weights[3])
{
    return weights[0] * face->shares[0] + weights[1] * face->shares[1] + weights[2] * face->shares[2];
}

static colour shade_unlit(const void *face, const double weights[3])
{
    return scale_colour(share_at(face, weights));
}

/* The shading is Blinn-Phong, with a key light from the upper left and a weaker one at the eye. */
static colour shade_lit(const void *context, const double weights[3])
{
    static const vector key = {-0.48, -0.6, 0.64};
    static const vector halfway = {-0.265, -0.331, 0.906};
    static const struct {
        double ambient, key, fill, gloss, sharpness;
    } light = {0.3, 0.5, 0.28, 0.22, 48};
    const facet *const face = context;
    const vector normal = direction_of(
        plus(plus(scaled(weights[0], face->normals[0]), weights[1], face->normals[1]), weights[2], face->normals[2]));
    const double diffuse = light.ambient + light.key * fmax(dot(normal, key), 0) + light.fill * fmax(normal.z, 0);
    const double gloss = light.gloss * pow(fmax(dot(normal, halfway), 0), light.sharpness);
    return plus(scaled(diffuse, shade_unlit(face, weights)), gloss, (colour){1, 1, 1});
}

static vector turned(const camera *eye, vector a)
{
    return (vector){dot(a, eye->right), dot(a, eye->down), dot(a, eye->back)};
}

static vector projected(const camera *eye, vector point)
{
    return plus((vector){STAGE_WIDTH / 2.0, CANVAS_HEIGHT / 2.0, 0}, eye->zoom,
                turned(eye, plus(point, -1, eye->centre)));
}

/* The camera has z upwards, unless the eye is nearly on that axis. */
static camera camera_along(vector back)
{
    const vector up = fabs(back.z) < 0.9 ? (vector){0, 0, 1} : (vector){0, 1, 0};
    const vector right = direction_of(cross(up, back));
    return (camera){.right = right, .down = cross(right, back), .back = back};
}

/* Tries directions spread over the sphere by the golden angle, and returns the one that best shows both the organ and
 * the loads. */
static vector best_view(const scene *shown, const double *normals)
{
    vector best = {0, -1, 0};
    double best_score = 0;
    for (int k = 0; k < VIEW_COUNT; k++) {
        const double z = (2.0 * k + 1) / VIEW_COUNT - 1;
        const double angle = k * M_PI * (3 - sqrt(5));
        const vector view = {sqrt(1 - z * z) * cos(angle), sqrt(1 - z * z) * sin(angle), z};
        double area = 0;
        for (size_t v = 0; v < hssbem_mesh_vertex_count(shown->mesh); v++) {
            area += fabs(dot(vector_at(normals, v), view));
        }
        const double score = area * (2 + dot(shown->loaded_side, view));
        if (score > best_score) {
            best_score = score;
            best = view;
        }
    }
    const camera head_on = camera_along(best);
    return direction_of(plus(plus(best, OBLIQUE, head_on.right), -OBLIQUE, head_on.down));
}

static bounds bounds_seen(const hssbem_mesh *mesh, vector back)
{
    const camera eye = camera_along(back);
    const double axes[3][4] = {{eye.right.x, eye.right.y, eye.right.z, 0},
                               {eye.down.x, eye.down.y, eye.down.z, 0},
                               {eye.back.x, eye.back.y, eye.back.z, 0}};
    hssbem_mesh *seen = NULL;
    check(hssbem_mesh_transform(mesh, (const double *)axes, &seen));
    const bounds box = bounds_of(seen);
    hssbem_mesh_destroy(seen);
    return box;
}

void widen_framing(framing *shared, const scene *shown)
{
    if (hssbem_mesh_triangle_count(shown->mesh) == 0) {
        fail(EXIT_USAGE, "a picture needs a mesh with triangles");
    }
    if (length_of(shared->view) == 0) {
        double *const normals = vertex_normals(shown->mesh);
        shared->view = length_of(shown->view) > 0 ? shown->view : best_view(shown, normals);
        shared->seen = bounds_seen(shown->mesh, shared->view);
        free(normals);
    }
    shared->seen = bounds_around(shared->seen, bounds_seen(shown->mesh, shared->view));
    shared->largest =
        fmax(shared->largest, shown->values[largest_of(hssbem_mesh_vertex_count(shown->mesh), shown->values)]);
}

static camera camera_for(const framing *shared)
{
    camera eye = camera_along(shared->view);
    const bounds box = shared->seen;
    const vector middle = scaled(0.5, plus(box.low, 1, box.high));
    eye.centre = plus(plus(scaled(middle.x, eye.right), middle.y, eye.down), middle.z, eye.back);
    eye.zoom = fmin((STAGE_WIDTH - 2 * MARGIN) / (box.high.x - box.low.x),
                    (CANVAS_HEIGHT - 2 * MARGIN) / (box.high.y - box.low.y));
    return eye;
}

static void draw_surface(canvas *image, const scene *shown, const camera *eye, const double *normals, double largest)
{
    double *const flat_normals = triangle_normals(shown->mesh);
    for (size_t t = 0; t < hssbem_mesh_triangle_count(shown->mesh); t++) {
        const vector flat = direction_of(vector_at(flat_normals, t));
        const double side = dot(flat, eye->back) < 0 ? -1 : 1; /* the inside shows through a hole */
        vector corners[3];
        facet face;
        for (size_t k = 0; k < 3; k++) {
            const uint32_t vertex = hssbem_mesh_triangles(shown->mesh)[3 * t + k];
            const vector smooth = direction_of(vector_at(normals, vertex));
            corners[k] = projected(eye, vector_at(hssbem_mesh_positions(shown->mesh), vertex));
            face.normals[k] = turned(eye, scaled(side, dot(smooth, flat) > CREASE_COSINE ? smooth : flat));
            face.shares[k] = shown->values[vertex] / largest;
        }
        draw_triangle(image, corners, shade_lit, &face);
    }
    free(flat_normals);
}

/* Returns the step between ticks, which is 1, 2 or 5 times a power of ten. */
static double tick_step(double range)
{
    const double least = range / MAX_TICKS;
    const double power = pow(10, floor(log10(least)));
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

static void draw_colour_bar(canvas *image, double largest, const scene *shown)
{
    const colour ink = {0.15, 0.15, 0.18};
    const vector top = {BAR_LEFT, BAR_TOP, 0};
    const vector bottom = {BAR_LEFT, BAR_TOP + BAR_HEIGHT, 0};
    const vector across = {BAR_WIDTH, 0, 0};
    draw_triangle(image, (vector[]){bottom, top, plus(top, 1, across)}, shade_unlit, &(facet){.shares = {0, 1, 1}});
    draw_triangle(image, (vector[]){bottom, plus(bottom, 1, across), plus(top, 1, across)}, shade_unlit,
                  &(facet){.shares = {0, 0, 1}});
    draw_text(image, (vector){BAR_LEFT, BAR_TOP - 3.3 * TEXT_HEIGHT, 0}, TEXT_HEIGHT, shown->quantity, ink);
    draw_text(image, (vector){BAR_LEFT, BAR_TOP - 1.6 * TEXT_HEIGHT, 0}, TEXT_HEIGHT, shown->unit, ink);
    const double step = tick_step(largest);
    for (int tick = 0; tick * step <= largest * (1 + 1e-6); tick++) {
        const vector mark = plus(bottom, 1, (vector){BAR_WIDTH, -BAR_HEIGHT * tick * step / largest, 0});
        char label[32];
        snprintf(label, sizeof label, "%g", tick * step);
        draw_line(image, mark, plus(mark, TICK_LENGTH, (vector){1, 0, 0}), 0.75, ink);
        draw_text(image, plus(mark, 1, (vector){2 * TICK_LENGTH, TEXT_HEIGHT / 2.0, 0}), TEXT_HEIGHT, label, ink);
    }
}

void write_picture(const scene *shown, const framing *shared, const char *path)
{
    const double largest = isnormal(shared->largest) ? shared->largest : 1;
    double *const normals = vertex_normals(shown->mesh);
    const camera eye = camera_for(shared);
    canvas *const image = canvas_create();
    draw_surface(image, shown, &eye, normals, largest);
    for (size_t a = 0; a < shown->anchor_count; a++) {
        const vector spot = plus(projected(&eye, vector_at(shown->anchors, a)), DOT_LIFT, (vector){0, 0, 1});
        draw_line(image, spot, spot, DOT_RADIUS, (colour){0.1, 0.12, 0.2});
    }
    draw_colour_bar(image, largest, shown);
    write_png(image, path);
    canvas_destroy(image);
    free(normals);
}

vector read_view(const arguments *given)
{
    const given_option *const view = find_option(given, "view");
    double direction[3] = {0};
    if (view != NULL) {
        parse_numbers(view, 3, direction);
        if (length_of(vector_at(direction, 0)) == 0) {
            refuse_value(view);
        }
    }
    return direction_of(vector_at(direction, 0));
}
