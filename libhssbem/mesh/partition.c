/* Recursive inertial bisection. A plane may leave several lumps on either side, which are then dealt out to two pieces
 * that are connected. Every choice has a margin, so that rounding decides nothing in a symmetric solid. */
#include "mesh/partition.h"

#include "base/disjoint_sets.h"
#include "base/small_eigen.h"
#include "base/status.h"
#include "mesh/lumps.h"
#include "mesh/partition_steps.h"

/* Stretching space by these makes the principal axes of a cube or a ball definite. */
static const vec3 stretches = {1.02, 1.01, 1};
/* A lump's box is widened by this, which is more than a kerf or the clearance of a plane moves it. */
static const double box_slack = 2e-4;

/* It sums over tetrahedra with a corner at the origin. */
static piece_moments measure(const sliced_solid *solid, uint32_t piece)
{
    piece_moments sums = {0};
    for (const facet *face = solid->facets; face < solid->facets + solid->facet_count; face++) {
        const int sense = facet_sense(face, piece);
        for (size_t k = 2; sense != 0 && k < face->corner_count; k++) {
            const vec3 *const c = face->corners;
            const vec3 terms[4] = {c[0], c[k - 1], c[k], vec3_add(c[0], vec3_add(c[k - 1], c[k]))};
            const double volume = sense * vec3_dot(facet_fan_normal(face, k), c[0]) / 3;
            sums.volume += volume;
            sums.area += vec3_length(facet_fan_normal(face, k));
            sums.centre = vec3_add_scaled(sums.centre, volume / 4, terms[3]);
            for (size_t j = 0; j < 4; j++) {
                mat3_add_dyad(&sums.covariance, vec3_scale(volume / 20, terms[j]), terms[j]);
            }
        }
    }
    if (sums.area == 0) {
        return sums;
    }
    sums.centre = vec3_scale(1 / sums.volume, sums.centre);
    for (size_t j = 0; j < 3; j++) {
        sums.covariance.columns[j] = vec3_scale(1 / sums.volume, sums.covariance.columns[j]);
    }
    mat3_add_dyad(&sums.covariance, vec3_scale(-1, sums.centre), sums.centre);
    return sums;
}

double hsb_principal_axes(const mat3 *spread, vec3 axes[3])
{
    double entries[9];
    double values[3];
    double vectors[9];
    for (size_t k = 0; k < 9; k++) {
        entries[k] = vec3_component(stretches, k / 3) * vec3_component(stretches, k % 3) *
                     vec3_component(spread->columns[k / 3], k % 3);
    }
    hsb_small_eigen(matrix_view(entries, 3, 3), values, matrix_view(vectors, 3, 3));
    for (size_t k = 0; k < 3; k++) {
        axes[k] = vec3_scale(copysign(1, vec3_dot(vec3_load(vectors + 3 * k), oblique)), vec3_load(vectors + 3 * k));
    }
    return values[2];
}

static hssbem_status record(partition *made, const partition_step *step)
{
    arena *const owner = made->solid.owner;
    partition_step *const steps = hsb_arena_resize(owner, made->steps, made->plan.count + 1, sizeof *step);
    HSB_TRY(hsb_arena_status(owner));
    steps[made->plan.count++] = *step;
    made->plan.steps = made->steps = steps;
    return HSSBEM_OK;
}

/* Drops the facets that two lumps of one piece have between them, and measures two pieces anew. */
static void tidy(partition *made, uint32_t first, uint32_t second)
{
    sliced_solid *const solid = &made->solid;
    size_t kept = 0;
    for (size_t f = 0; f < solid->facet_count; f++) {
        if (solid->facets[f].pieces[BEHIND] != solid->facets[f].pieces[IN_FRONT] && kept++ < f) {
            solid->facets[kept - 1] = solid->facets[f];
        }
    }
    solid->facet_count = kept;
    made->pieces[first] = measure(solid, first);
    made->pieces[second] = measure(solid, second);
}

partition_step hsb_lump_move(uint32_t from, uint32_t to, box bounds)
{
    const box widened = box_widen(bounds, box_slack);
    return (partition_step){STEP_MOVE, from, to, {widened.low, widened.high}};
}

static hssbem_status move_lumps(partition *made, const partition_step *step, arena *scratch)
{
    lumps all = {.solid = &made->solid, .pieces = {step->from, step->from}};
    HSB_TRY(hsb_find_lumps(&all, scratch));
    bool *const stays = HSB_ALLOCATE(scratch, 2 * made->solid.facet_count, bool);
    HSB_TRY(hsb_arena_status(scratch));
    for (size_t i = 0; i < all.count; i++) {
        const facet *const face = &made->solid.facets[all.items[i] / 2];
        for (size_t k = 0; k < face->corner_count; k++) {
            stays[sets_find(all.sets, all.items[i])] |=
                box_squared_distance((box){step->vectors[0], step->vectors[1]}, face->corners[k]) > 0;
        }
    }
    bool has_moved = false;
    for (size_t i = 0; i < all.count; i++) {
        if (!stays[sets_find(all.sets, all.items[i])]) {
            *lump_piece(&all, all.items[i]) = step->to;
            has_moved = true;
        }
    }
    return has_moved ? record(made, step) : HSSBEM_OK;
}

static hssbem_status slice(partition *made, const partition_step *step)
{
    HSB_TRY(hsb_slice_piece(&made->solid, step->from, step->to, (plane){step->vectors[0], step->vectors[1]},
                            step->vectors[2]));
    return record(made, step);
}

hssbem_status hsb_take_step(partition *made, const partition_step *step)
{
    if (made->pieces[step->from].area == 0) {
        return HSSBEM_OK;
    }
    arena scratch = {0};
    const hssbem_status status = step->kind == STEP_SLICE ? slice(made, step) : move_lumps(made, step, &scratch);
    hsb_arena_free(&scratch);
    tidy(made, step->from, step->to);
    return status;
}

/* Without the largest lump, the others fall into groups that hang together across the section. The largest group
 * becomes the second piece. The rest hang on the largest lump, and stay with it. */
static hssbem_status deal_lumps(partition *made, const lumps *all, arena *scratch)
{
    lumps groups = *all;
    groups.sets = HSB_ALLOCATE(scratch, 2 * made->solid.facet_count, uint32_t);
    HSB_TRY(hsb_arena_status(scratch));
    for (size_t i = 0; i < all->count; i++) {
        groups.sets[all->items[i]] = sets_find(all->sets, all->items[i]);
    }
    const uint32_t largest = hsb_weigh_lumps(&groups, HSB_NONE);
    for (size_t i = 1; i < all->count; i++) {
        const uint32_t *const pair = &all->items[i - 1];
        if (pair[0] / 2 == pair[1] / 2 && sets_find(groups.sets, pair[0]) != largest &&
            sets_find(groups.sets, pair[1]) != largest) {
            sets_merge(groups.sets, pair[0], pair[1]);
        }
    }
    const uint32_t second = hsb_weigh_lumps(&groups, largest);
    const uint32_t behind = *lump_piece(all, largest);
    if (behind != all->pieces[BEHIND]) { /* The plan has the largest lump behind the plane. */
        vec3 *const normal = &made->steps[made->plan.count - 1].vectors[1];
        *normal = vec3_scale(-1, *normal);
    }
    for (size_t i = 0; i < all->count; i++) {
        const uint32_t item = all->items[i];
        const bool goes_in_front = sets_find(groups.sets, item) == second;
        if (all->sets[item] == item && goes_in_front == (*lump_piece(all, item) == behind)) {
            const partition_step move =
                hsb_lump_move(all->pieces[!goes_in_front], all->pieces[goes_in_front], hsb_lump_box(all, item));
            HSB_TRY(record(made, &move));
        }
        *lump_piece(all, item) = all->pieces[goes_in_front];
    }
    return HSSBEM_OK;
}

static hssbem_status divide(partition *made, const partition_step *step, arena *scratch)
{
    lumps all = {.solid = &made->solid, .pieces = {step->from, step->to}};
    HSB_TRY(slice(made, step));
    HSB_TRY(hsb_find_lumps(&all, scratch));
    return deal_lumps(made, &all, scratch);
}

hssbem_status hsb_divide_piece(partition *made, uint32_t piece, plane blade, vec3 sweep)
{
    const partition_step step = {STEP_SLICE, piece, hsb_unused_piece(made), {blade.point, blade.normal, sweep}};
    arena scratch = {0};
    const hssbem_status status = divide(made, &step, &scratch);
    hsb_arena_free(&scratch);
    tidy(made, step.from, step.to);
    return status;
}

uint32_t hsb_unused_piece(const partition *made)
{
    uint32_t piece = 0;
    while (piece + 1 < MAX_SLICED && made->pieces[piece].area > 0) {
        piece++;
    }
    return piece;
}

hssbem_status hsb_halve_longest(partition *made)
{
    vec3 axes[3];
    double longest = 0;
    uint32_t halved = 0;
    for (uint32_t piece = 0; piece < MAX_SLICED; piece++) {
        const double variance =
            made->pieces[piece].area > 0 ? hsb_principal_axes(&made->pieces[piece].covariance, axes) : 0;
        if (variance > size_margin * longest) {
            longest = variance;
            halved = piece;
        }
    }
    hsb_principal_axes(&made->pieces[halved].covariance, axes);
    return hsb_divide_piece(made, halved, (plane){made->pieces[halved].centre, axes[2]}, axes[1]);
}

hssbem_status hsb_assign_triangles(const surface *boundary, arena *owner, partition *made)
{
    made->triangle_pieces = HSB_ALLOCATE(owner, boundary->triangle_count, uint32_t);
    double *const largest = HSB_ALLOCATE(owner, boundary->triangle_count, double);
    HSB_TRY(hsb_arena_status(owner));
    for (const facet *face = made->solid.facets; face < made->solid.facets + made->solid.facet_count; face++) {
        const double area = facet_area(face);
        if (face->triangle != HSB_NONE && area > size_margin * largest[face->triangle]) {
            largest[face->triangle] = area;
            made->triangle_pieces[face->triangle] = face->pieces[BEHIND];
        }
    }
    hsb_arena_drop(owner, largest);
    return HSSBEM_OK;
}

hssbem_status hsb_start_partition(const surface *boundary, arena *owner, partition *made)
{
    *made = (partition){.piece_count = 1, .pieces = HSB_ALLOCATE(owner, MAX_SLICED, piece_moments)};
    HSB_TRY(hsb_start_slicing(boundary, owner, &made->solid));
    made->pieces[0] = measure(&made->solid, 0);
    return HSSBEM_OK;
}

hssbem_status hsb_partition(const surface *boundary, size_t piece_count, arena *owner, partition *made)
{
    HSB_TRY(hsb_start_partition(boundary, owner, made));
    for (; made->piece_count < piece_count; made->piece_count++) {
        HSB_TRY(hsb_halve_longest(made));
    }
    return hsb_assign_triangles(boundary, owner, made);
}
