/* Taking a surface apart into manifold sheets whose triangles agree. */
#include <string.h>

#include "base/disjoint_sets.h"
#include "base/sizes.h"
#include "base/status.h"
#include "mesh/prepare/soup.h"

/* Sheets past this many on one edge are left open there. Voxels bring four. */
enum { MAX_SHEETS = 16 };

typedef struct sheets {
    surface shape;
    uint32_t *mates;  /* for each side, the one that continues its sheet, or HSB_NONE */
    uint32_t *pieces; /* sets of triangles that manifold edges join */
    double *areas;    /* of each piece, without what is two-sided */
    bool *turned;
} sheets;

static bool run_alike(const sheets *split, uint32_t a, uint32_t b)
{
    return side_start(&split->shape, a) == side_start(&split->shape, b);
}

static double piece_area(const sheets *split, uint32_t side)
{
    return split->areas[sets_find(split->pieces, side / 3)];
}

/* The largest pieces are joined first, so that fins and inner walls are what is left over. */
static void pair_on_edge(sheets *split, const adjacency *neighbours, uint32_t first_side)
{
    uint32_t sides[MAX_SHEETS];
    size_t count = 0;
    uint32_t side = first_side;
    do {
        if (piece_area(split, side) > 0) {
            size_t place = count++;
            for (; place > 0 && piece_area(split, sides[place - 1]) < piece_area(split, side); place--) {
                sides[place] = sides[place - 1];
            }
            sides[place] = side;
        }
        side = neighbours->twins[side];
    } while (side != first_side && count < MAX_SHEETS);

    for (size_t i = 0; i < count; i++) {
        uint32_t mate = split->mates[sides[i]];
        for (size_t j = i + 1; j < count && split->mates[sides[i]] == HSB_NONE; j++) {
            if (split->mates[sides[j]] == HSB_NONE &&
                (mate == HSB_NONE || (run_alike(split, sides[i], mate) && !run_alike(split, sides[i], sides[j])))) {
                mate = sides[j];
            }
        }
        if (mate != HSB_NONE) {
            split->mates[sides[i]] = mate;
            split->mates[mate] = sides[i];
        }
    }
}

/* Returns the number of non-manifold edges. */
static size_t pair_sides(sheets *split, const adjacency *neighbours, const uint8_t *marks)
{
    const uint32_t side_count = 3 * (uint32_t)split->shape.triangle_count;
    for (uint32_t side = 0; side < side_count; side++) {
        split->mates[side] = side_is_paired(neighbours, side) ? neighbours->twins[side] : HSB_NONE;
        if (split->mates[side] < side) {
            sets_merge(split->pieces, side / 3, split->mates[side] / 3);
        }
    }
    for (uint32_t t = 0; t < split->shape.triangle_count; t++) {
        if (!(marks[t] & MARK_TWO_SIDED)) {
            split->areas[sets_find(split->pieces, t)] += vec3_length(surface_area_normal(&split->shape, t));
        }
    }
    size_t crowded_count = 0;
    for (uint32_t side = 0; side < side_count; side++) {
        if (side_stands_for_edge(neighbours, side) && !side_is_open(neighbours, side) &&
            !side_is_paired(neighbours, side)) {
            pair_on_edge(split, neighbours, side);
            crowded_count++;
        }
    }
    return crowded_count;
}

/* Floods each sheet with the winding of its first triangle, and cuts a one-sided sheet open where that fails. */
static void agree(sheets *split, uint32_t *queue, bool *reached)
{
    size_t count = 0;
    for (uint32_t seed = 0, next = 0; seed < split->shape.triangle_count; seed++) {
        if (!reached[seed]) {
            reached[seed] = true;
            queue[count++] = seed;
        }
        for (; next < count; next++) {
            const uint32_t t = queue[next];
            for (uint32_t side = 3 * t; side < 3 * t + 3; side++) {
                const uint32_t mate = split->mates[side];
                if (mate == HSB_NONE) {
                    continue;
                }
                const bool turned = split->turned[t] != run_alike(split, side, mate);
                if (!reached[mate / 3]) {
                    reached[mate / 3] = true;
                    split->turned[mate / 3] = turned;
                    queue[count++] = mate / 3;
                } else if (split->turned[mate / 3] != turned) {
                    split->mates[side] = split->mates[mate] = HSB_NONE;
                }
            }
        }
    }
}

/* Gives each fan of triangles around a vertex a vertex of its own. A corner has the number of the side it starts. */
static hssbem_status split_vertices(const sheets *split, soup *mesh, arena *scratch)
{
    const uint32_t side_count = 3 * (uint32_t)mesh->triangle_count;
    uint32_t *const fans = sets_allocate(scratch, side_count);
    HSB_TRY(hsb_arena_status(scratch));
    for (uint32_t side = 0; side < side_count; side++) {
        const uint32_t mate = split->mates[side];
        if (mate < side) {
            const bool alike = run_alike(split, side, mate);
            sets_merge(fans, side, alike ? mate : side_next(mate));
            sets_merge(fans, side_next(side), alike ? side_next(mate) : mate);
        }
    }
    size_t fan_count = 0;
    for (uint32_t corner = 0; corner < side_count; corner++) {
        fan_count += fans[corner] == corner;
    }
    vec3 *const vertices = HSB_ALLOCATE(mesh->memory, fan_count, vec3);
    HSB_TRY(hsb_arena_status(mesh->memory));
    uint32_t *const corners = (uint32_t *)mesh->triangles;
    mesh->vertex_count = 0;
    for (uint32_t corner = 0; corner < side_count; corner++) {
        if (fans[corner] == corner) {
            vertices[mesh->vertex_count] = mesh->vertices[corners[corner]];
            corners[corner] = (uint32_t)mesh->vertex_count++;
        } else {
            corners[corner] = corners[fans[corner]];
        }
    }
    hsb_arena_drop(mesh->memory, mesh->vertices);
    mesh->vertices = vertices;
    return HSSBEM_OK;
}

static hssbem_status separate(soup *mesh, const adjacency *neighbours, arena *scratch, uint32_t **rim_next,
                              repair_log *repairs)
{
    const size_t count = mesh->triangle_count;
    sheets split = {.shape = soup_surface(mesh)};
    split.mates = HSB_ALLOCATE(scratch, 3 * count, uint32_t);
    split.pieces = sets_allocate(scratch, count);
    split.areas = HSB_ALLOCATE(scratch, count, double);
    split.turned = HSB_ALLOCATE(scratch, count, bool);
    uint32_t *const queue = HSB_ALLOCATE(scratch, count, uint32_t);
    bool *const reached = HSB_ALLOCATE(scratch, count, bool);
    HSB_TRY(hsb_arena_status(scratch));
    repairs->counts[HSSBEM_REPAIR_NON_MANIFOLD_EDGES] += pair_sides(&split, neighbours, mesh->marks);
    agree(&split, queue, reached);
    HSB_TRY(split_vertices(&split, mesh, scratch));

    *rim_next = HSB_ALLOCATE(mesh->memory, mesh->vertex_count, uint32_t);
    HSB_TRY(hsb_arena_status(mesh->memory));
    memset(*rim_next, 0xff, mesh->vertex_count * sizeof(uint32_t));
    for (uint32_t t = 0; t < count; t++) {
        for (uint32_t side = 3 * t; side < 3 * t + 3; side++) {
            const uint32_t ends[2] = {side_start(&split.shape, side), side_end(&split.shape, side)};
            if (split.mates[side] == HSB_NONE) {
                (*rim_next)[ends[!split.turned[t]]] = ends[split.turned[t]];
            }
        }
        if (split.turned[t]) {
            soup_turn(mesh, t);
        }
    }
    return HSSBEM_OK;
}

hssbem_status hsb_separate_sheets(soup *mesh, const adjacency *neighbours, uint32_t **rim_next, repair_log *repairs)
{
    arena scratch = {0};
    const hssbem_status status = separate(mesh, neighbours, &scratch, rim_next, repairs);
    hsb_arena_free(&scratch);
    return status;
}
