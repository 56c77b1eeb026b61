/* Measures answers, and gathers them into one mesh to draw. */
#include "stage.h"

#include <stdlib.h>

#include "tools/picture.h"

const char *picture_path(int argc, char **argv, const char *default_path)
{
    if (argc > 2 || (argc == 2 && argv[1][0] == '-')) {
        fail(EXIT_USAGE, "usage: %s [PICTURE.png]", argv[0]);
    }
    return argc == 2 ? argv[1] : default_path;
}

hssbem_selection *select_end(const hssbem_mesh *mesh, double x, double side)
{
    hssbem_selection *end;
    check(hssbem_selection_create(mesh, &end));
    check(hssbem_selection_add_half_space(end, (double[]){x, 0, 0}, (double[]){side, 0, 0}));
    return end;
}

double *displacements_of(hssbem_body *body)
{
    const size_t count = hssbem_model_node_count(hssbem_body_model(body));
    double *const displacements = ALLOCATE(3 * count, double);
    check(hssbem_body_get_displacements(body, count, displacements));
    return displacements;
}

vector mean_displacement(hssbem_body *body, const hssbem_selection *nodes)
{
    double *const displacements = displacements_of(body);
    const size_t count = hssbem_selection_count(nodes);
    vector mean = {0, 0, 0};
    for (size_t i = 0; i < count; i++) {
        mean = plus(mean, 1 / (double)count, vector_at(displacements, hssbem_selection_vertices(nodes)[i]));
    }
    free(displacements);
    return mean;
}

/* Returns six times the volume, with this share of the displacements. Cavities are wound inwards. */
static double volume_with(const hssbem_mesh *mesh, double share, const double *displacements)
{
    double volume = 0;
    for (size_t t = 0; t < hssbem_mesh_triangle_count(mesh); t++) {
        vector corners[3];
        for (size_t k = 0; k < 3; k++) {
            const uint32_t v = hssbem_mesh_triangles(mesh)[3 * t + k];
            corners[k] = plus(vector_at(hssbem_mesh_positions(mesh), v), share, vector_at(displacements, v));
        }
        volume += dot(corners[0], cross(corners[1], corners[2]));
    }
    return volume;
}

double swelling(hssbem_body *body)
{
    const hssbem_mesh *const mesh = hssbem_model_mesh(hssbem_body_model(body));
    double *const displacements = displacements_of(body);
    const double ratio = volume_with(mesh, 1, displacements) / volume_with(mesh, 0, displacements);
    free(displacements);
    return 100 * (ratio - 1);
}

static void *grown(void *array, size_t bytes)
{
    void *const larger = realloc(array, bytes);
    if (larger == NULL) {
        fail(EXIT_TOO_LARGE, "out of memory");
    }
    return larger;
}

void gallery_add(gallery *shown, hssbem_body *body, vector offset)
{
    const hssbem_model *const model = hssbem_body_model(body);
    const hssbem_mesh *const mesh = hssbem_model_mesh(model);
    const double *const rest = hssbem_mesh_positions(mesh);
    const size_t first = shown->vertex_count;
    const size_t count = hssbem_mesh_vertex_count(mesh);
    const size_t triangle_count = hssbem_mesh_triangle_count(mesh);
    const size_t bytes = 3 * (first + count) * sizeof(double);
    shown->positions = grown(shown->positions, bytes);
    shown->displacements = grown(shown->displacements, bytes);
    shown->anchors = grown(shown->anchors, bytes);
    shown->triangles = grown(shown->triangles, 3 * (shown->triangle_count + triangle_count) * sizeof(uint32_t));

    double *const displacements = shown->displacements + 3 * first;
    check(hssbem_body_get_displacements(body, count, displacements));
    for (size_t v = 0; v < count; v++) {
        const vector place = plus(vector_at(rest, v), 1, vector_at(displacements, v));
        vector_put(shown->positions, shown->vertex_count++, plus(place, 1, offset));
    }
    for (size_t a = 0; a < hssbem_model_anchor_count(model); a++) {
        const vector place = vector_at(shown->positions, first + hssbem_model_anchors(model)[a]);
        vector_put(shown->anchors, shown->anchor_count++, place);
    }
    for (size_t t = 0; t < triangle_count; t++) {
        double depth = 0;
        for (size_t k = 0; k < 3; k++) {
            const uint32_t v = hssbem_mesh_triangles(mesh)[3 * t + k];
            shown->triangles[3 * shown->triangle_count + k] = (uint32_t)first + v;
            depth += vector_at(rest, v).y;
        }
        shown->triangle_count += t >= shown->cut_count || depth > 0;
    }
}

void gallery_finish(gallery *shown, const char *path)
{
    hssbem_mesh *mesh;
    check(hssbem_mesh_create(shown->vertex_count, shown->positions, shown->triangle_count, shown->triangles, &mesh));
    double *const lengths = lengths_of(shown->vertex_count, shown->displacements);
    const scene drawn = {.mesh = mesh,
                         .values = lengths,
                         .quantity = "displacement,",
                         .unit = "m",
                         .anchor_count = shown->anchor_count,
                         .anchors = shown->anchors,
                         .view = direction_of((vector){0.15, -1, 0.15})};
    framing frame = {0};
    widen_framing(&frame, &drawn);
    write_picture(&drawn, &frame, path);
    free(lengths);
    printf("The picture is in %s.\n", path);
    hssbem_mesh_destroy(mesh);
    free(shown->positions);
    free(shown->displacements);
    free(shown->anchors);
    free(shown->triangles);
}
