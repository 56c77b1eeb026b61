/* Texture coordinates, between a file's numbered list of them and a mesh's one for each corner. */
#include <string.h>

#include "base/sizes.h"
#include "base/status.h"
#include "mesh/io/formats.h"
#include "mesh/weld.h"

void hsb_add_texel(draft *mesh, texel place)
{
    texel *const added = list_append(mesh, &mesh->texels, sizeof(texel));
    if (added != NULL) {
        *added = isfinite(place.u) && isfinite(place.v) ? place : (texel){0, 0};
    }
}

double hsb_read_texture_coordinate(cursor *in, number_type type)
{
    cursor number = *in;
    hsb_skip_numbers(in, 1, type);
    return hsb_read_real(&number, type);
}

void hsb_read_texels(draft *mesh, size_t count, number_type type)
{
    for (size_t i = 0; i < count && cursor_ok(&mesh->in); i++) {
        const double u = hsb_read_texture_coordinate(&mesh->in, type);
        const double v = hsb_read_texture_coordinate(&mesh->in, type);
        if (cursor_ok(&mesh->in)) {
            hsb_add_texel(mesh, (texel){u, v});
        }
    }
}

void hsb_add_corner_texel(draft *mesh, size_t index)
{
    uint32_t *const added = list_append(mesh, &mesh->corner_texels, sizeof(uint32_t));
    if (added != NULL) {
        *added = (uint32_t)size_min(index, HSB_NONE);
    }
}

void hsb_end_texture(draft *mesh, size_t first_triangle)
{
    const uint32_t *const texels = mesh->corner_texels.items;
    const bool is_whole = mesh->corner_texels.count == mesh->triangles.count - first_triangle + 2;
    mesh->corner_texels.count = 0;
    if (!is_whole ||
        !hsb_list_reserve(mesh, &mesh->textured, mesh->triangles.count - mesh->textured.count, sizeof(triangle))) {
        return;
    }
    triangle *const textured = mesh->textured.items;
    for (; mesh->textured.count < mesh->triangles.count; mesh->textured.count++) {
        const size_t t = mesh->textured.count;
        textured[t] = t < first_triangle
                          ? (triangle){{HSB_NONE, HSB_NONE, HSB_NONE}}
                          : (triangle){{texels[0], texels[t - first_triangle + 1], texels[t - first_triangle + 2]}};
    }
}

const texel *hsb_finish_texture(draft *mesh)
{
    const bool is_by_vertex = mesh->textured.count == 0 && mesh->texels.count == mesh->vertices.count;
    const list *const numbered = is_by_vertex ? &mesh->triangles : &mesh->textured;
    if (numbered->count == 0 || mesh->texels.count == 0) {
        return NULL;
    }
    texel *const texture = HSB_ALLOCATE(&mesh->memory, 3 * mesh->triangles.count, texel);
    for (size_t k = 0; texture != NULL && k < 3 * numbered->count; k++) {
        const uint32_t index = ((const uint32_t *)numbered->items)[k];
        if (index < mesh->texels.count) {
            texture[k] = ((const texel *)mesh->texels.items)[index];
        }
    }
    return texture;
}

static hssbem_status list_distinct(const hssbem_mesh *mesh, arena *owner, texel_list *listed)
{
    const size_t corner_count = 3 * mesh->surface.triangle_count;
    vec3 *const points = HSB_ALLOCATE(owner, corner_count, vec3);
    texel *const distinct = HSB_ALLOCATE(owner, corner_count, texel);
    HSB_TRY(hsb_arena_status(owner));
    for (size_t k = 0; k < corner_count; k++) {
        points[k] = (vec3){mesh->texture[k].u, mesh->texture[k].v, 0};
    }
    uint32_t *const numbers = hsb_first_copies(corner_count, points, owner);
    HSB_TRY(hsb_arena_status(owner));
    *listed = (texel_list){.at = distinct, .of_corners = numbers};
    for (size_t k = 0; k < corner_count; k++) {
        distinct[listed->count] = mesh->texture[k];
        numbers[k] = numbers[k] == k ? (uint32_t)listed->count++ : numbers[numbers[k]];
    }
    return HSSBEM_OK;
}

hssbem_status hsb_list_texels(const hssbem_mesh *mesh, arena *owner, texel_list *listed)
{
    const surface *const shape = &mesh->surface;
    const uint32_t *const corners = (const uint32_t *)shape->triangles;
    texel *const of_vertices = HSB_ALLOCATE(owner, shape->vertex_count, texel);
    HSB_TRY(hsb_arena_status(owner));
    for (size_t k = 0; k < 3 * shape->triangle_count; k++) {
        of_vertices[corners[k]] = mesh->texture[k];
    }
    for (size_t k = 0; k < 3 * shape->triangle_count; k++) {
        if (of_vertices[corners[k]].u != mesh->texture[k].u || of_vertices[corners[k]].v != mesh->texture[k].v) {
            return list_distinct(mesh, owner, listed);
        }
    }
    *listed = (texel_list){shape->vertex_count, of_vertices, corners, true};
    return HSSBEM_OK;
}
