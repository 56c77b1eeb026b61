/* The routes from a solid to its compliance, for a shear modulus of 1.
 *
 * With the stiffness S (the Steklov-Poincaré operator), free vertices f (Neumann) and anchors a (Dirichlet), the
 * compliance is the symmetric map from (forces on f, displacements of a) to (displacements of f, minus the forces on
 * a). Both routes get it by holding the anchors with springs k that are far stiffer than the body: with X = (S + k)^-1
 * its blocks are X_ff, X_fa k and k X_aa k - k. */
#ifndef HSB_PRECOMPUTE_ROUTE_H
#define HSB_PRECOMPUTE_ROUTE_H

#include "bem/inner_loads.h"
#include "bem/near_pairs.h"
#include "hss/hss.h"
#include "mesh/mesh.h"

/* An anchor's spring is this much stiffer than the body. Its compliance, and the rounding in k X k - k, are both
 * 1e-8. */
#define ANCHOR_SPRING_RATIO 1e8

/* At 0.5 the single-layer operator is singular. This moves answers by at most 0.03%. */
#define LARGEST_POISSON 0.4999

/* Up to six rows (3 vertex + axis) of free vertices. */
typedef struct rigid_stops {
    size_t count;
    uint32_t rows[6];
} rigid_stops;

typedef struct compliance_problem {
    surface boundary;  /* one solid, about the origin and about 1 in size, with its vertices in the order of the tree */
    cluster_tree tree; /* leaves have up to 16 or 32 vertices; the anchors lie under the root's second child */
    size_t free_count; /* the vertices from here on are anchors; there may be none, or nothing else */
    size_t hidden_count; /* the last of the free vertices, which have a subtree that the result keeps apart too */
    /* The supports stop the rigid motions that the anchors leave. A spring about as stiff as the body is there is added
     * to each. */
    rigid_stops supports;
    /* Weak springs on an outer shell that has no anchor, without which it cannot be reduced apart from its cavities. */
    rigid_stops props;
    double prop_stiffness;
    double poisson; /* at most 0.4999 */
    /* The share of the model's tolerance that the route may use up: for any conditions, displacements and forces are
     * within this fraction of those of the exact operator. */
    double tolerance;
    double memory_limit; /* on work that the prediction did not foresee; 0 is none */
    inner_loads loads;   /* there may be none; a prediction reads only how many columns their works have */
    near_pairs near;     /* those that are known already; there may be none */
} compliance_problem;

typedef struct loose_compliance {
    hss_matrix compliance;       /* symmetric, on the top of the problem's tree */
    struct revised_hss *revised; /* A cut gives this in its place, which only precompute/loose.h knows. */
    /* The 3x3 diagonal block of S at each vertex. */
    double *vertex_stiffness;
    /* The answers to the inner loads, which are like products with the compliance, and each load's work on each. */
    matrix answers;
    matrix works;
} loose_compliance;

typedef struct route_cost {
    double blas_flops;
    double other_flops; /* in parallel tasks */
    double peak_bytes;
    double result_bytes; /* of the loose compliance */
} route_cost;

typedef struct compliance_route {
    /* Predicts the cost of a run. It is quick, even for millions of triangles. Errors: MEMORY. */
    hssbem_status (*predict)(const compliance_problem *problem, route_cost *cost);
    /* Finds the compliance. The result is in the arena. Errors: MEMORY, CANCELLED, BAD_MESH. */
    hssbem_status (*run)(const compliance_problem *problem, const thread_pool *pool, arena *owner,
                         loose_compliance *result);
} compliance_route;

extern const compliance_route hsb_dense_route;
extern const compliance_route hsb_hierarchical_route;

#endif
