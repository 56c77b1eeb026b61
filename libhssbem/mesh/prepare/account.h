/* What a preparation did, and how well. Places and lengths are in the scan's own coordinates until the account is
 * published. */
#ifndef HSB_MESH_PREPARE_ACCOUNT_H
#define HSB_MESH_PREPARE_ACCOUNT_H

#include <stdbool.h>

#include "base/vec3.h"
#include "hssbem/preparation.h"

enum { REPAIR_KINDS = HSSBEM_REPAIR_DROPPED_PARTS + 1 };

/* Shells of one kind that were dropped. Shares are of the whole volume for specks, and of the area for parts. */
typedef struct loss {
    double total_share;
    double largest_share;
    vec3 largest_place;
} loss;

typedef struct repair_log {
    size_t counts[REPAIR_KINDS];
    size_t cavity_count;
    loss cavities; /* Their share is a volume. */
    loss specks;
    loss parts;
    loss plugs; /* These are wide caps, and their share is an area. */
    loss voids; /* These are cavities that came wound as solids, and their share is a volume. */
} repair_log;

typedef struct deviation {
    double distance;
    vec3 place;
} deviation;

/* The figures of one remeshed surface. */
typedef struct outcome {
    double voxel_size; /* 0 unless it was rebuilt from the volume */
    size_t cut_handles;
    size_t triangle_count;
    size_t solid_count;
    double edge_length; /* the edge of equal triangles of the same number and area */
    double smallest_angle;
    vec3 sharpest_place;
    double volume_change;
    double mean_distance;
    deviation lost;   /* the point of the scan that lies farthest outside it */
    deviation filled; /* the point that lies farthest inside */
} outcome;

/* Work is done around the origin at a size of about 1: world = centre + unit * local. */
typedef struct scaling {
    vec3 centre;
    double unit;
} scaling;

static inline vec3 scaling_to_world(scaling local, vec3 point)
{
    return vec3_add_scaled(local.centre, local.unit, point);
}

typedef struct account {
    scaling scaling;
    size_t scanned_count;
    size_t wanted_count;
    repair_log repairs;
    outcome result;
} account;

/* These check the promises of hssbem/preparation.h. */
static inline bool outcome_misses_count(const outcome *result, size_t wanted_count)
{
    return fabs((double)result->triangle_count / (double)wanted_count - 1) > 0.15;
}

static inline bool outcome_misses_angle(const outcome *result)
{
    return result->smallest_angle < 15;
}

static inline bool outcome_misses_volume(const outcome *result)
{
    return fabs(result->volume_change) > 0.02;
}

static inline deviation outcome_farthest(const outcome *result)
{
    return result->lost.distance > result->filled.distance ? result->lost : result->filled;
}

/* Rounding off a spike moves the surface by about an edge. */
static inline bool outcome_loses_part(const outcome *result)
{
    return result->lost.distance > 1.5 * result->edge_length;
}

/* Scans are full of pits and cracks of an edge or two. */
static inline bool outcome_fills_cleft(const outcome *result)
{
    return result->filled.distance > 3 * result->edge_length;
}

/* Errors: MEMORY. */
hssbem_status hsb_publish_account(const account *done, hssbem_preparation **preparation);

#endif
