/* Fills the timeline tables from tracks, spans and links given in any order. For inputs; link
 * moeflow_sdk_trace. `mf_timeline_read_chrome` in chrome_trace.h adds a whole file. */
#ifndef MOEFLOW_SDK_TIMELINE_BUILDER_H
#define MOEFLOW_SDK_TIMELINE_BUILDER_H

#include <moeflow/sdk/general/findings.h>
#include <moeflow/sdk/general/tables.h>
#include <moeflow/sdk/timeline/timeline.h>

MF_BEGIN_DECLS

/* For the `produces` of a component that uses the builder. */
#define MF_TIMELINE_TABLES                                                                         \
    &mf_spans_table, &mf_tracks_table, &mf_async_spans_table, &mf_links_table, &mf_metadata_table, \
        &mf_sources_table, &mf_findings_table, &mf_categories_table

#define MF_MAX_WANTED_ARGS 230
#define MF_MAX_PRIVATE_ARGS 20

typedef struct mf_timeline mf_timeline;

/* Offered to the columns that `mf_want_arg` asked for; other keys are ignored. */
typedef struct mf_span_arg {
    const char *key;
    const char *text; /* NULL leaves the arg out */
} mf_span_arg;

typedef struct mf_span {
    uint32_t track;
    int64_t start_ns, end_ns; /* the end is not before the start */
    mf_str name, cat;
    const mf_span_arg *args;
    size_t arg_count;
} mf_span;

mf_status mf_timeline_create(mf_context *ctx, mf_timeline **timeline);

/* An arg that the input reads for itself, and that gets no column. The key NULL stands for what
 * rounding took from the span's duration, in femtoseconds, as an MF_INT. */
typedef struct mf_private_arg {
    const char *key;
    mf_type type;
} mf_private_arg;

/* Once, before the first span. */
void mf_timeline_keep_args(mf_timeline *timeline, const mf_private_arg *args, size_t count);

/* The number of the track, which is made on first use. Numbers of tracks and spans mean something
 * only to the builder: the tables have another order. */
uint32_t mf_timeline_track(mf_timeline *timeline, mf_str pid, mf_str tid);
void mf_timeline_name_process(mf_timeline *timeline, mf_str pid, mf_str name);
void mf_timeline_name_thread(mf_timeline *timeline, uint32_t track, mf_str name);
/* For a source of several workers, or whose pids are not its devices: whose track it is. `device`
 * is MF_NULL_INT on the host, and `rank` is when the source has only one. Where the ranks are only
 * numbered, set the metadata MF_METADATA_RANK_ORIGIN. After the sort, `track` is a row of `tracks`.
 */
void mf_timeline_place_track(mf_timeline *timeline, uint32_t track, int64_t rank, int64_t device);

/* Returns the span's number. */
uint32_t mf_timeline_add_span(mf_timeline *timeline, const mf_span *span);
void mf_timeline_add_link(mf_timeline *timeline, uint32_t from_span, uint32_t to_span, mf_str cat);
/* Sets a row of `metadata`. */
void mf_timeline_set_metadata(mf_timeline *timeline, const char *key, const char *value);
/* Adds to a row of `metadata` that counts something, such as "events.X". */
void mf_timeline_count(mf_timeline *timeline, const char *key, int64_t count);
int64_t mf_timeline_count_of(const mf_timeline *timeline, const char *key);
/* For `sources`. The rank is null until it is set here or by a trace's distributedInfo.rank. */
void mf_timeline_set_rank(mf_timeline *timeline, int64_t rank);
void mf_timeline_add_dropped(mf_timeline *timeline, int64_t event_count);

/* The complete intervals so far. */
size_t mf_timeline_span_count(const mf_timeline *timeline);
bool mf_timeline_has_process(const mf_timeline *timeline, mf_str name);

/* For an input that has more to say of its spans: fills `spans`, `tracks` and `links` now. It may
 * then add columns and change cells, keeping the order, but gives the builder no further span.
 * Returns the row of each span number; a second call does nothing, and returns NULL. */
uint32_t *mf_timeline_sort(mf_timeline *timeline);
/* After the sort: one cell for each private arg of a complete event, null where it has none. */
void mf_timeline_private_args(const mf_timeline *timeline, size_t row, mf_cell *cells);
/* Sorts, fills the tables, adds the row of `sources`, and ends the builder. */
void mf_timeline_finish(mf_timeline *timeline);

MF_END_DECLS

#endif
