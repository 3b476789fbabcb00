#include "run/outcome.h"

#include "run/crossing.h"
#include <moeflow/sdk.h>

static analyzer_outcome outcome_of_step(const run *self, size_t step_index)
{
    analyzer_outcome outcome = {.name = self->pipeline->steps.items[step_index].component->name};
    for (size_t row = 0; row < self->journal->row_count; row++) {
        const journal_entry entry = journal_at(self->journal, row);
        if (entry.step != (int64_t)step_index)
            continue;
        outcome.has_run |= entry.kind == ENTRY_RAN;
        if (entry.kind == ENTRY_SKIPPED) {
            outcome.reason = outcome.reason ? outcome.reason : entry.text;
            outcome.skipped_source_count += entry.source != NO_SOURCE;
        }
    }
    return outcome;
}

analyzer_outcomes outcome_of_analyzers(const run *self)
{
    analyzer_outcomes outcomes = {0};
    for (size_t i = 0; i < self->pipeline->steps.count; i++) {
        const mf_component *component = self->pipeline->steps.items[i].component;
        /* A revisit that nothing asked for leaves nothing unchecked, nor does a lack of sources. */
        if (component->kind != MF_ANALYZER || component->stage == MF_STAGE_REVISIT ||
            (component->stage == MF_STAGE_SOURCE && self->sources.count == 0))
            continue;
        const analyzer_outcome part = outcome_of_step(self, i);
        analyzer_outcome *last = outcomes.count > 0 ? &outcomes.items[outcomes.count - 1] : NULL;
        if (!last || !mf_equal(last->name, part.name)) {
            *MF_PUSH(self->ctx, &outcomes) = part;
            continue;
        }
        if (!last->reason || (last->has_run && !part.has_run))
            last->reason = part.reason;
        last->has_run &= part.has_run;
        last->skipped_source_count = MF_MAX(last->skipped_source_count, part.skipped_source_count);
    }
    return outcomes;
}

bool outcome_has_file(const run *self, uint32_t flag)
{
    for (size_t row = 0; row < self->journal->row_count; row++) {
        const journal_entry entry = journal_at(self->journal, row);
        if (entry.kind == ENTRY_FILE && entry.value & flag)
            return true;
    }
    return false;
}

mf_status outcome_check_analyzed(const run *self)
{
    const analyzer_outcomes outcomes = outcome_of_analyzers(self);
    for (size_t i = 0; i < outcomes.count; i++) {
        if (outcomes.items[i].has_run)
            return MF_OK;
    }
    if (outcomes.count == 0 || self->withheld_analyzers || outcome_has_file(self, MF_FILE_STDOUT))
        return MF_OK;
    for (size_t i = outcomes.count; i-- > 0;)
        mf_fail(self->ctx, "%s: %s", outcomes.items[i].name,
                outcomes.items[i].reason ? outcomes.items[i].reason : "it had no source");
    mf_hint(self->ctx, "`moeflow analyze PATH` runs whatever applies to a profile");
    return mf_fail(self->ctx, "nothing was analyzed: no analyzer applies to this input");
}

bool outcome_has_finding(const run *self, const char *column, const char *values)
{
    const mf_table *findings = store_find(&self->cross, MF_FINDINGS_TABLE);
    const mf_str *cells = mf_find_strs(findings, column);
    for (size_t row = 0; cells && row < findings->row_count; row++) {
        if (mf_list_contains(values, mf_text(self->ctx, cells[row])))
            return true;
    }
    return false;
}

exit_code outcome_exit_code(const run *self)
{
    if (journal_count(self->journal, ENTRY_GATE_FAILED) > 0)
        return EXIT_GATE_FAILED;
    /* A step that runs analyses of its own reports their failed sources as findings. */
    const bool has_lost_source = journal_count(self->journal, ENTRY_SOURCE_FAILED) > 0 ||
                                 outcome_has_finding(self, "rule", SOURCE_FAILED_RULE);
    return has_lost_source ? EXIT_SOME_SOURCES_FAILED : EXIT_DONE;
}
