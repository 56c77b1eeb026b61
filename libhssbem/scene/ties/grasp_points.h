/* What lies between two jaws, as a few points that span it. */
#ifndef HSB_SCENE_TIES_GRASP_POINTS_H
#define HSB_SCENE_TIES_GRASP_POINTS_H

#include "scene/scene.h"

/* The outermost points towards the corners of a cube, and the nearest to each jaw. */
enum { CUBE_CORNERS = 8, MAX_GRASP_POINTS = CUBE_CORNERS + 2 };

typedef struct grasp_point {
    surface_site end;
    vec3 position;
    vec3 normal;  /* of the surface */
    uint32_t jaw; /* 0 or 1 if the surface faces that jaw, so that it is squeezed when they close; else HSB_NONE */
} grasp_point;

typedef struct grasp_points {
    size_t count;
    grasp_point points[MAX_GRASP_POINTS];
    double clearances[2]; /* from each jaw to the tissue; 0 if they touch */
    double grain;         /* the spacing of the samples that it was found by */
    bool is_gripped;      /* Some of it is well between the jaws, and not just in their mouth. */
} grasp_points;

/* The body's displacements are finished. */
grasp_points hsb_find_grasp_points(hssbem_scene *scene, uint32_t body_slot, uint32_t tool_slot, const uint32_t jaws[2]);

#endif
