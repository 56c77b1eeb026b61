/* Where the regions go. */
#include "body/corotation/regions.h"

#include <string.h>

enum { MAX_CLOSING_ROUNDS = 30 };

static const double closing_share = 1e-3; /* of the groups' motion, that may be left open */
static const double slight_angle = 1e-4;  /* below it, two terms of a series are exact */

corotated_regions hsb_regions_allocate(const region_set *of, double size, cpu_target target, arena *owner)
{
    const region_counts *const counts = &of->counts;
    return (corotated_regions){.of = of,
                               .kernels = HSB_FOR_TARGET(hsb_region_kernels, target),
                               .size = size,
                               .drivers = HSB_ALLOCATE(owner, counts->drivers, double),
                               .group_shifts = HSB_ALLOCATE(owner, counts->groups, vec3),
                               .motions = HSB_ALLOCATE(owner, counts->regions, region_motion),
                               .maps = HSB_ALLOCATE(owner, counts->regions, region_map),
                               .seam_arms = hsb_arena_allocate(owner, counts->seams, sizeof(vec3[2])),
                               .rates = HSB_ALLOCATE(owner, counts->regions, region_rates),
                               .pulls = HSB_ALLOCATE(owner, counts->regions, vec3),
                               .moments = HSB_ALLOCATE(owner, counts->regions, mat3),
                               .stiffnesses = HSB_ALLOCATE(owner, counts->regions, mat3),
                               .drags = HSB_ALLOCATE(owner, counts->regions, mat3),
                               .mixing = hsb_arena_allocate(owner, COROTATED_MODES, sizeof(float[COROTATED_MODES])),
                               .narrow_drivers = HSB_ALLOCATE(owner, counts->drivers, float),
                               .readings = HSB_ALLOCATE(owner, gauge_count(counts), float)};
}

static vec3 widened(const float *xyz)
{
    return (vec3){(double)xyz[0], (double)xyz[1], (double)xyz[2]};
}

static void narrow(vec3 a, float *xyz)
{
    xyz[0] = (float)a.x;
    xyz[1] = (float)a.y;
    xyz[2] = (float)a.z;
}

static void read_gauges(const corotated_regions *regions)
{
    for (size_t j = 0; j < regions->of->counts.drivers; j++) {
        regions->narrow_drivers[j] = (float)regions->drivers[j];
    }
    regions->kernels->read_gauges(regions);
}

/* The mean displacement of a region is at the offset 0, and its turn at 3. A group's are taken from its drivers, in
 * double precision, so that it meets its anchors exactly. */
static vec3 reading_of(const corotated_regions *regions, size_t k, size_t offset)
{
    return k < regions->of->counts.groups ? vec3_load(regions->drivers + group_driver(k) + offset)
                                          : widened(regions->readings + RIGID_COUNT * k + offset);
}

void hsb_regions_read_turns(const corotated_regions *regions, vec3 *turns)
{
    read_gauges(regions);
    for (size_t k = 0; k < regions->of->counts.regions; k++) {
        turns[k] = reading_of(regions, k, 3);
    }
}

static void read_motions(const corotated_regions *regions)
{
    read_gauges(regions);
    for (size_t k = 0; k < regions->of->counts.regions; k++) {
        region_motion *const motion = &regions->motions[k];
        motion->mean = reading_of(regions, k, 0);
        motion->turn = reading_of(regions, k, 3);
        motion->rotation = mat3_of_rotation(quaternion_of_turn(motion->turn));
    }
}

/* How hard the seams pull each region, before any is shifted. */
static void find_imbalances(const corotated_regions *regions, vec3 *imbalances)
{
    const region_counts *const counts = &regions->of->counts;
    memset(imbalances, 0, counts->regions * sizeof(vec3));
    for (size_t e = 0; e < counts->seams; e++) {
        const region_seam *const seam = &regions->of->seams[e];
        const vec3 moved =
            vec3_add(seam->centre, widened(regions->readings + RIGID_COUNT * (size_t)counts->regions + 3 * e));
        vec3 changes[2];
        for (size_t side = 0; side < 2; side++) {
            const region_motion *const motion = &regions->motions[seam->regions[side]];
            const vec3 centre = regions->of->regions[seam->regions[side]].centre;
            const vec3 linear = vec3_sub(vec3_sub(moved, centre), motion->mean);
            const vec3 strained = vec3_sub(linear, vec3_cross(motion->turn, vec3_sub(seam->centre, centre)));
            regions->seam_arms[e][side] = mat3_apply(&motion->rotation, strained);
            changes[side] = vec3_sub(regions->seam_arms[e][side], linear);
        }
        const vec3 pull = vec3_scale(seam->weight, vec3_sub(changes[1], changes[0]));
        imbalances[seam->regions[0]] = vec3_add(imbalances[seam->regions[0]], pull);
        imbalances[seam->regions[1]] = vec3_sub(imbalances[seam->regions[1]], pull);
    }
}

static vec3 spread(const corotated_regions *regions, size_t row, const vec3 *imbalances)
{
    const size_t count = regions->of->counts.regions;
    vec3 sum = {0, 0, 0};
    for (size_t k = 0; k < count; k++) {
        sum = vec3_add_scaled(sum, regions->of->spreads[row * count + k], imbalances[k]);
    }
    return sum;
}

static void fill_map(const corotated_regions *regions, size_t k)
{
    const region_motion *const motion = &regions->motions[k];
    region_map *const map = &regions->maps[k];
    mat3 by_displacement;
    mat3 by_position;
    for (size_t axis = 0; axis < 3; axis++) {
        const vec3 unit = mat3_identity().columns[axis];
        by_displacement.columns[axis] = vec3_sub(motion->rotation.columns[axis], unit);
        by_position.columns[axis] =
            vec3_sub(by_displacement.columns[axis], mat3_apply(&motion->rotation, vec3_cross(motion->turn, unit)));
        narrow(by_displacement.columns[axis], map->columns[axis]);
        narrow(vec3_scale(regions->size, by_position.columns[axis]), map->columns[3 + axis]);
    }
    const vec3 moved =
        vec3_add(mat3_apply(&by_position, regions->of->regions[k].centre), mat3_apply(&by_displacement, motion->mean));
    narrow(vec3_scale(regions->size, vec3_sub(motion->shift, moved)), map->columns[6]);
}

static void find_shifts(const corotated_regions *regions, vec3 *imbalances)
{
    const region_counts *const counts = &regions->of->counts;
    for (size_t g = 0; g < counts->groups; g++) {
        regions->motions[g].shift = vec3_sub(regions->group_shifts[g], regions->motions[g].mean);
    }
    for (const region_seam *seam = regions->of->seams; counts->groups > 1 && seam < regions->of->seams + counts->seams;
         seam++) {
        if (seam->regions[0] < counts->groups) { /* the lower number comes first */
            vec3 *const other = &imbalances[seam->regions[1]];
            *other = vec3_add_scaled(*other, seam->weight, regions->motions[seam->regions[0]].shift);
        }
    }
    for (size_t k = 0; k < counts->regions; k++) {
        if (k >= counts->groups) {
            regions->motions[k].shift = spread(regions, k, imbalances);
        }
        fill_map(regions, k);
    }
}

void hsb_regions_evaluate(const corotated_regions *regions)
{
    vec3 imbalances[MAX_REGIONS];
    read_motions(regions);
    find_imbalances(regions, imbalances);
    find_shifts(regions, imbalances);
}

void hsb_regions_close(const corotated_regions *regions)
{
    const region_counts *const counts = &regions->of->counts;
    vec3 imbalances[MAX_REGIONS];
    double motion = 0;
    for (size_t g = 0; g < counts->groups; g++) {
        motion = fmax(motion, vec3_length(regions->group_shifts[g]) +
                                  vec3_length(vec3_load(regions->drivers + group_driver(g) + 3)));
    }
    for (size_t g = 0; g < counts->groups && (g == 0 || motion == 0); g++) {
        vec3_store(regions->group_shifts[g], regions->drivers + group_driver(g));
    }
    for (size_t round = 0;; round++) {
        read_motions(regions);
        find_imbalances(regions, imbalances);
        vec3 means[MAX_REGIONS];
        double open = 0;
        for (size_t g = 1; g < counts->groups; g++) {
            means[g] = vec3_sub(regions->group_shifts[g], spread(regions, counts->regions + g, imbalances));
            open = fmax(open, vec3_distance(means[g], regions->motions[g].mean));
        }
        if (open <= closing_share * motion || round == MAX_CLOSING_ROUNDS) {
            break;
        }
        for (size_t g = 1; g < counts->groups; g++) {
            vec3_store(means[g], regions->drivers + group_driver(g));
        }
    }
    find_shifts(regions, imbalances);
}

/* The left Jacobian of the exponential: I + a [w] + b [w]^2. */
static mat3 turn_rate(vec3 turn)
{
    const double square = vec3_dot(turn, turn);
    const double angle = sqrt(square);
    const double a = angle > slight_angle ? (1 - cos(angle)) / square : 0.5;
    const double b = angle > slight_angle ? (1 - sin(angle) / angle) / square : 1.0 / 6;
    mat3 result = mat3_identity();
    for (size_t axis = 0; axis < 3; axis++) {
        const vec3 once = vec3_cross(turn, result.columns[axis]);
        result.columns[axis] =
            vec3_add_scaled(vec3_add_scaled(result.columns[axis], a, once), b, vec3_cross(turn, once));
    }
    return result;
}

void hsb_regions_differentiate(const corotated_regions *regions)
{
    mat3 turn_rates[MAX_REGIONS];
    for (size_t k = 0; k < regions->of->counts.regions; k++) {
        turn_rates[k] = turn_rate(regions->motions[k].turn);
    }
    regions->kernels->differentiate(regions, turn_rates);
}

point_map hsb_regions_map_point(const region_map *maps, const region_blend *blend, vec3 point)
{
    typedef float column __attribute__((vector_size(sizeof maps->columns[0])));
    column sums[7] = {0};
    for (size_t j = 0; j < BLEND_SIZE; j++) {
        column own[7];
        memcpy(own, maps[blend->regions[j]].columns, sizeof own);
#pragma GCC unroll 7
        for (size_t k = 0; k < 7; k++) {
            sums[k] += blend->weights[j] * own[k];
        }
    }
    const column offset = (float)point.x * sums[3] + (float)point.y * sums[4] + (float)point.z * sums[5] + sums[6];
    point_map place = {mat3_identity(), {(double)offset[0], (double)offset[1], (double)offset[2]}};
    for (size_t k = 0; k < 3; k++) {
        place.turn.columns[k] =
            vec3_add(place.turn.columns[k], (vec3){(double)sums[k][0], (double)sums[k][1], (double)sums[k][2]});
    }
    return place;
}
