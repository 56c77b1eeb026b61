/* Somigliana's identity in Guenter's form. A vector source. With r = y - x, c = 1 / (16 pi (1 - nu)), a traction t,
 * Guenter's derivative g of the displacement u, and a weight b, these are integrated over the surface:
 *
 *     U = c ((3 - 4 nu) I / |r| + r r / |r|^3)
 *     displacement = U (t - 2 g) + (g / |r| + u r.n / |r|^3) / (4 pi) + (b r.n / (8 pi) - c (b.n) r) / |r|
 *
 *     D_ijk = 2 c ((1 - 2 nu) (d_ik r_j + d_jk r_i - d_ij r_k) / |r|^3 + 3 r_i r_j r_k / |r|^5)
 *     E = I / |r| - r r / |r|^3
 *     stress = D (t - 2 g) + 2 sym(g r + u (r x curl)) / (4 pi |r|^3)
 *              - 2 sym(b E n) / (8 pi) + 2 c (b.n) (E - 2 nu I / |r|)
 *
 * No term grows as nu nears 0.5. The force f on a vertex of area A is the traction f (4 phi - 1) / A, which is dual to
 * the hat functions phi: it gives back the nodal forces exactly, and so their moments too. */
#include "kernel/somigliana_moments.h"

static const float inverse_four_pi = (float)(1 / (4 * HSB_PI));

/* A row of x, y and z for each component of a field. */
typedef struct lane_rows {
    vfloat at[INNER_STRESS][3];
} lane_rows;

VECTOR_INLINE vfloat triad_trace(const vfloat *sums, size_t axis)
{
    return sums[triad_entry[0][axis]] + sums[triad_entry[1][axis]] + sums[triad_entry[2][axis]];
}

/* The integral of U or of D, from that of its moments. */
VECTOR_INLINE lane_rows single_layer(inner_field field, float poisson, const vfloat *sums)
{
    const float c = inverse_four_pi / (4 * (1 - poisson));
    lane_rows rows;
#pragma GCC unroll 6
    for (size_t row = 0; row < (size_t)field; row++) {
#pragma GCC unroll 3
        for (size_t k = 0; k < 3; k++) {
            vfloat *const entry = &rows.at[row][k];
            if (field == INNER_DISPLACEMENT) {
                *entry = c * sums[dyad_entry[row][k]];
                *entry = row == k ? *entry + c * (3 - 4 * poisson) * (sums[0] + sums[1] + sums[2]) : *entry;
                continue;
            }
            const size_t i = dyad_axes[row][0];
            const size_t j = dyad_axes[row][1];
            const float give = 2 * c * (1 - 2 * poisson);
            *entry = 6 * c * sums[triad_entry[row][k]];
            *entry = i == k ? *entry + give * triad_trace(sums, j) : *entry;
            *entry = j == k ? *entry + give * triad_trace(sums, i) : *entry;
            *entry = i == j ? *entry - give * triad_trace(sums, k) : *entry;
        }
    }
    return rows;
}

/* Adds the rows that take a vector s to 2 sym(s v), or for displacement to v[0] s. */
VECTOR_INLINE void add_spread(inner_field field, const vfloat *v, lane_rows *rows)
{
#pragma GCC unroll 6
    for (size_t row = 0; row < (size_t)field; row++) {
        if (field == INNER_DISPLACEMENT) {
            rows->at[row][row] += v[0];
        } else {
            rows->at[row][dyad_axes[row][0]] += v[dyad_axes[row][1]];
            rows->at[row][dyad_axes[row][1]] += v[dyad_axes[row][0]];
        }
    }
}

VECTOR_INLINE void add_rows(inner_field field, float factor, const lane_rows *rows, influence *to, size_t lane)
{
#pragma GCC unroll 18
    for (size_t i = 0; i < 3 * (size_t)field; i++) {
        float *const entry = to[i / 3].of[i % 3] + lane;
        vfloat_store(vfloat_load(entry) + factor * rows->at[i / 3][i % 3], entry);
    }
}

VECTOR_INLINE vfloat cross_entry(const float a[3], const vfloat b[3], size_t axis)
{
    return a[(axis + 1) % 3] * b[(axis + 2) % 3] - a[(axis + 2) % 3] * b[(axis + 1) % 3];
}

VECTOR_INLINE vfloat dot(const float a[3], const vfloat b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

VECTOR_INLINE lane_rows weight_rows(inner_field field, float poisson, const float n[3], const vfloat *sums)
{
    const float c = inverse_four_pi / (4 * (1 - poisson));
    const vfloat potential = sums[0] + sums[1] + sums[2];
    lane_rows rows;
#pragma GCC unroll 6
    for (size_t row = 0; row < (size_t)field; row++) {
        const vfloat by_normal = field == INNER_DISPLACEMENT ? -c * sums[row]
                                 : row < 3                   ? 2 * c * ((1 - 2 * poisson) * potential - sums[row])
                                                             : -2 * c * sums[row];
#pragma GCC unroll 3
        for (size_t k = 0; k < 3; k++) {
            rows.at[row][k] = n[k] * by_normal;
        }
    }
    vfloat spread[3];
#pragma GCC unroll 3
    for (size_t k = 0; k < 3; k++) {
        const vfloat dyads[3] = {sums[dyad_entry[k][0]], sums[dyad_entry[k][1]], sums[dyad_entry[k][2]]};
        spread[k] =
            inverse_four_pi / 2 * (field == INNER_DISPLACEMENT ? dot(n, sums) : dot(n, dyads) - n[k] * potential);
    }
    add_spread(field, spread, &rows);
    return rows;
}

VECTOR_INLINE void add_panel(inner_field field, const wall *around, const wall_panel *face, const vfloat x[3],
                             influence *influences, size_t lane)
{
    corner_rays rays;
#pragma GCC unroll 9
    for (size_t i = 0; i < 9; i++) {
        rays.to[i / 3][i % 3] = face->corners[i / 3][i % 3] - x[i % 3];
    }
    moments sums;
    find_moments(field, face, &rays, &sums);
    vfloat whole[TRIAD_COUNT];
    vfloat scaled[TRIAD_COUNT];
#pragma GCC unroll 16
    for (size_t i = 0; i < TRIAD_COUNT; i++) {
        whole[i] = sums.by_corner[0][i] + sums.by_corner[1][i] + sums.by_corner[2][i];
        scaled[i] = -2 * whole[i];
    }
    vfloat laplace[3]; /* of 1 / |r|, or of its gradient */
#pragma GCC unroll 3
    for (size_t k = 0; k < 3; k++) {
        laplace[k] = inverse_four_pi * (field == INNER_STRESS ? triad_trace(whole, k) : whole[0] + whole[1] + whole[2]);
    }
    lane_rows of_guenter = single_layer(field, around->poisson, scaled);
    add_spread(field, laplace, &of_guenter);

    for (size_t k = 0; k < 3; k++) {
        influence *const of_vertex = influences + 2 * (size_t)field * face->vertices[k];
        lane_rows rows;
        vfloat spread[3];
#pragma GCC unroll 18
        for (size_t i = 0; i < 3 * (size_t)field; i++) {
            rows.at[i / 3][i % 3] = cross_entry(face->curls[k], of_guenter.at[i / 3], i % 3);
            spread[i % 3] = field == INNER_STRESS
                                ? -cross_entry(face->curls[k], laplace, i % 3)
                                : inverse_four_pi * dot(face->normal, rays.to[0]) * sums.by_corner[k][DYAD_COUNT];
        }
        add_spread(field, spread, &rows);
        add_rows(field, 1, &rows, of_vertex, lane);
#pragma GCC unroll 16
        for (size_t i = 0; i < TRIAD_COUNT; i++) {
            scaled[i] = 4 * sums.by_corner[k][i] - whole[i];
        }
        rows = single_layer(field, around->poisson, scaled);
        add_rows(field, face->spreads[k], &rows, of_vertex + field, lane);
    }
    const lane_rows of_weight = weight_rows(field, around->poisson, face->normal, sums.plain);
    add_rows(field, 1, &of_weight, influences + field * (wall_source_count(around) - 1), lane);
}

static void integrate(const wall *around, inner_field field, const point_batch *points, influence *influences)
{
    memset(influences, 0, field * wall_source_count(around) * sizeof(influence));
    for (const wall_panel *face = around->panels; face < around->panels + around->panel_count; face++) {
        for (size_t lane = 0; lane < BATCH_POINTS; lane += FLOAT_LANES) {
            const vfloat x[3] = {vfloat_load(points->at[0] + lane), vfloat_load(points->at[1] + lane),
                                 vfloat_load(points->at[2] + lane)};
            if (field == INNER_STRESS) {
                add_panel(INNER_STRESS, around, face, x, influences, lane);
            } else {
                add_panel(INNER_DISPLACEMENT, around, face, x, influences, lane);
            }
        }
    }
}

const somigliana_kernel HSB_THIS_TARGET(hsb_somigliana_kernel) = {integrate};
