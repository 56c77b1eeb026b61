/* The organs and the instruments for the removal of a gallbladder, in metres and pascals. */
#ifndef EXAMPLES_SURGERY_OPERATION_H
#define EXAMPLES_SURGERY_OPERATION_H

#include "anatomy.h"
#include "instruments.h"

typedef struct operation {
    hssbem_scene *scene;
    hssbem_body *liver;
    hssbem_body *gallbladder;
    uint32_t fundus;   /* This node is at the gallbladder's round end. */
    uint32_t duct_end; /* This one is at its thin end. */
    hssbem_ties *bed;  /* The adhesion between the organs is what the hook cuts. */
    hssbem_ties *duct; /* This ligament holds the end of the duct. */
    hssbem_tool *retractor;
    hssbem_tool *grasper;
    hssbem_grasp *grasp;
    hssbem_tool *hook;
} operation;

/* The operation starts from {0}, and must be closed even if this fails. Its instruments are switched off. */
hssbem_status open_operation(operation *op, const anatomy_source *source);
void close_operation(operation *op);

#endif
