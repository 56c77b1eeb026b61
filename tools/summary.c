/* Prints displacements, stresses and forces. */
#include "summary.h"

#include <stdio.h>
#include <stdlib.h>

#include "console.h"
#include "corners.h"
#include "output.h"
#include "reactions.h"
#include "register.h"
#include "staging.h"
#include "values.h"

#define LARGE_DISPLACEMENT 0.25 /* of the organ's length: what bends so far has turned by 20 degrees or so */

static double largest_displacement(const field_set *fields)
{
    return length_of(vector_at(fields->values[0], longest_of(fields->vertex_count, fields->values[0])));
}

void print_largest(const field_set *fields, const char *indent, const char *item, const hssbem_model *model)
{
    printf("%sLargest displacement (%s %zu): %.5g %s\n", indent, item,
           longest_of(fields->vertex_count, fields->values[0]), largest_displacement(fields),
           length_unit_name(hssbem_model_unit(model)));
    const double *const von_mises = find_field(fields, "von_mises");
    if (von_mises != NULL) {
        const size_t worst = largest_of(fields->vertex_count, von_mises);
        printf("%sLargest von Mises stress (%s %zu): %.5g %s\n", indent, item, worst, von_mises[worst],
               stress_unit_name(hssbem_model_unit(model)));
    }
}

static void print_vector(vector value, const char *unit)
{
    printf(": %.5g %s, as %.5g,%.5g,%.5g\n", length_of(value), unit, value.x, value.y, value.z);
}

static void print_reaction(const char *prefix, const char *name, reaction sum, double metres)
{
    if (sum.node_count > 0) {
        printf("Force at %s%s (%zu node%s)", prefix, name, sum.node_count, sum.node_count == 1 ? "" : "s");
        print_vector(sum.force, force_unit_name(metres));
    }
}

static void print_tool(const moving_tool *moved, double metres)
{
    double force[3];
    double torque[3];
    check(hssbem_tool_get_force(moved->tool, force, torque));
    char torque_unit[sizeof "units units"];
    snprintf(torque_unit, sizeof torque_unit, "%s %s", force_unit_name(metres), length_unit_name(metres));
    printf("Force on --%s", moved->option->entry->name);
    print_vector(vector_at(force, 0), force_unit_name(metres));
    printf("Torque on --%s", moved->option->entry->name);
    print_vector(vector_at(torque, 0), torque_unit);
    double position[3];
    check(hssbem_tool_get_pose(moved->tool, position, NULL));
    printf("Lag of --%s", moved->option->entry->name);
    print_vector(plus(vector_at(position, 0), -1, moved->path[moved->leg_count]), length_unit_name(metres));
    if (length_of(vector_at(force, 0)) == 0) {
        warn("--%s %s touches nothing at the end of its path", moved->option->entry->name, moved->option->value);
    }
}

static void point_out_coarse_corner(const frame *now, const moving_tool *moved, const field_set *on_nodes)
{
    const hssbem_mesh *const mesh = hssbem_model_mesh(hssbem_body_model(now->body));
    const double *const pressures = find_field(on_nodes, "contact_pressure");
    double centre[3];
    check(hssbem_tool_get_pose(moved->tool, centre, NULL));
    for (size_t node = 0; node < on_nodes->vertex_count; node++) {
        const vector rest = vector_at(hssbem_mesh_positions(mesh), node);
        const vector place = plus(rest, 1, vector_at(on_nodes->values[0], node));
        if (pressures[node] > 0 && distance_between(place, vector_at(centre, 0)) < 2 * moved->radius &&
            is_coarse_corner(mesh, node, 2 * moved->radius)) {
            warn("--%s presses on a sharp corner of triangles that are larger than it, so its force may be several "
                 "times too great: build with --refine-sphere %.6g,%.6g,%.6g,%.3g,%.3g",
                 moved->option->entry->name, rest.x, rest.y, rest.z, 2 * moved->radius, moved->radius / 3);
            return;
        }
    }
}

static void print_forces(const frame *now, const field_set *on_nodes)
{
    const double metres = hssbem_model_unit(hssbem_body_model(now->body));
    reaction *const reactions = find_reactions(now, on_nodes);
    for (size_t i = 0; i < now->applied.count; i++) {
        print_reaction("--", now->applied.loads[i].option->entry->name, reactions[i], metres);
    }
    if (now->landmark_count > 0) {
        printf("Force at the landmarks (%zu)", now->landmark_count);
        print_vector(landmark_force(now), force_unit_name(metres));
    }
    print_reaction("the ", "anchors", reactions[now->applied.count], metres);
    free(reactions);
    for (size_t t = 0; t < now->tools.count; t++) {
        print_tool(&now->tools.tools[t], metres);
        point_out_coarse_corner(now, &now->tools.tools[t], on_nodes);
    }
}

static void print_moment(const frame *now, const field_set *on_nodes)
{
    const double metres = hssbem_model_unit(hssbem_body_model(now->body));
    printf("Frame %zu, at %.6g s: %.5g %s", now->number, now->seconds, largest_displacement(on_nodes),
           length_unit_name(metres));
    for (size_t t = 0; t < now->tools.count; t++) {
        double force[3];
        check(hssbem_tool_get_force(now->tools.tools[t].tool, force, NULL));
        printf(", %.5g %s", length_of(vector_at(force, 0)), force_unit_name(metres));
    }
    putchar('\n');
}

void print_frame(const arguments *given, const frame *now, const field_set *on_nodes)
{
    const hssbem_model *const model = hssbem_body_model(now->body);
    if (now->fit != NULL) {
        print_fit(given, now->number != ONLY_FRAME ? now->number : 0, now->fit);
        print_largest(on_nodes, "", "node", model);
        return;
    }
    if (now->number != ONLY_FRAME) {
        print_moment(now, on_nodes);
    }
    if (!now->has_converged) {
        warn("the solve did not converge, so this answer may be wrong");
    }
    if (!now->is_summed_up) {
        return;
    }
    print_largest(on_nodes, "", "node", model);
    print_forces(now, on_nodes);
    point_out_loaded_anchors(&now->applied, model);
    if (now->number != ONLY_FRAME && now->tools.count == 0 && hssbem_model_mode_count(model) == 0) {
        warn("nothing swings, since the model has no modes: build it with --density and --modes");
    }
    const double share = largest_displacement(on_nodes) / longest_side(bounds_of(hssbem_model_mesh(model)));
    int has_large_rotation = 0;
    check(hssbem_body_get_large_rotation(now->body, &has_large_rotation));
    if (share > LARGE_DISPLACEMENT && !has_large_rotation && count_options(given, "pose") == 0) {
        const char *const cure = count_options(given, "linear") > 0 ? "leave out --linear"
                                 : hssbem_model_method(model) == HSSBEM_METHOD_COLLOCATION
                                     ? "build it without --method"
                                     : "anchor whole triangles, and not a line";
        warn("the organ moves by %.0f%% of its length, and linear elasticity holds only for small turns: %s",
             100 * share, cure);
    }
}

void write_index(const char *path, const frame *now)
{
    if (now->is_last && now->number != ONLY_FRAME) {
        write_series_index(path, now->number + 1, now->seconds / (double)now->number);
    }
}
