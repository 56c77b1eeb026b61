/* With the formulas of bem/galerkin.c, a panel's traction t, its K = sum of u c' over the corners, its g = G u, which
 * is the skew part of K, and s = t + 2 g, the rows of a panel and of each of its corners are sums over all panels:
 *
 *     V s - W g + (M / 2 + L) u          c x (2 V s - W s) + (M / 2 + L)' t + W (trace(K) I - 2 K) c */
#include "bem/galerkin_product.h"

#include "base/mat3.h"
#include "base/sizes.h"
#include "base/status.h"
#include "bem/galerkin.h"

typedef struct product_job {
    const pair_kernels *kernels;
    size_t patch_count;
    const patch *patches;
    panel_sources *sources;
    panel_fields *fields;
    size_t round;
} product_job;

static void put(vec3 value, size_t column, double rows[][PRODUCT_COLUMNS])
{
    for (size_t axis = 0; axis < 3; axis++) {
        rows[axis][column] = vec3_component(value, axis);
    }
}

static vec3 get(double rows[][PRODUCT_COLUMNS], size_t column)
{
    return (vec3){rows[0][column], rows[1][column], rows[2][column]};
}

/* Returns the sum of u x c, from that of u c'. */
static vec3 skew_part(const mat3 *curls)
{
    const vec3 *const k = curls->columns;
    return (vec3){k[2].y - k[1].z, k[0].z - k[2].x, k[1].x - k[0].y};
}

static void write_sources(const panel *face, size_t row, const matrix x[2], size_t column, panel_sources *sources)
{
    const vec3 traction = matrix_vector(x[TRACTIONS], row, column);
    mat3 curls = {0};
    for (size_t k = 0; k < 3; k++) {
        const vec3 moved = matrix_vector(x[DISPLACEMENTS], face->vertices[k], column);
        put(moved, column, sources->displacements + 3 * k);
        mat3_add_dyad(&curls, moved, panel_curl(face, k));
    }
    put(traction, column, sources->traction);
    put(vec3_add_scaled(traction, 2, skew_part(&curls)), column, sources->density);
    for (size_t k = 0; k < 3; k++) {
        put(curls.columns[k], column, sources->curls + 3 * k);
    }
}

static void read_fields(const product_job *job, double poisson, const panel *face, size_t row, size_t column,
                        const matrix y[2])
{
    panel_fields *const fields = &job->fields[row];
    panel_sources *const own = &job->sources[row];
    const mat3 curls = {{get(fields->curls, column), get(fields->curls + 3, column), get(fields->curls + 6, column)}};
    const vec3 potential = get(fields->potential, column);
    const vec3 single =
        vec3_scale(0.25 / (1 - poisson), vec3_add_scaled(get(fields->dyads, column), 3 - 4 * poisson, potential));
    const double trace = curls.columns[0].x + curls.columns[1].y + curls.columns[2].z;
    const double half_mass = face->area / 6;
    matrix_add_vector(y[TRACTIONS], row, column, 1,
                      vec3_add(vec3_sub(single, skew_part(&curls)), get(fields->double_layer, column)));
    for (size_t k = 0; k < 3; k++) {
        const vec3 c = panel_curl(face, k);
        vec3 force = vec3_cross(c, vec3_sub(vec3_scale(2, single), potential));
        force = vec3_add_scaled(vec3_add_scaled(force, trace, c), -2, mat3_apply(&curls, c));
        force = vec3_add(force, get(fields->adjoint_layers + 3 * k, column));
        matrix_add_vector(y[DISPLACEMENTS], face->vertices[k], column, 1,
                          vec3_add_scaled(force, half_mass, get(own->traction, column)));
        matrix_add_vector(y[TRACTIONS], row, column, half_mass, get(own->displacements + 3 * k, column));
    }
}

/* In a round each patch meets one other, or itself, so no two tasks write to the same panel. */
static void meet_partner(void *context, size_t index)
{
    const product_job *const job = context;
    const size_t partner = (job->round + job->patch_count - index) % job->patch_count;
    const patch *const own = &job->patches[index];
    const patch *const other = &job->patches[partner];
    for (size_t i = 0; partner <= index && i < own->own_count; i++) {
        const size_t end = partner == index ? i + 1 : other->own_count;
        for (size_t first = 0; first < end; first += GROUP_SIZE) {
            const size_t count = size_min(GROUP_SIZE, end - first);
            pair_integrals pairs[GROUP_SIZE];
            hsb_recall_pairs(&own->near, job->kernels, &own->panels[i], own->triangles[i], count, &other->panels[first],
                             &other->triangles[first], &other->groups[first / GROUP_SIZE], pairs);
            /* A panel acts on itself in both directions. */
            for (size_t k = 0; partner == index && first + count == end && k < 6; k++) {
                pairs[count - 1].dyads[k] /= 2;
                pairs[count - 1].layers[k / 3][k % 3] /= 2;
            }
            const size_t rows[2] = {own->first_own + i, other->first_own + first};
            job->kernels->exchange(count, pairs, &job->sources[rows[0]], &job->fields[rows[0]], &job->sources[rows[1]],
                                   &job->fields[rows[1]]);
        }
    }
}

static hssbem_status multiply(product_job *job, double poisson, const matrix x[2], const thread_pool *pool,
                              const matrix y[2])
{
    const patch *const end = job->patches + job->patch_count;
    for (const patch *piece = job->patches; piece < end; piece++) {
        for (size_t k = 0; k < PRODUCT_COLUMNS * piece->own_count; k++) {
            const size_t i = k / PRODUCT_COLUMNS;
            write_sources(&piece->panels[i], piece->first_own + i, x, k % PRODUCT_COLUMNS,
                          &job->sources[piece->first_own + i]);
        }
    }
    for (job->round = 0; job->round < job->patch_count; job->round++) {
        HSB_TRY(hsb_report(pool, (double)job->round / (double)job->patch_count));
        hsb_parallel_for(pool, job->patch_count, meet_partner, job);
    }
    for (const patch *piece = job->patches; piece < end; piece++) {
        for (size_t k = 0; k < PRODUCT_COLUMNS * piece->own_count; k++) {
            const size_t i = k / PRODUCT_COLUMNS;
            read_fields(job, poisson, &piece->panels[i], piece->first_own + i, k % PRODUCT_COLUMNS, y);
        }
    }
    return HSSBEM_OK;
}

hssbem_status hsb_galerkin_product(double poisson, size_t patch_count, const patch *patches, const matrix x[2],
                                   const thread_pool *pool, const matrix y[2])
{
    arena scratch = {0};
    product_job job = {.kernels = HSB_FOR_TARGET(hsb_pair_kernels, hsb_cpu_target()),
                       .patch_count = patch_count,
                       .patches = patches,
                       .sources = HSB_ALLOCATE(&scratch, x[TRACTIONS].rows / 3, panel_sources),
                       .fields = HSB_ALLOCATE(&scratch, x[TRACTIONS].rows / 3, panel_fields)};
    hssbem_status status = hsb_arena_status(&scratch);
    if (status == HSSBEM_OK) {
        status = multiply(&job, poisson, x, pool, y);
    }
    hsb_arena_free(&scratch);
    return status;
}
