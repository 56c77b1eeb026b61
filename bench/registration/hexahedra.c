/* Each of a cell's eight Gauss points is weighted by how much of its octant is material. The volume is held at the
 * centre only, so that nothing locks. Newton's method, with a line search, follows the load up in steps. */
#include "registration/hexahedra.h"

#include <string.h>
#include <suitesparse/cholmod.h>

#include "base/mat3.h"
#include "mesh/prepare/voxels.h"
#include "mesh/queries.h"

enum { CELLS_IN_VOLUME = 1500, LOAD_STEPS = 4, MAX_ITERATIONS = 60, CELL_SIZE = 24 };
static const double LEAST_FILL = 0.02; /* An empty octant has this much, so that its corner is held. */

typedef struct cell {
    uint32_t nodes[8];
    double fills[8];
    double stiffness[CELL_SIZE][CELL_SIZE];
} cell;

typedef struct embedding {
    cell *in;
    double weights[8];
} embedding;

typedef struct grid {
    const hyperelastic_problem *problem;
    voxels octants;
    size_t counts[3];
    cell **cell_at;
    uint32_t *node_at; /* These count from 1. */
    size_t node_count;
    size_t cell_count;
    cell **cells;
    embedding *vertices;
    double load;
    vec3 weight;
    arena memory;
} grid;

static double cell_width(const grid *mesh)
{
    return 2 * mesh->octants.size;
}

static cell *activate(grid *mesh, const size_t at[3])
{
    cell **const place = &mesh->cell_at[(at[0] * mesh->counts[1] + at[1]) * mesh->counts[2] + at[2]];
    if (*place == NULL) {
        *place = mesh->cells[mesh->cell_count++] = ALLOCATE(&mesh->memory, 1, cell);
        for (size_t k = 0; k < 8; k++) {
            uint32_t *const node =
                &mesh->node_at[((at[0] + (k & 1)) * mesh->counts[1] + at[1] + (k >> 1 & 1)) * mesh->counts[2] + at[2] +
                               (k >> 2)];
            *node = *node == 0 ? (uint32_t)++mesh->node_count : *node;
            (*place)->nodes[k] = *node - 1;
            (*place)->fills[k] = LEAST_FILL;
        }
    }
    return *place;
}

static double hat(size_t corner, size_t axis, vec3 local)
{
    return corner >> axis & 1 ? vec3_component(local, axis) : 1 - vec3_component(local, axis);
}

static embedding embed(grid *mesh, vec3 point)
{
    const vec3 place = vec3_scale(0.5, voxel_coordinates(&mesh->octants, point));
    const vec3 local = {place.x - floor(place.x), place.y - floor(place.y), place.z - floor(place.z)};
    embedding found = {.in = activate(mesh, (size_t[3]){(size_t)place.x, (size_t)place.y, (size_t)place.z})};
    for (size_t k = 0; k < 8; k++) {
        found.weights[k] = hat(k, 0, local) * hat(k, 1, local) * hat(k, 2, local);
    }
    return found;
}

static void make_cells(grid *mesh)
{
    const surface *const shape = mesh->problem->shape;
    scan closed = {.shape = *shape};
    for (size_t t = 0; t < shape->triangle_count; t++) {
        closed.volume += vec3_dot(surface_centroid(shape, t), surface_area_normal(shape, t)) / 3;
    }
    MUST(hsb_surface_tree_build(shape, &mesh->memory, &closed.tree));
    MUST(hsb_fill_voxels(&closed, cbrt(closed.volume / CELLS_IN_VOLUME) / 2, &mesh->memory, &mesh->octants));
    const size_t *const fine = mesh->octants.counts;
    for (size_t axis = 0; axis < 3; axis++) {
        mesh->counts[axis] = fine[axis] / 2 + 2;
    }
    const size_t total = mesh->counts[0] * mesh->counts[1] * mesh->counts[2];
    mesh->cell_at = ALLOCATE(&mesh->memory, total, cell *);
    mesh->cells = ALLOCATE(&mesh->memory, total, cell *);
    mesh->node_at = ALLOCATE(&mesh->memory, total, uint32_t);
    for (size_t voxel = 0; voxel < fine[0] * fine[1] * fine[2]; voxel++) {
        const size_t at[3] = {voxel / fine[2] / fine[1], voxel / fine[2] % fine[1], voxel % fine[2]};
        if (mesh->octants.fill[voxel] > 0) {
            cell *const own = activate(mesh, (size_t[3]){at[0] / 2, at[1] / 2, at[2] / 2});
            own->fills[at[0] % 2 + at[1] % 2 * 2 + at[2] % 2 * 4] =
                greater(LEAST_FILL, mesh->octants.fill[voxel] / (double)VOXEL_FULL);
        }
    }
    mesh->vertices = ALLOCATE(&mesh->memory, shape->vertex_count, embedding);
    for (size_t v = 0; v < shape->vertex_count; v++) {
        mesh->vertices[v] = embed(mesh, shape->vertices[v]);
    }
}

/* Returns the energy of a unit volume, in its change of volume or else of shape, and finds Piola's stress. */
static double find_stress(const hyperelastic_problem *problem, bool is_volumetric, const mat3 *f, mat3 *stress)
{
    const double volume = mat3_determinant(f);
    const mat3 dual = mat3_dual(f);
    if (is_volumetric) {
        *stress = mat3_scale(problem->bulk_modulus * log(volume), &dual);
        return problem->bulk_modulus * pow(log(volume), 2) / 2;
    }
    const double factor = 1 / cbrt(volume * volume);
    const double excess = factor * mat3_dot(f, f) - 3;
    const double b = problem->stiffening;
    const mat3 deviator = mat3_add_scaled(f, -mat3_dot(f, f) / 3, &dual);
    *stress = mat3_scale(factor * exp(b * excess), &deviator);
    return volume > 0 ? (b > 0 ? expm1(b * excess) / b : excess) / 2 : HUGE_VAL;
}

/* The stress is differentiated numerically. */
static void add_tangent(const grid *mesh, bool is_volumetric, const mat3 *f, const mat3 *stress, const vec3 slopes[8],
                        double volume, cell *own)
{
    const double nudge = 1e-7;
    for (size_t entry = 0; entry < 9; entry++) {
        mat3 nudged = *f;
        ((double *)&nudged)[entry] += nudge;
        mat3 change;
        find_stress(mesh->problem, is_volumetric, &nudged, &change);
        change = mat3_add_scaled(&change, -1, stress);
        for (size_t a = 0; a < 8; a++) {
            const vec3 force = vec3_scale(volume / nudge, mat3_apply(&change, slopes[a]));
            for (size_t b = 0; b < 8; b++) {
                double *const to = &own->stiffness[3 * b + entry % 3][3 * a];
                vec3_store(vec3_add_scaled(vec3_load(to), vec3_component(slopes[b], entry / 3), force), to);
            }
        }
    }
}

/* Point 8 is the centre. The gradient may be NULL, and then the stiffness is left alone too. */
static double add_point(const grid *mesh, size_t point, const vec3 *u, cell *own, vec3 *gradient)
{
    const double offset = point < 8 ? 0.5 / sqrt(3) : 0;
    const vec3 local = {point & 1 ? 0.5 + offset : 0.5 - offset, point & 2 ? 0.5 + offset : 0.5 - offset,
                        point & 4 ? 0.5 + offset : 0.5 - offset};
    double volume = 0;
    vec3 slopes[8];
    mat3 f = mat3_identity();
    for (size_t k = 0; k < 8; k++) {
        const vec3 h = {hat(k, 0, local), hat(k, 1, local), hat(k, 2, local)};
        slopes[k] = vec3_scale(1 / cell_width(mesh), (vec3){(k & 1 ? 1 : -1) * h.y * h.z, (k & 2 ? 1 : -1) * h.x * h.z,
                                                            (k & 4 ? 1 : -1) * h.x * h.y});
        mat3_add_dyad(&f, u[own->nodes[k]], slopes[k]);
        volume += point == 8 || point == k ? own->fills[k] * pow(mesh->octants.size, 3) : 0;
    }
    mat3 stress;
    double energy = volume * find_stress(mesh->problem, point == 8, &f, &stress);
    const vec3 weight = vec3_scale(point == 8 ? mesh->load * volume / 8 : 0, mesh->weight);
    for (size_t k = 0; k < 8; k++) {
        energy -= vec3_dot(weight, u[own->nodes[k]]);
        if (gradient != NULL) {
            gradient[own->nodes[k]] =
                vec3_sub(vec3_add_scaled(gradient[own->nodes[k]], volume, mat3_apply(&stress, slopes[k])), weight);
        }
    }
    if (gradient != NULL) {
        add_tangent(mesh, point == 8, &f, &stress, slopes, volume, own);
    }
    return energy;
}

static vec3 displacement_at(const embedding *at, const vec3 *u)
{
    vec3 sum = {0, 0, 0};
    for (size_t k = 0; k < 8; k++) {
        sum = vec3_add_scaled(sum, at->weights[k], u[at->in->nodes[k]]);
    }
    return sum;
}

static double evaluate(const grid *mesh, const vec3 *u, vec3 *gradient)
{
    double energy = 0;
    for (size_t c = 0; c < mesh->cell_count; c++) {
        if (gradient != NULL) {
            memset(mesh->cells[c]->stiffness, 0, sizeof mesh->cells[c]->stiffness);
        }
        for (size_t point = 0; point <= 8; point++) {
            energy += add_point(mesh, point, u, mesh->cells[c], gradient);
        }
    }
    for (size_t v = 0; v < mesh->problem->shape->vertex_count; v++) {
        const vertex_spring *const spring = &mesh->problem->springs[v];
        const embedding *const at = &mesh->vertices[v];
        const vec3 stretch = vec3_add_scaled(displacement_at(at, u), -mesh->load, spring->target);
        energy += spring->stiffness * vec3_dot(stretch, stretch) / 2;
        for (size_t a = 0; a < 8 && gradient != NULL && spring->stiffness > 0; a++) {
            gradient[at->in->nodes[a]] =
                vec3_add_scaled(gradient[at->in->nodes[a]], spring->stiffness * at->weights[a], stretch);
            for (size_t j = 0; j < CELL_SIZE; j++) {
                at->in->stiffness[3 * a + j % 3][j] += spring->stiffness * at->weights[a] * at->weights[j / 3];
            }
        }
    }
    return energy;
}

typedef struct newton {
    cholmod_common common;
    cholmod_factor *factor;
    vec3 *u;
    vec3 *step;
    vec3 *trial;
} newton;

static cholmod_sparse *assemble(const grid *mesh, cholmod_common *common)
{
    const size_t size = 3 * mesh->node_count;
    cholmod_triplet *entries = cholmod_allocate_triplet(size, size, mesh->cell_count * CELL_SIZE * (CELL_SIZE + 1) / 2,
                                                        1, CHOLMOD_REAL, common);
    if (entries == NULL) {
        die("out of memory for the hexahedra");
    }
    for (size_t c = 0; c < mesh->cell_count; c++) {
        const cell *const own = mesh->cells[c];
        for (size_t a = 0; a < CELL_SIZE; a++) {
            for (size_t b = a; b < CELL_SIZE; b++, entries->nnz++) {
                ((int *)entries->i)[entries->nnz] = (int)(3 * (size_t)own->nodes[a / 3] + a % 3);
                ((int *)entries->j)[entries->nnz] = (int)(3 * (size_t)own->nodes[b / 3] + b % 3);
                ((double *)entries->x)[entries->nnz] = own->stiffness[a][b];
            }
        }
    }
    cholmod_sparse *const stiffness = cholmod_triplet_to_sparse(entries, 0, common);
    cholmod_free_triplet(&entries, common);
    return stiffness;
}

/* Finds Newton's step, with the diagonal raised if the stiffness is not definite. Returns the energy. */
static double find_step(const grid *mesh, newton *state, double *longest)
{
    const size_t size = 3 * mesh->node_count;
    cholmod_dense *gradient = cholmod_zeros(size, 1, CHOLMOD_REAL, &state->common);
    const double energy = evaluate(mesh, state->u, gradient->x);
    cholmod_sparse *stiffness = assemble(mesh, &state->common);
    state->factor = state->factor != NULL ? state->factor : cholmod_analyze(stiffness, &state->common);
    double shift[2] = {0, 0};
    do {
        cholmod_factorize_p(stiffness, shift, NULL, 0, state->factor, &state->common);
        shift[0] = greater(10 * shift[0], 1e-3 * cell_width(mesh));
    } while (state->common.status == CHOLMOD_NOT_POSDEF);
    cholmod_dense *step = cholmod_solve(CHOLMOD_A, state->factor, gradient, &state->common);
    memcpy(state->step, step->x, size * sizeof(double));
    cholmod_free_dense(&step, &state->common);
    cholmod_free_dense(&gradient, &state->common);
    cholmod_free_sparse(&stiffness, &state->common);
    *longest = 0;
    for (size_t v = 0; v < mesh->problem->shape->vertex_count; v++) {
        *longest = greater(*longest, vec3_length(displacement_at(&mesh->vertices[v], state->step)));
    }
    return energy;
}

static bool come_to_rest(const grid *mesh, double tolerance, newton *state)
{
    for (size_t iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
        double longest = 0;
        const double energy = find_step(mesh, state, &longest);
        double share = 2;
        do {
            share /= 2;
            for (size_t node = 0; node < mesh->node_count; node++) {
                state->trial[node] = vec3_add_scaled(state->u[node], -share, state->step[node]);
            }
        } while (!(evaluate(mesh, state->trial, NULL) <= energy) && share > 1e-9);
        memcpy(state->u, state->trial, mesh->node_count * sizeof(vec3));
        if (longest < tolerance * cell_width(mesh)) {
            return true;
        }
    }
    return false;
}

bool solve_hexahedra(const hyperelastic_problem *problem, size_t count, const vec3 *points, vec3 *moved)
{
    grid mesh = {.problem = problem, .load = 1};
    make_cells(&mesh);
    embedding *const followed = ALLOCATE(&mesh.memory, count, embedding);
    for (size_t i = 0; i < count; i++) {
        followed[i] = embed(&mesh, points[i]);
    }
    newton state = {.u = ALLOCATE(&mesh.memory, mesh.node_count, vec3),
                    .step = ALLOCATE(&mesh.memory, mesh.node_count, vec3),
                    .trial = ALLOCATE(&mesh.memory, mesh.node_count, vec3)};
    cholmod_start(&state.common);
    state.common.print = 0;
    state.common.supernodal = CHOLMOD_SUPERNODAL;
    if (vec3_length(problem->sag) > 0) {
        double longest = 0;
        mesh.weight = problem->sag;
        find_step(&mesh, &state, &longest);
        mesh.weight = vec3_scale(vec3_length(problem->sag) / longest, problem->sag);
    }
    bool has_converged = false;
    for (size_t step = 1; step <= LOAD_STEPS; step++) {
        mesh.load = (double)step / LOAD_STEPS;
        has_converged = come_to_rest(&mesh, step < LOAD_STEPS ? 0.2 : 0.005, &state);
    }
    check(has_converged, "the hexahedra did not come to rest");
    for (size_t i = 0; i < count; i++) {
        moved[i] = vec3_add(points[i], displacement_at(&followed[i], state.u));
    }
    cholmod_free_factor(&state.factor, &state.common);
    cholmod_finish(&state.common);
    hsb_arena_free(&mesh.memory);
    return true;
}
