/* The landmarks handle, and its rows on a body. */
#include "hssbem/landmarks.h"

#include "base/status.h"
#include "base/system/traps.h"
#include "field/landmark_rows.h"
#include "hssbem/motion.h"
#include "hssbem/probe.h"
#include "model/galerkin.h"

enum { MAX_LANDMARKS = 1000 }; /* each has a weight on every node, in every step of a solve */

struct hssbem_landmarks {
    hssbem_model *model;
    size_t count;
    embedded_point *rows;
    arena memory;
};

/* What creating needs for a while. */
typedef struct instruments {
    hssbem_body *body;
    hssbem_probe *probe;
    arena scratch;
} instruments;

/* Finds what one load case of a part moves its landmarks by, while the surface is held. */
static hssbem_status find_offsets(const instruments *with, size_t part, size_t load_case, vec3 *moved,
                                  const hssbem_landmarks *made)
{
    hssbem_body *const body = with->body;
    hssbem_body_reset(body);
    HSB_TRY(hssbem_body_set_large_rotation(body, false));
    hsb_body_set_unit_case(body, part, load_case);
    for (size_t point = 0; point < made->model->point_count; point++) {
        HSB_TRY(hssbem_body_set_displacements(body, 1, &made->model->point_nodes[point], (double[3]){0}));
    }
    HSB_TRY(hssbem_body_solve(body));
    HSB_TRY(hssbem_probe_get_displacements(with->probe, body, made->count, (double *)moved));
    for (size_t i = 0; i < made->count; i++) {
        if (made->rows[i].part == part) {
            made->rows[i].case_offsets[load_case] = moved[i];
        }
    }
    return HSSBEM_OK;
}

static hssbem_status find_all_offsets(instruments *with, hssbem_landmarks *made)
{
    vec3 *const moved = HSB_ALLOCATE(&with->scratch, made->count, vec3);
    HSB_TRY(hsb_arena_status(&with->scratch));
    for (size_t p = 0; p < made->model->part_count; p++) {
        const size_t case_count = made->model->parts[p].galerkin->cases.count;
        bool has_landmarks = false;
        for (size_t i = 0; i < made->count; i++) {
            if (made->rows[i].part == p) {
                made->rows[i].case_offsets = HSB_ALLOCATE(&made->memory, case_count, vec3);
                has_landmarks = true;
            }
        }
        HSB_TRY(hsb_arena_status(&made->memory));
        for (size_t j = 0; has_landmarks && j < case_count; j++) {
            HSB_TRY(find_offsets(with, p, j, moved, made));
        }
    }
    return HSSBEM_OK;
}

hssbem_status hsb_locate_landmark(const media *all, size_t number, vec3 position, location *found)
{
    HSB_TRY(hsb_locate(all, position, found));
    if (location_is_far_outside(found)) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT,
                        "landmark %zu lies %g outside the material: give it in the mesh's coordinates", number,
                        found->nearest.distance * all->at[found->medium].size);
    }
    return HSSBEM_OK;
}

static hssbem_status fill_landmarks(const double *points, instruments *with, hssbem_landmarks *made)
{
    made->rows = HSB_ALLOCATE(&made->memory, made->count, embedded_point);
    location *const locations = HSB_ALLOCATE(&with->scratch, made->count, location);
    HSB_TRY(hsb_arena_status(&made->memory));
    media all;
    HSB_TRY(hsb_media_create(made->model, &with->scratch, &with->scratch, &all));
    for (size_t i = 0; i < made->count; i++) {
        HSB_TRY(hsb_locate_landmark(&all, i, vec3_load(points + 3 * i), &locations[i]));
    }
    HSB_TRY(hssbem_body_create(made->model, &with->body));
    for (size_t i = 0; i < made->count; i++) {
        HSB_TRY(hsb_landmark_rows(&all, &locations[i], with->body, &made->memory, &made->rows[i]));
    }
    HSB_TRY(hssbem_probe_create_for_displacements(made->model, made->count, points, &with->probe));
    return find_all_offsets(with, made);
}

hssbem_status hssbem_landmarks_create(const hssbem_model *model, size_t count, const double *points,
                                      hssbem_landmarks **landmarks)
{
    HSB_MASK_TRAPS;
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
    *made = (hssbem_landmarks){.model = hssbem_model_share(model), .count = count, .memory = memory};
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

static size_t count_weights(const hssbem_landmarks *landmarks, size_t count, const uint32_t *numbers)
{
    size_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += landmarks->rows[numbers != NULL ? numbers[i] : i].count;
    }
    return sum;
}

hssbem_status hssbem_body_reserve_landmarks(hssbem_body *body, const hssbem_landmarks *landmarks, size_t other_rows)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(body);
    HSB_REQUIRE(landmarks);
    HSB_TRY(hsb_check_same_model(landmarks->model, body, "a set of landmarks"));
    const size_t rows = size_max(other_rows, other_rows + 3 * landmarks->count); /* the sum may wrap */
    return hsb_body_reserve_embedded(body, rows, count_weights(landmarks, landmarks->count, NULL));
}

hssbem_status hssbem_body_add_landmarks(hssbem_body *body, const hssbem_landmarks *landmarks, size_t count,
                                        const uint32_t *numbers, const double *compliances,
                                        const double *target_displacements)
{
    HSB_MASK_TRAPS;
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
    HSB_TRY(hsb_body_check_embedded(body, count, count_weights(landmarks, count, numbers),
                                    "hssbem_body_reserve_landmarks"));
    for (size_t i = 0; i < count; i++) {
        hsb_body_add_embedded(body, &landmarks->rows[numbers != NULL ? numbers[i] : i],
                              compliances != NULL ? compliances[i] : 0, vec3_load(target_displacements + 3 * i));
    }
    return HSSBEM_OK;
}
