/* Ellipsoids and crescents: evenly spaced rings of evenly spaced vertices between two poles, stitched and relaxed. */
#include <string.h>

#include "base/sizes.h"
#include "base/status.h"
#include "base/system/traps.h"
#include "mesh/mesh.h"

enum {
    FEWEST_TRIANGLES = 8, /* an octahedron */
    ARC_STEPS = 1024,     /* of the tables of arc length */
    RELAXATIONS = 10      /* more hardly change the angles */
};

/* Rings go round the short axis only if the other two differ by less than this factor, since their spacing then varies
 * by as much. Round the long axis it varies only near the poles. */
static const double NEARLY_ROUND = 1.5;

/* A vertex stays if the mean of the normals around it is shorter than this: it would slide off a sharp rim. */
static const double FLAT_ENOUGH = 0.9;

/* The arc length of the ellipse (a cos t, b sin t), at even steps of t from 0 to 2 pi. */
typedef struct arc_table {
    double lengths[ARC_STEPS + 1];
} arc_table;

typedef struct ellipsoid {
    double radii[3];
    double curvature;
    size_t axis; /* of the poles */
    size_t vertex_count;
    size_t triangle_count;
    vec3 *vertices; /* on the unit sphere, until they are placed */
    triangle *triangles;
} ellipsoid;

static void measure_ellipse(double a, double b, arc_table *arc)
{
    const double step = 2 * HSB_PI / ARC_STEPS;
    arc->lengths[0] = 0;
    for (size_t i = 0; i < ARC_STEPS; i++) {
        const double t = ((double)i + 0.5) * step;
        arc->lengths[i + 1] = arc->lengths[i] + step * hypot(a * sin(t), b * cos(t));
    }
}

/* The t at a fraction of the way round. */
static double angle_at(const arc_table *arc, double fraction)
{
    const double length = fraction * arc->lengths[ARC_STEPS];
    size_t i = 0;
    for (size_t step = ARC_STEPS / 2; step > 0; step /= 2) {
        i += arc->lengths[i + step] <= length ? step : 0;
    }
    const double rest = (length - arc->lengths[i]) / (arc->lengths[i + 1] - arc->lengths[i]);
    return ((double)i + rest) * 2 * HSB_PI / ARC_STEPS;
}

/* Takes a point of the unit sphere to the shape. */
static vec3 place(const ellipsoid *shape, vec3 unit)
{
    const vec3 straight = {shape->radii[0] * unit.x, shape->radii[1] * unit.y, shape->radii[2] * unit.z};
    const double turn = shape->curvature * straight.x;
    if (turn == 0) {
        return straight;
    }
    const double half_sine = sin(turn / 2);
    return (vec3){straight.x * (sin(turn) / turn) - straight.y * sin(turn),
                  straight.x * (2 * half_sine * half_sine / turn) + straight.y * cos(turn), straight.z};
}

static size_t pole_axis(const double radii[3])
{
    size_t longest = 0;
    for (size_t k = 1; k < 3; k++) {
        longest = radii[k] > radii[longest] ? k : longest;
    }
    const size_t shortest = (longest + (radii[(longest + 1) % 3] < radii[(longest + 2) % 3] ? 1 : 2)) % 3;
    const double middle = radii[3 - longest - shortest];
    return radii[longest] / middle < fmin(NEARLY_ROUND, middle / radii[shortest]) ? shortest : longest;
}

/* Vertex i of a ring lies at the fraction (i + shift) / count of the way round. A pole is a ring of one. */
typedef struct ring {
    size_t first;
    size_t count;
    double shift;
} ring;

static uint32_t ring_vertex(ring of, size_t i)
{
    return (uint32_t)(of.first + i % of.count);
}

/* Fills the band between two rings, taking their edges in the order of their middles. */
static void stitch(ellipsoid *shape, ring upper, ring lower)
{
    size_t i = upper.count == 1;
    size_t j = lower.count == 1;
    while (i < upper.count || j < lower.count) {
        const bool along_upper =
            j == lower.count || (i < upper.count && ((double)i + upper.shift + 0.5) * (double)lower.count <
                                                        ((double)j + lower.shift + 0.5) * (double)upper.count);
        const uint32_t next = along_upper ? ring_vertex(upper, i + 1) : ring_vertex(lower, j + 1);
        shape->triangles[shape->triangle_count++] = (triangle){{ring_vertex(upper, i), ring_vertex(lower, j), next}};
        i += along_upper;
        j += !along_upper;
    }
}

static void add_ring(ellipsoid *shape, ring added, double latitude, const arc_table *round)
{
    for (size_t i = 0; i < added.count; i++) {
        const double longitude = angle_at(round, ((double)i + added.shift) / (double)added.count);
        const double radius = added.count > 1 ? sin(latitude) : 0;
        double xyz[3];
        xyz[shape->axis] = cos(latitude);
        xyz[(shape->axis + 1) % 3] = radius * cos(longitude);
        xyz[(shape->axis + 2) % 3] = radius * sin(longitude);
        shape->vertices[added.first + i] = vec3_load(xyz);
    }
}

/* The sum of the rings' sizes, against the equator's, when there are this many bands. */
static double sum_girths(const arc_table *meridian, size_t bands)
{
    double sum = 0;
    for (size_t r = 1; r < bands; r++) {
        sum += sin(angle_at(meridian, 0.5 * (double)r / (double)bands));
    }
    return sum;
}

static void lay_rings(ellipsoid *shape)
{
    arc_table round;
    arc_table meridian;
    measure_ellipse(shape->radii[(shape->axis + 1) % 3], shape->radii[(shape->axis + 2) % 3], &round);
    const double equator = round.lengths[ARC_STEPS];
    measure_ellipse(shape->radii[shape->axis], equator / (2 * HSB_PI), &meridian);
    const double height = meridian.lengths[ARC_STEPS] / 2;

    /* A vertex of equilateral triangles takes an area of 2 / sqrt(3) times the square of the rings' spacing. */
    size_t left = shape->vertex_count - 2;
    const double area = equator * height * sum_girths(&meridian, ARC_STEPS) / ARC_STEPS;
    const double spacing = sqrt(area / (double)shape->vertex_count * sqrt(3) / 2);
    const size_t bands = size_max(2, 1 + (size_t)fmin(height / spacing - 0.5, (double)left / 4));

    double girths_left = sum_girths(&meridian, bands);
    ring previous = {0, 1, 0};
    add_ring(shape, previous, 0, &round);
    for (size_t r = 1; r <= bands; r++) {
        const double latitude = angle_at(&meridian, 0.5 * (double)r / (double)bands);
        ring next = {previous.first + previous.count, 1, r % 2 == 0 ? 0.5 : 0};
        if (r < bands) {
            const size_t share = (size_t)lround((double)left * sin(latitude) / girths_left);
            next.count = size_min(size_max(share, 3), left - 3 * (bands - 1 - r));
            left -= next.count;
            girths_left -= sin(latitude);
        }
        add_ring(shape, next, latitude, &round);
        stitch(shape, previous, next);
        previous = next;
    }
}

/* Moves a point of the unit sphere by the part of a step that is tangent to the ellipsoid, once both are stretched. */
static vec3 slide(const ellipsoid *shape, vec3 unit, vec3 step)
{
    const double *const radii = shape->radii;
    const vec3 normal = {unit.x / (radii[0] * radii[0]), unit.y / (radii[1] * radii[1]),
                         unit.z / (radii[2] * radii[2])};
    const vec3 tangent = vec3_add_scaled(step, -vec3_dot(step, unit) / vec3_dot(normal, unit), normal);
    return vec3_unit(vec3_add(unit, tangent));
}

typedef struct pull {
    vec3 moment;
    vec3 normal;
    double area;
} pull;

/* Slides each vertex but the poles towards the centre of the area around it, which evens out sizes and angles. */
static void relax(ellipsoid *shape, vec3 *placed, pull *pulls)
{
    const surface on_sphere = {shape->vertex_count, shape->triangle_count, shape->vertices, shape->triangles};
    const surface in_place = {shape->vertex_count, shape->triangle_count, placed, shape->triangles};
    memset(pulls, 0, shape->vertex_count * sizeof *pulls);
    for (size_t t = 0; t < shape->triangle_count; t++) {
        const vec3 normal = surface_area_normal(&in_place, t);
        const double area = vec3_length(normal);
        const vec3 centroid = surface_centroid(&on_sphere, t);
        for (size_t k = 0; k < 3; k++) {
            pull *const on = &pulls[shape->triangles[t].corners[k]];
            *on = (pull){vec3_add_scaled(on->moment, area, centroid), vec3_add(on->normal, normal), on->area + area};
        }
    }
    for (size_t v = 1; v + 1 < shape->vertex_count; v++) {
        if (vec3_length(pulls[v].normal) < FLAT_ENOUGH * pulls[v].area) {
            continue;
        }
        const vec3 step = vec3_sub(vec3_scale(1 / pulls[v].area, pulls[v].moment), shape->vertices[v]);
        shape->vertices[v] = slide(shape, shape->vertices[v], step);
        placed[v] = place(shape, shape->vertices[v]);
    }
}

static hssbem_status check_crescent(const double radii[3], double curvature, size_t triangle_count)
{
    HSB_TRY(hsb_check_lengths("radius", radii));
    const double max_curvature = fmin(1 / radii[1], HSB_PI / radii[0]);
    if (!(fabs(curvature) < max_curvature)) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT,
                        "a curvature of %g would fold the crescent: with these radii its size must be under %g",
                        curvature, max_curvature);
    }
    if (triangle_count < FEWEST_TRIANGLES) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "%zu triangles are too few: ask for at least %d", triangle_count,
                        FEWEST_TRIANGLES);
    }
    return hsb_check_triangle_count((double)triangle_count);
}

static hssbem_status make_crescent(const double radii[3], double curvature, size_t triangle_count, arena *scratch,
                                   hssbem_mesh **mesh)
{
    HSB_TRY(check_crescent(radii, curvature, triangle_count));
    const size_t vertex_count = triangle_count / 2 + 2; /* by Euler's formula */
    ellipsoid shape = {{radii[0], radii[1], radii[2]}, curvature, pole_axis(radii), vertex_count, 0, NULL, NULL};
    shape.vertices = HSB_ALLOCATE(scratch, vertex_count, vec3);
    shape.triangles = HSB_ALLOCATE(scratch, triangle_count, triangle);
    vec3 *const placed = HSB_ALLOCATE(scratch, vertex_count, vec3);
    pull *const pulls = HSB_ALLOCATE(scratch, vertex_count, pull);
    HSB_TRY(hsb_arena_status(scratch));
    lay_rings(&shape);
    for (size_t v = 0; v < vertex_count; v++) {
        placed[v] = place(&shape, shape.vertices[v]);
    }
    for (size_t pass = 0; pass < RELAXATIONS; pass++) {
        relax(&shape, placed, pulls);
    }
    return hsb_mesh_from_surface(&(surface){vertex_count, shape.triangle_count, placed, shape.triangles}, mesh);
}

hssbem_status hssbem_mesh_create_crescent(const double radii[3], double curvature, size_t triangle_count,
                                          hssbem_mesh **mesh)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(radii);
    HSB_REQUIRE(mesh);
    arena scratch = {0};
    const hssbem_status status = make_crescent(radii, curvature, triangle_count, &scratch, mesh);
    hsb_arena_free(&scratch);
    return status;
}

hssbem_status hssbem_mesh_create_ellipsoid(const double radii[3], size_t triangle_count, hssbem_mesh **mesh)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(radii);
    HSB_REQUIRE(mesh);
    return hssbem_mesh_create_crescent(radii, 0, triangle_count, mesh);
}
