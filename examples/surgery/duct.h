/* The end of the operation: scissors divide the cystic duct, and the grasper takes the gallbladder away. */
#ifndef EXAMPLES_SURGERY_DUCT_H
#define EXAMPLES_SURGERY_DUCT_H

#include "operation.h"

enum { DIVIDING_SECONDS = 4 };

/* Takes steps of this length, and writes two pictures unless the folder is NULL. The gap is by how much the two sides
 * of the cut have parted. */
hssbem_status divide_duct(const operation *op, const char *folder, double seconds, double *gap);

#endif
