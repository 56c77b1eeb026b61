/* Chooses where on the organ a manoeuvre works. */
#include "trials/places.h"

static const double FREE_DISTANCE = 0.04;
static const double FAR_AWAY = 2 * ORGAN_LENGTH;
static const double NEARLY_TOUCHING = 1e-3;
static const double HEADROOM = 0.004; /* A ray from a site must pass the organ by this, once it is twice as far out. */
enum { MAX_DRAWS = 1000 };

/* This is the SplitMix64 of Steele, Lea and Flood. */
double random_between(trial *run, double low, double high)
{
    uint64_t bits = run->random_state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return low + (high - low) * 0x1p-53 * (double)((bits ^ bits >> 31) >> 11);
}

vector random_direction(trial *run)
{
    const double latitude = asin(random_between(run, -1, 1));
    const double longitude = random_between(run, 0, 2 * M_PI);
    return (vector){cos(latitude) * cos(longitude), cos(latitude) * sin(longitude), sin(latitude)};
}

vector random_across(trial *run, vector direction)
{
    return direction_of(cross(direction, random_direction(run)));
}

static site site_at(const hssbem_mesh *mesh, size_t vertex)
{
    const double *const places = hssbem_mesh_positions(mesh);
    vector inwards = {0};
    for (size_t t = 0; t < hssbem_mesh_triangle_count(mesh); t++) {
        const uint32_t *const c = hssbem_mesh_triangles(mesh) + 3 * t;
        if (c[0] == vertex || c[1] == vertex || c[2] == vertex) {
            const vector first = vector_at(places, c[0]);
            inwards = plus(inwards, 1,
                           cross(plus(vector_at(places, c[2]), -1, first), plus(vector_at(places, c[1]), -1, first)));
        }
    }
    return (site){vector_at(places, vertex), direction_of(inwards)};
}

static site random_site(trial *run, double nearest_anchor_from, double nearest_anchor_to)
{
    const hssbem_model *const organ = run->plan.cast->organ;
    const outline rest = outline_at_rest(hssbem_model_mesh(organ));
    for (size_t draw = 0; draw < MAX_DRAWS; draw++) {
        const site at = site_at(rest.mesh, (size_t)random_between(run, 0, (double)hssbem_mesh_vertex_count(rest.mesh)));
        double nearest = HUGE_VAL;
        for (size_t i = 0; i < hssbem_model_anchor_count(organ); i++) {
            nearest = fmin(nearest, distance_between(at.place, vector_at(rest.places, hssbem_model_anchors(organ)[i])));
        }
        if (nearest >= nearest_anchor_from && nearest <= nearest_anchor_to &&
            distance_to_segment(rest, plus(at.place, -2 * HEADROOM, at.inwards),
                                plus(at.place, -FAR_AWAY, at.inwards)) > HEADROOM) {
            return at;
        }
    }
    demand(run, false, "the organ has no site for this manoeuvre");
    return site_at(rest.mesh, 0);
}

site random_free_site(trial *run)
{
    return random_site(run, FREE_DISTANCE, HUGE_VAL);
}

site random_anchored_site(trial *run)
{
    return random_site(run, 0, 0);
}

trial_tool brought_near(const trial *run, trial_tool capsule, vector direction)
{
    const outline rest = outline_at_rest(hssbem_model_mesh(run->plan.cast->organ));
    const vector aim = capsule.sent;
    double left = FAR_AWAY;
    double gap = HUGE_VAL;
    while (gap > NEARLY_TOUCHING && left > 0) {
        capsule.sent = plus(aim, -left, direction);
        gap = distance_to_segment(rest, capsule.sent, plus(capsule.sent, 1, capsule.axis)) - capsule.radius;
        left -= gap - NEARLY_TOUCHING / 2;
    }
    return capsule;
}
