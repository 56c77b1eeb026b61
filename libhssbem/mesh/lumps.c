/* Facets that touch bound one lump. */
#include "mesh/lumps.h"

#include "base/box_tree.h"
#include "base/disjoint_sets.h"
#include "base/status.h"

/* Facets that are this close touch. It is far below the clearance of a plane, and far above rounding. */
static const double touching = 1e-9;

static double cone_volume(const facet *face)
{
    double volume = 0;
    for (size_t k = 2; k < face->corner_count; k++) {
        volume += vec3_dot(facet_fan_normal(face, k), face->corners[0]) / 3;
    }
    return volume;
}

static box box_of_facet(const void *context, uint32_t index)
{
    const lumps *const all = context;
    const facet *const face = &all->solid->facets[all->items[index] / 2];
    return box_widen(box_of_points(face->corner_count, face->corners), touching);
}

static bool has_corner_on_edge(const facet *corners, const facet *edges)
{
    for (size_t k = 0; k < edges->corner_count; k++) {
        const vec3 edge = vec3_sub(edges->corners[(k + 1) % edges->corner_count], edges->corners[k]);
        for (size_t j = 0; j < corners->corner_count; j++) {
            const vec3 offset = vec3_sub(corners->corners[j], edges->corners[k]);
            const double share = vec3_dot(offset, edge) / (vec3_dot(edge, edge) + touching * touching);
            const double within = share < 0 ? 0 : share > 1 ? 1 : share;
            if (vec3_squared_distance(offset, vec3_scale(within, edge)) < touching * touching) {
                return true;
            }
        }
    }
    return false;
}

static bool join_if_touching(void *context, uint32_t first, uint32_t second)
{
    const lumps *const all = context;
    const uint32_t a = all->items[first];
    const uint32_t b = all->items[second];
    const facet *const facets = all->solid->facets;
    if (*lump_piece(all, a) == *lump_piece(all, b) && sets_find(all->sets, a) != sets_find(all->sets, b) &&
        (has_corner_on_edge(&facets[a / 2], &facets[b / 2]) || has_corner_on_edge(&facets[b / 2], &facets[a / 2]))) {
        sets_merge(all->sets, a, b);
    }
    return true;
}

uint32_t hsb_weigh_lumps(const lumps *all, uint32_t excepted)
{
    for (size_t i = 0; i < all->count; i++) {
        const uint32_t item = all->items[i];
        all->volumes[item] = 0;
        all->volumes[sets_find(all->sets, item)] += (item % 2 ? -1 : 1) * cone_volume(&all->solid->facets[item / 2]);
    }
    uint32_t largest = HSB_NONE;
    for (size_t i = 0; i < all->count; i++) {
        const uint32_t item = all->items[i];
        if (all->sets[item] == item && item != excepted &&
            (largest == HSB_NONE || all->volumes[item] > size_margin * all->volumes[largest])) {
            largest = item;
        }
    }
    return largest;
}

/* The wall of a cavity that no plane has met touches nothing. A ray from its farthest corner finds the lump around it.
 */
static void join_cavity(const lumps *all, uint32_t wall)
{
    const vec3 direction = vec3_unit(oblique);
    vec3 start = vec3_scale(-HUGE_VAL, direction);
    for (size_t i = 0; i < all->count; i++) {
        const facet *const face = &all->solid->facets[all->items[i] / 2];
        for (size_t k = 0; sets_find(all->sets, all->items[i]) == wall && k < face->corner_count; k++) {
            start = vec3_dot(face->corners[k], direction) > vec3_dot(start, direction) ? face->corners[k] : start;
        }
    }
    double nearest = HUGE_VAL;
    uint32_t around = wall;
    for (size_t i = 0; i < all->count; i++) {
        const facet *const face = &all->solid->facets[all->items[i] / 2];
        const double distance =
            vec3_dot(face->normal, vec3_sub(face->corners[0], start)) / vec3_dot(face->normal, direction);
        bool hits =
            *lump_piece(all, all->items[i]) == *lump_piece(all, wall) && distance > touching && distance < nearest;
        for (size_t k = 0; hits && k < face->corner_count; k++) {
            const vec3 turn = vec3_area_normal(vec3_add_scaled(start, distance, direction), face->corners[k],
                                               face->corners[(k + 1) % face->corner_count]);
            hits = vec3_dot(turn, face->normal) >= -touching * touching;
        }
        nearest = hits ? distance : nearest;
        around = hits ? all->items[i] : around;
    }
    sets_merge(all->sets, wall, around);
}

hssbem_status hsb_find_lumps(lumps *all, arena *scratch)
{
    const size_t item_count = 2 * all->solid->facet_count;
    all->items = HSB_ALLOCATE(scratch, item_count, uint32_t);
    all->sets = sets_allocate(scratch, item_count);
    all->volumes = HSB_ALLOCATE(scratch, item_count, double);
    HSB_TRY(hsb_arena_status(scratch));
    for (uint32_t item = 0; item < item_count; item++) {
        if (*lump_piece(all, item) == all->pieces[0] || *lump_piece(all, item) == all->pieces[1]) {
            all->items[all->count++] = item;
        }
    }
    box_tree tree;
    HSB_TRY(hsb_box_tree_build(all->count, box_of_facet, all, scratch, &tree));
    hsb_box_tree_visit_pairs(&tree, &tree, join_if_touching, all);
    hsb_weigh_lumps(all, HSB_NONE);
    for (size_t i = 0; i < all->count; i++) {
        if (all->volumes[all->items[i]] < 0) {
            join_cavity(all, sets_find(all->sets, all->items[i]));
        }
    }
    return HSSBEM_OK;
}

box hsb_lump_box(const lumps *all, uint32_t set)
{
    box bounds = box_empty();
    for (uint32_t i = 0; i < all->count; i++) {
        bounds = sets_find(all->sets, all->items[i]) == set ? box_join(bounds, box_of_facet(all, i)) : bounds;
    }
    return bounds;
}
