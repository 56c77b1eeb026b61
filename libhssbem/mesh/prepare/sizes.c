/* The length that edges should have: no more than the body is thick, as far as the number of triangles allows. */
#include "base/status.h"
#include "mesh/prepare/remesh.h"
#include "mesh/queries.h"

/* Of the thickness, so that even the longest edges are within it. */
static const double SIZE_PER_THICKNESS = 1 / LONGEST_EDGE;
/* The most that the size changes over a distance. Neighbouring triangles then differ by a third. */
static const double GRADING = 0.35;
/* The largest size, as a multiple of that of an even mesh. It leaves the thick parts about half of their triangles. */
static const double COARSEST_SIZE = 1.4;
/* The cosine of 60 degrees. A far wall that is steeper than that is the other side of a ridge, not of a sheet. */
static const double OPPOSITE = 0.5;
static const double SIZE_STEP = 1.04; /* of the search for the range of sizes */

static double thickness_at(const editable *mesh, uint32_t vertex, vec3 normal, double within)
{
    const surface shape = editable_surface(mesh);
    const vec3 inwards = vec3_scale(-1, normal);
    const vec3 start = vec3_add_scaled(mesh->positions[vertex], 1e-3 * within, inwards); /* clear of its triangles */
    const surface_point wall = hsb_cast_ray(&shape, &mesh->index.tree, start, inwards, within, HSB_NONE);
    const bool is_sheet = wall.triangle != HSB_NONE && vec3_dot(mesh->facets[wall.triangle].normal, inwards) > OPPOSITE;
    return is_sheet ? wall.distance : within;
}

static double size_on_bulges(const scan *clean, vec3 point)
{
    double size = HUGE_VAL;
    for (size_t i = 0; i < clean->bulge_count; i++) {
        size = fmin(size, clean->bulges[i].edge + GRADING * sqrt(box_squared_distance(clean->bulges[i].bounds, point)));
    }
    return size;
}

/* Lowers sizes until they are graded. `queue` is a ring of the vertices whose neighbours may be too large. */
static void grade(editable *mesh, uint32_t *queue)
{
    const uint32_t queued = ++mesh->stamp;
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        queue[v] = v;
        mesh->states[v].stamp = queued;
    }
    for (size_t next = 0, end = mesh->vertex_count; next < end; next++) {
        vertex_state *const from = &mesh->states[queue[next % mesh->vertex_count]];
        from->stamp = 0;
        for (uint32_t side = from->side; side != HSB_NONE; side = next_spoke(mesh, side)) {
            vertex_state *const to = &mesh->states[head_of(mesh, side)];
            if (to->size > from->size && to->size > from->size + GRADING * side_length(mesh, side)) {
                to->size = from->size + GRADING * side_length(mesh, side);
                if (to->stamp != queued) {
                    to->stamp = queued;
                    queue[end++ % mesh->vertex_count] = head_of(mesh, side);
                }
            }
        }
    }
}

/* The area over the square of the size, with the sizes held within a range. */
static double demand(const editable *mesh, const double *areas, double smallest, double largest)
{
    double sum = 0;
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        const double size = clamp(mesh->states[v].size, smallest, largest);
        sum += areas[v] / (size * size);
    }
    return sum;
}

hssbem_status hsb_choose_sizes(editable *mesh, double triangle_count)
{
    double *const areas = HSB_ALLOCATE(&mesh->memory, mesh->vertex_count, double);
    vec3 *const normals = HSB_ALLOCATE(&mesh->memory, mesh->vertex_count, vec3);
    uint32_t *const queue = HSB_ALLOCATE(&mesh->memory, mesh->vertex_count, uint32_t);
    HSB_TRY(hsb_arena_status(&mesh->memory));
    double area = 0;
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        normals[v] = vec3_unit(hsb_vertex_area_normal(mesh, v, &areas[v]));
        areas[v] /= 3;
        area += areas[v];
    }
    const double even = equilateral_edge(area, triangle_count);
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        const double thickness = thickness_at(mesh, v, normals[v], COARSEST_SIZE * even / SIZE_PER_THICKNESS);
        const double size = fmin(SIZE_PER_THICKNESS * thickness, size_on_bulges(mesh->reference, mesh->positions[v]));
        mesh->states[v].size = fmax(size, FINEST_SIZE * even);
    }
    grade(mesh, queue);

    /* The thick parts pay for the thin, up to a point. From there on the thinnest go short. */
    const double supply = area / (even * even);
    double smallest = FINEST_SIZE * even;
    double largest = even;
    while (demand(mesh, areas, smallest, largest) > SIZE_STEP * supply) {
        *(largest < COARSEST_SIZE * even ? &largest : &smallest) *= SIZE_STEP;
    }
    const double scale = sqrt(demand(mesh, areas, smallest, largest) / supply);
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        mesh->states[v].size = scale * clamp(mesh->states[v].size, smallest, largest);
    }
    hsb_arena_drop(&mesh->memory, areas);
    hsb_arena_drop(&mesh->memory, normals);
    hsb_arena_drop(&mesh->memory, queue);
    return HSSBEM_OK;
}
