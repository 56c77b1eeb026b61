/* The truth has another mesh and another material than the registration, and anchors that it is not told of. */
#include "operation.h"

enum { SCAN_TRIANGLES = 3000, TRUE_TRIANGLES = 1400, MAX_TRIANGLES = 2 * TRUE_TRIANGLES };

static const double liver_length = 0.22;
static const double true_young = 3000;
static const double true_poisson = 0.48;
static const double tether_radius = 0.03;
static const double retractor_radius = 0.03;
static const double min_pull = 0.015; /* how far a retractor moves a lobe */
static const double max_pull = 0.035;

static const double seen_share = 0.3;
static const double noise = 0.001; /* in each coordinate */
static const double outlier_share = 0.05;
static const double outlier_spread = 0.03;
static const double misalignment = 10 * M_PI / 180;
static const double offset = 0.01;

static vector unit(vector a)
{
    return scaled(1 / sqrt(dot(a, a)), a);
}

static double gaussian(unsigned short state[3])
{
    const double radius = sqrt(-2 * log(1 - erand48(state)));
    return radius * cos(2 * M_PI * erand48(state));
}

static vector gaussian_point(unsigned short state[3])
{
    const double x = gaussian(state);
    const double y = gaussian(state);
    return (vector){x, y, gaussian(state)};
}

static const vector *vertices_of(const hssbem_mesh *mesh)
{
    return (const vector *)hssbem_mesh_positions(mesh);
}

static vector farthest_vertex(const hssbem_mesh *mesh, vector from)
{
    vector farthest = from;
    for (size_t v = 0; v < hssbem_mesh_vertex_count(mesh); v++) {
        farthest = distance_between(vertices_of(mesh)[v], from) > distance_between(farthest, from)
                       ? vertices_of(mesh)[v]
                       : farthest;
    }
    return farthest;
}

/* The liver is a dome that thins out towards one end, with a dent under it. */
static hssbem_mesh *generate_liver(void)
{
    static vector vertices[SCAN_TRIANGLES / 2 + 2];
    hssbem_mesh *blank;
    hssbem_mesh *liver;
    check(hssbem_mesh_create_ellipsoid((double[]){1, 0.6, 0.3}, SCAN_TRIANGLES, &blank));
    for (size_t v = 0; v < hssbem_mesh_vertex_count(blank); v++) {
        const vector p = vertices_of(blank)[v];
        const double dome = 0.2 * p.x * p.x + 0.45 * p.y * p.y + 0.05 * sin(5 * p.x + 2 * p.y);
        vertices[v] =
            (vector){p.x, p.y * (1 - 0.35 * p.x) - 0.2 * p.x * p.x, p.z * (1 - 0.55 * p.x + 0.5 * p.y) - dome};
    }
    check(hssbem_mesh_create(hssbem_mesh_vertex_count(blank), (double *)vertices, hssbem_mesh_triangle_count(blank),
                             hssbem_mesh_triangles(blank), &liver));
    hssbem_mesh_destroy(blank);
    return liver;
}

hssbem_mesh *remesh(const hssbem_mesh *scan, size_t triangle_count)
{
    hssbem_mesh *mesh;
    check(hssbem_mesh_prepare(scan, triangle_count, &mesh, NULL));
    if (hssbem_mesh_triangle_count(mesh) > triangle_count * 3 / 2) {
        fprintf(stderr, "registration: the shape is too intricate for %zu triangles\n", triangle_count);
        exit(EXIT_FAILURE);
    }
    return mesh;
}

hssbem_mesh *read_scan(const char *path)
{
    hssbem_mesh *read = path == NULL ? generate_liver() : NULL;
    hssbem_mesh *scaled;
    check(path == NULL ? HSSBEM_OK : hssbem_mesh_read(path, &read));
    hssbem_mesh *const clean = remesh(read, SCAN_TRIANGLES);
    const vector tip = farthest_vertex(clean, vertices_of(clean)[0]);
    check(hssbem_mesh_scale(clean, liver_length / distance_between(tip, farthest_vertex(clean, tip)), &scaled));
    hssbem_mesh_destroy(clean);
    hssbem_mesh_destroy(read);
    return scaled;
}

typedef struct facet {
    const uint32_t *corners;
    vector centre;
    vector normal;
    double area;
    double score;
} facet;

static facet facet_of(const hssbem_mesh *mesh, size_t triangle)
{
    const uint32_t *const corners = hssbem_mesh_triangles(mesh) + 3 * triangle;
    const vector first = vertices_of(mesh)[corners[0]];
    const vector edges[2] = {plus(vertices_of(mesh)[corners[1]], -1, first),
                             plus(vertices_of(mesh)[corners[2]], -1, first)};
    const vector normal = cross(edges[0], edges[1]);
    return (facet){corners, plus(first, 1.0 / 3, plus(edges[0], 1, edges[1])), unit(normal),
                   sqrt(dot(normal, normal)) / 2, 0};
}

/* The front is the leading eigenvector of the normals' scatter, by the power method. */
static void find_anatomy(const hssbem_mesh *mesh, patient *admitted)
{
    admitted->front = (vector){0.1, 0.2, 1};
    for (int round = 0; round < 50; round++) {
        vector facing = {0, 0, 0};
        vector moment = {0, 0, 0};
        double area = 0;
        for (size_t t = 0; t < hssbem_mesh_triangle_count(mesh); t++) {
            const facet face = facet_of(mesh, t);
            facing = plus(facing, face.area * dot(face.normal, admitted->front), face.normal);
            moment = plus(moment, face.area, face.centre);
            area += face.area;
        }
        admitted->front = unit(facing);
        admitted->centre = scaled(1 / area, moment);
    }
    admitted->tips[0] = farthest_vertex(mesh, admitted->centre);
    admitted->tips[1] = farthest_vertex(mesh, admitted->tips[0]);
}

static void scatter_targets(patient *admitted)
{
    enum { CANDIDATES = 200 * TARGET_COUNT };
    static vector candidates[CANDIDATES];
    static vector feet[CANDIDATES];
    static vector normals[CANDIDATES];
    unsigned short state[3] = {1, 2, 3};
    for (size_t i = 0; i < CANDIDATES; i++) {
        double along[3];
        for (size_t k = 0; k < 3; k++) {
            along[k] = 1.4 * (erand48(state) - 0.5);
        }
        candidates[i] = plus(admitted->centre, liver_length, (vector){along[0], along[1], along[2]});
    }
    hssbem_locator *locator;
    check(hssbem_locator_create(admitted->truth, &locator));
    check(hssbem_locator_get_closest_points(locator, CANDIDATES, (double *)candidates, liver_length / 4, NULL, NULL,
                                            (double *)feet, (double *)normals, NULL));
    hssbem_locator_destroy(locator);
    size_t count = 0;
    for (size_t i = 0; i < CANDIDATES && count < TARGET_COUNT; i++) {
        const double depth = dot(normals[i], plus(feet[i], -1, candidates[i]));
        admitted->targets[count] = candidates[i];
        count += depth > 0.8 * distance_between(feet[i], candidates[i]);
    }
    if (count < TARGET_COUNT) {
        fprintf(stderr, "registration: the shape is too thin to be a liver\n");
        exit(EXIT_FAILURE);
    }
    check(hssbem_probe_create_for_displacements(admitted->truth, TARGET_COUNT, (double *)admitted->targets,
                                                &admitted->probe));
}

/* The middle of the back is tethered, as by the vena cava. */
void admit_patient(const hssbem_mesh *scan, patient *admitted)
{
    hssbem_builder *builder;
    hssbem_mesh *const mesh = remesh(scan, TRUE_TRIANGLES);
    check(hssbem_builder_create(mesh, true_young, true_poisson, &builder));
    find_anatomy(mesh, admitted);
    for (size_t t = 0; t < hssbem_mesh_triangle_count(mesh); t++) {
        const facet face = facet_of(mesh, t);
        const vector aside = cross(admitted->front, plus(face.centre, -1, admitted->centre));
        if (dot(face.normal, admitted->front) < 0 && sqrt(dot(aside, aside)) < tether_radius) {
            check(hssbem_builder_fix(builder, 3, face.corners));
        }
    }
    check(hssbem_model_build(builder, &admitted->truth));
    hssbem_builder_destroy(builder);
    hssbem_mesh_destroy(mesh);
    scatter_targets(admitted);
}

void discharge_patient(patient *admitted)
{
    hssbem_probe_destroy(admitted->probe);
    hssbem_model_destroy(admitted->truth);
}

/* A retractor presses evenly on the end of a lobe. */
static void press(hssbem_body *body, vector tip, vector traction)
{
    const hssbem_model *const model = hssbem_body_model(body);
    for (uint32_t node = 0; node < hssbem_model_node_count(model); node++) {
        const vector force = scaled(hssbem_model_node_areas(model)[node], traction);
        const int is_under = distance_between(vertices_of(hssbem_model_mesh(model))[node], tip) < retractor_radius;
        check(hssbem_body_add_forces(body, is_under ? 1 : 0, &node, (const double *)&force));
    }
}

/* Each lobe is pulled forwards or backwards, and a little aside. A linear solve tells how hard. */
static void retract(const patient *admitted, unsigned short state[3], vector *vertices, vector *targets)
{
    const size_t count = hssbem_model_node_count(admitted->truth);
    hssbem_body *body;
    vector tractions[2];
    check(hssbem_body_create(admitted->truth, &body));
    check(hssbem_body_set_large_rotation(body, 0));
    for (size_t lobe = 0; lobe < 2; lobe++) {
        const double sense = erand48(state) < 0.5 ? -1 : 1;
        const vector direction = plus(scaled(sense, admitted->front), 0.3, gaussian_point(state));
        press(body, admitted->tips[lobe], direction);
        check(hssbem_body_solve(body));
        check(hssbem_body_get_displacements(body, count, (double *)vertices));
        hssbem_body_restart(body);
        double largest = 0;
        for (size_t node = 0; node < count; node++) {
            largest = fmax(largest, sqrt(dot(vertices[node], vertices[node])));
        }
        tractions[lobe] = scaled((min_pull + (max_pull - min_pull) * erand48(state)) / largest, direction);
    }
    check(hssbem_body_set_large_rotation(body, 1));
    press(body, admitted->tips[0], tractions[0]);
    press(body, admitted->tips[1], tractions[1]);
    check(hssbem_body_solve(body));
    check(hssbem_body_get_displacements(body, count, (double *)vertices));
    check(hssbem_probe_get_displacements(admitted->probe, body, TARGET_COUNT, (double *)targets));
    hssbem_body_destroy(body);
    for (size_t node = 0; node < count; node++) {
        vertices[node] = plus(vertices[node], 1, vertices_of(hssbem_model_mesh(admitted->truth))[node]);
    }
    for (size_t i = 0; i < TARGET_COUNT; i++) {
        targets[i] = plus(targets[i], 1, admitted->targets[i]);
    }
}

static int by_score(const void *a, const void *b)
{
    const double difference = ((const facet *)a)->score - ((const facet *)b)->score;
    return (difference > 0) - (difference < 0);
}

/* The camera sees the facets that face it most squarely. */
static void photograph(const patient *admitted, const vector *vertices, unsigned short state[3], vector *cloud)
{
    static facet facets[MAX_TRIANGLES];
    const hssbem_mesh *const mesh = hssbem_model_mesh(admitted->truth);
    const vector sight = unit(plus(admitted->front, 0.2, gaussian_point(state)));
    double area = 0;
    for (size_t t = 0; t < hssbem_mesh_triangle_count(mesh); t++) {
        facets[t] = facet_of(mesh, t);
        facets[t].score = -dot(facets[t].normal, sight);
        area += facets[t].area;
    }
    qsort(facets, hssbem_mesh_triangle_count(mesh), sizeof *facets, by_score);
    for (size_t i = 0; i < CLOUD_POINTS; i++) {
        const facet *face = facets;
        double left = seen_share * area * erand48(state);
        for (; left > face->area; face++) {
            left -= face->area;
        }
        const double root = sqrt(erand48(state));
        const double along = erand48(state);
        cloud[i] = plus(scaled(1 - root, vertices[face->corners[0]]), root * along, vertices[face->corners[1]]);
        cloud[i] = plus(cloud[i], root * (1 - along), vertices[face->corners[2]]);
        cloud[i] =
            plus(cloud[i], (double)i < outlier_share * CLOUD_POINTS ? outlier_spread : noise, gaussian_point(state));
    }
}

void operate(const patient *admitted, unsigned seed, trial *seen)
{
    static vector vertices[MAX_TRIANGLES];
    unsigned short state[3] = {(unsigned short)seed, (unsigned short)seed, (unsigned short)(40503 * seed)};
    retract(admitted, state, vertices, seen->targets);
    photograph(admitted, vertices, state, seen->cloud);
    const vector by = scaled(tan(misalignment / 2), unit(gaussian_point(state)));
    const vector shift = scaled(offset, unit(gaussian_point(state)));
    for (size_t i = 0; i < CLOUD_POINTS + TARGET_COUNT; i++) {
        vector *const place = i < CLOUD_POINTS ? &seen->cloud[i] : &seen->targets[i - CLOUD_POINTS];
        *place = plus(turned_about(*place, admitted->centre, by), 1, shift);
    }
}
