/* A proxy is a rigid thing that springs hold near the pose that it was sent to. Rows that lie on it push it back.
 *
 * Its first joint moves all of it, and each of the others moves one part besides. A joint has six unknowns, which the
 * solver takes as modes of one more substructure. They are small motions about its pivot, along the world's axes. */
#ifndef HSB_CONSTRAINT_PROXY_H
#define HSB_CONSTRAINT_PROXY_H

#include "constraint/rows.h"
#include "constraint/system.h"

enum { JOINT_UNKNOWNS = 6, MAX_JOINTS = MAX_MODES / JOINT_UNKNOWNS };

typedef struct proxy_joint {
    vec3 pivot;
    double compliance;
    double angular_compliance;
} proxy_joint;

typedef struct rigid_proxy {
    size_t joint_count;
    proxy_joint joints[MAX_JOINTS];
} rigid_proxy;

/* Makes a substructure that of a proxy, and leaves its modes alone. */
void hsb_proxy_reduce(const rigid_proxy *proxy, substructure *solid);

/* Gives the substructure the modes of an assembled row's equations, in `memory`, which has MAX_MODES numbers for each
 * equation of the system. `work` is what a scaled force of 1 does over a scaled displacement of 1. */
void hsb_proxy_assemble(const rigid_proxy *proxy, const constraint_row *row, double work, float *memory,
                        substructure *solid);

#endif
