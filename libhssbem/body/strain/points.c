/* Between the points of a pass and the cells. */
#include "body/strain/state.h"

vec3 hsb_strain_find_basis(part_pass *pass, uint32_t point, float *rows)
{
    const cell_operator *const cells = pass_cells(pass);
    const cell_tangent *const tangent = pass_tangent(pass);
    if (pass->basis.versions[point] != tangent->version) {
        pass->basis.versions[point] = tangent->version;
        cells->points->spread_modes(cells->width, cells_shapes(cells, point), tangent->modes, rows);
    }
    if (pass->rigid.count == 0) {
        return pass->part->points[point];
    }
    const point_pair moved = cells_spread(cells, point, &pass->state->strain->spread_gradients);
    return vec3_add(pass->part->points[point], unscale_displacement(&pass->data->axes[point], moved.at[0]));
}

/* Forces are added to the first of the sums. If there is a `turned`, they go into it turned back, and from there to the
 * second, for which the points wait until there are enough. */
enum { MAX_WAITING = 128 };
typedef struct gathering {
    const float *forces;
    float *turned;
    cell_pair *sums;
    size_t count;
    uint32_t waiting[MAX_WAITING];
} gathering;

static void gather_waiting(const part_pass *pass, gathering *work)
{
    const cell_operator *const cells = pass_cells(pass);
    const turned_points points = cells_turned_points(cells, pass->place.turns, work->count, work->waiting);
    cells->points->gather_turned(&points, work->forces, work->turned, work->sums->at);
    work->count = 0;
}

static inline void gather_force(const part_pass *pass, uint32_t point, gathering *work)
{
    const float *const force = work->forces + pass->data->compliance.point_rows[point];
    if (force[0] == 0 && force[1] == 0 && force[2] == 0) {
        return;
    }
    if (work->turned == NULL) {
        cells_gather(pass_cells(pass), point, &(point_pair){{{force[0], force[1], force[2]}}}, work->sums);
        return;
    }
    work->waiting[work->count++] = point;
    if (work->count == MAX_WAITING) {
        gather_waiting(pass, work);
    }
}

/* Gathers the solution's load on its free points, or on the others. */
static void gather_load(const part_pass *pass, bool is_free, float *turned, cell_pair *sums)
{
    const leaf_set *const loaded = &pass->solution->loaded;
    cells_clear_pair(pass_cells(pass), sums);
    gathering work = {.forces = pass->solution->load, .sums = sums};
    work.turned = turned;
    for (size_t i = 0; i < loaded->cluster_count; i++) {
        const cluster *const node = &loaded->of->tree.clusters[loaded->clusters[i]];
        for (uint32_t point = node->first; cluster_is_leaf(node) && point < node->first + node->count; point++) {
            if (point_is_free(pass_support(pass), point) == is_free) {
                gather_force(pass, point, &work);
            }
        }
    }
    gather_waiting(pass, &work);
}

void hsb_strain_load(const part_pass *pass)
{
    const cell_operator *const cells = pass_cells(pass);
    strain_state *const strain = pass->state->strain;
    if (!strain->is_wanted) {
        return;
    }
    cells_clear(cells, &strain->anchor_loads);
    cells_clear(cells, &strain->anchor_gradients);
    pass->solution->cells->anchors_deform = pass->solution->loaded.cluster_count > 0;
    if (pass->solution->cells->anchors_deform) {
        cell_pair sums;
        gather_load(pass, false, NULL, &sums);
        cells_widen(cells, pass->magnitude / pass->part->size, &sums, 0, &strain->anchor_loads);
        cells_copy(cells, &strain->anchor_loads, &strain->anchor_gradients);
        cells_solve(cells, &strain->anchor_gradients);
    }
}

void hsb_strain_gather(const part_pass *pass, cell_vector *loads)
{
    const cell_operator *const cells = pass_cells(pass);
    cell_solution *const found = pass->solution->cells;
    cell_pair sums;
    gather_load(pass, true, pass_is_strained(pass) ? found->turned_load : NULL, &sums);
    cells_widen(cells, pass->magnitude / pass->part->size, &sums, 0, loads);
    if (!pass_is_strained(pass)) {
        return;
    }
    cell_vector linear;
    cells_widen(cells, 1, &sums, 1, &linear);
    if (pass->solution->loaded.cluster_count > 0) {
        cells_solve(cells, &linear);
    }
    cells_narrow(cells, 1, &linear, 1, &found->spread_gradients);
    memcpy(found->remainder_turns, pass->place.turns, cells->count * sizeof(quaternion));
}

void hsb_strain_propose(const part_pass *pass, const cell_vector *gradients, double share)
{
    const cell_operator *const cells = pass_cells(pass);
    cell_solution *const found = pass->solution->cells;
    found->remainder_share = share;
    cell_vector own;
    cells_copy(cells, gradients, &found->gradients);
    cells_copy(cells, gradients, &own);
    cells_add(cells, -1, &pass->state->strain->anchor_gradients, &own);
    cells_narrow(cells, pass->part->size / pass->magnitude, &own, 0, &found->spread_gradients);
}

void hsb_strain_respond(const part_pass *pass, row_system *system)
{
    const cell_operator *const cells = pass_cells(pass);
    cell_vector loads;
    cell_vector gradients;
    system->is_unstable |= pass_tangent(pass)->shift > 0;
    hsb_strain_gather(pass, &loads);
    hsb_strain_residual(pass, &loads, &gradients);
    hsb_tangent_solve(pass_tangent(pass), cells, &gradients);
    cells_add(cells, 1, &pass->state->strain->shape.gradients, &gradients);
    hsb_strain_propose(pass, &gradients, 1);
    hsb_cells_respond(pass->elastic, pass_support(pass), pass->solution, &pass->equations.leaves,
                      pass->basis.row_point_count, pass->basis.found);
}

void hsb_strain_apply(const part_pass *pass)
{
    const part_operator *const elastic = pass->elastic;
    const cell_operator *const cells = pass_cells(pass);
    const reduced_basis *const basis = &pass->basis;
    cell_pair pair;
    cells_clear_pair(cells, &pair);
    gathering work = {.forces = elastic->trial, .turned = elastic->turned_trial, .sums = &pair};
    for (size_t i = 0; i < basis->row_point_count; i++) {
        gather_force(pass, basis->found[i], &work);
    }
    gather_waiting(pass, &work);
    compliance_apply(&elastic->modal.base, elastic->turned_trial, elastic->image);
    hsb_leaf_set_erase(&pass->equations.leaves, elastic->turned_trial);

    cell_vector gradients;
    cells_widen(cells, 1, &pair, 0, &gradients);
    hsb_tangent_solve(pass_tangent(pass), cells, &gradients);
    cells_narrow(cells, 1, &gradients, 0, &pair);
    cells_widen(cells, 1, &pair, 1, &gradients);
    cells_solve(cells, &gradients);
    cells_narrow(cells, 1, &gradients, 1, &pair);

    const turned_points points = cells_turned_points(cells, pass->place.turns, basis->row_point_count, basis->found);
    cells->points->place(&points, pair.at, &(remainder_load){.share = 1}, elastic->image);
}
