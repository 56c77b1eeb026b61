/* Rows on a material point anywhere in a part, such as a landmark. */
#ifndef HSB_BODY_EMBEDDED_H
#define HSB_BODY_EMBEDDED_H

#include "base/mat3.h"
#include "hssbem/body.h"

/* Along the axes of the mesh, its displacement is the sum of the transposed weights times those of some points, plus
 * what the load cases add. */
typedef struct embedded_point {
    uint32_t part;
    uint32_t nearest_point; /* Points count within the part here. */
    vec3 position;          /* This is in the part's own coordinates. */
    size_t count;
    uint32_t *points;
    mat3 *weights;      /* One for each point; column k is for the displacement along axis k. */
    vec3 *case_offsets; /* For an amount of 1 of each of the part's load cases, while the surface is held. */
} embedded_point;

/* Gives a body the capacity for this many rows, and for embedded points with this many weights in all.
 * Errors: MEMORY, CAPACITY. */
hssbem_status hsb_body_reserve_embedded(hssbem_body *body, size_t rows, size_t weight_count);

/* Fails with CAPACITY unless this many more points, with this many weights, fit. `cure` names the call that helps. */
hssbem_status hsb_body_check_embedded(const hssbem_body *body, size_t count, size_t weight_count, const char *cure);

/* Adds three numbered rows, with  displacement = target - compliance * force  along x, y and z. It copies the point. */
void hsb_body_add_embedded(hssbem_body *body, const embedded_point *point, double compliance, vec3 target);

/* Loads a body, whatever its density, with an amount of 1 of one of a part's load cases, until it is reset. */
void hsb_body_set_unit_case(hssbem_body *body, size_t part, size_t load_case);

#endif
