/* The calls that make a mesh of a scan, and that put it in its place. */
#include "calls/calls.h"

/* A ball, whose surface has about as many triangles as the organ. Each voxel of its outline exposes six faces. */
static void time_voxels(call_log *log, size_t triangle_count)
{
    const double radius = sqrt((double)triangle_count / (12 * HSB_PI));
    const size_t side = 2 * (size_t)radius + 4;
    const double affine[12] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0};
    const vec3 centre = vec3_scale((double)side / 2, (vec3){1, 1, 1});
    arena scratch = {0};
    uint8_t *const is_inside = ALLOCATE(&scratch, side * side * side, uint8_t);
    for (size_t i = 0; i < side * side * side; i++) {
        const size_t at[3] = {i % side, i / side % side, i / side / side};
        is_inside[i] = vec3_distance((vec3){(double)at[0], (double)at[1], (double)at[2]}, centre) < radius;
    }
    hssbem_mesh *made = NULL;
    TIME_AFTER(log, "a ball", hssbem_mesh_destroy(made),
               hssbem_mesh_create_from_voxels((size_t[]){side, side, side}, is_inside, affine, &made));
    hssbem_mesh_destroy(made);
    hsb_arena_free(&scratch);
}

static hssbem_mesh *create_lump(const double radii[3], size_t triangle_count, vec3 centre)
{
    hssbem_mesh *centred = NULL;
    hssbem_mesh *placed = NULL;
    MUST(hssbem_mesh_create_ellipsoid(radii, triangle_count, &centred));
    MUST(hssbem_mesh_transform(centred, (double[]){1, 0, 0, centre.x, 0, 1, 0, centre.y, 0, 0, 1, centre.z}, &placed));
    hssbem_mesh_destroy(centred);
    return placed;
}

static void time_segments(call_log *log, const specimen *s)
{
    const hssbem_mesh *const mesh = s->subject.mesh;
    const size_t count = hssbem_mesh_triangle_count(mesh);
    hssbem_mesh *const tumour = create_lump((double[]){0.025, 0.02, 0.02}, count / 4, specimen_top(s));
    hssbem_builder *const builder = organ_builder(&s->subject, DEFAULT_TOLERANCE);
    hssbem_mesh *made = NULL;
    TIME(log, "a tumour that sticks out", hssbem_mesh_overlap(tumour, mesh, s->results));
    TIME_AFTER(log, "the same", hssbem_mesh_destroy(made),
               hssbem_mesh_prepare_around(mesh, 1, (const hssbem_mesh *[]){tumour}, count, &made, NULL));
    TIME_AFTER(log, "the same", hssbem_mesh_destroy(made), hssbem_builder_trim(builder, tumour, &made));
    hssbem_mesh_destroy(made);
    hssbem_builder_destroy(builder);
    hssbem_mesh_destroy(tumour);
}

void time_preparation_calls(call_log *log, const specimen *s)
{
    const hssbem_mesh *const mesh = s->subject.mesh;
    const size_t count = hssbem_mesh_triangle_count(mesh);
    hssbem_mesh *const bed = create_lump((double[]){0.3, 0.3, 0.05}, count, (vec3){0, 0, -0.15});
    hssbem_mesh *made = NULL;
    time_voxels(log, count);
    TIME_AFTER(log, "", hssbem_mesh_destroy(made), hssbem_mesh_thicken(mesh, 0.002, &made));
    TIME_AFTER(log, "to half", hssbem_mesh_destroy(made), hssbem_mesh_prepare(mesh, count / 2, &made, NULL));
    time_segments(log, s);
    TIME(log, "on as many triangles",
         hssbem_mesh_seat(mesh, bed, (double[]){0, 0, -1}, 0.0005, 0.01, 0.3, s->results, NULL, NULL));
    hssbem_mesh_destroy(made);
    hssbem_mesh_destroy(bed);
}
