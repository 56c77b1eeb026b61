/* The answers of a piece to body forces.
 *
 * A carrying field presses hard on all of its surface, and nearly all of that cancels. Probes take such a load less
 * accurately than jumps do. So the faces across the cut are pressed alike, which leaves the probes nothing. That load
 * is in balance on each of the other pieces, so all that it does to this one is to take away that error. */
#include "base/lapack.h"
#include "base/status.h"
#include "precompute/cell_cases.h"
#include "precompute/cut/piece.h"
#include "precompute/load_cases.h"

static hssbem_status press_far_faces(const piece *own, arena *owner, matrix *forces)
{
    const wound *const cut = own->cut;
    vec3 *const vertices = HSB_ALLOCATE(owner, cut->boundary.vertex_count, vec3);
    triangle *const triangles = HSB_ALLOCATE(owner, cut->visible_triangle_count, triangle);
    HSB_TRY(hsb_arena_status(owner));
    surface faces = {.vertex_count = cut->boundary.vertex_count, .vertices = vertices, .triangles = triangles};
    for (size_t v = 0; v < faces.vertex_count; v++) {
        vertices[v] = piece_position(own, cut->boundary.vertices[v]);
    }
    for (size_t t = 0; t < cut->visible_triangle_count; t++) {
        if (cut->tractions[t] == HSB_NONE && wound_triangle_piece(cut, t) != own->number) {
            triangles[faces.triangle_count++] = cut->boundary.triangles[t];
        }
    }
    carrying_fields carried;
    HSB_TRY(hsb_carry_body_forces(&faces, (relative_material){1, cut->poisson, 1}, owner, &carried));
    *forces = carried.forces;
    return HSSBEM_OK;
}

/* Takes the least forces that put a piece in balance from those on its vertices. */
static void balance(const wound *cut, size_t number, matrix forces)
{
    rigid_stiffness pins = {0};
    screw resultant = {0};
    for (size_t v = 0; v < cut->boundary.vertex_count; v++) {
        if (cut->vertices[v].piece == number && !wound_vertex_is_hidden(cut, v)) {
            hsb_rigid_add_pin(&pins, cut->boundary.vertices[v]);
            screw_add_scaled(&resultant, 1, screw_of_force(cut->boundary.vertices[v], matrix_vector(forces, v, 0)));
        }
    }
    const rigid_modes modes = hsb_rigid_modes(&pins);
    const screw change = hsb_rigid_response(&modes, resultant);
    for (size_t v = 0; v < cut->boundary.vertex_count; v++) {
        if (cut->vertices[v].piece == number && !wound_vertex_is_hidden(cut, v)) {
            matrix_add_vector(forces, v, 0, -1, screw_displacement(&change, cut->boundary.vertices[v]));
        }
    }
}

static hssbem_status answer_far_faces(const piece *own, arena *owner, matrix answers)
{
    const wound *const cut = own->cut;
    const matrix loads = matrix_allocate(owner, own->whole->count, RIGID_COUNT);
    const matrix whole_answers = matrix_allocate(owner, loads.rows, RIGID_COUNT);
    matrix forces;
    HSB_TRY(press_far_faces(own, owner, &forces));
    for (size_t k = 0; k < RIGID_COUNT * cut->piece_count; k++) {
        balance(cut, k / RIGID_COUNT, matrix_columns(forces, k % RIGID_COUNT, 1));
    }
    for (size_t v = 0; v < cut->boundary.vertex_count; v++) {
        hsb_matrix_add(cut->vertices[v].is_anchor ? 0 : -1 / sqrt(own->scale), matrix_point_rows(forces, v, 1),
                       matrix_rows(loads, vertex_port(own->whole, v), 3));
    }
    HSB_TRY(hsb_cut_multiply(own->whole, loads, whole_answers));
    hsb_piece_rows(own, whole_answers, answers);
    return hsb_drop_free_motions(own, owner, answers);
}

static hssbem_status cancel_probe_loads(const piece *own, arena *owner, solid_response *response)
{
    const size_t point_rows = own->layout.hidden_displacements;
    const size_t first = load_case_count(response);
    const size_t size = CELL_ROWS * response->cell_count;
    const matrix answers = matrix_allocate(owner, own->layout.count, RIGID_COUNT);
    const matrix works = matrix_allocate(owner, RIGID_COUNT, RIGID_COUNT);
    carrying_fields carried;
    HSB_TRY(hsb_carry_body_forces(&own->job.boundary, (relative_material){1, own->cut->poisson, 1}, owner, &carried));
    HSB_TRY(answer_far_faces(own, owner, answers));
    hsb_matrix_add(1, matrix_rows(answers, 0, point_rows), response->fields);
    hsb_matrix_copy(matrix_point_rows(carried.forces, 0, own->part->free_count), carried.displacements);
    hsb_multiply(-1, carried.displacements, TRANSPOSED, answers, AS_IS, 0, works);
    hsb_matrix_add_transpose(works);
    hsb_matrix_add(1, works, response->case_works);
    hsb_add_rough_energy(response->loose.vertex_stiffness, matrix_point_rows(answers, 0, own->part->free_count),
                         matrix_block(response->case_works, 0, 0, RIGID_COUNT, RIGID_COUNT));
    const matrix cell_works = matrix_block(response->case_works, first, 0, size, RIGID_COUNT);
    hsb_matrix_add(1, matrix_rows(answers, own->layout.cells, size), cell_works);
    hsb_matrix_transpose(cell_works, matrix_block(response->case_works, 0, first, RIGID_COUNT, size));
    return HSSBEM_OK;
}

hssbem_status hsb_weigh_piece(const piece *own, piece_moments *moments, matrix cell_columns, arena *owner,
                              solid_response *response)
{
    const size_t size = cell_columns.columns;
    response->case_count = RIGID_COUNT + own->layout.count - own->layout.cavities;
    response->case_resultants = HSB_ALLOCATE(owner, response->case_count, screw);
    response->loose.answers = matrix_allocate(owner, own->layout.hidden_displacements, size);
    HSB_TRY(hsb_arena_status(owner));
    for (size_t k = 0; k < size; k++) {
        response->case_resultants[load_case_count(response) + k] = cell_load_resultant(k);
    }
    hsb_matrix_copy(matrix_rows(cell_columns, 0, response->loose.answers.rows), response->loose.answers);
    response->loose.works = matrix_rows(cell_columns, own->layout.cells, size);
    const compliance_problem problem = {
        .boundary = own->job.boundary, .free_count = own->part->free_count, .poisson = own->cut->poisson};
    const material_cells cells = {.material = {1, problem.poisson, 1},
                                  .pieces = {.piece_count = response->cell_count, .pieces = moments}};
    HSB_TRY(hsb_answer_cases(&problem, &cells, owner, response));
    return own->cut->piece_count > 1 ? cancel_probe_loads(own, owner, response) : HSSBEM_OK;
}
