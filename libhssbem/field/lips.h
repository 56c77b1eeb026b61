/* The lips of a model's cuts: the sides of the skin's triangles along which it meets a cut face. The skin is all of the
 * surface but those faces. Its lips make closed loops, with the skin on their left. */
#ifndef HSB_FIELD_LIPS_H
#define HSB_FIELD_LIPS_H

#include "field/coarse_surface.h"

enum { MAX_CROSSINGS = 32 }; /* No edge of a display mesh is cut nearly this often. */

/* An edge of a display mesh passes a cut here. Each pair is for the near side, and then for the far side. */
typedef struct edge_crossing {
    double fraction; /* of the edge */
    display_foot feet[2];
    uint32_t lips[2]; /* A mesh inside the material has neither these nor the next. */
    double alongs[2]; /* These are fractions of the lips. */
} edge_crossing;

typedef struct lip_set {
    const coarse_surface *coarse;
    uint32_t *across;   /* This has hsb_side_across for each side of the skin. */
    double *clearances; /* No lip is closer to a triangle than this. */

    /* The rest is the workspace of a search. */
    uint32_t search;
    uint32_t *reached_in;
    uint32_t *reached_by;
    struct lip_step *frontier;
} lip_set;

/* Errors: MEMORY. */
hssbem_status hsb_lips_create(const coarse_surface *coarse, arena *owner, lip_set *made);

/* Returns the side that a side of the skin met before any cut. */
uint32_t hsb_side_across(const coarse_surface *coarse, uint32_t side);

/* Returns the lip that follows one in its loop, or else the one before it. */
uint32_t hsb_next_lip(const coarse_surface *coarse, uint32_t lip, bool is_forwards);

/* Lists the lips on the straightest way over the skin between two feet, in order, and returns their count. The way is
 * a chain of triangles, so the answer agrees with the feet's sides even if they lie right on a lip. */
size_t hsb_cross_lips(lip_set *lips, display_foot from, display_foot to, edge_crossing found[MAX_CROSSINGS]);

#endif
