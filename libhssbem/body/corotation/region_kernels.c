/* The derivatives of the corotation, with a mode in each lane, and its pass over all points. */
#include "base/vector/vector.h"
#include "body/corotation/regions.h"

#define FOR_EACH_SLICE(first) for (size_t first = 0; (first) < COROTATED_MODES; (first) += FLOAT_LANES)

/* Some lanes of a rate. */
typedef struct slice {
    vfloat x, y, z;
} slice;

VECTOR_INLINE slice load_rows(const float *first, size_t stride)
{
    return (slice){vfloat_load(first), vfloat_load(first + stride), vfloat_load(first + 2 * stride)};
}

VECTOR_INLINE slice load(const mode_rate *from, size_t first)
{
    return (slice){vfloat_load(from->at[0] + first), vfloat_load(from->at[1] + first),
                   vfloat_load(from->at[2] + first)};
}

VECTOR_INLINE void store(slice a, mode_rate *to, size_t first)
{
    vfloat_store(a.x, to->at[0] + first);
    vfloat_store(a.y, to->at[1] + first);
    vfloat_store(a.z, to->at[2] + first);
}

/* a + factor b */
VECTOR_INLINE slice add(slice a, float factor, slice b)
{
    return (slice){a.x + factor * b.x, a.y + factor * b.y, a.z + factor * b.z};
}

VECTOR_INLINE slice cross(slice a, vec3 b)
{
    const float x = (float)b.x;
    const float y = (float)b.y;
    const float z = (float)b.z;
    return (slice){a.y * z - a.z * y, a.z * x - a.x * z, a.x * y - a.y * x};
}

VECTOR_INLINE slice transform(const mat3 *m, slice a)
{
    const vec3 *const c = m->columns;
    return (slice){(float)c[0].x * a.x + (float)c[1].x * a.y + (float)c[2].x * a.z,
                   (float)c[0].y * a.x + (float)c[1].y * a.y + (float)c[2].y * a.z,
                   (float)c[0].z * a.x + (float)c[1].z * a.y + (float)c[2].z * a.z};
}

VECTOR_INLINE slice transform_transposed(const mat3 *m, slice a)
{
    const vec3 *const c = m->columns;
    return transform(&(mat3){{{c[0].x, c[1].x, c[2].x}, {c[0].y, c[1].y, c[2].y}, {c[0].z, c[1].z, c[2].z}}}, a);
}

VECTOR_INLINE slice gauge(const corotated_regions *regions, size_t row, size_t first)
{
    return load_rows(regions->of->gauges + row * regions->of->counts.drivers + first, regions->of->counts.drivers);
}

static void read_gauges(const corotated_regions *regions)
{
    const size_t width = regions->of->counts.drivers;
    for (size_t row = 0; row < gauge_count(&regions->of->counts); row += 3) {
        slice sums = {0};
        for (size_t first = 0; first < width; first += FLOAT_LANES) {
            const slice rows = gauge(regions, row, first);
            const vfloat drivers = vfloat_load(regions->narrow_drivers + first);
            sums = (slice){sums.x + drivers * rows.x, sums.y + drivers * rows.y, sums.z + drivers * rows.z};
        }
        const vfloat4 totals = vfloat_sum4(sums.x, sums.y, sums.z, sums.z);
        memcpy(regions->readings + row, &totals, 3 * sizeof(float));
    }
}

/* What region k adds to the linear derivative of a seam, before it is shifted. */
VECTOR_INLINE slice seam_change(const corotated_regions *regions, size_t e, size_t side, size_t first)
{
    const size_t k = regions->of->seams[e].regions[side];
    const slice moved = gauge(regions, RIGID_COUNT * (size_t)regions->of->counts.regions + 3 * e, first);
    const slice linear = add(moved, -1, gauge(regions, RIGID_COUNT * k, first));
    const slice swept = cross(gauge(regions, RIGID_COUNT * k + 3, first),
                              vec3_sub(regions->of->seams[e].centre, regions->of->regions[k].centre));
    const slice strained = transform(&regions->motions[k].rotation, add(linear, -1, swept));
    return add(add(strained, -1, linear), 1, cross(load(&regions->rates[k].spin, first), regions->seam_arms[e][side]));
}

VECTOR_INLINE void fill_terms(const corotated_regions *regions, size_t k, size_t first)
{
    region_rates *const own = &regions->rates[k];
    const mat3 *const rotation = &regions->motions[k].rotation;
    const slice mean = gauge(regions, RIGID_COUNT * k, first);
    slice constant = add(add(load(&own->shift, first), 1, mean), -1, transform(rotation, mean));
    for (size_t axis = 0; axis < 3; axis++) {
        const slice swept = cross(gauge(regions, RIGID_COUNT * k + 3, first), mat3_identity().columns[axis]);
        const slice term = add(cross(load(&own->spin, first), rotation->columns[axis]), -1, transform(rotation, swept));
        store(term, &own->terms[axis], first);
        constant = add(constant, -(float)vec3_component(regions->of->regions[k].centre, axis), term);
    }
    store(constant, &own->terms[3], first);
}

static void differentiate(const corotated_regions *regions, const mat3 *turn_rates)
{
    const size_t count = regions->of->counts.regions;
    FOR_EACH_SLICE(first)
    {
        for (size_t k = 0; k < count; k++) {
            store(transform(&turn_rates[k], gauge(regions, RIGID_COUNT * k + 3, first)), &regions->rates[k].spin,
                  first);
            store((slice){0}, &regions->rates[k].imbalance, first);
        }
        for (size_t e = 0; e < regions->of->counts.seams; e++) {
            const region_seam *const seam = &regions->of->seams[e];
            const slice gap = add(seam_change(regions, e, 1, first), -1, seam_change(regions, e, 0, first));
            for (size_t side = 0; side < 2; side++) {
                mode_rate *const sum = &regions->rates[seam->regions[side]].imbalance;
                store(add(load(sum, first), (float)(side == 0 ? seam->weight : -seam->weight), gap), sum, first);
            }
        }
        for (size_t k = 0; k < count; k++) {
            slice shift = {0};
            for (size_t l = 0; l < count; l++) {
                shift =
                    add(shift, (float)regions->of->spreads[k * count + l], load(&regions->rates[l].imbalance, first));
            }
            store(shift, &regions->rates[k].shift, first);
            fill_terms(regions, k, first);
        }
    }
}

static void add_spin_form(const corotated_regions *regions, float form[COROTATED_MODES][COROTATED_MODES])
{
    FOR_EACH_SLICE(first)
    {
        for (size_t k = 0; k < regions->of->counts.regions; k++) {
            const mode_rate *const spin = &regions->rates[k].spin;
            const slice torque = transform(&regions->stiffnesses[k], load(spin, first));
            for (size_t m = 0; m < COROTATED_MODES; m++) {
                const vfloat work = spin->at[0][m] * torque.x + spin->at[1][m] * torque.y + spin->at[2][m] * torque.z;
                vfloat_store(vfloat_load(form[m] + first) + work, form[m] + first);
            }
        }
    }
}

static void corotate_modes(const corotated_regions *regions, const region_blend *blend, vec3 point, const mat3 *scaling,
                           size_t stride, const float *linear, float *rows)
{
    const float coordinates[4] = {(float)point.x, (float)point.y, (float)point.z, 1};
    _Alignas(VECTOR_BYTES) mode_rate corotated;
    FOR_EACH_SLICE(first)
    {
        slice sums[2] = {0};
#pragma GCC unroll 16
        for (size_t j = 0; j < 4 * (size_t)BLEND_SIZE; j++) {
            sums[j % 2] = add(sums[j % 2], blend->weights[j / 4] * coordinates[j % 4],
                              load(&regions->rates[blend->regions[j / 4]].terms[j % 4], first));
        }
        store(add(load_rows(linear + first, stride), 1, transform_transposed(scaling, add(sums[0], 1, sums[1]))),
              &corotated, first);
    }
    FOR_EACH_SLICE(first)
    {
        slice sums[2] = {0};
#pragma GCC unroll 16
        for (size_t m = 0; m < COROTATED_MODES; m++) {
            const vfloat mixed = vfloat_load(regions->mixing[m] + first);
            const slice *const sum = &sums[m % 2];
            sums[m % 2] = (slice){sum->x + corotated.at[0][m] * mixed, sum->y + corotated.at[1][m] * mixed,
                                  sum->z + corotated.at[2][m] * mixed};
        }
        vfloat_store(sums[0].x + sums[1].x, rows + first);
        vfloat_store(sums[0].y + sums[1].y, rows + stride + first);
        vfloat_store(sums[0].z + sums[1].z, rows + 2 * stride + first);
    }
}

static void add_rows(size_t count, const float *weights, const float (*rows)[COROTATED_MODES], float *sum)
{
    FOR_EACH_SLICE(first)
    {
        vfloat total = vfloat_load(sum + first);
        for (size_t j = 0; j < count; j++) {
            total += weights[j] * vfloat_load(rows[j] + first);
        }
        vfloat_store(total, sum + first);
    }
}

static void apply(const region_map *maps, const region_blend *blends, const vec3 *points, size_t count,
                  vec3 *displacements)
{
    enum { COLUMNS = sizeof maps->columns / sizeof maps->columns[0], VECTORS = 4 * COLUMNS / FLOAT_LANES };
    for (size_t i = 0; i < count; i++) {
        union {
            vfloat wide[VECTORS];
            vfloat4 columns[COLUMNS];
        } sum = {0};
#pragma GCC unroll 32
        for (size_t j = 0; j < (size_t)BLEND_SIZE * VECTORS; j++) {
            const float *const entries = (const float *)&maps[blends[i].regions[j / VECTORS]];
            sum.wide[j % VECTORS] += blends[i].weights[j / VECTORS] * vfloat_load(entries + j % VECTORS * FLOAT_LANES);
        }
        const vec3 u = displacements[i];
        const vfloat4 *const c = sum.columns;
        const vfloat4 change =
            ((float)u.x * c[0] + (float)u.y * c[1] + (float)u.z * c[2]) +
            ((float)points[i].x * c[3] + (float)points[i].y * c[4] + (float)points[i].z * c[5] + c[6]);
        displacements[i] = vec3_add(u, (vec3){(double)change[0], (double)change[1], (double)change[2]});
    }
}

const region_kernels HSB_THIS_TARGET(hsb_region_kernels) = {read_gauges,    differentiate, add_spin_form,
                                                            corotate_modes, add_rows,      apply};
