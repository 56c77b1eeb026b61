/* Adding inclusions and cavities to a builder. */
#include "precompute/inclusions/list.h"

#include <xxhash.h>

#include "base/status.h"
#include "base/system/traps.h"
#include "hssbem/inclusion.h"
#include "mesh/adjacency.h"
#include "mesh/twins.h"
#include "model/hidden.h"
#include "precompute/builder.h"

/* Past this an inclusion acts as if rigid, or as if it had no shear stiffness, and only rounding errors grow. */
static const double max_contrast = 1e5;

static hssbem_status check_material(const model_settings *host, given_material material)
{
    model_settings settings = *host;
    settings.young = material.young;
    settings.poisson = material.poisson;
    settings.density = material.density;
    const hssbem_status status = hsb_check_settings(&settings);
    if (status != HSSBEM_OK) {
        return HSB_FAIL(status, "in the inclusion, %s", hssbem_error_message());
    }
    if (material.young > max_contrast * host->young || max_contrast * material.young < host->young) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT,
                        "the inclusion's Young's modulus is %g, and must be within a factor of %g of the body's, %g; "
                        "the nearer limit acts the same",
                        material.young, max_contrast, host->young);
    }
    return HSSBEM_OK;
}

static hssbem_status count_shells(const solid_set *solids, arena *scratch, size_t *count)
{
    for (size_t s = 0; s < solids->count; s++) {
        uint32_t *shell_of;
        size_t own_count;
        HSB_TRY(hsb_number_shells(&solids->solids[s].boundary, scratch, &shell_of, &own_count));
        *count += own_count;
    }
    return HSSBEM_OK;
}

static hssbem_status arrange_shape(const model_settings *settings, const hssbem_mesh *mesh, arena *scratch,
                                   inclusion_list *added)
{
    HSB_TRY(hsb_refuse_cut_mesh(mesh, "an inclusion or a cavity"));
    solid_set solids;
    const hssbem_status status = hsb_find_solids(&mesh->surface, scratch, &solids);
    if (status != HSSBEM_OK) {
        return HSB_FAIL(status, "in the %s, %s", listed_kind(added), hssbem_error_message());
    }
    size_t shell_count = 0;
    HSB_TRY(count_shells(&solids, scratch, &shell_count));
    if (shell_count > 1) {
        return HSB_FAIL(HSSBEM_ERROR_BAD_MESH, "the mesh of the %s has %zu closed surfaces; add each by itself",
                        listed_kind(added), shell_count);
    }
    const surface *const shape = &solids.solids[0].boundary;
    part_job arranged = {.settings = settings};
    const uint32_t *places;
    HSB_TRY(hsb_arrange_job(shape, shape->vertices, NULL, hsb_galerkin_build.leaf_size, &added->memory, &arranged,
                            &places));
    added->shape = arranged.boundary;
    return HSSBEM_OK;
}

/* The hash is never 0, which stands for no inclusions. */
static uint64_t extend_hash(uint64_t hash, const surface *shape, given_material material)
{
    hash = XXH3_64bits_withSeed(shape->vertices, shape->vertex_count * sizeof(vec3), hash);
    hash = XXH3_64bits_withSeed(shape->triangles, shape->triangle_count * sizeof(triangle), hash);
    return XXH3_64bits_withSeed(&material, sizeof material, hash) | 1;
}

static hssbem_status fill_entry(const hssbem_builder *builder, const hssbem_mesh *mesh, arena *scratch,
                                inclusion_list *added)
{
    size_t count = 0;
    for (const inclusion_list *other = added->earlier; other != NULL; other = other->earlier) {
        count++;
        added->number += listed_is_cavity(other) == listed_is_cavity(added);
    }
    if (count == MAX_SHELLS) {
        return HSB_FAIL(HSSBEM_ERROR_CAPACITY, "a model has at most %d inclusions and cavities", MAX_SHELLS);
    }
    HSB_TRY(arrange_shape(&builder->settings, mesh, scratch, added));
    return hsb_place_inclusion(&builder->solids, scratch, added);
}

static hssbem_status add(hssbem_builder *builder, const hssbem_mesh *mesh, given_material material)
{
    HSB_TRY(hsb_check_same_space(builder->mesh, mesh, "the inner surface"));
    model_settings settings = builder->settings;
    settings.inclusion_hash = extend_hash(settings.inclusion_hash, &mesh->surface, material);
    HSB_TRY(hsb_check_settings(&settings));
    arena memory = {0};
    inclusion_list *const added = HSB_ALLOCATE(&memory, 1, inclusion_list);
    HSB_TRY(hsb_arena_status(&memory));
    *added = (inclusion_list){.earlier = builder->inclusions, .material = material, .memory = memory};
    arena scratch = {0};
    const hssbem_status status = fill_entry(builder, mesh, &scratch, added);
    hsb_arena_free(&scratch);
    if (status != HSSBEM_OK) {
        hsb_arena_free(&added->memory);
        return status;
    }
    added->mesh = hssbem_mesh_share(mesh);
    builder->inclusions = added;
    builder->settings = settings;
    return HSSBEM_OK;
}

hssbem_status hssbem_builder_add_inclusion(hssbem_builder *builder, const hssbem_mesh *mesh, double young,
                                           double poisson, double density)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(builder);
    HSB_REQUIRE(mesh);
    const given_material material = {young, poisson, density};
    HSB_TRY(check_material(&builder->settings, material));
    return add(builder, mesh, material);
}

hssbem_status hssbem_builder_add_cavity(hssbem_builder *builder, const hssbem_mesh *mesh)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(builder);
    HSB_REQUIRE(mesh);
    return add(builder, mesh, (given_material){0, 0, 0});
}

/* Returns the newest inclusion, or cavity, whose number is at most this one. It is NULL if there is none. */
static const inclusion_list *find_at_most(const hssbem_builder *builder, bool is_cavity, size_t number)
{
    const inclusion_list *listed = builder != NULL ? builder->inclusions : NULL;
    while (listed != NULL && (listed_is_cavity(listed) != is_cavity || listed->number > number)) {
        listed = listed->earlier;
    }
    return listed;
}

static size_t count_listed(const hssbem_builder *builder, bool is_cavity)
{
    const inclusion_list *const newest = find_at_most(builder, is_cavity, SIZE_MAX);
    return newest != NULL ? (size_t)newest->number + 1 : 0;
}

static const inclusion_list *find_listed(const hssbem_builder *builder, bool is_cavity, size_t number)
{
    const inclusion_list *const listed = find_at_most(builder, is_cavity, number);
    return listed != NULL && listed->number == number ? listed : NULL;
}

size_t hssbem_builder_inclusion_count(const hssbem_builder *builder)
{
    HSB_MASK_TRAPS;
    return count_listed(builder, false);
}

const hssbem_mesh *hssbem_builder_inclusion_mesh(const hssbem_builder *builder, size_t inclusion)
{
    HSB_MASK_TRAPS;
    const inclusion_list *const listed = find_listed(builder, false, inclusion);
    return listed != NULL ? listed->mesh : NULL;
}

size_t hssbem_builder_cavity_count(const hssbem_builder *builder)
{
    HSB_MASK_TRAPS;
    return count_listed(builder, true);
}

const hssbem_mesh *hssbem_builder_cavity_mesh(const hssbem_builder *builder, size_t cavity)
{
    HSB_MASK_TRAPS;
    const inclusion_list *const listed = find_listed(builder, true, cavity);
    return listed != NULL ? listed->mesh : NULL;
}

hssbem_status hssbem_builder_get_inclusion_material(const hssbem_builder *builder, size_t inclusion, double *young,
                                                    double *poisson, double *density)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(builder);
    const inclusion_list *const listed = find_listed(builder, false, inclusion);
    if (listed == NULL) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "inclusion %zu is out of range: the builder has %zu", inclusion,
                        count_listed(builder, false));
    }
    if (young != NULL) {
        *young = listed->material.young;
    }
    if (poisson != NULL) {
        *poisson = listed->material.poisson;
    }
    if (density != NULL) {
        *density = listed->material.density;
    }
    return HSSBEM_OK;
}

void hsb_free_inclusions(inclusion_list *list)
{
    while (list != NULL) {
        inclusion_list *const earlier = list->earlier;
        hssbem_mesh_destroy(list->mesh);
        hsb_arena_free(&list->memory);
        list = earlier;
    }
}
