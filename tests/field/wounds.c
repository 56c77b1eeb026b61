/* Sheets, and fields that jump across them. */
#include "field/wounds.h"

#include "mesh/drafts.h"
#include "model/model.h"

hssbem_mesh *stroke_sheet(vec3 middle, vec3 half_front, vec3 rise)
{
    vec3 corners[4] = {vec3_sub(middle, half_front), vec3_add(middle, half_front)};
    corners[2] = vec3_add(corners[1], rise);
    corners[3] = vec3_add(corners[0], rise);
    return draft_mesh((draft){4, 2, corners, (triangle[]){{{0, 1, 2}}, {{0, 2, 3}}}});
}

organ cut_organ(const organ *o, vec3 middle, vec3 half_front, vec3 rise)
{
    hssbem_mesh *const sheet = stroke_sheet(middle, half_front, rise);
    hssbem_model *cut;
    ASSERT_OK(hssbem_model_cut(o->model, sheet, &cut));
    hssbem_mesh_destroy(sheet);
    return organ_of_model(cut);
}

static void hold_node(const organ *o, uint32_t node, sided_field field, vec3 side)
{
    const vec3 target = field(o->positions[node], side);
    ASSERT_OK(hssbem_body_set_displacements(o->body, 1, &node, (const double *)&target));
}

void impose_on_pieces(const organ *o, sided_field field)
{
    for (uint32_t node = 0; node < o->count; node++) {
        const model_part *const part = &o->model->parts[o->model->point_parts[o->model->node_points[node]]];
        hold_node(o, node, field, vec3_add_scaled(part->centre, part->size, part->bulk.centre));
    }
    solve_organ(o);
}

void impose_beside_slit(const organ *o, sided_field field)
{
    const hssbem_mesh *const mesh = hssbem_model_mesh(o->model);
    for (uint32_t node = 0; node < o->count; node++) {
        hold_node(o, node, field, o->positions[node]);
    }
    for (size_t corner = 0; corner < 3 * mesh->surface.triangle_count; corner++) {
        const vec3 normal = vec3_unit(surface_area_normal(&mesh->surface, corner / 3));
        if (mesh->twins[corner / 3] != HSB_NONE && fabs(normal.x) > 0.7) {
            hold_node(o, mesh->surface.triangles[corner / 3].corners[corner % 3], field,
                      (vec3){CUT_X - normal.x, 0, 0});
        }
    }
    solve_organ(o);
}

vec3 turned_as_piece(vec3 direction)
{
    return turn(direction, 1);
}

vec3 piece_taken_away(vec3 position, vec3 side)
{
    return side.x > CUT_X ? vec3_add(vec3_sub(turned_as_piece(position), position), (vec3){5, 1, 0}) : (vec3){0, 0, 0};
}
