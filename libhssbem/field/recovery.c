/* A least-squares fit of six components at each vertex. */
#include "field/recovery.h"

#include "base/small_eigen.h"
#include "base/status.h"
#include "mesh/adjacency.h"

/* The weights are beside that of an edge that ends at the vertex, and are fitted to bent beams and the liver. The edges
 * across from the vertex are farther away, and matter most where the others run in just two directions. */
static const double far_edge_weight = 0.1;
static const double own_force_weight = 1;
/* The force on a crease is that on two faces together. Those on its neighbours tell them apart. */
static const double crease_weight = 10;
/* Of the largest eigenvalue: the fit leaves out what the data fix no better than rounding. */
static const double min_eigenvalue = 1e-12;

/* The equation  row . stress = measure . (the displacement of `to` minus that of `from`), or, if they are one
 * vertex, measure . its force. */
typedef struct equation {
    tensor row;
    vec3 measure;
    uint32_t from;
    uint32_t to;
} equation;

/* Makes a dot product of the six numbers the contraction of the tensors. */
static tensor as_row(double factor, tensor a)
{
    for (size_t k = 0; k < TENSOR_SIZE; k++) {
        a.at[k] *= k < 3 ? factor : 2 * factor;
    }
    return a;
}

static equation edge_equation(const medium *in, uint32_t side, double weight)
{
    equation made = {.from = side_start(&in->boundary, side), .to = side_end(&in->boundary, side)};
    const vec3 edge = vec3_sub(in->boundary.vertices[made.to], in->boundary.vertices[made.from]);
    const double factor = 2 * sqrt(weight) / vec3_dot(edge, edge);
    made.row = as_row(factor, strain_of_stress(tensor_of_dyad(edge, edge), 1, in->material.poisson));
    made.measure = vec3_scale(factor, edge);
    return made;
}

static equation force_equation(const medium *in, uint32_t vertex, size_t axis, double factor)
{
    const vec3 along = {axis == 0, axis == 1, axis == 2};
    return (equation){as_row(factor, tensor_of_dyad(along, in->normals[vertex])), vec3_scale(factor, along), vertex,
                      vertex};
}

/* The vertices around one. Their forces are about equally uncertain, so each counts over their mean area. */
typedef struct ring {
    uint32_t vertex;
    size_t count;
    const uint32_t *sides; /* that lead to them */
    double area;
    double fold; /* 0 where it is flat */
} ring;

static ring find_ring(const medium *in, const adjacency *neighbours, uint32_t vertex)
{
    const uint32_t *const first = &neighbours->first_leaving[vertex];
    ring made = {vertex, first[1] - first[0], neighbours->leaving + first[0], 0,
                 fmax(1 - vec3_length(in->normals[vertex]) / in->areas[vertex], 0)};
    for (size_t i = 0; i < made.count; i++) {
        made.area += in->areas[side_end(&in->boundary, made.sides[i])] / (double)made.count;
    }
    return made;
}

enum { EQUATIONS_PER_NEIGHBOUR = 5 };

/* Three for the vertex's own force. Then, for each neighbour, three for its force, one for the edge to it, and one for
 * the edge that goes on from there. */
static equation nth_equation(const medium *in, const ring *around, size_t index)
{
    const double on_crease = crease_weight * around->fold;
    if (index < 3) {
        return force_equation(in, around->vertex, index, sqrt(own_force_weight + on_crease) / around->area);
    }
    const uint32_t side = around->sides[(index - 3) / EQUATIONS_PER_NEIGHBOUR];
    const size_t kind = (index - 3) % EQUATIONS_PER_NEIGHBOUR;
    if (kind < 3) {
        return force_equation(in, side_end(&in->boundary, side), kind, sqrt(on_crease) / around->area);
    }
    return kind == 3 ? edge_equation(in, side, 1) : edge_equation(in, side_next(side), far_edge_weight);
}

typedef struct normal_equations {
    tensor vectors[TENSOR_SIZE];
    double values[TENSOR_SIZE];
} normal_equations;

static double dot(const tensor *a, const tensor *b)
{
    return vec3_dot(vec3_load(a->at), vec3_load(b->at)) + vec3_dot(vec3_load(a->at + 3), vec3_load(b->at + 3));
}

static void add_to_terms(const normal_equations *fit, const equation *one, size_t count, recovery_term *terms)
{
    tensor stress = {{0}};
    for (size_t k = 0; k < TENSOR_SIZE; k++) {
        if (fit->values[k] > min_eigenvalue * fit->values[TENSOR_SIZE - 1]) {
            tensor_add_scaled(&stress, dot(&fit->vectors[k], &one->row) / fit->values[k], fit->vectors[k]);
        }
    }
    for (recovery_term *term = terms; term < terms + count; term++) {
        const double sign = term->vertex == one->to ? 1 : term->vertex == one->from ? -1 : 0;
        float(*const rows)[TENSOR_SIZE] = one->from == one->to ? term->of_force : term->of_shift;
        for (size_t i = 0; sign != 0 && i < (size_t)3 * TENSOR_SIZE; i++) {
            rows[i % 3][i / 3] += (float)(sign * vec3_component(one->measure, i % 3) * stress.at[i / 3]);
        }
    }
}

static void fit_vertex(const medium *in, const ring *around, recovery_term *terms)
{
    const size_t count = 3 + EQUATIONS_PER_NEIGHBOUR * around->count;
    tensor gram[TENSOR_SIZE] = {{{0}}};
    for (size_t e = 0; e < count; e++) {
        const equation one = nth_equation(in, around, e);
        for (size_t k = 0; k < TENSOR_SIZE; k++) {
            tensor_add_scaled(&gram[k], one.row.at[k], one.row);
        }
    }
    normal_equations fit;
    hsb_small_eigen(matrix_view((double *)gram, TENSOR_SIZE, TENSOR_SIZE), fit.values,
                    matrix_view((double *)fit.vectors, TENSOR_SIZE, TENSOR_SIZE));
    terms[0].vertex = around->vertex;
    for (size_t i = 0; i < around->count; i++) {
        terms[1 + i].vertex = side_end(&in->boundary, around->sides[i]);
    }
    for (size_t e = 0; e < count; e++) {
        const equation one = nth_equation(in, around, e);
        add_to_terms(&fit, &one, 1 + around->count, terms);
    }
}

static hssbem_status fit_vertices(const medium *in, arena *scratch, uint32_t *first_terms, recovery_term *terms)
{
    adjacency neighbours;
    HSB_TRY(hsb_find_adjacency(&in->boundary, scratch, &neighbours));
    for (uint32_t v = 0; v < in->boundary.vertex_count; v++) {
        first_terms[v + 1] = neighbours.first_leaving[v + 1] + v + 1;
        const ring around = find_ring(in, &neighbours, v);
        fit_vertex(in, &around, terms + first_terms[v]);
    }
    return HSSBEM_OK;
}

hssbem_status hsb_recovery_create(const medium *in, arena *owner, recovery *made)
{
    uint32_t *const first_terms = HSB_ALLOCATE(owner, in->boundary.vertex_count + 1, uint32_t);
    const size_t term_count = in->boundary.vertex_count + 3 * in->boundary.triangle_count;
    *made = (recovery){first_terms, HSB_ALLOCATE(owner, term_count, recovery_term)};
    HSB_TRY(hsb_arena_status(owner));
    arena scratch = {0};
    const hssbem_status status = fit_vertices(in, &scratch, first_terms, made->terms);
    hsb_arena_free(&scratch);
    return status;
}

static inline void add_product(const float rows[3][TENSOR_SIZE], vec3 amount, tensor *sum)
{
#pragma GCC unroll 6
    for (size_t k = 0; k < TENSOR_SIZE; k++) {
        sum->at[k] += (double)rows[0][k] * amount.x + (double)rows[1][k] * amount.y + (double)rows[2][k] * amount.z;
    }
}

tensor hsb_recover_stress(const recovery *fits, const medium *in, size_t vertex)
{
    const medium_state *const state = &in->state;
    const double stiffness = state->shear_modulus / in->size;
    const double per_area = 1 / (in->size * in->size);
    const recovery_term *const end = fits->terms + fits->first_terms[vertex + 1];
    tensor stress = {{0}};
    for (const recovery_term *term = fits->terms + fits->first_terms[vertex]; term < end; term++) {
        const vec3 shift = vec3_sub(state->displacements[term->vertex], state->displacements[vertex]);
        add_product(term->of_shift, vec3_scale(stiffness, shift), &stress);
        if (is_loaded(state, term->vertex)) {
            add_product(term->of_force, vec3_scale(per_area, state->forces[term->vertex]), &stress);
        }
    }
    return stress;
}
