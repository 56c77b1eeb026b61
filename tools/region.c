/* Selects the vertices that an option names. */
#include "region.h"

#include <stdlib.h>
#include <string.h>

#include "console.h"
#include "geometry.h"
#include "input.h"
#include "table.h"
#include "values.h"

static bool has_shape(const given_option *option, const char *shape)
{
    return strcmp(strchr(option->entry->name, '-') + 1, shape) == 0;
}

bool is_region(const given_option *option, const char *prefix)
{
    return strncmp(option->entry->name, prefix, strlen(prefix)) == 0;
}

bool is_numbered_region(const given_option *option)
{
    return has_shape(option, "vertices") || has_shape(option, "file");
}

static void add_box(const given_option *option, hssbem_selection *found)
{
    double c[6];
    parse_numbers(option, 6, c);
    const double low[] = {fmin(c[0], c[3]), fmin(c[1], c[4]), fmin(c[2], c[5])};
    const double high[] = {fmax(c[0], c[3]), fmax(c[1], c[4]), fmax(c[2], c[5])};
    check(hssbem_selection_add_box(found, low, high));
}

static void add_near(const given_option *option, hssbem_selection *found)
{
    const char *const comma = strrchr(option->value, ',');
    if (comma == NULL) {
        refuse_value(option);
    }
    const double distance = parse_number(&(given_option){option->entry, comma + 1});
    char *const path = copy_text(option->value, comma);
    hssbem_mesh *const other = read_mesh_of(option, path);
    check(hssbem_selection_add_near(found, other, distance));
    hssbem_mesh_destroy(other);
    free(path);
}

/* The copies of a vertex on the two sides of a cut are equally near, so the side of their triangles decides. */
static double distance_to_material(const hssbem_mesh *mesh, const double *normals, size_t t, vector point)
{
    const double depth = 0.01; /* of the triangle's size */
    vector inside = scaled(-depth / sqrt(length_of(vector_at(normals, t))), vector_at(normals, t));
    for (size_t k = 0; k < 3; k++) {
        inside = plus(inside, 1.0 / 3, vector_at(hssbem_mesh_positions(mesh), hssbem_mesh_triangles(mesh)[3 * t + k]));
    }
    return distance_between(inside, point);
}

static void add_nearest(const given_option *option, const hssbem_mesh *mesh, hssbem_selection *found)
{
    double point[3];
    parse_numbers(option, 3, point);
    const size_t corner_count = 3 * hssbem_mesh_triangle_count(mesh);
    const double *const positions = hssbem_mesh_positions(mesh);
    double *const normals = triangle_normals(mesh);
    uint32_t nearest = 0;
    double least = HUGE_VAL;
    double least_to_material = HUGE_VAL;
    for (uint32_t k = 0; k < (corner_count > 0 ? corner_count : hssbem_mesh_vertex_count(mesh)); k++) {
        const uint32_t vertex = corner_count > 0 ? hssbem_mesh_triangles(mesh)[k] : k;
        const double distance = distance_between(vector_at(positions, vertex), vector_at(point, 0));
        const double to_material =
            corner_count > 0 ? distance_to_material(mesh, normals, k / 3, vector_at(point, 0)) : 0;
        const bool is_copy = distance_between(vector_at(positions, vertex), vector_at(positions, nearest)) == 0;
        if (distance < least || (is_copy && to_material < least_to_material)) {
            least = distance;
            least_to_material = to_material;
            nearest = vertex;
        }
    }
    free(normals);
    check(hssbem_selection_add_vertices(found, 1, &nearest));
}

static void add_listed(const given_option *option, hssbem_selection *found)
{
    for (const char *text = option->value;;) {
        char *end = NULL;
        const unsigned long long vertex = strtoull(text, &end, 10);
        if (end == text || vertex > UINT32_MAX || (*end != ',' && *end != '\0')) {
            refuse_value(option);
        }
        check(hssbem_selection_add_vertices(found, 1, &(uint32_t){(uint32_t)vertex}));
        if (*end == '\0') {
            return;
        }
        text = end + 1;
    }
}

hssbem_selection *select_region(const given_option *option, const hssbem_mesh *mesh)
{
    hssbem_selection *found = NULL;
    check(hssbem_selection_create(mesh, &found));
    double numbers[6];
    if (has_shape(option, "sphere")) {
        parse_numbers(option, 4, numbers);
        check(hssbem_selection_add_sphere(found, numbers, numbers[3]));
    } else if (has_shape(option, "half-space")) {
        parse_numbers(option, 6, numbers);
        check(hssbem_selection_add_half_space(found, numbers, numbers + 3));
    } else if (has_shape(option, "box")) {
        add_box(option, found);
    } else if (has_shape(option, "near")) {
        add_near(option, found);
    } else if (has_shape(option, "point")) {
        add_nearest(option, mesh, found);
    } else if (has_shape(option, "vertices")) {
        add_listed(option, found);
    } else {
        table rows = read_table(option->value, VERTEX_TABLE, hssbem_mesh_vertex_count(mesh));
        check(hssbem_selection_add_vertices(found, rows.row_count, rows.vertices));
        free_table(&rows);
    }
    return found;
}

void require_vertices(const given_option *option, const hssbem_mesh *mesh, const hssbem_selection *found)
{
    if (hssbem_selection_count(found) == 0) {
        const bounds box = bounds_of(mesh);
        fail(EXIT_USAGE, "--%s %s holds no vertex of the surface, which lies between %g,%g,%g and %g,%g,%g",
             option->entry->name, option->value, box.low.x, box.low.y, box.low.z, box.high.x, box.high.y, box.high.z);
    }
}
