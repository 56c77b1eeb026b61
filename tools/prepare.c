/* hssbem prepare: repairs and remeshes a scan's mesh. */
#include "prepare.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "command.h"
#include "console.h"
#include "formats/label_map.h"
#include "values.h"
#include "vector.h"

enum {
    USUAL_TRIANGLE_COUNT = 3000, /* holds the shape of most organs, and builds in seconds */
    MAX_LABEL_TRIANGLES = 24000  /* holds a rib cage */
};
static const double MAX_CENTROID_SHIFT = 0.5; /* in millimetres: half of a usual voxel */

/* The mesh must be closed, and face out of the material. */
static vector centroid_of(const hssbem_mesh *mesh)
{
    const double *const positions = hssbem_mesh_positions(mesh);
    const vector apex = vector_at(positions, 0);
    vector moment = {0, 0, 0};
    double total = 0;
    for (size_t t = 0; t < hssbem_mesh_triangle_count(mesh); t++) {
        vector arms[3];
        for (size_t k = 0; k < 3; k++) {
            arms[k] = plus(vector_at(positions, hssbem_mesh_triangles(mesh)[3 * t + k]), -1, apex);
        }
        const double size = dot(arms[0], cross(arms[1], arms[2]));
        moment = plus(moment, size / 4, plus(arms[0], 1, plus(arms[1], 1, arms[2])));
        total += size;
    }
    return plus(apex, 1 / total, moment);
}

/* Shows the account and destroys it. */
static void tell(hssbem_preparation *account)
{
    hide_progress();
    fputs(hssbem_preparation_summary(account), stdout);
    for (const char *line = hssbem_preparation_warnings(account); *line != '\0'; line += strcspn(line, "\n") + 1) {
        warn("%.*s", (int)strcspn(line, "\n"), line);
    }
    hssbem_preparation_destroy(account);
}

/* Doubles the count, up to `max_count`, while the centroid moves too far. */
static hssbem_mesh *prepare_within(const hssbem_mesh *scan, size_t count, size_t max_count)
{
    hssbem_mesh *prepared = NULL;
    hssbem_preparation *account = NULL;
    show_progress("Preparing", (double)NAN);
    check(hssbem_mesh_prepare(scan, count, &prepared, &account));
    for (; count < max_count && distance_between(centroid_of(scan), centroid_of(prepared)) > MAX_CENTROID_SHIFT;
         count *= 2) {
        hssbem_mesh_destroy(prepared);
        hssbem_preparation_destroy(account);
        check(hssbem_mesh_prepare(scan, 2 * count, &prepared, &account));
    }
    tell(account);
    return prepared;
}

hssbem_mesh *prepare_mesh(const hssbem_mesh *scan, size_t triangle_count)
{
    return prepare_within(scan, triangle_count, triangle_count);
}

hssbem_mesh *prepare_around(const hssbem_mesh *scan, size_t segment_count, const hssbem_mesh *const *segments,
                            size_t triangle_count)
{
    hssbem_mesh *prepared = NULL;
    hssbem_preparation *account = NULL;
    show_progress("Preparing", (double)NAN);
    check(hssbem_mesh_prepare_around(scan, segment_count, segments, triangle_count, &prepared, &account));
    tell(account);
    return prepared;
}

hssbem_mesh *prepare_organ(const arguments *given, const hssbem_mesh *scan, size_t max_unasked)
{
    const given_option *const triangles = find_option(given, "triangles");
    const given_option *const thickness = find_option(given, "thickness");
    const size_t count = triangles != NULL ? parse_count(triangles) : USUAL_TRIANGLE_COUNT;
    if (thickness != NULL) {
        hssbem_mesh *wall = NULL;
        check_option(thickness, hssbem_mesh_thicken(scan, parse_positive(thickness), &wall));
        hssbem_mesh *const prepared = prepare_mesh(wall, count);
        hssbem_mesh_destroy(wall);
        return prepared;
    }
    if (!names_a_label_map(given->input)) {
        return prepare_mesh(scan, count);
    }
    hssbem_mesh *const prepared = prepare_within(scan, count, triangles != NULL ? count : max_unasked);
    const double shift = distance_between(centroid_of(scan), centroid_of(prepared));
    if (shift > MAX_CENTROID_SHIFT) {
        warn("the label's centroid moved by %.2g mm: ask for more --triangles", shift);
    }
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
    hssbem_mesh *const scan = read_organ(0);
    hssbem_mesh *const prepared = prepare_organ(given, scan, MAX_LABEL_TRIANGLES);
    check(hssbem_mesh_write(prepared, path));
    printf("Wrote %s: %zu vertices, %zu triangles.\n", path, hssbem_mesh_vertex_count(prepared),
           hssbem_mesh_triangle_count(prepared));
    hssbem_mesh_destroy(prepared);
    hssbem_mesh_destroy(scan);
}

static const option_entry options[] = {
    {"output", "MESH", "the result: .obj, .ply, .off, .vtk or .stl"},
    {"triangles", "N", "about how many it should have (3000, or more for an intricate label)"},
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
