/* From the safe state and the solved contacts to what hosts read. */
#include "scene/outcome.h"

#include "scene/attachment.h"
#include "scene/contact/search.h"

/* Hosts see only the safe state. */
static void show_body(scene_body *member)
{
    vec3 *restrict const moved = hsb_body_amend_displacements(member->body);
    const vec3 *restrict const safe = member->shell.safe;
    const bool is_shifted = is_parting(&member->parting);
    for (size_t v = 0; v < member->rest.vertex_count; v++) {
        if (is_shifted || vec3_squared_distance(safe[v], member->places[SOLVED][v]) != 0) {
            moved[v] = vec3_sub(safe[v], member->rest.vertices[v]);
        }
    }
    for (size_t i = 0; i < member->shape.wound_count; i++) {
        const uint32_t v = member->shape.wound_points[i];
        moved[v] = vec3_sub(safe[v], member->rest.vertices[v]);
    }
    memcpy(member->shown, moved, member->rest.vertex_count * sizeof(vec3));
}

/* Brings the solved contacts to the safe state, and puts those with a force first. */
static void report_contacts(hssbem_scene *scene)
{
    scene_contact *const contacts = scene->work.solved.items;
    scene->touching_count = 0;
    for (size_t i = 0; i < scene->work.solved.count; i++) {
        scene_contact *const contact = &contacts[i];
        contact->position = site_mean(&contact->ends[0], scene->bodies[contact->ends[0].body].places[SAFE]);
        contact->gap = vec3_dot(contact->normal, hsb_contact_span(scene, contact, SOLVED)) - contact->offset;
        if (contact->tool != HSB_NONE) {
            const vec3 centre = end_mean(end_of_contact(contact, 0), scene->bodies[contact->ends[0].body].places[SAFE]);
            tool_add_force(scene->tools[contact->tool], contact->part, centre, vec3_scale(-1, contact->force));
        }
        if (contact_is_reported(contact) && scene->touching_count++ < i) {
            const scene_contact near_miss = contacts[scene->touching_count - 1];
            contacts[scene->touching_count - 1] = *contact;
            *contact = near_miss;
        }
    }
}

bool hsb_publish_step(hssbem_scene *scene)
{
    bool is_back = true;
    for (uint32_t slot = 0; slot < scene->body_slot_count; slot++) {
        if (scene_body_is_on(&scene->bodies[slot])) {
            show_body(&scene->bodies[slot]);
            is_back &= !is_parting(&scene->bodies[slot].parting);
        }
    }
    for (uint32_t slot = 0; slot < scene->tool_slot_count; slot++) {
        if (scene->tools[slot] != NULL) {
            tool_clear_forces(scene->tools[slot]);
            is_back &= !is_parting(&scene->tools[slot]->parting);
        }
    }
    report_contacts(scene);
    CALL_HOOKS(scene, end_step, scene);
    CALL_HOOKS(scene, publish, scene);
    for (uint32_t slot = 0; slot < scene->tool_slot_count; slot++) {
        if (scene->tools[slot] != NULL) {
            scene->tools[slot]->has_start = scene_tool_is_on(scene, slot);
            scene->tools[slot]->has_jumped = !scene_tool_is_on(scene, slot);
        }
    }
    return is_back;
}
