/* The display handle. */
#include "hssbem/display.h"

#include "base/status.h"
#include "base/system/traps.h"
#include "field/binding.h"
#include "field/display_binding.h"

/* `former` is the display that this one is cut from, or NULL. */
static hssbem_status create(const hssbem_model *model, const hssbem_mesh *mesh, bool is_inside,
                            const hssbem_display *former, hssbem_display **display)
{
    HSB_TRY(is_inside ? hsb_require_galerkin(model, "a mesh inside a body") : HSSBEM_OK);
    HSB_TRY(hsb_check_same_space(hssbem_model_mesh(model), mesh, "the display's mesh"));
    arena memory = {0};
    hssbem_display *const made = HSB_ALLOCATE(&memory, 1, hssbem_display);
    HSB_TRY(hsb_arena_status(&memory));
    *made = (hssbem_display){.coarse = hssbem_mesh_share(hssbem_model_mesh(model)),
                             .method = hssbem_model_method(model),
                             .node_count = hssbem_model_node_count(model),
                             .is_inside = is_inside,
                             .given = hssbem_mesh_share(mesh),
                             .target = hsb_cpu_target(),
                             .memory = memory};
    arena scratch = {0};
    const hssbem_status status = hsb_bind_display(model, former, &scratch, made);
    hsb_arena_free(&scratch);
    if (status == HSSBEM_OK) {
        *display = made;
    } else {
        hssbem_display_destroy(made);
    }
    return status;
}

hssbem_status hssbem_display_create(const hssbem_model *model, const hssbem_mesh *mesh, hssbem_display **display)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(model);
    HSB_REQUIRE(mesh);
    HSB_REQUIRE(display);
    return create(model, mesh, false, NULL, display);
}

hssbem_status hssbem_display_create_inside(const hssbem_model *model, const hssbem_mesh *mesh, hssbem_display **display)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(model);
    HSB_REQUIRE(mesh);
    HSB_REQUIRE(display);
    return create(model, mesh, true, NULL, display);
}

hssbem_status hssbem_display_cut(const hssbem_display *display, const hssbem_model *cut, hssbem_display **made)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(display);
    HSB_REQUIRE(cut);
    HSB_REQUIRE(made);
    HSB_TRY(hsb_check_cut_from(display->coarse, cut, "display"));
    return create(cut, display->given, display->is_inside, display, made);
}

void hssbem_display_destroy(hssbem_display *display)
{
    if (display != NULL) {
        hssbem_probe_destroy(display->inner.probe);
        hssbem_mesh_destroy(display->coarse);
        hssbem_mesh_destroy(display->given);
        hssbem_mesh_destroy(display->mesh);
        hsb_arena_free(&display->memory);
    }
}

const hssbem_mesh *hssbem_display_mesh(const hssbem_display *display)
{
    return display != NULL ? display->mesh : NULL;
}

size_t hssbem_display_vertex_count(const hssbem_display *display)
{
    return display != NULL ? display->mesh->surface.vertex_count : 0;
}

static hssbem_status check_vertex_count(const hssbem_display *display, size_t vertex_count)
{
    if (vertex_count != display->mesh->surface.vertex_count) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the count is %zu, but the display has %zu vertices", vertex_count,
                        display->mesh->surface.vertex_count);
    }
    return HSSBEM_OK;
}

hssbem_status hssbem_display_set_normals(hssbem_display *display, size_t vertex_count, const double *xyz)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(display);
    HSB_TRY(check_vertex_count(display, vertex_count));
    HSB_TRY(hsb_check_finite("normal", vertex_count, 3, xyz));
    for (size_t v = 0; v < vertex_count; v++) {
        const double length = vec3_length(vec3_load(xyz + 3 * v));
        if (length == 0 || length == HUGE_VAL) {
            return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "normal %zu has a length of %g", v, length);
        }
    }
    for (size_t v = 0; v < vertex_count; v++) {
        hsb_bind_normal(display->blocks, v, vec3_load(xyz + 3 * v));
    }
    return HSSBEM_OK;
}

hssbem_status hssbem_display_get_normals(const hssbem_display *display, size_t vertex_count, double *xyz)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(display);
    HSB_TRY(check_vertex_count(display, vertex_count));
    if (vertex_count > 0) {
        HSB_REQUIRE(xyz);
    }
    for (size_t v = 0; v < vertex_count; v++) {
        vec3_store(hsb_bound_normal(display->blocks, v), xyz + 3 * v);
    }
    return HSSBEM_OK;
}

hssbem_status hssbem_display_get_parents(const hssbem_display *display, size_t vertex_count, uint32_t *parents,
                                         double *weights)
{
    HSB_REQUIRE(display);
    HSB_TRY(check_vertex_count(display, vertex_count));
    HSB_REQUIRE(parents);
    HSB_REQUIRE(weights);
    const size_t given_count = display->given->surface.vertex_count;
    for (uint32_t v = 0; v < vertex_count; v++) {
        const vertex_origin origin =
            v < given_count ? (vertex_origin){{v}, {1}} : display->added[v - given_count].origin;
        for (size_t k = 0; k < 3; k++) {
            parents[3 * (size_t)v + k] = origin.parents[k] != HSB_NONE ? origin.parents[k] : 0;
            weights[3 * (size_t)v + k] = origin.weights[k];
        }
    }
    return HSSBEM_OK;
}

hssbem_status hssbem_display_get_sources(const hssbem_display *display, size_t triangle_count, uint32_t *sources)
{
    HSB_REQUIRE(display);
    if (triangle_count != display->mesh->surface.triangle_count) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the count is %zu, but the display has %zu triangles", triangle_count,
                        display->mesh->surface.triangle_count);
    }
    for (uint32_t t = 0; t < triangle_count; t++) {
        HSB_REQUIRE(sources);
        const uint32_t source = display->sources != NULL ? display->sources[t] : t;
        sources[t] = source != HSB_NONE ? source : HSSBEM_NO_TRIANGLE;
    }
    return HSSBEM_OK;
}

hssbem_status hsb_load_strided(float *data, size_t bytes, strided_floats *array)
{
    array->data = data;
    array->stride = bytes == 0 ? 3 : bytes / sizeof(float);
    if (bytes % sizeof(float) != 0 || array->stride < 3) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "a stride of %zu bytes is not 0 or a multiple of 4 from 12 up", bytes);
    }
    return HSSBEM_OK;
}

static hssbem_status fit_surface(const hssbem_display *display, hssbem_body *body)
{
    HSB_TRY(hssbem_body_get_displacements(body, display->node_count, (double *)display->displacements));
    HSB_FOR_TARGET(hsb_transform_kernel, display->target)
        ->fit(&display->fits, display->displacements, display->transforms);
    return HSSBEM_OK;
}

hssbem_status hssbem_display_get_vertices(hssbem_display *display, hssbem_body *body, size_t vertex_count,
                                          float *positions, size_t position_stride, float *normals,
                                          size_t normal_stride)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(display);
    HSB_REQUIRE(body);
    HSB_TRY(check_vertex_count(display, vertex_count));
    strided_floats outputs[2];
    HSB_TRY(hsb_load_strided(positions, position_stride, &outputs[0]));
    HSB_TRY(hsb_load_strided(normals, normal_stride, &outputs[1]));
    const hssbem_model *const model = hssbem_body_model(body);
    if (hssbem_model_mesh(model) != display->coarse || hssbem_model_method(model) != display->method) {
        return HSB_FAIL(
            HSSBEM_ERROR_ARGUMENT,
            "the body is of another model than the display was bound to: after a cut, use that of hssbem_display_cut");
    }
    HSB_TRY(display->inner.probe != NULL ? hsb_cage_fit(&display->inner, body, display->transforms)
                                         : fit_surface(display, body));
    HSB_FOR_TARGET(hsb_skin_kernel, display->target)
        ->move(display->transforms, display->blocks, vertex_count, outputs[0], outputs[1]);
    return HSSBEM_OK;
}
