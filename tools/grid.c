/* Samples a body's warp on a grid around the deformed organ. */
#include "grid.h"

#include <stdlib.h>

#include "console.h"
#include "input.h"
#include "staging.h"
#include "values.h"

enum { USUAL_CELLS = 80 }; /* The organ's length has this many, which is finer than its triangles. */
#define USUAL_MARGIN 0.2   /* This share of the organ's length shows what lies next to it. */
#define MAX_POINTS 5e7     /* These take 600 MB. */

static displacement_grid lay_out(const grid_request *wanted, bounds box, vector *first)
{
    const vector size = plus(box.high, -1, box.low);
    const double sides[3] = {size.x, size.y, size.z};
    double cells[3];
    for (size_t axis = 0; axis < 3; axis++) {
        cells[axis] = fmax(1, ceil((sides[axis] + 2 * wanted->margin) / wanted->spacing));
    }
    const double count = (cells[0] + 1) * (cells[1] + 1) * (cells[2] + 1);
    if (count > MAX_POINTS) {
        fail(EXIT_TOO_LARGE, "the grid would have %.3g points, past the limit of %.3g: raise --grid-spacing", count,
             MAX_POINTS);
    }
    *first = plus(plus(box.low, 0.5, size), -wanted->spacing / 2, vector_at(cells, 0));
    return (displacement_grid){.counts = {(size_t)cells[0] + 1, (size_t)cells[1] + 1, (size_t)cells[2] + 1}};
}

grid_request read_grid_request(const arguments *given, const hssbem_model *model)
{
    const given_option *const spacing = find_option(given, "grid-spacing");
    const given_option *const margin = find_option(given, "grid-margin");
    if (spacing == NULL && margin == NULL && find_option(given, "write-grid") == NULL) {
        return (grid_request){0};
    }
    const bounds box = bounds_of(hssbem_model_mesh(model));
    grid_request wanted = {.path = output_path_of(given, require_option(given, "write-grid"))};
    wanted.write = grid_writer_for(wanted.path);
    wanted.spacing = spacing != NULL ? parse_positive(spacing) : longest_side(box) / USUAL_CELLS;
    wanted.margin = margin != NULL ? parse_number(margin) : USUAL_MARGIN * longest_side(box);
    if (wanted.margin < 0) {
        refuse_value(margin);
    }
    if (hssbem_model_method(model) != HSSBEM_METHOD_GALERKIN) {
        fail(EXIT_FILE, "--write-grid needs a model that was built without --method");
    }
    lay_out(&wanted, box, &(vector){0}); /* A grid that is too large is refused before the solve. */
    return wanted;
}

/* Changes the signs of x and y, if the model is in RAS. That takes a vector either way between its space and LPS. */
static vector turned_if_ras(vector a)
{
    return working_coordinates().space == HSSBEM_SPACE_RAS ? (vector){-a.x, -a.y, a.z} : a;
}

static bounds deformed_bounds(const hssbem_model *model, const double *displacements)
{
    hssbem_mesh *const deformed = displaced(hssbem_model_mesh(model), 1, displacements);
    const bounds box = bounds_of(deformed);
    hssbem_mesh_destroy(deformed);
    const vector low = turned_if_ras(box.low);
    const vector high = turned_if_ras(box.high);
    return bounds_around((bounds){low, low}, (bounds){high, high});
}

void write_grid(const grid_request *wanted, const frame *now, const double *displacements)
{
    if (wanted->path == NULL) {
        return;
    }
    const hssbem_model *const model = hssbem_body_model(now->body);
    const double millimetres = 1e3 / one_metre(hssbem_model_unit(model));
    vector first;
    displacement_grid grid = lay_out(wanted, deformed_bounds(model, displacements), &first);
    const size_t count = grid.counts[0] * grid.counts[1] * grid.counts[2];
    vector_put(grid.origin, 0, scaled(millimetres, first));
    grid.spacing = millimetres * wanted->spacing;
    grid.components = ALLOCATE(3 * count, float);
    hssbem_warp *warp = NULL;
    check(hssbem_warp_create(now->body, &warp));
    for (size_t i = 0; i < count; i++) {
        const size_t row = i / grid.counts[0];
        const size_t slice = row / grid.counts[1];
        const vector index = {(double)(i % grid.counts[0]), (double)(row % grid.counts[1]), (double)slice};
        double point[3];
        double back[3];
        vector_put(point, 0, turned_if_ras(plus(first, wanted->spacing, index)));
        check(hssbem_warp_get_displacements(warp, 1, point, back));
        vector_put(back, 0, scaled(millimetres, turned_if_ras(vector_at(back, 0))));
        for (size_t axis = 0; axis < 3; axis++) {
            grid.components[3 * i + axis] = (float)back[axis];
        }
    }
    hssbem_warp_destroy(warp);
    char *const path = path_to_write(wanted->path, now->number);
    wanted->write(&grid, path);
    free(path);
    free(grid.components);
}
