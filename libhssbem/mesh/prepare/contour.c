/* Marching cubes without a table. The contour is drawn on the faces of each cube of eight voxel centres, by a rule
 * that both cubes of a face share, and the loops that this makes are filled. Corner c of a cube lies at the offsets
 * that are its three bits, and edge 3 c + axis runs from corner c along that axis. */
#include <string.h>

#include "base/sizes.h"
#include "base/status.h"
#include "mesh/prepare/voxels.h"

enum { EDGES = 24, NO_EDGE = EDGES, MAX_CUBE_TRIANGLES = 12, MAX_CUBE_VERTICES = 14 };
/* A vertex keeps this far from the ends of its edge, so that no triangle is a sliver and the loops stay apart. */
static const double END_GAP = 0.2;
/* The corners of each face, anticlockwise from outside. */
static const uint8_t FACES[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4}, {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};

typedef struct march {
    const voxels *grid;
    int level; /* the least fill that is inside */
    soup *mesh;
    size_t capacity;      /* of vertices and of triangles */
    uint32_t *numbers[2]; /* for the edges from each voxel of two layers of i; stale where there is no vertex */
    size_t offsets[8];    /* of the corners in the fill */
    size_t at[3];         /* corner 0 of this cube */
    const uint8_t *fill;  /* there */
} march;

static uint8_t edge_between(unsigned a, unsigned b)
{
    return (uint8_t)(3 * (a & b) + ((a ^ b) >> 1));
}

/* Joins each edge to the next of its loop. Where a face is ambiguous, the material is joined across it. */
static void draw_loops(unsigned inside, uint8_t next[EDGES])
{
    memset(next, NO_EDGE, EDGES);
    for (size_t f = 0; f < 6; f++) {
        const uint8_t *const face = FACES[f];
        for (size_t k = 0; k < 4; k++) {
            if ((inside >> face[k] & 1) && !(inside >> face[(k + 1) % 4] & 1)) {
                size_t last = k + 1; /* of the empty corners that follow */
                while (!(inside >> face[(last + 1) % 4] & 1)) {
                    last++;
                }
                next[edge_between(face[last % 4], face[(last + 1) % 4])] = edge_between(face[k], face[(k + 1) % 4]);
            }
        }
    }
}

/* Of the four cubes on an edge, the one in which it lies farthest from corner 0 comes first, and makes the vertex. */
static uint32_t vertex_on_edge(const march *cube, unsigned edge)
{
    const unsigned corner = edge / 3;
    const unsigned axis = edge % 3;
    const size_t at[3] = {cube->at[0] + (corner & 1), cube->at[1] + (corner >> 1 & 1), cube->at[2] + (corner >> 2)};
    uint32_t *const number = &cube->numbers[at[0] % 2][3 * (at[1] * cube->grid->counts[2] + at[2]) + axis];
    if ((corner | 1U << axis) == 7) {
        const double from = cube->fill[cube->offsets[corner]];
        const double to = cube->fill[cube->offsets[7]];
        double place[3] = {(double)at[0] + 0.5, (double)at[1] + 0.5, (double)at[2] + 0.5};
        place[axis] += fmin(fmax((cube->level - 0.5 - from) / (to - from), END_GAP), 1 - END_GAP);
        *number = (uint32_t)cube->mesh->vertex_count++;
        cube->mesh->vertices[*number] = vec3_add_scaled(cube->grid->origin, cube->grid->size, vec3_load(place));
    }
    return *number;
}

/* A loop of more than five may have a diagonal in a face of the cube, so it is filled from a vertex at its centre. */
static void fill_loop(soup *mesh, size_t count, const uint32_t *loop)
{
    if (count <= 5) {
        for (size_t k = 2; k < count; k++) {
            mesh->triangles[mesh->triangle_count++] = (triangle){{loop[0], loop[k - 1], loop[k]}};
        }
        return;
    }
    vec3 centre = {0, 0, 0};
    for (size_t k = 0; k < count; k++) {
        centre = vec3_add_scaled(centre, 1 / (double)count, mesh->vertices[loop[k]]);
        mesh->triangles[mesh->triangle_count++] =
            (triangle){{(uint32_t)mesh->vertex_count, loop[k], loop[(k + 1) % count]}};
    }
    mesh->vertices[mesh->vertex_count++] = centre;
}

static hssbem_status contour_cube(march *cube, unsigned inside)
{
    soup *const mesh = cube->mesh;
    if (size_max(mesh->triangle_count + MAX_CUBE_TRIANGLES, mesh->vertex_count + MAX_CUBE_VERTICES) > cube->capacity) {
        HSB_TRY(hsb_check_triangle_count((double)mesh->triangle_count));
        cube->capacity = 2 * cube->capacity + 1024;
        mesh->vertices = hsb_arena_resize(mesh->memory, mesh->vertices, cube->capacity, sizeof(vec3));
        HSB_TRY(hsb_soup_reserve(mesh, cube->capacity));
    }
    uint8_t next[EDGES];
    draw_loops(inside, next);
    for (unsigned first = 0; first < EDGES; first++) {
        uint32_t loop[MAX_CUBE_TRIANGLES];
        size_t count = 0;
        for (unsigned edge = first; next[edge] != NO_EDGE;) {
            loop[count++] = vertex_on_edge(cube, edge);
            const unsigned following = next[edge];
            next[edge] = NO_EDGE;
            edge = following;
        }
        fill_loop(mesh, count, loop);
    }
    return HSSBEM_OK;
}

/* A bit for each of the four corners that lie at this height. */
static unsigned inside_at(const march *cube, const uint8_t *fill)
{
    unsigned inside = 0;
    for (unsigned c = 0; c < 4; c++) {
        inside |= (unsigned)(fill[cube->offsets[c]] >= cube->level) << c;
    }
    return inside;
}

static hssbem_status contour_column(march *cube)
{
    const size_t *const counts = cube->grid->counts;
    const uint8_t *const column = cube->grid->fill + (cube->at[0] * counts[1] + cube->at[1]) * counts[2];
    unsigned inside = 0;
    for (size_t k = 0; k + 1 < counts[2]; k++) {
        inside = inside >> 4 | inside_at(cube, column + k + 1) << 4;
        if (inside != 0 && inside != UINT8_MAX) {
            cube->at[2] = k;
            cube->fill = column + k;
            HSB_TRY(contour_cube(cube, inside));
        }
    }
    return HSSBEM_OK;
}

hssbem_status hsb_contour(const voxels *grid, double fraction, soup *mesh)
{
    const size_t layer = grid->counts[1] * grid->counts[2];
    march cube = {.grid = grid, .level = (int)ceil(fraction * VOXEL_FULL), .mesh = mesh};
    cube.numbers[0] = HSB_ALLOCATE(mesh->memory, 3 * layer, uint32_t);
    cube.numbers[1] = HSB_ALLOCATE(mesh->memory, 3 * layer, uint32_t);
    HSB_TRY(hsb_arena_status(mesh->memory));
    for (size_t c = 0; c < 8; c++) {
        cube.offsets[c] = (c & 1) * layer + (c >> 1 & 1) * grid->counts[2] + (c >> 2);
    }
    for (cube.at[0] = 0; cube.at[0] + 1 < grid->counts[0]; cube.at[0]++) {
        for (cube.at[1] = 0; cube.at[1] + 1 < grid->counts[1]; cube.at[1]++) {
            HSB_TRY(contour_column(&cube));
        }
    }
    return HSSBEM_OK;
}
