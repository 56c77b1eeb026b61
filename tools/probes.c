/* Reads displacement, strain and stress at the points of each --probe. */
#include "probes.h"

#include <stdlib.h>

#include "console.h"
#include "fields.h"
#include "output.h"
#include "summary.h"
#include "table.h"
#include "values.h"

probe_list read_probes(const arguments *given, const hssbem_model *model)
{
    probe_list probes = {0, ALLOCATE(given->count, probed_points)};
    for (const given_option *option = given->options; option < given->options + given->count; option++) {
        if (is_named(option, "probe")) {
            probed_points *const set = &probes.sets[probes.count++];
            *set = (probed_points){.source = option->value, .mesh = read_points(option->value)};
            check_option(option, hssbem_probe_create(model, hssbem_mesh_vertex_count(set->mesh),
                                                     hssbem_mesh_positions(set->mesh), &set->probe));
        } else if (is_named(option, "write-probe")) {
            if (probes.count == 0 || probes.sets[probes.count - 1].path != NULL) {
                fail(EXIT_USAGE, "--write-probe needs a --probe FILE of its own before it");
            }
            probes.sets[probes.count - 1].path = output_path_of(given, option);
        }
    }
    return probes;
}

void free_probes(probe_list *probes)
{
    for (size_t i = 0; i < probes->count; i++) {
        hssbem_probe_destroy(probes->sets[i].probe);
        hssbem_mesh_destroy(probes->sets[i].mesh);
    }
    free(probes->sets);
}

/* Returns how many points are outside. */
static size_t add_outside_flags(field_set *fields, const hssbem_probe *probe)
{
    uint8_t *const is_inside = ALLOCATE(fields->vertex_count, uint8_t);
    check(hssbem_probe_get_inside(probe, fields->vertex_count, is_inside));
    double *const flags = add_field(fields, "outside", 1);
    size_t count = 0;
    for (size_t i = 0; i < fields->vertex_count; i++) {
        flags[i] = !is_inside[i];
        count += !is_inside[i];
    }
    free(is_inside);
    return count;
}

static void report_set(const probed_points *set, const frame *now)
{
    const size_t count = hssbem_mesh_vertex_count(set->mesh);
    field_set fields = {.vertex_count = count};
    check(hssbem_probe_get_displacements(set->probe, now->body, count, add_field(&fields, "displacement", 3)));
    add_stresses(&fields, set->probe, now->body);
    const size_t outside = add_outside_flags(&fields, set->probe);
    if (now->is_summed_up) {
        printf("In %s, of %zu point%s:\n", set->source, count, count == 1 ? "" : "s");
        print_largest(&fields, "  ", "point", hssbem_body_model(now->body));
        if (outside > 0) {
            warn("%zu of the points in %s are outside the material, and read the nearest surface", outside,
                 set->source);
        }
    }
    if (set->path != NULL) {
        char *const path = frame_path(set->path, now->number);
        (names_a_mesh(path) ? write_mesh_fields : write_table_fields)(set->mesh, &fields, path);
        free(path);
        write_index(set->path, now);
    }
    free_fields(&fields);
}

void report_probes(const probe_list *probes, const frame *now)
{
    for (size_t i = 0; i < probes->count; i++) {
        if (now->is_summed_up || probes->sets[i].path != NULL) {
            report_set(&probes->sets[i], now);
        }
    }
}
