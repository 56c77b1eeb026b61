/* Moving vertices along their normals, so that the triangles fit the scan and enclose its volume. */
#include "base/status.h"
#include "mesh/prepare/remesh.h"

/* One sweep moves a vertex by at most this multiple of its size. */
static const double MAX_OFFSET = 0.2;
/* This range is in standard deviations of the scan about the triangles. */
static const double SMOOTHING_RANGE = 2.5;
/* Flat triangles leave a spread of this multiple of their size on a smooth organ. */
static const double CLEAN_SPREAD = 0.02;

static void offset_vertex(editable *mesh, uint32_t vertex, double offset)
{
    const double max_offset = MAX_OFFSET * mesh->states[vertex].size;
    const vec3 normal = vec3_unit(hsb_vertex_area_normal(mesh, vertex, NULL));
    hsb_nudge_vertex(mesh, vertex, vec3_scale(fmin(fmax(offset, -max_offset), max_offset), normal));
}

/* How the scan lies over the triangles around a vertex. */
typedef struct relief {
    double height; /* the mean */
    double spread; /* the standard deviation, which is the scan's roughness or what the triangles cannot follow */
    double bulge;  /* of the vertex over its neighbours */
} relief;

/* By the Gauss point of each triangle that is nearest to the vertex. */
static relief measure_relief(const editable *mesh, uint32_t vertex)
{
    const vertex_state *const state = &mesh->states[vertex];
    const vec3 up = vec3_unit(hsb_vertex_area_normal(mesh, vertex, NULL));
    relief sum = {0};
    double total = 0;
    for (uint32_t side = state->side; side != HSB_NONE; side = next_spoke(mesh, side)) {
        const vec3 out = side_vector(mesh, side);
        const vec3 in = side_vector(mesh, side_previous(side));
        const vec3 normal = mesh->facets[side / 3].normal;
        const vec3 point = vec3_add_scaled(mesh->positions[vertex], 1.0 / 6, vec3_sub(out, in));
        const double weight = vec3_length(vec3_cross(in, out));
        vec3 foot;
        hsb_project_on_scan(mesh->reference, point, normal, state->size, &foot);
        const double height = vec3_dot(vec3_sub(foot, point), normal);
        sum.height += weight * height;
        sum.spread += weight * height * height;
        sum.bulge += weight * 0.5 * vec3_dot(vec3_sub(in, out), up);
        total += weight;
    }
    const double mean = sum.height / total;
    return (relief){mean, sqrt(fmax(sum.spread / total - mean * mean, 0)), sum.bulge / total};
}

/* Evens out the bulges, but only within the spread, so that noise is smoothed and clean edges are not. */
static double smoothing_offset(const editable *mesh, const relief *reliefs, uint32_t vertex)
{
    double bulge = 0;
    double spread = 0;
    double count = 0;
    for (uint32_t side = mesh->states[vertex].side; side != HSB_NONE; side = next_spoke(mesh, side)) {
        bulge += reliefs[head_of(mesh, side)].bulge;
        spread += reliefs[head_of(mesh, side)].spread;
        count++;
    }
    const double noise = fmin(spread / count, 2 * reliefs[vertex].spread) - CLEAN_SPREAD * mesh->states[vertex].size;
    const double limit = SMOOTHING_RANGE * fmax(noise, 0);
    return fmin(fmax(0.5 * (bulge / count - reliefs[vertex].bulge), -limit), limit);
}

hssbem_status hsb_fit_to_scan(editable *mesh)
{
    relief *const reliefs = HSB_ALLOCATE(&mesh->memory, mesh->vertex_count, relief);
    HSB_TRY(hsb_arena_status(&mesh->memory));
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        reliefs[v] = measure_relief(mesh, v);
    }
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        offset_vertex(mesh, v, reliefs[v].height + mesh->states[v].lift + smoothing_offset(mesh, reliefs, v));
    }
    hsb_arena_drop(&mesh->memory, reliefs);
    return HSSBEM_OK;
}

double hsb_enclosed_volume(const surface *shape)
{
    double volume = 0;
    for (size_t t = 0; t < shape->triangle_count; t++) {
        volume += vec3_dot(surface_area_normal(shape, t), surface_corner(shape, t, 0)) / 3;
    }
    return volume;
}

void hsb_restore_volume(editable *mesh, double volume)
{
    enum { MAX_SWEEPS = 4 };
    const double close_enough = 5e-4; /* about the error of the volume of overlapping shells */
    const surface shape = editable_surface(mesh);
    for (size_t sweep = 0; sweep < MAX_SWEEPS; sweep++) {
        const double missing = volume - hsb_enclosed_volume(&shape);
        if (fabs(missing) < close_enough * volume) {
            return;
        }
        double gain = 0; /* of volume, if each vertex moves by its size */
        for (uint32_t v = 0; v < mesh->vertex_count; v++) {
            gain += mesh->states[v].size * vec3_length(hsb_vertex_area_normal(mesh, v, NULL)) / 3;
        }
        for (uint32_t v = 0; v < mesh->vertex_count; v++) {
            offset_vertex(mesh, v, missing / gain * mesh->states[v].size);
        }
    }
}
