/* Parallel chords of equal cross-section fill the solid, and as many candidates are spread along them. Each cell of
 * neighbouring candidates then gives a random one and its mirror image, so that linear terms cancel. */
#include "precompute/inner_points.h"

#include "base/random.h"
#include "base/sizes.h"
#include "base/status.h"
#include "mesh/queries.h"

enum { CANDIDATES_PER_POINT = 16, CELL_SIZE = 2 * CANDIDATES_PER_POINT };

/* As a share of the nearest triangle's longest edge: twice what bem/interior.h asks for. */
static const double min_depth = 2e-3;

typedef struct chord {
    vec3 start;
    double length;
} chord;

/* The multiples of the golden ratio, modulo 1, of which any run is spread evenly. */
static double golden_fraction(size_t index)
{
    return fmod(0.5 + 0.6180339887498949 * (double)index, 1);
}

/* The area through which rays enter a triangle. */
static double entry_area(const surface *boundary, size_t t, vec3 direction)
{
    return fmax(-vec3_dot(surface_area_normal(boundary, t), direction), 0);
}

/* The axis along which the solid is thinnest, on average. */
static vec3 choose_direction(const surface *boundary, double *area)
{
    vec3 best = {0};
    *area = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        const vec3 direction = {axis == 0, axis == 1, axis == 2};
        double sum = 0;
        for (size_t t = 0; t < boundary->triangle_count; t++) {
            sum += entry_area(boundary, t, direction);
        }
        best = sum > *area ? direction : best;
        *area = fmax(*area, sum);
    }
    return best;
}

/* Chords start on a Fibonacci lattice in each triangle. Returns their total length. */
static double cast_chords(const surface *boundary, const box_tree *tree, vec3 direction, double area, size_t count,
                          chord *chords)
{
    double total = 0;
    double end = 0; /* of the triangles so far, in cross-sections of a chord */
    for (size_t slot = 0, k = 0; slot < tree->item_count; slot++) {
        const uint32_t t = tree->items[slot];
        const double share = entry_area(boundary, t, direction) * (double)count / area;
        const vec3 tip = surface_corner(boundary, t, 0);
        const vec3 side = vec3_sub(surface_corner(boundary, t, 1), tip);
        const vec3 base = vec3_sub(surface_corner(boundary, t, 2), surface_corner(boundary, t, 1));
        for (end += share; k < count && (double)k + 0.5 < end; k++) {
            const vec3 start = vec3_add_scaled(tip, sqrt((end - (double)k - 0.5) / share),
                                               vec3_add_scaled(side, golden_fraction(k), base));
            const surface_point exit = hsb_cast_ray(boundary, tree, start, direction, HUGE_VAL, t);
            /* A ray that starts on an edge meets the neighbour at once, and is left out. */
            chords[k] = (chord){start, exit.triangle != HSB_NONE ? exit.distance : 0};
            total += chords[k].length;
        }
    }
    return total;
}

/* With the chords laid end to end, a candidate lies somewhere in each stretch of one spacing. */
static void spread_candidates(const chord *chords, vec3 direction, double spacing, size_t count, vec3 *candidates)
{
    double passed = 0;
    for (size_t i = 0, k = 0; i < count; i++) {
        const double along = ((double)i + golden_fraction(i)) * spacing;
        while (k + 1 < count && passed + chords[k].length < along) {
            passed += chords[k++].length;
        }
        candidates[i] = vec3_add_scaled(chords[k].start, along - passed, direction);
    }
}

static box candidate_box(const void *candidates, uint32_t item)
{
    const vec3 point = ((const vec3 *)candidates)[item];
    return (box){point, point};
}

static void choose_pair(const vec3 *candidates, const uint32_t cell[CELL_SIZE], uint64_t *seed, vec3 pair[2])
{
    pair[0] = pair[1] = candidates[cell[random_bits(seed) % CELL_SIZE]];
    vec3 mirrored = vec3_scale(-1, pair[0]);
    for (size_t i = 0; i < CELL_SIZE; i++) {
        mirrored = vec3_add_scaled(mirrored, 2.0 / CELL_SIZE, candidates[cell[i]]);
    }
    for (size_t i = 0; i < CELL_SIZE; i++) {
        if (vec3_squared_distance(candidates[cell[i]], mirrored) < vec3_squared_distance(pair[1], mirrored)) {
            pair[1] = candidates[cell[i]];
        }
    }
}

static vec3 keep_deep(const surface *boundary, const box_tree *tree, vec3 point)
{
    const surface_point nearest = hsb_closest_point(boundary, tree, point, HUGE_VAL);
    const double lacking = min_depth * surface_longest_edge(boundary, nearest.triangle) - nearest.distance;
    return vec3_add_scaled(point, -fmax(lacking, 0), vec3_unit(surface_area_normal(boundary, nearest.triangle)));
}

static hssbem_status find_points(const surface *boundary, size_t count, arena *scratch, vec3 *points)
{
    const size_t candidate_count = CANDIDATES_PER_POINT * count;
    chord *const chords = HSB_ALLOCATE(scratch, candidate_count, chord);
    vec3 *const candidates = HSB_ALLOCATE(scratch, candidate_count, vec3);
    HSB_TRY(hsb_arena_status(scratch));
    box_tree tree;
    HSB_TRY(hsb_surface_tree_build(boundary, scratch, &tree));
    double area;
    const vec3 direction = choose_direction(boundary, &area);
    const double length = cast_chords(boundary, &tree, direction, area, candidate_count, chords);
    spread_candidates(chords, direction, length / (double)candidate_count, candidate_count, candidates);

    box_tree cells;
    HSB_TRY(hsb_box_tree_build(candidate_count, candidate_box, candidates, scratch, &cells));
    uint64_t seed = 0;
    for (size_t i = 0; i < count; i += 2) {
        choose_pair(candidates, cells.items + CANDIDATES_PER_POINT * i, &seed, points + i);
    }
    for (size_t i = 0; i < count; i++) {
        points[i] = keep_deep(boundary, &tree, points[i]);
    }
    return HSSBEM_OK;
}

hssbem_status hsb_inner_points(const surface *boundary, size_t count, vec3 *points)
{
    arena scratch = {0};
    const hssbem_status status = find_points(boundary, count, &scratch, points);
    hsb_arena_free(&scratch);
    return status;
}
