/* What a model keeps of a part's hidden surfaces. */
#include <string.h>

#include "base/status.h"
#include "precompute/response.h"

/* NULL if memory runs out. */
static void *copy_of(arena *owner, const void *items, size_t count, size_t size)
{
    void *const copy = hsb_arena_allocate(owner, count, size);
    return copy != NULL ? memcpy(copy, items, count * size) : NULL;
}

hssbem_status hsb_keep_hidden(const solid_response *response, arena *owner, model_part *part)
{
    if (response->hidden == NULL) {
        return HSSBEM_OK;
    }
    const matrix reading_fields =
        matrix_columns(response->fields, response->case_count, response->fields.columns - response->case_count);
    const size_t case_count = load_case_count(response);
    hidden_surfaces made = response->hidden->surfaces;
    made.shape.vertices = copy_of(owner, made.shape.vertices, made.shape.vertex_count, sizeof(vec3));
    made.shape.triangles = copy_of(owner, made.shape.triangles, made.shape.triangle_count, sizeof(triangle));
    made.shells = copy_of(owner, made.shells, made.shell_count, sizeof(hidden_shell));
    made.meshes = HSB_ALLOCATE(owner, made.shell_count, hssbem_mesh *);
    made.rank = size_round_up(reading_fields.columns, ARRAY_STEP);
    made.kernels = HSB_FOR_TARGET(hsb_array_kernels, hsb_cpu_target());
    float *const readings = HSB_ALLOCATE(owner, reading_fields.rows * made.rank, float);
    float *const states = HSB_ALLOCATE(owner, (case_count + made.rank) * hidden_state_size(&made), float);
    made.readings = readings;
    made.states = states;
    const hidden_surfaces *const kept = copy_of(owner, &made, 1, sizeof made);
    HSB_TRY(hsb_arena_status(owner));

    hsb_matrix_narrow(reading_fields, made.rank, 1, readings);
    const size_t size = hidden_state_size(&made);
    hsb_matrix_narrow(matrix_columns(response->hidden->states, 0, case_count), 1, size, states);
    hsb_matrix_narrow(matrix_columns(response->hidden->states, response->case_count, reading_fields.columns), 1, size,
                      states + case_count * size);
    for (size_t s = 0; s < made.shell_count; s++) {
        made.meshes[s] = hssbem_mesh_share(response->hidden->surfaces.meshes[s]);
    }
    part->hidden = kept;
    return HSSBEM_OK;
}
