/* Sorting the faces around each edge by their angles. */
#include "mesh/cut/fans.h"

#include "base/disjoint_sets.h"
#include "base/key_table.h"
#include "base/status.h"

/* A face at an edge. Its angle is about the way from the lower site to the higher. */
typedef struct wing {
    uint32_t side; /* This is 3 i + k for the edge from corner k of listed face i. */
    bool rises;    /* It starts at the lower site, so that the face's normal points to larger angles. */
    double angle;
} wing;

typedef struct fan_search {
    const cut_complex *whole;
    arena *owner;
    fan_set *found;
    uint32_t *earlier; /* Each side has the one before it on the same edge, or HSB_NONE. */
    LIST(wing) wings;
} fan_search;

static const cut_face *listed_face(const fan_search *work, uint32_t side)
{
    return &work->whole->faces.items[work->found->faces.items[side / 3]];
}

static hssbem_status sort_wings(fan_search *work, uint32_t last_side, const uint32_t ends[2])
{
    const vec3 *const sites = work->whole->sites.items;
    const vec3 axis = vec3_unit(vec3_sub(sites[ends[1]], sites[ends[0]]));
    const vec3 across = vec3_unit_across(axis);
    work->wings.count = 0;
    for (uint32_t side = last_side; side != HSB_NONE; side = work->earlier[side]) {
        const uint32_t *const corners = listed_face(work, side)->sites.corners;
        const vec3 tip = vec3_sub(sites[corners[(side + 2) % 3]], sites[ends[0]]);
        const wing added = {side, corners[side % 3] == ends[0],
                            atan2(vec3_dot(tip, vec3_cross(axis, across)), vec3_dot(tip, across))};
        HSB_TRY(LIST_ADD(work->owner, work->wings, added));
        for (size_t i = work->wings.count - 1; i > 0 && work->wings.items[i - 1].angle > added.angle; i--) {
            work->wings.items[i] = work->wings.items[i - 1];
            work->wings.items[i - 1] = added;
        }
    }
    return HSSBEM_OK;
}

static uint32_t corner_at_end(wing face, bool before, size_t end)
{
    return face.side / 3 * 6 + (before ? 3 : 0) + (face.side + (face.rises == (end == 1))) % 3;
}

static hssbem_status join_wings(fan_search *work, const uint32_t ends[2])
{
    fan_set *const found = work->found;
    for (size_t i = 0; i < work->wings.count; i++) {
        const bool is_last = i + 1 == work->wings.count;
        const wing from = work->wings.items[i];
        const wing to = work->wings.items[is_last ? 0 : i + 1];
        const bool is_material = !from.rises || listed_face(work, from.side)->is_cut;
        if (is_material != (to.rises || listed_face(work, to.side)->is_cut)) {
            return HSSBEM_ERROR_BAD_MESH;
        }
        if (is_material) {
            wedge made = {.ends = {ends[0], ends[1]},
                          .halves = {from.side / 3 * 2 + from.rises, to.side / 3 * 2 + !to.rises},
                          .angle = to.angle - from.angle + (is_last ? 2 * HSB_PI : 0)};
            for (size_t end = 0; end < 2; end++) {
                made.corners[end] = corner_at_end(from, from.rises, end);
                sets_merge(found->corners, made.corners[end], corner_at_end(to, !to.rises, end));
            }
            HSB_TRY(LIST_ADD(work->owner, found->wedges, made));
        }
    }
    return HSSBEM_OK;
}

static hssbem_status list_faces(const cut_complex *whole, arena *owner, fan_set *found)
{
    bool *const is_touched = HSB_ALLOCATE(owner, whole->sites.count, bool);
    HSB_TRY(hsb_arena_status(owner));
    *found = (fan_set){.is_touched = is_touched};
    for (size_t f = 0; f < whole->faces.count; f++) {
        for (size_t k = 0; k < 3 && whole->faces.items[f].is_changed; k++) {
            is_touched[whole->faces.items[f].sites.corners[k]] = true;
        }
    }
    for (uint32_t f = 0; f < whole->faces.count; f++) {
        const uint32_t *const sites = whole->faces.items[f].sites.corners;
        if (is_touched[sites[0]] || is_touched[sites[1]] || is_touched[sites[2]]) {
            HSB_TRY(LIST_ADD(owner, found->faces, f));
        }
    }
    return HSSBEM_OK;
}

hssbem_status hsb_find_fans(const cut_complex *whole, arena *owner, fan_set *found)
{
    HSB_TRY(list_faces(whole, owner, found));
    const size_t side_count = 3 * found->faces.count;
    fan_search work = {whole, owner, found, HSB_ALLOCATE(owner, side_count, uint32_t), {0}};
    key_table edges = key_table_allocate(side_count, owner);
    found->corners = sets_allocate(owner, 2 * side_count);
    HSB_TRY(hsb_arena_status(owner));
    key_table_clear(&edges, side_count);
    for (uint32_t side = 0; side < side_count; side++) {
        const uint32_t *const sites = listed_face(&work, side)->sites.corners;
        const uint64_t key = edge_key(sites[side % 3], sites[(side + 1) % 3]);
        work.earlier[side] = key_table_find(&edges, key);
        key_table_add(&edges, key);
    }
    for (uint32_t side = 0; side < side_count; side++) {
        const uint32_t ends[2] = {(uint32_t)(edges.keys[side] >> 32), (uint32_t)edges.keys[side]};
        if ((found->is_touched[ends[0]] || found->is_touched[ends[1]]) &&
            key_table_find(&edges, edges.keys[side]) == side) {
            HSB_TRY(sort_wings(&work, side, ends));
            HSB_TRY(join_wings(&work, ends));
        }
    }
    return HSSBEM_OK;
}
