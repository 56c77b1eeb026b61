/* The values of options: numbers, and quantities with units. */
#ifndef TOOLS_VALUES_H
#define TOOLS_VALUES_H

#include <hssbem.h>

#include "command.h"

/* Says what the option takes, and exits. */
_Noreturn void refuse_value(const given_option *option);

/* Fails with the option and the library's message, unless the status is OK. */
void check_option(const given_option *option, hssbem_status status);

/* Parses exactly `count` finite numbers, between commas. */
void parse_numbers(const given_option *option, size_t count, double *numbers);
/* Parses up to `most` numbers, and returns how many there are. */
size_t parse_some_numbers(const given_option *option, size_t most, double *numbers);
double parse_number(const given_option *option);
double parse_positive(const given_option *option);
size_t parse_count(const given_option *option);

/* Parses a unit such as mm, or a multiple of one such as 25mm. */
double parse_metres(const given_option *option);
/* Parses a positive number and its unit, such as 5kPa. */
double parse_pascals(const given_option *option);
/* Parses a pressure as parse_pascals does, but of either sign. */
double parse_pressure(const given_option *option);
/* Returns the density in kilograms for each cubic metre. */
double parse_density(const given_option *option);

/* These two take the first field off a list with commas, whose value becomes NULL after the last. */
double parse_field(given_option *list, double (*parse)(const given_option *));
/* Parses the index of one of a model's `count` things. */
size_t parse_index(given_option *list, size_t count, const char *thing);

/* These express SI units in those of a model, which are newtons, seconds and a length of `metres`. If that is 0, the
 * model's units are SI. */
double one_metre(double metres);
double one_pascal(double metres);
double one_kilogram_per_cubic_metre(double metres);

/* Returns the name to print after a length whose unit is `metres` long, or "units" if it has none. */
const char *length_unit_name(double metres);
/* Forces are in newtons when the unit of length is known. */
const char *force_unit_name(double metres);
const char *stress_unit_name(double metres);

#endif
