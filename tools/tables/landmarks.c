/* Pairs points with their targets. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "listing.h"
#include "tools/console.h"
#include "tools/input.h"
#include "tools/vector.h"

#define NO_PARTNER SIZE_MAX

typedef struct labelled_row {
    const char *label;
    size_t row;
} labelled_row;

static listing read_point_list(const char *path)
{
    if (!is_mesh_input(path)) {
        return read_listing(path, POINT_TABLE, 0);
    }
    hssbem_mesh *const mesh = read_mesh(path, NULL);
    const size_t count = hssbem_mesh_vertex_count(mesh);
    const listing read = {{count, NULL, ALLOCATE(3 * count, double)}, NULL};
    memcpy(read.rows.values, hssbem_mesh_positions(mesh), 3 * count * sizeof(double));
    hssbem_mesh_destroy(mesh);
    return read;
}

static const char *label_of(const listing *list, size_t row)
{
    return list->labels != NULL && list->labels[row] != NULL ? list->labels[row] : "";
}

static int compare_labels(const void *a, const void *b)
{
    return strcmp(((const labelled_row *)a)->label, ((const labelled_row *)b)->label);
}

static labelled_row *sort_by_label(const listing *list)
{
    labelled_row *const sorted = ALLOCATE(list->rows.row_count, labelled_row);
    for (size_t i = 0; i < list->rows.row_count; i++) {
        sorted[i] = (labelled_row){label_of(list, i), i};
    }
    qsort(sorted, list->rows.row_count, sizeof *sorted, compare_labels);
    return sorted;
}

static bool is_unique(const labelled_row *sorted, size_t count, const labelled_row *entry)
{
    return *entry->label != '\0' && (entry == sorted || compare_labels(entry - 1, entry) != 0) &&
           (entry + 1 == sorted + count || compare_labels(entry, entry + 1) != 0);
}

/* Returns for each point the target with its label, if just one of each has it. The lists are equally long. */
static size_t *match_labels(const listing *points, const listing *targets)
{
    const size_t count = points->rows.row_count;
    labelled_row *const from = sort_by_label(points);
    labelled_row *const to = sort_by_label(targets);
    size_t *const partners = ALLOCATE(count, size_t);
    for (size_t i = 0; i < count; i++) {
        const labelled_row *const found = bsearch(&from[i], to, count, sizeof *to, compare_labels);
        const bool matches = found != NULL && is_unique(from, count, &from[i]) && is_unique(to, count, found);
        partners[from[i].row] = matches ? found->row : NO_PARTNER;
    }
    free(from);
    free(to);
    return partners;
}

static landmark_pairs pair_lists(const char *path, const char *targets_path)
{
    listing points = read_point_list(path);
    listing targets = read_point_list(targets_path);
    const size_t count = points.rows.row_count;
    if (targets.rows.row_count != count) {
        fail(EXIT_FILE, "%s has %zu points, but %s has %zu: each landmark needs one target", path, count, targets_path,
             targets.rows.row_count);
    }
    size_t *const partners = match_labels(&points, &targets);
    bool is_by_label = true;
    const char *displaced = NULL; /* a label that the two lists have in different rows */
    for (size_t i = 0; i < count; i++) {
        is_by_label &= partners[i] != NO_PARTNER;
        displaced = partners[i] != NO_PARTNER && partners[i] != i ? label_of(&points, i) : displaced;
    }
    if (!is_by_label && displaced != NULL) {
        warn("%s and %s are paired by order, since their labels differ, but \"%.40s\" is in different rows of the two",
             path, targets_path, displaced);
    }
    landmark_pairs pairs = {0, ALLOCATE(3 * count, double), ALLOCATE(3 * count, double)};
    for (size_t i = 0; i < count; i++) {
        const vector point = vector_at(points.rows.values, i);
        const vector target = vector_at(targets.rows.values, is_by_label ? partners[i] : i);
        if (!isnan(point.x) && !isnan(target.x)) {
            vector_put(pairs.points, pairs.count, point);
            vector_put(pairs.targets, pairs.count++, target);
        }
    }
    if (pairs.count == 0) {
        fail(EXIT_FILE, "no landmark has been placed in both %s and %s", path, targets_path);
    }
    if (pairs.count < count) {
        warn("landmarks that have not been placed in both %s and %s are left out: %zu of %zu", path, targets_path,
             count - pairs.count, count);
    }
    free(partners);
    free_labels(&points);
    free_labels(&targets);
    free_table(&points.rows);
    free_table(&targets.rows);
    return pairs;
}

landmark_pairs read_landmarks(const char *path, const char *targets_path)
{
    if (targets_path != NULL) {
        return pair_lists(path, targets_path);
    }
    table rows = read_table(path, LANDMARK_TABLE, 0);
    const size_t count = rows.row_count;
    const landmark_pairs pairs = {count, ALLOCATE(3 * count, double), ALLOCATE(3 * count, double)};
    for (size_t i = 0; i < count; i++) {
        const vector point = vector_at(rows.values, 2 * i);
        vector_put(pairs.points, i, point);
        vector_put(pairs.targets, i, plus(point, 1, vector_at(rows.values, 2 * i + 1)));
    }
    free_table(&rows);
    return pairs;
}

void free_landmarks(landmark_pairs *pairs)
{
    free(pairs->points);
    free(pairs->targets);
}
