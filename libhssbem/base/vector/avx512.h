/* The primitives of vector.h for AVX-512. */
#ifndef HSB_BASE_VECTOR_AVX512_H
#define HSB_BASE_VECTOR_AVX512_H

#include <immintrin.h>

#define HSB_THIS_TARGET(name) name##_avx512

VECTOR_INLINE vfloat vfloat_load_halves(const uint16_t *from)
{
    return _mm512_cvtph_ps(_mm256_loadu_si256((const void *)from));
}

VECTOR_INLINE vfloat vfloat_load_shorts(const int16_t *from)
{
    return _mm512_cvtepi32_ps(_mm512_cvtepi16_epi32(_mm256_loadu_si256((const void *)from)));
}

VECTOR_INLINE vfloat4 vfloat_sum4(vfloat a, vfloat b, vfloat c, vfloat d)
{
    const __m512 ab = _mm512_unpacklo_ps(a, b) + _mm512_unpackhi_ps(a, b);
    const __m512 cd = _mm512_unpacklo_ps(c, d) + _mm512_unpackhi_ps(c, d);
    const __m512 quarters = _mm512_shuffle_ps(ab, cd, 0x44) + _mm512_shuffle_ps(ab, cd, 0xee);
    const __m256 halves = _mm512_castps512_ps256(quarters) + _mm512_extractf32x8_ps(quarters, 1);
    return _mm256_castps256_ps128(halves) + _mm256_extractf128_ps(halves, 1);
}

VECTOR_INLINE vdouble vdouble_load_floats(const float *from)
{
    return _mm512_cvtps_pd(_mm256_loadu_ps(from));
}

VECTOR_INLINE vdouble vdouble_sums(const vdouble a[DOUBLE_LANES])
{
    __m512d pairs[4];
    for (size_t k = 0; k < 4; k++) {
        pairs[k] = _mm512_unpacklo_pd(a[2 * k], a[2 * k + 1]) + _mm512_unpackhi_pd(a[2 * k], a[2 * k + 1]);
    }
    const __m512d low = _mm512_shuffle_f64x2(pairs[0], pairs[1], 0x88) + _mm512_shuffle_f64x2(pairs[0], pairs[1], 0xdd);
    const __m512d high =
        _mm512_shuffle_f64x2(pairs[2], pairs[3], 0x88) + _mm512_shuffle_f64x2(pairs[2], pairs[3], 0xdd);
    return _mm512_shuffle_f64x2(low, high, 0x88) + _mm512_shuffle_f64x2(low, high, 0xdd);
}

VECTOR_INLINE vfloat vfloat_sqrt(vfloat a)
{
    return _mm512_sqrt_ps(a);
}

VECTOR_INLINE vdouble vdouble_sqrt(vdouble a)
{
    return _mm512_sqrt_pd(a);
}

#endif
