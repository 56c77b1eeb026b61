/* The probe handle. */
#include "hssbem/probe.h"

#include <string.h>

#include "base/groups.h"
#include "base/status.h"
#include "base/system/traps.h"
#include "field/subdomain_probes.h"

enum { MAX_POINTS = 1000000 }; /* they would take tens of gigabytes; a finer mesh is carried by a display */

struct hssbem_probe {
    hssbem_model *model;
    size_t count;
    vec3 *points;
    bool is_on_nodes;
    bool has_stresses;
    uint8_t *is_inside;
    media all;
    size_t subdomain_count;
    subdomain_probe *subdomains;
    arena memory;
};

static hssbem_status locate(const hssbem_probe *probe, arena *scratch, location *locations)
{
    const hssbem_model *const model = probe->model;
    location *const of_points = HSB_ALLOCATE(scratch, model->point_count, location);
    HSB_TRY(hsb_arena_status(scratch));
    if (probe->is_on_nodes) {
        hsb_locate_points(&probe->all, of_points);
    }
    for (size_t i = 0; i < probe->count; i++) {
        if (probe->is_on_nodes && model->node_points[i] != HSB_NONE) {
            locations[i] = of_points[model->node_points[i]];
        } else {
            HSB_TRY(hsb_locate(&probe->all, probe->points[i], &locations[i]));
        }
    }
    return HSSBEM_OK;
}

static hssbem_status fill_probe(const vec3 *points, arena *scratch, hssbem_probe *probe)
{
    arena *const memory = &probe->memory;
    HSB_TRY(hsb_media_create(probe->model, scratch, memory, &probe->all));
    probe->is_inside = HSB_ALLOCATE(memory, probe->count, uint8_t);
    probe->subdomains = HSB_ALLOCATE(memory, probe->all.count, subdomain_probe);
    location *const locations = HSB_ALLOCATE(scratch, probe->count, location);
    uint32_t *const holders = HSB_ALLOCATE(scratch, probe->count, uint32_t);
    probe->points = HSB_ALLOCATE(memory, probe->count, vec3);
    HSB_TRY(hsb_arena_status(memory));
    HSB_TRY(hsb_arena_status(scratch));
    if (probe->count > 0) {
        memcpy(probe->points, points, probe->count * sizeof(vec3));
    }
    HSB_TRY(locate(probe, scratch, locations));
    for (size_t i = 0; i < probe->count; i++) {
        holders[i] = locations[i].medium;
        probe->is_inside[i] = locations[i].is_inside;
    }
    groups sorted;
    HSB_TRY(hsb_group(probe->count, holders, probe->all.count, memory, &sorted));
    for (size_t m = 0; m < probe->all.count; m++) {
        const size_t count = sorted.first[m + 1] - sorted.first[m];
        if (count > 0) {
            subdomain_probe *const made = &probe->subdomains[probe->subdomain_count++];
            *made =
                (subdomain_probe){.in = &probe->all.at[m], .count = count, .points = sorted.members + sorted.first[m]};
            probe->all.at[m].is_watched = true;
            HSB_TRY(hsb_subdomain_fill(&probe->all, locations, probe->has_stresses, memory, made));
        }
    }
    hsb_arena_commit(memory);
    return HSSBEM_OK;
}

static hssbem_status create(const hssbem_model *model, size_t count, const double *points, bool is_on_nodes,
                            bool with_stresses, hssbem_probe **probe)
{
    HSB_TRY(hsb_require_galerkin(model, "a probe"));
    if (count > MAX_POINTS) {
        return HSB_FAIL(HSSBEM_ERROR_CAPACITY,
                        "a probe takes at most %d points, not %zu: carry a mesh with hssbem_display_create_inside",
                        MAX_POINTS, count);
    }
    HSB_TRY(hsb_check_finite("point", count, 3, points));
    arena memory = {0};
    hssbem_probe *const made = HSB_ALLOCATE(&memory, 1, hssbem_probe);
    HSB_TRY(hsb_arena_status(&memory));
    *made = (hssbem_probe){.model = hssbem_model_share(model),
                           .count = count,
                           .is_on_nodes = is_on_nodes,
                           .has_stresses = with_stresses,
                           .memory = memory};
    arena scratch = {0};
    const hssbem_status status = fill_probe((const vec3 *)points, &scratch, made);
    hsb_arena_free(&scratch);
    if (status == HSSBEM_OK) {
        *probe = made;
    } else {
        hssbem_probe_destroy(made);
    }
    return status;
}

hssbem_status hssbem_probe_create(const hssbem_model *model, size_t count, const double *points, hssbem_probe **probe)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(model);
    HSB_REQUIRE(probe);
    return create(model, count, points, false, true, probe);
}

hssbem_status hssbem_probe_create_for_displacements(const hssbem_model *model, size_t count, const double *points,
                                                    hssbem_probe **probe)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(model);
    HSB_REQUIRE(probe);
    return create(model, count, points, false, false, probe);
}

hssbem_status hssbem_probe_create_on_surface(const hssbem_model *model, hssbem_probe **probe)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(model);
    HSB_REQUIRE(probe);
    return create(model, model->node_count, hssbem_model_node_positions(model), true, true, probe);
}

hssbem_status hssbem_probe_cut(const hssbem_probe *probe, const hssbem_model *cut, hssbem_probe **made)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(probe);
    HSB_REQUIRE(cut);
    HSB_REQUIRE(made);
    HSB_TRY(hsb_check_cut_from(probe->model->mesh, cut, "probe"));
    return probe->is_on_nodes
               ? hssbem_probe_create_on_surface(cut, made)
               : create(cut, probe->count, (const double *)probe->points, false, probe->has_stresses, made);
}

void hssbem_probe_destroy(hssbem_probe *probe)
{
    if (probe != NULL) {
        hssbem_model_destroy(probe->model);
        hsb_arena_free(&probe->memory);
    }
}

size_t hssbem_probe_point_count(const hssbem_probe *probe)
{
    return probe != NULL ? probe->count : 0;
}

static hssbem_status check_array(const hssbem_probe *probe, size_t count, const void *array)
{
    if (count != probe->count) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the array is for %zu points, and the probe has %zu", count,
                        probe->count);
    }
    return array != NULL || count == 0 ? HSSBEM_OK : HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the array for the probe is NULL");
}

hssbem_status hssbem_probe_get_inside(const hssbem_probe *probe, size_t count, uint8_t *is_inside)
{
    HSB_REQUIRE(probe);
    HSB_TRY(check_array(probe, count, is_inside));
    for (size_t i = 0; i < count; i++) {
        is_inside[i] = probe->is_inside[i];
    }
    return HSSBEM_OK;
}

static hssbem_status read_field(hssbem_probe *probe, hssbem_body *body, size_t count,
                                void (*find)(const subdomain_probe *, double *), double *values)
{
    HSB_TRY(hsb_check_same_model(probe->model, body, "a probe"));
    HSB_TRY(check_array(probe, count, values));
    if (find != hsb_subdomain_displacements && !probe->has_stresses) {
        return HSB_FAIL(HSSBEM_ERROR_UNSUPPORTED, "this probe is for displacements only: use hssbem_probe_create");
    }
    hsb_media_read(&probe->all, body, find == hsb_subdomain_stresses);
    for (const subdomain_probe *at = probe->subdomains; at < probe->subdomains + probe->subdomain_count; at++) {
        find(at, values);
    }
    return HSSBEM_OK;
}

hssbem_status hssbem_probe_get_displacements(hssbem_probe *probe, hssbem_body *body, size_t count, double *xyz)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(probe);
    HSB_REQUIRE(body);
    return read_field(probe, body, count, hsb_subdomain_displacements, xyz);
}

hssbem_status hssbem_probe_get_stresses(hssbem_probe *probe, hssbem_body *body, size_t count, double *stress)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(probe);
    HSB_REQUIRE(body);
    return read_field(probe, body, count, hsb_subdomain_stresses, stress);
}

hssbem_status hssbem_probe_get_strains(hssbem_probe *probe, hssbem_body *body, size_t count, double *strain)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(probe);
    HSB_REQUIRE(body);
    return read_field(probe, body, count, hsb_subdomain_strains, strain);
}
