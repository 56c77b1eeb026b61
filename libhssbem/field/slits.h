/* The cuts in a model, as walls between the points of its material. All is in the mesh's coordinates. */
#ifndef HSB_FIELD_SLITS_H
#define HSB_FIELD_SLITS_H

#include "mesh/queries.h"
#include "model/model.h"

typedef struct slit_set {
    surface faces; /* This has one of each pair of twins. The other members are set only if there are any. */
    box_tree tree;
    double hair;         /* A point this far from a cut is clearly on one side of it. */
    const vec3 *insides; /* For each of the model's points, this is a place in its material right next to it. */
} slit_set;

/* Errors: MEMORY. */
hssbem_status hsb_slits_create(const hssbem_model *model, arena *owner, slit_set *made);

static inline bool has_slits(const slit_set *slits)
{
    return slits->faces.triangle_count > 0;
}

/* Returns the first cut on the way between two points. Its distance is a fraction of the way. */
static inline surface_point first_slit(const slit_set *slits, vec3 from, vec3 to)
{
    return has_slits(slits) && vec3_squared_distance(from, to) > 0
               ? hsb_cast_ray(&slits->faces, &slits->tree, from, vec3_sub(to, from), 1, HSB_NONE)
               : surface_nowhere();
}

static inline bool slit_parts(const slit_set *slits, vec3 from, vec3 to)
{
    return first_slit(slits, from, to).triangle != HSB_NONE;
}

/* Flags each point of a part that is near a place in its material, but behind a cut, of which there must be one.
 * Returns NULL if none is near, and else `flags`, which has room for the part's points. */
const bool *hsb_points_behind_slits(const slit_set *slits, const model_part *part, vec3 place, bool *flags);

#endif
