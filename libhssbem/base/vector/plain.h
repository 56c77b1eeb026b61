/* The primitives of vector.h for any processor. */
#ifndef HSB_BASE_VECTOR_PLAIN_H
#define HSB_BASE_VECTOR_PLAIN_H

#include <math.h>

#define HSB_THIS_TARGET(name) name##_plain

/* The bits are moved into place and the exponent's bias is raised. A subnormal half gets a leading one, which is then
 * subtracted, since arithmetic on subnormal floats is slow or flushed to zero. */
VECTOR_INLINE vfloat vfloat_load_halves(const uint16_t *from)
{
    typedef uint32_t vbits __attribute__((vector_size(VECTOR_BYTES)));
    const vbits half = {from[0], from[1], from[2], from[3]};
    const vbits leading_one = (vbits)((half & 0x7c00U) == 0) & (113U << 23);
    const vbits rebiased = ((half & 0x7fffU) << 13) + (112U << 23) + (leading_one & (1U << 23));
    return (vfloat)((vbits)((vfloat)rebiased - (vfloat)leading_one) | (half & 0x8000U) << 16);
}

VECTOR_INLINE vfloat vfloat_load_shorts(const int16_t *from)
{
    return (vfloat){from[0], from[1], from[2], from[3]};
}

VECTOR_INLINE vfloat4 vfloat_sum4(vfloat a, vfloat b, vfloat c, vfloat d)
{
    return (vfloat4){a[0], b[0], c[0], d[0]} + (vfloat4){a[1], b[1], c[1], d[1]} + (vfloat4){a[2], b[2], c[2], d[2]} +
           (vfloat4){a[3], b[3], c[3], d[3]};
}

VECTOR_INLINE vdouble vdouble_load_floats(const float *from)
{
    return (vdouble){(double)from[0], (double)from[1]};
}

VECTOR_INLINE vdouble vdouble_sums(const vdouble a[DOUBLE_LANES])
{
    return (vdouble){a[0][0] + a[0][1], a[1][0] + a[1][1]};
}

VECTOR_INLINE vfloat vfloat_sqrt(vfloat a)
{
    return (vfloat){sqrtf(a[0]), sqrtf(a[1]), sqrtf(a[2]), sqrtf(a[3])};
}

VECTOR_INLINE vdouble vdouble_sqrt(vdouble a)
{
    return (vdouble){sqrt(a[0]), sqrt(a[1])};
}

#endif
