/* Copying the blocks of arenas out, and back. */
#include "base/memory_image.h"

#include <stdint.h>
#include <string.h>

typedef struct image_piece {
    char *start;
    size_t size;
    struct image_piece *next;
} image_piece;

static void add_piece(memory_image *image, char *start, size_t size, arena *owner)
{
    image_piece *const piece = HSB_ALLOCATE(owner, 1, image_piece);
    if (piece != NULL) {
        piece->start = start;
        piece->size = size;
        piece->next = image->pieces;
        image->pieces = piece;
    }
}

void hsb_image_add(memory_image *image, const arena *source, arena *owner)
{
    for (void *block = hsb_arena_next(source, NULL); block != NULL; block = hsb_arena_next(source, block)) {
        add_piece(image, block, hsb_block_size(block), owner);
    }
}

void hsb_image_leave_out(memory_image *image, const void *start, size_t size, arena *owner)
{
    for (image_piece *piece = image->pieces; piece != NULL; piece = piece->next) {
        const size_t before = (uintptr_t)start - (uintptr_t)piece->start;
        if (before < piece->size) {
            add_piece(image, piece->start + before + size, piece->size - before - size, owner);
            piece->size = before;
            return;
        }
    }
}

void hsb_image_allocate(memory_image *image, arena *owner)
{
    size_t size = 0;
    for (const image_piece *piece = image->pieces; piece != NULL; piece = piece->next) {
        size += piece->size;
    }
    image->bytes = HSB_ALLOCATE(owner, size, char);
}

void hsb_image_save(const memory_image *image)
{
    char *copy = image->bytes;
    for (const image_piece *piece = image->pieces; piece != NULL; piece = piece->next) {
        memcpy(copy, piece->start, piece->size);
        copy += piece->size;
    }
}

void hsb_image_restore(const memory_image *image)
{
    const char *copy = image->bytes;
    for (const image_piece *piece = image->pieces; piece != NULL; piece = piece->next) {
        memcpy(piece->start, copy, piece->size);
        copy += piece->size;
    }
}
