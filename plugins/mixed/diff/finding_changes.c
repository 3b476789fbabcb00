/* Findings that are fixed, introduced or still there. A side has one when most of its runs do. */
#include "comparison.h"

const mf_table_decl diff_findings_table = {
    "diff_findings", "The findings of the two sides.", MF_TABLE_RESULT,
    MF_COLUMNS(MF_STR_COLUMN("status", "introduced, fixed or remains."),
               MF_STR_COLUMN("rule", "The rule."), MF_STR_COLUMN("subject", "What it is about."),
               MF_STR_COLUMN("severity", "Its severity, after if it is still there."),
               MF_STR_COLUMN("title", "Its title, after if it is still there."),
               MF_US_COLUMN("impact_before_us", "Its impact before."),
               MF_US_COLUMN("impact_after_us", "Its impact after."),
               MF_INT_COLUMN("runs_before", "", "The runs before that have it."),
               MF_INT_COLUMN("runs_after", "", "The runs after that have it."))};

typedef struct sighting {
    size_t run_counts[SIDE_COUNT];
    size_t rows[SIDE_COUNT]; /* the first of each side */
} sighting;

static const char *text_at(mf_context *ctx, const mf_table *table, const char *column, size_t row)
{
    const mf_str cell = mf_strs(ctx, table, column)[row];
    return cell == MF_NULL_STR ? NULL : mf_text(ctx, cell);
}

static void report(const comparison *self, const mf_table *found, const sighting *seen, int side)
{
    mf_context *ctx = self->ctx;
    const size_t row = seen->rows[side];
    const char *rule = text_at(ctx, found, "rule", row), *title = text_at(ctx, found, "title", row);
    mf_level severity = MF_INFO;
    if (side == AFTER)
        mf_parse_level(text_at(ctx, found, "severity", row), &severity);
    mf_finding finding =
        mf_finding_create(ctx, side == AFTER ? "diff.introduced" : "diff.fixed", severity);
    mf_finding_subject_text(&finding, "rule", rule);
    mf_finding_subject_text(&finding, "subject", text_at(ctx, found, "subject", row));
    finding.title = side == AFTER ? mf_tr(ctx, "Introduced: %s", title ? title : rule)
                                  : mf_tr(ctx, "Fixed: %s", title ? title : rule);
    finding.symptom = CHANGE_SYMPTOM;
    finding.advice = side == AFTER ? text_at(ctx, found, "advice", row) : NULL;
    mf_finding_evidence(&finding, diff_findings_table.name,
                        mf_tr(ctx,
                              "%s is found in %zu of %zu runs before, and in %zu of %zu after.",
                              rule, seen->run_counts[BEFORE], self->run_counts[BEFORE],
                              seen->run_counts[AFTER], self->run_counts[AFTER]));
    mf_finding_add(ctx, &finding);
}

static void add_row(const comparison *self, const mf_table *found, const sighting *seen)
{
    mf_context *ctx = self->ctx;
    const bool was_there = seen->run_counts[BEFORE] * 2 > self->run_counts[BEFORE];
    const bool is_there = seen->run_counts[AFTER] * 2 > self->run_counts[AFTER];
    if (!was_there && !is_there)
        return;
    const int side = is_there ? AFTER : BEFORE;
    const char *status = is_there ? "introduced" : "fixed";
    const int64_t *impacts_ns = mf_ints(ctx, found, "impact_us");
    const size_t row = seen->rows[side];
    MF_APPEND(ctx, mf_table_create(ctx, &diff_findings_table),
              mf_cell_text(was_there && is_there ? "remains" : status),
              mf_cell_str(mf_strs(ctx, found, "rule")[row]),
              mf_cell_str(mf_strs(ctx, found, "subject")[row]),
              mf_cell_str(mf_strs(ctx, found, "severity")[row]),
              mf_cell_str(mf_strs(ctx, found, "title")[row]),
              mf_cell_int(seen->run_counts[BEFORE] ? impacts_ns[seen->rows[BEFORE]] : MF_NULL_INT),
              mf_cell_int(seen->run_counts[AFTER] ? impacts_ns[seen->rows[AFTER]] : MF_NULL_INT),
              mf_cell_count(seen->run_counts[BEFORE]), mf_cell_count(seen->run_counts[AFTER]));
    /* Low findings come and go at their thresholds. */
    if (was_there != is_there && !mf_equal(text_at(ctx, found, "severity", row), "low"))
        report(self, found, seen, side);
}

void compare_findings(const comparison *self)
{
    mf_context *ctx = self->ctx;
    const mf_table *found = mf_table_get(ctx, FINDINGS_TABLE);
    mf_table *table = mf_table_create(ctx, &diff_findings_table);
    if (self->is_by_durations)
        return;
    const mf_buckets alike = mf_group_by(ctx, found, "lasting_rule,subject");
    for (size_t group = 0; group < alike.count; group++) {
        sighting seen = {0};
        uint32_t last_run = MF_NO_GROUP;
        for (size_t i = 0; i < mf_bucket_size(&alike, group); i++) {
            const uint32_t row = mf_bucket(&alike, group)[i];
            const uint32_t owner = run_of_row(self, found, row);
            if (owner == last_run || owner == MF_NO_GROUP)
                continue;
            const int side = self->runs.items[owner].side;
            if (seen.run_counts[side]++ == 0)
                seen.rows[side] = row;
            last_run = owner;
        }
        add_row(self, found, &seen);
    }
    mf_table_sort(ctx, table, "status");
    mf_report_section(
        ctx, &(mf_section){MF_ORDER_EVIDENCE + 10, "Findings Fixed And Introduced",
                           table->row_count ? NULL
                                            : "Neither side has a finding that asks for attention.",
                           table->name, .in_prompt = true});
}
