/* hssbem prepare: repairs and remeshes a scan's mesh. */
#include "prepare.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "command.h"
#include "console.h"
#include "formats/label_map.h"
#include "values.h"

hssbem_mesh *prepare_mesh(const hssbem_mesh *scan, size_t triangle_count)
{
    return prepare_around(scan, 0, NULL, triangle_count);
}

hssbem_mesh *prepare_around(const hssbem_mesh *scan, size_t segment_count, const hssbem_mesh *const *segments,
                            size_t triangle_count)
{
    hssbem_mesh *prepared = NULL;
    hssbem_preparation *account = NULL;
    show_progress("Preparing", (double)NAN);
    check(hssbem_mesh_prepare_around(scan, segment_count, segments, triangle_count, &prepared, &account));
    hide_progress();
    fputs(hssbem_preparation_summary(account), stdout);
    for (const char *line = hssbem_preparation_warnings(account); *line != '\0'; line += strcspn(line, "\n") + 1) {
        warn("%.*s", (int)strcspn(line, "\n"), line);
    }
    hssbem_preparation_destroy(account);
    return prepared;
}

hssbem_mesh *prepare_organ(const arguments *given, const hssbem_mesh *scan, size_t triangle_count)
{
    const given_option *const thickness = find_option(given, "thickness");
    hssbem_mesh *wall = NULL;
    if (thickness != NULL) {
        check_option(thickness, hssbem_mesh_thicken(scan, parse_positive(thickness), &wall));
    }
    hssbem_mesh *const prepared = prepare_mesh(wall != NULL ? wall : scan, triangle_count);
    hssbem_mesh_destroy(wall);
    return prepared;
}

bool needs_preparing(const hssbem_mesh *scan, const char *name, size_t most_triangles)
{
    if (names_a_label_map(name)) {
        printf("Preparing the surface of the label in %s.\n", name);
        return true;
    }
    if (hssbem_mesh_triangle_count(scan) > most_triangles) {
        printf("Preparing %s, since it has %zu triangles; --as-is keeps them.\n", name,
               hssbem_mesh_triangle_count(scan));
        return true;
    }
    hssbem_report *report = NULL;
    check(hssbem_report_create(scan, &report));
    const bool faulty = hssbem_report_check(report) != HSSBEM_OK;
    if (faulty) {
        printf("Preparing %s, since it has faults, which hssbem info lists.\n", name);
    }
    hssbem_report_destroy(report);
    return faulty;
}

static void run(const arguments *given)
{
    require_option(given, "output");
    const char *const path = output_path(given, "output");
    const given_option *const triangles = find_option(given, "triangles");
    const size_t triangle_count = triangles != NULL ? parse_count(triangles) : USUAL_TRIANGLE_COUNT;
    hssbem_mesh *const scan = read_organ(0);
    hssbem_mesh *const prepared = prepare_organ(given, scan, triangle_count);
    check(hssbem_mesh_write(prepared, path));
    printf("Wrote %s: %zu vertices, %zu triangles.\n", path, hssbem_mesh_vertex_count(prepared),
           hssbem_mesh_triangle_count(prepared));
    hssbem_mesh_destroy(prepared);
    hssbem_mesh_destroy(scan);
}

static const option_entry options[] = {
    {"output", "MESH", "the result: .obj, .ply, .off, .vtk or .stl"},
    {"triangles", "N", "about how many it should have (3000)"},
    ORGAN_OPTIONS,
    {0},
};

const command prepare_command = {
    .name = "prepare",
    .synopsis = "MESH|LABELS [OPTION]... -o MESH",
    .summary = "Makes a closed, well-shaped surface out of a mesh or a label map, and says what changed.",
    .example = "scan.stl -o liver.ply --triangles 3000",
    .options = options,
    .run = run,
};
