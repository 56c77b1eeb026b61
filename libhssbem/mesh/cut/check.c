/* Judging an attempt to cut. */
#include "base/disjoint_sets.h"
#include "base/status.h"
#include "mesh/crossing.h"
#include "mesh/cut/fans.h"
#include "mesh/cut/flat.h"

/* A narrow wedge between two cuts counts as this much narrower, since they had better be one. */
static const double BRANCH_MERIT = 0.2;
/* A shell is a slit, and no piece, if its radius is below this many edges. */
static const double SLIT_RADIUS = 1e-6;

typedef struct shell_sums {
    double volume;
    double area;
    int open_count; /* This many of its sides lead to faces that are not listed. */
    bool is_new;
} shell_sums;

/* Lowers the merit to the radius, three times the volume over the area, of any small piece that has come off. */
static hssbem_status weigh_crumbs(const cut_complex *whole, const fan_set *fans, size_t first_new, double size,
                                  arena *scratch, double *merit)
{
    const size_t count = 2 * fans->faces.count;
    uint32_t *const shells = sets_allocate(scratch, count);
    shell_sums *const sums = HSB_ALLOCATE(scratch, count, shell_sums);
    HSB_TRY(hsb_arena_status(scratch));
    for (size_t i = 0; i < fans->wedges.count; i++) {
        sets_merge(shells, fans->wedges.items[i].halves[0], fans->wedges.items[i].halves[1]);
    }
    for (size_t i = 0; i < fans->wedges.count; i++) {
        sums[sets_find(shells, fans->wedges.items[i].halves[0])].open_count -= 2;
    }
    for (uint32_t half = 0; half < count; half++) {
        const uint32_t shell = sets_find(shells, half);
        const vec3 origin = whole->sites.items[whole->faces.items[face_of_half(fans, shell)].sites.corners[0]];
        vec3 corners[3];
        face_corners(whole->sites.items, &whole->faces.items[face_of_half(fans, half)], corners);
        const vec3 normal = vec3_area_normal(corners[0], corners[1], corners[2]);
        sums[shell].volume += vec3_dot(normal, vec3_sub(corners[0], origin)) / (half % 2 == 0 ? 3 : -3);
        sums[shell].area += vec3_length(normal);
        sums[shell].open_count += 3;
        sums[shell].is_new |= face_of_half(fans, half) >= first_new;
    }
    for (size_t shell = 0; shell < count; shell++) {
        const double radius = sums[shell].is_new ? 3 * sums[shell].volume / (sums[shell].area * size) : 0;
        if (sums[shell].open_count == 0 && radius > SLIT_RADIUS) {
            *merit = lesser(*merit, radius);
        }
    }
    return HSSBEM_OK;
}

typedef struct crossing_check {
    const cut_complex *whole;
    size_t first_new;
    size_t face;
} crossing_check;

static bool stays_apart(void *context, uint32_t item)
{
    const crossing_check *const check = context;
    const cut_face *const faces = check->whole->faces.items;
    const size_t other = check->first_new + item;
    return other <= check->face ||
           !hsb_triangles_cross(check->whole->sites.items, faces[check->face].sites, faces[other].sites);
}

hssbem_status hsb_check_complex(const cut_complex *whole, size_t first_new, double size, arena *scratch, double *merit)
{
    const size_t count = whole->faces.count - first_new;
    triangle *const added = HSB_ALLOCATE(scratch, count, triangle);
    HSB_TRY(hsb_arena_status(scratch));
    vec3 corners[3];
    *merit = whole->least_quality;
    for (size_t i = 0; i < count; i++) {
        added[i] = whole->faces.items[first_new + i].sites;
        if (hsb_triangle_is_degenerate(whole->sites.items, added[i])) {
            return HSSBEM_ERROR_BAD_MESH;
        }
        face_corners(whole->sites.items, &whole->faces.items[first_new + i], corners);
        *merit = lesser(*merit, triangle_quality(corners[0], corners[1], corners[2]));
    }
    box_tree tree;
    HSB_TRY(hsb_crossing_tree_build(&(surface){whole->sites.count, count, whole->sites.items, added}, scratch, &tree));
    for (crossing_check check = {whole, first_new, 0}; check.face < whole->faces.count; check.face++) {
        face_corners(whole->sites.items, &whole->faces.items[check.face], corners);
        if (!hsb_box_tree_visit_overlaps(&tree, box_of_points(3, corners), stays_apart, &check)) {
            return HSSBEM_ERROR_BAD_MESH;
        }
    }
    fan_set fans;
    HSB_TRY(hsb_find_fans(whole, scratch, &fans));
    for (size_t i = 0; i < fans.wedges.count; i++) {
        const wedge *const made = &fans.wedges.items[i];
        const uint32_t a = face_of_half(&fans, made->halves[0]);
        const uint32_t b = face_of_half(&fans, made->halves[1]);
        if (size_max(a, b) >= first_new) {
            *merit = lesser(*merit, made->angle * (whole->faces.items[size_min(a, b)].is_cut ? BRANCH_MERIT : 1));
        }
    }
    return weigh_crumbs(whole, &fans, first_new, size, scratch, merit);
}
