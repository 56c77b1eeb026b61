/* Sheets, and fields that jump across them. */
#include "field/wounds.h"

#include "mesh/drafts.h"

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

void impose_sided(const organ *o, sided_field field)
{
    const surface *const shape = &hssbem_model_mesh(o->model)->surface;
    for (size_t corner = 0; corner < 3 * shape->triangle_count; corner++) {
        const uint32_t node = shape->triangles[corner / 3].corners[corner % 3];
        const vec3 rest = o->positions[node];
        const vec3 inset = vec3_add_scaled(rest, 1e-3, vec3_sub(surface_centroid(shape, corner / 3), rest));
        const vec3 target = field(rest, vec3_add_scaled(inset, -1e-6, vec3_unit(surface_area_normal(shape, corner / 3))));
        ASSERT_OK(hssbem_body_set_displacements(o->body, 1, &node, (const double *)&target));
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
