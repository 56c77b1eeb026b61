/* The time of a frame, ours and the rivals', for every kind of contact on four organs. */
#include "sections/frames.h"

#include "base/sizes.h"
#include "harness/cache.h"
#include "rivals/dgesv.h"
#include "rivals/finite_elements.h"
#include "rivals/green/green.h"
#include "sections/sections.h"

static const char *const organ_names[ORGAN_COUNT] = {"liver", "liver4", "liver-ct", "kidney"};
const double frame_widths[WIDTH_COUNT] = {0, 0.02, 0.10, 0.25, 0.50};
const double frame_tolerances[TOLERANCE_COUNT] = {DEFAULT_TOLERANCE, TIGHT_TOLERANCE};

/* The bits of a variant. */
enum { JUMPS = 1, SPRINGS = 2, SEVERAL_PATCHES = 4 };

/* dgesv's time does not depend on the contact, so it plays one: a gliding patch of springs on 10%. */
enum { DGESV_WIDTH = 2, DGESV_VARIANT = SPRINGS };
#define DGESV_SECONDS 1.0

typedef struct contestants {
    reference exact;
    hssbem_model *models[TOLERANCE_COUNT]; /* NULL at a tolerance that is left out */
    green_table table;
    finite_elements *tetrahedra;
    bool with_dgesv;
} contestants;

static void measure_cell(contestants *field, size_t width, size_t variant, organ_frames *results)
{
    cell *const result = &results->cells[width][variant];
    const size_t patch_count = variant & SEVERAL_PATCHES ? MAX_PATCHES : 1;
    const size_t node_count = size_max(nodes_in_share(&field->exact, frame_widths[width]), patch_count);
    result->touch = (contact){node_count, patch_count, variant & SPRINGS, variant & JUMPS};
    script scene = script_create(&field->exact, result->touch);
    for (size_t t = 0; t < TOLERANCE_COUNT; t++) {
        if (field->models[t] != NULL) {
            result->ours[t] = play_model(field->models[t], &scene, false);
            if (field->table.entries != NULL) {
                result->green[t] = play_green(&field->table, &scene, fmin(result->ours[t].error, frame_tolerances[t]));
            }
        }
    }
    /* To the tetrahedra, springs are the same work as given displacements, and several patches no less than one. */
    if (field->tetrahedra != NULL && (variant & ~(size_t)JUMPS) == 0) {
        result->tetrahedra = play_finite_elements(field->tetrahedra, &scene);
    }
    if (field->with_dgesv && width == DGESV_WIDTH && variant == DGESV_VARIANT) {
        results->dgesv = play_dgesv(&scene, DGESV_SECONDS);
        results->beside_dgesv = result;
    }
    script_destroy(&scene);
}

static void measure_organ(const settings *run, size_t index, organ_frames *results)
{
    organ subject = organ_open(run, organ_names[index]);
    contestants field = {.exact = reference_open(run, &subject, HSSBEM_METHOD_GALERKIN)};
    results->title = organ_title(&subject);
    results->unknown_count = 3 * field.exact.free_count;
    results->green_bytes = green_byte_count(&field.exact);
    for (size_t t = 0; t < TOLERANCE_COUNT; t++) {
        if (wants_tolerance(run, frame_tolerances[t])) {
            field.models[t] = cached_model(run, &subject, HSSBEM_METHOD_GALERKIN, frame_tolerances[t]);
            results->model_bytes[t] = (double)hssbem_model_byte_count(field.models[t]);
        }
    }
    if (!run->alone) {
        field.table = green_table_create(&field.exact, &field.exact.memory);
        field.tetrahedra = finite_elements_create(&field.exact);
        field.with_dgesv = index < LIVER_COUNT;
    }
    if (field.tetrahedra != NULL) {
        results->tetrahedra_size = finite_elements_size(field.tetrahedra);
    }

    progress("playing frames on %s", results->title.chars);
    for (size_t width = 0; width < WIDTH_COUNT; width++) {
        for (size_t variant = 0; variant < VARIANT_COUNT; variant++) {
            measure_cell(&field, width, variant, results);
        }
    }
    script scene = script_create(&field.exact, (contact){.node_count = FORCES_ONLY_NODES, .patch_count = 1});
    for (size_t t = 0; t < TOLERANCE_COUNT; t++) {
        if (field.models[t] != NULL) {
            results->forces_only[t] = play_model(field.models[t], &scene, true);
        }
        hssbem_model_destroy(field.models[t]);
    }
    script_destroy(&scene);
    finite_elements_destroy(field.tetrahedra);
    reference_close(&field.exact);
    organ_close(&subject);
}

void bench_frames(const settings *run)
{
    arena memory = {0};
    organ_frames *const results = ALLOCATE(&memory, ORGAN_COUNT, organ_frames);
    for (size_t i = 0; i < ORGAN_COUNT; i++) {
        if (wants_organ(run, organ_names[i])) {
            measure_organ(run, i, &results[i]);
        }
    }
    report_frames(run, results);
    hsb_arena_free(&memory);
}
