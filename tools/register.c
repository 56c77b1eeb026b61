/* Gives a registration the clouds and the landmarks of the options, and reports its fits. */
#include "register.h"

#include <stdio.h>
#include <string.h>

#include "console.h"
#include "input.h"
#include "settings.h"
#include "table.h"
#include "values.h"

/* Returns NULL if the option is not given that often. */
static const given_option *nth_option(const arguments *given, const char *name, size_t number)
{
    for (const given_option *option = given->options; option < given->options + given->count; option++) {
        if (is_named(option, name) && number-- == 0) {
            return option;
        }
    }
    return NULL;
}

static bool has_landmarks(const arguments *given)
{
    return count_options(given, "landmark") + count_options(given, "landmark-file") +
               count_options(given, "landmark-targets") >
           0;
}

/* Landmarks that were seen once say nothing of where later clouds find the organ. */
static bool fits_landmarks(const arguments *given, size_t number)
{
    return has_landmarks(given) && (number == 0 || nth_option(given, "landmark-targets", number) != NULL);
}

size_t count_fits(const arguments *given)
{
    const size_t clouds = count_options(given, "register");
    const size_t targets = count_options(given, "landmark-targets");
    if (clouds + count_options(given, "noise") + count_options(given, "landmark-noise") +
            count_options(given, "aligned") ==
        0) {
        return 0;
    }
    if (clouds > 0 && targets > 1 && targets != clouds) {
        fail(EXIT_USAGE, "--landmark-targets is given %zu times: give it once, or once for each --register", targets);
    }
    if (clouds > 0) {
        return clouds;
    }
    return targets > 1 ? targets : 1;
}

static void check_options(const arguments *given, const hssbem_model *model)
{
    if (has_landmarks(given)) {
        require_option(given, "landmark-noise");
    } else if (count_options(given, "landmark-noise") > 0) {
        require_option(given, "landmark-file");
    }
    if (count_options(given, "register") > 0) {
        require_option(given, "noise");
    } else if (count_options(given, "noise") > 0 || !has_landmarks(given)) {
        require_option(given, "register");
    }
    if (count_options(given, "landmark-stiffness") > 0) {
        fail(EXIT_USAGE, "a registration weighs its landmarks by --landmark-noise: leave out --landmark-stiffness");
    }
    if (count_options(given, "aligned") > 0 && hssbem_model_anchor_count(model) == 0) {
        fail(EXIT_USAGE, "--aligned keeps the anchors in place, and %s has none: build it with --fix-REGION",
             given->input);
    }
    if (count_options(given, "bone-pose") > 0 && count_options(given, "aligned") == 0) {
        fail(EXIT_USAGE, "a registration with --bone-pose needs --aligned, since it would move the other anchors");
    }
}

hssbem_registration *create_registration(const arguments *given, const hssbem_model *model)
{
    check_options(given, model);
    hssbem_registration *fit = NULL;
    check(hssbem_registration_create(model, &fit));
    check(hssbem_registration_set_pose_known(fit, count_options(given, "aligned") > 0));
    return fit;
}

void fit_body(const arguments *given, size_t number, hssbem_registration *fit, hssbem_body *body)
{
    if (fits_landmarks(given, number)) {
        landmark_pairs pairs = gather_landmarks(given, nth_option(given, "landmark-targets", number));
        check(hssbem_registration_set_landmarks(fit, pairs.count, pairs.points, pairs.targets,
                                                parse_positive(require_option(given, "landmark-noise"))));
        free_landmarks(&pairs);
    } else {
        check(hssbem_registration_set_landmarks(fit, 0, NULL, NULL, 0));
    }
    const given_option *const cloud = nth_option(given, "register", number);
    if (cloud == NULL) {
        check(hssbem_registration_fit(fit, body));
        return;
    }
    hssbem_mesh *const points = read_points(cloud->value);
    check_option(cloud, hssbem_registration_set_surface(fit, points, parse_positive(require_option(given, "noise"))));
    hssbem_mesh_destroy(points);
    check_option(cloud, hssbem_registration_fit(fit, body));
}

void print_fit(const arguments *given, size_t number, const hssbem_registration *fit)
{
    const char *const unit = length_unit_name(working_coordinates().metres);
    const given_option *const cloud = nth_option(given, "register", number);
    const given_option *const source = cloud != NULL ? cloud : nth_option(given, "landmark-targets", number);
    if (count_fits(given) > 1) {
        printf("Frame %zu, fitted to %s:\n", number, source->value);
    }
    if (cloud != NULL) {
        if (number == 0) {
            printf("Mean distance of the cloud, after a rigid fit: %.3g %s\n", hssbem_registration_rigid_distance(fit),
                   unit);
        }
        printf("Mean distance of the cloud, after bending: %.3g %s\n", hssbem_registration_mean_distance(fit), unit);
        printf("Share of the cloud that lies on the surface: %.0f %%\n", 100 * hssbem_registration_inlier_share(fit));
        printf("Share of the surface that it covers: %.0f %%\n", 100 * hssbem_registration_seen_share(fit));
    }
    if (fits_landmarks(given, number)) {
        printf("RMS distance of the landmarks from their targets: %.3g %s\n", hssbem_registration_landmark_error(fit),
               unit);
    }
    for (const char *line = hssbem_registration_warnings(fit); *line != '\0'; line += strspn(line, "\n")) {
        const size_t length = strcspn(line, "\n");
        warn("%.*s", (int)length, line);
        line += length;
    }
}
