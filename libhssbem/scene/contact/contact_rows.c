/* Turning contacts into rows, and the rows' forces into those of contacts.
 *
 * Contacts on the same few points repeat each other, so rigid rows would have no one answer. Each is a stiff spring
 * instead, whose target makes up for its last force: the proximal point method. Repeated solves make it rigid. */
#include "scene/contact/contact_rows.h"

#include "scene/attachment.h"
#include "scene/contact/search.h"
#include "scene/contact/springs.h"

/* A row's spring has the first share of the compliance of its free points, and the second of that of one vertex. */
static const double proximal_share = 0.1;
static const double held_share = 2e-4;
/* The footprints along a capsule overlap, so they cannot meet every clearance at once. This share damps their tries. */
static const double footprint_share = 0.2;
/* A tether's rows across it are springs that hold only while it pulls, which is what this much friction makes them. */
static const double tether_friction = 2;
/* Where nothing can give way, forces would grow for ever. They are made up for only to this many Young's moduli. */
static const double max_pressure = 30;
/* Between tissue and tissue that is this many, since rows that contradict each other would wind their forces up. */
static const double max_tissue_pressure = 2;

/* Returns the sum of the squares of the free points' weights. */
static double add_terms(const hssbem_scene *scene, const scene_contact *contact, size_t side, constraint_row *row,
                        vec3 *unmoved)
{
    const contact_end end = end_of_contact(contact, side);
    double square = 0;
    for (size_t k = 0; k < end.count; k++) {
        const scene_body *const member = &scene->bodies[contact->ends[side].body];
        const uint32_t point = end.points[k];
        const double weight = side == 0 ? end.weights[k] : -end.weights[k];
        if (weight != 0) {
            member->shell.mobilities[point] = hsb_body_point_is_held(member->body, point) ? 0.0F : 1.0F;
            square += weight * weight * (double)member->shell.mobilities[point];
            *unmoved = vec3_add_scaled(*unmoved, weight, scene_point_origin(member, point));
            row->terms[row->term_count++] = (row_term){contact->ends[side].body, point, weight};
        }
    }
    return square;
}

static double friction_of(const hssbem_scene *scene, const scene_contact *contact)
{
    const uint32_t body = contact->ends[0].body;
    if (contact->is_tether) {
        return vec3_dot(contact->last_force, contact->normal) > 0 ? tether_friction : 0;
    }
    if (scene->is_parting) {
        return 0;
    }
    return contact->tool != HSB_NONE ? scene_tool_friction(scene, body, contact->tool)
                                     : scene->bodies[body].with_bodies[contact->ends[1].body].friction;
}

static void add_contact_row(hssbem_scene *scene, scene_contact *contact)
{
    const vec3 guess = contact_touches(contact) ? contact->force : (vec3){0, 0, 0};
    contact->last_force = scene->pace.is_frozen ? contact->last_force : guess;
    contact->friction = friction_of(scene, contact);
    constraint_row *const row =
        hsb_rows_add(&scene->work.rows, contact->key, ROW_UNILATERAL, contact->friction > 0 ? 3 : 1,
                     (uint32_t)(end_of_contact(contact, 0).count + end_of_contact(contact, 1).count));
    row->term_count = 0;
    row->friction = contact->friction;
    row->is_internal = contact->ends[0].body == contact->ends[1].body;
    row->force = guess;
    row->directions[0] = contact->normal;
    row->directions[1] = vec3_unit_across(contact->normal);
    row->directions[2] = vec3_cross(contact->normal, row->directions[1]);

    vec3 unmoved = {0, 0, 0};
    double mobility = add_terms(scene, contact, 0, row, &unmoved);
    mobility += add_terms(scene, contact, 1, row, &unmoved);
    if (contact->tool != HSB_NONE) {
        const vec3 position =
            pose_apply(part_pose(&scene->tools[contact->tool]->parts[contact->part], SAFE), contact->on_tool);
        unmoved = vec3_sub(unmoved, hsb_row_on_tool(scene, row, contact->tool, contact->part, position));
    }
    const scene_body *const member = &scene->bodies[contact->ends[0].body];
    const double span = member->shape.mesh.spans[contact->ends[0].points[0]];
    const double young = hsb_body_young(member->body);
    const double proximal =
        contact->tool == HSB_NONE && mobility == 0 ? 0 : (proximal_share * mobility + held_share) / (young * span);
    const double area = span * span * (contact->print != NULL ? (double)contact->print->count : 1);
    const double max_force = (contact->tool == HSB_NONE ? max_tissue_pressure : max_pressure) * young * area;
    const double made_up = 1 / greater(1, vec3_length(contact->last_force) / max_force);
    const vec3 stuck =
        row->direction_count == 3 ? vec3_sub(hsb_contact_span(scene, contact, STARTED), contact->slip) : unmoved;
    for (size_t k = 0; k < row->direction_count; k++) {
        const vec3 along = row->directions[k];
        const double spring =
            k == 0 && contact->print != NULL ? footprint_share * contact->print->mesh_compliance : proximal;
        row->compliances[k] = spring + (k == 0 ? contact->compliance : 0);
        row->targets[k] = (k == 0 ? contact->offset : vec3_dot(along, stuck)) - vec3_dot(along, unmoved) +
                          made_up * spring * vec3_dot(along, contact->last_force);
    }
    /* A taut string resists turning, by its tension over its length. */
    for (size_t k = 1; contact->is_tether && k < row->direction_count; k++) {
        row->compliances[k] = proximal - contact->offset / vec3_dot(contact->last_force, contact->normal);
        row->targets[k] = -vec3_dot(row->directions[k], unmoved);
    }
}

void hsb_gather_rows(hssbem_scene *scene)
{
    scene_workspace *const work = &scene->work;
    if (!scene->keeps_contacts) {
        const contact_list spare = work->solved;
        work->solved = work->found;
        work->found = spare;
    }
    hsb_rows_clear(&work->rows);
    hsb_springs_begin(scene);
    for (size_t i = 0; i < work->solved.count; i++) {
        add_contact_row(scene, &work->solved.items[i]);
    }
    for (attachment *member = scene->attachments; member != NULL; member = member->next) {
        member->first_row = work->rows.count;
        if (member->hooks->add_rows != NULL) {
            member->hooks->add_rows(member, scene);
        }
        member->row_count = work->rows.count - member->first_row;
    }
    hsb_springs_end(scene);
}

void hsb_scatter_forces(hssbem_scene *scene)
{
    const constraint_row *const rows = scene->work.rows.rows;
    for (size_t i = 0; i < scene->work.solved.count; i++) {
        scene_contact *const contact = &scene->work.solved.items[i];
        contact->force = vec3_dot(rows[i].force, contact->normal) > 0 ? rows[i].force : (vec3){0, 0, 0};
        contact->slides = rows[i].slides || rows[i].direction_count == 1;
    }
    for (attachment *member = scene->attachments; member != NULL; member = member->next) {
        if (member->row_count > 0) {
            member->hooks->read_rows(member, member->row_count, rows + member->first_row);
        }
    }
    hsb_springs_stretch(scene);
}
