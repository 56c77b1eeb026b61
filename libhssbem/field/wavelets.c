/* Each cluster's mix comes from Gram and Schmidt's method on the moments of its children's functions. */
#include "field/wavelets.h"

#include <string.h>

#include "base/box.h"
#include "base/status.h"

enum { MAX_MIXED = 2 * MAX_KEPT, MAX_DEGREE = 3, MONOMIAL_COUNT = 20, CANDIDATE_COUNT = MONOMIAL_COUNT + MAX_MIXED };

/* Where the monomials of each degree start, and then the unit vectors that complete the basis. */
static const size_t first_of_kind[] = {0, 1, 4, 10, MONOMIAL_COUNT, CANDIDATE_COUNT};
/* Of the constant's moments. What is left of a monomial on a plane or a line is rounding, and under this. */
static const double negligible = 1e-7;

typedef struct mixer {
    const wavelet_basis *basis;
    const vec3 *points;
    double *functions; /* at each slot, the weighted values of those that its cluster keeps */
} mixer;

static void find_monomials(vec3 x, double monomials[MONOMIAL_COUNT])
{
    double powers[MAX_DEGREE + 1][3] = {{1, 1, 1}};
    size_t count = 0;
    for (size_t degree = 0; degree <= MAX_DEGREE; degree++) {
        for (size_t axis = 0; degree > 0 && axis < 3; axis++) {
            powers[degree][axis] = powers[degree - 1][axis] * vec3_component(x, axis);
        }
        for (size_t i = 0; i <= degree; i++) {
            for (size_t j = 0; i + j <= degree; j++) {
                monomials[count++] = powers[i][0] * powers[j][1] * powers[degree - i - j][2];
            }
        }
    }
}

static size_t end_slot(const wavelet_basis *basis, const cluster *node)
{
    return size_round_up(node->first + node->count, basis->kept);
}

static void find_moments(const mixer *work, const cluster *node, double moments[][MAX_MIXED])
{
    const wavelet_basis *const basis = work->basis;
    box bounds = box_empty();
    for (size_t slot = node->first; slot < end_slot(basis, node); slot++) {
        bounds = box_include(bounds, work->points[basis->order[slot]]);
    }
    const double radius = vec3_largest(box_size(bounds)) / 2;
    for (size_t slot = node->first; slot < end_slot(basis, node); slot++) {
        const vec3 offset = vec3_sub(work->points[basis->order[slot]], box_centre(bounds));
        const size_t half = slot < wavelet_first_slot(basis, node) ? 0 : basis->kept;
        double monomials[MONOMIAL_COUNT];
        find_monomials(vec3_scale(isnormal(radius) ? 1 / radius : 0, offset), monomials);
        for (size_t m = 0; m < MONOMIAL_COUNT; m++) {
            for (size_t k = 0; k < basis->kept; k++) {
                moments[m][half + k] += monomials[m] * work->functions[slot * basis->kept + k];
            }
        }
    }
}

static double dot(size_t size, const double *a, const double *b)
{
    double sum = 0;
    for (size_t i = 0; i < size; i++) {
        sum += a[i] * b[i];
    }
    return sum;
}

/* Takes the candidates kind after kind, and within a kind the one of which most is left. */
static void orthonormalize(size_t size, double candidates[][MAX_MIXED], double rows[][MAX_MIXED])
{
    const double floor = negligible * negligible * dot(size, candidates[0], candidates[0]);
    for (size_t found = 0, kind = 0; found < size;) {
        size_t best = first_of_kind[kind];
        double largest = 0;
        for (size_t c = best; c < first_of_kind[kind + 1]; c++) {
            const double square = dot(size, candidates[c], candidates[c]);
            best = square > largest ? c : best;
            largest = fmax(square, largest);
        }
        if (kind <= MAX_DEGREE && !(largest > floor)) {
            kind++;
            continue;
        }
        double *const row = rows[found++];
        for (size_t i = 0; i < size; i++) {
            row[i] = candidates[best][i] / sqrt(largest);
        }
        for (size_t c = first_of_kind[kind]; c < MONOMIAL_COUNT + size; c++) {
            const double share = dot(size, row, candidates[c]);
            for (size_t i = 0; i < size; i++) {
                candidates[c][i] -= share * row[i];
            }
        }
    }
}

static void find_mix(const mixer *work, const cluster *node, float *mix)
{
    const size_t kept = work->basis->kept;
    double candidates[CANDIDATE_COUNT][MAX_MIXED] = {{0}};
    double rows[MAX_MIXED][MAX_MIXED] = {{0}};
    find_moments(work, node, candidates);
    for (size_t i = 0; i < 2 * kept; i++) {
        candidates[MONOMIAL_COUNT + i][i] = 1;
    }
    orthonormalize(2 * kept, candidates, rows);
    for (size_t i = 0; i < 2 * kept; i++) {
        for (size_t j = 0; j < 2 * kept; j++) {
            *mix++ = (float)rows[i][j];
        }
    }
    for (size_t slot = node->first; slot < end_slot(work->basis, node); slot++) {
        const size_t half = slot < wavelet_first_slot(work->basis, node) ? 0 : kept;
        double of_child[MAX_KEPT];
        memcpy(of_child, work->functions + slot * kept, kept * sizeof(double));
        for (size_t k = 0; k < kept; k++) {
            work->functions[slot * kept + k] = dot(kept, rows[k] + half, of_child);
        }
    }
}

hssbem_status hsb_wavelets_create(size_t count, const vec3 *points, const double *weights, size_t kept, arena *owner,
                                  wavelet_basis *made)
{
    const size_t slot_count = size_round_up(count, kept);
    uint32_t *const order = HSB_ALLOCATE(owner, slot_count, uint32_t);
    float *const mixes = HSB_ALLOCATE(owner, 4 * kept * (slot_count - kept), float);
    const mixer work = {made, points, HSB_ALLOCATE(owner, slot_count * kept, double)};
    HSB_TRY(hsb_arena_status(owner));
    *made = (wavelet_basis){.kept = kept, .slot_count = slot_count, .order = order, .mixes = mixes};
    HSB_TRY(hsb_cluster_tree_build(count, points, NULL, kept, owner, &made->tree, order));
    for (size_t slot = 0; slot < slot_count; slot++) {
        order[slot] = order[size_min(slot, count - 1)];
        work.functions[slot * kept + slot % kept] = weights == NULL ? 1 : slot < count ? weights[order[slot]] : 0;
    }
    for (size_t c = made->tree.cluster_count; c-- > 0;) {
        const cluster *const node = &made->tree.clusters[c];
        if (!cluster_is_leaf(node)) {
            find_mix(&work, node, mixes + wavelet_mix_offset(made, node));
        }
    }
    hsb_arena_drop(owner, work.functions);
    return HSSBEM_OK;
}
