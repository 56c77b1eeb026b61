/* Fits a body to a cloud. */
#include "register.h"

#include <stdio.h>

#include "console.h"
#include "table.h"
#include "values.h"

void register_body(const arguments *given, hssbem_body *body)
{
    const given_option *const option = require_option(given, "register");
    const double noise = parse_positive(require_option(given, "noise"));
    const char *const unit = length_unit_name(hssbem_model_unit(hssbem_body_model(body)));
    hssbem_mesh *const points = read_points(option->value);
    hssbem_registration *fit = NULL;
    check_option(option, hssbem_registration_create(hssbem_body_model(body), &fit));
    check_option(option, hssbem_registration_set_surface(fit, points, noise));
    check_option(option, hssbem_registration_fit(fit, body));
    printf("Mean distance of the cloud, after a rigid fit: %.3g %s\n", hssbem_registration_rigid_distance(fit), unit);
    printf("Mean distance of the cloud, after bending: %.3g %s\n", hssbem_registration_mean_distance(fit), unit);
    hssbem_registration_destroy(fit);
    hssbem_mesh_destroy(points);
}
