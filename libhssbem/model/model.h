/* The model handle, from inside.
 *
 * The caller's nodes are not the unknowns. The unknowns are points, which are numbered part after part, and within a
 * part in the order of its cluster tree, with the anchors last. */
#ifndef HSB_MODEL_MODEL_H
#define HSB_MODEL_MODEL_H

#include "base/rigid.h"
#include "constraint/budget.h"
#include "hssbem/model.h"
#include "mesh/cut/cut.h"
#include "model/archive.h"

enum {
    METHOD_COUNT = 2,
    MAX_BONES = 64,           /* more than a hand and its arm have */
    MAX_VIBRATION_MODES = 256 /* of a part; far past those that a surface mesh resolves */
};

/* In a part's own frame, with a density of 1 for its main material. */
typedef struct mass_properties {
    double mass;
    vec3 centre;
    double inertia[6]; /* about the centre: xx yy zz xy yz xz */
} mass_properties;

/* One solid. Solids do not act on each other, so each has an operator of its own. The operator is for a shear modulus
 * of 1 and for the part's own frame: (world position - centre) / size. */
typedef struct model_part {
    size_t first_point;
    size_t point_count;
    size_t free_count; /* the rest are anchors */
    vec3 centre;
    double size;
    mass_properties bulk;
    double error_estimate;                /* of the discretisation; NaN if the method has none */
    size_t solved_triangle_count;         /* after refinement */
    const struct hidden_surfaces *hidden; /* its inclusions, or NULL */
    union {
        const struct galerkin_operator *galerkin;
        const struct collocation_operator *collocation;
    };

    const vec3 *points;       /* in its own frame */
    rigid_modes anchor_modes; /* of a rigid body with a pin at each anchor */
} model_part;

/* What a model is built from, besides the mesh and the anchors. */
typedef struct model_settings {
    double young;
    double poisson;
    double tolerance;
    double metres_per_unit;
    uint64_t method; /* a hssbem_method, at the width that it is saved in */
    double density;  /* 0 if it is not known */
    uint64_t mode_count;
    double error_goal; /* of refinement; 0 turns it off */
    uint64_t most_triangles;
    uint64_t bone_count;
    uint64_t bone_hash;      /* of their vertices */
    uint64_t inclusion_hash; /* of all that the builder was told of them */
} model_settings;

/* How a cut made a model of another, which is all that a running body needs to go over to it. It is not saved. */
typedef struct model_lineage {
    hssbem_mesh *former_mesh; /* It is NULL in a model that was built or loaded. */
    cut_lineage of_mesh;
    /* A part keeps its number, its centre and its size. Pieces that came off it follow the former parts. */
    const uint32_t *former_parts;
} model_lineage;

struct hssbem_model {
    hssbem_mesh *mesh;
    model_settings settings;
    size_t part_count;
    model_part *parts;
    size_t node_count;
    const uint8_t *faces_inwards; /* for each triangle of the mesh: nonzero if its normal points into the material */
    const uint32_t *node_points;  /* HSB_NONE for a vertex that no triangle uses */

    size_t point_count;
    const uint32_t *point_nodes; /* the first node at each point */
    const uint32_t *point_parts;
    const vec3 *node_positions;
    const double *node_areas;
    size_t anchor_count;
    const uint32_t *anchors;

    size_t mode_count; /* of vibration */
    const struct mode_place *modes;

    model_lineage lineage;

    reference_count *references;
    arena memory;
};

struct hssbem_body;
struct body_solution;

/* All that differs between the methods once a model is built. Only `archive` and `create` may allocate. */
typedef struct model_method {
    bool nodes_are_triangles;
    /* Saves or loads the operator of a part whose other members are set. */
    void (*archive)(archive *file, model_part *part);

    /* Gives a new body the method's state, in the body's arena. Errors: MEMORY. */
    hssbem_status (*create)(struct hssbem_body *body);
    /* Drops the history in that state. */
    void (*forget)(struct hssbem_body *body);
    /* Fills in the body's solution, which has been begun, but for the two arrays that the next two finish. */
    convergence (*solve)(struct hssbem_body *body, solve_budget budget);
    /* The first sets all displacements but the given ones, and the second the forces on the anchors. The conditions
     * may have changed since the solve. */
    void (*find_displacements)(struct hssbem_body *body, struct body_solution *solution);
    void (*find_reactions)(struct hssbem_body *body, struct body_solution *solution);
} model_method;

/* They are defined in body/ and in collocation/. */
extern const model_method hsb_galerkin_method;
extern const model_method hsb_collocation_method;

const model_method *hsb_model_method(const model_settings *settings);

/* Fails with UNSUPPORTED, naming the feature, for a model that was built by collocation. */
hssbem_status hsb_require_galerkin(const hssbem_model *model, const char *feature);

/* Errors: ARGUMENT. */
hssbem_status hsb_check_node_count(const hssbem_model *model, size_t node_count);
hssbem_status hsb_check_young(double young);
hssbem_status hsb_check_settings(const model_settings *settings);

static inline double shear_modulus(double young, double poisson)
{
    return young / (2 * (1 + poisson));
}

static inline size_t part_anchor_count(const model_part *part)
{
    return part->point_count - part->free_count;
}

/* From the part's centre to a point, in the caller's units. */
static inline vec3 part_arm(const model_part *part, size_t point)
{
    return vec3_scale(part->size, part->points[point]);
}

/* Whether its anchors lie on a line, so that they leave it free to spin. */
static inline bool part_is_hinged(const model_part *part)
{
    return part->free_count < part->point_count && part->anchor_modes.free_count > 0;
}

/* Fails with UNSUPPORTED, naming the feature, if a part has anchors that leave it free to spin. */
hssbem_status hsb_require_firm_anchors(const hssbem_model *model, size_t part, const char *feature);

/* A model whose members are all zero. Errors: MEMORY. */
hssbem_status hsb_model_allocate(hssbem_model **model);

/* Derives the second group of members, of the model and of its parts, from the first. Errors: MEMORY, CORRUPT. */
hssbem_status hsb_model_derive(hssbem_model *model);

/* Gives a part of a model that is being made a copy of another's operator and hidden surfaces. Errors: MEMORY. */
hssbem_status hsb_copy_operator(const model_part *from, hssbem_model *model, model_part *to);

static inline bool model_point_is_anchor(const hssbem_model *model, size_t point)
{
    const model_part *const part = &model->parts[model->point_parts[point]];
    return point >= part->first_point + part->free_count;
}

static inline bool model_node_is_anchor(const hssbem_model *model, size_t node)
{
    return model->node_points[node] != HSB_NONE && model_point_is_anchor(model, model->node_points[node]);
}

#endif
