/* Applies the sheets, and reads what they did from displays. */
#include "cuts.h"

#include <stdio.h>
#include <stdlib.h>

#include "console.h"
#include "geometry.h"
#include "input.h"
#include "values.h"

bool *wound_faces(const hssbem_display *display)
{
    const size_t count = hssbem_mesh_triangle_count(hssbem_display_mesh(display));
    uint32_t *const sources = ALLOCATE(count, uint32_t);
    bool *const flags = ALLOCATE(count, bool);
    check(hssbem_display_get_sources(display, count, sources));
    for (size_t t = 0; t < count; t++) {
        flags[t] = sources[t] == HSSBEM_NO_TRIANGLE;
    }
    free(sources);
    return flags;
}

cut_measures measure_cuts(const hssbem_model *model)
{
    const hssbem_mesh *const mesh = hssbem_model_mesh(model);
    hssbem_display *own = NULL;
    check(hssbem_display_create(model, mesh, &own));
    bool *const is_cut = wound_faces(own);
    double *const normals = triangle_normals(mesh);
    cut_measures found = {0};
    for (size_t t = 0; t < hssbem_mesh_triangle_count(mesh); t++) {
        found.face_count += is_cut[t];
        found.area += is_cut[t] ? length_of(vector_at(normals, t)) / 2 : 0;
    }
    free(normals);
    free(is_cut);
    hssbem_display_destroy(own);
    return found;
}

double *sided_positions(const hssbem_display *display, size_t given_count, double share)
{
    const hssbem_mesh *const mesh = hssbem_display_mesh(display);
    const double *const rest = hssbem_mesh_positions(mesh);
    const size_t count = hssbem_mesh_vertex_count(mesh);
    double *const positions = ALLOCATE(3 * count, double);
    double *const largest = ALLOCATE(count, double);
    bool *const is_wound = wound_faces(display);
    for (size_t i = 0; i < 3 * count; i++) {
        positions[i] = rest[i];
    }
    for (size_t corner = 0; corner < 3 * hssbem_mesh_triangle_count(mesh); corner++) {
        const uint32_t *const corners = hssbem_mesh_triangles(mesh) + corner / 3 * 3;
        const uint32_t v = corners[corner % 3];
        const vector first = plus(vector_at(rest, corners[(corner + 1) % 3]), -1, vector_at(rest, v));
        const vector second = plus(vector_at(rest, corners[(corner + 2) % 3]), -1, vector_at(rest, v));
        const vector normal = cross(first, second);
        if (v >= given_count && length_of(normal) > largest[v]) {
            const vector inset = scaled(share / 3, plus(first, 1, second));
            const double depth = is_wound[corner / 3] ? length_of(inset) : 0;
            vector_put(positions, v, plus(plus(vector_at(rest, v), 1, inset), -depth, direction_of(normal)));
            largest[v] = length_of(normal);
        }
    }
    free(is_wound);
    free(largest);
    return positions;
}

void read_display(hssbem_display *display, hssbem_body *body, size_t first, double *displacements)
{
    const size_t count = hssbem_display_vertex_count(display);
    float *const moved = ALLOCATE(3 * count, float);
    check(hssbem_display_get_vertices(display, body, count, moved, 0, NULL, 0));
    for (size_t i = 3 * first; i < 3 * count; i++) {
        displacements[i] = (double)moved[i] - (double)(float)hssbem_mesh_positions(hssbem_display_mesh(display))[i];
    }
    free(moved);
}

static void point_out_miss(const given_option *option, const hssbem_mesh *sheet, const hssbem_model *model)
{
    const bounds own = bounds_of(sheet);
    const bounds organ = bounds_of(hssbem_model_mesh(model));
    if (own.low.x > organ.high.x || own.low.y > organ.high.y || own.low.z > organ.high.z || own.high.x < organ.low.x ||
        own.high.y < organ.low.y || own.high.z < organ.low.z) {
        fail(EXIT_USAGE,
             "--cut %s lies between %g,%g,%g and %g,%g,%g, and misses the organ, which lies between %g,%g,%g and "
             "%g,%g,%g: give both the same unit and place",
             option->value, own.low.x, own.low.y, own.low.z, own.high.x, own.high.y, own.high.z, organ.low.x,
             organ.low.y, organ.low.z, organ.high.x, organ.high.y, organ.high.z);
    }
    warn("--cut %s cuts nothing: it passes the organ, only grazes it, or lies in an earlier cut", option->value);
}

static void apply_cut(const given_option *option, hssbem_model **model)
{
    hssbem_mesh *const sheet = read_mesh(option->value, NULL);
    hssbem_model *cut = NULL;
    if (hssbem_mesh_triangle_count(sheet) == 0) {
        fail(EXIT_USAGE, "--cut %s has only points: a sheet needs faces", option->value);
    }
    check_option(option, hssbem_model_cut(*model, sheet, &cut));
    if (hssbem_model_node_count(cut) == hssbem_model_node_count(*model)) {
        point_out_miss(option, sheet, cut);
    } else {
        printf("Area cut by %s (%zu new nodes): %.5g square %s\n", option->value,
               hssbem_model_node_count(cut) - hssbem_model_node_count(*model),
               measure_cuts(cut).area - measure_cuts(*model).area, length_unit_name(hssbem_model_unit(cut)));
    }
    hssbem_mesh_destroy(sheet);
    hssbem_model_destroy(*model);
    *model = cut;
}

bool apply_cuts(const arguments *given, hssbem_model **model)
{
    const char *const path = output_path(given, "write-model");
    for (const given_option *option = given->options; option < given->options + given->count; option++) {
        if (is_named(option, "cut")) {
            apply_cut(option, model);
        }
    }
    if (path != NULL) {
        check(hssbem_model_save(*model, path));
        printf("Wrote %s: %zu nodes, %zu anchors, %.3g MB.\n", path, hssbem_model_node_count(*model),
               hssbem_model_anchor_count(*model), 1e-6 * (double)hssbem_model_saved_size(*model));
    }
    return path == NULL || given->count > 1 + count_options(given, "cut");
}
