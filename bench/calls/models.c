/* The calls that build, save and load a model. */
#include <stdio.h>

#include "calls/calls.h"
#include "harness/machine.h"

static void renew_builder(const organ *subject, hssbem_builder **builder)
{
    hssbem_builder_destroy(*builder);
    *builder = organ_builder(subject, DEFAULT_TOLERANCE);
}

static void time_building(call_log *log, specimen *s)
{
    const organ *const subject = &s->subject;
    const vec3 top = specimen_top(s);
    const double edge = 0.4 / sqrt((double)s->node_count);
    hssbem_mesh *tumour = NULL;
    hssbem_builder *builder = NULL;
    MUST(hssbem_mesh_create_ellipsoid((double[]){0.015, 0.012, 0.01}, 100, &tumour));
    TIME_AFTER(log, "", hssbem_builder_destroy(builder), hssbem_builder_create(subject->mesh, 1, 0.3, &builder));
    TIME_AFTER(log, "", renew_builder(subject, &builder),
               hssbem_builder_refine_region(builder, XYZ(top), 0.03, edge / 4));
    TIME_AFTER(log, "", renew_builder(subject, &builder), hssbem_builder_add_cavity(builder, tumour));
    TIME_AFTER(log, "", renew_builder(subject, &builder),
               hssbem_builder_add_inclusion(builder, tumour, 10 * subject->young, 0.3, 0));
    MUST(hssbem_builder_add_bone(builder, subject->anchor_count, subject->anchors));
    MUST(hssbem_builder_set_density(builder, 1000));
    MUST(hssbem_builder_set_mode_count(builder, MODE_COUNT));
    use_all_cores();
    TIME(log, "", hssbem_builder_estimate(builder, s->results, NULL));
    TIME_AFTER(log, "on all cores", hssbem_model_destroy(s->model), hssbem_model_build(builder, &s->model));
    use_one_core();
    TIME(log, "", hssbem_model_matches(s->model, builder) ? HSSBEM_OK : HSSBEM_ERROR_ARGUMENT);
    hssbem_builder_destroy(builder);
    hssbem_mesh_destroy(tumour);
}

void time_model_calls(call_log *log, specimen *s)
{
    time_building(log, s);
    const text path = format_text("%s/calls.hssbem", s->folder);
    const size_t size = hssbem_model_saved_size(s->model);
    char *const bytes = ALLOCATE(&s->memory, size, char);
    hssbem_model *loaded = NULL;
    TIME(log, "", hssbem_model_save(s->model, path.chars));
    TIME_AFTER(log, "", hssbem_model_destroy(loaded), hssbem_model_load(path.chars, &loaded));
    TIME(log, "", hssbem_model_save_to_memory(s->model, size, bytes));
    TIME_AFTER(log, "", hssbem_model_destroy(loaded), hssbem_model_load_from_memory(size, bytes, &loaded));
    TIME(log, "", hssbem_model_get_mode_shape(loaded, 0, s->node_count, s->results));
    hssbem_model_destroy(loaded);
    remove(path.chars);
}
