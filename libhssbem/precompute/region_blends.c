/* Choosing regions. Points are near if they lie close and also move alike, in the softest modes and with the bones, so
 * the two faces of a sheet share their regions, and two lobes that touch do not. */
#include <string.h>

#include "base/status.h"
#include "precompute/regions.h"

enum {
    FEATURE_MODES = 8,
    FIRST_SHARE = 3 + 3 * FEATURE_MODES,
    MAX_FEATURES = FIRST_SHARE + MAX_BONES + 1,
    POINTS_PER_REGION = 6,
    CENTRING_ROUNDS = 4
};

/* The root mean square of each mode among the features, beside a part's size. */
static const double mode_reach = 0.25;

/* The distance between points that one group of anchors takes along wholly and not at all. */
static const double share_reach = 3;

typedef struct feature {
    double at[MAX_FEATURES];
} feature;

typedef struct clustering {
    const model_part *part;
    size_t group_count;
    size_t count; /* of regions, with the groups */
    feature *features;
    double *group_squares; /* the squared distance from each point to each group */
    feature seeds[MAX_REGIONS];
} clustering;

static double squared_distance(const clustering *c, const feature *a, const feature *b)
{
    double sum = 0;
    for (size_t j = 0; j < FIRST_SHARE + c->group_count; j++) {
        sum += (a->at[j] - b->at[j]) * (a->at[j] - b->at[j]);
    }
    return sum;
}

static void find_features(clustering *c, const anchor_groups *anchors, matrix drivers)
{
    const model_part *const part = c->part;
    for (size_t k = 0; k < FEATURE_MODES; k++) {
        const double square = hsb_matrix_square(matrix_columns(drivers, k, 1)) / (double)part->point_count;
        for (size_t row = 0; square > 0 && row < drivers.rows; row++) {
            c->features[row / 3].at[3 + 3 * k + row % 3] = mode_reach / sqrt(square) * *matrix_at(drivers, row, k);
        }
    }
    for (size_t point = 0; point < part->point_count; point++) {
        double *const squares = c->group_squares + point * c->group_count;
        double *const own = c->features[point].at;
        for (size_t g = 0; g < c->group_count; g++) {
            const double *const shifts = matrix_at(drivers, 3 * point, group_driver(g));
            own[FIRST_SHARE + g] =
                share_reach * (shifts[0] + shifts[drivers.stride + 1] + shifts[2 * drivers.stride + 2]) / 3;
        }
        for (size_t g = 0; g < c->group_count; g++) {
            squares[g] = HUGE_VAL;
        }
        for (size_t anchor = part->free_count; anchor < part->point_count; anchor++) {
            const double square = vec3_squared_distance(part->points[point], part->points[anchor]);
            double *const least = &squares[anchors->of_anchor[anchor - part->free_count]];
            *least = square < *least ? square : *least;
        }
        for (size_t g = 0; g < c->group_count; g++) { /* no mode moves its anchors, and it alone takes them along */
            feature of_anchors = {0};
            of_anchors.at[FIRST_SHARE + g] = share_reach;
            squares[g] += squared_distance(c, &c->features[point], &of_anchors);
        }
        vec3_store(part->points[point], own);
    }
}

static double square_to(const clustering *c, size_t point, size_t k)
{
    return k < c->group_count ? c->group_squares[point * c->group_count + k]
                              : squared_distance(c, &c->features[point], &c->seeds[k]);
}

/* Each seed is the point that is farthest from the regions so far. */
static void sow(clustering *c, size_t wanted, double *nearest)
{
    for (size_t point = 0; point < c->part->point_count; point++) {
        nearest[point] = HUGE_VAL;
    }
    for (size_t k = 0, farthest = 0; k < wanted; k++) {
        c->seeds[k] = c->features[farthest];
        for (size_t point = 0; point < c->part->point_count; point++) {
            nearest[point] = fmin(nearest[point], square_to(c, point, k));
            farthest = point == 0 || nearest[point] > nearest[farthest] ? point : farthest;
        }
    }
    c->count = wanted;
}

/* Moves each seed to the middle of the points that are nearest to it. */
static void centre_seeds(clustering *c, const double *areas)
{
    feature sums[MAX_REGIONS] = {0};
    double totals[MAX_REGIONS] = {0};
    for (size_t point = 0; point < c->part->free_count; point++) {
        size_t best = 0;
        double least = HUGE_VAL;
        for (size_t k = 0; k < c->count; k++) {
            const double square = square_to(c, point, k);
            best = square < least ? k : best;
            least = fmin(least, square);
        }
        totals[best] += areas[point];
        for (size_t j = 0; j < FIRST_SHARE + c->group_count; j++) {
            sums[best].at[j] += areas[point] * c->features[point].at[j];
        }
    }
    for (size_t k = c->group_count; k < c->count; k++) {
        for (size_t j = 0; totals[k] > 0 && j < FIRST_SHARE + c->group_count; j++) {
            c->seeds[k].at[j] = sums[k].at[j] / totals[k];
        }
    }
}

/* Weights fall smoothly to zero at the distance of the first region that is left out. A group's grows without bound
 * towards its anchors. */
static region_blend blend_point(const clustering *c, size_t point)
{
    double distances[MAX_REGIONS];
    double nearest[BLEND_SIZE + 1];
    size_t kept = 0;
    for (size_t k = 0; k < c->count; k++) {
        distances[k] = sqrt(square_to(c, point, k));
        double inserted = distances[k];
        for (size_t j = 0; j < kept; j++) {
            const double larger = fmax(inserted, nearest[j]);
            nearest[j] = fmin(inserted, nearest[j]);
            inserted = larger;
        }
        if (kept <= BLEND_SIZE) {
            nearest[kept++] = inserted;
        }
    }
    const double slack = kept > BLEND_SIZE ? 1 + 1e-6 : 2; /* so that some region always has weight */
    const double cut = kept > 0 ? slack * nearest[kept - 1] : 0;
    double scores[MAX_REGIONS];
    for (size_t k = 0; k < c->count; k++) {
        const double closeness = cut > 0 ? fmax(1 - distances[k] / cut, 0) : 1;
        scores[k] = closeness * closeness * (k < c->group_count ? cut / (2 * distances[k] + 1e-9 * cut) : 1);
    }
    return hsb_blend_of_scores(c->count, scores);
}

hssbem_status hsb_blend_regions(const model_part *part, const anchor_groups *anchors, const double *areas,
                                matrix drivers, arena *scratch, arena *owner, region_set *set)
{
    clustering c = {.part = part,
                    .group_count = anchors->count,
                    .features = HSB_ALLOCATE(scratch, part->point_count, feature),
                    .group_squares = HSB_ALLOCATE(scratch, part->point_count * anchors->count, double)};
    double *const nearest = HSB_ALLOCATE(scratch, part->point_count, double);
    region_blend *const blends = HSB_ALLOCATE(owner, part->point_count, region_blend);
    HSB_TRY(hsb_arena_status(scratch));
    HSB_TRY(hsb_arena_status(owner));

    find_features(&c, anchors, drivers);
    sow(&c, anchors->count + size_min(MAX_FREE_REGIONS, size_divide_up(part->free_count, POINTS_PER_REGION)), nearest);
    for (size_t round = 0; round < CENTRING_ROUNDS; round++) {
        centre_seeds(&c, areas);
    }
    for (size_t point = 0; point < part->point_count; point++) {
        blends[point] = point < part->free_count ? blend_point(&c, point)
                                                 : (region_blend){{anchors->of_anchor[point - part->free_count]}, {1}};
    }
    set->counts.regions = (uint32_t)c.count;
    set->counts.groups = (uint32_t)anchors->count;
    set->blends = blends;
    return HSSBEM_OK;
}
