/* Marks the voxels of the chosen labels, fills the holes that they enclose, and makes their surface. */
#include <stdlib.h>
#include <string.h>

#include "label_map.h"
#include "tools/console.h"

/* A voxel starts with its label's role. Those that can be reached from the border become OUTSIDE. */
enum { OUTSIDE = LABEL_CHOSEN + 1 };
static const double NOTABLE_SHARE = 0.001; /* of the volume; preparation drops smaller bubbles as specks */

/* The box around the labels, with an empty border one voxel wide. */
typedef struct mask {
    size_t low[3]; /* the indices in the map of the first voxel within the border */
    size_t counts[3];
    size_t size;
    uint8_t *states;
} mask;

static mask make_mask(const label_map *map)
{
    mask made = {.low = {SIZE_MAX, SIZE_MAX, SIZE_MAX}, .size = 1};
    for (size_t axis = 0; axis < 3; axis++) {
        size_t high = 0;
        for (const label *one = map->labels; one < map->labels + map->label_count; one++) {
            if (one->role != LABEL_IGNORED) {
                made.low[axis] = one->low[axis] < made.low[axis] ? one->low[axis] : made.low[axis];
                high = one->high[axis] > high ? one->high[axis] : high;
            }
        }
        made.counts[axis] = high - made.low[axis] + 3;
        made.size *= made.counts[axis];
    }
    made.states = ALLOCATE(made.size, uint8_t);
    return made;
}

static uint8_t *state_at(const mask *box, const size_t at[3])
{
    const size_t row = (at[2] - box->low[2] + 1) * box->counts[1] + at[1] - box->low[1] + 1;
    return box->states + row * box->counts[0] + at[0] - box->low[0] + 1;
}

static void mark_label(const label_map *map, const label *one, const mask *box)
{
    size_t at[3];
    for (at[2] = one->low[2]; at[2] <= one->high[2]; at[2]++) {
        for (at[1] = one->low[1]; at[1] <= one->high[1]; at[1]++) {
            for (at[0] = one->low[0]; at[0] <= one->high[0]; at[0]++) {
                uint8_t *const state = state_at(box, at);
                if (*state < one->role && number_at(map, one->layer, at) == one->number) {
                    *state = (uint8_t)one->role;
                }
            }
        }
    }
}

/* Floods from the voxels in one state, across faces, through those in another. A step that wraps around a row leads
 * from border to border, which does no harm. */
static void flood(const mask *box, uint8_t from, uint8_t through)
{
    const size_t slice = box->counts[0] * box->counts[1];
    const size_t steps[] = {1, box->counts[0], slice, SIZE_MAX, 0 - box->counts[0], 0 - slice};
    size_t *const stack = ALLOCATE(box->size, size_t);
    for (size_t seed = 0; seed < box->size; seed++) {
        stack[0] = seed;
        for (size_t height = box->states[seed] == from; height > 0;) {
            const size_t at = stack[--height];
            for (size_t k = 0; k < sizeof steps / sizeof *steps; k++) {
                const size_t next = at + steps[k];
                if (next < box->size && box->states[next] == through) {
                    box->states[next] = from;
                    stack[height] = next;
                    height += next < seed; /* The sweep will come to the others. */
                }
            }
        }
    }
    free(stack);
}

/* Returns how many voxels changed. */
static size_t replace_state(const mask *box, uint8_t old, uint8_t state)
{
    size_t count = 0;
    for (size_t i = 0; i < box->size; i++) {
        count += box->states[i] == old;
        box->states[i] = box->states[i] == old ? state : box->states[i];
    }
    return count;
}

static size_t count_chosen(const mask *box)
{
    return replace_state(box, LABEL_CHOSEN, LABEL_CHOSEN);
}

static void join_labels(const label_map *map, const mask *box)
{
    const size_t own = count_chosen(box);
    flood(box, LABEL_CHOSEN, LABEL_JOINED);
    replace_state(box, LABEL_JOINED, LABEL_IGNORED);
    const size_t joined = count_chosen(box) - own;
    if (joined > 0) {
        printf("The organ takes in the %.4g ml of its inclusions' and cavities' labels.\n",
               (double)joined * voxel_millilitres(map));
    }
}

static void fill_holes(const label_map *map, const mask *box)
{
    box->states[0] = OUTSIDE;
    flood(box, OUTSIDE, LABEL_IGNORED);
    const double filled = (double)replace_state(box, LABEL_IGNORED, LABEL_CHOSEN);
    replace_state(box, OUTSIDE, LABEL_IGNORED);
    const double share = filled / (double)count_chosen(box);
    if (share > NOTABLE_SHARE) {
        warn(
            "the label in %s encloses holes of %.4g ml, which are filled and make %.3g%% of its volume. A tumour among "
            "them can be an --inclusion of build, and --keep-holes leaves them as cavities",
            map->path, filled * voxel_millilitres(map), 100 * share);
    } else if (share > 0) {
        printf("Filled holes of %.3g ml in the label.\n", filled * voxel_millilitres(map));
    }
}

hssbem_mesh *surface_of_labels(const label_map *map, bool keeps_holes)
{
    const mask box = make_mask(map);
    bool reaches_edge = false;
    for (const label *one = map->labels; one < map->labels + map->label_count; one++) {
        if (one->role != LABEL_IGNORED) {
            mark_label(map, one, &box);
        }
        for (size_t axis = 0; axis < 3 && one->role == LABEL_CHOSEN; axis++) {
            reaches_edge |= one->low[axis] == 0 || one->high[axis] + 1 == map->counts[axis];
        }
    }
    if (reaches_edge) {
        printf("The label reaches the edge of the grid of %s, and is closed there.\n", map->path);
    }
    join_labels(map, &box);
    if (!keeps_holes) {
        fill_holes(map, &box);
    }
    double affine[12];
    memcpy(affine, map->affine, sizeof affine);
    for (size_t row = 0; row < 3; row++) {
        for (size_t axis = 0; axis < 3; axis++) {
            affine[4 * row + 3] += affine[4 * row + axis] * ((double)box.low[axis] - 1);
        }
    }
    hssbem_mesh *untagged = NULL;
    hssbem_mesh *mesh = NULL;
    check(hssbem_mesh_create_from_voxels(box.counts, box.states, affine, &untagged));
    check(hssbem_mesh_to_space(untagged, HSSBEM_SPACE_LPS, &mesh));
    hssbem_mesh_destroy(untagged);
    free(box.states);
    return mesh;
}
