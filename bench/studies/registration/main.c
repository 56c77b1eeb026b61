/* registration [MESH]: finds where the inside of a liver went, from a cloud of points on part of its surface.
 *
 * Nothing is known of what holds the liver, so its model has no anchors. cloud_fit.c does the fitting. operation.c
 * makes up the clouds, and knows the truth. */
#include "operation.h"
#include "tools/cloud_fit.h"

enum { MODEL_TRIANGLES = 1000, TRIAL_COUNT = 10 };

static const double young = 5000; /* The modulus cancels out of the fit. */
static const double poisson = 0.45;
static const double expected_noise = 0.001;

static vector transform(const double m[12], vector a)
{
    return (vector){m[0] * a.x + m[1] * a.y + m[2] * a.z + m[3], m[4] * a.x + m[5] * a.y + m[6] * a.z + m[7],
                    m[8] * a.x + m[9] * a.y + m[10] * a.z + m[11]};
}

/* Returns the root mean square error of the targets, in millimetres. */
static double target_error(hssbem_probe *probe, hssbem_body *body, const vector *at_rest, const vector *truth)
{
    vector moved[TARGET_COUNT];
    check(hssbem_probe_get_displacements(probe, body, TARGET_COUNT, (double *)moved));
    double sum = 0;
    for (size_t i = 0; i < TARGET_COUNT; i++) {
        sum += pow(distance_between(plus(at_rest[i], 1, moved[i]), truth[i]), 2);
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

    hssbem_builder *builder;
    hssbem_model *model;
    hssbem_body *body;
    hssbem_probe *probe;
    check(hssbem_builder_create(mesh, young, poisson, &builder));
    check(hssbem_model_build(builder, &model));
    check(hssbem_body_create(model, &body));
    check(hssbem_probe_create_for_displacements(model, TARGET_COUNT, (double *)admitted.targets, &probe));

    printf("The error of %d targets inside, in mm\ntrial  at first  rigid  elastic  gain\n", TARGET_COUNT);
    double sums[2] = {0, 0};
    for (unsigned seed = 1; seed <= TRIAL_COUNT; seed++) {
        trial seen;
        operate(&admitted, seed, &seen);
        hssbem_body_reset(body);
        const double at_first = target_error(probe, body, admitted.targets, seen.targets);
        const point_cloud cloud = {CLOUD_POINTS, (double *)seen.cloud, expected_noise};
        double motion[12];
        check(align_cloud(model, &cloud, motion));
        for (size_t i = 0; i < TARGET_COUNT; i++) {
            seen.targets[i] = transform(motion, seen.targets[i]);
        }
        const double rigid = target_error(probe, body, admitted.targets, seen.targets);
        check(bend_to_cloud(body, &cloud));
        const double elastic = target_error(probe, body, admitted.targets, seen.targets);
        printf("%5u  %8.1f  %5.1f  %7.1f  %4.2f\n", seed, at_first, rigid, elastic, rigid / elastic);
        sums[0] += rigid / TRIAL_COUNT;
        sums[1] += elastic / TRIAL_COUNT;
    }
    printf(" mean  %8s  %5.1f  %7.1f  %4.2f\n", "", sums[0], sums[1], sums[0] / sums[1]);

    hssbem_probe_destroy(probe);
    hssbem_body_destroy(body);
    hssbem_model_destroy(model);
    hssbem_builder_destroy(builder);
    discharge_patient(&admitted);
    hssbem_mesh_destroy(mesh);
    hssbem_mesh_destroy(scan);
    return EXIT_SUCCESS;
}
