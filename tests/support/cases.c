/* Reading the reference cases. */
#include "support/cases.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"

numbers case_numbers(const char *name, const char *file, const char *label)
{
    arena memory = {0};
    file_contents contents;
    ASSERT_OK(hsb_read_file(shared_path("cases/%s/%s.txt", name, file), SIZE_MAX, &memory, &contents));
    numbers found = {0, TEST_ARRAY(contents.size, double)};
    char *end = strstr(contents.bytes, label) + strlen(label);
    for (const char *next = NULL; next != end; found.count += next != end) {
        next = end;
        found.values[found.count] = strtod(next, &end);
    }
    hsb_arena_free(&memory);
    return found;
}

hssbem_builder *case_builder(const char *name)
{
    hssbem_mesh *mesh;
    hssbem_builder *builder;
    ASSERT_OK(hssbem_mesh_read(shared_path("cases/%s/mesh.off", name), &mesh));
    ASSERT_OK(hssbem_builder_create(mesh, case_numbers(name, "values", "young").values[0],
                                    case_numbers(name, "values", "poisson").values[0], &builder));
    hssbem_mesh_destroy(mesh);
    ASSERT_OK(hssbem_builder_set_density(builder, case_numbers(name, "values", "density").values[0]));
    const numbers fixed = case_numbers(name, "fixed", "");
    for (size_t i = 0; i < fixed.count; i++) {
        ASSERT_OK(hssbem_builder_fix(builder, 1, &(uint32_t){(uint32_t)fixed.values[i]}));
    }
    return builder;
}

void add_case_lift(const char *name, hssbem_body *body)
{
    const numbers lift = case_numbers(name, "lift_forces", "");
    for (const double *row = lift.values; row < lift.values + lift.count; row += 4) {
        ASSERT_OK(hssbem_body_add_forces(body, 1, &(uint32_t){(uint32_t)row[0]}, row + 1));
    }
}
