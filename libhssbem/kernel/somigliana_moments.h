/* Moments of r = y - x over a panel, by Gauss points, seen from a point x in each lane. Only vector sources include
 * this.
 *
 * A panel is cut in four until its pieces are far enough from the points. Unlike closed forms, that serves tractions
 * that vary over the panel, and loses no digits in single precision. */
#ifndef HSB_KERNEL_SOMIGLIANA_MOMENTS_H
#define HSB_KERNEL_SOMIGLIANA_MOMENTS_H

#include <stdbool.h>

#include "base/vector/vector.h"
#include "kernel/rules.h"
#include "kernel/somigliana.h"

enum { DYAD_COUNT = 6, TRIAD_COUNT = 10, MAX_CUTS = 12 };

/* Distances, in radii of a piece, beyond which the rules of 7 and of 3 points are good to about 1e-4. */
static const float near_radii = 2.5F;
static const float far_radii = 12;
/* In coordinates of unit size, single precision cannot tell the parts of a smaller piece apart, and would cut them
 * all. */
static const float min_radius = 1e-6F;

/* The axes of each entry of a symmetric tensor, and the entry for any axes. */
static const uint8_t dyad_axes[DYAD_COUNT][2] = {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {1, 2}, {0, 2}};
static const uint8_t dyad_entry[3][3] = {{0, 3, 5}, {3, 1, 4}, {5, 4, 2}};
static const uint8_t triad_factors[TRIAD_COUNT][2] = {{0, 0}, {0, 1}, {0, 2}, {1, 0}, {1, 1},
                                                      {1, 2}, {2, 0}, {2, 1}, {2, 2}, {3, 2}}; /* a dyad and an axis */
static const uint8_t triad_entry[DYAD_COUNT][3] = {{0, 1, 2}, {3, 4, 5}, {6, 7, 8}, {1, 3, 9}, {9, 5, 7}, {2, 9, 6}};

typedef struct moments {
    /* These moments are weighted by the hat function of each corner. For displacement they are of r r / |r|^3 and then
     * 1 / |r|^3; for stress r r r / |r|^5. */
    vfloat by_corner[3][TRIAD_COUNT];
    vfloat plain[DYAD_COUNT]; /* for displacement r / |r|; for stress r r / |r|^3 */
} moments;

static inline size_t moment_count(inner_field field)
{
    return field == INNER_STRESS ? TRIAD_COUNT : DYAD_COUNT + 1;
}

/* The vectors from the points to each corner of a panel. */
typedef struct corner_rays {
    vfloat to[3][3];
} corner_rays;

VECTOR_INLINE vfloat ray_to(const corner_rays *rays, const float hats[3], size_t axis)
{
    return hats[0] * rays->to[0][axis] + hats[1] * rays->to[1][axis] + hats[2] * rays->to[2][axis];
}

VECTOR_INLINE void add_gauss_point(inner_field field, const corner_rays *rays, const float hats[3], float area,
                                   moments *sums)
{
    const vfloat r[3] = {ray_to(rays, hats, 0), ray_to(rays, hats, 1), ray_to(rays, hats, 2)};
    const vfloat inverse = 1 / vfloat_sqrt(r[0] * r[0] + r[1] * r[1] + r[2] * r[2]);
    const vfloat unit[3] = {r[0] * inverse, r[1] * inverse, r[2] * inverse};
    const vfloat potential = area * inverse;
    vfloat dyads[DYAD_COUNT + 1];
#pragma GCC unroll 16
    for (size_t i = 0; i < DYAD_COUNT; i++) {
        dyads[i] = potential * unit[dyad_axes[i][0]] * unit[dyad_axes[i][1]];
    }
    dyads[DYAD_COUNT] = potential * inverse * inverse;
#pragma GCC unroll 16
    for (size_t i = 0; i < (size_t)field; i++) {
        sums->plain[i] += field == INNER_STRESS ? dyads[i] : area * unit[i];
    }
#pragma GCC unroll 16
    for (size_t i = 0; i < moment_count(field); i++) {
        const vfloat value =
            field == INNER_STRESS ? dyads[triad_factors[i][0]] * (inverse * unit[triad_factors[i][1]]) : dyads[i];
#pragma GCC unroll 3
        for (size_t k = 0; k < 3; k++) {
            sums->by_corner[k][i] += hats[k] * value;
        }
    }
}

VECTOR_INLINE bool is_any_within(const corner_rays *rays, const float hats[3], float distance)
{
    typedef int32_t vint __attribute__((vector_size(VECTOR_BYTES)));
    const vfloat r[3] = {ray_to(rays, hats, 0), ray_to(rays, hats, 1), ray_to(rays, hats, 2)};
    const vint within = r[0] * r[0] + r[1] * r[1] + r[2] * r[2] < distance * distance;
    return vfloat_sum(__builtin_convertvector(within, vfloat)) != 0;
}

/* A piece of a panel is the whole of it times a scale, which is negative if it is turned, about a new centroid. */
typedef struct piece {
    float hats[3];
    float scale;
} piece;

VECTOR_INLINE void add_near_panel(inner_field field, const wall_panel *face, const corner_rays *rays, moments *sums)
{
    piece stack[3 * MAX_CUTS + 1] = {{{1.0F / 3, 1.0F / 3, 1.0F / 3}, 1}};
    for (size_t count = 1; count > 0;) {
        const piece now = stack[--count];
        const float size = fabsf(now.scale);
        const float radius = size * face->radius;
        if (size * (1 << MAX_CUTS) > 1 && radius > min_radius && is_any_within(rays, now.hats, near_radii * radius)) {
            for (size_t part = 0; part < 4; part++, count++) {
                stack[count].scale = part < 3 ? now.scale / 2 : -now.scale / 2;
                for (size_t k = 0; k < 3; k++) {
                    stack[count].hats[k] = now.hats[k] + now.scale * (part == 3 ? 0 : part == k ? 1.0F / 3 : -1.0F / 6);
                }
            }
            continue;
        }
        for (size_t i = 0; i < SHORT_RULE_POINTS; i++) {
            float hats[3];
            for (size_t k = 0; k < 3; k++) {
                hats[k] = now.hats[k] + now.scale * (float)(hsb_short_rule.hats[k][i] - 1.0 / 3);
            }
            add_gauss_point(field, rays, hats, size * size * face->area * (float)hsb_short_rule.weights[i], sums);
        }
    }
}

VECTOR_INLINE void find_moments(inner_field field, const wall_panel *face, const corner_rays *rays, moments *sums)
{
    static const float centre[3] = {1.0F / 3, 1.0F / 3, 1.0F / 3};
    static const float far_rule[3][3] = {
        {2.0F / 3, 1.0F / 6, 1.0F / 6}, {1.0F / 6, 2.0F / 3, 1.0F / 6}, {1.0F / 6, 1.0F / 6, 2.0F / 3}};
#pragma GCC unroll 16
    for (size_t i = 0; i < TRIAD_COUNT; i++) {
        sums->by_corner[0][i] = sums->by_corner[1][i] = sums->by_corner[2][i] = (vfloat){0};
        sums->plain[i % DYAD_COUNT] = (vfloat){0};
    }
    if (is_any_within(rays, centre, far_radii * face->radius)) {
        add_near_panel(field, face, rays, sums);
        return;
    }
#pragma GCC unroll 3
    for (size_t i = 0; i < 3; i++) {
        add_gauss_point(field, rays, far_rule[i], face->area / 3, sums);
    }
}

#endif
