/* Fits a body to a cloud, and takes the answer into the cloud's coordinates. */
#include "register.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cloud_fit.h"
#include "console.h"
#include "pose.h"
#include "table.h"
#include "values.h"

enum { MIN_POINTS = 6 }; /* one for each rigid motion */

static void check_fit(const given_option *option, hssbem_status status)
{
    if (status == HSSBEM_ERROR_MEMORY) {
        fail(EXIT_TOO_LARGE, "out of memory");
    }
    check_option(option, status);
}

/* Returns the inverse of the motion whose three rows are [R t]. Its turn must be less than 180 degrees. */
static pose inverse_of(const double m[12])
{
    const double w = sqrt(1 + m[0] + m[5] + m[10]) / 2;
    pose back = {.rotation_wxyz = {w, (m[6] - m[9]) / (4 * w), (m[8] - m[2]) / (4 * w), (m[1] - m[4]) / (4 * w)}};
    vector_put(back.position, 0, posed(&back, (vector){-m[3], -m[7], -m[11]}));
    return back;
}

static void carry(hssbem_body *body, const pose *placed)
{
    const hssbem_model *const model = hssbem_body_model(body);
    const size_t count = hssbem_model_node_count(model);
    double *const moved = ALLOCATE(3 * count, double);
    check(hssbem_body_get_displacements(body, count, moved));
    hssbem_body_clear(body);
    check(hssbem_body_set_pose(body, placed->position, placed->rotation_wxyz));
    for (uint32_t node = 0; node < count; node++) {
        const vector rest = vector_at(hssbem_model_node_positions(model), node);
        vector_put(moved, node, plus(posed(placed, plus(rest, 1, vector_at(moved, node))), -1, rest));
        if (hssbem_model_node_areas(model)[node] > 0) {
            check(hssbem_body_set_displacements(body, 1, &node, moved + 3 * (size_t)node));
        }
    }
    free(moved);
}

static void print_gap(const char *label, hssbem_body *body, const point_cloud *cloud)
{
    hssbem_locator *locator = NULL;
    check(hssbem_locator_create(hssbem_body_model(body), &locator));
    check(hssbem_locator_update(locator, body));
    double sum = 0;
    for (size_t i = 0; i < cloud->count; i++) {
        double gap = 0;
        check(
            hssbem_locator_get_closest_points(locator, 1, cloud->xyz + 3 * i, HUGE_VAL, NULL, NULL, NULL, NULL, &gap));
        sum += gap;
    }
    printf("Mean distance of the cloud, %s: %.3g %s\n", label, sum / (double)cloud->count,
           length_unit_name(hssbem_model_unit(hssbem_body_model(body))));
    hssbem_locator_destroy(locator);
}

void register_body(const arguments *given, hssbem_body *body)
{
    const given_option *const option = require_option(given, "register");
    const double noise = parse_positive(require_option(given, "noise"));
    hssbem_mesh *const points = read_points(option->value);
    const size_t count = hssbem_mesh_vertex_count(points);
    if (count < MIN_POINTS) {
        fail(EXIT_FILE, "%s: a cloud needs at least %d points", option->value, MIN_POINTS);
    }
    const point_cloud cloud = {count, ALLOCATE(3 * count, double), noise};
    memcpy(cloud.xyz, hssbem_mesh_positions(points), 3 * count * sizeof(double));
    double motion[12];
    check_fit(option, align_cloud(hssbem_body_model(body), &cloud, motion));
    print_gap("after a rigid fit", body, &cloud);
    check_fit(option, bend_to_cloud(body, &cloud));
    print_gap("after bending", body, &cloud);
    const pose placed = inverse_of(motion);
    carry(body, &placed);
    free(cloud.xyz);
    hssbem_mesh_destroy(points);
}
