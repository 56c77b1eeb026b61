/* The registration handle, and the data that it is given. */
#include "field/registration/registration.h"

#include <string.h>

#include "base/random.h"
#include "base/status.h"
#include "base/system/traps.h"
#include "field/landmark_rows.h"

/* More patches than these fit no better, and a step's cost grows with the cube of their number. */
enum { MAX_PATCHES = 99, MIN_POINTS_PER_PATCH = 8 };
enum { MIN_CLOUD_POINTS = RIGID_COUNT, MAX_LANDMARKS = 1000 };

static void copy_surface(hssbem_registration *made, triangle *triangles)
{
    const hssbem_model *const model = made->model;
    made->moved = (surface){model->node_count, model->mesh->surface.triangle_count, made->positions, triangles};
    for (size_t t = 0; t < made->moved.triangle_count; t++) {
        triangles[t] = outward_triangle(model, t);
    }
    for (size_t node = 0; node < model->node_count; node++) {
        made->positions[node] = model->node_positions[node];
        made->area += model->node_areas[node];
    }
    made->size = sqrt(made->area);
    for (size_t t = 0; t < made->moved.triangle_count; t++) {
        made->volume += vec3_dot(surface_area_normal(&made->moved, t), surface_centroid(&made->moved, t)) / 3;
    }
    double mass = 0;
    for (const model_part *part = model->parts; part < model->parts + model->part_count; part++) {
        const double own = part->bulk.mass * pow(part->size, 3);
        mass += own;
        made->centre =
            vec3_add_scaled(made->centre, own / mass,
                            vec3_sub(vec3_add_scaled(part->centre, part->size, part->bulk.centre), made->centre));
    }
}

static hssbem_status fill_registration(hssbem_registration *made, arena *scratch)
{
    const hssbem_model *const model = made->model;
    const size_t triangle_count = model->mesh->surface.triangle_count;
    arena *const memory = &made->memory;
    made->patch_count = size_min(MAX_PATCHES, size_divide_up(model->point_count, MIN_POINTS_PER_PATCH));
    const size_t stride = size_round_up(weight_column(made) + 3 + 1, REGRESSION_STEP);
    made->system = hsb_regression_allocate(stride, memory);
    made->precisions = HSB_ALLOCATE(memory, 2 * stride, double);
    made->changes = HSB_ALLOCATE(memory, stride, float);
    made->arrays = HSB_FOR_TARGET(hsb_array_kernels, hsb_cpu_target());
    made->patches = HSB_ALLOCATE(memory, made->patch_count, load_patch);
    made->patch_of = HSB_ALLOCATE(memory, model->point_count, uint32_t);
    made->shares = HSB_ALLOCATE(memory, model->point_count, double);
    made->shapes = HSB_ALLOCATE(memory, 3 * model->point_count * stride, float);
    made->matches = HSB_ALLOCATE(memory, MAX_CLOUD_POINTS, cloud_match);
    made->distances = HSB_ALLOCATE(memory, MAX_CLOUD_POINTS, double);
    made->positions = HSB_ALLOCATE(memory, model->node_count, vec3);
    made->vectors = HSB_ALLOCATE(memory, model->node_count, vec3);
    made->normals = HSB_ALLOCATE(memory, triangle_count, vec3);
    made->evidence = HSB_ALLOCATE(memory, triangle_count, triangle_evidence);
    triangle *const triangles = HSB_ALLOCATE(memory, triangle_count, triangle);
    HSB_TRY(hsb_arena_status(memory));
    copy_surface(made, triangles);
    HSB_TRY(hsb_surface_tree_build(&made->moved, memory, &made->tree));
    HSB_TRY(hsb_find_patches(made, scratch));
    hsb_arena_commit(memory);
    return hsb_find_patch_shapes(made, NULL, scratch, made->shapes);
}

hssbem_status hssbem_registration_create(const hssbem_model *model, hssbem_registration **registration)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(model);
    HSB_REQUIRE(registration);
    HSB_TRY(hsb_require_galerkin(model, "a registration"));
    arena memory = {0};
    hssbem_registration *const made = HSB_ALLOCATE(&memory, 1, hssbem_registration);
    HSB_TRY(hsb_arena_status(&memory));
    *made = (hssbem_registration){.model = hssbem_model_share(model), .memory = memory};
    arena scratch = {0};
    const hssbem_status status = fill_registration(made, &scratch);
    hsb_arena_free(&scratch);
    if (status == HSSBEM_OK) {
        *registration = made;
    } else {
        hssbem_registration_destroy(made);
    }
    return status;
}

static void free_landmarks(landmark_set *set)
{
    hssbem_probe_destroy(set->probe);
    hsb_arena_free(&set->memory);
}

void hssbem_registration_destroy(hssbem_registration *registration)
{
    if (registration != NULL) {
        free_landmarks(&registration->landmarks);
        hssbem_model_destroy(registration->model);
        hsb_arena_free(&registration->memory);
    }
}

/* The matches keep their last feet, as guesses that speed up the search if the cloud keeps its order. */
hssbem_status hssbem_registration_set_cloud(hssbem_registration *registration, size_t count, const double *points,
                                            double noise)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(registration);
    HSB_TRY(hsb_check_load("point", count, 3, points));
    HSB_TRY(count > 0 ? hsb_check_positive("the noise", noise) : HSSBEM_OK);
    if (count > 0 && count < MIN_CLOUD_POINTS) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "a cloud needs at least %d points, and has %zu", MIN_CLOUD_POINTS,
                        count);
    }
    /* A large cloud gives one point at random from each stretch of it, since a stride could follow a camera's rows. */
    const size_t kept = size_min(count, MAX_CLOUD_POINTS);
    uint64_t seed = 0;
    for (size_t i = 0; i < kept; i++) {
        const size_t first = (size_t)((uint64_t)i * count / kept);
        const size_t end = (size_t)((uint64_t)(i + 1) * count / kept);
        registration->matches[i].point = vec3_load(points + 3 * (first + random_bits(&seed) % (end - first)));
    }
    registration->match_count = kept;
    registration->noise = count > 0 ? noise : 0;
    return HSSBEM_OK;
}

hssbem_status hssbem_registration_set_surface(hssbem_registration *registration, const hssbem_mesh *seen, double noise)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(registration);
    HSB_REQUIRE(seen);
    HSB_TRY(hsb_check_same_space(registration->model->mesh, seen, "the surface that was seen"));
    const surface *const shape = &seen->surface;
    HSB_TRY(hsb_check_load("vertex", shape->vertex_count, 3, (const double *)shape->vertices));
    double area = 0;
    for (size_t t = 0; t < shape->triangle_count; t++) {
        area += vec3_length(surface_area_normal(shape, t));
    }
    if (!isnormal(area)) {
        return hssbem_registration_set_cloud(registration, shape->vertex_count, (const double *)shape->vertices, noise);
    }
    HSB_TRY(hsb_check_positive("the noise", noise));
    uint64_t seed = 0;
    size_t count = 0;
    double passed = 0;
    for (size_t t = 0; t < shape->triangle_count; t++) {
        passed += vec3_length(surface_area_normal(shape, t)) / area;
        for (; count < MAX_CLOUD_POINTS && (double)count + 0.5 < passed * MAX_CLOUD_POINTS; count++) {
            const double out = sqrt(fabs(random_signed(&seed)));
            const double across = fabs(random_signed(&seed));
            const mat3 corners = {
                {surface_corner(shape, t, 0), surface_corner(shape, t, 1), surface_corner(shape, t, 2)}};
            registration->matches[count].point =
                mat3_apply(&corners, (vec3){1 - out, out * across, out * (1 - across)});
        }
    }
    registration->match_count = count;
    registration->noise = noise;
    return HSSBEM_OK;
}

static hssbem_status find_nearest_nodes(const hssbem_model *model, arena *scratch, const landmark_set *set)
{
    media all;
    HSB_TRY(hsb_media_create(model, scratch, scratch, &all));
    for (size_t i = 0; i < set->prepared_count; i++) {
        location found;
        HSB_TRY(hsb_locate_landmark(&all, i, set->rest[i], &found));
        double least = HUGE_VAL;
        for (const uint32_t *node = model->point_nodes; node < model->point_nodes + model->point_count; node++) {
            const double square = vec3_squared_distance(model->node_positions[*node], set->rest[i]);
            set->nodes[i] = square < least ? *node : set->nodes[i];
            least = lesser(least, square);
        }
    }
    return HSSBEM_OK;
}

static hssbem_status prepare_landmarks(const hssbem_registration *registration, const double *points, arena *scratch,
                                       landmark_set *set)
{
    const size_t count = set->prepared_count;
    set->rest = HSB_ALLOCATE(&set->memory, count, vec3);
    set->seen = HSB_ALLOCATE(&set->memory, count, vec3);
    set->moved = HSB_ALLOCATE(&set->memory, count, vec3);
    set->nodes = HSB_ALLOCATE(&set->memory, count, uint32_t);
    set->shapes = HSB_ALLOCATE(&set->memory, 3 * count * registration->system.stride, float);
    HSB_TRY(hsb_arena_status(&set->memory));
    memcpy(set->rest, points, count * sizeof(vec3));
    HSB_TRY(find_nearest_nodes(registration->model, scratch, set));
    HSB_TRY(hssbem_probe_create_for_displacements(registration->model, count, points, &set->probe));
    return hsb_find_patch_shapes(registration, set->probe, scratch, set->shapes);
}

static hssbem_status replace_landmarks(hssbem_registration *registration, size_t count, const double *points)
{
    landmark_set made = {.prepared_count = count};
    arena scratch = {0};
    const hssbem_status status = prepare_landmarks(registration, points, &scratch, &made);
    hsb_arena_free(&scratch);
    free_landmarks(status == HSSBEM_OK ? &registration->landmarks : &made);
    if (status == HSSBEM_OK) {
        registration->landmarks = made;
    }
    return status;
}

hssbem_status hssbem_registration_set_landmarks(hssbem_registration *registration, size_t count, const double *points,
                                                const double *seen_points, double noise)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(registration);
    if (count > MAX_LANDMARKS) {
        return HSB_FAIL(HSSBEM_ERROR_CAPACITY, "a registration takes at most %d landmarks, not %zu", MAX_LANDMARKS,
                        count);
    }
    landmark_set *const set = &registration->landmarks;
    if (count > 0) {
        HSB_TRY(hsb_check_load("landmark", count, 3, points));
        HSB_TRY(hsb_check_load("seen point", count, 3, seen_points));
        HSB_TRY(hsb_check_positive("the noise", noise));
        if (count != set->prepared_count || memcmp(points, set->rest, count * sizeof(vec3)) != 0) {
            HSB_TRY(replace_landmarks(registration, count, points));
        }
        memcpy(set->seen, seen_points, count * sizeof(vec3));
        set->noise = noise;
    }
    set->count = count;
    return HSSBEM_OK;
}

hssbem_status hssbem_registration_set_pose_known(hssbem_registration *registration, int is_known)
{
    HSB_REQUIRE(registration);
    registration->is_pose_known = is_known != 0;
    return HSSBEM_OK;
}

hssbem_status hssbem_registration_get_pose_known(const hssbem_registration *registration, int *is_known)
{
    HSB_REQUIRE(registration);
    HSB_REQUIRE(is_known);
    *is_known = registration->is_pose_known;
    return HSSBEM_OK;
}

void hssbem_registration_restart(hssbem_registration *registration)
{
    if (registration != NULL) {
        registration->has_answer = false;
    }
}

static fit_figures figures_of(const hssbem_registration *registration)
{
    return registration != NULL && registration->has_answer ? registration->figures : (fit_figures){0};
}

double hssbem_registration_mean_distance(const hssbem_registration *registration)
{
    return figures_of(registration).mean_distance;
}

double hssbem_registration_rigid_distance(const hssbem_registration *registration)
{
    return figures_of(registration).rigid_distance;
}

double hssbem_registration_inlier_share(const hssbem_registration *registration)
{
    return figures_of(registration).inlier_share;
}

double hssbem_registration_seen_share(const hssbem_registration *registration)
{
    return figures_of(registration).seen_share;
}

double hssbem_registration_landmark_error(const hssbem_registration *registration)
{
    return figures_of(registration).landmark_error;
}

const char *hssbem_registration_warnings(const hssbem_registration *registration)
{
    return registration != NULL && registration->has_answer ? registration->warnings : "";
}
