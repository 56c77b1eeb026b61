/* Finds which load decides each node, and sums the forces of each. */
#include "reactions.h"

#include <stdlib.h>

#include "console.h"

#define NO_OWNER SIZE_MAX

static bool is_displacement(const load *on)
{
    return is_named(on->option, "displace") || is_named(on->option, "push") ||
           is_named(on->option, "displacement-file");
}

static void point_out_overlap(const load *earlier, const load *later, size_t count)
{
    const load *const winner = is_displacement(later) ? later : earlier;
    warn("--%s %s and --%s %s share %zu node%s, %s --%s %s", earlier->option->entry->name, earlier->option->value,
         later->option->entry->name, later->option->value, count, count == 1 ? "" : "s",
         is_displacement(winner) ? "where the only one that acts is" : "whose whole force is printed for",
         winner->option->entry->name, winner->option->value);
}

/* A displacement takes a node from whatever had it. Any other load takes only those that are free. */
static size_t *find_owners(const load_list *applied, size_t node_count)
{
    size_t *const owners = ALLOCATE(node_count, size_t);
    for (size_t node = 0; node < node_count; node++) {
        owners[node] = NO_OWNER;
    }
    for (size_t a = 0; a < applied->anchor_count; a++) {
        owners[applied->anchors[a]] = applied->count;
    }
    for (size_t i = 0; i < applied->count; i++) {
        const load *const on = &applied->loads[i];
        size_t *const shared = ALLOCATE(i, size_t);
        for (const uint32_t *node = on->nodes; node < on->nodes + on->node_count; node++) {
            if (owners[*node] < i) {
                shared[owners[*node]]++;
            }
            owners[*node] = owners[*node] == NO_OWNER || is_displacement(on) ? i : owners[*node];
        }
        for (size_t earlier = 0; earlier < i; earlier++) {
            if (shared[earlier] > 0) {
                point_out_overlap(&applied->loads[earlier], on, shared[earlier]);
            }
        }
        free(shared);
    }
    return owners;
}

vector landmark_force(const frame *now)
{
    vector sum = {0};
    for (size_t i = 0; i < now->landmark_count; i++) {
        double force[3];
        check(hssbem_body_get_row_forces(now->body, 3 * i, 3, force));
        sum = plus(sum, 1, vector_at(force, 0));
    }
    return sum;
}

/* Tools and landmarks also act on nodes that have an owner, whose forces are then sums. That part is their total less
 * what the free nodes bear. It is taken from the owners in proportion to the tools' pressure, or else to their area. */
static void remove_other_forces(const frame *now, const field_set *on_nodes, const size_t *owners, reaction *found)
{
    const double *const areas = hssbem_model_node_areas(hssbem_body_model(now->body));
    const double *const pressures = find_field(on_nodes, "contact_pressure");
    vector other = landmark_force(now);
    for (size_t t = 0; t < now->tools.count; t++) {
        double force[3];
        check(hssbem_tool_get_force(now->tools.tools[t].tool, force, NULL));
        other = plus(other, -1, vector_at(force, 0));
    }
    double area = 0;
    double contact = 0;
    for (size_t node = 0; node < on_nodes->vertex_count; node++) {
        if (owners[node] == NO_OWNER) {
            other = plus(other, -1, vector_at(find_field(on_nodes, "force"), node));
        } else {
            area += areas[node];
            contact += pressures != NULL ? pressures[node] * areas[node] : 0;
        }
    }
    for (size_t node = 0; node < on_nodes->vertex_count && area > 0; node++) {
        if (owners[node] != NO_OWNER) {
            const double share =
                areas[node] * (pressures != NULL && contact > 0 ? pressures[node] / contact : 1 / area);
            found[owners[node]].force = plus(found[owners[node]].force, -share, other);
        }
    }
}

reaction *find_reactions(const frame *now, const field_set *on_nodes)
{
    size_t *const owners = find_owners(&now->applied, on_nodes->vertex_count);
    reaction *const found = ALLOCATE(now->applied.count + 1, reaction);
    for (size_t node = 0; node < on_nodes->vertex_count; node++) {
        if (owners[node] != NO_OWNER) {
            reaction *const sum = &found[owners[node]];
            *sum = (reaction){sum->node_count + 1, plus(sum->force, 1, vector_at(find_field(on_nodes, "force"), node))};
        }
    }
    if (now->tools.count + now->landmark_count > 0) {
        remove_other_forces(now, on_nodes, owners, found);
    }
    free(owners);
    return found;
}
