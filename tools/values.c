/* Parses the values of options. */
#include "values.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "console.h"

typedef struct unit {
    const char *name;
    double size;
} unit;

static const unit lengths[] = {{"m", 1}, {"cm", 1e-2}, {"mm", 1e-3}, {"um", 1e-6}, {"in", 0.0254}, {NULL, 0}};
static const unit pressures[] = {{"Pa", 1},          {"kPa", 1e3}, {"MPa", 1e6}, {"GPa", 1e9}, {"mmHg", 133.322387415},
                                 {"cmH2O", 98.0665}, {NULL, 0}};
static const unit densities[] = {{"kg/m3", 1}, {"g/cm3", 1e3}, {"g/ml", 1e3}, {NULL, 0}};

void refuse_value(const given_option *option)
{
    fail(EXIT_USAGE, "--%s takes %s, not \"%s\": %s", option->entry->name, option->entry->argument, option->value,
         option->entry->help);
}

void check_option(const given_option *option, hssbem_status status)
{
    if (status != HSSBEM_OK) {
        char message[BUFSIZ];
        snprintf(message, sizeof message, "--%s%s%s: %s", option->entry->name, option->value != NULL ? " " : "",
                 option->value != NULL ? option->value : "", hssbem_error_message());
        fail_with(status, message);
    }
}

size_t parse_some_numbers(const given_option *option, size_t most, double *numbers)
{
    const char *text = option->value;
    for (size_t i = 0; i < most; i++) {
        char *end = NULL;
        numbers[i] = strtod(text, &end);
        if (end == text || !isfinite(numbers[i]) || (*end != ',' && *end != '\0')) {
            break;
        }
        if (*end == '\0') {
            return i + 1;
        }
        text = end + 1;
    }
    refuse_value(option);
}

void parse_numbers(const given_option *option, size_t count, double *numbers)
{
    if (parse_some_numbers(option, count, numbers) != count) {
        refuse_value(option);
    }
}

double parse_positive(const given_option *option)
{
    const double number = parse_number(option);
    if (number <= 0) {
        refuse_value(option);
    }
    return number;
}

double parse_number(const given_option *option)
{
    double number = 0;
    parse_numbers(option, 1, &number);
    return number;
}

size_t parse_count(const given_option *option)
{
    const double number = parse_number(option);
    if (number < 0 || number > UINT32_MAX || number != floor(number)) {
        refuse_value(option);
    }
    return (size_t)number;
}

/* `bare` is the number that a unit alone stands for, and the number must be above `least`. */
static double parse_quantity(const given_option *option, const unit *units, double bare, double least)
{
    char *end = NULL;
    const double written = strtod(option->value, &end);
    const double number = end == option->value ? bare : written;
    for (const unit *known = units; known->name != NULL; known++) {
        if (strcmp(end + strspn(end, " "), known->name) == 0 && number > least && isfinite(number)) {
            return number * known->size;
        }
    }
    refuse_value(option);
}

double parse_metres(const given_option *option)
{
    return parse_quantity(option, lengths, 1, 0);
}

double parse_pascals(const given_option *option)
{
    return parse_quantity(option, pressures, (double)NAN, 0);
}

double parse_pressure(const given_option *option)
{
    return parse_quantity(option, pressures, (double)NAN, -HUGE_VAL);
}

double parse_density(const given_option *option)
{
    return parse_quantity(option, densities, (double)NAN, 0);
}

double parse_field(given_option *list, double (*parse)(const given_option *))
{
    if (list->value == NULL) {
        refuse_value(&(given_option){list->entry, ""});
    }
    const char *const end = list->value + strcspn(list->value, ",");
    char *const field = copy_text(list->value, end);
    const double value = parse(&(given_option){list->entry, field});
    free(field);
    list->value = *end == ',' ? end + 1 : NULL;
    return value;
}

size_t parse_index(given_option *list, size_t count, const char *thing)
{
    const double index = parse_field(list, parse_number);
    if (count == 0) {
        fail(EXIT_USAGE, "--%s needs a model that was built with a %s", list->entry->name, thing);
    }
    if (index < 0 || index >= (double)count || index != floor(index)) {
        fail(EXIT_USAGE, "--%s: there is no %s %g; they run from 0 to %zu", list->entry->name, thing, index, count - 1);
    }
    return (size_t)index;
}

double one_metre(double metres)
{
    return metres > 0 ? 1 / metres : 1;
}

double one_pascal(double metres)
{
    return pow(one_metre(metres), -2);
}

/* A kilogram is a newton times a second squared over a metre. */
double one_kilogram_per_cubic_metre(double metres)
{
    return pow(one_metre(metres), -4);
}

const char *stress_unit_name(double metres)
{
    return metres > 0 ? "Pa" : "units";
}

const char *length_unit_name(double metres)
{
    for (const unit *known = lengths; known->name != NULL; known++) {
        if (known->size == metres) {
            return known->name;
        }
    }
    return "units";
}

const char *force_unit_name(double metres)
{
    return metres > 0 ? "N" : "units";
}
