/* hssbem modes: lists how a model vibrates, and writes the shapes. */
#include "modes.h"

#include <stdlib.h>

#include "console.h"
#include "input.h"
#include "output.h"
#include "picture.h"
#include "values.h"

#define SHOWN_AMPLITUDE 0.1 /* This share of the organ's length is plain to see, and folds nothing. */

void print_frequencies(const hssbem_model *model)
{
    const size_t count = hssbem_model_mode_count(model);
    double *const hertz = ALLOCATE(count, double);
    if (count > 0) {
        check(hssbem_model_get_frequencies(model, count, hertz));
    }
    printf("modes           %zu\n", count);
    for (size_t k = 0; k < count; k++) {
        printf("  mode %zu: %.5g Hz\n", k, hertz[k]);
    }
    free(hertz);
}

static double *shape_of(const hssbem_model *model, size_t mode)
{
    double *const shape = ALLOCATE(3 * hssbem_model_node_count(model), double);
    check(hssbem_model_get_mode_shape(model, mode, hssbem_model_node_count(model), shape));
    return shape;
}

static void write_shapes(const hssbem_model *model, const char *path)
{
    enum { NAME_SIZE = sizeof "mode_18446744073709551615" };
    const size_t count = hssbem_model_mode_count(model);
    char *const letters = ALLOCATE(count * NAME_SIZE, char);
    const char **const names = ALLOCATE(count, const char *);
    size_t *const widths = ALLOCATE(count, size_t);
    double **const shapes = ALLOCATE(count, double *);
    for (size_t k = 0; k < count; k++) {
        snprintf(letters + k * NAME_SIZE, NAME_SIZE, "mode_%zu", k);
        names[k] = letters + k * NAME_SIZE;
        widths[k] = 3;
        shapes[k] = shape_of(model, k);
    }
    check(hssbem_mesh_write_with_data(hssbem_model_mesh(model), path, count, names, widths,
                                      (const double *const *)shapes));
    for (size_t k = 0; k < count; k++) {
        free(shapes[k]);
    }
    free((void *)shapes);
    free(widths);
    free((void *)names);
    free(letters);
}

static void draw_shape(const hssbem_model *model, size_t mode, vector view, const char *path)
{
    const hssbem_mesh *const mesh = hssbem_model_mesh(model);
    double *const shape = shape_of(model, mode);
    double *const lengths = lengths_of(hssbem_model_node_count(model), shape);
    hssbem_mesh *const deformed = displaced(mesh, SHOWN_AMPLITUDE * longest_side(bounds_of(mesh)), shape);
    const scene shown = {.mesh = deformed, .values = lengths, .quantity = "", .unit = "amplitude", .view = view};
    framing fitted = {0};
    widen_framing(&fitted, &shown);
    write_picture(&shown, &fitted, path);
    hssbem_mesh_destroy(deformed);
    free(lengths);
    free(shape);
}

static void run(const arguments *given)
{
    const char *const mesh_path = output_path(given, "output");
    const char *const picture_path = output_path(given, "picture");
    const vector view = read_view(given);
    hssbem_model *const model = read_model(given->input);
    if (hssbem_model_mode_count(model) == 0) {
        fail(EXIT_USAGE, "%s has no modes: build it with --density and --modes", given->input);
    }
    size_t mode = 0;
    if (find_option(given, "mode") != NULL) {
        require_option(given, "picture");
        given_option number = *require_option(given, "mode");
        parse_count(&number);
        mode = parse_index(&number, hssbem_model_mode_count(model), "mode");
    }
    print_frequencies(model);
    if (mesh_path != NULL) {
        write_shapes(model, mesh_path);
    }
    if (picture_path != NULL) {
        draw_shape(model, mode, view, picture_path);
    }
    hssbem_model_destroy(model);
}

static const option_entry options[] = {
    {"output", "VTK", "the mesh at rest, with the shapes as the arrays mode_0, mode_1, ..."},
    {"picture", "PNG", "a picture of one mode"},
    {"mode", "N", "which, counted from 0 (0)"},
    {"view", "X,Y,Z", "the direction from the organ to the eye"},
    {0},
};

const command modes_command = {
    .name = "modes",
    .synopsis = "MODEL [OPTION]...",
    .summary = "Lists the frequencies of a model, and writes the shapes of its modes.",
    .example = "liver.hssbem -o modes.vtk --mode 2 --picture mode.png",
    .options = options,
    .run = run,
};
