/* The public calls that do work, on an organ of a usual size and on one of ten times the triangles. */
#include "calls/calls.h"

#include <string.h>

#include "base/sizes.h"
#include "field/binding.h"
#include "harness/report.h"
#include "sections/sections.h"

enum { SIZE_COUNT = 2 };

static const size_t TRIANGLE_COUNTS[SIZE_COUNT] = {1200, 12000};
static const size_t QUICK_TRIANGLE_COUNTS[SIZE_COUNT] = {200, 400};
static const double SECONDS_EACH = 0.1;
static const double INNER_DEPTH = 0.01;

static void choose_patch(specimen *s)
{
    const vec3 *const vertices = s->subject.mesh->surface.vertices;
    bool *const is_taken = ALLOCATE(&s->memory, s->node_count, bool);
    for (size_t i = 0; i < s->patch_count; i++) {
        double highest = -HUGE_VAL;
        for (uint32_t v = 0; v < s->node_count; v++) {
            if (!is_taken[v] && vertices[v].z > highest) {
                highest = vertices[v].z;
                s->patch[i] = v;
            }
        }
        is_taken[s->patch[i]] = true;
    }
}

static void choose_inner_points(specimen *s)
{
    const surface *const shape = &s->subject.mesh->surface;
    vec3 *const normals = ALLOCATE(&s->memory, s->node_count, vec3);
    hsb_find_vertex_normals(shape, NULL, normals);
    for (size_t v = 0; v < s->node_count; v++) {
        s->inner_points[v] = vec3_add_scaled(shape->vertices[v], -INNER_DEPTH, normals[v]);
        s->upwards[v] = (vec3){0, 0, 1};
    }
}

static void measure(const settings *run, size_t triangle_count, call_log *log)
{
    progress("timing each call on %zu triangles", triangle_count);
    specimen s = {.folder = run->cache, .subject = organ_crescent("crescent", triangle_count)};
    s.node_count = hssbem_mesh_vertex_count(s.subject.mesh);
    s.patch_count = s.node_count / 10;
    s.patch = ALLOCATE(&s.memory, s.patch_count, uint32_t);
    s.inner_points = ALLOCATE(&s.memory, s.node_count, vec3);
    s.upwards = ALLOCATE(&s.memory, s.node_count, vec3);
    s.results = ALLOCATE(&s.memory, size_max(s.patch_count * s.patch_count, 9 * s.node_count), double);
    choose_patch(&s);
    choose_inner_points(&s);
    log->seconds_each = run->quick ? 0 : SECONDS_EACH;
    time_mesh_calls(log, &s);
    time_preparation_calls(log, &s);
    time_model_calls(log, &s);
    time_body_calls(log, &s);
    time_field_calls(log, &s);
    time_scene_calls(log, &s);
    time_cut_calls(log, &s);
    time_registration_calls(log, &s);
    time_solver_calls(log, &s);
    hssbem_model_destroy(s.model);
    organ_close(&s.subject);
    hsb_arena_free(&s.memory);
}

static text duration(double seconds)
{
    return seconds < 1e-3 ? format_text("%s us", figure(1e6 * seconds).chars)
           : seconds < 1  ? format_text("%s ms", figure(1e3 * seconds).chars)
                          : format_text("%s s", figure(seconds).chars);
}

void bench_calls(const settings *run)
{
    const size_t *const counts = run->quick ? QUICK_TRIANGLE_COUNTS : TRIANGLE_COUNTS;
    call_log logs[SIZE_COUNT] = {0};
    for (size_t k = 0; k < SIZE_COUNT; k++) {
        measure(run, counts[k], &logs[k]);
    }
    report out = report_open(run, "calls", "Each call");
    report_paragraph(
        &out,
        "The organ is a crescent with a tumour, a bone and %d modes. Conditions, compliances and ties are "
        "on a tenth of its nodes, and displays, probes and locators have a point for each node, so a "
        "growth of 10 is linear. Bodies use the linear model, but for the solve \"after those four\" and its "
        "rotations, the fits, and where the case says so. A scene takes %d steps. A body's answer is read once after "
        "each solve. Times are medians on one "
        "core, and files are flushed to the disk. Calls that only store or fetch a value are left out.",
        MODE_COUNT, MAX_SAMPLES);
    report_table(&out, format_text("call | case | %zu triangles | %zu triangles | growth", counts[0], counts[1]).chars);
    for (size_t i = 0; i < logs->count; i++) {
        const call_time *const small = &logs[0].times[i];
        const call_time *const large = &logs[1].times[i];
        report_row(&out, "%.*s | %s | %s | %s | %s", (int)strcspn(small->call, "("), small->call, small->variant,
                   duration(small->seconds).chars, duration(large->seconds).chars,
                   figure(large->seconds / small->seconds).chars);
    }
    report_close(&out);
}
