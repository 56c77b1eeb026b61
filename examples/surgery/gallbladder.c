/* Takes a gallbladder off a liver and divides its duct. It prints how that goes, and writes the shapes for a viewer
 * such as ParaView, and pictures.
 *
 *     gallbladder [--quick] [FOLDER [LIVER GALLBLADDER]]
 *
 * anatomy.h says which scans it takes. Without them it generates the organs. */
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "duct.h"
#include "photograph.h"
#include "surgeon.h"

enum { STEPS_PER_SECOND = 100, QUICK_STEPS_PER_SECOND = 30 };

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

static int report(const operation *op, const char *folder, const char *name, size_t second)
{
    printf("%2zu s  %-10s %5zu %8zu %8.3f N %7.3f N %6.3f N\n", second, name, hssbem_ties_intact_count(op->bed),
           hssbem_scene_contact_count(op->scene), force_on(op->retractor), force_on(op->grasper), force_on(op->hook));
    return folder != NULL && (write_shape(op->liver, folder, "liver", second) ||
                              write_shape(op->gallbladder, folder, "gallbladder", second));
}

/* It looks up under the lifted lobe, as a laparoscope does. */
static hssbem_status photograph_phase(const operation *op, const surgeon *hands, const char *folder, phase stage)
{
    const subject shown = {
        .centre = plus(plus((vector){-0.045, 0.02, 0}, 0.5, hands->grip), 0.5, hands->under_lobe),
        .view = direction_of((vector){0.1, -0.35, 1}),
        .width = 0.35,
        .organs = {{op->liver, hssbem_model_mesh(hssbem_body_model(op->liver)), LIVER_COLOUR},
                   {op->gallbladder, hssbem_model_mesh(hssbem_body_model(op->gallbladder)), GALLBLADDER_COLOUR}},
        .instruments = {{op->retractor, &RETRACTOR}, {op->grasper, &GRASPER}, {op->hook, &HOOK}},
    };
    return photograph(&shown, folder, phase_name(stage));
}

static int run(const operation *op, const char *folder, size_t steps_per_second, double *gap)
{
    surgeon hands = {0};
    size_t second = 0;
    puts("time  phase       ties contacts  retractor   grasper     hook");
    int failed = report(op, folder, "", second);
    for (phase stage = 0; stage < PHASE_COUNT; stage++) {
        const size_t step_count = phase_seconds(stage) * steps_per_second;
        for (size_t step = 0; step < step_count && !failed; step++) {
            failed = operate(&hands, op, stage, step, step_count) ||
                     ((step + 1) % steps_per_second == 0 && report(op, folder, phase_name(stage), ++second)) ||
                     (step == step_count / 2 && stage >= PULLING && photograph_phase(op, &hands, folder, stage));
        }
    }
    return failed || divide_duct(op, folder, 1 / (double)steps_per_second, gap) ||
           report(op, folder, "divided", second + DIVIDING_SECONDS);
}

int main(int argc, char **argv)
{
    const int is_quick = argc > 1 && strcmp(argv[1], "--quick") == 0;
    char *const *const paths = argv + 1 + is_quick;
    const int path_count = argc - 1 - is_quick;
    if (path_count == 2 || path_count > 3 || (path_count > 0 && paths[0][0] == '-')) {
        fputs("usage: gallbladder [--quick] [FOLDER [LIVER GALLBLADDER]]\n", stderr);
        return 2;
    }
    const anatomy_source source = {path_count == 3 ? paths[1] : NULL, path_count == 3 ? paths[2] : NULL, is_quick};
    operation op = {0};
    double gap = 0;
    const int failed =
        open_operation(&op, &source) || run(&op, paths[0], is_quick ? QUICK_STEPS_PER_SECOND : STEPS_PER_SECOND, &gap);
    const int is_free = hssbem_ties_intact_count(op.bed) == 0 && hssbem_grasp_holds(op.grasp, op.gallbladder);
    if (failed) {
        fprintf(stderr, "%s\n", hssbem_error_message());
    } else {
        puts(is_free ? "The gallbladder is free of its bed, and in the grasper." : "The operation did not succeed.");
        printf("The ends of its duct are %.0f mm apart.\n", 1000 * gap);
    }
    close_operation(&op);
    return failed || !is_free;
}
