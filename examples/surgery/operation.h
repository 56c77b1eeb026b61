/* The removal of a gallbladder, in metres and pascals: a grasper lifts it while a hook frees it from the liver. */
#ifndef EXAMPLES_SURGERY_OPERATION_H
#define EXAMPLES_SURGERY_OPERATION_H

#include <hssbem.h>

typedef struct operation {
    hssbem_scene *scene;
    hssbem_body *liver;
    hssbem_body *gallbladder;
    hssbem_ties *bed;  /* the adhesion between them */
    hssbem_ties *duct; /* which is never cut */
    hssbem_tool *grasper;
    hssbem_grasp *grasp;
    hssbem_tool *hook;
} operation;

/* With this many triangles in each organ. It starts from {0}, and must be closed even if it fails. */
hssbem_status open_operation(operation *op, size_t triangle_count);
void close_operation(operation *op);

/* Takes one step, to where the script has the instruments at this progress, from 0 to 1. */
hssbem_status step_operation(operation *op, double progress, double seconds);

#endif
