/* A piece's compliance as a revision of the former one. The rows of the points beside the wound are written out. */
#include "base/cholesky.h"
#include "base/lapack.h"
#include "base/status.h"
#include "precompute/cut/piece.h"

/* The stiffness of a vertex is about this many times the mean edge across its triangles. */
static const double stiffness_per_edge = 2;
/* No load on the border may meet less compliance than this share of the inverse of that. */
static const double least_compliance = 0.04;
/* A stiffness between anchors that is under this share of it is rounding, as for their rigid motions. */
static const double anchor_noise = 1e-4;

enum { RUN = 64 }; /* Columns are taken this many at a time, so that most of their rows are zeros that cost nothing. */

void hsb_piece_rows(const piece *own, matrix answers, matrix rows)
{
    for (size_t j = 0; j < rows.columns; j++) {
        for (size_t i = 0; i < rows.rows; i++) {
            *matrix_at(rows, i, j) = own->port_scales[i] * *matrix_at(answers, own->ports[i], j);
        }
    }
}

hssbem_status hsb_piece_columns(const piece *own, const uint32_t *ports, size_t first, matrix columns)
{
    arena scratch = {0};
    matrix units = matrix_allocate(&scratch, own->whole->count, RUN);
    matrix answers = matrix_allocate(&scratch, own->whole->count, RUN);
    hssbem_status status = hsb_arena_status(&scratch);
    for (size_t done = 0; status == HSSBEM_OK && done < columns.columns; done += RUN) {
        units.columns = answers.columns = size_min(RUN, columns.columns - done);
        hsb_matrix_zero(units);
        for (size_t j = 0; j < units.columns; j++) {
            const size_t port = ports != NULL ? ports[done + j] : first + done + j;
            *matrix_at(units, own->ports[port], j) = own->port_scales[port];
        }
        status = hsb_cut_multiply(own->whole, units, answers);
        hsb_piece_rows(own, answers, matrix_columns(columns, done, units.columns));
    }
    hsb_arena_free(&scratch);
    return status;
}

static void gather_kept_rows(const piece *own, const revised_hss *a, matrix from, matrix to)
{
    for (size_t j = 0; j < from.columns; j++) {
        for (size_t i = 0; i < a->point_count; i++) {
            if (a->old_points[i] != HSB_NONE) {
                matrix_add_vector(to, i, j, own->port_scales[3 * i], matrix_vector(from, a->old_points[i], j));
            }
        }
    }
}

static hssbem_status keep_rows(const piece *own, arena *owner, revised_hss *a)
{
    const revised_hss *const former = &own->whole->uncut.between_points;
    const size_t rank = former->factor.columns;
    const size_t anchor_rows = 3 * part_anchor_count(own->part);
    a->factor = matrix_allocate(owner, 3 * a->point_count, rank + own->whole->gain.columns);
    a->middle = matrix_allocate(owner, a->factor.columns, a->factor.columns);
    a->between_anchors = matrix_allocate(owner, anchor_rows, anchor_rows);
    HSB_TRY(hsb_arena_status(owner));
    gather_kept_rows(own, a, former->factor, a->factor);
    gather_kept_rows(own, a, own->whole->gain, matrix_columns(a->factor, rank, own->whole->gain.columns));
    hsb_matrix_copy(former->middle, a->middle);
    for (size_t k = rank; k < a->middle.rows; k++) {
        *matrix_at(a->middle, k, k) = 1;
    }
    const uint32_t *const anchors = a->old_points + a->free_count;
    for (size_t j = 0; j < anchor_rows; j++) {
        for (size_t i = 0; i < anchor_rows / 3 && anchors[j / 3] != HSB_NONE; i++) {
            if (anchors[i] != HSB_NONE) {
                matrix_add_vector(a->between_anchors, i, j, own->scale,
                                  matrix_vector(former->between_anchors, anchors[i] - former->free_count,
                                                3 * (anchors[j / 3] - former->free_count) + j % 3));
            }
        }
    }
    return HSSBEM_OK;
}

static void guess_stiffness(const surface *boundary, double *guesses, double *counts)
{
    for (size_t k = 0; k < 3 * boundary->triangle_count; k++) {
        const uint32_t v = boundary->triangles[k / 3].corners[k % 3];
        const double edge =
            vec3_distance(surface_corner(boundary, k / 3, (k + 1) % 3), surface_corner(boundary, k / 3, (k + 2) % 3));
        guesses[v] += (stiffness_per_edge * edge - guesses[v]) / ++counts[v];
    }
}

/* Sets what lifts the eigenvalues of a scaled block to a floor, if any is under that by more than the slack. */
static hssbem_status find_lift(matrix entries, double least, double slack, arena *scratch, matrix lift)
{
    const matrix vectors = matrix_allocate(scratch, entries.rows, entries.rows);
    double *const values = HSB_ALLOCATE(scratch, entries.rows, double);
    HSB_TRY(hsb_arena_status(scratch));
    hsb_matrix_copy(entries, vectors);
    for (size_t k = 0; k < entries.rows; k++) {
        *matrix_at(vectors, k, k) += slack - least;
    }
    if (hsb_cholesky(vectors)) {
        return HSSBEM_OK;
    }
    hsb_matrix_copy(entries, vectors);
    HSB_TRY(hsb_eigen(vectors, values));
    for (size_t k = 0; k < entries.rows; k++) {
        values[k] = sqrt(fmax(least - values[k], 0));
    }
    hsb_matrix_scale(NULL, vectors, values);
    hsb_multiply(1, vectors, AS_IS, vectors, TRANSPOSED, 0, lift);
    return HSSBEM_OK;
}

/* Anchors that a cut has parted can be left with a stiffness that is a little negative. That is mirrored. */
static hssbem_status mend_anchors(const revised_hss *a, const double *guesses, arena *scratch)
{
    matrix entries;
    HSB_TRY(hsb_revised_anchor_block(a, scratch, &entries));
    const matrix lift = matrix_allocate(scratch, entries.rows, entries.rows);
    double *const roots = HSB_ALLOCATE(scratch, 2 * entries.rows, double);
    HSB_TRY(hsb_arena_status(scratch));
    double *const inverses = roots + entries.rows;
    for (size_t k = 0; k < entries.rows; k++) {
        roots[k] = sqrt(guesses[a->free_count + k / 3]);
        inverses[k] = 1 / roots[k];
    }
    hsb_matrix_negate(entries);
    hsb_matrix_scale(inverses, entries, inverses);
    HSB_TRY(find_lift(entries, 0, anchor_noise, scratch, lift));
    hsb_matrix_scale(roots, lift, roots);
    hsb_matrix_add(-2, lift, a->between_anchors);
    return HSSBEM_OK;
}

/* Probes that crowd each other, or the surface, can leave the border's block a little short of definite. That is
 * lifted. The stiffness of a free point of the border is measured with the rest of the border held. */
static hssbem_status measure_border(const revised_hss *a, const double *guesses, arena *scratch, double *stiffness)
{
    size_t count = 0;
    while (count < a->border_count && a->border[count] < a->free_count) {
        count++;
    }
    const matrix entries = matrix_allocate(scratch, 3 * count, 3 * count);
    const matrix lift = matrix_allocate(scratch, entries.rows, entries.rows);
    double *const roots = HSB_ALLOCATE(scratch, entries.rows, double);
    HSB_TRY(hsb_arena_status(scratch));
    for (size_t b = 0; b < count; b++) {
        hsb_matrix_copy(matrix_block(a->columns, 3 * (size_t)a->border[b], 0, 3, entries.rows),
                        matrix_point_rows(entries, b, 1));
        roots[3 * b] = roots[3 * b + 1] = roots[3 * b + 2] = sqrt(guesses[a->border[b]]);
    }
    hsb_matrix_add_transpose(entries);
    hsb_matrix_scale(roots, entries, roots);
    HSB_TRY(find_lift(entries, least_compliance, 0, scratch, lift));
    hsb_matrix_add(1, lift, entries);
    HSB_TRY(hsb_invert_definite(entries, &(thread_pool){0}));
    hsb_matrix_mirror(entries);
    hsb_matrix_scale(roots, entries, roots);
    for (size_t k = 0; k < entries.rows; k++) {
        roots[k] = 1 / roots[k];
    }
    hsb_matrix_scale(roots, lift, roots);
    for (size_t b = 0; b < count; b++) {
        hsb_matrix_add(0.5, matrix_point_rows(lift, b, 1), matrix_point_rows(a->columns, a->border[b], 1));
        hsb_matrix_copy(matrix_block(entries, 3 * b, 3 * b, 3, 3),
                        matrix_view(stiffness + 9 * (size_t)a->border[b], 3, 3));
    }
    return HSSBEM_OK;
}

static hssbem_status find_stiffness(const piece *own, const revised_hss *a, arena *scratch, double *stiffness)
{
    double *const guesses = HSB_ALLOCATE(scratch, 2 * a->point_count, double);
    HSB_TRY(hsb_arena_status(scratch));
    guess_stiffness(&own->job.boundary, guesses, guesses + a->point_count);
    HSB_TRY(measure_border(a, guesses, scratch, stiffness));
    HSB_TRY(mend_anchors(a, guesses, scratch));
    for (size_t i = 0; i < a->point_count; i++) {
        mat3 *const entries = (mat3 *)stiffness + i;
        if (own->vertices[i] < own->cut->former_count && (a->old_points[i] != HSB_NONE || i >= a->free_count)) {
            const point_axes *const axes = &own->cut->part->galerkin->axes[own->vertices[i]];
            for (size_t k = 0; k < 3; k++) {
                mat3_add_dyad(entries, vec3_scale(own->scale, axis_force(axes, k)), axis_force(axes, k));
            }
        } else if (i >= a->free_count) {
            const mat3 identity = mat3_identity();
            *entries = mat3_scale(guesses[i], &identity);
        }
    }
    return HSSBEM_OK;
}

static hssbem_status write_border(const piece *own, const uint32_t *ports, arena *owner, revised_hss *a)
{
    a->columns = matrix_allocate(owner, 3 * a->point_count, 3 * a->border_count);
    HSB_TRY(hsb_arena_status(owner));
    HSB_TRY(hsb_piece_columns(own, ports, 0, a->columns));
    for (size_t b = 0; b < a->border_count; b++) {
        const matrix rows = matrix_point_rows(a->columns, a->border[b], 1);
        hsb_matrix_add(-0.5, rows, rows);
    }
    return HSSBEM_OK;
}

hssbem_status hsb_piece_compliance(const piece *own, arena *owner, loose_compliance *loose)
{
    const size_t count = own->part->point_count;
    const revised_hss *const former = &own->whole->uncut.between_points;
    revised_hss *const a = loose->revised = HSB_ALLOCATE(owner, 1, revised_hss);
    uint32_t *const old_points = HSB_ALLOCATE(owner, count, uint32_t);
    uint32_t *const border = HSB_ALLOCATE(owner, count, uint32_t);
    uint32_t *const ports = HSB_ALLOCATE(owner, 3 * count, uint32_t);
    mat3 *const transforms = HSB_ALLOCATE(owner, count, mat3);
    loose->vertex_stiffness = HSB_ALLOCATE(owner, 9 * count, double);
    HSB_TRY(hsb_arena_status(owner));
    *a = (revised_hss){.old = former->old,
                       .point_count = count,
                       .free_count = own->part->free_count,
                       .old_points = old_points,
                       .transforms = transforms,
                       .border = border};
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t v = own->vertices[i];
        old_points[i] = own->cut->vertices[v].is_on_border ? HSB_NONE : v;
        if (old_points[i] != HSB_NONE) {
            transforms[i] = mat3_scale(own->port_scales[3 * (size_t)i], &former->transforms[v]);
            continue;
        }
        for (uint32_t k = 0; k < 3; k++) {
            ports[3 * a->border_count + k] = 3 * i + k;
        }
        border[a->border_count++] = i;
    }
    HSB_TRY(keep_rows(own, owner, a));
    HSB_TRY(write_border(own, ports, owner, a));
    arena scratch = {0};
    const hssbem_status status = find_stiffness(own, a, &scratch, loose->vertex_stiffness);
    hsb_arena_free(&scratch);
    return status;
}
