/* The zones are the connected sets of the held pairs. */
#include "collision/zones.h"

#include "base/disjoint_sets.h"

/* An anchor weighs this many times a free vertex. */
static const double firm_weight = 1e9;

#define FOR_EACH_CORNER(i, k, zones)                                                                                   \
    for (uint32_t(i) = 0; (i) < (zones)->held.count; (i)++)                                                            \
        for (size_t(k) = 0; (k) < deforming_count(&(zones)->held.pairs[i]); (k)++)

impact_zones hsb_zones_allocate(size_t capacity, arena *owner)
{
    return (impact_zones){{.capacity = capacity, .pairs = HSB_ALLOCATE(owner, capacity, simplex_pair)},
                          HSB_ALLOCATE(owner, capacity, uint32_t),
                          HSB_ALLOCATE(owner, capacity, zone_motion)};
}

static size_t deforming_count(const simplex_pair *pair)
{
    return pair->colliders[1]->is_rigid ? pair->counts[0] : PAIR_CORNERS;
}

static void join_pairs(const impact_zones *zones)
{
    for (uint32_t i = 0; i < zones->held.count; i++) {
        zones->parents[i] = i;
        zones->motions[i] = (zone_motion){0};
    }
    FOR_EACH_CORNER(i, k, zones)
    {
        pair_owner(&zones->held.pairs[i], k)->zones[zones->held.pairs[i].vertices[k]] = i;
    }
    FOR_EACH_CORNER(i, k, zones)
    {
        sets_merge(zones->parents, i, pair_owner(&zones->held.pairs[i], k)->zones[zones->held.pairs[i].vertices[k]]);
    }
}

static bool has_anchor(const zone_motion *motion)
{
    return motion->weight >= firm_weight;
}

static void hold_carriers(const impact_zones *zones, size_t collider_count, collider *const *colliders)
{
    for (uint32_t i = 0; i < zones->held.count; i++) {
        const zone_motion *const motion = &zones->motions[sets_find(zones->parents, i)];
        collider *const carrier = zones->held.pairs[i].colliders[1]->carrier;
        if (carrier == NULL || carrier->is_held || !has_anchor(motion)) {
            continue;
        }
        carrier->is_held = true;
        for (collider *const *of = colliders; of < colliders + collider_count; of++) {
            const pose *const safe = &(*of)->safe_pose;
            if ((*of)->carrier == carrier) {
                hsb_collider_send(
                    *of, &(pose){vec3_add_scaled(safe->position, 1 / motion->weight, motion->sum), safe->rotation});
            }
        }
    }
}

void hsb_zones_hold(const impact_zones *zones, size_t collider_count, collider *const *colliders)
{
    join_pairs(zones);
    FOR_EACH_CORNER(i, k, zones)
    {
        const simplex_pair *const pair = &zones->held.pairs[i];
        const collider *const of = pair_owner(pair, k);
        const uint32_t v = pair->vertices[k];
        const double weight = of->mobilities[v] == 0 ? firm_weight : 1;
        zone_motion *const motion = &zones->motions[sets_find(zones->parents, i)];
        motion->rigid = pair->colliders[1]->is_rigid ? pair->colliders[1] : motion->rigid;
        motion->sum = vec3_add_scaled(motion->sum, weight, vec3_sub(of->target[v], of->safe[v]));
        motion->weight += weight;
    }
    hold_carriers(zones, collider_count, colliders);
    FOR_EACH_CORNER(i, k, zones)
    {
        const simplex_pair *const pair = &zones->held.pairs[i];
        const collider *const of = pair_owner(pair, k);
        const zone_motion *const motion = &zones->motions[sets_find(zones->parents, i)];
        const vec3 safe = of->safe[pair->vertices[k]];
        of->target[pair->vertices[k]] =
            motion->rigid != NULL && !has_anchor(motion)
                ? pose_apply(&motion->rigid->target_pose, pose_undo(&motion->rigid->safe_pose, safe))
                : vec3_add_scaled(safe, 1 / motion->weight, motion->sum);
    }
}
