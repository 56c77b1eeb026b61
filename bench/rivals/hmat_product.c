/* Assembles the matrix accurately in a few layouts, and truncates each as far as the allowed error lets it. */
#include "rivals/hmat.h"
#include "rivals/hmat_matrix.h"

/* Small leaves store less, and large ones need fewer calls. */
static const hmat_layout layouts[] = {{50, 10}, {100, 1000}, {200, 1000}};

/* As fractions of the allowed error, and as the ratio between the accuracies that the search ends with. */
#define TIGHTEST_ACCURACY 0.1
#define LOOSEST_ACCURACY 100
#define SEARCH_RATIO 1.15

typedef struct dense_source {
    hmat_source base;
    matrix entries;
} dense_source;

static void copy_entries(hmat_source *base, const size_t first[2], matrix part)
{
    const matrix entries = ((dense_source *)base)->entries;
    const int *const rows = base->block.indices[0] + first[0];
    const int *const columns = base->block.indices[1] + first[1];
    for (size_t j = 0; j < part.columns; j++) {
        for (size_t i = 0; i < part.rows; i++) {
            /* A single row is read as a column, where its entries lie together. */
            *matrix_at(part, i, j) = part.rows == 1 ? *matrix_at(entries, (size_t)columns[j], (size_t)rows[i])
                                                    : *matrix_at(entries, (size_t)rows[i], (size_t)columns[j]);
        }
    }
}

/* Its vectors are in hmat-oss's own order. */
typedef struct multiplication {
    const hierarchical *accurate;
    hmat_matrix_t *truncated;
    float *input;
    float *output;
} multiplication;

static void multiply(void *context)
{
    const multiplication *const job = context;
    const float one = 1;
    const float zero = 0;
    HMAT_MUST(job->accurate->calls.gemm_dense('N', 'N', 'L', &one, job->truncated, job->input, &zero, job->output, 1));
}

static double product_error(const product_task *task, multiplication *job)
{
    arena scratch = {0};
    const matrix outputs = take_matrix(&scratch, task->outputs.rows, task->outputs.columns);
    const int *const rows = hmat_cluster_get_indices(job->accurate->tree);
    for (size_t j = 0; j < outputs.columns; j++) {
        for (size_t i = 0; i < outputs.rows; i++) {
            job->input[i] = (float)*matrix_at(task->inputs, (size_t)rows[i], j);
        }
        multiply(job);
        for (size_t i = 0; i < outputs.rows; i++) {
            *matrix_at(outputs, (size_t)rows[i], j) = (double)job->output[i];
        }
    }
    const double error = relative_distance(outputs.rows * outputs.columns, outputs.data, task->outputs.data);
    hsb_arena_free(&scratch);
    return error;
}

static hmat_matrix_t *truncate_copy(const hierarchical *accurate, double accuracy)
{
    hmat_matrix_t *const copy = accurate->calls.copy(accurate->matrix);
    accurate->calls.set_low_rank_epsilon(copy, accuracy);
    HMAT_MUST(accurate->calls.truncate(copy));
    return copy;
}

static product_result time_layout(const product_task *task, hmat_layout layout, double allowed_error)
{
    arena scratch = {0};
    const size_t size = task->entries.rows;
    double tight = TIGHTEST_ACCURACY * allowed_error;
    dense_source source = {{.fill = copy_entries}, task->entries};
    hierarchical accurate =
        hierarchical_assemble(HMAT_SIMPLE_PRECISION, size / 3, task->points, layout, tight, &source.base);
    multiplication job = {&accurate, NULL, ALLOCATE(&scratch, size, float), ALLOCATE(&scratch, size, float)};
    for (double loose = LOOSEST_ACCURACY * allowed_error; loose > SEARCH_RATIO * tight;) {
        const double accuracy = sqrt(loose * tight);
        job.truncated = truncate_copy(&accurate, accuracy);
        *(product_error(task, &job) <= allowed_error ? &tight : &loose) = accuracy;
        HMAT_MUST(accurate.calls.destroy(job.truncated));
    }
    job.truncated = truncate_copy(&accurate, tight);
    hmat_info_t info;
    HMAT_MUST(accurate.calls.get_info(job.truncated, &info));
    product_result result = {.error = product_error(task, &job),
                             .bytes = (double)(info.compressed_size * sizeof(float))};
    result.time = time_repeatedly(multiply, &job, task->seconds);
    HMAT_MUST(accurate.calls.destroy(job.truncated));
    hierarchical_destroy(&accurate);
    hsb_arena_free(&scratch);
    return result;
}

product_result time_hmat_product(const product_task *task, double allowed_error)
{
    product_result best = {0};
    for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++) {
        const product_result result = time_layout(task, layouts[i], allowed_error);
        if (result.error <= allowed_error && (best.time.samples == 0 || result.time.median < best.time.median)) {
            best = result;
        }
    }
    check(best.time.samples > 0, "hmat-oss does not reach an error of %g", allowed_error);
    return best;
}
