/* What is read off a scene: its convergence, its contacts and their pressure, and rays. */
#include <string.h>

#include "base/status.h"
#include "base/system/traps.h"
#include "collision/queries.h"
#include "scene/contact/parting.h"

hssbem_status hssbem_scene_get_convergence(const hssbem_scene *scene, size_t *iterations, double *error,
                                           int *is_finished)
{
    HSB_REQUIRE(scene);
    if (iterations != NULL) {
        *iterations = scene->reached.iterations;
    }
    if (error != NULL) {
        *error = scene->reached.error;
    }
    if (is_finished != NULL) {
        *is_finished = scene->is_finished;
    }
    return HSSBEM_OK;
}

size_t hssbem_scene_contact_count(const hssbem_scene *scene)
{
    return scene != NULL ? scene->touching_count : 0;
}

static hssbem_status check_contact(const hssbem_scene *scene, size_t contact)
{
    if (contact >= scene->touching_count) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "contact %zu is out of range: the last step had %zu", contact,
                        scene->touching_count);
    }
    return HSSBEM_OK;
}

hssbem_status hssbem_scene_get_contact(const hssbem_scene *scene, size_t contact, double position[3], double normal[3],
                                       double force[3], double *pressure, int *slides)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(scene);
    HSB_TRY(check_contact(scene, contact));
    const scene_contact *const found = &scene->work.solved.items[contact];
    vec3_store_if_wanted(found->position, position);
    vec3_store_if_wanted(found->normal, normal);
    vec3_store_if_wanted(found->force, force);
    if (pressure != NULL) {
        const contact_end end = end_of_contact(found, 0);
        *pressure = 0;
        for (size_t k = 0; k < end.count; k++) {
            *pressure += end.weights[k] * end.weights[k] * contact_push(found) /
                         scene->bodies[found->ends[0].body].shape.areas[end.points[k]];
        }
    }
    if (slides != NULL) {
        *slides = found->slides;
    }
    return HSSBEM_OK;
}

hssbem_status hssbem_scene_get_contact_pair(const hssbem_scene *scene, size_t contact, hssbem_body **body,
                                            hssbem_tool **tool, hssbem_body **other_body)
{
    HSB_REQUIRE(scene);
    HSB_TRY(check_contact(scene, contact));
    const scene_contact *const found = &scene->work.solved.items[contact];
    if (body != NULL) {
        *body = scene->bodies[found->ends[0].body].body;
    }
    if (tool != NULL) {
        *tool = found->tool != HSB_NONE ? scene->tools[found->tool] : NULL;
    }
    if (other_body != NULL) {
        *other_body = found->tool == HSB_NONE ? scene->bodies[found->ends[1].body].body : NULL;
    }
    return HSSBEM_OK;
}

hssbem_status hssbem_scene_get_contacts(const hssbem_scene *scene, size_t contact_count, double *positions,
                                        double *normals, double *forces, double *pressures, int *slides,
                                        hssbem_body **bodies, hssbem_tool **tools, hssbem_body **other_bodies)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(scene);
    if (contact_count != scene->touching_count) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the arrays are for %zu contacts, and the last step had %zu",
                        contact_count, scene->touching_count);
    }
    for (size_t i = 0; i < contact_count; i++) {
        HSB_TRY(hssbem_scene_get_contact(scene, i, HSB_ITEM(positions, 3, i), HSB_ITEM(normals, 3, i),
                                         HSB_ITEM(forces, 3, i), HSB_ITEM(pressures, 1, i), HSB_ITEM(slides, 1, i)));
        HSB_TRY(hssbem_scene_get_contact_pair(scene, i, HSB_ITEM(bodies, 1, i), HSB_ITEM(tools, 1, i),
                                              HSB_ITEM(other_bodies, 1, i)));
    }
    return HSSBEM_OK;
}

hssbem_status hssbem_scene_get_pressures(const hssbem_scene *scene, const hssbem_body *body, size_t node_count,
                                         double *pressures)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(scene);
    HSB_REQUIRE(pressures);
    uint32_t slot;
    HSB_TRY(hsb_scene_find_body(scene, body, &slot));
    const hssbem_model *const model = hssbem_body_model(body);
    if (node_count != model->node_count) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the array is for %zu nodes, and the body has %zu", node_count,
                        model->node_count);
    }
    memset(pressures, 0, node_count * sizeof(double));
    for (size_t i = 0; i < 2 * scene->touching_count; i++) {
        const scene_contact *const contact = &scene->work.solved.items[i / 2];
        const contact_end end = end_of_contact(contact, i % 2);
        for (size_t k = 0; k < end.count && contact->ends[i % 2].body == slot; k++) {
            pressures[model->point_nodes[end.points[k]]] +=
                end.weights[k] * contact_push(contact) / scene->bodies[slot].shape.areas[end.points[k]];
        }
    }
    for (size_t node = 0; node < node_count; node++) { /* the copies of a vertex along a seam */
        if (model->node_points[node] != HSB_NONE) {
            pressures[node] = pressures[model->point_nodes[model->node_points[node]]];
        }
    }
    return HSSBEM_OK;
}

/* The relief may have turned the triangle, which swaps its last two corners. */
static void store_weights(const scene_body *member, const surface_point *hit, double weights[3])
{
    const hssbem_model *const model = member->solution->model;
    const uint32_t second = model->node_points[model->mesh->surface.triangles[hit->triangle].corners[1]];
    const bool is_turned = second != member->rest.triangles[hit->triangle].corners[1];
    weights[0] = hit->weights[0];
    weights[1] = hit->weights[is_turned ? 2 : 1];
    weights[2] = hit->weights[is_turned ? 1 : 2];
}

hssbem_status hssbem_scene_cast_ray(hssbem_scene *scene, const double origin[3], const double direction[3],
                                    hssbem_body **body, uint32_t *triangle_index, double weights[3], double *distance)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(scene);
    HSB_REQUIRE(body);
    HSB_TRY(hsb_check_load("origin", 1, 3, origin));
    HSB_TRY(hsb_check_load("direction", 1, 3, direction));
    const vec3 along = vec3_unit(vec3_load(direction));
    if (!(vec3_dot(along, along) > 0)) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the direction of the ray is zero");
    }
    surface_point first = surface_nowhere();
    const scene_body *met = NULL;
    for (uint32_t slot = 0; slot < scene->body_slot_count; slot++) {
        const scene_body *const member = &scene->bodies[slot];
        if (scene_body_is_on(member)) {
            hsb_catch_up(scene, slot);
            const surface_point hit = hsb_collider_cast_ray(&member->shell, vec3_load(origin), along, first.distance);
            met = hit.triangle != HSB_NONE ? member : met;
            first = hit.triangle != HSB_NONE ? hit : first;
        }
    }
    *body = met != NULL ? met->body : NULL;
    if (triangle_index != NULL) {
        *triangle_index = first.triangle;
    }
    if (weights != NULL && met != NULL) {
        store_weights(met, &first, weights);
    }
    if (distance != NULL) {
        *distance = first.distance;
    }
    return HSSBEM_OK;
}
