/* How many cells a material gets, and what their cases add to a response. */
#include "precompute/cell_cases.h"

#include "base/status.h"
#include "bem/gradient_loads.h"

/* A frame's cost grows as the square of the count of cells. A mesh does not resolve cells of fewer triangles. */
enum { MAX_MAIN_CELLS = 48, TRIANGLES_PER_CELL = 4 };
/* A flat cell bends within itself, and misses the stretch of that. So a thin solid gets more cells, each of which holds
 * about this many cubes of its mean thickness. It is no round number, so that rounding decides no box's count. */
static const double cubes_per_cell = 6.013;
/* An inclusion has one cell, and one more for each time that it holds this volume. A part fits into a unit ball. */
static const double inclusion_cell_volume = 0.25;

static size_t resolved(size_t count, size_t triangle_count)
{
    return size_max(size_min(count, triangle_count / TRIANGLES_PER_CELL), 1);
}

static double volume_behind(const surface *shape, size_t first, size_t count)
{
    double volume = 0;
    for (size_t t = first; t < first + count; t++) {
        volume += vec3_dot(surface_area_normal(shape, t), surface_centroid(shape, t)) / 3;
    }
    return volume;
}

size_t hsb_main_cell_count(const surface *boundary)
{
    double area = 0;
    for (size_t t = 0; t < boundary->triangle_count; t++) {
        area += vec3_length(surface_area_normal(boundary, t));
    }
    const double volume = volume_behind(boundary, 0, boundary->triangle_count);
    const double wanted = volume / pow(2 * volume / area, 3) / cubes_per_cell;
    return resolved((size_t)fmin(fmax(wanted, MAIN_CELLS), MAX_MAIN_CELLS), boundary->triangle_count);
}

/* Beyond LARGEST_POISSON only an inclusion's whole volume is stiffened, so only one cell can know of that. */
size_t hsb_shell_cell_count(const hidden_surfaces *hidden, size_t shell)
{
    const hidden_shell *const own = &hidden->shells[shell];
    if (shell_is_cavity(own) || own->inside.poisson > LARGEST_POISSON) {
        return !shell_is_cavity(own);
    }
    const double volume = volume_behind(&hidden->shape, own->first_triangle, own->triangle_count);
    return resolved(1 + (size_t)(fabs(volume) / inclusion_cell_volume), own->triangle_count);
}

hssbem_status hsb_slice_material(const surface *boundary, size_t count, const thread_pool *pool, arena *owner,
                                 solid_response *response, material_cells *made)
{
    HSB_TRY(hsb_partition(boundary, count, owner, &made->pieces));
    const thread_pool stages[2] = {hsb_pool_stage(pool, 0, 0.5), hsb_pool_stage(pool, 0.5, 1)};
    HSB_TRY(hsb_find_near_pairs(boundary, &stages[0], owner, &made->near));
    HSB_TRY(hsb_gradient_loads(boundary, &made->near, fmin(made->material.poisson, LARGEST_POISSON), &made->pieces,
                               &stages[1], owner, &made->loads));
    hsb_arena_drop(owner, made->pieces.solid.facets);
    made->pieces.solid = (sliced_solid){0};
    for (size_t c = 0; c < count; c++) {
        const piece_moments *const piece = &made->pieces.pieces[c];
        response->cells[made->first + c] =
            (part_cell){piece->centre, piece->volume, made->material.shear_modulus, bulk_modulus(made->material)};
        for (size_t k = 0; k < CELL_ROWS; k++) {
            response->case_resultants[first_cell_case(response, made) + CELL_ROWS * c + k] = cell_load_resultant(k);
        }
    }
    return HSSBEM_OK;
}

void hsb_add_cell_works(const material_cells *cells, matrix works, matrix rest_works, solid_response *response)
{
    const size_t first = first_cell_case(response, cells);
    relative_material computed = cells->material;
    computed.poisson = fmin(computed.poisson, LARGEST_POISSON);
    /* The carrying fields do not know of a volume that is stiffened, and their pressure changes it less. */
    const double stiffened_share = 1 - bulk_modulus(computed) / bulk_modulus(cells->material);
    for (size_t k = 0; k < RIGID_COUNT; k++) {
        for (size_t c = 0; c < cells->pieces.piece_count; c++) {
            const piece_moments *const piece = &cells->pieces.pieces[c];
            const mat3 gradient = hsb_mean_carrying_gradient(computed, k, piece->centre, &piece->covariance);
            for (size_t j = 0; j < 3; j++) {
                matrix_add_vector(rest_works, 3 * c + j, k, 1, gradient.columns[j]);
            }
            double *const entries = matrix_at(rest_works, CELL_ROWS * c, k);
            const double excess = stiffened_share * (entries[0] + entries[4] + entries[8]) / 3;
            for (size_t j = 0; j < CELL_ROWS; j += 4) {
                entries[j] -= excess;
            }
        }
    }
    hsb_matrix_add(1, works, matrix_block(response->case_works, first, first, works.rows, works.rows));
    hsb_matrix_add(1, rest_works, matrix_block(response->case_works, first, 0, works.rows, RIGID_COUNT));
    hsb_matrix_transpose(rest_works, matrix_block(response->case_works, 0, first, RIGID_COUNT, works.rows));
}

/* Fitted to organs, a bar and a sheet, with MAIN_CELLS cells and T triangles: the faces have 5,500 + 190 T^0.5 points
 * and 70 T^0.5 panels. A point costs 85 flops for each panel. A triangle costs 3e5 for those that it touches, 4,000
 * for each other near pair, and 30 for each far one.
 */
void hsb_add_cell_cost(size_t triangle_count, size_t count, route_cost *cost)
{
    const double triangles = (double)triangle_count;
    const double share = sqrt((double)(count - 1) / (MAIN_CELLS - 1));
    const double points = share * (5500 + 190 * sqrt(triangles));
    const double panels = triangles + share * 70 * sqrt(triangles) / 2;
    const double near_count = hsb_guess_near_pairs(triangle_count);
    cost->other_flops += 85 * points * panels + 4000 * near_count + triangles * (3e5 + 30 * triangles);
    cost->peak_bytes += near_count * (sizeof(pair_integrals) + sizeof(uint32_t));
    const double load_rows = 3 * (triangles + triangles / 2);
    cost->peak_bytes += sizeof(double) * (load_rows + CELL_ROWS * (double)count) * CELL_ROWS * (double)count;
}

void hsb_find_point_cells(const surface *boundary, const partition *pieces, uint32_t *point_cells)
{
    for (size_t k = 0; k < 3 * boundary->triangle_count; k++) {
        point_cells[boundary->triangles[k / 3].corners[k % 3]] = pieces->triangle_pieces[k / 3];
    }
}
