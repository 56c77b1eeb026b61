/* Sheets to cut with, and a referee of the results. */
#include "mesh/cuts.h"

#include <stdlib.h>
#include <string.h>

#include "base/disjoint_sets.h"
#include "base/random.h"
#include "base/sizes.h"
#include "mesh/adjacency.h"
#include "mesh/crossing.h"

#include "mesh/weld.h"

static vec3 random_vector(uint64_t *seed)
{
    const double x = random_signed(seed);
    const double y = random_signed(seed);
    return (vec3){x, y, random_signed(seed)};
}

static double random_within(uint64_t *seed, double low, double high)
{
    return low + (high - low) * (random_signed(seed) + 1) / 2;
}

surface stroke_sheet(stroke shape, arena *owner)
{
    const uint32_t width = (uint32_t)shape.cells[0] + 1;
    const size_t count = width * (shape.cells[1] + 1);
    vec3 *const vertices = HSB_ALLOCATE(owner, count, vec3);
    triangle *const triangles = HSB_ALLOCATE(owner, 2 * count, triangle);
    size_t triangle_count = 0;
    uint64_t seed = 1;
    for (uint32_t n = 0; n < count; n++) {
        const size_t i = n % width;
        const size_t j = n / width;
        const double u = shape.u[0] + (shape.u[1] - shape.u[0]) * (double)i / (double)shape.cells[0];
        const double v = shape.v[0] + (shape.v[1] - shape.v[0]) * (double)j / (double)shape.cells[1];
        const vec3 level = vec3_add_scaled(vec3_add_scaled(shape.centre, u, shape.along), v, shape.across);
        const vec3 bent =
            vec3_add_scaled(level, (shape.bend * u + shape.twist * v) * u, vec3_cross(shape.along, shape.across));
        vertices[n] = vec3_add_scaled(bent, shape.tremor, random_vector(&seed));
        if (i > 0 && j > 0) {
            triangles[triangle_count++] = (triangle){{n - width - 1, n - width, n}};
            triangles[triangle_count++] = (triangle){{n - width - 1, n, n - 1}};
        }
    }
    return (surface){count, triangle_count, vertices, triangles};
}

stroke random_stroke(const surface *shape, double size, const stroke *last, uint64_t *seed)
{
    enum { NEW, CURVED, GRAZING, THROUGH, ONWARDS, DEEPER, AGAIN, ACROSS, KINDS };
    const uint64_t kind = random_bits(seed) % (last != NULL ? KINDS : ONWARDS);
    const size_t t = random_bits(seed) % shape->triangle_count;
    stroke made = {.centre = vec3_add_scaled(surface_centroid(shape, t), size, random_vector(seed)), .cells = {1, 1}};
    made.along = vec3_unit(random_vector(seed));
    made.across = vec3_unit(vec3_cross(made.along, random_vector(seed)));
    for (size_t end = 0; end < 2; end++) {
        const double reach = (end == 0 ? -size : size) * (kind == THROUGH ? 4 : 1);
        made.u[end] = reach * random_within(seed, 0.3, 2.5);
        made.v[end] = reach * random_within(seed, 0.3, 2.5);
    }
    if (kind == CURVED) {
        made.bend = 0.4 * random_signed(seed) / size;
        made.twist = 0.2 * random_signed(seed) / size;
        made.cells[0] = 1 + random_bits(seed) % 40;
        made.cells[1] = 1 + random_bits(seed) % 10;
        made.tremor = random_within(seed, 0, 0.01) * size;
    } else if (kind == GRAZING) {
        made.centre = surface_corner(shape, t, 0);
        made.along = vec3_unit(vec3_sub(surface_corner(shape, t, 1), made.centre));
        const vec3 normal = vec3_unit(surface_area_normal(shape, t));
        const double angle = random_bits(seed) % 2 == 0 ? 0 : random_signed(seed);
        made.across = vec3_add_scaled(vec3_scale(cos(angle), vec3_cross(normal, made.along)), sin(angle), normal);
    } else if (kind == ACROSS) {
        made.centre = last->centre;
    } else if (kind >= ONWARDS) {
        made = *last;
        double *const range = kind == ONWARDS ? made.u : made.v;
        const bool is_exact = random_bits(seed) % 2 == 0;
        range[0] = kind == AGAIN ? range[0] : range[1] - (is_exact ? 0 : random_within(seed, 0, size));
        range[1] += random_within(seed, 0.3, 2) * size;
        made.centre = vec3_add_scaled(made.centre, is_exact ? 0 : 0.05 * size, random_vector(seed));
    }
    return made;
}

static bool same_place(vec3 a, vec3 b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static const char *judge_vertices(const surface *former, const surface *cut, const cut_lineage *lineage)
{
    if (memcmp(former->vertices, cut->vertices, former->vertex_count * sizeof(vec3)) != 0) {
        return "a former vertex has moved";
    }
    const double scale = vec3_length(box_size(box_of_points(former->vertex_count, former->vertices)));
    for (size_t v = former->vertex_count; v < cut->vertex_count; v++) {
        const vertex_origin *const origin = &lineage->origins[v - former->vertex_count];
        vec3 mean = {0, 0, 0};
        for (size_t k = 0; k < 3 && origin->parents[k] != HSB_NONE; k++) {
            mean = vec3_add_scaled(mean, origin->weights[k], former->vertices[origin->parents[k]]);
        }
        if (origin->parents[0] != HSB_NONE && vec3_distance(mean, cut->vertices[v]) > 1e-8 * scale) {
            return "a vertex is not where its origin says";
        }
    }
    return NULL;
}

static bool descends_from(const cut_lineage *lineage, uint32_t vertex, triangle parent)
{
    const vertex_origin itself = {{vertex, HSB_NONE, HSB_NONE}, {1, 0, 0}};
    const vertex_origin *const origin =
        vertex < lineage->former_vertex_count ? &itself : &lineage->origins[vertex - lineage->former_vertex_count];
    for (size_t k = 0; k < 3; k++) {
        const uint32_t p = origin->parents[k];
        if (p == HSB_NONE ? k == 0 : p != parent.corners[0] && p != parent.corners[1] && p != parent.corners[2]) {
            return false;
        }
    }
    return true;
}

static const char *judge_shares(const hssbem_mesh *former, const hssbem_mesh *cut, const cut_lineage *lineage,
                                arena *scratch)
{
    const surface *const before = &former->surface;
    double *const shares = HSB_ALLOCATE(scratch, before->triangle_count, double);
    for (size_t t = 0; t < cut->surface.triangle_count; t++) {
        const uint32_t parent = lineage->former_triangles[t];
        if (t < before->triangle_count && parent != t) {
            return "a triangle has lost its number";
        }
        if (cut->roots[t] != (parent == HSB_NONE ? t : former->roots != NULL ? former->roots[parent] : parent)) {
            return "a root is wrong";
        }
        if ((cut->twins[t] != HSB_NONE) !=
            (parent == HSB_NONE || (former->twins && former->twins[parent] != HSB_NONE))) {
            return "a twin is missing, or is none";
        }
        for (size_t k = 0; k < 3 && parent != HSB_NONE; k++) {
            if (!descends_from(lineage, cut->surface.triangles[t].corners[k], before->triangles[parent])) {
                return "a share has a corner from elsewhere";
            }
            const vec3 whole = surface_area_normal(before, parent);
            const double share = vec3_dot(whole, surface_area_normal(&cut->surface, t)) / vec3_dot(whole, whole);
            shares[parent] += share > 0 ? share / 3 : HUGE_VAL;
        }
    }
    for (size_t t = 0; t < before->triangle_count; t++) {
        if (!(fabs(shares[t] - 1) < 1e-7)) {
            return "the shares of a triangle do not add up";
        }
    }
    return NULL;
}

/* The surface is welded, and faces out of the material. */
static const char *judge_shells(const surface *shape, arena *scratch, cut_verdict *verdict)
{
    adjacency links;
    if (hsb_find_adjacency(shape, scratch, &links) != HSSBEM_OK) {
        abort();
    }
    for (uint32_t side = 0; side < 3 * shape->triangle_count; side++) {
        if (!side_is_paired(&links, side) || side_start(shape, side) != side_end(shape, links.twins[side])) {
            return "an edge is open, crowded or misdirected";
        }
    }
    verdict->euler = -(long)shape->triangle_count / 2;
    for (size_t v = 0; v < shape->vertex_count; v++) {
        uint32_t count = 0;
        if (vertex_is_used(&links, v)) {
            const uint32_t first = links.leaving[links.first_leaving[v]];
            for (uint32_t side = first; count == 0 || side != first; side = links.twins[side_previous(side)]) {
                count++;
            }
            verdict->euler++;
        }
        if (count != links.first_leaving[v + 1] - links.first_leaving[v]) {
            return "a vertex has two fans";
        }
    }
    uint32_t *const shells = sets_allocate(scratch, shape->triangle_count);
    double *const volumes = HSB_ALLOCATE(scratch, shape->triangle_count, double);
    for (uint32_t side = 0; side < 3 * shape->triangle_count; side++) {
        sets_merge(shells, side / 3, links.twins[side] / 3);
    }
    verdict->smallest_volume = HUGE_VAL;
    for (uint32_t t = (uint32_t)shape->triangle_count; t-- > 0;) {
        const uint32_t shell = sets_find(shells, t);
        const vec3 offset = vec3_sub(surface_corner(shape, t, 0), surface_corner(shape, shell, 0));
        volumes[shell] += vec3_dot(offset, surface_area_normal(shape, t)) / 3;
        verdict->shell_count += shell == t;
        verdict->smallest_volume = lesser(verdict->smallest_volume, shell == t ? volumes[t] : HUGE_VAL);
    }
    return NULL;
}

static const char *judge_twins(const hssbem_mesh *cut, const surface *outward, cut_verdict *verdict)
{
    for (size_t t = 0; t < outward->triangle_count; t++) {
        const uint32_t twin = cut->twins[t];
        if (twin == HSB_NONE || twin < t) {
            continue;
        }
        size_t first = 0;
        while (first < 2 && !same_place(surface_corner(outward, t, 0), surface_corner(outward, twin, first))) {
            first++;
        }
        bool is_single[3];
        for (size_t k = 0; k < 3; k++) {
            if (!same_place(surface_corner(outward, t, k), surface_corner(outward, twin, (first + 3 - k) % 3))) {
                return "twins do not face each other";
            }
            is_single[k] = outward->triangles[t].corners[k] == outward->triangles[twin].corners[(first + 3 - k) % 3];
        }
        if (is_single[0] && is_single[1] && is_single[2]) {
            return "a face of a cut cannot open";
        }
        for (size_t k = 0; k < 3; k++) {
            const double length = vec3_distance(surface_corner(outward, t, k), surface_corner(outward, t, (k + 1) % 3));
            verdict->front_length += is_single[k] && is_single[(k + 1) % 3] ? length : 0;
        }
        verdict->cut_area += vec3_length(surface_area_normal(outward, t));
    }
    return NULL;
}

static bool are_twins(void *twins, uint32_t first, uint32_t second)
{
    return (*(const uint32_t **)twins)[first] == second;
}

static const char *judge_crossings(const hssbem_mesh *cut, arena *scratch)
{
    surface welded;
    box_tree tree;
    if (hsb_weld(&cut->surface, scratch, &welded, NULL) != HSSBEM_OK ||
        hsb_crossing_tree_build(&welded, scratch, &tree) != HSSBEM_OK) {
        abort();
    }
    for (size_t t = 0; t < welded.triangle_count; t++) {
        if (hsb_triangle_is_degenerate(welded.vertices, welded.triangles[t])) {
            return "a triangle is degenerate";
        }
    }
    const uint32_t *twins = cut->twins;
    return hsb_visit_crossings(&welded, &tree, are_twins, &twins) ? NULL : "triangles cross";
}

cut_verdict judge_cut(const hssbem_mesh *former, const uint8_t *faces_inwards, const hssbem_mesh *cut,
                      const cut_lineage *lineage)
{
    cut_verdict verdict = {.smallest_angle = 60};
    if (cut->twins == NULL) {
        verdict.fault = cut == former ? NULL : "the mesh has no twins";
        return verdict;
    }
    arena scratch = {0};
    surface outward = cut->surface;
    triangle *const triangles = HSB_ALLOCATE(&scratch, outward.triangle_count, triangle);
    for (size_t t = 0; t < outward.triangle_count; t++) {
        const uint32_t parent = lineage->former_triangles[t];
        const bool is_turned = parent != HSB_NONE && faces_inwards[parent];
        const bool is_whole = parent != HSB_NONE && same_place(surface_centroid(&former->surface, parent),
                                                               surface_centroid(&cut->surface, t));
        for (size_t k = 0; k < 3; k++) {
            triangles[t].corners[is_turned ? (3 - k) % 3 : k] = cut->first_copies[outward.triangles[t].corners[k]];
            verdict.smallest_angle =
                lesser(verdict.smallest_angle, is_whole ? 60 : surface_angle(&outward, t, k) * 180 / HSB_PI);
        }
    }
    outward.triangles = triangles;
    const char *fault = judge_vertices(&former->surface, &cut->surface, lineage);
    fault = fault != NULL ? fault : judge_shares(former, cut, lineage, &scratch);
    fault = fault != NULL ? fault : judge_shells(&outward, &scratch, &verdict);
    fault = fault != NULL ? fault : judge_twins(cut, &outward, &verdict);
    verdict.fault = fault != NULL ? fault : judge_crossings(cut, &scratch);
    hsb_arena_free(&scratch);
    return verdict;
}
