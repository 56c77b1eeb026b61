/* The sections. Each measures one thing, checks the answers that it times, and writes a page of its own. */
#ifndef BENCH_SECTIONS_SECTIONS_H
#define BENCH_SECTIONS_SECTIONS_H

#include "harness/bench.h"

void bench_calls(const settings *run);
void bench_display(const settings *run);
void bench_surgery(const settings *run);
void bench_manoeuvres(const settings *run);
void bench_machine(const settings *run);
void bench_preparation(const settings *run);
void bench_probes(const settings *run);
void bench_registration(const settings *run);
void bench_reading(const settings *run);
void bench_build(const settings *run);
void bench_largest(const settings *run);
void bench_cut(const settings *run);
void bench_frames(const settings *run);
void bench_product(const settings *run);
void bench_motion(const settings *run);
void bench_paper(const settings *run);
void bench_scene(const settings *run);

#endif
