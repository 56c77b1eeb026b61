/* The exact displacements, and the tractions that Hooke's law gives for them. */
#include "exact_beam.h"

enum { WARPING_TERMS = 100 }; /* the series for the stress falls as the square of their number */

static const double difference_step = 1e-5;

hssbem_mesh *beam_mesh(int cells)
{
    const size_t across = (size_t)cells;
    hssbem_mesh *mesh;
    check(
        hssbem_mesh_create_box((double[]){BEAM_LENGTH, 1, 1}, (size_t[]){BEAM_LENGTH * across, across, across}, &mesh));
    return mesh;
}

bool is_held(triple position)
{
    return position.at[0] < difference_step - BEAM_LENGTH / 2.0;
}

/* Returns the warping function of a unit square, for a unit twist. */
static double warping(double y, double z)
{
    double sum = y * z;
    for (int n = 0; n < WARPING_TERMS; n++) {
        const double k = (2 * n + 1) * M_PI;
        sum -= (n % 2 == 0 ? 8 : -8) * sin(k * y) * sinh(k * z) / (k * k * k * cosh(k / 2));
    }
    return sum;
}

triple exact_displacement(beam_load load, double poisson, triple position)
{
    const double x = position.at[0] + BEAM_LENGTH / 2.0;
    const double y = position.at[1];
    const double z = position.at[2];
    switch (load) {
    case STRETCH:
        return (triple){{x, -poisson * y, -poisson * z}};
    case BEND:
        return (triple){{-x * z, poisson * y * z, (x * x + poisson * (z * z - y * y)) / 2}};
    case TWIST:
        return (triple){{warping(y, z), -x * z, x * y}};
    default: /* a pressure on the top and the bottom */
        return (triple){{poisson * x, poisson * y, -z}};
    }
}

/* lambda (div u) n + mu (grad u + grad u') n */
static triple exact_traction(beam_load load, double poisson, triple position, triple normal)
{
    const double mu = 1 / (2 * (1 + poisson));
    const double lambda = 2 * mu * poisson / (1 - 2 * poisson);
    triple traction = {0};
    for (int axis = 0; axis < 3; axis++) {
        const triple unit = {{axis == 0, axis == 1, axis == 2}};
        const triple ahead = exact_displacement(load, poisson, plus(position, difference_step, unit));
        const triple behind = exact_displacement(load, poisson, plus(position, -difference_step, unit));
        const triple slope = times(0.5 / difference_step, plus(ahead, -1, behind));
        traction = plus(traction, lambda * slope.at[axis], normal);
        traction = plus(traction, mu * normal.at[axis], slope);
        traction = plus(traction, mu * dot(slope, normal), unit);
    }
    return traction;
}

force_sample sample_force(const hssbem_mesh *mesh, beam_load load, double poisson, size_t triangle, size_t sample)
{
    force_sample made = {0};
    triple corners[3];
    for (size_t k = 0; k < 3; k++) {
        corners[k] = mesh_corner(mesh, triangle, k);
        made.weights.at[k] = k == sample ? 2.0 / 3 : 1.0 / 6;
        made.position = plus(made.position, made.weights.at[k], corners[k]);
    }
    const triple twice_the_area = cross(plus(corners[1], -1, corners[0]), plus(corners[2], -1, corners[0]));
    made.force = exact_traction(load, poisson, made.position, times(0.5 / SAMPLES_PER_TRIANGLE, twice_the_area));
    return made;
}

void subtract_exact(const hssbem_mesh *mesh, beam_load load, double poisson, triple *displacements)
{
    double square = 0;
    for (size_t v = 0; v < hssbem_mesh_vertex_count(mesh); v++) {
        const triple exact = exact_displacement(load, poisson, mesh_vertex(mesh, v));
        displacements[v] = plus(displacements[v], -1, exact);
        square += dot(exact, exact);
    }
    for (size_t v = 0; v < hssbem_mesh_vertex_count(mesh); v++) {
        displacements[v] = times(1 / sqrt(square), displacements[v]);
    }
}
