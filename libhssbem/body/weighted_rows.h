/* Rows on any number of points, such as those of a landmark inside a part. */
#ifndef HSB_BODY_WEIGHTED_ROWS_H
#define HSB_BODY_WEIGHTED_ROWS_H

#include "body/body.h"

/* Fails with CAPACITY unless there is room for this many more rows and terms. hsb_body_reserve makes it; `cure` names
 * the public call that does so. */
hssbem_status hsb_body_check_room(const hssbem_body *body, size_t rows, size_t terms, const char *cure);

/* Appends a row with  the sum of weight . displacement = target - compliance * force,  in world coordinates, and
 * returns its terms for the caller to fill in. Their points count within the part. There must be room. */
row_term *hsb_body_append_row(hssbem_body *body, uint32_t part, size_t term_count, double compliance, double target);

#endif
