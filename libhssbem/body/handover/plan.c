/* Matching the cells, the modes and the load cases of a cut model with the former ones. */
#include "base/status.h"
#include "body/handover/carry.h"
#include "model/hidden.h"
#include "model/vibration.h"

/* A cell that a cut has left alone has its centre where it was, to this share of the part's size. */
static const double centre_rounding = 1e-9;

void hsb_find_mode_amounts(const model_part *part, const vec3 *displacements, double *amounts)
{
    const galerkin_operator *const data = part->galerkin;
    memset(amounts, 0, data->vibrating_count * sizeof(double));
    for (size_t point = 0; point < part->point_count; point++) {
        for (size_t axis = 0; axis < 3; axis++) {
            const double scaled = vec3_dot(axis_force(&data->axes[point], axis), displacements[point]);
            const size_t row = data->compliance.point_rows[point] + axis;
            for (size_t k = 0; k < data->vibrating_count; k++) {
                amounts[k] +=
                    (point < part->free_count ? scaled : -scaled) * (double)data->mode_loads[mode_offset(data, k, row)];
            }
        }
    }
}

size_t hsb_former_case(const hssbem_model *former, const model_part *part, size_t load_case)
{
    size_t next = GRAVITY_CASE_COUNT;
    shell_place place = {.load_case = load_case};
    for (size_t s = 0; part->hidden != NULL && s < part->hidden->shell_count; s++) {
        if (shell_is_cavity(&part->hidden->shells[s]) && next++ == load_case) {
            hsb_find_shell(former, true, part->hidden->shells[s].number, &place);
        }
    }
    return place.load_case;
}

/* The nearest centre may lie across an earlier cut, so cells that share points with this one come first. */
static uint8_t find_former_cell(const model_transfer *transfer, const model_part *part, const model_part *former,
                                size_t cell)
{
    const cell_set *const own = &part->galerkin->cells;
    bool shares_points[MAX_CELLS] = {false};
    for (size_t i = 0; i < CELL_BLEND_SIZE * part->point_count; i++) {
        const cell_blend *const blend = &own->blends[i / CELL_BLEND_SIZE];
        const size_t source = transfer->sources[part->first_point + i / CELL_BLEND_SIZE].points[0];
        if (blend->cells[i % CELL_BLEND_SIZE] == cell && blend->weights[i % CELL_BLEND_SIZE] > 0 &&
            part_has_point(former, source)) {
            const cell_blend *const former_blend = point_blend_of(former->galerkin, source - former->first_point);
            for (size_t k = 0; former_blend != NULL && k < CELL_BLEND_SIZE; k++) {
                shares_points[former_blend->cells[k]] |= former_blend->weights[k] > 0;
            }
        }
    }
    const vec3 arm = vec3_add_scaled(vec3_sub(part->centre, former->centre), part->size, own->cells[cell].centre);
    uint8_t best = 0;
    double least = HUGE_VAL;
    for (size_t c = 0; c < former->galerkin->cells.count; c++) {
        const double distance =
            vec3_distance(former->galerkin->cells.cells[c].centre, vec3_scale(1 / former->size, arm));
        const double rank = shares_points[c] || distance < centre_rounding ? distance : distance + 1;
        best = rank < least ? (uint8_t)c : best;
        least = fmin(least, rank);
    }
    return best;
}

static void find_overlaps(const carry_plan *plan, const model_part *part, const part_descent *descent)
{
    const model_part *const former = descent->former;
    memset(plan->former_field, 0, plan->transfer.former->point_count * sizeof(vec3));
    for (size_t j = 0; j < former->galerkin->vibrating_count; j++) {
        for (size_t point = 0; point < former->free_count; point++) {
            plan->former_field[former->first_point + point] = mode_displacement(former->galerkin, j, point);
        }
        hsb_transfer_field(&plan->transfer, plan->former_field, plan->field);
        hsb_find_mode_amounts(part, plan->field + part->first_point,
                              descent->overlaps + j * part->galerkin->vibrating_count);
    }
}

static hssbem_status plan_part(const carry_plan *plan, size_t p, arena *owner)
{
    const hssbem_model *const cut = plan->transfer.cut;
    const model_part *const part = &cut->parts[p];
    const uint32_t number = cut->lineage.former_parts[p];
    const model_part *const former = &plan->transfer.former->parts[number];
    part_descent *const descent = &plan->parts[p];
    *descent = (part_descent){
        .former = former,
        .former_number = number,
        .is_whole = true,
        .overlaps = HSB_ALLOCATE(owner, former->galerkin->vibrating_count * part->galerkin->vibrating_count, double)};
    HSB_TRY(hsb_arena_status(owner));
    for (size_t other = 0; other < cut->part_count; other++) {
        descent->is_whole &= other == p || cut->lineage.former_parts[other] != number;
    }
    for (size_t c = 0; c < part->galerkin->cells.count; c++) {
        descent->cells[c] = find_former_cell(&plan->transfer, part, former, c);
    }
    find_overlaps(plan, part, descent);
    return HSSBEM_OK;
}

hssbem_status hsb_carry_plan(const hssbem_model *former, const hssbem_model *cut, arena *owner, carry_plan *plan)
{
    *plan = (carry_plan){.parts = HSB_ALLOCATE(owner, cut->part_count, part_descent),
                         .former_field = HSB_ALLOCATE(owner, former->point_count, vec3),
                         .field = HSB_ALLOCATE(owner, cut->point_count, vec3),
                         .nodes = HSB_ALLOCATE(owner, cut->anchor_count, uint32_t)};
    HSB_TRY(hsb_arena_status(owner));
    HSB_TRY(hsb_transfer_create(former, cut, owner, &plan->transfer));
    for (size_t p = 0; p < cut->part_count; p++) {
        HSB_TRY(plan_part(plan, p, owner));
    }
    return HSSBEM_OK;
}
