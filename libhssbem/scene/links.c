/* Turning contacts into links, and the links' forces into those of contacts. */
#include "scene/links.h"

#include "scene/contacts.h"
#include "scene/hull.h"

/* A force on one vertex of a half space moves it by about this, over Young's modulus and the length of the edges. */
static const double VERTEX_COMPLIANCE = 1.5;

/* No tissue bears a force that would move a lone vertex by this many edges. */
static const double CRUSHING_DENT = 20;

static double vertex_compliance(const hssbem_scene *scene, const link_end *end)
{
    const scene_body *const member = &scene->bodies[end->body];
    return VERTEX_COMPLIANCE / (member->body->settings.young * member->hull->spans[end->points[0]]);
}

/* Anchors cannot give way, so a contact on them is a spring, about as stiff as the free surface. */
static double anchor_compliance(const hssbem_scene *scene, const link_end *end)
{
    const scene_body *const member = &scene->bodies[end->body];
    double anchored = 0;
    for (size_t k = 0; k < 3; k++) {
        anchored += end->weights[k] > 0 && body_point_is_held(member->body, end->points[k]) ? end->weights[k] : 0;
    }
    return anchored > 0 ? anchored * anchored * vertex_compliance(scene, end) : 0;
}

static void link_contact(const hssbem_scene *scene, const scene_contact *contact, body_link *link)
{
    const link_end *const ends = contact->ends;
    vec3 displacement = link_end_mean(&ends[0], scene->bodies[ends[0].body].body->answer.displacements);
    double compliance = anchor_compliance(scene, &ends[0]);
    if (ends[1].body != HSB_NONE) {
        displacement =
            vec3_sub(displacement, link_end_mean(&ends[1], scene->bodies[ends[1].body].body->answer.displacements));
        compliance = compliance > 0 ? fmin(compliance, anchor_compliance(scene, &ends[1])) : 0;
    }
    *link = (body_link){.ends = {ends[0], ends[1]},
                        .law = LINK_PUSHES,
                        .row_count = contact->friction > 0 ? 3 : 1,
                        .directions = {contact->normal},
                        .friction = contact->friction,
                        .slides = contact->slides};
    if (link->row_count == 3) {
        link->directions[1] = vec3_unit_across(contact->normal);
        link->directions[2] = vec3_cross(contact->normal, link->directions[1]);
    }
    const vec3 target = vec3_sub(vec3_add_scaled(displacement, -contact->gap, contact->normal), contact->slip);
    for (size_t k = 0; k < link->row_count; k++) {
        link->targets[k] = vec3_dot(link->directions[k], target);
        link->compliances[k] = compliance + (k == 0 ? contact->compliance : 0);
        link->forces[k] = vec3_dot(link->directions[k], contact->force);
    }
}

void hsb_gather_links(hssbem_scene *scene, const body_roster *roster)
{
    const contact_finder *const finder = scene->room.finder;
    for (size_t i = 0; i < finder->count; i++) {
        link_contact(scene, &finder->found[i], &scene->room.links[i]);
    }
    scene->link_count = finder->count;
    for (size_t e = 0; e < scene->extension_count; e++) {
        scene_extension *const extension = &scene->extensions[e];
        extension->first_link = scene->link_count;
        if (extension->hooks->add_links != NULL) {
            extension->hooks->add_links(extension->state, scene);
        }
        extension->link_count = scene->link_count - extension->first_link;
    }
    for (size_t i = 0; i < 2 * scene->link_count; i++) {
        uint32_t *const body = &scene->room.links[i / 2].ends[i % 2].body;
        *body = *body != HSB_NONE ? roster->places[*body] : HSB_NONE;
    }
}

bool hsb_contacts_conflict(const hssbem_scene *scene)
{
    const contact_finder *const finder = scene->room.finder;
    for (size_t i = 0; i < finder->count; i++) {
        const link_end *const end = &finder->found[i].ends[0];
        const double span = scene->bodies[end->body].hull->spans[end->points[0]];
        if (scene->room.links[i].forces[0] * vertex_compliance(scene, end) > CRUSHING_DENT * span) {
            return true;
        }
    }
    return false;
}

void hsb_soften_contacts(hssbem_scene *scene)
{
    const contact_finder *const finder = scene->room.finder;
    for (size_t i = 0; i < finder->count; i++) {
        body_link *const link = &scene->room.links[i];
        const double give = vertex_compliance(scene, &finder->found[i].ends[0]);
        finder->found[i].compliance += give;
        link->compliances[0] += give;
        link->forces[0] = link->forces[1] = link->forces[2] = 0;
    }
}

void hsb_scatter_forces(hssbem_scene *scene)
{
    const contact_finder *const finder = scene->room.finder;
    for (size_t i = 0; i < finder->count; i++) {
        const body_link *const link = &scene->room.links[i];
        vec3 force = {0, 0, 0};
        for (size_t k = 0; k < link->row_count && link->forces[0] > 0; k++) {
            force = vec3_add_scaled(force, link->forces[k], link->directions[k]);
        }
        finder->found[i].force = force;
        finder->found[i].slides = link->slides || link->row_count == 1;
    }
    for (size_t e = 0; e < scene->extension_count; e++) {
        const scene_extension *const extension = &scene->extensions[e];
        if (extension->hooks->read_links != NULL) {
            extension->hooks->read_links(extension->state, scene, extension->link_count,
                                         scene->room.links + extension->first_link);
        }
    }
}
