/* Meshes come back as they were written, in any locale, and a failed write leaves the old file. */
#include <dirent.h>
#include <locale.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "io/files.h"

static const char *const exact_names[] = {"a.obj", "a.off", "a.ply", "a.VTK"};

static hssbem_mesh *awkward_mesh(void)
{
    /* The last vertex is not used. */
    const double positions[] = {0.1, 1.0 / 3, -0.0, 1e9 + 1e-7, 5e-324, 1.5, -1e300, 2, 3, 7, 8, 9};
    hssbem_mesh *mesh = NULL;
    ASSERT_OK(hssbem_mesh_create(4, positions, 2, (const uint32_t[]){2, 0, 1, 1, 0, 2}, &mesh));
    return mesh;
}

static hssbem_mesh *ellipsoid(void)
{
    hssbem_mesh *mesh = NULL;
    ASSERT_OK(hssbem_mesh_create_ellipsoid((const double[]){3, 2, 1}, 2000, &mesh));
    return mesh;
}

static void assert_file_holds(const char *name, const hssbem_mesh *mesh)
{
    hssbem_mesh *copy = NULL;
    ASSERT_OK(hssbem_mesh_read(name, &copy));
    ck_assert_uint_eq(hssbem_mesh_vertex_count(copy), hssbem_mesh_vertex_count(mesh));
    ck_assert_uint_eq(hssbem_mesh_triangle_count(copy), hssbem_mesh_triangle_count(mesh));
    ck_assert_mem_eq(hssbem_mesh_positions(copy), hssbem_mesh_positions(mesh),
                     3 * hssbem_mesh_vertex_count(mesh) * sizeof(double));
    ck_assert_mem_eq(hssbem_mesh_triangles(copy), hssbem_mesh_triangles(mesh),
                     3 * hssbem_mesh_triangle_count(mesh) * sizeof(uint32_t));
    hssbem_mesh_destroy(copy);
}

static size_t files_in_folder(void)
{
    struct dirent **entries = NULL;
    const int count = scandir(".", &entries, NULL, NULL);
    for (int i = 0; i < count; i++) {
        free(entries[i]);
    }
    free((void *)entries);
    return (size_t)count - 2;
}

START_TEST(every_bit_comes_back)
{
    hssbem_mesh *meshes[] = {awkward_mesh(), ellipsoid(), NULL};
    ASSERT_OK(hssbem_mesh_create(1, (const double[]){1, 2, 3}, 0, NULL, &meshes[2]));
    for (size_t m = 0; m < 3; m++) {
        ASSERT_OK(hssbem_mesh_write(meshes[m], exact_names[_i]));
        assert_file_holds(exact_names[_i], meshes[m]);
        hssbem_mesh_destroy(meshes[m]);
    }
}
END_TEST

START_TEST(stl_comes_back_welded_and_in_floats)
{
    hssbem_mesh *mesh = ellipsoid();
    ASSERT_OK(hssbem_mesh_write(mesh, "a.stl"));
    ASSERT_OK(hssbem_mesh_write(mesh, "a.ply"));
    const measures exact = measure_file("a.ply");
    const measures rounded = measure_file("a.stl");
    ck_assert(rounded.vertex_count == exact.vertex_count && rounded.triangle_count == exact.triangle_count);
    ck_assert_double_eq_tol(rounded.volume, exact.volume, 1e-5);
    hssbem_mesh_destroy(mesh);
    mesh = awkward_mesh();
    ASSERT_FAILS(hssbem_mesh_write(mesh, "a.stl"), HSSBEM_ERROR_UNSUPPORTED, "vertex 2");
    hssbem_mesh_destroy(mesh);
}
END_TEST

START_TEST(vtk_has_the_arrays_under_escaped_names)
{
    hssbem_mesh *mesh = NULL;
    ASSERT_OK(hssbem_mesh_create(1, (const double[]){1, 2, 3}, 0, NULL, &mesh));
    const char *const names[] = {"u", "5% strain\n", "force"};
    const double *const values[] = {(const double[]){4, 5, 6}, (const double[]){7}, (const double[]){8, 9, 10}};
    ASSERT_OK(hssbem_mesh_write_with_data(mesh, "a.vtk", 3, names, (const size_t[]){3, 1, 3}, values));
    bytes expected = {.big_endian = true};
    add_text(&expected, "POINT_DATA 1\nVECTORS u double\n");
    add_numbers(&expected, "f8", "4 5 6");
    add_text(&expected, "\nSCALARS 5%25%20strain%0A double 1\nLOOKUP_TABLE default\n");
    add_numbers(&expected, "f8", "7");
    add_text(&expected, "\nFIELD FieldData 1\nforce 3 1 double\n");
    add_numbers(&expected, "f8", "8 9 10");
    add_text(&expected, "\n");
    size_t size = 0;
    const char *const written = contents_of("a.vtk", &size);
    ck_assert_mem_eq(written + size - expected.size, expected.data, expected.size);
    assert_file_holds("a.vtk", mesh);

    const size_t ones[] = {1, 1};
    const double *const not_a_number[] = {(const double[]){(double)NAN}};
    const hssbem_status wrong = HSSBEM_ERROR_ARGUMENT;
    ASSERT_FAILS(hssbem_mesh_write_with_data(mesh, "b.ply", 1, names, ones, values), HSSBEM_ERROR_UNSUPPORTED, ".vtk");
    ASSERT_FAILS(hssbem_mesh_write_with_data(mesh, "b.vtk", 1, names, ones, not_a_number), wrong, "NaN");
    ASSERT_FAILS(hssbem_mesh_write_with_data(mesh, "b.vtk", 1, names, (const size_t[]){0}, values), wrong, "width");
    ASSERT_FAILS(hssbem_mesh_write_with_data(mesh, "b.vtk", 1, (const char *[]){""}, ones, values), wrong, "name");
    ASSERT_FAILS(hssbem_mesh_write_with_data(mesh, "b.vtk", 2, (const char *[]){"u", "u"}, ones, values), wrong,
                 "both");
    ASSERT_FAILS(hssbem_mesh_write(mesh, "b.vtp"), HSSBEM_ERROR_UNSUPPORTED, "end the name in");
    ASSERT_FAILS(hssbem_mesh_write(mesh, "none/b.obj"), HSSBEM_ERROR_NOT_FOUND, "none/b.obj");
    ck_assert_uint_eq(files_in_folder(), 1);
    hssbem_mesh_destroy(mesh);
}
END_TEST

/* A machine need not have such a locale, so localedef makes one of numbers alone. */
static bool enter_comma_locale(void)
{
    write_text("comma.txt", "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3;3\nEND LC_NUMERIC\n");
    const pid_t child = fork();
    if (child == 0) {
        execlp("localedef", "localedef", "--quiet", "-c", "-i", "./comma.txt", "./comma", (char *)NULL);
        _exit(EXIT_FAILURE);
    }
    char folder[256];
    ck_assert(waitpid(child, NULL, 0) == child && getcwd(folder, sizeof folder) != NULL);
    return setenv("LOCPATH", folder, 1) == 0 && setlocale(LC_NUMERIC, "comma") != NULL;
}

START_TEST(a_decimal_comma_in_the_host_changes_nothing)
{
    if (!enter_comma_locale()) {
        puts("skipped: the decimal comma, since localedef could not make a locale");
        fflush(stdout);
        return;
    }
    hssbem_mesh *const mesh = awkward_mesh();
    for (size_t n = 0; n < 2; n++) {
        ASSERT_OK(hssbem_mesh_write(mesh, exact_names[n]));
        ck_assert_ptr_null(strchr(contents_of(exact_names[n], NULL), ','));
        assert_file_holds(exact_names[n], mesh);
    }
    ck_assert_double_eq(strtod("1,5", NULL), 1.5);
    hssbem_mesh_destroy(mesh);
    setlocale(LC_NUMERIC, "C");
}
END_TEST

START_TEST(a_write_that_runs_out_of_room_leaves_the_old_file_alone)
{
    hssbem_mesh *const mesh = ellipsoid();
    write_text("a.obj", "old");
    struct rlimit usual;
    ck_assert(getrlimit(RLIMIT_FSIZE, &usual) == 0 && signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){10000, usual.rlim_max});
    const hssbem_status status = hssbem_mesh_write(mesh, "a.obj");
    setrlimit(RLIMIT_FSIZE, &usual);
    ASSERT_FAILS(status, HSSBEM_ERROR_IO, "cannot write a.obj: File too large");
    ck_assert_str_eq(contents_of("a.obj", NULL), "old");
    ck_assert_uint_eq(files_in_folder(), 1);
    hssbem_mesh_destroy(mesh);
}
END_TEST

static hssbem_status die_halfway(FILE *stream, const void *text)
{
    fputs(text, stream);
    fflush(stream);
    _exit(EXIT_SUCCESS);
}

START_TEST(a_process_that_dies_leaves_the_old_file)
{
    write_text("a.obj", "old");
    const pid_t child = fork();
    if (child == 0) {
        _exit((int)hsb_write_file("a.obj", die_halfway, "new"));
    }
    int status = -1;
    ck_assert(waitpid(child, &status, 0) == child && status == 0);
    ck_assert_str_eq(contents_of("a.obj", NULL), "old");
}
END_TEST

START_TEST(links_and_permissions_are_kept)
{
    hssbem_mesh *const mesh = awkward_mesh();
    struct stat about;
    umask(027);
    ck_assert(mkdir("in", 0700) == 0 && symlink("../target.obj", "in/link.obj") == 0);
    ASSERT_OK(hssbem_mesh_write(mesh, "in/link.obj"));
    ck_assert(stat("target.obj", &about) == 0 && (about.st_mode & ACCESSPERMS) == 0640);
    ck_assert(chmod(write_text("target.obj", "old"), 0604) == 0);
    ASSERT_OK(hssbem_mesh_write(mesh, "in/link.obj"));
    ck_assert(stat("target.obj", &about) == 0 && (about.st_mode & ACCESSPERMS) == 0604);
    ck_assert(lstat("in/link.obj", &about) == 0 && S_ISLNK(about.st_mode));
    assert_file_holds("target.obj", mesh);
    ck_assert(symlink("loop.obj", "loop.obj") == 0 && mkdir("folder.obj", 0700) == 0);
    ASSERT_FAILS(hssbem_mesh_write(mesh, "loop.obj"), HSSBEM_ERROR_IO, "symbolic link");
    ASSERT_FAILS(hssbem_mesh_write(mesh, "folder.obj"), HSSBEM_ERROR_IO, "directory");
    hssbem_mesh_destroy(mesh);
}
END_TEST

void add_tests(TCase *tests)
{
    use_scratch_folder(tests);
    tcase_add_loop_test(tests, every_bit_comes_back, 0, sizeof exact_names / sizeof *exact_names);
    tcase_add_test(tests, stl_comes_back_welded_and_in_floats);
    tcase_add_test(tests, vtk_has_the_arrays_under_escaped_names);
    tcase_add_test(tests, a_decimal_comma_in_the_host_changes_nothing);
    tcase_add_test(tests, a_write_that_runs_out_of_room_leaves_the_old_file_alone);
    tcase_add_test(tests, a_process_that_dies_leaves_the_old_file);
    tcase_add_test(tests, links_and_permissions_are_kept);
}
