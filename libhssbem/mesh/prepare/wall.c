/* Giving a single wall a thickness: two copies of it move apart along its normals, and a strip joins their rims. */
#include "base/sizes.h"
#include "base/status.h"
#include "mesh/prepare/soup.h"
#include "mesh/twins.h"

enum { MAX_NORMAL_SWEEPS = 100 };
/* At a fold the offset is lengthened to keep the thickness, but no more than at a right angle. */
static const double MIN_MITRE_COSINE = 0.7;

/* Detail that is finer than the wall is thick would fold its offset, so the normals are blurred over that distance. */
static void find_normals(const surface *shape, double reach, vec3 *normals, vec3 *sums)
{
    double area = 0;
    for (size_t k = 0; k < 3 * shape->triangle_count; k++) {
        const vec3 normal = surface_area_normal(shape, k / 3);
        vec3 *const sum = &sums[side_start(shape, (uint32_t)k)];
        *sum = vec3_add_scaled(*sum, surface_angle(shape, k / 3, k % 3), vec3_unit(normal));
        area += vec3_length(normal) / 3;
    }
    const double edges = reach / equilateral_edge(area, (double)shape->triangle_count);
    const size_t sweeps = (size_t)lesser(edges * edges, MAX_NORMAL_SWEEPS);
    for (size_t sweep = 0; sweep <= sweeps; sweep++) {
        for (size_t v = 0; v < shape->vertex_count; v++) {
            normals[v] = sums[v] = vec3_unit(sums[v]);
        }
        for (uint32_t side = 0; side < 3 * shape->triangle_count; side++) {
            sums[side_start(shape, side)] = vec3_add(sums[side_start(shape, side)], normals[side_end(shape, side)]);
        }
    }
}

hssbem_status hsb_find_offsets(const surface *shape, double distance, arena *scratch, vec3 **offsets)
{
    *offsets = HSB_ALLOCATE(scratch, shape->vertex_count, vec3);
    vec3 *const sums = HSB_ALLOCATE(scratch, shape->vertex_count, vec3);
    double *const cosines = HSB_ALLOCATE(scratch, shape->vertex_count, double);
    double *const angles = HSB_ALLOCATE(scratch, shape->vertex_count, double);
    HSB_TRY(hsb_arena_status(scratch));
    find_normals(shape, 2 * distance, *offsets, sums);
    for (uint32_t side = 0; side < 3 * shape->triangle_count; side++) {
        const uint32_t v = side_start(shape, side);
        const double angle = surface_angle(shape, side / 3, side % 3);
        cosines[v] += angle * vec3_dot((*offsets)[v], vec3_unit(surface_area_normal(shape, side / 3)));
        angles[v] += angle;
    }
    for (size_t v = 0; v < shape->vertex_count; v++) {
        const double cosine = angles[v] > 0 ? greater(cosines[v] / angles[v], MIN_MITRE_COSINE) : 1;
        (*offsets)[v] = vec3_scale(distance / cosine, (*offsets)[v]);
    }
    return HSSBEM_OK;
}

static hssbem_status thicken(const hssbem_mesh *sheet, double thickness, arena *scratch, hssbem_mesh **wall)
{
    account done = {0};
    soup mesh = {.memory = scratch};
    uint32_t *rim_next;
    vec3 *offsets;
    HSB_TRY(hsb_make_sheets(&sheet->surface, &mesh, &rim_next, &done));
    const surface middle = soup_surface(&mesh);
    const uint32_t count = (uint32_t)middle.vertex_count;
    HSB_TRY(hsb_find_offsets(&middle, thickness / done.scaling.unit / 2, scratch, &offsets));
    vec3 *const vertices = HSB_ALLOCATE(scratch, 2 * (size_t)count, vec3);
    triangle *const triangles = HSB_ALLOCATE(scratch, 2 * (middle.triangle_count + count), triangle);
    HSB_TRY(hsb_arena_status(scratch));
    triangle *next = triangles;
    for (size_t t = 0; t < middle.triangle_count; t++) {
        *next++ = middle.triangles[t];
        *next++ = triangle_turned(triangle_shifted(middle.triangles[t], count));
    }
    for (uint32_t v = 0; v < count; v++) {
        vertices[v] = scaling_to_world(done.scaling, vec3_add(middle.vertices[v], offsets[v]));
        vertices[count + v] = scaling_to_world(done.scaling, vec3_sub(middle.vertices[v], offsets[v]));
        if (rim_next[v] != HSB_NONE) {
            *next++ = (triangle){{v, rim_next[v], count + rim_next[v]}};
            *next++ = (triangle){{v, count + rim_next[v], count + v}};
        }
    }
    const hssbem_mesh draft = {.surface = {2 * (size_t)count, (size_t)(next - triangles), vertices, triangles},
                               .space = sheet->space};
    return hsb_mesh_from_draft(&draft, wall);
}

hssbem_status hssbem_mesh_thicken(const hssbem_mesh *sheet, double thickness, hssbem_mesh **wall)
{
    HSB_REQUIRE(sheet);
    HSB_REQUIRE(wall);
    HSB_TRY(hsb_check_positive("the thickness", thickness));
    HSB_TRY(hsb_refuse_cut_mesh(sheet, "a wall"));
    if (sheet->surface.triangle_count == 0) {
        return HSB_FAIL(HSSBEM_ERROR_BAD_MESH, "a wall needs triangles, and the mesh has only points");
    }
    arena scratch = {0};
    const hssbem_status status = thicken(sheet, thickness, &scratch, wall);
    hsb_arena_free(&scratch);
    return status;
}
