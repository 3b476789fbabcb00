/* Judging from their texts whether a table's start times still tell its rows apart. */
#ifndef SDK_CSV_START_WATCH_H
#define SDK_CSV_START_WATCH_H

#include <moeflow/sdk/general/csv_read.h>

/* The starts of one notation. A grain is the power of ten of the finest digit among them. */
typedef struct start_sample {
    size_t count, repeat_count, duration_count;
    int grain, fewest_digits;
    double duration_sum;
    uint64_t last_hash;
    const char *example;
    size_t example_line_number;
} start_sample;

typedef struct start_watch {
    int start, duration;
    bool *are_void; /* NULL when nothing is watched */
    start_sample plain, scientific;
} start_watch;

void mf_start_watch_row(mf_context *ctx, start_watch *watch, const mf_csv *csv);
/* Sets `*are_void`, and reports it. */
void mf_start_watch_end(mf_context *ctx, const start_watch *watch, const char *path,
                        const char *column);

#endif
