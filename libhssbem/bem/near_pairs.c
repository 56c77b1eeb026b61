/* A table of near pairs, by rows. Each row is searched twice: first only to count. */
#include "bem/near_pairs.h"

#include <string.h>

#include "base/sizes.h"
#include "base/status.h"

enum {
    /* An even mesh has about 130 pairs in a row. But long slivers can be near every other triangle, so the longest rows
     * are cut short until the mean is within this. */
    MAX_MEAN_LENGTH = 400,
    STRIP_ROWS = 1024 /* between reports of progress */
};

typedef struct pair_search {
    const pair_kernels *kernels;
    size_t count;
    panel *panels;
    vec3 *centroids; /* Those of the panels lie too far apart in memory to be searched fast. */
    size_t first;
    near_pairs *table;
} pair_search;

/* With no list it only counts. */
static size_t list_row(const pair_search *search, size_t row, size_t max_length, uint32_t *partners)
{
    const panel *const larger = &search->panels[row];
    const double reach = NEAR_CLEARANCE * larger->radius;
    size_t length = 0;
    for (uint32_t t = 0; t < search->count && length < max_length; t++) {
        if (vec3_squared_distance(larger->centroid, search->centroids[t]) < reach * reach &&
            !panel_is_smaller(larger, &search->panels[t])) {
            if (partners != NULL) {
                partners[length] = t;
            }
            length++;
        }
    }
    return length;
}

static void count_row(void *job, size_t row)
{
    const pair_search *const search = job;
    search->table->starts[row + 1] = list_row(search, row, search->count, NULL);
}

/* Turns the lengths of the rows into their starts. */
static void place_rows(size_t count, size_t *starts)
{
    size_t max_length = 2 * count;
    for (size_t total = SIZE_MAX; total > MAX_MEAN_LENGTH * count;) {
        max_length /= 2;
        total = 0;
        for (size_t t = 0; t < count; t++) {
            total += size_min(starts[t + 1], max_length);
        }
    }
    for (size_t t = 0; t < count; t++) {
        starts[t + 1] = starts[t] + size_min(starts[t + 1], max_length);
    }
}

static void fill_row(void *job, size_t index)
{
    const pair_search *const search = job;
    const near_pairs *const table = search->table;
    const size_t row = search->first + index;
    list_row(search, row, table->starts[row + 1] - table->starts[row], table->partners + table->starts[row]);
    for (size_t k = table->starts[row]; k < table->starts[row + 1]; k++) {
        table->integrals[k] =
            hsb_integrate_near_pair(search->kernels, &search->panels[row], &search->panels[table->partners[k]]);
    }
}

hssbem_status hsb_find_near_pairs(const surface *shape, const thread_pool *pool, arena *owner, near_pairs *found)
{
    const size_t count = shape->triangle_count;
    pair_search search = {.kernels = HSB_FOR_TARGET(hsb_pair_kernels, hsb_cpu_target()),
                          .count = count,
                          .panels = HSB_ALLOCATE(owner, count, panel),
                          .centroids = HSB_ALLOCATE(owner, count, vec3),
                          .table = found};
    *found = (near_pairs){.starts = HSB_ALLOCATE(owner, count + 1, size_t)};
    HSB_TRY(hsb_arena_status(owner));
    for (size_t t = 0; t < count; t++) {
        search.panels[t] = hsb_panel(shape, t);
        search.centroids[t] = search.panels[t].centroid;
    }
    hsb_parallel_for(pool, count, count_row, &search);
    place_rows(count, found->starts);
    found->partners = HSB_ALLOCATE(owner, found->starts[count], uint32_t);
    found->integrals = HSB_ALLOCATE(owner, found->starts[count], pair_integrals);
    HSB_TRY(hsb_arena_status(owner));
    for (search.first = 0; search.first < count; search.first += STRIP_ROWS) {
        HSB_TRY(hsb_report(pool, (double)search.first / (double)count));
        hsb_parallel_for(pool, size_min(STRIP_ROWS, count - search.first), fill_row, &search);
    }
    hsb_arena_drop(owner, search.panels);
    hsb_arena_drop(owner, search.centroids);
    return HSSBEM_OK;
}

void hsb_drop_near_pairs(arena *owner, near_pairs *known)
{
    hsb_arena_drop(owner, known->starts);
    hsb_arena_drop(owner, known->partners);
    hsb_arena_drop(owner, known->integrals);
    *known = (near_pairs){0};
}

double hsb_guess_near_pairs(size_t triangle_count)
{
    const double usual_row_length = 250; /* on organs */
    return (double)triangle_count * fmin(0.4 * (double)triangle_count, usual_row_length);
}

/* Returns NULL if the row lacks the pair. */
static const pair_integrals *look_up(const near_pairs *known, size_t row, size_t partner)
{
    size_t place = known->starts[row];
    for (size_t left = known->starts[row + 1] - place; left > 1; left -= left / 2) {
        place += known->partners[place + left / 2] <= partner ? left / 2 : 0;
    }
    return place < known->starts[row + 1] && known->partners[place] == partner ? &known->integrals[place] : NULL;
}

static const pair_integrals *find_pair(const near_pairs *known, const panel *one, size_t number, const panel *other,
                                       size_t other_number)
{
    const bool is_reversed = panel_is_smaller(one, other);
    return known->starts != NULL
               ? look_up(known, is_reversed ? other_number : number, is_reversed ? number : other_number)
               : NULL;
}

static void read_pair(const pair_integrals *found, const pair_kernels *kernels, const panel *one, const panel *other,
                      pair_integrals *pair)
{
    if (found == NULL) {
        *pair = hsb_integrate_near_pair(kernels, one, other);
        return;
    }
    const size_t first = panel_is_smaller(one, other);
    memcpy(pair->dyads, found->dyads, sizeof pair->dyads);
    memcpy(pair->layers[0], found->layers[first], sizeof pair->layers[0]);
    memcpy(pair->layers[1], found->layers[1 - first], sizeof pair->layers[1]);
}

pair_integrals hsb_near_pair(const near_pairs *known, const pair_kernels *kernels, const panel *one, size_t number,
                             const panel *other, size_t other_number)
{
    pair_integrals pair;
    read_pair(find_pair(known, one, number, other, other_number), kernels, one, other, &pair);
    return pair;
}

void hsb_recall_pairs(const near_pairs *known, const pair_kernels *kernels, const panel *one, size_t number,
                      size_t count, const panel *others, const uint32_t *numbers, const panel_group *group,
                      pair_integrals integrals[GROUP_SIZE])
{
    unsigned near_mask = 0;
    const pair_integrals *found[GROUP_SIZE] = {0};
    for (size_t i = 0; i < count; i++) {
        if (panels_are_near(one, &others[i])) {
            near_mask |= 1U << i;
            found[i] = find_pair(known, one, number, &others[i], numbers[i]);
        }
        if (found[i] != NULL) { /* The table is larger than the caches. */
            __builtin_prefetch(found[i]->dyads);
            __builtin_prefetch(&found[i]->layers[1][2]);
        }
    }
    if (near_mask + 1 < 1U << count) {
        kernels->sum_far(one, group, integrals);
    }
    for (size_t i = 0; near_mask >> i != 0; i++) {
        if ((near_mask >> i & 1) != 0) {
            read_pair(found[i], kernels, one, &others[i], &integrals[i]);
        }
    }
}
