/* Interpolates between the outlines that a surface has in the slices of a grid. Thick slices leave terraces that are
 * tens of vertices wide, which local smoothing would need thousands of sweeps to level. */
#include "mesh/prepare/terraces.h"

#include "base/status.h"

enum { BELOW, ABOVE, SIDE_COUNT };
/* A paraboloid that ends half a slice past its last outline rises there by 3/4 of a slice over the terrace before. */
static const double CAP_SLOPE = 0.75;

/* The nearest vertex of the outline in the next slice to one side, and its distance within the slices. */
typedef struct foothold {
    uint32_t vertex;
    double distance; /* HUGE_VAL if the terrace does not reach that slice */
} foothold;

typedef struct terraces {
    const surface *shape;
    const groups *corners;
    const track *tracks;
    unsigned axis;
    vec3 scale; /* the spacing, with 0 along the axis */
    uint32_t *queue;
    bool *is_queued;
} terraces;

static bool is_on_outline(const terraces *work, size_t vertex)
{
    return work->tracks[vertex].axis != work->axis && work->tracks[vertex].axis != NO_AXIS;
}

/* Each vertex of an outline offers itself to its neighbours, and those on terraces pass on the best offer. */
static void find_footholds(const terraces *work, double upwards, foothold *found)
{
    const size_t count = work->shape->vertex_count;
    size_t end = 0;
    for (uint32_t v = 0; v < count; v++) {
        found[v].distance = HUGE_VAL;
        work->queue[end] = v;
        end += is_on_outline(work, v);
    }
    for (size_t next = 0; next < end; next++) {
        const uint32_t from = work->queue[next % count];
        const uint32_t offer = is_on_outline(work, from) ? from : found[from].vertex;
        work->is_queued[from] = false;
        for (size_t i = work->corners->first[from]; i < work->corners->first[from + 1]; i++) {
            const uint32_t corner = work->corners->members[i];
            const uint32_t to = work->shape->triangles[corner / 3].corners[(corner + 1) % 3];
            const vec3 step = vec3_sub(work->tracks[to].middle, work->tracks[offer].middle);
            const double distance = vec3_length(stretched(step, work->scale));
            if (upwards * vec3_component(step, work->axis) > 0 && distance < found[to].distance) {
                found[to] = (foothold){offer, distance};
                if (!is_on_outline(work, to) && !work->is_queued[to]) {
                    work->is_queued[to] = true;
                    work->queue[end++ % count] = to;
                }
            }
        }
    }
}

/* Returns the height of a vertex over the slice below. `own` holds its distances to the two outlines, and `beyond` the
 * widths of the terraces past those. A terrace between two outlines is a cubic whose slopes are central differences.
 * One with a single outline is a cap, which levels off halfway to the next slice. */
static double terrace_height(const double own[SIDE_COUNT], const double beyond[SIDE_COUNT])
{
    const double width = own[BELOW] + own[ABOVE];
    if (width < HUGE_VAL) {
        const double u = own[BELOW] / width;
        const double first = beyond[BELOW] < HUGE_VAL ? 2 * width / (width + beyond[BELOW]) : 1;
        const double last = beyond[ABOVE] < HUGE_VAL ? 2 * width / (width + beyond[ABOVE]) : 1;
        return u + u * (1 - u) * ((first - 1) * (1 - u) - (last - 1) * u);
    }
    const size_t side = own[BELOW] < HUGE_VAL ? BELOW : ABOVE;
    const double rise =
        beyond[side] > 0 && beyond[side] < HUGE_VAL ? tanh(2 * CAP_SLOPE * own[side] / beyond[side]) / 2 : 0.5;
    return side == BELOW ? rise : 1 - rise;
}

hssbem_status hsb_slope_terraces(const surface *shape, const groups *corners, vec3 spacing, unsigned axis,
                                 arena *scratch, track *tracks)
{
    const size_t count = shape->vertex_count;
    const terraces work = {shape,
                           corners,
                           tracks,
                           axis,
                           stretched(spacing, (vec3){axis != 0, axis != 1, axis != 2}),
                           HSB_ALLOCATE(scratch, count, uint32_t),
                           HSB_ALLOCATE(scratch, count, bool)};
    foothold *const found[SIDE_COUNT] = {HSB_ALLOCATE(scratch, count, foothold),
                                         HSB_ALLOCATE(scratch, count, foothold)};
    HSB_TRY(hsb_arena_status(scratch));
    find_footholds(&work, 1, found[BELOW]);
    find_footholds(&work, -1, found[ABOVE]);
    for (size_t v = 0; v < count; v++) {
        if (tracks[v].axis == axis) {
            const double own[] = {found[BELOW][v].distance, found[ABOVE][v].distance};
            const double beyond[] = {found[BELOW][found[BELOW][v].vertex].distance,
                                     found[ABOVE][found[ABOVE][v].vertex].distance};
            tracks[v].slide = terrace_height(own, beyond) - 0.5;
        }
    }
    return HSSBEM_OK;
}
