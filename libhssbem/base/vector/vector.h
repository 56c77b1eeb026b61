/* Vectors as wide as the registers of the instruction set that a vector source is being compiled for. Operators work
 * lane by lane. The headers in this folder hold all machine-specific code; each supplies:
 *
 *   HSB_THIS_TARGET(name), VECTOR_BYTES
 *   vfloat vfloat_load_halves(const uint16_t *)    widens IEEE half precision
 *   vfloat vfloat_load_shorts(const int16_t *)
 *   vfloat4 vfloat_sum4(a, b, c, d)                the sum of the lanes of each
 *   vdouble vdouble_load_floats(const float *)
 *   vdouble vdouble_sums(const vdouble *)          lane k is the sum of the lanes of vector k
 *   vfloat vfloat_sqrt(vfloat), vdouble vdouble_sqrt(vdouble) */
#ifndef HSB_BASE_VECTOR_VECTOR_H
#define HSB_BASE_VECTOR_VECTOR_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if defined(HSB_AVX512)
#define VECTOR_BYTES 64
#elif defined(HSB_AVX2)
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif

#if defined(HSB_AVX512) || defined(HSB_NEON)
#define VECTOR_REGISTERS 32
#else
#define VECTOR_REGISTERS 16
#endif

enum { FLOAT_LANES = VECTOR_BYTES / 4, DOUBLE_LANES = VECTOR_BYTES / 8 };

typedef float vfloat __attribute__((vector_size(VECTOR_BYTES)));
typedef float vfloat4 __attribute__((vector_size(16)));
typedef double vdouble __attribute__((vector_size(VECTOR_BYTES)));

#define VECTOR_INLINE static inline __attribute__((always_inline))

#if defined(HSB_AVX512)
#include "base/vector/avx512.h"
#elif defined(HSB_AVX2)
#include "base/vector/avx2.h"
#elif defined(HSB_NEON)
#include "base/vector/neon.h"
#else
#include "base/vector/plain.h"
#endif

VECTOR_INLINE vfloat vfloat_load(const float *from)
{
    vfloat value;
    memcpy(&value, from, sizeof value);
    return value;
}

VECTOR_INLINE void vfloat_store(vfloat value, float *to)
{
    memcpy(to, &value, sizeof value);
}

VECTOR_INLINE float vfloat_sum(vfloat a)
{
    return vfloat_sum4(a, a, a, a)[0];
}

VECTOR_INLINE vdouble vdouble_load(const double *from)
{
    vdouble value;
    memcpy(&value, from, sizeof value);
    return value;
}

VECTOR_INLINE void vdouble_store(vdouble value, double *to)
{
    memcpy(to, &value, sizeof value);
}

VECTOR_INLINE void vdouble_store_floats(vdouble value, float *to)
{
    typedef float narrow __attribute__((vector_size(VECTOR_BYTES / 2)));
    const narrow rounded = __builtin_convertvector(value, narrow);
    memcpy(to, &rounded, sizeof rounded);
}

VECTOR_INLINE double vdouble_sum(vdouble a)
{
    double sum = 0;
    for (size_t lane = 0; lane < DOUBLE_LANES; lane++) {
        sum += a[lane];
    }
    return sum;
}

#endif
