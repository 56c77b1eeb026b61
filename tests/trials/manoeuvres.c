/* The list of manoeuvres, and one run of any of them. */
#include "trials/manoeuvres.h"

const manoeuvre manoeuvres[MANOEUVRE_COUNT] = {
    {"probe", "a 5 mm probe presses 25 mm deep, and slides", press_with_probe},
    {"shaft", "the side of a shaft lifts the organ by 70 mm", lift_with_shaft},
    {"paddle", "a mesh tool does the same", lift_with_paddle},
    {"pinch", "two jaws are sent to meet through a thin place, or close by 26 mm on a thick organ", pinch_with_jaws},
    {"anchors", "a probe is sent 20 mm into the anchors", push_on_anchors},
    {"jab", "a probe jabs at 1 m/s", jab_with_probe},
    {"fold", "springs draw the free end on to the organ's side", fold_organ},
    {"press", "another organ is driven 30 mm into it", press_with_neighbour},
    {"dissect", "an organ that adheres is pulled by 40 mm, and freed tie by tie", dissect_neighbour},
    {"flap", "a shaft strikes a flap of 2 mm at 1 m/s", strike_flap},
    {"drop", "two organs fall on it, and on each other", drop_neighbours},
    {"bars", "two coarse bars are driven across each other, edge to edge", cross_bars},
    {"cut", "a blade goes 15 mm in and is drawn round a bend of 40 mm, and then probes the wound", cut_with_blade},
};

trial run_trial(const manoeuvre *which, const trial_plan *plan)
{
    trial run = open_trial(plan);
    /* Each manoeuvre gets sites of its own from one seed, which stay the same when others are added. */
    enum { SEED_STRIDE = 12 };
    run.random_state = SEED_STRIDE * plan->seed + (uint64_t)(which - manoeuvres);
    which->perform(&run);
    let_go(&run);
    close_trial(&run);
    return run;
}
