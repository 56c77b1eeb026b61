/* Bodies and loads for tests, and their answers by a dense solve. */
#ifndef TESTS_SUPPORT_ORGAN_H
#define TESTS_SUPPORT_ORGAN_H

#include "base/matrix.h"
#include "base/vec3.h"
#include "precompute/route.h"
#include "support/support.h"

#define ORGAN_YOUNG 5000.0

/* Anchors the vertices whose x is at most `anchored_below`. A tolerance of 0 and a NULL route keep the defaults.
 * Refinement is off, so that answers are those of the mesh as it is given. */
typedef struct organ_recipe {
    double poisson;
    double anchored_below;
    double tolerance;
    const compliance_route *route;
} organ_recipe;

#define NO_ANCHORS (-HUGE_VAL)

typedef struct organ {
    hssbem_model *model;
    hssbem_body *body;
    size_t count; /* of nodes */
    const vec3 *positions;
    bool *anchored;
    vec3 *displacements; /* of the last solve_organ */
    vec3 *forces;
} organ;

hssbem_mesh *box_mesh(vec3 size, size_t x_cells, size_t y_cells, size_t z_cells);
/* 8 long, with its tips at x = +-3.4. */
hssbem_mesh *crescent_mesh(size_t triangle_count);
hssbem_mesh *sphere_mesh(double radius, size_t triangle_count);
/* Both as one mesh, with the second shifted. It destroys them. */
hssbem_mesh *joined_mesh(hssbem_mesh *first, hssbem_mesh *second, vec3 shift);

/* Turns finite strain off, for a comparison with a linear reference. hssbem_body_restart keeps that. */
void make_linear(const organ *o);
/* Does so for every organ that the tests of a file make. */
void use_linear_organs(TCase *tests);

/* These destroy the mesh, and the builder. The model may be a copy of an earlier test's: see model_cache.h. */
hssbem_builder *make_builder(hssbem_mesh *mesh, organ_recipe recipe);
organ build_organ(hssbem_builder *builder);
organ make_organ(hssbem_mesh *mesh, organ_recipe recipe);
/* It takes over the model. */
organ organ_of_model(hssbem_model *model);
void destroy_organ(organ *o);

void solve_organ(const organ *o);

/* The nodes in rising order of their distance from a point. */
uint32_t *nodes_nearest(const organ *o, vec3 point);

/* The patch of the anchors, or of nodes that stand in for them. A load can leave them with next to no force, so their
 * error is measured beside the largest patch, and that of the others beside at least a hundredth of it. */
enum { SUPPORT_PATCH = 3 };

/* What acts on one node. */
typedef struct node_load {
    bool is_given; /* the target is its displacement */
    vec3 target;
    double stiffness[9];
    vec3 force;
    unsigned patch; /* nodes with the same number above 0 are a patch, whose total force is checked */
} node_load;

void set_isotropic(node_load *load, double stiffness);

/* Replaces the body's conditions by one load for each node, and solves. */
void solve_loads(const organ *o, const node_load *loads);

/* The dense stiffness of an organ that is one solid, with no seams and with outward normals. */
matrix dense_stiffness(const organ *o);

/* The same problem by LAPACK. The result has only the two arrays of an answer. */
organ solve_densely(const organ *o, matrix stiffness, const node_load *loads);

typedef struct answer_error {
    double displacement; /* in the 2-norm */
    double worst_node;   /* beside the largest displacement */
    double patch_force;  /* the worst of the patches, beside the sum of the sizes of its nodal forces */
    double imbalance;    /* of forces and torques, beside the sum of their sizes */
} answer_error;

answer_error compare_answers(const organ *o, const organ *expected, const node_load *loads);

#endif
