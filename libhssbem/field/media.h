/* A model as regions of one material each: the main material of every part, and every inclusion. The field in such a
 * medium follows from the state of its own boundary alone. */
#ifndef HSB_FIELD_MEDIA_H
#define HSB_FIELD_MEDIA_H

#include "base/box_tree.h"
#include "field/slits.h"
#include "hssbem/body.h"
#include "model/hidden.h"

/* In the caller's units, and along the axes of the mesh. */
typedef struct medium_state {
    const vec3 *displacements; /* for each vertex */
    const vec3 *forces;        /* on this medium */
    double shear_modulus;
    vec3 weight;                   /* of a unit volume */
    const struct placement *place; /* takes it into the world */
} medium_state;

/* Most vertices are not. */
static inline bool is_loaded(const medium_state *state, size_t vertex)
{
    const vec3 force = state->forces[vertex];
    return fabs(force.x) + fabs(force.y) + fabs(force.z) != 0;
}

/* Its geometry is in its own frame: (position - centre) / size. */
typedef struct medium {
    uint32_t part;
    relative_material material;
    vec3 centre; /* of its volume */
    double size;
    double volume;

    surface boundary; /* its normals point out of the material */
    box_tree tree;
    /* Which point of the part each vertex is. The part's hidden vertices are counted on from its last point. */
    const uint32_t *sources;
    size_t inverted_count; /* the first vertices, on an inclusion's own shell: their hidden forces act on its host */
    const double *areas;   /* of each vertex */
    const vec3 *normals;   /* the integral of each vertex's hat function times the normal */

    bool is_watched; /* hsb_media_read sets the state of only these */
    medium_state state;
    vec3 *gathered; /* room for the state, if the part has hidden surfaces */
} medium;

typedef struct media {
    const hssbem_model *model;
    size_t count;
    medium *at; /* part after part, with the main material first */
    slit_set slits;
    float *hidden_workspace;
    vec3 *hidden_state;
} media;

/* Errors: ARGUMENT (the body is of another model). Frame-safe. */
hssbem_status hsb_check_same_model(const hssbem_model *model, const hssbem_body *body, const char *handle);

/* Passes a model that has this mesh, or that one cut made of a model with it. Errors: ARGUMENT. */
hssbem_status hsb_check_cut_from(const hssbem_mesh *former, const hssbem_model *cut, const char *handle);

/* A triangle of the mesh, wound to face out of the material. */
static inline triangle outward_triangle(const hssbem_model *model, size_t index)
{
    const triangle given = model->mesh->surface.triangles[index];
    return model->faces_inwards[index] ? triangle_turned(given) : given;
}

/* The model is of the Galerkin method, and outlives them. Errors: MEMORY. */
hssbem_status hsb_media_create(const hssbem_model *model, arena *scratch, arena *owner, media *made);

/* The states are those of the body's stresses, or else of its shape. They last until it is next solved. Frame-safe. */
void hsb_media_read(media *all, hssbem_body *body, bool is_for_stresses);

/* From the medium's own frame. */
static inline vec3 medium_part_position(const medium *in, const model_part *part, vec3 own)
{
    return vec3_scale(1 / part->size, vec3_add_scaled(vec3_sub(in->centre, part->centre), in->size, own));
}

static inline vec3 medium_mesh_position(const medium *in, vec3 own)
{
    return vec3_add_scaled(in->centre, in->size, own);
}

static inline vec3 medium_own_position(const medium *in, vec3 position)
{
    return vec3_scale(1 / in->size, vec3_sub(position, in->centre));
}

#endif
