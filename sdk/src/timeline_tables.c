#include <moeflow/sdk/general/tables.h>
#include <moeflow/sdk/timeline/timeline.h>

const mf_table_decl mf_spans_table = {
    .name = "spans",
    .help = "Complete intervals, by track, start and then longer first. Wanted args follow.",
    .columns = MF_COLUMNS(MF_NS_COLUMN("start_ns", "The start, in the file's own clock."),
                          MF_NS_COLUMN("end_ns", "The end; never before the start."),
                          MF_INT_COLUMN("track", "", "The row of the span's track in tracks."),
                          MF_STR_COLUMN("name", "The raw name; never null."),
                          MF_STR_COLUMN("cat", "The producer's category."),
                          MF_STR_COLUMN("ph", "X for one event, BE for a begin and an end.")),
};

const mf_table_decl mf_tracks_table = {
    .name = "tracks",
    .help = "The threads, cores and streams that hold a span, by pid and tid as text.",
    .columns =
        MF_COLUMNS(MF_STR_COLUMN("pid", "The process id as text; 0 when the file gives none."),
                   MF_STR_COLUMN("tid", "The thread id as text; 0 when the file gives none."),
                   MF_STR_COLUMN("process_name", "From the file's metadata."),
                   MF_STR_COLUMN("thread_name", "From the file's metadata."),
                   MF_STR_COLUMN("process_labels", "From the file's metadata."),
                   MF_INT_COLUMN("process_sort_index", "", "From the file's metadata."),
                   MF_INT_COLUMN("thread_sort_index", "", "From the file's metadata.")),
};

const mf_table_decl mf_async_spans_table = {
    .name = "async_spans",
    .help = "Paired asynchronous events. They belong to no track and to no total of spans.",
    .columns = MF_COLUMNS(MF_NS_COLUMN("start_ns", "The start, in the file's own clock."),
                          MF_NS_COLUMN("end_ns", "The end."),
                          MF_STR_COLUMN("pid", "The process; null for a global id."),
                          MF_STR_COLUMN("name", "The raw name."),
                          MF_STR_COLUMN("cat", "The producer's category."),
                          MF_STR_COLUMN("id", "The id that paired the events.")),
};

const mf_table_decl mf_links_table = {
    .name = "links",
    .help = "Flows from one span to another, such as from a launch to its kernel.",
    .columns = MF_COLUMNS(MF_INT_COLUMN("from_span", "", "The earlier end, as a row of spans."),
                          MF_INT_COLUMN("to_span", "", "The later end, as a row of spans."),
                          MF_STR_COLUMN("cat", "The flow's category.")),
};

const mf_table_decl mf_metadata_table = {
    .name = "metadata",
    .help = "What a source says about itself.",
    .flags = MF_TABLE_CROSSES,
    .columns = MF_COLUMNS(MF_STR_COLUMN("key", "The value's path, joined by dots."),
                          MF_STR_COLUMN("value", "The value as text.")),
};

const mf_table_decl mf_sources_table = {
    .name = "sources",
    .help = "What was read, before any mapping.",
    .flags = MF_TABLE_RESULT,
    .columns =
        MF_COLUMNS(MF_INT_COLUMN("source", "", "The source's number, from 0."),
                   MF_STR_COLUMN("path", "The file or folder."),
                   MF_STR_COLUMN("format", "The input that read it."),
                   MF_INT_COLUMN("rank", "", "Its rank; empty when it holds many or names none."),
                   MF_INT_COLUMN("intervals", "", "Complete intervals."),
                   MF_INT_COLUMN("tracks", "", "Tracks that hold a complete interval."),
                   MF_NS_COLUMN("sum_ns", "The lengths of the intervals, added up."),
                   MF_NS_COLUMN("first_start_ns", "The earliest start, in the file's own clock."),
                   MF_NS_COLUMN("last_end_ns", "The latest end."),
                   MF_NS_COLUMN("union_ns", "The time that at least one interval covers."),
                   MF_INT_COLUMN("dropped", "", "Events that could not be used.")),
};

const mf_table_decl mf_wanted_args_table = {
    .name = "wanted_args",
    .help = "The args that components ask timeline inputs to keep.",
    .flags = MF_TABLE_DISTINCT,
    .columns = MF_COLUMNS(MF_STR_COLUMN("column", "The column of spans to fill."),
                          MF_STR_COLUMN("key", "The key in args."),
                          MF_INT_COLUMN("type", "", "The column's mf_type."),
                          MF_INT_COLUMN("flags", "", "Its mf_arg_flag bits.")),
};

const char *mf_metadata_value(mf_context *ctx, const char *key)
{
    const mf_table *metadata = mf_table_find(ctx, mf_metadata_table.name);
    const mf_str *keys = mf_find_strs(metadata, "key");
    const mf_str wanted = mf_intern(ctx, key);
    for (size_t row = 0; keys && row < metadata->row_count; row++) {
        if (keys[row] == wanted)
            return mf_text(ctx, mf_strs(ctx, metadata, "value")[row]);
    }
    return NULL;
}

void mf_want_arg(mf_context *ctx, const char *column, const char *key, mf_type type, uint32_t flags)
{
    MF_APPEND(ctx, mf_table_create(ctx, &mf_wanted_args_table), mf_cell_text(column),
              mf_cell_text(key), mf_cell_int(type), mf_cell_int(flags));
}

mf_source_summary mf_source_summary_create(void)
{
    return (mf_source_summary){.rank = MF_NULL_INT,
                               .intervals = MF_NULL_INT,
                               .tracks = MF_NULL_INT,
                               .sum_ns = MF_NULL_INT,
                               .first_start_ns = MF_NULL_INT,
                               .last_end_ns = MF_NULL_INT,
                               .union_ns = MF_NULL_INT};
}

void mf_describe_source(mf_context *ctx, const mf_source_summary *summary)
{
    const mf_source *source = ctx->source;
    MF_APPEND(ctx, mf_table_create(ctx, &mf_sources_table), mf_cell_count(source->index),
              mf_cell_text(source->path), mf_cell_text(source->format), mf_cell_int(summary->rank),
              mf_cell_int(summary->intervals), mf_cell_int(summary->tracks),
              mf_cell_int(summary->sum_ns), mf_cell_int(summary->first_start_ns),
              mf_cell_int(summary->last_end_ns), mf_cell_int(summary->union_ns),
              mf_cell_int(summary->dropped));
}
