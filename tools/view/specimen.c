/* Loads a model, steps it, and notices when it has come to rest. */
#include "specimen.h"

#include <stdlib.h>
#include <string.h>

#include "tools/console.h"
#include "tools/input.h"
#include "tools/tissue.h"
#include "tools/values.h"

#define GRAVITY 9.81      /* in metres per second squared */
#define STEP_BUDGET 0.01  /* in seconds: the window stays alive, however hard the step */
#define STILL_RANGE 3e-4  /* of the organ's size: a fraction of a pixel */
#define STILL_SECONDS 0.3 /* longer than a swing takes to turn round */

static void read_displacements(specimen *organ)
{
    check(hssbem_body_get_displacements(organ->body, hssbem_model_node_count(organ->model), organ->displacements));
}

void follow_model(specimen *organ)
{
    organ->model = hssbem_body_model(organ->body);
    free(organ->displacements);
    free(organ->still_displacements);
    organ->displacements = ALLOCATE(3 * hssbem_model_node_count(organ->model), double);
    organ->still_displacements = ALLOCATE(3 * hssbem_model_node_count(organ->model), double);
    read_displacements(organ);
}

static void add_body(specimen *organ, bool has_large_rotation)
{
    check(hssbem_body_create(organ->whole, &organ->body));
    check(hssbem_scene_add_body(organ->scene, organ->body));
    check(hssbem_body_set_large_rotation(organ->body, 0));
    organ->has_large_rotation = false;
    if (has_large_rotation) {
        switch_large_rotation(organ);
    }
    apply_tissue(organ->given, organ->body);
    const given_option *const damping = find_option(organ->given, "damping");
    if (damping != NULL) {
        const double ratio = parse_positive(damping);
        double hertz = 0;
        check(hssbem_model_get_frequencies(organ->whole, 1, &hertz));
        const double angular = 2 * M_PI * hertz;
        check(hssbem_body_set_damping(organ->body, ratio * angular, ratio / angular));
    }
    follow_model(organ);
}

specimen read_specimen(const arguments *given)
{
    specimen organ = {.given = given, .whole = read_model(given->input)};
    if (hssbem_model_method(organ.whole) != HSSBEM_METHOD_GALERKIN) {
        fail(EXIT_USAGE, "%s was built by collocation, which has no scenes and so no tools: build it without --method",
             given->input);
    }
    if (find_option(given, "damping") != NULL && hssbem_model_mode_count(organ.whole) == 0) {
        fail(EXIT_USAGE, "--damping needs a model that was built with --density and --modes");
    }
    organ.size = longest_side(bounds_of(hssbem_model_mesh(organ.whole)));
    check(hssbem_scene_create(&organ.scene));
    check(hssbem_scene_set_budget(organ.scene, STEP_BUDGET, 0));
    add_body(&organ, find_option(given, "linear") == NULL);
    reset_specimen(&organ);
    return organ;
}

void free_specimen(specimen *organ)
{
    hssbem_scene_destroy(organ->scene);
    hssbem_body_destroy(organ->body);
    hssbem_model_destroy(organ->whole);
    free(organ->displacements);
    free(organ->still_displacements);
}

void reset_specimen(specimen *organ)
{
    if (organ->model != organ->whole) {
        check(hssbem_scene_remove_body(organ->scene, organ->body));
        hssbem_body_destroy(organ->body);
        add_body(organ, organ->has_large_rotation);
    }
    hssbem_scene_reset(organ->scene);
    organ->gravity = (vector){0};
    check(hssbem_body_set_gravity(organ->body, (double[3]){0}));
    read_displacements(organ);
}

const char *switch_gravity(specimen *organ, vector down)
{
    if (hssbem_model_density(organ->model) == 0) {
        return "gravity needs a model that was built with --density";
    }
    if (hssbem_model_anchor_count(organ->model) == 0) {
        return "gravity needs anchors, or the organ would fall";
    }
    const double strength = length_of(organ->gravity) > 0 ? 0 : GRAVITY * one_metre(hssbem_model_unit(organ->model));
    organ->gravity = scaled(strength, down);
    check(hssbem_body_set_gravity(organ->body, (double[]){organ->gravity.x, organ->gravity.y, organ->gravity.z}));
    return NULL;
}

const char *switch_large_rotation(specimen *organ)
{
    if (hssbem_body_set_large_rotation(organ->body, !organ->has_large_rotation) != HSSBEM_OK) {
        return "finite strain needs anchors that are not all on a line";
    }
    organ->has_large_rotation = !organ->has_large_rotation;
    return NULL;
}

/* An organ without anchors lies in a bed of springs, so that a poke does not send it out of sight. Each pulls to a
 * point that trails its node, which damps the rocking. */
static void lay_in_bed(specimen *organ)
{
    static const struct {
        double softness, trailing;
    } bed = {0.5, 0.7};
    const double k = bed.softness * hssbem_model_young(organ->model) / organ->size;
    for (uint32_t node = 0; node < hssbem_model_node_count(organ->model); node++) {
        double target[3];
        vector_put(target, 0, scaled(bed.trailing, vector_at(organ->displacements, node)));
        check(hssbem_body_add_surface_springs(organ->body, 1, &node, (double[9]){k, 0, 0, 0, k, 0, 0, 0, k}, target));
    }
}

void clear_specimen(specimen *organ)
{
    hssbem_body_clear(organ->body);
    if (hssbem_model_anchor_count(organ->model) == 0) {
        lay_in_bed(organ);
    }
}

void step_specimen(specimen *organ, double seconds)
{
    check(hssbem_scene_step(organ->scene, seconds));
    read_displacements(organ);
    double farthest = 0;
    for (size_t node = 0; node < hssbem_model_node_count(organ->model); node++) {
        const vector move =
            plus(vector_at(organ->displacements, node), -1, vector_at(organ->still_displacements, node));
        farthest = fmax(farthest, length_of(move));
    }
    if (farthest <= STILL_RANGE * organ->size) {
        organ->seconds_still += seconds;
    } else {
        organ->seconds_still = 0;
        memcpy(organ->still_displacements, organ->displacements,
               3 * hssbem_model_node_count(organ->model) * sizeof(double));
    }
}

bool is_at_rest(const specimen *organ)
{
    return organ->seconds_still >= STILL_SECONDS;
}

vector largest_displacement(const specimen *organ)
{
    return vector_at(organ->displacements, longest_of(hssbem_model_node_count(organ->model), organ->displacements));
}
