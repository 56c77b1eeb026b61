/* One product with the whole compressed compliance, against hmat-oss and against the time of reading its bytes. */
#include "hss/product.h"
#include "base/lapack.h"
#include "base/random.h"
#include "frames/reference.h"
#include "harness/bandwidth.h"
#include "harness/cache.h"
#include "harness/report.h"
#include "model/galerkin.h"
#include "rivals/hmat.h"
#include "sections/sections.h"

enum { LIVER_COUNT = 2, TOLERANCE_COUNT = 2, SAMPLE_COUNT = 8 };
static const char *const organ_names[LIVER_COUNT] = {"liver", "liver4"};
static const double tolerances[TOLERANCE_COUNT] = {DEFAULT_TOLERANCE, TIGHT_TOLERANCE};
static const double hmat_targets[LIVER_COUNT] = {3, 6};
#define LIMIT_TARGET 1.5

typedef struct product_row {
    text title;
    product_result ours;
    double stored_bytes;
    double bandwidth;
    product_result hmat;
} product_row;

typedef struct multiplication {
    hss_product product;
    float *input;
    float *output;
} multiplication;

static void multiply(void *context)
{
    const multiplication *const job = context;
    hsb_product(&job->product, job->input, job->output);
}

/* What takes a displacement at a place to the model's scaled coordinates. */
static void scaling_at(const hssbem_model *model, const reference *exact, size_t place, vec3 rows[3])
{
    const point_axes *const axes = &model->parts->galerkin->axes[model->node_points[exact->free_nodes[place]]];
    const double unit = sqrt(shear_modulus(model->settings.young, model->settings.poisson) * model->parts->size);
    for (size_t k = 0; k < 3; k++) {
        rows[k] = vec3_scale(unit, axis_force(axes, k));
    }
}

/* A share of the softest modes of a very soft body is kept beside the compressed matrix. */
static void leave_out_split_modes(const hssbem_model *model, const reference *exact, matrix entries, arena *owner)
{
    const galerkin_operator *const data = model->parts->galerkin;
    const matrix modes = take_matrix(owner, entries.rows, data->split_count);
    for (size_t i = 0; i < modes.rows; i++) {
        const size_t row = data->compliance.point_rows[model->node_points[exact->free_nodes[i / 3]]] + i % 3;
        for (size_t k = 0; k < modes.columns; k++) {
            *matrix_at(modes, i, k) = sqrt(data->facts[k].split_share) * (double)data->modes[mode_offset(data, k, row)];
        }
    }
    hsb_multiply(-1, modes, AS_IS, modes, TRANSPOSED, 1, entries);
}

/* The dense compliance in those coordinates, which is the matrix that the model compresses. */
static product_task make_task(const hssbem_model *model, const reference *exact, arena *owner)
{
    const size_t count = exact->free_count;
    vec3 *const points = ALLOCATE(owner, count, vec3);
    vec3 *const scaling = ALLOCATE(owner, 3 * count, vec3);
    const product_task task = {take_matrix(owner, 3 * count, 3 * count), points,
                               take_matrix(owner, 3 * count, SAMPLE_COUNT), take_matrix(owner, 3 * count, SAMPLE_COUNT),
                               exact->run->quick ? 0 : 0.5};
    for (size_t place = 0; place < count; place++) {
        points[place] = exact->positions[exact->free_nodes[place]];
        scaling_at(model, exact, place, scaling + 3 * place);
    }
    for (size_t j = 0; j < 3 * count; j++) {
        for (size_t i = 0; i < 3 * count; i += 3) {
            vec3 response = {0, 0, 0};
            for (unsigned k = 0; k < 3; k++) {
                const vec3 column = vec3_load(matrix_at(exact->compliance, i, j - j % 3 + k));
                response = vec3_add_scaled(response, vec3_component(scaling[j], k), column);
            }
            for (size_t k = 0; k < 3; k++) {
                *matrix_at(task.entries, i + k, j) = vec3_dot(scaling[i + k], response);
            }
        }
    }
    leave_out_split_modes(model, exact, task.entries, owner);
    uint64_t seed = 0;
    for (size_t i = 0; i < 3 * count * SAMPLE_COUNT; i++) {
        task.inputs.data[i] = random_signed(&seed);
    }
    hsb_multiply(1, task.entries, AS_IS, task.inputs, AS_IS, 0, task.outputs);
    return task;
}

static product_result time_our_product(const hssbem_model *model, const reference *exact, const product_task *task,
                                       arena *scratch)
{
    const packed_hss *const packed = &model->parts->galerkin->compliance;
    multiplication job = {hsb_product_allocate(packed, hsb_cpu_target(), scratch),
                          ALLOCATE(scratch, packed->padded_rows, float), ALLOCATE(scratch, packed->padded_rows, float)};
    leaf_set unanchored = hsb_leaf_set_allocate(packed, scratch);
    MUST(hsb_arena_status(scratch));
    const matrix outputs = take_matrix(scratch, task->outputs.rows, SAMPLE_COUNT);
    size_t *const rows = ALLOCATE(scratch, outputs.rows, size_t);
    for (size_t i = 0; i < outputs.rows; i++) {
        rows[i] = packed->point_rows[model->node_points[exact->free_nodes[i / 3]]] + i % 3;
    }
    for (size_t point = 0; point < model->parts->free_count; point++) {
        leaf_set_add(&unanchored, point);
    }
    hsb_product_plan(&job.product, &unanchored, &unanchored);
    product_result result = {.bytes = (double)hsb_product_byte_count(&job.product)};
    for (size_t j = 0; j < SAMPLE_COUNT; j++) {
        for (size_t i = 0; i < outputs.rows; i++) {
            job.input[rows[i]] = (float)*matrix_at(task->inputs, i, j);
        }
        multiply(&job);
        if (j == 0) {
            result.time = time_repeatedly(multiply, &job, task->seconds);
        }
        for (size_t i = 0; i < outputs.rows; i++) {
            *matrix_at(outputs, i, j) = (double)job.output[rows[i]];
        }
    }
    result.error = relative_distance(outputs.rows * SAMPLE_COUNT, outputs.data, task->outputs.data);
    return result;
}

static void measure(reference *exact, double tolerance, product_row *row)
{
    arena scratch = {0};
    hssbem_model *const model = cached_model(exact->run, exact->subject, HSSBEM_METHOD_GALERKIN, tolerance);
    reference_load(exact);
    const product_task task = make_task(model, exact, &scratch);
    row->title = organ_title(exact->subject);
    row->ours = time_our_product(model, exact, &task, &scratch);
    check(row->ours.error <= tolerance, "the product on %s at %g: %g", row->title.chars, tolerance, row->ours.error);
    const size_t stored_bytes = model->parts->galerkin->compliance.byte_count;
    row->stored_bytes = (double)stored_bytes;
    row->bandwidth = measure_bandwidth(stored_bytes, task.seconds);
    if (!exact->run->alone) {
        progress("compressing the same with hmat-oss");
        row->hmat = time_hmat_product(&task, row->ours.error);
    }
    hssbem_model_destroy(model);
    hsb_arena_free(&scratch);
}

static double over_limit(const product_row *row)
{
    return median_of(row->ours.time) * row->bandwidth / row->ours.bytes;
}

static double over_hmat(const product_row *row)
{
    return median_of(row->hmat.time) / median_of(row->ours.time);
}

static void report_products(const settings *run, product_row rows[LIVER_COUNT][TOLERANCE_COUNT])
{
    report out = report_open(run, "product", "One product with the compliance");
    report_targets(&out);
    for (size_t i = 0; i < LIVER_COUNT; i++) {
        const product_row *const row = &rows[i][0];
        if (row->ours.time.samples > 0) {
            report_target(&out, format_text("%s: speed over hmat-oss", row->title.chars).chars, AT_LEAST,
                          hmat_targets[i], over_hmat(row), "x");
            report_target(&out, format_text("%s: time over the limit", row->title.chars).chars, AT_MOST, LIMIT_TARGET,
                          over_limit(row), "x");
        }
    }
    report_paragraph(
        &out, "The limit is the bytes that the product reads, over the speed at which one core reads an array as "
              "large as the stored matrix. The error is that of products with random forces, against the dense "
              "matrix. hmat-oss gets the same scaled matrix without the anchors' rows, symmetric and in single "
              "precision, truncated until its error is up to ours, with the fastest of three block layouts.");
    report_table(&out, "organ | tolerance | µs | error | MB stored | MB read | GB/s of the array | over the limit | "
                       "hmat-oss, µs | its error | its MB | our speed over it");
    for (size_t i = 0; i < LIVER_COUNT * TOLERANCE_COUNT; i++) {
        const product_row *const row = &rows[i / TOLERANCE_COUNT][i % TOLERANCE_COUNT];
        if (row->ours.time.samples > 0) {
            report_row(&out, "%s | %g | %s | %.1e | %s | %s | %s | %s | %s | %.1e | %s | %s", row->title.chars,
                       tolerances[i % TOLERANCE_COUNT], figure(1e6 * row->ours.time.median).chars, row->ours.error,
                       figure(1e-6 * row->stored_bytes).chars, figure(1e-6 * row->ours.bytes).chars,
                       figure(1e-9 * row->bandwidth).chars, figure(over_limit(row)).chars,
                       figure(1e6 * median_of(row->hmat.time)).chars, row->hmat.error,
                       figure(1e-6 * row->hmat.bytes).chars, figure(over_hmat(row)).chars);
        }
    }
    report_close(&out);
}

void bench_product(const settings *run)
{
    product_row rows[LIVER_COUNT][TOLERANCE_COUNT] = {0};
    for (size_t i = 0; i < LIVER_COUNT; i++) {
        if (!wants_organ(run, organ_names[i])) {
            continue;
        }
        organ subject = organ_open(run, organ_names[i]);
        reference exact = reference_open(run, &subject, HSSBEM_METHOD_GALERKIN);
        for (size_t t = 0; t < TOLERANCE_COUNT; t++) {
            if (wants_tolerance(run, tolerances[t])) {
                measure(&exact, tolerances[t], &rows[i][t]);
            }
        }
        reference_close(&exact);
        organ_close(&subject);
    }
    report_products(run, rows);
}
