/* Showing, on a fine mesh, the dents of round tools that the model's mesh is too coarse for.
 *
 * A tool is drawn some depth h inside the fine mesh. Back it out by h, and let a point be d from it there. That point
 * moves along with the tool by
 *
 *     w = h - d  up to  d = h / 2,  and  h^2 / (4 d)  beyond, fading to nothing where the model's mesh takes over.
 *
 * The first part wraps the tip out to Hertz's radius, and the second joins it with the same slope. Since w is never
 * less than h - d, nor more than h, what was outside the tool stays outside. */
#include "base/status.h"
#include "base/system/traps.h"
#include "field/skin.h"
#include "scene/scene.h"

/* The model's mesh shows a dent rightly from about this many edges away. */
static const double HIDDEN_SPANS = 2;

typedef struct capsule {
    vec3 start;
    vec3 core; /* It leads to the other end. */
    double radius;
} capsule;

/* The round parts of a tool, where its proxy is. */
typedef struct round_parts {
    size_t count;
    capsule parts[HSSBEM_MOST_TOOL_PARTS];
    box bounds;
} round_parts;

typedef struct vertex_arrays {
    size_t count;
    strided_floats positions;
    strided_floats normals;
} vertex_arrays;

static vec3 load_vertex(strided_floats array, size_t vertex)
{
    const float *const xyz = array.data + vertex * array.stride;
    return (vec3){(double)xyz[0], (double)xyz[1], (double)xyz[2]};
}

static void store_vertex(vec3 value, strided_floats array, size_t vertex)
{
    for (size_t k = 0; k < 3; k++) {
        array.data[vertex * array.stride + k] = (float)vec3_component(value, k);
    }
}

/* It takes one jointed part or, with HSB_NONE, all that are not. */
static round_parts find_round_parts(const hssbem_tool *tool, const pair_rule *rule, uint32_t joint)
{
    round_parts found = {.bounds = box_empty()};
    for (const tool_part *part = tool->parts; part < tool->parts + tool->part_count; part++) {
        const collider *const shell = &part->shell;
        const uint32_t number = (uint32_t)(part - tool->parts);
        if (shell->radius > 0 && (part->is_jointed ? number : HSB_NONE) == joint && !part_is_sunk(rule, number)) {
            const vec3 ends[2] = {shell->safe[0], shell->safe[collider_vertex_count(shell) - 1]};
            found.parts[found.count++] = (capsule){ends[0], vec3_sub(ends[1], ends[0]), shell->radius};
            found.bounds = box_join(found.bounds, box_widen(box_of_points(2, ends), shell->radius));
        }
    }
    return found;
}

/* From a point to the nearest part. The distance is HUGE_VAL if none is within the limit. */
static shape_distance measure(const round_parts *tool, vec3 point, double limit)
{
    shape_distance nearest = {.distance = HUGE_VAL};
    if (!(box_squared_distance(tool->bounds, point) <= limit * limit)) {
        return nearest;
    }
    for (const capsule *part = tool->parts; part < tool->parts + tool->count; part++) {
        const vec3 offset = vec3_sub(point, part->start);
        const double along = vec3_dot(offset, part->core);
        const double square = vec3_dot(part->core, part->core);
        const vec3 away = vec3_add_scaled(offset, along <= 0 ? 0 : along >= square ? -1 : -along / square, part->core);
        const double distance = vec3_length(away) - part->radius;
        if (distance < limit && distance < nearest.distance) {
            nearest = (shape_distance){distance, vec3_unit(away)};
        }
    }
    return nearest;
}

/* A fine mesh bulges out of the model's, so even the proxy may be inside it. Returns how far, and which way. */
static vec3 find_bulge(const round_parts *tool, const vertex_arrays *mesh)
{
    double depth = 0;
    vec3 way = {0, 0, 0};
    for (size_t v = 0; v < mesh->count; v++) {
        const shape_distance seen = measure(tool, load_vertex(mesh->positions, v), 0);
        if (seen.distance < 0) {
            depth = fmax(depth, -seen.distance);
            way = vec3_add_scaled(way, seen.distance * seen.distance, seen.normal);
        }
    }
    return vec3_scale(depth, vec3_unit(way));
}

/* w, and its derivative by d. */
typedef struct dent_profile {
    double depth;
    double slope;
} dent_profile;

/* The fade is (1 - x^2)^2 over a width of at least h, which keeps w above h - d. */
static dent_profile profile_at(double distance, double depth, double width)
{
    if (distance <= depth / 2) {
        return (dent_profile){depth - fmax(distance, 0), -1};
    }
    const double tail = depth * depth / (4 * distance);
    const double x = (distance - depth / 2) / width;
    const double root = 1 - x * x;
    return (dent_profile){tail * root * root, -tail * root * (root / distance + 4 * x / width)};
}

/* A normal turns by the cofactors of the deformation gradient, I + way gradient'. */
static vec3 turn_normal(vec3 normal, vec3 way, vec3 gradient)
{
    const vec3 turned =
        vec3_add_scaled(vec3_scale(1 + vec3_dot(way, gradient), normal), -vec3_dot(way, normal), gradient);
    return vec3_dot(turned, turned) > 0 ? vec3_unit(turned) : normal;
}

static void add_dent(const hssbem_tool *tool, const pair_rule *rule, uint32_t joint, double span,
                     const vertex_arrays *mesh)
{
    const round_parts parts = find_round_parts(tool, rule, joint);
    if (parts.count == 0) {
        return;
    }
    const vec3 sinking = vec3_add(vec3_sub(hsb_tool_drawn_pose(tool).position, tool->in_world.now.position),
                                  joint != HSB_NONE ? hsb_part_sinking(tool, joint) : (vec3){0, 0, 0});
    const vec3 bulge = find_bulge(&parts, mesh);
    const vec3 way = vec3_unit(vec3_add(sinking, bulge));
    const double depth = vec3_length(vec3_add(sinking, bulge));
    const double width = fmax(depth, HIDDEN_SPANS * span);
    for (size_t v = 0; v < mesh->count && depth > 0; v++) {
        const vec3 position = load_vertex(mesh->positions, v);
        const shape_distance seen = measure(&parts, vec3_add(position, bulge), depth / 2 + width);
        if (seen.distance == HUGE_VAL) {
            continue;
        }
        const dent_profile dent = profile_at(seen.distance, depth, width);
        const vec3 moved = vec3_add_scaled(position, dent.depth, way);
        /* Backing out one way cannot clear bulges on all sides of a tool, so what is left goes straight out. */
        const shape_distance left = measure(&parts, vec3_sub(moved, sinking), 0);
        store_vertex(vec3_add_scaled(moved, -fmin(left.distance, 0), left.normal), mesh->positions, v);
        if (mesh->normals.data != NULL) {
            const vec3 gradient = vec3_scale(dent.slope, seen.normal);
            store_vertex(turn_normal(load_vertex(mesh->normals, v), way, gradient), mesh->normals, v);
        }
    }
}

hssbem_status hssbem_scene_add_dents(const hssbem_scene *scene, const hssbem_body *body, size_t vertex_count,
                                     float *positions, size_t position_stride, float *normals, size_t normal_stride)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(scene);
    HSB_REQUIRE(positions);
    uint32_t slot;
    HSB_TRY(hsb_scene_find_body(scene, body, &slot));
    vertex_arrays mesh = {.count = vertex_count};
    HSB_TRY(hsb_load_strided(positions, position_stride, &mesh.positions));
    HSB_TRY(hsb_load_strided(normals, normal_stride, &mesh.normals));
    for (uint32_t tool = 0; tool < scene->tool_slot_count; tool++) {
        for (uint32_t k = 0; scene_meets_tool(scene, slot, tool) && k <= scene->tools[tool]->part_count; k++) {
            add_dent(scene->tools[tool], &scene->bodies[slot].with_tools[tool], k > 0 ? k - 1 : HSB_NONE,
                     scene->bodies[slot].shape.mesh.mean_span, &mesh);
        }
    }
    return HSSBEM_OK;
}
