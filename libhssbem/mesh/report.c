/* The report handle. */
#include <stdlib.h>

#include "base/status.h"
#include "base/system/traps.h"
#include "mesh/crossing.h"
#include "mesh/findings.h"

enum { MAX_CROSSINGS = 1000000 }; /* a tangle has as many as the square of its triangles */
static const double SLIVER_DEGREES = 10;

struct hssbem_report {
    size_t triangle_count;
    size_t vertex_count;
    box bounds;
    double area;
    double volume;
    double smallest_angle;
    finding_list lists[FINDING_KINDS];
    arena memory;
};

/* Returns a triangle's smallest angle, in degrees. */
static double smallest_angle(const surface *shape, size_t t)
{
    return fmin(surface_angle(shape, t, 0), fmin(surface_angle(shape, t, 1), surface_angle(shape, t, 2))) * 180 /
           HSB_PI;
}

static void measure_triangles(const surface *shape, hssbem_report *report)
{
    for (uint32_t t = 0; t < shape->triangle_count; t++) {
        const double angle = smallest_angle(shape, t);
        report->smallest_angle = t == 0 ? angle : fmin(report->smallest_angle, angle);
        if (angle < SLIVER_DEGREES && !hsb_triangle_is_degenerate(shape->vertices, shape->triangles[t])) {
            const finding sliver = {surface_centroid(shape, t), angle, 1, 0, 0};
            hsb_add_finding(&report->lists[HSSBEM_FINDING_SLIVER], sliver, &t, NULL);
        }
    }
}

static void measure_vertices(const survey *found, hssbem_report *report)
{
    report->bounds = box_empty();
    for (size_t v = 0; v < found->welded.vertex_count; v++) {
        const bool used = vertex_is_used(&found->links, v);
        report->vertex_count += used;
        if (used || found->welded.triangle_count == 0) {
            report->bounds = box_include(report->bounds, found->welded.vertices[v]);
        }
    }
}

static int most_triangles_first(const void *first, const void *second)
{
    const finding *const a = first;
    const finding *const b = second;
    if (a->triangle_count != b->triangle_count) {
        return a->triangle_count > b->triangle_count ? -1 : 1;
    }
    return (a->first_number > b->first_number) - (a->first_number < b->first_number);
}

static hssbem_status measure_components(const survey *found, hssbem_report *report)
{
    finding_list *const list = &report->lists[HSSBEM_FINDING_COMPONENT];
    for (size_t c = 0; c < found->component_count; c++) {
        const component *const part = &found->components[c];
        report->area += part->area;
        report->volume += part->solid == c ? fabs(part->volume) : -fabs(part->volume);
        hsb_add_component(list, found, c, part->volume);
        if (part->solid != c) {
            const double sense = copysign(1, found->components[part->solid].volume);
            hsb_add_component(&report->lists[HSSBEM_FINDING_CAVITY], found, c, sense * part->volume);
        }
    }
    HSB_TRY(hsb_arena_status(&report->memory));
    if (list->count > 0) {
        qsort(list->findings, list->count, sizeof(finding), most_triangles_first);
    }
    return HSSBEM_OK;
}

static hssbem_status fill_report(const hssbem_mesh *mesh, arena *scratch, hssbem_report *report)
{
    report->triangle_count = mesh->surface.triangle_count;
    for (size_t kind = 0; kind < FINDING_KINDS; kind++) {
        report->lists[kind] = (finding_list){.owner = &report->memory, .max_count = SIZE_MAX};
    }
    report->lists[HSSBEM_FINDING_CROSSING].max_count = MAX_CROSSINGS;
    survey found;
    HSB_TRY(hsb_survey_mesh(mesh, scratch, &found));
    HSB_TRY(hsb_find_faults(&found, false, report->lists));
    HSB_TRY(hsb_find_cavities(&found, scratch));
    HSB_TRY(hsb_find_thin_places(&found, scratch, &report->lists[HSSBEM_FINDING_THIN_PLACE]));
    measure_vertices(&found, report);
    measure_triangles(&found.welded, report);
    return measure_components(&found, report);
}

hssbem_status hssbem_report_create(const hssbem_mesh *mesh, hssbem_report **report)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(mesh);
    HSB_REQUIRE(report);
    arena memory = {0};
    hssbem_report *const made = HSB_ALLOCATE(&memory, 1, hssbem_report);
    HSB_TRY(hsb_arena_status(&memory));
    made->memory = memory;
    arena scratch = {0};
    const hssbem_status status = fill_report(mesh, &scratch, made);
    hsb_arena_free(&scratch);
    if (status == HSSBEM_OK) {
        *report = made;
    } else {
        hssbem_report_destroy(made);
    }
    return status;
}

void hssbem_report_destroy(hssbem_report *report)
{
    if (report != NULL) {
        hsb_arena_free(&report->memory);
    }
}

hssbem_status hssbem_report_check(const hssbem_report *report)
{
    HSB_REQUIRE(report);
    return hsb_refuse_faults(report->triangle_count, report->lists);
}

size_t hssbem_report_count(const hssbem_report *report, hssbem_finding kind)
{
    return report != NULL && (size_t)kind < FINDING_KINDS ? report->lists[kind].count : 0;
}

static hssbem_status check_index(const hssbem_report *report, hssbem_finding kind, size_t index)
{
    if (index >= hssbem_report_count(report, kind)) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "finding %zu is out of range: the report has %zu of kind %d", index,
                        hssbem_report_count(report, kind), (int)kind);
    }
    return HSSBEM_OK;
}

hssbem_status hssbem_report_get_finding(const hssbem_report *report, hssbem_finding kind, size_t index,
                                        double position[3], double *size)
{
    HSB_REQUIRE(report);
    HSB_TRY(check_index(report, kind, index));
    if (position != NULL) {
        vec3_store(report->lists[kind].findings[index].position, position);
    }
    if (size != NULL) {
        *size = report->lists[kind].findings[index].size;
    }
    return HSSBEM_OK;
}

static hssbem_status give_list(size_t length, const uint32_t *list, size_t *count, const uint32_t **numbers)
{
    if (count != NULL) {
        *count = length;
    }
    if (numbers != NULL) {
        *numbers = list;
    }
    return HSSBEM_OK;
}

hssbem_status hssbem_report_get_triangles(const hssbem_report *report, hssbem_finding kind, size_t index, size_t *count,
                                          const uint32_t **triangles)
{
    HSB_REQUIRE(report);
    HSB_TRY(check_index(report, kind, index));
    const finding_list *const list = &report->lists[kind];
    return give_list(list->findings[index].triangle_count, finding_triangles(list, index), count, triangles);
}

hssbem_status hssbem_report_get_vertices(const hssbem_report *report, hssbem_finding kind, size_t index, size_t *count,
                                         const uint32_t **vertices)
{
    HSB_REQUIRE(report);
    HSB_TRY(check_index(report, kind, index));
    const finding_list *const list = &report->lists[kind];
    return give_list(list->findings[index].vertex_count, finding_vertices(list, index), count, vertices);
}

size_t hssbem_report_vertex_count(const hssbem_report *report)
{
    return report != NULL ? report->vertex_count : 0;
}

hssbem_status hssbem_report_get_bounds(const hssbem_report *report, double low[3], double high[3])
{
    HSB_REQUIRE(report);
    HSB_REQUIRE(low);
    HSB_REQUIRE(high);
    vec3_store(report->bounds.low, low);
    vec3_store(report->bounds.high, high);
    return HSSBEM_OK;
}

double hssbem_report_area(const hssbem_report *report)
{
    return report != NULL ? report->area : 0;
}

double hssbem_report_volume(const hssbem_report *report)
{
    return report != NULL ? report->volume : 0;
}

double hssbem_report_smallest_angle(const hssbem_report *report)
{
    return report != NULL ? report->smallest_angle : 0;
}
