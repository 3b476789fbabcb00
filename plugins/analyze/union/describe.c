#include "parts.h"
#include "tables.h"
#include <moeflow/sdk.h>
#include <moeflow/sdk/timeline/profile.h>

#define CHART_FILE "analysis_charts"
#define CHARTED_PHASES 12

typedef MF_VECTOR(uint32_t) row_list;

static void merge_cell(mf_column *merged, int64_t value)
{
    const char *name = merged->decl.name;
    if (mf_list_contains("num_instances,num_pids,raw_parsed_events", name))
        merged->ints[0] += value;
    else if (mf_equal(name, "trace_start"))
        merged->ints[0] = MF_MIN(merged->ints[0], value);
    else
        merged->ints[0] = MF_MAX(merged->ints[0], value);
}

static void write_summary(mf_context *ctx, const mf_table *sources)
{
    mf_table *summary = mf_table_create(ctx, &summary_table);
    const uint32_t *by_groups = mf_table_order(ctx, sources, "-num_core_groups");
    mf_table_copy_rows(ctx, summary, sources, by_groups, 1);
    for (size_t i = 0; i < summary->column_count; i++) {
        const int64_t *values = mf_find_ints(sources, summary->columns[i].decl.name);
        for (size_t j = 1; values && j < sources->row_count; j++)
            merge_cell(&summary->columns[i], values[by_groups[j]]);
    }
}

/* The first source's rows in the order of `keys`. */
static row_list leading_rows(mf_context *ctx, const mf_table *table, const char *keys,
                             bool keeps_containers)
{
    const int64_t *sources = mf_ints(ctx, table, "source");
    const mf_str *categories = mf_strs(ctx, table, "category");
    const mf_str container = mf_intern(ctx, "container");
    const uint32_t *order = mf_table_order(ctx, table, keys);
    row_list rows = {0};
    for (size_t i = 0; i < table->row_count; i++) {
        if (sources[order[i]] == sources[0] &&
            (keeps_containers || categories[order[i]] != container))
            *MF_PUSH(ctx, &rows) = order[i];
    }
    return rows;
}

/* "a 1.2 us (40.0%), b ...", with shares of `whole_ns`, or of the rows' sum when that is 0. */
static const char *top_list(mf_context *ctx, const char *table_name, const char *label,
                            const char *value, size_t limit, int64_t whole_ns)
{
    const mf_table *table = mf_table_get(ctx, table_name);
    const int64_t *values_ns = mf_ints(ctx, table, value);
    const row_list rows =
        leading_rows(ctx, table, mf_format(ctx, "-%s", value), mf_equal(label, "core_group"));
    int64_t sum_ns = 0;
    for (size_t i = 0; i < rows.count; i++)
        sum_ns = mf_add_ns(sum_ns, values_ns[rows.items[i]]);
    mf_buffer list = mf_buffer_create(ctx);
    for (size_t i = 0; i < MF_MIN(rows.count, limit); i++) {
        const uint32_t row = rows.items[i];
        mf_putf(&list, "%s%s %s (%.1f%%)", i > 0 ? ", " : "",
                mf_text(ctx, mf_strs(ctx, table, label)[row]),
                mf_duration_text(ctx, values_ns[row]),
                100 * mf_ratio(values_ns[row], whole_ns > 0 ? whole_ns : sum_ns));
    }
    return mf_buffer_text(&list);
}

static const char *leading_categories(mf_context *ctx)
{
    const mf_table *table = mf_table_get(ctx, category_core_group_summary_table.name);
    const mf_str *groups = mf_strs(ctx, table, "core_group");
    const row_list rows = leading_rows(ctx, table, "source", false);
    mf_buffer list = mf_buffer_create(ctx);
    for (size_t i = 0; i < rows.count; i++) {
        const uint32_t row = rows.items[i];
        if (i == 0 || groups[row] != groups[rows.items[i - 1]])
            mf_putf(&list, "%s%s: %s %s", i > 0 ? "; " : "", mf_text(ctx, groups[row]),
                    mf_text(ctx, mf_strs(ctx, table, "category")[row]),
                    mf_duration_text(ctx, mf_ints(ctx, table, "union_us")[row]));
    }
    return mf_buffer_text(&list);
}

static void highlight(mf_context *ctx, const char *text)
{
    MF_APPEND(ctx, mf_table_create(ctx, &highlights_table), mf_cell_text(text));
}

static void write_highlights(mf_context *ctx, const mf_table *sources)
{
    const int64_t wall_ns = mf_ints(ctx, sources, "total_wall_us")[0];
    if (sources->row_count > 1)
        highlight(ctx, mf_tr(ctx, "These figures are of source %lld; the tables have all %zu.",
                             (long long)mf_ints(ctx, sources, "source")[0], sources->row_count));
    highlight(ctx, mf_tr(ctx,
                         "Scope: %lld intervals, %lld phases, %lld tids and %lld core groups over "
                         "%s of wall time.",
                         (long long)mf_ints(ctx, sources, "num_instances")[0],
                         (long long)mf_ints(ctx, sources, "num_phases")[0],
                         (long long)mf_ints(ctx, sources, "num_tids")[0],
                         (long long)mf_ints(ctx, sources, "num_core_groups")[0],
                         mf_duration_text(ctx, wall_ns)));
    highlight(ctx,
              mf_tr(ctx, "Core groups by union: %s.",
                    top_list(ctx, "core_group_summary", "core_group", "union_us", 3, wall_ns)));
    const char *categories = top_list(ctx, "category_summary", "category", "union_us", 4, wall_ns);
    if (!*categories)
        return;
    highlight(ctx, mf_tr(ctx, "Categories by union: %s.", categories));
    highlight(ctx, mf_tr(ctx, "Categories by total, nested time included: %s.",
                         top_list(ctx, "category_summary", "category", "total_us", 8, 0)));
    highlight(
        ctx, mf_tr(ctx, "Leading category per core group, by union: %s.", leading_categories(ctx)));
    highlight(ctx, mf_tr(ctx, "Phases by union: %s.",
                         top_list(ctx, "phase_summary", "phase", "union_us", 5, wall_ns)));
}

static void describe_sections(mf_context *ctx)
{
    static const mf_section sections[] = {
        {MF_ORDER_OVERVIEW, "Overview", NULL, "summary",
         "num_instances,num_phases,num_names,num_pids,num_tids,num_core_groups,core_groups,"
         "total_wall_us",
         .in_prompt = true},
        {MF_ORDER_DETAIL + 10, "Core Group Summary",
         "A union is the time that at least one core spends there, so over many cores it nears the "
         "wall time. A total adds up all cores, and counts nested time again.",
         "core_group_summary",
         "core_group,core_kind,core_type,observed_core_count,count,union_us,ratio_to_total_wall,"
         "total_us",
         .in_prompt = true},
        {MF_ORDER_DETAIL + 11, "Category By Core Group", NULL, "category_core_group_summary",
         "core_group,category,observed_core_count,count,union_us,ratio_to_core_group_wall,"
         "ratio_to_total_wall,total_us",
         .row_factor = 3, .in_prompt = true},
        {MF_ORDER_DETAIL + 12, "Phase By Core Group", NULL, "phase_core_group_summary",
         "core_group,phase,category,observed_core_count,count,union_us,ratio_to_core_group_wall,"
         "total_us",
         .row_factor = 3, .in_prompt = true},
        {MF_ORDER_DETAIL + 13, "Category Summary", NULL, "category_summary",
         "category,count,union_us,ratio_to_total_wall,total_us,tid_nunique", .in_prompt = true},
        {MF_ORDER_DETAIL + 14, "Phase Summary", NULL, "phase_summary",
         "phase,category,count,union_us,ratio_to_total_wall,total_us,tid_nunique",
         .in_prompt = true},
        {MF_ORDER_DETAIL + 16, "Top Raw Names", NULL, "name_summary",
         "name,phase,category,count,total_us,union_us,tid_nunique", .in_prompt = true},
        {MF_ORDER_APPENDIX, "Phase By Track", NULL, "phase_tid_summary",
         "phase,pid,tid,count,union_us,total_us,max_us", "-union_us"},
    };
    for (size_t i = 0; i < MF_COUNT_OF(sections); i++)
        mf_report_section(ctx, &sections[i]);
}

static void describe_charts(mf_context *ctx)
{
    mf_chart charts[] = {
        {MF_ORDER_DETAIL, CHART_FILE, "bar", "Union By Core Group", "core_group_summary",
         "core_group", NULL, "union_us", "ratio_to_total_wall"},
        {MF_ORDER_DETAIL + 1, CHART_FILE, "pie", "Total By Category, Nested Time Included",
         "work_categories", "category", NULL, "total_us"},
        {MF_ORDER_DETAIL + 2, CHART_FILE, "bar", "Union By Phase", "phase_summary", "phase",
         "category", "union_us", NULL, CHARTED_PHASES},
    };
    const mf_table *categories = mf_table_get(ctx, category_summary_table.name);
    const row_list rows = leading_rows(ctx, categories, "-total_us", false);
    mf_table *charted = mf_table_create(ctx, &work_categories_table);
    if (rows.count > 0)
        mf_table_copy_rows(ctx, charted, categories, rows.items, rows.count);
    if (mf_table_get(ctx, source_summary_table.name)->row_count > 1)
        charts[1].text =
            mf_tr(ctx, "Of the first source alone; category_summary.csv has every source.");
    for (size_t i = 0; i < MF_COUNT_OF(charts); i++)
        mf_report_chart(ctx, &charts[i]);
}

mf_status describe_summaries(mf_context *ctx)
{
    const mf_table *sources = mf_table_get(ctx, source_summary_table.name);
    const mf_node *profile = mf_profile(ctx);
    const mf_node *colors = mf_node_get(profile, "colors");
    write_summary(ctx, sources);
    write_highlights(ctx, sources);
    describe_sections(ctx);
    describe_charts(ctx);
    if (mf_node_text(profile, "title", NULL))
        mf_report_title(ctx, mf_node_text(profile, "title", NULL));
    for (size_t i = 0; i < mf_node_count(colors); i++) {
        if (colors->items[i].text)
            mf_report_color(ctx, colors->items[i].key, colors->items[i].text);
    }
    return MF_OK;
}
