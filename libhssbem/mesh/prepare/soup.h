/* The steps that clean a scan, in their order. Each can fail with MEMORY. */
#ifndef HSB_MESH_PREPARE_SOUP_H
#define HSB_MESH_PREPARE_SOUP_H

#include "mesh/adjacency.h"
#include "mesh/prepare/scan.h"

/* The history of a triangle, as bits. */
enum {
    MARK_TWO_SIDED = 1, /* it came in both windings, as a wall between two regions does */
    MARK_TURNED = 2,
    MARK_CAP = 4,
    MARK_FIRST_OF_CAP = 8
};

/* Triangles that can be changed. Their arrays belong to `memory`. */
typedef struct soup {
    size_t vertex_count;
    size_t triangle_count;
    vec3 *vertices;
    triangle *triangles;
    uint8_t *marks;
    arena *memory;
} soup;

static inline surface soup_surface(const soup *mesh)
{
    return (surface){mesh->vertex_count, mesh->triangle_count, mesh->vertices, mesh->triangles};
}

static inline void soup_turn(soup *mesh, size_t triangle_index)
{
    mesh->triangles[triangle_index] = triangle_turned(mesh->triangles[triangle_index]);
    mesh->marks[triangle_index] ^= MARK_TURNED;
}

/* Reserves capacity for this many triangles in all. */
hssbem_status hsb_soup_reserve(soup *mesh, size_t triangle_count);

/* Drops the triangles that repeat a corner, and returns their number. */
size_t hsb_soup_drop_collapsed(soup *mesh);

/* Closes cracks whose two banks nearly coincide. `neighbours` is kept up to date, here and in the next step. */
hssbem_status hsb_stitch_cracks(soup *mesh, adjacency *neighbours, repair_log *repairs);

hssbem_status hsb_drop_repeats(soup *mesh, adjacency *neighbours, repair_log *repairs);

/* Makes manifold sheets whose triangles agree, by copying the vertices where sheets meet. `rim_next` leads from each
 * vertex on a rim to the next, in the direction in which a cap must run, and is HSB_NONE elsewhere. */
hssbem_status hsb_separate_sheets(soup *mesh, const adjacency *neighbours, uint32_t **rim_next, repair_log *repairs);

/* Fills an empty soup, and takes all the steps so far. It fills the account's scaling. Errors: BAD_MESH too. */
hssbem_status hsb_make_sheets(const surface *raw, soup *mesh, uint32_t **rim_next, account *done);

/* Caps each hole, and overwrites `rim_next`. */
hssbem_status hsb_cap_holes(soup *mesh, uint32_t *rim_next);

/* Drops the shells that enclose next to nothing, which may be all. */
hssbem_status hsb_drop_specks(soup *mesh, repair_log *repairs);

/* Turns each shell to face out of the material, and makes the scan, which shares the soup's arrays. */
hssbem_status hsb_orient_shells(soup *mesh, scan *clean, repair_log *repairs);

#endif
