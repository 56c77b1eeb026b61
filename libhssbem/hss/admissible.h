/* Which clusters lie apart. */
#ifndef HSB_HSS_ADMISSIBLE_H
#define HSB_HSS_ADMISSIBLE_H

#include "hss/cluster_tree.h"

typedef struct cluster_ball {
    vec3 centre;
    double radius;
} cluster_ball;

typedef struct cluster_geometry {
    const cluster_tree *tree;
    const vec3 *points;
    cluster_ball *balls; /* round each cluster */
} cluster_geometry;

/* Errors: MEMORY. */
hssbem_status hsb_cluster_geometry(const cluster_tree *tree, const vec3 *points, arena *owner,
                                   cluster_geometry *geometry);

/* Whether the gap between two clusters is wide, beside their size. */
bool hsb_clusters_lie_apart(const cluster_geometry *geometry, size_t a, size_t b);

/* Returns which of two clusters, 0 or 1, to split: the larger, unless it is a leaf. They are not both leaves. */
size_t hsb_cluster_to_split(const cluster_geometry *geometry, size_t a, size_t b);

#endif
