/* Gaps between clusters, measured between their points. */
#include "hss/admissible.h"

#include "base/box.h"
#include "base/status.h"

/* A wider gap makes for more near blocks, and a narrower one for larger bases. This gave the fastest frames. */
static const double gap_in_radii = 0.8;

hssbem_status hsb_cluster_geometry(const cluster_tree *tree, const vec3 *points, arena *owner,
                                   cluster_geometry *geometry)
{
    *geometry = (cluster_geometry){tree, points, HSB_ALLOCATE(owner, tree->cluster_count, cluster_ball)};
    HSB_TRY(hsb_arena_status(owner));
    for (size_t c = 0; c < tree->cluster_count; c++) {
        const vec3 *const own = points + tree->clusters[c].first;
        cluster_ball *const ball = &geometry->balls[c];
        ball->centre = box_centre(box_of_points(tree->clusters[c].count, own));
        for (size_t i = 0; i < tree->clusters[c].count; i++) {
            ball->radius = fmax(ball->radius, vec3_distance(own[i], ball->centre));
        }
    }
    return HSSBEM_OK;
}

size_t hsb_cluster_to_split(const cluster_geometry *geometry, size_t a, size_t b)
{
    const cluster *const clusters = geometry->tree->clusters;
    return cluster_is_leaf(&clusters[a]) ||
           (!cluster_is_leaf(&clusters[b]) && geometry->balls[b].radius > geometry->balls[a].radius);
}

static bool is_gap_wider(const cluster_geometry *geometry, size_t a, size_t b, double width)
{
    const cluster_ball *const balls = geometry->balls;
    const cluster *const first = &geometry->tree->clusters[a];
    const cluster *const second = &geometry->tree->clusters[b];
    if (vec3_distance(balls[a].centre, balls[b].centre) > balls[a].radius + balls[b].radius + width) {
        return true;
    }
    if (!cluster_is_leaf(first) || !cluster_is_leaf(second)) {
        const bool splits_second = hsb_cluster_to_split(geometry, a, b) == 1;
        const uint32_t *const halves = splits_second ? second->children : first->children;
        return is_gap_wider(geometry, halves[0], splits_second ? a : b, width) &&
               is_gap_wider(geometry, halves[1], splits_second ? a : b, width);
    }
    for (size_t i = first->first; i < first->first + first->count; i++) {
        for (size_t j = second->first; j < second->first + second->count; j++) {
            if (vec3_distance(geometry->points[i], geometry->points[j]) <= width) {
                return false;
            }
        }
    }
    return true;
}

bool hsb_clusters_lie_apart(const cluster_geometry *geometry, size_t a, size_t b)
{
    return is_gap_wider(geometry, a, b, gap_in_radii * fmax(geometry->balls[a].radius, geometry->balls[b].radius));
}
