/* The truth has a finer surface than the model, and another material. */
#include "registration/operation.h"

#include <stdlib.h>

#include "base/random.h"
#include "harness/cache.h"
#include "mesh/queries.h"
#include "registration/hexahedra.h"

enum { SCAN_TRIANGLES = 6000 };
/* These are shares of the organ's length. */
static const double TETHER_RADIUS = 0.14;
static const double GRIP_RADIUS = 0.12;
static const double TOOL_RADIUS = 0.07;
static const double MISPLACEMENT = 0.045;
static const double OUTLIER_SPREAD = 0.13;
static const double OUTLIER_SHARE = 0.05;
static const double MISALIGNMENT = 10 * HSB_PI / 180;

const char *const operation_names[OPERATION_KINDS] = {"two lobes pulled", "packed from behind", "sagging",
                                                      "pressed in view"};

static double uniform(uint64_t *seed, double low, double high)
{
    return low + (high - low) * fabs(random_signed(seed));
}

static vec3 gaussian(uint64_t *seed)
{
    double numbers[3];
    for (size_t k = 0; k < 3; k++) {
        const double radius = sqrt(-2 * log(uniform(seed, 1e-12, 1)));
        numbers[k] = radius * cos(uniform(seed, 0, 2 * HSB_PI));
    }
    return vec3_load(numbers);
}

static vec3 roughly(uint64_t *seed, vec3 direction, double spread)
{
    return vec3_unit(vec3_add_scaled(direction, spread, gaussian(seed)));
}

static vec3 farthest_vertex(const surface *shape, vec3 from)
{
    vec3 farthest = from;
    for (size_t v = 0; v < shape->vertex_count; v++) {
        farthest =
            vec3_distance(shape->vertices[v], from) > vec3_distance(farthest, from) ? shape->vertices[v] : farthest;
    }
    return farthest;
}

/* Returns a place on the side that faces a direction. */
static vec3 place_facing(const surface *shape, vec3 direction, uint64_t *seed)
{
    for (;;) {
        const size_t t = random_bits(seed) % shape->triangle_count;
        if (vec3_dot(vec3_unit(surface_area_normal(shape, t)), direction) > 0.6) {
            return surface_centroid(shape, t);
        }
    }
}

/* The front is the leading eigenvector of the normals' scatter, by the power method. */
static void find_anatomy(const surface *shape, patient *subject)
{
    subject->front = (vec3){0.1, 0.2, 1};
    for (int round = 0; round < 50; round++) {
        vec3 facing = {0, 0, 0};
        for (size_t t = 0; t < shape->triangle_count; t++) {
            const vec3 normal = surface_area_normal(shape, t);
            facing = vec3_add_scaled(facing, vec3_dot(vec3_unit(normal), subject->front), normal);
        }
        subject->front = vec3_unit(facing);
    }
    const box bounds = box_of_points(shape->vertex_count, shape->vertices);
    uint64_t seed = 1;
    for (size_t count = 0; count < TARGET_COUNT;) {
        const vec3 point = vec3_add_scaled(box_centre(bounds), subject->length / 3, gaussian(&seed));
        if (box_squared_distance(bounds, point) == 0 && hsb_surface_encloses(shape, point)) {
            subject->targets[count++] = point;
            subject->centre = vec3_add_scaled(subject->centre, 1.0 / TARGET_COUNT, point);
        }
    }
    subject->tips[0] = farthest_vertex(shape, subject->centre);
    subject->tips[1] = farthest_vertex(shape, subject->tips[0]);
    subject->hilum = subject->tips[0];
    for (int trial = 0; trial < 100; trial++) {
        const vec3 place = place_facing(shape, vec3_scale(-1, subject->front), &seed);
        subject->hilum = vec3_distance(place, subject->centre) < vec3_distance(subject->hilum, subject->centre)
                             ? place
                             : subject->hilum;
    }
}

patient admit_patient(const settings *run, const char *file, double length)
{
    patient subject = {.name = file, .length = length};
    hssbem_mesh *read = NULL;
    hssbem_mesh *clean = NULL;
    text path;
    if (find_shared_file(run, format_text("organs/%s", file).chars, &path)) {
        MUST(hssbem_mesh_read(path.chars, &read));
    } else {
        subject.name = "a crescent";
        MUST(hssbem_mesh_create_crescent((double[]){1, 0.5, 0.25}, 0.8, SCAN_TRIANGLES, &read));
    }
    MUST(hssbem_mesh_prepare(read, SCAN_TRIANGLES, &clean, NULL));
    const vec3 tip = farthest_vertex(&clean->surface, clean->surface.vertices[0]);
    MUST(hssbem_mesh_scale(clean, length / vec3_distance(tip, farthest_vertex(&clean->surface, tip)), &subject.scan));
    find_anatomy(&subject.scan->surface, &subject);
    hssbem_mesh_destroy(clean);
    hssbem_mesh_destroy(read);
    return subject;
}

bool is_under_tether(const patient *subject, vec3 point)
{
    return vec3_distance(point, subject->hilum) < TETHER_RADIUS * subject->length;
}

/* Holds a patch on springs, which are softer towards its rim. A firmness of 1 is about that of the tissue. */
static void grip(const patient *subject, vec3 centre, double radius, double firmness, vec3 shift,
                 vertex_spring *springs)
{
    const surface *const shape = &subject->scan->surface;
    for (size_t v = 0; v < shape->vertex_count; v++) {
        const double out = vec3_distance(shape->vertices[v], centre) / (radius * subject->length);
        if (out < 1 && springs[v].stiffness == 0) {
            springs[v] =
                (vertex_spring){firmness * (1.05 - out * out) * 50 * subject->length / (double)shape->vertex_count,
                                vec3_scale(subject->length, shift)};
        }
    }
}

static void pull_lobe(const patient *subject, size_t lobe, uint64_t *seed, vertex_spring *springs)
{
    const vec3 direction = roughly(seed, vec3_scale(random_signed(seed) < 0 ? -1 : 1, subject->front), 0.3);
    grip(subject, subject->tips[lobe], GRIP_RADIUS, 3, vec3_scale(uniform(seed, 0.07, 0.2), direction), springs);
}

static void plan_loads(const patient *subject, operation *done, hyperelastic_problem *problem, vertex_spring *springs)
{
    const surface *const shape = &subject->scan->surface;
    const vec3 back = vec3_scale(-1, subject->front);
    const vec3 still = {0, 0, 0};
    uint64_t *const seed = &done->seed;
    const vec3 support = place_facing(shape, back, seed);
    const vec3 halfway = vec3_add_scaled(subject->hilum, 0.4, vec3_sub(support, subject->hilum));
    grip(subject, done->has_known_tether ? subject->hilum : halfway, TETHER_RADIUS * (done->has_known_tether ? 1 : 1.2),
         done->has_known_tether ? 1000 : 10, still, springs);
    if (done->kind == RETRACTED) {
        pull_lobe(subject, 0, seed, springs);
        pull_lobe(subject, 1, seed, springs);
    } else if (done->kind == PACKED) {
        for (int pad = 0; pad < 4; pad++) {
            const vec3 direction = roughly(seed, subject->front, 0.15);
            const vec3 lift = vec3_scale(pad < 2 ? uniform(seed, 0.06, 0.16) : 0, direction);
            grip(subject, place_facing(shape, back, seed), GRIP_RADIUS, 1, lift, springs);
        }
    } else if (done->kind == SAGGING) {
        const vec3 direction = roughly(seed, back, 0.6);
        problem->sag = vec3_scale(uniform(seed, 0.15, 0.3) * subject->length, direction);
        grip(subject, support, GRIP_RADIUS, 1, still, springs);
    } else {
        const vec3 direction = roughly(seed, back, 0.2);
        const vec3 push = vec3_scale(uniform(seed, 0.06, 0.12), direction);
        grip(subject, place_facing(shape, done->sight, seed), TOOL_RADIUS, 10, push, springs);
        grip(subject, support, GRIP_RADIUS, 1, still, springs);
        pull_lobe(subject, random_bits(seed) % 2, seed, springs);
    }
}

bool deform_patient(const settings *run, const patient *subject, uint64_t seed, arena *owner, operation *done)
{
    const surface *const shape = &subject->scan->surface;
    const size_t count = shape->vertex_count + TARGET_COUNT;
    done->seed = seed;
    done->seen_share = uniform(&done->seed, 0.15, 0.5);
    done->noise = uniform(&done->seed, 0.0005, 0.001);
    done->sight = roughly(&done->seed, subject->front, 0.25);
    const quaternion turn = quaternion_of_turn(vec3_scale(MISALIGNMENT, vec3_unit(gaussian(&done->seed))));
    const vec3 centre =
        vec3_add_scaled(subject->centre, MISPLACEMENT * subject->length, vec3_unit(gaussian(&done->seed)));
    done->camera = (pose){vec3_sub(centre, quaternion_rotate(turn, subject->centre)), turn};

    vertex_spring *const springs = ALLOCATE(owner, shape->vertex_count, vertex_spring);
    hyperelastic_problem problem = {.shape = shape, .springs = springs};
    problem.bulk_modulus = uniform(&done->seed, 5, 30);
    problem.stiffening = random_signed(&done->seed) < 0 ? 0 : 2;
    plan_loads(subject, done, &problem, springs);
    vec3 *const points = ALLOCATE(owner, count, vec3);
    for (size_t i = 0; i < count; i++) {
        points[i] = i < shape->vertex_count ? shape->vertices[i] : subject->targets[i - shape->vertex_count];
    }
    done->moved = ALLOCATE(owner, count, vec3);
    const uint64_t key = extend_key(extend_key(done->seed, points, count * sizeof *points), springs,
                                    shape->vertex_count * sizeof *springs);
    const text name = format_text("truth-%llu", (unsigned long long)seed);
    if (!cache_read(run, name.chars, key, done->moved, count * sizeof(vec3))) {
        if (!solve_hexahedra(&problem, count, points, done->moved)) {
            return false;
        }
        cache_write(run, name.chars, key, done->moved, count * sizeof(vec3));
    }
    return true;
}

typedef struct ranked_triangle {
    double score;
    double area_so_far;
    uint32_t triangle;
} ranked_triangle;

static int best_first(const void *a, const void *b)
{
    const double difference = ((const ranked_triangle *)b)->score - ((const ranked_triangle *)a)->score;
    return (difference > 0) - (difference < 0);
}

/* The camera sees the triangles that face it, and are near the middle of its view. */
void photograph(const patient *subject, operation *done, double progress, vec3 cloud[CLOUD_POINTS])
{
    const surface *const rest = &subject->scan->surface;
    const surface moved = {rest->vertex_count, rest->triangle_count, done->moved, rest->triangles};
    arena scratch = {0};
    ranked_triangle *const ranks = ALLOCATE(&scratch, rest->triangle_count, ranked_triangle);
    for (uint32_t t = 0; t < rest->triangle_count; t++) {
        const vec3 arm = vec3_scale(1 / subject->length, vec3_sub(surface_centroid(&moved, t), subject->centre));
        const double facing = vec3_dot(vec3_unit(surface_area_normal(&moved, t)), done->sight);
        ranks[t] =
            (ranked_triangle){facing + vec3_dot(arm, done->sight) - vec3_length(vec3_cross(arm, done->sight)), 0, t};
    }
    qsort(ranks, rest->triangle_count, sizeof *ranks, best_first);
    double area = 0;
    for (size_t t = 0; t < rest->triangle_count; t++) {
        ranks[t].area_so_far = area += vec3_length(surface_area_normal(rest, ranks[t].triangle));
    }
    for (size_t i = 0; i < CLOUD_POINTS; i++) {
        const double chosen = uniform(&done->seed, 0, done->seen_share * area);
        const ranked_triangle *rank = ranks;
        for (; rank->area_so_far < chosen; rank++) {
        }
        const double out = sqrt(uniform(&done->seed, 0, 1));
        const double across = uniform(&done->seed, 0, 1);
        const double weights[3] = {1 - out, out * across, out * (1 - across)};
        vec3 point =
            vec3_scale((double)i < OUTLIER_SHARE * CLOUD_POINTS ? OUTLIER_SPREAD * subject->length : done->noise,
                       gaussian(&done->seed));
        for (size_t k = 0; k < 3; k++) {
            point = vec3_add_scaled(point, weights[k] * progress, surface_corner(&moved, rank->triangle, k));
            point = vec3_add_scaled(point, weights[k] * (1 - progress), surface_corner(rest, rank->triangle, k));
        }
        cloud[i] = pose_apply(&done->camera, point);
    }
    hsb_arena_free(&scratch);
}
