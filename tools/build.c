/* hssbem build: precomputes the model of an organ. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "anchors.h"
#include "console.h"
#include "formats/label_map.h"
#include "geometry.h"
#include "inclusions.h"
#include "prepare.h"
#include "region.h"
#include "values.h"

enum { MAX_TRIANGLES_UNASKED = 5000 }; /* a build's cost grows faster than the count */
enum { MAX_LABEL_TRIANGLES = 6000 };   /* one doubling of the usual count, for the same reason */
#define USUAL_POISSON 0.45             /* soft tissue is nearly incompressible */
#define USUAL_ERROR 0.05               /* This is the library's default. */
#define SMALLEST_ORGAN 0.005           /* in metres: a small lymph node */
#define LARGEST_ORGAN 0.7              /* longer than an aorta or a thigh bone */

typedef struct settings {
    const char *path;
    double metres; /* in a unit of the mesh */
    double pascals;
    double poisson;
    hssbem_method method;
    size_t triangle_count; /* 0 if none was asked for */
    double error;          /* the goal of refinement, or 0 for none */
    size_t most_triangles; /* 0 keeps the library's default limit. */
} settings;

static void read_refinement(const arguments *given, settings *chosen)
{
    const given_option *const error = find_option(given, "error");
    const given_option *const cap = find_option(given, "most-triangles");
    const bool is_off = find_option(given, "no-refinement") != NULL || chosen->method != HSSBEM_METHOD_GALERKIN;
    if (is_off && (error != NULL || cap != NULL)) {
        fail(EXIT_USAGE, "--error and --most-triangles go with neither --no-refinement nor collocation");
    }
    chosen->error = is_off ? 0 : error != NULL ? parse_positive(error) : USUAL_ERROR;
    if (error != NULL && chosen->error >= 1) {
        refuse_value(error);
    }
    if (cap != NULL) {
        chosen->most_triangles = parse_count(cap);
        if (chosen->most_triangles == 0) {
            refuse_value(cap);
        }
    }
}

static double read_unit(const arguments *given)
{
    if (!names_a_label_map(given->input)) {
        return parse_metres(require_option(given, "units"));
    }
    const given_option *const units = find_option(given, "units");
    if (units != NULL && parse_metres(units) != MILLIMETRE) {
        fail(EXIT_USAGE, "a label map tells its own unit, and its surface is in mm: leave out --units %s",
             units->value);
    }
    return MILLIMETRE;
}

static settings read_settings(const arguments *given)
{
    settings chosen = {.metres = read_unit(given), .poisson = USUAL_POISSON};
    chosen.pascals = parse_pascals(require_option(given, "young"));
    const given_option *const poisson = find_option(given, "poisson");
    const given_option *const method = find_option(given, "method");
    const given_option *const triangles = find_option(given, "triangles");
    if (poisson != NULL) {
        chosen.poisson = parse_number(poisson);
    }
    if (method != NULL && strcmp(method->value, "collocation") == 0) {
        chosen.method = HSSBEM_METHOD_COLLOCATION;
    } else if (method != NULL && strcmp(method->value, "galerkin") != 0) {
        refuse_value(method);
    }
    if (triangles != NULL) {
        chosen.triangle_count = parse_count(triangles);
        if (chosen.triangle_count == 0) {
            refuse_value(triangles);
        }
        if (chosen.triangle_count > HSSBEM_MOST_MODEL_TRIANGLES) {
            fail(EXIT_TOO_LARGE, "--triangles %s is past the limit of %d for a model", triangles->value,
                 HSSBEM_MOST_MODEL_TRIANGLES);
        }
    }
    if (find_option(given, "as-is") != NULL && (triangles != NULL || find_option(given, "thickness") != NULL)) {
        fail(EXIT_USAGE, "give --%s or --as-is, not both", triangles != NULL ? "triangles" : "thickness");
    }
    read_refinement(given, &chosen);
    if (find_option(given, "modes") != NULL) {
        require_option(given, "density");
    }
    if (find_option(given, "estimate") == NULL) {
        require_option(given, "output");
        chosen.path = output_path(given, "output");
    }
    return chosen;
}

static void point_out_absurd_size(const hssbem_mesh *scan, double metres, const char *suspect)
{
    const double side = longest_side(bounds_of(scan));
    if (side * metres >= SMALLEST_ORGAN && side * metres <= LARGEST_ORGAN) {
        return;
    }
    warn("the mesh is %.3g %s long, which is too %s for an organ: check %s (its coordinates span %.4g)",
         side * metres * (side * metres < SMALLEST_ORGAN ? 1e3 : 1), side * metres < SMALLEST_ORGAN ? "mm" : "m",
         side * metres < SMALLEST_ORGAN ? "small" : "large", suspect, side);
}

/* Preparation has its own warning of this. */
static void point_out_voids(const hssbem_mesh *scan)
{
    hssbem_report *report = NULL;
    check(hssbem_report_create(scan, &report));
    for (size_t i = 0; i < hssbem_report_count(report, HSSBEM_FINDING_CAVITY); i++) {
        double at[3];
        double volume = 0;
        check(hssbem_report_get_finding(report, HSSBEM_FINDING_CAVITY, i, at, &volume));
        if (volume > 0) {
            warn(
                "the closed surface inside the organ at %.6g,%.6g,%.6g becomes a cavity, though it faces outwards as a "
                "segment does: if it is a tumour, give the organ's file to --inclusion too",
                at[0], at[1], at[2]);
        }
    }
    hssbem_report_destroy(report);
}

static int report_progress(void *context, double fraction)
{
    (void)context;
    show_progress("Building", fraction);
    return 0;
}

/* The mesh keeps its unit, and the modulus is in newtons for each square of that, so that forces are in newtons. */
static hssbem_builder *make_builder(const arguments *given, const settings *chosen, const hssbem_mesh *mesh)
{
    hssbem_builder *builder = NULL;
    check(hssbem_builder_create(mesh, chosen->pascals * one_pascal(chosen->metres), chosen->poisson, &builder));
    check(hssbem_builder_set_unit(builder, chosen->metres));
    check(hssbem_builder_set_method(builder, chosen->method));
    check(hssbem_builder_set_progress(builder, report_progress, NULL));
    const given_option *const tolerance = find_option(given, "tolerance");
    if (tolerance != NULL) {
        check(hssbem_builder_set_tolerance(builder, parse_number(tolerance)));
    }
    check(hssbem_builder_set_refinement(builder, chosen->error, chosen->most_triangles));
    const given_option *const density = find_option(given, "density");
    if (density != NULL) {
        check(
            hssbem_builder_set_density(builder, parse_density(density) * one_kilogram_per_cubic_metre(chosen->metres)));
    }
    const given_option *const modes = find_option(given, "modes");
    if (modes != NULL) {
        check_option(modes, hssbem_builder_set_mode_count(builder, parse_count(modes)));
    }
    return builder;
}

static void refine_regions(const arguments *given, hssbem_builder *builder)
{
    for (const given_option *option = given->options; option < given->options + given->count; option++) {
        if (is_named(option, "refine-sphere")) {
            double numbers[5];
            parse_numbers(option, 5, numbers);
            const size_t before = hssbem_mesh_vertex_count(hssbem_builder_mesh(builder));
            check_option(option, hssbem_builder_refine_region(builder, numbers, numbers[3], numbers[4]));
            const size_t added = hssbem_mesh_vertex_count(hssbem_builder_mesh(builder)) - before;
            if (added > 0) {
                printf("--refine-sphere adds %zu vertices.\n", added);
            } else {
                warn("--refine-sphere %s changes nothing: no longer edge is within its reach", option->value);
            }
        }
    }
}

/* Counts the anchors that are on no triangle of three anchors. */
static size_t count_lone_anchors(const hssbem_model *model)
{
    enum { FREE, LONE, CLAMPED };
    const hssbem_mesh *const mesh = hssbem_model_mesh(model);
    unsigned char *const kinds = ALLOCATE(hssbem_mesh_vertex_count(mesh), unsigned char);
    size_t count = hssbem_model_anchor_count(model);
    for (size_t i = 0; i < count; i++) {
        kinds[hssbem_model_anchors(model)[i]] = LONE;
    }
    for (size_t k = 0; k < 3 * hssbem_mesh_triangle_count(mesh); k++) {
        const uint32_t *const corners = hssbem_mesh_triangles(mesh) + k / 3 * 3;
        if (kinds[corners[k % 3]] == LONE && kinds[corners[0]] != FREE && kinds[corners[1]] != FREE &&
            kinds[corners[2]] != FREE) {
            kinds[corners[k % 3]] = CLAMPED;
            count--;
        }
    }
    free(kinds);
    return count;
}

static void report_error(const hssbem_model *model, const settings *chosen)
{
    const double estimate = hssbem_model_error_estimate(model);
    const size_t solved = hssbem_model_solved_triangle_count(model);
    if (isnan(estimate)) {
        return;
    }
    printf("Estimated error: %.2g %%, on %zu triangles%s.\n", 100 * estimate, solved,
           solved > hssbem_mesh_triangle_count(hssbem_model_mesh(model)) ? " after refinement" : "");
    if (estimate <= (chosen->error > 0 ? chosen->error : USUAL_ERROR)) {
        return;
    }
    const size_t lone = count_lone_anchors(model);
    const size_t anchors = hssbem_model_anchor_count(model);
    if (lone > 0) {
        warn("the model is about %.2g%% too stiff, and %zu of its %zu anchors are lone vertices or lines, which hold "
             "less the finer the mesh, so refinement cannot mend them: anchor whole triangles, as with a wider "
             "--fix-sphere",
             100 * estimate, lone, anchors);
    }
    if (lone > 0 && lone == anchors) {
        return;
    }
    if (chosen->error == 0) {
        warn("the model is about %.2g%% too stiff: leave out --no-refinement", 100 * estimate);
    } else if (lone > 0) {
        warn("if it then stays above the goal of %g%%, raise --most-triangles", 100 * chosen->error);
    } else {
        warn("the model is about %.2g%% too stiff, above the goal of %g%%: refinement stopped at its cap on triangles "
             "or memory; raise --most-triangles",
             100 * estimate, 100 * chosen->error);
    }
}

static void build_and_save(const hssbem_builder *builder, const settings *chosen)
{
    hssbem_model *model = NULL;
    fflush(stdout);
    check(hssbem_model_build(builder, &model));
    hide_progress();
    check(hssbem_model_save(model, chosen->path));
    printf("Wrote %s: %zu nodes, %zu anchors, %g kPa, Poisson ratio %g, %.3g MB.\n", chosen->path,
           hssbem_model_node_count(model), hssbem_model_anchor_count(model), 1e-3 * chosen->pascals, chosen->poisson,
           1e-6 * (double)hssbem_model_saved_size(model));
    report_error(model, chosen);
    hssbem_model_destroy(model);
}

static void run(const arguments *given)
{
    const settings chosen = read_settings(given);
    hssbem_mesh *const file = read_organ(chosen.metres);
    segment_list segments = read_segments(given);
    hssbem_mesh *const scan = without_segments(file, &segments);
    const bool is_labels = names_a_label_map(given->input);
    point_out_absurd_size(scan, chosen.metres, is_labels ? "the size of its voxels" : "--units");
    hssbem_mesh *prepared = NULL;
    if (chosen.triangle_count > 0 || find_option(given, "thickness") != NULL ||
        (find_option(given, "as-is") == NULL &&
         needs_preparing(scan, is_labels ? given->input : "the mesh", MAX_TRIANGLES_UNASKED))) {
        prepared = prepare_organ(given, scan, MAX_LABEL_TRIANGLES);
    } else {
        point_out_voids(scan);
    }
    fit_segments(given, scan, &prepared, &segments);
    if (prepared != NULL && !is_labels) {
        puts("The model's vertices are not numbered as the file's were.");
    }
    skeleton bones = read_skeleton(given, &segments, prepared != NULL ? prepared : scan);
    hssbem_builder *const builder = make_builder(given, &chosen, bones.mesh);
    fix_anchors(given, scan, &bones, builder);
    refine_regions(given, builder);
    add_inclusions(given, &segments, chosen.metres, chosen.poisson, builder);
    double seconds = 0;
    size_t bytes = 0;
    check(hssbem_builder_estimate(builder, &seconds, &bytes));
    printf("Building %zu triangles should take about %.0f s and %.0f MB.\n",
           hssbem_mesh_triangle_count(hssbem_builder_mesh(builder)), ceil(seconds), ceil(1e-6 * (double)bytes));
    if (chosen.path != NULL) {
        build_and_save(builder, &chosen);
    }
    hssbem_builder_destroy(builder);
    free_skeleton(&bones);
    free_segments(&segments);
    hssbem_mesh_destroy(prepared);
    hssbem_mesh_destroy(scan);
}

static const option_entry options[] = {
    {"output", "MODEL", "the file to write, such as liver.hssbem"},
    {"units", "UNIT", "the mesh's unit of length: mm, cm, m, um, in, or a multiple such as 25mm"},
    ORGAN_OPTIONS,
    {"young", "MODULUS", "Young's modulus, with its unit: Pa, kPa, MPa or GPa, as in 5kPa"},
    {"poisson", "RATIO", "the Poisson ratio, above -1 and up to 0.5 (0.45)"},
    {"density", "DENSITY", "for gravity and modes, with its unit: kg/m3 or g/cm3, as in 1060kg/m3"},
    {"modes", "N", "find so many modes of vibration, up to 256"},
    {"triangles", "N", "prepare to about so many (3000, if it has faults or over 5000)"},
    {"as-is", NULL, "never prepare, so that the vertices keep their numbers"},
    {"tolerance", "FRACTION", "the error that compression may add (0.01)"},
    {"method", "NAME", "galerkin, the default, or collocation, which is too stiff in bending"},
    {"estimate", NULL, "stop after the estimate of time and memory"},
    {NULL, NULL, "Refinement, since a coarse mesh is too stiff:"},
    {"error", "FRACTION", "refine until the estimated error is under this fraction of 1 (0.05)"},
    {"most-triangles", "N", "or until there are so many (8000)"},
    {"no-refinement", NULL, "only estimate the error"},
    {"refine-sphere", "X,Y,Z,R,EDGE", "split edges longer than EDGE where a tool will work"},
    {NULL, NULL, "Closed surfaces inside the organ, as many as needed:"},
    {"inclusion", "MESH,MODULUS[,RATIO[,DENSITY]]", "a material of its own, as in tumour.stl,50kPa"},
    {"cavity", "MESH", "an empty space, which solve can put under pressure"},
    {"bone", "MESH", "a rigid bone, which solve can move"},
    {NULL, NULL, "Anchors, as many as needed, in the mesh's unit and numbering:"},
    REGION_OPTIONS("fix-"),
    {NULL, NULL, "Anchors that make a bone, one for each option:"},
    REGION_OPTIONS("bone-"),
    {0},
};

const command build_command = {
    .name = "build",
    .synopsis = "(MESH --units UNIT | LABELS --label LABEL) --young MODULUS [OPTION]... -o MODEL",
    .summary = "Precomputes the model of an organ, and prepares its mesh if that needs it.",
    .example = "scan.stl --units mm --young 5kPa --poisson 0.45 --fix-sphere 10,-40,25,30 -o liver.hssbem",
    .options = options,
    .run = run,
};
