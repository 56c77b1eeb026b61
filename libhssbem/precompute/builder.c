/* The life and the settings of a builder. */
#include "precompute/builder.h"

#include "base/status.h"
#include "base/system/traps.h"
#include "mesh/twins.h"
#include "precompute/inclusions/list.h"

static const double default_tolerance = 0.01;
static const double default_error_goal = 0.05;

hssbem_status hsb_builder_find_solids(hssbem_builder *builder)
{
    arena *const memory = &builder->mesh_memory;
    HSB_TRY(hsb_find_solids(&builder->mesh->surface, memory, &builder->solids));
    builder->fixed = HSB_ALLOCATE(memory, builder->solids.count, bool *);
    for (size_t s = 0; builder->fixed != NULL && s < builder->solids.count; s++) {
        builder->fixed[s] = HSB_ALLOCATE(memory, builder->solids.solids[s].boundary.vertex_count, bool);
    }
    return hsb_arena_status(memory);
}

hssbem_status hssbem_builder_create(const hssbem_mesh *mesh, double young, double poisson, hssbem_builder **builder)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(mesh);
    HSB_REQUIRE(builder);
    const model_settings settings = {.young = young,
                                     .poisson = poisson,
                                     .tolerance = default_tolerance,
                                     .error_goal = default_error_goal,
                                     .most_triangles = DEFAULT_MAX_TRIANGLES};
    HSB_TRY(hsb_check_settings(&settings));
    HSB_TRY(hsb_refuse_cut_mesh(mesh, "a new model"));
    if (mesh->surface.triangle_count > HSSBEM_MOST_MODEL_TRIANGLES) {
        return HSB_FAIL(HSSBEM_ERROR_CAPACITY,
                        "a mesh of %zu triangles is past the limit of %d for a model. Make it coarser with "
                        "hssbem_mesh_prepare or `hssbem prepare`",
                        mesh->surface.triangle_count, HSSBEM_MOST_MODEL_TRIANGLES);
    }
    arena memory = {0};
    hssbem_builder *const made = HSB_ALLOCATE(&memory, 1, hssbem_builder);
    HSB_TRY(hsb_arena_status(&memory));
    *made =
        (hssbem_builder){.mesh = hssbem_mesh_share(mesh), .settings = settings, .pool = {.span = 1}, .memory = memory};
    const hssbem_status status = hsb_builder_find_solids(made);
    if (status != HSSBEM_OK) {
        hssbem_builder_destroy(made);
        return status;
    }
    *builder = made;
    return HSSBEM_OK;
}

void hssbem_builder_destroy(hssbem_builder *builder)
{
    if (builder != NULL) {
        hssbem_mesh_destroy(builder->mesh);
        hsb_free_inclusions(builder->inclusions);
        for (size_t bone = 0; bone < builder->settings.bone_count; bone++) {
            hsb_arena_free(&builder->bones[bone].memory);
        }
        hsb_arena_free(&builder->mesh_memory);
        hsb_arena_free(&builder->memory);
    }
}

hssbem_status hssbem_builder_get_material(const hssbem_builder *builder, double *young, double *poisson)
{
    HSB_REQUIRE(builder);
    if (young != NULL) {
        *young = builder->settings.young;
    }
    if (poisson != NULL) {
        *poisson = builder->settings.poisson;
    }
    return HSSBEM_OK;
}

/* Returns the flag of a vertex, which some triangle must use. */
static bool *fixed_flag(const hssbem_builder *builder, size_t vertex)
{
    const solid_vertex place = builder->solids.places[vertex];
    return &builder->fixed[place.solid][place.vertex];
}

hssbem_status hssbem_builder_fix(hssbem_builder *builder, size_t count, const uint32_t *vertices)
{
    HSB_REQUIRE(builder);
    HSB_TRY(hsb_check_indices("vertex", count, vertices, builder->mesh->surface.vertex_count));
    for (size_t i = 0; i < count; i++) {
        if (builder->solids.places[vertices[i]].solid != HSB_NONE) {
            *fixed_flag(builder, vertices[i]) = true;
        }
    }
    const size_t first_added = builder->mesh->surface.vertex_count - builder->added_count;
    for (size_t i = 0; i < builder->added_count; i++) {
        const uint32_t *const ends = builder->added_parents[i].ends;
        *fixed_flag(builder, first_added + i) |= *fixed_flag(builder, ends[0]) && *fixed_flag(builder, ends[1]);
    }
    return HSSBEM_OK;
}

static bool is_fixed(const hssbem_builder *builder, size_t vertex)
{
    return builder->solids.places[vertex].solid != HSB_NONE && *fixed_flag(builder, vertex);
}

size_t hssbem_builder_fixed_count(const hssbem_builder *builder)
{
    size_t count = 0;
    for (size_t v = 0; builder != NULL && v < builder->mesh->surface.vertex_count; v++) {
        count += is_fixed(builder, v);
    }
    return count;
}

hssbem_status hssbem_builder_get_fixed(const hssbem_builder *builder, size_t count, uint32_t *vertices)
{
    HSB_REQUIRE(builder);
    const size_t fixed_count = hssbem_builder_fixed_count(builder);
    if (count != fixed_count) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the count is %zu, but the builder has %zu fixed vertices", count,
                        fixed_count);
    }
    if (count > 0) {
        HSB_REQUIRE(vertices);
    }
    for (uint32_t v = 0, written = 0; written < count; v++) {
        if (is_fixed(builder, v)) {
            vertices[written++] = v;
        }
    }
    return HSSBEM_OK;
}

hssbem_status hsb_builder_change(hssbem_builder *builder, const model_settings *settings)
{
    HSB_TRY(hsb_check_settings(settings));
    builder->settings = *settings;
    return HSSBEM_OK;
}

hssbem_status hssbem_builder_set_method(hssbem_builder *builder, hssbem_method method)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(builder);
    model_settings settings = builder->settings;
    settings.method = (uint64_t)method;
    return hsb_builder_change(builder, &settings);
}

hssbem_status hssbem_builder_get_method(const hssbem_builder *builder, hssbem_method *method)
{
    HSB_REQUIRE(builder);
    HSB_REQUIRE(method);
    *method = (hssbem_method)builder->settings.method;
    return HSSBEM_OK;
}

hssbem_status hssbem_builder_set_tolerance(hssbem_builder *builder, double tolerance)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(builder);
    model_settings settings = builder->settings;
    settings.tolerance = tolerance;
    return hsb_builder_change(builder, &settings);
}

hssbem_status hssbem_builder_get_tolerance(const hssbem_builder *builder, double *tolerance)
{
    HSB_REQUIRE(builder);
    HSB_REQUIRE(tolerance);
    *tolerance = builder->settings.tolerance;
    return HSSBEM_OK;
}

hssbem_status hssbem_builder_set_unit(hssbem_builder *builder, double metres_per_unit)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(builder);
    model_settings settings = builder->settings;
    settings.metres_per_unit = metres_per_unit;
    return hsb_builder_change(builder, &settings);
}

hssbem_status hssbem_builder_get_unit(const hssbem_builder *builder, double *metres_per_unit)
{
    HSB_REQUIRE(builder);
    HSB_REQUIRE(metres_per_unit);
    *metres_per_unit = builder->settings.metres_per_unit;
    return HSSBEM_OK;
}

hssbem_status hssbem_builder_set_density(hssbem_builder *builder, double density)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(builder);
    model_settings settings = builder->settings;
    settings.density = density;
    return hsb_builder_change(builder, &settings);
}

hssbem_status hssbem_builder_get_density(const hssbem_builder *builder, double *density)
{
    HSB_REQUIRE(builder);
    HSB_REQUIRE(density);
    *density = builder->settings.density;
    return HSSBEM_OK;
}

hssbem_status hssbem_builder_set_mode_count(hssbem_builder *builder, size_t count)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(builder);
    model_settings settings = builder->settings;
    settings.mode_count = count;
    return hsb_builder_change(builder, &settings);
}

hssbem_status hssbem_builder_get_mode_count(const hssbem_builder *builder, size_t *count)
{
    HSB_REQUIRE(builder);
    HSB_REQUIRE(count);
    *count = (size_t)builder->settings.mode_count;
    return HSSBEM_OK;
}

hssbem_status hssbem_builder_set_progress(hssbem_builder *builder, hssbem_progress_callback progress, void *context)
{
    HSB_REQUIRE(builder);
    builder->pool.progress = progress;
    builder->pool.progress_context = context;
    return HSSBEM_OK;
}

hssbem_status hssbem_builder_get_progress(const hssbem_builder *builder, hssbem_progress_callback *progress,
                                          void **context)
{
    HSB_REQUIRE(builder);
    if (progress != NULL) {
        *progress = builder->pool.progress;
    }
    if (context != NULL) {
        *context = builder->pool.progress_context;
    }
    return HSSBEM_OK;
}

hssbem_status hssbem_builder_set_parallel(hssbem_builder *builder, hssbem_parallel_callback parallel, void *context)
{
    HSB_REQUIRE(builder);
    builder->pool.parallel = parallel;
    builder->pool.parallel_context = context;
    return HSSBEM_OK;
}

hssbem_status hssbem_builder_get_parallel(const hssbem_builder *builder, hssbem_parallel_callback *parallel,
                                          void **context)
{
    HSB_REQUIRE(builder);
    if (parallel != NULL) {
        *parallel = builder->pool.parallel;
    }
    if (context != NULL) {
        *context = builder->pool.parallel_context;
    }
    return HSSBEM_OK;
}

hssbem_status hssbem_builder_set_memory_limit(hssbem_builder *builder, size_t bytes)
{
    HSB_REQUIRE(builder);
    builder->memory_limit = bytes;
    return HSSBEM_OK;
}

hssbem_status hssbem_builder_get_memory_limit(const hssbem_builder *builder, size_t *bytes)
{
    HSB_REQUIRE(builder);
    HSB_REQUIRE(bytes);
    *bytes = builder->memory_limit;
    return HSSBEM_OK;
}

bool hsb_builder_anchors(const hssbem_builder *builder, size_t solid_index, size_t item)
{
    const bool *const fixed = builder->fixed[solid_index];
    if (!hsb_model_method(&builder->settings)->nodes_are_triangles) {
        return fixed[item];
    }
    const uint32_t *const corners = builder->solids.solids[solid_index].boundary.triangles[item].corners;
    return fixed[corners[0]] && fixed[corners[1]] && fixed[corners[2]];
}
