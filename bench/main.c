/* The benchmark program: reads its options, and runs the sections that are asked for. */
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "harness/machine.h"
#include "harness/organs.h"
#include "harness/process.h"
#include "harness/timing.h"
#include "sections/sections.h"

typedef struct section {
    const char *name;
    void (*run)(const settings *run);
    bool by_default;
    const char *summary;
} section;

static const section sections[] = {
    /* These two come first: their child processes inherit whatever memory the others have left behind. */
    {"build", bench_build, true, "building and loading a model"},
    {"largest", bench_largest, false, "the largest build that fits in 20 GB"},
    {"machine", bench_machine, true, "the bandwidth of the caches and of memory"},
    {"display", bench_display, true, "a display mesh of 100,000 vertices, against a memcpy"},
    {"surgery", bench_surgery, true, "the gallbladder scene against a bare frame, and a haptic tick beside a step"},
    {"manoeuvres", bench_manoeuvres, true, "twelve manoeuvres on four organs, against a bare frame and a budget"},
    {"cut", bench_cut, true, "strokes of a scalpel against a build, and frames after twenty of them"},
    {"probes", bench_probes, true, "displacement and stress at 1,000 and 10,000 points inside, against a bare frame"},
    {"registration", bench_registration, true, "fitting organs to clouds, against hyperelastic finite elements"},
    {"reading", bench_reading, true, "reading mesh files, beside assimp"},
    {"preparation", bench_preparation, true, "preparing scans, beside building their models"},
    {"frames", bench_frames, true, "the time of a frame, against the rivals"},
    {"scene", bench_scene, true, "a step with collision detection, against a bare frame"},
    {"product", bench_product, true, "one product, against hmat-oss and the bandwidth"},
    {"motion", bench_motion, true, "finite strain, vibration, gravity and bones, against a bare frame"},
    {"calls", bench_calls, true, "each public call, on a small organ and a large one"},
    {"paper", bench_paper, true, "the six sweeps of the paper, for both methods"},
};
enum { SECTION_COUNT = sizeof sections / sizeof *sections };

static void print_usage(FILE *stream)
{
    fputs("usage: hssbem-bench [OPTION]... [SECTION]...\n"
          "  --organ NAME     only liver, liver4, liver16, liver-ct, kidney, spleen or aneurysm\n"
          "  --tolerance T    only 0.01 or 0.001\n"
          "  --alone          leave out the rivals\n"
          "  --quick          tiny shapes and few repeats, to check the answers\n"
          "  --source FOLDER  the root of the project (.)\n"
          "  --work FOLDER    for the cache (build/bench)\n"
          "Results go to docs/benchmarks, or with any of the first four options to results in the work folder.\n"
          "Meshes come from $HSSBEM_SHARED or ../shared; generated shapes stand in for those that are missing.\n"
          "Sections (* only when named):\n",
          stream);
    for (size_t i = 0; i < SECTION_COUNT; i++) {
        fprintf(stream, "%c %-12s %s\n", sections[i].by_default ? ' ' : '*', sections[i].name, sections[i].summary);
    }
}

static _Noreturn void refuse(const char *what, const char *word)
{
    print_usage(stderr);
    die("unknown %s: %s", what, word);
}

static settings read_options(int count, char **arguments, const char **work)
{
    static const struct option options[] = {
        {"organ", required_argument, NULL, 'o'},  {"tolerance", required_argument, NULL, 't'},
        {"alone", no_argument, NULL, 'a'},        {"quick", no_argument, NULL, 'q'},
        {"source", required_argument, NULL, 's'}, {"work", required_argument, NULL, 'w'},
        {"help", no_argument, NULL, 'h'},         {NULL, 0, NULL, 0},
    };
    settings run = {.source = "."};
    for (int letter = 0; (letter = getopt_long(count, arguments, "", options, NULL)) != -1;) {
        switch (letter) {
        case 'o':
            run.organ = optarg;
            if (!is_organ_name(optarg)) {
                refuse("organ", optarg);
            }
            break;
        case 't':
            run.tolerance = strtod(optarg, NULL);
            if (run.tolerance != DEFAULT_TOLERANCE && run.tolerance != TIGHT_TOLERANCE) {
                refuse("tolerance", optarg);
            }
            break;
        case 'a':
            run.alone = true;
            break;
        case 'q':
            run.quick = true;
            break;
        case 's':
            run.source = optarg;
            break;
        case 'w':
            *work = optarg;
            break;
        default:
            print_usage(letter == 'h' ? stdout : stderr);
            exit(letter == 'h' ? EXIT_SUCCESS : EXIT_FAILURE);
        }
    }
    return run;
}

/* Returns its absolute path, which no other program can take for an option or a command. */
static text make_folder(const char *parent, const char *name)
{
    const text path = format_text("%s/%s", parent, name);
    text absolute;
    if (!run_program((const char *[]){"mkdir", "-p", "--", path.chars, NULL}) ||
        realpath(path.chars, absolute.chars) == NULL) {
        die("cannot make the folder %s: %s", path.chars, strerror(errno));
    }
    return absolute;
}

static size_t find_section(const char *name)
{
    for (size_t i = 0; i < SECTION_COUNT; i++) {
        if (strcmp(sections[i].name, name) == 0) {
            return i;
        }
    }
    refuse("section", name);
}

int main(int count, char **arguments)
{
    restart_with_fastest_blas(arguments);
    const char *work = "build/bench";
    settings run = read_options(count, arguments, &work);
    bool named[SECTION_COUNT] = {false};
    for (int i = optind; i < count; i++) {
        named[find_section(arguments[i])] = true;
    }

    const bool partial = run.organ != NULL || run.tolerance != 0 || run.alone || run.quick;
    const text output = partial ? make_folder(work, "results") : make_folder(run.source, "docs/benchmarks");
    const text cache = make_folder(work, run.quick ? "quick-cache" : "cache");
    const text beside = format_text("%s/../shared", run.source);
    const char *const shared = getenv("HSSBEM_SHARED");
    run.output = output.chars;
    run.cache = cache.chars;
    run.shared = shared != NULL ? shared : beside.chars;

    for (size_t i = 0; i < SECTION_COUNT; i++) {
        if (optind == count ? sections[i].by_default : named[i]) {
            const double start = clock_seconds();
            use_one_core();
            sections[i].run(&run);
            progress("%s took %.0f s; its page is in %s", sections[i].name, clock_seconds() - start, run.output);
        }
    }
    if (failed_check_count() > 0) {
        die("%zu checks of answers failed", failed_check_count());
    }
    return EXIT_SUCCESS;
}
