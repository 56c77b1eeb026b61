/* Makes tools, and moves them along their paths. */
#include "tools.h"

#include <stdlib.h>

#include "console.h"
#include "values.h"

static moving_tool make_tool(const given_option *option, size_t most_legs)
{
    moving_tool made = {.option = option, .radius = HUGE_VAL, .path = ALLOCATE(most_legs + 1, vector)};
    double numbers[6];
    if (is_named(option, "sphere-tool")) {
        parse_numbers(option, 4, numbers);
        check_option(option, hssbem_tool_create_sphere(numbers[3], &made.tool));
        made.radius = numbers[3];
    } else {
        parse_numbers(option, 6, numbers);
        check_option(option, hssbem_tool_create_plane(numbers + 3, &made.tool));
    }
    made.path[0] = vector_at(numbers, 0);
    return made;
}

static moving_tool *tool_before(const toolbox *box, const given_option *option)
{
    if (box->count == 0) {
        fail(EXIT_USAGE, "--%s needs a tool before it, such as --sphere-tool X,Y,Z,R", option->entry->name);
    }
    return &box->tools[box->count - 1];
}

toolbox read_tools(const arguments *given, hssbem_body *body)
{
    toolbox box = {.tools = ALLOCATE(given->count, moving_tool)};
    for (const given_option *option = given->options; option < given->options + given->count; option++) {
        if (is_named(option, "sphere-tool") || is_named(option, "plane-tool")) {
            box.tools[box.count++] = make_tool(option, given->count);
        } else if (is_named(option, "friction")) {
            check_option(option, hssbem_tool_set_friction(tool_before(&box, option)->tool, parse_number(option)));
        } else if (is_named(option, "move")) {
            moving_tool *const moved = tool_before(&box, option);
            double leg[3];
            parse_numbers(option, 3, leg);
            moved->path[moved->leg_count + 1] = plus(moved->path[moved->leg_count], 1, vector_at(leg, 0));
            moved->leg_count++;
            box.most_legs = moved->leg_count > box.most_legs ? moved->leg_count : box.most_legs;
        }
    }
    if (box.count > 0) {
        check(hssbem_scene_create(&box.scene));
        check_option(box.tools[0].option, hssbem_scene_add_body(box.scene, body));
    }
    for (size_t t = 0; t < box.count; t++) {
        check_option(box.tools[t].option, hssbem_scene_add_tool(box.scene, box.tools[t].tool));
    }
    return box;
}

void put_away_tools(toolbox *box)
{
    hssbem_scene_destroy(box->scene);
    for (size_t t = 0; t < box->count; t++) {
        hssbem_tool_destroy(box->tools[t].tool);
        free(box->tools[t].path);
    }
    free(box->tools);
    *box = (toolbox){0};
}

bool step_tools(const toolbox *box, double share, double seconds)
{
    for (const moving_tool *moved = box->tools; moved < box->tools + box->count; moved++) {
        const double legs = share * (double)moved->leg_count;
        const vector from = moved->path[(size_t)floor(legs)];
        const vector to = moved->path[(size_t)ceil(legs)];
        double position[3];
        vector_put(position, 0, plus(from, legs - floor(legs), plus(to, -1, from)));
        check_option(moved->option, hssbem_tool_move(moved->tool, position, NULL));
    }
    int is_finished = 0;
    check(hssbem_scene_step(box->scene, seconds));
    check(hssbem_scene_get_convergence(box->scene, NULL, NULL, &is_finished));
    return is_finished != 0;
}
