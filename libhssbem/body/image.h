/* Where a body keeps its state, for an image of it. */
#ifndef HSB_BODY_IMAGE_H
#define HSB_BODY_IMAGE_H

#include "base/memory_image.h"
#include "hssbem/body.h"

enum { BODY_ARENA_COUNT = 4 };

/* These hold all that a solve or a call can change. */
void hsb_body_list_arenas(const hssbem_body *body, const arena *arenas[BODY_ARENA_COUNT]);

/* Leaves what is the host's out of an image that has those arenas: its user data, and the count of its owners. */
void hsb_body_leave_out_foreign(const hssbem_body *body, memory_image *image, arena *owner);

#endif
