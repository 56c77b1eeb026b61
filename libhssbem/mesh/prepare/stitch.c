/* Closing cracks: between copies of a vertex that differ by rounding, and where a vertex lies on an open edge. */
#include "base/disjoint_sets.h"
#include "base/sizes.h"
#include "base/status.h"
#include "mesh/prepare/soup.h"

/* A gap of less than this fraction of the open edges beside it is a crack, not a hole. */
static const double CRACK_WIDTH = 0.05;

/* The vertices that lie on open edges. */
typedef struct banks {
    soup *mesh;
    size_t count;
    uint32_t *vertices;
    double *reaches; /* for each vertex of the mesh: the widest crack beside it, or 0 */
    box_tree tree;
    uint32_t *copies;
} banks;

static box box_of_bank(const void *context, uint32_t item)
{
    const banks *const open = context;
    const vec3 point = open->mesh->vertices[open->vertices[item]];
    return box_widen((box){point, point}, open->reaches[open->vertices[item]]);
}

static hssbem_status find_banks(soup *mesh, const adjacency *neighbours, arena *scratch, banks *open)
{
    const surface shape = soup_surface(mesh);
    *open = (banks){.mesh = mesh};
    open->vertices = HSB_ALLOCATE(scratch, mesh->vertex_count, uint32_t);
    open->reaches = HSB_ALLOCATE(scratch, mesh->vertex_count, double);
    HSB_TRY(hsb_arena_status(scratch));
    for (uint32_t side = 0; side < 3 * mesh->triangle_count; side++) {
        const uint32_t ends[2] = {side_start(&shape, side), side_end(&shape, side)};
        for (size_t k = 0; k < 2 && side_is_open(neighbours, side); k++) {
            const double reach = CRACK_WIDTH * vec3_distance(mesh->vertices[ends[0]], mesh->vertices[ends[1]]);
            double *const least = &open->reaches[ends[k]];
            if (*least == 0 && reach > 0) {
                open->vertices[open->count++] = ends[k];
                *least = reach;
            }
            *least = reach > 0 ? fmin(*least, reach) : *least;
        }
    }
    return hsb_box_tree_build(open->count, box_of_bank, open, scratch, &open->tree);
}

static bool weld_if_near(void *context, uint32_t first, uint32_t second)
{
    banks *const open = context;
    const uint32_t a = open->vertices[first];
    const uint32_t b = open->vertices[second];
    if (vec3_distance(open->mesh->vertices[a], open->mesh->vertices[b]) < fmin(open->reaches[a], open->reaches[b])) {
        sets_merge(open->copies, a, b);
    }
    return true;
}

static hssbem_status weld_banks(banks *open, arena *scratch, size_t *welded_count)
{
    soup *const mesh = open->mesh;
    open->copies = sets_allocate(scratch, mesh->vertex_count);
    HSB_TRY(hsb_arena_status(scratch));
    hsb_box_tree_visit_pairs(&open->tree, &open->tree, weld_if_near, open);
    for (size_t i = 0; i < open->count; i++) {
        *welded_count += open->copies[open->vertices[i]] != open->vertices[i];
    }
    uint32_t *const corners = (uint32_t *)mesh->triangles;
    for (size_t side = 0; side < 3 * mesh->triangle_count; side++) {
        corners[side] = sets_find(open->copies, corners[side]);
    }
    return HSSBEM_OK;
}

/* The search for the vertex of another triangle that lies on an open side, nearest to its middle. */
typedef struct junction {
    const banks *open;
    triangle corners; /* the side runs from the first to the second */
    uint32_t found;
    double off_centre;
} junction;

static bool try_junction(void *context, uint32_t item)
{
    junction *const search = context;
    const uint32_t v = search->open->vertices[item];
    const vec3 *const vertices = search->open->mesh->vertices;
    const vec3 edge = vec3_sub(vertices[search->corners.corners[1]], vertices[search->corners.corners[0]]);
    const vec3 offset = vec3_sub(vertices[v], vertices[search->corners.corners[0]]);
    const double along = vec3_dot(offset, edge) / vec3_dot(edge, edge);
    const double off_centre = fabs(along - 0.5);
    const double width = CRACK_WIDTH * (0.5 - off_centre) * vec3_length(edge);
    if (v != search->corners.corners[2] && off_centre < search->off_centre &&
        vec3_length(vec3_add_scaled(offset, -along, edge)) < width) {
        search->found = v;
        search->off_centre = off_centre;
    }
    return true;
}

/* Splits each triangle at most once. */
static hssbem_status split_at_junctions(const banks *open, const adjacency *neighbours, size_t *split_count)
{
    soup *const mesh = open->mesh;
    const size_t count = mesh->triangle_count;
    HSB_TRY(hsb_soup_reserve(mesh, 2 * count));
    for (uint32_t t = 0; t < count; t++) {
        const uint32_t *const c = mesh->triangles[t].corners;
        for (uint32_t k = 0; k < 3; k++) {
            if (!side_is_open(neighbours, 3 * t + k)) {
                continue;
            }
            junction search = {open, {{c[k], c[(k + 1) % 3], c[(k + 2) % 3]}}, HSB_NONE, 0.5};
            const vec3 ends[2] = {mesh->vertices[c[k]], mesh->vertices[c[(k + 1) % 3]]};
            const box region = box_widen(box_of_points(2, ends), CRACK_WIDTH * vec3_distance(ends[0], ends[1]));
            hsb_box_tree_visit_overlaps(&open->tree, region, try_junction, &search);
            if (search.found != HSB_NONE) {
                mesh->triangles[t] = mesh->triangles[mesh->triangle_count] = search.corners;
                mesh->triangles[t].corners[1] = mesh->triangles[mesh->triangle_count++].corners[0] = search.found;
                break;
            }
        }
    }
    *split_count = mesh->triangle_count - count;
    return HSSBEM_OK;
}

static hssbem_status stitch_once(soup *mesh, adjacency *neighbours, arena *scratch, repair_log *repairs, bool *changed)
{
    banks open;
    size_t welded_count = 0;
    size_t split_count = 0;
    HSB_TRY(find_banks(mesh, neighbours, scratch, &open));
    if (open.count > 0) {
        HSB_TRY(weld_banks(&open, scratch, &welded_count));
    }
    if (open.count > 0 && welded_count == 0) {
        HSB_TRY(split_at_junctions(&open, neighbours, &split_count));
    }
    repairs->counts[HSSBEM_REPAIR_WELDED_VERTICES] += welded_count;
    repairs->counts[HSSBEM_REPAIR_DROPPED_TRIANGLES] += hsb_soup_drop_collapsed(mesh);
    *changed = welded_count + split_count > 0;
    const surface shape = soup_surface(mesh);
    return *changed ? hsb_find_adjacency(&shape, mesh->memory, neighbours) : HSSBEM_OK;
}

hssbem_status hsb_stitch_cracks(soup *mesh, adjacency *neighbours, repair_log *repairs)
{
    enum { MAX_ROUNDS = 12 }; /* each halves the junctions on a side */
    hssbem_status status = HSSBEM_OK;
    bool changed = true;
    for (size_t round = 0; round < MAX_ROUNDS && changed && status == HSSBEM_OK; round++) {
        arena scratch = {0};
        status = stitch_once(mesh, neighbours, &scratch, repairs, &changed);
        hsb_arena_free(&scratch);
    }
    return status;
}
