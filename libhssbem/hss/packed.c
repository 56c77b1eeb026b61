/* Where each block of a packed matrix lies. */
#include "hss/packed.h"

#include "base/status.h"

enum { MAX_LEAF_POINTS = 1024 };

_Static_assert((int)RANK_STEP == (int)COLUMN_STEP, "a basis must have a width that the kernels take");

static bool columns_are_valid(size_t columns, size_t float_columns)
{
    return (columns | float_columns) % COLUMN_STEP == 0 && float_columns <= columns;
}

static bool cluster_is_valid(const packed_hss *packed, size_t c)
{
    const cluster *const node = &packed->tree.clusters[c];
    const cluster_shape *const shape = &packed->shapes[c];
    bool is_valid = (!cluster_is_leaf(node) || node->count <= MAX_LEAF_POINTS) &&
                    (!packed->symmetric || shape->ranks[0] == shape->ranks[1]);
    for (size_t space = 0; space < 2; space++) {
        is_valid &=
            columns_are_valid(shape->ranks[space], shape->basis_floats[space]) &&
            columns_are_valid(c > 0 ? packed->shapes[node->parent].ranks[space] : 0, shape->transfer_floats[space]);
    }
    return is_valid;
}

static bool coupling_is_valid(const packed_hss *packed, const coupling_shape *coupling)
{
    const size_t sizes[2] = {PANEL_ROWS * (size_t)coupling->panels, coupling->columns};
    for (size_t space = 0; space < 2; space++) {
        const size_t c = coupling->clusters[space];
        if (c >= packed->tree.cluster_count || (coupling->is_near && !cluster_is_leaf(&packed->tree.clusters[c])) ||
            sizes[space] > (coupling->is_near ? padded_leaf_rows(&packed->tree.clusters[c])
                                              : size_round_up(packed->shapes[c].ranks[space], PANEL_ROWS))) {
            return false;
        }
    }
    /* A product takes parts of a near block, so that must be whole. */
    const cluster *const clusters = packed->tree.clusters;
    const bool is_whole =
        sizes[HSS_ROWS] >= ROWS_PER_POINT * (size_t)clusters[coupling->clusters[HSS_ROWS]].count &&
        sizes[HSS_COLUMNS] >= ROWS_PER_POINT * (size_t)clusters[coupling->clusters[HSS_COLUMNS]].count;
    return (is_whole || !coupling->is_near) && columns_are_valid(coupling->columns, coupling->float_columns);
}

static bool shapes_are_valid(const packed_hss *packed)
{
    bool are_valid = true;
    for (size_t c = 0; c < packed->tree.cluster_count; c++) {
        are_valid &= cluster_is_valid(packed, c);
    }
    for (size_t k = 0; k < packed->coupling_count; k++) {
        are_valid &= coupling_is_valid(packed, &packed->couplings[k]);
    }
    return are_valid;
}

static block next_block(void *data, size_t *offset, size_t rows, uint16_t columns, uint16_t float_columns)
{
    const block made = {data != NULL ? (char *)data + *offset : NULL, (uint16_t)size_divide_up(rows, PANEL_ROWS),
                        columns, float_columns, 0};
    *offset += made.panels * block_panel_bytes(&made);
    return made;
}

/* Gives each block its place in `data`, which may be NULL, and returns the bytes that they take. */
static size_t lay_out(const packed_hss *packed, void *data)
{
    size_t offset = 0;
    for (size_t c = 0; c < packed->tree.cluster_count; c++) {
        const cluster *const node = &packed->tree.clusters[c];
        const cluster_shape *const shape = &packed->shapes[c];
        packed_cluster *const own = &packed->clusters[c];
        for (size_t space = 0; space < (packed->symmetric ? 1 : 2); space++) {
            own->transfers[space] = own->transfers[HSS_COLUMNS] =
                next_block(data, &offset, shape->ranks[space], c > 0 ? packed->shapes[node->parent].ranks[space] : 0,
                           shape->transfer_floats[space]);
            own->bases[space] = own->bases[HSS_COLUMNS] =
                next_block(data, &offset, cluster_is_leaf(node) ? padded_leaf_rows(node) : 0, shape->ranks[space],
                           shape->basis_floats[space]);
        }
    }
    for (size_t k = 0; k < packed->coupling_count; k++) {
        const coupling_shape *const coupling = &packed->couplings[k];
        packed->coupling_blocks[k] = next_block(data, &offset, PANEL_ROWS * (size_t)coupling->panels, coupling->columns,
                                                coupling->float_columns);
    }
    return offset;
}

static void place_vectors(packed_hss *packed)
{
    packed->padded_rows = 0;
    packed->coefficient_count = 0;
    for (size_t c = 0; c < packed->tree.cluster_count; c++) {
        const cluster *const node = &packed->tree.clusters[c];
        const uint16_t *const ranks = packed->shapes[c].ranks;
        packed->clusters[c].first_row = (uint32_t)packed->padded_rows;
        packed->clusters[c].first_coefficient = (uint32_t)packed->coefficient_count;
        packed->coefficient_count += size_round_up(size_max(ranks[0], ranks[1]), PANEL_ROWS);
        if (cluster_is_leaf(node)) {
            for (uint32_t i = 0; i < node->count; i++) {
                packed->point_rows[node->first + i] = (uint32_t)packed->padded_rows + ROWS_PER_POINT * i;
                packed->point_leaves[node->first + i] = (uint32_t)c;
            }
            packed->padded_rows += padded_leaf_rows(node);
        }
    }
    packed->clusters[packed->tree.cluster_count].first_coefficient = (uint32_t)packed->coefficient_count;
}

/* The first space whose cluster is a source of the coupling. */
static size_t first_source(const packed_hss *packed, const coupling_shape *coupling)
{
    return packed->symmetric && coupling->clusters[0] != coupling->clusters[1] ? HSS_ROWS : HSS_COLUMNS;
}

/* A counting sort, which fills each cluster's run from its end. */
static void list_uses(const packed_hss *packed)
{
    for (size_t k = 0; k < packed->coupling_count; k++) {
        for (size_t space = first_source(packed, &packed->couplings[k]); space < 2; space++) {
            packed->clusters[packed->couplings[k].clusters[space]].first_use++;
        }
    }
    for (size_t c = 0; c < packed->tree.cluster_count; c++) {
        packed->clusters[c + 1].first_use += packed->clusters[c].first_use;
    }
    for (size_t k = packed->coupling_count; k-- > 0;) {
        const coupling_shape *const coupling = &packed->couplings[k];
        for (size_t space = first_source(packed, coupling); space < 2; space++) {
            packed->uses[--packed->clusters[coupling->clusters[space]].first_use] = (coupling_use){
                coupling->clusters[1 - space], coupling->is_near != 0, space == HSS_ROWS, packed->coupling_blocks[k]};
        }
    }
}

hssbem_status hsb_packed_open(packed_hss *packed, arena *owner)
{
    packed->clusters = HSB_ALLOCATE(owner, packed->tree.cluster_count + 1, packed_cluster);
    packed->coupling_blocks = HSB_ALLOCATE(owner, packed->coupling_count, block);
    packed->uses = HSB_ALLOCATE(owner, (packed->symmetric ? 2 : 1) * packed->coupling_count, coupling_use);
    packed->point_rows = HSB_ALLOCATE(owner, packed->tree.clusters[0].count, uint32_t);
    packed->point_leaves = HSB_ALLOCATE(owner, packed->tree.clusters[0].count, uint32_t);
    HSB_TRY(hsb_arena_status(owner));
    if (!shapes_are_valid(packed) || (packed->data != NULL && lay_out(packed, NULL) != packed->byte_count)) {
        return HSB_FAIL(HSSBEM_ERROR_CORRUPT, "the blocks of a compressed matrix do not fit its tree");
    }
    if (packed->data == NULL) {
        packed->byte_count = lay_out(packed, NULL);
        packed->data = hsb_arena_allocate(owner, packed->byte_count, 1);
        HSB_TRY(hsb_arena_status(owner));
    }
    lay_out(packed, packed->data);
    place_vectors(packed);
    list_uses(packed);
    return HSSBEM_OK;
}
