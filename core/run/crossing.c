#include "run/crossing.h"

#include "host/string_pool.h"
#include "pipeline/needs.h"
#include <moeflow/sdk.h>

mf_status crossing_collect(const run *self, store *tables, store *partial)
{
    for (size_t i = tables->count; i-- > 0;) {
        const mf_table *table = tables->tables[i];
        if (!(table->flags & MF_TABLE_CROSSES))
            continue;
        if (needs_in_revisit(self->pipeline, table->name))
            MF_TRY(store_add_copy(self->ctx, partial, table));
        else
            store_add(partial, store_take(tables, table->name));
    }
    return MF_OK;
}

static void add_origin_columns(const run *self, const mf_source *from, mf_table *table)
{
    if (from->label && !mf_column_find(table, "label")) {
        const size_t index = table_add_column(
            table, &(mf_column_decl)MF_STR_COLUMN("label", "The label of the row's input."));
        const mf_str label = string_intern(from->label);
        for (size_t row = 0; row < table->row_count; row++)
            table->columns[index].strs[row] = label;
    }
    if (mf_column_find(table, "source"))
        return;
    mf_column_decl decl = MF_INT_COLUMN("source", "", "The row's source, as numbered in sources.");
    if (self->sources.count == 1 || mf_column_find(table, "rank"))
        decl.flags = MF_COLUMN_HIDDEN;
    table_add_column(table, &decl);
    table_lead_with_last_column(table);
    for (size_t row = 0; row < table->row_count; row++)
        table->columns[0].ints[row] = (int64_t)from->index;
}

static mf_status check_output(mf_context *ctx, const mf_table *journal)
{
    for (size_t row = 0; row < journal->row_count; row++) {
        const journal_entry entry = journal_at(journal, row);
        if (entry.kind == ENTRY_OUTPUT_FAILED)
            return call_fail_as(ctx, &entry);
    }
    return MF_OK;
}

mf_status crossing_absorb(run *self, source *from, store *partial)
{
    mf_table *journal = store_take(partial, JOURNAL_TABLE);
    from->has_failed |= journal_count(journal, ENTRY_SOURCE_FAILED) > 0;
    journal_add_all(self->journal, journal);
    const mf_status status = check_output(self->ctx, journal);
    table_destroy(journal);
    if (status != MF_OK) {
        store_release(partial);
        return status;
    }
    for (size_t i = 0; i < partial->count; i++) {
        if (!(partial->tables[i]->flags & (MF_TABLE_DISTINCT | MF_TABLE_UNSOURCED)))
            add_origin_columns(self, &from->info, partial->tables[i]);
    }
    return store_publish_all(self->ctx, &self->cross, partial);
}

static void report_failed_source(run *self, const journal_entry *failure)
{
    mf_context *ctx = self->ctx;
    const char *path = self->sources.items[failure->source].info.path;
    call_fail_as(ctx, failure);
    const char *causes = call_causes(ctx, ": ");
    mf_recover(ctx);
    mf_warn(ctx, "%s is left out: %s%s%s", path, causes, failure->detail ? "; " : "",
            failure->detail ? failure->detail : "");

    mf_finding finding = mf_finding_create(ctx, SOURCE_FAILED_RULE, MF_HIGH);
    mf_finding_subject_int(&finding, "source", failure->source);
    mf_finding_subject_text(&finding, "path", path);
    finding.title = mf_tr(ctx, "%s could not be analyzed and is missing from every result", path);
    mf_finding_evidence(&finding, "sources", causes);
    finding.advice =
        failure->detail ? failure->detail : mf_tr(ctx, "Fix or remove it, and run again.");
    mf_finding_add(ctx, &finding);
}

mf_status crossing_report_failed_sources(run *self)
{
    const size_t failed_count = journal_count(self->journal, ENTRY_SOURCE_FAILED);
    const bool have_all_failed = failed_count == self->sources.count;
    journal_entry first = {0};
    for (size_t row = 0, end = self->journal->row_count; row < end; row++) {
        const journal_entry entry = journal_at(self->journal, row);
        if (entry.kind != ENTRY_SOURCE_FAILED)
            continue;
        if (have_all_failed && !first.kind)
            first = entry;
        else
            report_failed_source(self, &entry);
    }
    if (!first.kind)
        return store_publish_all(self->ctx, &self->cross, &call_of(self->ctx)->drafts);
    const mf_status status = call_fail_as(self->ctx, &first);
    if (failed_count > 1)
        mf_fail(self->ctx, "none of the %zu sources could be analyzed; the first:", failed_count);
    return status;
}

static mf_level level_at(mf_context *ctx, const mf_table *findings, size_t row)
{
    mf_level level = MF_INFO;
    mf_parse_level(mf_text(ctx, mf_strs(ctx, findings, "severity")[row]), &level);
    return level;
}

static void sort_findings(mf_context *ctx, mf_table *findings)
{
    const mf_str *rules = mf_strs(ctx, findings, "rule");
    int64_t *places = MF_NEW(ctx, int64_t, findings->row_count);
    for (size_t row = 0; row < findings->row_count; row++) {
        const bool is_failure = mf_equal(mf_text(ctx, rules[row]), SOURCE_FAILED_RULE);
        places[row] = is_failure ? -1 : MF_HIGH - (int64_t)level_at(ctx, findings, row);
    }
    uint32_t *rows = mf_table_order(ctx, findings, "-impact_us");
    mf_sort_rows_by_key(ctx, rows, findings->row_count, places);
    mf_table_select(ctx, findings, rows, findings->row_count);
    mf_free(ctx, rows);
    mf_free(ctx, places);
}

/* A symptom names the first finding that explains it, and is no longer something to act on.
 * A low finding is too small to explain another; an `info` one may name a harmless cause. */
static void relate_findings(mf_context *ctx, const mf_table *findings)
{
    const mf_str *symptoms = mf_find_strs(findings, "symptom");
    const mf_str *explains = mf_find_strs(findings, "explains");
    if (!symptoms || !explains || !mf_find_strs(findings, "caused_by") ||
        !mf_find_strs(findings, "title") || !mf_find_strs(findings, "advice"))
        return;
    for (size_t cause = 0; cause < findings->row_count; cause++) {
        const mf_level level = explains[cause] ? level_at(ctx, findings, cause) : MF_LOW;
        if (level == MF_LOW)
            continue;
        for (size_t row = 0; row < findings->row_count; row++) {
            mf_str *caused_by = &mf_column_find(findings, "caused_by")->strs[row];
            if (row == cause || !symptoms[row] || *caused_by ||
                !mf_list_contains(mf_text(ctx, explains[cause]), mf_text(ctx, symptoms[row])))
                continue;
            *caused_by = mf_strs(ctx, findings, "title")[cause];
            if (level_at(ctx, findings, row) < MF_MEDIUM)
                continue;
            mf_column_find(findings, "severity")->strs[row] =
                string_intern(mf_level_name(MF_MIN(level, MF_LOW)));
            mf_column_find(findings, "advice")->strs[row] =
                string_intern(mf_tr(ctx, "Remove its cause first, then measure again."));
        }
    }
}

void crossing_sort_findings(run *self)
{
    mf_table *findings = store_find(&self->cross, MF_FINDINGS_TABLE);
    if (!mf_find_strs(findings, "rule") || !mf_find_strs(findings, "severity") ||
        !mf_find_ints(findings, "impact_us"))
        return;
    sort_findings(self->ctx, findings);
    relate_findings(self->ctx, findings);
    sort_findings(self->ctx, findings);
}
