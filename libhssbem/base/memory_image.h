/* An image is a copy of the blocks of some arenas. It is written back to where it came from, so pointers hold. */
#ifndef HSB_BASE_MEMORY_IMAGE_H
#define HSB_BASE_MEMORY_IMAGE_H

#include "base/memory.h"

/* An empty image is {0}. The calls that plan one allocate in an arena, which must be checked before it is used. */
typedef struct memory_image {
    struct image_piece *pieces;
    char *bytes;
} memory_image;

/* Plans to copy every block of an arena. */
void hsb_image_add(memory_image *image, const arena *source, arena *owner);

/* Plans to leave alone some bytes of one block that has been added. */
void hsb_image_leave_out(memory_image *image, const void *start, size_t size, arena *owner);

/* Ends the plan, and makes room for the copy. */
void hsb_image_allocate(memory_image *image, arena *owner);

/* The arenas must still have the blocks that they had when they were added. Frame-safe. */
void hsb_image_save(const memory_image *image);
void hsb_image_restore(const memory_image *image);

#endif
