/* A fit by least squares. The values of a field at the vertices would be biased by its curvature, and the energy of a
 * hinge is a small difference that such a bias would swamp. The error of the fit does no work on a smooth traction. */
#include "precompute/cut/traces.h"

#include "base/status.h"

/* Each sweep of Richardson's method raises the order of the bias by two. */
static const double sweep_count = 4;

typedef struct trace_fit {
    size_t count;
    uint32_t *numbers; /* These are the triangles that take part. */
    triangle *places;  /* A corner that stays at zero has the place of the first new vertex. */
    double *thirds;    /* These are of their areas. */
    double *inverse_areas;
    vec3 *changes;
} trace_fit;

static void sweep(const trace_fit *fit, size_t place_count, vec3 *integrals, vec3 *values)
{
    for (size_t i = 0; i < fit->count; i++) {
        for (size_t k = 0; k < 3; k++) {
            vec3 *const change = &fit->changes[fit->places[i].corners[k]];
            *change = vec3_add(*change, integrals[fit->numbers[i]]);
        }
    }
    fit->changes[place_count] = (vec3){0, 0, 0};
    for (size_t v = 0; v < place_count; v++) {
        fit->changes[v] = vec3_scale(fit->inverse_areas[v], fit->changes[v]);
        values[v] = vec3_add(values[v], fit->changes[v]);
    }
    for (size_t i = 0; i < fit->count; i++) {
        const uint32_t *const places = fit->places[i].corners;
        const vec3 sum = vec3_add(fit->changes[places[0]], vec3_add(fit->changes[places[1]], fit->changes[places[2]]));
        integrals[fit->numbers[i]] = vec3_add_scaled(integrals[fit->numbers[i]], -fit->thirds[i], sum);
    }
    for (size_t v = 0; v < place_count; v++) {
        fit->changes[v] = (vec3){0, 0, 0};
    }
}

static hssbem_status fit_traces(const wound *cut, matrix integrals, matrix traces, arena *scratch)
{
    const size_t count = cut->visible_triangle_count;
    trace_fit fit = {.numbers = HSB_ALLOCATE(scratch, count, uint32_t),
                     .places = HSB_ALLOCATE(scratch, count, triangle),
                     .thirds = HSB_ALLOCATE(scratch, count, double),
                     .inverse_areas = HSB_ALLOCATE(scratch, cut->former_count + 1, double),
                     .changes = HSB_ALLOCATE(scratch, cut->former_count + 1, vec3)};
    HSB_TRY(hsb_arena_status(scratch));
    for (uint32_t t = 0; t < count; t++) {
        if (cut->tractions[t] != HSB_NONE) {
            const double area = vec3_length(surface_area_normal(&cut->boundary, t));
            for (size_t k = 0; k < 3; k++) {
                const wound_vertex *const corner = &cut->vertices[cut->boundary.triangles[t].corners[k]];
                const uint32_t place = corner->is_on_border || cut->vertices[corner->place].is_on_border
                                           ? (uint32_t)cut->former_count
                                           : corner->place;
                fit.inverse_areas[fit.places[fit.count].corners[k] = place] += area;
            }
            fit.thirds[fit.count] = area / 3;
            fit.numbers[fit.count++] = t;
        }
    }
    for (size_t v = 0; v < cut->former_count; v++) {
        fit.inverse_areas[v] = fit.inverse_areas[v] > 0 ? 1 / fit.inverse_areas[v] : 0;
    }
    for (size_t j = 0; j < traces.columns; j++) {
        vec3 *const values = (vec3 *)matrix_at(traces, 0, j);
        for (int round = 0; round < sweep_count; round++) {
            sweep(&fit, cut->former_count, (vec3 *)matrix_at(integrals, 0, j), values);
        }
        for (size_t v = 0; v < cut->former_count; v++) {
            values[v] = cut->vertices[v].is_outer ? values[cut->vertices[v].place] : values[v];
        }
    }
    return HSSBEM_OK;
}

hssbem_status hsb_fit_traces(const wound *cut, matrix integrals, matrix traces)
{
    arena scratch = {0};
    const hssbem_status status = fit_traces(cut, integrals, traces, &scratch);
    hsb_arena_free(&scratch);
    return status;
}
