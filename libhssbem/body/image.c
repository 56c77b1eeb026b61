/* A body's share of an image. */
#include "body/image.h"

#include "body/body.h"

void hsb_body_list_arenas(const hssbem_body *body, const arena *arenas[BODY_ARENA_COUNT])
{
    arenas[0] = &body->memory;
    arenas[1] = &body->work.memory;
    arenas[2] = &body->release_memory;
    arenas[3] = &body->handle_memory;
}

void hsb_body_leave_out_foreign(const hssbem_body *body, memory_image *image, arena *owner)
{
    hsb_image_leave_out(image, (const void *)&body->user_data, sizeof body->user_data, owner);
    hsb_image_leave_out(image, &body->references, sizeof body->references, owner);
}
