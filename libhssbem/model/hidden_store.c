/* Saving and loading a part's hidden surfaces. */
#include "base/status.h"
#include "hssbem/inclusion.h"
#include "model/hidden.h"

typedef struct hidden_record {
    uint64_t shell_count;
    uint64_t vertex_count;
    uint64_t triangle_count;
    uint64_t rank;
} hidden_record;

static bool is_material(relative_material inside)
{
    if (inside.shear_modulus == 0) {
        return inside.poisson == 0 && inside.density == 0;
    }
    return inside.shear_modulus > 0 && isfinite(inside.shear_modulus) && inside.poisson > -1 && inside.poisson < 0.5 &&
           inside.density >= 0 && isfinite(inside.density);
}

static bool has_own_corners(const surface *shape, const hidden_shell *shell)
{
    bool own = true;
    for (size_t t = shell->first_triangle; t < (size_t)shell->first_triangle + shell->triangle_count; t++) {
        for (size_t k = 0; k < 3; k++) {
            own &= shape->triangles[t].corners[k] - shell->first_vertex < shell->vertex_count;
        }
    }
    return own;
}

/* Whether the shells share out the shape in order, and each lies in an earlier inclusion or in the main material. */
static bool are_shells_valid(const hidden_surfaces *hidden)
{
    const surface *const shape = &hidden->shape;
    size_t vertices = 0;
    size_t triangles = 0;
    for (size_t s = 0; s < hidden->shell_count; s++) {
        const hidden_shell *const shell = &hidden->shells[s];
        if (shell->first_vertex != vertices || shell->first_triangle != triangles || shell->triangle_count == 0 ||
            !is_material(shell->inside) ||
            (shell->parent != HSB_NONE && (shell->parent >= s || shell_is_cavity(&hidden->shells[shell->parent])))) {
            return false;
        }
        vertices += shell->vertex_count;
        triangles += shell->triangle_count;
        if (vertices > shape->vertex_count || triangles > shape->triangle_count || !has_own_corners(shape, shell)) {
            return false;
        }
    }
    return vertices == shape->vertex_count && triangles == shape->triangle_count &&
           hsb_check_finite("vertex", vertices, 3, (const double *)shape->vertices) == HSSBEM_OK;
}

static void archive_members(archive *file, const model_part *part, hidden_surfaces *hidden)
{
    HSB_ARCHIVE_ARRAY(file, "SHEL", hidden->shells, hidden->shell_count);
    HSB_ARCHIVE_ARRAY(file, "HVER", hidden->shape.vertices, hidden->shape.vertex_count);
    HSB_ARCHIVE_ARRAY(file, "HTRI", hidden->shape.triangles, hidden->shape.triangle_count);
    if (file->status != HSSBEM_OK || !hsb_archive_check(file, are_shells_valid(hidden), "a hidden shell")) {
        return;
    }
    hidden->cavity_count = 0;
    for (size_t s = 0; s < hidden->shell_count; s++) {
        hidden->cavity_count += shell_is_cavity(&hidden->shells[s]);
        uint64_t counts[2] = {hssbem_mesh_vertex_count(hidden->meshes[s]),
                              hssbem_mesh_triangle_count(hidden->meshes[s])};
        hsb_archive_record(file, "HMSH", counts, sizeof counts);
        hsb_archive_mesh(file, counts[0], counts[1], &hidden->meshes[s]);
    }
    HSB_ARCHIVE_ARRAY(file, "READ", hidden->readings, 3 * part->point_count * hidden->rank);
    HSB_ARCHIVE_ARRAY(file, "STAT", hidden->states,
                      (GRAVITY_CASE_COUNT + hidden->cavity_count + hidden->rank) * hidden_state_size(hidden));
}

void hsb_archive_hidden(archive *file, model_part *part)
{
    hidden_surfaces hidden = part->hidden != NULL ? *part->hidden : (hidden_surfaces){0};
    hidden_record record = {hidden.shell_count, hidden.shape.vertex_count, hidden.shape.triangle_count, hidden.rank};
    hsb_archive_record(file, "HIDE", &record, sizeof record);
    const bool in_range = record.shell_count <= MAX_SHELLS && record.vertex_count <= MESH_MAX_VERTICES &&
                          record.rank <= MESH_MAX_VERTICES && record.rank % ARRAY_STEP == 0;
    if (!hsb_archive_check(file, in_range, "the size of the hidden surfaces") || record.shell_count == 0) {
        return;
    }
    if (!file->loading) {
        archive_members(file, part, &hidden);
        return;
    }
    hidden_surfaces *const loaded = HSB_ALLOCATE(file->owner, 1, hidden_surfaces);
    hssbem_mesh **const meshes = HSB_ALLOCATE(file->owner, record.shell_count, hssbem_mesh *);
    file->status = hsb_arena_status(file->owner);
    if (file->status == HSSBEM_OK) {
        *loaded =
            (hidden_surfaces){.shape = {.vertex_count = record.vertex_count, .triangle_count = record.triangle_count},
                              .shell_count = record.shell_count,
                              .meshes = meshes,
                              .rank = record.rank,
                              .kernels = HSB_FOR_TARGET(hsb_array_kernels, hsb_cpu_target())};
        part->hidden = loaded;
        archive_members(file, part, loaded);
    }
}

bool hsb_shells_are_numbered(const hssbem_model *model)
{
    const size_t inclusion_count = hssbem_model_inclusion_count(model);
    const size_t count = inclusion_count + hssbem_model_cavity_count(model);
    bool found = count <= MAX_SHELLS && (count > 0) == (model->settings.inclusion_hash != 0);
    for (size_t k = 0; found && k < count; k++) {
        const bool is_cavity = k >= inclusion_count;
        found = hsb_find_shell(model, is_cavity, is_cavity ? k - inclusion_count : k, &(shell_place){0});
    }
    return found;
}
