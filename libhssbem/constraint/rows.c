/* The store of rows. It finds remembered forces by open addressing. */
#include "constraint/rows.h"

#include <string.h>

/* A table of this many bits is at most half full. */
static unsigned bits_for(size_t count)
{
    unsigned bits = 1;
    while (((size_t)1 << bits) < 2 * count) {
        bits++;
    }
    return bits;
}

row_store hsb_rows_allocate(size_t row_capacity, size_t term_capacity, arena *owner)
{
    return (row_store){.rows = HSB_ALLOCATE(owner, row_capacity, constraint_row),
                       .terms = HSB_ALLOCATE(owner, term_capacity, row_term),
                       .remembered = HSB_ALLOCATE(owner, row_capacity, keyed_force),
                       .table = HSB_ALLOCATE(owner, (size_t)1 << bits_for(row_capacity), uint32_t),
                       .table_bits = 1};
}

/* The entry that holds a key, or the free one where it belongs. The hash is Fibonacci's. */
static uint32_t *entry_of(const row_store *store, uint64_t key)
{
    const size_t mask = ((size_t)1 << store->table_bits) - 1;
    size_t at = (size_t)((key ^ key >> 29) * UINT64_C(0x9e3779b97f4a7c15) >> (64 - store->table_bits));
    while (store->table[at] != 0 && store->remembered[store->table[at] - 1].key != key) {
        at = (at + 1) & mask;
    }
    return &store->table[at];
}

void hsb_rows_copy(const row_store *from, row_store *to)
{
    to->count = from->count;
    to->term_count = from->term_count;
    to->is_solved = from->is_solved;
    to->table_bits = from->table_bits;
    memcpy(to->terms, from->terms, from->term_count * sizeof(row_term));
    for (size_t i = 0; i < from->count; i++) {
        to->rows[i] = from->rows[i];
        to->rows[i].terms = to->terms + (from->rows[i].terms - from->terms);
    }
    for (size_t at = 0; at < (size_t)1 << from->table_bits; at++) {
        const uint32_t entry = to->table[at] = from->table[at];
        if (entry != 0) {
            to->remembered[entry - 1] = from->remembered[entry - 1];
        }
    }
}

void hsb_rows_clear(row_store *store)
{
    if (store->is_solved) {
        store->table_bits = bits_for(store->count);
        memset(store->table, 0, sizeof(uint32_t) << store->table_bits);
        for (uint32_t i = 0; i < store->count; i++) {
            store->remembered[i] = (keyed_force){store->rows[i].key, store->rows[i].force};
            *entry_of(store, store->rows[i].key) = i + 1;
        }
    }
    store->count = store->term_count = 0;
    store->is_solved = false;
}

void hsb_rows_forget(row_store *store)
{
    store->count = 0;
    store->is_solved = true;
    hsb_rows_clear(store);
}

constraint_row *hsb_rows_add(row_store *store, uint64_t key, row_law law, uint32_t direction_count, uint32_t term_count)
{
    const uint32_t entry = *entry_of(store, key);
    constraint_row *const added = &store->rows[store->count++];
    added->key = key;
    added->law = law;
    added->direction_count = direction_count;
    added->term_count = term_count;
    added->terms = store->terms + store->term_count;
    added->matrices = NULL;
    added->friction = 0;
    added->force = entry != 0 ? store->remembered[entry - 1].force : (vec3){0, 0, 0};
    added->slides = false;
    store->term_count += term_count;
    return added;
}
