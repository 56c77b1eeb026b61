/* The hidden shells of a piece, and their state. */
#include "base/lapack.h"
#include "base/status.h"
#include "precompute/body_force.h"
#include "precompute/cut/piece.h"
#include "precompute/load_cases.h"

/* The readings of the hidden state are kept down to this share of the tolerance, as in a build. */
static const double reading_share = 0.1;

static void add_shell(const piece *own, const hidden_shell *former, hidden_surfaces *made, vec3 *vertices,
                      triangle *triangles, uint32_t *former_vertices)
{
    const surface *const shape = &own->cut->part->hidden->shape;
    const uint32_t offset = (uint32_t)made->shape.vertex_count - former->first_vertex;
    for (uint32_t v = former->first_vertex; v < former->first_vertex + former->vertex_count; v++) {
        former_vertices[made->shape.vertex_count] = v;
        vertices[made->shape.vertex_count++] = piece_position(own, shape->vertices[v]);
    }
    for (size_t t = 0; t < former->triangle_count; t++) {
        triangles[made->shape.triangle_count++] =
            triangle_shifted(shape->triangles[former->first_triangle + t], offset);
    }
}

hssbem_status hsb_piece_shells(const piece *own, arena *owner, hidden_response **hidden, uint32_t *former_vertices,
                               uint32_t *former_cavities)
{
    const hidden_surfaces *const former = own->cut->part->hidden;
    if (former == NULL) {
        return HSSBEM_OK;
    }
    hidden_response *const response = HSB_ALLOCATE(owner, 1, hidden_response);
    hidden_shell *const shells = HSB_ALLOCATE(owner, former->shell_count, hidden_shell);
    uint32_t *const numbers = HSB_ALLOCATE(owner, former->shell_count, uint32_t);
    vec3 *const vertices = HSB_ALLOCATE(owner, former->shape.vertex_count, vec3);
    triangle *const triangles = HSB_ALLOCATE(owner, former->shape.triangle_count, triangle);
    hidden_surfaces made = {.shape = {.vertices = vertices, .triangles = triangles},
                            .shells = shells,
                            .meshes = HSB_ALLOCATE(owner, former->shell_count, hssbem_mesh *)};
    HSB_TRY(hsb_arena_status(owner));
    for (uint32_t s = 0, cavity = 0; s < former->shell_count; cavity += shell_is_cavity(&former->shells[s++])) {
        hidden_shell shell = former->shells[s];
        if (own->cut->vertices[own->cut->part->point_count + shell.first_vertex].piece != own->number) {
            continue;
        }
        shell.parent = shell.parent != HSB_NONE ? numbers[shell.parent] : HSB_NONE;
        shell.first_vertex = (uint32_t)made.shape.vertex_count;
        shell.first_triangle = (uint32_t)made.shape.triangle_count;
        add_shell(own, &former->shells[s], &made, vertices, triangles, former_vertices);
        if (shell_is_cavity(&shell)) {
            former_cavities[made.cavity_count++] = cavity;
        }
        numbers[s] = (uint32_t)made.shell_count;
        made.meshes[made.shell_count] = former->meshes[s];
        shells[made.shell_count++] = shell;
    }
    response->surfaces = made;
    *hidden = made.shell_count > 0 ? response : NULL;
    return HSSBEM_OK;
}

/* What fills a shell weighs more than the main material would by this volume of that. */
static double excess_of(const hidden_surfaces *hidden, const double *volumes, size_t s)
{
    double excess = (hidden->shells[s].inside.density - 1) * volumes[s];
    for (size_t inner = s + 1; inner < hidden->shell_count; inner++) {
        if (hidden->shells[inner].parent == s) {
            excess += excess_of(hidden, volumes, inner) - (hidden->shells[s].inside.density - 1) * volumes[inner];
        }
    }
    return excess;
}

/* Adds the carrying fields to the hidden state under the body forces. The excess weight of what fills an outermost
 * shell becomes a load on that shell, in the pattern of the carrying field's forces. */
static hssbem_status carry_shells(const piece *own, arena *owner, matrix loads, solid_response *response)
{
    const hidden_surfaces *const hidden = &response->hidden->surfaces;
    double *const volumes = HSB_ALLOCATE(owner, hidden->shell_count, double);
    HSB_TRY(hsb_arena_status(owner));
    for (size_t s = hidden->shell_count; s-- > 0;) {
        const hidden_shell *const shell = &hidden->shells[s];
        surface shape = hidden->shape;
        shape.triangles += shell->first_triangle;
        shape.triangle_count = shell->triangle_count;
        carrying_fields carried;
        HSB_TRY(hsb_carry_body_forces(&shape, (relative_material){1, own->cut->poisson, 1}, owner, &carried));
        volumes[s] = carried.resultants[TURNING_COUNT].at[0];
        const double excess = excess_of(hidden, volumes, s) / volumes[s];
        const matrix forces = matrix_point_rows(carried.forces, shell->first_vertex, shell->vertex_count);
        const matrix states = response->hidden->states;
        hsb_matrix_add(1, matrix_point_rows(carried.displacements, shell->first_vertex, shell->vertex_count),
                       matrix_point_rows(states, shell->first_vertex, shell->vertex_count));
        hsb_matrix_add(
            -1 - excess, forces,
            matrix_point_rows(states, hidden->shape.vertex_count + shell->first_vertex, shell->vertex_count));
        for (size_t k = 0; shell->parent == HSB_NONE && k < RIGID_COUNT; k++) {
            screw_add_scaled(&response->case_resultants[k], excess, carried.resultants[k]);
        }
        hsb_matrix_add(shell->parent == HSB_NONE ? -excess : 0, forces,
                       matrix_point_rows(loads, shell->first_vertex, shell->vertex_count));
    }
    return HSSBEM_OK;
}

/* Gives the body forces their hidden state and their work on the cavities, and adds the answer to the excess weight. */
static hssbem_status add_body_forces(const piece *own, matrix others, arena *owner, solid_response *response)
{
    const port_layout *const ports = &own->layout;
    const size_t point_rows = ports->hidden_displacements;
    const matrix states = matrix_columns(response->hidden->states, 0, RIGID_COUNT);
    const matrix loads = matrix_allocate(owner, states.rows / 2, RIGID_COUNT);
    const matrix answers = matrix_allocate(owner, ports->count, RIGID_COUNT);
    carrying_fields carried;
    HSB_TRY(hsb_carry_body_forces(&own->job.boundary, (relative_material){1, own->cut->poisson, 1}, owner, &carried));
    hsb_matrix_copy(matrix_point_rows(carried.forces, 0, own->part->free_count), carried.displacements);
    const matrix works = matrix_columns(response->case_works, 0, RIGID_COUNT);
    const matrix own_works = matrix_rows(works, 0, RIGID_COUNT);
    const matrix other_works = matrix_rows(works, RIGID_COUNT, works.rows - RIGID_COUNT);
    hsb_multiply(-1, matrix_rows(others, 0, point_rows), TRANSPOSED, carried.displacements, AS_IS, 0, states);
    hsb_multiply(-1, matrix_block(others, 0, states.rows, point_rows, ports->cells - ports->cavities), TRANSPOSED,
                 carried.displacements, AS_IS, 0, matrix_rows(other_works, 0, ports->cells - ports->cavities));
    HSB_TRY(carry_shells(own, owner, loads, response));

    hsb_multiply(1, matrix_columns(others, 0, loads.rows), AS_IS, loads, AS_IS, 0, answers);
    hsb_multiply(1, matrix_rows(states, 0, loads.rows), TRANSPOSED, loads, AS_IS, 1, own_works);
    hsb_matrix_add(1, matrix_rows(answers, point_rows, states.rows), states);
    hsb_multiply(1, loads, TRANSPOSED, states, AS_IS, 1, own_works);
    hsb_matrix_add(1, matrix_rows(answers, 0, point_rows), response->fields);
    hsb_matrix_add(1, matrix_rows(answers, ports->cavities, other_works.rows), other_works);
    hsb_matrix_transpose(other_works,
                         matrix_block(response->case_works, 0, RIGID_COUNT, RIGID_COUNT, other_works.rows));
    return HSSBEM_OK;
}

/* With the answers F of the hidden ports, and F' F = L L' in the order of the largest pivots, the readings are the
 * first columns of F times the inverse of L', and the states are L. Both sides are scaled so that a unit has about unit
 * energy. */
static hssbem_status find_readings(const piece *own, const solid_response *response, matrix answers, arena *owner,
                                   matrix *readings, matrix *states)
{
    const size_t count = answers.columns;
    const surface *const shells = &response->hidden->surfaces.shape;
    double area = 0;
    for (size_t t = 0; t < shells->triangle_count; t++) {
        area += vec3_length(surface_area_normal(shells, t));
    }
    const double root = pow(4 * area / (double)shells->vertex_count, 0.25);
    const matrix scaled = matrix_allocate(owner, answers.rows, count);
    const matrix gram = matrix_allocate(owner, count, count);
    double *const scales = HSB_ALLOCATE(owner, answers.rows + count, double);
    size_t *const order = HSB_ALLOCATE(owner, count, size_t);
    HSB_TRY(hsb_arena_status(owner));
    for (size_t row = 0; row < answers.rows; row++) {
        scales[row] =
            pow(row_stiffness(response->loose.vertex_stiffness, row), row < 3 * own->part->free_count ? 0.5 : -0.5);
    }
    double *const column_scales = scales + answers.rows;
    for (size_t j = 0; j < count; j++) {
        column_scales[j] = j < count / 2 ? root : 1 / root;
    }
    hsb_matrix_copy(answers, scaled);
    hsb_matrix_scale(scales, scaled, column_scales);
    hsb_gram(1, scaled, TRANSPOSED, 0, gram);
    size_t rank;
    HSB_TRY(hsb_pivoted_cholesky(gram, reading_share * own->cut->tolerance / sqrt((double)count), order, &rank));
    *readings = matrix_columns(scaled, 0, rank);
    *states = matrix_allocate(owner, count, rank);
    HSB_TRY(hsb_arena_status(owner));
    hsb_matrix_zero(*readings);
    for (size_t j = 0; j < rank; j++) {
        hsb_matrix_add(column_scales[order[j]], matrix_columns(answers, order[j], 1), matrix_columns(*readings, j, 1));
        for (size_t i = j; i < count; i++) {
            *matrix_at(*states, order[i], j) = *matrix_at(gram, i, j) / column_scales[order[i]];
        }
    }
    hsb_solve_lower(FROM_RIGHT, gram, TRANSPOSED, *readings);
    return HSSBEM_OK;
}

hssbem_status hsb_add_piece_shells(const piece *own, matrix others, arena *owner, solid_response *response)
{
    const port_layout *const ports = &own->layout;
    const size_t point_rows = ports->hidden_displacements;
    const size_t state_rows = ports->cavities - point_rows;
    const size_t case_count = response->case_count;
    const size_t later_count = case_count - RIGID_COUNT;
    const matrix later = matrix_columns(others, state_rows, later_count);
    matrix readings;
    matrix read_states;
    HSB_TRY(find_readings(own, response, matrix_block(others, 0, 0, point_rows, state_rows), owner, &readings,
                          &read_states));
    const matrix fields = matrix_allocate(owner, point_rows, case_count + readings.columns);
    const matrix states = response->hidden->states = matrix_allocate(owner, state_rows, fields.columns);
    HSB_TRY(hsb_arena_status(owner));
    hsb_matrix_copy(response->fields, fields);
    hsb_matrix_copy(matrix_rows(later, 0, point_rows), matrix_columns(fields, RIGID_COUNT, later_count));
    hsb_matrix_copy(readings, matrix_columns(fields, case_count, readings.columns));
    response->fields = fields;
    hsb_matrix_copy(matrix_rows(later, point_rows, state_rows), matrix_columns(states, RIGID_COUNT, later_count));
    hsb_matrix_copy(read_states, matrix_columns(states, case_count, readings.columns));
    hsb_matrix_copy(matrix_rows(later, ports->cavities, later_count),
                    matrix_block(response->case_works, RIGID_COUNT, RIGID_COUNT, later_count, later_count));
    response->hidden->own_states = matrix_block(others, point_rows, 0, state_rows, state_rows / 2);
    return add_body_forces(own, others, owner, response);
}
