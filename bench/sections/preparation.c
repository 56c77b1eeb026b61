/* Preparing scans, beside building a model from the result. */
#include <glob.h>
#include <math.h>
#include <string.h>

#include "harness/machine.h"
#include "harness/organs.h"
#include "harness/report.h"
#include "harness/timing.h"
#include "sections/sections.h"

enum { TRIANGLES = 3000, SCAN_TRIANGLES = 100000, QUICK_TRIANGLES = 200, QUICK_SCAN_TRIANGLES = 2000 };

typedef struct trial {
    text name;
    hssbem_mesh *scan;
    size_t scanned_count;
    size_t wanted_count;
    size_t count;
    double smallest_angle;
    double volume_change;
    double preparing; /* in seconds */
    double building;
} trial;

static void prepare(void *context)
{
    const trial *const row = context;
    hssbem_mesh *prepared = NULL;
    MUST(hssbem_mesh_prepare(row->scan, row->wanted_count, &prepared, NULL));
    hssbem_mesh_destroy(prepared);
}

/* Takes over the mesh. The build has all cores, as a user's has; preparation uses one. */
static double time_build(const char *name, hssbem_mesh *prepared)
{
    organ subject = organ_from_mesh(name, prepared);
    hssbem_model *model = NULL;
    use_all_cores();
    const double start = clock_seconds();
    hssbem_builder *const builder = organ_builder(&subject, DEFAULT_TOLERANCE);
    MUST(hssbem_model_build(builder, &model));
    const double seconds = clock_seconds() - start;
    use_one_core();
    hssbem_model_destroy(model);
    hssbem_builder_destroy(builder);
    organ_close(&subject);
    return seconds;
}

/* Destroys the scan. */
static trial measure(const settings *run, const char *name, hssbem_mesh *scan)
{
    progress("preparing %s", name);
    trial row = {.name = format_text("%s", name),
                 .scan = scan,
                 .scanned_count = hssbem_mesh_triangle_count(scan),
                 .wanted_count = run->quick ? QUICK_TRIANGLES : TRIANGLES};
    hssbem_mesh *prepared = NULL;
    hssbem_preparation *preparation = NULL;
    MUST(hssbem_mesh_prepare(scan, row.wanted_count, &prepared, &preparation));
    row.count = hssbem_mesh_triangle_count(prepared);
    row.smallest_angle = hssbem_preparation_smallest_angle(preparation);
    row.volume_change = hssbem_preparation_volume_change(preparation);
    check(fabs((double)row.count / (double)row.wanted_count - 1) <= 0.15 && row.smallest_angle >= 15 &&
              fabs(row.volume_change) <= 0.02,
          "%s: %s", name, hssbem_preparation_warnings(preparation));
    row.preparing = time_repeatedly(prepare, &row, 0).median;
    row.building = time_build(name, prepared);
    hssbem_preparation_destroy(preparation);
    hssbem_mesh_destroy(scan);
    return row;
}

static void write_page(const settings *run, size_t count, const trial *rows)
{
    report out = report_open(run, "preparation", "Preparing scans");
    report_paragraph(&out,
                     "Each scan is prepared for %zu triangles, on one core, and a model is built from the result, on "
                     "all cores. The count, the angle and the volume are checked against their promises.",
                     rows[0].wanted_count);
    report_table(&out, "scan | triangles | prepared | smallest angle | volume change, % | prepare, s | build, s");
    double worst_ratio = 0;
    for (const trial *row = rows; row < rows + count; row++) {
        report_row(&out, "%s | %zu | %zu | %.1f | %+.2f | %s | %s", row->name.chars, row->scanned_count, row->count,
                   row->smallest_angle, 100 * row->volume_change, figure(row->preparing).chars,
                   figure(row->building).chars);
        worst_ratio = fmax(worst_ratio, row->preparing / row->building);
    }
    report_targets(&out);
    report_target(&out, "time to prepare over time to build, on the worst scan", AT_MOST, 1, worst_ratio, " times");
    report_close(&out);
}

void bench_preparation(const settings *run)
{
    glob_t files = {0};
    text folder;
    if (find_shared_file(run, "organs", &folder)) {
        glob(format_text("%s/*_*.*", folder.chars).chars, 0, NULL, &files);
    }
    arena memory = {0};
    trial *const rows = ALLOCATE(&memory, files.gl_pathc + 1, trial);
    size_t count = 0;
    hssbem_mesh *scan = NULL;
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *const name = strrchr(files.gl_pathv[i], '/') + 1;
        if (run->organ == NULL || strstr(name, run->organ) != NULL) {
            MUST(hssbem_mesh_read(files.gl_pathv[i], &scan));
            rows[count++] = measure(run, name, scan);
        }
    }
    if (run->organ == NULL || count == 0) {
        MUST(hssbem_mesh_create_crescent((const double[]){100, 30, 20}, 0.01,
                                         run->quick ? QUICK_SCAN_TRIANGLES : SCAN_TRIANGLES, &scan));
        rows[count++] = measure(run, "crescent", scan);
    }
    write_page(run, count, rows);
    globfree(&files);
    hsb_arena_free(&memory);
}
