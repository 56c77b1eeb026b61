/* A touched node adds a spring to the diagonal of the stiffness, and a given displacement is a very stiff one, so that
 * the factor's pattern never changes. */
#include "rivals/finite_elements.h"

#include <stdlib.h>
#include <string.h>
#include <suitesparse/cholmod.h>

#include "base/sizes.h"
#include "rivals/tetrahedra.h"

/* Over the stiffest row. It gives by a millionth, and leaves ten digits when it is taken out of the factor. */
#define HOLDING_RATIO 1e6
#define ALLOWED_RESIDUAL 1e-4
#define PLAY_SECONDS 0.3
enum { FEWEST_FRAMES = 3 };
/* Updating for this many nodes in a frame is slower than factoring again on any of the organs. */
enum { MOST_UPDATED_NODES = 100 };

struct finite_elements {
    solver base;
    cholmod_common common;
    size_t tetrahedron_count;
    uint32_t *first_rows;      /* of each point, in the order of elimination; HSB_NONE for an anchor */
    cholmod_sparse *stiffness; /* its lower triangle, with the springs */
    double *bare_diagonal;
    cholmod_factor *pattern;
    cholmod_factor *factor;
    cholmod_sparse *change;
    cholmod_dense *load;
    cholmod_dense *solution;
    cholmod_dense *work[2];

    bool updates;
    double spring;
    const frame *last; /* NULL at the start */
    double worst_residual;
};

static void stop_on_error(int status, const char *file, int line, const char *message)
{
    die("CHOLMOD, status %d at %s:%d: %s", status, file, line, message);
}

static cholmod_sparse *assemble(finite_elements *self, const tetrahedra *mesh, const organ *subject, size_t size)
{
    cholmod_triplet *entries = cholmod_allocate_triplet(size, size, 78 * mesh->count, -1, CHOLMOD_REAL, &self->common);
    for (size_t t = 0; t < mesh->count; t++) {
        double stiffness[12][12];
        tetrahedron_stiffness(mesh, t, subject, stiffness);
        for (uint32_t i = 0; i < 12; i++) {
            for (uint32_t j = 0; j < 12; j++) {
                const uint32_t row = self->first_rows[mesh->corners[4 * t + i / 3]];
                const uint32_t column = self->first_rows[mesh->corners[4 * t + j / 3]];
                if (row != HSB_NONE && column != HSB_NONE && row + i % 3 >= column + j % 3) {
                    ((int *)entries->i)[entries->nnz] = (int)(row + i % 3);
                    ((int *)entries->j)[entries->nnz] = (int)(column + j % 3);
                    ((double *)entries->x)[entries->nnz++] = stiffness[i][j];
                }
            }
        }
    }
    cholmod_sparse *const stiffness = cholmod_triplet_to_sparse(entries, 0, &self->common);
    cholmod_free_triplet(&entries, &self->common);
    return stiffness;
}

/* Numbers the points by the best of all CHOLMOD's orderings, so that no frame has to permute anything. */
static void number_for_elimination(finite_elements *self, const tetrahedra *mesh, const organ *subject, size_t size)
{
    cholmod_sparse *stiffness = assemble(self, mesh, subject, size);
    self->common.nmethods = CHOLMOD_MAXMETHODS;
    cholmod_factor *ordered = cholmod_analyze(stiffness, &self->common);
    uint32_t *const ranks = ALLOCATE(&self->base.memory, size / 3, uint32_t);
    uint32_t ranked = 0;
    for (size_t i = 0; i < size; i++) {
        const int row = ((const int *)ordered->Perm)[i];
        if (row % 3 == 0) {
            ranks[row / 3] = ranked++;
        }
    }
    for (size_t p = 0; p < mesh->point_count; p++) {
        self->first_rows[p] = self->first_rows[p] == HSB_NONE ? HSB_NONE : 3 * ranks[self->first_rows[p] / 3];
    }
    cholmod_free_factor(&ordered, &self->common);
    cholmod_free_sparse(&stiffness, &self->common);
    self->common.nmethods = 1;
    self->common.method[0].ordering = CHOLMOD_NATURAL;
    self->common.postorder = false;
}

static double *diagonal_entry(const finite_elements *self, size_t row)
{
    return (double *)self->stiffness->x + ((const int *)self->stiffness->p)[row];
}

finite_elements *finite_elements_create(const reference *exact)
{
    arena memory = {0};
    tetrahedra mesh;
    if (!make_tetrahedra(exact->run, exact->subject, &memory, &mesh)) {
        hsb_arena_free(&memory);
        return NULL;
    }
    finite_elements *const self = ALLOCATE(&memory, 1, finite_elements);
    self->base.memory = memory;
    self->tetrahedron_count = mesh.count;
    self->first_rows = ALLOCATE(&self->base.memory, mesh.point_count, uint32_t);
    uint32_t size = 0;
    for (size_t p = 0; p < mesh.point_count; p++) {
        const bool anchored = p < exact->node_count && exact->places[p] == HSB_NONE;
        self->first_rows[p] = anchored ? HSB_NONE : size;
        size += anchored ? 0 : 3;
    }
    cholmod_start(&self->common);
    self->common.error_handler = stop_on_error;
    number_for_elimination(self, &mesh, exact->subject, size);
    self->stiffness = assemble(self, &mesh, exact->subject, size);
    self->pattern = cholmod_analyze(self->stiffness, &self->common);
    self->change = cholmod_speye(size, size, CHOLMOD_REAL, &self->common);
    self->load = cholmod_zeros(size, 1, CHOLMOD_REAL, &self->common);
    self->solution = cholmod_zeros(size, 1, CHOLMOD_REAL, &self->common);
    self->bare_diagonal = ALLOCATE(&self->base.memory, size, double);
    for (size_t row = 0; row < size; row++) {
        self->bare_diagonal[row] = *diagonal_entry(self, row);
    }
    return self;
}

void finite_elements_destroy(finite_elements *self)
{
    if (self == NULL) {
        return;
    }
    cholmod_free_sparse(&self->stiffness, &self->common);
    cholmod_free_sparse(&self->change, &self->common);
    cholmod_free_factor(&self->pattern, &self->common);
    cholmod_free_factor(&self->factor, &self->common);
    cholmod_free_dense(&self->load, &self->common);
    cholmod_free_dense(&self->solution, &self->common);
    cholmod_free_dense(&self->work[0], &self->common);
    cholmod_free_dense(&self->work[1], &self->common);
    cholmod_finish(&self->common);
    solver_destroy(&self->base);
}

text finite_elements_size(const finite_elements *self)
{
    return format_text("%zu tetrahedra and %zu unknowns", self->tetrahedron_count, self->stiffness->nrow);
}

static void reset(solver *base)
{
    finite_elements *const self = (finite_elements *)base;
    self->last = NULL;
    cholmod_free_factor(&self->factor, &self->common);
    self->factor = cholmod_copy_factor(self->pattern, &self->common);
}

static int compare_rows(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

/* Puts the springs of the nodes of one frame that another lacks into the factor, or takes them out. */
static void update_factor(finite_elements *self, const frame *with, const frame *without, bool adds)
{
    const size_t count = self->base.scene->touch.node_count;
    self->change->ncol = 0;
    for (size_t i = 0, other = 0; i < count; i++) {
        while (other < count && without->nodes[other] < with->nodes[i]) {
            other++;
        }
        for (uint32_t axis = 0; axis < 3 && (other == count || without->nodes[other] != with->nodes[i]); axis++) {
            ((int *)self->change->i)[self->change->ncol] = (int)(self->first_rows[with->nodes[i]] + axis);
            ((double *)self->change->x)[self->change->ncol++] = sqrt(self->spring);
        }
    }
    if (self->change->ncol > 0) {
        /* Rows that are eliminated one after the other share their paths through the factor. */
        qsort(self->change->i, self->change->ncol, sizeof(int), compare_rows);
        cholmod_updown(adds, self->change, self->factor, &self->common);
    }
    self->change->ncol = self->change->nrow;
}

static void place_springs(finite_elements *self, const frame *now)
{
    for (size_t row = 0; row < self->stiffness->nrow; row++) {
        *diagonal_entry(self, row) = self->bare_diagonal[row];
    }
    for (size_t i = 0; i < 3 * self->base.scene->touch.node_count; i++) {
        *diagonal_entry(self, self->first_rows[now->nodes[i / 3]] + i % 3) += self->spring;
    }
}

static void solve(solver *base, const frame *now)
{
    finite_elements *const self = (finite_elements *)base;
    if (self->updates && self->last != NULL) {
        update_factor(self, now, self->last, true);
        update_factor(self, self->last, now, false);
    } else {
        place_springs(self, now);
        cholmod_factorize(self->stiffness, self->factor, &self->common);
        if (self->updates) {
            /* Only a simplicial L D L' can be updated. It does not need the zeros that filled out the supernodes. */
            cholmod_change_factor(CHOLMOD_REAL, false, false, true, true, self->factor, &self->common);
            cholmod_resymbol(self->stiffness, NULL, 0, true, self->factor, &self->common);
        }
    }
    self->last = now;
    double *const load = self->load->x;
    memset(load, 0, self->load->nrow * sizeof *load);
    for (size_t i = 0; i < 3 * base->scene->touch.node_count; i++) {
        load[self->first_rows[now->nodes[i / 3]] + i % 3] = self->spring * now->targets[i];
    }
    cholmod_solve2(self->factor->is_ll ? CHOLMOD_A : CHOLMOD_LDLt, self->factor, self->load, NULL, &self->solution,
                   NULL, &self->work[0], &self->work[1], &self->common);
    base->output = self->solution->x;
}

static vec3 read_answer(solver *base, const frame *now, double *displacements)
{
    finite_elements *const self = (finite_elements *)base;
    const reference *const exact = base->scene->exact;
    for (size_t place = 0; place < exact->free_count; place++) {
        const size_t node = exact->free_nodes[place];
        vec3_store(vec3_load((const double *)self->solution->x + self->first_rows[node]), displacements + 3 * node);
    }
    place_springs(self, now);
    cholmod_sdmult(self->stiffness, false, (double[]){-1, 0}, (double[]){1, 0}, self->solution, self->load,
                   &self->common);
    const double residual = cholmod_norm_dense(self->load, 2, &self->common) / (double)now->force[3];
    self->worst_residual = worse_error(self->worst_residual, residual);
    return spring_force(base->scene, now, 1 / self->spring, displacements);
}

performance play_finite_elements(finite_elements *self, const script *scene)
{
    double stiffest = 0;
    for (size_t place = 0; place < scene->exact->free_count; place++) {
        stiffest = fmax(stiffest, self->bare_diagonal[self->first_rows[scene->exact->free_nodes[place]]]);
    }
    self->spring = scene->touch.springs ? 1 / scene->spring_compliance : HOLDING_RATIO * stiffest;
    self->worst_residual = 0;
    self->base = (solver){.scene = scene,
                          .reset = reset,
                          .solve = solve,
                          .read_answer = read_answer,
                          .output_bytes = self->load->nrow * sizeof(double),
                          .memory = self->base.memory};
    self->updates = false;
    performance best = play(&self->base, FEWEST_FRAMES, 0);
    if (!scene->touch.jumps || scene->touch.node_count <= MOST_UPDATED_NODES) {
        self->updates = true;
        const performance updated = play(&self->base, FEWEST_FRAMES, PLAY_SECONDS);
        best = updated.time.median < best.time.median ? updated : best;
    }
    check(self->worst_residual <= ALLOWED_RESIDUAL, "CHOLMOD on %s leaves %g of the force out of balance",
          organ_title(scene->exact->subject).chars, self->worst_residual);
    return best;
}
