/* Any bytes with a valid checksum are refused as a model, or are safe to use. The answers may be nonsense and any call
 * may fail, but none may crash, leak or hang. */
#include <float.h>
#include <math.h>

#include "base/random.h"
#include "fuzz/fuzz.h"
#include "model/archive.h"

/* From docs/model-format.md. */
enum { HEADER_BYTES = 32, SECTION_HEADER_BYTES = 16, ALIGNMENT = 64 };
enum { MOST_SECTIONS = 256, POINT_COUNT = 2, MAX_ITERATIONS = 3, RUNS_PER_RESIZING = 1000 };

typedef struct span {
    uint8_t *bytes;
    size_t size;
} span;

/* Nearly all bytes are matrix entries, so each section gets the same chance, whatever its size. */
static span random_section(span file, uint64_t *seed)
{
    span sections[MOST_SECTIONS] = {file};
    size_t count = 1;
    for (size_t end = HEADER_BYTES; count < MOST_SECTIONS;) {
        const size_t start = size_round_up(end + SECTION_HEADER_BYTES, ALIGNMENT);
        uint64_t size = UINT64_MAX;
        if (start <= file.size) {
            memcpy(&size, file.bytes + start - sizeof size, sizeof size);
        }
        if (start > file.size || size > file.size - start) {
            break;
        }
        sections[count] = (span){file.bytes + start, size};
        count += size > 0;
        end = start + size;
    }
    return sections[random_bits(seed) % count];
}

static void overwrite_a_word(span section, const void *word, size_t size, uint64_t *seed)
{
    if (section.size >= size) {
        memcpy(section.bytes + random_bits(seed) % (section.size / size) * size, word, size);
    }
}

/* It nearly always keeps the size, since a file of another size is never used. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most_size, unsigned seed)
{
    static const double numbers[] = {0,     -1,      1e-30,    1e30,      DBL_TRUE_MIN,
                                     1e200, DBL_MAX, HUGE_VAL, -HUGE_VAL, (double)NAN};
    static const uint32_t indices[] = {0, 1, 2, 3, 7, 16, 64, 255, 65535, INT32_MAX, UINT32_MAX};
    uint64_t state = seed;
    if (size <= HEADER_BYTES || random_bits(&state) % RUNS_PER_RESIZING == 0) {
        return LLVMFuzzerMutate(data, size, most_size);
    }
    const span section = random_section((span){data, size}, &state);
    const double number = numbers[random_bits(&state) % (sizeof numbers / sizeof *numbers)];
    const uint32_t index = indices[random_bits(&state) % (sizeof indices / sizeof *indices)];
    switch (random_bits(&state) % 4) {
    case 0:
        overwrite_a_word(section, &number, sizeof number, &state);
        break;
    case 1:
        overwrite_a_word(section, &(float){(float)number}, sizeof(float), &state);
        break;
    case 2:
        overwrite_a_word(section, &index, sizeof index, &state);
        break;
    default:
        LLVMFuzzerMutate(section.bytes, section.size, section.size);
    }
    return size;
}

/* The seeds are bars about the origin. One point is deep in them, and one is near the surface. */
static const double points[3 * POINT_COUNT] = {0.6, 0.1, 0, -0.3, 0.2, 0.48};

/* `out` has room for six numbers at each node and point, here and below. */
static void use_body(hssbem_body *body, double *out)
{
    const hssbem_model *const model = hssbem_body_model(body);
    const size_t count = hssbem_model_node_count(model);
    const uint32_t last = (uint32_t)count - 1;
    const double push[3] = {0.01, 0.02, -0.03};
    hssbem_body_set_budget(body, 0, MAX_ITERATIONS);
    hssbem_body_set_displacements(body, 1, &last, push);
    hssbem_body_add_forces(body, 1, &(uint32_t){last / 2}, push);
    hssbem_body_add_pressure(body, 1, &(uint32_t){0}, push);
    hssbem_body_add_rows(body, 1, &(uint32_t){last / 3}, NULL, push, NULL, push);
    hssbem_body_set_gravity(body, push);
    hssbem_body_set_cavity_pressure(body, 0, 1);
    hssbem_body_set_free_motions_held(body, 1);
    hssbem_body_solve(body);
    hssbem_body_get_forces(body, count, out);
    hssbem_body_get_compliance(body, 1, &last, NULL, push, out);

    hssbem_body_reserve_releases(body, 1);
    hssbem_body_release_anchors(body, hssbem_model_anchor_count(model) > 0, hssbem_model_anchors(model));
    hssbem_body_set_bone(body, 0, push, NULL);
    hssbem_body_set_large_rotation(body, 1);
    hssbem_body_advance(body, 0.01);
    hssbem_body_get_displacements(body, count, out);
    hssbem_body_get_strain_energy(body, out);
    hssbem_model_get_mode_shape(model, 0, count, out);
}

static void use_probe(hssbem_body *body, double *out)
{
    hssbem_probe *probe = NULL;
    if (hssbem_probe_create(hssbem_body_model(body), POINT_COUNT, points, &probe) == HSSBEM_OK) {
        hssbem_probe_get_displacements(probe, body, POINT_COUNT, out);
        hssbem_probe_get_stresses(probe, body, POINT_COUNT, out);
    }
    hssbem_probe_destroy(probe);
}

static void use_display(hssbem_body *body, double *out)
{
    hssbem_mesh *mesh = NULL;
    hssbem_display *display = NULL;
    hssbem_locator *locator = NULL;
    EXPECT(hssbem_mesh_create(POINT_COUNT, points, 0, NULL, &mesh) == HSSBEM_OK);
    if (hssbem_display_create(hssbem_body_model(body), mesh, &display) == HSSBEM_OK) {
        hssbem_display_get_vertices(display, body, POINT_COUNT, (float[3 * POINT_COUNT]){0}, 0, NULL, 0);
    }
    if (hssbem_locator_create(hssbem_body_model(body), &locator) == HSSBEM_OK) {
        hssbem_locator_update(locator, body);
        hssbem_locator_get_closest_points(locator, POINT_COUNT, points, HUGE_VAL, NULL, NULL, out, NULL, NULL);
    }
    hssbem_locator_destroy(locator);
    hssbem_display_destroy(display);
    hssbem_mesh_destroy(mesh);
}

static void use_scene(hssbem_body *body, double *out)
{
    hssbem_scene *scene = NULL;
    hssbem_tool *ball = NULL;
    EXPECT(hssbem_scene_create(&scene) == HSSBEM_OK && hssbem_tool_create_sphere(0.4, &ball) == HSSBEM_OK);
    hssbem_body_reset(body);
    if (hssbem_scene_add_body(scene, body) == HSSBEM_OK && hssbem_scene_add_tool(scene, ball) == HSSBEM_OK) {
        hssbem_scene_set_budget(scene, 0, MAX_ITERATIONS);
        hssbem_tool_set_friction(ball, 0.3);
        for (int step = 0; step < 2; step++) {
            hssbem_tool_move(ball, (double[]){0.5, 0.1, 0.88 - 0.05 * step}, NULL);
            hssbem_scene_step(scene, 0.01);
        }
        hssbem_scene_get_pressures(scene, body, hssbem_model_node_count(hssbem_body_model(body)), out);
        hssbem_scene_cast_ray(scene, points, points + 3, &(hssbem_body *){NULL}, NULL, NULL, NULL);
    }
    hssbem_tool_destroy(ball);
    hssbem_scene_destroy(scene);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    arena memory = {0};
    char *const bytes = memcpy(HSB_ALLOCATE(&memory, size, char), data, size);
    if (size >= HEADER_BYTES) {
        hsb_archive_seal(&(archive){.bytes = bytes, .offset = size});
    }
    hssbem_model *model = NULL;
    hssbem_body *body = NULL;
    const hssbem_status status = hssbem_model_load_from_memory(size, bytes, &model);
    EXPECT(status == HSSBEM_OK || (status == HSSBEM_ERROR_CORRUPT && model == NULL));
    if (status == HSSBEM_OK && hssbem_body_create(model, &body) == HSSBEM_OK) {
        double *const out = HSB_ALLOCATE(&memory, 6 * (hssbem_model_node_count(model) + POINT_COUNT), double);
        EXPECT(hssbem_model_saved_size(model) == size);
        use_body(body, out);
        use_probe(body, out);
        use_display(body, out);
        use_scene(body, out);
    }
    hssbem_body_destroy(body);
    hssbem_model_destroy(model);
    hsb_arena_free(&memory);
    return 0;
}
