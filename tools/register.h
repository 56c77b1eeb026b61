/* Registration: the shape of an organ, from points that were measured on part of its surface. */
#ifndef TOOLS_REGISTER_H
#define TOOLS_REGISTER_H

#include <hssbem.h>

#include "command.h"

/* Holds the body in the shape and the place of the cloud of --register, and prints how well it fits. */
void register_body(const arguments *given, hssbem_body *body);

#endif
