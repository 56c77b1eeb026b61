/* Writes the inputs that fuzzing starts from into the working directory. Their extensions say whose they are. */
#include <stdio.h>

#include "io/pyramids.h"
#include "support/organ.h"

START_TEST(write_meshes)
{
    static const char *const names[] = {"own.obj", "own.stl", "own.off", "own.ply", "own.vtk"};
    hssbem_mesh *const mesh = box_mesh((vec3){1, 2, 3}, 1, 1, 1);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        ASSERT_OK(hssbem_mesh_write(mesh, names[i]));
    }
    hssbem_mesh_destroy(mesh);

    for (size_t i = 0; i < PYRAMID_COUNT; i++) {
        bytes file;
        char name[64];
        snprintf(name, sizeof name, "%zu_%s", i, make_pyramid(i, &file));
        write_bytes(name, file.data, file.size);
    }
}
END_TEST

START_TEST(write_tables)
{
    write_text("own.cgroup", "3 4\n0::/a/b\n1:cpu,memory:/a\ntotal_rss 5\n1 0 0:1 / /a\\040 rw - cgroup2 none rw\n"
                             "2 0 0:2 /a / rw shared:1 - cgroup none rw,cpu,memory\n");
    write_text("vertices.txt", "# anchors\n1 2 3\r\n4\n");
    write_text("loads.txt", "vertex,x,y,z\n0,1,2.5,-3e2\n\"7\",0,0,1 # last\n");
    write_text("springs.txt", "Case 7, in RAS\n,node,k (N/mm),dr,da,ds\n,,,mm,mm,mm\n0,3,\"0,5\",1,2,3\n");
    write_text("fcsv.txt", "# Markups fiducial file version = 5.8\n# CoordinateSystem = 0\n# columns = id,x,y,z\n"
                           "1,-10,-8,0,0,0,0,1,1,1,0,F-1,,,2,0\n");
    write_text("markups.txt",
               "{\"markups\":[{\"coordinateSystem\":\"RAS\",\"coordinateUnits\":[\"um\"],\"controlPoints\":"
               "[{\"label\":\"a\",\"position\":[1,2,3],\"positionStatus\":\"defined\"},{}]}]}");
    write_text("landmarks.txt", "name;X (mm);y_mm;z;dx;dy;dz\nfork;1;2;3;4;5;6\n");
}
END_TEST

static void save_model(hssbem_builder *builder, const char *name)
{
    organ built = build_organ(builder);
    ASSERT_OK(hssbem_model_save(built.model, name));
    destroy_organ(&built);
}

static hssbem_mesh *bar(size_t cells)
{
    return box_mesh((vec3){2, 1, 1}, cells, 1, 1);
}

/* Between them they have every kind of section. They are tiny, since each run uses one in every way. */
START_TEST(write_models)
{
    const organ_recipe anchored = {.poisson = 0.5, .anchored_below = -1};
    save_model(make_builder(bar(10), anchored), "anchored.hssbem");
    save_model(make_builder(joined_mesh(bar(1), bar(1), (vec3){0, 1.01, 0}), (organ_recipe){0.3, NO_ANCHORS, 0, NULL}),
               "two_free.hssbem");

    hssbem_builder *builder = make_builder(bar(3), anchored);
    ASSERT_OK(hssbem_builder_set_method(builder, HSSBEM_METHOD_COLLOCATION));
    save_model(builder, "collocation.hssbem");

    hssbem_mesh *const lump = sphere_mesh(0.4, 8);
    hssbem_mesh *const hole = sphere_mesh(0.15, 8);
    builder = make_builder(bar(2), anchored);
    ASSERT_OK(hssbem_builder_add_inclusion(builder, lump, 3 * ORGAN_YOUNG, 0.3, 2));
    ASSERT_OK(hssbem_builder_add_cavity(builder, hole));
    ASSERT_OK(hssbem_builder_set_density(builder, 1));
    ASSERT_OK(hssbem_builder_set_mode_count(builder, 3));
    ASSERT_OK(hssbem_builder_add_bone(builder, 1, &(uint32_t){0}));
    save_model(builder, "full.hssbem");
    hssbem_mesh_destroy(lump);
    hssbem_mesh_destroy(hole);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, write_meshes);
    tcase_add_test(tests, write_tables);
    tcase_add_test(tests, write_models);
}
