/* All here is free of units: displacements count in the medium's size, and stresses in its shear modulus. A vertex's
 * displacement and traction are weighted by the root of its area, so that the kernels are smooth in the wavelets' inner
 * product on any mesh. */
#include "field/deep_field.h"

#include "base/array_kernels.h"
#include "base/status.h"
#include "bem/interior.h"

/* Of the tolerance. Many tiles of up to this size are left out at each point, and their errors add at random. */
static const double tile_share = 0.1;
/* Below this tolerance, single precision and the quadrature decide the error. */
static const double min_tolerance = 1e-3;

typedef struct source_site {
    vec3 position;
    vec3 normal;
    double root_area;
    double inverse_root_area;
} source_site;

static size_t column_count(const deep_field *field)
{
    return 2 * field->sources.slot_count + 1;
}

typedef struct evaluation {
    const deep_field *field;
    inner_field wanted;
    wall around; /* its vertices are the slots */
    influence *influences;
    cpu_target target;
} evaluation;

static const influence *evaluate(void *context, size_t first_slot)
{
    const evaluation *const work = context;
    const deep_field *const field = work->field;
    vec3 points[BATCH_POINTS];
    for (size_t lane = 0; lane < BATCH_POINTS; lane++) {
        points[lane] = field->points[field->targets.order[first_slot + lane]];
    }
    const point_batch batch = hsb_point_batch(BATCH_POINTS, points);
    HSB_FOR_TARGET(hsb_somigliana_kernel, work->target)
        ->integrate(&work->around, work->wanted, &batch, work->influences);
    const size_t width = (size_t)3 * work->wanted * BATCH_POINTS;
    for (size_t column = 0; column < 2 * field->in->boundary.vertex_count; column++) {
        const source_site *const site = &field->sites[column / 2];
        const float factor = (float)(column % 2 == 0 ? site->inverse_root_area : site->root_area);
        float *const entries = (float *)work->influences + column * width;
        HSB_FOR_TARGET(hsb_array_kernels, work->target)->combine(width, factor, entries, 0, entries);
    }
    HSB_FOR_TARGET(hsb_tile_kernels, work->target)->transform(&field->sources, 2 * width, (float *)work->influences);
    return work->influences;
}

/* The largest displacement to expect of wavelets of this width, beside the mean size of the field: a displacement, or a
 * strain. The factors and powers are fitted, so that pokes at one node of the liver and pushes on a tenth of it stay
 * within about half of the tolerance. */
static double largest_displacement(inner_field wanted, double width)
{
    return wanted == INNER_STRESS ? 0.4 * pow(width, 0.8) : 2.2 * sqrt(width);
}

/* A wavelet of the width s and the displacement a has the coefficient a s. The traction that goes with it, about
 * 2 a / s, has the coefficient 2 a. */
static void find_negligible(const deep_field *field, inner_field wanted, float *negligible)
{
    const wavelet_basis *const basis = &field->sources;
    for (const cluster *node = basis->tree.clusters; node < basis->tree.clusters + basis->tree.cluster_count; node++) {
        double area = 0;
        for (size_t slot = node->first; slot < node->first + node->count; slot++) {
            area += field->in->areas[basis->order[slot]];
        }
        const double displacement = largest_displacement(wanted, sqrt(area));
        for (size_t i = 0; !cluster_is_leaf(node) && i < basis->kept; i++) {
            float *const pair = negligible + 2 * (wavelet_first_slot(basis, node) + i);
            pair[0] = (float)(field->negligible / (displacement * sqrt(area)));
            pair[1] = (float)(field->negligible / (2 * displacement));
        }
    }
}

/* The columns of the root's linear functions, and of the weight, are kept whole. */
static hssbem_status compress(evaluation *work, inner_field wanted, arena *scratch, arena *owner, tile_matrix *made)
{
    const size_t count = column_count(work->field);
    float *const negligible = HSB_ALLOCATE(scratch, count, float);
    work->wanted = wanted;
    work->influences = HSB_ALLOCATE(scratch, wanted * count, influence);
    HSB_TRY(hsb_arena_status(scratch));
    find_negligible(work->field, wanted, negligible);
    const tile_source source = {count, negligible, evaluate, work};
    return hsb_tiles_create(&work->field->targets, wanted, &source, owner, made);
}

static hssbem_status choose_sources(arena *scratch, arena *owner, deep_field *made, wall *around)
{
    const medium *const in = made->in;
    const size_t count = in->boundary.vertex_count;
    const size_t slot_count = size_round_up(count, SOURCE_KEPT);
    source_site *const sites = HSB_ALLOCATE(owner, count, source_site);
    made->sites = sites;
    made->columns = HSB_ALLOCATE(owner, COLUMN_FLOATS * (2 * slot_count + 1), float);
    double *const root_areas = HSB_ALLOCATE(scratch, count, double);
    uint32_t *const slots = HSB_ALLOCATE(scratch, count, uint32_t);
    vec3 *const vertices = HSB_ALLOCATE(scratch, slot_count, vec3);
    triangle *const triangles = HSB_ALLOCATE(scratch, in->boundary.triangle_count, triangle);
    HSB_TRY(hsb_arena_status(owner));
    HSB_TRY(hsb_arena_status(scratch));
    for (size_t v = 0; v < count; v++) {
        root_areas[v] = sqrt(in->areas[v]);
    }
    HSB_TRY(hsb_wavelets_create(count, in->boundary.vertices, root_areas, SOURCE_KEPT, owner, &made->sources));
    for (uint32_t slot = 0; slot < count; slot++) {
        const uint32_t v = made->sources.order[slot];
        slots[v] = slot;
        vertices[slot] = in->boundary.vertices[v];
        sites[slot] = (source_site){vertices[slot], in->normals[v], root_areas[v], 1 / root_areas[v]};
    }
    for (size_t i = 0; i < 3 * in->boundary.triangle_count; i++) {
        triangles[i / 3].corners[i % 3] = slots[in->boundary.triangles[i / 3].corners[i % 3]];
    }
    rigid_stiffness pins = {0};
    made->sample_count = size_min(count, MAX_SAMPLES);
    for (size_t i = 0; i < made->sample_count; i++) {
        made->samples[i] = made->sources.order[i * count / made->sample_count];
        hsb_rigid_add_pin(&pins, in->boundary.vertices[made->samples[i]]);
    }
    made->sample_modes = hsb_rigid_modes(&pins);
    const surface in_slots = {slot_count, in->boundary.triangle_count, vertices, triangles};
    return hsb_wall_create(&in_slots, in->material.poisson, scratch, around);
}

static hssbem_status create_with(bool with_stresses, arena *scratch, arena *owner, deep_field *made)
{
    evaluation work = {.field = made, .target = hsb_cpu_target()};
    HSB_TRY(choose_sources(scratch, owner, made, &work.around));
    HSB_TRY(hsb_wavelets_create(made->count, made->points, NULL, BATCH_POINTS, owner, &made->targets));
    HSB_TRY(compress(&work, INNER_DISPLACEMENT, scratch, owner, &made->displacements));
    return with_stresses ? compress(&work, INNER_STRESS, scratch, owner, &made->stresses) : HSSBEM_OK;
}

hssbem_status hsb_deep_field_create(const medium *in, size_t count, const vec3 *points, double tolerance,
                                    bool with_stresses, arena *owner, deep_field *made)
{
    *made = (deep_field){
        .in = in, .count = count, .points = points, .negligible = tile_share * fmax(tolerance, min_tolerance)};
    arena scratch = {0};
    const hssbem_status status = create_with(with_stresses, &scratch, owner, made);
    hsb_arena_free(&scratch);
    return status;
}

/* The part of a state that needs no integrals. Displacements are in the caller's units, over the medium's own
 * coordinates. */
typedef struct linear_field {
    screw motion;
    tensor stress;
    tensor stretch;
    double typical; /* the mean displacement, without the motion */
} linear_field;

static inline vec3 linear_displacement(const linear_field *linear, vec3 position)
{
    return vec3_add(screw_displacement(&linear->motion, position), tensor_times(&linear->stretch, position));
}

/* The mean stress is the moment of the forces over the volume. The weight has none about the centre. */
static linear_field fit_linear_field(const deep_field *field)
{
    const medium *const in = field->in;
    const medium_state *const state = &in->state;
    const vec3 *const positions = in->boundary.vertices;
    tensor moment = {{0}};
    for (size_t v = 0; v < in->boundary.vertex_count; v++) {
        if (is_loaded(state, v)) {
            tensor_add_scaled(&moment, 1, tensor_of_dyad(state->forces[v], positions[v]));
        }
    }
    linear_field linear = {0};
    tensor_add_scaled(&linear.stress, 1 / (in->volume * in->size * in->size), moment);
    linear.stretch = strain_of_stress(linear.stress, state->shear_modulus / in->size, in->material.poisson);
    screw pull = {{0}};
    for (const uint32_t *v = field->samples; v < field->samples + field->sample_count; v++) {
        const vec3 rest = vec3_sub(state->displacements[*v], tensor_times(&linear.stretch, positions[*v]));
        screw_add_scaled(&pull, 1, screw_of_force(positions[*v], rest));
    }
    linear.motion = hsb_rigid_response(&field->sample_modes, pull);
    for (const uint32_t *v = field->samples; v < field->sample_count + field->samples; v++) {
        const vec3 rigid = screw_displacement(&linear.motion, positions[*v]);
        linear.typical += vec3_distance(state->displacements[*v], rigid) / (double)field->sample_count;
    }
    return linear;
}

static inline void set_column(double factor, vec3 value, float column[COLUMN_FLOATS])
{
    column[0] = (float)(factor * value.x);
    column[1] = (float)(factor * value.y);
    column[2] = (float)(factor * value.z);
}

static void load_columns(const deep_field *field, const linear_field *linear)
{
    const medium *const in = field->in;
    const medium_state *const state = &in->state;
    const double per_length = 1 / in->size;
    const double per_force = 1 / (state->shear_modulus * in->size * in->size);
    float *column = field->columns;
    for (size_t slot = 0; slot < field->sources.slot_count; slot++, column += (size_t)2 * COLUMN_FLOATS) {
        const source_site *const site = slot < in->boundary.vertex_count ? &field->sites[slot] : &(source_site){0};
        const uint32_t v = field->sources.order[slot];
        const vec3 displacement = vec3_sub(state->displacements[v], linear_displacement(linear, site->position));
        const vec3 force =
            vec3_add_scaled(state->forces[v], -in->size * in->size, tensor_times(&linear->stress, site->normal));
        set_column(per_length * site->root_area, displacement, column);
        set_column(per_force * site->inverse_root_area, force, column + COLUMN_FLOATS);
        column[3] = column[COLUMN_FLOATS + 3] = 0;
    }
    set_column(in->size / state->shear_modulus, state->weight, column);
    field->displacements.kernels->transform(&field->sources, (size_t)2 * COLUMN_FLOATS, field->columns);
    for (column = field->columns; column < field->columns + COLUMN_FLOATS * column_count(field);
         column += COLUMN_FLOATS) {
        column[3] = fabsf(column[0]) + fabsf(column[1]) + fabsf(column[2]);
    }
}

void hsb_deep_displacements(const deep_field *field, vec3 *displacements)
{
    const linear_field linear = fit_linear_field(field);
    const double size = field->in->size;
    load_columns(field, &linear);
    hsb_tiles_multiply(&field->displacements, field->columns, (float)(field->negligible * linear.typical / size));
    for (size_t c = 0; c < field->targets.tree.cluster_count; c++) {
        const cluster *const node = &field->targets.tree.clusters[c];
        const float *const lanes = tile_results(&field->displacements, c);
        for (size_t i = 0; cluster_is_leaf(node) && i < node->count; i++) {
            const uint32_t point = field->targets.order[node->first + i];
            const vec3 rest = {(double)lanes[i], (double)lanes[BATCH_POINTS + i], (double)lanes[2 * BATCH_POINTS + i]};
            displacements[point] = vec3_add_scaled(linear_displacement(&linear, field->points[point]), size, rest);
        }
    }
}

void hsb_deep_stresses(const deep_field *field, double typical, tensor *stresses)
{
    const linear_field linear = fit_linear_field(field);
    const double modulus = field->in->state.shear_modulus;
    load_columns(field, &linear);
    hsb_tiles_multiply(&field->stresses, field->columns, (float)(field->negligible * typical / modulus));
    for (size_t c = 0; c < field->targets.tree.cluster_count; c++) {
        const cluster *const node = &field->targets.tree.clusters[c];
        const float *const lanes = tile_results(&field->stresses, c);
        for (size_t i = 0; cluster_is_leaf(node) && i < node->count; i++) {
            tensor *const stress = &stresses[field->targets.order[node->first + i]];
            for (size_t k = 0; k < TENSOR_SIZE; k++) {
                stress->at[k] = linear.stress.at[k] + modulus * (double)lanes[k * BATCH_POINTS + i];
            }
        }
    }
}
