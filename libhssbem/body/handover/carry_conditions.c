/* Carrying over what the caller has set. What was put on a node stays on it. */
#include "body/anchors.h"
#include "body/handover/carry.h"
#include "hssbem/motion.h"
#include "model/galerkin.h"
#include "model/hidden.h"

static void carry_terms(const model_transfer *transfer, constraint_row *row)
{
    point_mean mean = {0};
    for (size_t k = 0; k < 3; k++) {
        mean.points[k] = row->terms[k < row->term_count ? k : 0].point;
        mean.weights[k] = k < row->term_count ? row->terms[k].weight : 0;
    }
    mean = hsb_transfer_mean(transfer, &mean);
    for (size_t k = 0; k < row->term_count; k++) {
        row->terms[k] = (row_term){.point = mean.points[k], .weight = mean.weights[k]};
    }
}

/* Its weights are those of the whole solid. If that has fallen apart, the row holds nothing. */
static void carry_embedded(const model_transfer *transfer, body_conditions *conditions, size_t index)
{
    embedded_row *const point = &conditions->embedded[index];
    constraint_row *const row = &conditions->rows.rows[point->row];
    const model_part *const former = &transfer->former->parts[transfer->former->point_parts[row->terms->point]];
    const uint32_t nearest = transfer->points[former->first_point + point->nearest_point];
    const model_part *const part = &transfer->cut->parts[transfer->cut->point_parts[nearest]];
    bool is_whole = transfer->cut->point_parts[nearest] == transfer->former->point_parts[row->terms->point];
    for (row_term *term = row->terms; term < row->terms + row->term_count; term++) {
        term->point = transfer->points[term->point];
        is_whole &= part_has_point(part, term->point);
    }
    point->nearest_point = nearest - (uint32_t)part->first_point;
    if (!is_whole) {
        row->term_count = 1;
        row->terms->point = nearest;
        conditions->matrices[row->matrices - conditions->matrices] = (mat3){0};
        row_set_isotropic(row, point->target, 0);
    }
}

static void carry_rows(const model_transfer *transfer, const body_conditions *from, body_conditions *to)
{
    hsb_conditions_copy_rows(from, to);
    key_table *const table = &to->rows.table;
    key_table_clear(table, from->rows.table.count);
    for (size_t i = 0; i < from->rows.table.count; i++) {
        const uint64_t key = from->rows.table.keys[i];
        key_table_add(table, key_is_point(key) ? transfer->points[key] : key);
    }
    for (uint32_t i = 0; i < to->rows.count; i++) {
        constraint_row *const row = &to->rows.rows[i];
        if (row->matrices == NULL) {
            carry_terms(transfer, row);
        }
        if (key_is_point(row->key)) {
            row->key = row->terms->point;
            to->point_rows[row->key] = i;
        }
    }
    for (size_t i = 0; i < to->embedded_count; i++) {
        carry_embedded(transfer, to, i);
    }
}

/* A new node that lies between nodes whose displacements are given is held between them. So is a new anchor beside one
 * that is moved, since the others have their places too. */
static void hold_new_point(const model_transfer *transfer, const hssbem_body *from, uint32_t point, hssbem_body *to)
{
    const point_mean *const source = &transfer->sources[point];
    vec3 target = {0, 0, 0};
    size_t given_count = 0;
    for (size_t k = 0; k < 3; k++) {
        const constraint_row *const row = row_on_point(&from->work.conditions, source->points[k]);
        const bool is_given = row_gives_displacement(row);
        given_count += is_given;
        target = vec3_add_scaled(target, source->weights[k],
                                 is_given ? vec3_load(row->targets) : from->solution.displacements[source->points[k]]);
    }
    if (given_count == 3 || (given_count > 0 && hsb_body_point_is_held(to, point))) {
        hssbem_body_set_displacements(to, 1, &to->model->point_nodes[point], (double[]){target.x, target.y, target.z});
    }
}

static void carry_loads(const model_transfer *transfer, const body_conditions *from, hssbem_body *to)
{
    for (const nodal_load *load = from->loads; load < from->loads + from->load_count; load++) {
        hssbem_body_add_forces(to, 1, &transfer->former->point_nodes[load->point],
                               (double[]){load->force.x, load->force.y, load->force.z});
    }
    for (uint32_t t = 0; from->has_pressures && t < to->model->mesh->surface.triangle_count; t++) {
        if (!transfer_opens(transfer, t)) {
            hssbem_body_add_pressure(to, 1, &t, &from->pressures[to->model->lineage.of_mesh.former_triangles[t]]);
        }
    }
}

/* A new anchor holds only between anchors that do. */
static void carry_releases(const carry_plan *plan, const hssbem_body *from, hssbem_body *to)
{
    const hssbem_model *const cut = to->model;
    size_t count = 0;
    for (size_t point = 0; point < cut->point_count; point++) {
        bool is_released = false;
        for (size_t k = 0; k < 3 && model_point_is_anchor(cut, point); k++) {
            const uint32_t parent = plan->transfer.sources[point].points[k];
            is_released |= model_point_is_anchor(from->model, parent) && !hsb_body_point_is_held(from, parent);
        }
        if (is_released && !part_is_hinged(&cut->parts[cut->point_parts[point]])) {
            plan->nodes[count++] = cut->point_nodes[point];
        }
    }
    hssbem_body_release_anchors(to, count, plan->nodes);
}

void hsb_carry_conditions(const carry_plan *plan, const hssbem_body *from, hssbem_body *to)
{
    const model_transfer *const transfer = &plan->transfer;
    const hssbem_model *const cut = to->model;
    to->settings = from->settings;
    for (size_t p = 0; p < cut->part_count; p++) {
        const double *const pressures = from->states[plan->parts[p].former_number].pressures;
        for (size_t j = 0; j < part_cavity_count(&cut->parts[p]); j++) {
            to->states[p].pressures[j] =
                pressures[hsb_former_case(from->model, &cut->parts[p], GRAVITY_CASE_COUNT + j) - GRAVITY_CASE_COUNT];
        }
    }
    carry_releases(plan, from, to);
    carry_rows(transfer, &from->work.conditions, &to->work.conditions);
    for (uint32_t point = 0; point < cut->point_count; point++) {
        if (transfer->places[point] == HSB_NONE && transfer->points[transfer->sources[point].points[0]] != point) {
            hold_new_point(transfer, from, point, to);
        }
    }
    carry_loads(transfer, &from->work.conditions, to);
    to->work.row_force_count = from->work.row_force_count;
    memcpy(to->work.row_forces, from->work.row_forces, from->work.row_force_count * sizeof(double));
}
