/* The state of one part of a body under the Galerkin method.
 *
 * The part's problem is linear in a frame that moves with it. Its vectors are padded, in scaled coordinates, and
 * divided by the solve's magnitude, so that single precision serves in any units. The rigid motion that best fits the
 * anchors' is taken out of the problem and added to the answer. */
#ifndef HSB_BODY_GALERKIN_SOLVER_H
#define HSB_BODY_GALERKIN_SOLVER_H

#include "body/galerkin/placement.h"
#include "body/method.h"
#include "body/oscillators.h"
#include "constraint/row_map.h"
#include "hss/product.h"
#include "model/galerkin.h"

/* Where one of the part's own general rows came from. */
typedef struct row_origin {
    uint32_t row;   /* of the caller's, or HSB_NONE for a spring */
    uint32_t point; /* of a spring */
    vec3 direction;
    double unit;  /* the caller's force for a scaled force of 1 */
    uint32_t key; /* of its points, which tells whether the row in this place was the same in the last solve */
    double force;
} row_origin;

/* How many general rows, with how many terms, a body may have besides its conditions on points. */
typedef struct row_allowance {
    size_t rows;
    size_t terms;
} row_allowance;

/* All whose size depends on that. */
typedef struct galerkin_room {
    map_term *terms;
    row_origin *origins;
    float *modes; /* of each general row */
} galerkin_room;

/* What a solve knows of one mode. */
typedef struct mode_state {
    double case_load;
    /* Of a mode that the row solver does not see: the share that the packed compliance lacks, and its known amount. */
    double missing;
    double known;
    double moved; /* what the answer has of it beyond the packed compliance */
    double force; /* that holds it, in the caller's unit of length */
} mode_state;

/* What later reads of an answer need, besides its displacements and forces. It is in the caller's units. */
typedef struct part_answer {
    placement place;
    screw rigid_motion;
    double shear_modulus;
    double force_unit;
    vec3 weight;
    bool accelerates; /* with nothing to hold it */
    double *pressures;
    double *case_amounts;
    bool has_extra;
    double *extra;     /* the amount of each mode that the forces, taken in the frame, do not account for */
    double *transient; /* the share of that which is vibration */
} part_answer;

/* The rigid motions that a solve has as unknowns. Loads are in the caller's unit of length, as for the modes. */
typedef struct rigid_unknowns {
    size_t count;
    screw motions[RIGID_COUNT]; /* orthonormal */
    double stiffness[RIGID_COUNT];
    screw load;
    mat3 moments; /* of the last forces, f (X - pivot)', in the caller's unit of force */
    /* Under large rotation: how much of each motion goes with each mode, before and after they are mixed. */
    double follows[RIGID_COUNT][WARP_MODES];
    float mixed_follows[RIGID_COUNT][WARP_MODES];
} rigid_unknowns;

/* A point under large rotation. */
typedef struct bent_point {
    warp_place place;
    mat3 dual; /* of its turn */
} bent_point;

/* The products with a part's compliance. */
typedef struct part_products {
    hss_product whole;
    hss_product between_anchors;
    const leaf_set *sources; /* of the whole, as it is aimed */
    const leaf_set *targets;
    bool spares_pressure;
    const float **mode_rows; /* for each bank, for each row of a padded vector */
    leaf_set anchors;
    leaf_set free;
    leaf_set source; /* of a column of the compliance */
    float *trial;    /* zero between uses */
    float *image;
    float *unpressed;
    float *anchor_image;
} part_products;

/* Where a solve finds the anchors. */
typedef struct anchor_state {
    bool are_placed;  /* away from where the mesh has them */
    bool move;        /* within the frame */
    bool deform;      /* beyond `motion` */
    bool carry_frame; /* it is fitted to them, and is not the body's pose */
    vec3 *targets;    /* their displacements, if they are placed */
    vec3 *strains;    /* their linear displacements, if they move */
    screw motion;
} anchor_state;

/* What carries a part through a step of time: where it is at the end, and how fast it got there. */
typedef struct carriage {
    mat3 turn;
    vec3 places[4]; /* a point is at the sum of these times its coordinates, and times 1 */
    vec3 velocities[4];
    bool is_strained; /* the anchors move within the frame, or just did; otherwise the next two are zero */
    vec3 *strains;
    vec3 *strain_rates;
} carriage;

/* The modes that the row solver sees, where they are not the model's. They are filled in as points are touched. */
typedef struct own_modes {
    bool are_used;
    float *rows;
    bent_point *bent;
    bool *is_touched;
    uint32_t *touched;
    size_t touched_count;
} own_modes;

typedef struct part_rows {
    row_map map;
    leaf_set leaves;
    uint32_t *points; /* of the map */
    float *settled;   /* their targets, and after the solve their displacements */
    bool *is_stiff;   /* whether those are better than the product's */
    size_t settled_count;
    size_t origin_count;
    size_t general_count;
} part_rows;

typedef struct galerkin_solver {
    const model_part *part;
    const galerkin_operator *data;
    part_support *support;
    const mode_kernels *mode_kernels;
    const array_kernels *array;
    part_products products;
    struct anchor_release *release; /* NULL until room is made for it */
    galerkin_room room;

    /* From solve to solve. */
    double *pressures; /* in its cavities */
    oscillator *oscillators;
    carriage past;
    carriage planned;
    warp bending;

    /* Of the present solve. */
    placement place;
    pose base; /* the frame, without the drift */
    anchor_state anchors;
    double magnitude;
    double force_unit;
    double seconds;
    double *case_amounts;
    vec3 weight; /* of a unit volume, in the frame */
    part_rows rows;
    float *load;           /* forces on free points, and displacements of anchors */
    leaf_set loaded;       /* where that is not zero */
    double load_magnitude; /* its magnitude, which lags while the rows take their guesses from it */

    mode_state *modes;
    size_t seen_modes; /* how many of the first the row solver sees */
    own_modes own;
    double bent_loads[WARP_MODES];
    float bent_values[MAX_MODES]; /* the squared lengths of the modes, once the first are mixed */
    rigid_unknowns rigid;
    screw motion; /* of the answer */

    bool has_past;
    bool has_cases;
    bool has_outer_modes; /* that the row solver does not see, and that move */
    bool moves_modes;     /* beyond what the packed compliance has of them */
    bool folds_motion;    /* into the drift */
    bool may_buckle;      /* Newton's method takes it for stiffer than it is */
    bool is_confined;     /* it is nearly incompressible, and nearly all of it is touched */

    bool has_strained;
    vec3 *strained[2]; /* the answer's displacements and forces, as a linear state */
    part_answer answer;
} galerkin_solver;

static inline float *galerkin_at(const galerkin_solver *s, float *vector, size_t point)
{
    return vector + s->data->compliance.point_rows[point];
}

/* The rows that a part may have in a solve. */
static inline size_t galerkin_row_bound(const model_part *part, size_t general_rows)
{
    return ROWS_PER_POINT * part->point_count + general_rows;
}

/* Check the arena before using it. */
galerkin_room hsb_galerkin_take_room(const model_part *part, row_allowance allowance, arena *owner);

/* Ends a step of time, with the last solve's answer. */
void hsb_galerkin_advance(galerkin_solver *s, const body_settings *settings);

/* Puts the part at rest in the last solve's answer, which was static. */
void hsb_galerkin_settle(galerkin_solver *s);

/* The rotation of a point in the last answer or, if only the body's pose turns it, by that pose as it is now. */
mat3 hsb_galerkin_next_rotation(const galerkin_solver *s, const body_settings *settings, size_t point);

/* Whether the part is, and will stay, in the mesh's own frame and linear. */
bool hsb_galerkin_is_plain(const galerkin_solver *s, const body_settings *settings);

void hsb_galerkin_copy_answer(const galerkin_solver *from, galerkin_solver *to);

/* The body's displacements are finished if the answer is warped. */
void hsb_galerkin_find_displacements(void *solver, vec3 *displacements);
void hsb_galerkin_find_reactions(void *solver, const vec3 *displacements, vec3 *forces);

/* The compliance between the rows that lie on this part; other entries are left alone. Unless the
 * part is plain, its last answer must be finished. */
void hsb_galerkin_apply_compliance(galerkin_solver *s, const part_frame *frame, const double *forces,
                                   double *displacements);
void hsb_galerkin_get_compliance(galerkin_solver *s, const part_frame *frame, matrix compliance);

#endif
