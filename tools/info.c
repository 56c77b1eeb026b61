/* hssbem info: describes a mesh, a label map or a model. */
#include <stdio.h>

#include "command.h"
#include "console.h"
#include "cuts.h"
#include "formats/label_map.h"
#include "geometry.h"
#include "input.h"
#include "modes.h"
#include "output.h"
#include "values.h"

enum { USUAL_PLACES = 3 };

static void print_shape(const hssbem_mesh *mesh)
{
    const bounds box = bounds_of(mesh);
    const vector size = plus(box.high, -1, box.low);
    printf("space           %s\n", space_name(hssbem_mesh_space(mesh)));
    printf("vertices        %zu\n", hssbem_mesh_vertex_count(mesh));
    printf("triangles       %zu\n", hssbem_mesh_triangle_count(mesh));
    printf("bounds          %.8g,%.8g,%.8g to %.8g,%.8g,%.8g\n", box.low.x, box.low.y, box.low.z, box.high.x,
           box.high.y, box.high.z);
    printf("size            %.4g x %.4g x %.4g\n", size.x, size.y, size.z);
}

/* The slivers and thin places of a label's surface are only those of its voxels, and preparation removes them. */
static void print_findings(const hssbem_report *report, size_t most_places, bool is_label)
{
    static const struct {
        hssbem_finding kind;
        const char *name;
        const char *size;
    } kinds[] = {
        {HSSBEM_FINDING_COMPONENT, "components", "volume"},
        {HSSBEM_FINDING_CAVITY, "cavities", "volume"},
        {HSSBEM_FINDING_HOLE, "holes", "rim"},
        {HSSBEM_FINDING_CROSSING, "crossings", "area"},
        {HSSBEM_FINDING_NON_MANIFOLD_EDGE, "non-manifold edges", "length"},
        {HSSBEM_FINDING_PINCHED_VERTEX, "pinched vertices", "sheets"},
        {HSSBEM_FINDING_DEGENERATE_TRIANGLE, "degenerate triangles", "length"},
        {HSSBEM_FINDING_DUPLICATE_TRIANGLE, "duplicate triangles", "area"},
        {HSSBEM_FINDING_ONE_SIDED, "one-sided parts", "area"},
        {HSSBEM_FINDING_NO_VOLUME, "flat parts", "area"},
        {HSSBEM_FINDING_SLIVER, "slivers", "degrees"},
        {HSSBEM_FINDING_THIN_PLACE, "thin places", "thickness"},
    };
    for (size_t k = 0; k < sizeof kinds / sizeof *kinds; k++) {
        const bool is_flaw = kinds[k].kind == HSSBEM_FINDING_SLIVER || kinds[k].kind == HSSBEM_FINDING_THIN_PLACE;
        const size_t count = is_label && is_flaw ? 0 : hssbem_report_count(report, kinds[k].kind);
        if (count > 0) {
            printf("%-15s %zu\n", kinds[k].name, count);
        }
        for (size_t i = 0; i < count && i < most_places; i++) {
            double at[3];
            double size = 0;
            check(hssbem_report_get_finding(report, kinds[k].kind, i, at, &size));
            printf("  at %.8g,%.8g,%.8g: %s %.4g\n", at[0], at[1], at[2], kinds[k].size, size);
        }
        if (count > most_places) {
            printf("  and %zu more, which --all lists\n", count - most_places);
        }
    }
}

static void describe_mesh(const hssbem_mesh *mesh, size_t most_places, bool is_label)
{
    hssbem_report *report = NULL;
    check(hssbem_report_create(mesh, &report));
    print_shape(mesh);
    printf("area            %.6g\n", hssbem_report_area(report));
    printf("volume          %.6g\n", hssbem_report_volume(report));
    printf("smallest angle  %.3g degrees\n", hssbem_report_smallest_angle(report));
    if (hssbem_mesh_texture_coordinates(mesh) != NULL) {
        puts("texture         coordinates at each corner");
    }
    print_findings(report, most_places, is_label);
    if (hssbem_report_check(report) == HSSBEM_OK) {
        puts("The surface is closed, manifold and free of crossings.");
    } else {
        puts("The surface does not bound a solid as it is; hssbem prepare and hssbem build repair it.");
    }
    hssbem_report_destroy(report);
}

static void print_inner_surface(size_t number, const hssbem_mesh *mesh)
{
    const bounds box = bounds_of(mesh);
    const vector middle = scaled(0.5, plus(box.low, 1, box.high));
    const vector size = plus(box.high, -1, box.low);
    printf("  %zu at %.6g,%.6g,%.6g: size %.4g x %.4g x %.4g, %zu triangles\n", number, middle.x, middle.y, middle.z,
           size.x, size.y, size.z, hssbem_mesh_triangle_count(mesh));
}

static void print_inside(const hssbem_model *model)
{
    printf("inclusions      %zu\n", hssbem_model_inclusion_count(model));
    for (size_t i = 0; i < hssbem_model_inclusion_count(model); i++) {
        double young = 0;
        double poisson = 0;
        check(hssbem_model_get_inclusion_material(model, i, &young, &poisson, NULL));
        print_inner_surface(i, hssbem_model_inclusion_mesh(model, i));
        printf("    %.3g times as stiff, Poisson ratio %.3g\n", young / hssbem_model_young(model), poisson);
    }
    printf("cavities        %zu\n", hssbem_model_cavity_count(model));
    for (size_t i = 0; i < hssbem_model_cavity_count(model); i++) {
        print_inner_surface(i, hssbem_model_cavity_mesh(model, i));
    }
}

static void describe_model(const hssbem_model *model)
{
    const double metres = hssbem_model_unit(model);
    printf("method          %s\n", hssbem_model_method(model) == HSSBEM_METHOD_GALERKIN ? "galerkin" : "collocation");
    if (metres > 0) {
        printf("unit of length  %g mm\n", 1e3 * metres);
        printf("Young's modulus %g kPa\n", 1e-3 * hssbem_model_young(model) / one_pascal(metres));
    } else {
        printf("unit of length  not stated\nYoung's modulus %g\n", hssbem_model_young(model));
    }
    printf("Poisson ratio   %g\n", hssbem_model_poisson(model));
    if (hssbem_model_density(model) > 0) {
        printf("density         %g%s\n", hssbem_model_density(model) / one_kilogram_per_cubic_metre(metres),
               metres > 0 ? " kg/m3" : "");
    } else {
        puts("density         not stated");
    }
    if (!isnan(hssbem_model_error_estimate(model))) {
        printf("estimated error %.2g %%, on %zu triangles\n", 100 * hssbem_model_error_estimate(model),
               hssbem_model_solved_triangle_count(model));
    }
    printf("tolerance       %g\n", hssbem_model_tolerance(model));
    print_shape(hssbem_model_mesh(model));
    printf("nodes           %zu\n", hssbem_model_node_count(model));
    printf("anchors         %zu\n", hssbem_model_anchor_count(model));
    printf("bones           %zu\n", hssbem_model_bone_count(model));
    const cut_measures cuts = measure_cuts(model);
    if (cuts.face_count > 0) {
        printf("cut faces       %zu, with an area of %.5g on each side\n", cuts.face_count, cuts.area);
    }
    print_inside(model);
    print_frequencies(model);
    printf("memory          %.3g MB\n", 1e-6 * (double)hssbem_model_byte_count(model));
}

/* Returns the count of labels. */
static size_t describe_label_map(const char *path)
{
    label_map map = read_label_map(path);
    const size_t count = count_present_labels(&map);
    double spacings[3];
    for (size_t k = 0; k < 3; k++) {
        spacings[k] = length_of((vector){map.affine[k], map.affine[4 + k], map.affine[8 + k]});
    }
    printf("grid            %zu x %zu x %zu\n", map.counts[0], map.counts[1], map.counts[2]);
    printf("voxel           %.4g x %.4g x %.4g mm\n", spacings[0], spacings[1], spacings[2]);
    printf("labels          %zu\n", count);
    list_labels(&map, stdout);
    free_label_map(&map);
    return count;
}

/* A model may have any name. */
static void describe_other_file(const char *path)
{
    hssbem_model *model = NULL;
    const hssbem_status status = hssbem_model_load(path, &model);
    if (status == HSSBEM_ERROR_CORRUPT && !has_extension(path, ".hssbem")) {
        hssbem_mesh_destroy(read_organ(0)); /* This fails, and lists the formats. */
    }
    check(status);
    describe_model(model);
    hssbem_model_destroy(model);
}

static void run(const arguments *given)
{
    const bool lists_labels = names_a_label_map(given->input) && count_options(given, "label") == 0;
    if (!is_mesh_input(given->input)) {
        describe_other_file(given->input);
    } else if (!lists_labels || describe_label_map(given->input) == 1) {
        hssbem_mesh *const mesh = read_organ(0);
        describe_mesh(mesh, find_option(given, "all") != NULL ? SIZE_MAX : USUAL_PLACES,
                      names_a_label_map(given->input));
        hssbem_mesh_destroy(mesh);
    }
}

static const option_entry options[] = {
    {"all", NULL, "list where every fault of a mesh is, not just the first few"},
    LABEL_OPTIONS,
    {0},
};

const command info_command = {
    .name = "info",
    .synopsis = "FILE [--all] [--label LABEL]...",
    .summary = "Describes a mesh, with its faults and where they are, a label map, or a model.",
    .example = "scan.stl",
    .options = options,
    .run = run,
};
