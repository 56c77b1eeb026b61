/* The lattice and hssbem on the same beam. The lattice's three moduli are fitted to the very answers that judge it;
 * hssbem is told only the material. */
#include <time.h>

#include "commands.h"
#include "exact_beam.h"
#include "fit.h"
#include "lattice.h"

enum { TIMED_RUNS = 5 }; /* The fastest run counts. */

static const double fitting_tolerance = 1e-9; /* Finite differences need this to give slopes. */
static const double timed_tolerance = 1e-2;   /* a tighter one moves the errors by about 0.1% */

/* Each array holds a list of `count` entries for each load, one after another. */
typedef struct loading {
    size_t count;
    triple *forces;
    triple *displacements; /* those of the held points are given */
} loading;

typedef struct beam {
    hssbem_mesh *mesh;
    size_t vertex_count;
    double poisson;
    grid places;
    loading on_points;
    beam_load fitted_count; /* the first loads, to which the moduli are fitted */
    triple *errors;         /* at the vertices, for each load */
} beam;

typedef struct cost {
    size_t bytes;
    double setup_seconds;
    double solve_seconds; /* for all loads */
} cost;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static loading take_loading(size_t count)
{
    triple *const room = allocate(2 * LOAD_COUNT * count, sizeof(triple));
    return (loading){count, room, room + LOAD_COUNT * count};
}

static void print_row(const beam *b, const char *method, int cells, cost spent)
{
    printf("| %.2f | %s | %d |", b->poisson, method, cells);
    for (size_t load = 0; load < LOAD_COUNT; load++) {
        const triple *const errors = b->errors + load * b->vertex_count;
        printf(" %.1f%% |", 100 * sqrt(sum_of_products(b->vertex_count, errors, errors)));
    }
    printf(" %.0f | %.3g | %.3g |\n", (double)spent.bytes / 1e3, 1e3 * spent.setup_seconds,
           1e3 * spent.solve_seconds / LOAD_COUNT);
}

/* ---- The lattice ---- */

static loading load_points(const beam *b)
{
    const loading made = take_loading(b->places.point_count);
    for (beam_load load = 0; load < LOAD_COUNT; load++) {
        triple *const forces = made.forces + load * made.count;
        for (size_t i = 0; i < SAMPLES_PER_TRIANGLE * hssbem_mesh_triangle_count(b->mesh); i++) {
            const force_sample s =
                sample_force(b->mesh, load, b->poisson, i / SAMPLES_PER_TRIANGLE, i % SAMPLES_PER_TRIANGLE);
            for (int corner = 0; corner < 8; corner++) {
                double weight;
                const uint32_t point = cell_corner(&b->places, s.position, corner, &weight);
                forces[point] = plus(forces[point], weight, s.force);
            }
        }
        for (size_t i = 0; i < made.count; i++) {
            made.displacements[load * made.count + i] =
                exact_displacement(load, b->poisson, place_position(&b->places, place_number(&b->places, i)));
        }
    }
    return made;
}

static triple interpolate(const grid *g, const triple *values, triple position)
{
    triple sum = {0};
    for (int corner = 0; corner < 8; corner++) {
        double weight;
        const uint32_t point = cell_corner(g, position, corner, &weight);
        sum = plus(sum, weight, values[point]);
    }
    return sum;
}

static cost run_lattice(const beam *b, triple moduli, beam_load load_count, double tolerance, triple *errors)
{
    const double start = now();
    lattice net = make_lattice(&b->places, (substance){.moduli = moduli});
    for (size_t i = 0; i < net.point_count; i++) {
        net.points[i].is_pinned = is_held(net.positions[i]);
    }
    check(hssbem_krylov_set_tolerance(net.solver, tolerance));
    cost spent = {net.byte_count, now() - start, 0};
    for (beam_load load = 0; load < load_count; load++) {
        triple *const displacements = b->on_points.displacements + load * net.point_count;
        const double before = now();
        solve_static(&net, b->on_points.forces + load * net.point_count, displacements);
        spent.solve_seconds += now() - before;
        for (size_t v = 0; v < b->vertex_count; v++) {
            errors[load * b->vertex_count + v] = interpolate(&b->places, displacements, mesh_vertex(b->mesh, v));
        }
        subtract_exact(b->mesh, load, b->poisson, errors + load * b->vertex_count);
    }
    free_lattice(&net);
    return spent;
}

static void find_lattice_errors(void *context, triple moduli, triple *errors)
{
    const beam *const b = context;
    run_lattice(b, moduli, b->fitted_count, fitting_tolerance, errors);
}

static void report_lattice(beam *b, int cells, beam_load fitted_count)
{
    b->fitted_count = fitted_count;
    b->places = fitted_grid(b->mesh, BEAM_LENGTH * cells + 1);
    b->on_points = load_points(b);
    const triple moduli = best_fit(find_lattice_errors, b, fitted_count * b->vertex_count, isotropic_moduli(1));
    cost best = {.solve_seconds = HUGE_VAL};
    for (int run = 0; run < TIMED_RUNS; run++) {
        const cost spent = run_lattice(b, moduli, LOAD_COUNT, timed_tolerance, b->errors);
        best = spent.solve_seconds < best.solve_seconds ? spent : best;
    }
    print_row(b, fitted_count == LOAD_COUNT ? "springs, fitted to all" : "springs, fitted to three", cells, best);
    free(b->on_points.forces);
    free_grid(&b->places);
}

/* ---- Boundary elements ---- */

static hssbem_model *build_model(const beam *b)
{
    hssbem_builder *builder;
    hssbem_model *model;
    check(hssbem_builder_create(b->mesh, 1, b->poisson, &builder));
    check(hssbem_builder_set_refinement(builder, 0, 0)); /* so that both methods have the same surface */
    for (uint32_t v = 0; v < b->vertex_count; v++) {
        check(hssbem_builder_fix(builder, is_held(mesh_vertex(b->mesh, v)), &v));
    }
    check(hssbem_model_build(builder, &model));
    hssbem_builder_destroy(builder);
    return model;
}

/* Returns the seconds of the fastest frame, from rest to the displacements of all vertices. */
static double run_body(const beam *b, hssbem_body *body, beam_load load)
{
    const hssbem_model *const model = hssbem_body_model(body);
    const uint32_t *const anchors = hssbem_model_anchors(model);
    const size_t anchor_count = hssbem_model_anchor_count(model);
    uint32_t *const nodes = allocate(b->vertex_count, sizeof(uint32_t));
    triple *const forces = allocate(b->vertex_count + anchor_count, sizeof(triple));
    triple *const given = forces + b->vertex_count;
    for (size_t i = 0; i < SAMPLES_PER_TRIANGLE * hssbem_mesh_triangle_count(b->mesh); i++) {
        const size_t t = i / SAMPLES_PER_TRIANGLE;
        const force_sample s = sample_force(b->mesh, load, b->poisson, t, i % SAMPLES_PER_TRIANGLE);
        for (size_t k = 0; k < 3; k++) {
            const uint32_t v = hssbem_mesh_triangles(b->mesh)[3 * t + k];
            forces[v] = plus(forces[v], s.weights.at[k], s.force);
            nodes[v] = v;
        }
    }
    for (size_t i = 0; i < anchor_count; i++) {
        given[i] = exact_displacement(load, b->poisson, mesh_vertex(b->mesh, anchors[i]));
    }
    triple *const displacements = b->errors + load * b->vertex_count;
    double fastest = HUGE_VAL;
    for (int run = 0; run < TIMED_RUNS; run++) {
        hssbem_body_restart(body);
        const double start = now();
        check(hssbem_body_add_forces(body, b->vertex_count, nodes, forces->at));
        check(hssbem_body_set_displacements(body, anchor_count, anchors, given->at));
        check(hssbem_body_solve(body));
        check(hssbem_body_get_displacements(body, b->vertex_count, displacements->at));
        fastest = fmin(fastest, now() - start);
    }
    subtract_exact(b->mesh, load, b->poisson, displacements);
    free(nodes);
    free(forces);
    return fastest;
}

static void report_body(const beam *b, int cells)
{
    const double start = now();
    hssbem_model *const model = build_model(b);
    hssbem_body *body;
    check(hssbem_body_create(model, &body));
    check(hssbem_body_set_large_rotation(body, 0)); /* The exact beam is linear. */
    cost spent = {hssbem_model_byte_count(model), now() - start, 0};
    for (beam_load load = 0; load < LOAD_COUNT; load++) {
        spent.solve_seconds += run_body(b, body, load);
    }
    print_row(b, "hssbem", cells, spent);
    hssbem_body_destroy(body);
    hssbem_model_destroy(model);
}

void compare_beams(bool is_quick)
{
    const double poisson_ratios[] = {0.25, 0.45}; /* an isotropic lattice's, and soft tissue's */
    puts("| Poisson ratio | method | cells across | stretch | bend | twist | squeeze | kB | set-up, ms | solve, ms |\n"
         "|---|---|---|---|---|---|---|---|---|---|");
    for (size_t p = 0; p < sizeof poisson_ratios / sizeof poisson_ratios[0]; p++) {
        for (int cells = is_quick ? 4 : 2; cells <= (is_quick ? 4 : 8); cells *= 2) {
            beam b = {.mesh = beam_mesh(cells), .poisson = poisson_ratios[p]};
            b.vertex_count = hssbem_mesh_vertex_count(b.mesh);
            b.errors = allocate(LOAD_COUNT * b.vertex_count, sizeof(triple));
            report_lattice(&b, cells, LOAD_COUNT);
            report_lattice(&b, cells, SQUEEZE);
            report_body(&b, cells);
            free(b.errors);
            hssbem_mesh_destroy(b.mesh);
        }
    }
}
