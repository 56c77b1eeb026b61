/* Moving many points with the vertices of a coarse surface.
 *
 * Each coarse vertex j, at x_j, has a new place y_j and a deformation gradient F_j. A point x whose foot p on the
 * surface has the weights b_j goes to
 *
 *     sum b_j (y_j + F_j (p - x_j) / 2 + F_j (x - p)).
 *
 * With half the gradient, this is exact for quadratic motions, so the coarse edges leave no creases to speak of. It
 * equals F q + c, where q = x - p / 2 is constant, and [F c] is the blend of the local transforms [F_j, y_j - F_j x_j /
 * 2]. Normals are turned by the cofactors of F, which is continuous. In q and x_j, lengths count from the centre of the
 * surface.
 *
 * A transform is one cache line, and all of them stay in cache, so points are taken in the caller's order, however
 * poor: all other reads and writes are then sequential. */
#ifndef HSB_FIELD_SKIN_H
#define HSB_FIELD_SKIN_H

#include <stddef.h>
#include <stdint.h>

#include "base/cpu.h"
#include "hssbem/status.h"

enum {
    TRANSFORM_FLOATS = 16, /* the three rows of [F c], and padding */
    SKIN_BLOCK = 16        /* points; as many as the widest vectors hold */
};

typedef struct skin_block {
    uint32_t transforms[3][SKIN_BLOCK]; /* where each transform starts, in floats */
    float weights[3][SKIN_BLOCK];
    float levers[3][SKIN_BLOCK]; /* q */
    float normals[3][SKIN_BLOCK];
} skin_block;

/* Three floats for each point. */
typedef struct strided_floats {
    float *data;   /* NULL if this output is not wanted */
    size_t stride; /* in floats */
} strided_floats;

/* Takes a host's array, with its stride in bytes. Errors: ARGUMENT. */
hssbem_status hsb_load_strided(float *data, size_t bytes, strided_floats *array);

typedef struct skin_kernel {
    void (*move)(const float *transforms, const skin_block *blocks, size_t count, strided_floats positions,
                 strided_floats normals);
} skin_kernel;

HSB_DECLARE_TARGETS(skin_kernel, hsb_skin_kernel);

#endif
