/* Building the crescent, and writing it. */
#include "crescent.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { TRIANGLES = 1200, NODES = TRIANGLES / 2 + 2 };

static const double anchored_beyond = 0.055;

void check(hssbem_status status)
{
    if (status != HSSBEM_OK) {
        fprintf(stderr, "%s\n", hssbem_error_message());
        exit(EXIT_FAILURE);
    }
}

hssbem_body *create_crescent(void)
{
    hssbem_mesh *mesh;
    hssbem_builder *builder;
    hssbem_model *model;
    hssbem_body *body;
    check(hssbem_mesh_create_crescent((double[]){0.08, CRESCENT_RADIUS, CRESCENT_RADIUS}, 12, TRIANGLES, &mesh));
    check(hssbem_builder_create(mesh, 5000, 0.45, &builder));
    for (uint32_t vertex = 0; vertex < NODES; vertex++) {
        if (fabs(hssbem_mesh_positions(mesh)[3 * vertex]) > anchored_beyond) {
            check(hssbem_builder_fix(builder, 1, &vertex));
        }
    }
    check(hssbem_model_build(builder, &model));
    check(hssbem_body_create(model, &body));
    hssbem_model_destroy(model);
    hssbem_builder_destroy(builder);
    hssbem_mesh_destroy(mesh);
    return body;
}

void write_frame(const char *folder, int frame, const hssbem_scene *scene, hssbem_body *organ)
{
    if (folder == NULL) {
        return;
    }
    const hssbem_mesh *const rest = hssbem_model_mesh(hssbem_body_model(organ));
    double positions[3 * NODES];
    double pressures[NODES];
    check(hssbem_body_get_displacements(organ, NODES, positions));
    check(hssbem_scene_get_pressures(scene, organ, NODES, pressures));
    for (size_t i = 0; i < 3 * NODES; i++) {
        positions[i] += hssbem_mesh_positions(rest)[i];
    }
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/frame-%02d.vtk", folder, frame);
    hssbem_mesh *deformed;
    check(hssbem_mesh_create(NODES, positions, TRIANGLES, hssbem_mesh_triangles(rest), &deformed));
    check(hssbem_mesh_write_with_data(deformed, path, 1, (const char *[]){"pressure"}, (size_t[]){1},
                                      (const double *[]){pressures}));
    hssbem_mesh_destroy(deformed);
}
