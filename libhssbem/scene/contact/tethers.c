/* Finding the edges that are nearly as long as they may be. */
#include "scene/contact/tethers.h"

/* An edge may double, or less if the law would by then be exp(locking_exponent) times as stiff, which is 20. */
static const double max_stretch = 2;
static const double locking_exponent = 3;
/* A tether is made ready at this share of its strain. */
static const double ready_share = 0.86;

/* A bar that is stretched by 1 + e has  I - 3 = e^2 (3 + e) / (1 + e). */
static double find_limit(const hssbem_body *body)
{
    const double stiffening = hsb_body_stiffening(body);
    double strain = max_stretch - 1;
    for (size_t k = 0; stiffening > 0 && k < 3; k++) {
        strain = lesser(sqrt(locking_exponent / stiffening * (1 + strain) / (3 + strain)), max_stretch - 1);
    }
    return 1 + strain;
}

uint64_t hsb_tether_key(const hssbem_scene *scene, uint32_t body, uint32_t point, uint32_t other)
{
    const uint64_t edge =
        size_min(point, other) * (uint64_t)scene->bodies[body].rest.vertex_count + size_max(point, other);
    return edge * MAX_BODIES + body + (UINT64_C(1) << 62);
}

static void add_tether(hssbem_scene *scene, uint32_t body, uint32_t first, uint32_t second, double limit)
{
    const scene_body *const member = &scene->bodies[body];
    const vec3 *const places = member->places[SAFE];
    const scene_contact made = {.key = hsb_tether_key(scene, body, first, second),
                                .ends = {site_at_point(body, first), site_at_point(body, second)},
                                .tool = HSB_NONE,
                                .is_tether = true,
                                .position = places[first],
                                .normal = vec3_unit(vec3_sub(places[second], places[first])),
                                .offset = -limit *
                                          vec3_distance(member->rest.vertices[first], member->rest.vertices[second])};
    if (hsb_contacts_find(&scene->work.found, made.key) == NULL) {
        hsb_contacts_put(&scene->work.found, &made);
    }
}

static void try_edges(hssbem_scene *scene, uint32_t body, uint32_t point, double limit)
{
    const scene_body *const member = &scene->bodies[body];
    const vec3 *const places = member->places[SAFE];
    const vec3 *const rest = member->rest.vertices;
    if (member->shape.visits[point] == member->shape.visit) {
        return;
    }
    member->shape.visits[point] = member->shape.visit;
    const double ready = 1 + ready_share * (limit - 1);
    FOR_EACH_ITEM(other, member->shape.mesh.neighbours, point)
    {
        if (vec3_squared_distance(places[point], places[*other]) >
                ready * ready * vec3_squared_distance(rest[point], rest[*other]) &&
            member->shell.mobilities[point] + member->shell.mobilities[*other] > 0) {
            add_tether(scene, body, point < *other ? point : *other, point < *other ? *other : point, limit);
        }
    }
}

void hsb_find_tethers(hssbem_scene *scene)
{
    const scene_workspace *const work = &scene->work;
    double limits[MAX_BODIES] = {0};
    FOR_EACH_BODY_ON(member, scene)
    {
        member->shape.visit++;
        limits[member - scene->bodies] = find_limit(member->body);
    }
    for (const constraint_row *row = work->rows.rows; row < work->rows.rows + work->rows.count; row++) {
        for (size_t t = 0; vec3_dot(row->force, row->force) > 0 && t < row->term_count; t++) {
            const scene_body *const member = &scene->bodies[row->terms[t].body];
            if (scene_body_is_on(member) && row->terms[t].point < member->rest.vertex_count) {
                try_edges(scene, row->terms[t].body, row->terms[t].point, limits[row->terms[t].body]);
            }
        }
    }
    for (const scene_contact *old = work->solved.items; old < work->solved.items + work->solved.count; old++) {
        scene_contact *const heir = old->is_tether ? hsb_contacts_find(&work->found, old->key) : NULL;
        if (heir != NULL) {
            heir->force = vec3_scale(contact_push(old), heir->normal);
        }
    }
}
