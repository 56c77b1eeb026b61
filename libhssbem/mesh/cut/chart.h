/* A sheet is cut chart by chart. Each is a part of it that is a field of heights over a plane, so that the work can be
 * done in that plane. Charts overlap, and each joins the cuts of those before it as it would join any older cut. */
#ifndef HSB_MESH_CUT_CHART_H
#define HSB_MESH_CUT_CHART_H

#include "base/box_tree.h"
#include "mesh/adjacency.h"
#include "mesh/cut/list.h"

typedef struct atlas {
    surface sheet; /* It is welded, and has only the triangles that come near the mesh. */
    adjacency links;
    vec3 *normals;
    double *areas;
    bool *is_done; /* This tells for each triangle whether a chart has had it. */
    box bounds;    /* These are the mesh's. */
    double size;   /* This is the typical length of the mesh's edges. */
} atlas;

/* What lies beyond a stretch of a chart's outline. */
typedef enum outline_kind {
    OUTLINE_BORDER,  /* The sheet ends. */
    OUTLINE_CREASE,  /* Another chart starts. */
    OUTLINE_OVERLAP, /* Another chart goes on, and covers this place too. */
} outline_kind;

/* The chart lies to the left of the way to the next corner. */
typedef struct outline_corner {
    vec3 at;
    uint32_t next;
    outline_kind kind;
} outline_corner;

/* Points have the chart's own coordinates, of which z is the height. */
typedef struct chart {
    const atlas *source;
    vec3 origin;
    vec3 axes[3];
    const vec3 *vertices;
    surface shadow;           /* This is the sheet, with no heights. */
    box_tree tree;            /* It holds the shadows of the triangles. */
    const bool *is_member;    /* These triangles make up what it cuts. */
    const bool *gives_height; /* These are those, but for steep slivers, and some around them. */
    box bounds;               /* These hold the members. */
    box window;               /* It holds the mesh with a margin, and the outline is clipped to it. */
    LIST(outline_corner) outline;
} chart;

/* Errors of these three: MEMORY. The second leaves `found` false once the whole sheet is done. */
hssbem_status hsb_start_atlas(const surface *sheet, box bounds, double size, arena *owner, atlas *started);
hssbem_status hsb_next_chart(atlas *charts, arena *owner, chart *next, bool *found);
hssbem_status hsb_find_outline(chart *part, arena *owner);

typedef struct chart_height {
    double height;
    vec3 normal;
    double beyond; /* The point lies this far outside the heights, which go on along their tangents. */
} chart_height;

chart_height hsb_chart_height(const chart *part, vec3 point);

static inline vec3 chart_from_space(const chart *part, vec3 point)
{
    const vec3 offset = vec3_sub(point, part->origin);
    return (vec3){vec3_dot(offset, part->axes[0]), vec3_dot(offset, part->axes[1]), vec3_dot(offset, part->axes[2])};
}

static inline vec3 chart_to_space(const chart *part, vec3 point)
{
    const vec3 across = vec3_add_scaled(vec3_scale(point.x, part->axes[0]), point.y, part->axes[1]);
    return vec3_add(part->origin, vec3_add_scaled(across, point.z, part->axes[2]));
}

/* Gives the corners of a triangle of the sheet, in the order that runs anticlockwise in the chart. */
static inline triangle chart_corners(const chart *part, uint32_t t, vec3 corners[3])
{
    const triangle given = part->shadow.triangles[t];
    const triangle turned = vec3_dot(part->source->normals[t], part->axes[2]) < 0 ? triangle_turned(given) : given;
    for (size_t k = 0; k < 3; k++) {
        corners[k] = part->vertices[turned.corners[k]];
    }
    return turned;
}

#endif
