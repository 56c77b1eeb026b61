/* The stiffness and the weight of each inclusion, and the pressure in each cavity. */
#include "precompute/inclusions/filling.h"

#include "base/lapack.h"
#include "base/status.h"
#include "bem/dense_stiffness.h"
#include "precompute/cell_cases.h"

static const double slicing_share = 0.3; /* of an inclusion's progress */

/* The material of one inclusion. It is bounded by its own shell, which comes first, and by those just inside. */
typedef struct region {
    const hidden_shell *shell;
    surface boundary;
    uint32_t *vertices; /* the hidden vertex that each of its own is */
    matrix stiffness;
    matrix loads; /* for each body force */
    material_cells cells;
} region;

static bool bounds(const hidden_surfaces *hidden, size_t s, size_t inclusion)
{
    return s == inclusion || hidden->shells[s].parent == inclusion;
}

/* Returns a surface that has only its counts set. */
static surface measure_region(const hidden_surfaces *hidden, size_t inclusion)
{
    surface counts = {0};
    for (size_t s = inclusion; s < hidden->shell_count; s++) {
        if (bounds(hidden, s, inclusion)) {
            counts.vertex_count += hidden->shells[s].vertex_count;
            counts.triangle_count += hidden->shells[s].triangle_count;
        }
    }
    return counts;
}

static hssbem_status open_region(const hidden_surfaces *hidden, size_t inclusion, arena *owner, region *made)
{
    const surface counts = measure_region(hidden, inclusion);
    const size_t rows = ROWS_PER_POINT * counts.vertex_count;
    vec3 *const vertices = HSB_ALLOCATE(owner, counts.vertex_count, vec3);
    triangle *const triangles = HSB_ALLOCATE(owner, counts.triangle_count, triangle);
    *made = (region){.shell = &hidden->shells[inclusion],
                     .boundary = {0, 0, vertices, triangles},
                     .vertices = HSB_ALLOCATE(owner, counts.vertex_count, uint32_t),
                     .stiffness = matrix_allocate(owner, rows, rows),
                     .loads = matrix_allocate(owner, rows, RIGID_COUNT)};
    HSB_TRY(hsb_arena_status(owner));
    surface *const boundary = &made->boundary;
    for (size_t s = inclusion; s < hidden->shell_count; s++) {
        const hidden_shell *const shell = &hidden->shells[s];
        if (!bounds(hidden, s, inclusion)) {
            continue;
        }
        for (size_t t = 0; t < shell->triangle_count; t++) {
            const triangle outward = triangle_shifted(hidden->shape.triangles[shell->first_triangle + t],
                                                      (uint32_t)boundary->vertex_count - shell->first_vertex);
            triangles[boundary->triangle_count++] = s == inclusion ? outward : triangle_turned(outward);
        }
        for (uint32_t v = shell->first_vertex; v < shell->first_vertex + shell->vertex_count; v++) {
            made->vertices[boundary->vertex_count] = v;
            vertices[boundary->vertex_count++] = hidden->shape.vertices[v];
        }
    }
    return HSSBEM_OK;
}

/* In a stiff inclusion, the noise of the quadrature would act as a spring to the ground. */
static hssbem_status free_rigid_motions(const region *piece, arena *scratch)
{
    const matrix stiffness = piece->stiffness;
    const matrix rigid =
        hsb_rigid_columns(piece->boundary.vertex_count, piece->boundary.vertices, stiffness.rows, scratch);
    const matrix noise = matrix_allocate(scratch, stiffness.rows, RIGID_COUNT);
    HSB_TRY(hsb_arena_status(scratch));
    HSB_TRY(hsb_orthonormalize(rigid));
    hsb_multiply(1, stiffness, AS_IS, rigid, AS_IS, 0, noise);
    hsb_multiply(-1, noise, AS_IS, rigid, TRANSPOSED, 1, stiffness);
    hsb_multiply(1, stiffness, TRANSPOSED, rigid, AS_IS, 0, noise);
    hsb_multiply(-1, rigid, AS_IS, noise, TRANSPOSED, 1, stiffness);
    return HSSBEM_OK;
}

/* With a carrying field's displacements u and forces f, the loads are K u - f, and the works  energies - u' K u. */
static hssbem_status weigh(const region *piece, relative_material material, arena *scratch, solid_response *response)
{
    const inner_loads *const of_cells = &piece->cells.loads;
    const matrix rest_works = matrix_allocate(scratch, of_cells->works.rows, RIGID_COUNT);
    carrying_fields carried;
    HSB_TRY(hsb_carry_body_forces(&piece->boundary, material, scratch, &carried));
    hsb_multiply(1, piece->stiffness, AS_IS, carried.displacements, AS_IS, 0, piece->loads);
    hsb_multiply(-1, carried.displacements, TRANSPOSED, piece->loads, AS_IS, 1, carried.energies);
    hsb_matrix_add(-1, carried.forces, piece->loads);
    hsb_matrix_add(1, carried.energies, response->case_works);
    for (size_t k = 0; k < RIGID_COUNT; k++) {
        screw_add_scaled(&response->case_resultants[k], 1, carried.resultants[k]);
    }
    hsb_multiply(-1, of_cells->forces, TRANSPOSED, carried.displacements, AS_IS, 0, rest_works);
    hsb_add_cell_works(&piece->cells, of_cells->works, rest_works, response);
    return HSSBEM_OK;
}

/* Adds the nodal forces of a unit pressure behind some triangles, and returns the volume behind them. */
static double add_pressure(const surface *shape, size_t first, size_t count, matrix forces)
{
    const vec3 origin = surface_corner(shape, first, 0);
    double volume = 0;
    for (size_t t = first; t < first + count; t++) {
        const vec3 normal = surface_area_normal(shape, t);
        for (size_t k = 0; k < 3; k++) {
            matrix_add_vector(forces, shape->triangles[t].corners[k], 0, 1.0 / 3, normal);
        }
        volume += vec3_dot(normal, vec3_sub(surface_corner(shape, t, 0), origin)) / 3;
    }
    return volume;
}

/* The bulk modulus that the integrals cannot give resists a change of the whole volume. */
static hssbem_status stiffen_volume(const region *piece, double missing_modulus, arena *scratch)
{
    const matrix pressure = matrix_allocate(scratch, piece->stiffness.rows, 1);
    HSB_TRY(hsb_arena_status(scratch));
    const double volume = add_pressure(&piece->boundary, 0, piece->boundary.triangle_count, pressure);
    hsb_multiply(missing_modulus / volume, pressure, AS_IS, pressure, TRANSPOSED, 1, piece->stiffness);
    return HSSBEM_OK;
}

/* Adds the region's rows from one of its vertices on to a system whose rows start at the hidden vertex `skipped`. */
static void scatter(const region *piece, size_t first, size_t skipped, size_t cell_case, matrix stiffness, matrix loads)
{
    for (size_t j = 0; j < piece->stiffness.columns; j++) {
        const size_t column = ROWS_PER_POINT * (size_t)piece->vertices[j / ROWS_PER_POINT] + j % ROWS_PER_POINT;
        for (size_t v = first; v < piece->boundary.vertex_count; v++) {
            matrix_add_vector(stiffness, piece->vertices[v] - skipped, column, 1,
                              matrix_vector(piece->stiffness, v, j));
        }
    }
    const matrix of_cells = piece->cells.loads.forces;
    for (size_t v = first; v < piece->boundary.vertex_count; v++) {
        for (size_t k = 0; k < RIGID_COUNT; k++) {
            matrix_add_vector(loads, piece->vertices[v] - skipped, k, 1, matrix_vector(piece->loads, v, k));
        }
        for (size_t k = 0; k < of_cells.columns; k++) {
            matrix_add_vector(loads, piece->vertices[v] - skipped, cell_case + k, 1, matrix_vector(of_cells, v, k));
        }
    }
}

static hssbem_status add_inclusion(size_t inclusion, size_t first_cell, const thread_pool *pool, arena *scratch,
                                   solid_response *response, const filling *made)
{
    region piece;
    HSB_TRY(open_region(&response->hidden->surfaces, inclusion, scratch, &piece));
    relative_material computed = piece.shell->inside;
    computed.poisson = fmin(computed.poisson, LARGEST_POISSON);
    const thread_pool stages[2] = {hsb_pool_stage(pool, 0, slicing_share), hsb_pool_stage(pool, slicing_share, 1)};
    piece.cells = (material_cells){.material = piece.shell->inside, .first = first_cell};
    HSB_TRY(hsb_slice_material(&piece.boundary, hsb_shell_cell_count(&response->hidden->surfaces, inclusion),
                               &stages[0], scratch, response, &piece.cells));
    HSB_TRY(hsb_dense_loaded_stiffness(&piece.boundary, &piece.cells.near, computed.poisson, &stages[1],
                                       piece.stiffness, &piece.cells.loads));
    for (size_t j = 0; j < piece.cells.loads.works.columns; j++) {
        hsb_matrix_scale(NULL, matrix_columns(piece.cells.loads.works, j, 1), &(double){1 / computed.shear_modulus});
    }
    for (size_t j = 0; j < piece.stiffness.columns; j++) {
        hsb_matrix_scale(NULL, matrix_columns(piece.stiffness, j, 1), &computed.shear_modulus);
    }
    HSB_TRY(free_rigid_motions(&piece, scratch));
    HSB_TRY(weigh(&piece, computed, scratch, response));
    HSB_TRY(stiffen_volume(&piece, bulk_modulus(piece.shell->inside) - bulk_modulus(computed), scratch));
    const size_t cell_case = first_cell_case(response, &piece.cells);
    scatter(&piece, 0, 0, cell_case, made->stiffness, made->loads);
    scatter(&piece, piece.shell->vertex_count, (made->loads.rows - made->around_loads.rows) / ROWS_PER_POINT, cell_case,
            made->around_stiffness, made->around_loads);
    return HSSBEM_OK;
}

hssbem_status hsb_assemble_filling(size_t outermost_count, const thread_pool *pool, arena *owner,
                                   solid_response *response, filling *made)
{
    const hidden_surfaces *const hidden = &response->hidden->surfaces;
    const size_t rows = ROWS_PER_POINT * hidden->shape.vertex_count;
    const size_t inner_rows = rows - ROWS_PER_POINT * outermost_count;
    *made =
        (filling){matrix_allocate(owner, rows, rows), matrix_allocate(owner, rows, response->case_count),
                  matrix_allocate(owner, inner_rows, rows), matrix_allocate(owner, inner_rows, response->case_count)};
    hssbem_status status = hsb_arena_status(owner);
    size_t pressure_case = RIGID_COUNT;
    size_t first_cell = response->cell_count;
    for (size_t s = 0; s < hidden->shell_count; s++) {
        first_cell -= hsb_shell_cell_count(hidden, s);
    }
    for (size_t s = 0; s < hidden->shell_count && status == HSSBEM_OK; s++) {
        const hidden_shell *const shell = &hidden->shells[s];
        if (shell_is_cavity(shell)) {
            add_pressure(&hidden->shape, shell->first_triangle, shell->triangle_count,
                         matrix_columns(made->loads, pressure_case++, 1));
            continue;
        }
        const double whole = (double)hidden->shape.vertex_count;
        const thread_pool stage =
            hsb_pool_stage(pool, shell->first_vertex / whole, (shell->first_vertex + shell->vertex_count) / whole);
        arena scratch = {0};
        status = add_inclusion(s, first_cell, &stage, &scratch, response, made);
        first_cell += hsb_shell_cell_count(hidden, s);
        hsb_arena_free(&scratch);
    }
    return status;
}

/* The dense route's cost stands in for that of an inclusion's stiffness, which is nine tenths of it. */
hssbem_status hsb_predict_filling(const hidden_surfaces *hidden, route_cost *cost)
{
    *cost = (route_cost){0};
    for (size_t s = 0; s < hidden->shell_count; s++) {
        route_cost one = {0};
        if (!shell_is_cavity(&hidden->shells[s])) {
            const surface boundary = measure_region(hidden, s);
            HSB_TRY(hsb_dense_route.predict(&(compliance_problem){.boundary = boundary}, &one));
            hsb_add_cell_cost(boundary.triangle_count, hsb_shell_cell_count(hidden, s), &one);
        }
        cost->blas_flops += one.blas_flops;
        cost->other_flops += one.other_flops;
        cost->peak_bytes = fmax(cost->peak_bytes, one.peak_bytes);
    }
    return HSSBEM_OK;
}
