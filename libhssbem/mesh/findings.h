/* What can be wrong with a surface, and where. hssbem/report.h describes each kind. */
#ifndef HSB_MESH_FINDINGS_H
#define HSB_MESH_FINDINGS_H

#include "hssbem/report.h"
#include "mesh/survey.h"

enum { FAULT_KINDS = HSSBEM_FINDING_CROSSING + 1, FINDING_KINDS = HSSBEM_FINDING_CAVITY + 1 };

typedef struct finding {
    vec3 position;
    double size;
    size_t triangle_count;
    size_t vertex_count;
    size_t first_number; /* in its list: its triangles, then its vertices */
} finding;

/* Findings of one kind. An empty list is {owner, max_count}. */
typedef struct finding_list {
    arena *owner;
    size_t max_count;
    size_t count;
    size_t capacity;
    finding *findings;
    size_t number_count;
    size_t number_capacity;
    uint32_t *numbers;
} finding_list;

/* Copies the numbers. Returns false once the list is full, or if memory runs out, which its owner then tells. */
bool hsb_add_finding(finding_list *list, finding added, const uint32_t *triangles, const uint32_t *vertices);

/* Adds a finding that is a whole component. */
bool hsb_add_component(finding_list *list, const survey *found, size_t number, double size);

static inline const uint32_t *finding_triangles(const finding_list *list, size_t index)
{
    return list->numbers + list->findings[index].first_number;
}

static inline const uint32_t *finding_vertices(const finding_list *list, size_t index)
{
    return finding_triangles(list, index) + list->findings[index].triangle_count;
}

/* Fills a list for each kind of fault, or only up to the first list that is not empty. Errors: MEMORY. */
hssbem_status hsb_find_faults(const survey *found, bool stop_at_first, finding_list lists[FAULT_KINDS]);

/* Returns where an edge of one triangle pierces the other or, if they only touch or overlap, a point of one near the
 * other. */
vec3 hsb_crossing_point(const surface *shape, const uint32_t pair[2]);

/* Refuses a surface for the first of its faults, if it has any, or for having no triangle. Errors: BAD_MESH. */
hssbem_status hsb_refuse_faults(size_t triangle_count, const finding_list lists[FAULT_KINDS]);

/* Lists the thin places. The survey's cavities must have been found. Errors: MEMORY. */
hssbem_status hsb_find_thin_places(const survey *found, arena *scratch, finding_list *list);

#endif
