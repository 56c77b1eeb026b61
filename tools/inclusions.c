/* Reads inclusions and cavities, and gives them to the builder. */
#include "inclusions.h"

#include <stdlib.h>
#include <string.h>

#include "console.h"
#include "prepare.h"
#include "values.h"

/* A file's name may have commas, so it ends at the first one that follows an extension of three letters. */
static const char *end_of_name(const given_option *option)
{
    const size_t length = strlen(".stl");
    for (const char *comma = strchr(option->value, ','); comma != NULL; comma = strchr(comma + 1, ',')) {
        if ((size_t)(comma - option->value) >= length && *(comma - length) == '.') {
            return comma;
        }
    }
    refuse_value(option);
}

static void add_inclusion(const arguments *given, const given_option *option, double metres, double usual_poisson,
                          hssbem_builder *builder)
{
    const char *const comma = end_of_name(option);
    given_option rest = {option->entry, comma + 1};
    const double young = parse_field(&rest, parse_pascals) * one_pascal(metres);
    const double poisson = rest.value != NULL ? parse_field(&rest, parse_number) : usual_poisson;
    const double density = rest.value != NULL ? parse_density(&rest) * one_kilogram_per_cubic_metre(metres) : 0;
    if (density > 0) {
        require_option(given, "density");
    }
    char *const path = copy_text(option->value, comma);
    hssbem_mesh *const mesh = read_inner_surface(given, path);
    check_option(option, hssbem_builder_add_inclusion(builder, mesh, young, poisson, density));
    hssbem_mesh_destroy(mesh);
    free(path);
}

void add_inclusions(const arguments *given, double metres, double poisson, hssbem_builder *builder)
{
    for (const given_option *option = given->options; option < given->options + given->count; option++) {
        if (is_named(option, "inclusion")) {
            add_inclusion(given, option, metres, poisson, builder);
        } else if (is_named(option, "cavity")) {
            hssbem_mesh *const mesh = read_inner_surface(given, option->value);
            check_option(option, hssbem_builder_add_cavity(builder, mesh));
            hssbem_mesh_destroy(mesh);
        }
    }
}
