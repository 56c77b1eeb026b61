/* The response of a piece, in the form that a route's has, so that the rest of a build can finish it. */
#include "base/status.h"
#include "precompute/cell_cases.h"
#include "precompute/cut/piece.h"
#include "precompute/load_cases.h"

static void set_ports(const piece *own, size_t first, size_t count, size_t first_of_whole, double power)
{
    for (size_t k = 0; k < count; k++) {
        own->ports[first + k] = (uint32_t)(first_of_whole + k);
        own->port_scales[first + k] = pow(own->scale, power);
    }
}

/* Lists the cells in the piece's own coordinates, with their moments. */
static void list_cells(const piece *own, cell_list *list, piece_moments *moments, solid_response *response)
{
    const partition *const sliced = &own->whole->cells.of_pieces[own->number].pieces;
    hsb_list_cells(own->whole, own->number, list);
    for (size_t c = 0; c < list->count; c++) {
        moments[c].centre = list->cells[c].centre = piece_position(own, list->cells[c].centre);
        list->cells[c].volume *= pow(own->scale, 3);
        if (c < sliced->piece_count) {
            moments[c].covariance = mat3_scale(own->scale * own->scale, &sliced->pieces[c].covariance);
        }
    }
    response->cell_count = list->count;
    response->main_cell_count = sliced->piece_count;
    response->cells = list->cells;
}

/* A compliance shrinks as a solid grows, and each kind of port takes its own power of the scale. The cells are
 * given the piece's own ports. */
static hssbem_status find_ports(piece *own, arena *owner, solid_response *response, cell_list *list)
{
    const port_layout *const whole = &own->whole->uncut.ports;
    uint32_t *const hidden_vertices = HSB_ALLOCATE(owner, own->cut->former_count, uint32_t);
    uint32_t *const cavities = HSB_ALLOCATE(owner, part_cavity_count(own->cut->part), uint32_t);
    HSB_TRY(hsb_arena_status(owner));
    HSB_TRY(hsb_piece_shells(own, owner, &response->hidden, hidden_vertices, cavities));
    const hidden_surfaces hidden = response->hidden != NULL ? response->hidden->surfaces : (hidden_surfaces){0};
    const port_layout layout = own->layout =
        ports_of(own->part->point_count, hidden.shape.vertex_count, hidden.cavity_count, response->cell_count);
    own->ports = HSB_ALLOCATE(owner, layout.count, uint32_t);
    own->port_scales = HSB_ALLOCATE(owner, layout.count, double);
    HSB_TRY(hsb_arena_status(owner));
    for (size_t i = 0; i < own->part->point_count; i++) {
        set_ports(own, 3 * i, 3, vertex_port(own->whole, own->vertices[i]), i < own->part->free_count ? -0.5 : 0.5);
        for (size_t k = 0; k < 3 && own->cut->vertices[own->vertices[i]].is_torn; k++) {
            own->port_scales[3 * i + k] = 0;
        }
    }
    for (size_t v = 0; v < hidden.shape.vertex_count; v++) {
        set_ports(own, layout.hidden_displacements + 3 * v, 3,
                  whole->hidden_displacements + 3 * (size_t)hidden_vertices[v], -0.5);
        set_ports(own, layout.hidden_forces + 3 * v, 3, whole->hidden_forces + 3 * (size_t)hidden_vertices[v], 0.5);
    }
    for (size_t k = 0; k < hidden.cavity_count; k++) {
        set_ports(own, layout.cavities + k, 1, whole->cavities + cavities[k], 1.5);
    }
    for (size_t c = 0; c < response->cell_count; c++) {
        set_ports(own, layout.cells + CELL_ROWS * c, CELL_ROWS, list->ports[c], -1.5);
        list->ports[c] = layout.cells + CELL_ROWS * c;
    }
    return HSSBEM_OK;
}

static hssbem_status keep_plan(const piece *own, arena *owner, solid_response *response)
{
    const partition *const sliced = &own->whole->cells.of_pieces[own->number].pieces;
    partition_step *const steps = HSB_ALLOCATE(owner, sliced->plan.count, partition_step);
    response->point_cells = HSB_ALLOCATE(owner, own->part->point_count, uint32_t);
    HSB_TRY(hsb_arena_status(owner));
    response->plan = (partition_plan){sliced->plan.count, steps};
    for (size_t k = 0; k < sliced->plan.count; k++) {
        steps[k] = sliced->plan.steps[k];
        for (size_t j = 0; j < (steps[k].kind == STEP_MOVE ? 2 : 1); j++) {
            steps[k].vectors[j] = piece_position(own, steps[k].vectors[j]);
        }
    }
    hsb_find_point_cells(&own->job.boundary, sliced, response->point_cells);
    return HSSBEM_OK;
}

hssbem_status hsb_piece_response(piece *own, const cut_operator *whole, arena *owner, solid_response *response)
{
    own->whole = whole;
    *response = (solid_response){.is_revised = true};
    cell_list *const list = HSB_ALLOCATE(owner, 1, cell_list);
    piece_moments *const moments = HSB_ALLOCATE(owner, MAX_LISTED_CELLS, piece_moments);
    HSB_TRY(hsb_arena_status(owner));
    list_cells(own, list, moments, response);
    HSB_TRY(find_ports(own, owner, response, list));
    HSB_TRY(keep_plan(own, owner, response));
    HSB_TRY(hsb_piece_compliance(own, owner, &response->loose));
    const size_t first = own->layout.hidden_displacements;
    const matrix others = matrix_allocate(owner, own->layout.count, own->layout.count - first);
    HSB_TRY(hsb_arena_status(owner));
    HSB_TRY(hsb_piece_columns(own, NULL, first, others));
    const matrix cell_columns = matrix_columns(others, own->layout.cells - first, CELL_ROWS * response->cell_count);
    HSB_TRY(hsb_mend_cells(own, list, &response->loose, owner, cell_columns));
    hsb_matrix_transpose(matrix_rows(cell_columns, first, own->layout.cells - first),
                         matrix_block(others, own->layout.cells, 0, cell_columns.columns, own->layout.cells - first));
    HSB_TRY(hsb_weigh_piece(own, moments, cell_columns, owner, response));
    if (response->hidden != NULL) {
        HSB_TRY(hsb_add_piece_shells(own, others, owner, response));
    }
    if (part_anchor_count(own->part) == 0) {
        HSB_TRY(hsb_relieve(own->part, owner, response));
    }
    hsb_finish_cases(own->part, response);
    return HSSBEM_OK;
}
