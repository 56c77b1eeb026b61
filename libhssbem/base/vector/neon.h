/* The primitives of vector.h for NEON on AArch64. */
#ifndef HSB_BASE_VECTOR_NEON_H
#define HSB_BASE_VECTOR_NEON_H

#include <arm_neon.h>

#define HSB_THIS_TARGET(name) name##_neon

VECTOR_INLINE vfloat vfloat_load_halves(const uint16_t *from)
{
    return vcvt_f32_f16(vreinterpret_f16_u16(vld1_u16(from)));
}

VECTOR_INLINE vfloat vfloat_load_shorts(const int16_t *from)
{
    return vcvtq_f32_s32(vmovl_s16(vld1_s16(from)));
}

VECTOR_INLINE vfloat4 vfloat_sum4(vfloat a, vfloat b, vfloat c, vfloat d)
{
    return vpaddq_f32(vpaddq_f32(a, b), vpaddq_f32(c, d));
}

VECTOR_INLINE vdouble vdouble_load_floats(const float *from)
{
    return vcvt_f64_f32(vld1_f32(from));
}

VECTOR_INLINE vdouble vdouble_sums(const vdouble a[DOUBLE_LANES])
{
    return vpaddq_f64(a[0], a[1]);
}

VECTOR_INLINE vfloat vfloat_sqrt(vfloat a)
{
    return vsqrtq_f32(a);
}

VECTOR_INLINE vdouble vdouble_sqrt(vdouble a)
{
    return vsqrtq_f64(a);
}

#endif
