/* The tables that every timeline input fills, so that analyzers work on any format. */
#ifndef MOEFLOW_SDK_TIMELINE_H
#define MOEFLOW_SDK_TIMELINE_H

#include <moeflow/sdk/general/call.h>

MF_BEGIN_DECLS

/* Complete intervals, ordered by track, then start, then longer first, then file order. So a span
 * follows the spans that enclose it. */
extern const mf_table_decl mf_spans_table;
/* The tracks that hold a span, ordered by pid and then tid, both as text. */
extern const mf_table_decl mf_tracks_table;
extern const mf_table_decl mf_async_spans_table;
/* Ordered by from_span, then to_span. */
extern const mf_table_decl mf_links_table;
/* What a file says about itself, such as "otherData.depth" or "distributedInfo.rank", and the
 * reader's counts: "events", "events.<ph>" and "damage.<kind>". */
extern const mf_table_decl mf_metadata_table;
/* One row from every input, timeline or not. */
extern const mf_table_decl mf_sources_table;
extern const mf_table_decl mf_wanted_args_table;
/* What an input says of its categories; draft/roles.h fills and reads it. */
extern const mf_table_decl mf_categories_table;

/* The counter rate, in cycles per microsecond, when the input and not the file chose it. */
#define MF_METADATA_CLOCK_DIVISOR "clock_divisor"
/* "numbered" when the input made its ranks up, since the profile names none. */
#define MF_METADATA_RANK_ORIGIN "rank_origin"
/* The value of a row of `metadata`, which must be among the needs; NULL when there is none. */
const char *mf_metadata_value(mf_context *ctx, const char *key);

enum mf_arg_flag {
    MF_ARG_FROM_BEGIN = 1 /* of a begin and an end that both have the key, keep the begin's */
};

/* In `prepare`: asks timeline inputs to keep `key` of each span's args in the `spans` column
 * `column`, by convention "arg.<key>". A value that is not of `type` is null; MF_STR takes any
 * value as its text. The column is absent when no span has the key. */
void mf_want_arg(mf_context *ctx, const char *column, const char *key, mf_type type,
                 uint32_t flags);

/* The figures of `sources`. What an input does not know is MF_NULL_INT. */
typedef struct mf_source_summary {
    int64_t rank, intervals, tracks, sum_ns, first_start_ns, last_end_ns, union_ns, dropped;
} mf_source_summary;

/* With nothing dropped, and all else unknown. */
mf_source_summary mf_source_summary_create(void);
/* Every input calls it once, and lists `mf_sources_table` in `produces`. */
void mf_describe_source(mf_context *ctx, const mf_source_summary *summary);

MF_END_DECLS

#endif
