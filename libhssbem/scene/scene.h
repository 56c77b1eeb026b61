/* The scene handle, from inside, and the seam by which other files take part in its steps.
 *
 * A body or a tool keeps its slot for as long as it is in the scene. The ends of links and contacts name bodies by
 * their slots. */
#ifndef HSB_SCENE_SCENE_H
#define HSB_SCENE_SCENE_H

#include "base/sizes.h"
#include "body/joint.h"
#include "hssbem/scene.h"
#include "scene/tool.h"

enum { MAX_BODIES = HSSBEM_MOST_SCENE_BODIES, MAX_TOOLS = HSSBEM_MOST_SCENE_TOOLS, MAX_EXTENSIONS = 4 };

/* How a body meets one tool or one other body. */
typedef struct pair_rule {
    bool is_ignored;
    bool has_friction; /* of its own */
    double friction;
} pair_rule;

typedef struct scene_body {
    hssbem_body *body; /* NULL in a free slot */
    bool is_enabled;
    bool has_stepped; /* since it was added or reset */
    /* The model's mesh on its points: triangles keep their numbers, and are wound to face out of the material. */
    surface rest;
    /* For each point, a bit for the slot of each tool and each body that it makes no contact with. They start at 0, and
     * only extensions change them. A contact on a triangle goes by its heaviest corner, and either end can excuse it.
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
    link_end ends[2]; /* the second is the world if it is a tool */
    uint32_t tool;    /* its slot, or HSB_NONE */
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

/* What an extension, such as the ties, does at each stage. Any may be NULL. All but `destroy` are frame-safe. */
typedef struct scene_hooks {
    /* Once in a step, before the tools move. */
    void (*begin_step)(void *state, hssbem_scene *scene);
    /* Before each of a step's solves, with the tools where that solve has them. It calls scene_add_link. */
    void (*add_links)(void *state, hssbem_scene *scene);
    /* After each solve, with the links that it added, in their order. Their ends no longer hold slots. */
    void (*read_links)(void *state, hssbem_scene *scene, size_t count, const body_link *links);
    /* Once in a step, when the bodies and the contacts are final: the time to add forces to tools, and to break. */
    void (*end_step)(void *state, hssbem_scene *scene);
    /* After every extension's end_step. */
    void (*publish)(void *state, hssbem_scene *scene);
    /* Just before the slot is freed. */
    void (*remove_body)(void *state, hssbem_scene *scene, uint32_t slot);
    void (*remove_tool)(void *state, hssbem_scene *scene, uint32_t slot);
    /* After the bodies have been reset. */
    void (*reset)(void *state, hssbem_scene *scene);
    /* While the bodies and tools are still there. The remove hooks are not called then. */
    void (*destroy)(void *state, hssbem_scene *scene);
} scene_hooks;

typedef struct scene_extension {
    const scene_hooks *hooks;
    void *state;
    size_t first_link; /* of those that it added to this solve */
    size_t link_count;
} scene_extension;

/* Calls one hook of each extension that has it, with its state and these arguments. */
#define CALL_HOOKS(scene, hook, ...)                                                                                   \
    for (const scene_extension *e_ = (scene)->extensions; e_ < (scene)->extensions + (scene)->extension_count; e_++) { \
        if (e_->hooks->hook != NULL) {                                                                                 \
            e_->hooks->hook(e_->state, __VA_ARGS__);                                                                   \
        }                                                                                                              \
    }

/* All whose size depends on the bodies and on the room for links. */
typedef struct scene_room {
    size_t contact_capacity;
    size_t extra_capacity; /* for the links of extensions */
    body_link *links;
    scene_contact *contacts;
    struct contact_finder *finder;
    joint_solver *solver;
    arena memory;
} scene_room;

struct hssbem_scene {
    scene_body bodies[MAX_BODIES];
    hssbem_tool *tools[MAX_TOOLS]; /* NULL in a free slot */
    uint32_t body_slot_count;      /* the slots from these on have never been used */
    uint32_t tool_slot_count;
    size_t extension_count;
    scene_extension extensions[MAX_EXTENSIONS];

    double budget_seconds;
    size_t budget_iterations;
    size_t asked_contacts; /* 0 for the default room */

    double step_seconds; /* of this step, or the last */
    size_t link_count;
    size_t contact_count;  /* of the last step, in the room: first those that carry a force, then near misses */
    size_t touching_count; /* those that carry a force */
    convergence reached;
    bool is_finished;
    bool has_conflict; /* among the contacts of the last solve */

    scene_room room;
    reference_count *references;
    arena memory;
};

/* Another owner's handle to the same scene, for hssbem_scene_destroy. */
hssbem_scene *hsb_scene_share(const hssbem_scene *scene);

/* Errors: ARGUMENT (it is NULL, or not in the scene). */
hssbem_status hsb_scene_find_body(const hssbem_scene *scene, const hssbem_body *body, uint32_t *slot);
hssbem_status hsb_scene_find_tool(const hssbem_scene *scene, const hssbem_tool *tool, uint32_t *slot);

/* The state that was attached with these hooks, or NULL. */
void *hsb_scene_extension(const hssbem_scene *scene, const scene_hooks *hooks);
/* Once for each table of hooks. */
void hsb_scene_attach(hssbem_scene *scene, const scene_hooks *hooks, void *state);

/* Makes room for this many more links of extensions. The room never shrinks. Errors: MEMORY, CAPACITY. */
hssbem_status hsb_scene_reserve_links(hssbem_scene *scene, size_t more);

/* The next link of this solve, to be filled in whole. Its bodies must be switched on. */
static inline body_link *scene_add_link(hssbem_scene *scene)
{
    return &scene->room.links[scene->link_count++];
}

static inline bool scene_body_is_on(const scene_body *member)
{
    return member->body != NULL && member->is_enabled;
}

/* In every hook of a step the displacements are finished. Elsewhere, call hsb_body_finish_displacements first. */
static inline vec3 scene_point_position(const scene_body *member, uint32_t point)
{
    return vec3_add(member->rest.vertices[point], member->body->answer.displacements[point]);
}

/* The mean, over an end's points, of a vector for each point of its body. */
static inline vec3 link_end_mean(const link_end *end, const vec3 *values)
{
    const vec3 first = vec3_scale(end->weights[0], values[end->points[0]]);
    const vec3 two = vec3_add_scaled(first, end->weights[1], values[end->points[1]]);
    return vec3_add_scaled(two, end->weights[2], values[end->points[2]]);
}

#endif
