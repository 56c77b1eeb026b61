/* How a solid answers loads, before that is compressed. Everything is in the part's own coordinates, for a shear
 * modulus and a density of 1 in its main material. */
#ifndef HSB_PRECOMPUTE_RESPONSE_H
#define HSB_PRECOMPUTE_RESPONSE_H

#include "model/cells.h"
#include "model/hidden.h"
#include "precompute/method.h"

typedef struct hidden_response {
    hidden_surfaces surfaces; /* only the shape, the shells and their meshes, which belong to the builder */
    /* There is a column for each of the fields: the state under a load case, or for each unit of a field's work with a
     * load. */
    matrix states;
    /* This is the state under each force on a hidden vertex, which only a cut asks for. It is zero for inner shells. */
    matrix own_states;
} hidden_response;

typedef struct solid_response {
    /* This is the compliance between the points of the job's boundary, with the inclusions eliminated. Without anchors
     * it is relieved: a load that is out of balance is met by the solid's inertia, and leaves its centre of mass at
     * rest. */
    loose_compliance loose;
    mass_properties bulk;
    bool is_trial;   /* as its job was */
    bool is_revised; /* It comes from a packed compliance, so the fields agree with it only to that one's rounding. */

    size_t cell_count;      /* there may be more than a model keeps */
    size_t main_cell_count; /* The cells of the main material come first. */
    part_cell *cells;
    partition_plan plan;   /* This is how the main material was sliced. */
    uint32_t *point_cells; /* a cell that each point lies on */

    /* The cases: a unit gravity along x, y and z, a unit pressure in each hidden cavity, and then the loads that are
     * conjugate to the entries of the cells' gradients. */
    size_t case_count;
    screw *case_resultants;
    matrix case_works; /* of each case's load on each case's answer */

    /* Each column is like a product with the compliance: displacements of free points, and minus the forces on anchors.
     * The first case_count are the answers to the cases. The others tell the state of the hidden surfaces. */
    matrix fields;
    hidden_response *hidden; /* NULL if the part has no hidden surfaces */
} solid_response;

/* Returns how many cases come before the cells'. */
static inline size_t load_case_count(const solid_response *response)
{
    return response->case_count - CELL_ROWS * response->cell_count;
}

/* Predicts the cost of hsb_find_response. It is quick, even for millions of triangles. Errors: MEMORY. */
hssbem_status hsb_predict_response(const part_job *job, const model_part *part, route_cost *cost);

/* Finds the response of a part. The result is in the arena. Errors: MEMORY, CANCELLED, BAD_MESH. */
hssbem_status hsb_find_response(const part_job *job, const model_part *part, const thread_pool *pool, arena *owner,
                                solid_response *response);

/* These have a column for each load, with xyz for the points and then for the hidden vertices. The forces include the
 * reactions. Those at a hidden vertex act on the material outside its shell. */
typedef struct boundary_states {
    matrix displacements;
    matrix forces;
} boundary_states;

/* `loads` are forces, with zeros on the anchors, and `answers` their products with the compliance. The result is in the
 * arena. Errors: MEMORY. */
hssbem_status hsb_find_boundary_states(const model_part *part, const solid_response *response, matrix loads,
                                       matrix answers, arena *owner, boundary_states *found);

/* Gives the part its hidden surfaces, if it has any, from fields that are not scaled. Errors: MEMORY. */
hssbem_status hsb_keep_hidden(const solid_response *response, arena *owner, model_part *part);

#endif
