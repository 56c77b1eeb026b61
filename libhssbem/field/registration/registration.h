/* The registration handle, from inside. docs/registration.md has the method.
 *
 * The unknowns are a small rigid motion, a force on each patch of the surface, and a change of weight. Forces are in
 * units of Young's modulus times the size times a length, so that their amounts are lengths, as large as what they
 * move.
 */
#ifndef HSB_FIELD_REGISTRATION_REGISTRATION_H
#define HSB_FIELD_REGISTRATION_REGISTRATION_H

#include "base/array_kernels.h"
#include "base/mat3.h"
#include "field/media.h"
#include "field/registration/regression.h"
#include "hssbem/probe.h"
#include "hssbem/registration.h"
#include "mesh/queries.h"

enum { MAX_CLOUD_POINTS = 2000, WARNINGS_SIZE = 1024 };

typedef struct load_patch {
    uint32_t node; /* This one is at its middle. */
    double area;
    double seen_area;
    vec3 force;      /* It is along the axes of the pose. */
    double variance; /* That of the prior on each of its components, over the typical one. */
} load_patch;

typedef struct cloud_match {
    vec3 point;
    surface_point foot;
    vec3 normal;
    double trust; /* It is 1 for an inlier, and falls to 0 for an outlier. */
} cloud_match;

/* The matches on one triangle, summed by their trust. They make one equation. */
typedef struct triangle_evidence {
    double trust;
    vec3 weights;
    double gap;
} triangle_evidence;

typedef struct landmark_set {
    size_t count;
    size_t prepared_count; /* The set is kept while its count is 0. */
    double noise;
    vec3 *rest;
    vec3 *seen;
    vec3 *moved;
    uint32_t *nodes; /* The nearest one gives the rotation. */
    float *shapes;
    hssbem_probe *probe;
    arena memory;
} landmark_set;

typedef struct fit_figures {
    double mean_distance;
    double rigid_distance;
    double inlier_share;
    double seen_share;
    double landmark_error;
} fit_figures;

struct hssbem_registration {
    hssbem_model *model;
    double area;
    double size;  /* The root of the area. */
    double facet; /* How far the triangles are from the smooth surface that they stand for. */
    double volume;
    vec3 centre;

    size_t patch_count;
    load_patch *patches;
    uint32_t *patch_of; /* For each point of the model. */
    double *shares;     /* Each point's share of the force on its patch. */
    /* For each point and axis, the linear displacement under each unknown. A row is as wide as the regression's. */
    float *shapes;

    size_t match_count;
    cloud_match *matches;
    double noise;
    landmark_set landmarks;
    bool is_pose_known;

    bool has_answer;
    pose placed;
    vec3 weight; /* It is along the axes of the mesh. */
    double weight_variance;
    double scale;   /* The typical variance of a force on the hidden side. */
    vec3 sight;     /* The direction of the mean normal where the cloud lies. */
    double horizon; /* The least cosine with it of a normal that may be seen. */
    double reach;   /* Trust falls to about a third at this distance. */
    double first_misfit;
    fit_figures figures;
    char warnings[WARNINGS_SIZE];

    vec3 *positions; /* These are in the world, for each node. */
    surface moved;   /* It has those positions, and faces out of the material. */
    box_tree tree;
    vec3 *normals;
    vec3 *vectors; /* A workspace with one for each node. */
    triangle_evidence *evidence;
    double *distances;
    double *precisions;
    float *changes;
    const array_kernels *arrays;
    regression system;
    arena memory;
};

/* Divides the surface into patches. Errors: MEMORY. */
hssbem_status hsb_find_patches(hssbem_registration *registration, arena *scratch);

/* Finds the shapes at the points of a probe or, if that is NULL, of the model. Errors: MEMORY. */
hssbem_status hsb_find_patch_shapes(const hssbem_registration *registration, hssbem_probe *probe, arena *scratch,
                                    float *shapes);

/* Adds the hydrostatic pressure whose resultant is a weight. It strains tissue that keeps its volume as that weight
 * would, and leaves the body's own gravity to its user. */
hssbem_status hsb_add_weight(const hssbem_registration *registration, vec3 weight, hssbem_body *body);

/* Takes the surface to `positions`, and matches the cloud to it. Returns the median distance. */
double hsb_match_cloud(hssbem_registration *registration);

/* Weighs the matches by their distances, and sums them on each triangle. */
void hsb_weigh_matches(hssbem_registration *registration, double reach);

/* Each makes a step of Gauss and Newton from the present matches, and returns about how far that moves what is seen.
 * The first moves the pose, the positions and the landmarks. The second finds forces too, and leaves all but the pose
 * to a solve. */
double hsb_step_rigidly(hssbem_registration *registration);
double hsb_step_elastically(hssbem_registration *registration, const hssbem_body *body);

/* The priors on the loads start small, give the regression its precisions, and learn from its solution. */
void hsb_start_priors(hssbem_registration *registration);
void hsb_set_load_precisions(const hssbem_registration *registration);
void hsb_learn_priors(hssbem_registration *registration);

/* Refuses a cloud whose size shows it to be in another unit. Errors: ARGUMENT. */
hssbem_status hsb_check_cloud_size(hssbem_registration *registration);

/* Returns the root mean square distance of the landmarks from where they were seen, or 0 if there are none. */
double hsb_landmark_error(const landmark_set *set);

/* Fills in the figures and the warnings. `start` is the pose before a first fit, or NULL. */
void hsb_judge_fit(hssbem_registration *registration, const hssbem_body *body, const pose *start);

/* Reorders the numbers. */
double hsb_median(size_t count, double *numbers);

/* Returns the place of the weight among the unknowns, where it is last. */
static inline size_t weight_column(const hssbem_registration *registration)
{
    return RIGID_COUNT + 3 * registration->patch_count;
}

static inline bool pose_is_fixed(const hssbem_registration *registration)
{
    return registration->is_pose_known && registration->model->anchor_count > 0;
}

/* Returns how far a point of the cloud is expected to lie from the surface. */
static inline double cloud_scatter(const hssbem_registration *registration)
{
    return hypot(registration->noise, registration->facet);
}

#endif
