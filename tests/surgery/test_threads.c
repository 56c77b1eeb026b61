/* The hand-over between threads. scripts/sanitize runs these under ThreadSanitizer, so the threads pace each other
 * only by relaxed atomics, which order nothing and so hide no race. */
#include <pthread.h>
#include <sched.h>

#include "scene/haptics/mailbox.h"
#include "surgery/hand.h"

enum { LETTER_COUNT = 100000, LETTER_WORDS = 32, STEP_COUNT = 300 };

typedef struct letter_box {
    mailbox post;
    unsigned letters[MAILBOX_SLOTS][LETTER_WORDS];
} letter_box;

static void *write_letters(void *context)
{
    letter_box *const shared = context;
    for (unsigned number = 1; number <= LETTER_COUNT; number++) {
        for (size_t k = 0; k < LETTER_WORDS; k++) {
            shared->letters[shared->post.writing][k] = number;
        }
        mailbox_send(&shared->post);
    }
    return NULL;
}

START_TEST(values_arrive_whole_and_in_order_up_to_the_last)
{
    letter_box shared = {0};
    mailbox_open(&shared.post);
    pthread_t writer;
    ck_assert_int_eq(pthread_create(&writer, NULL, write_letters, &shared), 0);
    size_t faults = 0;
    for (unsigned last = 0; last < LETTER_COUNT;) {
        const bool is_new = mailbox_receive(&shared.post);
        const unsigned *const letter = shared.letters[shared.post.reading];
        faults += is_new ? letter[0] <= last : letter[0] != last;
        last = letter[0];
        for (size_t k = 0; k < LETTER_WORDS; k++) {
            faults += letter[k] != last;
        }
    }
    pthread_join(writer, NULL);
    ck_assert_uint_eq(faults, 0);
}
END_TEST

typedef struct loops {
    hssbem_haptics *haptics;
    atomic_size_t step_count;
    atomic_size_t ticked_step; /* the step count that the device saw last */
    vec3 force;
    vec3 proxy;
    unsigned device_failures;
    unsigned drawing_failures;
} loops;

static size_t peek(const atomic_size_t *count)
{
    return atomic_load_explicit(count, memory_order_relaxed);
}

/* It goes down in the first half of the steps, and rests in the second. */
static pose press(double share)
{
    return placed_at((vec3){0.035, 0, BALL_RADIUS + 0.002 - 0.014 * fmin(share, 0.5)});
}

static void *run_device(void *context)
{
    loops *const shared = context;
    for (size_t step = 0; step < STEP_COUNT; step = peek(&shared->step_count)) {
        const vec3 at = press((double)step / STEP_COUNT).position;
        shared->device_failures |= hssbem_haptics_update(shared->haptics, (double)step * STAGE_SECONDS, XYZ(at), NULL,
                                                         INTO(shared->force), NULL);
        atomic_store_explicit(&shared->ticked_step, step, memory_order_relaxed);
        sched_yield();
    }
    return NULL;
}

static void *run_drawing(void *context)
{
    loops *const shared = context;
    while (peek(&shared->step_count) < STEP_COUNT) {
        shared->drawing_failures |= hssbem_haptics_get_proxy(shared->haptics, INTO(shared->proxy), NULL);
        sched_yield();
    }
    return NULL;
}

START_TEST(three_threads_come_to_agree_on_force_and_pose)
{
    organ slab = add_block(NULL, (vec3){0, -0.025, -0.03}, (vec3){0.06, 0.025, 0}, (vec3){4, 3, 2}, 0.45, 0);
    station place = open_station(&slab, &(hand_plan){.path = press, .young = ORGAN_YOUNG, .friction = 0.3});
    loops shared = {0};
    ASSERT_OK(hssbem_haptics_create(place.scene, place.tool, 10, 1000, 0.1, 2, &shared.haptics));
    pthread_t device;
    pthread_t drawing;
    ck_assert_int_eq(pthread_create(&device, NULL, run_device, &shared), 0);
    ck_assert_int_eq(pthread_create(&drawing, NULL, run_drawing, &shared), 0);
    for (size_t step = 0; step < STEP_COUNT; step++) {
        while (peek(&shared.ticked_step) + 1 < step) {
            sched_yield();
        }
        take_steps(place.scene, 1);
        atomic_store_explicit(&shared.step_count, step + 1, memory_order_relaxed);
    }
    pthread_join(device, NULL);
    pthread_join(drawing, NULL);
    ck_assert_uint_eq(shared.device_failures | shared.drawing_failures, 0);

    vec3 force;
    vec3 position;
    ASSERT_OK(hssbem_tool_get_force(place.tool, INTO(force), NULL));
    ASSERT_OK(hssbem_tool_get_pose(place.tool, INTO(position), NULL));
    ASSERT_OK(hssbem_haptics_get_proxy(shared.haptics, INTO(shared.proxy), NULL));
    ck_assert_double_gt(force.z, 0.01);
    ASSERT_NEAR(shared.force, force, 0.02 * force.z);
    ASSERT_NEAR(shared.proxy, position, 1e-5);
    hssbem_haptics_destroy(shared.haptics);
    close_station(&place);
    destroy_organ(&slab);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, values_arrive_whole_and_in_order_up_to_the_last);
    tcase_add_test(tests, three_threads_come_to_agree_on_force_and_pose);
}
