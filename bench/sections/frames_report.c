/* The page on frames: the targets, the ratios at a glance and, for a single organ, every cell. */
#include "harness/report.h"
#include "sections/frames.h"

/* How many times faster than each rival a frame is meant to be, on each liver and at each width; 0 is no target. */
static const double green_targets[LIVER_COUNT][WIDTH_COUNT] = {{0, 1, 1.5, 2.5, 4}, {0, 3, 10, 15, 25}};
#define WORST_CELL_SHARE (2.0 / 3)
/* From this width on, a frame is meant to win at the tight tolerance too. */
enum { FIRST_TIGHT_WIDTH = 2 };
static const double tetrahedra_targets[LIVER_COUNT] = {10, 50};
#define DGESV_TARGET 1000
#define MEMORY_TARGET 20
#define PERCENTILE_TARGET 2
#define FORCES_ONLY_TARGET 2

static const char *const liver_names[LIVER_COUNT] = {"liver", "subdivided liver"};

static text width_name(size_t width)
{
    return frame_widths[width] == 0 ? format_text("1 node") : format_text("%g%%", 100 * frame_widths[width]);
}

static text variant_name(contact touch)
{
    return format_text("%s, %s, %s", touch.jumps ? "jump" : "glide", touch.springs ? "springs" : "given",
                       touch.patch_count == 1 ? "1 patch" : "3 patches");
}

static double speedup(performance ours, performance rival)
{
    return median_of(rival.time) / median_of(ours.time);
}

static void report_liver_targets(report *out, size_t liver, const organ_frames *results)
{
    double over_tetrahedra = NAN;
    double tail = NAN;
    double when_tight = NAN;
    for (size_t width = 1; width < WIDTH_COUNT; width++) {
        double over_green = NAN;
        for (size_t variant = 0; variant < VARIANT_COUNT; variant++) {
            const cell *const result = &results->cells[width][variant];
            const timing ours = result->ours[0].time;
            over_green = fmin(over_green, speedup(result->ours[0], result->green[0]));
            over_tetrahedra = fmin(over_tetrahedra, speedup(result->ours[0], result->tetrahedra));
            tail = result->touch.jumps ? tail : fmax(tail, ours.percentile_99 / median_of(ours));
        }
        const text what =
            format_text("%s at %s: speed over the Green's function", liver_names[liver], width_name(width).chars);
        const cell *const plain = &results->cells[width][0];
        report_target(out, format_text("%s, one gliding patch", what.chars).chars, AT_LEAST,
                      green_targets[liver][width], speedup(plain->ours[0], plain->green[0]), "x");
        report_target(out, "... in the worst cell", AT_LEAST, WORST_CELL_SHARE * green_targets[liver][width],
                      over_green, "x");
        when_tight =
            width < FIRST_TIGHT_WIDTH ? when_tight : fmin(when_tight, speedup(plain->ours[1], plain->green[1]));
    }
    report_target(
        out,
        format_text("%s at a tolerance of 0.001: the same for one gliding patch, from 10%% on", liver_names[liver])
            .chars,
        AT_LEAST, 1, when_tight, "x");
    report_target(out, format_text("%s: speed over the tetrahedra", liver_names[liver]).chars, AT_LEAST,
                  tetrahedra_targets[liver], over_tetrahedra, "x");
    report_target(out, format_text("%s, gliding: 99th percentile over the median", liver_names[liver]).chars, AT_MOST,
                  PERCENTILE_TARGET, tail, "x");
}

static double speedup_over_dgesv(const organ_frames *results)
{
    return results->beside_dgesv != NULL ? speedup(results->beside_dgesv->ours[0], results->dgesv) : (double)NAN;
}

static void report_all_targets(report *out, const organ_frames organs[ORGAN_COUNT])
{
    report_heading(out, "Targets");
    report_paragraph(out, "For the linear model, with finite strain off, at the default tolerance. Unless it says "
                          "otherwise, each is measured by the worst of the cells that it covers.");
    report_targets(out);
    for (size_t liver = 0; liver < LIVER_COUNT; liver++) {
        report_liver_targets(out, liver, &organs[liver]);
    }
    report_target(out, "liver at 10%: speed over dgesv", AT_LEAST, DGESV_TARGET, speedup_over_dgesv(&organs[0]), "x");
    report_target(out, "subdivided liver: the Green's function's memory over ours", AT_LEAST, MEMORY_TARGET,
                  organs[1].model_bytes[0] > 0 ? organs[1].green_bytes / organs[1].model_bytes[0] : (double)NAN, "x");
    const double growth = median_of(organs[1].forces_only[0].time) / median_of(organs[0].forces_only[0].time);
    report_target(out, "forces only, on 20 nodes: the slower liver over the faster", AT_MOST, FORCES_ONLY_TARGET,
                  fmax(growth, 1 / growth), "x");
}

static void report_plot(report *out, const organ_frames organs[ORGAN_COUNT])
{
    report_start_plot(out, "frames");
    for (size_t liver = 0; liver < LIVER_COUNT; liver++) {
        for (size_t variant = 0; variant < 2; variant++) {
            for (size_t width = 1; width < WIDTH_COUNT; width++) {
                const cell *const result = &organs[liver].cells[width][variant];
                fprintf(out->plot_data, "%g %g %g %g %g\n", 100 * frame_widths[width], median_of(result->ours[0].time),
                        median_of(result->ours[1].time), median_of(result->green[0].time),
                        median_of(result->tetrahedra.time));
            }
            fputs("\n\n", out->plot_data);
        }
    }
    report_finish_plot(out, "frames", "The time of a frame against the width of the contact");
}

static void report_method(report *out)
{
    report_heading(out, "What is measured");
    report_paragraph(out, "A frame sets the conditions, solves, and gets every displacement, on one core. %s",
                     script_description);
    report_paragraph(out,
                     "Every timed answer is checked against a dense solve in double precision. The error is the "
                     "worst of any frame, in the displacements or in the total force over the sum of the nodal "
                     "forces' sizes. Times are medians of 200 frames, or of fewer where frames are slow. "
                     "`BENCH_FLAGS=\"--organ NAME\"` also lists each cell's iterations, errors and 99th percentile.");
    report_paragraph(
        out, "- The **Green's function** holds the whole compliance in single precision, and is compiled for "
             "this processor. For few nodes it updates the inverse of the touched block. For many it keeps that "
             "block packed between frames, and runs CG from the last answer, preconditioned by up to 128 modes. "
             "It takes the faster way, and its stop is tuned for each cell so that its worst error is up to "
             "ours. It leaves its answer in single precision and in its own order.\n"
             "- The **tetrahedra** are linear, meshed by TetGen on the same surface. CHOLMOD updates its factor "
             "or factors again, whichever is faster. Their error is that of a different discretisation.\n"
             "- **dgesv** solves for all unknowns in each frame.");
}

static text microseconds(double seconds)
{
    return figure(1e6 * seconds);
}

static text percent_error(performance result)
{
    return figure(result.time.samples > 0 ? 100 * result.error : (double)NAN);
}

static void report_overview(report *out, const organ_frames *results, size_t t)
{
    report_paragraph(out, "Tolerance %g: microseconds, and in brackets the speed over the Green's function.",
                     frame_tolerances[t]);
    report_table(out, "contact | 1 node | 2% | 10% | 25% | 50%");
    double worst_error = 0;
    for (size_t variant = 0; variant < VARIANT_COUNT; variant++) {
        text row = variant_name(results->cells[0][variant].touch);
        for (size_t width = 0; width < WIDTH_COUNT; width++) {
            const cell *const result = &results->cells[width][variant];
            worst_error = worse_error(worst_error, result->ours[t].error);
            row = format_text("%s | %s (%s)", row.chars, microseconds(result->ours[t].time.median).chars,
                              figure(speedup(result->ours[t], result->green[t])).chars);
        }
        report_row(out, "%s", row.chars);
    }
    report_paragraph(out,
                     "Our worst error is %s%%. Forces only, on %d gliding nodes: %s µs. The model takes %s MB, the "
                     "Green's function %s MB.",
                     figure(100 * worst_error).chars, FORCES_ONLY_NODES,
                     microseconds(results->forces_only[t].time.median).chars,
                     figure(1e-6 * results->model_bytes[t]).chars, figure(1e-6 * results->green_bytes).chars);
}

static void report_slow_rivals(report *out, const organ_frames *results)
{
    if (results->beside_dgesv != NULL) {
        report_paragraph(out, "dgesv on %zu unknowns takes %s ms (frames timed: %zu), or %s of our frames at 10%%.",
                         results->unknown_count, figure(1e3 * results->dgesv.time.median).chars,
                         results->dgesv.time.samples, figure(speedup_over_dgesv(results)).chars);
    }
    if (results->tetrahedra_size.chars[0] == '\0') {
        return;
    }
    report_paragraph(out, "CHOLMOD, on %s:", results->tetrahedra_size.chars);
    report_table(out, "width | contact | ms | frames timed | error, % | in displacements alone | our speed over it");
    for (size_t width = 0; width < WIDTH_COUNT; width++) {
        for (size_t variant = 0; variant < VARIANT_COUNT; variant++) {
            const cell *const result = &results->cells[width][variant];
            if (result->tetrahedra.time.samples > 0) {
                report_row(out, "%s | %s | %s | %zu | %s | %s | %s", width_name(width).chars,
                           variant_name(result->touch).chars, figure(1e3 * result->tetrahedra.time.median).chars,
                           result->tetrahedra.time.samples, percent_error(result->tetrahedra).chars,
                           figure(100 * result->tetrahedra.displacement_error).chars,
                           figure(speedup(result->ours[0], result->tetrahedra)).chars);
            }
        }
    }
}

static void report_cells(report *out, const organ_frames *results, size_t t)
{
    report_heading(out, format_text("Every cell: %s, tolerance %g", results->title.chars, frame_tolerances[t]).chars);
    report_table(out, "width | contact | µs | 99th percentile | iterations | error, % | Green's µs | its frames | "
                      "its iterations | its MB read | its error, %");
    for (size_t width = 0; width < WIDTH_COUNT; width++) {
        for (size_t variant = 0; variant < VARIANT_COUNT; variant++) {
            const cell *const result = &results->cells[width][variant];
            const performance ours = result->ours[t];
            const performance green = result->green[t];
            report_row(out, "%s | %s | %s | %s | %.1f | %s | %s | %zu | %.1f | %s | %s", width_name(width).chars,
                       variant_name(result->touch).chars, microseconds(ours.time.median).chars,
                       microseconds(ours.time.percentile_99).chars, ours.iterations, percent_error(ours).chars,
                       microseconds(median_of(green.time)).chars, green.time.samples, green.iterations,
                       figure(1e-6 * green.bytes_read).chars, percent_error(green).chars);
        }
    }
}

void report_frames(const settings *run, const organ_frames organs[ORGAN_COUNT])
{
    report out = report_open(run, "frames", "The time of a frame");
    report_all_targets(&out, organs);
    if (run->organ == NULL) {
        report_plot(&out, organs);
    }
    report_method(&out);
    for (const organ_frames *results = organs; results < organs + ORGAN_COUNT; results++) {
        if (results->unknown_count == 0) {
            continue;
        }
        report_heading(&out, results->title.chars);
        for (size_t t = 0; t < TOLERANCE_COUNT; t++) {
            if (wants_tolerance(run, frame_tolerances[t])) {
                report_overview(&out, results, t);
            }
        }
        report_slow_rivals(&out, results);
    }
    for (const organ_frames *results = organs; results < organs + ORGAN_COUNT; results++) {
        for (size_t t = 0; t < TOLERANCE_COUNT; t++) {
            if (run->organ != NULL && results->unknown_count > 0 && wants_tolerance(run, frame_tolerances[t])) {
                report_cells(&out, results, t);
            }
        }
    }
    report_close(&out);
}
