/* The probe handle. */
#include "hssbem/probe.h"

#include <string.h>

#include "base/groups.h"
#include "base/status.h"
#include "field/deep_field.h"
#include "field/location.h"
#include "field/recovery.h"

enum { MOST_POINTS = 1000000 }; /* they would take tens of gigabytes; a finer mesh is carried by a display */

/* A point's field is a weighted sum of that at three vertices and at a deep point. */
typedef struct blend {
    double weights[4];
    uint32_t sources[4];
} blend;

/* What the points of one medium need. */
typedef struct station {
    const medium *in;
    size_t count;
    const uint32_t *points; /* their numbers in the probe */
    blend *blends;
    deep_field deep;
    vec3 *deep_displacements; /* these have a zero at the end, for the points that need no deep one */
    tensor *deep_stresses;
    recovery fits;
    bool *is_corner; /* for each vertex */
    tensor *vertex_stresses;
} station;

struct hssbem_probe {
    hssbem_model *model;
    size_t count;
    bool has_stresses;
    uint8_t *is_inside;
    media all;
    size_t station_count;
    station *stations;
    arena memory;
};

static hssbem_status fill_station(const location *locations, hssbem_probe *probe, station *made)
{
    arena *const memory = &probe->memory;
    const bool with_stresses = probe->has_stresses;
    const size_t vertex_count = made->in->boundary.vertex_count;
    vec3 *const deep_points = HSB_TAKE(memory, made->count, vec3);
    made->blends = HSB_TAKE(memory, made->count, blend);
    made->is_corner = HSB_TAKE(memory, vertex_count, bool);
    made->deep_displacements = HSB_TAKE(memory, made->count + 1, vec3);
    made->deep_stresses = HSB_TAKE(memory, with_stresses ? made->count + 1 : 0, tensor);
    made->vertex_stresses = HSB_TAKE(memory, with_stresses ? vertex_count : 0, tensor);
    HSB_TRY(hsb_arena_status(memory));
    size_t deep_count = 0;
    for (size_t i = 0; i < made->count; i++) {
        const footing place = hsb_find_footing(made->in, &locations[made->points[i]]);
        blend *const mix = &made->blends[i];
        for (size_t k = 0; k < 3; k++) {
            mix->weights[k] = place.weights[k];
            mix->sources[k] = place.corners[k];
            made->is_corner[place.corners[k]] |= place.weights[k] != 0;
        }
        mix->weights[3] = place.deep_weight;
        mix->sources[3] = (uint32_t)(place.deep_weight > 0 ? deep_count : made->count);
        deep_points[deep_count] = place.deep;
        deep_count += place.deep_weight > 0;
    }
    if (with_stresses) {
        HSB_TRY(hsb_recovery_create(made->in, memory, &made->fits));
    }
    if (deep_count > 0) {
        HSB_TRY(hsb_deep_field_create(made->in, deep_count, deep_points, probe->model->settings.tolerance,
                                      with_stresses, memory, &made->deep));
    }
    return HSSBEM_OK;
}

static hssbem_status fill_probe(const vec3 *points, arena *scratch, hssbem_probe *probe)
{
    arena *const memory = &probe->memory;
    HSB_TRY(hsb_media_create(probe->model, scratch, memory, &probe->all));
    probe->is_inside = HSB_TAKE(memory, probe->count, uint8_t);
    probe->stations = HSB_TAKE(memory, probe->all.count, station);
    location *const locations = HSB_TAKE(scratch, probe->count, location);
    uint32_t *const holders = HSB_TAKE(scratch, probe->count, uint32_t);
    HSB_TRY(hsb_arena_status(memory));
    HSB_TRY(hsb_arena_status(scratch));
    for (size_t i = 0; i < probe->count; i++) {
        HSB_TRY(hsb_locate(&probe->all, points[i], &locations[i]));
        holders[i] = locations[i].medium;
        probe->is_inside[i] = locations[i].is_inside;
    }
    groups sorted;
    HSB_TRY(hsb_group(probe->count, holders, probe->all.count, memory, &sorted));
    for (size_t m = 0; m < probe->all.count; m++) {
        const size_t count = sorted.first[m + 1] - sorted.first[m];
        if (count > 0) {
            station *const made = &probe->stations[probe->station_count++];
            *made = (station){.in = &probe->all.at[m], .count = count, .points = sorted.members + sorted.first[m]};
            probe->all.at[m].is_watched = true;
            HSB_TRY(fill_station(locations, probe, made));
        }
    }
    hsb_arena_commit(memory);
    return HSSBEM_OK;
}

static hssbem_status create(const hssbem_model *model, size_t count, const double *points, bool with_stresses,
                            hssbem_probe **probe)
{
    HSB_TRY(hsb_require_galerkin(model, "a probe"));
    if (count > MOST_POINTS) {
        return HSB_FAIL(HSSBEM_ERROR_CAPACITY,
                        "a probe takes at most %d points, not %zu: carry a mesh with hssbem_display_create_inside",
                        MOST_POINTS, count);
    }
    HSB_TRY(hsb_check_finite("point", count, 3, points));
    arena memory = {0};
    hssbem_probe *const made = HSB_TAKE(&memory, 1, hssbem_probe);
    HSB_TRY(hsb_arena_status(&memory));
    *made = (hssbem_probe){
        .model = hsb_model_share(model), .count = count, .has_stresses = with_stresses, .memory = memory};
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
    HSB_REQUIRE(model);
    HSB_REQUIRE(probe);
    return create(model, count, points, true, probe);
}

hssbem_status hssbem_probe_create_for_displacements(const hssbem_model *model, size_t count, const double *points,
                                                    hssbem_probe **probe)
{
    HSB_REQUIRE(model);
    HSB_REQUIRE(probe);
    return create(model, count, points, false, probe);
}

hssbem_status hssbem_probe_create_on_surface(const hssbem_model *model, hssbem_probe **probe)
{
    HSB_REQUIRE(model);
    return hssbem_probe_create(model, model->node_count, hssbem_model_node_positions(model), probe);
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

static void find_displacements(const station *at, double *xyz)
{
    if (at->deep.count > 0) {
        hsb_deep_displacements(&at->deep, at->deep_displacements);
    }
    for (size_t i = 0; i < at->count; i++) {
        const blend *const mix = &at->blends[i];
        vec3 sum = vec3_scale(mix->weights[3], at->deep_displacements[mix->sources[3]]);
        for (size_t k = 0; k < 3; k++) {
            sum = vec3_add_scaled(sum, mix->weights[k], at->in->state.displacements[mix->sources[k]]);
        }
        vec3_store(sum, xyz + 3 * (size_t)at->points[i]);
    }
}

static void find_stresses(const station *at, double *stresses)
{
    if (at->deep.count > 0) {
        double sum = 0;
        for (size_t i = 0; i < at->deep.sample_count; i++) {
            const tensor stress = hsb_recover_stress(&at->fits, at->in, at->deep.samples[i]);
            sum += tensor_norm(&stress);
        }
        hsb_deep_stresses(&at->deep, sum / (double)at->deep.sample_count, at->deep_stresses);
    }
    for (size_t v = 0; v < at->in->boundary.vertex_count; v++) {
        if (at->is_corner[v]) {
            at->vertex_stresses[v] = hsb_recover_stress(&at->fits, at->in, v);
        }
    }
    for (size_t i = 0; i < at->count; i++) {
        const blend *const mix = &at->blends[i];
        tensor sum = {{0}};
        for (size_t k = 0; k < 4; k++) {
            tensor_add_scaled(&sum, mix->weights[k],
                              (k < 3 ? at->vertex_stresses : at->deep_stresses)[mix->sources[k]]);
        }
        memcpy(stresses + (size_t)TENSOR_SIZE * at->points[i], &sum, sizeof sum);
    }
}

static void find_strains(const station *at, double *strains)
{
    find_stresses(at, strains);
    for (size_t i = 0; i < at->count; i++) {
        double *const entries = strains + (size_t)TENSOR_SIZE * at->points[i];
        tensor value;
        memcpy(&value, entries, sizeof value);
        value = strain_of_stress(value, at->in->state.shear_modulus, at->in->material.poisson);
        memcpy(entries, &value, sizeof value);
    }
}

/* `find` works along the axes of the mesh. */
static hssbem_status read_field(hssbem_probe *probe, hssbem_body *body, size_t count,
                                void (*find)(const station *, double *), double *values)
{
    HSB_TRY(hsb_check_same_model(probe->model, body, "a probe"));
    HSB_TRY(check_array(probe, count, values));
    if (find != find_displacements && !probe->has_stresses) {
        return HSB_FAIL(HSSBEM_ERROR_UNSUPPORTED, "this probe is for displacements only: use hssbem_probe_create");
    }
    hsb_media_read(&probe->all, body);
    for (const station *at = probe->stations; at < probe->stations + probe->station_count; at++) {
        find(at, values);
    }
    return HSSBEM_OK;
}

hssbem_status hssbem_probe_get_displacements(hssbem_probe *probe, hssbem_body *body, size_t count, double *xyz)
{
    HSB_REQUIRE(probe);
    HSB_REQUIRE(body);
    return read_field(probe, body, count, find_displacements, xyz);
}

hssbem_status hssbem_probe_get_stresses(hssbem_probe *probe, hssbem_body *body, size_t count, double *stress)
{
    HSB_REQUIRE(probe);
    HSB_REQUIRE(body);
    return read_field(probe, body, count, find_stresses, stress);
}

hssbem_status hssbem_probe_get_strains(hssbem_probe *probe, hssbem_body *body, size_t count, double *strain)
{
    HSB_REQUIRE(probe);
    HSB_REQUIRE(body);
    return read_field(probe, body, count, find_strains, strain);
}
