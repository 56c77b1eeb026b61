/* The frames of measure.py, written in C. It loads this beside the package, so that both time the very same library. */
#include <hssbem.h>
#include <time.h>

/* Each frame has its own patch of nodes, and a push for each. Returns nonzero if a call fails. */
int run_frames(hssbem_body *body, size_t frame_count, size_t patch_count, const uint32_t *patches, const double *pushes,
               double *displacements, double *seconds);

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

int run_frames(hssbem_body *body, size_t frame_count, size_t patch_count, const uint32_t *patches, const double *pushes,
               double *displacements, double *seconds)
{
    const size_t node_count = hssbem_model_node_count(hssbem_body_model(body));
    for (size_t frame = 0; frame < frame_count; frame++) {
        const size_t first = frame * patch_count;
        const double start = now();
        hssbem_body_clear(body);
        if (hssbem_body_set_displacements(body, patch_count, patches + first, pushes + 3 * first) ||
            hssbem_body_solve(body) || hssbem_body_get_displacements(body, node_count, displacements)) {
            return 1;
        }
        seconds[frame] = now() - start;
    }
    return 0;
}
