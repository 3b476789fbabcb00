#include "scale/salvage.h"

#include "host/declarations.h"
#include "run/discover.h"
#include <ctype.h>
#include <moeflow/sdk.h>
#include <string.h>

#define OLD_PARTIALS_RULE "data.old_partials"
#define MAX_BRINGING_DEPTH 4

static const mf_component *component_at(const run *self, size_t step_index)
{
    return self->pipeline->steps.items[step_index].component;
}

void salvage_adopt_sources(run *self, const shard_plan *plan)
{
    for (size_t i = 0; i < plan->sources.count; i++) {
        const roster_entry *entry = &plan->sources.items[i];
        discover_add_source(self, entry->path, entry->label,
                            self->pipeline->inputs.items[0].first_step, entry->path_index);
        self->sources.items[i].is_packed = entry->is_packed;
    }
    run_announce_sources(self);
}

/* Findings and the parts of a report come from any analyzer. */
static bool is_common(const char *table)
{
    return mf_equal(table, MF_FINDINGS_TABLE) || mf_starts_with(table, "report_");
}

static bool holds_product(const store *tables, const mf_component *maker)
{
    for (const mf_table_decl *const *decl = maker->produces; decl && *decl; decl++) {
        if (!is_common((*decl)->name) && store_find(tables, (*decl)->name))
            return true;
    }
    return false;
}

static void find_input(const run *self, source *from, const store *partial)
{
    const mf_table *sources = store_find(partial, "sources");
    const mf_str *formats = mf_find_strs(sources, "format");
    for (size_t i = self->pipeline->steps.count; formats && sources->row_count > 0 && i-- > 0;) {
        const mf_component *input = component_at(self, i);
        if (input->kind == MF_INPUT && mf_equal(input->name, mf_text(self->ctx, formats[0]))) {
            from->input_step = i;
            from->info.format = input->name;
        }
    }
}

void salvage_renumber(run *self, source *from, store *partial, const char *version)
{
    find_input(self, from, partial);
    mf_table *old = store_take(partial, JOURNAL_TABLE);
    mf_table *journal = journal_create();
    store_add(partial, journal);
    for (size_t row = 0; row < old->row_count; row++) {
        journal_entry entry = journal_at(old, row);
        entry.step = -1;
        if (entry.kind != ENTRY_RAN && entry.kind != ENTRY_SKIPPED)
            journal_add(journal, &entry);
    }
    table_destroy(old);
    const char *reason =
        mf_format(self->ctx, "the partials of moeflow %s hold none of its tables", version);
    for (size_t i = 0; i < self->pipeline->steps.count; i++) {
        const mf_component *part = component_at(self, i);
        const bool has_run = holds_product(partial, part);
        if (part->kind == MF_ANALYZER && part->stage == MF_STAGE_SOURCE)
            journal_add(journal, &(journal_entry){.kind = has_run ? ENTRY_RAN : ENTRY_SKIPPED,
                                                  .step = (int64_t)i,
                                                  .source = (int64_t)from->info.index,
                                                  .text = has_run ? NULL : reason});
    }
}

static const mf_table_decl *declaration_today(const run *self, const char *table)
{
    for (size_t i = 0; i < self->pipeline->steps.count; i++) {
        const mf_table_decl *decl = component_product(component_at(self, i), table);
        if (decl && component_at(self, i)->stage == MF_STAGE_SOURCE)
            return decl;
    }
    return NULL;
}

static bool has_todays_columns(const mf_table *held, const mf_table_decl *decl)
{
    for (const mf_column_decl *wanted = decl->columns; wanted && wanted->name; wanted++) {
        const mf_column *column = mf_column_find(held, wanted->name);
        if (!column || column->decl.type != wanted->type)
            return false;
    }
    return true;
}

/* Whether a table that it reads has changed since, or one of its own is no longer made. */
static bool is_misfit(const run *self, const mf_component *analyzer)
{
    const char *own_prefix = mf_format(self->ctx, "%s:", analyzer->name);
    for (size_t i = 0; i < self->cross.count; i++) {
        const mf_table *held = self->cross.tables[i];
        const mf_table_decl *decl = declaration_today(self, held->name);
        if (decl ? !is_common(held->name) && component_need(analyzer, held->name) &&
                       !has_todays_columns(held, decl)
                 : mf_starts_with(held->name, own_prefix))
            return true;
    }
    return false;
}

static bool has_word(const char *text, const char *word)
{
    for (const char *at = text; text && (at = strstr(at, word)) != NULL; at++) {
        const char before = at > text ? at[-1] : ' ';
        const char after = at[strlen(word)];
        if (!isalnum((unsigned char)before) && !isalnum((unsigned char)after) && before != '-' &&
            after != '-')
            return true;
    }
    return false;
}

/* By its name, or brought by a step that was. */
static bool was_in_pipeline(const run *self, const shard_plan *plan, const char *name,
                            int depth_left)
{
    bool was_there = has_word(plan->text_then, name);
    for (size_t i = 0; i < self->pipeline->steps.count && !was_there && depth_left > 0; i++) {
        const mf_component *bringer = component_at(self, i);
        was_there = has_word(bringer->brings, name) &&
                    was_in_pipeline(self, plan, bringer->name, depth_left - 1);
    }
    return was_there;
}

static void report(run *self, const shard_plan *plan, const char *names)
{
    mf_context *ctx = self->ctx;
    mf_finding finding = mf_finding_create(ctx, OLD_PARTIALS_RULE, names[0] ? MF_MEDIUM : MF_INFO);
    mf_finding_subject_text(&finding, "version", plan->version);
    mf_finding_subject_text(&finding, "analyzers", names);
    finding.title =
        names[0] ? mf_tr(ctx,
                         "The partials are of moeflow %s; these analyses need the shards run "
                         "again: %s",
                         plan->version, names)
                 : mf_tr(ctx, "The partials are of moeflow %s", plan->version);
    finding.advice = mf_tr(ctx, "Their tables are written as that version made them. Run every "
                                "shard with this version for the whole result.");
    mf_warn(ctx, "%s. %s", finding.title, finding.advice);
    mf_finding_add(ctx, &finding);
}

mf_status salvage_withhold(run *self, const shard_plan *plan)
{
    mf_context *ctx = self->ctx;
    const size_t step_count = self->pipeline->steps.count;
    mf_buffer names = mf_buffer_create(ctx);
    for (size_t i = 0; i < step_count; i++) {
        const mf_component *part = component_at(self, i);
        if (part->kind != MF_ANALYZER || mf_list_contains(mf_buffer_text(&names), part->name))
            continue;
        if (part->stage == MF_STAGE_SOURCE
                ? !holds_product(&self->cross, part) &&
                      !was_in_pipeline(self, plan, part->name, MAX_BRINGING_DEPTH)
                : is_misfit(self, part))
            mf_put_list_item(&names, part->name);
    }
    self->withheld_analyzers = mf_buffer_text(&names);
    report(self, plan, self->withheld_analyzers);
    return store_publish_all(ctx, &self->cross, &call_of(ctx)->drafts);
}
