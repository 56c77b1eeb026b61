/* The samples of one call after another. */
#include "calls/calls.h"
#include "harness/timing.h"

bool wants_sample(const call_log *log)
{
    return log->sample_count < MAX_SAMPLES && log->spent < log->seconds_each;
}

bool wants_step(const call_log *log)
{
    return log->sample_count < MAX_SAMPLES && log->seconds_each > 0;
}

void start_sample(call_log *log)
{
    log->started = clock_seconds();
}

void end_sample(call_log *log)
{
    const double seconds = clock_seconds() - log->started;
    log->samples[log->sample_count++] = seconds;
    log->spent += seconds;
}

void record_call(call_log *log, const char *call, const char *variant)
{
    if (log->count == MAX_CALLS) {
        die("there is no room to record %s", call);
    }
    log->times[log->count++] = (call_time){call, variant, summarize_times(log->sample_count, log->samples).median};
    log->sample_count = 0;
    log->spent = 0;
}
