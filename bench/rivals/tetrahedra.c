/* Runs TetGen on files in the cache, and gives the stiffness of a linear tetrahedron. */
#include "rivals/tetrahedra.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "harness/process.h"

/* Keep the surface (Y); add points inside, for quality (q) and until no tetrahedron is larger than a cube on a mean
 * edge (a), without which the liver's punch is 42% off; number from 0 (z); write no faces (F) and no text (Q). */
static text tetgen_switches(const surface *shape)
{
    double length = 0;
    for (size_t t = 0; t < shape->triangle_count; t++) {
        length += vec3_distance(surface_corner(shape, t, 0), surface_corner(shape, t, 1));
        length += vec3_distance(surface_corner(shape, t, 1), surface_corner(shape, t, 2));
        length += vec3_distance(surface_corner(shape, t, 2), surface_corner(shape, t, 0));
    }
    return format_text("-pYqa%gzFQ", pow(length / (3 * (double)shape->triangle_count), 3));
}

/* TetGen's own format: the points, the facets with no markers, no holes and no regions. */
static void write_surface(const surface *shape, const char *path)
{
    FILE *const file = fopen(path, "w");
    if (file == NULL) {
        die("cannot write %s: %s", path, strerror(errno));
    }
    fprintf(file, "%zu 3 0 0\n", shape->vertex_count);
    for (size_t v = 0; v < shape->vertex_count; v++) {
        fprintf(file, "%zu %.17g %.17g %.17g\n", v, shape->vertices[v].x, shape->vertices[v].y, shape->vertices[v].z);
    }
    fprintf(file, "%zu 0\n", shape->triangle_count);
    for (size_t t = 0; t < shape->triangle_count; t++) {
        const uint32_t *const corners = shape->triangles[t].corners;
        fprintf(file, "3 %u %u %u\n", corners[0], corners[1], corners[2]);
    }
    fputs("0\n0\n", file);
    if (ferror(file) != 0 || fclose(file) != 0) {
        die("cannot write %s: %s", path, strerror(errno));
    }
}

/* After a header, which starts with the count, each record is its own number and then `width` more. */
static const double *read_records(const char *path, size_t header, size_t width, arena *owner, size_t *count)
{
    size_t total = 0;
    const double *const numbers = read_numbers(path, owner, &total);
    *count = (size_t)numbers[0];
    if (total != header + *count * (width + 1)) {
        die("%s is not as TetGen should have written it", path);
    }
    return numbers + header + 1;
}

bool make_tetrahedra(const settings *run, const organ *subject, arena *owner, tetrahedra *mesh)
{
    const text stem = format_text("%s/%s", run->cache, subject->name);
    const text input = format_text("%s.smesh", stem.chars);
    write_surface(&subject->mesh->surface, input.chars);
    const text switches = tetgen_switches(&subject->mesh->surface);
    if (!run_program((const char *[]){"tetgen", switches.chars, input.chars, NULL})) {
        return false;
    }
    const double *const points =
        read_records(format_text("%s.1.node", stem.chars).chars, 4, 3, owner, &mesh->point_count);
    const double *const corners = read_records(format_text("%s.1.ele", stem.chars).chars, 3, 4, owner, &mesh->count);
    mesh->points = ALLOCATE(owner, mesh->point_count, vec3);
    mesh->corners = ALLOCATE(owner, 4 * mesh->count, uint32_t);
    for (size_t p = 0; p < mesh->point_count; p++) {
        mesh->points[p] = vec3_load(points + 4 * p);
    }
    for (size_t i = 0; i < 4 * mesh->count; i++) {
        mesh->corners[i] = (uint32_t)corners[5 * (i / 4) + i % 4];
    }
    return true;
}

/* Between corners with hat gradients a and b it is  volume (lambda a b' + mu b a' + mu (a . b) I). */
void tetrahedron_stiffness(const tetrahedra *mesh, size_t index, const organ *subject, double stiffness[12][12])
{
    const double mu = subject->young / (2 * (1 + subject->poisson));
    const double lambda = 2 * mu * subject->poisson / (1 - 2 * subject->poisson);
    const uint32_t *const corners = mesh->corners + 4 * index;
    vec3 gradients[4];
    double volume = 0;
    for (size_t k = 0; k < 4; k++) {
        const vec3 base = mesh->points[corners[(k + 1) % 4]];
        const vec3 normal =
            vec3_area_normal(base, mesh->points[corners[(k + 2) % 4]], mesh->points[corners[(k + 3) % 4]]);
        const double rise = vec3_dot(normal, vec3_sub(mesh->points[corners[k]], base));
        gradients[k] = vec3_scale(1 / rise, normal);
        volume = fabs(rise) / 3;
    }
    for (unsigned row = 0; row < 12; row++) {
        for (unsigned column = 0; column < 12; column++) {
            const vec3 a = gradients[row / 3];
            const vec3 b = gradients[column / 3];
            const unsigned i = row % 3;
            const unsigned j = column % 3;
            stiffness[row][column] =
                volume * (lambda * vec3_component(a, i) * vec3_component(b, j) +
                          mu * vec3_component(b, i) * vec3_component(a, j) + (i == j ? mu * vec3_dot(a, b) : 0));
        }
    }
}
