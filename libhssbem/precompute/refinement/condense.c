/* Of the transfer, T joins free points to free points and anchors to anchors, and E joins free points to anchors. The
 * compliance C becomes  T C T' + E + E'.  E is what a free point reads of an anchor's displacement, and the share of
 * its force that falls straight on that anchor. */
#include "precompute/refinement/condense.h"

#include "base/status.h"
#include "precompute/inclusions/inclusions.h"
#include "precompute/refinement/transfer.h"

enum { STRIP_POINTS = 64 }; /* enough columns for BLAS to run at its pace */

typedef struct condensing {
    const level *given;
    const level *fine;
    transfer map;
} condensing;

static bool is_direct(const condensing *work, size_t point, const transfer_block *entry)
{
    return point < work->given->part.free_count && entry->point >= work->fine->part.free_count;
}

/* to += T from, in the rows from a point on. */
static void gather(const condensing *work, size_t first_point, matrix from, matrix to)
{
    for (size_t j = 0; j < from.columns; j++) {
        for (size_t i = first_point; i < work->given->part.point_count; i++) {
            vec3 sum = vec3_load(matrix_at(to, 3 * i, j));
            for (size_t b = work->map.first[i]; b < work->map.first[i + 1]; b++) {
                const transfer_block *const entry = &work->map.blocks[b];
                const vec3 *const rows = entry->rows;
                const vec3 x = vec3_load(matrix_at(from, 3 * (size_t)entry->point, j));
                if (!is_direct(work, i, entry)) {
                    sum = vec3_add(sum, (vec3){vec3_dot(rows[0], x), vec3_dot(rows[1], x), vec3_dot(rows[2], x)});
                }
            }
            vec3_store(sum, matrix_at(to, 3 * i, j));
        }
    }
}

/* Writes out a point's three columns of T' and of E'. `given_numbers` inverts the level's given_points. */
static void spread(const condensing *work, size_t point, const uint32_t *given_numbers, matrix loads, matrix direct)
{
    for (size_t b = work->map.first[point]; b < work->map.first[point + 1]; b++) {
        const transfer_block *const entry = &work->map.blocks[b];
        for (size_t k = 0; k < 3; k++) {
            vec3_store(entry->rows[k], is_direct(work, point, entry)
                                           ? matrix_at(direct, 3 * (size_t)given_numbers[entry->point], k)
                                           : matrix_at(loads, 3 * (size_t)entry->point, k));
        }
    }
}

static hssbem_status fill_compliance(const condensing *work, const hss_matrix *fine, const thread_pool *pool,
                                     arena *scratch, matrix dense)
{
    const size_t count = work->given->part.point_count;
    const matrix loads = matrix_allocate(scratch, 3 * work->fine->part.point_count, 3 * (size_t)STRIP_POINTS);
    const matrix answers = matrix_allocate(scratch, loads.rows, loads.columns);
    uint32_t *const given_numbers = HSB_ALLOCATE(scratch, work->fine->part.point_count, uint32_t);
    HSB_TRY(hsb_arena_status(scratch));
    for (uint32_t i = 0; i < count; i++) {
        given_numbers[work->fine->given_points[i]] = i;
    }
    for (size_t first = 0; first < count; first += STRIP_POINTS) {
        HSB_TRY(hsb_report(pool, (double)first / (double)count));
        const size_t width = 3 * size_min(STRIP_POINTS, count - first);
        const matrix strip = matrix_columns(dense, 3 * first, width);
        hsb_matrix_zero(loads);
        for (size_t j = 0; j < width; j += 3) {
            spread(work, first + j / 3, given_numbers, matrix_columns(loads, j, 3), matrix_columns(strip, j, 3));
        }
        HSB_TRY(hsb_hss_multiply(fine, matrix_columns(loads, 0, width), matrix_columns(answers, 0, width)));
        gather(work, first, matrix_columns(answers, 0, width), strip);
    }
    hsb_matrix_mirror(dense);
    return HSSBEM_OK;
}

/* Makes a level whose boundary is the shells of another. */
static hssbem_status view_shells(const level *given, const level *at, arena *owner, level *view)
{
    const surface *const shape = &at->hidden.shape;
    uint32_t *const ancestors = HSB_ALLOCATE(owner, shape->triangle_count, uint32_t);
    uint32_t *const given_points = HSB_ALLOCATE(owner, given->hidden.shape.vertex_count, uint32_t);
    HSB_TRY(hsb_arena_status(owner));
    for (size_t t = 0; t < shape->triangle_count; t++) {
        ancestors[t] =
            at->ancestors[at->job.boundary.triangle_count + t] - (uint32_t)given->job.boundary.triangle_count;
    }
    for (size_t i = 0; i < given->hidden.shape.vertex_count; i++) {
        given_points[i] = at->given_points[given->part.point_count + i] - (uint32_t)at->part.point_count;
    }
    *view = (level){.job.boundary = *shape,
                    .part.point_count = shape->vertex_count,
                    .ancestors = ancestors,
                    .given_points = given_points};
    return HSSBEM_OK;
}

/* A given hidden vertex reads displacements as a free point does, and collects forces as an anchor does. */
static hssbem_status condense_hidden(const level *given, const level *fine, arena *scratch, arena *owner,
                                     hidden_response *hidden)
{
    level views[2];
    HSB_TRY(view_shells(given, given, scratch, &views[0]));
    HSB_TRY(view_shells(given, fine, scratch, &views[1]));
    const size_t rows = 3 * views[0].part.point_count;
    const size_t fine_rows = 3 * views[1].part.point_count;
    const matrix states = matrix_allocate(owner, 2 * rows, hidden->states.columns);
    const matrix own_states = matrix_allocate(owner, 2 * rows, rows);
    const matrix fine_loads = matrix_allocate(scratch, fine_rows, 2 * fine_rows);
    const matrix given_loads = matrix_allocate(scratch, rows, 2 * fine_rows);
    HSB_TRY(hsb_arena_status(owner));
    HSB_TRY(hsb_arena_status(scratch));
    hsb_matrix_transpose(hidden->own_states, fine_loads);
    for (size_t half = 0; half < 2; half++) {
        views[0].part.free_count = half == 0 ? views[0].part.point_count : 0;
        views[1].part.free_count = half == 0 ? views[1].part.point_count : 0;
        condensing work = {.given = &views[0], .fine = &views[1]};
        HSB_TRY(hsb_find_transfer(work.given, work.fine, scratch, &work.map));
        gather(&work, 0, matrix_rows(hidden->states, half * fine_rows, fine_rows),
               matrix_rows(states, half * rows, rows));
        if (half == 0) {
            gather(&work, 0, fine_loads, given_loads);
            hsb_matrix_transpose(given_loads, hidden->own_states);
        }
        gather(&work, 0, matrix_block(hidden->own_states, half * fine_rows, 0, fine_rows, rows),
               matrix_rows(own_states, half * rows, rows));
    }
    hidden->states = states;
    hidden->own_states = own_states;
    return hsb_gather_shells(&given->job, &given->part, owner, &hidden->surfaces);
}

static hssbem_status condense(const level *given, const level *fine, const thread_pool *pool, arena *scratch,
                              arena *owner, solid_response *response)
{
    condensing work = {.given = given, .fine = fine};
    HSB_TRY(hsb_find_transfer(given, fine, scratch, &work.map));
    const size_t rows = 3 * given->part.point_count;
    const matrix dense = matrix_allocate(owner, rows, rows);
    const matrix fields = matrix_allocate(owner, rows, response->fields.columns);
    uint32_t *const point_cells = HSB_ALLOCATE(owner, given->part.point_count, uint32_t);
    HSB_TRY(hsb_arena_status(owner));
    for (size_t i = 0; i < given->part.point_count; i++) {
        point_cells[i] = response->point_cells[fine->given_points[i]];
    }
    response->point_cells = point_cells;
    HSB_TRY(fill_compliance(&work, &response->loose.compliance, pool, scratch, dense));
    gather(&work, 0, response->fields, fields);
    response->fields = fields;
    if (response->hidden != NULL) {
        HSB_TRY(condense_hidden(given, fine, scratch, owner, response->hidden));
    }
    return hsb_hss_from_dense(dense, true, owner, &response->loose.compliance);
}

hssbem_status hsb_condense(const level *given, const level *fine, const thread_pool *pool, arena *owner,
                           solid_response *response)
{
    arena scratch = {0};
    const hssbem_status status = condense(given, fine, pool, &scratch, owner, response);
    hsb_arena_free(&scratch);
    return status;
}

double hsb_condensing_flops(const level *given, double fine_bytes)
{
    return 2 * fine_bytes / sizeof(double) * 3 * (double)given->part.point_count;
}

double hsb_condensing_bytes(const level *given, const level *fine)
{
    const double rows = 3 * (double)given->part.point_count;
    /* A strip of loads and one of answers, and about twice as much again inside the product. */
    const double strips = 6 * (3 * (double)fine->part.point_count) * (3 * STRIP_POINTS);
    return sizeof(double) * (rows * rows + strips);
}
