/* What takes minutes to compute is kept between runs, under a key made of its inputs and of the sources that compute
 * it. An entry with another key is computed again. */
#ifndef BENCH_HARNESS_CACHE_H
#define BENCH_HARNESS_CACHE_H

#include "harness/organs.h"

/* Checksums, taken as the program is compiled, of the sources behind a dense reference and behind a model. */
extern const char reference_fingerprint[];
extern const char model_fingerprint[];

uint64_t extend_key(uint64_t key, const void *bytes, size_t byte_count);
uint64_t organ_key(const organ *subject, hssbem_method method, const char *fingerprint);

/* False if the file is missing or shorter. */
bool read_file(const char *path, void *bytes, size_t byte_count);

/* False if the entry is missing or stale. */
bool cache_read(const settings *run, const char *name, uint64_t key, void *bytes, size_t byte_count);
void cache_write(const settings *run, const char *name, uint64_t key, const void *bytes, size_t byte_count);

/* Loads the organ's model, or builds it on all cores. The caller destroys it. */
hssbem_model *cached_model(const settings *run, const organ *subject, hssbem_method method, double tolerance);

#endif
