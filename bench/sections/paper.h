/* What the section on the paper's sweeps measures, for its page. */
#ifndef BENCH_SECTIONS_PAPER_H
#define BENCH_SECTIONS_PAPER_H

#include "frames/solver.h"

/* The paper's Figure 3 in order, with the second sweep repeated at a tenth of the error. */
typedef enum sweep_kind { ACCURACY, SIZE, ECCENTRICITY, CURVATURE, POISSON, WIDTH, FINE_SIZE, SWEEP_COUNT } sweep_kind;

enum { MAX_POINTS = 8, PAPER_METHODS = 2, MOTION_COUNT = 2 /* a glide and a jump */ };
/* The range of the paper's own sizes. */
enum { FEWEST_PAPER_UNKNOWNS = 432, MOST_PAPER_UNKNOWNS = 2496 };

typedef struct sweep {
    const char *title;
    const char *variable;
    size_t unknown_count; /* unless that is the variable */
    double error;         /* likewise */
    size_t count;
    double values[MAX_POINTS];
} sweep;

extern const sweep sweeps[SWEEP_COUNT];

typedef struct sweep_point {
    size_t unknown_count;
    double tolerance; /* the loosest that was tried whose answers are within the error */
    performance motions[MOTION_COUNT];
    performance dgesv;
} sweep_point;

typedef struct sweep_results {
    sweep_point points[SWEEP_COUNT][PAPER_METHODS][MAX_POINTS];
} sweep_results;

void report_paper(const settings *run, const sweep_results *results);

#endif
