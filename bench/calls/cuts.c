/* The calls that cut a model, by a sheet or with a blade, and that take a running scene over to the result. */
#include "calls/calls.h"

static const double STROKE_LENGTH = 0.016;
static const double STROKE_DEPTH = 0.01;
static const double BLADE_RADIUS = 0.0005;

typedef struct cut_scene {
    hssbem_scene *scene;
    hssbem_body *body;
    hssbem_handover *handover;
} cut_scene;

static void close_scene(cut_scene *set)
{
    hssbem_handover_destroy(set->handover);
    hssbem_scene_destroy(set->scene);
    hssbem_body_destroy(set->body);
    *set = (cut_scene){0};
}

static void renew_scene(const specimen *s, cut_scene *set)
{
    close_scene(set);
    set->body = create_linear_body(s);
    MUST(hssbem_scene_create(&set->scene));
    MUST(hssbem_scene_add_body(set->scene, set->body));
    MUST(hssbem_scene_step(set->scene, STEP_SECONDS));
}

static void time_handover(call_log *log, const specimen *s, const hssbem_model *cut)
{
    cut_scene set = {0};
    hssbem_ties *stitches = NULL;
    TIME_AFTER(log, "", renew_scene(s, &set), hssbem_handover_create(set.scene, set.body, cut, &set.handover));
    TIME_ONCE(log, "", hssbem_handover_apply(set.handover));
    TIME_ONCE(log, "first after that", hssbem_scene_step(set.scene, STEP_SECONDS));
    TIME_AFTER(log, "", hssbem_ties_destroy(stitches), hssbem_ties_create_stitches(set.scene, set.body, 0, &stitches));
    hssbem_ties_destroy(stitches);
    close_scene(&set);
}

static void time_fields(call_log *log, const specimen *s, const hssbem_model *cut)
{
    hssbem_display *displays[2] = {NULL, NULL};
    hssbem_probe *probes[2] = {NULL, NULL};
    MUST(hssbem_display_create(s->model, s->subject.mesh, &displays[0]));
    TIME_AFTER(log, "", hssbem_display_destroy(displays[1]), hssbem_display_cut(displays[0], cut, &displays[1]));
    MUST(hssbem_probe_create_on_surface(s->model, &probes[0]));
    TIME_AFTER(log, "on the surface", hssbem_probe_destroy(probes[1]), hssbem_probe_cut(probes[0], cut, &probes[1]));
    for (size_t k = 0; k < 2; k++) {
        hssbem_display_destroy(displays[k]);
        hssbem_probe_destroy(probes[k]);
    }
}

static void time_sheet(call_log *log, const specimen *s)
{
    vec3 corners[4];
    for (size_t k = 0; k < 4; k++) {
        const vec3 offset = {(k % 2 ? 0.5 : -0.5) * STROKE_LENGTH, 0.001, k / 2 ? STROKE_DEPTH : -STROKE_DEPTH};
        corners[k] = vec3_add(specimen_top(s), offset);
    }
    hssbem_mesh *sheet = NULL;
    hssbem_model *cut = NULL;
    MUST(hssbem_mesh_create(4, (const double *)corners, 2, (uint32_t[]){0, 1, 3, 0, 3, 2}, &sheet));
    TIME_AFTER(log, "one stroke", hssbem_model_destroy(cut), hssbem_model_cut(s->model, sheet, &cut));
    check(hssbem_model_node_count(cut) > s->node_count, "the sheet cuts nothing");
    time_fields(log, s, cut);
    time_handover(log, s, cut);
    hssbem_model_destroy(cut);
    hssbem_mesh_destroy(sheet);
}

/* The tip goes down into the organ, along it, and then rests, so that the cutter takes the sheet however coarse the
 * mesh is. */
static void draw_blade(const specimen *s, hssbem_tool *tool, size_t step)
{
    const double share = (double)step / MAX_SAMPLES;
    const vec3 offset = {STROKE_LENGTH * clamp(2 * share - 0.7, 0, 1), 0.001, STROKE_DEPTH * fmax(0.2 - 4 * share, -1)};
    const vec3 tip = vec3_add(specimen_top(s), offset);
    MUST(hssbem_tool_move(tool, XYZ(tip), NULL));
}

static void time_stroke(call_log *log, const specimen *s, const cut_scene *set, hssbem_tool *tool)
{
    hssbem_cutter *cutter = NULL;
    hssbem_mesh *swept = NULL;
    hssbem_body *changed = NULL;
    int has_work = 0;
    TIME_AFTER(log, "", hssbem_cutter_destroy(cutter), hssbem_cutter_create(set->scene, &cutter));
    for (size_t step = 0; step < MAX_SAMPLES; step++) {
        draw_blade(s, tool, step);
        start_sample(log);
        MUST(hssbem_scene_step(set->scene, STEP_SECONDS));
        end_sample(log);
    }
    record_call(log, "hssbem_scene_step", "cutting");
    TIME_AFTER(log, "", hssbem_mesh_destroy(swept), hssbem_cutter_copy_sheet(cutter, set->body, &swept));
    TIME_ONCE(log, "sets a sheet aside", hssbem_cutter_update(cutter, NULL, &has_work));
    TIME_ONCE(log, "one stroke", hssbem_cutter_run(cutter, NULL, NULL));
    TIME_ONCE(log, "hands over", hssbem_cutter_update(cutter, &changed, &has_work));
    check(changed == set->body, "the blade cuts nothing");
    hssbem_mesh_destroy(swept);
    hssbem_cutter_destroy(cutter);
}

static void time_blade(call_log *log, const specimen *s)
{
    const double tip[3] = {0};
    const double heel[3] = {0, 0, 3 * STROKE_DEPTH};
    cut_scene set = {0};
    hssbem_tool *tool = NULL;
    hssbem_blade *blade = NULL;
    renew_scene(s, &set);
    MUST(hssbem_tool_create_capsule(BLADE_RADIUS, tip, heel, &tool));
    draw_blade(s, tool, 0);
    MUST(hssbem_scene_add_tool(set.scene, tool));
    TIME_AFTER(log, "", hssbem_blade_destroy(blade), hssbem_blade_create(set.scene, tool, 0, tip, heel, 1, &blade));
    MUST(hssbem_blade_set_switched_on(blade, 1));
    time_stroke(log, s, &set, tool);
    hssbem_blade_destroy(blade);
    hssbem_tool_destroy(tool);
    close_scene(&set);
}

void time_cut_calls(call_log *log, const specimen *s)
{
    time_sheet(log, s);
    time_blade(log, s);
}
