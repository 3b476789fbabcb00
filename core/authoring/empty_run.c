#include "authoring/empty_run.h"

#include "host/declarations.h"
#include "host/panic.h"
#include "run/discover.h"
#include "run/schedule.h"
#include <errno.h>
#include <moeflow/sdk.h>
#include <stdio.h>
#include <string.h>

static void add_declared_table(store *tables, const mf_table_decl *decl)
{
    const uint32_t flags = decl->flags & ~(uint32_t)MF_TABLE_EXTENDS;
    if (!store_find(tables, decl->name))
        store_add(tables, table_create(&(mf_table_decl){decl->name, decl->help, flags}));
    mf_table *table = store_find(tables, decl->name);
    for (const mf_column_decl *column = decl->columns; column && column->name; column++) {
        if (!mf_column_find(table, column->name))
            table_add_column(table, column);
    }
}

static void add_declared_tables(store *tables, const mf_component *giver)
{
    for (const mf_table_decl *const *decl = giver->produces; decl && *decl; decl++) {
        if (!mf_equal((*decl)->name, EVERY_TABLE))
            add_declared_table(tables, *decl);
    }
}

static void add_source_columns(store *tables)
{
    for (size_t i = 0; i < tables->count; i++) {
        mf_table *table = tables->tables[i];
        if (mf_column_find(table, "source"))
            continue;
        const size_t index =
            table_add_column(table, &(mf_column_decl)MF_INT_COLUMN("source", "", ""));
        memset(table->columns[index].ints, 0, table->row_count * sizeof(int64_t));
    }
}

static mf_status add_empty_source(run *self)
{
    mf_context *ctx = self->ctx;
    const char *path = mf_path_join(ctx, call_of(ctx)->staging->scratch_dir, "empty");
    FILE *file = fopen(path, "wbe");
    if (!file || fclose(file) != 0)
        return mf_fail(ctx, "cannot write %s: %s", path, mf_errno_text(ctx, errno));
    discover_add_source(self, path, NULL, 0, 0);
    run_announce_sources(self);
    return MF_OK;
}

static mf_status call_step(run *self, size_t step_index, store *tables)
{
    const step *tried = &self->pipeline->steps.items[step_index];
    const mf_component *component = tried->component;
    const source *empty = self->sources.items;
    call *own =
        schedule_create_call(self, step_index, component->stage == MF_STAGE_CROSS ? NULL : empty);
    own->view.stage = tables;
    own->may_create_any_table = false;
    last_words_mark_step(step_index, true);
    if (component->probe) {
        component->probe(&own->ctx, empty->info.path);
        component->probe(&own->ctx, own->staging->scratch_dir);
    }
    mf_status status = schedule_check_needs(&own->ctx);
    if (status == MF_OK)
        status = component->run(&own->ctx);
    last_words_mark_step(step_index, false);
    if (status == MF_OK)
        status = store_publish_all(&own->ctx, tables, &own->drafts);
    const bool is_explained = status == MF_OK || own->causes.count > 0;
    call_destroy(own);
    if (is_explained)
        return MF_OK;
    mf_hint(self->ctx, "return mf_fail(...) or mf_skip(...), which record the reason");
    return step_fail(self->ctx, tried, MF_FAILED, "gives up without saying why");
}

static int compare_turns(const void *user, uint32_t a, uint32_t b)
{
    const step *steps = user;
    const int order = MF_COMPARE(steps[a].phase, steps[b].phase);
    return order != 0 ? order : MF_COMPARE(steps[a].level, steps[b].level);
}

mf_status empty_run(run *self, bool (*is_chosen)(size_t step_index))
{
    const step *steps = self->pipeline->steps.items;
    const size_t step_count = self->pipeline->steps.count;
    uint32_t *turns = mf_row_numbers(self->ctx, step_count);
    mf_sort_rows(self->ctx, turns, step_count, compare_turns, steps);
    store tables = {0};
    mf_status status = add_empty_source(self);
    for (size_t i = 0; i < step_count && status == MF_OK; i++) {
        if (steps[turns[i]].phase != PHASE_SOURCE)
            add_source_columns(&tables);
        if (is_chosen(turns[i]))
            status = call_step(self, turns[i], &tables);
        else
            add_declared_tables(&tables, steps[turns[i]].component);
    }
    store_release(&tables);
    return status;
}
