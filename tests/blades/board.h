/* A block and a knife for the tests of blades, in metres and pascals. */
#ifndef TESTS_BLADES_BOARD_H
#define TESTS_BLADES_BOARD_H

#include "base/box.h"
#include "surgery/table.h"

/* The block is centred on the origin and anchored towards -x. Its cells are 1 cm. */
#define BLOCK_SIZE ((vec3){0.06, 0.05, 0.03})
#define CUTTING_FORCE 0.05
#define KNIFE_LENGTH 0.05
/* A knife that goes from the first to the second makes a slit across the top, off the mesh's edges. */
#define BEFORE_BLOCK ((vec3){0.003, -0.03, 0.001})
#define BEYOND_BLOCK ((vec3){0.003, 0.045, 0.001})
#define SLIT_AREA (0.05 * 0.014)

#define NEVER SIZE_MAX

typedef struct board {
    hssbem_scene *scene;
    hssbem_body *body;
    hssbem_tool *knife; /* Its edge rises from its origin along z. */
    hssbem_blade *blade;
    hssbem_cutter *cutter;
    vec3 sent;

    size_t delay; /* Each cut is run after so many steps, or NEVER. */
    size_t waited;
    bool owes_run;
    size_t cut_count;
    double largest_force;
    double largest_jolt; /* This is the most that the knife's force changed in a step after a cut arrived. */
    bool has_just_changed;
} board;

hssbem_builder *block_builder(void);
/* These two are a fixture, which builds the block once. */
extern hssbem_model *whole_block;
void build_block(void);
void destroy_block(void);

board open_board(const hssbem_model *model, vec3 knife_position, size_t delay);
void close_board(board *set);

void step_board(board *set);
/* It goes half a millimetre in a step. */
void move_knife(board *set, vec3 to);
/* Steps until every cut has arrived. */
void wait_for_cuts(board *set);

/* That of one side of all cuts. */
double wound_area(const hssbem_body *body);
vec3 node_position(hssbem_body *body, uint32_t node);

#endif
