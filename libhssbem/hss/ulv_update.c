/* Bringing the ULV factors up to date with a block-diagonal K. */
#include <string.h>

#include "base/status.h"
#include "hss/ulv.h"

hssbem_status hsb_ulv_solver_allocate(const ulv_factors *of, cpu_target target, arena *owner, ulv_solver *solver)
{
    *solver = (ulv_solver){.of = of,
                           .products = HSB_FOR_TARGET(hsb_block_kernels, target),
                           .kernels = HSB_FOR_TARGET(hsb_float_block_kernels, target),
                           .diagonal = HSB_ALLOCATE(owner, of->tree.clusters[0].count, point_matrix),
                           .states = HSB_ALLOCATE(owner, of->tree.cluster_count, ulv_state),
                           .plain = HSB_ALLOCATE(owner, of->place_count, float),
                           .transformed = HSB_ALLOCATE(owner, of->place_count, float),
                           .scratch = HSB_ALLOCATE(owner, MAX_ELIMINATED_SIZE * MAX_ELIMINATED_SIZE, float)};
    float *entries = HSB_ALLOCATE(owner, of->float_count / 2, float);
    uint8_t *const orders = HSB_ALLOCATE(owner, of->place_count, uint8_t);
    HSB_TRY(hsb_arena_status(owner));
    for (size_t c = 0; c < of->tree.cluster_count; c++) {
        const size_t size = of->clusters[c].size;
        solver->states[c] = (ulv_state){.stale = c == 0,
                                        .eliminated = float_block(entries, size, size),
                                        .order = orders + of->clusters[c].first_place};
        entries += size * size;
    }
    return HSSBEM_OK;
}

static bool are_equal(const point_matrix *a, const point_matrix *b)
{
    bool equal = true;
    for (size_t i = 0; i < 3; i++) {
        for (size_t j = 0; j <= i; j++) {
            equal &= a->entries[i][j] == b->entries[i][j];
        }
    }
    return equal;
}

void hsb_ulv_set(ulv_solver *solver, size_t point, const point_matrix *k)
{
    if (are_equal(&solver->diagonal[point], k)) {
        return;
    }
    solver->diagonal[point] = *k;
    for (uint32_t c = solver->of->point_leaves[point]; c != HSB_NONE && !solver->states[c].stale;
         c = solver->of->tree.clusters[c].parent) {
        solver->states[c].stale = true;
    }
}

/* The columns of L' K that are not zero lie between these, which are whole panels. */
typedef struct span {
    size_t first;
    size_t end;
} span;

static span spread_leaf(const ulv_solver *solver, size_t c, const block *spread)
{
    const cluster *const node = &solver->of->tree.clusters[c];
    const point_matrix *const k = solver->diagonal + node->first;
    const point_matrix zero = {0};
    span loaded = {0};
    for (size_t i = 0; i < node->count; i++) {
        if (!are_equal(&k[i], &zero)) {
            loaded.first = loaded.end == 0 ? ROWS_PER_POINT * i / PANEL_ROWS * PANEL_ROWS : loaded.first;
            loaded.end = size_round_up(ROWS_PER_POINT * (i + 1), PANEL_ROWS);
        }
    }
    if (loaded.end > ROWS_PER_POINT * (size_t)node->count) {
        memset(spread->data, 0, spread->panels * block_panel_bytes(spread));
    }
    if (loaded.end > 0) {
        solver->kernels->multiply_diagonal(&solver->of->clusters[c].left, node->count, k, spread);
    }
    return loaded;
}

static span spread_parent(const ulv_solver *solver, size_t c, const block *spread)
{
    const ulv_cluster *const own = &solver->of->clusters[c];
    span loaded = {0};
    for (size_t k = 0; k < 2; k++) {
        const uint32_t child = solver->of->tree.clusters[c].children[k];
        if (solver->states[child].loaded) {
            const size_t first = solver->of->clusters[child].parent_place - own->first_place;
            const size_t kept = solver->of->clusters[child].kept;
            const block from = float_block_from(&own->left, 0, first);
            const block to = float_block_from(spread, 0, first);
            solver->kernels->multiply(&from, &solver->states[child].eliminated, kept, kept, &to);
            loaded = (span){loaded.end == 0 ? first : loaded.first, first + kept};
        }
    }
    return loaded;
}

static bool refactor(const ulv_solver *solver, size_t c)
{
    const ulv_cluster *const own = &solver->of->clusters[c];
    ulv_state *const state = &solver->states[c];
    const size_t nullity = c == 0 ? solver->of->nullity : 0;
    const block spread = float_block(solver->scratch, own->size, own->size);
    const span loaded = cluster_is_leaf(&solver->of->tree.clusters[c]) ? spread_leaf(solver, c, &spread)
                                                                       : spread_parent(solver, c, &spread);
    state->loaded = loaded.end > 0;
    if (!state->loaded) {
        return nullity == 0;
    }
    const block left = float_block_from(&spread, 0, loaded.first);
    const block right = float_block_from(&own->right, loaded.first, 0);
    solver->kernels->multiply(&left, &right, loaded.end - loaded.first, own->size, &state->eliminated);
    for (size_t i = own->kept; i < own->size - nullity; i++) {
        *float_block_at(&state->eliminated, i, i) += 1;
    }
    return solver->kernels->eliminate(&state->eliminated, own->kept, state->order);
}

bool hsb_ulv_update(ulv_solver *solver)
{
    solver->refactored_count = 0;
    for (size_t c = solver->of->tree.cluster_count; c-- > 0;) {
        if (solver->states[c].stale) {
            if (!refactor(solver, c)) {
                return false;
            }
            solver->states[c].stale = false;
            solver->refactored_count++;
        }
    }
    return true;
}
