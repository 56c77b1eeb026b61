/* What a handover refuses, and what it leaves alone. */
#include "handover/theatre.h"

START_TEST(what_does_not_fit_is_refused)
{
    ward r = make_ward();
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
    destroy_ward(&r);
    ASSERT_FAILS(hssbem_handover_apply(handover), HSSBEM_ERROR_ARGUMENT, "make a new one");
    hssbem_handover_destroy(handover);
}
END_TEST

typedef struct attempt {
    const ward *on;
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
    ward wards[2] = {make_ward(), make_ward()};
    cut_organ(wards->set.scene, &wards->set.subject, (stroke){{5, 0, 0}, {{1, 0, 0}, {0, 1, 0}}});
    hssbem_model *const cut = cut_model(wards->set.subject.model, NOTCH);
    fail_each_allocation(make_and_destroy, &(attempt){wards, cut});
    hssbem_model_destroy(cut);
    move_tool(&wards[0].set, (vec3){1.05, 0.05, 0}, 2);
    move_tool(&wards[1].set, (vec3){1.05, 0.05, 0}, 2);
    assert_same_bits(&wards[0], &wards[1]);
    destroy_ward(&wards[0]);
    destroy_ward(&wards[1]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, what_does_not_fit_is_refused);
    tcase_add_test(tests, a_miss_a_failure_or_a_handover_that_is_dropped_changes_nothing);
}
