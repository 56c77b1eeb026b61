/* The calls that read a body between its nodes: displays, probes, landmarks and locators. */
#include "calls/calls.h"

static void solve_whole(const specimen *s, hssbem_body *body)
{
    solve_anew(s, body);
    MUST(hssbem_body_get_forces(body, s->node_count, s->results));
    MUST(hssbem_body_get_displacements(body, s->node_count, s->results));
}

static void time_displays(call_log *log, const specimen *s, hssbem_body *body)
{
    const hssbem_mesh *const mesh = s->subject.mesh;
    const size_t count = s->node_count;
    float *const vertices = (float *)s->results;
    hssbem_mesh *inner = NULL;
    hssbem_display *display = NULL;
    MUST(hssbem_mesh_create(count, (const double *)s->inner_points, hssbem_mesh_triangle_count(mesh),
                            hssbem_mesh_triangles(mesh), &inner));
    TIME_AFTER(log, "", hssbem_display_destroy(display), hssbem_display_create(s->model, mesh, &display));
    TIME(log, "", hssbem_display_set_normals(display, count, (const double *)s->upwards));
    TIME_AFTER(log, "", solve_whole(s, body),
               hssbem_display_get_vertices(display, body, count, vertices, 24, vertices + 3, 24));
    TIME_AFTER(log, "", hssbem_display_destroy(display), hssbem_display_create_inside(s->model, inner, &display));
    TIME_AFTER(log, "inside", solve_whole(s, body),
               hssbem_display_get_vertices(display, body, count, vertices, 24, vertices + 3, 24));
    hssbem_display_destroy(display);
    hssbem_mesh_destroy(inner);
}

static void time_probes(call_log *log, const specimen *s, hssbem_body *body)
{
    const size_t count = s->node_count;
    const double *const points = (const double *)s->inner_points;
    hssbem_probe *probe = NULL;
    TIME_AFTER(log, "", hssbem_probe_destroy(probe),
               hssbem_probe_create_for_displacements(s->model, count, points, &probe));
    TIME_AFTER(log, "", hssbem_probe_destroy(probe), hssbem_probe_create(s->model, count, points, &probe));
    TIME_AFTER(log, "", solve_whole(s, body), hssbem_probe_get_displacements(probe, body, count, s->results));
    TIME_AFTER(log, "", solve_whole(s, body), hssbem_probe_get_strains(probe, body, count, s->results));
    TIME_AFTER(log, "", solve_whole(s, body), hssbem_probe_get_stresses(probe, body, count, s->results));
    TIME_AFTER(log, "", hssbem_probe_destroy(probe), hssbem_probe_create_on_surface(s->model, &probe));
    TIME_AFTER(log, "on the surface", solve_whole(s, body), hssbem_probe_get_stresses(probe, body, count, s->results));
    TIME(log, "", hssbem_stress_get_von_mises(count, s->results, s->results + 6 * count));
    TIME(log, "values", hssbem_stress_get_principal(count, s->results, s->results + 6 * count, NULL));
    hssbem_probe_destroy(probe);
}

static void time_locating(call_log *log, const specimen *s, hssbem_body *body)
{
    enum { LANDMARK_COUNT = 10 };
    const double *const points = (const double *)s->inner_points;
    hssbem_locator *locator = NULL;
    hssbem_landmarks *landmarks = NULL;
    TIME_AFTER(log, "", hssbem_locator_destroy(locator), hssbem_locator_create(s->model, &locator));
    TIME_AFTER(log, "", solve_whole(s, body), hssbem_locator_update(locator, body));
    TIME(log, "",
         hssbem_locator_get_closest_points(locator, s->node_count, points, INFINITY, NULL, NULL, s->results, NULL,
                                           NULL));
    TIME_AFTER(log, "10", hssbem_landmarks_destroy(landmarks),
               hssbem_landmarks_create(s->model, LANDMARK_COUNT, points, &landmarks));
    MUST(hssbem_body_reserve_landmarks(body, landmarks, 0));
    TIME_AFTER(log, "10", hssbem_body_clear(body),
               hssbem_body_add_landmarks(body, landmarks, LANDMARK_COUNT, NULL, NULL, points));
    hssbem_landmarks_destroy(landmarks);
    hssbem_locator_destroy(locator);
}

void time_field_calls(call_log *log, const specimen *s)
{
    hssbem_body *const body = create_linear_body(s);
    time_displays(log, s, body);
    time_probes(log, s, body);
    time_locating(log, s, body);
    hssbem_body_destroy(body);
}
