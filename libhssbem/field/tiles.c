/* Tiles are found from the leaves up. Two siblings' tiles of a column become one of their parent if its wavelets see
 * next to nothing of them. */
#include "field/tiles.h"

#include <string.h>

#include "base/array_kernels.h"
#include "base/status.h"

/* Of what is negligible. Tiles down to this are kept for a while, so that their larger siblings can still rise. */
static const float faint = 0.1F;

enum { MIXED = 2 * BATCH_POINTS, MAX_TILE_FLOATS = 3 * INNER_STRESS * BATCH_POINTS };

/* A cluster's tiles that may yet rise, in the order of their columns. One that has risen has a norm of 0. */
typedef struct draft {
    size_t count;
    tile_label *labels;
    float *entries;
} draft;

typedef struct tiler {
    const tile_matrix *made;
    const tile_source *source;
    const array_kernels *arrays;
    size_t tile_floats;
    tile_row *rows;
    tile_label *found; /* workspace, with a label for each column */
    arena *scratch;
    arena *owner;
} tiler;

static float norm_of(const tiler *work, const float *entries)
{
    return sqrtf(work->arrays->dot(work->tile_floats, entries, entries));
}

static float norm_of_unit_values(const cluster *node)
{
    return sqrtf((float)size_round_up(node->count, BATCH_POINTS));
}

static hssbem_status allocate_draft(const tiler *work, size_t count, draft *made)
{
    *made = (draft){0, HSB_ALLOCATE(work->scratch, count, tile_label),
                    HSB_ALLOCATE(work->scratch, count * work->tile_floats, float)};
    return hsb_arena_status(work->scratch);
}

static hssbem_status draft_leaf(const tiler *work, const cluster *node, draft *made)
{
    const tile_source *const source = work->source;
    const float *const all = (const float *)source->evaluate(source->context, node->first);
    size_t count = 0;
    for (uint32_t column = 0; column < source->column_count; column++) {
        work->found[count] = (tile_label){column, norm_of(work, all + column * work->tile_floats)};
        count += work->found[count].norm > faint * source->negligible[column] * norm_of_unit_values(node);
    }
    HSB_TRY(allocate_draft(work, count, made));
    for (; made->count < count; made->count++) {
        const tile_label label = made->labels[made->count] = work->found[made->count];
        memcpy(made->entries + made->count * work->tile_floats, all + label.column * work->tile_floats,
               work->tile_floats * sizeof(float));
    }
    return HSSBEM_OK;
}

/* Applies half of the rows of a mix, given as the columns of `transposed`, to two tiles. */
static float mix_tiles(const tiler *work, const float *transposed, const float *const tiles[2], float *mixed)
{
    memset(mixed, 0, work->tile_floats * sizeof(float));
    for (size_t k = 0; k < 2; k++) {
        work->made->kernels->add_mixed(work->tile_floats / BATCH_POINTS, tiles[k],
                                       transposed + k * BATCH_POINTS * MIXED, mixed);
    }
    return norm_of(work, mixed);
}

static void raise_tiles(const tiler *work, const cluster *node, const draft children[2], draft *made)
{
    const float *const mix = wavelet_mix(work->made->points, node);
    float transposed[MIXED * MIXED];
    for (size_t i = 0; i < (size_t)MIXED * MIXED; i++) {
        transposed[i] = mix[i % MIXED * MIXED + i / MIXED];
    }
    for (size_t i = 0, j = 0; i < children[0].count && j < children[1].count;) {
        tile_label *const labels[2] = {&children[0].labels[i], &children[1].labels[j]};
        const float *const tiles[2] = {children[0].entries + i * work->tile_floats,
                                       children[1].entries + j * work->tile_floats};
        const uint32_t column = labels[0]->column;
        float *const risen = made->entries + made->count * work->tile_floats;
        i += column <= labels[1]->column;
        j += column >= labels[1]->column;
        if (column == labels[1]->column && mix_tiles(work, transposed + BATCH_POINTS, tiles, risen) <=
                                               work->source->negligible[column] * norm_of_unit_values(node)) {
            made->labels[made->count++] = (tile_label){column, mix_tiles(work, transposed, tiles, risen)};
            labels[0]->norm = labels[1]->norm = 0;
        }
    }
}

/* Rounds the tiles that stay with a cluster, and frees its draft. */
static hssbem_status store_tiles(const tiler *work, size_t index, const draft *tiles)
{
    const float unit = norm_of_unit_values(&work->made->points->tree.clusters[index]);
    size_t count = 0;
    for (tile_label *label = tiles->labels; label < tiles->labels + tiles->count; label++) {
        label->norm = label->norm > work->source->negligible[label->column] * unit ? label->norm : 0;
        count += label->norm > 0;
    }
    tile_label *labels = HSB_ALLOCATE(work->owner, count, tile_label);
    int16_t *entries = HSB_ALLOCATE(work->owner, count * work->tile_floats, int16_t);
    HSB_TRY(hsb_arena_status(work->owner));
    work->rows[index] = (tile_row){count, labels, entries};
    for (size_t n = 0; n < tiles->count; n++) {
        if (tiles->labels[n].norm > 0) {
            const float steps = INT16_MAX / tiles->labels[n].norm;
            *labels++ = tiles->labels[n];
            for (size_t i = 0; i < work->tile_floats; i++) {
                *entries++ = (int16_t)lrintf(steps * tiles->entries[n * work->tile_floats + i]);
            }
        }
    }
    hsb_arena_drop(work->scratch, tiles->labels);
    hsb_arena_drop(work->scratch, tiles->entries);
    return HSSBEM_OK;
}

static hssbem_status draft_cluster(const tiler *work, size_t index, draft *made)
{
    const cluster *const node = &work->made->points->tree.clusters[index];
    if (cluster_is_leaf(node)) {
        return draft_leaf(work, node, made);
    }
    draft children[2];
    HSB_TRY(draft_cluster(work, node->children[0], &children[0]));
    HSB_TRY(draft_cluster(work, node->children[1], &children[1]));
    HSB_TRY(allocate_draft(work, size_min(children[0].count, children[1].count), made));
    raise_tiles(work, node, children, made);
    HSB_TRY(store_tiles(work, node->children[0], &children[0]));
    return store_tiles(work, node->children[1], &children[1]);
}

static hssbem_status find_tiles(const tiler *work)
{
    HSB_TRY(hsb_arena_status(work->owner));
    HSB_TRY(hsb_arena_status(work->scratch));
    draft root;
    HSB_TRY(draft_cluster(work, 0, &root));
    return store_tiles(work, 0, &root);
}

hssbem_status hsb_tiles_create(const wavelet_basis *points, inner_field field, const tile_source *source, arena *owner,
                               tile_matrix *made)
{
    const cpu_target target = hsb_cpu_target();
    const size_t count = points->tree.cluster_count;
    arena scratch = {0};
    const tiler work = {.made = made,
                        .source = source,
                        .arrays = HSB_FOR_TARGET(hsb_array_kernels, target),
                        .tile_floats = (size_t)3 * field * BATCH_POINTS,
                        .rows = HSB_ALLOCATE(owner, count, tile_row),
                        .found = HSB_ALLOCATE(&scratch, source->column_count, tile_label),
                        .scratch = &scratch,
                        .owner = owner};
    *made = (tile_matrix){field, points, work.rows, HSB_ALLOCATE(owner, count * field * BATCH_POINTS, float),
                          HSB_FOR_TARGET(hsb_tile_kernels, target)};
    const hssbem_status status = find_tiles(&work);
    hsb_arena_free(&scratch);
    return status;
}

void hsb_tiles_multiply(const tile_matrix *a, const float *columns, float negligible)
{
    const cluster_tree *const tree = &a->points->tree;
    for (size_t c = 0; c < tree->cluster_count; c++) {
        const cluster *const node = &tree->clusters[c];
        float *const results = memset(tile_results(a, c), 0, (size_t)a->field * BATCH_POINTS * sizeof(float));
        if (node->parent != HSB_NONE) {
            const cluster *const parent = &tree->clusters[node->parent];
            const float *const half = wavelet_mix(a->points, parent) + (parent->children[0] == c ? 0 : BATCH_POINTS);
            a->kernels->add_mixed(a->field, tile_results(a, node->parent), half, results);
        }
        a->kernels->add_tiles(&a->rows[c], a->field, columns, negligible * norm_of_unit_values(node), results);
    }
}
