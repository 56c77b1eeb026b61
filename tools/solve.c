/* hssbem solve: loads a model, and writes how it deforms. */
#include <stdlib.h>

#include "console.h"
#include "cuts.h"
#include "grid.h"
#include "input.h"
#include "probes.h"
#include "region.h"
#include "staging.h"
#include "summary.h"
#include "surface.h"
#include "table.h"
#include "values.h"

typedef struct results {
    const arguments *given;
    const char *forces_path;
    const char *displacements_path;
    surface outer;
    probe_list probes;
    grid_request grid;
} results;

static void write_vectors(const char *path, const frame *now, const field_set *on_nodes, const char *name,
                          const char *unit)
{
    if (path != NULL) {
        char *const numbered = path_to_write(path, now->number);
        write_table(numbered, name, unit, on_nodes->vertex_count, find_field(on_nodes, name));
        free(numbered);
    }
}

static void foresee_frame(void *context, const frame *now)
{
    results *const wanted = context;
    field_set on_nodes = read_node_fields(&wanted->outer, now);
    foresee_surface(&wanted->outer, now, &on_nodes);
    free_fields(&on_nodes);
}

static void report_frame(void *context, const frame *now)
{
    results *const wanted = context;
    const double metres = hssbem_model_unit(hssbem_body_model(now->body));
    field_set on_nodes = read_node_fields(&wanted->outer, now);
    print_frame(wanted->given, now, &on_nodes);
    report_probes(&wanted->probes, now);
    write_surface(&wanted->outer, now, &on_nodes);
    write_vectors(wanted->forces_path, now, &on_nodes, "force", force_unit_name(metres));
    write_vectors(wanted->displacements_path, now, &on_nodes, "displacement", length_unit_name(metres));
    write_grid(&wanted->grid, now, find_field(&on_nodes, "displacement"));
    free_fields(&on_nodes);
}

static void check_series(const arguments *given, size_t frame_count)
{
    static const char *const numbered[] = {"output",      "picture",   "write-forces", "write-displacements",
                                           "write-probe", "write-grid"};
    for (const given_option *option = given->options; option < given->options + given->count; option++) {
        for (size_t i = 0; i < sizeof numbered / sizeof *numbered && frame_count > 0; i++) {
            if (is_named(option, numbered[i])) {
                check_series_paths(given, option, frame_count);
            }
        }
    }
}

static void run(const arguments *given)
{
    results wanted = {.given = given, .forces_path = output_path(given, "write-forces")};
    wanted.displacements_path = output_path(given, "write-displacements");
    hssbem_model *model = read_model(given->input);
    const size_t frame_count = count_frames(given, model);
    check_series(given, frame_count);
    if (!apply_cuts(given, &model)) {
        hssbem_model_destroy(model);
        return;
    }
    wanted.outer = read_surface(given, model);
    wanted.probes = read_probes(given, model);
    wanted.grid = read_grid_request(given, model);
    if (wanted.outer.picture_path != NULL && frame_count > 0) {
        simulate(given, model, foresee_frame, &wanted); /* so that the pictures share a camera and a scale */
    }
    simulate(given, model, report_frame, &wanted);
    publish_staged();
    free_probes(&wanted.probes);
    free_surface(&wanted.outer);
    hssbem_model_destroy(model);
}

static const option_entry options[] = {
    {NULL, NULL, "Cuts, which are made before all else:"},
    {"cut", "SHEET", "cut wherever this mesh passes through the organ; as many as needed"},
    {"write-model", "MODEL", "save the cut model, which needs no load"},
    {NULL, NULL, "Regions, each followed by its load. Lengths are in the unit that build was given:"},
    REGION_OPTIONS("on-"),
    {NULL, NULL, "Loads on the region before them:"},
    {"push", "DEPTH", "press it straight into the organ, or pull if negative"},
    {"displace", "DX,DY,DZ", "move it"},
    {"force", "FX,FY,FZ", "spread a force over it, in newtons"},
    {"spring", "K,DX,DY,DZ", "draw it towards a displacement, with K newtons for each unit of length"},
    {"pressure", "PRESSURE", "press on its triangles, with the unit: Pa, kPa, mmHg or cmH2O"},
    {"release", NULL, "free its anchors"},
    {NULL, NULL, "Loads from text files, with a line for each vertex of the model:"},
    {"displacement-file", "FILE", "VERTEX DX DY DZ"},
    {"force-file", "FILE", "VERTEX FX FY FZ"},
    {"spring-file", "FILE", "VERTEX K DX DY DZ"},
    {NULL, NULL, "The whole organ. A POSE is DX,DY,DZ[,AX,AY,AZ,DEGREES[,CX,CY,CZ]]: a turn about C, then a shift:"},
    {"gravity", "GX,GY,GZ", "in m/s2, less that in which it was scanned"},
    {"cavity-pressure", "N,PRESSURE", "the rise of pressure in a cavity, as in 0,12mmHg"},
    {"pose", "POSE", "move its anchors together"},
    {"bone-pose", "N,POSE", "move a bone"},
    {"linear", NULL, "use linear elasticity at any load, which swells an organ that bends far"},
    {"large-rotation", NULL, "keep its volume when it bends far (the default)"},
    {"stiffening", "B", "make it stiffen exponentially as it is strained (0)"},
    {"hold-free-motions", NULL, "leave out the drift and the spin that nothing stops"},
    {NULL, NULL, "Landmarks, inside it or on it:"},
    {"landmark", "X,Y,Z,DX,DY,DZ", "a point of the material, and its displacement"},
    {"landmark-file", "FILE", "those six numbers on each line, or only the points"},
    {"landmark-targets", "FILE", "where those points were seen: a table or markups"},
    {"landmark-stiffness", "K", "draw each there with K newtons for each unit of length (rigidly)"},
    {NULL, NULL, "Registration to a cloud, to the landmarks or to both, in place of loads. It starts from --pose:"},
    {"register", "CLOUD", "points on part of the surface: a mesh, markups or a table; several give a series"},
    {"noise", "LENGTH", "the standard deviation of their coordinates"},
    {"landmark-noise", "LENGTH", "the standard deviation of the coordinates of the landmarks' targets"},
    {"aligned", NULL, "the anchors are where the data have them, so only bend the organ"},
    {NULL, NULL, "Tools, each followed by its friction and its moves:"},
    {"sphere-tool", "X,Y,Z,R", "a ball, and where it starts"},
    {"plane-tool", "X,Y,Z,NX,NY,NZ", "a plane through a point, with the organ in the direction N"},
    {"friction", "COEFFICIENT", "Coulomb's (0)"},
    {"move", "DX,DY,DZ", "the next leg of its path"},
    {NULL, NULL, "Time, which writes each result as a numbered series:"},
    {"duration", "SECONDS", "load the organ at time 0, and move the tools over this time"},
    {"let-go", NULL, "start at rest under the loads and the tools, and take them away"},
    {"frames", "N", "how many follow the first (30 for each second)"},
    {"relaxation", "RATIO,SECONDS[,...]", "make it viscous: a held force starts RATIO too high, and decays"},
    {"damping", "RATIO", "the damping ratio of the lowest mode (0.1)"},
    {NULL, NULL, "Results:"},
    {"output", "MESH", "the deformed mesh: .obj, .ply, .off, .stl, or .vtk with its fields"},
    {"picture", "PNG", "a picture of it"},
    {"colour", "FIELD", "displacement, the default, stress, or cut"},
    {"stress", NULL, "find the strain and the stress on the surface"},
    {"view", "X,Y,Z", "the direction from the organ to the eye (one that shows the first load)"},
    {"scan", "MESH", "deform this mesh, such as the original scan, in place of the model's"},
    {"write-forces", "FILE", "the force on each vertex of the model, reactions included"},
    {"write-displacements", "FILE", "the displacement of each vertex of the model"},
    {"probe", "FILE", "follow points inside: a mesh, or a table of X Y Z"},
    {"write-probe", "FILE", "the fields of the probe before it: a mesh such as .vtk, or a .csv"},
    {"write-grid", "FILE", "the transform that warps the scan, for 3D Slicer and ITK: .nrrd, .nii or .nii.gz"},
    {"grid-spacing", "LENGTH", "between its points (an 80th of the organ's length)"},
    {"grid-margin", "LENGTH", "how far it reaches beyond the organ (a fifth of that length)"},
    {0},
};

const command solve_command = {
    .name = "solve",
    .synopsis = "MODEL [REGION... LOAD]... [OPTION]...",
    .summary = "Loads a model, and writes the deformed mesh, the forces and a picture.",
    .example = "liver.hssbem --on-sphere 60,20,35,12 --push 8 --scan scan.stl -o poked.vtk --picture poked.png",
    .options = options,
    .run = run,
};
