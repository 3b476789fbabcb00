/* Chooses the profile and gives each span its phase and category. */
#include "candidates.h"
#include "coverage.h"
#include <moeflow/sdk.h>

enum { PHASE, CATEGORY, NORMALIZED_NAME };

static const mf_table_decl span_phases = {
    .name = "spans",
    .help = "What the profile makes of each span's name. A profile with `sequence` adds seq.",
    .flags = MF_TABLE_EXTENDS,
    .columns = MF_COLUMNS(MF_STR_COLUMN("phase", "Null when unmapped or ignored."),
                          MF_STR_COLUMN("category", "The kind of phase, such as compute or wait."),
                          MF_STR_COLUMN("normalized_name", "The name without its counters.")),
};

static const mf_column_decl seq_column = MF_INT_COLUMN("seq", "", "The number in the span's name.");

static mf_status prepare(mf_context *ctx)
{
    mf_profiles candidates;
    MF_TRY(load_candidates(ctx, &candidates));
    for (size_t i = 0; i < candidates.count; i++)
        mf_profile_publish(ctx, candidates.items[i]);
    return MF_OK;
}

static mf_status choose_profile(mf_context *ctx, const mf_node **profile)
{
    const mf_profiles candidates = mf_profile_candidates(ctx);
    const bool is_automatic = is_choice_automatic(ctx);
    *profile = NULL;
    if (is_automatic || candidates.count > 1)
        MF_TRY(detect_profile(ctx, &candidates, profile));
    if (!*profile && !is_automatic && candidates.count > 0)
        *profile = candidates.items[0];
    if (!*profile) {
        mf_hint(ctx, "pass --profile; `moeflow profiles list` shows what there is");
        return mf_fail(ctx, "%s: no installed profile fits this trace", ctx->source->path);
    }
    if (is_automatic)
        mf_note(ctx, "Profile: %s (chosen from the trace; --profile overrides it)",
                mf_profile_name(*profile));
    else
        mf_note(ctx, "Profile: %s", mf_profile_name(*profile));
    MF_APPEND(ctx, mf_table_create(ctx, &mf_profile_table),
              mf_cell_text(mf_profile_name(*profile)));
    return MF_OK;
}

static mf_status map_spans(const mapping *map, mapped_trace *trace)
{
    enum { UNSEEN, KEPT, IGNORED };
    mf_context *ctx = map->ctx;
    const mf_str *names = mf_strs(ctx, trace->spans, "name");
    const mf_str *cats = mf_strs(ctx, trace->spans, "cat");
    const bool maps_phases = !mf_node_get(map->profile, "phases_from");
    meaning *meanings = MF_NEW(ctx, meaning, mf_string_count(ctx));
    uint8_t *fate_of_cat = MF_NEW(ctx, uint8_t, mf_string_count(ctx));
    mf_table *added = mf_table_create(ctx, &span_phases);
    const size_t seq_index = map->sequence ? mf_table_add_column(ctx, added, &seq_column) : 0;
    const mf_column *columns = added->columns;
    for (uint32_t row = 0; row < trace->spans->row_count; row++) {
        meaning *name = &meanings[names[row]];
        if (!name->normalized_name)
            MF_TRY(mapping_look_up(map, mf_text(ctx, names[row]), name));
        if (fate_of_cat[cats[row]] == UNSEEN) {
            bool is_ignored = false;
            MF_TRY(mf_pattern_search(map->ignored_cats, mf_text(ctx, cats[row]), &is_ignored));
            fate_of_cat[cats[row]] = is_ignored ? IGNORED : KEPT;
        }
        if (maps_phases)
            columns[NORMALIZED_NAME].strs[row] = name->normalized_name;
        if (name->is_ignored || fate_of_cat[cats[row]] == IGNORED) {
            trace->ignored_count++;
            continue;
        }
        if (name->phase) {
            columns[PHASE].strs[row] = name->phase;
            columns[CATEGORY].strs[row] = name->category;
        }
        if (map->sequence)
            columns[seq_index].ints[row] = name->seq;
        if (!name->phase && maps_phases)
            *MF_PUSH(ctx, &trace->unmapped_rows) = row;
    }
    trace->meaning_of_name = meanings;
    trace->phases = columns[PHASE].strs;
    return MF_OK;
}

static mf_status fail_as_unmapped(mf_context *ctx, const mapped_trace *trace)
{
    mf_hint(ctx, "use --profile generic, which keeps every name, or draft a profile with "
                 "`moeflow profiles new`");
    return mf_fail(ctx,
                   "%s: nothing to analyze: profile %s maps none of its %zu interval(s), such as "
                   "\"%.80s\"",
                   ctx->source->path, mf_profile_name(trace->profile), trace->spans->row_count,
                   mf_text(ctx, mf_strs(ctx, trace->spans, "name")[0]));
}

static mf_status run(mf_context *ctx)
{
    mapped_trace trace = {.spans = mf_table_get(ctx, "spans")};
    mapping map;
    if (trace.spans->row_count == 0)
        return mf_skip(ctx, "the input has no intervals");
    MF_TRY(choose_profile(ctx, &trace.profile));
    MF_TRY(mapping_compile(ctx, trace.profile, &map));
    MF_TRY(map_spans(&map, &trace));
    if (mf_node_get(trace.profile, "phases_from"))
        return MF_OK;
    if (trace.unmapped_rows.count + trace.ignored_count == trace.spans->row_count &&
        !mf_option_bool(ctx, "allow_unmapped"))
        return fail_as_unmapped(ctx, &trace);
    /* Every PyTorch trace has a few, such as the span over the whole recording. */
    if (100 * trace.ignored_count > trace.spans->row_count)
        mf_note(ctx, "Profile %s leaves out %zu interval(s) that are not work.",
                mf_profile_name(trace.profile), trace.ignored_count);
    report_coverage(ctx, &trace);
    return MF_OK;
}

static const mf_component phase_map = {
    .struct_size = sizeof(mf_component),
    .kind = MF_MAPPER,
    .stage = MF_STAGE_SOURCE,
    .name = "phase-map",
    .help = "Chooses the operator profile, and maps span names to phases and categories.",
    .options = MF_OPTIONS(
        {"profile", MF_OPTION_TEXT, "auto", "A name, a file, or auto to choose by the trace."},
        {"operator", MF_OPTION_TEXT, NULL, "Choose among the profiles of this operator."},
        {"phase_map", MF_OPTION_PATH, NULL, "A phase_map.yaml, to replace the profile's phases."},
        {"base_profile", MF_OPTION_TEXT, "fused-deep-moe",
         "The profile whose other rules go with phase_map when none is named."},
        {"allow_unmapped", MF_OPTION_BOOL, "false", "Go on when the profile maps no interval."}),
    .needs = MF_NEEDS({"spans", "name,cat,start_ns,end_ns"}, {"tracks"},
                      {"sources", NULL, MF_NEED_OPTIONAL}),
    .produces = MF_PRODUCES(&span_phases, &mf_profile_table, &mf_profile_nodes_table,
                            &unmapped_summary_table, MF_REPORT_TABLES),
    .prepare = prepare,
    .run = run,
};

MF_PLUGIN(MOEFLOW_VERSION, &phase_map)
