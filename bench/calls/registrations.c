/* The calls that fit a body to what was seen of it, and that carry an image along. */
#include "calls/calls.h"

enum { LANDMARK_COUNT = 10 };

static const double NOISE = 0.0005;

/* The upper half of the surface, as the body's answer has it. */
static hssbem_mesh *create_view(const specimen *s, hssbem_body *body)
{
    const surface *const shape = &s->subject.mesh->surface;
    arena scratch = {0};
    uint32_t *const upper = ALLOCATE(&scratch, shape->triangle_count, uint32_t);
    size_t count = 0;
    for (uint32_t t = 0; t < shape->triangle_count; t++) {
        upper[count] = t;
        count += surface_centroid(shape, t).z > 0;
    }
    hssbem_mesh *moved = NULL;
    hssbem_mesh *seen = NULL;
    MUST(hssbem_body_get_displacements(body, s->node_count, s->results));
    MUST(hssbem_mesh_displace(s->subject.mesh, s->node_count, s->results, &moved));
    MUST(hssbem_mesh_extract(moved, count, upper, &seen));
    hssbem_mesh_destroy(moved);
    hsb_arena_free(&scratch);
    return seen;
}

static void time_fits(call_log *log, const specimen *s, hssbem_body *body)
{
    const double *const points = (const double *)s->inner_points;
    hssbem_mesh *const seen = create_view(s, body);
    hssbem_registration *fitter = NULL;
    TIME_AFTER(log, "", hssbem_registration_destroy(fitter), hssbem_registration_create(s->model, &fitter));
    TIME(log, "", hssbem_registration_set_cloud(fitter, s->node_count, hssbem_mesh_positions(seen), NOISE));
    TIME(log, "half of it", hssbem_registration_set_surface(fitter, seen, NOISE));
    TIME_AFTER(log, "first", (hssbem_registration_restart(fitter), hssbem_body_reset(body)),
               hssbem_registration_fit(fitter, body));
    TIME(log, "later", hssbem_registration_fit(fitter, body));
    check(hssbem_registration_mean_distance(fitter) < NOISE, "the fit misses the surface");
    TIME_ONCE(log, "10", hssbem_registration_set_landmarks(fitter, LANDMARK_COUNT, points, points, NOISE));
    hssbem_registration_destroy(fitter);
    hssbem_mesh_destroy(seen);
}

void time_registration_calls(call_log *log, const specimen *s)
{
    hssbem_body *const body = create_linear_body(s);
    hssbem_warp *warp = NULL;
    solve_anew(s, body);
    TIME_AFTER(log, "", hssbem_warp_destroy(warp), hssbem_warp_create(body, &warp));
    TIME(log, "", hssbem_warp_get_displacements(warp, s->node_count, (const double *)s->inner_points, s->results));
    hssbem_warp_destroy(warp);
    time_fits(log, s, body);
    hssbem_body_destroy(body);
}
