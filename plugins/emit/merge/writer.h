/* The merged file: one array, rank after rank, with fresh pids and ids. */
#ifndef MERGE_WRITER_H
#define MERGE_WRITER_H

#include "ranks.h"

typedef struct merge_totals {
    size_t event_count, timed_count; /* written; the second leaves metadata out */
    size_t cut_count, process_count;
    uint64_t size_bytes; /* before compression */
} merge_totals;

typedef struct writer writer;

/* Fails at once when the file cannot be written. */
mf_status writer_open(mf_context *ctx, const settings *options, writer **opened);
mf_status writer_add_rank(writer *self, rank_input *rank);
merge_totals writer_totals(const writer *self);
/* Call it after a failure too. The array then stays open, so that standard output shows the cut. */
mf_status writer_close(writer *self, bool is_whole);

#endif
