/* Cutting by each chart of a sheet in turn. An attempt is checked, and made again in another manner if it is poor. */
#include "mesh/cut/cut.h"

#include "base/disjoint_sets.h"
#include "base/status.h"
#include "mesh/cut/section.h"
#include "mesh/weld.h"
#include <stdio.h> /*G*/
#include <stdlib.h> /*G*/

/* The first manner is the usual one. The last ones hardly snap, which leaves slivers but nothing to go wrong. */
static const cut_manner MANNERS[] = {
    {0.15, 0.3, 0},       {0.2, 0.3, 0},        {0.11, 0.3, 0},      {0.25, 0.35, 0},       {0.15, 0.22, 0.03},
    {0.15, 0.38, -0.03},  {0.2, 0.25, -0.06},   {0.2, 0.4, 0.06},    {0.08, 0.15, 0},       {0.3, 0.45, 0},
    {0.12, 0.2, 0.1},     {0.12, 0.2, -0.1},    {0.05, 0.1, 0.02},   {0.05, 0.1, -0.02},    {0.02, 0.05, 0.05},
    {0.02, 0.05, -0.05},  {0.005, 0.01, 0.013}, {0.005, 0.01, -0.017}, {0.001, 0.001, 0.07}, {0.001, 0.001, -0.08}};

/* An attempt with this merit, the sine of 7 degrees, is taken at once. Each further one lowers the demand by a factor. */
static const double FAIR_MERIT = 0.12;
static const double PATIENCE = 0.85;

typedef struct cutting {
    cut_source source;
    sizing sizes;
    atlas charts;
    cut_complex whole;
    bool has_cut;
    arena scratch;
} cutting;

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
        status = hsb_check_complex(result, first_new, &scratch, merit);
    }
    if (getenv("GEO")) fprintf(stderr, "  attempt %g %g %g: status %d stage %d merit %.3f (shares %.3f) faces %d\n", manner.snap, manner.join, manner.shift, status, (made.outline.count > 0) + (made.planar.points.count > 0) + (made.is_cut != NULL) + (first_new > 0), *merit, result->least_quality, (int)result->faces.count - (int)first_new); /*G*/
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
        status = attempt(work, part, MANNERS[i], &result, &merit);
        if (status == HSSBEM_OK && merit > best_merit) {
            const cut_complex worse = best;
            best = result;
            result = worse;
            best_merit = merit;
        }
        hsb_arena_free(&result.memory);
        if (best_merit >= demand) {
            break;
        }
        demand *= PATIENCE;
    }
    if (best.faces.count > 0) {
        const cut_complex former = work->whole;
        work->whole = best;
        best = former;
        work->has_cut = true;
    }
    hsb_arena_free(&best.memory);
    return status == HSSBEM_ERROR_MEMORY ? status : best_merit > 0 ? HSSBEM_OK : HSSBEM_ERROR_BAD_MESH;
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
    HSB_TRY(hsb_complex_from_mesh(&work->source, &work->whole));
    hssbem_status status = HSSBEM_OK;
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

static hssbem_status leave_uncut(const hssbem_mesh *mesh, arena *owner, hssbem_mesh **cut, cut_lineage *lineage)
{
    const uint32_t *const themselves = sets_allocate(owner, mesh->surface.triangle_count);
    HSB_TRY(hsb_arena_status(owner));
    *lineage = (cut_lineage){mesh->surface.vertex_count, mesh->surface.triangle_count, NULL, themselves};
    *cut = hsb_mesh_share(mesh);
    return HSSBEM_OK;
}

hssbem_status hsb_cut_mesh(const hssbem_mesh *mesh, const uint8_t *faces_inwards, const surface *sheet, arena *owner,
                           hssbem_mesh **cut, cut_lineage *lineage)
{
    cutting work = {.source = {mesh, faces_inwards, NULL}};
    hssbem_status status = cut_by_sheet(&work, sheet);
    if (status == HSSBEM_OK) {
        status = work.has_cut ? hsb_open_cuts(&work.whole, &work.source, &work.scratch, owner, cut, lineage)
                              : leave_uncut(mesh, owner, cut, lineage);
    }
    hsb_arena_free(&work.whole.memory);
    hsb_arena_free(&work.scratch);
    if (status == HSSBEM_ERROR_BAD_MESH) {
        return HSB_FAIL(status, "the sheet leaves no valid surface, however it is snapped: check that the mesh is "
                                "closed and does not cross itself, or move the sheet a little");
    }
    return status;
}
