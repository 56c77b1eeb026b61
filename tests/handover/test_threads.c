/* A worker makes and destroys handovers while steps go on. scripts/sanitize runs this under ThreadSanitizer. */
#include <pthread.h>
#include <stdatomic.h>

#include "handover/theatre.h"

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

static void take_step(const ward *r, size_t step)
{
    send_tool(r->set.tool, placed_at((vec3){1.1, 0.05 * sin((double)step), 0}));
    take_steps(r->set.scene, 1);
}

START_TEST(a_worker_gives_the_bits_of_the_same_calls_in_line)
{
    enum { MAX_STEPS = 10 };
    ward wards[2] = {make_ward(), make_ward()};
    errand work = {.scene = wards->set.scene, .body = wards->set.subject.body};
    for (size_t k = 0; k < 2; k++) {
        hssbem_model *const cut = k == 0 ? cut_model(hssbem_body_model(work.body), NOTCH) : NULL;
        work.cut = cut;
        atomic_store(&work.is_done, false);
        pthread_t worker;
        ck_assert_int_eq(pthread_create(&worker, NULL, run_errand, &work), 0);
        size_t step_count = 0;
        do {
            take_step(&wards[0], step_count++);
        } while (step_count < MAX_STEPS && !atomic_load_explicit(&work.is_done, memory_order_relaxed));
        pthread_join(worker, NULL);
        ck_assert_int_eq(work.status, HSSBEM_OK);
        for (size_t step = 0; step < step_count; step++) {
            take_step(&wards[1], step);
        }
        if (cut != NULL) {
            ASSERT_OK(hssbem_handover_apply(work.handover));
            hand_over(work.scene, &wards[0].set.subject, cut); /* The body has it, so this only tells the test. */
            cut_organ(wards[1].set.scene, &wards[1].set.subject, NOTCH);
        }
        assert_same_bits(&wards[0], &wards[1]);
    }
    destroy_ward(&wards[0]);
    destroy_ward(&wards[1]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_worker_gives_the_bits_of_the_same_calls_in_line);
}
