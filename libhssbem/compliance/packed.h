/* The compliance that a model stores. */
#ifndef HSB_COMPLIANCE_PACKED_H
#define HSB_COMPLIANCE_PACKED_H

#include "compliance/compliance.h"

/* `anchor_block` is the block between the anchors, which are the last points and are zero in `whole`. Both must
 * outlast the result. Check the arena before using it. */
compliance_operator *hsb_packed_compliance(const packed_hss *whole, const packed_hss *anchor_block, size_t free_count,
                                           arena *owner);

#endif
