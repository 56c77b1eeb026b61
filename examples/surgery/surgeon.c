/* The surgeon looks where the tissue is as each phase starts, so one script serves scanned and generated organs. */
#include "surgeon.h"

#include "tools/try.h"

static const vector UP = {0, 1, 0};

/* The retractor lies along z, across the lobe. It draws in as it lifts, as the lobe does, or it would slip off. */
static const vector RETRACTOR_TIP = {0.045, -0.2, -0.04};
static const double RETRACTOR_CLEARANCE = 0.005;
static const double LIFT = 0.08;
static const double DRAWING_IN = 0.025;

static const double APPROACH = 0.03;
static const double FUNDUS_LENGTH = 0.018;
static const double BITE = 0.009;       /* The tips of the jaws reach this far past the middle of the fundus. */
static const double OPEN_JAW = 0.016;   /* Each jaw starts this far from the shaft's axis, */
static const double CLOSED_JAW = 0.005; /* and ends this far from it. */
static const double PULL = 0.04;
static const double TWIST = M_PI / 2;

static const double HOOK_SPEED = 0.08;
static const double CAUTERY_REACH = 0.005;

static hssbem_status find_fundus(const operation *op, vector *middle)
{
    const hssbem_model *const model = hssbem_body_model(op->gallbladder);
    const double *const rest = hssbem_model_node_positions(model);
    vector sum = {0};
    double area = 0;
    for (uint32_t node = 0; node < hssbem_model_node_count(model); node++) {
        if (distance_between(vector_at(rest, node), vector_at(rest, op->fundus)) < FUNDUS_LENGTH) {
            vector place;
            TRY(find_node(op->gallbladder, node, &place));
            sum = plus(sum, hssbem_model_node_areas(model)[node], place);
            area += hssbem_model_node_areas(model)[node];
        }
    }
    *middle = scaled(1 / area, sum);
    return HSSBEM_OK;
}

/* Rays from below find the lowest place of the lobe along the retractor. */
static hssbem_status start_lifting(surgeon *hands, const operation *op)
{
    enum { RAY_COUNT = 40 };
    const double spacing = 0.005;
    double room = HUGE_VAL;
    for (size_t i = 0; i < RAY_COUNT; i++) {
        const double origin[3] = {RETRACTOR_TIP.x, RETRACTOR_TIP.y, RETRACTOR_TIP.z + spacing * (double)i};
        hssbem_body *met = NULL;
        double distance = 0;
        TRY(hssbem_scene_cast_ray(op->scene, origin, (double[]){UP.x, UP.y, UP.z}, &met, NULL, NULL, &distance));
        room = fmin(room, distance);
    }
    hands->under_lobe = plus(RETRACTOR_TIP, room - RETRACTOR_CLEARANCE, UP);
    return HSSBEM_OK;
}

static hssbem_status lift(const surgeon *hands, const operation *op, double share)
{
    const vector path = {-DRAWING_IN * share * share, (RETRACTOR_CLEARANCE + LIFT) * share, 0};
    return move_instrument(op->retractor, plus(hands->under_lobe, 1, path), (vector){0, 0, 1}, 0);
}

/* The grasper comes from in front and below, so that its pull peels the gallbladder off the liver. */
static hssbem_status start_grasping(surgeon *hands, const operation *op)
{
    vector fundus;
    vector duct;
    TRY(find_fundus(op, &fundus));
    TRY(find_node(op->gallbladder, op->duct_end, &duct));
    const vector along = direction_of(plus(fundus, -1, duct));
    hands->grasper_axis = direction_of(plus(along, -0.5, UP));
    hands->hook_axis = along;
    hands->grip = plus(fundus, -BITE, hands->grasper_axis);
    return HSSBEM_OK;
}

static hssbem_status grasp(const surgeon *hands, const operation *op, double share)
{
    const double opening = OPEN_JAW + (CLOSED_JAW - OPEN_JAW) * fmax(2 * share - 1, 0);
    TRY(open_grasper(op->grasper, opening));
    const vector tip = plus(hands->grip, APPROACH * fmax(1 - 2 * share, 0), hands->grasper_axis);
    return move_instrument(op->grasper, tip, hands->grasper_axis, 0);
}

static vector pulled_tip(const surgeon *hands, double share)
{
    return plus(hands->grip, PULL * share, direction_of(plus(hands->grasper_axis, -2, UP)));
}

static hssbem_status pull(const surgeon *hands, const operation *op, double share)
{
    return move_instrument(op->grasper, pulled_tip(hands, share), hands->grasper_axis, 0);
}

static hssbem_status twist(const surgeon *hands, const operation *op, double share)
{
    return move_instrument(op->grasper, pulled_tip(hands, 1), hands->grasper_axis, TWIST * share);
}

/* The hook starts clear of the organs, in front of the cleft between them. */
static vector hook_start(const surgeon *hands)
{
    return plus(pulled_tip(hands, 0.3), 2 * APPROACH, hands->hook_axis);
}

/* The next tie is the one that is farthest out along the axis. The hook goes to its end on the liver, so that it passes
 * over the gallbladder. With none left, `next` stays as it is. */
static hssbem_status find_next_tie(const hssbem_ties *bed, vector axis, vector *next)
{
    double farthest = -HUGE_VAL;
    for (size_t i = 0; i < hssbem_ties_count(bed); i++) {
        hssbem_tie_state state;
        double ends[6];
        TRY(hssbem_ties_get_tie(bed, i, &state, ends, NULL, NULL));
        const vector root = vector_at(ends, 1);
        if (state == HSSBEM_TIE_INTACT && dot(root, axis) > farthest) {
            farthest = dot(root, axis);
            *next = root;
        }
    }
    return HSSBEM_OK;
}

/* Once all ties are cut, the hook is drawn out. */
static hssbem_status dissect(surgeon *hands, const operation *op, double seconds)
{
    vector next = hook_start(hands);
    TRY(find_next_tie(op->bed, hands->hook_axis, &next));
    const vector way = plus(next, -1, hands->hook_tip);
    hands->hook_tip = plus(hands->hook_tip, fmin(length_of(way), HOOK_SPEED * seconds), direction_of(way));
    TRY(move_instrument(op->hook, hands->hook_tip, hands->hook_axis, 0));
    return hssbem_ties_release_near(op->bed, op->hook, HOOK_TIP, CAUTERY_REACH, NULL);
}

const char *phase_name(phase stage)
{
    static const char *const names[PHASE_COUNT] = {"lifting", "grasping", "pulling", "twisting", "dissecting"};
    return names[stage];
}

size_t phase_seconds(phase stage)
{
    static const size_t seconds[PHASE_COUNT] = {2, 1, 1, 1, 5};
    return seconds[stage];
}

hssbem_status operate(surgeon *hands, const operation *op, phase stage, size_t step, size_t step_count)
{
    const double share = (double)(step + 1) / (double)step_count;
    const double seconds = (double)phase_seconds(stage) / (double)step_count;
    switch (stage) {
    case LIFTING:
        TRY(step == 0 ? start_lifting(hands, op) : HSSBEM_OK);
        TRY(lift(hands, op, share));
        break;
    case GRASPING:
        TRY(step == 0 ? start_grasping(hands, op) : HSSBEM_OK);
        TRY(grasp(hands, op, share));
        break;
    case PULLING:
        TRY(step == 0 ? hssbem_grasp_attach(op->grasp) : HSSBEM_OK);
        TRY(pull(hands, op, share));
        break;
    case TWISTING:
        TRY(twist(hands, op, share));
        break;
    default:
        hands->hook_tip = step == 0 ? hook_start(hands) : hands->hook_tip;
        TRY(dissect(hands, op, seconds));
    }
    return hssbem_scene_step(op->scene, seconds);
}
