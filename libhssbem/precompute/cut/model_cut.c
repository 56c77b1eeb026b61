/* Cutting a model: its mesh, and then each part that the cut has reached. */
#include <string.h>

#include "base/lapack.h"
#include "base/status.h"
#include "base/system/traps.h"
#include "hssbem/cut.h"
#include "mesh/weld.h"
#include "model/vibration.h"
#include "precompute/cut/piece.h"
#include "precompute/galerkin_operator.h"

typedef struct model_cut {
    const hssbem_model *former;
    hssbem_model *made;
    wound *wounds; /* Each former part has one. */
    piece *pieces; /* Each part has one, which has no wound if the cut has not reached it. */
    arena scratch;
} model_cut;

static hssbem_status cut_mesh(const model_cut *work, const hssbem_mesh *sheet)
{
    const hssbem_model *const former = work->former;
    hssbem_model *const made = work->made;
    made->settings = former->settings;
    made->lineage.former_mesh = hssbem_mesh_share(former->mesh);
    HSB_TRY(hsb_cut_mesh(former->mesh, former->faces_inwards, &sheet->surface, &made->memory, &made->mesh,
                         &made->lineage.of_mesh));
    const surface *const shape = &made->mesh->surface;
    uint8_t *const faces_inwards = HSB_ALLOCATE(&made->memory, shape->triangle_count, uint8_t);
    HSB_TRY(hsb_arena_status(&made->memory));
    for (size_t t = 0; made->mesh != former->mesh && t < shape->triangle_count; t++) {
        const uint32_t parent = made->lineage.of_mesh.former_triangles[t];
        faces_inwards[t] = parent != HSB_NONE && former->faces_inwards[parent];
    }
    made->faces_inwards = faces_inwards;
    made->node_count = shape->vertex_count;
    return HSSBEM_OK;
}

static hssbem_status lay_out_parts(model_cut *work)
{
    const hssbem_model *const former = work->former;
    hssbem_model *const made = work->made;
    size_t count = 0;
    work->wounds = HSB_ALLOCATE(&work->scratch, former->part_count, wound);
    HSB_TRY(hsb_arena_status(&work->scratch));
    for (size_t p = 0; p < former->part_count; p++) {
        HSB_TRY(hsb_find_wound(former, p, made, &work->scratch, &work->wounds[p]));
        count += size_max(work->wounds[p].piece_count, 1);
    }
    uint32_t *const former_parts = HSB_ALLOCATE(&made->memory, count, uint32_t);
    made->parts = HSB_ALLOCATE(&made->memory, count, model_part);
    work->pieces = HSB_ALLOCATE(&work->scratch, count, piece);
    HSB_TRY(hsb_arena_status(&made->memory));
    HSB_TRY(hsb_arena_status(&work->scratch));
    made->lineage.former_parts = former_parts;
    made->part_count = former->part_count;
    for (uint32_t p = 0; p < former->part_count; p++) {
        former_parts[p] = p;
        if (work->wounds[p].piece_count == 0) {
            made->parts[p] = former->parts[p];
            made->parts[p].hidden = NULL;
            HSB_TRY(hsb_copy_operator(&former->parts[p], made, &made->parts[p]));
        }
        for (uint32_t k = 0; k < work->wounds[p].piece_count; k++) {
            const size_t index = k == 0 ? p : made->part_count++;
            former_parts[index] = p;
            work->pieces[index] = (piece){.cut = &work->wounds[p], .number = k, .part = &made->parts[index]};
            HSB_TRY(hsb_lay_out_piece(&made->settings, &work->scratch, &work->pieces[index]));
        }
    }
    return HSSBEM_OK;
}

static hssbem_status map_nodes(model_cut *work)
{
    hssbem_model *const made = work->made;
    uint32_t *const node_points = HSB_ALLOCATE(&made->memory, made->node_count, uint32_t);
    HSB_TRY(hsb_arena_status(&made->memory));
    const uint32_t *first_copies;
    HSB_TRY(hsb_weld_mesh(made->mesh, &work->scratch, &(surface){0}, &first_copies));
    memset(node_points, 0xff, made->node_count * sizeof(uint32_t));
    uint32_t point = 0;
    for (size_t p = 0; p < made->part_count; p++) {
        const piece *const own = &work->pieces[p];
        for (size_t i = 0; i < made->parts[p].point_count; i++) {
            node_points[own->cut != NULL ? own->cut->vertices[own->vertices[i]].node
                                         : work->former->point_nodes[work->former->parts[p].first_point + i]] = point++;
        }
    }
    for (size_t node = 0; node < made->node_count; node++) {
        node_points[node] = node_points[first_copies[node]];
    }
    made->node_points = node_points;
    return hsb_model_derive(made);
}

static hssbem_status finish_piece(piece *own, const cut_operator *whole, arena *scratch, arena *owner)
{
    solid_response response;
    HSB_TRY(hsb_piece_response(own, whole, scratch, &response));
    return hsb_galerkin_operator(&own->job, &response, &(thread_pool){0}, scratch, owner, own->part);
}

static hssbem_status cut_part(const model_cut *work, const wound *cut)
{
    arena shared = {0};
    cut_operator whole;
    hssbem_status status = hsb_find_cut_operator(cut, &shared, &whole);
    for (size_t p = 0; status == HSSBEM_OK && p < work->made->part_count; p++) {
        arena scratch = {0};
        status = work->pieces[p].cut == cut ? finish_piece(&work->pieces[p], &whole, &scratch, &work->made->memory)
                                            : HSSBEM_OK;
        hsb_arena_free(&scratch);
    }
    hsb_arena_free(&shared);
    return status;
}

static hssbem_status cut_parts(model_cut *work)
{
    HSB_TRY(lay_out_parts(work));
    HSB_TRY(map_nodes(work));
    for (size_t p = 0; p < work->former->part_count; p++) {
        HSB_TRY(work->wounds[p].piece_count > 0 ? cut_part(work, &work->wounds[p]) : HSSBEM_OK);
    }
    return hsb_model_list_modes(work->made);
}

hssbem_status hssbem_model_cut(const hssbem_model *model, const hssbem_mesh *sheet, hssbem_model **cut)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(model);
    HSB_REQUIRE(sheet);
    HSB_REQUIRE(cut);
    HSB_TRY(hsb_require_galerkin(model, "cutting"));
    HSB_TRY(hsb_check_same_space(model->mesh, sheet, "the sheet"));
    HSB_TRY(hsb_start_blas());
    model_cut work = {.former = model};
    HSB_TRY(hsb_model_allocate(&work.made));
    hssbem_status status = cut_mesh(&work, sheet);
    const bool is_reached = work.made->mesh != model->mesh;
    if (status == HSSBEM_OK && is_reached) {
        status = cut_parts(&work);
    }
    if (status == HSSBEM_OK) {
        *cut = hssbem_model_share(is_reached ? work.made : model);
    }
    hssbem_model_destroy(work.made);
    hsb_arena_free(&work.scratch);
    return status;
}
