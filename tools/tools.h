/* The spheres and planes that the options of solve move against a body. */
#ifndef TOOLS_TOOLS_H
#define TOOLS_TOOLS_H

#include "command.h"
#include "geometry.h"

typedef struct moving_tool {
    const given_option *option;
    hssbem_tool *tool;
    double radius; /* It is infinite for a plane. */
    size_t leg_count;
    vector *path; /* its start, and the end of each leg */
} moving_tool;

typedef struct toolbox {
    hssbem_scene *scene; /* with the body and the tools; NULL if there are none */
    size_t count;
    moving_tool *tools;
    size_t most_legs;
} toolbox;

/* The body must already have all its rows. */
toolbox read_tools(const arguments *given, hssbem_body *body);
/* Destroys the tools and their scene, and leaves the toolbox empty. */
void put_away_tools(toolbox *box);

/* Sends each tool to this share of its path, of which each leg is an equal part, and lets the time pass. Returns
 * whether the step finished, which it also does when the organ stops a tool. */
bool step_tools(const toolbox *box, double share, double seconds);

#endif
