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
#include "scene/contact/contacts.h"
#include "scene/tool.h"

enum { MAX_BODIES = HSSBEM_MOST_SCENE_BODIES, MAX_TOOLS = HSSBEM_MOST_SCENE_TOOLS };

/* How a body meets one tool or one other body. */
typedef struct pair_rule {
    bool is_ignored;
    bool has_friction; /* It has a coefficient of its own. */
    double friction;
    bool is_apart;       /* They are known not to overlap. Of two bodies, only the one in the lower slot says so. */
    uint32_t sunk_parts; /* A bit for each part of a tool that has cut its way in, and so makes no contact. */
} pair_rule;

typedef struct scene_body {
    hssbem_body *body; /* NULL in a free slot */
    const body_solution *solution;
    bool is_enabled;
    bool has_stepped; /* since it was added or reset */
    relief shape;
    surface rest; /* That of the relief. */

    collider shell; /* Its number is the slot. */
    bool is_placed; /* The shell has a safe place. */
    vec3 *places[MOMENT_COUNT];
    vec3 *kept;    /* Its solved places when the scene began to keep its contacts. */
    vec3 *backlog; /* How far each point is to stay behind its solved place in the next move. */
    bool has_backlog;
    bool is_drawn_back; /* Its last solve started from its safe place, far from the one before. */
    bool has_strayed;   /* Its last solved places were not numbers. */
    vec3 *shown;        /* The displacements that the scene left in its solution. */
    vec3 *ways;         /* They lead from where the last move was to end to the solved places. */
    double travel;      /* This is their root mean square. */
    parting_shift parting;
    vec3 *kerf;            /* Its solved places have this too, which parts the faces of its cuts. */
    uint32_t *tied_bodies; /* For each point, a bit for the slot of each body that a layer of ties holds it to. */

    pair_rule with_tools[MAX_TOOLS];
    pair_rule with_bodies[MAX_BODIES];
    arena memory;
} scene_body;

/* All whose size depends on the bodies and on the capacity for rows. */
typedef struct scene_workspace {
    size_t contact_capacity;
    size_t attached_capacity; /* This many rows may come from attachments. */
    row_store rows;
    contact_list solved; /* After a step, those that carry a force come first. */
    contact_list found;  /* Those for the next solve. */
    world space;
    joint_solver *solver;
    arena memory;
} scene_workspace;

/* How the safe state follows the solves. */
typedef struct step_pace {
    double shortfall; /* The next move leaves this share of the way. */
    bool is_driven;   /* A tool has been sent on in this stride. */
    bool is_new_stride;
    bool is_steady; /* The last two solves went on in one direction. */
    double backlog; /* The sum of all points', in edges. */
    bool is_catching_up;
    bool is_frozen;
} step_pace;

struct hssbem_scene {
    scene_body bodies[MAX_BODIES];
    hssbem_tool *tools[MAX_TOOLS]; /* NULL in a free slot */
    uint32_t body_slot_count;      /* the slots from these on have never been used */
    uint32_t tool_slot_count;
    struct attachment *attachments; /* They are a list, in the order in which they were made. */
    uint32_t attachment_serial;     /* That of the newest. */

    double budget_seconds;
    size_t budget_iterations;
    size_t asked_contacts; /* It is 0 for the default capacity. */

    double step_seconds;   /* of this step, or the last */
    size_t touching_count; /* So many contacts carried a force in the last step. */
    convergence reached;
    bool is_finished;
    size_t steps_to_rest; /* After so many, a step may take more than its usual effort. */
    size_t hit_count;     /* So many moves in a row have not quite arrived. */
    bool is_jammed;       /* The last one was stopped, though it insisted. */
    step_pace pace;
    double placing_seconds; /* Under a budget of time, it last took this long to finish the displacements, */
    double search_seconds;  /* and this long to find the contacts. */
    double next_piece;      /* A move that ran out of time leaves the share of its way that the next should try. */
    double latch_seconds;   /* The time since it last looked for latches. */
    bool keeps_contacts;    /* The solved ones serve again, in place of the found ones. */
    double kept_push;       /* They pushed so hard, in all, when that began. */
    bool is_arranged;       /* The world's lists, and the found contacts, are those of the members as they are. */
    bool is_parting;        /* Something is coming back from where it was shifted to, so there is no friction. */
    bool is_tangled;        /* Some pair overlaps that could not be parted. */
    rigid_proxy proxies[MAX_TOOLS];

    scene_workspace work;
    reference_count *references;
    arena memory;
};

/* Another owner's handle to the same scene, for hsb_scene_release. It does not keep the members in the scene. */
hssbem_scene *hsb_scene_share(const hssbem_scene *scene);
void hsb_scene_release(hssbem_scene *scene);

/* Makes all of a member that depends on its model, in its own arena. Errors: MEMORY. */
hssbem_status hsb_member_allocate(const hssbem_model *model, uint32_t slot, scene_body *member);

/* What a workspace is made for: in each slot, a body with its model and its capacities, and its surface. */
typedef struct workspace_plan {
    const hssbem_body *bodies[MAX_BODIES];
    const relief *shapes[MAX_BODIES];
    size_t asked_contacts;
    size_t attached_capacity;
} workspace_plan;

/* These read nothing that a frame-safe call changes. The first gives the plan of the scene as it is. The second makes
 * an empty workspace, whose arena must be freed even if that fails. Errors: MEMORY, CAPACITY. */
workspace_plan hsb_scene_plan_workspace(const hssbem_scene *scene);
hssbem_status hsb_scene_create_workspace(hssbem_scene *scene, const workspace_plan *plan, scene_workspace *work);
/* The rows that such a workspace has the capacity for, as each body must. */
size_t hsb_planned_rows(const workspace_plan *plan);
/* Moves the scene into it, and leaves the scene's own there. Frame-safe. */
void hsb_scene_exchange_workspace(hssbem_scene *scene, scene_workspace *work);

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

#define FOR_EACH_BODY_ON(member, scene)                                                                                \
    for (scene_body * (member) = (scene)->bodies; (member) < (scene)->bodies + (scene)->body_slot_count; (member)++)   \
        if (scene_body_is_on(member))

static inline bool scene_tool_is_on(const hssbem_scene *scene, uint32_t slot)
{
    return scene->tools[slot] != NULL && scene->tools[slot]->is_enabled;
}

static inline bool scene_meets_tool(const hssbem_scene *scene, uint32_t body, uint32_t tool)
{
    return scene_body_is_on(&scene->bodies[body]) && scene_tool_is_on(scene, tool) &&
           !scene->bodies[body].with_tools[tool].is_ignored;
}

static inline bool part_is_sunk(const pair_rule *rule, size_t part)
{
    return (rule->sunk_parts >> part & 1) != 0;
}

static inline bool scene_meets_body(const hssbem_scene *scene, uint32_t body, uint32_t other)
{
    return scene_body_is_on(&scene->bodies[body]) && scene_body_is_on(&scene->bodies[other]) &&
           !scene->bodies[body].with_bodies[other].is_ignored;
}

/* The colliders of the tools' parts are numbered after those of the bodies. */
static inline uint32_t part_collider_number(uint32_t tool, uint32_t part)
{
    return MAX_BODIES + tool * HSSBEM_MOST_TOOL_PARTS + part;
}

static inline uint32_t collider_tool_slot(const collider *of)
{
    return (of->number - MAX_BODIES) / HSSBEM_MOST_TOOL_PARTS;
}

static inline uint32_t collider_part(const collider *of)
{
    return (of->number - MAX_BODIES) % HSSBEM_MOST_TOOL_PARTS;
}

/* Whether a contact's two sides still meet, and have not jumped. */
static inline bool scene_contact_meets(const hssbem_scene *scene, const scene_contact *contact)
{
    const scene_body *const member = &scene->bodies[contact->ends[0].body];
    if (contact->tool == HSB_NONE) {
        return member->with_bodies[contact->ends[1].body].is_apart;
    }
    const pair_rule *const rule = &member->with_tools[contact->tool];
    return rule->is_apart && !part_is_sunk(rule, contact->part);
}

/* Coulomb's coefficient between the body and the tool in these slots. */
static inline double scene_tool_friction(const hssbem_scene *scene, uint32_t body, uint32_t tool)
{
    const pair_rule *const rule = &scene->bodies[body].with_tools[tool];
    return rule->has_friction ? rule->friction : scene->tools[tool]->friction;
}

/* Where a solve that does not displace a point has it. */
static inline vec3 scene_point_origin(const scene_body *member, uint32_t point)
{
    return vec3_add(vec3_add(member->rest.vertices[point], member->parting.shift), member->kerf[point]);
}

/* In every hook of a step the displacements are finished. Elsewhere, call hsb_body_finish_displacements first. */
static inline vec3 scene_point_position(const scene_body *member, uint32_t point)
{
    return vec3_add(member->rest.vertices[point], member->solution->displacements[point]);
}

#endif
