/* Linear maps of space. */
#ifndef HSB_BASE_MAT3_H
#define HSB_BASE_MAT3_H

#include "base/pose.h"

typedef struct mat3 {
    vec3 columns[3];
} mat3;

static inline mat3 mat3_identity(void)
{
    return (mat3){{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
}

static inline vec3 mat3_apply(const mat3 *a, vec3 x)
{
    return vec3_add_scaled(vec3_add_scaled(vec3_scale(x.x, a->columns[0]), x.y, a->columns[1]), x.z, a->columns[2]);
}

static inline vec3 mat3_apply_transposed(const mat3 *a, vec3 x)
{
    return (vec3){vec3_dot(a->columns[0], x), vec3_dot(a->columns[1], x), vec3_dot(a->columns[2], x)};
}

static inline mat3 mat3_product(const mat3 *a, const mat3 *b)
{
    return (mat3){{mat3_apply(a, b->columns[0]), mat3_apply(a, b->columns[1]), mat3_apply(a, b->columns[2])}};
}

/* a += x y' */
static inline void mat3_add_dyad(mat3 *a, vec3 x, vec3 y)
{
    a->columns[0] = vec3_add_scaled(a->columns[0], y.x, x);
    a->columns[1] = vec3_add_scaled(a->columns[1], y.y, x);
    a->columns[2] = vec3_add_scaled(a->columns[2], y.z, x);
}

/* Returns the transpose of the inverse. */
static inline mat3 mat3_dual(const mat3 *a)
{
    const vec3 *const c = a->columns;
    const vec3 first = vec3_cross(c[1], c[2]);
    const double reciprocal = 1 / vec3_dot(c[0], first);
    return (mat3){{vec3_scale(reciprocal, first), vec3_scale(reciprocal, vec3_cross(c[2], c[0])),
                   vec3_scale(reciprocal, vec3_cross(c[0], c[1]))}};
}

static inline mat3 mat3_of_rotation(quaternion q)
{
    return (mat3){{quaternion_rotate(q, (vec3){1, 0, 0}), quaternion_rotate(q, (vec3){0, 1, 0}),
                   quaternion_rotate(q, (vec3){0, 0, 1})}};
}

#endif
