/* All here is for a shear modulus of 1 in the main material, and a size of 1 for the part. */
#include "field/landmark_rows.h"

#include "base/small_eigen.h"
#include "base/status.h"
#include "bem/interior.h"
#include "hssbem/motion.h"

/* Of the way to a deep point: clear of a hidden shell for the integrals, and too little to matter. */
static const double nudge = 0.01;

/* The weights on the displacements and on the forces, of the part's points and then of its hidden vertices. */
typedef struct functional {
    const model_part *part;
    mat3 *of_displacements;
    mat3 *of_forces;
} functional;

static void add_scaled(mat3 *sum, double factor, const mat3 *a)
{
    for (size_t k = 0; k < 3; k++) {
        sum->columns[k] = vec3_add_scaled(sum->columns[k], factor, a->columns[k]);
    }
}

static void add_block(mat3 *sum, double factor, matrix rows, size_t vertex)
{
    for (size_t axis = 0; axis < 3; axis++) {
        const vec3 along = {axis == 0, axis == 1, axis == 2};
        mat3_add_dyad(sum, vec3_scale(factor, along), vec3_load(matrix_at(rows, 0, 3 * vertex + axis)));
    }
}

static hssbem_status add_identity(const medium *in, vec3 point, double weight, arena *scratch, const functional *sum)
{
    const size_t count = in->boundary.vertex_count;
    const interior_blocks blocks = {.of_displacements = matrix_allocate(scratch, 3, 3 * count),
                                    .of_forces = matrix_allocate(scratch, 3, 3 * count)};
    wall around;
    HSB_TRY(hsb_wall_create(&in->boundary, in->material.poisson, scratch, &around));
    HSB_TRY(hsb_interior_blocks(&around, INNER_DISPLACEMENT, 1, &point, blocks));
    const double compliance = weight * sum->part->size / (in->material.shear_modulus * in->size);
    for (size_t v = 0; v < count; v++) {
        add_block(&sum->of_displacements[in->sources[v]], weight, blocks.of_displacements, v);
        add_block(&sum->of_forces[in->sources[v]], v < in->inverted_count ? -compliance : compliance, blocks.of_forces,
                  v);
    }
    return HSSBEM_OK;
}

/* The transpose of hsb_hidden_state: it moves the weights from the hidden vertices to the load that decides them. */
static void fold_hidden(const functional *sum)
{
    const model_part *const part = sum->part;
    const hidden_surfaces *const hidden = part->hidden;
    const size_t count = hidden->shape.vertex_count;
    for (size_t k = 0; k < hidden->rank; k++) {
        const float *const state =
            hidden->states + (GRAVITY_CASE_COUNT + hidden->cavity_count + k) * hidden_state_size(hidden);
        vec3 effect = {0, 0, 0};
        for (size_t v = 0; v < 2 * count; v++) {
            const mat3 *const weights = v < count ? sum->of_displacements + v : sum->of_forces + (v - count);
            const vec3 value = {(double)state[3 * v], (double)state[3 * v + 1], (double)state[3 * v + 2]};
            effect = vec3_add(effect, mat3_apply_transposed(weights + part->point_count, value));
        }
        for (size_t i = 0; i < part->point_count; i++) {
            const float *const of = hidden->readings + 3 * i * hidden->rank + k;
            const vec3 reading = {(double)of[0], (double)of[hidden->rank], (double)of[2 * hidden->rank]};
            mat3_add_dyad(i < part->free_count ? &sum->of_forces[i] : &sum->of_displacements[i], reading, effect);
        }
    }
}

static hssbem_status fold_forces(const functional *sum, hssbem_body *body)
{
    const model_part *const part = sum->part;
    const hssbem_model *const model = hssbem_body_model(body);
    const uint32_t *const nodes = model->point_nodes + part->first_point;
    const double stiffness = shear_modulus(model->settings.young, model->settings.poisson) * part->size;
    for (size_t k = 0; k < 3; k++) {
        hssbem_body_reset(body);
        HSB_TRY(hssbem_body_set_large_rotation(body, false));
        HSB_TRY(hssbem_body_set_free_motions_held(body, true));
        for (size_t i = 0; i < part->point_count; i++) {
            HSB_TRY(hssbem_body_set_displacements(body, 1, nodes + i, (const double *)&sum->of_forces[i].columns[k]));
        }
        HSB_TRY(hssbem_body_solve(body));
        for (size_t i = 0; i < part->point_count; i++) {
            vec3 force;
            HSB_TRY(hssbem_body_get_node_forces(body, 1, nodes + i, (double *)&force));
            vec3 *const weight = &sum->of_displacements[i].columns[k];
            *weight = vec3_add_scaled(*weight, 1 / stiffness, force);
        }
    }
    return HSSBEM_OK;
}

enum { LINEAR_COUNT = 12 };

/* Three shifts, three turns, and six strains, which are zero at the landmark. */
static vec3 linear_field(size_t index, vec3 arm)
{
    const vec3 along = {index % 3 == 0, index % 3 == 1, index % 3 == 2};
    const vec3 next = {along.z, along.x, along.y};
    return index < 3   ? along
           : index < 6 ? vec3_cross(along, arm)
           : index < 9 ? vec3_scale(vec3_dot(along, arm), along)
                       : vec3_add_scaled(vec3_scale(vec3_dot(along, arm), next), vec3_dot(next, arm), along);
}

static double size_of(const mat3 *a)
{
    return vec3_length(a->columns[0]) + vec3_length(a->columns[1]) + vec3_length(a->columns[2]);
}

/* Makes the first linear fields exact by the least change, in which each weight takes a share as large as itself. */
static void correct(const model_part *part, size_t field_count, const embedded_point *rows)
{
    const double least_eigenvalue = 1e-12; /* of the largest; below it the weights lie in a plane */
    double gram[LINEAR_COUNT * LINEAR_COUNT] = {0};
    vec3 defects[LINEAR_COUNT] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (size_t i = 0; i < rows->count; i++) {
        const vec3 arm = vec3_sub(part->points[i], rows->position);
        const double share = size_of(&rows->weights[i]);
        for (size_t f = 0; f < field_count; f++) {
            const vec3 field = linear_field(f, arm);
            defects[f] = vec3_sub(defects[f], mat3_apply_transposed(&rows->weights[i], field));
            for (size_t g = 0; g < field_count; g++) {
                gram[f * field_count + g] += share * vec3_dot(field, linear_field(g, arm));
            }
        }
    }
    double values[LINEAR_COUNT];
    double vectors[LINEAR_COUNT * LINEAR_COUNT];
    vec3 amounts[LINEAR_COUNT] = {{0}};
    hsb_small_eigen(matrix_view(gram, field_count, field_count), values,
                    matrix_view(vectors, field_count, field_count));
    for (size_t e = 0; e < field_count; e++) {
        const double *const vector = vectors + e * field_count;
        for (size_t f = 0; f < field_count && values[e] > least_eigenvalue * values[field_count - 1]; f++) {
            for (size_t g = 0; g < field_count; g++) {
                amounts[f] = vec3_add_scaled(amounts[f], vector[f] * vector[g] / values[e], defects[g]);
            }
        }
    }
    for (size_t i = 0; i < rows->count; i++) {
        const vec3 arm = vec3_sub(part->points[i], rows->position);
        const double share = size_of(&rows->weights[i]);
        for (size_t f = 0; f < field_count; f++) {
            mat3_add_dyad(&rows->weights[i], vec3_scale(share, linear_field(f, arm)), amounts[f]);
        }
    }
}

/* The hidden state leaves out a free part's rigid motion. So a point in an inclusion takes the identity of every medium
 * of its part: the others add nothing there, but make up for that motion. */
static hssbem_status add_deep_point(const media *all, const medium *in, const footing *place, arena *scratch,
                                    const functional *sum)
{
    for (const medium *other = all->at; other < all->at + all->count; other++) {
        if (other == in || (other->part == in->part && in->inverted_count > 0)) {
            const vec3 point = medium_own_position(other, medium_mesh_position(in, place->deep));
            HSB_TRY(add_identity(other, point, place->deep_weight, scratch, sum));
        }
    }
    return HSSBEM_OK;
}

static hssbem_status find_weights(const media *all, const medium *in, const footing *place, hssbem_body *body,
                                  arena *scratch, embedded_point *made)
{
    const model_part *const part = &all->model->parts[in->part];
    const size_t count = part->point_count + (part->hidden != NULL ? part->hidden->shape.vertex_count : 0);
    const functional sum = {part, HSB_ALLOCATE(scratch, count, mat3), HSB_ALLOCATE(scratch, count, mat3)};
    HSB_TRY(hsb_arena_status(scratch));
    const mat3 identity = mat3_identity();
    for (size_t k = 0; k < 3; k++) {
        add_scaled(&sum.of_displacements[in->sources[place->corners[k]]], place->weights[k], &identity);
    }
    if (place->deep_weight > 0) {
        HSB_TRY(add_deep_point(all, in, place, scratch, &sum));
        if (part->hidden != NULL) {
            fold_hidden(&sum);
        }
        HSB_TRY(fold_forces(&sum, body));
    }
    for (size_t i = 0; i < made->count; i++) {
        made->points[i] = place->deep_weight > 0 ? (uint32_t)i : in->sources[place->corners[i]];
        made->weights[i] = sum.of_displacements[made->points[i]];
    }
    if (place->deep_weight > 0) {
        correct(part, part->hidden != NULL ? RIGID_COUNT : LINEAR_COUNT, made);
    }
    return HSSBEM_OK;
}

/* A landmark turns with this point, so no cut may lie between them. */
static uint32_t nearest_point(const media *all, const location *at, vec3 position)
{
    const model_part *const part = &all->model->parts[all->at[at->medium].part];
    const slit_set *const slits = &all->slits;
    const vec3 clear = hsb_clear_position(all, at);
    uint32_t nearest = 0;
    double least = HUGE_VAL;
    for (uint32_t i = 0; i < part->point_count; i++) {
        const double square = vec3_squared_distance(part->points[i], position);
        if (square < least && !(has_slits(slits) && slit_parts(slits, clear, slits->insides[part->first_point + i]))) {
            nearest = i;
            least = square;
        }
    }
    return nearest;
}

hssbem_status hsb_landmark_rows(const media *all, const location *at, hssbem_body *body, arena *owner,
                                embedded_point *made)
{
    const medium *const in = &all->at[at->medium];
    const model_part *const part = &all->model->parts[in->part];
    footing place = hsb_find_footing(in, at);
    const vec3 point = footing_position(in, &place);
    if (in->sources[place.corners[0]] >= part->point_count) { /* a hidden shell is no footing */
        place = (footing){.deep_weight = 1,
                          .deep = vec3_add_scaled(point, nudge, vec3_sub(hsb_sink(in, at).position, point))};
    }
    const vec3 position = medium_part_position(in, part, point);
    const size_t count = place.deep_weight > 0 ? part->point_count : 3;
    *made = (embedded_point){.part = in->part,
                             .nearest_point = nearest_point(all, at, position),
                             .position = position,
                             .count = count,
                             .points = HSB_ALLOCATE(owner, count, uint32_t),
                             .weights = HSB_ALLOCATE(owner, count, mat3)};
    HSB_TRY(hsb_arena_status(owner));
    arena scratch = {0};
    const hssbem_status status = find_weights(all, in, &place, body, &scratch, made);
    hsb_arena_free(&scratch);
    return status;
}
