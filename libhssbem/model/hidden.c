/* Finding a model's hidden shells, and their state under a load. */
#include "model/hidden.h"

#include <string.h>

#include "base/status.h"
#include "base/system/traps.h"
#include "hssbem/inclusion.h"
#include "model/galerkin.h"

/* What the compliance takes at a point, as a force. */
static vec3 load_at(const model_part *part, const part_loads *loads, size_t point)
{
    if (point < part->free_count) {
        return loads->forces[point];
    }
    const vec3 rigid = screw_displacement(&loads->rigid_motion, part->points[point]);
    return vec3_scale(loads->shear_modulus * part->size, vec3_sub(loads->displacements[point], rigid));
}

/* The amount of a load case, as a force. */
static double amount_of(const model_part *part, const part_loads *loads, size_t load_case)
{
    const double area = part->size * part->size;
    if (load_case < GRAVITY_CASE_COUNT) {
        return area * part->size * vec3_component(loads->weight, load_case);
    }
    return loads->pressures != NULL ? area * loads->pressures[load_case - GRAVITY_CASE_COUNT] : 0;
}

static size_t stress_count(const model_part *part, const part_loads *loads)
{
    return loads->cell_stresses != NULL ? CELL_ROWS * part->galerkin->cells.count : 0;
}

/* The amount of the case of an entry of the cells' stresses, as a force. */
static double stress_amount(const model_part *part, const part_loads *loads, size_t entry)
{
    return -loads->shear_modulus * part->size * part->size * loads->cell_stresses[entry];
}

/* A force by which to divide the loads, so that single precision holds them in any units. */
static double magnitude_of(const model_part *part, const part_loads *loads)
{
    double sum = 0;
    for (size_t i = 0; i < part->point_count; i++) {
        const vec3 load = load_at(part, loads, i);
        sum += fabs(load.x) + fabs(load.y) + fabs(load.z);
    }
    for (size_t k = 0; k < GRAVITY_CASE_COUNT + part->hidden->cavity_count; k++) {
        sum += fabs(amount_of(part, loads, k));
    }
    for (size_t k = 0; k < stress_count(part, loads); k++) {
        sum += fabs(stress_amount(part, loads, k));
    }
    return isnormal(sum) ? sum : 1;
}

static void add_column(const hidden_surfaces *hidden, size_t size, const float *columns, size_t index, double factor,
                       float *sum)
{
    if (factor != 0) {
        hidden->kernels->combine(size, (float)factor, columns + index * size, 1, sum);
    }
}

static vec3 widen(const float xyz[3])
{
    return (vec3){(double)xyz[0], (double)xyz[1], (double)xyz[2]};
}

void hsb_hidden_state(const model_part *part, const part_loads *loads, float *workspace, vec3 *displacements,
                      vec3 *forces)
{
    const hidden_surfaces *const hidden = part->hidden;
    const size_t case_count = GRAVITY_CASE_COUNT + hidden->cavity_count;
    const size_t size = hidden_state_size(hidden);
    const double magnitude = magnitude_of(part, loads);
    const double shrinking = 1 / magnitude;
    float *const readings = memset(workspace, 0, hidden_workspace_size(hidden) * sizeof(float));
    float *const state = readings + hidden->rank;
    for (size_t i = 0; i < part->point_count; i++) {
        const vec3 load = vec3_scale(shrinking, load_at(part, loads, i));
        for (size_t axis = 0; axis < 3; axis++) {
            add_column(hidden, hidden->rank, hidden->readings, 3 * i + axis, vec3_component(load, axis), readings);
        }
    }
    for (size_t k = 0; k < case_count + hidden->rank; k++) {
        const double factor = k < case_count ? shrinking * amount_of(part, loads, k) : (double)readings[k - case_count];
        add_column(hidden, size, hidden->states, k, factor, state);
    }
    for (size_t k = 0; k < stress_count(part, loads); k++) {
        add_column(hidden, size, part->galerkin->cells.hidden_states, k, shrinking * stress_amount(part, loads, k),
                   state);
    }
    const size_t count = hidden->shape.vertex_count;
    const double length = magnitude / (loads->shear_modulus * part->size);
    for (size_t v = 0; v < count; v++) {
        const vec3 rigid = screw_displacement(&loads->rigid_motion, hidden->shape.vertices[v]);
        displacements[v] = vec3_add_scaled(rigid, length, widen(state + 3 * v));
        forces[v] = vec3_scale(magnitude, widen(state + 3 * (count + v)));
    }
}

bool hsb_find_shell(const hssbem_model *model, bool is_cavity, size_t number, shell_place *place)
{
    for (size_t p = 0; p < model->part_count; p++) {
        const hidden_surfaces *const hidden = model->parts[p].hidden;
        size_t load_case = GRAVITY_CASE_COUNT;
        for (size_t s = 0; hidden != NULL && s < hidden->shell_count; s++) {
            const hidden_shell *const shell = &hidden->shells[s];
            if (shell_is_cavity(shell) == is_cavity && shell->number == number) {
                *place = (shell_place){p, s, load_case};
                return true;
            }
            load_case += shell_is_cavity(shell);
        }
    }
    return false;
}

void hsb_release_hidden(const hidden_surfaces *hidden)
{
    for (size_t s = 0; hidden != NULL && s < hidden->shell_count; s++) {
        hssbem_mesh_destroy(hidden->meshes[s]);
    }
}

static size_t count_of(const hssbem_model *model, bool is_cavity)
{
    size_t count = 0;
    for (size_t p = 0; model != NULL && p < model->part_count; p++) {
        const hidden_surfaces *const hidden = model->parts[p].hidden;
        if (hidden != NULL) {
            count += is_cavity ? hidden->cavity_count : hidden->shell_count - hidden->cavity_count;
        }
    }
    return count;
}

static const hssbem_mesh *mesh_of(const hssbem_model *model, bool is_cavity, size_t number)
{
    shell_place place;
    if (model == NULL || !hsb_find_shell(model, is_cavity, number, &place)) {
        return NULL;
    }
    return model->parts[place.part].hidden->meshes[place.shell];
}

size_t hssbem_model_inclusion_count(const hssbem_model *model)
{
    return count_of(model, false);
}

const hssbem_mesh *hssbem_model_inclusion_mesh(const hssbem_model *model, size_t inclusion)
{
    HSB_MASK_TRAPS;
    return mesh_of(model, false, inclusion);
}

hssbem_status hssbem_model_get_inclusion_material(const hssbem_model *model, size_t inclusion, double *young,
                                                  double *poisson, double *density)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(model);
    shell_place place;
    if (!hsb_find_shell(model, false, inclusion, &place)) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "there is no inclusion %zu; the model has %zu", inclusion,
                        count_of(model, false));
    }
    const relative_material inside = model->parts[place.part].hidden->shells[place.shell].inside;
    const model_settings *const host = &model->settings;
    if (young != NULL) {
        *young = inside.shear_modulus * host->young * (1 + inside.poisson) / (1 + host->poisson);
    }
    if (poisson != NULL) {
        *poisson = inside.poisson;
    }
    if (density != NULL) {
        *density = inside.density * host->density;
    }
    return HSSBEM_OK;
}

size_t hssbem_model_cavity_count(const hssbem_model *model)
{
    return count_of(model, true);
}

const hssbem_mesh *hssbem_model_cavity_mesh(const hssbem_model *model, size_t cavity)
{
    HSB_MASK_TRAPS;
    return mesh_of(model, true, cavity);
}
