/* Making grids, and asking about their cells. */
#include "grid.h"

/* For the test of what is inside, the grid shrinks by these shares towards a point that is on none of its planes. That
 * keeps the points on the faces of a box, and no line of the grid then meets an edge of a regular mesh. */
static const triple shrinkage = {{1e-6, 1.414e-6, 2.718e-6}};
static const double fixed_share = 0.381966;

size_t place_count(const grid *g)
{
    return (size_t)g->counts.at[0] * (size_t)g->counts.at[1] * (size_t)g->counts.at[2];
}

place place_number(const grid *g, size_t index)
{
    const int line = (int)index / g->counts.at[0];
    return (place){{(int)index % g->counts.at[0], line % g->counts.at[1], line / g->counts.at[1]}};
}

triple place_position(const grid *g, place p)
{
    return plus(g->origin, g->spacing, (triple){{p.at[0], p.at[1], p.at[2]}});
}

uint32_t point_at(const grid *g, place p)
{
    for (int axis = 0; axis < 3; axis++) {
        if (p.at[axis] < 0 || p.at[axis] >= g->counts.at[axis]) {
            return NO_POINT;
        }
    }
    return g->points[p.at[0] + g->counts.at[0] * (p.at[1] + g->counts.at[1] * p.at[2])];
}

grid full_grid(place counts, double spacing)
{
    grid g = {.counts = counts, .spacing = spacing};
    g.point_count = place_count(&g);
    g.points = allocate(g.point_count, sizeof(uint32_t));
    for (uint32_t i = 0; i < g.point_count; i++) {
        g.points[i] = i;
    }
    return g;
}

void free_grid(const grid *g)
{
    free(g->points);
}

/* Returns whether a ray along x meets a triangle. */
static bool ray_meets(const hssbem_mesh *mesh, size_t triangle, triple start, double *distance)
{
    triple corners[3];
    for (size_t k = 0; k < 3; k++) {
        corners[k] = plus(mesh_corner(mesh, triangle, k), -1, start);
    }
    triple weights;
    for (size_t k = 0; k < 3; k++) {
        weights.at[k] = cross(corners[(k + 1) % 3], corners[(k + 2) % 3]).at[0];
    }
    const double sum = weights.at[0] + weights.at[1] + weights.at[2];
    *distance = dot(weights, (triple){{corners[0].at[0], corners[1].at[0], corners[2].at[0]}}) / sum;
    return weights.at[0] * weights.at[1] > 0 && weights.at[1] * weights.at[2] > 0;
}

/* A place is inside if an odd number of triangles lie before it on its line. */
static void fit_line(const hssbem_mesh *mesh, size_t first, grid *g)
{
    const place line = place_number(g, first);
    triple start = g->origin;
    for (int axis = 0; axis < 3; axis++) {
        const double fixed = fixed_share * (g->counts.at[axis] - 1);
        start.at[axis] += g->spacing * (line.at[axis] + shrinkage.at[axis] * (fixed - line.at[axis]));
    }
    bool *const inside = allocate((size_t)g->counts.at[0], sizeof(bool));
    for (size_t t = 0; t < hssbem_mesh_triangle_count(mesh); t++) {
        double distance;
        const bool meets = ray_meets(mesh, t, start, &distance);
        for (int i = 0; meets && i < g->counts.at[0]; i++) {
            inside[i] ^= distance < i * g->spacing * (1 - shrinkage.at[0]);
        }
    }
    for (size_t i = 0; i < (size_t)g->counts.at[0]; i++) {
        g->points[first + i] = inside[i] ? (uint32_t)g->point_count++ : NO_POINT;
    }
    free(inside);
}

grid fitted_grid(const hssbem_mesh *mesh, int count)
{
    hssbem_report *report;
    triple low;
    triple high;
    check(hssbem_report_create(mesh, &report));
    check(hssbem_report_check(report));
    check(hssbem_report_get_bounds(report, low.at, high.at));
    hssbem_report_destroy(report);

    const triple size = plus(high, -1, low);
    const double spacing = fmax(size.at[0], fmax(size.at[1], size.at[2])) / (count - 1);
    place counts;
    for (int axis = 0; axis < 3; axis++) {
        counts.at[axis] = (int)fmax(2, floor(size.at[axis] / spacing + shrinkage.at[0]) + 1);
        low.at[axis] += (size.at[axis] - (counts.at[axis] - 1) * spacing) / 2;
    }
    grid g = full_grid(counts, spacing);
    g.origin = low;
    g.point_count = 0;
    for (size_t first = 0; first < place_count(&g); first += (size_t)counts.at[0]) {
        fit_line(mesh, first, &g);
    }
    return g;
}

/* Returns corner 0 to 7 of the cell whose lowest corner is `cell`. */
static place corner_of(place cell, int corner)
{
    return (place){{cell.at[0] + corner % 2, cell.at[1] + corner / 2 % 2, cell.at[2] + corner / 4}};
}

static place moved(place p, int axis, int steps)
{
    p.at[axis] += steps;
    return p;
}

/* The cells on both sides of a sheet count as its squares. */
static bool cell_is_full(const grid *g, place cell)
{
    bool is_full = true;
    for (int corner = 0; corner < 8; corner++) {
        place p = corner_of(cell, corner);
        p.at[2] = g->counts.at[2] == 1 ? 0 : p.at[2];
        is_full = is_full && point_at(g, p) != NO_POINT;
    }
    return is_full;
}

double filled_share(const grid *g, place a, place b)
{
    int full_count = 0;
    for (int corner = 0; corner < 8; corner++) {
        place cell = corner_of((place){{a.at[0] - 1, a.at[1] - 1, a.at[2] - 1}}, corner);
        for (int axis = 0; axis < 3; axis++) {
            if (a.at[axis] != b.at[axis]) {
                cell.at[axis] = a.at[axis] < b.at[axis] ? a.at[axis] : b.at[axis];
            }
        }
        full_count += cell_is_full(g, cell);
    }
    return full_count / 8.0;
}

/* Writes the two triangles of the square across an axis at a place, if it is an outer one, and returns their count. */
static size_t add_square(const grid *g, place p, int axis, uint32_t *corners)
{
    const bool is_under_cell = cell_is_full(g, p);
    const int first = (axis + (is_under_cell ? 2 : 1)) % 3;
    const int second = 3 - axis - first;
    const place opposite = moved(moved(p, first, 1), second, 1);
    const place around[6] = {p, moved(p, first, 1), opposite, p, opposite, moved(p, second, 1)};
    bool is_outer = g->counts.at[2] == 1 || !is_under_cell || !cell_is_full(g, moved(p, axis, -1));
    for (size_t k = 0; k < 6; k++) {
        corners[k] = point_at(g, around[k]);
        is_outer = is_outer && corners[k] != NO_POINT;
    }
    return is_outer ? 2 : 0;
}

hssbem_mesh *grid_surface(const grid *g, const triple *positions)
{
    uint32_t *const triangles = allocate(6 * place_count(g), 3 * sizeof(uint32_t));
    size_t count = 0;
    for (size_t i = 0; i < 3 * place_count(g); i++) {
        count += add_square(g, place_number(g, i / 3), (int)(i % 3), triangles + 3 * count);
    }
    hssbem_mesh *mesh;
    check(hssbem_mesh_create(g->point_count, (const double *)positions, count, triangles, &mesh));
    free(triangles);
    return mesh;
}

uint32_t cell_corner(const grid *g, triple position, int corner, double *weight)
{
    const triple steps = times(1 / g->spacing, plus(position, -1, g->origin));
    place cell;
    for (int axis = 0; axis < 3; axis++) {
        cell.at[axis] = (int)fmax(0, fmin(floor(steps.at[axis]), g->counts.at[axis] - 2));
    }
    const place p = corner_of(cell, corner);
    *weight = 1;
    for (int axis = 0; axis < 3; axis++) {
        *weight *= 1 - fabs(steps.at[axis] - p.at[axis]);
    }
    return point_at(g, p);
}
