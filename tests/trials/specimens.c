/* Generates and builds the specimens. */
#include "trials/specimens.h"

#include <stdbool.h>
#include <stdlib.h>

#include "tools/try.h"
#include "tools/vector.h"

static const double YOUNG = 5000;
static const double POISSON = 0.45;
static const double DENSITY = 1000;
enum { SPHERE_TRIANGLE_COUNT = 3000 };

/* A hold says whether a vertex is an anchor. */
typedef bool (*hold)(vector place);

static hssbem_status build(const hssbem_mesh *mesh, hold is_held, double density, hssbem_model **model)
{
    hssbem_builder *builder = NULL;
    TRY(hssbem_builder_create(mesh, YOUNG, POISSON, &builder));
    hssbem_status status = hssbem_builder_set_density(builder, density);
    for (uint32_t v = 0; v < hssbem_mesh_vertex_count(mesh) && is_held != NULL && status == HSSBEM_OK; v++) {
        status = is_held(vector_at(hssbem_mesh_positions(mesh), v)) ? hssbem_builder_fix(builder, 1, &v) : HSSBEM_OK;
    }
    (void)(status || (status = hssbem_builder_set_refinement(builder, 0, 0)) ||
           (status = hssbem_model_build(builder, model)));
    hssbem_builder_destroy(builder);
    return status;
}

static bool holds_organ(vector place)
{
    return place.x < -0.3 * ORGAN_LENGTH;
}

static bool holds_neighbour(vector place)
{
    return place.z > 0.08 * NEIGHBOUR_LENGTH;
}

static bool holds_flap(vector place)
{
    return place.x < -0.029;
}

static bool holds_bar(vector place)
{
    return fabs(place.x) > 0.059;
}

static hssbem_status build_box(const double size[3], const size_t cells[3], double roll, hold is_held,
                               hssbem_model **model)
{
    const double turn[12] = {1, 0, 0, 0, 0, cos(roll), -sin(roll), 0, 0, sin(roll), cos(roll), 0};
    hssbem_mesh *box = NULL;
    hssbem_mesh *rolled = NULL;
    hssbem_status status;
    (void)((status = hssbem_mesh_create_box(size, cells, &box)) ||
           (status = hssbem_mesh_transform(box, turn, &rolled)) || (status = build(rolled, is_held, 0, model)));
    hssbem_mesh_destroy(rolled);
    hssbem_mesh_destroy(box);
    return status;
}

/* The bar has an odd number of long cells, so that two bars meet edge to edge, far from any vertex. */
hssbem_status open_specimens(specimens *cast, const hssbem_mesh *neighbour)
{
    TRY(build(neighbour, holds_neighbour, 0, &cast->held_neighbour));
    TRY(build(neighbour, NULL, 0, &cast->loose_neighbour));
    TRY(build(neighbour, NULL, DENSITY, &cast->heavy_neighbour));
    TRY(build_box((double[]){0.06, 0.04, 0.002}, (size_t[]){9, 6, 1}, 0, holds_flap, &cast->flap));
    return build_box((double[]){0.12, 0.006, 0.006}, (size_t[]){7, 1, 1}, M_PI / 4, holds_bar, &cast->bar);
}

void close_specimens(specimens *cast)
{
    hssbem_model_destroy(cast->held_neighbour);
    hssbem_model_destroy(cast->loose_neighbour);
    hssbem_model_destroy(cast->heavy_neighbour);
    hssbem_model_destroy(cast->flap);
    hssbem_model_destroy(cast->bar);
}

hssbem_status fit_mesh(const hssbem_mesh *mesh, size_t triangle_count, double length, hssbem_mesh **fitted)
{
    hssbem_mesh *prepared = NULL;
    TRY(hssbem_mesh_prepare(mesh, triangle_count, &prepared, NULL));
    const double *const places = hssbem_mesh_positions(prepared);
    const size_t count = hssbem_mesh_vertex_count(prepared);
    vector centre = {0};
    double width = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < i; j++) {
            if (distance_between(vector_at(places, i), vector_at(places, j)) > width) {
                width = distance_between(vector_at(places, i), vector_at(places, j));
                centre = scaled(0.5, plus(vector_at(places, i), 1, vector_at(places, j)));
            }
        }
    }
    const double s = length / width;
    const double matrix[12] = {s, 0, 0, -s * centre.x, 0, s, 0, -s * centre.y, 0, 0, s, -s * centre.z};
    const hssbem_status status = hssbem_mesh_transform(prepared, matrix, fitted);
    hssbem_mesh_destroy(prepared);
    return status;
}

/* The next two take a point of the unit sphere to the surface. */

static vector shape_organ(vector on)
{
    const double thickness = 0.07 + 0.33 * (1 - tanh(2.5 * on.x)) / 2;
    return (vector){on.x, 0.55 * on.y + 0.35 * on.x * on.x, thickness * on.z + 0.2 * on.y * on.y};
}

static vector shape_neighbour(vector on)
{
    const double girth = 0.09 + 0.3 * (1 + tanh(4 * (on.x + 0.2))) / 2;
    return (vector){on.x, girth * on.y + 0.3 * on.x * on.x, girth * on.z};
}

static hssbem_status generate(vector (*shape)(vector), size_t triangle_count, double length, hssbem_mesh **mesh)
{
    hssbem_mesh *sphere = NULL;
    TRY(hssbem_mesh_create_ellipsoid((double[]){1, 1, 1}, SPHERE_TRIANGLE_COUNT, &sphere));
    const size_t count = hssbem_mesh_vertex_count(sphere);
    double *const places = malloc(3 * count * sizeof *places);
    for (size_t i = 0; i < count && places != NULL; i++) {
        vector_put(places, i, shape(vector_at(hssbem_mesh_positions(sphere), i)));
    }
    hssbem_mesh *shaped = NULL;
    hssbem_status status;
    (void)((status =
                hssbem_mesh_create(count, places, SPHERE_TRIANGLE_COUNT, hssbem_mesh_triangles(sphere), &shaped)) ||
           (status = fit_mesh(shaped, triangle_count, length, mesh)));
    hssbem_mesh_destroy(shaped);
    free(places);
    hssbem_mesh_destroy(sphere);
    return status;
}

hssbem_status generate_organ(size_t triangle_count, hssbem_model **organ)
{
    hssbem_mesh *mesh = NULL;
    TRY(generate(shape_organ, triangle_count, ORGAN_LENGTH, &mesh));
    const hssbem_status status = build(mesh, holds_organ, 0, organ);
    hssbem_mesh_destroy(mesh);
    return status;
}

hssbem_status generate_neighbour(size_t triangle_count, hssbem_mesh **neighbour)
{
    return generate(shape_neighbour, triangle_count, NEIGHBOUR_LENGTH, neighbour);
}
