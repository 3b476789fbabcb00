#include "coverage.h"

#include <moeflow/sdk.h>
#include <moeflow/sdk/timeline/profile.h>
#include <string.h>

#define NAMES_IN_EVIDENCE 3
#define MAX_CATCH_ALL_FINDINGS 10
/* From this share of the trace's time on, what the profile misses distorts the results. */
#define SERIOUS_SHARE 0.05

enum { NAME, COUNT, TOTAL, UNION };

const mf_table_decl unmapped_summary_table = {
    .name = "unmapped_summary",
    .help = "The intervals that no phase matched. They are in no other summary.",
    .flags = MF_TABLE_RESULT,
    .columns = MF_COLUMNS(MF_STR_COLUMN("normalized_name", "The name without its counters."),
                          MF_INT_COLUMN("count", "", "Its intervals."),
                          MF_US_COLUMN("total_us", "Their lengths, added up."),
                          MF_US_COLUMN("union_us", "The time that at least one of them covers.")),
};

/* Sums `rows` by normalized name into `table`, largest first, and returns their whole union. */
static int64_t sum_by_name(mf_context *ctx, const mapped_trace *trace, const uint32_t *rows,
                           size_t row_count, mf_table *table)
{
    const mf_str *names = mf_strs(ctx, trace->spans, "name");
    const int64_t *start_ns = mf_ints(ctx, trace->spans, "start_ns");
    const int64_t *end_ns = mf_ints(ctx, trace->spans, "end_ns");
    mf_groups groups = mf_groups_create(ctx, 1);
    uint32_t *group_of = MF_NEW(ctx, uint32_t, row_count);
    for (size_t i = 0; i < row_count; i++)
        group_of[i] =
            mf_groups_add(&groups, MF_KEY(trace->meaning_of_name[names[rows[i]]].normalized_name));
    const mf_buckets buckets = mf_bucket_rows(ctx, group_of, row_count, groups.count);
    mf_intervals all = {0};
    mf_intervals own = {0};
    for (size_t group = 0; group < buckets.count; group++) {
        int64_t total_ns = 0;
        mf_intervals_clear(&own);
        for (size_t i = 0; i < mf_bucket_size(&buckets, group); i++) {
            const uint32_t row = rows[mf_bucket(&buckets, group)[i]];
            total_ns = mf_add_ns(total_ns, mf_length_ns(start_ns[row], end_ns[row]));
            mf_intervals_add(ctx, &own, start_ns[row], end_ns[row]);
        }
        mf_intervals_normalize(ctx, &own);
        mf_intervals_add_all(ctx, &all, &own);
        MF_APPEND(ctx, table, mf_cell_str((mf_str)*mf_groups_key(&groups, group)),
                  mf_cell_count(mf_bucket_size(&buckets, group)), mf_cell_int(total_ns),
                  mf_cell_int(mf_intervals_length_ns(&own)));
    }
    mf_table_sort(ctx, table, "-total_us,normalized_name");
    mf_intervals_normalize(ctx, &all);
    return mf_intervals_length_ns(&all);
}

static int64_t covered_ns(mf_context *ctx)
{
    const int64_t *union_ns = mf_find_ints(mf_table_find(ctx, "sources"), "union_ns");
    return union_ns ? union_ns[0] : 0;
}

static void report_unmapped(mf_context *ctx, const mapped_trace *trace)
{
    mf_table *table = mf_table_create(ctx, &unmapped_summary_table);
    const size_t count = trace->unmapped_rows.count;
    const int64_t union_ns = sum_by_name(ctx, trace, trace->unmapped_rows.items, count, table);
    mf_report_section(
        ctx,
        &(mf_section){.order = MF_ORDER_APPENDIX, .title = "Unmapped Names", .table = table->name});
    if (count == 0)
        return;
    const double share = mf_ratio(union_ns, covered_ns(ctx));
    mf_finding finding =
        mf_finding_create(ctx, "data.unmapped", share >= SERIOUS_SHARE ? MF_MEDIUM : MF_LOW);
    mf_finding_subject_int(&finding, "intervals", (int64_t)count);
    mf_finding_subject_int(&finding, "names", (int64_t)table->row_count);
    finding.title = mf_tr(ctx, "%zu interval(s) match no phase; they cover %.1f%% of the trace",
                          count, 100 * share);
    for (size_t row = 0; row < MF_MIN(table->row_count, NAMES_IN_EVIDENCE); row++)
        mf_finding_evidence(&finding, table->name,
                            mf_tr(ctx, "\"%s\": %lld interval(s), %s in all.",
                                  mf_text(ctx, table->columns[NAME].strs[row]),
                                  (long long)table->columns[COUNT].ints[row],
                                  mf_duration_text(ctx, table->columns[TOTAL].ints[row])));
    finding.advice = mf_tr(ctx,
                           "They are left out of every summary. Add patterns for them to profile "
                           "%s, or use --profile generic, which keeps every name.",
                           mf_profile_name(trace->profile));
    mf_finding_add(ctx, &finding);
}

/* A container's pattern that spells out a label, and that took a longer label for it. */
static bool is_swallowed(mf_context *ctx, const mf_node *profile, const meaning *name)
{
    if (!name->rule)
        return false;
    const char *label = name->rule->node->text;
    label += *label == '^';
    return !strpbrk(label, "\\.*+?[](){}|$") && !mf_ends_with(label, " ") &&
           !mf_equal(label, mf_text(ctx, name->normalized_name)) &&
           mf_profile_role(profile, name->rule->phase, mf_text(ctx, name->category)) ==
               MF_ROLE_CONTAINER;
}

typedef struct swallowed_label {
    const meaning *name;
    int64_t count, total_ns;
    mf_intervals time;
} swallowed_label;

static void add_catch_all_finding(mf_context *ctx, swallowed_label *label)
{
    const char *name = mf_text(ctx, label->name->normalized_name);
    const mf_phase_rule *rule = label->name->rule;
    mf_intervals_normalize(ctx, &label->time);
    const double share = mf_ratio(mf_intervals_length_ns(&label->time), covered_ns(ctx));
    mf_finding finding =
        mf_finding_create(ctx, "data.catch_all", share >= SERIOUS_SHARE ? MF_MEDIUM : MF_LOW);
    mf_finding_subject_text(&finding, "name", name);
    mf_finding_subject_text(&finding, "phase", rule->phase);
    finding.title = mf_tr(ctx, "Label \"%s\" has no phase of its own and counts as container %s",
                          name, rule->phase);
    mf_finding_evidence(&finding, "name_summary",
                        mf_tr(ctx, "Pattern \"%s\" took its %lld interval(s), %s in all.",
                              rule->node->text, (long long)label->count,
                              mf_duration_text(ctx, label->total_ns)));
    finding.advice = mf_tr(ctx, "Its time shows as unattributed, and twice in the container's "
                                "total. Give it a phase and a category in the profile.");
    mf_finding_add(ctx, &finding);
}

static void report_catch_alls(mf_context *ctx, const mapped_trace *trace)
{
    enum { UNSEEN, KNOWN, SWALLOWED };
    const mf_str *names = mf_strs(ctx, trace->spans, "name");
    const int64_t *start_ns = mf_ints(ctx, trace->spans, "start_ns");
    const int64_t *end_ns = mf_ints(ctx, trace->spans, "end_ns");
    uint8_t *verdicts = MF_NEW(ctx, uint8_t, mf_string_count(ctx));
    mf_groups groups = mf_groups_create(ctx, 1);
    MF_VECTOR(swallowed_label) labels = {0};
    for (size_t row = 0; row < trace->spans->row_count; row++) {
        const meaning *name = &trace->meaning_of_name[names[row]];
        if (verdicts[names[row]] == UNSEEN)
            verdicts[names[row]] = is_swallowed(ctx, trace->profile, name) ? SWALLOWED : KNOWN;
        if (verdicts[names[row]] == KNOWN || !trace->phases[row])
            continue;
        const uint32_t group = mf_groups_add(&groups, MF_KEY(name->normalized_name));
        if (group >= labels.count)
            MF_PUSH(ctx, &labels)->name = name;
        swallowed_label *label = &labels.items[group];
        label->count++;
        label->total_ns = mf_add_ns(label->total_ns, mf_length_ns(start_ns[row], end_ns[row]));
        mf_intervals_add(ctx, &label->time, start_ns[row], end_ns[row]);
    }
    int64_t *shortness = MF_NEW(ctx, int64_t, labels.count);
    for (size_t i = 0; i < labels.count; i++)
        shortness[i] = -labels.items[i].total_ns;
    uint32_t *order = mf_row_numbers(ctx, labels.count);
    mf_sort_rows_by_key(ctx, order, labels.count, shortness);
    for (size_t i = 0; i < MF_MIN(labels.count, MAX_CATCH_ALL_FINDINGS); i++)
        add_catch_all_finding(ctx, &labels.items[order[i]]);
    if (labels.count > MAX_CATCH_ALL_FINDINGS)
        mf_warn(ctx, "%s: %zu labels count as containers; the findings name the %d largest",
                ctx->source->path, labels.count, MAX_CATCH_ALL_FINDINGS);
}

void report_coverage(mf_context *ctx, const mapped_trace *trace)
{
    report_unmapped(ctx, trace);
    if (mf_node_get(trace->profile, "phases"))
        report_catch_alls(ctx, trace);
}
