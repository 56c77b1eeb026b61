/* The inclusions and cavities that a builder has been given. */
#ifndef HSB_PRECOMPUTE_INCLUSIONS_LIST_H
#define HSB_PRECOMPUTE_INCLUSIONS_LIST_H

#include "base/box_tree.h"
#include "mesh/solids.h"

typedef struct given_material {
    double young; /* 0 in a cavity */
    double poisson;
    double density; /* 0 takes that of the material around it */
} given_material;

/* A list is its newest entry, which leads to the earlier ones. */
typedef struct inclusion_list {
    struct inclusion_list *earlier;
    hssbem_mesh *mesh;
    given_material material;
    uint32_t number; /* among the inclusions, or among the cavities */
    surface
        shape; /* welded, facing outwards, with the mesh's triangles and with its vertices in a cluster tree's order */
    box bounds;
    size_t solid_index;
    const struct inclusion_list *parent; /* the innermost inclusion around it, or NULL */
    arena memory;
} inclusion_list;

static inline bool listed_is_cavity(const inclusion_list *listed)
{
    return listed->material.young == 0;
}

static inline const char *listed_kind(const inclusion_list *listed)
{
    return listed_is_cavity(listed) ? "cavity" : "inclusion";
}

/* Finds the solid and the parent of the newest. If it may lie there, it becomes the parent of those that it encloses.
 * Errors: BAD_MESH, with where; MEMORY. */
hssbem_status hsb_place_inclusion(const solid_set *solids, arena *scratch, inclusion_list *newest);

/* Tells whether a shell, with its tree from mesh/crossing.h, crosses or touches another surface. */
bool hsb_surfaces_cross(const surface *shell, const box_tree *shell_tree, const surface *other);

/* Frees every entry. The list may be NULL. */
void hsb_free_inclusions(inclusion_list *list);

#endif
