/* The found contacts are whole while the solved ones lack the latches, so the two lists only change places. */
#include "scene/contact/latches.h"

#include "scene/contact/pacing.h"
#include "scene/contact/search.h"

static const double seconds_between_tries = 0.25;
/* The two ends of a latch are no more than this many edges apart at rest. */
static const double latch_reach = 5;

static bool may_be_latch(const hssbem_scene *scene, const scene_contact *contact)
{
    const scene_body *const member = &scene->bodies[contact->ends[0].body];
    const vec3 *const rest = member->rest.vertices;
    return contact->ends[1].body == contact->ends[0].body && !contact->is_tether && !pair_spans_wound(&contact->pair) &&
           vec3_distance(site_mean(&contact->ends[0], rest), site_mean(&contact->ends[1], rest)) <
               latch_reach * member->shape.mesh.spans[contact->ends[0].points[0]];
}

static uint32_t bodies_of(const scene_contact *contact)
{
    return UINT32_C(1) << contact->ends[0].body |
           (contact->tool == HSB_NONE ? UINT32_C(1) << contact->ends[1].body : 0);
}

/* Copies the found contacts to the solved ones, but for the latches of some bodies. */
static void keep_others(hssbem_scene *scene, uint32_t bodies)
{
    contact_list *const kept = &scene->work.solved;
    hsb_contacts_copy(&scene->work.found, kept);
    const size_t count = kept->count;
    kept->count = 0;
    for (size_t i = 0; i < count; i++) {
        if ((bodies_of(&kept->items[i]) & bodies) == 0 || !may_be_latch(scene, &kept->items[i])) {
            kept->items[kept->count++] = kept->items[i];
        }
    }
}

uint32_t hsb_drop_latches(hssbem_scene *scene)
{
    scene->latch_seconds += scene->step_seconds;
    if (scene->latch_seconds < seconds_between_tries) {
        return 0;
    }
    scene->latch_seconds = 0;
    const contact_list *const found = &scene->work.found;
    uint32_t touched[2] = {0, 0}; /* By other contacts, and by latches. */
    for (const scene_contact *contact = found->items; contact < found->items + found->count; contact++) {
        touched[may_be_latch(scene, contact)] |= contact_is_reported(contact) ? bodies_of(contact) : 0;
    }
    const uint32_t latched = touched[1] & ~touched[0];
    if (latched != 0) {
        keep_others(scene, latched);
        scene->keeps_contacts = true;
        hsb_thaw_backlog(scene);
    }
    return latched;
}

void hsb_restore_latches(hssbem_scene *scene, uint32_t freed)
{
    keep_others(scene, freed);
    scene->keeps_contacts = false;
    hsb_find_contacts(scene, MOVE_ARRIVED);
}
