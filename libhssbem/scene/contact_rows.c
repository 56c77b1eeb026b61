/* Turning contacts into rows, and the rows' forces into those of contacts. */
#include "scene/contact_rows.h"

#include "scene/attachment.h"
#include "scene/contacts.h"
#include "scene/hull.h"

/* A force on one vertex of a half space moves it by about this, over Young's modulus and the length of the edges. */
static const double VERTEX_COMPLIANCE = 1.5;

/* No tissue bears a force that would move a lone vertex by this many edges. */
static const double CRUSHING_DENT = 20;

static double vertex_compliance(const hssbem_scene *scene, const surface_site *end)
{
    const scene_body *const member = &scene->bodies[end->body];
    return VERTEX_COMPLIANCE / (hsb_body_young(member->body) * member->hull->spans[end->points[0]]);
}

/* Anchors cannot give way, so a contact on them is a spring, about as stiff as the free surface. */
static double anchor_compliance(const hssbem_scene *scene, const surface_site *end)
{
    const scene_body *const member = &scene->bodies[end->body];
    double anchored = 0;
    for (size_t k = 0; k < 3; k++) {
        anchored += end->weights[k] > 0 && hsb_body_point_is_held(member->body, end->points[k]) ? end->weights[k] : 0;
    }
    return anchored > 0 ? anchored * anchored * vertex_compliance(scene, end) : 0;
}

static void add_contact_row(hssbem_scene *scene, const scene_contact *contact)
{
    const surface_site *const ends = contact->ends;
    vec3 displacement = site_mean(&ends[0], scene->bodies[ends[0].body].solution->displacements);
    double compliance = anchor_compliance(scene, &ends[0]);
    if (ends[1].body != HSB_NONE) {
        displacement = vec3_sub(displacement, site_mean(&ends[1], scene->bodies[ends[1].body].solution->displacements));
        compliance = compliance > 0 ? fmin(compliance, anchor_compliance(scene, &ends[1])) : 0;
    }
    constraint_row *const row =
        hsb_scene_add_row(scene, contact->key, ROW_UNILATERAL, contact->friction > 0 ? 3 : 1, ends);
    row->friction = contact->friction;
    row->force = contact->force;
    row->directions[0] = contact->normal;
    if (row->direction_count == 3) {
        row->directions[1] = vec3_unit_across(contact->normal);
        row->directions[2] = vec3_cross(contact->normal, row->directions[1]);
    }
    const vec3 target = vec3_sub(vec3_add_scaled(displacement, -contact->gap, contact->normal), contact->slip);
    for (size_t k = 0; k < row->direction_count; k++) {
        row->targets[k] = vec3_dot(row->directions[k], target);
        row->compliances[k] = compliance + (k == 0 ? contact->compliance : 0);
    }
}

void hsb_gather_rows(hssbem_scene *scene)
{
    const contact_finder *const finder = scene->work.finder;
    row_store *const store = &scene->work.rows;
    hsb_rows_clear(store);
    for (size_t i = 0; i < finder->count; i++) {
        add_contact_row(scene, &finder->found[i]);
    }
    for (attachment *member = scene->attachments; member != NULL; member = member->next) {
        member->first_row = store->count;
        if (member->hooks->add_rows != NULL) {
            member->hooks->add_rows(member, scene);
        }
        member->row_count = store->count - member->first_row;
    }
}

static double normal_force(const constraint_row *row)
{
    return vec3_dot(row->force, row->directions[0]);
}

bool hsb_contacts_conflict(const hssbem_scene *scene)
{
    const contact_finder *const finder = scene->work.finder;
    for (size_t i = 0; i < finder->count; i++) {
        const surface_site *const end = &finder->found[i].ends[0];
        const double span = scene->bodies[end->body].hull->spans[end->points[0]];
        if (normal_force(&scene->work.rows.rows[i]) * vertex_compliance(scene, end) > CRUSHING_DENT * span) {
            return true;
        }
    }
    return false;
}

void hsb_soften_contacts(hssbem_scene *scene)
{
    const contact_finder *const finder = scene->work.finder;
    for (size_t i = 0; i < finder->count; i++) {
        constraint_row *const row = &scene->work.rows.rows[i];
        const double added = vertex_compliance(scene, &finder->found[i].ends[0]);
        finder->found[i].compliance += added;
        row->compliances[0] += added;
        row->force = (vec3){0, 0, 0};
    }
}

void hsb_scatter_forces(hssbem_scene *scene)
{
    const contact_finder *const finder = scene->work.finder;
    const constraint_row *const rows = scene->work.rows.rows;
    for (size_t i = 0; i < finder->count; i++) {
        finder->found[i].force = normal_force(&rows[i]) > 0 ? rows[i].force : (vec3){0, 0, 0};
        finder->found[i].slides = rows[i].slides || rows[i].direction_count == 1;
    }
    for (attachment *member = scene->attachments; member != NULL; member = member->next) {
        if (member->row_count > 0) {
            member->hooks->read_rows(member, member->row_count, rows + member->first_row);
        }
    }
}
