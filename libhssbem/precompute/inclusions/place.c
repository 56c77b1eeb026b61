/* Where a new inclusion or cavity lies, and whether it may lie there. Once it is known to cross nothing, one vertex
 * tells on which side of any other surface all of it is. */
#include "base/status.h"
#include "mesh/crossing.h"
#include "mesh/findings.h"
#include "mesh/queries.h"
#include "precompute/inclusions/list.h"

#define AT_FORMAT "at (%.9g, %.9g, %.9g)"

typedef struct crossing_search {
    const surface *shell;
    const surface *other;
    uint32_t shell_triangle;
    uint32_t other_triangle;
    vec3 position;
} crossing_search;

static bool is_clear_of(void *context, uint32_t shell_triangle)
{
    static const triangle pair[2] = {{{0, 1, 2}}, {{3, 4, 5}}};
    crossing_search *const search = context;
    vec3 corners[6];
    for (size_t k = 0; k < 3; k++) {
        corners[k] = surface_corner(search->shell, shell_triangle, k);
        corners[3 + k] = surface_corner(search->other, search->other_triangle, k);
    }
    if (!hsb_triangles_cross(corners, pair[0], pair[1])) {
        return true;
    }
    search->shell_triangle = shell_triangle;
    search->position = hsb_crossing_point(&(surface){6, 2, corners, pair}, (uint32_t[]){0, 1});
    return false;
}

static bool find_crossing(const box_tree *shell_tree, crossing_search *search)
{
    for (; search->other_triangle < search->other->triangle_count; search->other_triangle++) {
        if (!hsb_box_tree_visit_overlaps(shell_tree, surface_triangle_box(search->other, search->other_triangle),
                                         is_clear_of, search)) {
            return true;
        }
    }
    return false;
}

bool hsb_surfaces_cross(const surface *shell, const box_tree *shell_tree, const surface *other)
{
    return find_crossing(shell_tree, &(crossing_search){.shell = shell, .other = other});
}

static hssbem_status refuse_crossings(const solid_set *solids, const inclusion_list *added, const box_tree *tree)
{
    for (size_t s = 0; s < solids->count; s++) {
        crossing_search found = {.shell = &added->shape, .other = &solids->solids[s].boundary};
        if (find_crossing(tree, &found)) {
            return HSB_FAIL(HSSBEM_ERROR_BAD_MESH,
                            "the %s crosses or touches the surface: its triangle %u meets triangle %u " AT_FORMAT
                            "; it must lie wholly inside, as hssbem_builder_trim makes it",
                            listed_kind(added), found.shell_triangle,
                            solids->solids[s].mesh_triangles[found.other_triangle], found.position.x, found.position.y,
                            found.position.z);
        }
    }
    for (const inclusion_list *other = added->earlier; other != NULL; other = other->earlier) {
        crossing_search found = {.shell = &added->shape, .other = &other->shape};
        if (find_crossing(tree, &found)) {
            return HSB_FAIL(HSSBEM_ERROR_BAD_MESH,
                            "the %s crosses or touches %s %u: its triangle %u meets triangle %u " AT_FORMAT
                            "; part them with hssbem_builder_trim, or merge them into one surface",
                            listed_kind(added), listed_kind(other), other->number, found.shell_triangle,
                            found.other_triangle, found.position.x, found.position.y, found.position.z);
        }
    }
    return HSSBEM_OK;
}

static bool holds(const inclusion_list *outer, vec3 point)
{
    return box_squared_distance(outer->bounds, point) == 0 && hsb_surface_encloses(&outer->shape, point);
}

static hssbem_status find_solid(const solid_set *solids, inclusion_list *added)
{
    const vec3 at = added->shape.vertices[0];
    while (added->solid_index < solids->count &&
           !hsb_surface_encloses(&solids->solids[added->solid_index].boundary, at)) {
        added->solid_index++;
    }
    if (added->solid_index == solids->count) {
        return HSB_FAIL(HSSBEM_ERROR_BAD_MESH,
                        "the %s lies outside the body's material, with a vertex " AT_FORMAT
                        "; check that both meshes have the same unit and origin",
                        listed_kind(added), at.x, at.y, at.z);
    }
    const surface *const boundary = &solids->solids[added->solid_index].boundary;
    for (size_t v = 0; v < boundary->vertex_count; v++) {
        const vec3 node = boundary->vertices[v];
        if (holds(added, node)) {
            return HSB_FAIL(HSSBEM_ERROR_BAD_MESH,
                            "the %s encloses a cavity of the body's own mesh, " AT_FORMAT
                            "; take that out of the mesh, and add it with hssbem_builder_add_cavity. A bone cannot "
                            "lie in an inclusion",
                            listed_kind(added), node.x, node.y, node.z);
        }
    }
    return HSSBEM_OK;
}

static hssbem_status find_parent(inclusion_list *added)
{
    for (const inclusion_list *other = added->earlier; other != NULL; other = other->earlier) {
        const bool is_inside = holds(other, added->shape.vertices[0]);
        const vec3 at = is_inside ? added->shape.vertices[0] : other->shape.vertices[0];
        if (is_inside ? listed_is_cavity(other) : listed_is_cavity(added) && holds(added, at)) {
            return HSB_FAIL(HSSBEM_ERROR_BAD_MESH, "the %s %s %s %u, " AT_FORMAT ", but a cavity must be empty",
                            listed_kind(added), is_inside ? "lies inside" : "encloses", listed_kind(other),
                            other->number, at.x, at.y, at.z);
        }
        if (is_inside && (added->parent == NULL || holds(added->parent, other->shape.vertices[0]))) {
            added->parent = other;
        }
    }
    return HSSBEM_OK;
}

hssbem_status hsb_place_inclusion(const solid_set *solids, arena *scratch, inclusion_list *newest)
{
    box_tree tree;
    newest->bounds = box_of_points(newest->shape.vertex_count, newest->shape.vertices);
    HSB_TRY(hsb_crossing_tree_build(&newest->shape, scratch, &tree));
    HSB_TRY(refuse_crossings(solids, newest, &tree));
    HSB_TRY(find_solid(solids, newest));
    HSB_TRY(find_parent(newest));
    for (inclusion_list *other = newest->earlier; other != NULL; other = other->earlier) {
        if (other->parent == newest->parent && holds(newest, other->shape.vertices[0])) {
            other->parent = newest;
        }
    }
    return HSSBEM_OK;
}
