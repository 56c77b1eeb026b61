/* The rigid and the elastic fit both match each point to the closest place on the surface, over and over. Nothing
 * touches the side that a camera sees, so the body is bent by the least forces on its hidden side that explain the
 * points. */
#include "cloud_fit.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "try.h"
#include "vector.h"

enum { RIGID_STEPS = 40, ELASTIC_STEPS = 20 };
/* The fit finds the amounts of these shapes: three turns, three shifts, and three forces on each hidden patch. */
enum { RIGID_SHAPES = 6, PATCH_COUNT = 40, SHAPE_COUNT = RIGID_SHAPES + 3 * PATCH_COUNT };

/* A patch's traction, over Young's modulus and times its width, is expected to be this share of the root of the body's
 * area. Starting from less keeps the body stiff while the matches are poor. */
static const double first_load = 4e-5;
static const double expected_load = 1.2e-3;
/* Cauchy's weight falls to a half at this many median distances, which leaves the noise alone and silences outliers. */
static const double robust_reach = 4;
/* If less than this share of the area is hidden, loads may act anywhere. */
static const double min_hidden = 0.3;
/* This penalty keeps at zero a motion that the points do not fix, such as the spin of a ball. */
static const double min_penalty = 1e-9;

typedef struct match {
    uint32_t triangle;
    double weights[3];
    vector normal;
    double distance;
    double trust;
} match;

typedef struct fit_node {
    vector shapes[SHAPE_COUNT];
    double gap;   /* to the middle of its patch */
    size_t patch; /* PATCH_COUNT if it is seen */
} fit_node;

typedef struct fit {
    const point_cloud *cloud;
    hssbem_locator *locator;
    size_t node_count;
    const vector *rest;
    const double *areas;
    const uint32_t *corners;
    double area;
    vector centre;
    fit_node *nodes;
    vector *moved;
    match *matches;
    double *distances;
    double (*system)[SHAPE_COUNT + 1]; /* its upper triangle, with the right side last */
    double penalties[SHAPE_COUNT];     /* on the square of each amount */
    double amounts[SHAPE_COUNT];
} fit;

static hssbem_status open_fit(const hssbem_model *model, const point_cloud *cloud, fit *state)
{
    const size_t count = hssbem_model_node_count(model);
    *state = (fit){.cloud = cloud,
                   .node_count = count,
                   .rest = (const vector *)hssbem_model_node_positions(model),
                   .areas = hssbem_model_node_areas(model),
                   .corners = hssbem_mesh_triangles(hssbem_model_mesh(model))};
    TRY(cloud->count > 0 ? hssbem_locator_create(model, &state->locator) : HSSBEM_ERROR_ARGUMENT);
    state->nodes = calloc(count, sizeof *state->nodes);
    state->moved = calloc(count, sizeof *state->moved);
    state->matches = calloc(cloud->count, sizeof *state->matches);
    state->distances = calloc(cloud->count, sizeof *state->distances);
    state->system = calloc(SHAPE_COUNT, sizeof *state->system);
    if (!state->nodes || !state->moved || !state->matches || !state->distances || !state->system) {
        return HSSBEM_ERROR_MEMORY;
    }
    state->centre = state->rest[state->corners[0]];
    for (size_t node = 0; node < count; node++) {
        state->area += state->areas[node];
        for (size_t k = 0; k < 3; k++) {
            const vector axis = {k == 0, k == 1, k == 2};
            state->nodes[node].shapes[k] = cross(axis, plus(state->rest[node], -1, state->centre));
            state->nodes[node].shapes[3 + k] = axis;
        }
    }
    for (size_t k = 0; k < RIGID_SHAPES; k++) {
        state->penalties[k] = min_penalty * (k < 3 ? state->area : 1);
    }
    return HSSBEM_OK;
}

static void close_fit(fit *state)
{
    hssbem_locator_destroy(state->locator);
    free(state->nodes);
    free(state->moved);
    free(state->matches);
    free(state->distances);
    free(state->system);
}

static int by_size(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static hssbem_status find_matches(const fit *state)
{
    const size_t count = state->cloud->count;
    for (size_t i = 0; i < count; i++) {
        match *const found = &state->matches[i];
        TRY(hssbem_locator_get_closest_points(state->locator, 1, state->cloud->xyz + 3 * i, HUGE_VAL, &found->triangle,
                                              found->weights, NULL, (double *)&found->normal, &found->distance));
        state->distances[i] = found->distance;
    }
    qsort(state->distances, count, sizeof(double), by_size);
    const double reach = fmax(robust_reach * state->distances[count / 2], state->cloud->noise);
    for (size_t i = 0; i < count; i++) {
        state->matches[i].trust = 1 / (1 + pow(state->matches[i].distance / reach, 2));
    }
    return HSSBEM_OK;
}

/* Finds, by least squares, the amounts of the first `count` shapes that bring each point's match closest to it along
 * the normal. */
static void fit_amounts(size_t count, fit *state)
{
    double(*const system)[SHAPE_COUNT + 1] = memset(state->system, 0, count * sizeof *system);
    for (size_t i = 0; i < state->cloud->count; i++) {
        const match found = state->matches[i];
        double row[SHAPE_COUNT + 1] = {0};
        for (size_t k = 0; k < 3; k++) {
            const uint32_t node = state->corners[3 * (size_t)found.triangle + k];
            const vector along = scaled(found.weights[k], found.normal);
            for (size_t j = 0; j < count; j++) {
                row[j] += dot(along, state->nodes[node].shapes[j]);
            }
            row[count] += dot(along, plus(((vector *)state->cloud->xyz)[i], -1, state->rest[node]));
        }
        for (size_t j = 0; j < count; j++) {
            for (size_t k = j; k <= count; k++) {
                system[j][k] += found.trust * row[j] * row[k];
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

static hssbem_status align(fit *state, double motion[12])
{
    vector *const points = (vector *)state->cloud->xyz;
    vector columns[4] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}};
    for (int step = 0; step < RIGID_STEPS; step++) {
        TRY(find_matches(state));
        fit_amounts(RIGID_SHAPES, state);
        const vector by = scaled(-0.5, ((vector *)state->amounts)[0]);
        const vector shift = scaled(-1, ((vector *)state->amounts)[1]);
        for (size_t i = 0; i < state->cloud->count; i++) {
            points[i] = turned_about(plus(points[i], 1, shift), state->centre, by);
        }
        for (size_t k = 0; k < 3; k++) {
            columns[k] = turned_about(columns[k], (vector){0, 0, 0}, by);
        }
        columns[3] = turned_about(plus(columns[3], 1, shift), state->centre, by);
    }
    for (size_t k = 0; k < 4; k++) {
        motion[k] = columns[k].x;
        motion[4 + k] = columns[k].y;
        motion[8 + k] = columns[k].z;
    }
    return HSSBEM_OK;
}

/* Each new patch forms around the hidden node that is farthest from the others. */
static void find_patches(const fit *state)
{
    fit_node *const nodes = state->nodes;
    double hidden = state->area;
    for (size_t node = 0; node < state->node_count; node++) {
        nodes[node].gap = HUGE_VAL;
        nodes[node].patch = PATCH_COUNT;
    }
    for (const match *found = state->matches; found < state->matches + state->cloud->count; found++) {
        for (size_t k = 0; k < 3 && found->trust > 0.5; k++) {
            const uint32_t node = state->corners[3 * (size_t)found->triangle + k];
            hidden -= nodes[node].gap > 0 ? state->areas[node] : 0;
            nodes[node].gap = 0;
        }
    }
    for (size_t node = 0; node < state->node_count; node++) {
        nodes[node].gap = state->areas[node] == 0 ? 0 : hidden < min_hidden * state->area ? HUGE_VAL : nodes[node].gap;
    }
    for (size_t patch = 0; patch < PATCH_COUNT; patch++) {
        size_t middle = 0;
        for (size_t node = 0; node < state->node_count; node++) {
            middle = nodes[node].gap > nodes[middle].gap ? node : middle;
        }
        for (size_t node = 0; node < state->node_count; node++) {
            const double gap = distance_between(state->rest[node], state->rest[middle]);
            nodes[node].patch = gap < nodes[node].gap ? patch : nodes[node].patch;
            nodes[node].gap = fmin(gap, nodes[node].gap);
        }
    }
}

/* Nothing balances the force on a patch, so the body is told to leave its rigid motion out. */
static hssbem_status find_elastic_shapes(const fit *state, hssbem_body *body)
{
    const double young = hssbem_model_young(hssbem_body_model(body));
    double patch_areas[PATCH_COUNT + 1] = {0};
    for (size_t node = 0; node < state->node_count; node++) {
        patch_areas[state->nodes[node].patch] += state->areas[node];
    }
    TRY(hssbem_body_set_free_motions_held(body, 1));
    for (size_t j = 0; j + RIGID_SHAPES < SHAPE_COUNT; j++) {
        hssbem_body_clear(body);
        for (uint32_t node = 0; node < state->node_count; node++) {
            double force[3] = {0, 0, 0};
            force[j % 3] = young * state->areas[node] / sqrt(patch_areas[state->nodes[node].patch]);
            TRY(hssbem_body_add_forces(body, state->nodes[node].patch == j / 3 ? 1 : 0, &node, force));
        }
        TRY(hssbem_body_solve(body));
        TRY(hssbem_body_get_displacements(body, state->node_count, (double *)state->moved));
        for (size_t node = 0; node < state->node_count; node++) {
            state->nodes[node].shapes[RIGID_SHAPES + j] = state->moved[node];
        }
    }
    return HSSBEM_OK;
}

/* Real loads act in a few places, so a patch that already carries more than the others is penalised less. */
static void set_penalties(double load, bool favours_loaded, fit *state)
{
    const double evenness = 0.3;
    const vector *const forces = (const vector *)(state->amounts + RIGID_SHAPES);
    double mean = 0;
    for (size_t patch = 0; patch < PATCH_COUNT; patch++) {
        mean += sqrt(dot(forces[patch], forces[patch])) / PATCH_COUNT;
    }
    for (size_t j = 0; j + RIGID_SHAPES < SHAPE_COUNT; j++) {
        const double share = favours_loaded && mean > 0 ? sqrt(dot(forces[j / 3], forces[j / 3])) / mean : 1;
        state->penalties[RIGID_SHAPES + j] = pow(state->cloud->noise / load, 2) * (1 + evenness) / (share + evenness);
    }
}

static hssbem_status bend(fit *state, hssbem_body *body)
{
    TRY(find_matches(state));
    find_patches(state);
    int has_large_rotation = 0;
    TRY(hssbem_body_get_large_rotation(body, &has_large_rotation));
    hssbem_body_reset(body);
    TRY(hssbem_body_set_large_rotation(body, 0)); /* The fit adds shapes up, so they must be linear in their loads. */
    TRY(find_elastic_shapes(state, body));
    for (int step = 1; step <= ELASTIC_STEPS; step++) {
        const double progress = fmin(1.5 * step / ELASTIC_STEPS, 1);
        set_penalties(sqrt(state->area) * first_load * pow(expected_load / first_load, progress), progress > 0.5,
                      state);
        fit_amounts(SHAPE_COUNT, state);
        hssbem_body_clear(body);
        for (uint32_t node = 0; node < state->node_count; node++) {
            vector moved = {0, 0, 0};
            for (size_t j = 0; j < SHAPE_COUNT; j++) {
                moved = plus(moved, state->amounts[j], state->nodes[node].shapes[j]);
            }
            TRY(hssbem_body_set_displacements(body, state->areas[node] > 0 ? 1 : 0, &node, (double *)&moved));
        }
        TRY(hssbem_body_solve(body));
        TRY(hssbem_locator_update(state->locator, body));
        TRY(find_matches(state));
    }
    /* The whole surface is given, so this changes only the inside. A piece that is anchored along a line refuses. */
    const bool turns = has_large_rotation && hssbem_body_set_large_rotation(body, 1) == HSSBEM_OK;
    return turns ? hssbem_body_solve(body) : HSSBEM_OK;
}

hssbem_status align_cloud(const hssbem_model *model, const point_cloud *cloud, double motion[12])
{
    fit state;
    hssbem_status status = open_fit(model, cloud, &state);
    status = status == HSSBEM_OK ? align(&state, motion) : status;
    close_fit(&state);
    return status;
}

hssbem_status bend_to_cloud(hssbem_body *body, const point_cloud *cloud)
{
    fit state;
    hssbem_status status = open_fit(hssbem_body_model(body), cloud, &state);
    status = status == HSSBEM_OK ? bend(&state, body) : status;
    close_fit(&state);
    return status;
}
