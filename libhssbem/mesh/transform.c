/* Affine images of a mesh. */
#include "base/status.h"
#include "base/system/traps.h"
#include "mesh/twins.h"

/* Of the determinant, once each row has unit length: a matrix whose rows lie in a plane but for rounding. */
static const double SINGULAR = 1e-12;

/* y = rows (x - from) + to */
typedef struct affine_map {
    vec3 rows[3];
    vec3 from;
    vec3 to;
    hssbem_space space; /* of the image */
} affine_map;

static hssbem_status map_surface(const hssbem_mesh *mesh, const affine_map *map, arena *scratch, hssbem_mesh **result)
{
    const surface *const shape = &mesh->surface;
    const vec3 *const rows = map->rows;
    const double determinant = vec3_dot(vec3_unit(rows[0]), vec3_cross(vec3_unit(rows[1]), vec3_unit(rows[2])));
    if (!(fabs(determinant) > SINGULAR)) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the transformation is singular: it would flatten the mesh");
    }
    vec3 *const vertices = HSB_ALLOCATE(scratch, shape->vertex_count, vec3);
    triangle *const triangles = HSB_ALLOCATE(scratch, shape->triangle_count, triangle);
    texel *const texture = mesh->texture != NULL ? HSB_ALLOCATE(scratch, 3 * shape->triangle_count, texel) : NULL;
    HSB_TRY(hsb_arena_status(scratch));
    for (size_t v = 0; v < shape->vertex_count; v++) {
        const vec3 x = vec3_sub(shape->vertices[v], map->from);
        vertices[v] = vec3_add((vec3){vec3_dot(rows[0], x), vec3_dot(rows[1], x), vec3_dot(rows[2], x)}, map->to);
    }
    for (size_t t = 0; t < shape->triangle_count; t++) {
        triangles[t] = determinant < 0 ? triangle_turned(shape->triangles[t]) : shape->triangles[t];
    }
    for (size_t k = 0; texture != NULL && k < 3 * shape->triangle_count; k++) {
        texture[k] = mesh->texture[determinant < 0 ? k - k % 3 + (3 - k % 3) % 3 : k];
    }
    const hssbem_mesh draft = {.surface = {shape->vertex_count, shape->triangle_count, vertices, triangles},
                               .space = map->space,
                               .texture = texture,
                               .twins = mesh->twins,
                               .roots = mesh->roots,
                               .first_copies = mesh->first_copies};
    return hsb_mesh_from_draft(&draft, result);
}

static hssbem_status map_mesh(const hssbem_mesh *mesh, const affine_map *map, hssbem_mesh **result)
{
    arena scratch = {0};
    const hssbem_status status = map_surface(mesh, map, &scratch, result);
    hsb_arena_free(&scratch);
    return status;
}

hssbem_status hssbem_mesh_scale(const hssbem_mesh *mesh, double factor, hssbem_mesh **result)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(mesh);
    HSB_REQUIRE(result);
    if (!(factor > 0 && factor < HUGE_VAL)) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the scale factor is %g, but must be positive and finite", factor);
    }
    const affine_map map = {.rows = {{factor, 0, 0}, {0, factor, 0}, {0, 0, factor}}, .space = mesh->space};
    return map_mesh(mesh, &map, result);
}

hssbem_status hssbem_mesh_to_space(const hssbem_mesh *mesh, hssbem_space space, hssbem_mesh **result)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(mesh);
    HSB_REQUIRE(result);
    if ((unsigned)space > HSSBEM_SPACE_RAS) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "%d is not an hssbem_space", (int)space);
    }
    const bool turns = space != mesh->space && space != HSSBEM_SPACE_UNKNOWN && mesh->space != HSSBEM_SPACE_UNKNOWN;
    const double sign = turns ? -1 : 1;
    return map_mesh(mesh, &(affine_map){.rows = {{sign, 0, 0}, {0, sign, 0}, {0, 0, 1}}, .space = space}, result);
}

hssbem_status hssbem_mesh_transform(const hssbem_mesh *mesh, const double matrix[12], hssbem_mesh **result)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(mesh);
    HSB_REQUIRE(result);
    HSB_TRY(hsb_check_finite("entry of the matrix", 12, 1, matrix));
    const affine_map map = {.rows = {vec3_load(matrix), vec3_load(matrix + 4), vec3_load(matrix + 8)},
                            .to = {matrix[3], matrix[7], matrix[11]}};
    return map_mesh(mesh, &map, result);
}

hssbem_status hssbem_mesh_mirror(const hssbem_mesh *mesh, const double point[3], const double normal[3],
                                 hssbem_mesh **result)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(mesh);
    HSB_REQUIRE(result);
    plane mirror;
    HSB_TRY(hsb_load_plane(point, normal, &mirror));
    affine_map map = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, mirror.point, mirror.point, HSSBEM_SPACE_UNKNOWN};
    for (unsigned k = 0; k < 3; k++) {
        map.rows[k] = vec3_add_scaled(map.rows[k], -2 * vec3_component(mirror.normal, k), mirror.normal);
    }
    return map_mesh(mesh, &map, result);
}
