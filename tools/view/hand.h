/* What the mouse does to the organ: it presses a ball into it, pulls a patch of it, or cuts it. */
#ifndef VIEW_HAND_H
#define VIEW_HAND_H

#include "scalpel.h"

typedef enum hand_action { HAND_AWAY, HAND_POKING, HAND_GRASPING, HAND_CUTTING } hand_action;

typedef struct hand {
    hand_action action;
    double radius;
    vector place, goal; /* of the ball's centre, the grasped point or the scalpel's tip */
    vector drawn;       /* The ball stops on the tissue, which may be short of its place. */
    vector force;       /* on the hand */

    /* The ball glides on this copy of the surface as the hand found it. */
    hssbem_scene *found_scene;
    hssbem_body *found_body;
    double *found_displacements, *found_normals;
    vector spot, normal;

    hssbem_tool *ball;
    double depth;

    scalpel *knife;
    vector axis; /* The scalpel points out this way, as the surface did where it went in. */

    size_t held_count;
    uint32_t *held_nodes;
    double *held_stiffness;
} hand;

hand read_hand(const arguments *given, const specimen *organ);
void free_hand(hand *mouse);

/* Starts an action where a ray meets the organ. Returns whether it does. */
bool reach_out(hand *mouse, const specimen *organ, hand_action action, vector eye, vector ray);
/* The ball or the scalpel glides to where the ray meets the organ. A grasped point goes to the ray, and keeps its
 * distance along `back`. */
void aim_hand(hand *mouse, vector eye, vector ray, vector back);
/* Presses deeper, or takes the grasped point farther along the ray, by so many notches of the wheel. */
void push_hand(hand *mouse, double notches, vector ray);
void let_go(hand *mouse);

/* Steps both the hand and the organ. */
void step_hand(hand *mouse, specimen *organ, double seconds);

#endif
