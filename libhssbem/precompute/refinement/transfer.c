/* Q u at a given point is u there, plus a weighted mean of the surplus: what u differs by from its interpolation on the
 * given triangles. The weight is the dual hat function 4 hat - 1, which is orthogonal to the other corners' hats. So
 * a force is spread as a bounded traction, and the forces of an even traction are spread as just that. */
#include "precompute/refinement/transfer.h"

#include "base/groups.h"
#include "base/status.h"
#include "kernel/panel.h"
#include "mesh/adjacency.h"

/* The mean normal around a point is shorter than this only in a fold that is closed to about a degree. */
static const double shortest_normal = 0.01;

typedef struct transfer_work {
    const level *given;
    const level *fine;
    adjacency neighbours; /* of the given surface */
    groups pieces;        /* the fine triangles of each given one */
    size_t *places;       /* for each fine point, one past its latest block */
    transfer *result;     /* up to the row at hand */
    size_t row;
} transfer_work;

static const vec3 identity[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

static transfer_block *block_at(const transfer_work *work, uint32_t point)
{
    size_t *const first = work->result->first;
    if (work->places[point] <= first[work->row]) {
        work->result->blocks[first[work->row + 1]].point = point;
        work->places[point] = ++first[work->row + 1];
    }
    return &work->result->blocks[work->places[point] - 1];
}

static void add_block(const transfer_work *work, uint32_t point, double weight, const vec3 rows[3])
{
    transfer_block *const entry = block_at(work, point);
    for (size_t i = 0; i < 3; i++) {
        entry->rows[i] = vec3_add_scaled(entry->rows[i], weight, rows[i]);
    }
}

static void find_hats(const panel *face, vec3 point, double hats[3])
{
    for (size_t k = 0; k < 3; k++) {
        const size_t facing = (k + 1) % 3;
        hats[k] = face->slopes[facing] * vec3_dot(face->outwards[facing], vec3_sub(face->corners[facing], point));
    }
}

/* The free corners of a triangle share the weights of its anchors, so that theirs still add up to 1. */
static double dual_hat(const panel *face, size_t free_count, size_t corner, const double hats[3])
{
    double anchored = 0;
    double free_corners = 0;
    for (size_t k = 0; k < 3; k++) {
        anchored += face->vertices[k] < free_count ? 0 : 4 * hats[k] - 1;
        free_corners += face->vertices[k] < free_count;
    }
    return 4 * hats[corner] - 1 + anchored / free_corners;
}

/* Adds `factor` times the integral of the weighted surplus over a piece of a given triangle. */
static void add_surplus(const transfer_work *work, const panel *face, size_t corner, size_t piece, const vec3 factor[3])
{
    const surface *const shape = &work->fine->job.boundary;
    double hats[3][3];
    double weights[3];
    for (size_t k = 0; k < 3; k++) {
        find_hats(face, surface_corner(shape, piece, k), hats[k]);
        weights[k] = dual_hat(face, work->given->part.free_count, corner, hats[k]);
    }
    const double twelfth = vec3_length(surface_area_normal(shape, piece)) / 12;
    const uint32_t *const given_points = work->fine->given_points;
    const uint32_t corners[3] = {given_points[face->vertices[0]], given_points[face->vertices[1]],
                                 given_points[face->vertices[2]]};
    for (size_t k = 0; k < 3; k++) {
        const uint32_t point = shape->triangles[piece].corners[k];
        if (point < work->fine->part.free_count && point != corners[0] && point != corners[1] && point != corners[2]) {
            const double share = twelfth * (weights[k] + weights[0] + weights[1] + weights[2]);
            add_block(work, point, share, factor);
            for (size_t j = 0; j < 3; j++) {
                add_block(work, corners[j], -share * hats[k][j], factor);
            }
        }
    }
}

/* With the point's area A and area normal N, a triangle with the normal n has the factor
 *     I / A + N (n - N / A)' / |N|^2.
 * The second term spreads the forces of an even pressure as just that, and keeps the volume of a solid that is nearly
 * incompressible. */
static void fill_free_row(const transfer_work *work)
{
    const surface *const shape = &work->given->job.boundary;
    const uint32_t *const first = work->neighbours.leaving + work->neighbours.first_leaving[work->row];
    const uint32_t *const end = work->neighbours.leaving + work->neighbours.first_leaving[work->row + 1];
    double area = 0;
    vec3 normal = {0, 0, 0};
    for (const uint32_t *side = first; side < end; side++) {
        area += vec3_length(surface_area_normal(shape, *side / 3)) / 3;
        normal = vec3_add_scaled(normal, 1.0 / 3, surface_area_normal(shape, *side / 3));
    }
    const vec3 inverse = vec3_scale(pow(fmax(vec3_length(normal), shortest_normal * area), -2), normal);
    add_block(work, work->fine->given_points[work->row], 1, identity);
    for (const uint32_t *side = first; side < end; side++) {
        const uint32_t t = *side / 3;
        const panel face = hsb_panel(shape, t);
        const vec3 tilt = vec3_add_scaled(face.normal, -1 / area, normal);
        vec3 factor[3];
        for (size_t i = 0; i < 3; i++) {
            factor[i] = vec3_add_scaled(vec3_scale(1 / area, identity[i]), vec3_component(inverse, i), tilt);
        }
        for (uint32_t i = work->pieces.first[t]; i < work->pieces.first[t + 1]; i++) {
            add_surplus(work, &face, *side % 3, work->pieces.members[i], factor);
        }
    }
}

/* The anchor's hat function, at the anchors around it. */
static void fill_anchor_row(const transfer_work *work)
{
    const surface *const shape = &work->fine->job.boundary;
    for (uint32_t at = work->neighbours.first_leaving[work->row]; at < work->neighbours.first_leaving[work->row + 1];
         at++) {
        const uint32_t side = work->neighbours.leaving[at];
        const panel face = hsb_panel(&work->given->job.boundary, side / 3);
        for (uint32_t i = 3 * work->pieces.first[side / 3]; i < 3 * work->pieces.first[side / 3 + 1]; i++) {
            const uint32_t point = shape->triangles[work->pieces.members[i / 3]].corners[i % 3];
            if (point >= work->fine->part.free_count && work->places[point] <= work->result->first[work->row]) {
                double hats[3];
                find_hats(&face, shape->vertices[point], hats);
                add_block(work, point, hats[side % 3], identity);
            }
        }
    }
}

hssbem_status hsb_find_transfer(const level *given, const level *fine, arena *owner, transfer *found)
{
    const surface *const shape = &given->job.boundary;
    const size_t piece_count = fine->job.boundary.triangle_count;
    transfer_work work = {.given = given, .fine = fine, .result = found};
    HSB_TRY(hsb_find_adjacency(shape, owner, &work.neighbours));
    HSB_TRY(hsb_group(piece_count, fine->ancestors, shape->triangle_count, owner, &work.pieces));
    /* A triangle in n pieces has at most n + 2 points, and each of its corners may have a block for all of them. */
    *found = (transfer){HSB_ALLOCATE(owner, shape->vertex_count + 1, size_t),
                        HSB_ALLOCATE(owner, 3 * (piece_count + 2 * shape->triangle_count), transfer_block)};
    work.places = HSB_ALLOCATE(owner, fine->part.point_count, size_t);
    HSB_TRY(hsb_arena_status(owner));
    for (work.row = 0; work.row < shape->vertex_count; work.row++) {
        found->first[work.row + 1] = found->first[work.row];
        if (work.row < given->part.free_count) {
            fill_free_row(&work);
        } else {
            fill_anchor_row(&work);
        }
    }
    return HSSBEM_OK;
}
