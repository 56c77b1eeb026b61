/* The regions of a part, each of which has a rotation of its own in the corotated model. Everything is in the part's
 * own coordinates.
 *
 * A region's rotation follows from the linear answer, through a few drivers: the amounts of the softest modes, the
 * motions of the groups of anchors, and the amounts of the load cases. */
#ifndef HSB_MODEL_REGIONS_H
#define HSB_MODEL_REGIONS_H

#include "model/model.h"

enum {
    COROTATED_MODES = 16,
    BLEND_SIZE = 4,
    MAX_FREE_REGIONS = 20,
    MAX_REGIONS = MAX_FREE_REGIONS + MAX_BONES + 1,
    DRIVER_STEP = 16
};

/* The regions that a point moves with. The weights add up to 1. */
typedef struct region_blend {
    uint8_t regions[BLEND_SIZE];
    float weights[BLEND_SIZE];
} region_blend;

typedef struct part_region {
    vec3 centre;
    double mass_share;
    uint64_t bone; /* of a group of anchors; HSB_NONE for those that are in no bone */
} part_region;

/* Where two regions overlap. */
typedef struct region_seam {
    uint32_t regions[2];
    vec3 centre;
    double weight;
} region_seam;

typedef struct region_counts {
    uint32_t regions;
    uint32_t groups; /* the first regions, each of which moves with a group of anchors */
    uint32_t seams;
    uint32_t drivers; /* a multiple of DRIVER_STEP: the modes, a shift and a turn for each group, and the load cases */
} region_counts;

typedef struct region_set {
    region_counts counts;
    const part_region *regions;
    const region_seam *seams;
    const region_blend *blends; /* for each point */
    /* Rows of a number for each driver: each region's mean displacement and turn, and then each seam's displacement. */
    const float *gauges;
    /* The inverse of the seams' Laplacian, by rows: with all groups held, and then its groups' rows with only the first
     * held. Without groups, the centre of mass is held. */
    const double *spreads;
} region_set;

static inline size_t group_driver(size_t group)
{
    return COROTATED_MODES + RIGID_COUNT * group;
}

static inline size_t gauge_count(const region_counts *counts)
{
    return RIGID_COUNT * (size_t)counts->regions + 3 * (size_t)counts->seams;
}

static inline size_t driver_count(size_t group_count, size_t case_count)
{
    return size_round_up(group_driver(group_count) + case_count, DRIVER_STEP);
}

/* Gives the regions with the largest scores their excess over the next one's, as weights. It spoils the scores. */
region_blend hsb_blend_of_scores(size_t region_count, double *scores);

/* Returns the blend of a point inside the part. It visits every point of the surface. */
region_blend hsb_blend_inside(const model_part *part, const region_set *set, vec3 position);

void hsb_archive_regions(archive *file, const model_part *part, size_t case_count, region_set *set);

#endif
