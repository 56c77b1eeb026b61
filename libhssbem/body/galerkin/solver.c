/* The life of a part's solver. */
#include "body/galerkin/solver.h"

#include <string.h>

#include "base/status.h"
#include "body/galerkin/island.h"
#include "body/galerkin/stages.h"
#include "model/hidden.h"

galerkin_room hsb_galerkin_take_room(const model_part *part, row_allowance allowance, arena *owner)
{
    const size_t rows = galerkin_row_bound(part, allowance.rows);
    return (galerkin_room){HSB_ALLOCATE(owner, galerkin_row_bound(part, allowance.terms), map_term),
                           HSB_ALLOCATE(owner, rows, row_origin), HSB_ALLOCATE(owner, MAX_MODES * rows, float)};
}

static size_t bank_row_count(const galerkin_operator *data)
{
    return data->mode_count / MAX_MODES * data->compliance.padded_rows;
}

static part_products take_products(const galerkin_operator *data, cpu_target target, arena *owner)
{
    const packed_hss *const layout = &data->compliance;
    return (part_products){.whole = hsb_product_allocate(layout, target, owner),
                           .between_anchors = hsb_product_allocate(&data->anchor_block, target, owner),
                           .mode_rows = HSB_ALLOCATE(owner, bank_row_count(data), const float *),
                           .anchors = hsb_leaf_set_allocate(layout, owner),
                           .free = hsb_leaf_set_allocate(layout, owner),
                           .source = hsb_leaf_set_allocate(layout, owner),
                           .trial = HSB_ALLOCATE(owner, layout->padded_rows, float),
                           .image = HSB_ALLOCATE(owner, layout->padded_rows, float),
                           .unpressed = HSB_ALLOCATE(owner, data->pressure != NULL ? layout->padded_rows : 0, float),
                           .anchor_image = HSB_ALLOCATE(owner, data->anchor_block.padded_rows, float)};
}

static void take_motion(galerkin_solver *s, cpu_target target, arena *owner)
{
    const galerkin_operator *const data = s->data;
    const size_t point_count = s->part->point_count;
    const size_t anchor_count = point_count - s->part->free_count;
    const size_t cavity_count = data->cases.count - GRAVITY_CASE_COUNT;
    s->pressures = HSB_ALLOCATE(owner, cavity_count, double);
    s->oscillators = HSB_ALLOCATE(owner, data->vibrating_count, oscillator);
    s->past = (carriage){.strains = HSB_ALLOCATE(owner, anchor_count, vec3),
                         .strain_rates = HSB_ALLOCATE(owner, anchor_count, vec3)};
    s->planned = (carriage){.strains = HSB_ALLOCATE(owner, anchor_count, vec3),
                            .strain_rates = HSB_ALLOCATE(owner, anchor_count, vec3)};
    s->bending = hsb_warp_allocate(&data->regions, s->part->size, target, owner);
    s->place.maps = s->bending.maps;
    s->anchors.targets = HSB_ALLOCATE(owner, anchor_count, vec3);
    s->anchors.strains = HSB_ALLOCATE(owner, anchor_count, vec3);
    s->case_amounts = HSB_ALLOCATE(owner, data->cases.count, double);
    s->modes = HSB_ALLOCATE(owner, data->mode_count, mode_state);
    s->own.rows = HSB_ALLOCATE(owner, MAX_MODES * data->compliance.padded_rows, float);
    s->own.bent = HSB_ALLOCATE(owner, point_count, bent_point);
    s->own.is_touched = HSB_ALLOCATE(owner, point_count, bool);
    s->own.touched = HSB_ALLOCATE(owner, point_count, uint32_t);
    s->answer = (part_answer){.place.maps = HSB_ALLOCATE(owner, data->regions.counts.regions, region_map),
                              .pressures = HSB_ALLOCATE(owner, cavity_count, double),
                              .case_amounts = HSB_ALLOCATE(owner, data->cases.count, double),
                              .extra = HSB_ALLOCATE(owner, data->mode_count, double),
                              .transient = HSB_ALLOCATE(owner, data->mode_count, double)};
}

static hssbem_status create(const model_part *part, part_support *support, arena *owner, void **solver)
{
    galerkin_solver *const s = HSB_ALLOCATE(owner, 1, galerkin_solver);
    HSB_TRY(hsb_arena_status(owner));
    const galerkin_operator *const data = part->galerkin;
    const packed_hss *const layout = &data->compliance;
    const cpu_target target = hsb_cpu_target();
    *s = (galerkin_solver){
        .part = part,
        .data = data,
        .support = support,
        .mode_kernels = HSB_FOR_TARGET(hsb_mode_kernels, target),
        .array = HSB_FOR_TARGET(hsb_array_kernels, target),
        .products = take_products(data, target, owner),
        .rows = {.map.offsets = HSB_ALLOCATE(owner, part->point_count, uint32_t),
                 .leaves = hsb_leaf_set_allocate(layout, owner),
                 .points = HSB_ALLOCATE(owner, part->point_count, uint32_t),
                 .settled = HSB_ALLOCATE(owner, ROWS_PER_POINT * part->point_count, float),
                 .is_stiff = HSB_ALLOCATE(owner, part->point_count, bool)},
        .load = HSB_ALLOCATE(owner, layout->padded_rows, float),
        .loaded = hsb_leaf_set_allocate(layout, owner),
        .strained = {HSB_ALLOCATE(owner, part->point_count, vec3), HSB_ALLOCATE(owner, part->point_count, vec3)}};
    take_motion(s, target, owner);
    HSB_TRY(hsb_arena_status(owner));
    for (size_t point = 0; point < part->point_count; point++) {
        leaf_set_add(point < part->free_count ? &s->products.free : &s->products.anchors, point);
    }
    for (size_t row = 0; row < bank_row_count(data); row++) {
        s->products.mode_rows[row] = data->modes + MAX_MODES * row;
    }
    if (part->free_count < part->point_count) {
        hsb_product_plan(&s->products.between_anchors, NULL, NULL);
    }
    *solver = s;
    return HSSBEM_OK;
}

static void forget(void *solver)
{
    galerkin_solver *const s = solver;
    const galerkin_operator *const data = s->data;
    const size_t cavity_bytes = (data->cases.count - GRAVITY_CASE_COUNT) * sizeof(double);
    hsb_leaf_set_erase(&s->loaded, s->load);
    s->magnitude = s->load_magnitude = 1;
    s->rows.origin_count = 0;
    memset(s->pressures, 0, cavity_bytes);
    memset(s->oscillators, 0, data->vibrating_count * sizeof(oscillator));
    s->has_past = s->anchors.carry_frame = false;
    s->rigid.moments = (mat3){0};
    hsb_warp_rest(&s->bending);
    s->place = (placement){.maps = s->place.maps};

    part_answer *const answer = &s->answer;
    *answer = (part_answer){.place.maps = answer->place.maps,
                            .shear_modulus = 1,
                            .force_unit = 1,
                            .pressures = memset(answer->pressures, 0, cavity_bytes),
                            .case_amounts = memset(answer->case_amounts, 0, data->cases.count * sizeof(double)),
                            .extra = memset(answer->extra, 0, data->mode_count * sizeof(double)),
                            .transient = memset(answer->transient, 0, data->mode_count * sizeof(double))};
    s->has_strained = false;
}

void hsb_galerkin_copy_answer(const galerkin_solver *from, galerkin_solver *to)
{
    const galerkin_operator *const data = from->data;
    const part_answer *const given = &from->answer;
    const part_answer own = to->answer;
    to->answer = *given;
    to->answer.place.maps =
        memcpy(own.place.maps, given->place.maps, data->regions.counts.regions * sizeof(region_map));
    to->answer.pressures =
        memcpy(own.pressures, given->pressures, (data->cases.count - GRAVITY_CASE_COUNT) * sizeof(double));
    to->answer.case_amounts = memcpy(own.case_amounts, given->case_amounts, data->cases.count * sizeof(double));
    to->answer.extra = memcpy(own.extra, given->extra, data->mode_count * sizeof(double));
    to->answer.transient = memcpy(own.transient, given->transient, data->mode_count * sizeof(double));
    to->has_strained = false;
}

static convergence solve(void *solver, const part_frame *frame)
{
    const island alone = {.part_count = 1, .parts = &(island_part){solver, *frame}, .solver = frame->workspace};
    return hsb_solve_island(&alone);
}

const body_method hsb_galerkin_body = {
    true, create, forget, solve, hsb_galerkin_find_displacements, hsb_galerkin_find_reactions};
