/* Blending cells, and saving and loading them. */
#include "model/cells.h"

#include <float.h>

#include "model/hidden.h"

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

cell_blend hsb_blend_of_cell_scores(size_t count, double *scores)
{
    cell_blend blend;
    double kept[CELL_BLEND_SIZE + 1];
    for (size_t j = 0; j < CELL_BLEND_SIZE; j++) {
        blend.cells[j] = (uint8_t)take_best(count, scores, &kept[j]);
    }
    take_best(count, scores, &kept[CELL_BLEND_SIZE]);
    const double cut = kept[0] > kept[CELL_BLEND_SIZE] ? kept[CELL_BLEND_SIZE] : 0;
    double sum = DBL_MIN;
    for (size_t j = 0; j < CELL_BLEND_SIZE; j++) {
        sum += kept[j] -= cut;
    }
    for (size_t j = 0; j < CELL_BLEND_SIZE; j++) {
        blend.weights[j] = (float)(kept[j] / sum);
    }
    return blend;
}

cell_blend hsb_cell_blend_inside(const model_part *part, const cell_set *set, vec3 position, const bool *is_left_out)
{
    const double min_square = 1e-20; /* keeps a point of the surface finite */
    double scores[MAX_CELLS] = {0};
    for (size_t point = 0; point < part->point_count; point++) {
        const double square = vec3_squared_distance(part->points[point], position) + min_square;
        const double nearness = is_left_out != NULL && is_left_out[point] ? 0 : 1 / (square * square * square);
        for (size_t j = 0; j < CELL_BLEND_SIZE; j++) {
            scores[set->blends[point].cells[j]] += nearness * (double)set->blends[point].weights[j];
        }
    }
    return hsb_blend_of_cell_scores(set->count, scores);
}

static void archive_plan(archive *file, cell_set *set)
{
    uint64_t counts[2] = {set->main_count, set->plan.count};
    hsb_archive_record(file, "KPCT", counts, sizeof counts);
    hsb_archive_check(file, counts[0] <= set->count, "the count of cells");
    set->main_count = counts[0];
    set->plan.count = counts[1];
    HSB_ARCHIVE_ARRAY(file, "KPLN", set->plan.steps, set->plan.count);
    for (size_t k = 0; file->status == HSSBEM_OK && k < set->plan.count; k++) {
        hsb_archive_check(file, partition_step_is_valid(&set->plan.steps[k]), "the slicing of the cells");
    }
}

void hsb_archive_cells(archive *file, const model_part *part, size_t padded_rows, cell_set *set)
{
    uint64_t count = set->count;
    hsb_archive_record(file, "KCNT", &count, sizeof count);
    if (!hsb_archive_check(file, count <= MAX_CELLS, "the count of cells") || count == 0) {
        return;
    }
    set->count = count;
    const size_t size = CELL_ROWS * set->count;
    HSB_ARCHIVE_ARRAY(file, "CELL", set->cells, set->count);
    HSB_ARCHIVE_ARRAY(file, "KBLD", set->blends, part->point_count);
    HSB_ARCHIVE_ARRAY(file, "KSTF", set->stiffness, size * size);
    HSB_ARCHIVE_ARRAY(file, "KSHP", set->shapes, padded_rows * cell_width(set));
    HSB_ARCHIVE_ARRAY(file, "KLOD", set->case_loads, size * (GRAVITY_CASE_COUNT + part_cavity_count(part)));
    HSB_ARCHIVE_ARRAY(file, "KORD", set->order, set->count);
    HSB_ARCHIVE_ARRAY(file, "KVAR", set->variation, variation_size(set->count));
    if (part->hidden != NULL) {
        HSB_ARCHIVE_ARRAY(file, "KHID", set->hidden_states, size * hidden_state_size(part->hidden));
        HSB_ARCHIVE_ARRAY(file, "KSHL", set->shell_states,
                          3 * part->hidden->shape.vertex_count * hidden_state_size(part->hidden));
    }
    archive_plan(file, set);
    bool is_placed[MAX_CELLS] = {false};
    for (size_t p = 0; file->status == HSSBEM_OK && p < set->count; p++) {
        if (hsb_archive_check(file, set->order[p] < count && !is_placed[set->order[p]], "the order of the cells")) {
            is_placed[set->order[p]] = true;
        }
    }
    for (size_t k = 0; file->loading && file->status == HSSBEM_OK && k < CELL_BLEND_SIZE * part->point_count; k++) {
        hsb_archive_check(file, set->blends[k / CELL_BLEND_SIZE].cells[k % CELL_BLEND_SIZE] < count, "a point's cell");
    }
}
