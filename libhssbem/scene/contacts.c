/* Keeping contacts from one search to the next. */
#include "scene/contacts.h"

#include <string.h>

#include "base/status.h"

/* A table of this many bits is at most half full. */
static unsigned bits_for(size_t count)
{
    unsigned bits = 1;
    while (((size_t)1 << bits) < 2 * count) {
        bits++;
    }
    return bits;
}

hssbem_status hsb_contacts_create(size_t capacity, const contact_finder *from, arena *owner, contact_finder **finder)
{
    contact_finder *const made = HSB_ALLOCATE(owner, 1, contact_finder);
    const contact_finder empty = {.capacity = capacity,
                                  .found = HSB_ALLOCATE(owner, capacity, scene_contact),
                                  .old = HSB_ALLOCATE(owner, capacity, scene_contact),
                                  .table = HSB_ALLOCATE(owner, (size_t)1 << bits_for(capacity), uint32_t)};
    HSB_TRY(hsb_arena_status(owner));
    *made = empty;
    if (from != NULL) {
        made->count = size_min(from->count, capacity);
        made->old_count = size_min(from->old_count, capacity);
        memcpy(made->found, from->found, made->count * sizeof(scene_contact));
        memcpy(made->old, from->old, made->old_count * sizeof(scene_contact));
    }
    *finder = made;
    return HSSBEM_OK;
}

/* The entry that holds a key, or the free one where it belongs. The hash is Fibonacci's. */
static uint32_t *entry_of(const contact_finder *finder, uint64_t key)
{
    const size_t mask = ((size_t)1 << finder->table_bits) - 1;
    size_t at = (size_t)((key ^ key >> 29) * UINT64_C(0x9e3779b97f4a7c15) >> (64 - finder->table_bits));
    while (finder->table[at] != 0 && finder->old[finder->table[at] - 1].key != key) {
        at = (at + 1) & mask;
    }
    return &finder->table[at];
}

void hsb_contacts_begin(contact_finder *finder, bool follows_solve)
{
    *finder = (contact_finder){.capacity = finder->capacity,
                               .found = finder->old,
                               .old_count = finder->count,
                               .old = finder->found,
                               .table = finder->table,
                               .table_bits = bits_for(finder->count),
                               .follows_solve = follows_solve,
                               .agrees = true};
    memset(finder->table, 0, sizeof(uint32_t) << finder->table_bits);
    for (uint32_t i = 0; i < finder->old_count; i++) {
        *entry_of(finder, finder->old[i].key) = i + 1;
        finder->old_force += vec3_dot(finder->old[i].force, finder->old[i].normal);
    }
}

const scene_contact *hsb_contacts_recall(const contact_finder *finder, uint64_t key)
{
    const uint32_t entry = *entry_of(finder, key);
    return entry != 0 ? &finder->old[entry - 1] : NULL;
}

static bool matters_less(const scene_contact *a, const scene_contact *b)
{
    return contact_touches(a) != contact_touches(b) ? contact_touches(b) : a->gap > b->gap;
}

/* Puts a contact into a heap, at this place or below it. The one that matters least is on top. */
static void sift_down(scene_contact *heap, size_t count, size_t at, scene_contact sifted)
{
    for (size_t child = 2 * at + 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && matters_less(&heap[child + 1], &heap[child]);
        if (!matters_less(&heap[child], &sifted)) {
            break;
        }
        heap[at] = heap[child];
    }
    heap[at] = sifted;
}

static void add_to_full_list(contact_finder *finder, const scene_contact *contact)
{
    for (size_t at = finder->has_overflowed ? 0 : finder->count / 2; at-- > 0;) {
        sift_down(finder->found, finder->count, at, finder->found[at]);
    }
    finder->has_overflowed = true;
    if (matters_less(&finder->found[0], contact)) {
        sift_down(finder->found, finder->count, 0, *contact);
    }
}

/* A contact that sticks remembers where, so that the errors of the solves do not add up to a creep. */
static vec3 inherited_slip(const contact_finder *finder, const contact_change *change)
{
    const scene_contact *const old = change->old;
    if (old != NULL && (finder->follows_solve || (contact_touches(old) && !old->slides))) {
        return vec3_add(old->slip, change->motion);
    }
    return finder->follows_solve ? (vec3){0, 0, 0} : change->motion;
}

void hsb_contacts_add(contact_finder *finder, scene_contact *contact, const contact_change *change)
{
    const scene_contact *const old = change->old;
    const bool touched = contact_touches(old);
    contact->force = touched ? old->force : (vec3){0, 0, 0};
    contact->slides = touched && old->slides;
    if (contact->friction > 0) {
        const vec3 slip = inherited_slip(finder, change);
        contact->slip = vec3_add_scaled(slip, -vec3_dot(slip, contact->normal), contact->normal);
    }
    /* The solver answers for the gap that it was told of, and only the rest counts here. */
    const double expected = old != NULL ? old->gap + vec3_dot(old->normal, change->motion) : 0;
    const double pressed = touched ? vec3_dot(old->force, old->normal) : 0;
    const double give = touched ? (contact->compliance - old->compliance) * pressed : 0;
    const double error = touched ? fabs(contact->gap + give - expected) : (expected < 0 ? expected : 0) - contact->gap;
    finder->agrees = finder->agrees && error <= change->slack;
    finder->kept_force += pressed;
    if (finder->count < finder->capacity) {
        finder->found[finder->count++] = *contact;
    } else {
        add_to_full_list(finder, contact);
    }
}
