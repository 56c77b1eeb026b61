/* Counting the owners of an immutable handle that threads share. */
#ifndef HSB_BASE_REFERENCES_H
#define HSB_BASE_REFERENCES_H

#include <stdatomic.h>
#include <stdbool.h>

/* A handle points to this, so that it can be shared through a const pointer. */
typedef struct reference_count {
    void *handle;
    atomic_size_t others; /* owners besides the first */
} reference_count;

/* Returns the new owner's handle. */
static inline void *hsb_reference_add(reference_count *references)
{
    atomic_fetch_add_explicit(&references->others, 1, memory_order_relaxed);
    return references->handle;
}

/* Returns true for the last owner, who then frees the handle. */
static inline bool hsb_reference_remove(reference_count *references)
{
    return atomic_fetch_sub_explicit(&references->others, 1, memory_order_acq_rel) == 0;
}

#endif
