/* Any bytes are read as a sound mesh, or refused by name. They go through the file that $FUZZ_FILE names, whose
 * extension chooses the reader. */
#include <math.h>

#include "fuzz/fuzz.h"

static void expect_sound(const hssbem_mesh *mesh)
{
    const size_t vertex_count = hssbem_mesh_vertex_count(mesh);
    for (size_t i = 0; i < 3 * vertex_count; i++) {
        EXPECT(isfinite(hssbem_mesh_positions(mesh)[i]));
    }
    for (size_t i = 0; i < 3 * hssbem_mesh_triangle_count(mesh); i++) {
        EXPECT(hssbem_mesh_triangles(mesh)[i] < vertex_count);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *const path = getenv("FUZZ_FILE");
    EXPECT(path != NULL);
    FILE *const stream = fopen(path, "wb");
    EXPECT(stream != NULL && fwrite(data, 1, size, stream) == size && fclose(stream) == 0);

    hssbem_mesh *mesh = NULL;
    const hssbem_status status = hssbem_mesh_read(path, &mesh);
    if (status == HSSBEM_OK) {
        expect_sound(mesh);
    } else {
        EXPECT(status == HSSBEM_ERROR_CORRUPT || status == HSSBEM_ERROR_UNSUPPORTED || status == HSSBEM_ERROR_CAPACITY);
        EXPECT(mesh == NULL && strstr(hssbem_error_message(), path) != NULL);
    }
    hssbem_mesh_destroy(mesh);
    remove(path); /* some file systems flush a file that is overwritten */
    return 0;
}
