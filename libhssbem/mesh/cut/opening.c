/* Turning a complex back into a mesh. */
#include <string.h>

#include "base/disjoint_sets.h"
#include "base/status.h"
#include "mesh/cut/fans.h"
#include "mesh/cut/flat.h"
#include "mesh/queries.h"
#include "mesh/shares.h"
#include "mesh/twins.h"

/* A smaller weight is the rounding error of a point on an edge. */
static const double MIN_WEIGHT = 1e-7;
/* A lone face needs two rounds of splits, and nothing needs more. */
enum { MAX_ROUNDS = 4 };

static bool share_fans(fan_set *fans, const wedge *a, const wedge *b)
{
    return sets_find(fans->corners, a->corners[0]) == sets_find(fans->corners, b->corners[0]) &&
           sets_find(fans->corners, a->corners[1]) == sets_find(fans->corners, b->corners[1]);
}

static hssbem_status plan_halving(cut_complex *whole, const uint32_t ends[2], arena *scratch, split_plan *plan)
{
    const vec3 middle = point_between(whole->sites.items[ends[0]], whole->sites.items[ends[1]], 0.5);
    return hsb_plan_split(whole, middle, HSB_NONE, ends, scratch, plan);
}

/* An edge cannot open if two of its wedges have the same copies at both ends, so it needs a site between them. */
static hssbem_status plan_shut_edges(cut_complex *whole, fan_set *fans, arena *scratch, split_plan *plan)
{
    const wedge *const wedges = fans->wedges.items;
    for (size_t first = 0, end = 0; first < fans->wedges.count; first = end) {
        const uint32_t *const ends = wedges[first].ends;
        bool is_shut = false;
        for (; end < fans->wedges.count && memcmp(wedges[end].ends, ends, sizeof wedges->ends) == 0; end++) {
            for (size_t other = first; other < end; other++) {
                is_shut = is_shut || share_fans(fans, &wedges[other], &wedges[end]);
            }
        }
        if (is_shut) {
            HSB_TRY(plan_halving(whole, ends, scratch, plan));
        }
    }
    return HSSBEM_OK;
}

/* Nor can a face open whose corners each have one copy. */
static hssbem_status plan_shut_faces(cut_complex *whole, fan_set *fans, arena *scratch, split_plan *plan)
{
    for (uint32_t i = 0; i < fans->faces.count; i++) {
        const cut_face face = whole->faces.items[fans->faces.items[i]];
        bool is_shut = face.is_cut;
        for (uint32_t k = 0; k < 3; k++) {
            is_shut = is_shut && sets_find(fans->corners, 6 * i + k) == sets_find(fans->corners, 6 * i + 3 + k);
        }
        if (is_shut) {
            vec3 corners[3];
            face_corners(whole->sites.items, &face, corners);
            const vec3 centre = point_between(point_between(corners[0], corners[1], 0.5), corners[2], 1.0 / 3);
            HSB_TRY(hsb_plan_split(whole, centre, fans->faces.items[i], face.sites.corners, scratch, plan));
        }
    }
    return HSSBEM_OK;
}

static hssbem_status free_shut_places(cut_complex *whole, arena *scratch, fan_set *fans)
{
    for (unsigned round = 0; round < MAX_ROUNDS; round++) {
        split_plan plan = {0};
        HSB_TRY(hsb_find_fans(whole, scratch, fans));
        HSB_TRY(plan_shut_edges(whole, fans, scratch, &plan));
        if (plan.points.count == 0) {
            HSB_TRY(plan_shut_faces(whole, fans, scratch, &plan));
        }
        if (plan.points.count == 0) {
            return HSSBEM_OK;
        }
        HSB_TRY(hsb_split_faces(whole, &plan, scratch));
    }
    return HSSBEM_ERROR_BAD_MESH;
}

/* A fan has one vertex, or one for each side of the seams that run through it. */
typedef struct fan_vertex {
    uint32_t vertex;
    uint32_t earlier; /* This is one more than the place of the fan's vertex before it, or 0. */
    vertex_origin origin;
} fan_vertex;

typedef struct opening {
    const cut_complex *whole;
    const cut_source *source;
    fan_set fans;
    size_t vertex_count;
    size_t triangle_count;
    vec3 *vertices;
    triangle *triangles;
    uint32_t *twins;
    uint32_t *roots;
    uint32_t *first_copies;
    vertex_origin *origins;
    uint32_t *former_triangles;
    bool *vertex_is_taken;
    bool *triangle_is_taken;
    uint32_t *latest; /* Each fan has one more than the place of its last vertex, or 0. */
    fan_vertex *fan_vertices;
    uint32_t fan_vertex_count;
} opening;

/* The parents are in rising order, so that triangles that share them agree. */
static vertex_origin origin_in(const opening *work, uint32_t former, uint32_t site)
{
    vertex_origin origin = {{HSB_NONE, HSB_NONE, HSB_NONE}, {0, 0, 0}};
    if (former == HSB_NONE) {
        return origin;
    }
    const surface *const shape = &work->source->mesh->surface;
    const uint32_t *const corners = shape->triangles[former].corners;
    for (size_t k = 0; k < 3; k++) {
        if (work->source->vertex_sites[corners[k]] == site) {
            return (vertex_origin){{corners[k], HSB_NONE, HSB_NONE}, {1, 0, 0}};
        }
    }
    double weights[3];
    hsb_closest_on_triangle(work->whole->sites.items[site], shape->vertices[corners[0]], shape->vertices[corners[1]],
                            shape->vertices[corners[2]], weights);
    double sum = 0;
    for (size_t k = 0; k < 3; k++) {
        sum += weights[k] >= MIN_WEIGHT ? weights[k] : 0;
    }
    for (size_t k = 0; k < 3; k++) {
        size_t place = 0;
        for (size_t other = 0; other < 3; other++) {
            place += weights[other] >= MIN_WEIGHT && corners[other] < corners[k];
        }
        if (weights[k] >= MIN_WEIGHT) {
            origin.parents[place] = corners[k];
            origin.weights[place] = weights[k] / sum;
        }
    }
    return origin;
}

static uint32_t vertex_in_fan(opening *work, uint32_t fan, uint32_t site, vertex_origin origin)
{
    const size_t former_count = work->source->mesh->surface.vertex_count;
    for (uint32_t i = work->latest[fan]; i != 0; i = work->fan_vertices[i - 1].earlier) {
        const fan_vertex *const known = &work->fan_vertices[i - 1];
        if (origin.parents[0] == HSB_NONE ||
            memcmp(known->origin.parents, origin.parents, sizeof origin.parents) == 0) {
            return known->vertex;
        }
    }
    uint32_t vertex = origin.parents[0];
    if (site < former_count && vertex != HSB_NONE && !work->vertex_is_taken[vertex]) {
        work->vertex_is_taken[vertex] = true;
    } else {
        vertex = (uint32_t)work->vertex_count++;
        work->vertices[vertex] = work->whole->sites.items[site];
        work->origins[vertex - former_count] = origin;
    }
    if (work->latest[fan] != 0) {
        sets_merge(work->first_copies, vertex, work->fan_vertices[work->latest[fan] - 1].vertex);
    }
    work->fan_vertices[work->fan_vertex_count++] = (fan_vertex){vertex, work->latest[fan], origin};
    work->latest[fan] = work->fan_vertex_count;
    return vertex;
}

/* Writes the triangle of a listed face for the material behind it or before it, and returns its number. */
static uint32_t write_triangle(opening *work, uint32_t listed, bool before)
{
    const hssbem_mesh *const mesh = work->source->mesh;
    const cut_face *const face = &work->whole->faces.items[work->fans.faces.items[listed]];
    const uint32_t former = before && face->former != HSB_NONE ? mesh->twins[face->former] : face->former;
    const bool is_heir = former != HSB_NONE && !work->triangle_is_taken[former];
    const uint32_t t = is_heir ? former : (uint32_t)work->triangle_count++;
    triangle made;
    for (uint32_t k = 0; k < 3; k++) {
        const uint32_t site = face->sites.corners[k];
        const vertex_origin origin = origin_in(work, former, site);
        const uint32_t fan = sets_find(work->fans.corners, 6 * listed + (before ? 3 : 0) + k);
        made.corners[k] = work->fans.is_touched[site] ? vertex_in_fan(work, fan, site, origin) : origin.parents[0];
    }
    made = before != (former != HSB_NONE && work->source->faces_inwards[former]) ? triangle_turned(made) : made;
    /* A triangle that is still whole keeps the order of its corners. */
    size_t first = 0;
    while (!face->is_changed && first < 2 &&
           vec3_squared_distance(work->vertices[made.corners[first]], surface_corner(&mesh->surface, t, 0)) != 0) {
        first++;
    }
    work->triangles[t] =
        (triangle){{made.corners[first], made.corners[(first + 1) % 3], made.corners[(first + 2) % 3]}};
    work->triangle_is_taken[t] = true;
    work->former_triangles[t] = former;
    work->roots[t] = former == HSB_NONE ? t : work->roots[former];
    work->twins[t] = HSB_NONE;
    return t;
}

/* The shares of former triangles come first, so that the faces of the cut find the vertices that those have made. */
static void write_triangles(opening *work, bool of_this_cut)
{
    for (uint32_t i = 0; i < work->fans.faces.count; i++) {
        const cut_face *const face = &work->whole->faces.items[work->fans.faces.items[i]];
        if ((face->former == HSB_NONE) == of_this_cut) {
            const uint32_t t = write_triangle(work, i, false);
            if (face->is_cut) {
                const uint32_t twin = write_triangle(work, i, true);
                work->twins[t] = twin;
                work->twins[twin] = t;
            }
        }
    }
}

/* A vertex that no fan has taken stays with one of the copies that it had. */
static hssbem_status keep_other_copies(opening *work, arena *scratch)
{
    const hssbem_mesh *const mesh = work->source->mesh;
    const uint32_t *const firsts = mesh->first_copies != NULL ? mesh->first_copies : work->source->vertex_sites;
    uint32_t *const taken = sets_allocate(scratch, mesh->surface.vertex_count);
    HSB_TRY(hsb_arena_status(scratch));
    for (uint32_t v = 0; v < mesh->surface.vertex_count; v++) {
        if (work->vertex_is_taken[v] && !work->vertex_is_taken[taken[firsts[v]]]) {
            taken[firsts[v]] = v;
        }
    }
    for (uint32_t v = 0; v < mesh->surface.vertex_count; v++) {
        if (!work->vertex_is_taken[v]) {
            sets_merge(work->first_copies, v, taken[firsts[v]]);
        }
    }
    for (uint32_t v = 0; v < work->vertex_count; v++) {
        work->first_copies[v] = sets_find(work->first_copies, v);
    }
    return HSSBEM_OK;
}

static hssbem_status start_opening(opening *work, arena *scratch)
{
    const hssbem_mesh *const mesh = work->source->mesh;
    const size_t corner_count = 6 * work->fans.faces.count;
    work->vertex_count = mesh->surface.vertex_count;
    work->triangle_count = mesh->surface.triangle_count;
    const size_t max_triangles = work->triangle_count + corner_count / 3;
    work->vertices = HSB_ALLOCATE(scratch, work->vertex_count + corner_count, vec3);
    work->first_copies = sets_allocate(scratch, work->vertex_count + corner_count);
    work->origins = HSB_ALLOCATE(scratch, corner_count, vertex_origin);
    work->triangles = HSB_ALLOCATE(scratch, max_triangles, triangle);
    work->twins = HSB_ALLOCATE(scratch, max_triangles, uint32_t);
    work->roots = HSB_ALLOCATE(scratch, max_triangles, uint32_t);
    work->former_triangles = HSB_ALLOCATE(scratch, max_triangles, uint32_t);
    work->vertex_is_taken = HSB_ALLOCATE(scratch, work->vertex_count, bool);
    work->triangle_is_taken = HSB_ALLOCATE(scratch, max_triangles, bool);
    work->latest = HSB_ALLOCATE(scratch, corner_count, uint32_t);
    work->fan_vertices = HSB_ALLOCATE(scratch, corner_count, fan_vertex);
    HSB_TRY(hsb_arena_status(scratch));
    memcpy(work->vertices, mesh->surface.vertices, work->vertex_count * sizeof(vec3));
    memcpy(work->triangles, mesh->surface.triangles, work->triangle_count * sizeof(triangle));
    for (uint32_t t = 0; t < work->triangle_count; t++) {
        work->twins[t] = mesh->twins != NULL ? mesh->twins[t] : HSB_NONE;
        work->roots[t] = mesh->roots != NULL ? mesh->roots[t] : t;
        work->former_triangles[t] = t;
    }
    return HSSBEM_OK;
}

hssbem_status hsb_open_cuts(cut_complex *whole, const cut_source *source, arena *scratch, arena *owner,
                            hssbem_mesh **cut, cut_lineage *lineage)
{
    const surface *const former = &source->mesh->surface;
    opening work = {.whole = whole, .source = source};
    HSB_TRY(free_shut_places(whole, scratch, &work.fans));
    HSB_TRY(start_opening(&work, scratch));
    write_triangles(&work, false);
    write_triangles(&work, true);
    HSB_TRY(keep_other_copies(&work, scratch));

    const size_t new_count = work.vertex_count - former->vertex_count;
    vertex_origin *const origins = HSB_ALLOCATE(owner, new_count, vertex_origin);
    uint32_t *const former_triangles = HSB_ALLOCATE(owner, work.triangle_count, uint32_t);
    HSB_TRY(hsb_arena_status(owner));
    memcpy(origins, work.origins, new_count * sizeof *origins);
    memcpy(former_triangles, work.former_triangles, work.triangle_count * sizeof *former_triangles);
    *lineage = (cut_lineage){former->vertex_count, former->triangle_count, origins, former_triangles};
    const hssbem_mesh draft = {.surface = {work.vertex_count, work.triangle_count, work.vertices, work.triangles},
                               .twins = work.twins,
                               .roots = work.roots,
                               .first_copies = work.first_copies};
    return hsb_mesh_from_shares(source->mesh, &draft, former_triangles, scratch, cut);
}
