/* Turns the regions of build into anchors and bones. */
#include "anchors.h"

#include <stdio.h>
#include <stdlib.h>

#include "console.h"
#include "geometry.h"
#include "region.h"
#include "values.h"

/* A region is looked for on the model's own mesh. Numbered vertices, and a patch that falls between the model's, are
 * carried over from the scan. */
static hssbem_selection *select_anchors(const given_option *option, const hssbem_mesh *scan, const hssbem_mesh *mesh)
{
    hssbem_selection *anchors = NULL;
    if (mesh != scan && is_numbered_region(option)) {
        check(hssbem_selection_create(mesh, &anchors));
    } else {
        anchors = select_region(option, mesh);
    }
    if (mesh != scan && hssbem_selection_count(anchors) == 0) {
        hssbem_selection *const on_scan = select_region(option, scan);
        check(hssbem_selection_add_selection(anchors, on_scan));
        hssbem_selection_destroy(on_scan);
    }
    require_vertices(option, mesh, anchors);
    return anchors;
}

/* A component that is wound against the first is a cavity, which needs no anchor. */
static void point_out_loose_pieces(const hssbem_mesh *mesh, const hssbem_selection *anchors)
{
    bool *const fixed = ALLOCATE(hssbem_mesh_vertex_count(mesh), bool);
    for (size_t a = 0; a < hssbem_selection_count(anchors); a++) {
        fixed[hssbem_selection_vertices(anchors)[a]] = true;
    }
    hssbem_report *report = NULL;
    check(hssbem_report_create(mesh, &report));
    double first_volume = 0;
    check(hssbem_report_get_finding(report, HSSBEM_FINDING_COMPONENT, 0, NULL, &first_volume));
    for (size_t piece = 0; piece < hssbem_report_count(report, HSSBEM_FINDING_COMPONENT); piece++) {
        double at[3];
        double volume = 0;
        size_t count = 0;
        const uint32_t *triangles = NULL;
        check(hssbem_report_get_finding(report, HSSBEM_FINDING_COMPONENT, piece, at, &volume));
        check(hssbem_report_get_triangles(report, HSSBEM_FINDING_COMPONENT, piece, &count, &triangles));
        bool held = volume * first_volume < 0;
        for (size_t k = 0; k < 3 * count && !held; k++) {
            held = fixed[hssbem_mesh_triangles(mesh)[3 * (size_t)triangles[k / 3] + k % 3]];
        }
        if (!held) {
            warn("nothing is fixed on the piece at %.6g,%.6g,%.6g, so each solve must hold it by "
                 "displacements, springs, tools or --hold-free-motions",
                 at[0], at[1], at[2]);
        }
    }
    hssbem_report_destroy(report);
    free(fixed);
}

static double signed_volume(const hssbem_mesh *mesh)
{
    hssbem_report *report = NULL;
    check(hssbem_report_create(mesh, &report));
    double volume = 0;
    if (hssbem_report_count(report, HSSBEM_FINDING_COMPONENT) > 0) {
        check(hssbem_report_get_finding(report, HSSBEM_FINDING_COMPONENT, 0, NULL, &volume));
    }
    hssbem_report_destroy(report);
    return volume;
}

/* Joins two meshes. The inner one's vertices come last, and it is wound against the outer one, as the wall of a cavity
 * is. */
static hssbem_mesh *joined(const hssbem_mesh *outer, const hssbem_mesh *inner)
{
    const size_t outer_vertices = hssbem_mesh_vertex_count(outer);
    const size_t outer_corners = 3 * hssbem_mesh_triangle_count(outer);
    const size_t vertex_count = outer_vertices + hssbem_mesh_vertex_count(inner);
    const size_t corner_count = outer_corners + 3 * hssbem_mesh_triangle_count(inner);
    const bool turns = signed_volume(outer) * signed_volume(inner) > 0;
    double *const positions = ALLOCATE(3 * vertex_count, double);
    uint32_t *const corners = ALLOCATE(corner_count, uint32_t);
    for (size_t v = 0; v < vertex_count; v++) {
        vector_put(positions, v,
                   v < outer_vertices ? vector_at(hssbem_mesh_positions(outer), v)
                                      : vector_at(hssbem_mesh_positions(inner), v - outer_vertices));
    }
    for (size_t k = 0; k < corner_count; k++) {
        corners[k] = k < outer_corners
                         ? hssbem_mesh_triangles(outer)[k]
                         : (uint32_t)outer_vertices +
                               hssbem_mesh_triangles(inner)[turns ? corner_count - 1 - k : k - outer_corners];
    }
    hssbem_mesh *untagged = NULL;
    hssbem_mesh *both = NULL;
    check(hssbem_mesh_create(vertex_count, positions, corner_count / 3, corners, &untagged));
    check(hssbem_mesh_to_space(untagged, hssbem_mesh_space(outer), &both));
    hssbem_mesh_destroy(untagged);
    free(positions);
    free(corners);
    return both;
}

skeleton read_skeleton(const arguments *given, const segment_list *segments, const hssbem_mesh *outer)
{
    skeleton read = {.outer = outer, .mesh = outer, .ends = ALLOCATE(given->count, size_t)};
    for (size_t i = 0; i < segments->count; i++) {
        const segment *const piece = &segments->items[i];
        if (is_named(piece->option, "bone")) {
            hssbem_mesh *const both = joined(read.mesh, piece->mesh);
            hssbem_mesh_destroy(read.owned);
            read.mesh = read.owned = both;
            read.ends[piece->option - given->options] = hssbem_mesh_vertex_count(both);
        }
    }
    return read;
}

void free_skeleton(skeleton *bones)
{
    hssbem_mesh_destroy(bones->owned);
    free(bones->ends);
}

static hssbem_selection *select_range(const hssbem_mesh *mesh, size_t first, size_t end)
{
    hssbem_selection *range = NULL;
    check(hssbem_selection_create(mesh, &range));
    for (uint32_t vertex = (uint32_t)first; vertex < end; vertex++) {
        check(hssbem_selection_add_vertices(range, 1, &vertex));
    }
    return range;
}

void fix_anchors(const arguments *given, const hssbem_mesh *scan, const skeleton *bones, hssbem_builder *builder)
{
    hssbem_selection *all = NULL;
    check(hssbem_selection_create(bones->mesh, &all));
    size_t bone_count = 0;
    size_t next_inner = hssbem_mesh_vertex_count(bones->outer);
    for (size_t i = 0; i < given->count; i++) {
        const given_option *const option = &given->options[i];
        hssbem_selection *found = NULL;
        if (is_named(option, "bone")) {
            found = select_range(bones->mesh, next_inner, bones->ends[i]);
            next_inner = bones->ends[i];
        } else if (is_region(option, "fix-") || is_region(option, "bone-")) {
            found = select_anchors(option, scan, bones->outer);
        } else {
            continue;
        }
        const size_t count = hssbem_selection_count(found);
        check(hssbem_selection_add_vertices(all, count, hssbem_selection_vertices(found)));
        printf("--%s fixes %zu of %zu vertices", option->entry->name, count, hssbem_mesh_vertex_count(bones->mesh));
        if (!is_region(option, "fix-")) {
            printf(", as bone %zu", bone_count++);
        }
        puts(".");
        if (!is_region(option, "fix-")) {
            check_option(option, hssbem_builder_add_bone(builder, count, hssbem_selection_vertices(found)));
        }
        hssbem_selection_destroy(found);
    }
    check(hssbem_builder_fix(builder, hssbem_selection_count(all), hssbem_selection_vertices(all)));
    if (bones->mesh == bones->outer) { /* a piece may be held from within */
        point_out_loose_pieces(bones->mesh, all);
    }
    hssbem_selection_destroy(all);
}
