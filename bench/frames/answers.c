/* Solves  (C_tt + c I) f = targets  for the forces f on the touched nodes t, where C is the dense compliance and c
 * that of the springs. Few nodes are solved by LU. For many, all frames take their CG steps together, so that C is
 * read once for all. */
#include "frames/answers.h"

#include "base/lapack.h"
#include "base/sizes.h"
#include "harness/cache.h"
#include "harness/machine.h"

/* A hundredth of the tightest tolerance, with room for the error to be larger than the residual. */
#define RESIDUAL_TOLERANCE 2e-6
enum { MAX_ITERATIONS = 200, USUAL_ITERATIONS = 20 };

/* The rows of the compliance that a frame touches. */
static size_t *touched_rows(const script *scene, const frame *now, arena *owner)
{
    size_t *const rows = ALLOCATE(owner, 3 * scene->touch.node_count, size_t);
    for (size_t i = 0; i < 3 * scene->touch.node_count; i++) {
        rows[i] = 3 * (size_t)scene->exact->places[now->nodes[i / 3]] + i % 3;
    }
    return rows;
}

static void solve_directly(const script *scene, const frame *now, double *forces)
{
    arena scratch = {0};
    const size_t count = 3 * scene->touch.node_count;
    const size_t *const rows = touched_rows(scene, now, &scratch);
    const matrix block = take_matrix(&scratch, count, count);
    const matrix solution = take_matrix(&scratch, count, 1);
    for (size_t j = 0; j < count; j++) {
        for (size_t i = 0; i < count; i++) {
            *matrix_at(block, i, j) = *matrix_at(scene->exact->compliance, rows[i], rows[j]);
        }
        *matrix_at(block, j, j) += scene->spring_compliance;
        solution.data[j] = now->targets[j];
    }
    MUST(hsb_solve_general(block, solution));
    for (size_t i = 0; i < count; i++) {
        forces[rows[i]] = solution.data[i];
    }
    hsb_arena_free(&scratch);
}

/* One frame's CG. The inverse of its preconditioner  K^-1 + U U'  is  K - W W',  where W = K U L^-T and
 * L L' = I + U' K U. */
typedef struct descent {
    size_t *rows;
    double *stiffness; /* K */
    matrix relief;     /* W */
    matrix residual;
    matrix preconditioned;
    double energy; /* residual . preconditioned */
    double goal;
} descent;

static void apply_blocks(const double *blocks, matrix x, matrix y)
{
    for (size_t j = 0; j < x.columns; j++) {
        for (size_t i = 0; i < x.rows; i++) {
            *matrix_at(y, i, j) = vec3_dot(vec3_load(&blocks[3 * i]), vec3_load(matrix_at(x, i - i % 3, j)));
        }
    }
}

static descent start_descent(const script *scene, const frame *now, arena *owner)
{
    const reference *const exact = scene->exact;
    const size_t count = 3 * scene->touch.node_count;
    const size_t mode_count = exact->modes.columns;
    const descent cg = {.rows = touched_rows(scene, now, owner),
                        .stiffness = ALLOCATE(owner, 3 * count, double),
                        .relief = take_matrix(owner, count, mode_count),
                        .residual = take_matrix(owner, count, 1),
                        .preconditioned = take_matrix(owner, count, 1)};
    const matrix modes = take_matrix(owner, count, mode_count);
    const matrix gram = take_matrix(owner, mode_count, mode_count);
    for (size_t i = 0; i < count; i += 3) {
        local_stiffness(exact, cg.rows[i] / 3, scene->spring_compliance, &cg.stiffness[3 * i]);
    }
    for (size_t j = 0; j < mode_count; j++) {
        for (size_t i = 0; i < count; i++) {
            *matrix_at(modes, i, j) = *matrix_at(exact->modes, cg.rows[i], j);
        }
        *matrix_at(gram, j, j) = 1;
    }
    apply_blocks(cg.stiffness, modes, cg.relief);
    hsb_multiply(1, modes, TRANSPOSED, cg.relief, AS_IS, 1, gram);
    if (!hsb_cholesky(gram)) {
        die("the preconditioner of the reference is not positive definite");
    }
    hsb_solve_lower(FROM_RIGHT, gram, TRANSPOSED, cg.relief);
    hsb_matrix_copy(matrix_view(now->targets, count, 1), cg.residual);
    hsb_arena_drop(owner, modes.data);
    return cg;
}

/* Turns the direction, which has all rows of the compliance, and tells whether another step is needed. */
static bool turn(descent *cg, double *direction)
{
    double weights[REFERENCE_MODES];
    const matrix along_modes = matrix_view(weights, cg->relief.columns, 1);
    apply_blocks(cg->stiffness, cg->residual, cg->preconditioned);
    hsb_multiply(1, cg->relief, TRANSPOSED, cg->residual, AS_IS, 0, along_modes);
    hsb_multiply(-1, cg->relief, AS_IS, along_modes, AS_IS, 1, cg->preconditioned);
    double energy = 0;
    for (size_t i = 0; i < cg->residual.rows; i++) {
        energy += cg->residual.data[i] * cg->preconditioned.data[i];
    }
    const bool first = cg->goal == 0;
    for (size_t i = 0; i < cg->residual.rows; i++) {
        direction[cg->rows[i]] =
            cg->preconditioned.data[i] + (first ? 0 : energy / cg->energy) * direction[cg->rows[i]];
    }
    cg->goal = first ? RESIDUAL_TOLERANCE * RESIDUAL_TOLERANCE * energy : cg->goal;
    cg->energy = energy;
    return !(energy <= cg->goal);
}

static void step(descent *cg, double spring_compliance, const double *direction, const double *image, double *forces)
{
    double curvature = 0;
    for (size_t i = 0; i < cg->residual.rows; i++) {
        const size_t row = cg->rows[i];
        curvature += direction[row] * (image[row] + spring_compliance * direction[row]);
    }
    const double length = cg->energy / curvature;
    for (size_t i = 0; i < cg->residual.rows; i++) {
        const size_t row = cg->rows[i];
        forces[row] += length * direction[row];
        cg->residual.data[i] -= length * (image[row] + spring_compliance * direction[row]);
    }
}

static void solve_together(const script *scene, matrix forces)
{
    arena scratch = {0};
    const matrix directions = take_matrix(&scratch, forces.rows, forces.columns);
    const matrix images = take_matrix(&scratch, forces.rows, forces.columns);
    descent *const descents = ALLOCATE(&scratch, scene->frame_count, descent);
    for (size_t f = 0; f < scene->frame_count; f++) {
        descents[f] = start_descent(scene, &scene->frames[f], &scratch);
    }
    for (size_t iteration = 0;; iteration++) {
        bool unfinished = false;
        for (size_t f = 0; f < scene->frame_count; f++) {
            unfinished |= turn(&descents[f], matrix_at(directions, 0, f));
        }
        if (!unfinished) {
            break;
        }
        if (iteration == MAX_ITERATIONS) {
            die("the reference's CG does not converge on %s", organ_title(scene->exact->subject).chars);
        }
        hsb_multiply(1, scene->exact->compliance, AS_IS, directions, AS_IS, 0, images);
        for (size_t f = 0; f < scene->frame_count; f++) {
            step(&descents[f], scene->spring_compliance, matrix_at(directions, 0, f), matrix_at(images, 0, f),
                 matrix_at(forces, 0, f));
        }
    }
    hsb_arena_free(&scratch);
}

static void record_answer(const reference *exact, const double *forces, const double *displacements, frame *now)
{
    vec3 total = {0, 0, 0};
    double sizes = 0;
    for (size_t place = 0; place < exact->free_count; place++) {
        total = vec3_add(total, vec3_load(&forces[3 * place]));
        sizes += vec3_length(vec3_load(&forces[3 * place]));
        for (size_t axis = 0; axis < 3; axis++) {
            now->displacements[3 * exact->free_nodes[place] + axis] = (float)displacements[3 * place + axis];
        }
    }
    for (unsigned axis = 0; axis < 3; axis++) {
        now->force[axis] = (float)vec3_component(total, axis);
    }
    now->force[3] = (float)sizes;
}

static void compute_answers(const script *scene)
{
    reference *const exact = scene->exact;
    reference_load(exact);
    use_all_cores();
    arena scratch = {0};
    const size_t size = exact->compliance.rows;
    const matrix forces = take_matrix(&scratch, size, scene->frame_count);
    const matrix displacements = take_matrix(&scratch, size, scene->frame_count);
    const double lu_flops = 2 * pow(3 * (double)scene->touch.node_count, 3) / 3;
    const double cg_flops = USUAL_ITERATIONS * 2 * (double)size * (double)size;
    /* LU runs at about a third of the speed of a product. */
    if (exact->method == HSSBEM_METHOD_GALERKIN && cg_flops < 3 * lu_flops) {
        solve_together(scene, forces);
    } else {
        for (size_t f = 0; f < scene->frame_count; f++) {
            solve_directly(scene, &scene->frames[f], matrix_at(forces, 0, f));
        }
    }
    hsb_multiply(1, exact->compliance, AS_IS, forces, AS_IS, 0, displacements);
    for (size_t f = 0; f < scene->frame_count; f++) {
        record_answer(exact, matrix_at(forces, 0, f), matrix_at(displacements, 0, f), &scene->frames[f]);
    }
    hsb_arena_free(&scratch);
    use_one_core();
}

void find_exact_answers(script *scene)
{
    const reference *const exact = scene->exact;
    const contact touch = scene->touch;
    const size_t width = 3 * exact->node_count + 4;
    float *const answers = ALLOCATE(&scene->memory, scene->frame_count * width, float);
    uint64_t key = extend_key(exact->key, &scene->spring_compliance, sizeof scene->spring_compliance);
    for (size_t f = 0; f < scene->frame_count; f++) {
        frame *const now = &scene->frames[f];
        now->displacements = answers + f * width;
        now->force = now->displacements + 3 * exact->node_count;
        key = extend_key(key, now->nodes, touch.node_count * sizeof *now->nodes);
        key = extend_key(key, now->targets, 3 * touch.node_count * sizeof *now->targets);
    }
    const text name = format_text("%s-%d-%zu-%zu-%d-%d.answers", exact->subject->name, (int)exact->method,
                                  touch.node_count, touch.patch_count, touch.springs, touch.jumps);
    const size_t byte_count = scene->frame_count * width * sizeof *answers;
    if (!cache_read(exact->run, name.chars, key, answers, byte_count)) {
        compute_answers(scene);
        cache_write(exact->run, name.chars, key, answers, byte_count);
    }
}
