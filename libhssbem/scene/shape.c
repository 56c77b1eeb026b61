/* The shapes that a formula gives: capsules, planes, and the caller's own. */
#include "scene/shape.h"

#include "base/status.h"
#include "base/system/traps.h"
#include "mesh/mesh.h"

enum {
    TIP_DIRECTIONS = 64, /* about 25 degrees apart */
    MAX_APPROACHES = 400 /* enough for a function that gives a twentieth of the distance */
};

/* Seen from this many reaches away, the nearest point of a shape is about the one that sticks out farthest. */
static const double FAR_AWAY = 8;
static const double SAME_PLACE = 1e-6; /* of the reach */

/* The normal where any will do. */
static const vec3 UPWARDS = {0, 0, 1};

static shape_distance measure_field(const distance_field *field, vec3 point)
{
    return shape_measure((const tool_shape *)field, point);
}

hssbem_status hsb_shape_allocate(size_t detail_bytes, tool_shape **shape, void **details)
{
    arena memory = {0};
    tool_shape *const made = HSB_ALLOCATE(&memory, 1, tool_shape);
    *details = hsb_arena_allocate(&memory, 1, detail_bytes);
    const hssbem_status status = hsb_arena_status(&memory);
    if (status != HSSBEM_OK) {
        hsb_arena_free(&memory);
        return status;
    }
    made->details = *details;
    made->field = (distance_field){measure_field, HUGE_VAL, false};
    made->references.handle = made;
    made->memory = memory;
    *shape = made;
    return HSSBEM_OK;
}

void hsb_shape_release(tool_shape *shape)
{
    if (shape != NULL && hsb_reference_remove(&shape->references)) {
        hsb_arena_free(&shape->memory);
    }
}

/* False if the distances do not lead to the surface. */
static bool approach_surface(const tool_shape *shape, vec3 *point)
{
    for (size_t i = 0; i < MAX_APPROACHES; i++) {
        const shape_distance found = shape_measure(shape, *point);
        if (!isfinite(found.distance)) {
            return false;
        }
        *point = vec3_add_scaled(*point, -found.distance, found.normal);
        if (fabs(found.distance) <= SAME_PLACE * shape->reach) {
            return true;
        }
    }
    return false;
}

void hsb_shape_add_tip(tool_shape *shape, vec3 tip)
{
    for (size_t k = 0; k < shape->tip_count; k++) {
        if (vec3_distance(tip, shape->tips[k]) <= 4 * SAME_PLACE * shape->reach) {
            return;
        }
    }
    if (shape->tip_count < MAX_TIPS) {
        shape->tips[shape->tip_count++] = tip;
    }
}

void hsb_shape_find_tips(tool_shape *shape)
{
    const double golden_angle = HSB_PI * (3 - sqrt(5));
    for (size_t i = 0; i < TIP_DIRECTIONS; i++) {
        const double height = 1 - 2 * (double)i / (TIP_DIRECTIONS - 1);
        const double across = sqrt(1 - height * height);
        const double angle = golden_angle * (double)i;
        vec3 tip = vec3_scale(FAR_AWAY * shape->reach, (vec3){across * cos(angle), across * sin(angle), height});
        if (approach_surface(shape, &tip)) {
            hsb_shape_add_tip(shape, tip);
        }
    }
}

/* ---- Capsules ---- */

typedef struct capsule {
    vec3 start;
    vec3 axis; /* of unit length, or zero in a sphere */
    double length;
} capsule;

static shape_distance measure_capsule(const tool_shape *shape, vec3 point)
{
    const capsule *const core = shape->details;
    const vec3 offset = vec3_sub(point, core->start);
    const double along = vec3_dot(offset, core->axis);
    const vec3 away = vec3_add_scaled(offset,
                                      along < 0              ? 0
                                      : along > core->length ? -core->length
                                                             : -along,
                                      core->axis);
    const double length = vec3_length(away);
    return (shape_distance){length - shape->radius, length > 0 ? vec3_scale(1 / length, away) : UPWARDS};
}

hssbem_status hsb_shape_create_capsule(double radius, const double start[3], const double end[3], tool_shape **shape)
{
    HSB_TRY(hsb_check_load("radius", 1, 1, &radius));
    if (radius <= 0) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the radius is %g, but must be positive", radius);
    }
    HSB_TRY(hsb_check_load("start of the capsule", 1, 3, start));
    HSB_TRY(hsb_check_load("end of the capsule", 1, 3, end));
    void *details;
    HSB_TRY(hsb_shape_allocate(sizeof(capsule), shape, &details));
    tool_shape *const made = *shape;
    made->tips[0] = vec3_load(start);
    made->tips[1] = vec3_load(end);
    const vec3 segment = vec3_sub(made->tips[1], made->tips[0]);
    *(capsule *)details = (capsule){made->tips[0], vec3_unit(segment), vec3_length(segment)};
    made->measure = measure_capsule;
    made->reach = radius + fmax(vec3_length(made->tips[0]), vec3_length(made->tips[1]));
    made->radius = radius;
    made->tip_count = vec3_length(segment) > 0 ? 2 : 1;
    const hssbem_status status = hsb_collision_mesh_create(
        &(surface){.vertex_count = made->tip_count, .vertices = made->tips}, &made->memory, &made->mesh);
    if (status != HSSBEM_OK) {
        hsb_shape_release(made);
    }
    return status;
}

/* ---- Planes ---- */

static shape_distance measure_plane(const tool_shape *shape, vec3 point)
{
    const vec3 *const normal = shape->details;
    return (shape_distance){vec3_dot(*normal, point), *normal};
}

hssbem_status hsb_shape_create_plane(const double normal[3], tool_shape **shape)
{
    plane given;
    HSB_TRY(hsb_load_plane((double[]){0, 0, 0}, normal, &given));
    void *details;
    HSB_TRY(hsb_shape_allocate(sizeof(vec3), shape, &details));
    *(vec3 *)details = given.normal;
    (*shape)->measure = measure_plane;
    (*shape)->reach = (*shape)->radius = HUGE_VAL;
    (*shape)->field.is_flat = true;
    return HSSBEM_OK;
}

/* ---- The caller's function ---- */

typedef struct implicit_shape {
    hssbem_distance_callback distance;
    void *context;
} implicit_shape;

static double ask_host(const implicit_shape *given, vec3 point, double gradient[3])
{
    HSB_UNMASK_TRAPS;
    return given->distance(given->context, (double[]){point.x, point.y, point.z}, gradient);
}

/* Where the function gives no number, nothing is touched. */
static shape_distance measure_implicit(const tool_shape *shape, vec3 point)
{
    double gradient[3] = {0, 0, 0};
    const double distance = ask_host(shape->details, point, gradient);
    const double slope = vec3_length(vec3_load(gradient));
    return (shape_distance){isfinite(distance) ? distance : HUGE_VAL,
                            isnormal(slope) ? vec3_scale(1 / slope, vec3_load(gradient)) : UPWARDS};
}

hssbem_status hsb_shape_create_implicit(hssbem_distance_callback distance, void *context, double reach,
                                        tool_shape **shape)
{
    HSB_REQUIRE(distance);
    if (!(reach > 0)) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the reach is %g, but must be positive, or INFINITY for none", reach);
    }
    void *details;
    HSB_TRY(hsb_shape_allocate(sizeof(implicit_shape), shape, &details));
    *(implicit_shape *)details = (implicit_shape){distance, context};
    (*shape)->measure = measure_implicit;
    (*shape)->reach = (*shape)->field.reach = reach;
    if (reach < HUGE_VAL) {
        hsb_shape_find_tips(*shape);
    }
    return HSSBEM_OK;
}
