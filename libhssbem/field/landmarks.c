/* The landmarks handle, and its rows on a body. */
#include "hssbem/landmarks.h"

#include "base/status.h"
#include "body/weighted_rows.h"
#include "field/landmark_rows.h"
#include "hssbem/inclusion.h"
#include "hssbem/probe.h"

enum { MAX_LANDMARKS = 1000 }; /* each has a weight on every node, in every step of a solve */

struct hssbem_landmarks {
    hssbem_model *model;
    size_t count;
    landmark_rows *rows;
    /* For each load case, what it moves each landmark by while the surface is held, for a shear modulus of 1: a unit
     * weight along each axis, and then a unit pressure in each of the model's cavities. */
    size_t case_count;
    vec3 *offsets;
    arena memory;
};

/* What creating needs for a while. */
typedef struct instruments {
    hssbem_body *body;
    hssbem_probe *probe;
    arena scratch;
} instruments;

static hssbem_status find_offsets(const instruments *with, hssbem_landmarks *made)
{
    hssbem_body *const body = with->body;
    for (size_t k = 0; k < made->case_count; k++) {
        hssbem_body_reset(body);
        body->settings.density = 1;
        const double modulus = body_shear_modulus(body);
        HSB_TRY(k < GRAVITY_CASE_COUNT
                    ? hssbem_body_set_gravity(
                          body, (double[]){k == 0 ? modulus : 0, k == 1 ? modulus : 0, k == 2 ? modulus : 0})
                    : hssbem_body_set_cavity_pressure(body, k - GRAVITY_CASE_COUNT, modulus));
        for (size_t point = 0; point < made->model->point_count; point++) {
            HSB_TRY(hssbem_body_set_displacements(body, 1, &made->model->point_nodes[point], (double[3]){0}));
        }
        HSB_TRY(hssbem_body_solve(body));
        HSB_TRY(hssbem_probe_get_displacements(with->probe, body, made->count,
                                               (double *)(made->offsets + k * made->count)));
    }
    return HSSBEM_OK;
}

static hssbem_status fill_landmarks(const double *points, instruments *with, hssbem_landmarks *made)
{
    made->case_count = GRAVITY_CASE_COUNT + hssbem_model_cavity_count(made->model);
    made->rows = HSB_ALLOCATE(&made->memory, made->count, landmark_rows);
    made->offsets = HSB_ALLOCATE(&made->memory, made->case_count * made->count, vec3);
    location *const locations = HSB_ALLOCATE(&with->scratch, made->count, location);
    HSB_TRY(hsb_arena_status(&made->memory));
    media all;
    HSB_TRY(hsb_media_create(made->model, &with->scratch, &with->scratch, &all));
    for (size_t i = 0; i < made->count; i++) {
        HSB_TRY(hsb_locate(&all, vec3_load(points + 3 * i), &locations[i]));
        if (location_is_far_outside(&locations[i])) {
            return HSB_FAIL(HSSBEM_ERROR_ARGUMENT,
                            "landmark %zu lies %g outside the material: give it in the mesh's coordinates", i,
                            locations[i].nearest.distance * all.at[locations[i].medium].size);
        }
    }
    HSB_TRY(hssbem_body_create(made->model, &with->body));
    for (size_t i = 0; i < made->count; i++) {
        HSB_TRY(hsb_landmark_rows(&all, &locations[i], with->body, &made->memory, &made->rows[i]));
    }
    HSB_TRY(hssbem_probe_create_for_displacements(made->model, made->count, points, &with->probe));
    return find_offsets(with, made);
}

hssbem_status hssbem_landmarks_create(const hssbem_model *model, size_t count, const double *points,
                                      hssbem_landmarks **landmarks)
{
    HSB_REQUIRE(model);
    HSB_REQUIRE(landmarks);
    HSB_TRY(hsb_require_galerkin(model, "a landmark"));
    if (count > MAX_LANDMARKS) {
        return HSB_FAIL(HSSBEM_ERROR_CAPACITY, "a set takes at most %d landmarks, not %zu", MAX_LANDMARKS, count);
    }
    HSB_TRY(hsb_check_finite("landmark", count, 3, points));
    arena memory = {0};
    hssbem_landmarks *const made = HSB_ALLOCATE(&memory, 1, hssbem_landmarks);
    HSB_TRY(hsb_arena_status(&memory));
    *made = (hssbem_landmarks){.model = hsb_model_share(model), .count = count, .memory = memory};
    instruments with = {0};
    const hssbem_status status = fill_landmarks(points, &with, made);
    hssbem_probe_destroy(with.probe);
    hssbem_body_destroy(with.body);
    hsb_arena_free(&with.scratch);
    if (status == HSSBEM_OK) {
        *landmarks = made;
    } else {
        hssbem_landmarks_destroy(made);
    }
    return status;
}

void hssbem_landmarks_destroy(hssbem_landmarks *landmarks)
{
    if (landmarks != NULL) {
        hssbem_model_destroy(landmarks->model);
        hsb_arena_free(&landmarks->memory);
    }
}

size_t hssbem_landmarks_count(const hssbem_landmarks *landmarks)
{
    return landmarks != NULL ? landmarks->count : 0;
}

static size_t count_terms(const hssbem_landmarks *landmarks, size_t count, const uint32_t *numbers)
{
    size_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += 3 * landmarks->rows[numbers != NULL ? numbers[i] : i].count;
    }
    return sum;
}

hssbem_status hssbem_body_reserve_landmarks(hssbem_body *body, const hssbem_landmarks *landmarks, size_t other_rows)
{
    HSB_REQUIRE(body);
    HSB_REQUIRE(landmarks);
    HSB_TRY(hsb_check_same_model(landmarks->model, body, "a set of landmarks"));
    const size_t rows = size_max(other_rows, other_rows + 3 * landmarks->count); /* the sum may wrap */
    return hsb_body_reserve(body,
                            (room_size){.rows = rows, .more_terms = count_terms(landmarks, landmarks->count, NULL)});
}

/* Along the axes of the mesh, for a landmark that is turned so. */
static vec3 offset_of(const hssbem_landmarks *landmarks, size_t number, const hssbem_body *body, const mat3 *rotation)
{
    const vec3 weight = vec3_scale(body->settings.density, mat3_apply_transposed(rotation, body->settings.gravity));
    vec3 sum = {0, 0, 0};
    for (size_t k = 0; k < landmarks->case_count; k++) {
        double amount = vec3_component(weight, k);
        shell_place place;
        if (k >= GRAVITY_CASE_COUNT && hsb_find_shell(body->model, true, k - GRAVITY_CASE_COUNT, &place)) {
            const galerkin_solver *const solver = body->solvers[place.part];
            amount = solver->pressures[place.load_case - GRAVITY_CASE_COUNT];
        }
        sum =
            vec3_add_scaled(sum, amount / body_shear_modulus(body), landmarks->offsets[k * landmarks->count + number]);
    }
    return sum;
}

/* The weights E hold in a frame that turns with the landmark by R. With the arms from it to the points, the row is
 * the sum of R E R' (displacement + arm) - R E arm, and the offset. */
static void add_landmark(hssbem_body *body, const hssbem_landmarks *landmarks, size_t number, double compliance,
                         vec3 target)
{
    const landmark_rows *const rows = &landmarks->rows[number];
    const model_part *const part = &body->model->parts[rows->part];
    const mat3 rotation = hsb_galerkin_next_rotation(body->solvers[rows->part], &body->settings, rows->nearest_point);
    vec3 offset = offset_of(landmarks, number, body, &rotation);
    for (size_t i = 0; part->hidden != NULL && i < rows->count; i++) { /* in one material the arms add up to nothing */
        const vec3 arm = vec3_scale(part->size, vec3_sub(part->points[rows->points[i]], rows->position));
        offset = vec3_add(
            offset, mat3_apply_transposed(&rows->weights[i], vec3_sub(mat3_apply_transposed(&rotation, arm), arm)));
    }
    const vec3 wanted = vec3_sub(target, mat3_apply(&rotation, offset));
    for (size_t axis = 0; axis < 3; axis++) {
        const vec3 along = mat3_apply_transposed(&rotation, (vec3){axis == 0, axis == 1, axis == 2});
        row_term *const terms =
            hsb_body_append_row(body, rows->part, rows->count, compliance, vec3_component(wanted, axis));
        for (size_t i = 0; i < rows->count; i++) {
            terms[i] = (row_term){rows->points[i], mat3_apply(&rotation, mat3_apply(&rows->weights[i], along))};
        }
    }
}

hssbem_status hssbem_body_add_landmarks(hssbem_body *body, const hssbem_landmarks *landmarks, size_t count,
                                        const uint32_t *numbers, const double *compliances,
                                        const double *target_displacements)
{
    HSB_REQUIRE(body);
    HSB_REQUIRE(landmarks);
    HSB_TRY(hsb_check_same_model(landmarks->model, body, "a set of landmarks"));
    if (numbers == NULL && count > landmarks->count) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the count is %zu, and the set has %zu landmarks", count,
                        landmarks->count);
    }
    HSB_TRY(hsb_check_indices("landmark", numbers != NULL ? count : 0, numbers, landmarks->count));
    HSB_TRY(hsb_check_load("target", count, 3, target_displacements));
    for (size_t i = 0; compliances != NULL && i < count; i++) {
        if (!(compliances[i] >= 0 && isfinite(compliances[i]))) {
            return HSB_FAIL(HSSBEM_ERROR_ARGUMENT,
                            "the compliance of landmark %zu is %g, and must be finite and not negative", i,
                            compliances[i]);
        }
    }
    HSB_TRY(
        hsb_body_check_room(body, 3 * count, count_terms(landmarks, count, numbers), "hssbem_body_reserve_landmarks"));
    for (size_t i = 0; i < count; i++) {
        add_landmark(body, landmarks, numbers != NULL ? numbers[i] : i, compliances != NULL ? compliances[i] : 0,
                     vec3_load(target_displacements + 3 * i));
    }
    return HSSBEM_OK;
}
