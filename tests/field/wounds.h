/* What the tests of fields on cut models share. */
#ifndef TESTS_FIELD_WOUNDS_H
#define TESTS_FIELD_WOUNDS_H

#include "field/probing.h"

/* A parallelogram that rises from a front, which reaches this far each way from its middle. The caller destroys it. */
hssbem_mesh *stroke_sheet(vec3 middle, vec3 half_front, vec3 rise);

/* The organ that such a sheet makes of another. */
organ cut_organ(const organ *o, vec3 middle, vec3 half_front, vec3 rise);

/* A field that may jump across a cut. `side` is a place on the side that is meant. */
typedef vec3 (*sided_field)(vec3 position, vec3 side);

/* The sheets of the next calls lie in this plane of x. A cut leaves it a little, to take in nearby vertices. */
#define CUT_X 0.13

/* These hold every node where a field takes it, and solve. The first takes the side of each piece's centre. */
void impose_on_pieces(const organ *o, sided_field field);
void impose_beside_slit(const organ *o, sided_field field);

/* What lies beyond the plane turns by a radian and moves away. The rest stays. */
vec3 piece_taken_away(vec3 position, vec3 side);
vec3 turned_as_piece(vec3 direction);

#endif
