/* Cutting by each chart of a sheet in turn. An attempt is checked, and made again in another manner if it is poor. */
#include "mesh/cut/cut.h"

#include <string.h>

#include "base/disjoint_sets.h"
#include "base/status.h"
#include "mesh/cut/fans.h"
#include "mesh/cut/section.h"
#include "mesh/weld.h"

/* The first manner is the usual one. The last ones hardly snap, which leaves slivers but nothing to go wrong. */
static const cut_manner MANNERS[] = {
    {0.15, 0.3, 0},      {0.2, 0.3, 0},        {0.11, 0.3, 0},        {0.25, 0.35, 0},      {0.15, 0.3, 0.03},
    {0.15, 0.38, -0.03}, {0.2, 0.3, -0.06},    {0.2, 0.4, 0.06},      {0.08, 0.3, 0},       {0.3, 0.45, 0},
    {0.12, 0.2, 0.1},    {0.12, 0.2, -0.1},    {0.05, 0.1, 0.02},     {0.05, 0.1, -0.02},   {0.02, 0.05, 0.05},
    {0.02, 0.05, -0.05}, {0.005, 0.01, 0.013}, {0.005, 0.01, -0.017}, {0.001, 0.001, 0.07}, {0.001, 0.001, -0.08}};

/* An attempt with this merit, the sine of 7 degrees, is taken at once. Each further one lowers the demand by a factor.
 */
static const double FAIR_MERIT = 0.12;
static const double PATIENCE = 0.85;

/* If charts fail to join up, as they may where the sheet skims a surface, the whole cut is made again with snapping
 * distances that are scaled by each of these in turn. */
static const double SNAP_SCALES[] = {1, 0.7, 1.4, 0.5, 1.8};
/* A front that lies this many edges from the sheet's border is a stray one. */
static const double STRAY_DISTANCE = 0.4;

typedef struct cutting {
    cut_source source;
    sizing sizes;
    atlas charts;
    double snap_scale;
    cut_complex whole;
    size_t cut_count; /* This many charts have cut something. */
    cut_complex best;
    arena scratch;
} cutting;

static void swap_complexes(cut_complex *a, cut_complex *b)
{
    const cut_complex first = *a;
    *a = *b;
    *b = first;
}

/* Leaves the result empty if the chart cuts nothing. */
static hssbem_status attempt(const cutting *work, const chart *part, cut_manner manner, cut_complex *result,
                             double *merit)
{
    arena scratch = {0};
    section made = {.whole = result, .part = part, .sizes = &work->sizes, .manner = manner, .owner = &scratch};
    size_t first_new = 0;
    hssbem_status status = hsb_complex_copy(&work->whole, result);
    status = status == HSSBEM_OK ? hsb_cut_by_chart(&made, &first_new) : status;
    if (status == HSSBEM_OK && first_new == result->faces.count) {
        result->faces.count = 0;
        *merit = 1;
    } else if (status == HSSBEM_OK) {
        status = hsb_check_complex(result, first_new, part->source->size, &scratch, merit);
    }
    hsb_arena_free(&scratch);
    return status;
}

static hssbem_status cut_by_chart(cutting *work, const chart *part)
{
    cut_complex best = {0};
    double best_merit = 0;
    double demand = FAIR_MERIT;
    hssbem_status status = HSSBEM_OK;
    for (size_t i = 0; i < sizeof MANNERS / sizeof *MANNERS && status != HSSBEM_ERROR_MEMORY; i++) {
        cut_complex result = {0};
        double merit = 0;
        const cut_manner manner = {work->snap_scale * MANNERS[i].snap, MANNERS[i].join, MANNERS[i].shift};
        status = attempt(work, part, manner, &result, &merit);
        if (status == HSSBEM_OK && merit > best_merit) {
            swap_complexes(&best, &result);
            best_merit = merit;
        }
        hsb_arena_free(&result.memory);
        if (best_merit >= demand) {
            break;
        }
        demand *= PATIENCE;
    }
    if (best.faces.count > 0) {
        swap_complexes(&work->whole, &best);
        work->cut_count++;
    }
    hsb_arena_free(&best.memory);
    return status == HSSBEM_ERROR_MEMORY ? status : best_merit > 0 ? HSSBEM_OK : HSSBEM_ERROR_BAD_MESH;
}

static hssbem_status cut_by_charts(cutting *work)
{
    hsb_arena_free(&work->whole.memory);
    work->whole = (cut_complex){0};
    work->cut_count = 0;
    memset(work->charts.is_done, 0, work->charts.sheet.triangle_count * sizeof(bool));
    hssbem_status status = hsb_complex_from_mesh(&work->source, &work->whole);
    for (bool found = true; found && status == HSSBEM_OK;) {
        arena memory = {0};
        chart part;
        status = hsb_next_chart(&work->charts, &memory, &part, &found);
        if (status == HSSBEM_OK && found && part.outline.count > 0) {
            status = cut_by_chart(work, &part);
        }
        hsb_arena_free(&memory);
    }
    return status;
}

static bool is_near_border(const atlas *charts, vec3 point, double reach)
{
    const surface *const sheet = &charts->sheet;
    for (uint32_t side = 0; side < 3 * sheet->triangle_count; side++) {
        if (side_is_open(&charts->links, side) &&
            segment_distance(sheet->vertices[side_start(sheet, side)], sheet->vertices[side_end(sheet, side)], point) <
                reach) {
            return true;
        }
    }
    return false;
}

/* Adds up the new fronts that lie where the sheet goes on. */
static hssbem_status measure_stray_fronts(cutting *work, double *length)
{
    const cut_complex *const whole = &work->whole;
    fan_set fans = {0};
    if (work->cut_count > 1) {
        HSB_TRY(hsb_find_fans(whole, &work->scratch, &fans));
    }
    *length = 0;
    for (size_t i = 0; i < fans.wedges.count; i++) {
        const wedge *const around = &fans.wedges.items[i];
        const vec3 a = whole->sites.items[around->ends[0]];
        const vec3 b = whole->sites.items[around->ends[1]];
        const vec3 middle = point_between(a, b, 0.5);
        const uint32_t face = face_of_half(&fans, around->halves[0]);
        if (face == face_of_half(&fans, around->halves[1]) && whole->faces.items[face].former == HSB_NONE &&
            !is_near_border(&work->charts, middle, STRAY_DISTANCE * hsb_size_at(&work->sizes, middle))) {
            *length += vec3_distance(a, b);
        }
    }
    return HSSBEM_OK;
}

static box box_of_triangles(const surface *shape)
{
    box bounds = box_empty();
    for (size_t corner = 0; corner < 3 * shape->triangle_count; corner++) {
        bounds = box_include(bounds, surface_corner(shape, corner / 3, corner % 3));
    }
    return bounds;
}

static hssbem_status cut_by_sheet(cutting *work, const surface *sheet)
{
    const surface *const shape = &work->source.mesh->surface;
    if (sheet->triangle_count == 0 || shape->triangle_count == 0) {
        return HSSBEM_OK;
    }
    work->source.vertex_sites = hsb_first_copies(shape->vertex_count, shape->vertices, &work->scratch);
    HSB_TRY(hsb_arena_status(&work->scratch));
    const box bounds = box_of_triangles(shape);
    const box reach = box_of_triangles(sheet);
    const box region = {vec3_min(vec3_max(reach.low, bounds.low), bounds.high),
                        vec3_max(vec3_min(reach.high, bounds.high), bounds.low)};
    HSB_TRY(hsb_find_sizing(&work->source, region, &work->scratch, &work->sizes));
    if (!(work->sizes.typical > 0)) {
        return HSSBEM_ERROR_BAD_MESH;
    }
    HSB_TRY(hsb_start_atlas(sheet, bounds, work->sizes.typical, &work->scratch, &work->charts));
    double least = HUGE_VAL;
    for (size_t i = 0; i < sizeof SNAP_SCALES / sizeof *SNAP_SCALES && least > 0; i++) {
        double stray = HUGE_VAL;
        work->snap_scale = SNAP_SCALES[i];
        hssbem_status status = cut_by_charts(work);
        status = status == HSSBEM_OK ? measure_stray_fronts(work, &stray) : status;
        if (status == HSSBEM_ERROR_MEMORY) {
            return status;
        }
        if (stray < least) {
            least = stray;
            work->whole.faces.count = work->cut_count > 0 ? work->whole.faces.count : 0;
            swap_complexes(&work->best, &work->whole);
        }
    }
    return least < HUGE_VAL ? HSSBEM_OK : HSSBEM_ERROR_BAD_MESH;
}

static hssbem_status leave_uncut(const hssbem_mesh *mesh, arena *owner, hssbem_mesh **cut, cut_lineage *lineage)
{
    const uint32_t *const themselves = sets_allocate(owner, mesh->surface.triangle_count);
    HSB_TRY(hsb_arena_status(owner));
    *lineage = (cut_lineage){mesh->surface.vertex_count, mesh->surface.triangle_count, NULL, themselves};
    *cut = hssbem_mesh_share(mesh);
    return HSSBEM_OK;
}

hssbem_status hsb_cut_mesh(const hssbem_mesh *mesh, const uint8_t *faces_inwards, const surface *sheet, arena *owner,
                           hssbem_mesh **cut, cut_lineage *lineage)
{
    cutting work = {.source = {mesh, faces_inwards, NULL}};
    hssbem_status status = cut_by_sheet(&work, sheet);
    if (status == HSSBEM_OK) {
        status = work.best.faces.count > 0 ? hsb_open_cuts(&work.best, &work.source, &work.scratch, owner, cut, lineage)
                                           : leave_uncut(mesh, owner, cut, lineage);
    }
    hsb_arena_free(&work.whole.memory);
    hsb_arena_free(&work.best.memory);
    hsb_arena_free(&work.scratch);
    if (status == HSSBEM_ERROR_BAD_MESH) {
        return HSB_FAIL(status, "the sheet leaves no valid surface, however it is snapped: check that the mesh is "
                                "closed and does not cross itself, or move the sheet a little");
    }
    return status;
}
