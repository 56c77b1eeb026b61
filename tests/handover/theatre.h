/* Cutting organs while they run. Unless a test says otherwise, the organ is a bar of 2 x 1 x 1 that is anchored at -x.
 */
#ifndef TESTS_HANDOVER_THEATRE_H
#define TESTS_HANDOVER_THEATRE_H

#include "support/moving.h"
#include "surgery/table.h"

#define BAR_EDGE (1.0 / 3)

/* A parallelogram, from a corner along two sides. */
typedef struct stroke {
    vec3 corner;
    vec3 sides[2];
} stroke;

/* The first slits the top of the bar along its length, where neither tension nor bending about y loads the faces. The
 * second notches it across, and the third takes its end off. None follows the edges. */
extern const stroke LENGTHWISE;
extern const stroke NOTCH;
extern const stroke THROUGH;

organ make_bar(size_t mode_count);
/* Another body of an organ's model. */
organ make_twin(const organ *o);

hssbem_model *cut_model(const hssbem_model *model, stroke by);
/* Hands the organ over to a model, which it takes over, and reads its answer. Applying must not allocate. */
void hand_over(hssbem_scene *scene, organ *o, hssbem_model *cut);
void cut_organ(hssbem_scene *scene, organ *o, stroke by);

/* Between the answers that were read last, over the nodes that both have. */
double largest_difference(const organ *o, const organ *other);
/* Reads the answer, and judges it by brute force. */
bool organ_crosses_itself(const organ *o);
/* The widest that two nodes which are at one place at rest are apart. */
double widest_gape(const organ *o);
/* The mean displacement of the nodes beyond some x. */
vec3 mean_beyond(const organ *o, const vec3 *values, double x);

/* A ball presses on a small block, and another block stands by. */
typedef struct ward {
    stage set;
    organ other;
} ward;

ward make_ward(void);
void destroy_ward(ward *r);
/* Reads the answers of both. */
void assert_same_bits(const ward *first, const ward *second);

#endif
