#include "precompute/rebuilt.h"

#include "base/lapack.h"
#include "base/random.h"
#include "model/hidden.h"
#include "precompute/cut/uncut.h"

hssbem_model *cut_by_quad(hssbem_model *model, quad sheet)
{
    const vec3 along = vec3_add(sheet.corner, sheet.sides[0]);
    const vec3 corners[4] = {sheet.corner, along, vec3_add(along, sheet.sides[1]),
                             vec3_add(sheet.corner, sheet.sides[1])};
    hssbem_mesh *mesh;
    hssbem_model *cut;
    ASSERT_OK(hssbem_mesh_create(4, (const double *)corners, 2, (uint32_t[]){0, 1, 2, 0, 2, 3}, &mesh));
    ASSERT_OK(hssbem_model_cut(model, mesh, &cut));
    hssbem_mesh_destroy(mesh);
    hssbem_model_destroy(model);
    return cut;
}

static vec3 random_direction(uint64_t *seed)
{
    return vec3_unit((vec3){random_signed(seed), random_signed(seed), random_signed(seed)});
}

quad short_stroke(const hssbem_mesh *mesh, double length, double depth, uint64_t *seed)
{
    const size_t t = random_bits(seed) % mesh->surface.triangle_count;
    const vec3 up =
        vec3_unit(vec3_add_scaled(vec3_unit(surface_area_normal(&mesh->surface, t)), 0.3, random_direction(seed)));
    const vec3 along = vec3_scale(length, vec3_unit(vec3_cross(up, random_direction(seed))));
    const vec3 start = vec3_add_scaled(surface_centroid(&mesh->surface, t), -0.5, along);
    return (quad){vec3_add_scaled(start, -depth, up), {along, vec3_scale(2 * depth, up)}};
}

static bool is_in_part(const hssbem_model *model, size_t node, size_t part)
{
    return model->point_parts[model->node_points[node]] == part;
}

static hssbem_mesh *kerfed_mesh(const hssbem_model *cut, size_t part, double kerf, rebuilt_part *made)
{
    const surface *const shape = &cut->mesh->surface;
    vec3 *const points = TEST_ARRAY(shape->vertex_count, vec3);
    double *const angles = TEST_ARRAY(shape->vertex_count, double);
    uint32_t *const numbers = TEST_ARRAY(shape->vertex_count, uint32_t);
    uint32_t *const corners = TEST_ARRAY(3 * shape->triangle_count, uint32_t);
    for (size_t k = 0; k < 3 * shape->triangle_count; k++) {
        const uint32_t v = shape->triangles[k / 3].corners[k % 3];
        const double angle = cut->mesh->twins[k / 3] != HSB_NONE ? surface_angle(shape, k / 3, k % 3) : 0;
        points[v] = vec3_add_scaled(points[v], angle, vec3_unit(surface_area_normal(shape, k / 3)));
        angles[v] += angle;
    }
    for (uint32_t v = 0; v < shape->vertex_count; v++) {
        if (is_in_part(cut, v, part)) {
            points[made->count] =
                vec3_add_scaled(shape->vertices[v], angles[v] > 0 ? -kerf / 2 / angles[v] : 0, points[v]);
            numbers[v] = (uint32_t)made->count;
            made->nodes[made->count++] = v;
        }
    }
    size_t count = 0;
    for (size_t k = 0; k < 3 * shape->triangle_count; k++) {
        corners[count] = numbers[shape->triangles[k / 3].corners[k % 3]];
        count += is_in_part(cut, shape->triangles[k / 3].corners[0], part);
    }
    hssbem_mesh *mesh;
    ASSERT_OK(hssbem_mesh_create(made->count, (const double *)points, count / 3, corners, &mesh));
    return mesh;
}

rebuilt_part rebuild_part(const hssbem_model *cut, size_t part, double kerf)
{
    rebuilt_part made = {.cut = cut, .nodes = TEST_ARRAY(cut->node_count, uint32_t)};
    hssbem_mesh *const mesh = kerfed_mesh(cut, part, kerf, &made);
    hssbem_builder *builder;
    ASSERT_OK(hssbem_builder_create(mesh, cut->settings.young, cut->settings.poisson, &builder));
    hssbem_mesh_destroy(mesh);
    ASSERT_OK(hssbem_builder_set_density(builder, cut->settings.density));
    ASSERT_OK(hssbem_builder_set_mode_count(builder, cut->settings.mode_count));
    ASSERT_OK(hssbem_builder_set_refinement(builder, 0, 0));
    for (uint32_t i = 0; i < made.count; i++) {
        ASSERT_OK(hssbem_builder_fix(builder, model_node_is_anchor(cut, made.nodes[i]), &i));
    }
    const hidden_surfaces *const hidden = cut->parts[part].hidden;
    for (size_t s = 0; hidden != NULL && s < hidden->shell_count; s++) {
        double young = 0, poisson = 0, density = 0;
        if (shell_is_cavity(&hidden->shells[s])) {
            ASSERT_OK(hssbem_builder_add_cavity(builder, hidden->meshes[s]));
        } else {
            ASSERT_OK(hssbem_model_get_inclusion_material(cut, hidden->shells[s].number, &young, &poisson, &density));
            ASSERT_OK(hssbem_builder_add_inclusion(builder, hidden->meshes[s], young, poisson, density));
        }
    }
    ASSERT_OK(hssbem_model_build(builder, &made.model));
    hssbem_builder_destroy(builder);
    return made;
}

typedef struct loading {
    trial_load kind;
    vec3 direction;
    vec3 held; /* A free part is held about this, and a patch lies about the next. */
    vec3 loaded;
    double radius;
} loading;

/* It gives the displacements of the rebuilt part's nodes. The other parts of a cut model are held at every third node.
 */
static vec3 *solve(const rebuilt_part *rebuilt, bool is_cut, const loading *load, double amount, size_t step_count)
{
    const hssbem_model *const model = is_cut ? rebuilt->cut : rebuilt->model;
    const size_t part = model->point_parts[model->node_points[is_cut ? rebuilt->nodes[0] : 0]];
    hssbem_body *body;
    ASSERT_OK(hssbem_body_create(model, &body));
    ASSERT_OK(hssbem_body_set_large_rotation(body, step_count > 1));
    for (size_t step = 1; step <= step_count; step++) {
        const vec3 pull = vec3_scale(amount * (double)step / (double)step_count, load->direction);
        hssbem_body_clear(body);
        ASSERT_OK(
            hssbem_body_set_gravity(body, (const double *)&(vec3[]){{0, 0, 0}, pull}[load->kind == LOAD_GRAVITY]));
        ASSERT_OK(load->kind == LOAD_CAVITY ? hssbem_body_set_cavity_pressure(body, 0, vec3_length(pull)) : HSSBEM_OK);
        for (uint32_t node = 0; node < model->node_count; node++) {
            const vec3 at = rebuilt->cut->node_positions[is_cut ? node : rebuilt->nodes[node]];
            const bool is_held = is_in_part(model, node, part) ? rebuilt->model->anchor_count == 0 &&
                                                                     vec3_distance(at, load->held) < 0.6 * load->radius
                                                               : node % 3 == 0;
            const bool is_loaded = load->kind == LOAD_PATCH && is_in_part(model, node, part) &&
                                   vec3_distance(at, load->loaded) < 0.3 * load->radius;
            const vec3 force = vec3_scale(model->node_areas[node], pull);
            ASSERT_OK(hssbem_body_set_displacements(body, is_held, &node, (double[3]){0}));
            ASSERT_OK(hssbem_body_add_forces(body, is_loaded, &node, (const double *)&force));
        }
        ASSERT_OK(hssbem_body_solve(body));
    }
    ck_assert(hssbem_body_has_converged(body));
    vec3 *const found = TEST_ARRAY(rebuilt->count, vec3);
    ASSERT_OK(is_cut ? hssbem_body_get_node_displacements(body, rebuilt->count, rebuilt->nodes, (double *)found)
                     : hssbem_body_get_displacements(body, rebuilt->count, (double *)found));
    hssbem_body_destroy(body);
    return found;
}

static vec3 farthest_from(const rebuilt_part *rebuilt, vec3 point)
{
    vec3 farthest = point;
    for (size_t i = 0; i < rebuilt->count; i++) {
        const vec3 at = rebuilt->cut->node_positions[rebuilt->nodes[i]];
        farthest = vec3_distance(at, point) > vec3_distance(farthest, point) ? at : farthest;
    }
    return farthest;
}

double error_under(const rebuilt_part *rebuilt, trial_load kind, double reach, uint64_t *seed)
{
    const hssbem_model *const model = rebuilt->model;
    loading load = {.kind = kind, .direction = random_direction(seed)};
    load.held = model->anchor_count > 0
                    ? model->node_positions[model->anchors[0]]
                    : farthest_from(rebuilt, model->node_positions[random_bits(seed) % rebuilt->count]);
    load.loaded = farthest_from(rebuilt, load.held);
    load.radius = vec3_distance(load.held, load.loaded) / 2;
    const vec3 *expected = solve(rebuilt, false, &load, 1, 1);
    if (reach == 0) {
        return relative_error(3 * rebuilt->count, (const double *)solve(rebuilt, true, &load, 1, 1),
                              (const double *)expected);
    }
    double longest = 0;
    for (size_t i = 0; i < rebuilt->count; i++) {
        longest = fmax(longest, vec3_length(expected[i]));
    }
    const double amount = reach * load.radius / longest;
    expected = solve(rebuilt, false, &load, amount, 10);
    return relative_error(3 * rebuilt->count, (const double *)solve(rebuilt, true, &load, amount, 10),
                          (const double *)expected);
}

double part_volume(const hssbem_model *model, size_t part, const vec3 *displacements)
{
    const surface *const shape = &model->mesh->surface;
    double volume = 0;
    for (const triangle *t = shape->triangles; t < shape->triangles + shape->triangle_count; t++) {
        vec3 at[3];
        for (size_t k = 0; k < 3; k++) {
            at[k] = vec3_add(shape->vertices[t->corners[k]],
                             displacements != NULL ? displacements[t->corners[k]] : (vec3){0, 0, 0});
        }
        volume += is_in_part(model, t->corners[0], part) * vec3_dot(at[0], vec3_cross(at[1], at[2])) / 6;
    }
    return volume;
}

/* The rigid motions of a free part are given a compliance of their own. */
static bool is_positive(const model_part *part)
{
    arena memory = {0};
    uncut_operator whole;
    ASSERT_OK(hsb_read_uncut(part, &memory, &whole));
    const size_t rows = 3 * part->free_count;
    const matrix units = matrix_allocate(&memory, 3 * part->point_count, rows);
    const matrix columns = matrix_allocate(&memory, units.rows, rows);
    const matrix rigid = matrix_allocate(&memory, rows, part_anchor_count(part) == 0 ? RIGID_COUNT : 0);
    for (size_t k = 0; k < rows; k++) {
        *matrix_at(units, k, k) = 1;
    }
    for (size_t k = 0; k < rigid.columns * part->free_count; k++) {
        matrix_add_vector(
            rigid, k / RIGID_COUNT, k % RIGID_COUNT, 1,
            screw_displacement(&part->anchor_modes.motions[k % RIGID_COUNT], part->points[k / RIGID_COUNT]));
    }
    ASSERT_OK(hsb_revised_multiply(&whole.between_points, units, columns));
    hsb_gram(1, rigid, AS_IS, 1, matrix_rows(columns, 0, rows));
    const bool holds = hsb_cholesky(matrix_rows(columns, 0, rows));
    hsb_arena_free(&memory);
    return holds;
}

bool has_positive_compliance(const hssbem_model *model)
{
    bool holds = true;
    for (size_t p = 0; p < model->part_count; p++) {
        holds &= is_positive(&model->parts[p]);
    }
    return holds;
}
