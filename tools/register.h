/* Registration: the shape of an organ, from landmarks and from points that were measured on part of its surface. */
#ifndef TOOLS_REGISTER_H
#define TOOLS_REGISTER_H

#include <hssbem.h>

#include "command.h"

/* Returns how many fits the options ask for, which is 0 if they ask for no registration. */
size_t count_fits(const arguments *given);

/* The caller destroys the registration. */
hssbem_registration *create_registration(const arguments *given, const hssbem_model *model);

/* Holds the body in the shape and the place of the data of a fit. Fits are counted from 0, and made in order. */
void fit_body(const arguments *given, size_t number, hssbem_registration *fit, hssbem_body *body);

/* Prints how well the last fit went, and warns of what speaks against it. */
void print_fit(const arguments *given, size_t number, const hssbem_registration *fit);

#endif
