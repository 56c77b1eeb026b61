/* Whether an edit would make a crossing.
 *
 * Most edits are cleared without testing a pair of triangles. A line enters and leaves a solid by turns, so if all
 * triangles in a box face one way, each line that way meets at most one of them in the box. New triangles that face
 * that way too, and have the same rim as the old, then take their place on each line. */
#include "mesh/crossing.h"
#include "mesh/prepare/editable.h"
#include "mesh/queries.h"

/* The least cosine that counts as facing a way: well clear of rounding. */
static const double FACING = 0.01;
/* Boxes are widened by this, for walls that touch within the margin of mesh/crossing.h. The scan's size is 1. */
static const double TOUCHING = 1e-7;

typedef struct obstacle_search {
    const editable *mesh;
    const proposal *edit;
    vec3 way;
    uint32_t obstacle;
} obstacle_search;

static bool visit_region(obstacle_search *search, box region, box_visitor visit)
{
    const editable *const mesh = search->mesh;
    const surface shape = editable_surface(mesh);
    for (uint32_t t = (uint32_t)mesh->index.tree.item_count; t < mesh->triangle_count; t++) {
        if (is_live(mesh, t) && box_overlap(surface_triangle_box(&shape, t), region) && !visit(search, t)) {
            return false;
        }
    }
    return hsb_box_tree_visit_overlaps(&mesh->index.tree, region, visit, search);
}

static bool faces_the_way(void *context, uint32_t t)
{
    const obstacle_search *const search = context;
    return vec3_dot(search->mesh->facets[t].normal, search->way) > FACING;
}

static box box_of_new(const obstacle_search *search, size_t i)
{
    const surface added = {search->mesh->vertex_count, search->edit->count, search->mesh->positions,
                           search->edit->triangles};
    return surface_triangle_box(&added, i);
}

/* Whether the corners of b, but for those that it shares with a, lie on one side of a's plane. */
static inline bool lies_beside(const vec3 *positions, triangle a, vec3 normal, triangle b)
{
    unsigned sides = 0; /* a bit for each of the two that is reached */
    for (size_t k = 0; k < 3; k++) {
        const uint32_t v = b.corners[k];
        if (v != a.corners[0] && v != a.corners[1] && v != a.corners[2]) {
            const double height = vec3_dot(normal, vec3_sub(positions[v], positions[a.corners[0]]));
            sides |= (unsigned)(height > -TOUCHING) | (unsigned)(height < TOUCHING) << 1;
        }
    }
    return sides == 1 || sides == 2;
}

/* The normals are at hand, and decide most pairs for a tenth of the cost of the full test. */
static bool crosses(const obstacle_search *search, size_t i, triangle other, vec3 other_normal)
{
    const vec3 *const positions = search->mesh->positions;
    const triangle added = search->edit->triangles[i];
    return !lies_beside(positions, added, search->edit->facets[i].normal, other) &&
           !lies_beside(positions, other, other_normal, added) && hsb_triangles_cross(positions, added, other);
}

static bool is_clear(void *context, uint32_t t)
{
    obstacle_search *const search = context;
    const proposal *const edit = search->edit;
    for (size_t i = 0; i < edit->old_count; i++) {
        if (edit->old[i] == t) {
            return true;
        }
    }
    const surface shape = editable_surface(search->mesh);
    const box bounds = box_widen(surface_triangle_box(&shape, t), TOUCHING);
    for (size_t i = 0; i < edit->count; i++) {
        if (box_overlap(bounds, box_of_new(search, i)) &&
            crosses(search, i, shape.triangles[t], search->mesh->facets[t].normal)) {
            search->obstacle = t;
            return false;
        }
    }
    return true;
}

uint32_t hsb_find_obstacle(const editable *mesh, const proposal *edit)
{
    obstacle_search search = {mesh, edit, {0, 0, 0}, HSB_NONE};
    box region = edit->old_bounds;
    for (size_t i = 0; i < edit->count; i++) {
        search.way = vec3_add(search.way, edit->facets[i].normal);
        region = box_join(region, box_of_new(&search, i));
    }
    region = box_widen(region, TOUCHING);
    search.way = vec3_unit(search.way);
    bool one_way = true;
    for (size_t i = 0; i < edit->count; i++) {
        one_way = one_way && vec3_dot(edit->facets[i].normal, search.way) > FACING;
    }
    if (one_way && visit_region(&search, region, faces_the_way)) {
        return HSB_NONE;
    }
    for (size_t i = 0; i < edit->count; i++) {
        for (size_t j = 0; j < i; j++) {
            if (crosses(&search, i, edit->triangles[j], edit->facets[j].normal)) {
                return edit->old[0];
            }
        }
    }
    visit_region(&search, region, is_clear);
    return search.obstacle;
}
