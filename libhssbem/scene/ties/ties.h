/* The ties handle, from inside. Ligaments and adhesion differ only in their law. */
#ifndef HSB_SCENE_TIES_TIES_H
#define HSB_SCENE_TIES_TIES_H

#include "hssbem/ties.h"
#include "scene/attachment.h"

typedef struct tie {
    surface_site ends[2];
    vec3 fixed; /* where the second end is, if it is the world */
    double area;
    double length; /* of a ligament at rest */
    vec3 gap;      /* of adhesion: from the second end to the first at rest, in the frame of the second's triangle */
    vec3 normal;   /* of adhesion: the way in which the first end comes off */

    hssbem_tie_state state;
    vec3 force; /* on the first end */
} tie;

typedef struct tie_law {
    /* Adds the tie's row for the next solve, under this key. */
    void (*add_row)(const hssbem_ties *ties, tie *one, uint64_t key);
    /* The part of the force that counts against the strength. */
    double (*load)(const tie *one);
    /* Makes a tie whose ends are set free of stress, for hssbem_ties_add. Errors: ARGUMENT. */
    hssbem_status (*start)(const hssbem_scene *scene, tie *one);
    bool is_layer; /* Its ties bear pressure too, in place of contact. */
    /* Unless it is NULL, this follows a second end that has gone from one triangle to another in the same plane. */
    void (*move_end)(const hssbem_scene *scene, const surface_site *former, tie *one);
} tie_law;

struct hssbem_ties {
    attachment member;
    const tie_law *law;
    bool is_reversed; /* the caller's first body is at the second end */
    /* Young's modulus of ligaments, or the stress per length of adhesion, which is 0 if it is firm. */
    double stiffness;
    double spacing;    /* The root of the mean area of an adhesion's ties. */
    double added_area; /* That of each tie that is added during a run. It is 0 if the set was made whole. */
    double reach;      /* A blade releases stitches within this distance. It is 0 for other ties. */
    double strength;
    size_t count;
    size_t intact_count;
    tie *all;
};

/* Makes the handle from a plan, of which the law, is_reversed, the stiffness, the spacing, the count and all are set.
 * It copies the ties, into room for `capacity` of them. Errors: MEMORY, CAPACITY. */
hssbem_status hsb_ties_create(hssbem_scene *scene, hssbem_ties *plan, size_t capacity, hssbem_ties **ties);

/* The ties that an attachment is, or NULL if it is something else. */
hssbem_ties *hsb_as_ties(attachment *member);

/* Makes an empty set from a plan, of which the law and the stiffness are set. Errors: ARGUMENT, MEMORY, CAPACITY. */
hssbem_status hsb_ties_reserve(hssbem_scene *scene, hssbem_ties *plan, size_t capacity, double area,
                               hssbem_ties **ties);

static inline bool tie_has_lost_body(const tie *one)
{
    return one->ends[0].body == HSB_NONE;
}

static inline void tie_finish_displacements(const hssbem_scene *scene, const tie *one)
{
    for (size_t side = 0; side < 2 && one->ends[side].body != HSB_NONE; side++) {
        hsb_body_finish_displacements(scene->bodies[one->ends[side].body].body);
    }
}

static inline vec3 tie_end_position(const hssbem_scene *scene, const tie *one, size_t side)
{
    const surface_site *const end = &one->ends[side];
    return end->body == HSB_NONE ? one->fixed : site_position(&scene->bodies[end->body], end);
}

/* From the second end to the first, when neither is displaced. */
static inline vec3 tie_span_at_rest(const hssbem_scene *scene, const tie *one)
{
    const surface_site *const ends = one->ends;
    const vec3 second =
        ends[1].body == HSB_NONE ? one->fixed : site_mean(&ends[1], scene->bodies[ends[1].body].rest.vertices);
    return vec3_sub(site_mean(&ends[0], scene->bodies[ends[0].body].rest.vertices), second);
}

/* Parts a tie that is intact. */
void hsb_tie_part(hssbem_ties *ties, tie *one, hssbem_tie_state state);

/* The load of a tie that any force can break. */
static inline double tie_tension(const tie *one)
{
    return vec3_length(one->force);
}

static inline double tie_stress(const hssbem_ties *ties, const tie *one)
{
    return ties->law->load(one) / one->area;
}

#endif
