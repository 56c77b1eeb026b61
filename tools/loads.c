/* Turns each load into a table of nodes, and gives that to the body. */
#include "loads.h"

#include <stdlib.h>

#include "console.h"
#include "region.h"
#include "table.h"
#include "values.h"

enum { SPRING_WIDTH = 4 }; /* a stiffness and a target */
/* Below this, the mean of a region's unit normals points nowhere in particular. */
#define MIN_MEAN_NORMAL 0.02

typedef enum condition { FORCES, DISPLACEMENTS, SPRINGS, PRESSURE, RELEASE } condition;
typedef enum source { FROM_NUMBERS, FROM_DEPTH, FROM_FILE } source;

typedef struct load_kind {
    const char *option;
    condition condition;
    source source;
} load_kind;

static const load_kind *kind_of(const given_option *option)
{
    static const load_kind kinds[] = {
        {"force", FORCES, FROM_NUMBERS},     {"displace", DISPLACEMENTS, FROM_NUMBERS},
        {"push", DISPLACEMENTS, FROM_DEPTH}, {"spring", SPRINGS, FROM_NUMBERS},
        {"force-file", FORCES, FROM_FILE},   {"displacement-file", DISPLACEMENTS, FROM_FILE},
        {"spring-file", SPRINGS, FROM_FILE}, {"pressure", PRESSURE, FROM_NUMBERS},
        {"release", RELEASE, FROM_NUMBERS},
    };
    for (size_t k = 0; k < sizeof kinds / sizeof *kinds; k++) {
        if (is_named(option, kinds[k].option)) {
            return &kinds[k];
        }
    }
    return NULL;
}

static size_t width_of(condition kind)
{
    return kind == SPRINGS ? SPRING_WIDTH : 3;
}

vector summed_normal(const hssbem_model *model, size_t count, const uint32_t *nodes)
{
    const hssbem_mesh *const mesh = hssbem_model_mesh(model);
    double *const normals =
        hssbem_model_method(model) == HSSBEM_METHOD_GALERKIN ? vertex_normals(mesh) : triangle_normals(mesh);
    vector sum = {0};
    for (size_t i = 0; i < count; i++) {
        sum = plus(sum, 1, vector_at(normals, nodes[i]));
    }
    free(normals);
    return sum;
}

static vector inward_direction(const hssbem_model *model, const table *rows, double area)
{
    const vector sum = summed_normal(model, rows->row_count, rows->vertices);
    if (length_of(sum) < MIN_MEAN_NORMAL * area) {
        fail(EXIT_USAGE, "the region of --push faces every way: make it smaller, or give a direction with --displace");
    }
    return scaled(-1, direction_of(sum));
}

/* A force or a stiffness is the total, which the nodes share by their areas. */
static table spread_over(const hssbem_selection *region, const given_option *option, const hssbem_model *model,
                         const pose *placed)
{
    const load_kind *const kind = kind_of(option);
    const size_t count = hssbem_selection_count(region);
    const size_t width = width_of(kind->condition);
    const double *const areas = hssbem_model_node_areas(model);
    const table rows = {count, ALLOCATE(count, uint32_t), ALLOCATE(count * width, double)};
    double area = 0;
    for (size_t i = 0; i < count; i++) {
        rows.vertices[i] = hssbem_selection_vertices(region)[i];
        area += areas[rows.vertices[i]];
    }
    if (area == 0) {
        fail(EXIT_USAGE, "the vertices of --%s belong to no triangle", kind->option);
    }
    double values[SPRING_WIDTH] = {0};
    if (kind->source == FROM_DEPTH) {
        vector_put(values, 0, scaled(parse_number(option), inward_direction(model, &rows, area)));
    } else {
        parse_numbers(option, width, values);
    }
    const size_t shared = kind->condition == FORCES ? 3 : kind->condition == SPRINGS ? 1 : 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < width; k++) {
            rows.values[i * width + k] = values[k] * (k < shared ? areas[rows.vertices[i]] / area : 1);
        }
        if (kind->source == FROM_DEPTH) {
            const vector rest = vector_at(hssbem_model_node_positions(model), rows.vertices[i]);
            vector_put(rows.values, i, plus(posed(placed, plus(rest, 1, vector_at(values, 0))), -1, rest));
        }
    }
    return rows;
}

static void impose(condition kind, const table *rows, hssbem_body *body)
{
    if (kind == FORCES) {
        check(hssbem_body_add_forces(body, rows->row_count, rows->vertices, rows->values));
    } else if (kind == DISPLACEMENTS) {
        check(hssbem_body_set_displacements(body, rows->row_count, rows->vertices, rows->values));
    }
    for (size_t i = 0; kind == SPRINGS && i < rows->row_count; i++) {
        const double *const spring = &rows->values[i * SPRING_WIDTH];
        const double stiffness[9] = {[0] = spring[0], [4] = spring[0], [8] = spring[0]};
        check(hssbem_body_add_springs(body, 1, &rows->vertices[i], stiffness, spring + 1));
    }
}

/* Returns a flag for each node of the model, which is set for the listed nodes. The caller frees the array. */
static bool *flags_of(const hssbem_model *model, size_t count, const uint32_t *nodes)
{
    bool *const flags = ALLOCATE(hssbem_model_node_count(model), bool);
    for (size_t i = 0; i < count; i++) {
        flags[nodes[i]] = true;
    }
    return flags;
}

static load record(const given_option *option, size_t count, const uint32_t *nodes, const hssbem_model *model)
{
    bool *const loaded = flags_of(model, count, nodes);
    load made = {option, 0, ALLOCATE(count, uint32_t)};
    for (uint32_t node = 0; node < hssbem_model_node_count(model); node++) {
        if (loaded[node]) {
            made.nodes[made.node_count++] = node;
        }
    }
    free(loaded);
    return made;
}

static void press(const load *patch, hssbem_body *body)
{
    const hssbem_model *const model = hssbem_body_model(body);
    const hssbem_mesh *const mesh = hssbem_model_mesh(model);
    const double pressure = parse_pressure(patch->option) * one_pascal(hssbem_model_unit(model));
    check_option(patch->option, hssbem_body_add_pressure(body, 0, NULL, NULL)); /* nodes must be vertices */
    bool *const inside = flags_of(model, patch->node_count, patch->nodes);
    size_t count = 0;
    for (uint32_t t = 0; t < hssbem_mesh_triangle_count(mesh); t++) {
        const uint32_t *const corners = hssbem_mesh_triangles(mesh) + 3 * (size_t)t;
        if (inside[corners[0]] && inside[corners[1]] && inside[corners[2]]) {
            check(hssbem_body_add_pressure(body, 1, &t, &pressure));
            count++;
        }
    }
    free(inside);
    if (count == 0) {
        fail(EXIT_USAGE, "the region of --pressure holds no whole triangle: make it larger");
    }
}

static size_t count_anchors(const load *on, const load_list *applied, const hssbem_model *model)
{
    bool *const loaded = flags_of(model, on->node_count, on->nodes);
    size_t count = 0;
    for (size_t a = 0; a < applied->anchor_count; a++) {
        count += loaded[applied->anchors[a]];
    }
    free(loaded);
    return count;
}

static load record_region(const given_option *option, const hssbem_selection *region, const hssbem_model *model)
{
    return record(option, hssbem_selection_count(region), hssbem_selection_vertices(region), model);
}

static void note_release(const given_option *option, const hssbem_selection *region, hssbem_body *body,
                         load_list *applied)
{
    if (kind_of(option)->condition == RELEASE) {
        load *const noted = &applied->releases[applied->release_count++];
        *noted = record_region(option, region, hssbem_body_model(body));
        if (count_anchors(noted, applied, hssbem_body_model(body)) == 0) {
            fail(EXIT_USAGE, "the region of --release holds no anchor");
        }
    }
}

static void add_load(const given_option *option, const hssbem_selection *region, hssbem_body *body, load_list *applied)
{
    const hssbem_model *const model = hssbem_body_model(body);
    const load_kind *const kind = kind_of(option);
    if (kind->condition == PRESSURE) {
        applied->loads[applied->count] = record_region(option, region, model);
        press(&applied->loads[applied->count++], body);
    } else if (kind->condition != RELEASE) {
        static const table_kind tables[] = {
            [FORCES] = FORCE_TABLE, [DISPLACEMENTS] = DISPLACEMENT_TABLE, [SPRINGS] = SPRING_TABLE};
        table rows = kind->source == FROM_FILE
                         ? read_table(option->value, tables[kind->condition], hssbem_model_node_count(model))
                         : spread_over(region, option, model, &applied->placed);
        impose(kind->condition, &rows, body);
        applied->loads[applied->count++] = record(option, rows.row_count, rows.vertices, model);
        free_table(&rows);
    }
}

static void add_region(const given_option *option, const hssbem_mesh *nodes, hssbem_selection *region)
{
    hssbem_selection *const found = select_region(option, nodes);
    require_vertices(option, nodes, found);
    check(hssbem_selection_add_vertices(region, hssbem_selection_count(found), hssbem_selection_vertices(found)));
    hssbem_selection_destroy(found);
}

typedef void (*load_visitor)(const given_option *option, const hssbem_selection *region, hssbem_body *body,
                             load_list *applied);

/* Visits each load with the regions before it. */
static void visit_loads(const arguments *given, load_visitor visit, hssbem_body *body, load_list *applied)
{
    const hssbem_model *const model = hssbem_body_model(body);
    hssbem_mesh *centres = NULL; /* the nodes of collocation */
    if (hssbem_model_method(model) != HSSBEM_METHOD_GALERKIN) {
        check(
            hssbem_mesh_create(hssbem_model_node_count(model), hssbem_model_node_positions(model), 0, NULL, &centres));
    }
    const hssbem_mesh *const nodes = centres != NULL ? centres : hssbem_model_mesh(model);
    hssbem_selection *region = NULL;
    check(hssbem_selection_create(nodes, &region));
    const given_option *waiting = NULL; /* a region that no load has used yet */
    for (const given_option *option = given->options; option < given->options + given->count; option++) {
        const load_kind *const kind = kind_of(option);
        if (is_region(option, "on-")) {
            if (waiting == NULL) {
                hssbem_selection_clear(region);
            }
            add_region(option, nodes, region);
            waiting = option;
        } else if (kind != NULL) {
            if (kind->source != FROM_FILE && hssbem_selection_count(region) == 0) {
                fail(EXIT_USAGE, "--%s needs a region before it, such as --on-sphere X,Y,Z,R", kind->option);
            }
            visit(option, region, body, applied);
            waiting = kind->source == FROM_FILE ? waiting : NULL;
        }
    }
    if (waiting != NULL) {
        fail(EXIT_USAGE, "--%s needs a load after it, such as --push or --force", waiting->entry->name);
    }
    hssbem_selection_destroy(region);
    hssbem_mesh_destroy(centres);
}

load_list start_loads(const arguments *given, pose placed, hssbem_body *body)
{
    const hssbem_model *const model = hssbem_body_model(body);
    load_list applied = {
        .placed = placed, .loads = ALLOCATE(given->count, load), .releases = ALLOCATE(given->count, load)};
    applied.anchors = ALLOCATE(hssbem_model_anchor_count(model), uint32_t);
    for (; applied.anchor_count < hssbem_model_anchor_count(model); applied.anchor_count++) {
        applied.anchors[applied.anchor_count] = hssbem_model_anchors(model)[applied.anchor_count];
    }
    visit_loads(given, note_release, body, &applied);
    return applied;
}

void apply_loads(const arguments *given, hssbem_body *body, load_list *applied)
{
    visit_loads(given, add_load, body, applied);
}

void point_out_loaded_anchors(const load_list *applied, const hssbem_model *model)
{
    for (const load *on = applied->loads; on < applied->loads + applied->count; on++) {
        const condition kind = kind_of(on->option)->condition;
        const size_t count = count_anchors(on, applied, model);
        if (count > 0 && kind != PRESSURE) {
            warn("--%s acts on %zu anchors, which %s", on->option->entry->name, count,
                 kind == DISPLACEMENTS ? "move with it" : "stay where they are");
        }
    }
}

void release_anchors(load_list *applied, hssbem_body *body)
{
    const hssbem_model *const model = hssbem_body_model(body);
    for (const load *on = applied->releases; on < applied->releases + applied->release_count; on++) {
        bool *const released = flags_of(model, on->node_count, on->nodes);
        size_t kept = 0;
        for (size_t a = 0; a < applied->anchor_count; a++) {
            applied->anchors[kept] = applied->anchors[a];
            kept += !released[applied->anchors[a]];
        }
        applied->anchor_count = kept;
        free(released);
        check_option(on->option, hssbem_body_reserve_releases(body, hssbem_model_anchor_count(model) - kept));
        check_option(on->option, hssbem_body_release_anchors(body, on->node_count, on->nodes));
    }
}

void free_loads(load_list *applied)
{
    for (size_t i = 0; i < applied->count; i++) {
        free(applied->loads[i].nodes);
    }
    for (size_t i = 0; i < applied->release_count; i++) {
        free(applied->releases[i].nodes);
    }
    free(applied->loads);
    free(applied->releases);
    free(applied->anchors);
}
