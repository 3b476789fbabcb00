/* A mapper adds columns to a table, for the analyzers, rules and queries after it. This one marks
 * each span as short or long. */
#include <moeflow/sdk.h>

static const mf_table_decl marks = {
    .name = "spans",
    .help = "How long each span is.",
    .flags = MF_TABLE_EXTENDS,
    .columns = MF_COLUMNS(MF_STR_COLUMN("my_plugin_mark", "short or long.")),
};

static mf_status run(mf_context *ctx)
{
    const mf_table *spans = mf_table_get(ctx, "spans");
    const int64_t *starts_ns = mf_ints(ctx, spans, "start_ns");
    const int64_t *ends_ns = mf_ints(ctx, spans, "end_ns");
    const int64_t threshold_ns = mf_option_duration_ns(ctx, "threshold");
    /* There may be millions of rows, so texts are interned once and cells are written in place. */
    const mf_str long_mark = mf_intern(ctx, "long");
    const mf_str short_mark = mf_intern(ctx, "short");
    mf_str *cells = mf_table_create(ctx, &marks)->columns[0].strs;
    for (size_t row = 0; row < spans->row_count; row++) {
        const bool is_long = mf_length_ns(starts_ns[row], ends_ns[row]) >= threshold_ns;
        cells[row] = is_long ? long_mark : short_mark;
    }
    return MF_OK;
}

static const mf_component mapper = {
    .struct_size = sizeof(mf_component),
    .kind = MF_MAPPER,
    .stage = MF_STAGE_SOURCE,
    .name = "my-plugin",
    .help = "Marks each span as short or long.",
    .options = MF_OPTIONS({"threshold", MF_OPTION_DURATION, "100us", "Long from here on.", NULL}),
    .needs = MF_NEEDS({"spans", "start_ns,end_ns", 0}),
    .produces = MF_PRODUCES(&marks),
    .run = run,
};

MF_PLUGIN("0.1", &mapper)
