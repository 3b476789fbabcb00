/* Phased spans by launch, rank and core, and the time that each span has to itself. */
#ifndef MOEFLOW_SDK_CORE_RUNS_H
#define MOEFLOW_SDK_CORE_RUNS_H

#include <moeflow/sdk/timeline/phased.h>

MF_BEGIN_DECLS

/* For the `needs` of a source-stage component that calls `mf_core_runs_read`. */
/* clang-format off */
#define MF_CORE_RUN_NEEDS MF_PHASED_NEEDS, {"spans", "core,core_group", 0}, {"cores", NULL, 0}
/* clang-format on */

#define MF_NO_SPAN UINT32_MAX

/* One core in one launch. */
typedef struct mf_core_run {
    uint32_t core; /* its row in `cores` */
    mf_str group, kind;
    int64_t core_id, unit;
    const uint32_t *rows; /* of `spans`, by start; a span follows those that enclose it */
    size_t row_count;
} mf_core_run;

/* One rank in one launch. */
typedef struct mf_rank_run {
    int64_t launch_id; /* 0 where the trace numbers no launches */
    int64_t rank;
    bool is_warmup;
    const mf_core_run *cores; /* by group, then id */
    size_t core_count;
} mf_rank_run;

typedef struct mf_core_runs {
    mf_phased phased;
    MF_VECTOR(mf_rank_run) ranks; /* by launch, then rank */
} mf_core_runs;

/* In `prepare`: checks each candidate profile's `launches`, and asks for the args that it names. */
mf_status mf_core_runs_prepare(mf_context *ctx);
/* MF_NOT_APPLICABLE when no span has a phase. */
mf_status mf_core_runs_read(mf_context *ctx, mf_core_runs *runs);

/* A stretch in which `span` is the latest one begun and not yet ended. */
typedef struct mf_piece {
    int64_t start_ns, end_ns;
    uint32_t span;
} mf_piece;

typedef MF_VECTOR(mf_piece) mf_pieces;

/* Appends the run's pieces in time order. Those of a span add up to its self time, and no instant
 * is in two, even where spans cross. */
void mf_core_run_pieces(mf_context *ctx, const mf_phased *phased, const mf_core_run *run,
                        mf_pieces *pieces);
/* Sets `parent_of_span[row]` for the run's rows: the enclosing span, or MF_NO_SPAN. */
void mf_core_run_parents(const mf_phased *phased, const mf_core_run *run, uint32_t *parent_of_span);

/* Cross stage: appends the rows of `from`, which has source, launch_id and rank, to `table`, sets
 * its `launch` column from the clock analyzer's `rank_clocks`, and sorts it by launch and rank. */
void mf_copy_by_launch(mf_context *ctx, mf_table *table, const mf_table *from);

MF_END_DECLS

#endif
