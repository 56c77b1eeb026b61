/* Three threads, each at its own rate: a device that replays a recorded path at 1 kHz, the scene, and a display of
 * 10,000 triangles. It prints the device's time, position and force at every tick, for plotting.
 *
 *     haptic_loop [--quick] > ticks.txt */
#include <hssbem.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { DEVICE_HERTZ = 1000, SCENE_HERTZ = 100, DISPLAY_HERTZ = 60 };
enum { DISPLAY_TRIANGLES = 10000, DISPLAY_VERTICES = DISPLAY_TRIANGLES / 2 + 2 };
static const double RADII[3] = {0.06, 0.04, 0.03};

/* Where the hand was, every quarter of a second: it taps the organ, strokes it, and comes back. */
static const double RECORDING[][3] = {{0, 0, 0.045},    {0, 0, 0.031},        {0, 0, 0.042},
                                      {-0.02, 0, 0.04}, {-0.02, 0.004, 0.03}, {0, 0.006, 0.031},
                                      {0.02, 0, 0.029}, {0.02, -0.004, 0.04}, {0, 0, 0.045}};
enum { TICKS_PER_SAMPLE = DEVICE_HERTZ / 4, TICKS = (sizeof RECORDING / sizeof *RECORDING - 1) * TICKS_PER_SAMPLE };

typedef struct simulator {
    hssbem_scene *scene;
    hssbem_body *body;
    hssbem_tool *probe;
    hssbem_haptics *haptics;
    hssbem_display *display;
    hssbem_body *snapshot;
    atomic_bool snapshot_is_full; /* while it is, the snapshot is the display's */
    atomic_bool is_over;
    atomic_bool has_failed;

    double positions[TICKS][3];
    double forces[TICKS][3];
    float vertices[DISPLAY_VERTICES][6]; /* stands in for a vertex buffer */
    double proxy[3];
    size_t step_count;
    size_t frame_count;
} simulator;

/* Each thread has its own last message, so the one that fails prints it. */
static void check(simulator *sim, hssbem_status status)
{
    if (status != HSSBEM_OK) {
        fprintf(stderr, "%s\n", hssbem_error_message());
        sim->has_failed = sim->is_over = 1;
    }
}

/* Sleeps until one period after the last beat, which starts as {0}. */
static void keep_time(struct timespec *beat, long hertz)
{
    const long second = 1000000000;
    if (beat->tv_sec == 0) {
        clock_gettime(CLOCK_MONOTONIC, beat);
    }
    beat->tv_nsec += second / hertz;
    beat->tv_sec += beat->tv_nsec / second;
    beat->tv_nsec %= second;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    const long wait = (beat->tv_sec - now.tv_sec) * second + beat->tv_nsec - now.tv_nsec;
    if (wait > 0) { /* macOS has no clock_nanosleep, which would take the beat itself. */
        nanosleep(&(struct timespec){wait / second, wait % second}, NULL);
    }
}

/* A real one would read the position from the driver, and give it the force. This scene is in metres, as CHAI3D
 * is; OpenHaptics reports millimetres. */
static void *run_device(void *context)
{
    simulator *const sim = context;
    struct timespec beat = {0};
    for (size_t tick = 0; tick < TICKS && !sim->is_over; tick++) {
        const double(*const samples)[3] = RECORDING + tick / TICKS_PER_SAMPLE;
        const double share = (1 - cos(M_PI * (double)(tick % TICKS_PER_SAMPLE) / TICKS_PER_SAMPLE)) / 2;
        for (size_t k = 0; k < 3; k++) {
            sim->positions[tick][k] = samples[0][k] + share * (samples[1][k] - samples[0][k]);
        }
        check(sim, hssbem_haptics_update(sim->haptics, (double)tick / DEVICE_HERTZ, sim->positions[tick], NULL,
                                         sim->forces[tick], NULL));
        keep_time(&beat, DEVICE_HERTZ);
    }
    sim->is_over = 1;
    return NULL;
}

static void *run_display(void *context)
{
    simulator *const sim = context;
    for (struct timespec beat = {0}; !sim->is_over; keep_time(&beat, DISPLAY_HERTZ)) {
        if (sim->snapshot_is_full) {
            check(sim, hssbem_display_get_vertices(sim->display, sim->snapshot, DISPLAY_VERTICES, sim->vertices[0],
                                                   sizeof *sim->vertices, sim->vertices[0] + 3, sizeof *sim->vertices));
            sim->snapshot_is_full = 0;
            sim->frame_count++;
        }
        check(sim, hssbem_haptics_get_proxy(sim->haptics, sim->proxy, NULL));
    }
    return NULL;
}

static void run_scene(simulator *sim)
{
    for (struct timespec beat = {0}; !sim->is_over; keep_time(&beat, SCENE_HERTZ)) {
        check(sim, hssbem_scene_step(sim->scene, 1.0 / SCENE_HERTZ));
        sim->step_count++;
        if (!sim->snapshot_is_full) {
            check(sim, hssbem_body_copy_answer(sim->body, sim->snapshot));
            sim->snapshot_is_full = 1;
        }
    }
}

static int make_organ(simulator *sim, size_t triangle_count)
{
    hssbem_mesh *coarse = NULL;
    hssbem_mesh *fine = NULL;
    hssbem_selection *base = NULL;
    hssbem_builder *builder = NULL;
    hssbem_model *model = NULL;
    const int failed = hssbem_mesh_create_ellipsoid(RADII, triangle_count, &coarse) ||
                       hssbem_mesh_create_ellipsoid(RADII, DISPLAY_TRIANGLES, &fine) ||
                       hssbem_selection_create(coarse, &base) ||
                       hssbem_selection_add_half_space(base, (double[]){0, 0, -0.02}, (double[]){0, 0, -1}) ||
                       hssbem_builder_create(coarse, 8000, 0.45, &builder) ||
                       hssbem_builder_fix(builder, hssbem_selection_count(base), hssbem_selection_vertices(base)) ||
                       hssbem_builder_set_refinement(builder, 0, 0) || hssbem_model_build(builder, &model) ||
                       hssbem_body_create(model, &sim->body) || hssbem_body_create(model, &sim->snapshot) ||
                       hssbem_display_create(model, fine, &sim->display);
    hssbem_model_destroy(model);
    hssbem_builder_destroy(builder);
    hssbem_selection_destroy(base);
    hssbem_mesh_destroy(fine);
    hssbem_mesh_destroy(coarse);
    return failed;
}

/* The device is a Touch, with the limits that CHAI3D gives it: 3.3 N, 400 N/m, and no torque. */
static int make_scene(simulator *sim)
{
    return hssbem_scene_create(&sim->scene) || hssbem_scene_add_body(sim->scene, sim->body) ||
           hssbem_tool_create_sphere(0.008, &sim->probe) || hssbem_tool_set_friction(sim->probe, 0.2) ||
           hssbem_tool_move(sim->probe, RECORDING[0], NULL) || hssbem_scene_add_tool(sim->scene, sim->probe) ||
           hssbem_haptics_create(sim->scene, sim->probe, 3.3, 400, 0, 0, &sim->haptics);
}

static void run_threads(simulator *sim)
{
    void *(*const loops[2])(void *) = {run_device, run_display};
    pthread_t threads[2];
    size_t started = 0;
    while (started < 2 && pthread_create(&threads[started], NULL, loops[started], sim) == 0) {
        started++;
    }
    if (started < 2) {
        fputs("A thread could not be started.\n", stderr);
        sim->has_failed = sim->is_over = 1;
    }
    run_scene(sim);
    while (started > 0) {
        pthread_join(threads[--started], NULL);
    }
}

static void print_ticks(const simulator *sim)
{
    double work = 0;
    double largest = 0;
    puts("# seconds, position (m), force (N)");
    for (size_t tick = 0; tick < TICKS; tick++) {
        const double *const at = sim->positions[tick];
        const double *const force = sim->forces[tick];
        printf("%.3f %.6f %.6f %.6f %.5f %.5f %.5f\n", (double)tick / DEVICE_HERTZ, at[0], at[1], at[2], force[0],
               force[1], force[2]);
        for (size_t k = 0; k < 3; k++) {
            work -= force[k] * (sim->positions[(tick + 1) % TICKS][k] - at[k]);
        }
        largest = fmax(largest, hypot(force[0], hypot(force[1], force[2])));
    }
    fprintf(stderr, "%d ticks, %zu steps and %zu frames. The force reached %.2f N, and the hand put in %.3f mJ.\n",
            TICKS, sim->step_count, sim->frame_count, largest, 1000 * work);
}

int main(int argc, char **argv)
{
    static simulator sim;
    const int is_quick = argc > 1 && strcmp(argv[1], "--quick") == 0;
    if (make_organ(&sim, is_quick ? 300 : 1500) || make_scene(&sim)) {
        fprintf(stderr, "%s\n", hssbem_error_message());
        sim.has_failed = 1;
    } else {
        run_threads(&sim);
    }
    if (!sim.has_failed) {
        print_ticks(&sim);
    }
    hssbem_haptics_destroy(sim.haptics);
    hssbem_display_destroy(sim.display);
    hssbem_tool_destroy(sim.probe);
    hssbem_body_destroy(sim.snapshot);
    hssbem_body_destroy(sim.body);
    hssbem_scene_destroy(sim.scene);
    return sim.has_failed;
}
