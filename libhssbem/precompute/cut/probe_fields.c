/* A probe's force stands for a traction on its share of a face. From elsewhere it is taken for a point force. At the
 * probe itself its field is what makes the sum right for an even traction, which is the subtraction of the singularity.
 */
#include "precompute/cut/probe_fields.h"

#include "base/small_eigen.h"
#include "base/status.h"
#include "precompute/cut/gauges.h"

/* Where places crowd, that could leave too little. The field is at least this share of that at the nearest place. */
static const double least_share = 1.2;

static mat3 kelvin(double poisson, vec3 offset)
{
    const double factor = 1 / (16 * HSB_PI * (1 - poisson) * vec3_length(offset));
    const mat3 identity = mat3_identity();
    mat3 field = mat3_scale(factor * (3 - 4 * poisson), &identity);
    mat3_add_dyad(&field, vec3_scale(factor, vec3_unit(offset)), vec3_unit(offset));
    return field;
}

static void add_block(const mat3 *added, matrix all, size_t row, size_t column)
{
    for (size_t j = 0; j < 3; j++) {
        matrix_add_vector(all, row, 3 * column + j, 1, added->columns[j]);
    }
}

/* Sets each place's share of the faces of slits, and the field at each probe of a unit traction on them. */
static void integrate_faces(const wound *cut, const gauge_set *probes, double *areas, mat3 *integrals)
{
    for (size_t t = 0; t < cut->visible_triangle_count; t++) {
        if (cut->tractions[t] == HSB_NONE) {
            const panel face = hsb_panel(&cut->boundary, t);
            hsb_gauge_panel(probes, &face);
            for (size_t k = 0; k < 3; k++) {
                areas[cut->vertices[face.vertices[k]].place] += face.area / 3;
            }
            for (size_t j = 0; j < probes->count; j++) {
                vec3 *const column = &integrals[j / 3].columns[j % 3];
                *column = vec3_add(*column, probes->loads[j].field);
            }
        }
    }
}

static mat3 own_field(const wound *cut, const double *areas, size_t probe, mat3 integral)
{
    const size_t place = cut->vertices[probe].place;
    double nearest = HUGE_VAL;
    for (size_t v = 0; v < cut->boundary.vertex_count; v++) {
        const vec3 offset = vec3_sub(cut->boundary.vertices[v], cut->boundary.vertices[probe]);
        if (areas[v] > 0 && v != place) {
            const mat3 field = kelvin(cut->poisson, offset);
            integral = mat3_add_scaled(&integral, -areas[v], &field);
            nearest = lesser(nearest, vec3_length(offset));
        }
    }
    mat3 field = mat3_scale(1 / areas[place], &integral);
    double values[3];
    mat3 axes;
    hsb_small_eigen(matrix_view((double *)&field, 3, 3), values, matrix_view((double *)&axes, 3, 3));
    field = (mat3){0};
    for (size_t k = 0; k < 3; k++) {
        mat3_add_dyad(&field, vec3_scale(fmax(values[k], least_share / (4 * HSB_PI * nearest)), axes.columns[k]),
                      axes.columns[k]);
    }
    return field;
}

static hssbem_status add_fields(const wound *cut, size_t count, const uint32_t *vertices, const vec3 *samples,
                                arena *scratch, matrix fields)
{
    const size_t probe_count = fields.columns / 3;
    const size_t first = count - probe_count;
    double *const areas = HSB_ALLOCATE(scratch, cut->boundary.vertex_count, double);
    mat3 *const integrals = HSB_ALLOCATE(scratch, probe_count, mat3);
    const wound_cells no_cells = {0};
    gauge_set probes;
    HSB_TRY(hsb_make_gauges(cut->poisson, probe_count, samples + first, &no_cells, 0, scratch, &probes));
    integrate_faces(cut, &probes, areas, integrals);
    for (size_t probe = first; probe < count; probe++) {
        const mat3 own = own_field(cut, areas, vertices[probe], integrals[probe - first]);
        for (size_t i = 0; i < count; i++) {
            /* Two slits that touch at a point have a stack each there, on shares of the faces that lie side by side. */
            const mat3 field = cut->vertices[vertices[i]].place == cut->vertices[vertices[probe]].place
                                   ? mat3_scale(i == probe ? 1 : 0.5, &own)
                                   : kelvin(cut->poisson, vec3_sub(samples[i], samples[probe]));
            add_block(&field, fields, i, probe - first);
        }
    }
    return HSSBEM_OK;
}

hssbem_status hsb_add_probe_fields(const wound *cut, size_t count, const uint32_t *vertices, const vec3 *samples,
                                   matrix fields)
{
    arena scratch = {0};
    const hssbem_status status = add_fields(cut, count, vertices, samples, &scratch, fields);
    hsb_arena_free(&scratch);
    return status;
}
