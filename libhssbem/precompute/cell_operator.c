/* The cells' works on each other's answers are their compliance Gamma. Its inverse is K, and the answers times K are
 * Psi. Both are formed in double precision, since a slender solid is far softer in bending than single precision spans.
 */
#include "precompute/cell_operator.h"

#include "base/cholesky.h"
#include "base/lapack.h"
#include "base/status.h"
#include "hss/splice.h"
#include "precompute/body_force.h"
#include "precompute/cell_variation.h"
#include "precompute/loose.h"

/* Nothing moves a cell that anchors enclose. It is given at most this many times its own stiffness, or that of the
 * main material if it is softer. */
static const double max_stiffening = 1e3;
/* The cells of a free part may turn against its mean axes by this share of what bends it. */
static const double lag_share = 0.01;
/* Steps of smoothing for each point of a mean cell. They spread a blend over about a third of the cell's width. */
static const double smoothing_steps = 0.4;

typedef struct cell_work {
    const solid_response *response;
    size_t count;
    part_cell *cells;
    matrix merging; /* from the response's cases of cells to those of the cells that are kept */
    matrix stiffness;
    arena scratch;
} cell_work;

/* Writes the 9x9 block that scales a change of volume, a distortion and a rotation by three factors. */
static void write_isotropic(double dilating, double distorting, double rotating, matrix written)
{
    for (size_t a = 0; a < CELL_ROWS; a++) {
        for (size_t b = 0; b < CELL_ROWS; b++) {
            const bool mirrored = a == 3 * (b % 3) + b / 3;
            *matrix_at(written, a, b) = (a == b) * (distorting + rotating) / 2 +
                                        mirrored * (distorting - rotating) / 2 +
                                        (a % 4 == 0 && b % 4 == 0) * (dilating - distorting) / 3;
        }
    }
}

static matrix block_of(matrix all, size_t row_cell, size_t column_cell)
{
    return matrix_block(all, CELL_ROWS * row_cell, CELL_ROWS * column_cell, CELL_ROWS, CELL_ROWS);
}

static size_t nearest_cell(const cell_work *work, vec3 point)
{
    size_t nearest = 0;
    for (size_t c = 1; c < work->count; c++) {
        const part_cell *const cells = work->response->cells;
        nearest = vec3_distance(cells[c].centre, point) < vec3_distance(cells[nearest].centre, point) ? c : nearest;
    }
    return nearest;
}

/* The inclusions for which there is no room join the nearest cell. Its gradient is then a mean that is weighted by
 * stiffness, for which K - D is still semidefinite, and still zero on a uniform gradient. */
static void merge_cells(const cell_work *work)
{
    const solid_response *const response = work->response;
    for (size_t pass = 0; pass < 2; pass++) {
        for (size_t piece = 0; piece < response->cell_count; piece++) {
            const part_cell *const added = &response->cells[piece];
            const size_t c = piece < work->count ? piece : nearest_cell(work, added->centre);
            part_cell *const cell = &work->cells[c];
            if (pass == 0) {
                const double share = added->volume / (cell->volume += added->volume);
                cell->centre = vec3_add_scaled(cell->centre, share, vec3_sub(added->centre, cell->centre));
                cell->shear_modulus += share * (added->shear_modulus - cell->shear_modulus);
                cell->bulk_modulus += share * (added->bulk_modulus - cell->bulk_modulus);
                continue;
            }
            const double share = added->volume / cell->volume;
            const double shear_share = share * added->shear_modulus / cell->shear_modulus;
            write_isotropic(share * added->bulk_modulus / cell->bulk_modulus, shear_share, shear_share,
                            block_of(work->merging, piece, c));
        }
    }
}

/* The result is in the scratch arena. */
static hssbem_status multiply(cell_work *work, matrix a, orientation of_a, matrix b, matrix *product)
{
    *product = matrix_allocate(&work->scratch, of_a == AS_IS ? a.rows : a.columns, b.columns);
    HSB_TRY(hsb_arena_status(&work->scratch));
    hsb_multiply(1, a, of_a, b, AS_IS, 0, *product);
    return HSSBEM_OK;
}

/* Finds the eigenpairs of S' A S. */
static hssbem_status scaled_eigen(cell_work *work, matrix a, matrix scale, double *values, matrix *vectors)
{
    matrix half;
    HSB_TRY(multiply(work, a, AS_IS, scale, &half));
    HSB_TRY(multiply(work, scale, TRANSPOSED, half, vectors));
    hsb_arena_drop(&work->scratch, half.data);
    return hsb_eigen(*vectors, values);
}

/* Adds  weight v v'  for each column v, and overwrites the columns and the weights. */
static void add_dyads(matrix vectors, double *weights, matrix sum)
{
    for (size_t k = 0; k < vectors.columns; k++) {
        weights[k] = sqrt(weights[k]);
    }
    hsb_matrix_scale(NULL, vectors, weights);
    hsb_gram(1, vectors, AS_IS, 1, sum);
    hsb_matrix_mirror(sum);
}

/* Finds K from Gamma. */
static hssbem_status invert(cell_work *work, matrix compliance)
{
    const matrix root = matrix_allocate(&work->scratch, work->stiffness.rows, work->stiffness.rows);
    double *const values = HSB_ALLOCATE(&work->scratch, root.rows, double);
    HSB_TRY(hsb_arena_status(&work->scratch));
    for (size_t c = 0; c < work->count; c++) {
        const part_cell *const cell = &work->cells[c];
        const double shear = sqrt(2 * fmax(cell->shear_modulus, 1) * cell->volume);
        write_isotropic(sqrt(3 * fmax(cell->bulk_modulus, 1) * cell->volume), shear, shear, block_of(root, c, c));
    }
    matrix scale;
    matrix vectors;
    matrix loads;
    HSB_TRY(multiply(work, work->merging, AS_IS, root, &scale));
    HSB_TRY(scaled_eigen(work, compliance, scale, values, &vectors));
    HSB_TRY(multiply(work, root, AS_IS, vectors, &loads));
    /* A negative eigenvalue shows how large the errors are, and none is trusted below that. */
    const double least = fmax(1 / max_stiffening, -values[root.rows - 1]);
    for (size_t k = 0; k < root.rows; k++) {
        values[k] = 1 / fmax(values[k], least);
    }
    add_dyads(loads, values, work->stiffness);
    return HSSBEM_OK;
}

/* Adds D times a sign. */
static void add_linear(const cell_work *work, double sign, matrix sum)
{
    for (size_t c = 0; c < work->count; c++) {
        const part_cell *const cell = &work->cells[c];
        double entries[CELL_ROWS * CELL_ROWS];
        const matrix linear = matrix_view(entries, CELL_ROWS, CELL_ROWS);
        write_isotropic(3 * cell->bulk_modulus, 2 * cell->shear_modulus, 0, linear);
        hsb_matrix_add(sign * cell->volume, linear, block_of(sum, c, c));
    }
}

static double weight_of(const part_cell *cell)
{
    return cell->shear_modulus * cell->volume;
}

static double total_weight(const cell_work *work)
{
    double total = 0;
    for (size_t c = 0; c < work->count; c++) {
        total += weight_of(&work->cells[c]);
    }
    return total;
}

/* K - D is the energy of what varies within the cells. Errors of the mesh and of the route can make a little of it
 * negative, which a large strain would exploit, so that is put back. If the energy is that of a free solid, what they
 * give a uniform gradient is taken out first. */
static hssbem_status make_semidefinite(cell_work *work, bool is_free, matrix energy)
{
    const size_t size = energy.rows;
    const matrix scale = matrix_allocate(&work->scratch, size, size);
    double *const roots = HSB_ALLOCATE(&work->scratch, size, double);
    double *const values = HSB_ALLOCATE(&work->scratch, size, double);
    HSB_TRY(hsb_arena_status(&work->scratch));
    const double total = total_weight(work);
    for (size_t j = 0; j < size; j++) {
        roots[j] = sqrt(weight_of(&work->cells[j / CELL_ROWS]));
        for (size_t i = j % CELL_ROWS; i < size; i += CELL_ROWS) {
            *matrix_at(scale, i, j) = (i == j ? 1 / roots[j] : 0) - (is_free ? roots[j] / total : 0);
        }
    }
    matrix vectors;
    HSB_TRY(scaled_eigen(work, energy, scale, values, &vectors));
    for (size_t k = 0; k < size; k++) {
        values[k] = fmax(values[k], 0);
    }
    hsb_matrix_scale(roots, vectors, NULL);
    hsb_matrix_zero(energy);
    add_dyads(vectors, values, energy);
    return HSSBEM_OK;
}

/* With H held, the anchors have the stiffness  S = Psi K^-1 Psi' - C,  in their rows. Letting them go takes
 * Psi' S^-1 Psi  from K. Only a shift of them all costs nothing, and it is stopped. */
static hssbem_status let_anchors_go(cell_work *work, const model_part *part, matrix shapes, matrix stiffness)
{
    const size_t rows = ROWS_PER_POINT * part_anchor_count(part);
    const matrix held = matrix_allocate(&work->scratch, rows, rows);
    const matrix forces = matrix_allocate(&work->scratch, stiffness.rows, rows);
    const matrix factor = matrix_allocate(&work->scratch, stiffness.rows, stiffness.rows);
    HSB_TRY(hsb_arena_status(&work->scratch));
    hss_matrix between;
    HSB_TRY(hsb_loose_anchor_block(&work->response->loose, part->free_count, &work->scratch, &between));
    HSB_TRY(hsb_hss_copy_columns(&between, 0, held));
    hsb_matrix_copy(work->stiffness, stiffness);
    hsb_matrix_copy(work->stiffness, factor);
    HSB_TRY(hsb_factor_definite(factor, &(thread_pool){0}));
    hsb_matrix_transpose(matrix_rows(shapes, shapes.rows - rows, rows), forces);
    hsb_solve_lower(FROM_LEFT, factor, AS_IS, forces);
    hsb_gram(1, forces, TRANSPOSED, -1, held);
    for (size_t j = 0; j < rows; j++) {
        for (size_t i = j; i < rows; i += ROWS_PER_POINT) {
            *matrix_at(held, i, j) += 1 / (double)rows;
        }
    }
    hsb_matrix_transpose(matrix_rows(shapes, shapes.rows - rows, rows), forces);
    HSB_TRY(hsb_eliminate(held, forces, stiffness, &(thread_pool){0}));
    hsb_matrix_mirror(stiffness);
    hsb_arena_drop(&work->scratch, held.data);
    return HSSBEM_OK;
}

/* About the largest eigenvalue of Gamma, in units of the cells' own compliance in shear. */
static double softness_of(const solid_response *response, matrix compliance)
{
    double square = 0;
    for (size_t j = 0; j < compliance.columns; j++) {
        for (size_t i = 0; i < compliance.rows; i++) {
            const double entry = 2 * *matrix_at(compliance, i, j);
            square +=
                entry * entry * weight_of(&response->cells[i / CELL_ROWS]) * weight_of(&response->cells[j / CELL_ROWS]);
        }
    }
    return sqrt(square);
}

/* A part without anchors is held by its mean axes. How far a turn N of all its cells lags behind those is a small
 * difference, which a coarse mesh can make negative. So Gamma is inverted with  slack N N'  added, and the turn is then
 * eliminated, which leaves the free stiffness. It is put back with its own compliance, or with a share of that
 * of the softest shape: a far stiffer one would hold Newton's method to short steps. */
static hssbem_status invert_relieved(cell_work *work, matrix compliance, matrix free_stiffness)
{
    const matrix turns = matrix_allocate(&work->scratch, compliance.rows, 3);
    HSB_TRY(hsb_arena_status(&work->scratch));
    const mat3 axes = mat3_identity();
    for (size_t k = 0; k < 3; k++) {
        for (size_t j = 0; j < compliance.rows / 3; j++) {
            matrix_add_vector(turns, j, k, 1, vec3_cross(axes.columns[k], axes.columns[j % 3]));
        }
    }
    const double weight = total_weight(work);
    const double least_lag = lag_share * softness_of(work->response, compliance) / (4 * weight);
    const double slack = max_stiffening / weight;
    hsb_multiply(slack, turns, AS_IS, turns, TRANSPOSED, 1, compliance);
    HSB_TRY(invert(work, compliance));
    const matrix kept_turns = matrix_rows(turns, 0, free_stiffness.rows);
    double values[3];
    matrix vectors;
    matrix turned;
    matrix forces;
    HSB_TRY(scaled_eigen(work, work->stiffness, kept_turns, values, &vectors));
    HSB_TRY(multiply(work, kept_turns, AS_IS, vectors, &turned));
    HSB_TRY(multiply(work, work->stiffness, AS_IS, turned, &forces));
    hsb_matrix_copy(work->stiffness, free_stiffness);
    for (size_t k = 0; k < 3; k++) {
        const matrix force = matrix_columns(forces, k, 1);
        const double lag = fmax(1 / values[k] - slack, least_lag);
        hsb_multiply(-1 / values[k], force, AS_IS, force, TRANSPOSED, 1, free_stiffness);
        hsb_multiply((1 / (values[k] * lag) - 1) / values[k], force, AS_IS, force, TRANSPOSED, 1, work->stiffness);
    }
    return HSSBEM_OK;
}

/* Lets each point's shares of the cells diffuse along the surface, so that two lobes that touch do not blend. */
static hssbem_status find_blends(cell_work *work, const surface *boundary, cell_blend *blends)
{
    const size_t count = work->count;
    matrix shares = matrix_allocate(&work->scratch, count, boundary->vertex_count);
    matrix sums = matrix_allocate(&work->scratch, count, boundary->vertex_count);
    double *const factors = HSB_ALLOCATE(&work->scratch, boundary->vertex_count, double);
    HSB_TRY(hsb_arena_status(&work->scratch));
    for (size_t k = 0; k < 3 * boundary->triangle_count; k++) {
        factors[boundary->triangles[k / 3].corners[k % 3]] += 3;
    }
    for (size_t point = 0; point < boundary->vertex_count; point++) {
        *matrix_at(shares, work->response->point_cells[point], point) = 1;
        factors[point] = 1 / factors[point];
    }
    for (size_t step = 0; (double)(step * count) < smoothing_steps * (double)boundary->vertex_count; step++) {
        hsb_matrix_zero(sums);
        for (const triangle *t = boundary->triangles; t < boundary->triangles + boundary->triangle_count; t++) {
            for (size_t c = 0; c < count; c++) {
                const double sum = *matrix_at(shares, c, t->corners[0]) + *matrix_at(shares, c, t->corners[1]) +
                                   *matrix_at(shares, c, t->corners[2]);
                for (size_t k = 0; k < 3; k++) {
                    *matrix_at(sums, c, t->corners[k]) += sum;
                }
            }
        }
        hsb_matrix_copy(sums, shares);
        hsb_matrix_scale(NULL, shares, factors);
    }
    for (size_t point = 0; point < boundary->vertex_count; point++) {
        blends[point] = hsb_blend_of_cell_scores(count, matrix_at(shares, 0, point));
    }
    return HSSBEM_OK;
}

static hssbem_status keep_hidden_states(cell_work *work, arena *owner, cell_set *set)
{
    const hidden_response *const hidden = work->response->hidden;
    const size_t size = hidden_state_size(&hidden->surfaces);
    matrix states;
    HSB_TRY(multiply(work, matrix_columns(hidden->states, load_case_count(work->response), work->merging.rows), AS_IS,
                     work->merging, &states));
    float *const kept = HSB_ALLOCATE(owner, size * states.columns, float);
    float *const own = HSB_ALLOCATE(owner, size * hidden->own_states.columns, float);
    HSB_TRY(hsb_arena_status(owner));
    hsb_matrix_narrow(states, 1, size, kept);
    hsb_matrix_narrow(hidden->own_states, 1, size, own);
    set->hidden_states = kept;
    set->shell_states = own;
    return HSSBEM_OK;
}

static hssbem_status find(cell_work *work, const surface *boundary, const model_part *part, arena *owner, cell_set *set,
                          matrix shapes)
{
    const solid_response *const response = work->response;
    const size_t first = load_case_count(response);
    const size_t size = shapes.columns;
    const size_t all = CELL_ROWS * response->cell_count;
    work->cells = HSB_ALLOCATE(owner, work->count, part_cell);
    work->stiffness = matrix_allocate(owner, size, size);
    work->merging = matrix_allocate(&work->scratch, all, size);
    const matrix compliance = matrix_allocate(&work->scratch, all, all);
    const matrix free_stiffness = matrix_allocate(&work->scratch, size, size);
    cell_blend *const blends = HSB_ALLOCATE(owner, part->point_count, cell_blend);
    const matrix case_loads = matrix_allocate(owner, size, first);
    partition_step *const steps = HSB_ALLOCATE(owner, response->plan.count, partition_step);
    HSB_TRY(hsb_arena_status(owner));
    HSB_TRY(hsb_arena_status(&work->scratch));
    *set = (cell_set){.count = work->count,
                      .cells = work->cells,
                      .blends = blends,
                      .stiffness = work->stiffness.data,
                      .case_loads = case_loads.data,
                      .main_count = response->main_cell_count,
                      .plan = {response->plan.count, steps}};
    for (size_t k = 0; k < response->plan.count; k++) {
        steps[k] = response->plan.steps[k];
    }

    merge_cells(work);
    hsb_matrix_copy(matrix_block(response->case_works, first, first, all, all), compliance);
    HSB_TRY(part_anchor_count(part) > 0 ? invert(work, compliance) : invert_relieved(work, compliance, free_stiffness));
    matrix amounts;
    HSB_TRY(multiply(work, work->merging, AS_IS, work->stiffness, &amounts));
    hsb_multiply(1, matrix_columns(response->fields, first, all), AS_IS, amounts, AS_IS, 0, shapes);
    hsb_multiply(1, amounts, TRANSPOSED, matrix_block(response->case_works, first, 0, all, first), AS_IS, 0,
                 case_loads);
    if (part_anchor_count(part) > 0) {
        HSB_TRY(let_anchors_go(work, part, shapes, free_stiffness));
    }
    add_linear(work, -1, free_stiffness);
    HSB_TRY(make_semidefinite(work, true, free_stiffness));
    HSB_TRY(hsb_factor_variation(free_stiffness, owner, set));
    add_linear(work, -1, work->stiffness);
    HSB_TRY(make_semidefinite(work, false, work->stiffness));
    add_linear(work, 1, work->stiffness);
    HSB_TRY(find_blends(work, boundary, blends));
    return response->hidden != NULL ? keep_hidden_states(work, owner, set) : HSSBEM_OK;
}

hssbem_status hsb_find_cells(const surface *boundary, const model_part *part, const solid_response *response,
                             arena *scratch, arena *owner, cell_set *set, matrix *shapes)
{
    cell_work work = {.response = response, .count = size_min(response->cell_count, MAX_CELLS)};
    *shapes = matrix_allocate(scratch, response->fields.rows, CELL_ROWS * work.count);
    HSB_TRY(hsb_arena_status(scratch));
    const hssbem_status status = find(&work, boundary, part, owner, set, *shapes);
    hsb_arena_free(&work.scratch);
    return status;
}

hssbem_status hsb_store_cell_shapes(const model_part *part, matrix shapes, arena *owner, galerkin_operator *made)
{
    const size_t width = cell_width(&made->cells);
    float *const stored = HSB_ALLOCATE(owner, made->compliance.padded_rows * width, float);
    HSB_TRY(hsb_arena_status(owner));
    for (size_t row = 0; row < shapes.rows; row++) {
        const size_t point = row / ROWS_PER_POINT;
        const size_t k = row % ROWS_PER_POINT;
        const vec3 axis =
            point < part->free_count ? axis_force(&made->axes[point], k) : axis_vector(&made->axes[point], k);
        for (size_t j = 0; j < shapes.columns; j++) {
            stored[(made->compliance.point_rows[point] + k) * width + j] =
                (float)vec3_dot(axis, matrix_vector(shapes, point, j));
        }
    }
    made->cells.shapes = stored;
    return HSSBEM_OK;
}

/* There are three eigenproblems and several products, on about sixteen square matrices, one tall one, and the anchors'.
 */
route_cost hsb_cell_operator_cost(const model_part *part, size_t count)
{
    const double size = CELL_ROWS * (double)count;
    const double rows = ROWS_PER_POINT * (double)part->point_count;
    const double held = ROWS_PER_POINT * (double)part_anchor_count(part);
    return (route_cost){.blas_flops = (60 * size + 2 * rows) * size * size + (held / 3 + 6 * size) * held * held,
                        .peak_bytes = sizeof(double) * ((rows + held + 16 * size) * size + 2 * held * held),
                        .result_bytes = (sizeof(float) * rows + 1.5 * sizeof(double) * size) * size};
}
