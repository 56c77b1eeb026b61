/* Searching for the contacts of one pair, with what is remembered of the pair between searches. */
#ifndef HSB_SCENE_WATCH_H
#define HSB_SCENE_WATCH_H

#include "scene/footprint.h"

/* An expiry is the sum of the two sides' odometers up to which nothing can come near. */

enum { RUN_POINTS = 16 }; /* consecutive points lie close together, and a run of them has an expiry too */

typedef struct part_watch {
    bool has_history;
    pose seen;  /* at the last search */
    pose start; /* of the stride */
    double odometer;
    double expiry;
    double *run_expiries;
    double *point_expiries;
    double *tip_expiries;
    footprint *footprints; /* for each tip, if they are round */
} part_watch;

typedef struct tool_watch {
    part_watch parts[HSSBEM_MOST_TOOL_PARTS];
    arena memory;
} tool_watch;

typedef struct point_watch {
    double expiry;
    double overlap; /* that it had when the pair was first searched, and may keep */
    uint32_t triangle;
} point_watch;

typedef struct body_watch {
    bool has_history;
    double expiry;
    point_watch *points;
    arena memory;
} body_watch;

/* Errors: MEMORY. */
hssbem_status hsb_tool_watch_create(const hull *body, const hssbem_tool *tool, tool_watch **watch);
hssbem_status hsb_body_watch_create(const hull *body, body_watch **watch);
/* These accept NULL, and leave it in the watch's place. */
void hsb_tool_watch_destroy(tool_watch **watch);
void hsb_body_watch_destroy(body_watch **watch);

/* These add to the scene's list. The hulls must have been updated once since the last search. */
void hsb_find_tool_contacts(hssbem_scene *scene, uint32_t body, uint32_t tool, uint32_t part);
/* The vertices of one body on the surface of another, or of its own other parts. */
void hsb_find_body_contacts(hssbem_scene *scene, uint32_t body, uint32_t other);

/* The most by which the distance from a shape to any point of a body changes, when it goes from one pose to another. */
double hsb_part_motion(const tool_shape *shape, const hull *body, const pose *from, const pose *to);

/* The fraction of its way that a tool can go before a body needs to be looked at, with strides of this many times the
 * usual length. It may be above 1. */
double hsb_tool_stride(const hssbem_scene *scene, uint32_t body, uint32_t tool, double scale);

#endif
