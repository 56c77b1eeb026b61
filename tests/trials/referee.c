/* Every triangle is tried, and only bounding boxes spare any work. */
#include "trials/referee.h"

#include <stdlib.h>

typedef struct facet {
    const uint32_t *vertices;
    vector corners[3];
} facet;

typedef struct extent {
    vector low, high;
} extent;

static facet facet_of(outline shape, size_t index)
{
    const uint32_t *const v = hssbem_mesh_triangles(shape.mesh) + 3 * index;
    return (facet){v, {vector_at(shape.places, v[0]), vector_at(shape.places, v[1]), vector_at(shape.places, v[2])}};
}

/* This is six times the signed volume of a tetrahedron. */
static double orientation(vector a, vector b, vector c, vector d)
{
    return dot(plus(b, -1, a), cross(plus(c, -1, a), plus(d, -1, a)));
}

double largest_shift(outline shape, const double *places)
{
    double largest = 0;
    for (size_t v = 0; v < hssbem_mesh_vertex_count(shape.mesh); v++) {
        largest = fmax(largest, distance_between(vector_at(shape.places, v), vector_at(places, v)));
    }
    return largest;
}

double enclosed_volume(outline shape)
{
    double sum = 0;
    for (size_t t = 0; t < hssbem_mesh_triangle_count(shape.mesh); t++) {
        const facet face = facet_of(shape, t);
        sum += orientation(vector_at(shape.places, 0), face.corners[0], face.corners[1], face.corners[2]);
    }
    return sum / 6;
}

/* Rounding decides the side of a point that is in a triangle's plane, so a volume under this counts as none. It is a
 * nanometre over a square millimetre. */
static const double FLAT_VOLUME = 1e-15;

static bool goes_through(vector start, vector end, const facet *face)
{
    const vector *const c = face->corners;
    const double before = orientation(c[0], c[1], c[2], start);
    const double after = orientation(c[0], c[1], c[2], end);
    if (fmin(before, after) > -FLAT_VOLUME || fmax(before, after) < FLAT_VOLUME) {
        return false;
    }
    for (size_t k = 0; k < 3; k++) {
        if (after * orientation(start, end, c[k], c[(k + 1) % 3]) < 0) {
            return false;
        }
    }
    return true;
}

/* A ray from inside leaves once more than it enters. Its direction is along no edge of a regular mesh. */
bool encloses(outline shape, vector point)
{
    const vector far_away = plus(point, 10, (vector){sqrt(2), sqrt(3), -sqrt(5)});
    bool is_inside = false;
    for (size_t t = 0; t < hssbem_mesh_triangle_count(shape.mesh); t++) {
        const facet face = facet_of(shape, t);
        is_inside ^= goes_through(point, far_away, &face);
    }
    return is_inside;
}

static double point_to_segment(vector point, vector start, vector end)
{
    const vector along = plus(end, -1, start);
    const double share = dot(plus(point, -1, start), along) / dot(along, along);
    return distance_between(point, plus(start, share > 1 ? 1 : share > 0 ? share : 0, along));
}

/* It is infinite unless the point lies over the triangle. */
static double height_over(vector point, const facet *face)
{
    const vector *const c = face->corners;
    const vector normal = direction_of(cross(plus(c[1], -1, c[0]), plus(c[2], -1, c[0])));
    for (size_t k = 0; k < 3; k++) {
        if (orientation(c[k], c[(k + 1) % 3], point, plus(c[k], 1, normal)) <= 0) {
            return HUGE_VAL;
        }
    }
    return fabs(dot(normal, plus(point, -1, c[0])));
}

/* The closest points are at an end of one segment, unless their common perpendicular meets both. */
static double segment_to_segment(vector a, vector b, vector c, vector d)
{
    const vector normal = direction_of(cross(plus(b, -1, a), plus(d, -1, c)));
    const vector over_a = plus(a, 1, normal);
    const vector over_c = plus(c, 1, normal);
    if (orientation(a, b, over_a, c) * orientation(a, b, over_a, d) < 0 &&
        orientation(c, d, over_c, a) * orientation(c, d, over_c, b) < 0) {
        return fabs(dot(normal, plus(c, -1, a)));
    }
    return fmin(fmin(point_to_segment(a, c, d), point_to_segment(b, c, d)),
                fmin(point_to_segment(c, a, b), point_to_segment(d, a, b)));
}

double distance_to_segment(outline shape, vector start, vector end)
{
    double least = encloses(shape, start) ? 0 : HUGE_VAL;
    for (size_t t = 0; t < hssbem_mesh_triangle_count(shape.mesh) && least > 0; t++) {
        const facet face = facet_of(shape, t);
        const vector *const c = face.corners;
        if (point_to_segment(c[0], start, end) > least + distance_between(c[0], c[1]) + distance_between(c[0], c[2])) {
            continue;
        }
        least = goes_through(start, end, &face) ? 0 : least;
        least = fmin(least, fmin(height_over(start, &face), height_over(end, &face)));
        for (size_t k = 0; k < 3; k++) {
            least = fmin(least, segment_to_segment(start, end, c[k], c[(k + 1) % 3]));
        }
    }
    return least;
}

static extent extent_of(const facet *face)
{
    const vector *const c = face->corners;
    return (extent){
        {fmin(c[0].x, fmin(c[1].x, c[2].x)), fmin(c[0].y, fmin(c[1].y, c[2].y)), fmin(c[0].z, fmin(c[1].z, c[2].z))},
        {fmax(c[0].x, fmax(c[1].x, c[2].x)), fmax(c[0].y, fmax(c[1].y, c[2].y)), fmax(c[0].z, fmax(c[1].z, c[2].z))}};
}

static bool extents_meet(const extent *a, const extent *b)
{
    return a->low.x <= b->high.x && b->low.x <= a->high.x && a->low.y <= b->high.y && b->low.y <= a->high.y &&
           a->low.z <= b->high.z && b->low.z <= a->high.z;
}

static bool facets_cross(facet first, facet second, bool of_one_shape)
{
    bool does_cross = false;
    for (size_t k = 0; k < 3; k++) {
        const uint32_t v = first.vertices[k];
        if (of_one_shape && (v == second.vertices[0] || v == second.vertices[1] || v == second.vertices[2])) {
            return false;
        }
        does_cross = does_cross || goes_through(first.corners[k], first.corners[(k + 1) % 3], &second) ||
                     goes_through(second.corners[k], second.corners[(k + 1) % 3], &first);
    }
    return does_cross;
}

static bool surfaces_cross(outline first, outline second, bool are_one)
{
    const size_t count = hssbem_mesh_triangle_count(second.mesh);
    extent *const extents = malloc(count * sizeof *extents);
    if (extents == NULL) {
        abort();
    }
    for (size_t j = 0; j < count; j++) {
        const facet face = facet_of(second, j);
        extents[j] = extent_of(&face);
    }
    bool does_cross = false;
    for (size_t i = 0; i < hssbem_mesh_triangle_count(first.mesh) && !does_cross; i++) {
        const facet face = facet_of(first, i);
        const extent own = extent_of(&face);
        for (size_t j = are_one ? i + 1 : 0; j < count && !does_cross; j++) {
            does_cross = extents_meet(&own, &extents[j]) && facets_cross(face, facet_of(second, j), are_one);
        }
    }
    free(extents);
    return does_cross;
}

bool crosses_itself(outline shape)
{
    return surfaces_cross(shape, shape, true);
}

bool overlap(outline first, outline second)
{
    return surfaces_cross(first, second, false) || encloses(first, vector_at(second.places, 0)) ||
           encloses(second, vector_at(first.places, 0));
}
