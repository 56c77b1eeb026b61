/* The points go through in batches. Psi is read one point at a time, and the turns have a point in each lane. */
#include "body/strain/point_kernels.h"

#include "base/vector/lanes.h"
#include "model/hidden.h"

#define UNROLLED(k, count) _Pragma("GCC unroll 16") for (size_t k = 0; (k) < (count); (k)++)

/* Psi outgrows the near caches, so its rows are asked for this many points ahead. */
enum { LEAD = 2 };
enum { MODE_VECTORS = MAX_MODES / FLOAT_LANES };

/* Four numbers for each point. A vector of space does not use the last, and a quaternion has its scalar there. */
typedef struct four_lanes {
    vfloat at[4];
} four_lanes;

typedef struct point_batch {
    size_t count; /* Spare lanes repeat the last point. */
    size_t rows[FLOAT_LANES + LEAD];
    four_lanes turn;    /* It is not of unit length. */
    vfloat reciprocal;  /* Two over its squared length. */
    four_lanes axes[3]; /* As in point_axis. */
} point_batch;

VECTOR_INLINE void gather_rows(size_t width, const float *rows, const float *ahead, point_pair w, float *sums)
{
    for (size_t first = 0; first < width; first += FLOAT_LANES) {
        vfloat row[3];
        UNROLLED (k, 3) {
            row[k] = vfloat_load(rows + k * width + first);
            __builtin_prefetch(ahead + k * width + first);
        }
        UNROLLED (v, 2) {
            float *const sum = sums + v * width + first;
            vfloat_store(vfloat_load(sum) + (w.at[v][0] * row[0] + w.at[v][1] * row[1] + w.at[v][2] * row[2]), sum);
        }
    }
}

VECTOR_INLINE void spread_rows(size_t width, const float *rows, const float *ahead, const float *vectors, vfloat4 *a,
                               vfloat4 *b)
{
    vfloat sums[2][3] = {0};
    for (size_t first = 0; first < width; first += FLOAT_LANES) {
        UNROLLED (k, 3) {
            const vfloat row = vfloat_load(rows + k * width + first);
            __builtin_prefetch(ahead + k * width + first);
            sums[0][k] += row * vfloat_load(vectors + first);
            sums[1][k] += row * vfloat_load(vectors + width + first);
        }
    }
    *a = vfloat_sum4(sums[0][0], sums[0][1], sums[0][2], sums[0][2]);
    *b = vfloat_sum4(sums[1][0], sums[1][1], sums[1][2], sums[1][2]);
}

static void gather(size_t width, const float *rows, const point_pair *weights, float *sums)
{
    gather_rows(width, rows, rows, *weights, sums);
}

static point_pair spread(size_t width, const float *rows, const float *vectors)
{
    vfloat4 a;
    vfloat4 b;
    spread_rows(width, rows, rows, vectors, &a, &b);
    return (point_pair){{{a[0], a[1], a[2]}, {b[0], b[1], b[2]}}};
}

static void spread_modes(size_t width, const float *rows, const float *modes, float *product)
{
    vfloat sums[3][MODE_VECTORS] = {0};
    for (size_t i = 0; i < width; i++) {
        UNROLLED (v, MODE_VECTORS) {
            const vfloat mode = vfloat_load(modes + i * MAX_MODES + v * FLOAT_LANES);
            UNROLLED (k, 3) {
                sums[k][v] += rows[k * width + i] * mode;
            }
        }
    }
    memcpy(product, sums, sizeof sums);
}

VECTOR_INLINE four_lanes lanes_of(const vfloat4 items[FLOAT_LANES])
{
    four_lanes lanes;
    UNROLLED (k, 4) {
        lanes.at[k] = vfloat_of_quads(items + k * QUADS);
    }
    vfloat_transpose_in_quads(lanes.at);
    return lanes;
}

VECTOR_INLINE four_lanes load_triples(const point_batch *batch, const float *vector)
{
    vfloat4 items[FLOAT_LANES];
    UNROLLED (i, FLOAT_LANES) {
        const float *const own = vector + batch->rows[i];
        items[i] = (vfloat4){own[0], own[1], own[2], 0};
    }
    return lanes_of(items);
}

VECTOR_INLINE void store_triples(const point_batch *batch, four_lanes lanes, float *vector)
{
    vfloat_transpose_in_quads(lanes.at);
    for (size_t i = 0; i < batch->count; i++) {
        memcpy(vector + batch->rows[i], (const char *)&lanes + i * sizeof(vfloat4), sizeof(float[ROWS_PER_POINT]));
    }
}

VECTOR_INLINE four_lanes load_turns(const quaternion *turns, const cell_blend *const blends[FLOAT_LANES], size_t k)
{
    typedef double wide __attribute__((vector_size(sizeof(quaternion))));
    vfloat4 items[FLOAT_LANES];
    UNROLLED (i, FLOAT_LANES) {
        wide turn;
        memcpy(&turn, turns + blends[i]->cells[k], sizeof turn);
        items[i] = __builtin_convertvector(turn, vfloat4);
    }
    const four_lanes lanes = lanes_of(items);
    return (four_lanes){{lanes.at[1], lanes.at[2], lanes.at[3], lanes.at[0]}};
}

VECTOR_INLINE vfloat dot3(const four_lanes *a, const four_lanes *b)
{
    return a->at[0] * b->at[0] + a->at[1] * b->at[1] + a->at[2] * b->at[2];
}

VECTOR_INLINE void add_scaled(vfloat factor, const four_lanes *a, four_lanes *sum)
{
    UNROLLED (k, 4) {
        sum->at[k] += factor * a->at[k];
    }
}

/* The blend is that of blended_turn. */
static void find_batch(const turned_points *points, size_t first, point_batch *batch)
{
    const galerkin_operator *const data = points->data;
    size_t own[FLOAT_LANES + LEAD];
    for (size_t i = 0; i < FLOAT_LANES + LEAD; i++) {
        const size_t place = size_min(first + i, points->count - 1);
        own[i] = points->list != NULL ? points->list[place] : place;
        batch->rows[i] = data->compliance.point_rows[own[i]];
    }
    batch->count = size_min(points->count - first, FLOAT_LANES);
    vfloat4 items[FLOAT_LANES];
    for (size_t k = 0; k < 3; k++) {
        UNROLLED (i, FLOAT_LANES) {
            memcpy(items + i, &data->axes[own[i]].at[k], sizeof *items);
        }
        batch->axes[k] = lanes_of(items);
    }
    const cell_blend *blends[FLOAT_LANES];
    UNROLLED (i, FLOAT_LANES) {
        blends[i] = &data->cells.blends[own[i]];
        memcpy(items + i, blends[i]->weights, sizeof *items);
    }
    const four_lanes weights = lanes_of(items);
    const four_lanes nearest = load_turns(points->turns, blends, 0);
    four_lanes sum = {0};
    add_scaled(weights.at[0], &nearest, &sum);
    for (size_t k = 1; k < CELL_BLEND_SIZE; k++) {
        const four_lanes turn = load_turns(points->turns, blends, k);
        const vmask is_opposed = dot3(&nearest, &turn) + nearest.at[3] * turn.at[3] < 0;
        add_scaled(vfloat_select(is_opposed, -weights.at[k], weights.at[k]), &turn, &sum);
    }
    batch->turn = sum;
    batch->reciprocal = 2 / (dot3(&sum, &sum) + sum.at[3] * sum.at[3]);
}

VECTOR_INLINE four_lanes cross(const four_lanes *a, const four_lanes *b)
{
    return (four_lanes){{a->at[1] * b->at[2] - a->at[2] * b->at[1], a->at[2] * b->at[0] - a->at[0] * b->at[2],
                         a->at[0] * b->at[1] - a->at[1] * b->at[0]}};
}

VECTOR_INLINE four_lanes rotate(const point_batch *batch, bool is_back, four_lanes a)
{
    const four_lanes side = cross(&batch->turn, &a);
    four_lanes change = cross(&batch->turn, &side);
    add_scaled(is_back ? -batch->turn.at[3] : batch->turn.at[3], &side, &change);
    add_scaled(batch->reciprocal, &change, &a);
    return a;
}

/* Turns scaled displacements, or turns back scaled forces, which is the transpose. */
VECTOR_INLINE four_lanes rotate_scaled(const point_batch *batch, bool is_back, four_lanes scaled)
{
    four_lanes plain = {0};
    UNROLLED (k, 3) {
        add_scaled(is_back ? scaled.at[k] * batch->axes[k].at[3] : scaled.at[k], &batch->axes[k], &plain);
    }
    plain = rotate(batch, is_back, plain);
    UNROLLED (k, 3) {
        const vfloat along = dot3(&batch->axes[k], &plain);
        scaled.at[k] = is_back ? along : along * batch->axes[k].at[3];
    }
    return scaled;
}

static void gather_turned(const turned_points *points, const float *forces, float *turned, float *sums)
{
    const size_t width = cell_width(&points->data->cells);
    for (size_t first = 0; first < points->count; first += FLOAT_LANES) {
        point_batch batch;
        find_batch(points, first, &batch);
        store_triples(&batch, rotate_scaled(&batch, true, load_triples(&batch, forces)), turned);
        for (size_t i = 0; i < batch.count; i++) {
            const size_t row = batch.rows[i];
            const point_pair loads = {
                {{forces[row], forces[row + 1], forces[row + 2]}, {turned[row], turned[row + 1], turned[row + 2]}}};
            gather_rows(width, points->shapes + width * row, points->shapes + width * batch.rows[i + LEAD], loads,
                        sums);
        }
    }
}

static void place(const turned_points *points, const float *vectors, const remainder_load *load, float *answers)
{
    const size_t width = cell_width(&points->data->cells);
    const vfloat zero = {0};
    const vec3 g = load->gravity;
    for (size_t first = 0; first < points->count; first += FLOAT_LANES) {
        point_batch batch;
        find_batch(points, first, &batch);
        vfloat4 spreads[2][FLOAT_LANES] = {0};
        for (size_t i = 0; i < batch.count; i++) {
            spread_rows(width, points->shapes + width * batch.rows[i], points->shapes + width * batch.rows[i + LEAD],
                        vectors, &spreads[0][i], &spreads[1][i]);
        }
        four_lanes remainder = load_triples(&batch, answers);
        const four_lanes linear = lanes_of(spreads[1]);
        add_scaled(zero - 1, &linear, &remainder);
        if (vec3_dot(g, g) > 0) {
            const four_lanes weight =
                rotate(&batch, true, (four_lanes){{zero + (float)g.x, zero + (float)g.y, zero + (float)g.z}});
            for (size_t j = 0; j < GRAVITY_CASE_COUNT; j++) {
                const four_lanes answer =
                    load_triples(&batch, load->gravity_answers + j * points->data->compliance.padded_rows);
                add_scaled(weight.at[j], &answer, &remainder);
            }
        }
        remainder = rotate_scaled(&batch, false, remainder);
        four_lanes moved = lanes_of(spreads[0]);
        add_scaled(zero + load->share, &remainder, &moved);
        store_triples(&batch, moved, answers);
    }
}

const point_kernels HSB_THIS_TARGET(hsb_point_kernels) = {gather, spread, spread_modes, gather_turned, place};
