/* Carries the fields of the nodes to the surface that is shown, and writes its mesh and its picture. */
#include "surface.h"

#include <stdlib.h>
#include <string.h>

#include "console.h"
#include "cuts.h"
#include "input.h"
#include "staging.h"
#include "summary.h"
#include "values.h"

static void locate_scan(surface *outer, const hssbem_model *model)
{
    const size_t count = hssbem_mesh_vertex_count(outer->mesh);
    double *const positions = sided_positions(outer->display, hssbem_mesh_vertex_count(outer->scan), 1);
    outer->triangles = ALLOCATE(count, uint32_t);
    outer->weights = ALLOCATE(3 * count, double);
    hssbem_locator *locator = NULL;
    check(hssbem_locator_create(model, &locator));
    check(hssbem_locator_get_closest_points(locator, count, positions, HUGE_VAL, outer->triangles, outer->weights, NULL,
                                            NULL, NULL));
    hssbem_locator_destroy(locator);
    free(positions);
}

static void mark_cuts(surface *outer, const hssbem_model *model)
{
    hssbem_display *own = NULL;
    if (outer->display == NULL) {
        check(hssbem_display_create(model, outer->mesh, &own));
    }
    bool *const is_wound = wound_faces(own != NULL ? own : outer->display);
    outer->cut_marks = ALLOCATE(hssbem_mesh_vertex_count(outer->mesh), double);
    for (size_t corner = 0; corner < 3 * hssbem_mesh_triangle_count(outer->mesh); corner++) {
        if (is_wound[corner / 3]) {
            outer->cut_marks[hssbem_mesh_triangles(outer->mesh)[corner]] = 1;
        }
    }
    free(is_wound);
    hssbem_display_destroy(own);
}

static void add_cut_marks(const surface *outer, field_set *fields)
{
    if (outer->cut_marks != NULL) {
        memcpy(add_field(fields, "cut", 1), outer->cut_marks, fields->vertex_count * sizeof(double));
    }
}

surface read_surface(const arguments *given, const hssbem_model *model)
{
    surface outer = {.mesh_path = output_path(given, "output"), .mesh = hssbem_model_mesh(model)};
    outer.picture_path = output_path(given, "picture");
    outer.view = read_view(given);
    const given_option *const colour = find_option(given, "colour");
    outer.shows_stress = colour != NULL && strcmp(colour->value, "stress") == 0;
    outer.shows_cut = colour != NULL && strcmp(colour->value, "cut") == 0;
    if (colour != NULL && !outer.shows_stress && !outer.shows_cut && strcmp(colour->value, "displacement") != 0) {
        refuse_value(colour);
    }
    const given_option *const stress = outer.shows_stress ? colour : find_option(given, "stress");
    if (stress != NULL) {
        check_option(stress, hssbem_probe_create_on_surface(model, &outer.probe));
    }
    const given_option *const scan = find_option(given, "scan");
    if (scan != NULL) {
        outer.scan = read_mesh(scan->value, &outer.scan_space);
        outer.mesh = outer.scan;
    }
    if (scan != NULL || hssbem_model_method(model) != HSSBEM_METHOD_GALERKIN) {
        check(hssbem_display_create(model, outer.mesh, &outer.display));
        outer.mesh = hssbem_display_mesh(outer.display);
    }
    if (measure_cuts(model).face_count > 0) {
        mark_cuts(&outer, model);
    } else if (outer.shows_cut) {
        fail(EXIT_USAGE, "--colour cut needs a model with a cut: give --cut SHEET");
    }
    if (scan != NULL && stress != NULL) {
        locate_scan(&outer, model);
    }
    return outer;
}

void free_surface(surface *outer)
{
    hssbem_display_destroy(outer->display);
    hssbem_probe_destroy(outer->probe);
    hssbem_mesh_destroy(outer->scan);
    free(outer->cut_marks);
    free(outer->triangles);
    free(outer->weights);
}

field_set read_node_fields(const surface *outer, const frame *now)
{
    const hssbem_model *const model = hssbem_body_model(now->body);
    const size_t count = hssbem_model_node_count(model);
    field_set fields = {.vertex_count = count};
    check(hssbem_body_get_displacements(now->body, count, add_field(&fields, "displacement", 3)));
    check(hssbem_body_get_forces(now->body, count, add_field(&fields, "force", 3)));
    if (outer->probe != NULL) {
        add_stresses(&fields, outer->probe, now->body);
    }
    if (now->tools.count > 0) {
        double *const pressures = add_field(&fields, "contact_pressure", 1);
        check(hssbem_scene_get_pressures(now->tools.scene, now->body, count, pressures));
        for (size_t i = 0; i < count; i++) {
            pressures[i] /= one_pascal(hssbem_model_unit(model));
        }
    }
    if (outer->display == NULL) {
        add_cut_marks(outer, &fields);
    }
    return fields;
}

static void interpolate(const surface *outer, const hssbem_mesh *nodes, size_t width, const double *from, double *to)
{
    for (size_t corner = 0; corner < 3 * hssbem_mesh_vertex_count(outer->mesh); corner++) {
        const size_t node = hssbem_mesh_triangles(nodes)[3 * (size_t)outer->triangles[corner / 3] + corner % 3];
        for (size_t k = 0; k < width; k++) {
            to[corner / 3 * width + k] += outer->weights[corner] * from[node * width + k];
        }
    }
}

/* Returns the fields at the shown vertices, or none if those are the nodes. A force belongs to a node, and is not
 * carried. */
static field_set carried_fields(const surface *outer, const frame *now, const field_set *on_nodes)
{
    const size_t count = hssbem_mesh_vertex_count(outer->mesh);
    field_set fields = {.vertex_count = count};
    if (outer->display == NULL) {
        return fields;
    }
    read_display(outer->display, now->body, 0, add_field(&fields, "displacement", 3));
    for (size_t f = 1; outer->triangles != NULL && f < on_nodes->count; f++) {
        if (strcmp(on_nodes->names[f], "force") != 0) {
            interpolate(outer, hssbem_model_mesh(hssbem_body_model(now->body)), on_nodes->widths[f],
                        on_nodes->values[f], add_field(&fields, on_nodes->names[f], on_nodes->widths[f]));
        }
    }
    add_cut_marks(outer, &fields);
    return fields;
}

/* Returns the direction that the first load faces or, if there is none, that in which the first tool is pushed. */
static vector loaded_side(const frame *now)
{
    double force[3] = {0};
    if (now->applied.count > 0) {
        const load *const first = &now->applied.loads[0];
        return direction_of(summed_normal(hssbem_body_model(now->body), first->node_count, first->nodes));
    }
    if (now->tools.count > 0) {
        check(hssbem_tool_get_force(now->tools.tools[0].tool, force, NULL));
    }
    return direction_of(vector_at(force, 0));
}

/* If the path is NULL, this only widens the framing. */
static void draw(surface *outer, const frame *now, const field_set *on_nodes, const field_set *fields, const char *path)
{
    const hssbem_model *const model = hssbem_body_model(now->body);
    double *const anchors = ALLOCATE(3 * now->applied.anchor_count, double);
    for (size_t a = 0; a < now->applied.anchor_count; a++) {
        const uint32_t node = now->applied.anchors[a];
        vector_put(anchors, a,
                   plus(vector_at(hssbem_model_node_positions(model), node), 1, vector_at(on_nodes->values[0], node)));
    }
    double *const lengths = lengths_of(fields->vertex_count, fields->values[0]);
    hssbem_mesh *const deformed = displaced(outer->mesh, 1, fields->values[0]);
    scene shown = {
        .mesh = deformed,
        .values = outer->shows_stress ? find_field(fields, "von_mises") : lengths,
        .quantity = outer->shows_stress ? "von Mises," : "displacement,",
        .unit = (outer->shows_stress ? stress_unit_name : length_unit_name)(hssbem_model_unit(model)),
        .anchor_count = now->applied.anchor_count,
        .anchors = anchors,
        .view = outer->view,
        .loaded_side = loaded_side(now),
    };
    if (outer->shows_cut) {
        shown.values = outer->cut_marks;
        shown.quantity = "cut";
        shown.unit = "faces";
    }
    widen_framing(&outer->shared, &shown);
    if (path != NULL) {
        write_picture(&shown, &outer->shared, path);
    }
    hssbem_mesh_destroy(deformed);
    free(lengths);
    free(anchors);
}

void foresee_surface(surface *outer, const frame *now, const field_set *on_nodes)
{
    field_set carried = carried_fields(outer, now, on_nodes);
    draw(outer, now, on_nodes, carried.count > 0 ? &carried : on_nodes, NULL);
    free_fields(&carried);
}

void write_surface(surface *outer, const frame *now, const field_set *on_nodes)
{
    field_set carried = carried_fields(outer, now, on_nodes);
    const field_set *const fields = carried.count > 0 ? &carried : on_nodes;
    if (outer->mesh_path != NULL) {
        char *const path = path_to_write(outer->mesh_path, now->number);
        write_mesh_fields(outer->mesh, outer->scan_space, fields, path);
        free(path);
        write_index(outer->mesh_path, now);
    }
    if (outer->picture_path != NULL) {
        char *const path = path_to_write(outer->picture_path, now->number);
        draw(outer, now, on_nodes, fields, path);
        free(path);
    }
    free_fields(&carried);
}
