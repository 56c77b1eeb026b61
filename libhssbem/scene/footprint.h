/* The contact of a round tip, where it is too small for the mesh to resolve.
 *
 * Held by the few vertices that it touches, a gliding tip would feel each of them: its force would ripple by a tenth
 * with a contact one edge in radius, and by half with a smaller one. So its force F is spread over the vertices around
 * it by smooth weights w, about as the true pressure would be. With G the mesh's compliance, as in a half space, and
 * c F the depth that the tip should have, each vertex gets a spring of compliance (c - (G w)_i) / w_i. Wherever the tip
 * is, the forces are then w F, and its depth is c F. That depth is Hertz's, unless the tip would sink too far into the
 * triangles beneath it. */
#ifndef HSB_SCENE_FOOTPRINT_H
#define HSB_SCENE_FOOTPRINT_H

#include "scene/ball.h"

enum { MAX_FOOTPRINT_POINTS = 64 }; /* twice what the widest covers on an even mesh */

typedef struct footprint {
    size_t count;
    surface_point foot; /* under the tip */
    vec3 axis;          /* out of the surface */
    vec3 lowest;        /* point of the tip */
    vec3 rest_normal;
    double curvature;    /* of the surface at rest */
    double strength;     /* it falls from 1 to 0 as the contact grows wide enough for the vertices themselves */
    double sinking;      /* that it asks of the other contacts, so that they leave the tip to it */
    double side_sinking; /* the same at its sides */
    double compliance;   /* of the dent, for a modulus of 1 */
    double depth;        /* of the dent */
    uint32_t points[MAX_FOOTPRINT_POINTS];
    double weights[MAX_FOOTPRINT_POINTS];
    double gaps[MAX_FOOTPRINT_POINTS];
    double compliances[MAX_FOOTPRINT_POINTS];
} footprint;

typedef struct pressing_tip {
    ball moving;
    double sinking; /* how far it may go into the triangles */
    double force;   /* in the last solve */
    vec3 against;   /* the direction in which the body pushed back, if there was a force */
    double modulus; /* young / (1 - poisson^2) */
    bool follows_solve;
} pressing_tip;

/* Whether the tip's contact is so wide, beside the edges at a point, that it needs no footprint. */
bool hsb_tip_is_resolved(const hull *shape, const pressing_tip *tip, uint32_t point);

/* Moves a footprint, which may be empty, to where the tip is now. It is empty if the tip is clear of the surface. */
void hsb_place_footprint(hull *shape, const pressing_tip *tip, footprint *print);

/* Turns another contact of the tip to push along the axis too. A few triangles that pushed along their own normals
 * would throw the tip about. */
void hsb_align_with_footprint(const hull *shape, const footprint *print, scene_contact *contact);

#endif
