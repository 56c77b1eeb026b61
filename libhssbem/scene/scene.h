/* The scene handle, from inside.
 *
 * A body or a tool keeps its slot for as long as it is in the scene. Sites and the terms of rows name bodies by their
 * slots. */
#ifndef HSB_SCENE_SCENE_H
#define HSB_SCENE_SCENE_H

#include "base/sizes.h"
#include "body/anchors.h"
#include "body/joint.h"
#include "hssbem/scene.h"
#include "scene/tool.h"

enum { MAX_BODIES = HSSBEM_MOST_SCENE_BODIES, MAX_TOOLS = HSSBEM_MOST_SCENE_TOOLS };

/* A weighted mean of three points of one part of a body. The points are the model's, not its nodes. */
typedef struct surface_site {
    uint32_t body; /* Its slot, or HSB_NONE for the world, whose displacement is 0. */
    uint32_t points[3];
    double weights[3];
} surface_site;

/* How a body meets one tool or one other body. */
typedef struct pair_rule {
    bool is_ignored;
    bool has_friction; /* of its own */
    double friction;
} pair_rule;

typedef struct scene_body {
    hssbem_body *body; /* NULL in a free slot */
    const body_solution *solution;
    bool is_enabled;
    bool has_stepped; /* since it was added or reset */
    /* The model's mesh on its points: triangles keep their numbers, and are wound to face out of the material. */
    surface rest;
    /* For each point, a bit for the slot of each tool and each body that it makes no contact with. They start at 0, and
     * only attachments change them. A contact on a triangle goes by its heaviest corner, and either end can excuse it.
     */
    uint32_t *excused_tools;
    uint32_t *excused_bodies;

    pair_rule with_tools[MAX_TOOLS];
    pair_rule with_bodies[MAX_BODIES];
    struct hull *hull;
    struct tool_watch *tool_watches[MAX_TOOLS];
    struct body_watch *body_watches[MAX_BODIES]; /* of its points against the other's surface */
    arena memory;
} scene_body;

/* A place where a body touches, or nearly touches, a tool or a body. */
typedef struct scene_contact {
    surface_site ends[2]; /* the second is the world if it is a tool */
    uint32_t tool;        /* its slot, or HSB_NONE */
    uint32_t part;
    vec3 position;
    vec3 normal; /* into the first body */
    vec3 force;  /* on the first body; 0 if they do not touch */
    double gap;  /* it closes at minus the compliance times the normal force */
    double compliance;
    double friction;
    bool slides;

    /* What the next search for contacts goes on. */
    uint32_t triangle; /* under a tip or under another body's vertex */
    uint64_t key;
    vec3 slip;     /* of the first end over the second, since it last stuck or since the stride began */
    plane on_tool; /* the plane that it is kept in front of, in the frame of the part */
} scene_contact;

/* All whose size depends on the bodies and on the capacity for rows. */
typedef struct scene_workspace {
    size_t contact_capacity;
    size_t attached_capacity; /* This many rows may come from attachments. */
    row_store rows;
    scene_contact *contacts;
    struct contact_finder *finder;
    joint_solver *solver;
    arena memory;
} scene_workspace;

struct hssbem_scene {
    scene_body bodies[MAX_BODIES];
    hssbem_tool *tools[MAX_TOOLS]; /* NULL in a free slot */
    uint32_t body_slot_count;      /* the slots from these on have never been used */
    uint32_t tool_slot_count;
    struct attachment *attachments; /* They are a list, in the order in which they were made. */
    uint32_t attachment_serial;     /* That of the newest. */

    double budget_seconds;
    size_t budget_iterations;
    size_t asked_contacts; /* 0 for the default room */

    double step_seconds;   /* of this step, or the last */
    size_t contact_count;  /* of the last step, in the room: first those that carry a force, then near misses */
    size_t touching_count; /* those that carry a force */
    convergence reached;
    bool is_finished;
    bool has_conflict; /* among the contacts of the last solve */

    scene_workspace work;
    reference_count *references;
    arena memory;
};

/* Another owner's handle to the same scene, for hssbem_scene_destroy. */
hssbem_scene *hsb_scene_share(const hssbem_scene *scene);

/* Errors: ARGUMENT (it is NULL, or not in the scene). */
hssbem_status hsb_scene_find_body(const hssbem_scene *scene, const hssbem_body *body, uint32_t *slot);
hssbem_status hsb_scene_find_tool(const hssbem_scene *scene, const hssbem_tool *tool, uint32_t *slot);

/* Makes the capacity for rows of attachments at least this large. Errors: MEMORY, CAPACITY. */
hssbem_status hsb_scene_reserve_rows(hssbem_scene *scene, size_t count);

/* Adds a row for this solve, on the first site's displacement less the second's. Only the second may be the world, and
 * their bodies must be switched on. The caller fills in each direction, target and compliance. */
constraint_row *hsb_scene_add_row(hssbem_scene *scene, uint64_t key, row_law law, uint32_t direction_count,
                                  const surface_site sites[2]);

static inline bool scene_body_is_on(const scene_body *member)
{
    return member->body != NULL && member->is_enabled;
}

/* Coulomb's coefficient between the body and the tool in these slots. */
static inline double scene_tool_friction(const hssbem_scene *scene, uint32_t body, uint32_t tool)
{
    const pair_rule *const rule = &scene->bodies[body].with_tools[tool];
    return rule->has_friction ? rule->friction : scene->tools[tool]->friction;
}

/* In every hook of a step the displacements are finished. Elsewhere, call hsb_body_finish_displacements first. */
static inline vec3 scene_point_position(const scene_body *member, uint32_t point)
{
    return vec3_add(member->rest.vertices[point], member->solution->displacements[point]);
}

/* The mean, over an end's points, of a vector for each point of its body. */
static inline vec3 site_mean(const surface_site *end, const vec3 *values)
{
    const vec3 first = vec3_scale(end->weights[0], values[end->points[0]]);
    const vec3 two = vec3_add_scaled(first, end->weights[1], values[end->points[1]]);
    return vec3_add_scaled(two, end->weights[2], values[end->points[2]]);
}

#endif
