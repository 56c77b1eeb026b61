/* Sums an array in the widest vectors that the processor has. */
#include "harness/bandwidth.h"

#include <math.h>
#include <stdint.h>

#include "base/sizes.h"
#include "harness/bench.h"
#include "harness/timing.h"

/* Prefetchers differ in how many streams they need to reach full speed, so each power of two up to this is tried. */
enum { MOST_STREAMS = 8 };

/* A vector that is wider than the registers would be summed through memory. */
#if defined(__AVX512F__)
enum { WORD_BYTES = 64 };
#elif defined(__AVX2__)
enum { WORD_BYTES = 32 };
#else
enum { WORD_BYTES = 16 };
#endif
enum { LANES = WORD_BYTES / sizeof(uint64_t) };
typedef uint64_t wide_word __attribute__((vector_size(WORD_BYTES)));

typedef struct reading {
    const wide_word *words;
    size_t word_count;
    size_t stream_count;
    uint64_t sum;
} reading;

static void read_all(void *context)
{
    reading *const job = context;
    const size_t length = job->word_count / job->stream_count;
    wide_word sums[2] = {{0}, {0}};
    for (size_t i = 0; i < length; i += 2) {
        for (const wide_word *word = job->words + i; word < job->words + job->word_count; word += length) {
            sums[0] += word[0];
            sums[1] += word[1];
        }
    }
    job->sum = 0;
    for (size_t lane = 0; lane < LANES; lane++) {
        job->sum += sums[0][lane] + sums[1][lane];
    }
}

double measure_bandwidth(size_t byte_count, double seconds)
{
    arena scratch = {0};
    const size_t word_count = size_round_up(size_divide_up(byte_count, sizeof(wide_word)), 2 * MOST_STREAMS);
    wide_word *const words = ALLOCATE(&scratch, word_count, wide_word);
    for (size_t i = 0; i < word_count; i++) {
        words[i][i % LANES] = 1;
    }
    double fastest = INFINITY;
    for (size_t stream_count = 1; stream_count <= MOST_STREAMS; stream_count *= 2) {
        reading job = {words, word_count, stream_count, 0};
        fastest = fmin(fastest, time_repeatedly(read_all, &job, seconds / 4).median);
        check(job.sum == word_count, "the sum over %zu streams", stream_count);
    }
    hsb_arena_free(&scratch);
    return (double)(word_count * sizeof(wide_word)) / fastest;
}
