/* registration [MESH]: finds where the inside of a liver went, from a cloud of points on part of its surface.
 *
 * Nothing is known of what holds the liver, so its model has no anchors. The cloud is first moved rigidly onto it. What
 * a camera sees, nothing touches: so the liver is then bent by the least forces on its hidden side that bring its
 * surface to the points. operation.c makes up the clouds, and knows the truth. */
#include <string.h>

#include "operation.h"

enum { MODEL_TRIANGLES = 1000, MOST_NODES = MODEL_TRIANGLES, TRIAL_COUNT = 10, RIGID_STEPS = 40, ELASTIC_STEPS = 20 };
/* The shapes whose amounts are fitted: three turns, three shifts, and three forces on each hidden patch. */
enum { RIGID_SHAPES = 6, PATCH_COUNT = 40, SHAPE_COUNT = RIGID_SHAPES + 3 * PATCH_COUNT };

static const double young = 5000; /* it cancels out */
static const double poisson = 0.45;
/* A patch's traction, over Young's modulus and times its width, is expected to be about this long. Starting from less
 * keeps the liver stiff while the matches are poor. */
static const double first_load = 1e-5;
static const double expected_load = 3e-4;
static const double expected_noise = 0.001;
/* In median distances. Cauchy's weight falls to a half here, which leaves the noise alone and silences outliers. */
static const double robust_reach = 4;

typedef struct fit {
    hssbem_body *body;
    hssbem_locator *locator;
    size_t node_count;
    const point *rest;
    const uint32_t *corners;
    point shapes[MOST_NODES][SHAPE_COUNT];
    double penalties[SHAPE_COUNT]; /* on the square of each amount */
    double amounts[SHAPE_COUNT];
} fit;

typedef struct matches {
    uint32_t triangles[CLOUD_POINTS];
    double weights[CLOUD_POINTS][3];
    point normals[CLOUD_POINTS];
    double trust[CLOUD_POINTS];
} matches;

static int by_size(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void match(const hssbem_locator *locator, const point *cloud, matches *found)
{
    double distances[CLOUD_POINTS];
    double sorted[CLOUD_POINTS];
    check(hssbem_locator_get_closest_points(locator, CLOUD_POINTS, (const double *)cloud, HUGE_VAL, found->triangles,
                                            (double *)found->weights, NULL, (double *)found->normals, distances));
    qsort(memcpy(sorted, distances, sizeof sorted), CLOUD_POINTS, sizeof *sorted, by_size);
    for (size_t i = 0; i < CLOUD_POINTS; i++) {
        found->trust[i] = 1 / (1 + pow(distances[i] / (robust_reach * sorted[CLOUD_POINTS / 2]), 2));
    }
}

/* The amounts of the first shapes that bring each point's match closest to it along the normal, by least squares. */
static void fit_amounts(const point *cloud, size_t count, fit *state)
{
    static double system[SHAPE_COUNT][SHAPE_COUNT + 1]; /* its upper triangle, with the right side last */
    matches found;
    match(state->locator, cloud, &found);
    memset(system, 0, sizeof system);
    for (size_t i = 0; i < CLOUD_POINTS; i++) {
        double row[SHAPE_COUNT + 1] = {0};
        for (size_t k = 0; k < 3; k++) {
            const uint32_t node = state->corners[3 * (size_t)found.triangles[i] + k];
            const point along = times(found.weights[i][k], found.normals[i]);
            for (size_t j = 0; j < count; j++) {
                row[j] += dot(along, state->shapes[node][j]);
            }
            row[count] += dot(along, add(cloud[i], -1, state->rest[node]));
        }
        for (size_t j = 0; j < count; j++) {
            for (size_t k = j; k <= count; k++) {
                system[j][k] += found.trust[i] * row[j] * row[k];
            }
        }
    }
    for (size_t pivot = 0; pivot < count; pivot++) {
        system[pivot][pivot] += state->penalties[pivot];
        for (size_t j = pivot + 1; j < count; j++) {
            const double factor = system[pivot][j] / system[pivot][pivot];
            for (size_t k = j; k <= count; k++) {
                system[j][k] -= factor * system[pivot][k];
            }
        }
    }
    for (size_t j = count; j-- > 0;) {
        for (size_t k = j + 1; k < count; k++) {
            system[j][count] -= system[j][k] * state->amounts[k];
        }
        state->amounts[j] = system[j][count] / system[j][j];
    }
}

/* Iterative closest points. The true targets go along with the cloud, so that both stay in one frame. */
static void align(trial *seen, fit *state)
{
    const point centre = state->rest[0];
    for (size_t node = 0; node < state->node_count; node++) {
        for (size_t k = 0; k < 3; k++) {
            const point axis = {k == 0, k == 1, k == 2};
            state->shapes[node][k] = cross(axis, add(state->rest[node], -1, centre));
            state->shapes[node][3 + k] = axis;
        }
    }
    for (int step = 0; step < RIGID_STEPS; step++) {
        fit_amounts(seen->cloud, RIGID_SHAPES, state);
        const point *const motion = (const point *)state->amounts;
        for (size_t i = 0; i < CLOUD_POINTS + TARGET_COUNT; i++) {
            point *const place = i < CLOUD_POINTS ? &seen->cloud[i] : &seen->targets[i - CLOUD_POINTS];
            *place = turn(add(*place, -1, motion[1]), centre, times(-0.5, motion[0]));
        }
    }
}

/* Each new patch forms around the hidden node that is farthest from the others. Nodes that are seen get PATCH_COUNT. */
static void find_patches(const point *cloud, const fit *state, size_t *patches)
{
    double gaps[MOST_NODES];
    matches found;
    match(state->locator, cloud, &found);
    for (size_t node = 0; node < MOST_NODES; node++) {
        gaps[node] = HUGE_VAL;
        patches[node] = PATCH_COUNT;
    }
    for (size_t i = 0; i < CLOUD_POINTS; i++) {
        for (size_t k = 0; k < 3 && found.trust[i] > 0.5; k++) {
            gaps[state->corners[3 * (size_t)found.triangles[i] + k]] = 0;
        }
    }
    for (size_t patch = 0; patch < PATCH_COUNT; patch++) {
        size_t middle = 0;
        for (size_t node = 0; node < state->node_count; node++) {
            middle = gaps[node] > gaps[middle] ? node : middle;
        }
        for (size_t node = 0; node < state->node_count; node++) {
            const double gap = distance(state->rest[node], state->rest[middle]);
            patches[node] = gap < gaps[node] ? patch : patches[node];
            gaps[node] = fmin(gap, gaps[node]);
        }
    }
}

/* Nothing balances the force on a patch, so the body is told to leave its rigid motion out. */
static void find_elastic_shapes(const point *cloud, fit *state)
{
    const double *const areas = hssbem_model_node_areas(hssbem_body_model(state->body));
    size_t patches[MOST_NODES];
    double patch_areas[PATCH_COUNT + 1] = {0};
    find_patches(cloud, state, patches);
    for (size_t node = 0; node < state->node_count; node++) {
        patch_areas[patches[node]] += areas[node];
    }
    check(hssbem_body_hold_free_motions(state->body, 1));
    for (size_t j = 0; j + RIGID_SHAPES < SHAPE_COUNT; j++) {
        hssbem_body_clear(state->body);
        for (uint32_t node = 0; node < state->node_count; node++) {
            double force[3] = {0, 0, 0};
            force[j % 3] = young * areas[node] / sqrt(patch_areas[patches[node]]);
            check(hssbem_body_add_forces(state->body, patches[node] == j / 3 ? 1 : 0, &node, force));
        }
        point moved[MOST_NODES];
        check(hssbem_body_solve(state->body));
        check(hssbem_body_get_displacements(state->body, state->node_count, (double *)moved));
        for (size_t node = 0; node < state->node_count; node++) {
            state->shapes[node][RIGID_SHAPES + j] = moved[node];
        }
    }
}

/* Real loads act in a few places, so a patch that already carries more than the others is penalised less. */
static void set_penalties(double load, int favours_loaded, fit *state)
{
    const double evenness = 0.3;
    const point *const forces = (const point *)(state->amounts + RIGID_SHAPES);
    double mean = 0;
    for (size_t patch = 0; patch < PATCH_COUNT; patch++) {
        mean += sqrt(dot(forces[patch], forces[patch])) / PATCH_COUNT;
    }
    for (size_t j = 0; j + RIGID_SHAPES < SHAPE_COUNT; j++) {
        const double share = favours_loaded ? sqrt(dot(forces[j / 3], forces[j / 3])) / mean : 1;
        state->penalties[RIGID_SHAPES + j] = pow(expected_noise / load, 2) * (1 + evenness) / (share + evenness);
    }
}

static void deform(const point *cloud, fit *state)
{
    find_elastic_shapes(cloud, state);
    for (int step = 1; step <= ELASTIC_STEPS; step++) {
        const double progress = fmin(1.5 * step / ELASTIC_STEPS, 1);
        set_penalties(first_load * pow(expected_load / first_load, progress), progress > 0.5, state);
        fit_amounts(cloud, SHAPE_COUNT, state);
        hssbem_body_clear(state->body);
        for (uint32_t node = 0; node < state->node_count; node++) {
            point moved = {0, 0, 0};
            for (size_t j = 0; j < SHAPE_COUNT; j++) {
                moved = add(moved, state->amounts[j], state->shapes[node][j]);
            }
            check(hssbem_body_set_displacements(state->body, 1, &node, (double *)&moved));
        }
        check(hssbem_body_solve(state->body));
        check(hssbem_locator_update(state->locator, state->body));
    }
}

/* The root of the mean square, in millimetres. */
static double target_error(hssbem_probe *probe, hssbem_body *body, const point *at_rest, const point *truth)
{
    point moved[TARGET_COUNT];
    check(hssbem_probe_get_displacements(probe, body, TARGET_COUNT, (double *)moved));
    double sum = 0;
    for (size_t i = 0; i < TARGET_COUNT; i++) {
        sum += pow(distance(add(at_rest[i], 1, moved[i]), truth[i]), 2);
    }
    return 1000 * sqrt(sum / TARGET_COUNT);
}

int main(int argc, char **argv)
{
    if (argc > 2) {
        fprintf(stderr, "usage: registration [MESH]\n");
        return EXIT_FAILURE;
    }
    hssbem_mesh *const scan = read_scan(argc > 1 ? argv[1] : NULL);
    hssbem_mesh *const mesh = remesh(scan, MODEL_TRIANGLES);
    patient admitted;
    admit_patient(scan, &admitted);

    static fit state;
    hssbem_builder *builder;
    hssbem_model *model;
    hssbem_probe *probe;
    check(hssbem_builder_create(mesh, young, poisson, &builder));
    check(hssbem_model_build(builder, &model));
    check(hssbem_body_create(model, &state.body));
    check(hssbem_locator_create(model, &state.locator));
    check(hssbem_probe_create_for_displacements(model, TARGET_COUNT, (double *)admitted.targets, &probe));
    state.node_count = hssbem_model_node_count(model);
    state.rest = (const point *)hssbem_model_node_positions(model);
    state.corners = hssbem_mesh_triangles(hssbem_model_mesh(model));

    printf("The error of %d targets inside, in mm\ntrial  at first  rigid  elastic  gain\n", TARGET_COUNT);
    double sums[2] = {0, 0};
    for (unsigned seed = 1; seed <= TRIAL_COUNT; seed++) {
        trial seen;
        operate(&admitted, seed, &seen);
        hssbem_body_reset(state.body);
        check(hssbem_locator_update(state.locator, state.body));
        const double at_first = target_error(probe, state.body, admitted.targets, seen.targets);
        align(&seen, &state);
        const double rigid = target_error(probe, state.body, admitted.targets, seen.targets);
        deform(seen.cloud, &state);
        const double elastic = target_error(probe, state.body, admitted.targets, seen.targets);
        printf("%5u  %8.1f  %5.1f  %7.1f  %4.2f\n", seed, at_first, rigid, elastic, rigid / elastic);
        sums[0] += rigid / TRIAL_COUNT;
        sums[1] += elastic / TRIAL_COUNT;
    }
    printf(" mean  %8s  %5.1f  %7.1f  %4.2f\n", "", sums[0], sums[1], sums[0] / sums[1]);

    hssbem_probe_destroy(probe);
    hssbem_locator_destroy(state.locator);
    hssbem_body_destroy(state.body);
    hssbem_model_destroy(model);
    hssbem_builder_destroy(builder);
    discharge_patient(&admitted);
    hssbem_mesh_destroy(mesh);
    hssbem_mesh_destroy(scan);
    return EXIT_SUCCESS;
}
