/* Draws display meshes, with their wounds in another colour, on the command's canvas. */
#include "photograph.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#include "tools/canvas.h"
#include "tools/console.h"
#include "tools/try.h"

enum { VERTEX_WIDTH = 6, CAPSULE_PIECES = 200 };
static const colour WOUND = {0.98, 0.72, 0.62};
static const colour TUMOUR = {1, 0.95, 0.55};
static const colour STEEL = {0.32, 0.36, 0.44};

static vector in_view(const subject *shown, vector direction)
{
    const vector right = direction_of(cross((vector){0, 1, 0}, shown->view));
    return (vector){dot(direction, right), -dot(direction, cross(shown->view, right)), dot(direction, shown->view)};
}

static vector on_canvas(const subject *shown, vector place)
{
    return plus((vector){CANVAS_WIDTH / 2.0, CANVAS_HEIGHT / 2.0, 0}, CANVAS_WIDTH / shown->width,
                in_view(shown, plus(place, -1, shown->centre)));
}

static vector float_vector(const float *xyz)
{
    return (vector){(double)xyz[0], (double)xyz[1], (double)xyz[2]};
}

typedef struct facet {
    colour tint;
    vector normals[3];
} facet;

static colour shade(const void *context, const double weights[3])
{
    const facet *const face = context;
    vector normal = {0};
    for (size_t k = 0; k < 3; k++) {
        normal = plus(normal, weights[k], face->normals[k]);
    }
    return scaled(0.5 + 0.55 * fabs(dot(direction_of(normal), direction_of((vector){-0.3, -0.4, 1}))), face->tint);
}

/* A mesh that is inside the body is dotted. */
static hssbem_status draw_display(canvas *image, const subject *shown, const shown_organ *organ, bool is_inside)
{
    hssbem_display *display = NULL;
    TRY((is_inside ? hssbem_display_create_inside : hssbem_display_create)(hssbem_body_model(organ->body), organ->mesh,
                                                                           &display));
    const hssbem_mesh *const mesh = hssbem_display_mesh(display);
    const size_t count = hssbem_mesh_vertex_count(mesh);
    float *const vertices = ALLOCATE(VERTEX_WIDTH * count, float);
    uint32_t *const sources = ALLOCATE(hssbem_mesh_triangle_count(mesh), uint32_t);
    const size_t stride = VERTEX_WIDTH * sizeof(float);
    hssbem_status status;
    (void)((status =
                hssbem_display_get_vertices(display, organ->body, count, vertices, stride, vertices + 3, stride)) ||
           (status = hssbem_display_get_sources(display, hssbem_mesh_triangle_count(mesh), sources)));
    for (size_t v = 0; is_inside && v < count; v++) {
        const vector dot_place =
            plus(on_canvas(shown, float_vector(vertices + VERTEX_WIDTH * v)), CANVAS_WIDTH, (vector){0, 0, 1});
        draw_line(image, dot_place, dot_place, 3, organ->tint);
    }
    for (size_t t = 0; !is_inside && t < hssbem_mesh_triangle_count(mesh); t++) {
        facet face = {.tint = sources[t] == HSSBEM_NO_TRIANGLE ? WOUND : organ->tint};
        vector corners[3];
        for (size_t k = 0; k < 3; k++) {
            const float *const vertex = vertices + VERTEX_WIDTH * (size_t)hssbem_mesh_triangles(mesh)[3 * t + k];
            corners[k] = on_canvas(shown, float_vector(vertex));
            face.normals[k] = in_view(shown, float_vector(vertex + 3));
        }
        draw_triangle(image, corners, shade, &face);
    }
    free(sources);
    free(vertices);
    hssbem_display_destroy(display);
    return status;
}

static vector posed(const double position[3], const double wxyz[4], vector a)
{
    const vector twice = scaled(2, cross(vector_at(wxyz + 1, 0), a));
    return plus(plus(plus(a, wxyz[0], twice), 1, cross(vector_at(wxyz + 1, 0), twice)), 1, vector_at(position, 0));
}

static hssbem_status draw_instrument(canvas *image, const subject *shown, const shown_instrument *held)
{
    double poses[2][7];
    TRY(hssbem_tool_get_pose(held->tool, poses[0], poses[0] + 3));
    for (size_t part = 0; part < held->shape->count; part++) {
        const double *const row = held->shape->rows[part];
        const double radius = row[0] * CANVAS_WIDTH / shown->width;
        TRY(hssbem_tool_get_part_pose(held->tool, part, poses[1], poses[1] + 3));
        const vector core = plus(vector_at(row + 4, 0), -1, vector_at(row + 1, 0));
        for (size_t i = 0; i <= CAPSULE_PIECES; i++) {
            const vector own = plus(vector_at(row + 1, 0), (double)i / CAPSULE_PIECES, core);
            const vector centre = on_canvas(shown, posed(poses[0], poses[0] + 3, posed(poses[1], poses[1] + 3, own)));
            const vector shine = plus(centre, radius, (vector){0, 0, 1});
            draw_line(image, centre, centre, radius, STEEL);
            draw_line(image, shine, shine, radius / 2, scaled(1.9, STEEL));
        }
    }
    return HSSBEM_OK;
}

static hssbem_status draw_all(canvas *image, const subject *shown)
{
    for (size_t k = 0; k < sizeof shown->organs / sizeof *shown->organs; k++) {
        TRY(shown->organs[k].body != NULL ? draw_display(image, shown, &shown->organs[k], false) : HSSBEM_OK);
    }
    for (size_t k = 0; k < sizeof shown->instruments / sizeof *shown->instruments; k++) {
        TRY(shown->instruments[k].tool != NULL ? draw_instrument(image, shown, &shown->instruments[k]) : HSSBEM_OK);
    }
    const shown_organ tumour = {shown->organs[0].body, shown->tumour, TUMOUR};
    return shown->tumour != NULL ? draw_display(image, shown, &tumour, true) : HSSBEM_OK;
}

hssbem_status photograph(const subject *shown, const char *folder, const char *name)
{
    if (folder == NULL) {
        return HSSBEM_OK;
    }
    canvas *const image = canvas_create();
    const hssbem_status status = draw_all(image, shown);
    if (status == HSSBEM_OK) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s.png", folder, name);
        write_png(image, path);
    }
    canvas_destroy(image);
    return status;
}
