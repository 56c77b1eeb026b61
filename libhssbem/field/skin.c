/* The skinning kernel. Transforms are blended whole, a point at a time, and then transposed so that each lane is a
 * point.
 */
#include "field/skin.h"

#include <float.h>
#include <stdbool.h>

#include "base/sizes.h"
#include "base/vector/quads.h"

/* Each stage takes this many points before the next begins. One point's whole way is too long a chain for a processor
 * to overlap with the next, and needs more registers than AVX2 has. */
enum { RUN_POINTS = 64, RUN_VECTORS = RUN_POINTS / FLOAT_LANES };

/* Positions and then normals, a point in each lane. */
typedef struct moved_points {
    vfloat rows[6];
} moved_points;

VECTOR_INLINE vfloat blend(const float *transforms, const skin_block *block, size_t point)
{
    return block->weights[0][point] * vfloat_load(transforms + block->transforms[0][point]) +
           block->weights[1][point] * vfloat_load(transforms + block->transforms[1][point]) +
           block->weights[2][point] * vfloat_load(transforms + block->transforms[2][point]);
}

/* A row of a transform is a quad. */
VECTOR_INLINE void blend_transforms(const float *transforms, const skin_block *block, size_t first,
                                    vfloat transform[3][4])
{
#pragma GCC unroll 16
    for (size_t k = 0; k < 4; k++) {
#pragma GCC unroll 16
        for (size_t row = 0; row < 3; row += QUADS) {
            vfloat blends[QUADS];
#pragma GCC unroll 16
            for (size_t quad = 0; quad < QUADS; quad++) {
                blends[quad] = blend(transforms + 4 * row, block, first + 4 * quad + k);
            }
            vfloat_transpose_quads(blends);
#pragma GCC unroll 16
            for (size_t quad = 0; quad < QUADS; quad++) {
                if (row + quad < 3) {
                    transform[row + quad][k] = blends[quad];
                }
            }
        }
    }
#pragma GCC unroll 16
    for (size_t row = 0; row < 3; row++) {
        vfloat_transpose_in_quads(transform[row]);
    }
}

VECTOR_INLINE moved_points move_points(vfloat f[3][4], const skin_block *block, size_t first)
{
    moved_points moved;
    vfloat *const normal = moved.rows + 3;
#pragma GCC unroll 16
    for (size_t i = 0; i < 3; i++) {
        const vfloat *const next = f[(i + 1) % 3];
        const vfloat *const last = f[(i + 2) % 3];
        moved.rows[i] = f[i][3];
        normal[i] = (vfloat){0};
#pragma GCC unroll 16
        for (size_t j = 0; j < 3; j++) {
            const vfloat cofactor = next[(j + 1) % 3] * last[(j + 2) % 3] - next[(j + 2) % 3] * last[(j + 1) % 3];
            moved.rows[i] += f[i][j] * vfloat_load(block->levers[j] + first);
            normal[i] += cofactor * vfloat_load(block->normals[j] + first);
        }
    }
    return moved;
}

VECTOR_INLINE void make_unit(vfloat normal[3])
{
    const vfloat scale =
        1 / vfloat_sqrt(FLT_MIN + normal[0] * normal[0] + normal[1] * normal[1] + normal[2] * normal[2]);
#pragma GCC unroll 16
    for (size_t i = 0; i < 3; i++) {
        normal[i] *= scale;
    }
}

/* Writes for each lane its floats from the first `width` of four rows. */
VECTOR_INLINE void write_points(vfloat a, vfloat b, vfloat c, vfloat d, size_t width, float *to, size_t stride)
{
    vfloat rows[4] = {a, b, c, d};
    vfloat_transpose_in_quads(rows);
#pragma GCC unroll 16
    for (size_t lane = 0; lane < FLOAT_LANES; lane++) {
        memcpy(to + lane * stride, (const float *)&rows[lane % 4] + lane / 4 * 4, width * sizeof(float));
    }
}

/* Writes three rows, for the points from `first` on that come before `count`. */
__attribute__((noinline)) static void write_array(const vfloat rows[3], size_t first, size_t count,
                                                  strided_floats array)
{
    if (array.data == NULL) {
        return;
    }
    float *const to = array.data + first * array.stride;
    if (array.stride == 3 && first + FLOAT_LANES < count) {
        write_points(rows[0], rows[1], rows[2], rows[2], 4, to, 3); /* the fourth float spills into the next point */
        return;
    }
    const vfloat lanes[3] = {rows[0], rows[1], rows[2]};
    for (size_t lane = 0; lane < size_min(FLOAT_LANES, count - first); lane++) {
        for (size_t k = 0; k < 3; k++) {
            to[lane * array.stride + k] = lanes[k][lane];
        }
    }
}

/* Were the writers inlined, their multiples of the stride would be kept in the registers that blending needs. */
__attribute__((noinline)) static void write_interleaved(const vfloat rows[6], float *to, size_t stride)
{
    write_points(rows[0], rows[1], rows[2], rows[3], 4, to, stride);
    write_points(rows[4], rows[5], rows[4], rows[5], 2, to + 4, stride);
}

VECTOR_INLINE void move_run(const float *transforms, const skin_block *blocks, size_t vector_count, moved_points *run)
{
    vfloat blended[RUN_VECTORS][3][4];
    for (size_t i = 0; i < vector_count; i++) {
        blend_transforms(transforms, &blocks[i * FLOAT_LANES / SKIN_BLOCK], i * FLOAT_LANES % SKIN_BLOCK, blended[i]);
    }
    for (size_t i = 0; i < vector_count; i++) {
        run[i] = move_points(blended[i], &blocks[i * FLOAT_LANES / SKIN_BLOCK], i * FLOAT_LANES % SKIN_BLOCK);
    }
    for (size_t i = 0; i < vector_count; i++) {
        make_unit(run[i].rows + 3);
    }
}

/* One loop serves all layouts, so that equal points are rounded alike. */
static void move(const float *transforms, const skin_block *blocks, size_t count, strided_floats positions,
                 strided_floats normals)
{
    const bool interleaved =
        positions.data != NULL && normals.data == positions.data + 3 && normals.stride == positions.stride;
    for (size_t start = 0; start < count; start += RUN_POINTS) {
        const size_t end = size_min(start + RUN_POINTS, count);
        moved_points run[RUN_VECTORS];
        move_run(transforms, blocks + start / SKIN_BLOCK, size_divide_up(end - start, FLOAT_LANES), run);
        for (size_t first = start; first < end; first += FLOAT_LANES) {
            const vfloat *const rows = run[(first - start) / FLOAT_LANES].rows;
            if (interleaved && first + FLOAT_LANES <= count) {
                write_interleaved(rows, positions.data + first * positions.stride, positions.stride);
            } else {
                write_array(rows, first, count, positions);
                write_array(rows + 3, first, count, normals);
            }
        }
    }
}

const skin_kernel HSB_THIS_TARGET(hsb_skin_kernel) = {move};
