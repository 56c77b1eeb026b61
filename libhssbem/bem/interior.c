/* Somigliana's identity as dense blocks. */
#include "bem/interior.h"

#include "base/sizes.h"
#include "base/status.h"
#include "kernel/panel.h"

static void round_vector(vec3 a, float rounded[3])
{
    for (size_t k = 0; k < 3; k++) {
        rounded[k] = (float)vec3_component(a, k);
    }
}

hssbem_status hsb_wall_create(const surface *boundary, double poisson, arena *owner, wall *made)
{
    wall_panel *const panels = HSB_ALLOCATE(owner, boundary->triangle_count, wall_panel);
    double *const areas = HSB_ALLOCATE(owner, boundary->vertex_count, double);
    HSB_TRY(hsb_arena_status(owner));
    for (size_t t = 0; t < boundary->triangle_count; t++) {
        const panel face = hsb_panel(boundary, t);
        panels[t] = (wall_panel){.radius = (float)face.radius, .area = (float)face.area};
        round_vector(face.normal, panels[t].normal);
        for (size_t k = 0; k < 3; k++) {
            round_vector(face.corners[k], panels[t].corners[k]);
            round_vector(panel_curl(&face, k), panels[t].curls[k]);
            panels[t].vertices[k] = face.vertices[k];
            areas[face.vertices[k]] += face.area / 3;
        }
    }
    for (size_t t = 0; t < boundary->triangle_count; t++) {
        for (size_t k = 0; k < 3; k++) {
            panels[t].spreads[k] = (float)(1 / areas[panels[t].vertices[k]]);
        }
    }
    hsb_arena_drop(owner, areas);
    *made = (wall){boundary->vertex_count, boundary->triangle_count, panels, (float)poisson};
    return HSSBEM_OK;
}

point_batch hsb_point_batch(size_t count, const vec3 *points)
{
    point_batch batch;
    for (size_t lane = 0; lane < BATCH_POINTS; lane++) {
        for (size_t k = 0; k < 3; k++) {
            batch.at[k][lane] = (float)vec3_component(points[size_min(lane, count - 1)], k);
        }
    }
    return batch;
}

static void copy_batch(const influence *influences, size_t components, size_t first_point, size_t count, matrix block)
{
    for (size_t column = 0; block.data != NULL && column < block.columns; column++) {
        double *const rows = matrix_at(block, components * first_point, column);
        for (size_t i = 0; i < components; i++) {
            const float *const lanes = influences[column / 3 * 2 * components + i].of[column % 3];
            for (size_t lane = 0; lane < count; lane++) {
                rows[components * lane + i] = (double)lanes[lane];
            }
        }
    }
}

hssbem_status hsb_interior_blocks(const wall *around, inner_field field, size_t count, const vec3 *points,
                                  interior_blocks blocks)
{
    arena scratch = {0};
    influence *const influences = HSB_ALLOCATE(&scratch, field * wall_source_count(around), influence);
    HSB_TRY(hsb_arena_status(&scratch));
    const cpu_target target = hsb_cpu_target();
    for (size_t first = 0; first < count; first += BATCH_POINTS) {
        const size_t used = size_min(BATCH_POINTS, count - first);
        const point_batch batch = hsb_point_batch(used, points + first);
        HSB_FOR_TARGET(hsb_somigliana_kernel, target)->integrate(around, field, &batch, influences);
        copy_batch(influences, field, first, used, blocks.of_displacements);
        copy_batch(influences + field, field, first, used, blocks.of_forces);
        copy_batch(influences + field * (wall_source_count(around) - 1), field, first, used, blocks.of_weight);
    }
    hsb_arena_free(&scratch);
    return HSSBEM_OK;
}
