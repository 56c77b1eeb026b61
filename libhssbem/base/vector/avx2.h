/* The primitives of vector.h for AVX2. */
#ifndef HSB_BASE_VECTOR_AVX2_H
#define HSB_BASE_VECTOR_AVX2_H

#include <immintrin.h>

#define HSB_THIS_TARGET(name) name##_avx2

VECTOR_INLINE vfloat vfloat_load_halves(const uint16_t *from)
{
    return _mm256_cvtph_ps(_mm_loadu_si128((const void *)from));
}

VECTOR_INLINE vfloat vfloat_load_shorts(const int16_t *from)
{
    return _mm256_cvtepi32_ps(_mm256_cvtepi16_epi32(_mm_loadu_si128((const void *)from)));
}

VECTOR_INLINE vfloat4 vfloat_sum4(vfloat a, vfloat b, vfloat c, vfloat d)
{
    const __m256 ab = _mm256_unpacklo_ps(a, b) + _mm256_unpackhi_ps(a, b);
    const __m256 cd = _mm256_unpacklo_ps(c, d) + _mm256_unpackhi_ps(c, d);
    const __m256 halves = _mm256_shuffle_ps(ab, cd, 0x44) + _mm256_shuffle_ps(ab, cd, 0xee);
    return _mm256_castps256_ps128(halves) + _mm256_extractf128_ps(halves, 1);
}

VECTOR_INLINE vdouble vdouble_load_floats(const float *from)
{
    return _mm256_cvtps_pd(_mm_loadu_ps(from));
}

VECTOR_INLINE vdouble vdouble_sums(const vdouble a[DOUBLE_LANES])
{
    const __m256d low = _mm256_hadd_pd(a[0], a[1]);
    const __m256d high = _mm256_hadd_pd(a[2], a[3]);
    return _mm256_permute2f128_pd(low, high, 0x20) + _mm256_permute2f128_pd(low, high, 0x31);
}

VECTOR_INLINE vfloat vfloat_sqrt(vfloat a)
{
    return _mm256_sqrt_ps(a);
}

VECTOR_INLINE vdouble vdouble_sqrt(vdouble a)
{
    return _mm256_sqrt_pd(a);
}

#endif
