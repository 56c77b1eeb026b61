/* A source is a load inside the solid (bem/inner_loads.h), or a double layer of hat functions d. With the tractions
 *
 *     y = V^-1 (g - B d)
 *
 * in the neighbourhood, its forces are  f + B' y - D d,  and a gauge reads  its works - g' y + f' d. */
#include "precompute/cut/sources.h"

#include "base/cholesky.h"
#include "base/lapack.h"
#include "base/status.h"
#include "model/cells.h"
#include "precompute/cut/gauges.h"
#include "precompute/cut/neighbourhood.h"
#include "precompute/cut/probe_fields.h"
#include "precompute/cut/traces.h"

/* A vertex is read this share of the way to the middle of a triangle, and that share of its distance under it. */
static const double inset = 1e-4;
static const double depth = 1e-3;
/* The springs on the surface near a dislocation, as shares of each vertex's stiffness: beside it, and at the rim. */
static const double least_spring = 1e-3;
static const double rim_spring = 0.15;
/* A jump that strains nothing, as of a piece that is cut out from within, is measured by this share of its stiffness.
 */
static const double least_energy = 1e-2;

typedef struct source_work {
    const wound *cut;
    const wound_unknowns *unknowns;
    const wound_cells *cells;
    neighbourhood near;
    size_t jump_rows;
    size_t probe_count;
    size_t count;
    /* Fields are read at the former vertices on slits, and then at the probes. */
    size_t sample_count;
    uint32_t *sampled;
    vec3 *samples;
    matrix integrals; /* These are over each triangle. */
    matrix forces;    /* These are on all vertices. */
    matrix hats;      /* d, for the jumps alone */
    matrix tractions;
    matrix readings; /* These are at the samples, and then in all cells. */
    arena scratch;
} source_work;

static vec3 sample_of(const wound *cut, size_t vertex)
{
    const uint32_t t = cut->vertices[vertex].triangle;
    const vec3 corner = cut->boundary.vertices[vertex];
    const vec3 step = vec3_scale(inset, vec3_sub(surface_centroid(&cut->boundary, t), corner));
    return vec3_add_scaled(vec3_add(corner, step), -depth * vec3_length(step),
                           vec3_unit(surface_area_normal(&cut->boundary, t)));
}

/* Adds each gauge's g and f on a triangle. A vertex has the rows of its rank, if there are ranks. */
static void add_triangle(const source_work *work, const gauge_set *gauges, size_t t, const uint32_t *ranks,
                         matrix tractions, matrix forces)
{
    const panel face = hsb_panel(&work->cut->boundary, t);
    hsb_gauge_panel(gauges, &face);
    for (size_t j = 0; j < gauges->count && work->near.tractions[t] != HSB_NONE; j++) {
        matrix_add_vector(tractions, work->near.tractions[t], j, 1, gauges->loads[j].field);
    }
    for (size_t k = 0; k < 3; k++) {
        const size_t vertex = ranks != NULL ? ranks[face.vertices[k]] : face.vertices[k];
        for (size_t j = 0; j < gauges->count && vertex < forces.rows / 3; j++) {
            matrix_add_vector(forces, vertex, j, 1, gauges->loads[j].forces[k]);
        }
    }
}

static size_t first_probe(const source_work *work)
{
    return work->sample_count - work->probe_count;
}

static matrix load_columns(const source_work *work, matrix all)
{
    return matrix_columns(all, work->jump_rows, work->count - work->jump_rows);
}

static hssbem_status add_loads(source_work *work)
{
    gauge_set loads;
    HSB_TRY(hsb_make_gauges(work->cut->poisson, work->probe_count, work->samples + first_probe(work), work->cells,
                            work->cells->fresh_count, &work->scratch, &loads));
    for (size_t t = 0; t < work->cut->boundary.triangle_count; t++) {
        add_triangle(work, &loads, t, NULL, load_columns(work, work->tractions), load_columns(work, work->forces));
        for (size_t j = 0; j < loads.count; j++) {
            matrix_add_vector(work->integrals, t, work->jump_rows + j, 1, loads.loads[j].field);
        }
    }
    return HSSBEM_OK;
}

static void set_identity(matrix entries, double value)
{
    for (size_t k = 0; k < 3; k++) {
        *matrix_at(entries, k, k) = value;
    }
}

static matrix block_of(matrix all, size_t row, size_t column)
{
    return matrix_block(all, 3 * row, 3 * column, 3, 3);
}

/* The hats of the former vertices that may give way, and then those of the jumps, on the near vertices. */
static hssbem_status list_hats(source_work *work, uint32_t *yielding, size_t *yielding_count, matrix *hats)
{
    const wound *const cut = work->cut;
    const neighbourhood *const near = &work->near;
    uint32_t *const columns = HSB_ALLOCATE(&work->scratch, cut->former_count, uint32_t); /* They count from 1. */
    HSB_TRY(hsb_arena_status(&work->scratch));
    for (uint32_t v = 0; v < cut->part->free_count; v++) {
        if (near->ranks[v] < near->vertex_count && cut->vertices[v].is_outer) {
            yielding[(*yielding_count)++] = v;
            columns[v] = (uint32_t)*yielding_count;
        }
    }
    *hats = matrix_allocate(&work->scratch, 3 * near->vertex_count, 3 * *yielding_count + work->jump_rows);
    HSB_TRY(hsb_arena_status(&work->scratch));
    for (size_t j = 0; j < hats->columns / 3; j++) {
        const uint32_t v = j < *yielding_count ? yielding[j] : work->unknowns->vertices[j - *yielding_count];
        set_identity(block_of(*hats, near->ranks[v], j), 1);
    }
    for (size_t v = cut->former_count; v < cut->boundary.vertex_count; v++) {
        const vertex_origin *const origin = &cut->vertices[v].origin;
        for (size_t k = 0; k < 3 && origin->parents[k] != HSB_NONE; k++) {
            if (columns[origin->parents[k]] > 0) {
                set_identity(block_of(*hats, near->ranks[v], columns[origin->parents[k]] - 1), origin->weights[k]);
            }
        }
    }
    return HSSBEM_OK;
}

/* A dislocation under a rigid surface pulls hard on the vertices beside it, and the compliance is least accurate for
 * such rough loads. So the surface gives way there, on springs that stiffen outwards. That spans the same fields. */
static hssbem_status find_hats(source_work *work, matrix metric)
{
    const neighbourhood *const near = &work->near;
    uint32_t *const yielding = HSB_ALLOCATE(&work->scratch, near->vertex_count, uint32_t);
    size_t count = 0;
    matrix all;
    HSB_TRY(hsb_arena_status(&work->scratch));
    HSB_TRY(list_hats(work, yielding, &count, &all));
    const matrix stiffness = matrix_allocate(&work->scratch, all.columns, all.columns);
    const matrix forces = matrix_allocate(&work->scratch, all.rows, all.columns);
    const matrix traces = matrix_allocate(&work->scratch, near->double_layer.rows, all.columns);
    HSB_TRY(hsb_arena_status(&work->scratch));
    hsb_multiply(1, near->hypersingular, AS_IS, all, AS_IS, 0, forces);
    hsb_multiply(-1, all, TRANSPOSED, forces, AS_IS, 0, stiffness);
    hsb_multiply(1, near->double_layer, AS_IS, all, AS_IS, 0, traces);
    hsb_solve_lower(FROM_LEFT, near->single_layer, AS_IS, traces);
    hsb_gram(1, traces, TRANSPOSED, 1, stiffness);
    for (size_t k = 0; k < 3 * count; k++) {
        *matrix_at(stiffness, k, k) *= 1 + least_spring + rim_spring * pow(near->remoteness[yielding[k / 3]], 4);
    }
    hsb_matrix_copy(matrix_block(stiffness, 3 * count, 3 * count, metric.rows, metric.rows), metric);
    for (size_t k = 0; k < metric.rows; k++) {
        *matrix_at(metric, k, k) *= 1 + least_energy;
    }
    const matrix factor = matrix_block(stiffness, 0, 0, 3 * count, 3 * count);
    const matrix coupling = matrix_block(stiffness, 3 * count, 0, work->jump_rows, 3 * count);
    HSB_TRY(hsb_factor_definite(factor, &(thread_pool){0}));
    hsb_solve_lower(FROM_RIGHT, factor, TRANSPOSED, coupling);
    hsb_gram(-1, coupling, AS_IS, 1, metric);
    hsb_solve_lower(FROM_RIGHT, factor, AS_IS, coupling);
    work->hats = matrix_columns(all, 3 * count, work->jump_rows);
    hsb_multiply(-1, matrix_columns(all, 0, 3 * count), AS_IS, coupling, TRANSPOSED, 1, work->hats);
    return HSSBEM_OK;
}

static hssbem_status read_free_fields(source_work *work, const gauge_set *gauges)
{
    const size_t cell_rows = CELL_ROWS * work->cells->count;
    const matrix at_probes = matrix_allocate(&work->scratch, 3 * work->probe_count, cell_rows);
    gauge_set probes;
    HSB_TRY(hsb_make_gauges(work->cut->poisson, work->probe_count, work->samples + first_probe(work), work->cells, 0,
                            &work->scratch, &probes));
    HSB_TRY(hsb_add_probe_fields(work->cut, work->sample_count, work->sampled, work->samples,
                                 matrix_columns(work->readings, work->jump_rows, 3 * work->probe_count)));
    hsb_gauge_cell_fields(&probes, 0, at_probes);
    hsb_matrix_transpose(at_probes, matrix_block(work->readings, work->readings.rows - cell_rows, work->jump_rows,
                                                 cell_rows, at_probes.rows));
    hsb_gauge_cell_fields(
        gauges, 0, matrix_columns(work->readings, 3 * work->unknowns->count, CELL_ROWS * work->cells->fresh_count));
    return HSSBEM_OK;
}

static hssbem_status read_layers(source_work *work, const gauge_set *gauges, matrix readings)
{
    const neighbourhood *const near = &work->near;
    const matrix tractions = matrix_allocate(&work->scratch, work->tractions.rows, gauges->count);
    const matrix forces = matrix_allocate(&work->scratch, work->hats.rows, gauges->count);
    HSB_TRY(hsb_arena_status(&work->scratch));
    for (size_t t = 0; t < work->cut->boundary.triangle_count; t++) {
        const uint32_t *const corners = work->cut->boundary.triangles[t].corners;
        if (size_min(near->ranks[corners[0]], size_min(near->ranks[corners[1]], near->ranks[corners[2]])) <
            near->vertex_count) {
            add_triangle(work, gauges, t, near->ranks, tractions, forces);
        }
    }
    hsb_multiply(-1, tractions, TRANSPOSED, work->tractions, AS_IS, 1, readings);
    hsb_multiply(1, forces, TRANSPOSED, work->hats, AS_IS, 1, matrix_columns(readings, 0, work->jump_rows));
    hsb_arena_drop(&work->scratch, tractions.data);
    hsb_arena_drop(&work->scratch, forces.data);
    return HSSBEM_OK;
}

static hssbem_status read_fields(source_work *work)
{
    gauge_set gauges;
    HSB_TRY(hsb_make_gauges(work->cut->poisson, work->sample_count, work->samples, work->cells, work->cells->count,
                            &work->scratch, &gauges));
    HSB_TRY(read_free_fields(work, &gauges));
    return read_layers(work, &gauges, work->readings);
}

/* The energy of a field in the solid is that in all space, less that outside: the work of its forces on its trace. */
static hssbem_status find_works(const source_work *work, matrix displacements, const wound_sources *found)
{
    const wound *const cut = work->cut;
    const neighbourhood *const near = &work->near;
    const matrix traces = matrix_point_rows(displacements, 0, cut->former_count);
    const size_t load_rows = work->count - work->jump_rows;
    hsb_matrix_copy(matrix_rows(work->readings, 3 * first_probe(work), load_rows),
                    matrix_rows(found->works, work->jump_rows, load_rows));
    for (size_t rank = 0; rank < near->vertex_count; rank++) {
        hsb_multiply(1, matrix_point_rows(work->hats, rank, 1), TRANSPOSED,
                     matrix_point_rows(work->forces, near->order[rank], 1), AS_IS, 1,
                     matrix_rows(found->works, 0, work->jump_rows));
    }
    for (size_t v = cut->former_count; v < cut->boundary.vertex_count; v++) {
        hsb_add_to_parents(cut, v, 1, matrix_point_rows(work->forces, v, 1), work->forces);
    }
    hsb_matrix_copy(matrix_rows(work->forces, 0, traces.rows), found->forces);
    HSB_TRY(hsb_fit_traces(cut, work->integrals, traces));
    for (size_t i = 0; i < first_probe(work); i++) {
        hsb_matrix_copy(matrix_point_rows(work->readings, i, 1), matrix_point_rows(traces, work->sampled[i], 1));
    }
    hsb_multiply(1, traces, TRANSPOSED, found->forces, AS_IS, 1, found->works);
    hsb_matrix_add_transpose(found->works);
    hsb_matrix_add(-0.5, found->works, found->works);
    for (size_t rank = 0; rank < near->vertex_count && near->order[rank] < cut->former_count; rank++) {
        hsb_matrix_add(1, matrix_point_rows(work->hats, rank, 1), matrix_point_rows(traces, near->order[rank], 1));
    }
    hsb_matrix_copy(traces, found->displacements);
    return HSSBEM_OK;
}

static hssbem_status find_gradients(source_work *work, matrix displacements, matrix gradients)
{
    const matrix values = matrix_allocate(&work->scratch, 3 * work->unknowns->count, work->count);
    HSB_TRY(hsb_arena_status(&work->scratch));
    for (size_t k = 0; k < work->jump_rows; k++) {
        *matrix_at(values, k, k) = 1;
    }
    hsb_matrix_copy(matrix_point_rows(work->readings, first_probe(work), work->probe_count),
                    matrix_rows(values, work->jump_rows, 3 * work->probe_count));
    hsb_place_new_vertices(work->unknowns, values, displacements);
    hsb_matrix_copy(matrix_rows(work->readings, work->readings.rows - gradients.rows, gradients.rows), gradients);
    hsb_multiply(1, matrix_columns(work->cells->nodal_loads, CELL_ROWS * work->cells->fresh_count, gradients.rows),
                 TRANSPOSED, displacements, AS_IS, 1, gradients);
    return HSSBEM_OK;
}

static hssbem_status list_samples(source_work *work)
{
    const wound *const cut = work->cut;
    work->sampled = HSB_ALLOCATE(&work->scratch, cut->boundary.vertex_count, uint32_t);
    work->samples = HSB_ALLOCATE(&work->scratch, cut->boundary.vertex_count, vec3);
    HSB_TRY(hsb_arena_status(&work->scratch));
    for (uint32_t v = 0; v < cut->boundary.vertex_count; v++) {
        if (!cut->vertices[v].is_outer &&
            (v < cut->part->point_count || (v >= cut->former_count && cut->vertices[v].stack == v))) {
            work->samples[work->sample_count] = sample_of(cut, v);
            work->sampled[work->sample_count++] = v;
        }
    }
    return HSSBEM_OK;
}

static hssbem_status find(source_work *work, double reach, const wound_sources *found)
{
    const wound *const cut = work->cut;
    const neighbourhood *const near = &work->near;
    arena *const scratch = &work->scratch;
    HSB_TRY(hsb_find_neighbourhood(cut, reach, scratch, &work->near));
    HSB_TRY(list_samples(work));
    work->integrals = matrix_allocate(scratch, 3 * cut->boundary.triangle_count, work->count);
    work->forces = matrix_allocate(scratch, 3 * cut->boundary.vertex_count, work->count);
    work->tractions = matrix_allocate(scratch, 3 * near->traction_count, work->count);
    work->readings = matrix_allocate(scratch, 3 * work->sample_count + CELL_ROWS * work->cells->count, work->count);
    const matrix displacements = matrix_allocate(scratch, work->forces.rows, work->count);
    HSB_TRY(hsb_arena_status(scratch));
    HSB_TRY(add_loads(work));
    HSB_TRY(find_hats(work, found->metric));
    hsb_multiply(-1, near->double_layer, AS_IS, work->hats, AS_IS, 0,
                 matrix_columns(work->tractions, 0, work->jump_rows));
    hsb_solve_lower(FROM_LEFT, near->single_layer, AS_IS, work->tractions);
    hsb_solve_lower(FROM_LEFT, near->single_layer, TRANSPOSED, work->tractions);
    HSB_TRY(hsb_add_layers(near, work->tractions, work->hats, work->forces, work->integrals));
    HSB_TRY(read_fields(work));
    HSB_TRY(find_works(work, displacements, found));
    return find_gradients(work, displacements, found->gradients);
}

hssbem_status hsb_find_sources(const wound_unknowns *unknowns, const wound_cells *cells, double reach, arena *owner,
                               wound_sources *found)
{
    source_work work = {.cut = unknowns->cut,
                        .unknowns = unknowns,
                        .cells = cells,
                        .jump_rows = 3 * unknowns->jump_count,
                        .probe_count = unknowns->count - unknowns->jump_count,
                        .count = 3 * unknowns->count + CELL_ROWS * cells->fresh_count};
    *found = (wound_sources){matrix_allocate(owner, 3 * work.cut->former_count, work.count),
                             matrix_allocate(owner, 3 * work.cut->former_count, work.count),
                             matrix_allocate(owner, CELL_ROWS * (cells->count - cells->fresh_count), work.count),
                             matrix_allocate(owner, work.count, work.count),
                             matrix_allocate(owner, 3 * unknowns->free_count, 3 * unknowns->free_count)};
    HSB_TRY(hsb_arena_status(owner));
    const hssbem_status status = find(&work, reach, found);
    hsb_arena_free(&work.scratch);
    return status;
}
