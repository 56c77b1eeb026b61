/* Adhesion: an elastic layer between two surfaces. Each tie has a point of the finer surface to itself, so no rows
 * repeat each other, and the coarser surface is loaded all over and keeps all its freedom. */
#include "base/mat3.h"
#include "base/status.h"
#include "base/system/traps.h"
#include "collision/queries.h"
#include "scene/contact/parting.h"
#include "scene/ties/ends.h"

/* A firm layer gives as much as the softer body would over this share of the ties' spacing. */
static const double FIRM_THICKNESS = 0.02;
/* Surfaces face each other if their normals are within 60 degrees of opposite. */
static const double FACING_COSINE = -0.5;

/* The axes of an end's triangle as it lies now, with its normal last. */
static mat3 triangle_axes(const hssbem_scene *scene, const surface_site *end)
{
    const scene_body *const member = &scene->bodies[end->body];
    const vec3 corner = scene_point_position(member, end->points[0]);
    const vec3 along = vec3_unit(vec3_sub(scene_point_position(member, end->points[1]), corner));
    const vec3 normal = vec3_unit(vec3_cross(along, vec3_sub(scene_point_position(member, end->points[2]), corner)));
    return (mat3){{along, vec3_cross(normal, along), normal}};
}

/* That of a firm layer follows the bodies' present moduli. */
static double layer_stiffness(const hssbem_ties *ties, const tie *one)
{
    if (ties->stiffness > 0) {
        return ties->stiffness;
    }
    const scene_body *const bodies = ties->member.scene->bodies;
    const double first = hsb_body_young(bodies[one->ends[0].body].body);
    const double second = one->ends[1].body != HSB_NONE ? hsb_body_young(bodies[one->ends[1].body].body) : first;
    return (first < second ? first : second) / (FIRM_THICKNESS * ties->spacing);
}

/* The gap turns with the triangle, one solve behind it. */
static void add_adhesion_row(const hssbem_ties *ties, tie *one, uint64_t key)
{
    hssbem_scene *const scene = ties->member.scene;
    vec3 span = one->gap;
    if (one->ends[1].body != HSB_NONE) {
        const mat3 axes = triangle_axes(scene, &one->ends[1]);
        span = mat3_apply(&axes, one->gap);
        one->normal = axes.columns[2];
    }
    row_set_isotropic(hsb_scene_add_row(scene, key, ROW_BILATERAL, 3, one->ends),
                      vec3_sub(span, tie_span_at_rest(scene, one)), 1 / (layer_stiffness(ties, one) * one->area));
}

/* Pressure does not tear it. */
static double adhesion_load(const tie *one)
{
    const double pressing = fmax(0, vec3_dot(one->force, one->normal));
    return vec3_length(vec3_add_scaled(one->force, -pressing, one->normal));
}

static hssbem_status start_clip(const hssbem_scene *scene, tie *one)
{
    one->gap = vec3_sub(tie_end_position(scene, one, 0), tie_end_position(scene, one, 1));
    if (one->ends[1].body != HSB_NONE) {
        const mat3 axes = triangle_axes(scene, &one->ends[1]);
        one->gap = mat3_apply_transposed(&axes, one->gap);
    }
    return HSSBEM_OK;
}

static void turn_gap(const hssbem_scene *scene, const surface_site *former, tie *one)
{
    const mat3 axes[2] = {triangle_axes(scene, former), triangle_axes(scene, &one->ends[1])};
    one->gap = mat3_apply_transposed(&axes[1], mat3_apply(&axes[0], one->gap));
}

static const tie_law ADHESION = {add_adhesion_row, adhesion_load, NULL, true, turn_gap};
/* The ends of a clip may face each other or away, so no direction counts as pressure. */
static const tie_law CLIP = {add_adhesion_row, tie_tension, start_clip, false, turn_gap};

/* A body's surface as it lies now. */
typedef struct glued_surface {
    uint32_t slot;
    surface shape;
    vec3 *normals; /* of the points, each as long as the point's area */
    box_tree tree;
} glued_surface;

static hssbem_status survey_surface(hssbem_scene *scene, hssbem_body *body, arena *owner, glued_surface *side)
{
    HSB_TRY(hsb_find_tied_body(scene, body, &side->slot));
    const scene_body *const member = &scene->bodies[side->slot];
    hsb_catch_up(scene, side->slot);
    vec3 *const vertices = HSB_ALLOCATE(owner, member->rest.vertex_count, vec3);
    side->normals = HSB_ALLOCATE(owner, member->rest.vertex_count, vec3);
    HSB_TRY(hsb_arena_status(owner));
    for (uint32_t point = 0; point < member->rest.vertex_count; point++) {
        vertices[point] = scene_point_position(member, point);
    }
    side->shape = member->rest;
    side->shape.vertices = vertices;
    for (size_t t = 0; t < side->shape.triangle_count; t++) {
        for (size_t k = 0; k < 3; k++) {
            vec3 *const normal = &side->normals[side->shape.triangles[t].corners[k]];
            *normal = vec3_add_scaled(*normal, 1.0 / 3, surface_area_normal(&side->shape, t));
        }
    }
    return hsb_surface_tree_build(&side->shape, owner, &side->tree);
}

typedef struct facing_filter {
    const surface *shape;
    vec3 normal;
} facing_filter;

static bool faces_back(const void *context, uint32_t triangle_index)
{
    const facing_filter *const filter = context;
    return vec3_dot(filter->normal, surface_area_normal(filter->shape, triangle_index)) < 0;
}

/* A tie with no area yet, and with no normal if the point finds no partner. */
static tie tie_point(const hssbem_scene *scene, const glued_surface *from, const glued_surface *to, uint32_t point,
                     double distance)
{
    const facing_filter filter = {&to->shape, from->normals[point]};
    const vec3 position = from->shape.vertices[point];
    const surface_point foot = hsb_closest_point_among(&to->shape, &to->tree, position, distance, faces_back, &filter);
    if (foot.triangle == HSB_NONE) {
        return (tie){0};
    }
    tie made = {.ends = {site_at_point(from->slot, point), site_at_foot(to->slot, &to->shape, &foot)}};
    const mat3 axes = triangle_axes(scene, &made.ends[1]);
    made.gap = mat3_apply_transposed(&axes, vec3_sub(position, foot.position));
    /* Contact parts what overlaps, and the tie must not pull it back. */
    const collider *const other = &scene->bodies[to->slot].shell;
    if (made.gap.z < 0 && (hsb_collider_contains(other, position) ||
                           hsb_collider_closest(other, position, SKIN * other->mesh->mean_span).triangle != HSB_NONE)) {
        made.gap.z = 0;
    }
    made.normal = axes.columns[2];
    return made;
}

/* A tie's area is its point's share of the triangles that face its partner, which leaves out the sides of a block. */
static hssbem_status tie_points(const hssbem_scene *scene, const glued_surface *from, const glued_surface *to,
                                double distance, arena *owner, hssbem_ties *plan)
{
    const surface *const shape = &from->shape;
    plan->all = HSB_ALLOCATE(owner, shape->vertex_count, tie);
    HSB_TRY(hsb_arena_status(owner));
    for (uint32_t point = 0; point < shape->vertex_count; point++) {
        plan->all[point] = tie_point(scene, from, to, point, distance);
    }
    for (size_t t = 0; t < shape->triangle_count; t++) {
        const vec3 normal = surface_area_normal(shape, t);
        const double area = vec3_length(normal);
        for (size_t k = 0; k < 3; k++) {
            tie *const one = &plan->all[shape->triangles[t].corners[k]];
            one->area += vec3_dot(normal, one->normal) < FACING_COSINE * area ? area / 3 : 0;
        }
    }
    for (size_t point = 0; point < shape->vertex_count; point++) {
        if (plan->all[point].area > 0) {
            plan->all[plan->count++] = plan->all[point];
        }
    }
    return HSSBEM_OK;
}

static hssbem_status finish_adhesion(hssbem_scene *scene, hssbem_ties *plan, double stiffness, hssbem_ties **ties)
{
    if (stiffness != 0) {
        HSB_TRY(hsb_check_positive("the stiffness of the adhesion, unless it is 0,", stiffness));
    }
    double area = 0;
    for (size_t i = 0; i < plan->count; i++) {
        area += plan->all[i].area;
    }
    plan->law = &ADHESION;
    plan->stiffness = stiffness;
    plan->spacing = sqrt(area / (double)plan->count);
    return hsb_ties_create(scene, plan, plan->count, ties);
}

static hssbem_status glue_bodies(hssbem_scene *scene, hssbem_body *const bodies[2], double distance, double stiffness,
                                 arena *scratch, hssbem_ties **ties)
{
    glued_surface sides[2];
    HSB_TRY(survey_surface(scene, bodies[0], scratch, &sides[0]));
    HSB_TRY(survey_surface(scene, bodies[1], scratch, &sides[1]));
    if (sides[0].slot == sides[1].slot) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "adhesion needs two different bodies; ligaments can tie one to itself");
    }
    hssbem_ties plans[2] = {{.is_reversed = false}, {.is_reversed = true}};
    HSB_TRY(tie_points(scene, &sides[0], &sides[1], distance, scratch, &plans[0]));
    HSB_TRY(tie_points(scene, &sides[1], &sides[0], distance, scratch, &plans[1]));
    hssbem_ties *const finer = &plans[plans[1].count > plans[0].count];
    if (finer->count == 0) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the bodies nowhere face each other within %g; give a greater distance",
                        distance);
    }
    return finish_adhesion(scene, finer, stiffness, ties);
}

hssbem_status hssbem_ties_create_adhesion(hssbem_scene *scene, hssbem_body *body, hssbem_body *other, double distance,
                                          double stiffness, hssbem_ties **ties)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(scene);
    HSB_REQUIRE(ties);
    HSB_TRY(hsb_check_positive("the distance", distance));
    arena scratch = {0};
    const hssbem_status status =
        glue_bodies(scene, (hssbem_body *const[]){body, other}, distance, stiffness, &scratch, ties);
    hsb_arena_free(&scratch);
    return status;
}

static hssbem_status glue_nodes(hssbem_scene *scene, hssbem_body *body, hssbem_ties *plan, arena *scratch)
{
    glued_surface side;
    HSB_TRY(survey_surface(scene, body, scratch, &side));
    for (size_t i = 0; i < plan->count; i++) {
        tie *const one = &plan->all[i];
        const uint32_t point = one->ends[0].points[0];
        one->fixed = side.shape.vertices[point];
        const hssbem_model *const model = hssbem_body_model(body);
        one->area = model->node_areas[model->point_nodes[point]];
        one->normal = vec3_scale(-1, vec3_unit(side.normals[point]));
    }
    return HSSBEM_OK;
}

hssbem_status hssbem_ties_create_adhesion_to_world(hssbem_scene *scene, hssbem_body *body, size_t count,
                                                   const uint32_t *nodes, double stiffness, hssbem_ties **ties)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(scene);
    HSB_REQUIRE(ties);
    arena scratch = {0};
    hssbem_ties plan = {0};
    hssbem_status status = hsb_plan_ties(scene, count, body, nodes, &scratch, &plan);
    if (status == HSSBEM_OK) {
        status = glue_nodes(scene, body, &plan, &scratch);
    }
    if (status == HSSBEM_OK) {
        status = finish_adhesion(scene, &plan, stiffness, ties);
    }
    hsb_arena_free(&scratch);
    return status;
}

hssbem_status hssbem_ties_create_clips(hssbem_scene *scene, size_t capacity, double stiffness, double area,
                                       hssbem_ties **ties)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(scene);
    HSB_REQUIRE(ties);
    if (stiffness != 0) {
        HSB_TRY(hsb_check_positive("the stiffness of the clips, unless it is 0,", stiffness));
    }
    return hsb_ties_reserve(scene, &(hssbem_ties){.law = &CLIP, .stiffness = stiffness}, capacity, area, ties);
}
