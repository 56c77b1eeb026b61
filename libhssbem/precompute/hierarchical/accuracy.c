/* The rules that turn a tolerance into thresholds. Their constants were fitted to errors against the dense route, on
 * organs, beams, sheets, shells and graded meshes. */
#include "precompute/hierarchical/accuracy.h"

#include "base/box.h"
#include "bem/galerkin.h"

static const double min_softness = 20;

/* Worst errors, over the threshold for displacements, and over the square of that for tractions. */
static const double displacement_gain = 8;
static const double traction_gain = 60;
/* The second has this part over 1 - 2 nu too, since pressure is made of tractions. */
static const double pressure_gain = 0.02;
/* Both grow as the cube root of the softness beyond this. */
static const double soft_onset = 200;
/* A moved anchor turns the whole solid, so its errors are larger by this, and grow twice as fast. */
static const double anchor_gain = 5;
/* Errors are measured in the energy of a cluster, and amplified by how much softer the whole solid is. That is less
 * for a larger cluster, so beyond this many vertices the thresholds grow as the root of their number, up to a limit. */
static const double loosening_onset = 256;
static const double max_loosening = 2;

/* The worst error, over the far fields' error times the softness. */
static const double far_gain = 60;
/* It grows in proportion to the vertices beyond this many. */
static const double far_onset = 4000;
static const double points_per_digit = 17;
/* Beyond this the quadrature decides. */
static const double finest_far_field = 1e-11;

/* The rounding of couplings in single precision acts like an error of this size in the far fields. */
static const double single_precision_error = 3e-7;

/* Guesses the softness from the solid's size against its mean thickness. It misses thin necks and small anchors. */
static double guess_softness(const surface *shape)
{
    double area = 0;
    double volume = 0;
    for (size_t t = 0; t < shape->triangle_count; t++) {
        const vec3 normal = surface_area_normal(shape, t);
        area += vec3_length(normal);
        volume += vec3_dot(normal, surface_centroid(shape, t)) / 3;
    }
    const double size = vec3_length(box_size(box_of_points(shape->vertex_count, shape->vertices)));
    const double compact_ratio = 8; /* fits cantilevers and clamped plates */
    return fmax(pow(size * area / volume / compact_ratio, 4), min_softness);
}

static far_medium choose_medium(const compliance_problem *problem, double tolerance, double softness)
{
    /* An even pressure is a soft field too. */
    const double softest = fmax(softness, pressure_gain / (1 - 2 * problem->poisson));
    const double gain = far_gain * fmax((double)problem->boundary.vertex_count / far_onset, 1);
    const double accuracy = fmax(tolerance / (gain * softest), finest_far_field);
    const double digits = fmax(-log10(accuracy), 5);
    /* A longer reach means more explicit blocks, but smoother far fields. */
    return (far_medium){.kernels = HSB_FOR_TARGET(hsb_force_kernels, hsb_cpu_target()),
                        .poisson = problem->poisson,
                        .accuracy = pow(10, -digits),
                        .reach_in_radii = (digits - 3) / 5,
                        .point_count = (size_t)(points_per_digit * digits)};
}

route_accuracy hsb_route_accuracy(const compliance_problem *problem, double share)
{
    const double softness = guess_softness(&problem->boundary);
    const double growth = cbrt(fmax(softness / soft_onset, 1));
    const double coarsest = 0.01; /* beyond it the reduced system may lose its definiteness */
    const double allowed = share * fmin(problem->tolerance, coarsest) / growth;
    route_accuracy chosen = {.anchor_threshold = allowed / (displacement_gain * anchor_gain * growth),
                             .medium = choose_medium(problem, share * problem->tolerance, softness)};
    chosen.couplings = chosen.medium.accuracy >= single_precision_error ? IN_SINGLE : IN_DOUBLE;
    chosen.thresholds[TRACTIONS] = sqrt(allowed / (traction_gain + pressure_gain / (1 - 2 * problem->poisson)));
    chosen.thresholds[DISPLACEMENTS] = allowed / displacement_gain;
    return chosen;
}

double hsb_loosening(size_t kind, size_t vertex_count)
{
    const double loosening = fmin(sqrt(fmax((double)vertex_count / loosening_onset, 1)), max_loosening);
    return kind == TRACTIONS ? sqrt(loosening) : loosening;
}
