/* Keeps a host's floating-point traps out of the library, whose arithmetic relies on IEEE 754's infinities and NaNs, as
 * that of LAPACK does. For a host that traps nothing, these only read the processor's mode. None makes a system call.
 */
#ifndef HSB_BASE_SYSTEM_TRAPS_H
#define HSB_BASE_SYSTEM_TRAPS_H

#include <stdbool.h>

/* Masks this thread's traps until the block ends. Every public function that computes opens with it, which
 * scripts/check-traps enforces. Threads that start meanwhile inherit the masks. */
#define HSB_MASK_TRAPS __attribute__((cleanup(hsb_end_masking), unused)) const bool has_masked_ = hsb_mask_traps()

/* Gives the host its traps back until the block ends. It goes before each call of a host's callback. */
#define HSB_UNMASK_TRAPS                                                                                               \
    __attribute__((cleanup(hsb_end_unmasking), unused)) const bool has_unmasked_ = hsb_unmask_traps()

/* Each returns whether it changed the mode. */
bool hsb_mask_traps(void);
bool hsb_unmask_traps(void);

static inline void hsb_end_masking(const bool *has_masked)
{
    if (*has_masked) {
        hsb_unmask_traps();
    }
}

static inline void hsb_end_unmasking(const bool *has_unmasked)
{
    if (*has_unmasked) {
        hsb_mask_traps();
    }
}

#endif
