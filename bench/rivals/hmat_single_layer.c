/* V = ((3 - 4 nu) W I + [W_ij]) / (4 (1 - nu)) as a matrix of hmat-oss, and its L D L' factors. Cross approximation
 * asks for one row or column at a time; a panel's three come from the same integrals, so they are kept. */
#include <string.h>

#include "base/sizes.h"
#include "kernel/pair.h"
#include "rivals/hmat.h"
#include "rivals/hmat_matrix.h"

/* A stiffness is ill conditioned, so its parts need far more than the hundredth that is asked of the answers. */
#define ACCURACY 1e-4
#define ALLOWED_RESIDUAL 1e-2
enum { CHECKED_ROWS = 64 };
static const hmat_layout layout = {100, 10};

/* The panels of the rows or of the columns of a block. */
typedef struct block_side {
    size_t panel_count;
    panel *panels;
    panel_group *groups;
    uint32_t *slots; /* the panel of each row or column */
    double **strips; /* each panel's entries xx yy zz xy yz xz against all of the other side; NULL until needed */
} block_side;

typedef struct single_layer {
    hmat_source base;
    const pair_kernels *kernels;
    double poisson;
    const panel *panels;
    block_side sides[2];
    arena block_memory;
} single_layer;

static void start_block(hmat_source *base)
{
    single_layer *const self = (single_layer *)base;
    hsb_arena_free(&self->block_memory);
    for (size_t s = 0; s < 2; s++) {
        const size_t count = base->block.counts[s];
        const int *const indices = base->block.indices[s];
        block_side side = {.slots = ALLOCATE(&self->block_memory, count, uint32_t)};
        for (size_t i = 0; i < count; i++) {
            side.panel_count += i == 0 || indices[i] / 3 != indices[i - 1] / 3;
            side.slots[i] = (uint32_t)side.panel_count - 1;
        }
        side.panels = ALLOCATE(&self->block_memory, side.panel_count, panel);
        side.groups = ALLOCATE(&self->block_memory, size_divide_up(side.panel_count, GROUP_SIZE), panel_group);
        side.strips = ALLOCATE(&self->block_memory, side.panel_count, double *);
        for (size_t i = 0, slot = 0; i < count; i++) {
            if (side.slots[i] == slot) {
                side.panels[slot] = self->panels[indices[i] / 3];
                hsb_group_panel(&side.panels[slot], slot % GROUP_SIZE, &side.groups[slot / GROUP_SIZE]);
                slot++;
            }
        }
        self->sides[s] = side;
    }
}

static const double *strip_of(single_layer *self, size_t side, size_t slot)
{
    const block_side *const own = &self->sides[side];
    const block_side *const other = &self->sides[1 - side];
    if (own->strips[slot] != NULL) {
        return own->strips[slot];
    }
    double *const strip = own->strips[slot] = ALLOCATE(&self->block_memory, 6 * other->panel_count, double);
    for (size_t first = 0; first < other->panel_count; first += GROUP_SIZE) {
        const size_t count = size_min(GROUP_SIZE, other->panel_count - first);
        pair_integrals pairs[GROUP_SIZE];
        hsb_integrate_pairs(self->kernels, &own->panels[slot], count, &other->panels[first],
                            &other->groups[first / GROUP_SIZE], pairs);
        for (size_t i = 0; i < count; i++) {
            const double *const dyads = pairs[i].dyads;
            const double diagonal = (3 - 4 * self->poisson) * (dyads[0] + dyads[1] + dyads[2]);
            for (size_t k = 0; k < 6; k++) {
                strip[6 * (first + i) + k] = (dyads[k] + (k < 3 ? diagonal : 0)) * (0.25 / (1 - self->poisson));
            }
        }
    }
    return strip;
}

static void fill(hmat_source *base, const size_t first[2], matrix part)
{
    static const uint8_t components[3][3] = {{0, 3, 5}, {3, 1, 4}, {5, 4, 2}};
    single_layer *const self = (single_layer *)base;
    const size_t side = part.rows == 1 ? 0 : 1;
    const size_t other = 1 - side;
    const size_t counts[2] = {part.rows, part.columns};
    double *entry = part.data;
    for (size_t line = first[side]; line < first[side] + counts[side]; line++) {
        const double *const strip = strip_of(self, side, self->sides[side].slots[line]);
        const uint8_t *const component = components[base->block.indices[side][line] % 3];
        for (size_t i = first[other]; i < first[other] + counts[other]; i++) {
            *entry++ = strip[6 * self->sides[other].slots[i] + component[base->block.indices[other][i] % 3]];
        }
    }
}

/* Solves for the tractions that stretch the surface evenly, and measures some exact rows against them. */
static double solve_and_check(single_layer *self, const hierarchical *factors, size_t panel_count, arena *scratch)
{
    const size_t size = 3 * panel_count;
    double *const given = ALLOCATE(scratch, size, double);
    double *const tractions = ALLOCATE(scratch, size, double);
    int *const indices = ALLOCATE(scratch, size, int);
    for (size_t i = 0; i < size; i++) {
        const panel *const face = &self->panels[i / 3];
        given[i] = face->area * vec3_component(vec3_sub(face->centroid, self->panels[0].centroid), i % 3);
        indices[i] = (int)i;
    }
    memcpy(tractions, given, size * sizeof *given);
    HMAT_MUST(factors->calls.solve_systems(factors->matrix, tractions, 1));

    self->base.block = (hmat_block){{size, size}, {indices, indices}};
    start_block(&self->base);
    const matrix row = take_matrix(scratch, 1, size);
    double reached[CHECKED_ROWS] = {0};
    double expected[CHECKED_ROWS];
    for (size_t k = 0; k < CHECKED_ROWS; k++) {
        const size_t first[2] = {k * size / CHECKED_ROWS, 0};
        fill(&self->base, first, row);
        for (size_t j = 0; j < size; j++) {
            reached[k] += row.data[j] * tractions[j];
        }
        expected[k] = given[first[0]];
    }
    return relative_distance(CHECKED_ROWS, reached, expected);
}

hmat_factoring time_hmat_factoring(const organ *subject)
{
    arena scratch = {0};
    const surface *const shape = &subject->mesh->surface;
    const size_t count = shape->triangle_count;
    hmat_factoring result = {.accuracy = ACCURACY};
    const double start = clock_seconds();
    panel *const panels = ALLOCATE(&scratch, count, panel);
    vec3 *const centroids = ALLOCATE(&scratch, count, vec3);
    for (size_t t = 0; t < count; t++) {
        panels[t] = hsb_panel(shape, t);
        centroids[t] = panels[t].centroid;
    }
    single_layer self = {.base = {.start = start_block, .fill = fill},
                         .kernels = HSB_FOR_TARGET(hsb_pair_kernels, hsb_cpu_target()),
                         .poisson = subject->poisson,
                         .panels = panels};
    hierarchical factors = hierarchical_assemble(HMAT_DOUBLE_PRECISION, count, centroids, layout, ACCURACY, &self.base);
    result.assembly_seconds = clock_seconds() - start;

    hmat_factorization_context_t context;
    hmat_factorization_context_init(&context);
    context.factorization = hmat_factorization_ldlt;
    context.progress = NULL;
    HMAT_MUST(factors.calls.factorize_generic(factors.matrix, &context));
    result.factoring_seconds = clock_seconds() - start - result.assembly_seconds;

    result.residual = solve_and_check(&self, &factors, count, &scratch);
    check(result.residual <= ALLOWED_RESIDUAL, "hmat-oss's factors on %s leave a residual of %g",
          organ_title(subject).chars, result.residual);
    hierarchical_destroy(&factors);
    hsb_arena_free(&self.block_memory);
    hsb_arena_free(&scratch);
    return result;
}
