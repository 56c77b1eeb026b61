/* An edge of the fine mesh is torn if the feet of its ends lie on different walls. The other edges join the vertices
 * into patches. A patch that is torn from a larger one is an island, and moves to that one's wall if all of it is near
 * enough. One that is not has a wall of its own, as where a scan spans two bodies. */
#include "field/tears.h"

#include "base/disjoint_sets.h"
#include "base/status.h"

typedef struct patch {
    uint32_t vertex_count;
    bool is_island;
    bool stays;
} patch;

typedef struct mender {
    const coarse_surface *coarse;
    const surface *fine;
    const surface_point *feet;
    uint32_t *patch_of;
    patch *patches;
    uint32_t *new_triangles; /* Each vertex has the triangle of its new foot, or HSB_NONE. */
} mender;

/* Walks over the skin from a triangle for as long as that leads closer to the point, and so keeps to one wall. */
static surface_point walk_towards(const coarse_surface *coarse, uint32_t from, vec3 point)
{
    surface_point best = surface_nowhere();
    double reach = HUGE_VAL;
    for (double before = HUGE_VAL;; before = best.distance, from = best.triangle) {
        for (size_t k = 0; k < 3; k++) {
            const uint32_t *const first = &coarse->links.first_leaving[coarse->shape.triangles[from].corners[k]];
            for (uint32_t i = first[0]; i < first[1]; i++) {
                if (!is_cut_face(coarse, coarse->links.leaving[i] / 3)) {
                    reach = hsb_try_closest(&coarse->shape, coarse->links.leaving[i] / 3, point, reach, &best);
                }
            }
        }
        if (!(best.distance < before)) {
            return best;
        }
    }
}

/* This goes by position, so that the two lips of a cut are one wall. */
static bool triangles_touch(const surface *shape, uint32_t first, uint32_t second)
{
    bool touch = first == second;
    for (size_t k = 0; k < 9 && !touch; k++) {
        touch = vec3_distance(surface_corner(shape, first, k / 3), surface_corner(shape, second, k % 3)) == 0;
    }
    return touch;
}

static bool is_torn(const mender *work, uint32_t start, uint32_t end)
{
    const surface *const shape = &work->coarse->shape;
    const uint32_t own = work->feet[start].triangle;
    const uint32_t other = work->feet[end].triangle;
    return !triangles_touch(shape, own, other) &&
           !triangles_touch(shape, own, walk_towards(work->coarse, other, work->fine->vertices[start]).triangle);
}

static void find_islands(const mender *work)
{
    const surface *const fine = work->fine;
    for (uint32_t side = 0; side < 3 * fine->triangle_count; side++) {
        const uint32_t start = side_start(fine, side);
        const uint32_t end = side_end(fine, side);
        if (sets_find(work->patch_of, start) != sets_find(work->patch_of, end) && !is_torn(work, start, end)) {
            sets_merge(work->patch_of, start, end);
        }
    }
    for (uint32_t v = 0; v < fine->vertex_count; v++) {
        work->patch_of[v] = sets_find(work->patch_of, v);
        work->patches[work->patch_of[v]].vertex_count++;
        work->new_triangles[v] = HSB_NONE;
    }
    for (uint32_t side = 0; side < 3 * fine->triangle_count; side++) {
        patch *const own = &work->patches[work->patch_of[side_start(fine, side)]];
        own->is_island |= work->patches[work->patch_of[side_end(fine, side)]].vertex_count > own->vertex_count;
    }
}

/* Gives the start of a side a new foot, if it lies in an island and the end of the side shows the way. */
static bool follow_side(const mender *work, uint32_t side)
{
    const uint32_t start = side_start(work->fine, side);
    const uint32_t end = side_end(work->fine, side);
    patch *const own = &work->patches[work->patch_of[start]];
    if (!own->is_island || own->stays || work->new_triangles[start] != HSB_NONE) {
        return false;
    }
    const patch *const other = &work->patches[work->patch_of[end]];
    const uint32_t from = other == own       ? work->new_triangles[end]
                          : other->is_island ? HSB_NONE
                                             : work->feet[end].triangle;
    if (from == HSB_NONE) {
        return false;
    }
    const surface_point *const former = &work->feet[start];
    const surface_point found = walk_towards(work->coarse, from, work->fine->vertices[start]);
    work->new_triangles[start] = found.triangle;
    own->stays = !(found.distance <= former->distance + coarse_error(work->coarse, former->triangle));
    return true;
}

hssbem_status hsb_mend_tears(const coarse_surface *coarse, const surface *fine, arena *scratch, surface_point *feet)
{
    mender work = {.coarse = coarse, .fine = fine, .feet = feet};
    work.patch_of = sets_allocate(scratch, fine->vertex_count);
    work.patches = HSB_ALLOCATE(scratch, fine->vertex_count, patch);
    work.new_triangles = HSB_ALLOCATE(scratch, fine->vertex_count, uint32_t);
    HSB_TRY(hsb_arena_status(scratch));
    find_islands(&work);
    /* The sweeps alternate, so that few are needed whichever way the triangles are numbered. */
    const uint32_t side_count = (uint32_t)(3 * fine->triangle_count);
    for (bool goes_on = true, is_backwards = false; goes_on; is_backwards = !is_backwards) {
        goes_on = false;
        for (uint32_t i = 0; i < side_count; i++) {
            goes_on |= follow_side(&work, is_backwards ? side_count - 1 - i : i);
        }
    }
    for (size_t v = 0; v < fine->vertex_count; v++) {
        if (work.new_triangles[v] != HSB_NONE && !work.patches[work.patch_of[v]].stays) {
            hsb_try_closest(&coarse->shape, work.new_triangles[v], fine->vertices[v], HUGE_VAL, &feet[v]);
        }
    }
    return HSSBEM_OK;
}
