/* What a handover refuses, and its life beside a thread that steps. scripts/sanitize runs this under ThreadSanitizer.
 */
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "handover/theatre.h"

/* A ball presses on a small block, and another block stands by. */
typedef struct rig {
    stage set;
    organ other;
} rig;

static organ make_small_block(hssbem_scene *scene, double y, double anchored_below)
{
    return add_block(scene, (vec3){-1, y - 0.5, -0.5}, (vec3){1, y + 0.5, 0.5}, (vec3){3, 2, 2}, 0.3, anchored_below);
}

static rig make_rig(void)
{
    rig r = {.set = make_stage(make_small_block(NULL, 0, -1), sphere_tool(0.2))};
    r.other = make_small_block(r.set.scene, 2, -1);
    ASSERT_OK(hssbem_body_add_forces(r.other.body, 1, nodes_nearest(&r.other, (vec3){1, 2, 0}), (double[]){0, 0, 5}));
    move_tool(&r.set, (vec3){1.3, 0, 0}, 1);
    move_tool(&r.set, (vec3){1.1, 0.02, 0}, 2);
    return r;
}

static void take_down(rig *r)
{
    destroy_stage(&r->set);
    destroy_organ(&r->other);
}

START_TEST(what_does_not_fit_is_refused)
{
    rig r = make_rig();
    hssbem_scene *const scene = r.set.scene;
    hssbem_body *const body = r.set.subject.body;
    hssbem_model *const cut = cut_model(r.set.subject.model, NOTCH);
    hssbem_model *const next = cut_model(cut, THROUGH);
    organ lone = make_twin(&r.set.subject);
    hssbem_handover *handover = NULL;
    ASSERT_FAILS(hssbem_handover_create(scene, NULL, cut, &handover), HSSBEM_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(hssbem_handover_create(scene, body, NULL, &handover), HSSBEM_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(hssbem_handover_create(scene, body, cut, NULL), HSSBEM_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(hssbem_handover_apply(NULL), HSSBEM_ERROR_ARGUMENT, "NULL");
    hssbem_handover_destroy(NULL);
    ASSERT_FAILS(hssbem_handover_create(NULL, body, cut, &handover), HSSBEM_ERROR_ARGUMENT, "is in a scene");
    ASSERT_FAILS(hssbem_handover_create(scene, lone.body, cut, &handover), HSSBEM_ERROR_ARGUMENT, "not in the scene");
    ASSERT_FAILS(hssbem_handover_create(scene, body, next, &handover), HSSBEM_ERROR_ARGUMENT, "not cut from");
    ASSERT_FAILS(hssbem_handover_create(scene, r.other.body, cut, &handover), HSSBEM_ERROR_ARGUMENT, "not cut from");
    ck_assert_ptr_null(handover);

    hssbem_snapshot *snapshot = NULL;
    hssbem_handover *rival = NULL;
    ASSERT_OK(hssbem_snapshot_create(scene, &snapshot));
    ASSERT_OK(hssbem_handover_create(scene, body, cut, &handover));
    ASSERT_OK(hssbem_handover_create(scene, body, cut, &rival));
    ASSERT_OK(hssbem_snapshot_restore(snapshot));
    ASSERT_OK(hssbem_handover_apply(handover));
    ASSERT_FAILS(hssbem_handover_apply(handover), HSSBEM_ERROR_ARGUMENT, "already");
    ASSERT_FAILS(hssbem_handover_apply(rival), HSSBEM_ERROR_ARGUMENT, "make a new one");
    ASSERT_FAILS(hssbem_snapshot_restore(snapshot), HSSBEM_ERROR_ARGUMENT, "cut model");
    hssbem_snapshot_destroy(snapshot);
    hssbem_handover_destroy(rival);
    hssbem_handover_destroy(handover);

    ASSERT_OK(hssbem_handover_create(scene, body, next, &handover));
    ASSERT_OK(hssbem_scene_remove_body(scene, r.other.body));
    ASSERT_FAILS(hssbem_handover_apply(handover), HSSBEM_ERROR_ARGUMENT, "make a new one");
    ck_assert_ptr_eq(hssbem_body_model(body), cut);
    hssbem_model_destroy(next);
    hssbem_model_destroy(cut);
    destroy_organ(&lone);
    take_down(&r);
    ASSERT_FAILS(hssbem_handover_apply(handover), HSSBEM_ERROR_ARGUMENT, "make a new one");
    hssbem_handover_destroy(handover);
}
END_TEST

static void assert_same_bits(const rig *first, const rig *second)
{
    const organ *const pairs[2][2] = {{&first->set.subject, &second->set.subject}, {&first->other, &second->other}};
    for (size_t k = 0; k < 2; k++) {
        read_answer(pairs[k][0]);
        read_answer(pairs[k][1]);
        ck_assert_double_gt(largest_displacement(pairs[k][0]), 0);
        ck_assert_uint_eq(pairs[k][0]->count, pairs[k][1]->count);
        ck_assert_mem_eq(pairs[k][0]->displacements, pairs[k][1]->displacements, pairs[k][0]->count * sizeof(vec3));
    }
}

typedef struct attempt {
    const rig *on;
    const hssbem_model *cut;
} attempt;

static hssbem_status make_and_destroy(void *context)
{
    const attempt *const what = context;
    hssbem_handover *handover = NULL;
    const hssbem_status status =
        hssbem_handover_create(what->on->set.scene, what->on->set.subject.body, what->cut, &handover);
    hssbem_handover_destroy(handover);
    return status;
}

START_TEST(a_miss_a_failure_or_a_handover_that_is_dropped_changes_nothing)
{
    rig rigs[2] = {make_rig(), make_rig()};
    cut_organ(rigs->set.scene, &rigs->set.subject, (stroke){{5, 0, 0}, {{1, 0, 0}, {0, 1, 0}}});
    hssbem_model *const cut = cut_model(rigs->set.subject.model, NOTCH);
    fail_each_allocation(make_and_destroy, &(attempt){rigs, cut});
    hssbem_model_destroy(cut);
    move_tool(&rigs[0].set, (vec3){1.05, 0.05, 0}, 2);
    move_tool(&rigs[1].set, (vec3){1.05, 0.05, 0}, 2);
    assert_same_bits(&rigs[0], &rigs[1]);
    take_down(&rigs[0]);
    take_down(&rigs[1]);
}
END_TEST

typedef struct errand {
    hssbem_scene *scene;
    hssbem_body *body;
    const hssbem_model *cut;
    hssbem_handover *handover;
    hssbem_status status;
    atomic_bool is_done;
} errand;

/* It destroys the last handover, and makes the next if there is a model for it. */
static void *run_errand(void *context)
{
    errand *const work = context;
    hssbem_handover_destroy(work->handover);
    work->handover = NULL;
    work->status =
        work->cut != NULL ? hssbem_handover_create(work->scene, work->body, work->cut, &work->handover) : HSSBEM_OK;
    atomic_store_explicit(&work->is_done, true, memory_order_relaxed);
    return NULL;
}

static void take_step(const rig *r, size_t step)
{
    send_tool(r->set.tool, placed_at((vec3){1.1, 0.05 * sin((double)step), 0}));
    take_steps(r->set.scene, 1);
}

START_TEST(a_worker_gives_the_bits_of_the_same_calls_in_line)
{
    enum { MAX_STEPS = 40 };
    rig rigs[2] = {make_rig(), make_rig()};
    errand work = {.scene = rigs->set.scene, .body = rigs->set.subject.body};
    const stroke strokes[2] = {NOTCH, LENGTHWISE};
    for (size_t k = 0; k < 3; k++) {
        hssbem_model *const cut = k < 2 ? cut_model(hssbem_body_model(work.body), strokes[k]) : NULL;
        work.cut = cut;
        atomic_store(&work.is_done, false);
        pthread_t worker;
        ck_assert_int_eq(pthread_create(&worker, NULL, run_errand, &work), 0);
        size_t step_count = 0;
        do {
            take_step(&rigs[0], step_count++);
        } while (step_count < MAX_STEPS && !atomic_load_explicit(&work.is_done, memory_order_relaxed));
        pthread_join(worker, NULL);
        ck_assert_int_eq(work.status, HSSBEM_OK);
        for (size_t step = 0; step < step_count; step++) {
            take_step(&rigs[1], step);
        }
        if (cut != NULL) {
            ASSERT_OK(hssbem_handover_apply(work.handover));
            hand_over(work.scene, &rigs[0].set.subject, cut); /* The body has it, so this only tells the test. */
            cut_organ(rigs[1].set.scene, &rigs[1].set.subject, strokes[k]);
        }
        assert_same_bits(&rigs[0], &rigs[1]);
    }
    take_down(&rigs[0]);
    take_down(&rigs[1]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, what_does_not_fit_is_refused);
    tcase_add_test(tests, a_miss_a_failure_or_a_handover_that_is_dropped_changes_nothing);
    tcase_add_test(tests, a_worker_gives_the_bits_of_the_same_calls_in_line);
}
