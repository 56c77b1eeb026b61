/* Gives inclusions, with their materials, and cavities to the builder. */
#include "inclusions.h"

#include <stdio.h>

#include "console.h"
#include "geometry.h"
#include "values.h"

static void add_inclusion(const arguments *given, const segment *piece, double metres, double usual_poisson,
                          hssbem_builder *builder)
{
    given_option rest = {piece->option->entry, material_of(piece->option)};
    const double young = parse_field(&rest, parse_pascals) * one_pascal(metres);
    const double poisson = rest.value != NULL ? parse_field(&rest, parse_number) : usual_poisson;
    const double density = rest.value != NULL ? parse_density(&rest) * one_kilogram_per_cubic_metre(metres) : 0;
    if (density > 0) {
        require_option(given, "density");
    }
    check_option(piece->option, hssbem_builder_add_inclusion(builder, piece->mesh, young, poisson, density));
}

void add_inclusions(const arguments *given, const segment_list *segments, double metres, double poisson,
                    hssbem_builder *builder)
{
    for (size_t i = 0; i < segments->count; i++) {
        const segment *const piece = &segments->items[i];
        if (is_named(piece->option, "inclusion")) {
            add_inclusion(given, piece, metres, poisson, builder);
        } else if (is_named(piece->option, "cavity")) {
            const bounds box = bounds_of(piece->mesh);
            const vector centre = scaled(0.5, plus(box.low, 1, box.high));
            printf("Cavity %zu is at %.6g,%.6g,%.6g.\n", hssbem_builder_cavity_count(builder), centre.x, centre.y,
                   centre.z);
            check_option(piece->option, hssbem_builder_add_cavity(builder, piece->mesh));
        }
    }
}
