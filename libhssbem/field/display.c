/* The display handle. */
#include "hssbem/display.h"

#include "base/sizes.h"
#include "base/status.h"
#include "field/binding.h"
#include "field/cage.h"
#include "field/local_transforms.h"

struct hssbem_display {
    hssbem_mesh *coarse; /* this and the method tell which bodies fit */
    hssbem_method method;
    size_t node_count;
    size_t vertex_count;
    transform_fits fits;
    cage inner; /* it replaces the fits if the mesh lies inside */
    skin_block *blocks;
    cpu_target target;
    vec3 *displacements; /* workspace for a call */
    float *transforms;
    arena memory;
};

static hssbem_status bind_to_surface(const surface *fine, arena *scratch, hssbem_display *display)
{
    arena *const memory = &display->memory;
    display->displacements = HSB_ALLOCATE(memory, display->node_count + 1, vec3);
    display->transforms = HSB_ALLOCATE(memory, display->coarse->surface.vertex_count * TRANSFORM_FLOATS, float);
    HSB_TRY(hsb_arena_status(memory));
    survey coarse;
    HSB_TRY(hsb_survey(&display->coarse->surface, scratch, &coarse));
    HSB_TRY(hsb_find_cavities(&coarse, scratch));
    const node_layout layout = display->method == HSSBEM_METHOD_COLLOCATION ? NODES_AT_CENTRES : NODES_AT_VERTICES;
    HSB_TRY(hsb_transform_fits_create(&coarse, layout, memory, &display->fits));
    return hsb_bind(&coarse, display->fits.origin, fine, scratch, display->blocks);
}

static hssbem_status bind_display(const hssbem_model *model, const surface *fine, bool inside, arena *scratch,
                                  hssbem_display *display)
{
    arena *const memory = &display->memory;
    display->blocks = HSB_ALLOCATE(memory, size_divide_up(fine->vertex_count, SKIN_BLOCK), skin_block);
    HSB_TRY(hsb_arena_status(memory));
    if (!inside) {
        return bind_to_surface(fine, scratch, display);
    }
    HSB_TRY(hsb_cage_create(model, fine, scratch, memory, &display->inner, display->blocks));
    display->transforms = HSB_ALLOCATE(memory, display->inner.count * TRANSFORM_FLOATS, float);
    return hsb_arena_status(memory);
}

static hssbem_status create(const hssbem_model *model, const hssbem_mesh *mesh, bool inside, hssbem_display **display)
{
    arena memory = {0};
    hssbem_display *const made = HSB_ALLOCATE(&memory, 1, hssbem_display);
    HSB_TRY(hsb_arena_status(&memory));
    *made = (hssbem_display){.coarse = hsb_mesh_share(hssbem_model_mesh(model)),
                             .method = hssbem_model_method(model),
                             .node_count = hssbem_model_node_count(model),
                             .vertex_count = mesh->surface.vertex_count,
                             .target = hsb_cpu_target(),
                             .memory = memory};
    arena scratch = {0};
    const hssbem_status status = bind_display(model, &mesh->surface, inside, &scratch, made);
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
    HSB_REQUIRE(model);
    HSB_REQUIRE(mesh);
    HSB_REQUIRE(display);
    return create(model, mesh, false, display);
}

hssbem_status hssbem_display_create_inside(const hssbem_model *model, const hssbem_mesh *mesh, hssbem_display **display)
{
    HSB_REQUIRE(model);
    HSB_REQUIRE(mesh);
    HSB_REQUIRE(display);
    return create(model, mesh, true, display);
}

void hssbem_display_destroy(hssbem_display *display)
{
    if (display != NULL) {
        hssbem_probe_destroy(display->inner.probe);
        hssbem_mesh_destroy(display->coarse);
        hsb_arena_free(&display->memory);
    }
}

size_t hssbem_display_vertex_count(const hssbem_display *display)
{
    return display != NULL ? display->vertex_count : 0;
}

static hssbem_status check_vertex_count(const hssbem_display *display, size_t vertex_count)
{
    if (vertex_count != display->vertex_count) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the count is %zu, but the display has %zu vertices", vertex_count,
                        display->vertex_count);
    }
    return HSSBEM_OK;
}

hssbem_status hssbem_display_set_normals(hssbem_display *display, size_t vertex_count, const double *xyz)
{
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
    HSB_REQUIRE(display);
    HSB_TRY(check_vertex_count(display, vertex_count));
    if (vertex_count > 0) {
        HSB_REQUIRE(xyz);
    }
    for (size_t v = 0; v < vertex_count; v++) {
        for (size_t k = 0; k < 3; k++) {
            xyz[3 * v + k] = (double)display->blocks[v / SKIN_BLOCK].normals[k][v % SKIN_BLOCK];
        }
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
    HSB_REQUIRE(display);
    HSB_REQUIRE(body);
    HSB_TRY(check_vertex_count(display, vertex_count));
    strided_floats outputs[2];
    HSB_TRY(hsb_load_strided(positions, position_stride, &outputs[0]));
    HSB_TRY(hsb_load_strided(normals, normal_stride, &outputs[1]));
    const hssbem_model *const model = hssbem_body_model(body);
    if (hssbem_model_mesh(model) != display->coarse || hssbem_model_method(model) != display->method) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the body is of another model than the display was bound to");
    }
    HSB_TRY(display->inner.probe != NULL ? hsb_cage_fit(&display->inner, body, display->transforms)
                                         : fit_surface(display, body));
    HSB_FOR_TARGET(hsb_skin_kernel, display->target)
        ->move(display->transforms, display->blocks, vertex_count, outputs[0], outputs[1]);
    return HSSBEM_OK;
}
