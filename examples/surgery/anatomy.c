/* Reads or generates the organs, prepares them, and seats the gallbladder. */
#include "anatomy.h"

#include <stdlib.h>

#include "tools/try.h"
#include "tools/vector.h"

static const double LIVER_PLACE[12] = {1e-3, 0, 0, 0, 0, 1e-3, 0, 0, 0, 0, 1e-3, 0};
/* The scans are of different patients. This puts the gallbladder in its fossa. */
static const double GALLBLADDER_PLACE[12] = {6.028929e-05, -0.0008990837, 0.0004336054, -0.03743297,
                                             0.000358159,  0.000424954,   0.000831346,  -0.02902457,
                                             -0.000931712, 0.0001051784,  0.0003476351, 0.06904295};
/* The liver is held at its bare area, around the vena cava. */
static const double ANCHOR_CENTRE[3] = {-0.06, 0.012, 0.010};
static const double ANCHOR_RADIUS = 0.05;
static const double BED_GAP = 0.0005;
static const double MAX_TILT = 0.5; /* It lets a generated gallbladder lie along the liver, in radians. */

enum { LIVER_TRIANGLES = 2600, GALLBLADDER_TRIANGLES = 800 };
enum { COARSE_LIVER_TRIANGLES = 600, COARSE_GALLBLADDER_TRIANGLES = 300 };
enum { SPHERE_TRIANGLE_COUNT = 4000 };

/* A generated gallbladder starts below its fossa, and lies along this line. */
static const vector FOSSA_CENTRE = {-0.05, -0.08, 0.07};
static const vector FOSSA_AXIS = {-0.6, 0, 0.8};
static const vector ACROSS_FOSSA = {-0.8, 0, -0.6};

/* This takes a point of the unit sphere to a wedge of the scan's size, with a groove in its underside. */
static vector shape_liver(vector on)
{
    const vector place = {0.125 * on.x - 0.01, 0.036 * (1 - 0.6 * on.x) * on.y - 0.01 * (1 + on.z * on.z),
                          0.08 * on.z + 0.05};
    const double aside = dot(plus(place, -1, FOSSA_CENTRE), ACROSS_FOSSA) / 0.02;
    const double groove = 0.018 * exp(-aside * aside) * fmax(-on.y, 0);
    return (vector){place.x, place.y + groove, place.z};
}

/* This makes a pear whose last quarter is a duct. */
static vector shape_gallbladder(vector on)
{
    const double girth = 0.004 + 0.009 * (1 + tanh(4 * (on.x + 0.3))) / 2;
    const vector centre = plus(FOSSA_CENTRE, 0.05 * on.x, FOSSA_AXIS);
    return plus(plus(centre, girth * on.y, (vector){0, 1, 0}), girth * on.z, ACROSS_FOSSA);
}

static hssbem_status generate(vector (*shape)(vector), size_t triangle_count, hssbem_mesh **mesh)
{
    hssbem_mesh *sphere = NULL;
    TRY(hssbem_mesh_create_ellipsoid((double[]){1, 1, 1}, SPHERE_TRIANGLE_COUNT, &sphere));
    const size_t count = hssbem_mesh_vertex_count(sphere);
    double *const positions = malloc(3 * count * sizeof *positions);
    for (size_t i = 0; i < count && positions != NULL; i++) {
        vector_put(positions, i, shape(vector_at(hssbem_mesh_positions(sphere), i)));
    }
    hssbem_mesh *shaped = NULL;
    hssbem_status status;
    (void)((status = hssbem_mesh_create(count, positions, hssbem_mesh_triangle_count(sphere),
                                        hssbem_mesh_triangles(sphere), &shaped)) ||
           (status = hssbem_mesh_prepare(shaped, triangle_count, mesh, NULL)));
    hssbem_mesh_destroy(shaped);
    free(positions);
    hssbem_mesh_destroy(sphere);
    return status;
}

static hssbem_status read_scan(const char *path, const double place[12], size_t triangle_count, hssbem_mesh **mesh)
{
    hssbem_mesh *scan = NULL;
    hssbem_mesh *prepared = NULL;
    hssbem_status status;
    (void)((status = hssbem_mesh_read(path, &scan)) ||
           (status = hssbem_mesh_prepare(scan, triangle_count, &prepared, NULL)) ||
           (status = hssbem_mesh_transform(prepared, place, mesh)));
    hssbem_mesh_destroy(prepared);
    hssbem_mesh_destroy(scan);
    return status;
}

hssbem_status create_liver_mesh(const anatomy_source *source, hssbem_mesh **liver)
{
    const size_t count = source->is_coarse ? COARSE_LIVER_TRIANGLES : LIVER_TRIANGLES;
    return source->liver_path != NULL ? read_scan(source->liver_path, LIVER_PLACE, count, liver)
                                      : generate(shape_liver, count, liver);
}

/* A scan already lies in its fossa, and only has its gap set, since preparation moves a surface. */
hssbem_status create_gallbladder_mesh(const anatomy_source *source, const hssbem_mesh *liver, hssbem_mesh **gallbladder)
{
    const char *const path = source->gallbladder_path;
    const size_t count = source->is_coarse ? COARSE_GALLBLADDER_TRIANGLES : GALLBLADDER_TRIANGLES;
    hssbem_mesh *loose = NULL;
    TRY(path != NULL ? read_scan(path, GALLBLADDER_PLACE, count, &loose) : generate(shape_gallbladder, count, &loose));
    double seat[12];
    hssbem_status status;
    (void)((status = hssbem_mesh_seat(loose, liver, (double[]){0, 1, 0}, BED_GAP, 0, path != NULL ? 0 : MAX_TILT, NULL,
                                      NULL, seat)) ||
           (status = hssbem_mesh_transform(loose, seat, gallbladder)));
    hssbem_mesh_destroy(loose);
    return status;
}

hssbem_status select_bare_area(const hssbem_mesh *liver, hssbem_selection **anchors)
{
    TRY(hssbem_selection_create(liver, anchors));
    return hssbem_selection_add_sphere(*anchors, ANCHOR_CENTRE, ANCHOR_RADIUS);
}

vector rest_place(const hssbem_body *body, uint32_t node)
{
    return vector_at(hssbem_model_node_positions(hssbem_body_model(body)), node);
}

uint32_t node_nearest(const hssbem_body *body, vector point)
{
    uint32_t nearest = 0;
    for (uint32_t node = 1; node < hssbem_model_node_count(hssbem_body_model(body)); node++) {
        if (distance_between(rest_place(body, node), point) < distance_between(rest_place(body, nearest), point)) {
            nearest = node;
        }
    }
    return nearest;
}

hssbem_status find_node(hssbem_body *body, uint32_t node, vector *place)
{
    double moved[3];
    TRY(hssbem_body_get_node_displacements(body, 1, &node, moved));
    *place = plus(vector_at(hssbem_model_node_positions(hssbem_body_model(body)), node), 1, vector_at(moved, 0));
    return HSSBEM_OK;
}

hssbem_status find_widest_gap(hssbem_body *body, double *gap)
{
    const uint32_t count = (uint32_t)hssbem_model_node_count(hssbem_body_model(body));
    *gap = 0;
    for (uint32_t node = 0; node < count; node++) {
        vector places[2];
        TRY(find_node(body, node, &places[0]));
        TRY(find_node(body, node_nearest(body, rest_place(body, node)), &places[1]));
        *gap = fmax(*gap, distance_between(places[0], places[1]));
    }
    return HSSBEM_OK;
}
