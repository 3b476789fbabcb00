/* Says in the report what the selection kept, and fails a run in which it kept nothing. */
#include "components.h"

#include <moeflow/sdk.h>
#include <moeflow/sdk/timeline/selection.h>

enum { MAX_RANGES_LISTED = 12 };

static const char *selection_text(mf_context *ctx)
{
    const mf_table *table = mf_table_get(ctx, mf_selection_table.name);
    const mf_str *options = mf_strs(ctx, table, "option");
    mf_buffer text = mf_buffer_create(ctx);
    for (size_t row = 0; row < table->row_count; row++) {
        if (row == 0 || options[row] != options[row - 1])
            mf_putf(&text, "%s--%s %s", row ? " " : "", mf_text(ctx, options[row]),
                    mf_text(ctx, mf_strs(ctx, table, "text")[row]));
    }
    return mf_buffer_text(&text);
}

/* As the options take them: "0-3,7". */
static const char *numbers_text(mf_context *ctx, const mf_table *choices, const char *column)
{
    const int64_t *numbers = mf_find_ints(choices, column);
    mf_intervals set = {0};
    for (size_t row = 0; numbers && row < choices->row_count; row++) {
        if (numbers[row] != MF_NULL_INT)
            mf_intervals_add(ctx, &set, numbers[row], mf_add_ns(numbers[row], 1));
    }
    mf_intervals_normalize(ctx, &set);
    mf_buffer text = mf_buffer_create(ctx);
    for (size_t i = 0; i < MF_MIN(set.count, MAX_RANGES_LISTED); i++) {
        mf_putf(&text, "%s%lld", i ? "," : "", (long long)set.items[i].start_ns);
        if (set.items[i].end_ns - 1 > set.items[i].start_ns)
            mf_putf(&text, "-%lld", (long long)set.items[i].end_ns - 1);
    }
    mf_put(&text, set.count > MAX_RANGES_LISTED ? ",..." : "");
    return set.count ? mf_buffer_text(&text) : "none";
}

static const char *modes_text(mf_context *ctx, const mf_table *choices)
{
    const mf_str *modes = mf_find_strs(choices, "mode");
    mf_buffer text = mf_buffer_create(ctx);
    for (size_t row = 0; modes && row < choices->row_count; row++) {
        const char *mode = mf_text(ctx, modes[row]);
        if (mode[0] && !mf_list_contains(mf_buffer_text(&text), mode))
            mf_put_list_item(&text, mode);
    }
    return text.size_bytes ? mf_buffer_text(&text) : "none (vLLM and SGLang annotate them)";
}

static int64_t longest_source_ns(mf_context *ctx)
{
    const mf_table *sources = mf_table_get(ctx, "sources");
    const int64_t *starts = mf_ints(ctx, sources, "first_start_ns");
    const int64_t *ends = mf_ints(ctx, sources, "last_end_ns");
    int64_t longest_ns = 0;
    for (size_t row = 0; row < sources->row_count; row++) {
        if (starts[row] != MF_NULL_INT && ends[row] != MF_NULL_INT)
            longest_ns = MF_MAX(longest_ns, mf_length_ns(starts[row], ends[row]));
    }
    return longest_ns;
}

static mf_status fail_as_empty(mf_context *ctx, const mf_selection *asked)
{
    const mf_table *choices = mf_table_find(ctx, mf_selection_choices_table.name);
    mf_buffer hint = mf_buffer_create(ctx);
    if (asked->steps.count)
        mf_putf(&hint, "; steps: %s", numbers_text(ctx, choices, "step"));
    if (asked->ranks.count)
        mf_putf(&hint, "; ranks: %s", numbers_text(ctx, choices, "rank"));
    if (asked->mode)
        mf_putf(&hint, "; modes: %s", modes_text(ctx, choices));
    if (asked->window.count)
        mf_putf(&hint, "; length: %s", mf_duration_text(ctx, longest_source_ns(ctx)));
    mf_hint(ctx, "choose from what the input has%s", mf_buffer_text(&hint));
    return mf_fail(ctx, "%s leaves nothing to analyze", selection_text(ctx));
}

static int64_t column_sum(mf_context *ctx, const mf_table *table, const char *column)
{
    const int64_t *cells = mf_ints(ctx, table, column);
    int64_t sum = 0;
    for (size_t row = 0; row < table->row_count; row++)
        sum += cells[row];
    return sum;
}

/* Stored results, such as a table of step times, have ranks and steps but no modes or times. */
static bool keeps_stored(mf_context *ctx, const mf_table *choices, const mf_selection *asked)
{
    if (!choices || asked->mode || asked->window.count)
        return false;
    for (size_t row = 0; row < choices->row_count; row++) {
        const int64_t rank = mf_ints(ctx, choices, "rank")[row];
        if (rank != MF_NULL_INT && mf_selects_rank(asked, rank) &&
            mf_selects_step(asked, mf_ints(ctx, choices, "step")[row]))
            return true;
    }
    return false;
}

static mf_status run(mf_context *ctx)
{
    const mf_selection asked = mf_selection_get(ctx);
    if (!mf_selection_narrows(&asked))
        return mf_skip(ctx, "no steps, window, rank or mode is asked for");
    const mf_table *counts = mf_table_find(ctx, selection_counts_table.name);
    const mf_table *choices = mf_table_find(ctx, mf_selection_choices_table.name);
    if (!counts && (!choices || asked.window.count)) {
        mf_warn(ctx, "%s narrows timelines, and the input has none", selection_text(ctx));
        return MF_OK;
    }
    const bool keeps_spans = counts && column_sum(ctx, counts, "kept") > 0;
    if (!keeps_spans && !keeps_stored(ctx, choices, &asked))
        return fail_as_empty(ctx, &asked);
    mf_note(ctx, "Narrowed to %s", selection_text(ctx));
    if (!keeps_spans)
        return MF_OK;
    mf_finding finding = mf_finding_create(ctx, "data.narrowed", MF_INFO);
    finding.title = mf_tr(ctx, "The timeline is narrowed to %s", selection_text(ctx));
    mf_finding_evidence(&finding, "sources",
                        mf_tr(ctx, "%lld of %lld intervals are kept. sources.csv counts them all.",
                              (long long)column_sum(ctx, counts, "kept_spans"),
                              (long long)column_sum(ctx, counts, "total")));
    mf_finding_add(ctx, &finding);
    return MF_OK;
}

const mf_component select_analyzer = {
    .struct_size = sizeof(mf_component),
    .kind = MF_ANALYZER,
    .stage = MF_STAGE_CROSS,
    .name = "selection",
    .help = "Reports what the mapper `select` kept, and fails when that is nothing.",
    .needs = MF_NEEDS({"sources", NULL, 0}, {"selection_counts", NULL, MF_NEED_OPTIONAL},
                      {"selection_choices", NULL, MF_NEED_OPTIONAL}),
    .produces = MF_PRODUCES(&mf_findings_table),
    .run = run,
};

MF_PLUGIN(MOEFLOW_VERSION, &select_mapper, &select_analyzer)
