/* The operator of a part under the collocation method: A = G^-1 H, compressed, and the factors of a coarser form.
 *
 * Everything here is in scaled coordinates. With s the fourth root of a triangle's area, its scaled displacement is
 * s u and its scaled force is f / s. A is then nearly symmetric, and its diagonal is about 4 on any mesh. */
#ifndef HSB_COLLOCATION_OPERATOR_H
#define HSB_COLLOCATION_OPERATOR_H

#include "hss/deflation.h"
#include "hss/ulv.h"
#include "model/model.h"

/* The null space of A. A constant element cannot turn, so rotations strain the body a little. */
enum { TRANSLATION_COUNT = 3 };

typedef struct collocation_operator {
    const double *scales; /* s, for each point */
    packed_hss stiffness;
    deflation exact; /* what is kept out of the compression */
    ulv_factors coarse;
} collocation_operator;

void hsb_collocation_archive(archive *file, model_part *part);

#endif
