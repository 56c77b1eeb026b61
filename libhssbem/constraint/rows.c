/* The store of rows. */
#include "constraint/rows.h"

#include <string.h>

row_store hsb_rows_allocate(size_t row_capacity, size_t term_capacity, arena *owner)
{
    return (row_store){.rows = HSB_ALLOCATE(owner, row_capacity, constraint_row),
                       .terms = HSB_ALLOCATE(owner, term_capacity, row_term),
                       .remembered = HSB_ALLOCATE(owner, row_capacity, vec3),
                       .table = key_table_allocate(row_capacity, owner)};
}

void hsb_rows_copy(const row_store *from, row_store *to)
{
    to->count = from->count;
    to->term_count = from->term_count;
    to->is_solved = from->is_solved;
    memcpy(to->terms, from->terms, from->term_count * sizeof(row_term));
    for (size_t i = 0; i < from->count; i++) {
        to->rows[i] = from->rows[i];
        to->rows[i].terms = to->terms + (from->rows[i].terms - from->terms);
    }
    key_table_clear(&to->table, from->table.count);
    for (size_t i = 0; i < from->table.count; i++) {
        to->remembered[i] = from->remembered[i];
        key_table_add(&to->table, from->table.keys[i]);
    }
}

void hsb_rows_clear(row_store *store)
{
    if (store->is_solved) {
        key_table_clear(&store->table, store->count);
        for (size_t i = 0; i < store->count; i++) {
            store->remembered[i] = store->rows[i].force;
            key_table_add(&store->table, store->rows[i].key);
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
    const uint32_t last = key_table_find(&store->table, key);
    constraint_row *const added = &store->rows[store->count++];
    added->key = key;
    added->law = law;
    added->direction_count = direction_count;
    added->term_count = term_count;
    added->terms = store->terms + store->term_count;
    added->matrices = NULL;
    added->friction = 0;
    added->is_internal = false;
    added->proxy = HSB_NONE;
    added->force = last != HSB_NONE ? store->remembered[last] : (vec3){0, 0, 0};
    added->slides = false;
    store->term_count += term_count;
    return added;
}
