/* Moving a world. A target that a solve proposes touches what it rests on, and is off by the solver's error. So it is
 * first projected to keep its skin, and then the way there is proved free. */
#include "collision/world.h"

#include "base/clock.h"

enum {
    MAX_ROUNDS = 4,       /* Each projects the targets, and looks for impacts. */
    MAX_ZONE_ROUNDS = 12, /* Each grows the zones. */
    LISTING_WORK = 4,     /* Listing a pair takes as long as trying so many. */
    MAX_SWEEPS = 30, /* These are of Gauss-Seidel, in one projection. Layers that are crushed together need many. */
    MAX_RETREATS = 4 /* A rigid collider that turns is not quite on the straight way that was proved. */
};

/* A projection gives each proximity its whole skin, and is done when all have this share. */
static const double enough_skin = 0.7;
/* Something else may hold a round collider off the triangles, and let go at once. So its pairs are reported from this
 * share of an edge on, as far as the lists have them. */
static const double round_nearness = 0.08;
/* A sphere is flat to the mesh if its radius is this many edges. */
static const double flat_radius = 32;
/* A pair with less than this share has little freedom left to move. */
static const double tight_skin = 0.1;
/* A rigid collider yields to anchors, and a little to tissue that these first sweeps could not push aside. */
enum { FIRM_SWEEPS = 10 };
static const double rigid_mobility = 0.02;

proximity_list hsb_proximities_allocate(size_t capacity, arena *owner)
{
    return (proximity_list){capacity, 0, HSB_ALLOCATE(owner, capacity, proximity), key_table_allocate(capacity, owner)};
}

pair_cache hsb_pair_cache_allocate(collider *self, size_t capacity, arena *owner)
{
    return (pair_cache){.self = self,
                        .list = {.capacity = capacity, .pairs = HSB_ALLOCATE(owner, capacity, simplex_pair)}};
}

void hsb_proximities_clear(proximity_list *list)
{
    key_table_clear(&list->table, list->count);
    list->count = 0;
}

bool hsb_proximities_add(proximity_list *list, const proximity *added)
{
    if (list->count == list->capacity || key_table_find(&list->table, added->key) != HSB_NONE) {
        return false;
    }
    list->items[list->count++] = *added;
    key_table_add(&list->table, added->key);
    return true;
}

void hsb_world_forget(world *all)
{
    for (size_t i = 0; i < all->collider_count; i++) {
        all->colliders[i]->is_bounded = false;
    }
    for (size_t i = 0; i < all->cache_count; i++) {
        all->caches[i].is_fresh = false;
    }
}

static bool belongs_in(const world *all, const pair_cache *cache, const meeting *met)
{
    const collider *const second = met->colliders[1];
    return met->colliders[0] == second ? cache->self == second
                                       : cache == &all->caches[second->field != NULL ? FIELD_CACHE : MESH_CACHE];
}

/* Makes the caches hold all pairs that may come near on the way to the targets. False if they cannot. */
static bool list_pairs(world *all, double foresight)
{
    for (size_t i = 0; i < all->collider_count; i++) {
        if (hsb_collider_bound(all->colliders[i], foresight)) {
            for (pair_cache *cache = all->caches; cache < all->caches + all->cache_count; cache++) {
                cache->is_fresh &= cache->self != NULL && cache->self != all->colliders[i];
            }
        }
    }
    all->caches[FIELD_CACHE].is_fresh = false;
    for (pair_cache *cache = all->caches; cache < all->caches + all->cache_count; cache++) {
        if (cache->is_fresh) {
            continue;
        }
        cache->list.count = 0;
        cache->list.has_overflowed = false;
        for (const meeting *met = all->meetings; met < all->meetings + all->meeting_count; met++) {
            if (belongs_in(all, cache, met)) {
                hsb_list_pairs(met->colliders[0], met->colliders[1], &cache->list);
            }
        }
        all->work += LISTING_WORK * cache->list.count;
        if (cache->list.has_overflowed) {
            hsb_world_forget(all);
            return false;
        }
        cache->is_fresh = true;
    }
    return true;
}

static void retreat(const world *all, double fraction)
{
    for (size_t i = 0; i < all->collider_count; i++) {
        collider *const of = all->colliders[i];
        if (of->is_rigid) {
            const pose between = hsb_pose_between(&of->safe_pose, &of->target_pose, fraction);
            hsb_collider_send(of, fraction > 0 ? &between : &of->safe_pose);
            continue;
        }
        for (size_t v = 0; v < collider_vertex_count(of); v++) {
            of->target[v] = vec3_add_scaled(of->safe[v], fraction, vec3_sub(of->target[v], of->safe[v]));
        }
    }
}

#define FOR_EACH_PAIR(pair, all)                                                                                       \
    for (const pair_cache *each_ = (all)->caches; each_ < (all)->caches + (all)->cache_count; each_++)                 \
        for (simplex_pair * (pair) = each_->list.pairs; (pair) < each_->list.pairs + each_->list.count; (pair)++)

/* A simplex that rests on a round collider can tip about its closest point, so its corners are near too. Each is paired
 * with the whole core, once in a search. */
static void add_corners(world *all, const simplex_pair *pair, double within)
{
    collider *const *const both = pair->colliders;
    const uint64_t mark = both[0]->search_count << 32 | both[1]->number;
    for (size_t k = 0; k < pair->counts[0]; k++) {
        const uint32_t v = pair->vertices[k];
        if (both[0]->marks[v] == mark) {
            continue;
        }
        simplex_pair corner = {
            {both[0], both[1]}, {2, 2}, {v, v, 0, (uint32_t)collider_vertex_count(both[1]) - 1}, pair->normal};
        proximity found;
        if (hsb_pair_is_near(&corner, within * pair_span(&corner), &found)) {
            hsb_proximities_add(&all->near, &found);
            both[0]->marks[v] = mark;
        }
    }
}

/* Whether a sphere bulges so little between the corners of a simplex that they speak for it. */
static bool is_flat_under(const simplex_pair *pair)
{
    return flat_radius * pair_span(pair) < pair->colliders[1]->radius && collider_vertex_count(pair->colliders[1]) == 1;
}

/* Those corners keep the bulge besides their skin. */
static double skin_of(const simplex_pair *pair)
{
    const double span = pair_span(pair);
    return SKIN * span + (is_flat_under(pair) ? span * span / (2 * pair->colliders[1]->radius) : 0);
}

void hsb_world_find_near(world *all)
{
    if (!all->caches[MESH_CACHE].is_fresh) {
        retreat(all, 0);
        list_pairs(all, 1);
    }
    hsb_proximities_clear(&all->near);
    for (size_t i = 0; i < all->collider_count; i++) {
        all->colliders[i]->search_count++;
    }
    FOR_EACH_PAIR(pair, all)
    {
        const bool is_round = pair->colliders[1]->radius > 0;
        const double nearness = is_round ? round_nearness : pair_spans_wound(pair) ? WOUND_NEARNESS : NEARNESS;
        proximity found;
        if (is_flat_under(pair)) {
            add_corners(all, pair, round_nearness);
        } else if (hsb_pair_is_near(pair, nearness * pair_span(pair), &found) &&
                   key_table_find(&all->near.table, found.key) == HSB_NONE && hsb_proximity_is_least(&found)) {
            hsb_proximities_add(&all->near, &found);
            if (is_round) {
                add_corners(all, pair, 2 * NEARNESS);
            }
        }
    }
    all->first_impact = all->near.count;
}

/* Returns whether it lacked too much of its skin. */
static bool project_one(const proximity *near, bool is_firm)
{
    const simplex_pair *const pair = &near->pair;
    collider *const carrier = pair->colliders[1]->carrier;
    const double skin = skin_of(pair);
    const double lack =
        skin - proximity_target_gap(near) + (carrier != NULL ? vec3_dot(pair->normal, carrier->shift) : 0);
    if (lack <= (1 - enough_skin) * skin) {
        return false;
    }
    const size_t count = carrier != NULL ? pair->counts[0] : PAIR_CORNERS;
    double shares[PAIR_CORNERS];
    double mobility = 0;
    for (size_t k = 0; k < count; k++) {
        shares[k] = near->weights[k] * (double)pair_owner(pair, k)->mobilities[pair->vertices[k]];
        mobility += shares[k] * near->weights[k];
    }
    const double yielding = carrier != NULL && !(is_firm && mobility > 5 * rigid_mobility) ? rigid_mobility : 0;
    mobility += yielding;
    if (mobility == 0 && pair->colliders[0] == pair->colliders[1]) {
        return false;
    }
    if (mobility == 0) { /* The anchors of two bodies can only be parted by moving them. */
        for (size_t k = 0; k < count; k++) {
            shares[k] = near->weights[k];
            mobility += shares[k] * shares[k];
        }
    }
    const vec3 push = vec3_scale(lack / mobility, pair->normal);
    for (size_t k = 0; k < count; k++) {
        vec3 *const target = &pair_owner(pair, k)->target[pair->vertices[k]];
        *target = vec3_add_scaled(*target, k < pair->counts[0] ? shares[k] : -shares[k], push);
    }
    if (carrier != NULL) {
        carrier->shift = vec3_add_scaled(carrier->shift, -yielding, push);
    }
    return true;
}

static void project(const world *all)
{
    bool lacks = true;
    for (size_t round = 0; lacks && round < MAX_SWEEPS; round++) {
        lacks = false;
        for (size_t i = 0; i < all->near.count; i++) {
            lacks |= project_one(&all->near.items[i], round < FIRM_SWEEPS);
        }
    }
    for (size_t i = 0; i < all->collider_count; i++) {
        collider *const of = all->colliders[i];
        if (of->carrier != NULL && vec3_dot(of->carrier->shift, of->carrier->shift) > 0) {
            hsb_collider_send(
                of, &(pose){vec3_add(of->target_pose.position, of->carrier->shift), of->target_pose.rotation});
        }
    }
    for (size_t i = 0; i < all->collider_count; i++) {
        all->colliders[i]->shift = (vec3){0, 0, 0};
    }
}

/* An impact replaces the plane that was known for its features, which did not stop it. */
static void note_impact(world *all, const proximity *hit)
{
    proximity noted = *hit;
    while (key_table_find(&all->near.table, noted.key) != HSB_NONE) {
        noted.key = (noted.key + 1) & (UINT64_MAX >> 1);
    }
    hsb_proximities_add(&all->near, &noted);
}

/* Returns the time of the first. If asked to, it notes them, and raises a depth to that of the deepest, as a share of
 * an edge. If not, it adds them to the zones. */
static double find_impacts(world *all, double *depth)
{
    const size_t first = all->near.count;
    double earliest = 1;
    proximity earliest_hit;
    FOR_EACH_PAIR(pair, all)
    {
        proximity hit;
        all->work++;
        const double time = hsb_pair_impact(pair, &hit);
        if (time < earliest) {
            earliest = time;
            earliest_hit = hit;
        }
        if (time < 1 && depth == NULL && all->zones.held.count < all->zones.held.capacity) {
            all->zones.held.pairs[all->zones.held.count++] = *pair;
        }
        if (time < 1 && depth != NULL) {
            const uint32_t known = key_table_find(&all->near.table, hit.key);
            const size_t count = all->near.count;
            if (is_flat_under(pair)) {
                add_corners(all, pair, HUGE_VAL);
            }
            if (all->near.count == count && (known == HSB_NONE || known < first) && hsb_proximity_is_least(&hit)) {
                note_impact(all, &hit);
            }
        }
    }
    if (earliest < 1 && depth != NULL && !hsb_proximity_is_least(&earliest_hit)) {
        note_impact(all, &earliest_hit);
    }
    for (size_t i = first; i < all->near.count; i++) {
        *depth = fmax(*depth, -proximity_target_gap(&all->near.items[i]) / pair_span(&all->near.items[i].pair));
    }
    return earliest;
}

static bool has_turning_collider(const world *all)
{
    bool turns = false;
    for (collider *const *of = all->colliders; of < all->colliders + all->collider_count; of++) {
        const quaternion a = (*of)->safe_pose.rotation;
        const quaternion b = (*of)->target_pose.rotation;
        turns |= a.w != b.w || vec3_squared_distance(a.v, b.v) > 0 || (*of)->field != NULL;
    }
    return turns;
}

static void arrive(const world *all)
{
    for (size_t i = 0; i < all->collider_count; i++) {
        hsb_collider_arrive(all->colliders[i]);
    }
}

bool hsb_world_is_tired(const world *all)
{
    return all->work > all->max_work || (all->deadline > 0 && clock_seconds() + all->round_seconds > all->deadline);
}

void hsb_world_relax(world *all)
{
    bool is_tight = false;
    for (const proximity *near = all->near.items; near < all->near.items + all->near.count; near++) {
        is_tight |= near->gap < tight_skin * SKIN * pair_span(&near->pair);
    }
    if (is_tight) {
        retreat(all, 0);
        hsb_world_move(all, 1, HUGE_VAL, &(double){0});
        hsb_world_find_near(all);
    }
}

move_result hsb_world_move(world *all, double foresight, double slack, double *fraction)
{
    all->first_impact = all->near.count;
    double depth = -HUGE_VAL;
    double time = 0;
    *fraction = 0;
    for (size_t i = 0; i < all->collider_count; i++) {
        all->colliders[i]->is_held = false;
    }
    for (size_t round = 0; round < MAX_ROUNDS && time < 1 && depth <= slack && (round == 0 || !hsb_world_is_tired(all));
         round++) {
        const double start = all->deadline > 0 ? clock_seconds() : 0;
        project(all);
        if (!list_pairs(all, foresight)) {
            return MOVE_TOO_LONG;
        }
        time = find_impacts(all, &depth);
        all->round_seconds = all->deadline > 0 ? clock_seconds() - start : 0;
    }
    move_result result = time < 1 ? MOVE_HIT : MOVE_ARRIVED;
    all->zones.held.count = 0;
    for (size_t round = 0; round < MAX_ZONE_ROUNDS && time < 1 && slack == HUGE_VAL && !hsb_world_is_tired(all);
         round++) {
        hsb_zones_hold(&all->zones, all->collider_count, all->colliders);
        time = list_pairs(all, foresight) ? find_impacts(all, NULL) : 0;
        result = time < 1 ? MOVE_HIT : MOVE_HELD;
    }
    double reached = 1;
    const bool turns = time < 1 && has_turning_collider(all);
    for (size_t tries = 0; time < 1; tries++) {
        if (tries == MAX_RETREATS || time == 0) {
            return MOVE_HIT;
        }
        reached *= time;
        retreat(all, time);
        time = !turns ? 1 : list_pairs(all, foresight) ? find_impacts(all, NULL) : 0;
    }
    arrive(all);
    *fraction = reached;
    return result;
}
