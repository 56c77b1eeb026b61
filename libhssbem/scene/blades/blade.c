/* The life of a blade, and its share of each step. */
#include "scene/blades/blade.h"
#include "base/system/traps.h"

/* The row of a bite has as many terms as several others. */
enum { ROWS_PER_BITE = (BITE_POINTS + MAX_SHARED_TERMS - 1) / MAX_SHARED_TERMS };

#define FOR_EACH_STROKE(one, blade)                                                                                    \
    for (stroke * (one) = (blade)->strokes; (one) < (blade)->strokes + MAX_STROKES; (one)++)                           \
        if ((one)->body != HSB_NONE)

static bool has_row(const hssbem_blade *blade, const stroke *one, size_t edge)
{
    return one->body != HSB_NONE && one->edges[edge].is_biting && bite_limit(blade, &one->edges[edge]) > 0;
}

static void note_closing(hssbem_blade *blade)
{
    const double opening = vec3_distance(pose_apply(&blade_part(blade, 0)->in_tool.goal, blade->ends[1]),
                                         pose_apply(&blade_part(blade, 1)->in_tool.goal, blade->ends[1]));
    /* Jaws that tissue holds apart go on closing after they were last sent. */
    const double left = vec3_distance(pose_apply(&blade_part(blade, 0)->in_tool.now, blade->ends[1]),
                                      pose_apply(&blade_part(blade, 1)->in_tool.now, blade->ends[1]));
    const bool lags = opening < left - SKIN * vec3_distance(blade->ends[0], blade->ends[1]);
    blade->is_closing = opening < blade->opening || (blade->is_closing && lags && opening == blade->opening);
    blade->opening = opening;
}

static void begin_step(void *state, hssbem_scene *scene)
{
    (void)scene;
    hssbem_blade *const blade = state;
    blade->force = (vec3){0, 0, 0};
    if (blade->edge_count == MAX_EDGES && blade->member.tool_slot != HSB_NONE) {
        note_closing(blade);
    }
    FOR_EACH_STROKE(one, blade)
    {
        hsb_prepare_stroke(blade, one);
    }
}

static void add_rows(void *state, hssbem_scene *scene)
{
    hssbem_blade *const blade = state;
    for (size_t i = 0; i < (size_t)MAX_STROKES * MAX_EDGES; i++) {
        stroke *const one = &blade->strokes[i / MAX_EDGES];
        sunk_edge *const edge = &one->edges[i % MAX_EDGES];
        if (has_row(blade, one, i % MAX_EDGES)) {
            hsb_bite_add_row(&edge->grip, scene, attachment_key(&blade->member, i), bite_limit(blade, edge));
        }
    }
}

/* A solve under the wrong law has not converged, so the step takes another. */
static void read_rows(void *state, size_t count, const constraint_row *rows)
{
    hssbem_blade *const blade = state;
    hssbem_scene *const scene = blade->member.scene;
    for (const constraint_row *row = rows; row < rows + count; row++) {
        const size_t i = (size_t)(row->key - attachment_key(&blade->member, 0));
        sunk_edge *const edge = &blade->strokes[i / MAX_EDGES].edges[i % MAX_EDGES];
        scene->reached.has_converged &= hsb_bite_judge(&edge->grip, scene, row, bite_limit(blade, edge));
    }
}

static void end_step(void *state, hssbem_scene *scene)
{
    hssbem_blade *const blade = state;
    if (blade->member.tool_slot == HSB_NONE) {
        return;
    }
    FOR_EACH_STROKE(one, blade)
    {
        for (size_t k = 0; k < blade->edge_count; k++) {
            const bite *const grip = &one->edges[k].grip;
            const vec3 force = vec3_scale(has_row(blade, one, k) ? -1 : 0, grip->force);
            tool_add_force(scene->tools[grip->tool], grip->part, bite_position(grip, scene, SAFE), force);
            blade->force = vec3_add(blade->force, force);
        }
        hsb_follow_stroke(blade, one);
    }
    hsb_begin_strokes(blade);
}

static void remove_body(void *state, hssbem_scene *scene, uint32_t slot)
{
    (void)scene;
    hssbem_blade *const blade = state;
    FOR_EACH_STROKE(one, blade)
    {
        if (one->body == slot) {
            hsb_end_stroke(blade, one);
        }
    }
}

static void take_cut(void *state, hssbem_scene *scene, uint32_t slot, const model_transfer *transfer)
{
    (void)transfer;
    hssbem_blade *const blade = state;
    FOR_EACH_STROKE(one, blade)
    {
        for (size_t k = 0; k < blade->edge_count && one->body == slot; k++) {
            bite *const grip = &one->edges[k].grip;
            hsb_bite_fasten(grip, scene, bite_position(grip, scene, SAFE));
            grip->is_sliding = false; /* The tissue may have come free. */
        }
    }
}

static void reset(void *state, hssbem_scene *scene)
{
    (void)scene;
    hssbem_blade *const blade = state;
    blade->force = (vec3){0, 0, 0};
    blade->opening = 0;
    FOR_EACH_STROKE(one, blade)
    {
        hsb_end_stroke(blade, one);
    }
}

static void remove_tool(void *state, hssbem_scene *scene, uint32_t slot)
{
    if (slot == ((attachment *)state)->tool_slot) {
        reset(state, scene);
    }
}

static const scene_hooks HOOKS = {.begin_step = begin_step,
                                  .add_rows = add_rows,
                                  .read_rows = read_rows,
                                  .end_step = end_step,
                                  .remove_body = remove_body,
                                  .remove_tool = remove_tool,
                                  .take_cut = take_cut,
                                  .reset = reset};

/* The first blade of a tool, from this attachment on, or NULL. */
static const hssbem_blade *next_blade(const attachment *member, uint32_t tool_slot)
{
    while (member != NULL && (member->hooks != &HOOKS || member->tool_slot != tool_slot)) {
        member = member->next;
    }
    return (const hssbem_blade *)member;
}

const bite *hsb_find_bite(const hssbem_scene *scene, uint32_t tool_slot, vec3 *total)
{
    const bite *found = NULL;
    *total = (vec3){0, 0, 0};
    for (const hssbem_blade *blade = next_blade(scene->attachments, tool_slot); blade != NULL;
         blade = next_blade(blade->member.next, tool_slot)) {
        *total = vec3_sub(*total, blade->force);
        for (size_t i = 0; i < (size_t)MAX_STROKES * MAX_EDGES && vec3_length(blade->force) > 0; i++) {
            const bite *const grip = &blade->strokes[i / MAX_EDGES].edges[i % MAX_EDGES].grip;
            if (has_row(blade, &blade->strokes[i / MAX_EDGES], i % MAX_EDGES) &&
                (found == NULL || vec3_length(grip->force) > vec3_length(found->force))) {
                found = grip;
            }
        }
    }
    return found;
}

static hssbem_status check_force(double force)
{
    return force == HUGE_VAL ? HSSBEM_OK : hsb_check_positive("the cutting force, unless it is INFINITY,", force);
}

static hssbem_status check_part(const hssbem_scene *scene, uint32_t slot, size_t part)
{
    HSB_TRY(hsb_check_tool_part(scene->tools[slot], part));
    for (const hssbem_blade *other = next_blade(scene->attachments, slot); other != NULL;
         other = next_blade(other->member.next, slot)) {
        if (other->parts[0] == part || other->parts[other->edge_count - 1] == part) {
            return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "part %zu has an edge already: give each edge a part", part);
        }
    }
    return HSSBEM_OK;
}

static hssbem_status create(hssbem_scene *scene, const hssbem_tool *tool, size_t edge_count, const size_t *parts,
                            const double start[3], const double end[3], double force, hssbem_blade **blade)
{
    uint32_t slot;
    HSB_TRY(hsb_scene_find_tool(scene, tool, &slot));
    for (size_t k = 0; k < edge_count; k++) {
        HSB_TRY(check_part(scene, slot, parts[k]));
    }
    HSB_TRY(hsb_check_load("start of the edge", 1, 3, start));
    HSB_TRY(hsb_check_load("end of the edge", 1, 3, end));
    HSB_TRY(hsb_check_positive("the length of the edge", vec3_distance(vec3_load(start), vec3_load(end))));
    HSB_TRY(check_force(force));
    const attachment plan = {
        .hooks = &HOOKS, .row_capacity = ROWS_PER_BITE * MAX_STROKES * edge_count, .tool_slot = slot};
    attachment *member;
    HSB_TRY(hsb_attachment_create(scene, &plan, sizeof plan, sizeof(hssbem_blade) - sizeof plan, &member));
    hssbem_blade *const made = (hssbem_blade *)member;
    made->edge_count = edge_count;
    for (size_t k = 0; k < edge_count; k++) {
        made->parts[k] = (uint32_t)parts[k];
    }
    made->ends[0] = vec3_load(start);
    made->ends[1] = vec3_load(end);
    made->cutting_force = force;
    for (size_t i = 0; i < MAX_STROKES; i++) {
        made->strokes[i].body = HSB_NONE;
    }
    *blade = made;
    return HSSBEM_OK;
}

hssbem_status hssbem_blade_create(hssbem_scene *scene, hssbem_tool *tool, size_t part, const double start[3],
                                  const double end[3], double force, hssbem_blade **blade)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(scene);
    HSB_REQUIRE(blade);
    return create(scene, tool, 1, &part, start, end, force, blade);
}

hssbem_status hssbem_blade_create_scissors(hssbem_scene *scene, hssbem_tool *tool, size_t jaw, size_t other_jaw,
                                           const double start[3], const double end[3], double force,
                                           hssbem_blade **blade)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(scene);
    HSB_REQUIRE(blade);
    if (jaw == other_jaw) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "both jaws are part %zu: scissors need two parts", jaw);
    }
    return create(scene, tool, MAX_EDGES, (size_t[]){jaw, other_jaw}, start, end, force, blade);
}

void hssbem_blade_destroy(hssbem_blade *blade)
{
    if (blade != NULL) {
        reset(blade, blade->member.scene);
        hsb_attachment_destroy(&blade->member);
    }
}

hssbem_status hssbem_blade_set_cutting_force(hssbem_blade *blade, double force)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(blade);
    HSB_TRY(check_force(force));
    blade->cutting_force = force;
    return HSSBEM_OK;
}

hssbem_status hssbem_blade_get_cutting_force(const hssbem_blade *blade, double *force)
{
    HSB_REQUIRE(blade);
    HSB_REQUIRE(force);
    *force = blade->cutting_force;
    return HSSBEM_OK;
}

hssbem_status hssbem_blade_set_switched_on(hssbem_blade *blade, int is_on)
{
    HSB_REQUIRE(blade);
    blade->is_switched_on = is_on != 0;
    return HSSBEM_OK;
}

hssbem_status hssbem_blade_get_switched_on(const hssbem_blade *blade, int *is_on)
{
    HSB_REQUIRE(blade);
    HSB_REQUIRE(is_on);
    *is_on = blade->is_switched_on;
    return HSSBEM_OK;
}

hssbem_status hssbem_blade_get_force(const hssbem_blade *blade, double force[3])
{
    HSB_REQUIRE(blade);
    HSB_REQUIRE(force);
    vec3_store(blade->force, force);
    return HSSBEM_OK;
}

int hssbem_blade_is_in(const hssbem_blade *blade, const hssbem_body *body)
{
    bool is_in = false;
    for (size_t i = 0; blade != NULL && i < MAX_STROKES; i++) {
        const uint32_t slot = blade->strokes[i].body;
        is_in |= slot != HSB_NONE && blade->member.scene->bodies[slot].body == body;
    }
    return is_in;
}
