/* The proxy's equilibrium, by Gauss-Seidel sweeps over the patches from the last tick's forces. */
#include "scene/haptics/local_model.h"

/* Tissue is mostly softer than the coupling, and then two sweeps do. What the last leaves, the next tick finishes. */
enum { MAX_SWEEPS = 8 };
/* The relative change of the forces at which sweeps stop: far below what a device resolves. */
static const double CONVERGED = 1e-3;

static void add_patch_load(const tissue_patch *patch, vec3 force, screw *load)
{
    screw_add_scaled(load, force.x, patch->lines[0]);
    screw_add_scaled(load, force.y, patch->lines[1]);
    screw_add_scaled(load, force.z, patch->lines[2]);
}

static double displacement_of_row(const double compliance[3], vec3 force)
{
    return vec3_dot(vec3_load(compliance), force);
}

void hsb_patch_finish(tissue_patch *patch, const coupling *spring, double gap)
{
    for (size_t i = 0; i < 3; i++) {
        const screw stretch = coupling_stretch(spring, &patch->lines[i]);
        for (size_t j = 0; j < 3; j++) {
            patch->in_series[i][j] = patch->compliance[i][j] + screw_dot(&stretch, &patch->lines[j]);
        }
        patch->offsets[i] = (i == 0 ? gap : 0) - displacement_of_row(patch->compliance[i], vec3_load(patch->forces));
    }
}

static double gap_of_row(const tissue_patch *patch, size_t row, const screw *proxy)
{
    return patch->offsets[row] + screw_dot(&patch->lines[row], proxy) +
           displacement_of_row(patch->compliance[row], vec3_load(patch->forces));
}

static vec3 shortened(vec3 force, double limit)
{
    const double square = vec3_dot(force, force);
    return square > limit * limit ? vec3_scale(limit / sqrt(square), force) : force;
}

/* The force that closes the gaps, by Cramer's rule. */
static vec3 holding_force(const tissue_patch *patch, const screw *proxy)
{
    const vec3 a = vec3_load(patch->in_series[0]);
    const vec3 b = vec3_load(patch->in_series[1]);
    const vec3 c = vec3_load(patch->in_series[2]);
    const vec3 gaps = {gap_of_row(patch, 0, proxy), gap_of_row(patch, 1, proxy), gap_of_row(patch, 2, proxy)};
    const vec3 across = vec3_cross(b, c);
    const vec3 minors = {vec3_dot(across, gaps), vec3_dot(vec3_cross(c, a), gaps), vec3_dot(vec3_cross(a, b), gaps)};
    return vec3_add_scaled(vec3_load(patch->forces), -1 / vec3_dot(a, across), minors);
}

/* The two rows of friction take one step size, so that a sliding force ends up against the slip. */
static vec3 pushing_force(const tissue_patch *patch, const screw *proxy)
{
    const double(*const c)[3] = patch->in_series;
    const double push = patch->forces[0] - gap_of_row(patch, 0, proxy) / c[0][0];
    if (push <= 0 || patch->friction == 0) {
        return (vec3){push > 0 ? push : 0, 0, 0};
    }
    const double pushed = push - patch->forces[0];
    const double step = 1 / ((c[1][1] > c[2][2] ? c[1][1] : c[2][2]) + fabs(c[1][2]));
    const vec3 sticking = {0, patch->forces[1] - step * (gap_of_row(patch, 1, proxy) + c[1][0] * pushed),
                           patch->forces[2] - step * (gap_of_row(patch, 2, proxy) + c[2][0] * pushed)};
    const vec3 drag = shortened(sticking, patch->friction * push);
    return (vec3){push, drag.y, drag.z};
}

/* Moves the proxy by the change of the force, and returns whether that is too small to matter. */
static bool relax_patch(tissue_patch *patch, const coupling *spring, screw *proxy)
{
    const vec3 force = patch->holds ? holding_force(patch, proxy) : pushing_force(patch, proxy);
    const vec3 change = vec3_sub(force, vec3_load(patch->forces));
    const double square = vec3_dot(change, change);
    if (square > 0) {
        screw load = {0};
        add_patch_load(patch, change, &load);
        screw_add_scaled(proxy, 1, coupling_stretch(spring, &load));
        vec3_store(force, patch->forces);
    }
    return square <= CONVERGED * CONVERGED * vec3_dot(force, force);
}

/* Friction at its limit leaves gaps, which are how far the patch has slid. */
static void slide(tissue_patch *patch, const screw *proxy)
{
    const double *const f = patch->forces;
    const double limit = patch->friction * f[0];
    if (!patch->holds && patch->friction > 0 && f[1] * f[1] + f[2] * f[2] >= (1 - CONVERGED) * limit * limit) {
        patch->offsets[1] -= gap_of_row(patch, 1, proxy);
        patch->offsets[2] -= gap_of_row(patch, 2, proxy);
    }
}

static proxy_load total_load(const local_model *model, const coupling *spring)
{
    proxy_load total = {0};
    for (size_t p = 0; p < model->patch_count; p++) {
        const tissue_patch *const patch = &model->patches[p];
        if (patch->holds || patch->forces[0] > 0) {
            const vec3 force = vec3_load(patch->forces);
            add_patch_load(patch, force, &total.load);
            for (size_t i = 0; i < 3; i++) {
                total.energy += patch->forces[i] * displacement_of_row(patch->compliance[i], force) / 2;
            }
        }
    }
    const screw stretch = coupling_stretch(spring, &total.load);
    total.energy += screw_dot(&stretch, &total.load) / 2;
    return total;
}

proxy_load hsb_local_model_solve(local_model *model, const coupling *spring, const pose *device)
{
    const proxy_load guess = total_load(model, spring);
    screw proxy = motion_between(&model->origin, device);
    screw_add_scaled(&proxy, 1, coupling_stretch(spring, &guess.load));
    bool has_converged = false;
    for (size_t sweep = 0; sweep < MAX_SWEEPS && !has_converged; sweep++) {
        has_converged = true;
        for (size_t p = 0; p < model->patch_count; p++) {
            has_converged &= relax_patch(&model->patches[p], spring, &proxy);
        }
    }
    for (size_t p = 0; p < model->patch_count; p++) {
        slide(&model->patches[p], &proxy);
    }
    return total_load(model, spring);
}
