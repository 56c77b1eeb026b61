/* Bodies that share a model do not act on each other. scripts/sanitize runs this under ThreadSanitizer. */
#include <pthread.h>

#include "properties/specimen.h"

enum { THREAD_COUNT = 8, ROUNDS = 3, STEPS = 5 };

typedef struct job {
    const specimen *shared;
    hssbem_status status;
    response loaded[ROUNDS];
    vec3 poked[SPECIMEN_NODES];
    double tool_force[3];
} job;

static hssbem_status poke(job *own)
{
    hssbem_scene *scene = NULL;
    hssbem_body *body = NULL;
    hssbem_tool *ball = NULL;
    hssbem_status status;
    (void)((status = hssbem_scene_create(&scene)) || (status = hssbem_body_create(own->shared->model, &body)) ||
           (status = hssbem_tool_create_sphere(0.5, &ball)) || (status = hssbem_tool_set_friction(ball, 0.3)) ||
           (status = hssbem_body_set_large_rotation(body, 1)) || (status = hssbem_scene_add_body(scene, body)) ||
           (status = hssbem_scene_add_tool(scene, ball)));
    for (int step = 0; status == HSSBEM_OK && step < STEPS; step++) {
        (void)((status = hssbem_tool_move(ball, (double[]){0.02 * step, 0, 1.55 - 0.1 * step}, NULL)) ||
               (status = hssbem_scene_step(scene, 0.05)) ||
               (status = hssbem_tool_get_force(ball, own->tool_force, NULL)) ||
               (status = hssbem_body_get_displacements(body, SPECIMEN_NODES, &own->poked->x)));
    }
    hssbem_tool_destroy(ball);
    hssbem_body_destroy(body);
    hssbem_scene_destroy(scene);
    return status;
}

static void *work(void *context)
{
    job *const own = context;
    own->status = poke(own);
    for (uint64_t round = 0; own->status == HSSBEM_OK && round < ROUNDS; round++) {
        const specimen_load load = random_load(own->shared, round);
        own->status = respond(own->shared, &load, true, &own->loaded[round]);
    }
    return NULL;
}

START_TEST(eight_threads_each_give_the_bits_of_one)
{
    const specimen shared = make_specimen(WITH_CAVITY, 20, no_disguise);
    job *const jobs = TEST_ARRAY(THREAD_COUNT + 1, job);
    pthread_t threads[THREAD_COUNT];
    for (size_t t = 0; t < THREAD_COUNT; t++) {
        jobs[t].shared = &shared;
        ck_assert_int_eq(pthread_create(&threads[t], NULL, work, &jobs[t]), 0);
    }
    for (size_t t = 0; t < THREAD_COUNT; t++) {
        ck_assert_int_eq(pthread_join(threads[t], NULL), 0);
    }

    /* Last, so that the threads meet whatever is set up on first use. */
    job *const alone = &jobs[THREAD_COUNT];
    alone->shared = &shared;
    work(alone);
    ASSERT_OK(alone->status);
    ck_assert_double_gt(alone->tool_force[2], 0);
    for (size_t t = 0; t < THREAD_COUNT; t++) {
        ck_assert_mem_eq(&jobs[t], alone, sizeof *alone);
    }
    hssbem_model_destroy(shared.model);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, eight_threads_each_give_the_bits_of_one);
}
