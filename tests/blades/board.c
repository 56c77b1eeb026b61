/* Sets up the block and the knife, and plays the host. */
#include "blades/board.h"

#include "model/model.h"

hssbem_model *whole_block;

hssbem_builder *block_builder(void)
{
    return make_builder(box_mesh(BLOCK_SIZE, 6, 5, 3), (organ_recipe){.poisson = 0.45, .anchored_below = -0.029});
}

void build_block(void)
{
    hssbem_builder *const builder = block_builder();
    ASSERT_OK(hssbem_model_build(builder, &whole_block));
    hssbem_builder_destroy(builder);
}

void destroy_block(void)
{
    hssbem_model_destroy(whole_block);
}

board open_board(const hssbem_model *model, vec3 knife_position, size_t delay)
{
    const vec3 ends[2] = {{0, 0, 0}, {0, 0, KNIFE_LENGTH}};
    board set = {.scene = new_scene(), .knife = capsule_tool(0.0005, ends[0], ends[1]), .delay = delay};
    set.sent = knife_position;
    ASSERT_OK(hssbem_body_create(model, &set.body));
    ASSERT_OK(hssbem_scene_add_body(set.scene, set.body));
    ASSERT_OK(hssbem_tool_teleport(set.knife, XYZ(set.sent), NULL));
    ASSERT_OK(hssbem_scene_add_tool(set.scene, set.knife));
    ASSERT_OK(hssbem_blade_create(set.scene, set.knife, 0, XYZ(ends[0]), XYZ(ends[1]), CUTTING_FORCE, &set.blade));
    ASSERT_OK(hssbem_cutter_create(set.scene, &set.cutter));
    return set;
}

/* The scene goes first, since handles may be destroyed in any order. */
void close_board(board *set)
{
    hssbem_scene_destroy(set->scene);
    hssbem_cutter_destroy(set->cutter);
    hssbem_tool_destroy(set->knife);
    hssbem_blade_destroy(set->blade);
    hssbem_body_destroy(set->body);
}

void step_board(board *set)
{
    const vec3 before = tool_force(set->knife);
    ASSERT_OK(hssbem_tool_move(set->knife, XYZ(set->sent), NULL));
    ASSERT_OK(hssbem_scene_step(set->scene, STAGE_SECONDS));
    set->largest_force = fmax(set->largest_force, vec3_length(tool_force(set->knife)));
    if (set->has_just_changed) {
        set->largest_jolt = fmax(set->largest_jolt, vec3_distance(tool_force(set->knife), before));
    }
    if (set->delay == NEVER) {
        return;
    }
    if (set->owes_run && set->waited++ == set->delay) {
        ASSERT_OK(hssbem_cutter_run(set->cutter, NULL, NULL));
        set->owes_run = false;
        set->waited = 0;
    }
    hssbem_body *changed = NULL;
    int has_work = 0;
    ASSERT_OK(hssbem_cutter_update(set->cutter, &changed, &has_work));
    set->owes_run |= has_work != 0;
    set->has_just_changed = changed != NULL;
    set->cut_count += changed != NULL;
}

void move_knife(board *set, vec3 to)
{
    for (size_t left = (size_t)ceil(vec3_distance(set->sent, to) / 0.0005); left > 0; left--) {
        set->sent = vec3_add_scaled(set->sent, 1 / (double)left, vec3_sub(to, set->sent));
        step_board(set);
    }
}

void wait_for_cuts(board *set)
{
    for (size_t i = 0; i < 200 && !hssbem_cutter_is_idle(set->cutter); i++) {
        step_board(set);
    }
    ck_assert(hssbem_cutter_is_idle(set->cutter));
    step_board(set);
}

double wound_area(const hssbem_body *body)
{
    const hssbem_mesh *const mesh = hssbem_body_model(body)->mesh;
    double area = 0;
    for (size_t t = 0; mesh->twins != NULL && t < mesh->surface.triangle_count; t++) {
        area += mesh->twins[t] < t ? vec3_length(surface_area_normal(&mesh->surface, t)) : 0;
    }
    return area;
}

vec3 node_position(hssbem_body *body, uint32_t node)
{
    vec3 moved;
    ASSERT_OK(hssbem_body_get_node_displacements(body, 1, &node, INTO(moved)));
    return vec3_add(hssbem_body_model(body)->node_positions[node], moved);
}
