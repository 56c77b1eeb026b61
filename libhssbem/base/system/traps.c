/* Reads and writes the processor's trap masks. Standard C cannot tell whether a trap is on, and musl's feholdexcept
 * masks none. */
#include "base/system/traps.h"

#include <stdint.h>

#if defined(__x86_64__)
/* SSE and x87 each have six masks and six flags, in one order. Long doubles and some of BLAS use x87. A set of traps
 * has those of x87 in its low bits, and those of SSE where MXCSR has them. */
enum { X87_MASKS = 0x3f, SSE_SHIFT = 7, SSE_MASKS = X87_MASKS << SSE_SHIFT };

typedef struct mode {
    uint32_t sse;
    uint16_t x87;
} mode;

static mode read_mode(void)
{
    mode now = {0};
    __asm__ volatile("stmxcsr %0\n\tfnstcw %1" : "=m"(now.sse), "=m"(now.x87));
    return now;
}

static uint32_t enabled_traps(void)
{
    const mode now = read_mode();
    return (~now.sse & SSE_MASKS) | (~(uint32_t)now.x87 & X87_MASKS);
}

/* The flags of the trapped exceptions are cleared, since x87 would trap on them at its next instruction. It can only
 * clear all at once, so the others move to SSE, where fetestexcept finds them too. */
static void enable_only(uint32_t traps)
{
    mode next = read_mode();
    uint16_t x87_flags = 0;
    __asm__ volatile("fnstsw %0\n\tfnclex" : "=m"(x87_flags));
    const uint32_t trapped_flags = (traps | traps >> SSE_SHIFT) & X87_MASKS;
    next.sse = (next.sse | SSE_MASKS | (x87_flags & X87_MASKS)) & ~((traps & SSE_MASKS) | trapped_flags);
    next.x87 = (uint16_t)((next.x87 | (uint32_t)X87_MASKS) & ~(traps & X87_MASKS));
    __asm__ volatile("ldmxcsr %0\n\tfldcw %1" : : "m"(next.sse), "m"(next.x87));
}
#elif defined(__aarch64__)
enum { FPCR_TRAPS = 0x9f00 }; /* IOE, DZE, OFE, UFE, IXE and IDE */

static uint64_t read_mode(void)
{
    uint64_t now = 0;
    __asm__ volatile("mrs %0, fpcr" : "=r"(now));
    return now;
}

static uint32_t enabled_traps(void)
{
    return read_mode() & FPCR_TRAPS;
}

static void enable_only(uint32_t traps)
{
    __asm__ volatile("msr fpcr, %0" : : "r"((read_mode() & ~(uint64_t)FPCR_TRAPS) | traps));
}
#else
/* On other processors the traps stay as the host set them. */
static uint32_t enabled_traps(void)
{
    return 0;
}

static void enable_only(uint32_t traps)
{
    (void)traps;
}
#endif

/* These are the host's traps while they are masked, and otherwise 0. */
static _Thread_local uint32_t masked_traps;

bool hsb_mask_traps(void)
{
    const uint32_t traps = enabled_traps();
    if (traps == 0) {
        return false;
    }
    enable_only(0);
    masked_traps = traps;
    return true;
}

bool hsb_unmask_traps(void)
{
    if (masked_traps == 0) {
        return false;
    }
    enable_only(masked_traps);
    masked_traps = 0;
    return true;
}
