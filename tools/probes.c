/* Reads displacement, strain and stress at the points of each --probe. */
#include "probes.h"

#include <stdlib.h>

#include "console.h"
#include "cuts.h"
#include "fields.h"
#include "input.h"
#include "output.h"
#include "staging.h"
#include "summary.h"
#include "table.h"
#include "values.h"

/* Of the way to the middle of a triangle: enough to tell the side of a cut, and too little to change a field. */
#define INSET 0.01

static const hssbem_mesh *shown_mesh(const probed_points *set)
{
    return set->display != NULL ? hssbem_display_mesh(set->display) : set->mesh;
}

static void create_probe(const hssbem_model *model, probed_points *set)
{
    if (set->path != NULL && names_a_mesh(set->path) && hssbem_mesh_triangle_count(set->mesh) > 0 &&
        measure_cuts(model).face_count > 0) {
        check_option(set->option, hssbem_display_create_inside(model, set->mesh, &set->display));
    }
    double *const sided =
        set->display != NULL ? sided_positions(set->display, hssbem_mesh_vertex_count(set->mesh), INSET) : NULL;
    check_option(set->option,
                 hssbem_probe_create(model, hssbem_mesh_vertex_count(shown_mesh(set)),
                                     sided != NULL ? sided : hssbem_mesh_positions(set->mesh), &set->probe));
    free(sided);
}

probe_list read_probes(const arguments *given, const hssbem_model *model)
{
    probe_list probes = {0, ALLOCATE(given->count, probed_points)};
    for (const given_option *option = given->options; option < given->options + given->count; option++) {
        if (is_named(option, "probe")) {
            probed_points *const set = &probes.sets[probes.count++];
            set->option = option;
            set->mesh =
                is_mesh_input(option->value) ? read_mesh(option->value, &set->own_space) : read_points(option->value);
        } else if (is_named(option, "write-probe")) {
            if (probes.count == 0 || probes.sets[probes.count - 1].path != NULL) {
                fail(EXIT_USAGE, "--write-probe needs a --probe FILE of its own before it");
            }
            probes.sets[probes.count - 1].path = output_path_of(given, option);
        }
    }
    for (size_t i = 0; i < probes.count; i++) {
        create_probe(model, &probes.sets[i]);
    }
    return probes;
}

void free_probes(probe_list *probes)
{
    for (size_t i = 0; i < probes->count; i++) {
        hssbem_probe_destroy(probes->sets[i].probe);
        hssbem_display_destroy(probes->sets[i].display);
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
    const size_t count = hssbem_mesh_vertex_count(shown_mesh(set));
    field_set fields = {.vertex_count = count};
    check(hssbem_probe_get_displacements(set->probe, now->body, count, add_field(&fields, "displacement", 3)));
    if (set->display != NULL) { /* Only the display knows the side of a vertex whose triangles have no area. */
        read_display(set->display, now->body, hssbem_mesh_vertex_count(set->mesh), fields.values[0]);
    }
    add_stresses(&fields, set->probe, now->body);
    const size_t outside = add_outside_flags(&fields, set->probe);
    if (now->is_summed_up) {
        printf("In %s, of %zu point%s:\n", set->option->value, count, count == 1 ? "" : "s");
        print_largest(&fields, "  ", "point", hssbem_body_model(now->body));
        if (set->path != NULL && !names_a_mesh(set->path) && working_coordinates().space != HSSBEM_SPACE_UNKNOWN) {
            printf("  The table %s is in %s.\n", set->path, space_name(working_coordinates().space));
        }
        if (outside > 0) {
            warn("%zu of the points in %s are outside the material, and read the nearest surface", outside,
                 set->option->value);
        }
    }
    if (set->path != NULL) {
        char *const path = path_to_write(set->path, now->number);
        if (names_a_mesh(path)) {
            write_mesh_fields(shown_mesh(set), set->own_space, &fields, path);
        } else {
            write_table_fields(shown_mesh(set), &fields, path);
        }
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
