/* Finds the organs in the folder of outside data, or generates shapes of their sizes. */
#include "harness/organs.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A quick run has this many times fewer triangles. */
enum { QUICK_REDUCTION = 24 };

typedef struct organ_source {
    const char *name;
    const char *mesh_file;
    const char *anchor_file;
    size_t triangle_count; /* in the file */
    size_t subdivisions;
} organ_source;

static const organ_source sources[] = {
    {"liver", "cases/liver/mesh.off", "cases/liver/fixed.txt", 2336, 0},
    {"liver4", "cases/liver/mesh.off", "cases/liver/fixed.txt", 2336, 1},
    {"liver16", "cases/liver/mesh.off", "cases/liver/fixed.txt", 2336, 2},
    {"liver-ct", "organs/sksurgery_liver.ply", NULL, 4000, 0},
    {"kidney", "organs/openhelp_kidney.stl", NULL, 6570, 0},
    {"spleen", "organs/openhelp_spleen.stl", NULL, 10814, 0},
    {"aneurysm", "organs/sofa_aneurysm.off", NULL, 14186, 0},
};

static const organ_source *find_source(const char *name)
{
    for (size_t i = 0; i < sizeof sources / sizeof *sources; i++) {
        if (strcmp(sources[i].name, name) == 0) {
            return &sources[i];
        }
    }
    return NULL;
}

bool is_organ_name(const char *name)
{
    return find_source(name) != NULL;
}

bool wants_organ(const settings *run, const char *name)
{
    return run->organ == NULL || strcmp(run->organ, name) == 0;
}

bool find_shared_file(const settings *run, const char *name, text *path)
{
    *path = format_text("%s/%s", run->shared, name);
    return !run->quick && access(path->chars, R_OK) == 0;
}

double *read_numbers(const char *path, arena *owner, size_t *count)
{
    FILE *const file = fopen(path, "r");
    if (file == NULL || fseek(file, 0, SEEK_END) != 0) {
        die("cannot read %s: %s", path, strerror(errno));
    }
    /* A number and its separator take at least two characters. */
    double *const numbers = ALLOCATE(owner, (size_t)ftell(file) / 2 + 1, double);
    rewind(file);
    char word[64];
    for (*count = 0; fscanf(file, "%63s", word) == 1 && word[0] != '#'; ++*count) {
        char *end = NULL;
        numbers[*count] = strtod(word, &end);
        if (*end != '\0') {
            die("%s: %s is not a number", path, word);
        }
    }
    fclose(file);
    return numbers;
}

static size_t count_left_of(const surface *shape, double x, uint32_t *vertices)
{
    size_t count = 0;
    for (uint32_t v = 0; v < shape->vertex_count; v++) {
        if (shape->vertices[v].x <= x) {
            vertices[count++] = v;
        }
    }
    return count;
}

organ organ_from_mesh(const char *name, hssbem_mesh *mesh)
{
    organ subject = {.name = name, .mesh = mesh, .young = LIVER_YOUNG, .poisson = LIVER_POISSON};
    const surface *const shape = &mesh->surface;
    subject.anchors = ALLOCATE(&subject.memory, shape->vertex_count, uint32_t);
    double low = INFINITY;
    double high = -INFINITY;
    for (size_t v = 0; v < shape->vertex_count; v++) {
        low = fmin(low, shape->vertices[v].x);
        high = fmax(high, shape->vertices[v].x);
    }
    enum { BISECTIONS = 20 };
    for (size_t step = 0; step < BISECTIONS; step++) {
        const double middle = (low + high) / 2;
        const double share = (double)count_left_of(shape, middle, subject.anchors) / (double)shape->vertex_count;
        *(share < ANCHORED_SHARE ? &low : &high) = middle;
    }
    subject.anchor_count = count_left_of(shape, high, subject.anchors);
    return subject;
}

organ organ_crescent(const char *name, size_t triangle_count)
{
    const double radii[3] = {0.11, 0.05, 0.06};
    const double curvature = 6;
    hssbem_mesh *mesh = NULL;
    MUST(hssbem_mesh_create_crescent(radii, curvature, triangle_count, &mesh));
    return organ_from_mesh(name, mesh);
}

double *interpolate_to_midpoints(const surface *finer, size_t old_count, size_t width, const double *values,
                                 arena *owner)
{
    double *const extended = ALLOCATE(owner, width * finer->vertex_count, double);
    memcpy(extended, values, width * old_count * sizeof *values);
    /* Each half of an old edge runs once from its end to its middle. */
    for (size_t t = 0; t < finer->triangle_count; t++) {
        const uint32_t *const corners = finer->triangles[t].corners;
        for (size_t k = 0; k < 3; k++) {
            for (size_t i = 0; i < width && corners[k] < old_count; i++) {
                extended[width * corners[(k + 1) % 3] + i] += values[width * corners[k] + i] / 2;
            }
        }
    }
    return extended;
}

void organ_subdivide(organ *subject)
{
    hssbem_mesh *finer = NULL;
    MUST(hssbem_mesh_subdivide(subject->mesh, &finer));
    const size_t old_count = subject->mesh->surface.vertex_count;
    double *held = ALLOCATE(&subject->memory, old_count, double);
    for (size_t i = 0; i < subject->anchor_count; i++) {
        held[subject->anchors[i]] = 1;
    }
    held = interpolate_to_midpoints(&finer->surface, old_count, 1, held, &subject->memory);
    subject->anchors = ALLOCATE(&subject->memory, finer->surface.vertex_count, uint32_t);
    subject->anchor_count = 0;
    for (uint32_t v = 0; v < finer->surface.vertex_count; v++) {
        if (held[v] == 1) {
            subject->anchors[subject->anchor_count++] = v;
        }
    }
    hssbem_mesh_destroy(subject->mesh);
    subject->mesh = finer;
}

static void read_anchors(organ *subject, const char *path)
{
    const double *const numbers = read_numbers(path, &subject->memory, &subject->anchor_count);
    subject->anchors = ALLOCATE(&subject->memory, subject->anchor_count, uint32_t);
    for (size_t i = 0; i < subject->anchor_count; i++) {
        subject->anchors[i] = (uint32_t)numbers[i];
    }
}

organ organ_open(const settings *run, const char *name)
{
    const organ_source *const source = find_source(name);
    if (source == NULL) {
        die("there is no organ named %s", name);
    }
    text path;
    organ subject;
    if (find_shared_file(run, source->mesh_file, &path)) {
        hssbem_mesh *mesh = NULL;
        MUST(hssbem_mesh_read(path.chars, &mesh));
        subject = organ_from_mesh(source->name, mesh);
        subject.is_reference_liver = source->anchor_file != NULL && find_shared_file(run, source->anchor_file, &path);
    } else {
        subject = organ_crescent(source->name, source->triangle_count / (run->quick ? QUICK_REDUCTION : 1));
        subject.generated = true;
    }
    if (subject.is_reference_liver) {
        read_anchors(&subject, path.chars);
    }
    for (size_t i = 0; i < source->subdivisions; i++) {
        organ_subdivide(&subject);
    }
    return subject;
}

void organ_close(organ *subject)
{
    hssbem_mesh_destroy(subject->mesh);
    hsb_arena_free(&subject->memory);
}

text organ_title(const organ *subject)
{
    return format_text("%s%s, %zu triangles", subject->generated ? "a crescent in place of " : "", subject->name,
                       hssbem_mesh_triangle_count(subject->mesh));
}

hssbem_builder *organ_builder(const organ *subject, double tolerance)
{
    hssbem_builder *builder = NULL;
    MUST(hssbem_builder_create(subject->mesh, subject->young, subject->poisson, &builder));
    MUST(hssbem_builder_fix(builder, subject->anchor_count, subject->anchors));
    MUST(hssbem_builder_set_tolerance(builder, tolerance));
    return builder;
}
