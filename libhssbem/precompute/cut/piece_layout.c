/* The points of a piece, in the order of a tree that splits as the former part's did. */
#include "base/status.h"
#include "precompute/cut/piece.h"
#include "precompute/method.h"

/* A new vertex joins the leaf of the nearest point of its own kind, in its own piece if that has any. */
static uint32_t leaf_of(const wound *cut, size_t vertex)
{
    const wound_vertex *const own = &cut->vertices[vertex];
    size_t nearest = vertex;
    double least = HUGE_VAL;
    for (size_t v = 0; vertex >= cut->former_count && v < cut->part->point_count; v++) {
        const double strangeness =
            (cut->vertices[v].piece != own->piece) + 2 * (cut->vertices[v].is_anchor != own->is_anchor);
        const double distance =
            vec3_distance(cut->boundary.vertices[v], cut->boundary.vertices[vertex]) + 4 * strangeness;
        nearest = distance < least ? v : nearest;
        least = fmin(least, distance);
    }
    return cut->part->galerkin->compliance.point_leaves[nearest];
}

/* The largest piece keeps the coordinates of the part, so that a body's state keeps its meaning. */
static void choose_coordinates(size_t count, const vec3 *points, piece *own)
{
    vec3 centre = {0, 0, 0};
    double size = own->number == 0;
    for (size_t i = 0; own->number > 0 && i < count; i++) {
        centre = vec3_add_scaled(centre, 1 / (double)count, points[i]);
    }
    for (size_t i = 0; own->number > 0 && i < count; i++) {
        size = fmax(size, vec3_distance(points[i], centre));
    }
    own->scale = 1 / size;
    own->shift = vec3_scale(-own->scale, centre);
    own->part->centre = vec3_add_scaled(own->cut->part->centre, own->cut->part->size, centre);
    own->part->size = size * own->cut->part->size;
}

static hssbem_status order_points(piece *own, arena *owner)
{
    const wound *const cut = own->cut;
    const size_t room = cut->boundary.vertex_count;
    uint32_t *const listed = HSB_ALLOCATE(owner, room, uint32_t);
    uint32_t *const leaves = HSB_ALLOCATE(owner, room, uint32_t);
    vec3 *const points = HSB_ALLOCATE(owner, room, vec3);
    bool *const is_anchor = HSB_ALLOCATE(owner, room, bool);
    own->vertices = HSB_ALLOCATE(owner, room, uint32_t);
    HSB_TRY(hsb_arena_status(owner));
    size_t count = 0;
    for (uint32_t v = 0; v < room; v++) {
        if (cut->vertices[v].piece == own->number && !wound_vertex_is_hidden(cut, v)) {
            listed[count] = v;
            leaves[count] = leaf_of(cut, v);
            points[count] = cut->boundary.vertices[v];
            is_anchor[count] = cut->vertices[v].is_anchor && !cut->vertices[v].is_torn;
            own->part->free_count += !is_anchor[count++];
        }
    }
    own->part->point_count = count;
    choose_coordinates(count, points, own);
    HSB_TRY(hsb_cluster_tree_regrow(&cut->part->galerkin->compliance.tree, count, points, is_anchor, leaves,
                                    hsb_galerkin_build.leaf_size, owner, &own->job.tree, own->vertices));
    for (size_t i = 0; i < count; i++) {
        own->vertices[i] = listed[own->vertices[i]];
    }
    return HSSBEM_OK;
}

static hssbem_status find_boundary(piece *own, arena *owner)
{
    const wound *const cut = own->cut;
    uint32_t *const numbers = HSB_ALLOCATE(owner, cut->boundary.vertex_count, uint32_t);
    vec3 *const points = HSB_ALLOCATE(owner, own->part->point_count, vec3);
    triangle *const triangles = HSB_ALLOCATE(owner, cut->visible_triangle_count, triangle);
    HSB_TRY(hsb_arena_status(owner));
    own->job.boundary = (surface){.vertex_count = own->part->point_count, .vertices = points, .triangles = triangles};
    for (uint32_t i = 0; i < own->part->point_count; i++) {
        numbers[own->vertices[i]] = i;
        points[i] = piece_position(own, cut->boundary.vertices[own->vertices[i]]);
    }
    for (size_t t = 0; t < cut->visible_triangle_count; t++) {
        const uint32_t *const corners = cut->boundary.triangles[t].corners;
        if (wound_triangle_piece(cut, t) == own->number) {
            triangles[own->job.boundary.triangle_count++] =
                (triangle){{numbers[corners[0]], numbers[corners[1]], numbers[corners[2]]}};
        }
    }
    return HSSBEM_OK;
}

/* A new anchor is on the bone of its first parent. */
static hssbem_status find_bones(piece *own, arena *owner)
{
    const galerkin_operator *const former = own->cut->part->galerkin;
    uint32_t *const bones = HSB_ALLOCATE(owner, part_anchor_count(own->part), uint32_t);
    HSB_TRY(hsb_arena_status(owner));
    for (size_t k = 0; k < part_anchor_count(own->part); k++) {
        const uint32_t v = own->vertices[own->part->free_count + k];
        const uint32_t point = v < own->cut->former_count ? v : own->cut->vertices[v].origin.parents[0];
        bones[k] = (uint32_t)former->groups.at[anchor_group(former, point)].bone;
    }
    own->job.anchor_bones = bones;
    return HSSBEM_OK;
}

hssbem_status hsb_lay_out_piece(const model_settings *settings, arena *owner, piece *own)
{
    own->job = (part_job){.poisson = own->cut->poisson, .tolerance = settings->tolerance, .settings = settings};
    HSB_TRY(order_points(own, owner));
    HSB_TRY(find_boundary(own, owner));
    own->part->error_estimate = own->cut->part->error_estimate;
    own->part->solved_triangle_count = own->job.boundary.triangle_count;
    return find_bones(own, owner);
}
