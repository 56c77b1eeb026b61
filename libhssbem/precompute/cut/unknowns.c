/* With I for the mean of a vertex's parents, a vertex with the jump w lies at  I u + w + (its probe - the probe's I u).
 */
#include "precompute/cut/unknowns.h"

#include "base/status.h"

hssbem_status hsb_find_unknowns(const wound *cut, arena *owner, wound_unknowns *found)
{
    const size_t count = wound_new_count(cut);
    *found = (wound_unknowns){.cut = cut,
                              .vertices = HSB_ALLOCATE(owner, count, uint32_t),
                              .slots = HSB_ALLOCATE(owner, count, uint32_t),
                              .probes = HSB_ALLOCATE(owner, count, uint32_t)};
    HSB_TRY(hsb_arena_status(owner));
    for (size_t kind = 0; kind < 3; kind++) {
        found->free_count = found->jump_count;
        found->jump_count = found->count;
        for (uint32_t v = (uint32_t)cut->former_count; v < cut->boundary.vertex_count; v++) {
            const wound_vertex *const vertex = &cut->vertices[v];
            const bool has_probe = !vertex->is_outer && vertex->stack >= cut->former_count;
            if (kind == (has_probe && vertex->stack == v ? 2 : (size_t)vertex->is_anchor)) {
                found->probes[v - cut->former_count] = has_probe ? vertex->stack : HSB_NONE;
                found->slots[v - cut->former_count] = (uint32_t)found->count;
                found->vertices[found->count++] = v;
            }
        }
    }
    return HSSBEM_OK;
}

void hsb_add_from_parents(const wound *cut, size_t vertex, double factor, matrix former, matrix to)
{
    const vertex_origin *const origin = &cut->vertices[vertex].origin;
    for (size_t k = 0; k < 3 && origin->parents[k] != HSB_NONE; k++) {
        hsb_matrix_add(factor * origin->weights[k], matrix_point_rows(former, origin->parents[k], 1), to);
    }
}

void hsb_add_to_parents(const wound *cut, size_t vertex, double factor, matrix from, matrix former)
{
    const vertex_origin *const origin = &cut->vertices[vertex].origin;
    for (size_t k = 0; k < 3 && origin->parents[k] != HSB_NONE; k++) {
        hsb_matrix_add(factor * origin->weights[k], from, matrix_point_rows(former, origin->parents[k], 1));
    }
}

void hsb_place_new_vertices(const wound_unknowns *unknowns, matrix values, matrix displacements)
{
    const wound *const cut = unknowns->cut;
    for (size_t k = 0; k < unknowns->count; k++) {
        const size_t vertex = cut->former_count + k;
        const uint32_t probe = unknowns->probes[k];
        const matrix own = matrix_point_rows(displacements, vertex, 1);
        hsb_matrix_copy(matrix_point_rows(values, unknowns->slots[k], 1), own);
        if (probe != vertex) {
            hsb_add_from_parents(cut, vertex, 1, displacements, own);
        }
        if (probe != vertex && probe != HSB_NONE) {
            hsb_matrix_add(1, matrix_point_rows(values, unknowns->slots[probe - cut->former_count], 1), own);
            hsb_add_from_parents(cut, probe, -1, displacements, own);
        }
    }
}

void hsb_collect_new_forces(const wound_unknowns *unknowns, matrix forces, matrix loads)
{
    const wound *const cut = unknowns->cut;
    for (size_t k = 0; k < unknowns->count; k++) {
        const size_t vertex = cut->former_count + k;
        const uint32_t probe = unknowns->probes[k];
        const matrix own = matrix_point_rows(forces, vertex, 1);
        hsb_matrix_add(1, own, matrix_point_rows(loads, unknowns->slots[k], 1));
        if (probe != vertex) {
            hsb_add_to_parents(cut, vertex, 1, own, forces);
        }
        if (probe != vertex && probe != HSB_NONE) {
            hsb_matrix_add(1, own, matrix_point_rows(loads, unknowns->slots[probe - cut->former_count], 1));
            hsb_add_to_parents(cut, probe, -1, own, forces);
        }
    }
}

hssbem_status hsb_free_jumps_of(const wound_unknowns *unknowns, matrix displacements, matrix jumps)
{
    arena scratch = {0};
    const matrix placed = matrix_allocate(&scratch, displacements.rows, displacements.columns);
    const matrix values = matrix_allocate(&scratch, 3 * unknowns->count, displacements.columns);
    const hssbem_status status = hsb_arena_status(&scratch);
    if (status == HSSBEM_OK) {
        for (size_t k = unknowns->jump_count; k < unknowns->count; k++) {
            hsb_matrix_copy(matrix_point_rows(displacements, unknowns->vertices[k], 1),
                            matrix_point_rows(values, k, 1));
        }
        hsb_matrix_copy(displacements, placed);
        hsb_place_new_vertices(unknowns, values, placed);
        for (size_t k = 0; k < unknowns->free_count; k++) {
            hsb_matrix_copy(matrix_point_rows(displacements, unknowns->vertices[k], 1), matrix_point_rows(jumps, k, 1));
            hsb_matrix_add(-1, matrix_point_rows(placed, unknowns->vertices[k], 1), matrix_point_rows(jumps, k, 1));
        }
    }
    hsb_arena_free(&scratch);
    return status;
}
