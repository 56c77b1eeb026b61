/* Blending regions, and saving and loading them. */
#include "model/regions.h"

#include <float.h>

static size_t take_best(size_t count, double *scores, double *score)
{
    size_t best = 0;
    for (size_t k = 1; k < count; k++) {
        best = scores[k] > scores[best] ? k : best;
    }
    *score = scores[best];
    scores[best] = 0;
    return best;
}

region_blend hsb_blend_of_scores(size_t region_count, double *scores)
{
    region_blend blend;
    double kept[BLEND_SIZE + 1];
    for (size_t j = 0; j < BLEND_SIZE; j++) {
        blend.regions[j] = (uint8_t)take_best(region_count, scores, &kept[j]);
    }
    take_best(region_count, scores, &kept[BLEND_SIZE]);
    const double cut = kept[0] > kept[BLEND_SIZE] ? kept[BLEND_SIZE] : 0;
    double sum = DBL_MIN;
    for (size_t j = 0; j < BLEND_SIZE; j++) {
        sum += kept[j] -= cut;
    }
    for (size_t j = 0; j < BLEND_SIZE; j++) {
        blend.weights[j] = (float)(kept[j] / sum);
    }
    return blend;
}

region_blend hsb_blend_inside(const model_part *part, const region_set *set, vec3 position)
{
    const double min_square = 1e-20; /* keeps a point of the surface finite */
    double scores[MAX_REGIONS] = {0};
    for (size_t point = 0; point < part->point_count; point++) {
        const double square = vec3_squared_distance(part->points[point], position) + min_square;
        const double nearness = 1 / (square * square * square);
        for (size_t j = 0; j < BLEND_SIZE; j++) {
            scores[set->blends[point].regions[j]] += nearness * (double)set->blends[point].weights[j];
        }
    }
    return hsb_blend_of_scores(set->counts.regions, scores);
}

static bool indices_are_valid(const model_part *part, const region_set *set)
{
    bool holds = true;
    for (size_t point = 0; point < part->point_count; point++) {
        for (size_t j = 0; j < BLEND_SIZE; j++) {
            holds &= set->blends[point].regions[j] < set->counts.regions;
        }
    }
    for (size_t e = 0; e < set->counts.seams; e++) {
        holds &= set->seams[e].regions[0] < set->counts.regions && set->seams[e].regions[1] < set->counts.regions;
    }
    for (size_t g = 0; g < set->counts.groups; g++) {
        holds &= set->regions[g].bone < MAX_BONES || set->regions[g].bone == HSB_NONE;
    }
    for (size_t point = part->free_count; point < part->point_count; point++) {
        holds &= set->blends[point].regions[0] < set->counts.groups;
    }
    return holds;
}

void hsb_archive_regions(archive *file, const model_part *part, size_t case_count, region_set *set)
{
    const region_counts *const counts = &set->counts;
    hsb_archive_record(file, "RCNT", &set->counts, sizeof set->counts);
    if (!hsb_archive_check(file,
                           counts->regions > 0 && counts->regions <= MAX_REGIONS && counts->groups <= counts->regions &&
                               counts->seams <= MAX_REGIONS * MAX_REGIONS &&
                               counts->drivers == driver_count(counts->groups, case_count),
                           "the count of regions")) {
        return;
    }
    HSB_ARCHIVE_ARRAY(file, "REGN", set->regions, counts->regions);
    HSB_ARCHIVE_ARRAY(file, "SEAM", set->seams, counts->seams);
    HSB_ARCHIVE_ARRAY(file, "BLND", set->blends, part->point_count);
    HSB_ARCHIVE_ARRAY(file, "GAUG", set->gauges, gauge_count(counts) * counts->drivers);
    HSB_ARCHIVE_ARRAY(file, "SPRD", set->spreads, (size_t)(counts->regions + counts->groups) * counts->regions);
    if (file->loading && file->status == HSSBEM_OK) {
        hsb_archive_check(file, indices_are_valid(part, set), "a region");
    }
}
