/* One attempt to cut a complex by a chart. The trace is where the chart meets the faces, once it has been snapped to
 * the sites near it. The trace and the outline divide the chart into regions, and those in material are triangulated.
 * Points have the chart's coordinates, and lengths that have no unit are in edges of the mesh. Each step can fail with
 * MEMORY, or with BAD_MESH and no message. */
#ifndef HSB_MESH_CUT_SECTION_H
#define HSB_MESH_CUT_SECTION_H

#include "mesh/cut/chart.h"
#include "mesh/cut/complex.h"
#include "mesh/cut/flat.h"
#include "mesh/cut/sizing.h"
#include "mesh/cut/triangulation.h"

/* The cut's faces stay about this close to a curved sheet. */
#define CURVE_TOLERANCE 0.05

typedef struct cut_manner {
    double snap;  /* The sheet snaps to what is this near. */
    double join;  /* It snaps from this far to an older cut that it continues. */
    double shift; /* It is first lifted by this much. */
} cut_manner;

/* How a site lies to the chart. */
typedef struct site_level {
    double level; /* This is its distance above the chart, in units of length. */
    double rise;  /* This is the same along z. */
    double warp;  /* The chart counts as higher by this here. */
    double size;
    vec3 normal;   /* This is the chart's. */
    double beyond; /* It lies this far outside the chart's heights. */
    bool is_known;
    bool is_snapped;
    bool is_joined; /* It belongs to an older cut that runs along the chart. */
} site_level;

typedef enum node_kind { NODE_SITE, NODE_ON_EDGE, NODE_IN_FACE, NODE_OUTLINE, NODE_ROW, NODE_INNER } node_kind;

/* A node may become a corner of the cut. The first three kinds lie on the trace. */
typedef struct section_node {
    vec3 at;
    double size;
    node_kind kind;
    uint32_t ends[2]; /* These are the sites of its edge, or twice its own site. */
    uint32_t face;
    double along;     /* It lies this far along its edge. */
    double spacing;   /* The cut's edges should be this long here. It is 0 until it is needed. */
    int side;         /* The faces at its site lie above the chart if this is positive. */
    bool is_on_front; /* It lies on the front of an older cut. */
    bool is_tip;      /* The new front ends there, with little material ahead. */
    uint32_t point;   /* This is its number in the triangulation. */
    uint32_t site;    /* This is its number in the complex, once the cut uses it. */
} section_node;

/* A segment of the trace crosses a face, or runs along the edge between two sites if `face` is HSB_NONE. */
typedef struct trace_segment {
    uint32_t nodes[2];
    uint32_t face;
    uint32_t ends[2];
    bool is_front;
} trace_segment;

/* The chart lies to the left of each edge of the snapped outline. */
typedef struct outline_edge {
    uint32_t nodes[2];
    outline_kind kind;
} outline_edge;

typedef struct section {
    cut_complex *whole;
    const chart *part;
    const sizing *sizes;
    cut_manner manner;
    arena *owner;
    vec3 *sites;
    site_level *levels;
    LIST(uint32_t) near_faces;
    LIST(section_node) nodes;
    LIST(trace_segment) trace;
    LIST(outline_edge) outline;
    triangulation planar;
    bool *is_cut; /* Each region has one. */
} section;

/* These are the steps, in order. */
hssbem_status hsb_find_trace(section *work);
hssbem_status hsb_snap_outline(section *work);
hssbem_status hsb_choose_regions(section *work);
hssbem_status hsb_fill_regions(section *work);

/* Takes all steps, and adds the cut's faces to the end of the complex, from `first_new` on. */
hssbem_status hsb_cut_by_chart(section *work, size_t *first_new);

/* Splits a segment of the trace, by a new node at the end of the list. */
hssbem_status hsb_split_trace(section *work, size_t segment, vec3 at);

/* Returns a node on the chart, over or under a point. */
section_node hsb_node_on_chart(const section *work, vec3 point, node_kind kind);

/* Returns how long the cut's edges should be at a point, given the size there and how the chart curves. */
double hsb_spacing_at(const section *work, vec3 point, double size);

static inline chart_height section_height(const section *work, vec3 point)
{
    chart_height found = hsb_chart_height(work->part, point);
    found.height += work->manner.shift * work->part->source->size;
    return found;
}

static inline int level_sign(const site_level *site)
{
    return site->is_snapped ? 0 : site->rise < site->warp ? -1 : 1;
}

static inline grid_point section_grid_point(const section *work, vec3 at)
{
    const double reach = work->part->window.high.x;
    return (grid_point){llround(GRID_SIZE * clamp(0.5 + 0.5 * at.x / reach, 0, 1)),
                        llround(GRID_SIZE * clamp(0.5 + 0.5 * at.y / reach, 0, 1))};
}

/* The side must not start at the frame. */
static inline section_node *node_at_start(const section *work, uint32_t side)
{
    return &work->nodes.items[planar_start(&work->planar, side)->label];
}

static inline bool side_is_cut(const section *work, uint32_t side)
{
    return side != HSB_NONE && work->is_cut[work->planar.sides.items[side].region];
}

#endif
