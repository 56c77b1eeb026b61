/* Cuts a tumour out of the edge of a liver with a margin, while a grasper holds the wound open.
 *
 *     resection [--quick] [--planned] [FOLDER [LIVER]]
 *
 * With --planned, the model is cut and stitched ahead of time, and the scalpel only releases the stitches. The folder
 * gets two pictures. anatomy.h says which scan it takes; without one it generates the liver. */
#include <stdio.h>
#include <string.h>

#include "anatomy.h"
#include "photograph.h"
#include "tools/try.h"

static const double YOUNG = 5000;
static const double TUMOUR_YOUNG = 30000;
static const double POISSON = 0.45;
static const double TUMOUR_X = 0.02;
static const double TUMOUR_RADIUS = 0.006;
static const double COVER = 0.005; /* There is at least this much liver above and below the tumour. */
static const double MARGIN = 0.013;
static const double COLUMN = 0.01; /* The vertices that are this near to a vertical line tell where the liver is. */
static const double CLEARANCE = 0.015;
static const double CUTTING_FORCE = 0.05;
static const double SPEED = 0.04;
static const double OPEN_JAW = 0.022;
static const double CLOSED_JAW = 0.003;
static const double GRIP_FORCE = 0.02;
static const vector UP = {0, 1, 0};
static const vector FRONT = {0, 0, 1};
enum { TUMOUR_TRIANGLES = 120, PLAN_COLUMNS = 48 };

typedef struct resection {
    bool is_planned;
    const char *folder;
    double seconds; /* This is the length of a step. */
    hssbem_mesh *mesh;
    hssbem_mesh *tumour;
    vector centre; /* This is the tumour's. */
    vector rim;    /* The edge of the liver is here, in front of it. */
    double leg;    /* The cut is a half circle behind the tumour, with two straight legs of this length. */

    hssbem_scene *scene;
    hssbem_body *liver;
    hssbem_ties *stitches;
    hssbem_tool *scalpel;
    hssbem_blade *blade;
    hssbem_cutter *cutter;
    hssbem_tool *grasper;
    hssbem_grasp *grasp;
} resection;

static double path_length(const resection *op)
{
    return 2 * op->leg + M_PI * (TUMOUR_RADIUS + MARGIN);
}

/* The place that is so far along the cut, and so far outside it, on the liver at rest. */
static vector on_path(const resection *op, double length, double outside)
{
    const double radius = TUMOUR_RADIUS + MARGIN;
    const double angle = fmin(fmax((length - op->leg) / radius, 0), M_PI);
    const vector round = plus(op->centre, radius + outside, (vector){cos(angle), 0, -sin(angle)});
    return plus(round, fabs(length - op->leg - angle * radius), FRONT);
}

/* The tumour lies as near to the front edge as the liver's thickness allows. */
static hssbem_status place_tumour(resection *op)
{
    const double *const places = hssbem_mesh_positions(op->mesh);
    const size_t count = hssbem_mesh_vertex_count(op->mesh);
    double front = -HUGE_VAL;
    op->rim.z = -HUGE_VAL;
    for (size_t v = 0; v < count; v++) {
        const vector place = vector_at(places, v);
        front = fabs(place.x - TUMOUR_X) < TUMOUR_RADIUS + MARGIN + COLUMN ? fmax(front, place.z) : front;
        op->rim = fabs(place.x - TUMOUR_X) < COLUMN / 2 && place.z > op->rim.z ? place : op->rim;
    }
    double clearance = 0;
    for (int back = 0; back < 60 && clearance < TUMOUR_RADIUS + COVER; back++) {
        const double z = op->rim.z - 2 * COLUMN - 0.001 * back;
        double low = HUGE_VAL;
        double high = -HUGE_VAL;
        for (size_t v = 0; v < count; v++) {
            const vector place = vector_at(places, v);
            low = hypot(place.x - TUMOUR_X, place.z - z) < COLUMN ? fmin(low, place.y) : low;
            high = hypot(place.x - TUMOUR_X, place.z - z) < COLUMN ? fmax(high, place.y) : high;
        }
        op->centre = (vector){TUMOUR_X, (low + high) / 2, z};
        clearance = high > low ? HUGE_VAL : 0;
        for (size_t v = 0; v < count; v++) {
            clearance = fmin(clearance, distance_between(vector_at(places, v), op->centre));
        }
    }
    op->leg = front + CLEARANCE - op->centre.z;
    const double place[12] = {TUMOUR_RADIUS, 0, 0, op->centre.x,  0,           TUMOUR_RADIUS, 0,
                              op->centre.y,  0, 0, TUMOUR_RADIUS, op->centre.z};
    hssbem_mesh *ball = NULL;
    TRY(hssbem_mesh_create_ellipsoid((double[]){1, 1, 1}, TUMOUR_TRIANGLES, &ball));
    const hssbem_status status = hssbem_mesh_transform(ball, place, &op->tumour);
    hssbem_mesh_destroy(ball);
    return status;
}

/* The planned surface is a wall that stands on the path. */
static hssbem_status cut_as_planned(const resection *op, const hssbem_model *whole, hssbem_model **cut)
{
    double corners[6 * (PLAN_COLUMNS + 1)];
    uint32_t triangles[6 * PLAN_COLUMNS];
    for (size_t i = 0; i <= PLAN_COLUMNS; i++) {
        const vector place = on_path(op, path_length(op) * (double)i / PLAN_COLUMNS, 0);
        vector_put(corners, 2 * i, plus(place, -0.04, UP));
        vector_put(corners, 2 * i + 1, plus(place, 0.04, UP));
    }
    for (uint32_t k = 0; k < 6 * PLAN_COLUMNS; k++) {
        triangles[k] = k / 3 + k % 3;
    }
    hssbem_mesh *sheet = NULL;
    TRY(hssbem_mesh_create(2 * (size_t)(PLAN_COLUMNS + 1), corners, 2 * (size_t)PLAN_COLUMNS, triangles, &sheet));
    const hssbem_status status = hssbem_model_cut(whole, sheet, cut);
    hssbem_mesh_destroy(sheet);
    return status;
}

static hssbem_status add_liver(resection *op)
{
    hssbem_selection *anchors = NULL;
    hssbem_builder *builder = NULL;
    hssbem_model *whole = NULL;
    hssbem_model *planned = NULL;
    hssbem_status status;
    (void)((status = select_bare_area(op->mesh, &anchors)) ||
           (status = hssbem_builder_create(op->mesh, YOUNG, POISSON, &builder)) ||
           (status =
                hssbem_builder_fix(builder, hssbem_selection_count(anchors), hssbem_selection_vertices(anchors))) ||
           (status = hssbem_builder_add_inclusion(builder, op->tumour, TUMOUR_YOUNG, POISSON, 0)) ||
           (status = hssbem_builder_set_refinement(builder, 0, 0)) || (status = hssbem_model_build(builder, &whole)) ||
           (op->is_planned && (status = cut_as_planned(op, whole, &planned))) ||
           (status = hssbem_body_create(op->is_planned ? planned : whole, &op->liver)) ||
           (status = hssbem_scene_add_body(op->scene, op->liver)) ||
           (op->is_planned && (status = hssbem_ties_create_stitches(op->scene, op->liver, 0, &op->stitches))));
    hssbem_model_destroy(planned);
    hssbem_model_destroy(whole);
    hssbem_builder_destroy(builder);
    hssbem_selection_destroy(anchors);
    return status;
}

static hssbem_status open_resection(resection *op, const anatomy_source *source)
{
    const double *const edge = SCALPEL.rows[SCALPEL_BLADE];
    TRY(create_liver_mesh(source, &op->mesh));
    TRY(place_tumour(op));
    TRY(hssbem_scene_create(&op->scene));
    TRY(add_liver(op));
    TRY(add_instrument(op->scene, &GRASPER, &op->grasper));
    TRY(hssbem_tool_set_friction(op->grasper, 0.8));
    TRY(hssbem_grasp_create(op->scene, op->grasper, LEFT_JAW, RIGHT_JAW, &op->grasp));
    TRY(add_instrument(op->scene, &SCALPEL, &op->scalpel));
    TRY(hssbem_blade_create(op->scene, op->scalpel, SCALPEL_BLADE, edge + 1, edge + 4, CUTTING_FORCE, &op->blade));
    return op->is_planned ? HSSBEM_OK : hssbem_cutter_create(op->scene, &op->cutter);
}

static void close_resection(resection *op)
{
    hssbem_cutter_destroy(op->cutter);
    hssbem_blade_destroy(op->blade);
    hssbem_grasp_destroy(op->grasp);
    hssbem_ties_destroy(op->stitches);
    hssbem_tool_destroy(op->scalpel);
    hssbem_tool_destroy(op->grasper);
    hssbem_body_destroy(op->liver);
    hssbem_scene_destroy(op->scene);
    hssbem_mesh_destroy(op->tumour);
    hssbem_mesh_destroy(op->mesh);
}

static hssbem_status take_step(const resection *op)
{
    return op->is_planned ? hssbem_scene_step(op->scene, op->seconds)
                          : step_and_cut(op->scene, op->cutter, op->seconds);
}

/* The jaws lie above and below the edge of the liver. */
static hssbem_status move_grasper(const resection *op, vector by)
{
    const vector grip = {op->centre.x, (op->rim.y + op->centre.y) / 2, op->rim.z - 0.014};
    return move_instrument(op->grasper, plus(grip, 1, by), FRONT, M_PI / 2);
}

static hssbem_status take_hold(const resection *op)
{
    double squeeze = 0;
    double opening = OPEN_JAW;
    while (opening > CLOSED_JAW && squeeze < GRIP_FORCE) {
        double forces[2][3];
        TRY(open_grasper(op->grasper, opening));
        TRY(move_grasper(op, (vector){0}));
        TRY(take_step(op));
        TRY(hssbem_tool_get_part_force(op->grasper, LEFT_JAW, forces[0], NULL));
        TRY(hssbem_tool_get_part_force(op->grasper, RIGHT_JAW, forces[1], NULL));
        squeeze = fmin(length_of(vector_at(forces[0], 0)), length_of(vector_at(forces[1], 0)));
        opening -= SPEED * op->seconds / 2;
    }
    return hssbem_grasp_attach(op->grasp);
}

static hssbem_status report(const resection *op, const char *name)
{
    double gap = 0;
    int is_cutting = 0;
    TRY(hssbem_tool_get_enabled(op->scalpel, &is_cutting));
    TRY(find_widest_gap(op->liver, &gap));
    printf("%-8s %6zu %6.1f mm %7.3f N %7.3f N\n", name, hssbem_model_node_count(hssbem_body_model(op->liver)),
           1000 * gap, force_on(op->scalpel), force_on(op->grasper));
    const subject shown = {.centre = plus(op->centre, 0.012, FRONT),
                           .view = direction_of((vector){0.35, 1, 0.55}),
                           .width = 0.17,
                           .organs = {{op->liver, op->mesh, LIVER_COLOUR}},
                           .tumour = op->tumour,
                           .instruments = {{op->grasper, &GRASPER}, {is_cutting ? op->scalpel : NULL, &SCALPEL}}};
    return photograph(&shown, op->folder, name);
}

/* The surgeon follows a line that is marked on the liver, and so moves with the side that stays. */
static hssbem_status cut_round(const resection *op, vector *pulled)
{
    const size_t count = (size_t)ceil(path_length(op) / (SPEED * op->seconds));
    vector drift = {0};
    for (size_t step = 0; step <= count; step++) {
        const double share = (double)step / (double)count;
        const uint32_t mark = node_nearest(op->liver, on_path(op, share * path_length(op), COLUMN));
        vector place;
        TRY(find_node(op->liver, mark, &place));
        drift = plus(drift, fmin(8 * op->seconds, 1), plus(plus(place, -1, rest_place(op->liver, mark)), -1, drift));
        const vector middle = plus(on_path(op, share * path_length(op), 0), 1, drift);
        TRY(move_instrument(op->scalpel, plus(middle, -SCALPEL.rows[SCALPEL_BLADE][6] / 2, UP), UP, 0));
        *pulled = scaled(share, (vector){-0.008, 0.003, 0.014});
        TRY(move_grasper(op, *pulled));
        TRY(take_step(op));
        TRY(step == 2 * count / 3 ? report(op, "opened") : HSSBEM_OK);
    }
    return HSSBEM_OK;
}

static hssbem_status operate(const resection *op)
{
    vector pulled = {0};
    puts("stage     nodes       gap   scalpel   grasper");
    TRY(take_hold(op));
    TRY(cut_round(op, &pulled));
    while (!hssbem_cutter_is_idle(op->cutter)) {
        TRY(take_step(op));
    }
    TRY(hssbem_tool_set_enabled(op->scalpel, 0));
    const size_t count = (size_t)ceil(0.5 / op->seconds);
    for (size_t step = 1; step <= count; step++) {
        TRY(move_grasper(op, plus(pulled, (double)step / (double)count, (vector){0.004, -0.003, 0.024})));
        TRY(take_step(op));
    }
    return report(op, "removed");
}

/* The nodes that cuts made follow those of the mesh. */
static double least_margin(const resection *op)
{
    double least = HUGE_VAL;
    for (uint32_t node = (uint32_t)hssbem_mesh_vertex_count(op->mesh);
         node < hssbem_model_node_count(hssbem_body_model(op->liver)); node++) {
        least = fmin(least, distance_between(rest_place(op->liver, node), op->centre) - TUMOUR_RADIUS);
    }
    return least;
}

int main(int argc, char **argv)
{
    int next = 1;
    const bool is_quick = next < argc && strcmp(argv[next], "--quick") == 0;
    next += is_quick;
    resection op = {.is_planned = next < argc && strcmp(argv[next], "--planned") == 0,
                    .seconds = is_quick ? 1.0 / 30 : 0.01};
    next += op.is_planned;
    if (argc - next > 2 || (next < argc && argv[next][0] == '-')) {
        fputs("usage: resection [--quick] [--planned] [FOLDER [LIVER]]\n", stderr);
        return 2;
    }
    op.folder = argv[next];
    const anatomy_source source = {argc - next == 2 ? argv[next + 1] : NULL, NULL, is_quick};
    const int failed = open_resection(&op, &source) || operate(&op);
    /* The piece has no weight, so nothing pulls on the grasper once it is free. */
    const bool is_out = !failed && hssbem_grasp_holds(op.grasp, op.liver) && force_on(op.grasper) < GRIP_FORCE;
    if (failed) {
        fprintf(stderr, "%s\n", hssbem_error_message());
    } else if (is_out) {
        printf("The tumour is out, with a margin of %.1f mm.\n", 1000 * least_margin(&op));
    } else {
        puts("The operation did not succeed.");
    }
    close_resection(&op);
    return !is_out;
}
