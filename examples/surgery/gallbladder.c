/* Takes a gallbladder off a liver, prints how it goes, and writes the shapes for a viewer such as ParaView.
 *
 *     gallbladder [--quick] [FOLDER] */
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "operation.h"

enum { SNAPSHOTS = 10 };
static const double SECONDS = 10;

/* FOLDER/NAME-NUMBER.vtk holds the mesh at rest, and its displacements. */
static hssbem_status write_shape(hssbem_body *body, const char *folder, const char *name, size_t number)
{
    const hssbem_model *const model = hssbem_body_model(body);
    const size_t count = hssbem_model_node_count(model);
    double *const displacements = malloc(3 * count * sizeof *displacements);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s-%02zu.vtk", folder, name, number);
    hssbem_status status = hssbem_body_get_displacements(body, count, displacements);
    if (status == HSSBEM_OK) {
        status = hssbem_mesh_write_with_data(hssbem_model_mesh(model), path, 1, (const char *[]){"displacement"},
                                             (size_t[]){3}, (const double *[]){displacements});
    }
    free(displacements);
    return status;
}

static double force_on(const hssbem_tool *tool)
{
    double force[3] = {0};
    hssbem_tool_get_force(tool, force, NULL);
    return hypot(force[0], hypot(force[1], force[2]));
}

static int report(const operation *op, const char *folder, size_t number)
{
    double grasper[3] = {0};
    hssbem_tool_get_pose(op->grasper, grasper, NULL);
    printf("%4.1f s %5zu %8zu %9.1f mm %7.3f N %6.3f N\n", SECONDS * (double)number / SNAPSHOTS,
           hssbem_ties_intact_count(op->bed), hssbem_scene_contact_count(op->scene), 1000 * grasper[2],
           force_on(op->grasper), force_on(op->hook));
    return folder != NULL && (write_shape(op->liver, folder, "liver", number) ||
                              write_shape(op->gallbladder, folder, "gallbladder", number));
}

int main(int argc, char **argv)
{
    const int is_quick = argc > 1 && strcmp(argv[1], "--quick") == 0;
    const char *const folder = argc > 1 + is_quick ? argv[1 + is_quick] : NULL;
    const size_t step_count = is_quick ? 300 : 1000;
    operation op = {0};
    int failed = open_operation(&op, is_quick ? 300 : 1500) != HSSBEM_OK;
    puts("  time  ties contacts       height   grasper     hook");
    for (size_t step = 0; step <= step_count && !failed; step++) {
        failed = step_operation(&op, (double)step / (double)step_count, SECONDS / (double)step_count) ||
                 (step % (step_count / SNAPSHOTS) == 0 && report(&op, folder, step * SNAPSHOTS / step_count));
    }
    if (failed) {
        fprintf(stderr, "%s\n", hssbem_error_message());
    } else if (hssbem_ties_intact_count(op.bed) == 0 && hssbem_grasp_holds(op.grasp, op.gallbladder)) {
        puts("The gallbladder is free of its bed, and in the grasper.");
    }
    close_operation(&op);
    return failed;
}
