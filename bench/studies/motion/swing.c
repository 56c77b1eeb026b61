/* swing [PICTURE.png]: lifts a lobe and lets go, so that it swings and settles under its weight, and then shakes it by
 * its pose. The picture reads like a page: two rows of the first swing, and one of a shake at the lowest frequency. */
#include "stage.h"

static const double radii[3] = {0.07, 0.035, 0.018};
static const double curvature = 5;
static const double gravity[3] = {0, 0, -0.5}; /* This much of gravity is left under water. */
static const double lift = 0.04;
static const double shake_height = 0.003;

enum { TRIANGLE_COUNT = 500, MODE_COUNT = 16 };
/* Time is counted in periods of the lowest mode. */
enum { STEPS_PER_PERIOD = 64, SETTLING_PERIODS = 12, SHAKES = 12, COLUMNS = 4 };

typedef struct lobe {
    hssbem_body *body;
    hssbem_selection *tip;
    double hertz;
    gallery shown;
    size_t shown_count;
} lobe;

static lobe build(void)
{
    hssbem_mesh *mesh;
    hssbem_builder *builder;
    hssbem_model *model;
    check(hssbem_mesh_create_crescent(radii, curvature, TRIANGLE_COUNT, &mesh));
    hssbem_selection *const root = select_end(mesh, -0.5 * radii[0], -1);
    check(hssbem_builder_create(mesh, TISSUE_YOUNG, TISSUE_POISSON, &builder));
    check(hssbem_builder_fix(builder, hssbem_selection_count(root), hssbem_selection_vertices(root)));
    check(hssbem_builder_set_density(builder, TISSUE_DENSITY));
    check(hssbem_builder_set_mode_count(builder, MODE_COUNT));
    check(hssbem_model_build(builder, &model));

    lobe made = {.tip = select_end(mesh, 0.9 * radii[0], 1)};
    check(hssbem_model_get_frequencies(model, 1, &made.hertz));
    check(hssbem_body_create(model, &made.body));
    check(hssbem_body_set_gravity(made.body, gravity));
    hssbem_model_destroy(model);
    hssbem_builder_destroy(builder);
    hssbem_selection_destroy(root);
    hssbem_mesh_destroy(mesh);
    return made;
}

static double tip_height(const lobe *organ)
{
    return mean_displacement(organ->body, organ->tip).z;
}

static void show(lobe *organ)
{
    const size_t row = organ->shown_count / COLUMNS;
    const size_t column = organ->shown_count++ % COLUMNS;
    gallery_add(&organ->shown, organ->body, scaled(radii[0], (vector){2.2 * (double)column, 0, -1.8 * (double)row}));
}

static void lift_and_release(lobe *organ)
{
    for (size_t i = 0; i < hssbem_selection_count(organ->tip); i++) {
        check(hssbem_body_add_rows(organ->body, 1, hssbem_selection_vertices(organ->tip) + i, NULL, (double[]){0, 0, 1},
                                   NULL, &lift));
    }
    check(hssbem_body_settle(organ->body));
    printf("lifted to: %.5f m\n", tip_height(organ));
    hssbem_body_clear(organ->body);
    double lowest = lift;
    int lowest_step = 0;
    for (int step = 0; step < SETTLING_PERIODS * STEPS_PER_PERIOD; step++) {
        if (step < STEPS_PER_PERIOD && step % (STEPS_PER_PERIOD / (2 * COLUMNS)) == 0) {
            show(organ);
        }
        check(hssbem_body_advance(organ->body, 1 / (organ->hertz * STEPS_PER_PERIOD)));
        if (tip_height(organ) < lowest) {
            lowest = tip_height(organ);
            lowest_step = step + 1;
        }
    }
    printf("swings down to: %.5f m\n", lowest);
    printf("which takes: %.2f periods\n", (double)lowest_step / STEPS_PER_PERIOD);
    printf("settles at: %.5f m\n", tip_height(organ));
}

/* Moves the anchors up and down at a multiple of the lowest frequency. Returns how many times as far the tip moves. */
static double shake(lobe *organ, double multiple)
{
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    check(hssbem_body_set_pose(organ->body, (double[]){0, 0, 0}, NULL));
    check(hssbem_body_settle(organ->body));
    for (int step = 1; step <= SHAKES * STEPS_PER_PERIOD; step++) {
        const double height = shake_height * sin(2 * M_PI * step / STEPS_PER_PERIOD);
        check(hssbem_body_set_pose(organ->body, (double[]){0, 0, height}, NULL));
        check(hssbem_body_advance(organ->body, 1 / (multiple * organ->hertz * STEPS_PER_PERIOD)));
        if (step > (SHAKES - 1) * STEPS_PER_PERIOD) {
            low = fmin(low, tip_height(organ));
            high = fmax(high, tip_height(organ));
            if (multiple == 1 && step % (STEPS_PER_PERIOD / COLUMNS) == 0) {
                show(organ);
            }
        }
    }
    return (high - low) / (2 * shake_height);
}

int main(int argc, char **argv)
{
    const char *const path = picture_path(argc, argv, "swing.png");
    lobe organ = build();
    printf("lowest frequency: %.2f Hz\n", organ.hertz);
    check(hssbem_body_solve(organ.body));
    printf("static sag: %.5f m\n", tip_height(&organ));
    lift_and_release(&organ);
    printf("shaken at a tenth of that frequency, the tip moves: %.2f times as far\n", shake(&organ, 0.1));
    printf("shaken at that frequency: %.2f times as far\n", shake(&organ, 1));
    gallery_finish(&organ.shown, path);

    hssbem_selection_destroy(organ.tip);
    hssbem_body_destroy(organ.body);
    finish();
}
