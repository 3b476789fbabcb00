#include "run/console.h"

#include "host/progress.h"
#include "run/commit.h"
#include "run/outcome.h"
#include "run/record.h"
#include <errno.h>
#include <moeflow/sdk.h>
#include <moeflow/sdk/draft/story.h>
#include <stdio.h>
#include <string.h>

#define SHOWN_FINDINGS 3
#define JSON_FINDINGS 10
#define SHOWN_WARNINGS 20
#define SHOWN_NOTES 12
#define SHOWN_FILES 6
#define SHOWN_PARTS 4
#define LEAST_SHOWN_SHARE 0.005
#define SHOWN_EVIDENCE_FILES 3
#define FEW_FILES 12

static void put_line(mf_buffer *out, const char *prefix, const char *text)
{
    mf_put(out, prefix);
    mf_put_printable(out, text);
    mf_put_char(out, '\n');
}

void console_print_error(mf_context *ctx)
{
    mf_buffer out = mf_buffer_create(ctx);
    mf_putf(&out, "error: %s\n", call_causes(ctx, "\n  cause: "));
    if (call_of(ctx)->hint)
        put_line(&out, "  hint: ", call_of(ctx)->hint);
    progress_erase();
    (void)fputs(mf_buffer_text(&out), stderr);
}

void console_print_warnings(run *self)
{
    mf_buffer out = mf_buffer_create(self->ctx);
    size_t warning_count = 0;
    for (; self->printed_entries < self->journal->row_count; self->printed_entries++) {
        const journal_entry entry = journal_at(self->journal, self->printed_entries);
        if (entry.kind == ENTRY_WARNING && warning_count++ < SHOWN_WARNINGS)
            put_line(&out, "warning: ", entry.text);
        else if (entry.kind == ENTRY_GATE_FAILED)
            put_line(&out, "error: ", entry.text);
    }
    if (warning_count > SHOWN_WARNINGS)
        mf_putf(&out, "warning: and %zu more; run.json and --json list them all\n",
                warning_count - SHOWN_WARNINGS);
    progress_erase();
    (void)fputs(mf_buffer_text(&out), stderr);
}

static void put_notes(const run *self, mf_buffer *out)
{
    mf_groups shown = mf_groups_create(self->ctx, 1);
    for (size_t row = 0; row < self->journal->row_count; row++) {
        const journal_entry entry = journal_at(self->journal, row);
        const size_t shown_count = shown.count;
        /* Sources may be many; what the cross stage says is always shown. */
        if (entry.kind == ENTRY_NOTE && (shown_count < SHOWN_NOTES || entry.source == NO_SOURCE) &&
            mf_groups_add(&shown, MF_KEY(mf_intern(self->ctx, entry.text))) == shown_count)
            put_line(out, "", entry.text);
    }
}

static const char *cell_text(mf_context *ctx, const mf_table *table, const char *column, size_t row)
{
    const mf_str *cells = mf_find_strs(table, column);
    return cells ? mf_text(ctx, cells[row]) : "";
}

static void put_findings(const run *self, mf_buffer *out)
{
    mf_context *ctx = self->ctx;
    const mf_table *findings = store_find(&self->cross, MF_FINDINGS_TABLE);
    const int64_t *impacts_ns = mf_find_ints(findings, "impact_us");
    if (self->sources.count > 0 && outcome_has_file(self, MF_FILE_REPORT) &&
        !outcome_has_finding(self, "severity", "high,medium"))
        put_line(out, "", mf_tr(ctx, "Nothing of high or medium severity was found."));
    for (size_t row = 0; impacts_ns && row < MF_MIN(findings->row_count, SHOWN_FINDINGS); row++) {
        const char *severity = cell_text(ctx, findings, "severity", row);
        const char *advice = cell_text(ctx, findings, "advice", row);
        put_line(out, mf_format(ctx, "%zu. [%s] ", row + 1, ctx->host->translate(ctx, severity)),
                 cell_text(ctx, findings, "title", row));
        /* A symptom has no cost or remedy of its own. */
        if (row > 0 && cell_text(ctx, findings, "caused_by", row)[0]) {
            put_line(out, "   ", mf_tr(ctx, "This follows from a finding above."));
            continue;
        }
        if (impacts_ns[row] != MF_NULL_INT)
            put_line(out, "   ",
                     mf_tr(ctx, "Costs up to %s.", mf_duration_text(ctx, impacts_ns[row])));
        if (advice[0] && (row == 0 || !mf_equal(severity, "info")))
            put_line(out, "   ", advice);
        const char *next_command = cell_text(ctx, findings, "next_command", row);
        if (next_command[0] && row == 0)
            put_line(out, "   ", mf_tr(ctx, "Next: %s", next_command));
    }
    if (impacts_ns && findings->row_count > SHOWN_FINDINGS)
        put_line(out, "",
                 mf_tr(ctx, "Further findings: %zu.", findings->row_count - SHOWN_FINDINGS));
}

static void put_story(const run *self, mf_buffer *out)
{
    mf_context *ctx = self->ctx;
    const mf_story story = mf_story_of(ctx, store_find(&self->cross, mf_shares_table.name),
                                       store_find(&self->cross, mf_changes_table.name));
    if (story.parts.count > 0)
        put_line(out, "",
                 mf_tr(ctx, "Where the time goes, of %s:", mf_duration_text(ctx, story.whole_ns)));
    for (size_t i = 0; i < MF_MIN(story.parts.count, SHOWN_PARTS); i++) {
        const mf_part *part = &story.parts.items[i];
        if (mf_ratio(part->time_ns, story.whole_ns) < LEAST_SHOWN_SHARE)
            break;
        put_line(out,
                 mf_format(ctx, "  %5.1f%% %10s  ", 100 * mf_ratio(part->time_ns, story.whole_ns),
                           mf_duration_text(ctx, part->time_ns)),
                 mf_part_text(ctx, part));
    }
    const mf_change *best = story.changes.items;
    if (best && best->is_remedy)
        put_line(out, "",
                 mf_tr(ctx, "Without %s: %s in place of %s. %s", best->name,
                       mf_changed_time_text(ctx, best->before_ns, best->gone_ns),
                       mf_duration_text(ctx, best->before_ns), best->measure));
}

/* Whether the file is the table on which one of the findings shown rests. */
static bool holds_evidence(const run *self, const char *file)
{
    mf_context *ctx = self->ctx;
    const mf_table *findings = store_find(&self->cross, MF_FINDINGS_TABLE);
    if (!findings || !mf_ends_with(file, ".csv"))
        return false;
    const char *citation =
        mf_format(ctx, "{\"table\": \"%.*s\"", (int)(strlen(file) - strlen(".csv")), file);
    for (size_t row = 0; row < MF_MIN(findings->row_count, SHOWN_FINDINGS); row++) {
        if (!mf_equal(cell_text(ctx, findings, "severity", row), "info") &&
            !cell_text(ctx, findings, "caused_by", row)[0] &&
            strstr(cell_text(ctx, findings, "evidence", row), citation))
            return true;
    }
    return false;
}

static void put_files_to_open(const run *self, mf_buffer *out)
{
    mf_context *ctx = self->ctx;
    mf_buffer names = mf_buffer_create(ctx);
    size_t named_count = 0;
    size_t other_count = 0;
    for (size_t row = 0; row < self->journal->row_count; row++) {
        const journal_entry entry = journal_at(self->journal, row);
        if (!is_output_file(&entry) || entry.value & (MF_FILE_REPORT | MF_FILE_AT_PATH))
            continue;
        if (named_count < SHOWN_EVIDENCE_FILES && holds_evidence(self, entry.text)) {
            mf_put_list_item(&names, entry.text);
            named_count++;
        } else {
            other_count++;
        }
    }
    if (other_count <= FEW_FILES)
        return;
    put_line(
        out, "",
        named_count > 0
            ? mf_tr(ctx, "The first findings rest on %s. The other files hold details.",
                    mf_buffer_text(&names))
            : mf_tr(ctx, "The report is all that you need to open. The other files hold details."));
}

static void put_places(const run *self, mf_buffer *out)
{
    mf_context *ctx = self->ctx;
    size_t report_count = 0;
    size_t elsewhere_count = 0;
    bool has_folder = false;
    for (size_t row = 0; row < self->journal->row_count; row++) {
        const journal_entry entry = journal_at(self->journal, row);
        if (!is_output_file(&entry))
            continue;
        const char *path =
            staging_destination(ctx, call_of(ctx)->staging, entry.text, (uint32_t)entry.value);
        has_folder |= !(entry.value & MF_FILE_AT_PATH);
        report_count += (entry.value & MF_FILE_REPORT) != 0;
        if (entry.value & MF_FILE_REPORT)
            put_line(out, "", mf_tr(ctx, "Report: %s", path));
        else if (entry.value & MF_FILE_AT_PATH && elsewhere_count++ < SHOWN_FILES)
            put_line(out, "", mf_tr(ctx, "Wrote %s", path));
    }
    if (elsewhere_count > SHOWN_FILES)
        put_line(out, "", mf_tr(ctx, "Further files: %zu.", elsewhere_count - SHOWN_FILES));
    if (report_count > 0)
        put_files_to_open(self, out);
    else if (has_folder)
        put_line(out, "", mf_tr(ctx, "Results: %s", self->pipeline->output_dir));
}

mf_status console_print(mf_context *ctx, const char *text)
{
    if ((fputs(text, stdout) != EOF && fflush(stdout) == 0) || errno == EPIPE)
        return MF_OK;
    return mf_fail(ctx, "cannot write standard output: %s", mf_errno_text(ctx, errno));
}

mf_status console_print_result(const run *self)
{
    if (outcome_has_file(self, MF_FILE_STDOUT))
        return MF_OK;
    if (params_is_set(&self->pipeline->params, "json"))
        return console_print(self->ctx, record_text(self, JSON_FINDINGS));
    if (params_is_set(&self->pipeline->params, "quiet"))
        return MF_OK;
    mf_buffer out = mf_buffer_create(self->ctx);
    put_notes(self, &out);
    put_findings(self, &out);
    /* A command without a report has given its own answer, in its notes. */
    if (outcome_has_file(self, MF_FILE_REPORT))
        put_story(self, &out);
    put_places(self, &out);
    return console_print(self->ctx, mf_buffer_text(&out));
}
