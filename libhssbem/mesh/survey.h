/* The make-up of any surface, however dirty: what is joined to what, and which way is out. */
#ifndef HSB_MESH_SURVEY_H
#define HSB_MESH_SURVEY_H

#include "base/box_tree.h"
#include "base/groups.h"
#include "base/sizes.h"
#include "mesh/adjacency.h"

/* Triangles that are joined through edges. */
typedef struct component {
    bool closed;    /* it has no open edge */
    bool manifold;  /* no edge has more than two triangles */
    bool one_sided; /* it is manifold, but its triangles cannot be made to agree */
    double area;
    double volume;  /* once its triangles agree with most of the area; negative if they face inwards */
    vec3 centre;    /* of its area */
    uint32_t solid; /* the component that bounds the same material from outside: itself, unless it is a cavity */
} component;

/* Vertices and triangles keep their numbers. */
typedef struct survey {
    surface welded;
    const uint32_t *first_copies;
    const uint32_t *twins; /* These are the mesh's, or NULL if it has no cuts. */
    adjacency links;
    box_tree tree; /* fit for mesh/crossing.h */
    size_t component_count;
    component *components;
    uint32_t *component_of; /* for each triangle; HSB_NONE if it is collapsed */
    groups triangles_of;    /* the triangles of each component */
    bool *turned;           /* for each triangle: whether it is wound against its component */
} survey;

/* Errors: MEMORY. */
hssbem_status hsb_survey(const surface *shape, arena *owner, survey *found);
/* Does the same, but never joins the two sides of a cut. */
hssbem_status hsb_survey_mesh(const hssbem_mesh *mesh, arena *owner, survey *found);
/* Surveys a mesh without building the tree, which takes most of the time. */
hssbem_status hsb_survey_components(const hssbem_mesh *mesh, arena *owner, survey *found);

/* Finds which components are cavities, and of what. Until then none is. Errors: MEMORY. */
hssbem_status hsb_find_cavities(survey *found, arena *scratch);

/* Tells whether a component can have an inside. */
static inline bool component_is_shell(const component *part)
{
    return part->closed && part->manifold && !part->one_sided;
}

static inline bool survey_is_cut_face(const survey *found, size_t triangle_index)
{
    return found->twins != NULL && found->twins[triangle_index] != HSB_NONE;
}

/* Returns a triangle's centroid. For the face of a cut, the point lies a hair inside the material, clear of the twin.
 */
static inline vec3 survey_ray_origin(const survey *found, size_t triangle_index)
{
    const surface *const shape = &found->welded;
    const double depth =
        survey_is_cut_face(found, triangle_index) ? 1e-6 * surface_longest_edge(shape, triangle_index) : 0;
    return vec3_add_scaled(surface_centroid(shape, triangle_index), -depth,
                           vec3_unit(surface_area_normal(shape, triangle_index)));
}

/* Whether a triangle that is not collapsed is wound so that its normal points into the material. */
static inline bool survey_faces_inwards(const survey *found, size_t triangle_index)
{
    const uint32_t number = found->component_of[triangle_index];
    const component *const part = &found->components[number];
    return !survey_is_cut_face(found, triangle_index) &&
           found->turned[triangle_index] ^ (part->volume < 0) ^ (part->solid != number);
}

/* Returns a triangle's unit normal, which points out of the material. */
static inline vec3 survey_outward_normal(const survey *found, size_t triangle_index)
{
    const vec3 normal = vec3_unit(surface_area_normal(&found->welded, triangle_index));
    return vec3_scale(survey_faces_inwards(found, triangle_index) ? -1 : 1, normal);
}

#endif
