/* What the layers above may ask about a body's anchors. Points are numbered as in the model. */
#ifndef HSB_BODY_ANCHORS_H
#define HSB_BODY_ANCHORS_H

#include <stdbool.h>

#include "hssbem/body.h"

/* Whether a point is an anchor that has not been released. */
bool hsb_body_point_is_held(const hssbem_body *body, size_t point);

/* How many more anchors the body has the capacity to release. */
size_t hsb_body_spare_releases(const hssbem_body *body);

#endif
