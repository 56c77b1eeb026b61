/* The calls on meshes, their files and their vertices. */
#include <stdio.h>

#include "calls/calls.h"

static void time_shapes(call_log *log, const hssbem_mesh *mesh)
{
    const size_t count = hssbem_mesh_triangle_count(mesh);
    const size_t cells = (size_t)sqrt((double)count / 12);
    const double size[3] = {3, 2, 1};
    const double shear[12] = {1, 0.1, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0};
    hssbem_mesh *made = NULL;
    TIME_AFTER(log, "", hssbem_mesh_destroy(made),
               hssbem_mesh_create(hssbem_mesh_vertex_count(mesh), hssbem_mesh_positions(mesh), count,
                                  hssbem_mesh_triangles(mesh), &made));
    TIME_AFTER(log, "", hssbem_mesh_destroy(made),
               hssbem_mesh_create_box(size, (size_t[]){cells, cells, cells}, &made));
    TIME_AFTER(log, "", hssbem_mesh_destroy(made), hssbem_mesh_create_ellipsoid(size, count, &made));
    TIME_AFTER(log, "", hssbem_mesh_destroy(made), hssbem_mesh_create_crescent(size, 0.2, count, &made));
    TIME_AFTER(log, "", hssbem_mesh_destroy(made), hssbem_mesh_subdivide(mesh, &made));
    TIME_AFTER(log, "", hssbem_mesh_destroy(made), hssbem_mesh_scale(mesh, 2, &made));
    TIME_AFTER(log, "", hssbem_mesh_destroy(made), hssbem_mesh_transform(mesh, shear, &made));
    TIME_AFTER(log, "", hssbem_mesh_destroy(made), hssbem_mesh_mirror(mesh, size, size, &made));
    hssbem_mesh_destroy(made);
    hssbem_report *report = NULL;
    TIME_AFTER(log, "", hssbem_report_destroy(report), hssbem_report_create(mesh, &report));
    hssbem_report_destroy(report);
}

static void time_copies(call_log *log, const specimen *s)
{
    const hssbem_mesh *const mesh = s->subject.mesh;
    const size_t count = hssbem_mesh_triangle_count(mesh);
    arena scratch = {0};
    const double *const uv = ALLOCATE(&scratch, 6 * count, double);
    hssbem_mesh *labelled = NULL;
    hssbem_mesh *made = NULL;
    MUST(hssbem_mesh_to_space(mesh, HSSBEM_SPACE_LPS, &labelled));
    TIME_AFTER(log, "", hssbem_mesh_destroy(made), hssbem_mesh_to_space(labelled, HSSBEM_SPACE_RAS, &made));
    TIME_AFTER(log, "", hssbem_mesh_destroy(made), hssbem_mesh_with_texture_coordinates(mesh, count, uv, &made));
    TIME_AFTER(log, "", hssbem_mesh_destroy(made),
               hssbem_mesh_displace(mesh, s->node_count, (const double *)s->upwards, &made));
    TIME_AFTER(log, "", hssbem_mesh_destroy(made), hssbem_mesh_extract(mesh, s->patch_count, s->patch, &made));
    hssbem_mesh_destroy(made);
    hssbem_mesh_destroy(labelled);
    hsb_arena_free(&scratch);
}

static void time_files(call_log *log, const specimen *s)
{
    static const char *const formats[] = {"obj", "stl", "ply", "off", "vtk"};
    hssbem_mesh *read = NULL;
    for (size_t k = 0; k < sizeof formats / sizeof *formats; k++) {
        const text path = format_text("%s/calls.%s", s->folder, formats[k]);
        TIME(log, formats[k], hssbem_mesh_write(s->subject.mesh, path.chars));
        TIME_AFTER(log, formats[k], hssbem_mesh_destroy(read), hssbem_mesh_read(path.chars, &read));
        check(hssbem_mesh_triangle_count(read) == hssbem_mesh_triangle_count(s->subject.mesh),
              "%s has other triangles than were written", path.chars);
        remove(path.chars);
    }
    hssbem_mesh_destroy(read);
    const text path = format_text("%s/calls.vtk", s->folder);
    TIME(log, "a vector",
         hssbem_mesh_write_with_data(s->subject.mesh, path.chars, 1, (const char *[]){"up"}, (size_t[]){3},
                                     (const double *[]){(const double *)s->upwards}));
    remove(path.chars);
}

static void time_selections(call_log *log, const specimen *s)
{
    const hssbem_mesh *const mesh = s->subject.mesh;
    const double origin[3] = {0};
    const double corner[3] = {1, 1, 1};
    hssbem_mesh *finer = NULL;
    hssbem_selection *on_finer = NULL;
    hssbem_selection *chosen = NULL;
    MUST(hssbem_mesh_subdivide(mesh, &finer));
    MUST(hssbem_selection_create(finer, &on_finer));
    MUST(hssbem_selection_add_half_space(on_finer, origin, corner));
    TIME_AFTER(log, "", hssbem_selection_destroy(chosen), hssbem_selection_create(mesh, &chosen));
    TIME(log, "", hssbem_selection_add_vertices(chosen, s->patch_count, s->patch));
    TIME(log, "", hssbem_selection_add_box(chosen, origin, corner));
    TIME(log, "", hssbem_selection_add_sphere(chosen, origin, 0.06));
    TIME(log, "", hssbem_selection_add_half_space(chosen, origin, corner));
    TIME_AFTER(log, "a mesh 4 times finer", hssbem_selection_clear(chosen),
               hssbem_selection_add_near(chosen, finer, 0.001));
    TIME_AFTER(log, "the same", hssbem_selection_clear(chosen), hssbem_selection_add_selection(chosen, on_finer));
    hssbem_selection_destroy(chosen);
    hssbem_selection_destroy(on_finer);
    hssbem_mesh_destroy(finer);
}

void time_mesh_calls(call_log *log, const specimen *s)
{
    time_shapes(log, s->subject.mesh);
    time_copies(log, s);
    time_files(log, s);
    time_selections(log, s);
}
