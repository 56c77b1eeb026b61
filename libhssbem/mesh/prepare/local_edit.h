/* One form for every local edit: the triangles inside a rim are replaced by a fan from an apex. Moving a vertex,
 * collapsing an edge and splitting one differ only in the rim. In a flip the apex is itself on the rim. */
#ifndef HSB_MESH_PREPARE_LOCAL_EDIT_H
#define HSB_MESH_PREPARE_LOCAL_EDIT_H

#include "mesh/prepare/editable.h"

/* A vertex with more neighbours waits until edits around it have taken some away. */
enum { MAX_RIM = 32 };

typedef enum edit_kind { EDIT_MOVE, EDIT_COLLAPSE, EDIT_SPLIT, EDIT_FLIP } edit_kind;

typedef struct local_edit {
    edit_kind kind;
    uint32_t apex;
    uint32_t ends[2]; /* of the edge; both are the vertex in a move */
    size_t count;     /* of new triangles; triangle i is apex, rim[i], rim[i + 1] */
    uint32_t rim[MAX_RIM + 1];
    uint32_t outer[MAX_RIM];      /* the side beyond each; in a flip, then those beyond the last and first spokes */
    bool creased_spokes[MAX_RIM]; /* from the apex to rim[i] */
    size_t old_count;
    uint32_t old[MAX_RIM + 2];
    double old_quality; /* that of the worst old triangle */
    vec3 position;      /* of the apex */
    facet facets[MAX_RIM];
} local_edit;

/* Each returns false if the edit would not leave a manifold. A split needs capacity for two more triangles. */
bool hsb_edit_for_move(const editable *mesh, uint32_t vertex, local_edit *edit);
bool hsb_edit_for_collapse(editable *mesh, uint32_t side, local_edit *edit);
bool hsb_edit_for_flip(const editable *mesh, uint32_t side, local_edit *edit);
void hsb_edit_for_split(const editable *mesh, uint32_t side, local_edit *edit);

/* Places the apex, and returns the least quality of the new triangles. */
double hsb_edit_place(const editable *mesh, local_edit *edit, vec3 position);

/* Makes the edit as last placed, unless it would fold the surface or make it cross. */
bool hsb_edit_try(editable *mesh, const local_edit *edit);

/* Makes the edit unchecked, for one that leaves the shape as it is. */
void hsb_edit_commit(editable *mesh, const local_edit *edit);

#endif
