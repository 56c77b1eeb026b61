/* The grasper draws the duct taut, the scissors come from the side and close on it, and the grasper draws back. */
#include "duct.h"

#include "photograph.h"
#include "tools/try.h"

static const double STUMP_LENGTH = 0.014;
static const double RING_WIDTH = 0.006;   /* Nodes this near to the cut tell where the duct is. */
static const double TAUT_FORCE = 0.15;    /* The grasper draws back until it feels this, */
static const double DRAWING_SPEED = 0.03; /* and no faster than this. */
static const double APPROACH = 0.04;
static const double THROAT = 0.016;  /* The hinge stops this far from the middle of the duct. */
static const double OPEN_JAW = 0.65; /* This is in radians. */
static const double CUTTING_FORCE = 0.1;
static const double FRICTION = 0.8;

typedef struct division {
    const operation *op;
    hssbem_tool *scissors;
    hssbem_blade *edges;
    hssbem_cutter *cutter;
    hssbem_mesh *whole; /* This is the gallbladder before it is cut. */
    double seconds;
    vector grasper_tip;
    double grasper_rotation[4];
    vector along; /* The duct runs this way, towards the gallbladder. */
    vector site;
} division;

/* Finds the middle of the duct, so far from its end. */
static hssbem_status find_ring(const operation *op, double distance, vector *middle)
{
    const hssbem_model *const model = hssbem_body_model(op->gallbladder);
    vector sum = {0};
    double total = 0;
    for (uint32_t node = 0; node < hssbem_model_node_count(model); node++) {
        const double off =
            distance_between(rest_place(op->gallbladder, node), rest_place(op->gallbladder, op->duct_end)) - distance;
        const double weight = fmax(1 - fabs(off) / RING_WIDTH, 0) * hssbem_model_node_areas(model)[node];
        vector place;
        TRY(find_node(op->gallbladder, node, &place));
        sum = plus(sum, weight, place);
        total += weight;
    }
    *middle = scaled(1 / total, sum);
    return HSSBEM_OK;
}

static hssbem_status draw_grasper(division *job, vector direction)
{
    job->grasper_tip = plus(job->grasper_tip, DRAWING_SPEED * job->seconds, direction);
    return hssbem_tool_move(job->op->grasper, (double[]){job->grasper_tip.x, job->grasper_tip.y, job->grasper_tip.z},
                            job->grasper_rotation);
}

static hssbem_status draw_taut(division *job)
{
    const operation *const op = job->op;
    double tip[3];
    vector end;
    TRY(hssbem_tool_set_enabled(op->hook, 0));
    TRY(hssbem_tool_get_pose(op->grasper, tip, job->grasper_rotation));
    TRY(find_node(op->gallbladder, op->duct_end, &end));
    job->grasper_tip = vector_at(tip, 0);
    const vector away = direction_of(plus(direction_of(plus(job->grasper_tip, -1, end)), -1, (vector){0, 1, 0}));
    for (long step = lround(1 / job->seconds); step > 0; step--) {
        TRY(force_on(op->grasper) < TAUT_FORCE ? draw_grasper(job, away) : HSSBEM_OK);
        TRY(hssbem_scene_step(op->scene, job->seconds));
    }
    vector beyond;
    TRY(find_ring(op, STUMP_LENGTH, &job->site));
    TRY(find_ring(op, STUMP_LENGTH + RING_WIDTH, &beyond));
    TRY(find_ring(op, STUMP_LENGTH - RING_WIDTH, &end));
    job->along = direction_of(plus(beyond, -1, end));
    return HSSBEM_OK;
}

/* The scissors come from below, square to the duct, and so have their x level and across it. */
static hssbem_status move_scissors(const division *job, double distance, double angle)
{
    for (size_t jaw = LEFT_JAW; jaw <= RIGHT_JAW; jaw++) {
        const double half = (jaw == LEFT_JAW ? angle : -angle) / 2;
        TRY(hssbem_tool_move_part(job->scissors, jaw, (double[3]){0}, (double[]){cos(half), 0, sin(half), 0}));
    }
    const vector axis = direction_of(plus((vector){0, -1, 0}, job->along.y, job->along));
    return move_instrument(job->scissors, plus(job->site, THROAT + distance, axis), axis, 0);
}

static hssbem_status take_picture(const division *job, const char *folder, const char *name)
{
    const operation *const op = job->op;
    const vector side = direction_of(cross(job->along, (vector){0, 1, 0}));
    const subject shown = {
        .centre = plus(job->site, 0.025, job->along),
        .view = direction_of(plus(plus(side, -0.5, (vector){0, 1, 0}), 0.45, job->along)),
        .width = 0.14,
        .organs = {{op->liver, hssbem_model_mesh(hssbem_body_model(op->liver)), LIVER_COLOUR},
                   {op->gallbladder, job->whole, GALLBLADDER_COLOUR}},
        .instruments = {{op->grasper, &GRASPER}, {job->scissors, &SCISSORS}},
    };
    return photograph(&shown, folder, name);
}

static hssbem_status cut_and_part(division *job, const char *folder, double *gap)
{
    const operation *const op = job->op;
    const long count = lround(1 / job->seconds);
    for (long step = 1; step <= count; step++) {
        TRY(move_scissors(job, APPROACH * (1 - (double)step / (double)count), OPEN_JAW));
        TRY(step_and_cut(op->scene, job->cutter, job->seconds));
    }
    TRY(take_picture(job, folder, "duct-before"));
    for (long step = 1; step <= count; step++) {
        TRY(move_scissors(job, 0, OPEN_JAW * fmax(1 - 1.5 * (double)step / (double)count, 0)));
        TRY(step_and_cut(op->scene, job->cutter, job->seconds));
    }
    for (long step = 1; step <= count; step++) {
        TRY(move_scissors(job, APPROACH / 2 * (double)step / (double)count, 0));
        TRY(draw_grasper(job, scaled(0.5, job->along)));
        TRY(step_and_cut(op->scene, job->cutter, job->seconds));
    }
    TRY(find_widest_gap(op->gallbladder, gap));
    return take_picture(job, folder, "duct-after");
}

hssbem_status divide_duct(const operation *op, const char *folder, double seconds, double *gap)
{
    division job = {.op = op, .seconds = seconds};
    const double *const edge = SCISSORS.rows[LEFT_JAW];
    hssbem_status status;
    (void)((status = hssbem_mesh_scale(hssbem_model_mesh(hssbem_body_model(op->gallbladder)), 1, &job.whole)) ||
           (status = add_instrument(op->scene, &SCISSORS, &job.scissors)) ||
           (status = hssbem_tool_set_friction(job.scissors, FRICTION)) ||
           (status = hssbem_blade_create_scissors(op->scene, job.scissors, LEFT_JAW, RIGHT_JAW, edge + 1, edge + 4,
                                                  CUTTING_FORCE, &job.edges)) ||
           (status = hssbem_cutter_create(op->scene, &job.cutter)) || (status = draw_taut(&job)) ||
           (status = cut_and_part(&job, folder, gap)));
    hssbem_cutter_destroy(job.cutter);
    hssbem_blade_destroy(job.edges);
    hssbem_tool_destroy(job.scissors);
    hssbem_mesh_destroy(job.whole);
    return status;
}
