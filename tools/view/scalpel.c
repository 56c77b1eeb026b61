/* The blade is always switched on, since a mouse gives no feel of a force. */
#include "scalpel.h"

#include "tools/console.h"

#define SLIMNESS 0.008 /* This is its radius over its length. */

void open_scalpel(scalpel *knife, const specimen *organ, double length)
{
    const double ends[2][3] = {{0, 0, 0}, {0, 0, length}};
    knife->length = length;
    knife->radius = SLIMNESS * length;
    check(hssbem_tool_create_capsule(knife->radius, ends[0], ends[1], &knife->tool));
    check(hssbem_tool_set_enabled(knife->tool, 0));
    check(hssbem_scene_add_tool(organ->scene, knife->tool));
    check(hssbem_blade_create(organ->scene, knife->tool, 0, ends[0], ends[1], HUGE_VAL, &knife->blade));
    check(hssbem_blade_set_switched_on(knife->blade, 1));
    check(hssbem_cutter_create(organ->scene, &knife->cutter));
}

static void join_worker(scalpel *knife)
{
    if (knife->is_working) {
        pthread_join(knife->worker, NULL);
    }
    knife->is_working = false;
}

void halt_scalpel(scalpel *knife)
{
    join_worker(knife);
    hssbem_display_destroy(knife->next);
    knife->next = NULL;
}

void close_scalpel(scalpel *knife)
{
    halt_scalpel(knife);
    hssbem_cutter_destroy(knife->cutter);
    hssbem_blade_destroy(knife->blade);
    hssbem_tool_destroy(knife->tool);
}

static void *make_cut(void *context)
{
    scalpel *const knife = context;
    const hssbem_model *cut = NULL;
    if (hssbem_cutter_run(knife->cutter, NULL, &cut) != HSSBEM_OK) {
        warn("a stroke was not cut: %s", hssbem_error_message());
    } else if (cut != NULL) {
        check(hssbem_display_cut(knife->shown, cut, &knife->next));
    }
    atomic_store(&knife->is_done, true);
    return NULL;
}

hssbem_display *tend_scalpel(scalpel *knife, specimen *organ, const hssbem_display *shown)
{
    if (!hssbem_cutter_is_idle(knife->cutter)) {
        organ->seconds_still = 0;
    }
    if (knife->is_working && !atomic_load(&knife->is_done)) {
        return NULL;
    }
    join_worker(knife);
    hssbem_body *changed = NULL;
    hssbem_display *made = NULL;
    int has_work = 0;
    check(hssbem_cutter_update(knife->cutter, &changed, &has_work));
    if (changed != NULL) {
        follow_model(organ);
        made = knife->next;
        knife->next = NULL;
    }
    halt_scalpel(knife);
    if (has_work) {
        knife->shown = made != NULL ? made : shown;
        atomic_store(&knife->is_done, false);
        knife->is_working = pthread_create(&knife->worker, NULL, make_cut, knife) == 0;
        if (!knife->is_working) {
            fail(EXIT_OTHER, "cannot start a thread for the cut");
        }
    }
    return made;
}
