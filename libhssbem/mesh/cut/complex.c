/* Making a complex, and subdividing its faces. */
#include "mesh/cut/complex.h"

#include "base/key_table.h"
#include "base/status.h"
#include "mesh/crossing.h"
#include "mesh/cut/flat.h"
#include "mesh/cut/triangulation.h"
#include "mesh/queries.h"

/* The shares of a face whose quality is below this, the sine of 30 degrees, are judged more mildly in proportion. */
static const double GOOD_QUALITY = 0.5;

static hssbem_status start_complex(const vec3 *sites, size_t site_count, size_t face_count, cut_complex *made)
{
    HSB_TRY(LIST_RESERVE(&made->memory, made->sites, site_count + 1));
    HSB_TRY(LIST_RESERVE(&made->memory, made->faces, face_count + 1));
    memcpy(made->sites.items, sites, site_count * sizeof(vec3));
    made->sites.count = site_count;
    made->least_quality = 1;
    return HSSBEM_OK;
}

hssbem_status hsb_complex_from_mesh(const cut_source *source, cut_complex *made)
{
    const surface *const shape = &source->mesh->surface;
    HSB_TRY(start_complex(shape->vertices, shape->vertex_count, shape->triangle_count, made));
    for (uint32_t t = 0; t < shape->triangle_count; t++) {
        const uint32_t twin = source->mesh->twins != NULL ? source->mesh->twins[t] : HSB_NONE;
        if (twin > t) {
            triangle sites = source->faces_inwards[t] ? triangle_turned(shape->triangles[t]) : shape->triangles[t];
            for (size_t k = 0; k < 3; k++) {
                sites.corners[k] = source->vertex_sites[sites.corners[k]];
            }
            made->faces.items[made->faces.count++] = (cut_face){sites, t, twin != HSB_NONE, false};
        }
    }
    return HSSBEM_OK;
}

hssbem_status hsb_complex_copy(const cut_complex *original, cut_complex *made)
{
    HSB_TRY(start_complex(original->sites.items, original->sites.count, original->faces.count, made));
    memcpy(made->faces.items, original->faces.items, original->faces.count * sizeof(cut_face));
    made->faces.count = original->faces.count;
    return HSSBEM_OK;
}

hssbem_status hsb_plan_split(cut_complex *whole, vec3 position, uint32_t face, const uint32_t ends[2], arena *scratch,
                             split_plan *plan)
{
    HSB_TRY(LIST_ADD(scratch, plan->points, (split_point){(uint32_t)whole->sites.count, face, {ends[0], ends[1]}}));
    return LIST_ADD(&whole->memory, whole->sites, position);
}

typedef struct splitter {
    cut_complex *whole;
    const split_plan *plan;
    key_table places;  /* It has the edge or the face of each point, and then the face of each line. */
    uint32_t *earlier; /* Each of those has the one before it at the same place, or HSB_NONE. */
    triangulation planar;
} splitter;

/* No edge has this key. */
static uint64_t face_key(uint32_t face)
{
    return edge_key(face, face);
}

/* The corners of a face lie at these points of the grid, so that points on its edges do so exactly. */
static const grid_point CORNERS[3] = {{0, 0}, {GRID_SIZE, 0}, {0, GRID_SIZE}};

static hssbem_status add_edge_points(splitter *work, triangle face, size_t k)
{
    const vec3 *const sites = work->whole->sites.items;
    const uint32_t from = face.corners[k];
    const uint32_t to = face.corners[(k + 1) % 3];
    const grid_point a = CORNERS[k];
    const grid_point b = CORNERS[(k + 1) % 3];
    for (uint32_t i = key_table_find(&work->places, edge_key(from, to)); i != HSB_NONE; i = work->earlier[i]) {
        const uint32_t site = work->plan->points.items[i].site;
        const int64_t steps = (int64_t)(GRID_SIZE * clamp(fraction_along(sites[from], sites[to], sites[site]), 0, 1));
        const grid_point at = {a.x + (b.x - a.x) / GRID_SIZE * steps, a.y + (b.y - a.y) / GRID_SIZE * steps};
        uint32_t point;
        HSB_TRY(hsb_triangulation_add(&work->planar, at, site, &point));
        if (work->planar.points.items[point].label != site) {
            return HSSBEM_ERROR_BAD_MESH;
        }
    }
    return HSSBEM_OK;
}

static uint32_t point_of_site(const triangulation *planar, uint32_t site)
{
    uint32_t point = FRAME_POINTS;
    while (point + 1 < planar->points.count && planar->points.items[point].label != site) {
        point++;
    }
    return point;
}

static hssbem_status triangulate_face(splitter *work, uint32_t f, const vec3 corners[3])
{
    triangulation *const planar = &work->planar;
    const split_plan *const plan = work->plan;
    const triangle face = work->whole->faces.items[f].sites;
    uint32_t point;
    HSB_TRY(hsb_triangulation_reset(planar, vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0])));
    for (size_t k = 0; k < 3; k++) {
        HSB_TRY(hsb_triangulation_add(planar, CORNERS[k], face.corners[k], &point));
    }
    for (uint32_t k = 0; k < 3; k++) {
        HSB_TRY(hsb_triangulation_fix(planar, FRAME_POINTS + k, FRAME_POINTS + (k + 1) % 3, true));
        HSB_TRY(add_edge_points(work, face, k));
    }
    const uint32_t last = key_table_find(&work->places, face_key(f));
    for (uint32_t i = last; i != HSB_NONE; i = work->earlier[i]) {
        if (i < plan->points.count) {
            const uint32_t site = plan->points.items[i].site;
            double weights[3];
            hsb_closest_on_triangle(work->whole->sites.items[site], corners[0], corners[1], corners[2], weights);
            const grid_point at = {(int64_t)(GRID_SIZE * weights[1]), (int64_t)(GRID_SIZE * weights[2])};
            HSB_TRY(hsb_triangulation_add(planar, at, site, &point));
        }
    }
    for (uint32_t i = last; i != HSB_NONE && i >= plan->points.count; i = work->earlier[i]) {
        const uint32_t *const ends = plan->lines.items[i - plan->points.count].ends;
        HSB_TRY(hsb_triangulation_fix(planar, point_of_site(planar, ends[0]), point_of_site(planar, ends[1]), false));
    }
    HSB_TRY(hsb_triangulation_relax(planar));
    return hsb_triangulation_find_regions(planar);
}

static hssbem_status split_face(splitter *work, uint32_t f)
{
    cut_complex *const whole = work->whole;
    const triangulation *const planar = &work->planar;
    cut_face share = whole->faces.items[f];
    vec3 corners[3];
    face_corners(whole->sites.items, &share, corners);
    const double allowance = lesser(1, triangle_quality(corners[0], corners[1], corners[2]) / GOOD_QUALITY);
    HSB_TRY(triangulate_face(work, f, corners));
    share.is_changed = true;
    bool is_first = true;
    for (uint32_t side = 0; side < planar->sides.count; side += 3) {
        if (!planar->enclosed.items[planar->sides.items[side].region]) {
            continue;
        }
        for (uint32_t k = 0; k < 3; k++) {
            share.sites.corners[k] = planar_start(planar, side + k)->label;
        }
        if (hsb_triangle_is_degenerate(whole->sites.items, share.sites)) {
            return HSSBEM_ERROR_BAD_MESH;
        }
        face_corners(whole->sites.items, &share, corners);
        whole->least_quality =
            lesser(whole->least_quality, triangle_quality(corners[0], corners[1], corners[2]) / allowance);
        if (is_first) {
            whole->faces.items[f] = share;
        } else {
            HSB_TRY(LIST_ADD(&whole->memory, whole->faces, share));
        }
        is_first = false;
    }
    return HSSBEM_OK;
}

static void note_place(splitter *work, uint64_t key)
{
    work->earlier[work->places.count] = key_table_find(&work->places, key);
    key_table_add(&work->places, key);
}

hssbem_status hsb_split_faces(cut_complex *whole, const split_plan *plan, arena *scratch)
{
    const size_t count = plan->points.count + plan->lines.count;
    splitter work = {
        whole, plan, key_table_allocate(count, scratch), HSB_ALLOCATE(scratch, count, uint32_t), {.owner = scratch}};
    bool *const is_near = HSB_ALLOCATE(scratch, whole->sites.count, bool);
    HSB_TRY(hsb_arena_status(scratch));
    for (size_t i = 0; i < plan->points.count; i++) {
        const split_point point = plan->points.items[i];
        const bool on_edge = point.face == HSB_NONE;
        note_place(&work, on_edge ? edge_key(point.ends[0], point.ends[1]) : face_key(point.face));
        is_near[on_edge ? point.ends[0] : whole->faces.items[point.face].sites.corners[0]] = true;
    }
    for (size_t i = 0; i < plan->lines.count; i++) {
        note_place(&work, face_key(plan->lines.items[i].face));
    }
    const size_t face_count = whole->faces.count;
    for (uint32_t f = 0; f < face_count; f++) {
        const uint32_t *const sites = whole->faces.items[f].sites.corners;
        if (!is_near[sites[0]] && !is_near[sites[1]] && !is_near[sites[2]]) {
            continue;
        }
        bool is_split = key_table_find(&work.places, face_key(f)) != HSB_NONE;
        for (size_t k = 0; k < 3; k++) {
            is_split = is_split || key_table_find(&work.places, edge_key(sites[k], sites[(k + 1) % 3])) != HSB_NONE;
        }
        if (is_split) {
            HSB_TRY(split_face(&work, f));
        }
    }
    return HSSBEM_OK;
}
